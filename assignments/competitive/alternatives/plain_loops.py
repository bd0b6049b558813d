"""Lists, sets and exact fractions, with no numpy."""

import math
from fractions import Fraction


def compet(n):
    if hasattr(n[0], "__len__"):
        return list(zip(*map(compet, zip(*n))))
    winner = list(n).index(max(n))
    return [i == winner for i in range(len(n))]


def nearest_neuron(W, p):
    return min(range(len(W)), key=lambda i: math.dist(W[i], p))


def kohonen_update(W, p, winner, alpha):
    rows = [list(w) for w in W]
    rows[winner] = [(1 - alpha) * w + alpha * x for w, x in zip(rows[winner], p)]
    return rows


def train_competitive(P, W, alpha, epochs):
    for p in list(zip(*P)) * epochs:
        W = kohonen_update(W, p, nearest_neuron(W, p), alpha)
    return W


def neighbourhood(rows, columns, winner, radius):
    reached = {divmod(winner, columns)}
    for _ in range(radius):
        for r, c in list(reached):
            reached |= {(r - 1, c), (r + 1, c), (r, c - 1), (r, c + 1)}
    return [int((r, c) in reached) for r in range(rows) for c in range(columns)]


def som_step(W, p, rows, columns, radius, alpha):
    for i, near in enumerate(neighbourhood(rows, columns, nearest_neuron(W, p), radius)):
        if near:
            W = kohonen_update(W, p, i, alpha)
    return W


def art1_weights(V):
    return [[x / (0.5 + 0.5 * sum(v)) for x in v] for v in V]


def ones(bits):
    return {i for i, bit in enumerate(bits) if bit}


def search(prototypes, pattern, rho):
    willing = [j for j, v in enumerate(prototypes) if len(v & pattern) >= rho * len(pattern)]

    def net_input(j):
        return Fraction(len(prototypes[j] & pattern), 1 + len(prototypes[j]))

    return max(willing, key=net_input, default=-1)


def art1_search(W, V, p, rho):
    return search([ones(v) for v in V], ones(p), rho)


def train_art1(P, S, rho):
    prototypes = [set(range(len(P))) for _ in range(S)]
    winners = []
    for pattern in map(ones, zip(*P)):
        winners.append(search(prototypes, pattern, rho))
        if winners[-1] >= 0:
            prototypes[winners[-1]] &= pattern
    return winners, [[i in v for i in range(len(P))] for v in prototypes]
