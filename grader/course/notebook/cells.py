"""The author's notebook, cell by cell: what students get of each, and what was cut from it."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from grader.core.errors import CourseError
from grader.core.reading.places import PLACEHOLDER
from grader.course.notebook.markers import Cut, MarkerError, cut_code, cut_prose

# otter opens and closes its blocks in raw cells, or in a fence that stands alone in a text cell.
_FENCE = re.compile(r"\A\s*```\w*\n(.*?)\n?```\s*\Z", re.DOTALL)
_BLOCK = re.compile(
    r"\s*#\s*(?:(BEGIN|END) (QUESTION|SOLUTION|TESTS|PROMPT)\s*$|ASSIGNMENT CONFIG)",
    re.IGNORECASE | re.MULTILINE,
)
_OLD_QUESTION = re.compile(
    r"(```|<!--)\s*(BEGIN|END) (QUESTION|ASSIGNMENT)\b.*?(?:```|-->)", re.DOTALL
)
_NAME = re.compile(r"""^name:\s*["']?([\w-]+)""", re.MULTILINE)
_LEFT_OUT = re.compile(r"\s*#+\s*(?:IGNORE|HIDDEN(?: TEST)?|TEST)\s*#*\s*$", re.I | re.MULTILINE)


@dataclass(eq=False)
class StarterCell:
    kind: str
    text: str
    """Students get this."""
    cut: Cut | None = None
    """Only a cell that students fill in has one."""
    labels: tuple[str, ...] = ()
    """The names by which a check may claim it."""
    number: int | None = None
    """Its position in the author's notebook, from 1."""
    saved: dict[str, Any] = field(default_factory=dict)
    """The author's cell, as Jupyter saved it."""
    id: str = ""

    @property
    def is_code(self) -> bool:
        return self.kind == "code"


def cut_cells(file: Path, notebook: dict[str, Any], graded: Collection[str]) -> list[StarterCell]:
    """`graded` has the names that the checks look up."""
    cells: list[StarterCell] = []
    blocks = _Blocks()
    for number, saved in enumerate(notebook["cells"], 1):
        try:
            if not blocks.take(saved, number):
                cells += blocks.with_prompts(list(_cut(saved, number, blocks, graded)), cells)
        except MarkerError as error:
            line, cause = error.args
            raise CourseError(f"{file}, cell {number}, line {line}: {cause}.") from None
    for kind, number in blocks.open.items():
        raise CourseError(f"{file}, cell {number}: this {kind} never ends.")
    return cells


class _Blocks:
    """Where a cell stands among otter's blocks."""

    def __init__(self) -> None:
        self.open: dict[str, int] = {}
        """Each has the number of the cell that opened it."""
        self.question = ""
        self._prompt: StarterCell | None = None

    def take(self, saved: dict[str, Any], number: int) -> bool:
        """Note the cell, and say whether it is left out."""
        text, kind = saved["source"], saved["cell_type"]
        fenced = _FENCE.match(text) if kind == "markdown" else None
        edge = _BLOCK.match(fenced[1] if fenced else text)
        # In any other cell, these words open a region inside the cell.
        is_alone = edge and kind != "code" and not text[edge.end() :].strip()
        if edge and (fenced or is_alone or (kind == "raw" and "END SOLUTION" not in text[5:])):
            self._note(str(edge[1]).upper(), str(edge[2]).upper(), text, number)
            return True
        if kind == "markdown" and (old := [one[0] for one in _OLD_QUESTION.finditer(text)]):
            self.question = "".join(_NAME.findall(old[-1])[:1])
            saved["source"] = _OLD_QUESTION.sub("", text)
        return "TESTS" in self.open or bool(kind == "code" and _LEFT_OUT.match(text))

    def _note(self, edge: str, kind: str, text: str, number: int) -> None:
        if edge == "BEGIN":
            if kind in self.open:
                raise MarkerError(1, f"the {kind} of cell {self.open[kind]} has not ended")
            self.open[kind] = number
        elif edge == "END" and self.open.pop(kind, None) is None:
            raise MarkerError(1, f"this ends a {kind} that did not begin")
        if kind == "QUESTION":
            self.question, self._prompt = "".join(_NAME.findall(text)[:1]), None

    def with_prompts(self, new: list[StarterCell], above: list[StarterCell]) -> list[StarterCell]:
        """A prompt of otter's is the answer cell, and one answer may take several text cells."""
        kept = []
        for cell in new:
            if "PROMPT" in self.open and not cell.cut:
                cell.cut, self._prompt = Cut(cell.text, ""), cell
                cell.labels += (self.question,)
            elif cell.cut and not cell.is_code and "SOLUTION" in self.open:
                earlier = self._prompt if above and self._prompt is above[-1] else None
                if earlier and earlier.cut:
                    whole = f"{earlier.cut.solution}\n\n{cell.cut.solution}".strip()
                    earlier.cut = Cut(earlier.text, whole)
                    continue
                self._prompt = cell
            kept.append(cell)
            if cell.cut and "QUESTION" not in self.open:
                # An older question has no end, and names only the answer that follows it.
                self.question = ""
        return kept


def _cut(
    saved: dict[str, Any], number: int, blocks: _Blocks, graded: Collection[str]
) -> Iterator[StarterCell]:
    text, kind, metadata = saved["source"], saved["cell_type"], saved["metadata"]
    role, tags = metadata.get("nbgrader", {}), metadata.get("tags", [])
    labels = tuple(filter(None, (role.get("grade_id"), *tags, saved.get("id"), blocks.question)))
    is_solution = bool(role.get("solution")) or "solution" in tags
    if kind == "code":
        # In otter's block, a cell with no markers is given code that students may change.
        cut = cut_code(text, graded, is_solution=is_solution)
        if cut.lines or cut.starter.strip() or not text.strip():
            is_slot = cut.lines or "SOLUTION" in blocks.open
            own = cut if is_slot else None
            yield StarterCell(kind, cut.starter, own, (*cut.labels, *labels), number, saved)
        return
    for given, piece in cut_prose(text, is_solution=is_solution or "SOLUTION" in blocks.open):
        if piece:
            yield StarterCell(
                "markdown", piece.starter, piece, (*piece.labels, *labels), number, saved
            )
        else:
            yield StarterCell(kind, given, None, labels, number, saved)
    if role.get("task"):
        scheme = Cut("", text if "MARK SCHEME" in text else "")
        yield StarterCell("markdown", PLACEHOLDER, scheme, labels, number)
