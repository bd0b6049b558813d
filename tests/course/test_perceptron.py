"""The perceptron's reference against worked examples.

The problems are from Hagan, Demuth and Beale, Neural Network Design (chapters 3 and 4), and
MATLAB's toolbox, taken second-hand or from memory and recomputed. Results for batch training,
learnp and the outlier have no outside witness: they come from a separate calculation.
"""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from assignments.perceptron.exercises import (
    FOUR_CLASSES,
    FRUIT,
    ORANGE_APPLE,
    XOR,
    boundary_fits,
    floats,
    sorts_fruit,
)
from grader import Wrong
from reference import perceptron as ref

P4_4 = floats([2, 1, -2, -1], [2, -2, 2, 1]), floats([0, 1, 0, 1]), floats([0, 0]), floats(0)
TRAINERS = ref.train_perceptron, ref.train_perceptron_batch


def test_transfer_functions():
    n = [-2, -0.5, 0, 0.5, 2]
    assert_array_equal(ref.hardlim(n), [0, 0, 1, 1, 1])
    assert_array_equal(ref.hardlims(n), [-1, -1, 1, 1, 1])


@pytest.mark.parametrize(("w", "elliptical"), [((0, 1, 0), "orange"), ((-1, 1, -1), "apple")])
def test_only_texture_sorts_the_elliptical_orange(w, elliptical):
    names = [ref.classify_fruit(floats(*w), 0, p) for p in FRUIT.values()]
    assert names[:3] == ["orange", "apple", elliptical]
    assert (sorts_fruit((w, 0)) is None) == (elliptical == "orange")


def test_designed_layer_sorts_four_classes():
    P, T, *_ = FOUR_CLASSES
    assert_array_equal(ref.perceptron_output([[-3, -1], [1, -2]], [1, 0], P), T)


def test_learnp():
    dW, db = ref.learnp([[1, -1, 0], [2, 2, -1]], [[0, 1, 1]], [[1, 0, 0]])
    assert (dW.tolist(), db.tolist()) == ([[2, 1]], [-1])


def test_three_points_without_a_bias():
    W, trace = floats([1, -0.8]), []
    for p, t in ((1, 2), 1), ((-1, 2), 0), ((0, -1), 0):
        W = W + ref.learnp(p, ref.perceptron_output(W, 0, p), t)[0]
        trace.append(W[0])
    np.testing.assert_allclose(trace, [[2, 1.2], [3, -0.8], [3, 0.2]])


@pytest.mark.parametrize(
    ("train", "problem", "W", "b"),
    [
        (ref.train_perceptron, ORANGE_APPLE, [[-0.5, 2, 0.5]], [-0.5]),
        (ref.train_perceptron, FOUR_CLASSES, [[-2, 0], [0, -2]], [-1, 0]),
        (ref.train_perceptron, P4_4, [[-2, -3]], [1]),
        (ref.train_perceptron_batch, ORANGE_APPLE, [[-0.5, 2, 0.5]], [-0.5]),
        (ref.train_perceptron_batch, FOUR_CLASSES, [[-9, -3], [1, -7]], [-1, -1]),
        (ref.train_perceptron_batch, P4_4, [[-1, -3]], [2]),
    ],
)
def test_final_weights(train, problem, W, b):
    np.testing.assert_equal(train(*problem, 20), (W, b, True))


@pytest.mark.parametrize("train", TRAINERS)
def test_inseparable_classes_never_converge(train):
    P, T, W, b = FOUR_CLASSES
    recoded = np.array([T[0], [0, 0, 1, 1, 1, 1, 0, 0]])
    assert not train(*XOR, 50)[2]
    assert not train(P, recoded, W, b, 50)[2]


@pytest.mark.parametrize(("Q", "passes"), [(4, 3), (5, 34)])
def test_an_outlier_slows_training(Q, passes):
    P = floats([-0.5, -0.5, 0.3, -0.1, -40], [-0.5, 0.5, -0.5, 1, 50])
    problem = P[:, :Q], floats([1, 1, 0, 0, 1])[:, :Q], floats([0, 0]), floats(0)
    assert [ref.train_perceptron(*problem, n)[2] for n in (passes - 1, passes)] == [False, True]


@pytest.mark.parametrize("p", [[1, -2], [[1], [-2]]])
def test_helpers_take_one_pattern_as_a_list_or_a_column(p):
    assert ref.mcculloch_pitts([[3], [1]], 1, p) == 1
    assert ref.perceptron_output(np.eye(2), [[0], [1]], p).ravel().tolist() == [1, 0]
    np.testing.assert_equal(ref.learnp(p, [1, 0], [[0], [1]]), ([[-1, 2], [1, -2]], [-1, 1]))


@pytest.mark.parametrize("scale", [1e-300, 1, 1e300])
def test_a_boundary_is_judged_alike_at_any_scale(scale):
    line = floats(0, 2), floats(3, 0), floats(3, 3)
    w = scale * floats(2, 3)
    assert boundary_fits((w, -6 * scale), *line) is None
    assert "misses" in boundary_fits((w, -6.001 * scale), *line)
    assert "negative" in boundary_fits((-w, 6 * scale), *line)


@pytest.mark.parametrize("answer", [None, "ab", (1, 2), ([np.nan] * 3, 0), ([0, 1, 0], [0, 0])])
def test_a_malformed_neuron_is_wrong(answer):
    with pytest.raises(Wrong):
        sorts_fruit(answer)
