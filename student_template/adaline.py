"""ADALINE: a layer of linear neurons, and the Widrow-Hoff (LMS) rule that trains it.

P is R×Q and T is S×Q, with one pattern per column. W is S×R. b is 1-D.
"""

import numpy as np


def adaline_output(W, b, P):
    """Return the S×Q outputs of a layer of linear neurons, one column per pattern.

    b holds S biases, one per neuron.
    """
    raise NotImplementedError


def sum_squared_error(T, A):
    """Return one number: the sum of the squared errors, over all neurons and patterns."""
    raise NotImplementedError


def learnwh(P, E, lr):
    """Return (dW, db): the Widrow-Hoff rule's changes, summed over all the patterns.

    E holds the S×Q errors and lr is the learning rate. dW is S×R and db holds S numbers.
    """
    raise NotImplementedError


def maxlinlr(P, bias):
    """Return a fast, stable learning rate for learnwh: 0.9999 over the largest eigenvalue.

    The eigenvalues are those of Z Zᵀ if `bias` is true, and of P Pᵀ if not.
    Z is P with a row of ones added.
    """
    raise NotImplementedError


def solvelin(P, T):
    """Return (W, b) with the least possible sum of squared errors.

    The inputs may be dependent. Where several answers share the least error, any is right.
    """
    raise NotImplementedError


def train_adaline(P, T, W, b, lr, goal, max_epochs):
    """Train from the given W and b, one learnwh step at a time, and return (W, b, errors).

    Record the sum of squared errors. Stop if it is below goal, or if max_epochs updates
    (which may be 0) were made. Otherwise update and repeat. So `errors` has one entry more
    than there were updates.
    """
    raise NotImplementedError


def train_lms(P, T, W, alpha, epochs):
    """Train from the given W, one pattern at a time and with no bias, and return W.

    Each of the `epochs` passes (which may be 0) presents the columns from first to last.
    """
    raise NotImplementedError
