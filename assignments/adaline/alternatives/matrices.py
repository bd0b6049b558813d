"""As in MATLAB: np.matrix, column vectors, and the bias as the first weight."""

import numpy as np


def inputs(P):
    return np.matrix(np.insert(P, 0, 1, axis=0))


def adaline_output(W, b, P):
    return np.c_[b, W] * inputs(P)


def sum_squared_error(T, A):
    E = np.matrix(T - A)
    return (E * E.T).trace()


def learnwh(P, E, lr):
    dX = lr * np.matrix(E) * inputs(P).T
    return dX[:, 1:], dX[:, 0]


def maxlinlr(P, bias):
    Z = inputs(P) if bias else np.matrix(P)
    return 0.9999 / max(np.linalg.eig(Z * Z.T)[0])


def solvelin(P, T):
    Z = inputs(P)
    X = T * Z.T * np.linalg.pinv(Z * Z.T)
    return X[:, 1:], X[:, 0]


def train_adaline(P, T, W, b, lr, goal, max_epochs):
    X, Z, errors = np.c_[b, W], inputs(P), []
    for epoch in range(max_epochs + 1):
        errors.append(sum_squared_error(T, X * Z).item())
        if errors[epoch] < goal or epoch == max_epochs:
            return X[:, 1:], X[:, 0], np.matrix(errors)
        X = X + lr * (T - X * Z) * Z.T


def train_lms(P, T, W, alpha, epochs):
    P, T, W = map(np.matrix, (P, T, W))
    for k in range(epochs * P.shape[1]):
        p, t = P[:, k % P.shape[1]], T[:, k % P.shape[1]]
        W = W * (np.eye(len(p)) - 2 * alpha * p * p.T) + 2 * alpha * t * p.T
    return W
