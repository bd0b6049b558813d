"""A check made ready for grading: its cases, with what the reference did on them."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from functools import cached_property

from grader.core.checks.check import Check, Function, Group, Sketch
from grader.core.model.case import Case
from grader.core.model.limits import MB
from grader.core.model.observation import Observation
from grader.core.model.program import FILES
from grader.core.runner.protocol import Request
from grader.core.runner.replies import Observations
from grader.core.runner.runner import Task


@dataclass(eq=False)
class CaseBatch:
    """Cases that are sent together."""

    cases: Sequence[Case]
    task: Task
    expected: Sequence[Observation] = ()
    mistaken: Mapping[str, Sequence[Observation]] = field(default_factory=dict)
    """What each known mistake does."""
    size: int = 0
    """The bytes that the reference's observations take."""

    @classmethod
    def of(
        cls,
        check: Check,
        cases: Sequence[Case],
        *,
        is_scored: bool = False,
        driver: Function | None = None,
        groups: Sequence[range] = (),
    ) -> "CaseBatch":
        # Each use has its own copy, so that changing an argument in place spoils no other.
        arguments = [
            (tuple(map(deepcopy, case.args)), {k: deepcopy(v) for k, v in case.kwargs.items()})
            for case in cases
        ]
        files = list(map(check.variant_of, cases))
        for _, keywords in arguments if any(files) else ():
            keywords.pop(FILES, None)
        action = check.action(is_scored=is_scored, driver=driver)
        request = Request(action, arguments, tuple(check.banned))
        alone = (request._replace(cases=[one]) for one in arguments if check.is_isolated)
        apart = tuple(one.pickled() for one in alone)
        each = (request._replace(cases=[one]).pickled() for one in arguments)
        variants = tuple(zip(files, each, strict=True)) if any(files) else ()
        names = tuple(dict.fromkeys(check.names(cases)))
        starts = tuple(span.start for span in groups if span and span.start)
        # A student may be shown any unscored case, so a hang must fall on the very one that hung.
        breaks = frozenset(starts if is_scored else range(1, len(cases)))
        whole = request._replace(breaks=breaks).pickled()
        task = Task(check.name, whole, is_scored, apart, variants, names=names, group_starts=starts)
        return cls(cases, task)

    def is_outsize(self, observations: Observations) -> bool:
        """Such a reply is not right, and reading it would cost the grader time and memory."""
        return len(observations.encoded) > MB + 50 * self.size


@dataclass(frozen=True)
class ScoredGroup:
    """A group of hidden cases, with the unscored ones that stand in for it in feedback."""

    group: Group
    span: range
    """Where its cases are among the hidden ones."""
    practice: CaseBatch
    is_voided: bool = False


@dataclass(eq=False)
class PreparedCheck:
    """In a handout it has only the examples."""

    check: Check
    parameters: tuple[str, ...]
    examples: CaseBatch
    hints: Mapping[str, str]
    """The hint of each known mistake."""
    hidden: CaseBatch | None = None
    groups: Sequence[ScoredGroup] = ()
    sketches: Sequence[tuple[Sketch, CaseBatch]] = ()
    stub: str = ""
    """The digest of its class in the starter, if that cannot be a right answer."""

    @property
    def name(self) -> str:
        return self.check.name

    @cached_property
    def names(self) -> tuple[str, ...]:
        """What must be loaded for any of its cases."""
        batches = (*self.batches, *(group.practice for group in self.groups))
        return self.check.names([case for batch in batches for case in batch.cases])

    def public(self) -> "PreparedCheck":
        """Its examples alone, as they are judged where students see the verdict at once."""
        check, examples = self.check.public(), self.examples
        if check is self.check:
            return PreparedCheck(check, self.parameters, examples, self.hints, stub=self.stub)
        expected = list(map(check.expectation, examples.cases, examples.expected))
        # Even the size of the expected value would tell something of it.
        room = check.limits.output_mb * MB
        return PreparedCheck(
            check, (), CaseBatch(examples.cases, examples.task, expected, size=room), {}
        )

    @cached_property
    def case_names(self) -> tuple[str, ...]:
        """The names of the hidden cases."""
        return tuple(f"{g.group.name} #{n + 1}" for g in self.groups for n in range(len(g.span)))

    @property
    def batches(self) -> list[CaseBatch]:
        """Those that decide the points."""
        return [self.examples, self.hidden] if self.hidden else [self.examples]
