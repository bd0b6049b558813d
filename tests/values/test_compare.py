import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from value_strategies import values

from grader.core.values.compare import Comparison, Tolerance, difference
from grader.core.values.display import side_by_side

USUAL = Tolerance()
VECTOR, MATRIX = np.array([1.0, 0.0, 1.0]), np.array([[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]])
finite = arrays(float, array_shapes(max_dims=2), elements=st.floats(-1e6, 1e6))


@pytest.mark.parametrize(
    ("expected", "got"),
    [
        (VECTOR, [1, 0, 1]),
        (VECTOR, (True, False, True)),
        (VECTOR, VECTOR[:, None]),
        (VECTOR, VECTOR[None, :]),
        (VECTOR, VECTOR + 1e-9),
        (VECTOR, VECTOR.astype(complex)),
        (MATRIX, MATRIX.astype("f4")),
        (2.0, np.array([[2]])),
        (3, np.array(3.0)),
        (VECTOR, [1, 0, np.array([1])]),
        (np.eye(2), [[1, 0], [[0], [1]]]),
        ((VECTOR, 1.0), [[1, 0, 1], 1]),
    ],
)
def test_harmless_forms_are_right(expected, got):
    assert difference(expected, got, USUAL) is None


@pytest.mark.parametrize(
    ("expected", "got", "cause"),
    [
        (np.array([-1e-17, 1]), [2, 1], "should be 0,"),
        (VECTOR, None, "not None"),
        ([1, 2, 3], [1, 2, [3]], "result[2] should be one number"),
        ([1, 2], [[1], [2]], "result[0] should be one number"),
        (3, [3], "should be one number"),
        (VECTOR, [1, 0, [1]], "different lengths"),
        (VECTOR, VECTOR * np.nan, "it is nan"),
        (np.ones(3), 1.0, "is one number"),
        (np.ones((2, 3)), np.ones(3), "shape (2, 3)"),
        (MATRIX, MATRIX.T, "has shape (3, 2)"),
        (MATRIX, MATRIX.ravel(), "has shape (6,)"),
        (VECTOR, [], "has shape (0,)"),
        (VECTOR, ["1", "0", "1"], "should be numeric"),
        (VECTOR, VECTOR + 1j, "entry [0]"),
        (np.array(10**9), 10**9 + 1, "should be 1000000000"),
        (np.array([2**60]), [2**60 + 1], "should be"),
        (10**30, 10**30 + 1, "should be"),
        ((VECTOR, 1.0), (VECTOR,), "length 2"),
        ({"a": 1}, {"a": 1, "b": 2}, "should not have the key 'b'"),
        ({1, 2}, [1, 2], "should be a set"),
        ("apple", "Apple", "'Apple'"),
    ],
)
def test_wrong_answers_get_their_first_cause(expected, got, cause):
    assert cause in difference(expected, got, USUAL)


@given(finite, st.data())
def test_one_wrong_entry_is_found_and_marked(expected, data):
    got, at = expected.copy(), data.draw(st.integers(0, expected.size - 1))
    got.flat[at] += 0.001 + abs(got.flat[at]) * 0.001
    assert difference(expected, expected.tolist(), USUAL) is None
    assert difference(expected, got, USUAL)
    _, (shown,) = side_by_side(expected, got, Comparison())
    assert shown.marked == (divmod(at, expected.shape[-1]),)


@settings(max_examples=200)
@given(values, values)
def test_any_two_values_can_be_compared_and_shown(expected, got):
    reason = difference(expected, got, USUAL)
    assert reason is None or reason.endswith(".")
    assert all(side_by_side(expected, got, Comparison()))


@pytest.mark.parametrize("kind", [str, str.encode])
def test_long_texts_are_cut_around_their_difference(kind):
    expected, got = (kind("la " * 200 + word + " la" * 200) for word in ("north", "south"))
    (want,), (have,) = side_by_side(expected, got, Comparison())
    assert "la north la" in want.rows[0][0] and "la south la" in have.rows[0][0]
    reason = difference([expected], [got], USUAL)
    assert "la north la" in reason and "la south la" in reason and len(reason) < 200
