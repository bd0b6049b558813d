"""From a check's observations to its verdicts and its points."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from grader.core.checks.check import Check, Verdict
from grader.core.judging.prepared import CaseBatch, PreparedCheck, ScoredGroup
from grader.core.model.grade import GroupResult
from grader.core.model.limits import MB
from grader.core.model.observation import Fault, Observation
from grader.core.model.outcome import CUT_SHORT, Outcome
from grader.core.runner.replies import GARBLED, Observations

# Most of a class gives the very same replies. Only a few large ones are worth their room.
MOST_REMEMBERED = 600
_LARGEST_REMEMBERED = 40_000
_MOST_LARGE = 12
_FAILED_EXAMPLE = "A failed example costs as much as the smallest group."
_OUTSIZE = Fault(Outcome.WRONG, "The results are far larger than they should be.")


@dataclass(frozen=True, eq=False)
class Marking:
    prepared: PreparedCheck
    observations: tuple[Observations, ...]
    examples: Sequence[Verdict]
    hidden: Sequence[Verdict]

    @cached_property
    def failed_examples(self) -> list[Verdict]:
        return [verdict for verdict in self.examples if verdict.fault]

    @cached_property
    def failed_groups(self) -> list[ScoredGroup]:
        groups = self.prepared.groups
        return [group for group in groups if any(self.hidden[at].fault for at in group.span)]

    @cached_property
    def passed(self) -> bool:
        return not self.failed_examples and not self.failed_groups

    @cached_property
    def is_cut_short(self) -> bool:
        """Scored cases count too, so this may only decide which unscored cases are run."""
        return any_cut_short(self.verdicts)

    @cached_property
    def points(self) -> float:
        if (share := self.prepared.check.share(self.verdicts)) is not None:
            return round(self.prepared.check.points * share, 4)
        if self.prepared.check.is_variable and not self.passed:
            # A typed-in number may happen to suit one variant.
            return 0.0
        weights = [one.group.weight for one in self.prepared.groups] or [1]
        lost = sum(one.group.weight for one in self.failed_groups)
        groups = self.prepared.groups
        all_voided = groups and all(one.is_voided for one in groups)
        if self.failed_examples and not lost and not all_voided:
            # Examples earn nothing, since their answers are known. But full marks means right.
            lost = min(weights)
        return round(self.prepared.check.points * (1 - lost / sum(weights)), 4) + 0.0

    @cached_property
    def by_group(self) -> tuple[GroupResult, ...]:
        """These add up to the points, but for rounding."""
        if self.prepared.check.is_variable:
            # It earns all of its points or none, and no page tells how each variant went.
            return ()
        groups, results = self.prepared.groups, []
        for one in groups:
            share = one.group.weight / sum(other.group.weight for other in groups)
            most = round(self.prepared.check.points * share, 4)
            earned = 0.0 if one in self.failed_groups else most
            results.append(GroupResult(one.group.description, earned, most, one.is_voided))
        if results and not self.failed_groups and self.points < self.prepared.check.points:
            lost = round(self.points - self.prepared.check.points, 4)
            results.append(GroupResult(_FAILED_EXAMPLE, lost, 0.0))
        return tuple(results)

    @property
    def verdicts(self) -> list[Verdict]:
        return [*self.examples, *self.hidden]


def mark(prepared: PreparedCheck, observations: tuple[Observations, ...]) -> Marking:
    """The observations are those of `prepared.batches`."""
    size = sum(len(one.encoded) for one in observations)
    return next((one for most, one in _MEMORIES if size <= most), _mark)(prepared, observations)


def judged(check: Check, batch: CaseBatch, observations: Observations) -> Sequence[Verdict]:
    """There is a verdict for each case, whatever the process sent."""
    judge = _remembered_verdicts if is_small(observations) else _verdicts
    return judge(check, batch, observations)


def any_cut_short(verdicts: Iterable[Verdict]) -> bool:
    """Whether a call hit a limit or ended its process. Another like it may cost as much again."""
    return any(verdict.outcome in CUT_SHORT for verdict in verdicts)


def is_small(*several: Observations) -> bool:
    return sum(len(one.encoded) for one in several) <= _LARGEST_REMEMBERED


def _mark(prepared: PreparedCheck, observations: tuple[Observations, ...]) -> Marking:
    pairs = zip(prepared.batches, observations, strict=True)
    examples, *hidden = (judged(prepared.check, *pair) for pair in pairs)
    return Marking(prepared, observations, examples, hidden[0] if hidden else ())


def _verdicts(check: Check, batch: CaseBatch, observations: Observations) -> list[Verdict]:
    seen = [Observation(fault=_OUTSIZE)] if batch.is_outsize(observations) else list(observations)
    lacking = len(batch.cases) - len(seen)
    if lacking < 0 or not seen or (lacking and not seen[-1].fault):
        seen = [Observation(fault=GARBLED)]
    found = [
        Verdict(case, expected, observed, check.fault_in(case, expected, observed))
        for case, expected, observed in zip(batch.cases, batch.expected, seen, strict=False)
    ]
    last = seen[-1]
    unreached = zip(batch.cases[len(found) :], batch.expected[len(found) :], strict=True)
    return found + [Verdict(*pair, last, last.fault, was_reached=False) for pair in unreached]


_MEMORIES = (
    (_LARGEST_REMEMBERED, lru_cache(MOST_REMEMBERED)(_mark)),
    (MB // 2, lru_cache(_MOST_LARGE)(_mark)),
)
_remembered_verdicts = lru_cache(MOST_REMEMBERED)(_verdicts)
