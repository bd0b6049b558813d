"""Updates the arrays that it was given in place, asserts their shapes and prints its progress."""

import numpy as np


def logsig(n):
    e = np.exp(n)
    return e / (e + 1)


def logsig_derivative(a):
    assert np.all(a >= 0) and np.all(a <= 1)
    a *= 1 - a
    return a


def forward(W1, b1, W2, b2, p):
    assert W1.shape == (len(b1), len(p)) and W2.shape == (len(b2), len(b1))
    a1 = logsig(W1.dot(p) + b1)
    return [a1, W2.dot(a1) + b2]


def sensitivities(W2, a1, a2, t):
    a2 -= t
    a2 *= 2
    return [logsig_derivative(a1.copy()) * W2.T.dot(a2), a2]


def backprop_step(W1, b1, W2, b2, p, t, alpha):
    a1, a2 = forward(W1, b1, W2, b2, p)
    s1, s2 = sensitivities(W2, a1, a2, t)
    for W, b, s, x in ((W2, b2, s2, a1), (W1, b1, s1, p)):
        s *= alpha
        W -= s[:, None] * x
        b -= s
    return W1, b1, W2, b2


class Network:
    def __init__(self, W1, b1, W2, b2):
        self.W1, self.b1, self.W2, self.b2 = W1, b1, W2, b2

    def predict(self, P):
        A = np.empty((len(self.b2), P.shape[1]))
        for q in range(P.shape[1]):
            A[:, q] = forward(self.W1, self.b1, self.W2, self.b2, P[:, q])[1]
        return A

    def train(self, P, T, alpha, epochs):
        history = {}
        for epoch in range(epochs):
            for q in range(P.shape[1]):
                backprop_step(self.W1, self.b1, self.W2, self.b2, P[:, q], T[:, q], alpha)
            history[epoch] = ((T - self.predict(P)) ** 2).sum()
            print("epoch", epoch, "error", history[epoch])
        return history
