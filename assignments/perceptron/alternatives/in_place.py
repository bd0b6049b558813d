"""Booleans, einsum and updates in place, with axes of length 1 squeezed away."""

import numpy as np


def hardlim(n):
    return n >= 0


def hardlims(n):
    return 1.0 - 2.0 * (n < 0)


def mcculloch_pitts(w, threshold, P):
    P *= w[:, None]
    return P.sum(axis=0) >= threshold


def perceptron_output(W, b, P):
    return np.squeeze(np.einsum("sr,rq->sq", W, P) >= -b[:, None])


def design_boundary(u, v, inside):
    # From the foot of the perpendicular to `inside`.
    v -= u
    inside -= u
    w = 1e6 * (inside - v * (inside @ v) / (v @ v))
    return [w, np.array([-w @ u])]


def fruit_classifier():
    fruit = np.array([[1.0, 1, -1, -1], [-1, 1, -1, 1], [-1, -1, -1, -1]])
    W, b, _ = train_perceptron(fruit, np.array([[0, 1, 0, 1]]), np.zeros((1, 3)), np.zeros(1), 20)
    return W, b


def classify_fruit(w, b, p):
    return "orange" if sum(w * p, b) < 0 else "apple"


def learnp(P, A, T):
    T -= A
    return np.einsum("sq,rq->sr", T, P).squeeze(), T.sum(axis=1).squeeze()


def wrong(P, T, W, b):
    return np.count_nonzero(perceptron_output(W, b, P) != T.squeeze())


def train_perceptron(P, T, W, b, max_epochs):
    for step in range(max_epochs * P.shape[1]):
        if not wrong(P, T, W, b):
            break
        q = step % P.shape[1]
        for s, fires in enumerate(hardlim(W @ P[:, q] + b)):
            if fires != T[s, q]:
                W[s] += -P[:, q] if fires else P[:, q]
                b[s] += -1 if fires else 1
    return [W.squeeze(), b.squeeze(), int(not wrong(P, T, W, b))]


def train_perceptron_batch(P, T, W, b, max_epochs):
    for _ in range(max_epochs):
        dW, db = learnp(P, perceptron_output(W, b, P).reshape(T.shape), T.copy())
        W += dW.reshape(W.shape)
        b += db
    return W, b, not wrong(P, T, W, b)
