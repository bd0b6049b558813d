"""Updates in place, norms and centred least squares, with axes of length 1 squeezed away."""

import numpy as np


def adaline_output(W, b, P):
    return np.squeeze((P.T @ W.T + b).T)


def sum_squared_error(T, A):
    return np.linalg.norm(T - A) ** 2


def learnwh(P, E, lr):
    E *= lr
    return np.inner(E, P).squeeze(), E.sum(axis=1).squeeze()


def maxlinlr(P, bias):
    return 0.9999 / np.linalg.norm(P.T @ P + bias, 2)


def solvelin(P, T):
    centre, target = P.mean(axis=1), T.mean(axis=1)
    W = np.linalg.lstsq(P.T - centre, T.T - target, rcond=None)[0].T
    return [W.squeeze(), target - W @ centre]


def train_adaline(P, T, W, b, lr, goal, max_epochs):
    errors = ()
    while True:
        A = adaline_output(W, b, P).reshape(T.shape)
        errors += (sum_squared_error(T, A),)
        if max_epochs == 0 or errors[-1] < goal:
            return [W.squeeze(), b.squeeze(), errors]
        dW, db = learnwh(P, T - A, lr)
        W += dW.reshape(W.shape)
        b += db
        max_epochs -= 1


def train_lms(P, T, W, alpha, epochs):
    for _ in range(epochs):
        for q in range(P.shape[1]):
            W -= 2 * alpha * (W @ P[:, [q]] - T[:, [q]]) * P[:, q]
    return W.squeeze()
