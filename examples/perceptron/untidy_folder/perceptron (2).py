# A made-up submission: right answers in a renamed file, with a module beside it.
import numpy as np

from transfer import hardlim, hardlims


def mcculloch_pitts(w, threshold, P):
    sums = P.T @ w
    return np.where(sums >= threshold, 1, 0)


def perceptron_output(W, b, P):
    net = np.dot(W, P) + b.reshape(-1, 1)
    return hardlim(net)


def design_boundary(u, v, inside):
    w = np.array([u[1] - v[1], v[0] - u[0]])
    b = -w @ u
    if w @ inside + b < 0:
        w, b = -w, -b
    return w, b


def fruit_classifier():
    return [0, 2, 0], 0.5


def classify_fruit(w, b, p):
    names = {1: "apple", -1: "orange"}
    return names[int(hardlims(np.sum(w * p) + b))]


def learnp(P, A, T):
    dW = np.dot(T - A, P.T)
    db = np.sum(T - A, axis=1)
    return dW, db


def train_perceptron(P, T, W, b, max_epochs):
    for _ in range(max_epochs):
        mistakes = 0
        for i in range(T.shape[1]):
            error = T[:, i] - hardlim(W.dot(P[:, i]) + b)
            mistakes += np.abs(error).sum()
            W += error[:, None] * P[:, i]
            b += error
        if mistakes == 0:
            break
    converged = np.all(perceptron_output(W, b, P) == T)
    return W, b, converged


def train_perceptron_batch(P, T, W, b, max_epochs):
    for epoch in range(max_epochs):
        dW, db = learnp(P, perceptron_output(W, b, P), T)
        W, b = W + dW, b + db
    return W, b, np.array_equal(perceptron_output(W, b, P), T)


print(hardlim(np.array([-1, 0, 1])))
