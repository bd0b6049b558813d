"""einsum and absolute values; runs every step, then cuts the trace where it came to rest."""

import numpy as np


def poslin(n):
    return (n + abs(n)) / 2


def satlins(n):
    return np.interp(n, [-1, 1], [-1, 1])


def hamming_feedforward(P, p):
    return (P * p[:, None] + 1).sum(0)


def inhibition_weights(S):
    return np.where(np.eye(S), 1, -0.999 / (S - 1))


def run(f, W, b, a, steps):
    A = np.tile(a, (steps + 1, 1))
    for k in range(steps):
        A[k + 1] = f(np.einsum("ij,j", W, A[k]) + b)
    still = np.flatnonzero((abs(np.diff(A, axis=0)) < 9e-4).all(1))
    return A[: still[0] + 2] if still.size else A


def hamming_recurrent(W, a, max_steps):
    return run(poslin, W, 0, a, max_steps)


def hopfield_run(W, b, p, max_steps):
    return run(satlins, W, b, p, max_steps)


def fruit_hopfield():
    return np.diag([0.5, 1.02, 0.5]), np.r_[0.5, 0, -0.5]


def hopfield_weights(P):
    return np.einsum("iq,jq,ij->ij", P, P, 1 - np.eye(len(P)))


def hopfield_energy(W, b, a):
    return -np.einsum("i,i", a, np.einsum("ij,j", W, a) / 2 + b)


def hopfield_recall(W, b, p, max_sweeps):
    n = np.einsum("ij,j", W, p) + b
    for i in np.tile(np.arange(p.size), max_sweeps):
        change = np.where(n[i] < 0, -1, 1) - p[i]
        p[i] += change
        n += change * W[:, i]
    return p
