"""No chain rule at all: every gradient is measured by a tiny imaginary step."""

import numpy as np


def gradient(F, x):
    steps = 1e-30j * np.eye(x.size).reshape(-1, *x.shape)
    return np.reshape([F(x + step).imag / 1e-30 for step in steps], x.shape)


def logsig(n):
    return np.exp(n) / (np.exp(n) + 1)


def logsig_derivative(a):
    return np.polyval([-1, 1, 0], a)


def forward(W1, b1, W2, b2, p):
    a1 = logsig(np.c_[W1, b1] @ np.r_[p, 1])
    return a1, np.c_[W2, b2] @ np.r_[a1, 1]


def sensitivities(W2, a1, a2, t):
    s1 = gradient(lambda n: sum((t - a2 - W2 @ (logsig(n) - a1)) ** 2), np.log(a1 / (1 - a1)))
    return s1, gradient(lambda n: sum((t - n) ** 2), a2)


def backprop_step(W1, b1, W2, b2, p, t, alpha):
    def error(W1=W1, b1=b1, W2=W2, b2=b2):
        return sum((t - W2 @ logsig(W1 @ p + b1) - b2) ** 2)

    old = {"W1": W1, "b1": b1, "W2": W2, "b2": b2}
    return [x - alpha * gradient(lambda y: error(**{name: y}), x) for name, x in old.items()]


class Network:
    def __init__(self, *weights):
        self.weights = weights

    def predict(self, P):
        return np.column_stack([forward(*self.weights, p)[1] for p in P.T])

    def train(self, P, T, alpha, epochs):
        if epochs:
            for p, t in zip(P.T, T.T):
                self.weights = backprop_step(*self.weights, p, t, alpha)
            self.train(P, T, alpha, epochs - 1)
