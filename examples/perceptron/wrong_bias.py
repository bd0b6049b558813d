# A made-up submission: three slips with the bias.
import numpy as np


def hardlim(n):
    return (np.asarray(n) >= 0).astype(int)


def hardlims(n):
    return np.where(hardlim(n) == 1, 1, -1)


def mcculloch_pitts(w, threshold, P):
    return [int(np.dot(w, p) >= threshold) for p in P.T]


def perceptron_output(W, b, P):
    return hardlim(W @ P + b)


def design_boundary(u, v, inside):
    w = np.array([v[1] - u[1], u[0] - v[0]])
    if w @ (inside - u) < 0:
        w = -w
    return w, w @ u


def fruit_classifier():
    return np.array([0, 1, 0]), 0


def classify_fruit(w, b, p):
    names = {1: "apple", -1: "orange"}
    return names[int(hardlims(np.sum(w * p) + b))]


def learnp(P, A, T):
    dW = np.dot(T - A, P.T)
    db = np.sum(T - A, axis=1)
    return dW, db


def train_perceptron(P, T, W, b, max_epochs):
    for k in range(max_epochs):
        for j in range(P.shape[1]):
            W += np.outer(T[:, j] - hardlim(W @ P[:, j] + b), P[:, j])
    return W, b, (hardlim(W @ P + b[:, None]) == T).all()


def train_perceptron_batch(P, T, W, b, max_epochs):
    for epoch in range(max_epochs):
        dW, db = learnp(P, perceptron_output(W, b, P), T)
        W, b = W + dW, b + db
    return W, b, np.array_equal(perceptron_output(W, b, P), T)
