"""Tables, sparse matrices and tensors, and the options `exact` and `any_order`."""

from collections import Counter, deque

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from grader.core.runner.protocol import dump, load
from grader.core.values.codec import Encoder, decode
from grader.core.values.compare import Comparison, Tolerance
from grader.core.values.display import side_by_side
from grader.core.values.libraries import ModuleState, Tensor, revived

DAYS = pd.to_datetime(["2026-01-02", None, "2026-03-04"])
FRAME = pd.DataFrame(
    {
        "city": pd.Categorical(["b", "a", None]),
        "name": ["x", None, "z"],
        "day": DAYS,
        "local": DAYS.tz_localize("Europe/Rome"),
        "gap": DAYS - DAYS[0],
        "month": DAYS.to_period("M"),
        "n": pd.array([1, None, 2**60], "Int64"),
        "ok": pd.array([True, None, False], "boolean"),
        "x": [0.1, np.nan, 0.3],
        "band": pd.cut([1, 5, 9], [0, 4, 10]),
        "tags": [["a"], [], {"k": 1.5}],
    }
)
GROUPED = pd.DataFrame({"a": [1, 1, 2], "b": list("xyx"), "v": [1.0, 2, 3]}).groupby(["a", "b"])
SUMS = GROUPED.agg(["sum", "max"])
MATRIX = sparse.csr_matrix(([1.0, 2.0], ([0, 1], [1, 2])), shape=(2, 3))
VAST = sparse.coo_array(([1.0], ([5], [7])), shape=(10**9, 10**9))
SINGLE = np.array([100, 0.001], "f4").view(Tensor)
LAYERS = ModuleState({"0.weight": SINGLE, "0.bias": SINGLE[:1]})


def crossed(value):
    return decode(load(dump(Encoder().encode(value))))


def why(expected, got, **options):
    comparison, both = Comparison(**options), (crossed(expected), crossed(got))
    assert all(side_by_side(*both, comparison))
    return comparison.difference(*both)


@pytest.mark.parametrize(
    "value", [FRAME, FRAME[:0], FRAME[[]], FRAME.set_index(["city", "day"]), SUMS, FRAME["band"]]
)
def test_a_table_crosses_with_its_types(value):
    back = crossed(value)
    assert why(value, back, exact=True) is None
    assert [one.kind for one in np.ravel(back.dtypes)] == [o.kind for o in np.ravel(value.dtypes)]
    assert back.index.names == value.index.names
    assert why(value, value[::-1], any_order=True) is None


@pytest.mark.parametrize(
    ("expected", "got"),
    [
        (FRAME, FRAME.astype(object)),
        (FRAME.astype(object), FRAME),
        (FRAME, FRAME.assign(day=DAYS.as_unit("s"), local=FRAME["local"].dt.tz_convert("UTC"))),
        (FRAME, FRAME.assign(city=pd.Categorical(["b", "a", None], ["z", "b", "a"]))),
        (FRAME, FRAME.assign(x=pd.array([0.1 + 1e-12, None, 0.3], "Float64"))),
        (pd.Series([1, None], dtype="Int8"), pd.Series([1.0, np.nan], name="other")),
        (SUMS, SUMS.set_axis(SUMS.index.to_flat_index())),
        (np.array([1.0, 2.0]), pd.Series([1, 2], dtype="Int64")),
        (MATRIX, MATRIX.tolil()),
        (MATRIX, MATRIX.toarray()),
        (MATRIX.toarray(), MATRIX),
        (MATRIX, sparse.coo_array(([1, 1, 1, 0], ([0, 1, 1, 0], [1, 2, 2, 0])))),
        (VAST, VAST * (1 + 1e-9)),
        (SINGLE, SINGLE + np.float32(1e-5)),
        (LAYERS, ModuleState({"fc.weight": SINGLE, "fc.bias": SINGLE[:1]})),
        (LAYERS, ModuleState(reversed(LAYERS.items()))),
    ],
)
def test_harmless_forms(expected, got):
    assert why(expected, got) is None


@pytest.mark.parametrize(
    ("expected", "got", "cause"),
    [
        (FRAME, FRAME.assign(n=pd.array([1, None, 2**60 + 1])), "result['n'].iloc[2] should be"),
        (FRAME, FRAME.fillna({"n": 0}), "iloc[1] should be missing, but it is 0"),
        (FRAME, FRAME.assign(local=DAYS), "result['local'].iloc[0]"),
        (FRAME, FRAME.assign(day=DAYS.strftime("%F")), "result['day'].iloc[0]"),
        (FRAME, FRAME.assign(day=DAYS + pd.Timedelta("1s")), "result['day'].iloc[0]"),
        (FRAME, FRAME.assign(city=pd.Categorical(["a", "b", None])), "should be 'b'"),
        (FRAME, FRAME.assign(band=pd.cut([1, 5, 9], [0, 4, 10], right=False)), "['band']"),
        (SUMS, SUMS.swaplevel(), "index.get_level_values(0)[0] should be"),
        (SUMS, SUMS.droplevel(0), "result.index[0]"),
        (MATRIX, MATRIX * 2, "result[0, 1] should be 1, but it is 2"),
        (MATRIX, MATRIX.T, "sparse matrix of shape (2, 3)"),
        (VAST, VAST.T, "result[5, 7] should be 1, but it is 0"),
        (np.eye(2), VAST, "too large"),
        ("text", MATRIX, "sparse matrix"),
        (SINGLE, SINGLE * np.float32(1.001), "entry [0]"),
        (SINGLE * np.float32(1e-8), SINGLE * 0, "entry [0]"),
        (LAYERS, ModuleState({"w": SINGLE}), "should have 2 parameters"),
    ],
)
def test_differences(expected, got, cause):
    assert cause in why(expected, got)


@pytest.mark.parametrize(
    ("expected", "got"),
    [
        ([1, 2], (1, 2)),
        ([0, 1], range(2)),
        ([1], deque([1])),
        (["a"], {"a": 1}.keys()),
        (["a"], np.array(["a"])),
        ({1}, frozenset({1})),
        (3, 3.0),
        (True, 1),
        (2.0, np.array([2.0])),
        ({"b": np.ones((3, 1))}, {"b": np.ones(3)}),
        (np.ones(2), np.ones(2, int)),
        (np.ones(2), [1.0, 1.0]),
        (SINGLE, np.asarray(SINGLE)),
        (MATRIX, MATRIX.toarray()),
        (FRAME[["city"]], FRAME[["city"]].astype(object)),
    ],
)
def test_exact_refuses_what_is_otherwise_harmless(expected, got):
    assert why(expected, got) is None
    assert why(expected, expected, exact=True) is None
    assert "should" in why(expected, got, exact=True)


def test_exact_leaves_widths_and_subclasses_free():
    got = np.int32(1), np.float32(0.5), np.ones(2, "i2"), Counter("a"), MATRIX.tocsc()
    assert why((1, 0.5, np.ones(2, int), {"a": 1}, MATRIX), got, exact=True) is None


rows = st.lists(st.tuples(st.sampled_from("ab"), st.integers(0, 3), st.integers(0, 3)), min_size=1)


@given(rows, st.randoms(), st.sampled_from([list, pd.DataFrame]))
def test_any_order_pairs_rows_within_the_tolerance(items, random, kind):
    expected = [(text, a / 10, b / 10) for text, a, b in items]
    moved = [(text, *(x + random.uniform(-0.09, 0.09) for x in xs)) for text, *xs in expected]
    random.shuffle(moved)
    options = {"any_order": True, "tolerance": Tolerance(0, 0.1)}
    assert why(kind(expected), kind(moved), **options) is None
    assert why(kind(expected), kind([("a", 0.0, 9.0), *moved[1:]]), **options)


def test_any_order_frees_a_frames_columns():
    frame = pd.DataFrame({"a": [1, 2], "b": [3, 4]})
    assert why(frame, frame.iloc[::-1, ::-1], any_order=True) is None
    assert why(frame, frame.set_axis(["b", "a"], axis=1), any_order=True)
    assert why(frame, frame.iloc[:, ::-1])


def test_any_order_counts_repeats_labels_and_the_order_within_a_row():
    counts = pd.Series([0, 1, 1]).value_counts().sort_index()
    assert why([1, 1, 2], [1, 2, 2], any_order=True)
    assert why([[1, 2], [3, 4]], [[4, 3], [2, 1]], any_order=True)
    assert why(counts, pd.Series([2, 1]), any_order=True)
    assert why(np.eye(3), np.eye(3)[::-1], any_order=True) is None
    assert why(FRAME[::-1], FRAME, any_order=True) is None


def test_one_wrong_cell_among_100_000_shuffled_rows_is_named():
    rng, n = np.random.default_rng(0), 100_000
    days = pd.Timestamp("2026") + pd.to_timedelta(rng.integers(0, 999, n), "D")
    frame = pd.DataFrame({"x": rng.random(n), "city": rng.choice(list("abc"), n), "day": days})
    shuffled = frame.sample(frac=1, random_state=0).reset_index(drop=True)
    assert why(frame, shuffled, any_order=True) is None
    shuffled.loc[777, "city"] = "d"
    assert "result['city'].iloc[777]" in why(frame, shuffled, any_order=True)


def test_a_sparse_matrix_gets_its_format_back():
    assert type(revived(crossed([MATRIX]))[0]) is sparse.csr_matrix


@pytest.mark.parametrize(
    ("expected", "is_right"), [(np.float32(2.3).item(), True), (2.3, False), (12345.25, False)]
)
def test_a_float_that_came_from_single_precision_gets_more_room(expected, is_right):
    assert (Comparison().difference(expected, expected * (1 + 3e-6)) is None) == is_right
