"""Recursion and closures over tuples; a neuron takes the state with the lower energy."""

import math
from functools import partial, reduce
import numpy as np

poslin = partial(np.maximum, 0)
satlins = partial(np.clip, a_min=-1, a_max=1)


def hamming_feedforward(P, p):
    return tuple(map(lambda prototype: math.fsum(prototype * p) + len(p), P.T))


def inhibition_weights(S):
    return tuple(tuple(1 if i == j else -(2.0**-S) for j in range(S)) for i in range(S))


def orbit(step, state, left):
    if left == 0:
        return (state,)
    new = tuple(step(state))
    return (state, new) if new == state else (state, *orbit(step, new, left - 1))


def hamming_recurrent(W, a, max_steps):
    return orbit(lambda x: poslin([math.fsum(w * x) for w in W]), tuple(a), max_steps)


def hopfield_run(W, b, p, max_steps):
    return orbit(lambda x: satlins(W @ x + b), tuple(p), max_steps)


def fruit_hopfield():
    return ((0, 0, -1), (0, 9, 0), (0, 0, 0)), (0, 0, -5)


def hopfield_weights(P):
    return reduce(np.add, (np.outer(p, p) - np.diag(p * p) for p in P.T))


def hopfield_energy(W, b, a):
    return -(W @ a @ a) / 2 - b @ a


def hopfield_recall(W, b, p, max_sweeps):
    def move(a, i):
        return min(((*a[:i], x, *a[i + 1 :]) for x in (1, -1)), key=partial(hopfield_energy, W, b))

    return orbit(lambda a: reduce(move, range(len(p)), a), tuple(p), max_sweeps)[-1]
