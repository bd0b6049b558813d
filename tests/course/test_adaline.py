"""ADALINE's reference against worked examples.

The fruit and the four classes are from Hagan, Demuth and Beale, Neural Network Design
(chapter 10); the first rate and the line through three points are from MATLAB's toolbox. They
were taken second-hand or from memory, and recomputed. The other results come from a separate
calculation, and have no outside witness.
"""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from assignments.adaline.exercises import (
    AND,
    ASSOCIATION,
    FRUIT,
    UNTRAINED,
    has_least_error,
    rows,
)
from reference import adaline as ref

TOOLBOX = rows([1, 2, -4, 7], [0.1, 3, 10, 6])


@pytest.mark.parametrize(
    ("P", "bias", "rate"),
    [
        (TOOLBOX, True, 0.006731342),
        (TOOLBOX, False, 0.0068545121),
        (FRUIT[0], True, 0.16665),
        (FRUIT[0], False, 0.249975),
        (ASSOCIATION[0], True, 0.05125786),
    ],
)
def test_maxlinlr(P, bias, rate):
    assert ref.maxlinlr(P, bias) == pytest.approx(rate, abs=1e-9)


@pytest.mark.parametrize(
    ("P", "T", "solution"),
    [
        ([[1, 2, 3]], [[2, 4.1, 5.9]], [[1.95, 0.1]]),
        ([[-1, 0, 1, 10]], [[-1, -1, 1, 1]], [[0.1558, -0.3896]]),
        (*AND, [[0.5, 0.5, -0.25]]),
        (
            [[1, 1, 2, 2, -1, -2, -1, -2], [1, 2, -1, 0, 2, 1, -1, -2]],
            [[-1, -1, -1, -1, 1, 1, 1, 1], [-1, -1, 1, 1, -1, -1, 1, 1]],
            [[-0.5948, -0.0523, 0.0131], [0.1667, -0.6667, 0.1667]],
        ),
    ],
)
def test_solvelin(P, T, solution):
    assert_allclose(np.column_stack(ref.solvelin(P, T)), solution, atol=5e-5)


def test_the_association_has_an_exact_solution():
    P, T = ASSOCIATION
    assert_allclose(ref.adaline_output(*ref.solvelin(P, T), P), T)


def test_the_association_takes_263_updates():
    lr = ref.maxlinlr(ASSOCIATION[0], True)
    W, b, errors = ref.train_adaline(*ASSOCIATION, *UNTRAINED, lr, 0.001, 400)
    assert len(errors) == 264
    assert errors[-1] == pytest.approx(0.0009723917, abs=1e-9)
    assert_allclose(W[0], [-2.4663073043, 2.288085081, 3.1566222941])
    assert_allclose(b, [-1.0452374232, 1.2088284264, -0.4445501721, -0.3119555246])


def test_a_rate_of_0_1_converges_and_0_11_diverges():
    slow, fast = (ref.train_adaline(*ASSOCIATION, *UNTRAINED, lr, 0.001, 200) for lr in (0.1, 0.11))
    assert len(slow[2]) == 135
    assert fast[2][-1] > 1e6


def test_first_lms_steps():
    order = [0, 1, 0]
    P, T = (M[:, order] for M in FRUIT)
    trace = [ref.train_lms(P[:, :n], T[:, :n], np.zeros((1, 3)), 0.2, 1)[0] for n in (1, 2, 3)]
    assert_allclose(trace, [[-0.4, 0.4, 0.4], [0.16, 0.96, -0.16], [0.016, 1.104, -0.016]])


@pytest.mark.parametrize(
    ("start", "c"), [([0, 0, 0], 0), ([0.5, -1, -0.5], 0), ([1, 1, 1], 1), ([-1, 1, -1], -1)]
)
def test_the_start_decides_where_lms_ends(start, c):
    assert_allclose(ref.train_lms(*FRUIT, rows(start), 0.2, 100), [[c, 1, c]], atol=1e-9)


@pytest.mark.parametrize(("alpha", "diverges"), [(0.33, False), (0.34, True)])
def test_lms_diverges_above_one_third(alpha, diverges):
    assert (abs(ref.train_lms(*FRUIT, np.zeros((1, 3)), alpha, 500)).max() > 100) == diverges


@pytest.mark.parametrize("p", [[1, -2], [[1], [-2]]])
def test_helpers_accept_a_single_pattern(p):
    a = ref.adaline_output([[1, 0], [1, 1]], [[10], [20]], p)
    assert a.shape == np.shape(p)
    assert ref.sum_squared_error([10, 21], a) == 5
    np.testing.assert_equal(ref.learnwh(p, [2, 4], 0.5), ([[1, -2], [2, -4]], [1, 2]))


@pytest.mark.parametrize("c", [0, -1, 1000])
def test_any_minimiser_is_right(c):
    assert has_least_error(([c, 1, c], 0), *FRUIT) is None
    assert has_least_error(([c, 1.0001, c], 0), *FRUIT)
    assert has_least_error(([c, 1, c], 0.0001), *FRUIT)


def test_weights_that_overflow_are_wrong():
    assert has_least_error(([1e308, 1e308, -1e308], 1e308), *FRUIT)
