"""Lists and loops, one weight at a time, with no numpy."""

import math


def entrywise(function, x):
    if hasattr(x, "__len__"):
        return [entrywise(function, item) for item in x]
    return function(x)


def logsig(n):
    return entrywise(lambda x: (1 + math.tanh(x / 2)) / 2, n)


def logsig_derivative(a):
    return entrywise(lambda x: x - x * x, a)


def layer(W, b, p):
    return [math.fsum([bias, *(w * x for w, x in zip(row, p))]) for row, bias in zip(W, b)]


def forward(W1, b1, W2, b2, p):
    a1 = logsig(layer(W1, b1, p))
    return [a1, layer(W2, b2, a1)]


def sensitivities(W2, a1, a2, t):
    s2 = [2 * (a - target) for a, target in zip(a2, t)]
    s1 = [sum(row[j] * s for row, s in zip(W2, s2)) for j in range(len(a1))]
    return [s * slope for s, slope in zip(s1, logsig_derivative(a1))], s2


def descend(W, b, s, inputs, alpha):
    rows = [[w - alpha * si * x for w, x in zip(row, inputs)] for row, si in zip(W, s)]
    return [rows, [bias - alpha * si for bias, si in zip(b, s)]]


def backprop_step(W1, b1, W2, b2, p, t, alpha):
    a1, a2 = forward(W1, b1, W2, b2, p)
    s1, s2 = sensitivities(W2, a1, a2, t)
    return descend(W1, b1, s1, p, alpha) + descend(W2, b2, s2, a1, alpha)


class Network:
    def __init__(self, W1, b1, W2, b2):
        self.parts = [W1, b1, W2, b2]

    def predict(self, P):
        return list(zip(*(forward(*self.parts, p)[1] for p in zip(*P))))

    def train(self, P, T, alpha, epochs):
        for p, t in list(zip(zip(*P), zip(*T))) * epochs:
            self.parts = backprop_step(*self.parts, p, t, alpha)
        return self
