"""Backpropagation in a two-layer network: a logsig hidden layer, then a linear output layer.

W1 is S1×R and W2 is S2×S1. b1, b2, p and t are 1-D. P and T hold one pattern per column.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]


def logsig(n: ArrayLike) -> Array:
    """Return the log-sigmoid of a float, or of each entry of a vector or matrix."""
    return np.asarray(1 / (1 + np.exp(-np.asarray(n))))


def logsig_derivative(a: ArrayLike) -> Array:
    """Return logsig's slope where its output (not its input) is a: a float, vector or matrix."""
    a = np.asarray(a)
    return np.asarray((1 - a) * a)


def forward(
    W1: ArrayLike, b1: ArrayLike, W2: ArrayLike, b2: ArrayLike, p: ArrayLike
) -> tuple[Array, Array]:
    """Return (a1, a2): the outputs of the hidden layer and of the output layer for the input p."""
    a1 = logsig(_net_input(W1, b1, p))
    a2 = _net_input(W2, b2, a1)
    return a1, a2


def sensitivities(W2: ArrayLike, a1: ArrayLike, a2: ArrayLike, t: ArrayLike) -> tuple[Array, Array]:
    """Return (s1, s2): the derivatives of the summed squared error by each layer's net inputs.

    The error is neither halved nor averaged.
    """
    s2 = -2 * (np.ravel(t) - np.ravel(a2))
    s1 = logsig_derivative(np.ravel(a1)) * (np.transpose(W2) @ s2)
    return _like(a1, s1), _like(a2, s2)


def backprop_step(
    W1: ArrayLike,
    b1: ArrayLike,
    W2: ArrayLike,
    b2: ArrayLike,
    p: ArrayLike,
    t: ArrayLike,
    alpha: float,
) -> tuple[Array, Array, Array, Array]:
    """Return (W1, b1, W2, b2) after one step of steepest descent on one pattern's error."""
    a1, a2 = forward(W1, b1, W2, b2, p)
    s1, s2 = sensitivities(W2, a1, a2, t)
    return (
        np.asarray(W1) - alpha * np.outer(s1, np.ravel(p)),
        np.asarray(b1) - alpha * _like(b1, s1),
        np.asarray(W2) - alpha * np.outer(s2, a1),
        np.asarray(b2) - alpha * _like(b2, s2),
    )


class Network:
    """A two-layer network that keeps its weights from one call to the next."""

    def __init__(self, W1: Array, b1: Array, W2: Array, b2: Array) -> None:
        """Start from these weights and biases."""
        self._weights = W1, b1, W2, b2

    def predict(self, P: Array) -> Array:
        """Return the S2×Q outputs for the patterns P."""
        return forward(*self._weights, P)[1]

    def train(self, P: Array, T: Array, alpha: float, epochs: int) -> None:
        """Make `epochs` passes over the patterns in column order, with one step for each."""
        for _ in range(epochs):
            for p, t in zip(P.T, T.T, strict=True):
                self._weights = backprop_step(*self._weights, p, t, alpha)


# A student's later functions may call the earlier ones with columns, and expect columns back.


def _net_input(W: ArrayLike, b: ArrayLike, p: ArrayLike) -> Array:
    n = np.asarray(W) @ np.asarray(p)
    return np.asarray((n.T + np.ravel(b)).T)


def _like(model: ArrayLike, vector: Array) -> Array:
    return vector.reshape(np.shape(model))
