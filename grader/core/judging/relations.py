"""How wrong answers relate to the right ones. A statement holds for every case that it counts.

Its numbers reach the student, so the cases must be public or unscored.
"""

from collections.abc import Callable, Iterator, Sequence, Sized
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from grader.core.checks.check import Check, Verdict
from grader.core.judging.prepared import PreparedCheck
from grader.core.model.outcome import Outcome
from grader.core.values.compare import brief, part_name
from grader.core.values.forms import Array, Wrong, as_numbers, fit, is_sequence
from grader.core.values.objects import Opaque, StepResult

FEWEST_FAILURES = 2
"""Any one number is some multiple of another, which shows nothing."""
_MOST_PARTS = 4


class _Answer(NamedTuple):
    """One part of the result of one case."""

    arguments: dict[str, Any]
    expected: Any
    got: Any


def tried(cases: Sized) -> str:
    return "On both cases tried" if len(cases) == 2 else f"On all {len(cases)} cases tried"


def relation(prepared: PreparedCheck, verdicts: Sequence[Verdict]) -> str:
    check = prepared.check
    valued = [one for one in verdicts if not one.expected.fault]
    wrong = [one for one in valued if one.outcome is Outcome.WRONG]
    if len(wrong) < FEWEST_FAILURES or any(one.observed.fault for one in valued):
        return ""
    first = valued[0].observed.value
    if first is None or not check.has_one_answer or _is_undescribed(first):
        return ""
    with np.errstate(all="ignore"):
        if len(valued) > 2 and _agree(check, [one.observed.value for one in valued]):
            is_telling = not _agree(check, [one.expected.value for one in valued])
            words = "it gives the same answer, though the right ones differ"
            return f"{tried(valued)}, {words}." * is_telling
        parts: dict[str, list[str]] = {}
        for name, answers in _parts(prepared, valued):
            if words := _words(check, answers):
                own = words.replace(f"the {name} that", "the one that")
                parts.setdefault(own, []).append(name)
    said = (
        f"{names[0] if len(names) == 1 else 'each of ' + ', '.join(names)} {words}"
        for words, names in parts.items()
    )
    return f"{tried(valued)}, {', and '.join(said)}." if parts else ""


def _is_undescribed(value: Any) -> bool:
    """Two closures look alike from outside their process, however they differ."""
    if isinstance(value, StepResult):
        return _is_undescribed(value.value)
    if isinstance(value, list | tuple | dict):
        return any(map(_is_undescribed, value.values() if isinstance(value, dict) else value))
    return isinstance(value, Opaque) and not value.text


def _agree(check: Check, values: Sequence[Any]) -> bool:
    return all(check.agrees(values[0], value) for value in values[1:])


def _parts(
    prepared: PreparedCheck, verdicts: Sequence[Verdict]
) -> Iterator[tuple[str, list[_Answer]]]:
    check = prepared.check
    if not all(check.is_plain_call(one.case) for one in verdicts):
        return
    names = prepared.parameters
    wholes = [
        _Answer(
            dict(zip(names, one.case.args, strict=False)), one.expected.value, one.observed.value
        )
        for one in verdicts
    ]
    size = len(check.returns)
    if not 0 < size <= _MOST_PARTS:
        yield "the result", wholes
    elif all(is_sequence(value) and len(value) == size for one in wholes for value in one[1:]):
        for at in range(size):
            parts = [_Answer(one.arguments, one.expected[at], one.got[at]) for one in wholes]
            yield part_name(check.returns, at), parts


def _words(check: Check, answers: Sequence[_Answer]) -> str:
    wrong = [one for one in answers if not check.agrees(one.expected, one.got)]
    if len({brief(one.expected, 2000) for one in wrong}) < FEWEST_FAILURES:
        return ""
    for words, predict in _guesses(wrong[0]):
        with suppress(Wrong, ArithmeticError, LookupError, TypeError, ValueError):
            if all(check.agrees(predict(one), one.got) for one in answers):
                return words
    with suppress(TypeError, ValueError):
        if all(_items(one.expected) == _items(one.got) for one in answers):
            return "has the right items in the wrong order"
    return ""


def _guesses(sample: _Answer) -> Iterator[tuple[str, Callable[[_Answer], Any]]]:
    """Each comes with the answer that it predicts. One failure gives its numbers."""
    for name in sample.arguments:
        yield f"is just {name}, as it was passed in", lambda one, name=name: one.arguments[name]  # type: ignore[misc]
    yield "stops one item early: the last is missing", lambda one: one.expected[:-1]
    yield "starts one item late: the first is missing", lambda one: one.expected[1:]
    yield "is in reverse order", lambda one: one.expected[::-1]
    with suppress(Wrong):
        expected = _numbers(sample.expected)
        got = fit(_numbers(sample.got), expected.shape, "")
        if not expected.size or isinstance(sample.expected, bool):
            return
        offset = float((got - expected).flat[0])
        words = f"is {abs(offset):.6g} too {'large' if offset > 0 else 'small'}"
        yield words, lambda one: _numbers(one.expected) + offset
        yield from _multiples(expected, got, None)
        for name, start in sample.arguments.items():
            if isinstance(start, np.ndarray | float) and np.shape(start) == expected.shape:
                yield from _multiples(expected - _numbers(start), got - _numbers(start), name)


def _multiples(
    expected: Array, got: Array, start: str | None
) -> Iterator[tuple[str, Callable[[_Answer], Any]]]:
    """With a `start`, it is the way from that argument to the answer that is a multiple."""
    largest = abs(expected).argmax()
    factor = float(got.flat[largest] / expected.flat[largest])

    def predict(one: _Answer) -> Array:
        origin = _numbers(one.arguments[start]) if start else 0
        return origin + factor * (_numbers(one.expected) - origin)

    size, is_whole_way = f"{abs(factor):.6g}", np.isclose(abs(factor), 1)
    if not np.isfinite(factor) or factor == 0:
        return
    if not start:
        is_negated = is_whole_way and factor < 0
        yield (
            "has the wrong sign" if is_negated else f"is {factor:.6g} times the right one",
            predict,
        )
        return
    far = f"{size} times too far" if abs(factor) > 1 else f"only {size} times as far as it should"
    ways = ["the wrong way"] * (factor < 0) + [far] * (not is_whole_way)
    yield f"has moved {' and '.join(ways)} from the {start} that was passed in", predict


def _numbers(value: Any) -> Array:
    numbers = as_numbers(value, "")
    if numbers.dtype.kind == "c":
        raise Wrong
    return numbers


def _items(value: Any) -> list[Any]:
    """An answer with no order is refused."""
    items = value.tolist() if isinstance(value, np.ndarray) else value
    if not isinstance(items, list | tuple):
        raise TypeError
    return sorted(items)
