"""Backpropagation in a two-layer network: a logsig hidden layer, then a linear output layer.

W1 is S1×R and W2 is S2×S1. b1, b2, p and t are 1-D. P and T hold one pattern per column.
"""

import numpy as np


def logsig(n):
    """Return the log-sigmoid of a float, or of each entry of a vector or matrix."""
    raise NotImplementedError


def logsig_derivative(a):
    """Return logsig's slope where its output (not its input) is a: a float, vector or matrix."""
    raise NotImplementedError


def forward(W1, b1, W2, b2, p):
    """Return (a1, a2): the outputs of the hidden layer and of the output layer for the input p."""
    raise NotImplementedError


def sensitivities(W2, a1, a2, t):
    """Return (s1, s2): the derivatives of the summed squared error by each layer's net inputs.

    The error is neither halved nor averaged.
    """
    raise NotImplementedError


def backprop_step(W1, b1, W2, b2, p, t, alpha):
    """Return (W1, b1, W2, b2) after one step of steepest descent on one pattern's error."""
    raise NotImplementedError


class Network:
    """A two-layer network that keeps its weights from one call to the next."""

    def __init__(self, W1, b1, W2, b2):
        """Start from these weights and biases."""
        raise NotImplementedError

    def predict(self, P):
        """Return the S2×Q outputs for the patterns P."""
        raise NotImplementedError

    def train(self, P, T, alpha, epochs):
        """Make `epochs` passes over the patterns in column order, with one step for each."""
        raise NotImplementedError
