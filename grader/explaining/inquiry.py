"""Looking into a failure on unscored cases: a simpler case, and how the answers are wrong."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from grader.core.checks.check import Check, Verdict
from grader.core.errors import CheckFault
from grader.core.judging.marking import MOST_REMEMBERED, Marking, any_cut_short, is_small, judged
from grader.core.judging.prepared import CaseBatch, PreparedCheck
from grader.core.judging.relations import relation
from grader.core.model.job import Job
from grader.core.model.observation import Observation
from grader.core.model.outcome import Outcome
from grader.core.runner.replies import Observations
from grader.core.runner.runner import Runner
from grader.explaining.habits import REMEMBERS, Habits
from grader.explaining.internals import internals
from grader.explaining.reference import Reference
from grader.explaining.shrinking import Shrinker, effort, fails_like

RETURNS = (Outcome.PASSED, Outcome.WRONG, Outcome.EXCEPTION)
"""After any other outcome, there is no answer to look into."""
_MOST_EARLIER = 2
_SMALL_EXAMPLE = 4
"""An example of so few numbers or letters is kept, since the student already knows it."""

Answers = tuple[tuple[CaseBatch, Observations], ...]


class Inquiry(NamedTuple):
    simpler: Verdict | None = None
    """It failed when it was the only case of a new process, so a pasted call shows it too."""
    relation: str = ""
    calls: str | None = None
    """Where a failure needs earlier calls, this is pasted in place of the one call."""


class Inquirer:
    """One serves a whole class, on any number of threads. Right work never reaches it."""

    def __init__(
        self, checks: Sequence[PreparedCheck], reference: Reference, seed: str, code: Iterable[Path]
    ) -> None:
        """`code` are the folders that hold the generators."""
        self._shrinker = Shrinker(checks, reference, seed, map(str, code))
        self._habits = Habits(reference)
        self._remembered = lru_cache(MOST_REMEMBERED)(self._relation)

    def inquire(
        self, runner: Runner, job: Job, marking: Marking, answers: Answers, first: Verdict
    ) -> Inquiry:
        """`answers` are to unscored cases, and `first` is the failure that would else be shown."""
        prepared, check = marking.prepared, marking.prepared.check
        is_answered = first.outcome in RETURNS and not any_cut_short(verdicts_of(prepared, answers))
        if not is_answered or check.is_variable:
            return Inquiry()
        batch = next(batch for batch, _ in answers if first.case in batch.cases)
        if unsteady := self._habits.unsteadiness(runner, job, check, batch, first):
            calls = (
                _calls_that_show(runner, job, check, batch, first)
                if unsteady == REMEMBERS
                else None
            )
            return Inquiry(relation=unsteady, calls=calls)
        relate = self._remembered if is_small(*(one for _, one in answers)) else self._relation
        is_small_example = batch is prepared.examples and effort(first.case).items <= _SMALL_EXAMPLE
        try:
            simpler = None if is_small_example else self._simpler(runner, job, marking, first)
            return Inquiry(simpler, relate(prepared, answers))
        except CheckFault:
            # The author's own check cannot cope with a case that grading never makes.
            return Inquiry()

    def _simpler(
        self, runner: Runner, job: Job, marking: Marking, first: Verdict
    ) -> Verdict | None:
        prepared = marking.prepared
        groups = [one.group for one in marking.failed_groups]
        if not groups:
            return None
        inside = internals(marking)
        fingerprint = inside.fingerprint or inside.failed_cases
        if not (batch := self._shrinker.shrink(runner, job, prepared, groups, first, fingerprint)):
            return None
        observations = runner.run(job, [batch.task]).observations[batch.task]
        (verdict,) = judged(prepared.check, batch, observations)
        return verdict if fails_like(verdict, first) else None

    def _relation(self, prepared: PreparedCheck, answers: Answers) -> str:
        verdicts = verdicts_of(prepared, answers)
        return self._habits.miscount(prepared, verdicts) or relation(prepared, verdicts)


def _calls_that_show(
    runner: Runner, job: Job, check: Check, batch: CaseBatch, first: Verdict
) -> str:
    """The fewest calls whose last one fails in a new process. It is empty if none are found."""
    at = batch.cases.index(first.case)
    for order in [at], range(max(at - _MOST_EARLIER, 0), at + 1), [at, at]:
        cases = [batch.cases[one] for one in order]
        task = CaseBatch.of(check, cases).task
        *_, last = Observation(), *runner.run(job, [task]).observations[task]
        if check.fault_in(first.case, first.expected, last):
            calls = list(map(check.pasted, cases))
            return "\n".join(calls) * all(calls)
    return ""


def verdicts_of(prepared: PreparedCheck, answers: Answers) -> Sequence[Verdict]:
    return [verdict for pair in answers for verdict in judged(prepared.check, *pair)]
