"""einsum throughout; training counts each pattern's errors and rebuilds the weights from them."""

import numpy as np


def hardlim(n):
    return np.heaviside(n, 1)


def hardlims(n):
    return np.sign(np.sign(n) + 0.5)


def mcculloch_pitts(w, threshold, P):
    return np.einsum("r,rq->q", w, P) >= threshold


def perceptron_output(W, b, P):
    return np.einsum("sr,rq->sq", np.c_[b, W], np.r_[np.ones((1, P.shape[1])), P]) >= 0


def design_boundary(u, v, inside):
    x = np.linalg.svd(np.c_[[u, v], [1, 1]])[2][-1]
    x = x * np.sign(x @ np.r_[inside, 1])
    return x[:2], x[2]


def fruit_classifier():
    P = np.array([[1, -1, -1], [-1, -1, -1], [1, 1, -1], [-1, 1, -1]])
    return np.linalg.pinv(P) @ [-1, -1, 1, 1], 0


def classify_fruit(w, b, p):
    return np.where(np.einsum("r,r", w, p) + b >= 0, "apple", "orange")[()]


def learnp(P, A, T):
    return np.einsum("sq,rq->sr", T, P) - np.einsum("sq,rq->sr", A, P), T.sum(1) - A.sum(1)


def train(P, T, W, b, max_epochs, groups):
    counts = np.zeros_like(T)

    def weights():
        return W + np.einsum("sq,rq->sr", counts, P), b + np.einsum("sq->s", counts)

    def errors():
        return T - perceptron_output(*weights(), P)

    for _ in range(max_epochs):
        if not errors().any():
            break
        for group in groups:
            counts[:, group] += errors()[:, group]
    return *weights(), ~errors().any()


def train_perceptron(P, T, W, b, max_epochs):
    return train(P, T, W, b, max_epochs, range(P.shape[1]))


def train_perceptron_batch(P, T, W, b, max_epochs):
    return train(P, T, W, b, max_epochs, [slice(None)])
