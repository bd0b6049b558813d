"""Competitive learning: the Kohonen rule, the self-organising map and ART1.

W is S×R with one neuron per row, P is R×Q with one pattern per column, and p is 1-D.
Neurons are numbered from 0, and the lowest index wins every tie.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]


def compet(n: ArrayLike) -> Array:
    """Return 1 for the largest entry of n and 0 for the others; in a matrix, column by column."""
    n = np.asarray(n)
    return np.asarray(np.eye(len(n))[:, n.argmax(axis=0)])


def nearest_neuron(W: ArrayLike, p: ArrayLike) -> int:
    """Return the index of the row of W at the least Euclidean distance from p."""
    return int(np.linalg.norm(np.asarray(W) - np.ravel(p), axis=1).argmin())


def kohonen_update(W: ArrayLike, p: ArrayLike, winner: int, alpha: float) -> Array:
    """Return all of W, after row `winner` has moved the fraction alpha of the way to p."""
    W = np.array(W, dtype=float)
    W[winner] += alpha * (np.ravel(p) - W[winner])
    return W


def train_competitive(P: Array, W: Array, alpha: float, epochs: int) -> Array:
    """Return W after `epochs` passes in column order. Each pattern moves its nearest neuron."""
    for _ in range(epochs):
        for p in P.T:
            W = kohonen_update(W, p, nearest_neuron(W, p), alpha)
    return W


def neighbourhood(rows: int, columns: int, winner: int, radius: int) -> Array:
    """Return one entry per neuron: 1 if it is at most `radius` steps from `winner`, else 0.

    Neurons are numbered row by row. A step goes up, down, left or right, and never off the grid.
    """
    row, column = np.divmod(np.arange(rows * columns), columns)
    steps = abs(row - row[winner]) + abs(column - column[winner])
    return np.where(steps <= radius, 1.0, 0.0)


def som_step(W: Array, p: Array, rows: int, columns: int, radius: int, alpha: float) -> Array:
    """Return W after the nearest neuron's whole neighbourhood has moved towards p."""
    near = neighbourhood(rows, columns, nearest_neuron(W, p), radius)
    return np.asarray(W + alpha * near[:, None] * (p - W))


def art1_weights(V: ArrayLike) -> Array:
    """Return the S×R bottom-up weights for the 0/1 prototypes in the rows of V, with zeta = 2."""
    V = np.asarray(V)
    return np.asarray(2 * V / (1 + V.sum(axis=-1, keepdims=True)))


def art1_search(W: ArrayLike, V: ArrayLike, p: ArrayLike, rho: float) -> int:
    """Return the neuron that resonates with the 0/1 pattern p, or -1 if every neuron is reset.

    W holds the bottom-up weights and V the prototypes. A match of exactly rho is enough.
    """
    W, V, p = np.asarray(W), np.asarray(V), np.ravel(p)
    for j in np.argsort(-(W @ p), kind="stable"):
        if V[j] @ p / p.sum() >= rho:
            return int(j)
    return -1


def train_art1(P: Array, S: int, rho: float) -> tuple[Array, Array]:
    """Return (winners, V): each pattern's neuron and the S×R prototypes, after one pass.

    The prototypes start as all 1s. A pattern that every neuron rejects gets -1 and is not learnt.
    """
    V = np.ones((S, len(P)))
    winners = []
    for p in P.T:
        j = art1_search(art1_weights(V), V, p, rho)
        if j != -1:
            V[j] *= p
        winners.append(j)
    return np.array(winners), V
