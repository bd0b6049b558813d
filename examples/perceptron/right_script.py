# A made-up submission: everything is right.
import numpy as np


def hardlim(n):
    return np.where(n >= 0, 1, 0)


def hardlims(n):
    return 2 * hardlim(n) - 1


def mcculloch_pitts(w, threshold, P):
    return hardlim(w @ P - threshold)


def perceptron_output(W, b, P):
    return hardlim(W @ P + b[:, None])


def design_boundary(u, v, inside):
    w = np.array([u[1] - v[1], v[0] - u[0]])
    b = -w @ u
    if w @ inside + b < 0:
        w, b = -w, -b
    return w, b


def fruit_classifier():
    return np.array([0, 1, 0]), 0


def classify_fruit(w, b, p):
    return "apple" if hardlims(w @ p + b) == 1 else "orange"


def learnp(P, A, T):
    E = T - A
    return E @ P.T, E.sum(axis=1)


def train_perceptron(P, T, W, b, max_epochs):
    for epoch in range(max_epochs):
        for p, t in zip(P.T, T.T):
            e = t - hardlim(W @ p + b)
            W = W + np.outer(e, p)
            b = b + e
    return W, b, np.array_equal(perceptron_output(W, b, P), T)


def train_perceptron_batch(P, T, W, b, max_epochs):
    for epoch in range(max_epochs):
        dW, db = learnp(P, perceptron_output(W, b, P), T)
        W, b = W + dW, b + db
    return W, b, np.array_equal(perceptron_output(W, b, P), T)
