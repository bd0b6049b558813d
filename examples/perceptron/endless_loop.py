# A made-up submission: train_perceptron ignores max_epochs, so XOR never ends.
import numpy as np


def hardlim(n):
    return np.heaviside(n, 1)


def hardlims(n):
    return 2 * hardlim(n) - 1


def mcculloch_pitts(w, threshold, P):
    return [int(np.dot(w, p) >= threshold) for p in P.T]


def perceptron_output(W, b, P):
    net = np.dot(W, P) + b.reshape(-1, 1)
    return hardlim(net)


def design_boundary(u, v, inside):
    points = np.array([[*u, 1], [*v, 1], [*inside, 1]])
    x = np.linalg.solve(points, [0, 0, 1])
    return x[:2], x[2]


def fruit_classifier():
    return np.array([0.0, 1.0, 1.0]), 1.0


def classify_fruit(w, b, p):
    return "apple" if hardlims(w @ p + b) == 1 else "orange"


def learnp(P, A, T):
    dW = np.dot(T - A, P.T)
    db = np.sum(T - A, axis=1)
    return dW, db


def train_perceptron(P, T, W, b, max_epochs):
    while not np.array_equal(perceptron_output(W, b, P), T):
        for x, target in zip(P.T, T.T):
            miss = target - hardlim(W @ x + b)
            W += np.outer(miss, x)
            b += miss
    return W, b, True


def train_perceptron_batch(P, T, W, b, max_epochs):
    A = perceptron_output(W, b, P)
    while max_epochs > 0 and (A != T).any():
        dW, db = learnp(P, A, T)
        W += dW
        b += db
        A = perceptron_output(W, b, P)
        max_epochs -= 1
    return W, b, (A == T).all()
