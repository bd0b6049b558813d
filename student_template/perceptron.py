"""The perceptron: hard-limit neurons, decision boundaries and the learning rule.

P is R×Q and T is S×Q, with one pattern per column. W is S×R. b, w and p are 1-D.
"""

import numpy as np


def hardlim(n):
    """Return 1 where n is 0 or more, and 0 elsewhere.

    n is a plain float, a vector or a matrix. The result has the shape of n.
    """
    raise NotImplementedError


def hardlims(n):
    """Return +1 where n is 0 or more, and -1 elsewhere.

    n is a plain float, a vector or a matrix. The result has the shape of n.
    """
    raise NotImplementedError


def mcculloch_pitts(w, threshold, P):
    """Return one neuron's Q outputs: 1 where w·p reaches the threshold, and 0 elsewhere.

    w holds R weights, and each column of P is a pattern p.
    """
    raise NotImplementedError


def perceptron_output(W, b, P):
    """Return the S×Q outputs of a layer of hardlim neurons, one column per pattern.

    b holds S biases, one per neuron.
    """
    raise NotImplementedError


def design_boundary(u, v, inside):
    """Return (w, b) for a neuron whose boundary is the line through the 2-D points u and v.

    The net input must be above 0 at the point `inside`, which is never on the line.
    w holds 2 weights and b is one number. Any positive scale is right.
    """
    raise NotImplementedError


def fruit_classifier():
    """Return (w, b), 3 weights and a bias, for a hardlims neuron that sorts fruit.

    It must give -1 for the orange (1, -1, -1) and +1 for the apple (1, 1, -1), and
    stay right when either is elliptical (first element -1). Any such pair is right.
    """
    raise NotImplementedError


def classify_fruit(w, b, p):
    """Return "apple" if the hardlims neuron (w, b) gives +1 for p, and "orange" if not."""
    raise NotImplementedError


def learnp(P, A, T):
    """Return (dW, db): the perceptron rule's changes, summed over all the patterns.

    A holds the S×Q outputs and T the targets. dW is S×R and db holds S numbers.
    """
    raise NotImplementedError


def train_perceptron(P, T, W, b, max_epochs):
    """Train from the given W and b, one pattern at a time, and return (W, b, converged).

    A pass presents each column once, from first to last. Stop when every pattern is
    right, or after max_epochs passes (which may be 0). `converged` says whether the
    returned W and b classify every pattern rightly.
    """
    raise NotImplementedError


def train_perceptron_batch(P, T, W, b, max_epochs):
    """Train from the given W and b, one learnp step per pass, and return (W, b, converged).

    Stop when every pattern is right, or after max_epochs passes (which may be 0).
    `converged` says whether the returned W and b classify every pattern rightly.
    """
    raise NotImplementedError
