"""Immutable neuron objects with exact fractions, each trained on its own."""

from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from typing import NamedTuple
import numpy as np

hardlim = np.vectorize(lambda n: int(n >= 0))
hardlims = np.vectorize(lambda n: 1 if n >= 0 else -1)


class Trained(NamedTuple):
    W: list
    b: list
    converged: bool


@dataclass(frozen=True)
class Neuron:
    w: tuple
    b: float

    def __call__(self, p):
        return int(
            sum(Fraction(x) * Fraction(y) for x, y in zip(self.w, p)) + Fraction(self.b) >= 0
        )

    def moved(self, e, p):
        return Neuron(tuple(x + e * y for x, y in zip(self.w, p)), self.b + e) if e else self


def mcculloch_pitts(w, threshold, P):
    return tuple(map(Neuron(w, -threshold), P.T))


def perceptron_output(W, b, P):
    return tuple(tuple(map(neuron, P.T)) for neuron in map(Neuron, W, b))


def design_boundary(u, v, inside):
    along = (v - u) / np.linalg.norm(v - u)
    w = (inside - u) - ((inside - u) @ along) * along
    return tuple(w), -w @ (u + v) / 2


def fruit_classifier():
    return (0.25, 2, -0.5), -0.5


def classify_fruit(w, b, p):
    return {0: "orange", 1: "apple"}[Neuron(w, b)(p)]


def learnp(P, A, T):
    return sum(map(np.outer, (T - A).T, P.T)), sum((T - A).T)


def train(P, T, W, b, max_epochs, batch):
    def fit(neuron, targets):
        for _ in range(max_epochs):
            if list(map(neuron, P.T)) == list(targets):
                break
            old = neuron
            neuron = reduce(
                lambda n, x: n.moved(x[1] - (old if batch else n)(x[0]), x[0]),
                zip(P.T, targets),
                neuron,
            )
        return neuron

    layer = list(map(fit, map(Neuron, W, b), T))
    W, b = [n.w for n in layer], [n.b for n in layer]
    return Trained(W, b, np.array_equal(perceptron_output(W, b, P), T))


def train_perceptron(P, T, W, b, max_epochs):
    return train(P, T, W, b, max_epochs, batch=False)


def train_perceptron_batch(P, T, W, b, max_epochs):
    return train(P, T, W, b, max_epochs, batch=True)
