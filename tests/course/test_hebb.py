"""The Hebbian reference against worked examples.

The problems are from Hagan, Demuth and Beale, Neural Network Design, taken second-hand or from
memory and recomputed. Counts of wrong pixels and the dependent case come from a separate
calculation, and have no outside witness.
"""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from assignments.hebb.exercises import (
    DIGITS,
    FRUIT,
    MANY_SEEDS,
    ORTHOGONAL,
    ORTHOGONAL_MEMORY,
    ORTHONORMAL,
    is_noise,
    vector,
)
from grader import Wrong
from reference import hebb as ref


@pytest.mark.parametrize(("decay", "expected"), [(0, [0, 1, 2]), (0.1, [0, 1, 1.9])])
def test_smell_becomes_associated_with_sight(decay, expected):
    w, trace = 0, []
    for sight in 0, 1, 0:
        a = sight + w - 0.5 >= 0
        w = ref.hebb_update([[w]], [1], [a], 1, decay).item()
        trace.append(w)
    assert_allclose(trace, expected)


def test_hebb_rule():
    assert_allclose(ref.hebb_weights(*ORTHONORMAL), [[1, 0, 0, -1], [0, 1, -1, 0]])
    assert_allclose(ref.hebb_weights(0.5774 * FRUIT[0], FRUIT[1]), [[0, 1.1548, 0]], atol=1e-12)


@pytest.mark.parametrize(
    ("P", "T", "W"),
    [(*FRUIT, [[0, 1, 0]]), ([[1, 2], [-1, -2], [1, 2]], [[1, 1]], [[0.2, -0.2, 0.2]])],
)
def test_pseudoinverse_rule(P, T, W):
    assert_allclose(ref.pseudoinverse_weights(P, T), W, atol=1e-12)


def test_two_orthogonal_patterns():
    W = ref.store_patterns(ORTHOGONAL)
    assert_array_equal(W, ORTHOGONAL_MEMORY)
    assert_array_equal(ref.recall(W, ORTHOGONAL), ORTHOGONAL)
    assert_array_equal(ref.recall(W, vector(1, 1, 1, 1, 1, -1)), [-1, 1, 1, 1, 1, -1])


def test_the_digits_are_those_in_the_statement(pytestconfig):
    statement = (pytestconfig.rootpath / "assignments/hebb/statement.md").read_text("utf-8")
    drawn = np.where(DIGITS.T.reshape(3, 5, 6) > 0, "#", ".")
    lines = ["    " + "  ".join(map("".join, drawn[:, :, row])) for row in range(6)]
    assert "\n".join(lines) in statement
    assert_array_equal(DIGITS.T @ DIGITS, [[30, 0, -2], [0, 30, 8], [-2, 8, 30]])


@pytest.mark.parametrize(
    ("hidden_rows", "wrong"), [(0, [0, 0, 0]), (3, [0, 0, 0]), (4, [10, 0, 9])]
)
def test_hidden_digits(hidden_rows, wrong):
    W = ref.store_patterns(DIGITS)
    assert [sum(ref.recall(W, ref.occlude(p, 6, hidden_rows)) != p) for p in DIGITS.T] == wrong


def test_noisy_digits():
    noisy = DIGITS.copy()
    noisy[[0, 5, 9, 14, 18, 23, 27]] *= -1
    assert_array_equal(ref.recall(ref.store_patterns(DIGITS), noisy), DIGITS)


def test_hebb_weights_takes_one_pair_of_vectors():
    assert ref.hebb_weights([1, 2, 3], [1, -1]).tolist() == [[1, 2, 3], [-1, -2, -3]]


@pytest.mark.parametrize(
    ("choose", "complaint"),
    [
        (lambda rng: rng.permutation(6)[:3], None),
        (lambda rng: rng.integers(6, size=3), "number of pixels"),
        (lambda rng: [0, 1, 2], "Every seed"),
        (lambda rng: rng.permutation(5)[:3], "Pixel 5"),
        (lambda rng: (rng.integers(6) + np.arange(3)) % 6, "only 6 different"),
    ],
)
def test_noise_must_be_fair(choose, complaint):
    p, seeds = vector(1, 1, -1, 1, -1, -1), list(range(MANY_SEEDS))
    chosen = [np.isin(range(6), choose(np.random.default_rng(seed))) for seed in seeds]
    verdict = is_noise([np.where(flip, -p, p) for flip in chosen], p, 3, seeds)
    assert complaint in verdict if complaint else verdict is None


@pytest.mark.parametrize("answer", [None, [], [None], [[1, 1]], [[np.nan] * 3], ["abc"]])
def test_malformed_noise_is_wrong(answer):
    with pytest.raises(Wrong):
        is_noise(answer, vector(1, 1, 1), 1, [0])
