"""One graded thing. A new kind of question subclasses `Check` and fills in its five methods.

The other hooks have defaults that suit a function.
"""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from contextvars import ContextVar
from dataclasses import KW_ONLY, dataclass, field
from itertools import count
from types import ModuleType
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeVar

from grader.core.model.case import Case
from grader.core.model.grade import Evidence
from grader.core.model.limits import Limits
from grader.core.model.observation import Fault, Observation
from grader.core.model.outcome import Outcome
from grader.core.model.outline import CheckInfo, Finder
from grader.core.model.picture import Plot, Strip
from grader.core.model.program import Files
from grader.core.runner.protocol import Action
from grader.core.values.compare import Tolerance, difference

if TYPE_CHECKING:
    from numpy.random import Generator

Function = Callable[..., Any]
F = TypeVar("F", bound=Function)
Draw = Callable[["Generator"], Case | Iterable[Case] | None]
Figure = Plot | Sequence[Strip]
next_serial = count().__next__
lines_of_checks = ContextVar[dict[str, int]]("lines_of_checks")
"""Whoever sets this learns the name and the line of each check that is made."""


@dataclass(frozen=True)
class Verdict:
    """How one case went."""

    case: Case
    expected: Observation
    observed: Observation
    fault: Fault | None
    """It is None if the observation is right."""
    was_reached: bool = True
    """It is false if an earlier case ended the run."""

    @property
    def outcome(self) -> Outcome:
        return self.fault.outcome if self.fault else Outcome.PASSED


@dataclass(frozen=True)
class Trial:
    """A verdict, as a mistake's `sign` sees it."""

    case: Case
    outcome: Outcome
    answer: Any = None
    """What was returned, if the outcome is `passed` or `wrong`."""
    expected: Any = None


@dataclass(frozen=True)
class Group:
    """Hidden cases that earn their share of the points together, or not at all."""

    draw: Draw
    count: int
    also: Sequence[Case]
    weight: float

    @property
    def name(self) -> str:
        return self.draw.__name__

    @property
    def description(self) -> str:
        """Students read this when they fail the group."""
        name = self.name.replace("_", " ").replace("<lambda>", "other inputs")
        return " ".join((inspect.getdoc(self.draw) or name).split())


@dataclass(frozen=True)
class Mistake:
    function: Function
    hint: str
    sign: Callable[[Sequence[Trial]], bool] | None

    @property
    def name(self) -> str:
        return self.function.__name__


@dataclass(frozen=True)
class Sketch:
    """How to draw a picture from a student's answers to some public cases."""

    title: str
    cases: Sequence[Case]
    draw: Callable[..., Figure]
    driver: Function | None

    @property
    def takes_case(self) -> bool:
        """Such a function can draw any case of its check, and so the one that fails."""
        return "case" in inspect.signature(self.draw).parameters


@dataclass(eq=False)
class Check(ABC):
    name: str
    _: KW_ONLY
    points: float = 1
    examples: Sequence[Case] = ()
    returns: Sequence[str] = ()
    """Names for the parts of a tuple, so that feedback says `b` and not `result[1]`."""
    builds_on: Sequence["Check"] = ()
    """Earlier checks whose faults should not be paid for again here."""
    tolerance: Tolerance = field(default_factory=Tolerance)
    banned: Sequence[str] = ()
    """Dotted names that the student may not use: `numpy.linalg.pinv`, `sorted`, `list.sort`."""
    limits: Limits = field(default_factory=Limits)

    groups: list[Group] = field(default_factory=list, init=False)
    mistakes: list[Mistake] = field(default_factory=list, init=False)
    sketches: list[Sketch] = field(default_factory=list, init=False)
    line: int = field(default=0, init=False)
    serial: int = field(default_factory=next_serial, init=False)

    takes_cases: ClassVar[bool] = True
    """If not, the author writes no examples, and the check has one case without inputs."""
    needs_process: ClassVar[bool] = False
    """The reference must be run as a student's program is, even if importing it would be safe."""
    is_isolated: ClassVar[bool] = False
    """Each case gets a process and a folder of its own, in which nothing has been loaded."""
    is_variable: ClassVar[bool] = False
    """Its one value is read while the top level runs, and no second try may replace it."""

    @abstractmethod
    def parameters(self, reference: ModuleType) -> tuple[str, ...]:
        """The names of a case's inputs. A `ValueError` says why the reference does not fit.

        The module may hold only the reference's names and signatures.
        """

    @abstractmethod
    def action(self, *, is_scored: bool, driver: Function | None = None) -> Action:
        """What the program's process is to do with each case. A picture may bring a driver."""

    @abstractmethod
    def expectation(self, case: Case, reference: Observation) -> Observation:
        """What counts of the reference's observation. A `ValueError` says why it will not do."""

    @abstractmethod
    def fault_in(self, case: Case, expected: Observation, observed: Observation) -> Fault | None:
        """Why the observation is wrong, or None if it is right."""

    @abstractmethod
    def evidence(self, verdict: Verdict, parameters: Sequence[str], title: str) -> Evidence:
        """A failing case, laid out for the student."""

    def share(self, verdicts: Sequence[Verdict]) -> float | None:
        """The part of its points that these earn. With None, its groups decide."""
        return None

    @property
    def runs_under_pytest(self) -> bool:
        """Whether the handout has a file in which plain pytest finds it."""
        return False

    @property
    def has_one_answer(self) -> bool:
        """Where many answers are right, the reference's is shown to nobody."""
        return True

    @property
    def can_be_stood_in_for(self) -> bool:
        """Whether the reference can answer in its place, for follow-through credit."""
        return False

    def names(self, cases: Sequence[Case] = ()) -> tuple[str, ...]:
        """The top-level names that must be loaded for it, and for these cases."""
        return (self.name,)

    @property
    def knows_its_names(self) -> bool:
        """Whether its cases can use no other name than those."""
        return True

    @property
    def is_watched(self) -> bool:
        """Whether the program's calls must be looked at."""
        return bool(self.banned)

    @property
    def options(self) -> tuple[object, ...]:
        """The kind's own settings, on which a kept grade depends."""
        return ()

    @property
    def module(self) -> str:
        """The dotted name of its file in a tree. It is empty for the entry point."""
        return self.name.rpartition(".")[0]

    @property
    def entry(self) -> str:
        """The file of a tree that must run as the main program for it, if any must."""
        return ""

    @property
    def starter(self) -> str | None:
        """Its part of the starter. None stands for the reference's definition without its body."""
        return None

    @property
    def finder(self) -> Finder | None:
        """It tells whether a file holds an answer. With None, a definition of the name is one."""
        return None

    def is_changed_by(self, name: str) -> bool:
        """Whether a mutant of this top-level name, in the check's own file, is likely to fail it.

        The name is empty for a statement that binds none, which is mutated only if a check asks.
        """
        return name == self.name.rpartition(".")[2]

    def agrees(self, known: Any, answer: Any) -> bool:
        """Whether an answer is the one that a known mistake gave."""
        return not difference(known, answer, self.tolerance)

    def is_plain_call(self, case: Case) -> bool:
        """Whether the case is one call of the named function, observed by its result alone."""
        return False

    def pasted(self, case: Case) -> str:
        """The case as code that a student can paste under their own, if it can be written so."""
        return ""

    def public(self) -> Self:
        """The check as it judges the examples where students may see the verdict at once."""
        return self

    def variant_of(self, case: Case) -> Files:
        """The files that replace the assignment's own while this case runs."""
        return ()

    def info(self, cases: tuple[str, ...] = ()) -> CheckInfo:
        return CheckInfo(self.name, self.points, cases, self.module, self.finder)

    def __post_init__(self) -> None:
        self.line = authors_line(self.name)
        if not self.points > 0:
            raise ValueError("points must be above 0")
        if not self.takes_cases and not self.examples:
            self.examples = [Case()]
        if not self.examples or not _all_are(Case, self.examples):
            raise TypeError("examples must be a list of at least one Case(...)")
        if not _all_are(Check, self.builds_on):
            raise TypeError("builds_on must be a list of earlier Exercise objects")
        if not _all_are(str, self.banned) or not _all_are(str, self.returns):
            raise TypeError("banned and returns must be lists of names")
        if not isinstance(self.tolerance, Tolerance):
            raise TypeError("tolerance must be a Tolerance(relative=..., absolute=...)")
        if not isinstance(self.limits, Limits):
            raise TypeError("limits must be a Limits(...)")

    def hidden(
        self, *, count: int = 4, also: Sequence[Case] = (), weight: float = 1
    ) -> Callable[[F], F]:
        """Add a group: `count` draws of `function(rng)`, and the fixed cases in `also`.

        A draw gives a case, several cases, or None to be drawn again.
        """
        if count < 1 or not weight > 0 or not _all_are(Case, also):
            raise ValueError("count and weight must be above 0, and also a list of Case(...)")
        return _collector(self.groups, lambda draw: Group(draw, count, also, weight))

    def mistake(
        self, hint: str, *, sign: Callable[[Sequence[Trial]], bool] | None = None
    ) -> Callable[[F], F]:
        """Add a wrong implementation. Students whose answers match it get the hint.

        Where its answers vary or never come, `sign(trials)` recognises it instead.
        """
        if not isinstance(hint, str):
            raise TypeError('a mistake needs a hint: @exercise.mistake("...")')
        return _collector(self.mistakes, lambda function: Mistake(function, hint, sign))

    def picture(self, title: str, *cases: Case, driver: Function | None = None) -> Callable[[F], F]:
        """Add a picture: `function(*answers)` draws the student's answers to public cases.

        A `function(answer, case)` takes one case, and draws the failing one where there is one.
        """
        if not cases or not _all_are(Case, cases):
            raise TypeError("a picture needs a title and at least one Case(...)")
        return _collector(self.sketches, lambda draw: Sketch(title, cases, draw, driver))


def authors_line(name: str) -> int:
    """The line at which the check that calls this is being made."""
    frame = inspect.currentframe()
    while frame and frame.f_code.co_name in ("authors_line", "__post_init__", "__init__"):
        frame = frame.f_back
    line = frame.f_lineno if frame else 0
    lines_of_checks.get({})[str(name)] = line
    return line


def checks_in(module: ModuleType) -> list[Check]:
    return made_in(module, Check)


def made_in(module: ModuleType, kind: Any) -> list[Any]:
    """Those of a kind that the module names or keeps in containers, as they were made."""
    found, seen, waiting = set(), set(), [*vars(module).values()]
    while waiting:
        if isinstance(value := waiting.pop(), kind):
            found.add(value)
        elif isinstance(value, list | tuple | set | dict) and id(value) not in seen:
            seen.add(id(value))
            waiting += [*value, *value.values()] if isinstance(value, dict) else value
    return sorted(found, key=lambda one: one.serial)


def _all_are(kind: type, items: object) -> bool:
    return isinstance(items, list | tuple) and all(isinstance(item, kind) for item in items)


def _collector(items: list[Any], make: Callable[[Any], object]) -> Callable[[F], F]:
    def collect(function: F) -> F:
        items.append(make(function))
        return function

    return collect
