"""What intake needs to know of an assignment."""

from dataclasses import dataclass

from grader.intake import kinds
from grader.model.row import Outline


@dataclass(frozen=True)
class Wanted:
    name: str
    functions: tuple[str, ...]
    """The graded names."""
    starter: str
    """The text of the starter script."""

    @classmethod
    def of(cls, outline: Outline) -> "Wanted":
        return cls(outline.name, tuple(one.name for one in outline.exercises), outline.starter)

    def is_self_check(self, name: str) -> bool:
        """Whether a file or folder is a part of the handout that students do not write."""
        handout = ("check.py", f"test_{self.name}.py", "selfcheck", "README.md", "requirements.txt")
        return kinds.original(name) in handout

    def is_named(self, name: str) -> bool:
        """Whether a file or folder has the name that the handout gave it."""
        return kinds.stem(name).casefold() == self.name.casefold()
