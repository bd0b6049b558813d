"""As in MATLAB: np.matrix, column vectors, and the bias as one more weight."""

import numpy as np


def column(x):
    return np.matrix(x).reshape(-1, 1)


def augmented(P):
    return np.matrix(np.vstack([P, np.ones(P.shape[1])]))


def hardlim(n):
    return np.heaviside(n, 1)


def hardlims(n):
    return np.sign(np.sign(n) + 0.5)


def mcculloch_pitts(w, threshold, P):
    return hardlim(np.matrix(P).T * column(w) - threshold)


def perceptron_output(W, b, P):
    return hardlim(np.hstack([W, column(b)]) * augmented(P))


def design_boundary(u, v, inside):
    x = np.linalg.solve(augmented(np.column_stack([u, v, inside])).T, column([0, 0, 1e-9]))
    return x[:2], x[2]


def fruit_classifier():
    return column([0.5, 40, -3]), np.matrix(-2)


def classify_fruit(w, b, p):
    return {1: "apple", -1: "orange"}[hardlims(np.matrix(w) * column(p) + b).item()]


def learnp(P, A, T):
    change = np.matrix(T - A) * augmented(P).T
    return change[:, :-1], change[:, -1]


def train(P, T, W, b, max_epochs, batches):
    X, Z, T = np.hstack([W, column(b)]), augmented(P), np.matrix(T)
    epoch = 0
    while epoch < max_epochs and (hardlim(X * Z) != T).any():
        for batch in batches:
            X = X + (T[:, batch] - hardlim(X * Z[:, batch])) * Z[:, batch].T
        epoch += 1
    return X[:, :-1], X[:, -1], (hardlim(X * Z) == T).all()


def train_perceptron(P, T, W, b, max_epochs):
    return train(P, T, W, b, max_epochs, [[q] for q in range(P.shape[1])])


def train_perceptron_batch(P, T, W, b, max_epochs):
    return train(P, T, W, b, max_epochs, [slice(None)])
