"""Where the starter asks each question, and what a student wrote there."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass, field, replace
from enum import StrEnum
from itertools import starmap
from typing import Any

from grader.core.model.program import Cell, Output


@dataclass(frozen=True)
class VariableQuestion:
    name: str
    expression: str
    cell: int | None
    """The index of its answer cell in the starter. Without one, it is read at the end."""
    is_reused: bool = False
    """The reference changes it further down."""
    fresh: tuple[str, ...] = ()
    """The reference sets these names anew in its cell, and in another cell too."""


@dataclass(frozen=True)
class WrittenQuestion:
    name: str
    points: float
    cell: int
    """The index of its answer cell in the starter."""
    prompt: str = ""
    """The question, in Markdown."""
    model: tuple[Cell, ...] = ()
    """The author's own answer. No handout and no student's page has it."""


@dataclass(frozen=True)
class QuestionMap:
    """It is empty unless the assignment has variables or written answers."""

    cells: tuple[Cell, ...] = field(default=(), hash=False)
    """The cells of the starter notebook."""
    slots: tuple[int, ...] = ()
    """The indices of those that students fill in. The others are landmarks."""
    passive: tuple[int, ...] = ()
    """These landmarks only show or check something, so an answer may go on below them."""
    variables: tuple[VariableQuestion, ...] = ()
    written: tuple[WrittenQuestion, ...] = field(default=(), hash=False)
    module: str = ""
    """The dotted name of its file in a tree. It is empty for the entry point."""
    files: tuple["QuestionMap", ...] = ()
    """In a tree each file has a map of its own, and this one only lists all their questions."""

    @classmethod
    def of_tree(cls, files: Sequence["QuestionMap"]) -> "QuestionMap":
        return cls(
            variables=tuple(one for file in files for one in file.variables),
            written=tuple(one for file in files for one in file.written),
            files=tuple(files),
        )

    @property
    def by_file(self) -> tuple["QuestionMap", ...]:
        return self.files or (self,) * bool(self.variables or self.written)

    def within(self, module: str) -> "QuestionMap":
        """Its questions get the names that they have in a tree."""
        prefix = f"{module}." * bool(module)
        return replace(
            self,
            variables=tuple(replace(one, name=prefix + one.name) for one in self.variables),
            written=tuple(replace(one, name=prefix + one.name) for one in self.written),
            module=module,
        )

    def published(self) -> dict[str, Any]:
        """It is JSON data for a handout, and so has no model answers."""
        return {
            "cells": [(one.text, one.kind, one.ids) for one in self.cells],
            "slots": self.slots,
            "passive": self.passive,
            "variables": list(map(astuple, self.variables)),
            "written": [(one.name, one.points, one.cell) for one in self.written],
            "module": self.module,
            "files": [one.published() for one in self.files],
        }

    @classmethod
    def read(cls, data: dict[str, Any]) -> "QuestionMap":
        variables = starmap(VariableQuestion, data["variables"])
        return cls(
            tuple(Cell(text, kind=kind, ids=tuple(ids)) for text, kind, ids in data["cells"]),
            tuple(data["slots"]),
            tuple(data["passive"]),
            tuple(replace(one, fresh=tuple(one.fresh)) for one in variables),
            tuple(starmap(WrittenQuestion, data["written"])),
            data["module"],
            tuple(map(cls.read, data["files"])),
        )


class AnswerState(StrEnum):
    ANSWERED = "answered"
    BLANK = "blank"
    """Its place is there, and nothing in the file looks like its answer."""
    NOT_FOUND = "not_found"


@dataclass(frozen=True)
class AnswerPart:
    place: str
    """It reads as `hw.ipynb, cell 4` or `hw.py, line 12`."""
    kind: str
    """It is `markdown` or `code`."""
    text: str
    outputs: tuple[Output, ...] = ()


@dataclass(frozen=True)
class WrittenAnswer:
    name: str
    state: AnswerState
    parts: tuple[AnswerPart, ...] = ()
    """If it was not found, these are the cells that might be it."""
