"""A loaded module, and what is known about why a name in it does not work."""

import ast
import traceback
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from types import ModuleType
from typing import Any

from grader.core.errors import near_name
from grader.core.loading.advice import exception_reason, gap_reason
from grader.core.loading.alarm import Stuck, TimeIsUp
from grader.core.loading.bans import BannedCall, Bans
from grader.core.loading.gaps import ValueNeeded, gap_in
from grader.core.loading.later_syntax import is_later_syntax
from grader.core.loading.methods import syntax_message
from grader.core.loading.modules import lacking_in_own_module
from grader.core.loading.statements import Passage, Statement, syntax_fault
from grader.core.model.limits import Limits
from grader.core.model.observation import NEVER_ENDS, Fault, Gap, GapKind, Location, Observation
from grader.core.model.outcome import Outcome
from grader.core.model.program import Source


@dataclass(frozen=True)
class Taken:
    observation: Observation
    location: Location | None = None
    """The last statement that set or changed it."""
    spoiled_by: Fault | None = None
    """A statement that it may need has failed."""


@dataclass
class Workspace:
    module: ModuleType
    passages: Mapping[str, Passage]
    """The author's own code, by the file name that its code objects carry."""
    graded: tuple[str, ...] = ()
    faults: dict[str, Fault] = field(default_factory=dict)
    """Why the last definition of each name failed."""
    stubs: dict[str, Any] = field(default_factory=dict)
    """The object that a starter's definition made, by name."""
    is_untouched: dict[str, bool] = field(default_factory=dict)
    """Whether a name is defined as in the starter, where it may have given code that works."""
    called: str = ""
    """The name whose cases are running."""
    origins: dict[int, tuple[Any, Statement]] = field(default_factory=dict)
    """Each function or class with the statement that defined it, by its id."""
    setters: dict[str, Statement] = field(default_factory=dict)
    """The last statement that gave each name a value."""
    bans: Bans = field(default_factory=Bans)
    values: dict[str, Taken] = field(default_factory=dict)
    """Each variable as it was at its question's place, by the name of its check."""
    run_more: Callable[[Source], None] = field(init=False, repr=False)
    """It runs further cells in the module."""

    def record(self, name: str, value: Any, statement: Statement, fault: Fault | None) -> None:
        """Note what a top-level statement did to a name."""
        if fault:
            # Trying out a starter's function fails too, but is no attempt at writing it.
            # Nor does a failed call on a name that is already lacking tell any more of why.
            is_call = name in self.faults and isinstance(statement.node, ast.Expr)
            if statement.fault or statement.defines or not (name in self.stubs or is_call):
                self.faults[name] = self.with_gap(statement, fault)
        elif statement.is_stub:
            self.stubs[name] = value
        elif callable(value):
            self.stubs.pop(name, None)
        self.setters[name] = statement
        if statement.defines and not fault:
            self.faults.pop(name, None)
            self.origins[id(value)] = value, statement

    def with_gap(self, statement: Statement, fault: Fault) -> Fault:
        """It adds the gaps that no exception tells of."""
        if "*" in statement.writes and "FileNotFoundError" in fault.exception:
            return replace(fault, gap=Gap(GapKind.MODULE))  # This is a `%run`.
        return self._with_syntax_gap(fault, statement.location) if statement.fault else fault

    def _with_syntax_gap(self, fault: Fault, place: Location) -> Fault:
        for passage in self.passages.values():
            is_here = (passage.file, passage.cell) == (place.file, place.cell)
            if is_here and is_later_syntax(passage.text, place.line - passage.first_line):
                gap = Gap(GapKind.SYNTAX)
                return replace(fault, reason=f"{fault.reason} {gap_reason(gap)}", gap=gap)
        return fault

    def origin_of(self, name: str) -> Statement | None:
        return self.origins.get(id(vars(self.module).get(name)), (None, None))[1]

    def why_unusable(self, name: str) -> Fault | None:
        found = vars(self.module).get(name)
        if callable(found) and found is not self.stubs.get(name):
            return None
        if name in self.faults:
            return self.faults[name]
        if callable(found):
            return Fault(Outcome.UNTOUCHED, f"{name} is still the starter: write its body.")
        # What came by `import *` is not the student's to rename.
        own, namespace = self.setters.keys() - self.graded, vars(self.module)
        near = near_name(
            name, [one for one in namespace if one in own and callable(namespace[one])]
        )
        advice = f" You define {near}: rename it." if near else ""
        reason = f"No function or class is named {name}.{advice}"
        return Fault(Outcome.MISSING, reason, gap=self._gap_in_star_import())

    def explain(self, error: BaseException, limits: Limits) -> Fault:
        location, function = self.innermost(error)
        if location and (message := syntax_message(error)):
            return self._with_syntax_gap(syntax_fault(message, location), location)
        if isinstance(error, Stuck):
            return Fault(Outcome.TIMEOUT, NEVER_ENDS, location)
        if isinstance(error, TimeIsUp):
            return replace(out_of_time(limits), location=location)
        if isinstance(error, MemoryError):
            return replace(out_of_memory(limits), location=location)
        if isinstance(error, BannedCall):
            reason = f"It uses {error}, which this exercise asks you to do without."
            return Fault(Outcome.BANNED, reason, location)
        if isinstance(error, ValueNeeded):
            # It names no exception, so that it cannot pass for one that was asked for.
            return Fault(Outcome.EXCEPTION, gap_reason(error.gap), location, gap=error.gap)
        if isinstance(error, NotImplementedError) and self.is_untouched.get(self.called):
            reason = f"{self.called} is still the starter: write your part of it."
            return Fault(Outcome.UNTOUCHED, reason, location)
        lacking = error.name if isinstance(error, NameError) else lacking_in_own_module(error)
        lacking = function if isinstance(error, NotImplementedError) else lacking
        if lacking and (lacking in self.faults or lacking in self.stubs):
            cause = self.why_unusable(lacking) or self.faults.get(lacking)
            if cause:
                outcome = Outcome.EXCEPTION if cause.outcome is Outcome.UNTOUCHED else cause.outcome
                need = f"It needs {lacking}, which does not work. "
                reason = need + cause.reason.removeprefix(need)
                return Fault(outcome, reason, cause.location or location, gap=cause.gap)
        bases = tuple(base.__name__ for base in type(error).__mro__[:-1])
        reason = exception_reason(error)
        gap = self._gap_in_star_import() if isinstance(error, NameError) else None
        if gap := gap_in(error) or gap:
            reason = f"{reason} {gap_reason(gap)}"
        return Fault(Outcome.EXCEPTION, reason, location, bases, gap)

    def _gap_in_star_import(self) -> Gap | None:
        """Any name might have come from it."""
        return self.faults["*"].gap if "*" in self.faults else None

    def innermost(self, error: BaseException) -> tuple[Location | None, str]:
        """The author's last line that the error passed through, and the name of its function."""
        for frame, line in reversed(list(traceback.walk_tb(error.__traceback__))):
            code = frame.f_code
            if passage := self.passages.get(code.co_filename):
                # The jump back to a loop's start may have no line, which Python gives as -1.
                return passage.locate(max(line or 0, code.co_firstlineno)), code.co_name
        return None, ""


def out_of_time(limits: Limits) -> Fault:
    return Fault(
        Outcome.TIMEOUT,
        f"It ran past the limit of {limits.cpu_seconds:g} s of CPU time: "
        "it is too slow, or it has a loop that never ends.",
    )


def out_of_memory(limits: Limits) -> Fault:
    return Fault(
        Outcome.MEMORY, f"It needed more than the limit of {limits.memory_mb} MB of memory."
    )
