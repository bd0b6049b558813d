"""Recurrent networks: Hamming and Hopfield.

P is R×Q with one pattern per column. b, p and a are 1-D. A trace has one state per row.
"""

import numpy as np


def poslin(n):
    """Return n where it is positive, else 0. n is a float, a vector or a matrix."""
    raise NotImplementedError


def satlins(n):
    """Return n, limited to the range from -1 to 1. n is a float, a vector or a matrix."""
    raise NotImplementedError


def hamming_feedforward(P, p):
    """Return the Q outputs of the Hamming network's first layer, for prototypes P and input p."""
    raise NotImplementedError


def inhibition_weights(S):
    """Return the S×S weights of the Hamming network's second layer, for any epsilon in range.

    S is from 2 to 40.
    """
    raise NotImplementedError


def hamming_recurrent(W, a, max_steps):
    """Return the trace of the Hamming network's second layer: a, then the state after each step.

    Stop after a step that changes nothing (its state is recorded too), or after max_steps steps.
    """
    raise NotImplementedError


def hopfield_run(W, b, p, max_steps):
    """Return the trace of a satlins network whose neurons move at once: p, then each new state.

    Stop after a step that changes nothing (its state is recorded too), or after max_steps steps.
    """
    raise NotImplementedError


def fruit_hopfield():
    """Return (W, b) for a satlins network that turns a measured fruit into the orange or the apple.

    Shape and weight start at -1 or 1, and texture at -1, -0.5, 0.5 or 1. After 50 steps the state
    rests at the orange (1, -1, -1) if the texture was negative, else at the apple (1, 1, -1).
    """
    raise NotImplementedError


def hopfield_weights(P):
    """Return the R×R Hebbian weights for the ±1 patterns P: unscaled, with a zero diagonal."""
    raise NotImplementedError


def hopfield_energy(W, b, a):
    """Return the energy of the ±1 state a. W is symmetric, with a zero diagonal."""
    raise NotImplementedError


def hopfield_recall(W, b, p, max_sweeps):
    """Return the ±1 state reached from p when the neurons move one at a time, in index order.

    A net input of 0 gives +1. Stop after a sweep that changes nothing, or after max_sweeps sweeps.
    """
    raise NotImplementedError
