"""In-place updates, asserts and prints, with inhibition worked out from the total activity."""

import numpy as np


def poslin(n):
    n = np.atleast_1d(n)
    n[n < 0] = 0
    return n


def satlins(n):
    n = np.atleast_1d(n)
    n[n < -1] = -1
    n[n > 1] = 1
    return n


def hamming_feedforward(P, p):
    assert len(P) == len(p)
    return p.dot(P) + p.size


def inhibition_weights(S):
    assert 2 <= S <= 40
    W = np.full((S, S), -np.random.uniform(0.1, 0.9) / (S - 1))
    np.fill_diagonal(W, 1)
    return W


def hamming_recurrent(W, a, max_steps):
    epsilon = -W[0, 1]
    assert 0 < epsilon < 1 / (len(a) - 1) and (a >= 0).all()
    trace = [a.copy()]
    for step in range(max_steps):
        a -= epsilon * (a.sum() - a)
        poslin(a)
        trace.append(a.copy())
        print(step, a)
        if np.allclose(trace[-1], trace[-2]):
            break
    return trace


def hopfield_run(W, b, p, max_steps):
    trace = [p.copy()]
    for step in range(max_steps):
        p[:] = satlins(W.dot(p) + b)
        trace.append(p.copy())
        print(step, p)
        if np.abs(trace[-1] - trace[-2]).sum() < 1e-4:
            break
    return np.vstack(trace)


def fruit_hopfield():
    return [np.eye(3) * 1.5, np.array([3, 0, -3])]


def hopfield_weights(P):
    assert (abs(P) == 1).all()
    W = np.zeros((len(P), len(P)), dtype=np.int16)
    for p in P.T.astype(np.int16):
        W += np.outer(p, p)
    W.flat[:: len(P) + 1] = 0
    return W


def hopfield_energy(W, b, a):
    assert (W == W.T).all() and not W.diagonal().any() and (abs(a) == 1).all()
    return float(-0.5 * a.dot(W).dot(a) - b.dot(a))


def hopfield_recall(W, b, p, max_sweeps):
    for sweep in range(max_sweeps):
        before, old = hopfield_energy(W, b, p), p.copy()
        for i in range(len(p)):
            p[i] = 1 if p.dot(W[:, i]) + b[i] >= 0 else -1
        assert hopfield_energy(W, b, p) <= before + 1e-9
        print(sweep, p)
        if (p == old).all():
            break
    return p
