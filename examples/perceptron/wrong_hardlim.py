# A made-up submission: hardlim is wrong at 0, and the rest is right but relies on it.
import numpy as np


def hardlim(n):
    return np.where(n > 0, 1, 0)


def hardlims(n):
    return 2 * hardlim(n) - 1


def mcculloch_pitts(w, threshold, P):
    return hardlim(w @ P - threshold)


def perceptron_output(W, b, P):
    return np.column_stack([hardlim(W @ p + b) for p in P.T])


def design_boundary(u, v, inside):
    along = (v - u) / np.linalg.norm(v - u)
    w = inside - u - np.dot(inside - u, along) * along
    return w, -np.dot(w, u)


def fruit_classifier():
    return np.array([0.0, 1.0, 1.0]), 1.0


def classify_fruit(w, b, p):
    return "apple" if hardlims(w @ p + b) == 1 else "orange"


def learnp(P, A, T):
    E = T - A
    return E @ P.T, E.sum(axis=1)


def train_perceptron(P, T, W, b, max_epochs):
    epoch = 0
    while epoch < max_epochs and (perceptron_output(W, b, P) != T).any():
        for q in range(P.shape[1]):
            a = perceptron_output(W, b, P[:, [q]])
            dW, db = learnp(P[:, [q]], a, T[:, [q]])
            W += dW
            b += db
        epoch += 1
    return W, b, (perceptron_output(W, b, P) == T).all()


def train_perceptron_batch(P, T, W, b, max_epochs):
    for _ in range(max_epochs):
        errors = T - perceptron_output(W, b, P)
        if not errors.any():
            return W, b, True
        W = W + errors.dot(P.T)
        b = b + errors.sum(1)
    return W, b, np.all(perceptron_output(W, b, P) == T)
