"""In the textbook's style: columns and a diagonal matrix of slopes, with updates in place."""

import numpy as np


def column(v):
    return np.reshape(v, (-1, 1))


def logsig(n):
    return np.exp(-np.logaddexp(0, -n))


def logsig_derivative(a):
    return 0.25 - (a - 0.5) ** 2


def forward(W1, b1, W2, b2, p):
    a1 = logsig(W1 @ column(p) + column(b1))
    return a1, W2 @ a1 + column(b2)


def sensitivities(W2, a1, a2, t):
    s2 = -2 * np.matrix(column(t) - column(a2))
    return np.diagflat(logsig_derivative(a1)) * (W2.T * s2), s2


def backprop_step(W1, b1, W2, b2, p, t, alpha):
    a1, a2 = forward(W1, b1, W2, b2, p)
    s1, s2 = sensitivities(W2, a1, a2, t)
    for W, b, s, a in (W2, column(b2), s2, a1), (W1, column(b1), s1, column(p)):
        W -= alpha * s * a.T
        b -= alpha * s
    return W1, column(b1), W2, column(b2)


class Network:
    def __init__(self, W1, b1, W2, b2):
        self.W1, self.b1, self.W2, self.b2 = W1, column(b1), W2, column(b2)

    def predict(self, P):
        return np.squeeze(self.W2 @ logsig(self.W1 @ P + self.b1) + self.b2)

    def train(self, P, T, alpha, epochs):
        for _ in range(epochs):
            for q in range(P.shape[1]):
                backprop_step(self.W1, self.b1, self.W2, self.b2, P[:, [q]], T[:, [q]], alpha)
