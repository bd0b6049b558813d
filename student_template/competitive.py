"""Competitive learning: the Kohonen rule, the self-organising map and ART1.

W is S×R with one neuron per row, P is R×Q with one pattern per column, and p is 1-D.
Neurons are numbered from 0, and the lowest index wins every tie.
"""

import numpy as np


def compet(n):
    """Return 1 for the largest entry of n and 0 for the others; in a matrix, column by column."""
    raise NotImplementedError


def nearest_neuron(W, p):
    """Return the index of the row of W at the least Euclidean distance from p."""
    raise NotImplementedError


def kohonen_update(W, p, winner, alpha):
    """Return all of W, after row `winner` has moved the fraction alpha of the way to p."""
    raise NotImplementedError


def train_competitive(P, W, alpha, epochs):
    """Return W after `epochs` passes in column order. Each pattern moves its nearest neuron."""
    raise NotImplementedError


def neighbourhood(rows, columns, winner, radius):
    """Return one entry per neuron: 1 if it is at most `radius` steps from `winner`, else 0.

    Neurons are numbered row by row. A step goes up, down, left or right, and never off the grid.
    """
    raise NotImplementedError


def som_step(W, p, rows, columns, radius, alpha):
    """Return W after the nearest neuron's whole neighbourhood has moved towards p."""
    raise NotImplementedError


def art1_weights(V):
    """Return the S×R bottom-up weights for the 0/1 prototypes in the rows of V, with zeta = 2."""
    raise NotImplementedError


def art1_search(W, V, p, rho):
    """Return the neuron that resonates with the 0/1 pattern p, or -1 if every neuron is reset.

    W holds the bottom-up weights and V the prototypes. A match of exactly rho is enough.
    """
    raise NotImplementedError


def train_art1(P, S, rho):
    """Return (winners, V): each pattern's neuron and the S×R prototypes, after one pass.

    The prototypes start as all 1s. A pattern that every neuron rejects gets -1 and is not learnt.
    """
    raise NotImplementedError
