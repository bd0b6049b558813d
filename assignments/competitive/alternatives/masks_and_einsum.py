"""Masks and einsum, distances by expanding the square, and a search without a loop."""

import numpy as np


def compet(n):
    top = n == n.max(axis=0)
    return top & (top.cumsum(axis=0) == 1)


def nearest_neuron(W, p):
    return np.argmax(2 * np.einsum("sr,r->s", W, p) - np.einsum("sr,sr->s", W, W))


def kohonen_update(W, p, winner, alpha):
    return W + alpha * np.einsum("s,sr->sr", np.eye(len(W))[winner], p - W)


def train_competitive(P, W, alpha, epochs):
    for p in np.tile(P, epochs).T:
        W = kohonen_update(W, p, nearest_neuron(W, p), alpha)
    return W


def neighbourhood(rows, columns, winner, radius):
    grid = np.indices((rows, columns)).reshape(2, -1).T
    return np.linalg.norm(grid - grid[winner], 1, axis=1) <= radius


def som_step(W, p, rows, columns, radius, alpha):
    share = alpha * neighbourhood(rows, columns, nearest_neuron(W, p), radius)[:, None]
    return share * p + (1 - share) * W


def art1_weights(V):
    return V / (0.5 + 0.5 * V.sum(1, keepdims=True))


def art1_search(W, V, p, rho):
    passes = V[:, p > 0].mean(axis=1) >= rho
    return np.where(passes.any(), np.where(passes, np.einsum("sr,r->s", W, p), -1).argmax(), -1)


def train_art1(P, S, rho):
    V, winners = np.ones((S, len(P)), bool), np.empty(P.shape[1], int)
    for q, p in enumerate(P.T):
        winners[q] = art1_search(art1_weights(V), V, p, rho)
        V[np.arange(S) == winners[q]] &= p > 0
    return winners, V
