"""Lists and loops with no numpy: power iteration, and elimination in exact fractions."""

from fractions import Fraction
from math import fsum


def dot(x, y):
    return fsum(a * b for a, b in zip(x, y))


def adaline_output(W, b, P):
    return [[bias + dot(w, p) for p in zip(*P)] for w, bias in zip(W, b)]


def subtract(T, A):
    return [[t - a for t, a in zip(targets, outputs)] for targets, outputs in zip(T, A)]


def sum_squared_error(T, A):
    return fsum(dot(e, e) for e in subtract(T, A))


def learnwh(P, E, lr):
    return [[dot(e, row) * lr for row in P] for e in E], [fsum(e) * lr for e in E]


def maxlinlr(P, bias):
    Z = list(P) + [[1] * len(P[0])] * bias
    M = C = [[dot(x, y) for x in Z] for y in Z]
    for _ in range(40):
        M = [[dot(x, y) for x in M] for y in M]
        trace = sum(row[i] for i, row in enumerate(M))
        M = [[x / trace for x in row] for row in M]
    return 0.9999 / fsum(map(dot, M, C))


def solvelin(P, T):
    Z = [[Fraction(x) for x in row] for row in [*P, [1] * len(P[0])]]
    T = [[Fraction(x) for x in row] for row in T]
    rows = [[sum(a * b for a, b in zip(z, other)) for other in Z + T] for z in Z]
    for i in range(len(Z)):
        # A zero pivot has a zero row, and leaves that input's weights at 0.
        if rows[i][i]:
            pivot = [x / rows[i][i] for x in rows[i]]
            rows = [[x - row[i] * y for x, y in zip(row, pivot)] for row in rows]
            rows[i] = pivot
    X = [[float(row[len(Z) + s]) for row in rows] for s in range(len(T))]
    return [x[:-1] for x in X], [x[-1] for x in X]


def train_adaline(P, T, W, b, lr, goal, max_epochs):
    errors = [sum_squared_error(T, adaline_output(W, b, P))]
    for _ in range(max_epochs):
        if errors[-1] < goal:
            break
        dW, db = learnwh(P, subtract(adaline_output(W, b, P), T), lr)
        W, [b] = subtract(W, dW), subtract([b], [db])
        errors.append(sum_squared_error(T, adaline_output(W, b, P)))
    return W, b, errors


def train_lms(P, T, W, alpha, epochs):
    trained = []
    for w, targets in zip(W, T):
        for p, t in list(zip(zip(*P), targets)) * epochs:
            e = t - dot(w, p)
            w = [weight + 2 * alpha * e * x for weight, x in zip(w, p)]
        trained.append(w)
    return trained
