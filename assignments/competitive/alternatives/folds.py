"""Folds, with ART1's prototypes as sets and its net inputs as exact fractions."""

from fractions import Fraction
from functools import reduce
import numpy as np


def compet(n):
    return np.apply_along_axis(lambda x: np.eye(len(x))[max(range(len(x)), key=x.item)], 0, n)


def nearest_neuron(W, p):
    return min(
        (sum((Fraction(x) - Fraction(y)) ** 2 for x, y in zip(w, p)), i) for i, w in enumerate(W)
    )[1]


def kohonen_update(W, p, winner, alpha):
    return tuple(w - alpha * (w - p) if i == winner else w for i, w in enumerate(W))


def train_competitive(P, W, alpha, epochs):
    if epochs == 0:
        return W
    W = reduce(lambda W, p: kohonen_update(W, p, nearest_neuron(W, p), alpha), P.T, W)
    return train_competitive(P, W, alpha, epochs - 1)


def neighbourhood(rows, columns, winner, radius):
    def steps(i):
        return abs(i // columns - winner // columns) + abs(i % columns - winner % columns)

    return tuple(int(steps(i) <= radius) for i in range(rows * columns))


def som_step(W, p, rows, columns, radius, alpha):
    near = np.flatnonzero(neighbourhood(rows, columns, nearest_neuron(W, p), radius))
    return reduce(lambda W, i: kohonen_update(W, p, i, alpha), near, W)


def art1_weights(V):
    return tuple(map(lambda v: v * (2 / (1 + np.count_nonzero(v))), V))


def ones(x):
    return frozenset(np.flatnonzero(x))


def search(prototypes, p, rho):
    ranked = sorted(enumerate(prototypes), key=lambda x: -Fraction(len(x[1] & p), 1 + len(x[1])))
    return next((i for i, v in ranked if Fraction(len(v & p), len(p)) >= Fraction(str(rho))), -1)


def art1_search(W, V, p, rho):
    return search(map(ones, V), ones(p), rho)


def train_art1(P, S, rho):
    def learn(state, p):
        winners, prototypes = state
        j = search(prototypes, p, rho)
        return (*winners, j), [v & p if i == j else v for i, v in enumerate(prototypes)]

    winners, prototypes = reduce(learn, map(ones, P.T), ((), [frozenset(range(len(P)))] * S))
    return winners, [[r in v for r in range(len(P))] for v in prototypes]
