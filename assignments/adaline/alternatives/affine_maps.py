"""einsum, lstsq at its old cut-off of one epsilon, and LMS as the power of one affine map."""

import numpy as np


def augment(P):
    return np.insert(P, 0, 1, axis=0)


def adaline_output(W, b, P):
    return np.einsum("sr,rq->sq", np.c_[b, W], augment(P))


def sum_squared_error(T, A):
    return np.einsum("sq,sq", T - A, T - A)


def learnwh(P, E, lr):
    return np.einsum(",sq,rq->sr", lr, E, P), np.einsum(",sq->s", lr, E)


def maxlinlr(P, bias):
    return 0.9999 * np.linalg.norm(augment(P) if bias else P, 2) ** -2


def solvelin(P, T):
    X = np.linalg.lstsq(augment(P).T, T.T, rcond=-1)[0]
    return X[1:].T, X[0]


def train_adaline(P, T, W, b, lr, goal, max_epochs):
    Z = augment(P)
    keep, gain = np.eye(len(Z)) - lr * Z @ Z.T, lr * T @ Z.T
    path = [np.c_[b, W]]
    for _ in range(max_epochs):
        path.append(path[-1] @ keep + gain)
    errors = np.square(T - np.array(path) @ Z).sum(axis=(1, 2))
    last = np.r_[errors[:-1] < goal, True].argmax()
    return path[last][:, 1:], path[last][:, 0], errors[: last + 1]


def train_lms(P, T, W, alpha, epochs):
    R, S = len(P), len(T)
    epoch = np.eye(R + S)
    for p, t in zip(P.T, T.T):
        epoch = epoch @ (np.eye(R + S) - 2 * alpha * np.outer(np.r_[p, -t], np.r_[p, np.zeros(S)]))
    return (np.c_[W, np.eye(S)] @ np.linalg.matrix_power(epoch, epochs))[:, :R]
