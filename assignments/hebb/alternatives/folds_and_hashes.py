"""Folds and closures, the pseudoinverse of the Gram matrix, and a hash as the generator."""

from functools import partial, reduce
from hashlib import sha256
from itertools import chain
import numpy as np


def rule(rate, decay):
    return lambda W, pair: W - decay * W + np.multiply.outer(rate * pair[1], pair[0])


def hebb_update(W, p, a, rate, decay):
    return rule(rate, decay)(W, (p, a))


def hebb_weights(P, T):
    return reduce(rule(1, 0), zip(P.T, T.T), 0)


def pseudoinverse_weights(P, T):
    return T @ np.linalg.pinv(P.T @ P) @ P.T


def store_patterns(P):
    return hebb_weights(P, P)


def recall(W, p):
    return tuple(map(lambda n: 1 if n >= 0 else -1, map(partial(np.dot, p), W)))


def occlude(p, rows, hidden_rows):
    columns = zip(*[iter(p)] * rows)
    return tuple(
        chain.from_iterable(c[: rows - hidden_rows] + (-1,) * hidden_rows for c in columns)
    )


def add_noise(p, flips, seed):
    order = sorted(range(len(p)), key=lambda i: sha256(f"{seed}:{i}".encode()).digest())
    return tuple(-x if i in order[:flips] else x for i, x in enumerate(p))
