"""The recurrent reference against outside values, and its checks against borderline answers.

The fruit networks are from chapter 3 of Hagan, Demuth and Beale, Neural Network Design. They were
taken second-hand or from memory and recomputed, not checked against the book.
"""

from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from assignments.recurrent.exercises import inhibits_within_range, settles_on_the_right_fruit
from reference import recurrent as ref

FRUIT = np.array([[1, 1], [-1, 1], [-1, -1]])


def test_transfer_functions():
    n = [-2, -0.5, 0, 0.5, 2]
    assert_array_equal(ref.poslin(n), [0, 0, 0, 0.5, 2])
    assert_array_equal(ref.satlins(n), [-1, -0.5, 0, 0.5, 1])


@pytest.mark.parametrize(
    ("p", "steps", "trace"),
    [
        ([-1, -1, -1], 1, [[4, 2], [3, 0]]),
        ([1, 1, -1], 9, [[4, 6], [1, 4], [0, 3.5], [0, 3.5]]),
        ([1, 0, -1], 3, [[5, 5], [2.5, 2.5], [1.25, 1.25], [0.625, 0.625]]),
    ],
)
def test_hamming_network_on_the_fruit(p, steps, trace):
    scores = ref.hamming_feedforward(FRUIT, np.array(p))
    assert_array_equal(ref.hamming_recurrent(ref.inhibition_weights(2), scores, steps), trace)


@pytest.mark.parametrize(
    "trace",
    [[[-1, -1, -1], [0.7, -1, -1], [1, -1, -1], [1, -1, -1]], [[1, 0, -1], [1, 0, -1]]],
    ids=["elliptical orange", "third resting state"],
)
def test_hopfield_network_on_the_fruit(trace):
    assert_allclose(ref.hopfield_run(*ref.fruit_hopfield(), np.array(trace[0]), 9), trace)


def test_recall_ends_in_a_local_minimum_of_the_energy():
    rng = np.random.default_rng(0)
    W, b = ref.hopfield_weights(rng.choice([-1.0, 1], (6, 3))), rng.normal(size=6)
    for p in np.array(list(product([-1.0, 1], repeat=6))):
        a = ref.hopfield_recall(W, b, p, 20)
        others = [p, *(a * (1 - 2 * np.eye(6)))]
        assert ref.hopfield_energy(W, b, a) <= min(ref.hopfield_energy(W, b, x) for x in others)


@pytest.mark.parametrize(
    ("epsilon", "right"), [(1e-9, True), (0.3333, True), (0, False), (1 / 3, False), (-0.1, False)]
)
def test_epsilon_must_be_strictly_in_range(epsilon, right):
    assert (inhibits_within_range(np.where(np.eye(4), 1, -epsilon), 4) is None) == right


@pytest.mark.parametrize(("gain", "right"), [(1.02, True), (1e308, True), (1, False), (-2, False)])
def test_any_design_that_amplifies_the_texture_is_right(gain, right):
    assert (settles_on_the_right_fruit((np.diag([0, gain, 0]), [1, 0, -1])) is None) == right
