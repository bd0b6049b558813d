# A made-up submission: a misspelt name, a print for a return, old numpy, and gaps.
import numpy as np


def hardlim(n):
    return np.where(n >= 0, 1, 0)


def hardlims(n):
    return np.where(hardlim(n) == 1, 1, -1)


def mccullock_pitts(w, threshold, P):
    sums = P.T @ w
    return np.where(sums >= threshold, 1, 0)


def perceptron_output(W, b, P):
    net = np.dot(W, P) + b.reshape(-1, 1)
    return hardlim(net)


def design_boundary(u, v, inside):
    raise NotImplementedError


def fruit_classifier():
    return np.array([0, 1, 0]), 0


def classify_fruit(w, b, p):
    print("apple" if w @ p + b >= 0 else "orange")


def learnp(P, A, T):
    E = (T - A).astype(np.float)
    return E @ P.T, E.sum(axis=1)
