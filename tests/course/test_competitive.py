"""The competitive reference against outside values.

The examples are from Hagan, Demuth and Beale, Neural Network Design, and Fausett, Fundamentals of
Neural Networks. They were taken second-hand or from memory and recomputed, not checked against the
books.
"""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from reference import competitive as ref

FAUSETT = np.array([[1, 1, 0, 0], [0, 0, 0, 1], [1, 0, 0, 0], [0, 0, 1, 1]]).T
HAGAN = np.array([[0, 1, 0], [1, 0, 0], [1, 1, 0]]).T


def test_compet_gives_each_column_one_winner():
    assert_array_equal(ref.compet([[1, -3], [2, -1], [2, -2]]), [[0, 0], [1, 1], [0, 0]])


@pytest.mark.parametrize(("x", "moved"), [(0.1961, 0.4516), (-0.1961, 0.2555)])
def test_one_kohonen_step(x, moved):
    W, p = [[0.7071, -0.7071], [0.7071, 0.7071], [-1, 0]], [x, 0.9806]
    new = ref.kohonen_update(W, p, ref.nearest_neuron(W, p), 0.5)
    assert_allclose(new, [W[0], [moved, 0.84385], W[2]])


def test_one_competitive_pass():
    W = np.array([[0.2, 0.6, 0.5, 0.9], [0.8, 0.4, 0.7, 0.3]])
    learnt = [[0.032, 0.096, 0.68, 0.984], [0.968, 0.304, 0.112, 0.048]]
    assert_allclose(ref.train_competitive(FAUSETT, W, 0.6, 1), learnt)


def test_distance_and_inner_product_can_disagree():
    W, p = np.array([[1, 0], [3, 3]]), [1, 0]
    assert ref.nearest_neuron(W, p) == 0
    assert_array_equal(ref.compet(W @ p), [0, 1])


def test_a_map_step_moves_the_neighbourhood_of_the_statement():
    W = np.arange(12.0)[:, None]
    moved = ref.som_step(W, np.array([7.25]), 3, 4, 1, 0.5) - W
    assert_array_equal(np.flatnonzero(moved), [3, 6, 7, 11])
    assert_array_equal(moved[moved != 0], [2.125, 0.625, 0.125, -1.875])


@pytest.mark.parametrize(
    ("P", "rho", "winners", "prototypes"),
    [
        (HAGAN, 0.4, [0, 1, 0], [[0, 1, 0], [1, 0, 0], [1, 1, 1]]),
        (HAGAN, 0.6, [0, 1, 2], [[0, 1, 0], [1, 0, 0], [1, 1, 0]]),
        (HAGAN[:, ::-1], 0.6, [0, 0, 1], [[1, 0, 0], [0, 1, 0], [1, 1, 1]]),
        # Fausett starts the bottom-up weights lower, which changes no winner here.
        (FAUSETT[:, :1], 0.4, [0], [[1, 1, 0, 0], [1, 1, 1, 1], [1, 1, 1, 1]]),
        (FAUSETT, 0.4, [0, 1, 0, 1], [[1, 0, 0, 0], [0, 0, 0, 1], [1, 1, 1, 1]]),
    ],
)
def test_art1_clusters(P, rho, winners, prototypes):
    got_winners, V = ref.train_art1(P, 3, rho)
    assert_array_equal(got_winners, winners)
    assert_array_equal(V, prototypes)


def test_art1_bottom_up_weights():
    W = ref.art1_weights([[0, 1, 0], [1, 1, 0], [1, 1, 1]])
    assert_allclose(W, [[0, 1, 0], [2 / 3, 2 / 3, 0], [0.5, 0.5, 0.5]])
