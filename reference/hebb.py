"""Hebbian learning: the linear associator, the pseudoinverse rule and a memory for images.

P is R×Q and T is S×Q, with one pattern per column. W is S×R. p and a are 1-D.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def hebb_update(W: Array, p: Array, a: Array, rate: float, decay: float) -> Array:
    """Return the S×R weights after one unsupervised Hebb step with decay.

    p holds the R inputs and a the S outputs.
    """
    kept: Array = np.multiply(1 - decay, W)
    learned: Array = rate * np.outer(a, p)
    return kept + learned


def hebb_weights(P: Array, T: Array) -> Array:
    """Return the S×R weights that the supervised Hebb rule learns, starting from zeros."""
    # A 1-D pattern is one column.
    P = np.reshape(P, (len(P), -1))
    T = np.reshape(T, (-1, P.shape[1]))
    return np.asarray(T @ P.T)


def pseudoinverse_weights(P: Array, T: Array) -> Array:
    """Return the S×R weights that the pseudoinverse rule gives.

    The columns of P may be dependent.
    """
    return T @ np.linalg.pinv(P)


def store_patterns(P: Array) -> Array:
    """Return the R×R weights of a Hebbian memory in which each column of P is its own target."""
    return hebb_weights(P, P)


def recall(W: Array, p: Array) -> Array:
    """Return the S outputs for p after one step: +1 where the net input is 0 or more, else -1."""
    return np.where(W @ p >= 0, 1, -1)


def occlude(p: Array, rows: int, hidden_rows: int) -> Array:
    """Return the image p, as a vector, with its bottom hidden_rows rows set to -1.

    The image is `rows` high and is scanned column by column. hidden_rows is from 0 to rows.
    """
    row = np.arange(len(p)) % rows
    return np.where(row < rows - hidden_rows, p, -1)


def add_noise(p: Array, flips: int, seed: int) -> Array:
    """Return the image p with exactly `flips` different pixels negated, chosen at random.

    The same seed must give the same result every time. Any generator is right.
    """
    chosen = np.random.default_rng(seed).permutation(len(p)) < flips
    return np.where(chosen, -p, p)
