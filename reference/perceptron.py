"""The perceptron: hard-limit neurons, decision boundaries and the learning rule.

P is R×Q and T is S×Q, with one pattern per column. W is S×R. b, w and p are 1-D.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def hardlim(n: Array | float) -> Array:
    """Return 1 where n is 0 or more, and 0 elsewhere.

    n is a plain float, a vector or a matrix. The result has the shape of n.
    """
    return np.where(np.asarray(n) >= 0, 1, 0)


def hardlims(n: Array | float) -> Array:
    """Return +1 where n is 0 or more, and -1 elsewhere.

    n is a plain float, a vector or a matrix. The result has the shape of n.
    """
    return np.where(np.asarray(n) >= 0, 1, -1)


def mcculloch_pitts(w: Array, threshold: float, P: Array) -> Array:
    """Return one neuron's Q outputs: 1 where w·p reaches the threshold, and 0 elsewhere.

    w holds R weights, and each column of P is a pattern p.
    """
    return hardlim(np.dot(np.ravel(w), P) - threshold)


def perceptron_output(W: Array, b: Array, P: Array) -> Array:
    """Return the S×Q outputs of a layer of hardlim neurons, one column per pattern.

    b holds S biases, one per neuron.
    """
    # With the neurons on the last axis, b fits one 1-D pattern as well as many.
    n = np.dot(W, P).T + np.ravel(b)
    return hardlim(n.T)


def design_boundary(u: Array, v: Array, inside: Array) -> tuple[Array, float]:
    """Return (w, b) for a neuron whose boundary is the line through the 2-D points u and v.

    The net input must be above 0 at the point `inside`, which is never on the line.
    w holds 2 weights and b is one number. Any positive scale is right.
    """
    dx, dy = v - u
    w = np.array([-dy, dx])
    w *= np.sign(w @ (inside - u))
    return w, -w @ u


def fruit_classifier() -> tuple[Array, float]:
    """Return (w, b), 3 weights and a bias, for a hardlims neuron that sorts fruit.

    It must give -1 for the orange (1, -1, -1) and +1 for the apple (1, 1, -1), and
    stay right when either is elliptical (first element -1). Any such pair is right.
    """
    return np.array([0.0, 1.0, 0.0]), 0.0


def classify_fruit(w: Array, b: float, p: Array) -> str:
    """Return "apple" if the hardlims neuron (w, b) gives +1 for p, and "orange" if not."""
    return "apple" if hardlims(w @ p + b) == 1 else "orange"


def learnp(P: Array, A: Array, T: Array) -> tuple[Array, Array]:
    """Return (dW, db): the perceptron rule's changes, summed over all the patterns.

    A holds the S×Q outputs and T the targets. dW is S×R and db holds S numbers.
    """
    # A 1-D pattern is one column.
    P = np.reshape(P, (len(P), -1))
    Q = P.shape[1]
    E = np.reshape(T, (-1, Q)) - np.reshape(A, (-1, Q))
    return E @ P.T, E.sum(axis=1)


def train_perceptron(
    P: Array, T: Array, W: Array, b: Array, max_epochs: int
) -> tuple[Array, Array, bool]:
    """Train from the given W and b, one pattern at a time, and return (W, b, converged).

    A pass presents each column once, from first to last. Stop when every pattern is
    right, or after max_epochs passes (which may be 0). `converged` says whether the
    returned W and b classify every pattern rightly.
    """
    for _ in range(max_epochs):
        if _all_right(P, T, W, b):
            break
        for p, t in zip(P.T, T.T, strict=True):
            e = t - hardlim(W @ p + b)
            W, b = W + np.outer(e, p), b + e
    return W, b, _all_right(P, T, W, b)


def train_perceptron_batch(
    P: Array, T: Array, W: Array, b: Array, max_epochs: int
) -> tuple[Array, Array, bool]:
    """Train from the given W and b, one learnp step per pass, and return (W, b, converged).

    Stop when every pattern is right, or after max_epochs passes (which may be 0).
    `converged` says whether the returned W and b classify every pattern rightly.
    """
    for _ in range(max_epochs):
        if _all_right(P, T, W, b):
            break
        dW, db = learnp(P, perceptron_output(W, b, P), T)
        W, b = W + dW, b + db
    return W, b, _all_right(P, T, W, b)


def _all_right(P: Array, T: Array, W: Array, b: Array) -> bool:
    return np.array_equal(perceptron_output(W, b, P), T)
