"""A right answer in the textbook's style, where every vector is a column."""

import numpy as np


def column(v):
    return np.reshape(v, (-1, 1))


def poslin(n):
    return (n + np.abs(n)) / 2


def satlins(n):
    return poslin(n + 1) - poslin(n - 1) - 1


def hamming_feedforward(P, p):
    R, Q = P.shape
    return np.matrix(P).T * column(p) + np.full((Q, 1), R)


def inhibition_weights(S):
    epsilon = 0.999 / (S - 1)
    return (1 + epsilon) * np.eye(S) - epsilon * np.ones((S, S))


def run(transfer, W, b, a, steps):
    if steps == 0:
        return [a]
    new = transfer(W.dot(a) + b)
    return [a, new] if np.allclose(new, a) else [a, *run(transfer, W, b, new, steps - 1)]


def hamming_recurrent(W, a, max_steps):
    return run(poslin, W, 0, column(a), max_steps)


def hopfield_run(W, b, p, max_steps):
    return run(satlins, W, column(b), column(p), max_steps)


def fruit_hopfield():
    # The Hebb rule for both fruit, with a bias that outweighs it on shape and weight.
    P = np.array([[1, 1], [-1, 1], [-1, -1]])
    return P @ P.T, column([5, 0, -5])


def hopfield_weights(P):
    W = sum(column(p) @ column(p).T for p in P.T)
    np.fill_diagonal(W, 0)
    return W


def hopfield_energy(W, b, a):
    a = column(a)
    return -0.5 * a.T @ W @ a - column(b).T @ a


def hopfield_recall(W, b, p, max_sweeps):
    # Each neuron takes the state of lower energy, and p is changed in place.
    for _ in range(max_sweeps):
        for i in range(len(p)):
            p[i] = -1
            off = hopfield_energy(W, b, p)
            p[i] = 1
            if hopfield_energy(W, b, p) > off:
                p[i] = -1
    return column(p)
