"""Hebbian learning: the linear associator, the pseudoinverse rule and a memory for images.

P is R×Q and T is S×Q, with one pattern per column. W is S×R. p and a are 1-D.
"""

import numpy as np


def hebb_update(W, p, a, rate, decay):
    """Return the S×R weights after one unsupervised Hebb step with decay.

    p holds the R inputs and a the S outputs.
    """
    raise NotImplementedError


def hebb_weights(P, T):
    """Return the S×R weights that the supervised Hebb rule learns, starting from zeros."""
    raise NotImplementedError


def pseudoinverse_weights(P, T):
    """Return the S×R weights that the pseudoinverse rule gives.

    The columns of P may be dependent.
    """
    raise NotImplementedError


def store_patterns(P):
    """Return the R×R weights of a Hebbian memory in which each column of P is its own target."""
    raise NotImplementedError


def recall(W, p):
    """Return the S outputs for p after one step: +1 where the net input is 0 or more, else -1."""
    raise NotImplementedError


def occlude(p, rows, hidden_rows):
    """Return the image p, as a vector, with its bottom hidden_rows rows set to -1.

    The image is `rows` high and is scanned column by column. hidden_rows is from 0 to rows.
    """
    raise NotImplementedError


def add_noise(p, flips, seed):
    """Return the image p with exactly `flips` different pixels negated, chosen at random.

    The same seed must give the same result every time. Any generator is right.
    """
    raise NotImplementedError
