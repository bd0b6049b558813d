"""An immutable layer, a generator of its steps, and regression on centred data."""

import math
from collections import namedtuple
from functools import reduce
import numpy as np


class Layer(namedtuple("Layer", "W b")):
    def __call__(self, P):
        return np.column_stack([self.W @ p + self.b for p in P.T])

    def descent(self, P, T, lr):
        while True:
            yield self
            self = Layer(*map(np.add, self, learnwh(P, T - self(P), lr)))


def adaline_output(W, b, P):
    return Layer(W, b)(P)


def sum_squared_error(T, A):
    return math.fsum(e * e for e in (T - A).flat)


def learnwh(P, E, lr):
    return Layer(sum(map(np.outer, lr * E.T, P.T)), sum(lr * E.T))


def maxlinlr(P, bias):
    return 0.9999 / np.linalg.eigvalsh(P.T @ P + bias)[-1]


def solvelin(P, T):
    p, t = P.mean(axis=1), T.mean(axis=1)
    W = (T.T - t).T @ np.linalg.pinv((P.T - p).T)
    return Layer(W, t - W @ p)


def train_adaline(P, T, W, b, lr, goal, max_epochs):
    errors = ()
    for updates, layer in enumerate(Layer(W, b).descent(P, T, lr)):
        errors += (sum_squared_error(T, layer(P)),)
        if errors[-1] < goal or updates == max_epochs:
            return *layer, errors


def train_lms(P, T, W, alpha, epochs):
    def step(W, pair):
        p, t = pair
        return W + np.outer(t - W @ p, 2 * alpha * p)

    return reduce(step, [*zip(P.T, T.T)] * epochs, W)
