"""The backprop reference against outside values and central differences.

The 1-2-1 network is from chapter 11 of Hagan, Demuth and Beale, Neural Network Design. Its values
were taken second-hand or from memory and recomputed, not checked against the book.
"""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from assignments.backprop.exercises import NET_121, NET_221, NET_432, XOR, train_then_predict
from reference import backprop as ref

P, TARGET = [1], [1 + np.sin(np.pi / 4)]


def assert_parts(got, expected, atol):
    for have, want in zip(got, expected, strict=True):
        assert np.shape(have) == np.shape(want)
        assert_allclose(have, want, rtol=0, atol=atol)


def test_the_1_2_1_network():
    a1, a2 = ref.forward(*NET_121, P)
    assert_parts((a1, a2), ([0.321, 0.368], [0.446]), 5e-4)
    assert_parts(ref.sensitivities(NET_121[2], a1, a2, TARGET), ([-0.0495, 0.0997], [-2.522]), 5e-4)
    printed = [[-0.265], [-0.42]], [-0.475, -0.14], [[0.171, -0.0772]], [0.732]
    assert_parts(ref.backprop_step(*NET_121, P, TARGET, 0.1), printed, 5e-4)


@pytest.mark.parametrize(("R", "S1", "S2"), [(1, 2, 1), (2, 4, 3), (3, 3, 3), (4, 1, 2)])
def test_a_step_follows_the_gradient_by_central_differences(R, S1, S2):
    rng = np.random.default_rng(0)
    weights = [rng.normal(size=shape) for shape in [(S1, R), S1, (S2, S1), S2]]
    p, t, alpha, h = rng.normal(size=R), rng.normal(size=S2), 0.3, 1e-5

    def error(part, index, nudge):
        W1, b1, W2, b2 = nudged = [w.copy() for w in weights]
        nudged[part][index] += nudge
        return ((t - W2 @ (1 / (1 + np.exp(-W1 @ p - b1))) - b2) ** 2).sum()

    for part, new in enumerate(ref.backprop_step(*weights, p, t, alpha)):
        for index, old in np.ndenumerate(weights[part]):
            slope = (error(part, index, h) - error(part, index, -h)) / (2 * h)
            assert new[index] == pytest.approx(old - alpha * slope, abs=1e-8)


def test_the_example_network_learns_xor_in_20_epochs():
    before, after = (train_then_predict(ref, *NET_221, *XOR, 0.25, [n]) for n in (0, 20))
    assert not np.array_equal(before > 0.5, XOR[1])
    assert_allclose(after, XOR[1], atol=0.2)


def test_columns_in_give_columns_out():
    W1, b1, W2, b2 = NET_432
    p, t = np.array([1, -2, 0.5, 2]), np.array([1, -1])
    flat = ref.backprop_step(W1, b1, W2, b2, p, t, 0.1)
    columns = ref.backprop_step(W1, b1[:, None], W2, b2[:, None], p[:, None], t[:, None], 0.1)
    assert_parts(columns, [part.reshape(len(part), -1) for part in flat], 1e-12)
