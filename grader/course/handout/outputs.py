"""Which of the author's saved outputs students may get, and whether any gives an answer away."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from grader.core.checks.variable import Variable
from grader.core.judging.prepared import PreparedCheck
from grader.core.model.program import Program, short_name
from grader.core.reading.sources import read_cell
from grader.core.values.forms import Wrong, as_numbers
from grader.course.answer_key import AnswerKey
from grader.course.notebook.cells import StarterCell

_NUMBER = re.compile(r"(?<![\w.])\d[\d,]*(?:\.(\d+))?(?!\w)")
# A shorter number, such as a year, turns up by chance.
_TELLING_DIGITS = 5


def harmless(
    cells: Sequence[StarterCell], checks: Sequence[PreparedCheck], reference: Program
) -> list[StarterCell]:
    """The cells that keep their outputs: those that a fresh kernel ran before any solution.

    The execution counts prove that. Any other output may have been made with a solution's help.
    """
    kept = []
    for count, cell in enumerate((one for one in cells if one.is_code and one.number), 1):
        saved = cell.saved
        is_whole = cell.text == saved["source"].strip("\n")
        if (
            _runs_a_solution(cell, reference)
            or not is_whole
            or saved.get("execution_count") != count
        ):
            break
        shown = " ".join(one.content for one in _texts(saved))
        kept += [cell] * (not any(answers_in(shown, checks)))
    return kept


def _runs_a_solution(cell: StarterCell, reference: Program) -> bool:
    """In a tree, any module or folder that it names may hold a solution or import one."""
    paths = [*(one.name for one in reference.sources), *dict(reference.only_code().given)]
    names = {name for path in paths if reference.is_tree for name in re.split(r"[/.]", path)[:-1]}
    return bool(cell.cut) or any(_has_word(cell.text, name) for name in names)


def answer_leaks(key: AnswerKey, files: Mapping[str, bytes]) -> Iterator[str]:
    """Read the handout's notebooks as a student would, for outputs and text that hold an answer."""
    for name, notebook in key.assignment.starter_notebooks.items():
        cells = zip(json.loads(files[name])["cells"], notebook.cells, strict=True)
        yield from _leaks_in(key, name, cells)


def _leaks_in(key: AnswerKey, name: str, cells: Iterable[tuple[Any, StarterCell]]) -> Iterator[str]:
    is_below_a_solution = False
    for number, (saved, cell) in enumerate(cells, 1):
        place = f"{name}, cell {number}"
        is_below_a_solution |= cell.is_code and _runs_a_solution(cell, key.assignment.reference)
        if is_below_a_solution and saved.get("outputs"):
            yield f"{place} has an output that a solution may have made."
        shown = " ".join(one.content for one in _texts(saved))
        found = [
            *answers_in(shown, key.checks),
            *answers_in(cell.text, key.checks, _TELLING_DIGITS),
        ]
        for line in re.findall(r"(?m)^\s*assert\b.*(?:==|close|approx).*", cell.text):
            names = answers_in(line, key.checks)
            found += (one for one in names if _has_word(line, short_name(one)))
        for variable in dict.fromkeys(found):
            yield f'{place} holds the value of {variable}. Take it out, or allow it: show="value".'


def answers_in(text: str, checks: Sequence[PreparedCheck], digits: int = 0) -> Iterator[str]:
    """The secret variables whose one number or word the text spells out, if rounded.

    With `digits`, only a number counts that has so many of them.
    """
    numbers = [
        (float(found[0].replace(",", "")), len(found[1] or ""))
        for found in _NUMBER.finditer(text)
        if len(re.sub(r"\D", "", found[0]).strip("0")) >= digits
    ]
    for prepared in checks:
        if isinstance(prepared.check, Variable) and prepared.check.is_secret:
            value = prepared.examples.expected[0].value
            is_word = not digits and isinstance(value, str) and _has_word(text, value)
            if is_word or _is_among(value, numbers):
                yield prepared.name


def _texts(saved: dict[str, Any]) -> list[Any]:
    outputs = read_cell(saved, 0, with_outputs=True).outputs
    return [one for one in outputs if one.media_type == "text/plain"]


def _has_word(text: str, word: str) -> bool:
    return bool(re.search(rf"(?<!\w){re.escape(word)}(?!\w)", text))


def _is_among(value: Any, numbers: list[tuple[float, int]]) -> bool:
    with suppress(Wrong):
        own = as_numbers(value, "")
        if own.size == 1 and not isinstance(value, bool | np.bool_):
            exact = abs(own.item())
            return any(
                abs(exact - number) <= 0.5 * 10**-places and (places or exact == number)
                for number, places in numbers
            )
    return False
