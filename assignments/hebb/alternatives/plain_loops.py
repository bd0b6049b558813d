"""Lists, loops and exact fractions, with no numpy."""

import random
from fractions import Fraction


def dot(x, y):
    return sum(a * b for a, b in zip(x, y))


def hebb_update(W, p, a, rate, decay):
    return [[w - decay * w + x * y * rate for w, x in zip(row, p)] for row, y in zip(W, a)]


def hebb_weights(P, T):
    W = [[0] * len(P) for _ in T]
    for p, t in reversed(list(zip(zip(*P), zip(*T)))):
        W = hebb_update(W, p, t, 1, 0)
    return W


def pseudoinverse_weights(P, T):
    # T Pᵀ (P Pᵀ + εI)⁻¹ tends to T P⁺, and fractions let ε be tiny.
    P, T = ([[Fraction(x) for x in row] for row in M] for M in (P, T))
    rows = [[dot(row, other) for other in P + T] for row in P]
    for i, row in enumerate(rows):
        row[i] += Fraction(1, 10**20)
    for i in range(len(P)):
        pivot = [x / rows[i][i] for x in rows[i]]
        rows = [[x - row[i] * y for x, y in zip(row, pivot)] for row in rows]
        rows[i] = pivot
    return [[float(row[len(P) + s]) for row in rows] for s in range(len(T))]


def store_patterns(P):
    return [[dot(x, y) for x in P] for y in P]


def recall(W, p):
    return [-1 if dot(row[::-1], p[::-1]) < 0 else 1 for row in W]


def occlude(p, rows, hidden_rows):
    result = []
    for top in range(0, len(p), rows):
        result += list(p[top : top + rows - hidden_rows]) + [-1] * hidden_rows
    return result


def add_noise(p, flips, seed):
    chosen = random.Random(seed).sample(range(len(p)), flips)
    return [-x if i in chosen else x for i, x in enumerate(p)]
