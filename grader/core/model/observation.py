"""What happened when a program was loaded, and when a case was run on it."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from grader.core.model.job import LoadMode
from grader.core.model.outcome import Outcome

NEVER_ENDS = "It has a loop that never ends: its variables come back to the same values."


@dataclass(frozen=True)
class Location:
    file: str
    line: int
    cell: int | None = None
    code: str = ""

    @property
    def position(self) -> tuple[int, int]:
        return self.cell or 0, self.line

    @property
    def place(self) -> str:
        """It reads as `hebb.py, line 12` or `hebb.ipynb, cell 4, line 2`."""
        cell = f", cell {self.cell}" if self.cell else ""
        return f"{self.file}{cell}, line {self.line}"


class GapKind(StrEnum):
    PACKAGE = "package"
    """A well-known package is not installed."""
    MODULE = "module"
    """A module or a file is neither installed nor handed in, and may well be the student's own."""
    SYNTAX = "syntax"
    """A later Python accepts the code."""
    NAME = "name"
    """Another release of Python or of a package has the name."""
    CONVERSION = "conversion"
    """An earlier numpy takes an array with one entry for a number."""
    WRITING = "writing"
    """The sandbox lets no compiled code open a file for writing."""
    SYSTEM = "system"
    """The sandbox closes the files in which the system describes itself and its processes."""
    SHARING = "sharing"
    """The sandbox allows no manager process and no named shared memory."""
    VALUE = "value"
    """The code uses a value from an installed package that a placeholder stood in for."""


@dataclass(frozen=True)
class Gap:
    """Something that this machine lacks, and the author's may have had."""

    kind: GapKind
    name: str = ""


@dataclass(frozen=True)
class Fault:
    """Why a case gave no value, or a wrong one."""

    outcome: Outcome
    reason: str
    location: Location | None = None
    exception: tuple[str, ...] = ()
    """The names of the exception's class and its bases."""
    gap: Gap | None = None

    @property
    def is_slowness(self) -> bool:
        """Whether more time might have helped."""
        return self.outcome is Outcome.TIMEOUT and not self.reason.endswith(NEVER_ENDS)


@dataclass(frozen=True)
class Observation:
    value: Any = None
    """Beside a fault, it is only what had been done by then."""
    fault: Fault | None = None
    printed: str = ""
    changed_argument: bool = False
    gap: Gap | None = None
    """It may have had a say in the value or the fault."""


@dataclass(frozen=True)
class Definition:
    """What loading found out about one graded name."""

    location: Location | None = None
    parameters: tuple[str, ...] = ()
    uses: tuple[str, ...] = ()
    """The other graded names that it may reach."""
    rejected: Fault | None = None
    """Why a later definition did not replace it."""
    modes: tuple[LoadMode, ...] = ()
    """The other load modes in which it could do better."""
    gaps: tuple[Gap, ...] = ()
    """Those that spoiled a top-level statement on which it depends."""
    packages: tuple[str, ...] = ()
    """What it imports beyond Python's own library, if the job asks."""
    is_placeholder: bool = False
    makeup: str = ""
    """A digest of the statements that made it, if no other statement can change what it does."""

    @property
    def is_slow(self) -> bool:
        return bool(self.rejected and self.rejected.is_slowness)


@dataclass(frozen=True)
class LoadReport:
    definitions: dict[str, Definition] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    modes: tuple[LoadMode, ...] = ()
    """The later load modes that could leave another state."""
    slow_on_variants: frozenset[str] = frozenset()
    """The runner adds these names, which is all that it keeps of the reports on hidden data."""
