"""The question that a person marks. No code runs for it, so it has no cases."""

import re
from dataclasses import KW_ONLY, dataclass, field
from types import ModuleType

from grader.core.checks.check import authors_line, made_in, next_serial

_NAME = r"(?:[\w-]{1,50}\.){0,4}\w[\w-]{0,49}"


@dataclass(eq=False)
class Written:
    name: str
    _: KW_ONLY
    points: float = 1
    question: str = ""
    """It is Markdown. In the author's own notebook, the text above the answer takes its place."""
    code: bool = False
    """The answer is a cell of code, such as one that draws a plot."""
    line: int = field(default=0, init=False)
    serial: int = field(default_factory=next_serial, init=False)

    def __post_init__(self) -> None:
        self.line = authors_line(self.name)
        if not self.points > 0:
            raise ValueError("points must be above 0")
        if not isinstance(self.name, str) or not re.fullmatch(_NAME, self.name):
            raise ValueError("the name of a Written has up to 50 letters, digits, - and _")

    @property
    def module(self) -> str:
        """The dotted name of its file in a tree. It is empty for the entry point."""
        return self.name.rpartition(".")[0]


def written_in(module: ModuleType) -> list[Written]:
    return made_in(module, Written)
