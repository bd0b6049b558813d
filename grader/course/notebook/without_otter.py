"""What otter adds to a notebook for its own sake, and students no longer need."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from grader.course.notebook.cells import StarterCell

_CALL = re.compile(
    r"^(import otter|grader = otter\.Notebook\(|grader\.(check|check_all|export)\().*\n?", re.M
)
_LAST_CALL = re.compile(r"^grader\.(?:check_all|export)\(", re.MULTILINE)
_ITS_WORDS = re.compile(
    r"\A(?:\s|---|<!--[^>]*>|#+ Submission)*"
    r"(?:To double-check your work, the cell below|Make sure you have run all cells)"
)


def introductions(cells: Sequence[StarterCell]) -> list[StarterCell]:
    """Return otter's texts that tell students to run a cell which they will not get."""
    return [
        cell
        for cell, below in pairwise(cells)
        if not (cell.is_code or cell.cut) and _ITS_WORDS.match(cell.text)
        if below.is_code and _LAST_CALL.search(below.text)
    ]


def without_calls(cells: Sequence[StarterCell]) -> Iterator[StarterCell]:
    """Its calls would fail without it. A cell goes too if only comments would be left."""
    for cell in cells:
        if cell.is_code and _CALL.search(cell.text):
            cell.text = _CALL.sub("", cell.text).strip("\n")
            if not cell.cut and all(line[:1] in ("", "#") for line in cell.text.split("\n")):
                continue
        yield cell
