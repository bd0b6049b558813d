# A made-up submission: one function lacks a colon, and the rest is right.
import numpy as np


def hardlim(n):
    return (np.asarray(n) >= 0).astype(int)


def hardlims(n):
    return np.where(n < 0, -1, 1)


def mcculloch_pitts(w, threshold, P):
    return hardlim(w @ P - threshold)


def perceptron_output(W, b, P):
    return np.column_stack([hardlim(W @ p + b) for p in P.T])


def design_boundary(u, v, inside):
    w = np.array([u[1] - v[1], v[0] - u[0]])
    if np.dot(w, inside - u) < 0
        w = -w
    return w, -np.dot(w, u)


def fruit_classifier():
    return [0, 2, 0], 0.5


def classify_fruit(w, b, p):
    if np.dot(w, p) + b >= 0:
        return "apple"
    return "orange"


def learnp(P, A, T):
    E = T - A
    return E @ P.T, E.sum(axis=1)


def train_perceptron(P, T, W, b, max_epochs):
    for _ in range(max_epochs):
        mistakes = 0
        for i in range(T.shape[1]):
            error = T[:, i] - hardlim(W.dot(P[:, i]) + b)
            mistakes += np.abs(error).sum()
            W += error[:, None] * P[:, i]
            b += error
        if mistakes == 0:
            break
    converged = np.all(perceptron_output(W, b, P) == T)
    return W, b, converged


def train_perceptron_batch(P, T, W, b, max_epochs):
    A = perceptron_output(W, b, P)
    while max_epochs > 0 and (A != T).any():
        dW, db = learnp(P, A, T)
        W += dW
        b += db
        A = perceptron_output(W, b, P)
        max_epochs -= 1
    return W, b, (A == T).all()
