"""Pairing the rows of two values whose order does not count."""

from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Any

import numpy as np

from grader.core.values.forms import Array, is_pandas, is_sequence
from grader.core.values.tables import is_numbered, pandas

Accepts = Callable[[Array, Array], Array]
_MOST_SEARCHED = 400
_LARGEST_EXACT = 2**52


def labels_count(table: Any, any_order: bool) -> bool:
    """Rows that are merely numbered keep their old numbers through a sort or a filter."""
    index = table.index
    if table.ndim == 1:
        return not (any_order and is_numbered(index))
    if index.names != [None] or index.dtype.kind not in "iu":
        return True
    return not any_order and not np.array_equal(index, np.arange(len(index)))


def in_order_of(got: Any, expected: Any, accepts: Accepts) -> Any:
    """The expected value, with each of its rows moved to where the answer has that row."""
    if is_pandas(expected) and type(got) is type(expected) and got.shape == expected.shape:
        if got.ndim == 2 and got.columns.is_unique and set(got.columns) == set(expected.columns):
            expected = expected.reindex(columns=got.columns)
        with_labels = labels_count(expected, any_order=True)
        if with_labels and got.index.nlevels != expected.index.nlevels:
            return expected
        pairs = zip(*(_columns(table, with_labels) for table in (expected, got)), strict=True)
        features = [one for pair in pairs for one in _column_features(*pair)]
        moved = expected.iloc[_pairing(features, len(got), accepts)]
        return moved if with_labels else moved.reset_index(drop=True)
    rows = got.tolist() if is_pandas(got) and got.ndim == 1 else got
    if not (is_sequence(expected) and is_sequence(rows) and len(rows) == len(expected)):
        return expected
    order = _pairing(_row_features(expected, rows), len(rows), accepts)
    if isinstance(expected, np.ndarray):
        return expected[order]
    return type(expected)(expected[at] for at in order)


def _columns(table: Any, with_labels: bool) -> list[Any]:
    levels = [table.index.get_level_values(at) for at in range(table.index.nlevels * with_labels)]
    return levels + ([table] if table.ndim == 1 else [column for _, column in table.items()])


def _column_features(expected: Any, got: Any) -> list[Array]:
    """A feature has an entry for each expected row, then for each of the answer's.

    Paired rows have equal integer features, and close float ones.
    """
    pd, both = pandas(), (expected, got)
    kinds = {one.dtype.kind for one in both}
    if kinds <= set("biuf") and "f" in kinds:
        return [np.concatenate([one.to_numpy(float, na_value=np.nan) for one in both])]
    if expected.dtype == got.dtype and kinds <= set("biuMm"):
        return [pd.factorize(pd.concat([pd.Series(one.array) for one in both]))[0]]
    cells = [np.where(one.isna(), np.array(None), one.to_numpy(object)) for one in both]
    if all(pd.api.types.infer_dtype(one) == "string" for one in cells):
        return [pd.factorize(np.concatenate(cells))[0]]
    return _row_features(*(one.tolist() for one in cells))


def _row_features(expected: Any, got: Any) -> list[Array]:
    rows: list[list[float]] = [[] for _ in range(2 * len(got))]
    outlines = [_outline(*pair) for pair in zip([*expected, *got], rows, strict=True)]
    known = {outline: at for at, outline in enumerate(outlines[: len(got)])}
    width = max(map(len, rows[: len(got)]), default=0)
    numbers = np.array([(row + [0.0] * width)[:width] for row in rows]).reshape(len(rows), width)
    return [np.array([known.get(outline, -1) for outline in outlines], int), *numbers.T]


def _outline(value: Any, numbers: list[float]) -> Hashable:
    """All of the value but its numbers, which are added to the list."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, float) or (
        isinstance(value, int | Fraction) and -_LARGEST_EXACT <= value <= _LARGEST_EXACT
    ):
        numbers.append(float(value))
        return float
    if isinstance(value, complex):
        numbers += value.real, value.imag
        return complex
    if isinstance(value, list | tuple):
        return tuple(_outline(item, numbers) for item in value)
    if isinstance(value, dict):
        ordered = sorted(value, key=hash)
        return tuple((key, _outline(value[key], numbers)) for key in ordered)
    if isinstance(value, set):
        return frozenset(value)
    with suppress(TypeError):
        hash(value)
        return value  # type: ignore[no-any-return]
    return None


def _pairing(features: Sequence[Array], count: int, accepts: Accepts) -> Array:
    """For each of the answer's rows, the position of an expected one."""
    if not features or not count:
        return np.arange(count)
    floats = [one for one in features if one.dtype.kind == "f"]
    group = np.zeros(2 * count, int)
    for feature in features:
        codes = _clusters(feature, accepts) if feature.dtype.kind == "f" else feature + 1
        group = np.unique(group * (2 * count + 1) + codes, return_inverse=True)[1]
    slots = []
    for side in (slice(count), slice(count, None)):
        order = np.lexsort([*(one[side] for one in reversed(floats)), group[side]])
        ranked, slot = group[side][order], np.empty(count, int)
        slot[order] = ranked * count + np.arange(count) - np.searchsorted(ranked, ranked)
        slots.append(slot)
    _, wanted, found = np.intersect1d(slots[0], slots[1], return_indices=True)
    pairing, every = np.empty(count, int), np.arange(count)
    pairing[found] = wanted
    pairing[np.setdiff1d(every, found)] = np.setdiff1d(every, wanted)
    if len(found) == count and len(floats) > 1:
        # Sorting can mispair rows whose numbers lie within the tolerance of each other.
        expected, got = np.split(np.column_stack(floats), 2)
        for doubtful in np.unique(group[count:][~accepts(expected[pairing], got).all(axis=1)]):
            rows = np.flatnonzero(group[count:] == doubtful)
            better = _searched(expected[pairing[rows]], got[rows], accepts)
            if better is None:
                break
            pairing[rows] = pairing[rows][better]
    return pairing


def _clusters(numbers: Array, accepts: Accepts) -> Array:
    """Numbers get one code if each is close to the next."""
    distinct, positions = np.unique(numbers, return_inverse=True)
    is_close = accepts(distinct[:-1], distinct[1:]) | accepts(distinct[1:], distinct[:-1])
    return np.concatenate([[0], np.cumsum(~is_close)])[positions]


def _searched(expected: Array, got: Array, accepts: Accepts) -> list[int] | None:
    """A pairing in which every row is accepted, found by augmenting paths."""
    if len(got) > _MOST_SEARCHED:
        return None
    fitting = [np.flatnonzero(accepts(expected, row).all(axis=1)).tolist() for row in got]
    takers: dict[int, int] = {}

    def place(row: int, seen: set[int]) -> bool:
        for other in sorted(fitting[row], key=takers.__contains__):
            if other not in seen:
                seen.add(other)
                if other not in takers or place(takers[other], seen):
                    takers[other] = row
                    return True
        return False

    is_whole = all(place(row, set()) for row in range(len(got)))
    return sorted(takers, key=takers.__getitem__) if is_whole else None
