"""What the stages that run no code need to know of an assignment."""

from collections.abc import Callable
from dataclasses import dataclass, field

from grader.core.model.program import Source
from grader.core.model.questions import QuestionMap

Finder = Callable[[Source, "Outline"], bool]
"""It tells from a file's text whether the file holds an answer to some check."""


@dataclass(frozen=True)
class CheckInfo:
    name: str
    points: float
    cases: tuple[str, ...] = ()
    """The scored cases, named as in `Internals.failed_cases`."""
    module: str = ""
    """The dotted name of its file in a tree."""
    finder: Finder | None = field(default=None, compare=False)
    groups: tuple[str, ...] = ()
    voided: tuple[str, ...] = ()
    """Everyone gets the points of these groups."""


@dataclass(frozen=True)
class Outline:
    name: str
    title: str
    checks: tuple[CheckInfo, ...]
    starter: str
    """The text of the starter script, or of all the starter's files."""
    reference: tuple[Source, ...] = ()
    """The reference's source, to find copies of it. It never goes on a student's page."""
    tree: tuple[str, ...] = ()
    """The paths of the starter's files, if it is a tree."""
    given: tuple[Source, ...] = ()
    """The modules that students are given."""
    questions: QuestionMap = field(default_factory=QuestionMap)
    parts: tuple[str, ...] = ()
    """The names of the notebooks in which nbgrader handed it out."""
    data: frozenset[tuple[str, int]] = frozenset()
    """The name of each given file, without its folder, and its size."""
    finished: tuple[Source, ...] = ()
    """The files of a tree that students get whole, and so need not hand in."""
