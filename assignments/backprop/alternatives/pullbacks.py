"""Layers as closures that return their own backward pass, and a dataclass trained by a fold."""

from __future__ import annotations
from dataclasses import astuple, dataclass
from functools import reduce
import numpy as np

logsig = lambda n: np.exp(-np.logaddexp(0, -n))
logsig_derivative = lambda a: a * (1 - a)


def dense(W, b, x):
    return W @ x + b, lambda s: (np.outer(s, x), s, s @ W)


def forward(W1, b1, W2, b2, p):
    return (a1 := logsig(dense(W1, b1, p)[0])), dense(W2, b2, a1)[0]


def sensitivities(W2, a1, a2, t):
    return 2 * (a2 - t) @ W2 * logsig_derivative(a1), 2 * (a2 - t)


def backprop_step(W1, b1, W2, b2, p, t, alpha):
    n1, back1 = dense(W1, b1, p)
    a2, back2 = dense(W2, b2, logsig(n1))
    *second, s = back2(2 * (a2 - t))
    *first, _ = back1(s * logsig_derivative(logsig(n1)))
    return tuple(x - alpha * g for x, g in zip((W1, b1, W2, b2), first + second))


@dataclass(slots=True)
class Network:
    W1: np.ndarray
    b1: np.ndarray
    W2: np.ndarray
    b2: np.ndarray

    def predict(self, P):
        return np.apply_along_axis(lambda p: forward(*astuple(self), p)[1], 0, P)

    def train(self, P, T, alpha, epochs):
        pairs = [*zip(P.T, T.T)] * epochs
        self.W1, self.b1, self.W2, self.b2 = reduce(
            lambda x, pair: backprop_step(*x, *pair, alpha), pairs, astuple(self)
        )
        return self
