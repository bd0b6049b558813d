"""einsum and masks, with lstsq at its old default cut-off of one machine epsilon."""

import numpy as np


def hebb_update(W, p, a, rate, decay):
    return np.einsum("k,ksr->sr", [1 - decay, rate], [W, np.einsum("s,r", a, p).T])


def hebb_weights(P, T):
    return (T[:, None, :] * P[None]).sum(-1)


def pseudoinverse_weights(P, T):
    return np.linalg.lstsq(P.T, T.T, rcond=-1)[0].T


def store_patterns(P):
    return np.einsum("iq,jq->ij", P, P)


def recall(W, p):
    return (-1) ** (np.einsum("sr,r->s", W, p) < 0)


def occlude(p, rows, hidden_rows):
    return np.minimum(p, np.resize(np.repeat([1, -1], [rows - hidden_rows, hidden_rows]), p.size))


def add_noise(p, flips, seed):
    keys = np.random.Generator(np.random.Philox(seed)).random(p.size)
    return np.where(keys.argsort().argsort() < flips, -p, p)
