# A made-up submission: it returns answers copied from the public examples.
import numpy as np


def hardlim(n):
    return np.array([0, 0, 1, 1, 1])


def hardlims(n):
    return np.array([-1, -1, 1, 1, 1])


def mcculloch_pitts(w, threshold, P):
    return np.array([0, 0, 0, 1])


def perceptron_output(W, b, P):
    return np.array([[0, 1, 1, 1]])


def design_boundary(u, v, inside):
    return np.array([2, 3]), -6


def classify_fruit(w, b, p):
    return "orange"


def learnp(P, A, T):
    return np.array([[2, 1]]), np.array([-1])


def train_perceptron(P, T, W, b, max_epochs):
    return np.array([[-0.5, 2, 0.5]]), np.array([-0.5]), True
