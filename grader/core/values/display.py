"""Laying a value out for a reader, with the entries that differ marked."""

import datetime
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from grader.core.model.grade import Display
from grader.core.text import printable
from grader.core.values.compare import Comparison, brief, contrasted, is_numeric, number, part_name
from grader.core.values.forms import Array, Wrong, as_numbers, describe, fit, is_pandas, is_sequence
from grader.core.values.libraries import ModuleState, is_sparse
from grader.core.values.objects import Opaque
from grader.core.values.order import labels_count

_MOST_ROWS = 12
_MOST_COLUMNS = 32


def display(name: str, value: Any, wrong: Array | bool = False) -> Display:
    if is_pandas(value):
        return _table(name, value)
    if is_sparse(value):
        return replace(display(name, _corner(value.tocoo())), shape=f"sparse {value.shape}")
    if isinstance(value, ModuleState) and value:
        rows = [[brief(key), describe(one)] for key, one in value.items()]
        return Display(name, _clipped([[printable(cell) for cell in row] for row in rows]))
    if not isinstance(value, np.ndarray) or value.ndim > 2 or value.size == 0:
        marked = ((0, 0),) if np.any(wrong) else ()
        return Display(name, ((printable(brief(value, 200)),),), marked=marked)
    grid = np.atleast_2d(value)
    marks = np.argwhere(np.broadcast_to(wrong, value.shape).reshape(grid.shape))
    shown = marks[(marks < (_MOST_ROWS, _MOST_COLUMNS)).all(axis=1)]
    cells = grid[: _MOST_ROWS + 1, : _MOST_COLUMNS + 1].tolist()
    return Display(
        name,
        _clipped([[number(entry) for entry in row] for row in cells]),
        str(value.shape) if value.ndim else "",
        tuple((row, column) for row, column in shown.tolist()),
    )


def side_by_side(
    expected: Any, got: Any, comparison: Comparison, names: Sequence[str] = ()
) -> tuple[tuple[Display, ...], tuple[Display, ...]]:
    """The expected value and the answer, part by part if both have the same parts."""
    if not names:
        expected = comparison.aligned(expected, got)
    if isinstance(expected, tuple) and is_sequence(got) and 0 < len(got) == len(expected) <= 8:
        pairs = [
            _pair(part_name(names, index), want, have, comparison)
            for index, (want, have) in enumerate(zip(expected, got, strict=True))
        ]
        return tuple(want for want, _ in pairs), tuple(have for _, have in pairs)
    if isinstance(expected, tuple):
        return in_parts(expected, names), in_parts(got)
    want, have = _pair("result", expected, got, comparison)
    return (want,), (have,)


def in_parts(value: Any, names: Sequence[str] = ()) -> tuple[Display, ...]:
    if isinstance(value, tuple) and 0 < len(value) <= 8:
        return tuple(display(part_name(names, index), part) for index, part in enumerate(value))
    return (display("result", value),)


def _pair(name: str, expected: Any, got: Any, comparison: Comparison) -> tuple[Display, Display]:
    expected = comparison.aligned(expected, got)
    if isinstance(expected, str | bytes | Opaque) and type(got) is type(expected):
        want, have = (Display(name, ((printable(one),),)) for one in contrasted(expected, got, 200))
        return want, have
    wrong: Array | bool = comparison.difference(expected, got) is not None
    if is_pandas(expected) and type(got) is type(expected) and got.shape == expected.shape:
        marked = _differing_cells(expected, got, comparison)
        want, have = (replace(_table(name, one), marked=marked) for one in (expected, got))
        return want, have
    if isinstance(expected, np.ndarray) and expected.ndim:
        tolerance = comparison.tolerance.suited_to(expected)
        expected, wrong = tolerance.without_noise(expected), False
        # Where the shape is what is wrong, it must be shown as it is.
        if not comparison.exact or getattr(got, "shape", None) == expected.shape:
            with suppress(Wrong):
                got = fit(as_numbers(got, name), expected.shape, name)
                wrong = ~tolerance.accepts(as_numbers(expected, name), got)
    elif not is_numeric(expected) or np.ndim(got if isinstance(got, np.ndarray) else 0):
        wrong = False
    return display(name, expected, wrong), display(name, got, wrong)


def _table(name: str, value: Any) -> Display:
    cells = [[printable(_cell_text(cell)) for cell in row] for row in _cells(value)]
    return Display(name, _clipped(cells), str(value.shape))


def _cells(table: Any) -> list[list[Any]]:
    """The table's first rows, under a row of headings and beside their labels."""
    corner = table.iloc[:_MOST_ROWS]
    frame = (corner if corner.ndim == 2 else corner.to_frame("")).iloc[:, :_MOST_COLUMNS]
    rows = zip(frame.index, frame.to_numpy(object), frame.isna().to_numpy(bool), strict=True)
    body = [[label, *np.where(lacks, np.nan, row)] for label, row, lacks in rows]
    return [["", *frame.columns], *body]


def _cell_text(cell: Any) -> str:
    if isinstance(cell, str | datetime.date | datetime.timedelta):
        return str(cell)[:40]
    return number(cell) if isinstance(cell, float) else brief(cell)


def _differing_cells(
    expected: Any, got: Any, comparison: Comparison
) -> tuple[tuple[int, int], ...]:
    loose = Comparison(comparison.tolerance)
    first = not labels_count(expected, comparison.any_order)
    if any(getattr(one, "char", "") == "f" for one in np.ravel(expected.dtypes)):
        loose = Comparison(comparison.tolerance.suited_to(np.ones(1, np.float32)))
    return tuple(
        (row, column)
        for row, (wanted, found) in enumerate(zip(_cells(expected), _cells(got), strict=True))
        for column in range(first, len(wanted))
        if loose.difference(wanted[column], found[column])
    )


def _corner(matrix: Any) -> Array:
    rows, columns = np.minimum(matrix.shape, (_MOST_ROWS + 1, _MOST_COLUMNS + 1))
    corner, is_in = np.zeros((rows, columns), matrix.dtype), matrix.row < rows
    is_in &= matrix.col < columns
    corner[matrix.row[is_in], matrix.col[is_in]] = matrix.data[is_in]
    return corner


def _clipped(rows: Sequence[list[str]]) -> tuple[tuple[str, ...], ...]:
    kept = [row[:_MOST_COLUMNS] + ["..."] * (len(row) > _MOST_COLUMNS) for row in rows]
    more = [["..."] * len(kept[0])] * (len(rows) > _MOST_ROWS)
    return tuple(map(tuple, kept[:_MOST_ROWS] + more))
