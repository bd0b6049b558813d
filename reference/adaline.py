"""ADALINE: a layer of linear neurons, and the Widrow-Hoff (LMS) rule that trains it.

P is R×Q and T is S×Q, with one pattern per column. W is S×R. b is 1-D.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def adaline_output(W: Array, b: Array, P: Array) -> Array:
    """Return the S×Q outputs of a layer of linear neurons, one column per pattern.

    b holds S biases, one per neuron.
    """
    # Transposed, the neurons lie along the last axis, which suits a 1-D pattern too.
    return np.transpose(np.dot(W, P).T + np.ravel(b))


def sum_squared_error(T: Array, A: Array) -> float:
    """Return one number: the sum of the squared errors, over all neurons and patterns."""
    e = np.ravel(T) - np.ravel(A)
    return float(e @ e)


def learnwh(P: Array, E: Array, lr: float) -> tuple[Array, Array]:
    """Return (dW, db): the Widrow-Hoff rule's changes, summed over all the patterns.

    E holds the S×Q errors and lr is the learning rate. dW is S×R and db holds S numbers.
    """
    Q = np.size(P) // len(P)
    # A 1-D pattern is one column.
    P, E = np.reshape(P, (-1, Q)), np.reshape(E, (-1, Q))
    return lr * E @ P.T, lr * E.sum(axis=1)


def maxlinlr(P: Array, bias: bool) -> float:
    """Return a fast, stable learning rate for learnwh: 0.9999 over the largest eigenvalue.

    The eigenvalues are those of Z Zᵀ if `bias` is true, and of P Pᵀ if not.
    Z is P with a row of ones added.
    """
    Z = _with_ones(P) if bias else np.asarray(P)
    return float(0.9999 / np.linalg.eigvalsh(Z @ Z.T).max())


def solvelin(P: Array, T: Array) -> tuple[Array, Array]:
    """Return (W, b) with the least possible sum of squared errors.

    The inputs may be dependent. Where several answers share the least error, any is right.
    """
    X = T @ np.linalg.pinv(_with_ones(P))
    return X[:, :-1], X[:, -1]


def train_adaline(
    P: Array, T: Array, W: Array, b: Array, lr: float, goal: float, max_epochs: int
) -> tuple[Array, Array, Array]:
    """Train from the given W and b, one learnwh step at a time, and return (W, b, errors).

    Record the sum of squared errors. Stop if it is below goal, or if max_epochs updates
    (which may be 0) were made. Otherwise update and repeat. So `errors` has one entry more
    than there were updates.
    """
    errors = []
    while True:
        A = adaline_output(W, b, P)
        errors.append(sum_squared_error(T, A))
        if errors[-1] < goal or len(errors) > max_epochs:
            return W, b, np.array(errors)
        dW, db = learnwh(P, T - A, lr)
        W, b = W + dW, b + db


def train_lms(P: Array, T: Array, W: Array, alpha: float, epochs: int) -> Array:
    """Train from the given W, one pattern at a time and with no bias, and return W.

    Each of the `epochs` passes (which may be 0) presents the columns from first to last.
    """
    for _ in range(epochs):
        for p, t in zip(P.T, T.T, strict=True):
            e = t - W @ p
            W = W + 2 * alpha * np.outer(e, p)
    return W


def _with_ones(P: Array) -> Array:
    return np.vstack([P, np.ones(np.shape(P)[1])])
