"""A right answer, given the way that the student's own helper gives its wrong one.

Code that builds on a helper may rely on its harmless habits: that it returns a list or a column,
or that it updates an argument in place.
"""

import io
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from copy import deepcopy
from typing import Any

import numpy as np

from grader.core.model.job import Habit
from grader.core.values.compare import Tolerance, difference
from grader.core.values.forms import Wrong, as_numbers, is_sequence

_WIDE = {np.dtype(kind).char for kind in (bool, np.int64, float)}


def imitate(own: Callable[..., Any], args: Sequence[Any], right: Any, habit: Habit) -> Any:
    shown, sys.stdout = sys.stdout, io.StringIO()
    try:
        # It gets copies, since changing an argument may be the very fault.
        copies = [copied(argument) for argument in args]
        model = own(*copies)
    except Exception:
        return by_habit(args, right, habit)
    finally:
        sys.stdout = shown
    has_parts = isinstance(right, tuple) and is_sequence(model) and len(model) == len(right)
    models, rights = (model, right) if has_parts else ([model], [right])
    shaped = list(map(_in_form_of, models, rights))
    for argument, copy in zip(args, copies, strict=True):
        for part, value in zip(models, shaped, strict=True):
            if _was_updated(argument, copy, part):
                with suppress(TypeError, ValueError):
                    argument[:] = value
    if not has_parts:
        return shaped[0]
    return shaped if isinstance(model, list) else tuple(shaped)


def by_habit(args: Sequence[Any], right: Any, habit: Habit) -> Any:
    """With no answer to go by, the grader tries one habit after another."""
    parts = right if isinstance(right, tuple) else (right,)
    free = [one for one in args if habit.in_place and isinstance(one, np.ndarray | list)]
    for part in parts:
        for at, argument in enumerate(free):
            with suppress(TypeError, ValueError, Wrong):
                if as_numbers(argument, "").squeeze().shape == as_numbers(part, "").squeeze().shape:
                    free.pop(at)[:] = _in_form_of(argument, part)
                    break
    shaped = tuple(_contained(part, habit.container) for part in parts)
    return shaped if isinstance(right, tuple) else shaped[0]


def _contained(value: Any, container: str) -> Any:
    if not isinstance(value, np.ndarray | np.generic):
        return value
    if container == "list":
        return value.tolist()
    column = value.reshape(-1, 1) if value.ndim == 1 else value
    if container == "matrix" and column.ndim == 2:
        return np.asmatrix(column)
    return column if container == "column" else value


def copied(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return value.copy()
    if type(value) is tuple and all(type(part) is np.ndarray for part in value):
        return tuple([part.copy() for part in value])
    return value if isinstance(value, (float, int, np.generic)) else deepcopy(value)


def _was_updated(argument: Any, copy: Any, result: Any) -> bool:
    if result is copy:
        return isinstance(argument, (np.ndarray, list))
    is_changed = isinstance(copy, np.ndarray) and copy.tobytes() != argument.tobytes()
    return is_changed and isinstance(result, np.ndarray) and np.array_equal(result, copy)


def _in_form_of(model: Any, right: Any) -> Any:
    is_array = type(model) is np.ndarray and isinstance(right, (np.ndarray, np.generic))
    if is_array and (model.shape, model.dtype) == (right.shape, right.dtype):
        return right
    if is_array and model.shape == right.shape and {model.dtype.char, right.dtype.char} <= _WIDE:
        return _cast(right, model.dtype)
    try:
        form, numbers = as_numbers(model, ""), as_numbers(right, "")
    except Wrong:
        return right
    if form.squeeze().shape != numbers.squeeze().shape:
        return right
    poured = _poured(model, iter(np.ravel(right).tolist()))
    # A list that is nested in a wrong way is a fault, and no habit.
    is_renested = isinstance(right, list) and form.shape != numbers.shape
    return right if is_renested and difference(right, poured, Tolerance()) else poured


def _poured(model: Any, numbers: Any) -> Any:
    """The model with these numbers in place of its own, and its types where they lose nothing."""
    if isinstance(model, list | tuple):
        items = [_poured(item, numbers) for item in model]
        return items if isinstance(model, list) else tuple(items)
    exact = np.reshape([next(numbers) for _ in range(np.size(model))], np.shape(model))
    kept = _cast(exact, np.asarray(model).dtype)
    if isinstance(model, np.ndarray):
        return kept.view(type(model))
    return kept[()] if isinstance(model, np.generic) else kept.item()


def _cast(numbers: Any, dtype: Any) -> Any:
    exact = np.asarray(numbers)
    cast = exact.astype(dtype)
    return cast if (cast == exact).all() else exact
