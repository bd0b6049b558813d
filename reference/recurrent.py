"""Recurrent networks: Hamming and Hopfield.

P is R×Q with one pattern per column. b, p and a are 1-D. A trace has one state per row.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]


def poslin(n: ArrayLike) -> Array:
    """Return n where it is positive, else 0. n is a float, a vector or a matrix."""
    return np.asarray(np.maximum(n, 0.0))


def satlins(n: ArrayLike) -> Array:
    """Return n, limited to the range from -1 to 1. n is a float, a vector or a matrix."""
    return np.asarray(np.clip(n, -1.0, 1.0))


def hamming_feedforward(P: Array, p: Array) -> Array:
    """Return the Q outputs of the Hamming network's first layer, for prototypes P and input p."""
    R = len(P)
    return np.asarray(P.T @ p + R)


def inhibition_weights(S: int) -> Array:
    """Return the S×S weights of the Hamming network's second layer, for any epsilon in range.

    S is from 2 to 40.
    """
    epsilon = 1 / S
    return np.where(np.eye(S), 1, -epsilon)


def hamming_recurrent(W: Array, a: Array, max_steps: int) -> Array:
    """Return the trace of the Hamming network's second layer: a, then the state after each step.

    Stop after a step that changes nothing (its state is recorded too), or after max_steps steps.
    """
    return _trace(lambda a: poslin(W @ a), a, max_steps)


def hopfield_run(W: Array, b: Array, p: Array, max_steps: int) -> Array:
    """Return the trace of a satlins network whose neurons move at once: p, then each new state.

    Stop after a step that changes nothing (its state is recorded too), or after max_steps steps.
    """
    return _trace(lambda a: satlins(W @ a + b), p, max_steps)


def fruit_hopfield() -> tuple[Array, Array]:
    """Return (W, b) for a satlins network that turns a measured fruit into the orange or the apple.

    Shape and weight start at -1 or 1, and texture at -1, -0.5, 0.5 or 1. After 50 steps the state
    rests at the orange (1, -1, -1) if the texture was negative, else at the apple (1, 1, -1).
    """
    return np.diag([0.2, 1.2, 0.2]), np.array([0.9, 0, -0.9])


def hopfield_weights(P: Array) -> Array:
    """Return the R×R Hebbian weights for the ±1 patterns P: unscaled, with a zero diagonal."""
    R, Q = P.shape
    return np.asarray(P @ P.T - Q * np.eye(R))


def hopfield_energy(W: ArrayLike, b: ArrayLike, a: ArrayLike) -> float:
    """Return the energy of the ±1 state a. W is symmetric, with a zero diagonal."""
    W, b, a = np.asarray(W), np.ravel(b), np.ravel(a)
    return float(-(a @ W @ a) / 2 - b @ a)


def hopfield_recall(W: Array, b: Array, p: Array, max_sweeps: int) -> Array:
    """Return the ±1 state reached from p when the neurons move one at a time, in index order.

    A net input of 0 gives +1. Stop after a sweep that changes nothing, or after max_sweeps sweeps.
    """

    def sweep(a: Array) -> Array:
        a = a.copy()
        for i in range(len(a)):
            a[i] = 1 if W[i] @ a + b[i] >= 0 else -1
        return a

    return np.asarray(_trace(sweep, p, max_sweeps)[-1])


def _trace(step: Callable[[Array], Array], start: Array, max_steps: int) -> Array:
    states = [start]
    for _ in range(max_steps):
        states.append(step(states[-1]))
        if np.array_equal(states[-1], states[-2]):
            break
    return np.array(states)
