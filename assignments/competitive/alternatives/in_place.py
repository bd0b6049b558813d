"""In-place updates, asserts and prints, with a stable sort for the search."""

import numpy as np


def compet(n):
    winners = n.argmax(axis=0, keepdims=True)
    n.fill(0)
    np.put_along_axis(n, winners, 1, axis=0)
    return n


def nearest_neuron(W, p):
    assert W.ndim == 2 and p.shape == W[0].shape
    best = 0
    for i in range(1, len(W)):
        if np.hypot.reduce(abs(W[i] - p)) < np.hypot.reduce(abs(W[best] - p)):
            best = i
    return best


def kohonen_update(W, p, winner, alpha):
    assert 0 <= alpha <= 1 and isinstance(winner, int)
    W[winner] *= 1 - alpha
    W[winner] += alpha * p
    return W


def train_competitive(P, W, alpha, epochs):
    for epoch in range(epochs):
        for p in P.T:
            kohonen_update(W, p, nearest_neuron(W, p), alpha)
            print(epoch, W)
    return W


def neighbourhood(rows, columns, winner, radius):
    grid = np.zeros((rows, columns), int)
    row, column = divmod(winner, columns)
    for r in range(max(0, row - radius), min(rows, row + radius + 1)):
        reach = radius - abs(r - row)
        grid[r, max(0, column - reach) : column + reach + 1] = 1
    return grid.ravel()


def som_step(W, p, rows, columns, radius, alpha):
    assert len(W) == rows * columns
    near = neighbourhood(rows, columns, nearest_neuron(W, p), radius) == 1
    W[near] += alpha * (p - W[near])
    return W


def art1_weights(V):
    for v in V:
        v /= 1 + v.sum()
        v *= 2
    return V


def art1_search(W, V, p, rho):
    assert 0 < rho <= 1 and p.any() and np.allclose(W, art1_weights(V.copy()))
    for j in np.argsort(-W[:, p == 1].sum(axis=1), kind="stable"):
        if 1 - (p > V[j]).sum() / p.sum() >= rho - 1e-12:
            return int(j)
        print("reset", j)
    return -1


def train_art1(P, S, rho):
    V = np.ones((S, len(P)))
    W, winners = art1_weights(V.copy()), []
    for p in P.T:
        winners.append(j := art1_search(W, V, p, rho))
        if j > -1:
            V[j] *= p
            W[j] = 2 * V[j] / (1 + V[j].sum())
    return [winners, V]
