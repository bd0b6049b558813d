"""In the textbook's style: column vectors, every choice made by compet, and updates in place."""

import numpy as np


def compet(n):
    leaders = n == n.max(axis=0)
    return leaders & (leaders.cumsum(axis=0) == 1)


def nearest_neuron(W, p):
    # |w - p|² without |p|², which is the same for all.
    n = 2 * W @ p.reshape(-1, 1) - (W * W).sum(axis=1, keepdims=True)
    return np.flatnonzero(compet(n))


def kohonen_update(W, p, winner, alpha):
    W[winner] *= 1 - alpha
    W[winner] += alpha * p
    return W


def train_competitive(P, W, alpha, epochs):
    for step in range(epochs * P.shape[1]):
        p = P[:, step % P.shape[1]]
        kohonen_update(W, p, nearest_neuron(W, p), alpha)
    return np.matrix(W)


def neighbourhood(rows, columns, winner, radius):
    r, c = np.unravel_index(winner, (rows, columns))
    steps = np.add.outer(abs(np.arange(rows) - r), abs(np.arange(columns) - c))
    return (steps <= radius).reshape(-1, 1)


def som_step(W, p, rows, columns, radius, alpha):
    near = neighbourhood(rows, columns, nearest_neuron(W, p)[0], radius)
    return kohonen_update(W, p, near[:, 0], alpha)


def art1_weights(V):
    return np.diag(2 / (1 + np.linalg.norm(V, 1, axis=1))) @ V


def art1_search(W, V, p, rho):
    n = (W * p)[:, ::-1].sum(axis=1)
    while np.isfinite(n).any():
        a = compet(n)
        if np.linalg.norm(np.minimum(V.T @ a, p)) ** 2 / np.linalg.norm(p) ** 2 >= rho:
            return np.argmax(a)
        n[a] = -np.inf
    return -1.0


def train_art1(P, S, rho):
    R, Q = P.shape
    V, W = np.ones((S, R)), np.full((S, R), 2 / (R + 1))
    winners = np.zeros((Q, 1))
    for q in range(Q):
        winners[q] = j = int(art1_search(W, V, P[:, q], rho))
        if j >= 0:
            V[j] = np.logical_and(V[j], P[:, q])
            W[j] = art1_weights(V[[j]])
    return [winners, V]
