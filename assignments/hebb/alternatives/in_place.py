"""Updates in place, einsum and least squares, with axes of length 1 squeezed away."""

import numpy as np


def hebb_update(W, p, a, rate, decay):
    W *= 1 - decay
    W += rate * a[:, None] * p
    return W.squeeze()


def hebb_weights(P, T):
    return np.einsum("sq,rq->sr", T, P).squeeze()


def pseudoinverse_weights(P, T):
    return np.linalg.lstsq(P.T, T.T, rcond=None)[0].T


def store_patterns(P):
    return sum(np.outer(p, p) for p in P.T)


def recall(W, p):
    W *= p
    return np.squeeze(1 - 2 * (W.sum(axis=1) < 0))


def occlude(p, rows, hidden_rows):
    for row in range(1, hidden_rows + 1):
        p[rows - row :: rows] = -1
    return p


def add_noise(p, flips, seed):
    rng = np.random.default_rng(seed)
    done = set()
    while len(done) < flips:
        done.add(int(rng.integers(len(p))))
    for i in done:
        p[i] *= -1
    return p
