"""Giving a score its reasons. All that derives from scored cases is kept to `Internals`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from grader.core.checks.check import Verdict
from grader.core.checks.exercise import Exercise
from grader.core.checks.variable import ON_OTHER_DATA
from grader.core.judging.attempts import run_all
from grader.core.judging.diagnosis import Diagnosis, diagnose
from grader.core.judging.marking import Marking, mark
from grader.core.judging.prepared import CaseBatch, PreparedCheck
from grader.core.judging.wording import Failure, failed_example, failed_practice
from grader.core.loading.workspace import out_of_memory, out_of_time
from grader.core.model.grade import CheckResult, Grade
from grader.core.model.outcome import Outcome
from grader.core.model.program import short_name
from grader.core.runner.replies import Observations
from grader.core.runner.runner import Run, Runner
from grader.explaining.inquiry import RETURNS, Answers, Inquirer, Inquiry, verdicts_of
from grader.explaining.internals import internals
from grader.explaining.pictures import pictures
from grader.scoring.score import SavedAttempt, Score


@dataclass(frozen=True)
class _Subject:
    """One check, with the attempt at it that is explained."""

    prepared: PreparedCheck
    attempt: SavedAttempt
    marking: Marking | None
    """It is None if the check passed."""

    @property
    def practice(self) -> list[CaseBatch]:
        """Unscored cases like the hidden ones that fail are run in their place."""
        if not self.marking or not self._answers:
            return []
        like = [group.practice for group in self.marking.failed_groups if group.practice.expected]
        if self.marking.failed_examples:
            # Then they only tell how the answers are wrong, which is not worth any waiting.
            is_worth_it = isinstance(self.prepared.check, Exercise) and not self.is_cut_short
            return like if is_worth_it else []
        # One wait is the price of showing such a case at all.
        like = like[:1] if self.is_cut_short else like
        # The examples meet a rule of form that a group of base cases cannot.
        return [self.prepared.examples] * self.prepared.check.is_watched + like

    @property
    def sketches(self) -> list[CaseBatch]:
        is_worth_it = self._answers and not self.is_cut_short
        return [batch for _, batch in self.prepared.sketches if is_worth_it]

    @property
    def is_cut_short(self) -> bool:
        return bool(self.marking and self.marking.is_cut_short)

    @property
    def _answers(self) -> bool:
        """A function that gives no answer to an example is not asked anything else."""
        examples = self.marking.examples if self.marking else ()
        return all(verdict.outcome in RETURNS for verdict in examples)


def explain(
    runner: Runner, checks: Sequence[PreparedCheck], score: Score, inquirer: Inquirer
) -> Grade:
    """The runner's processes are new, and see no scored case."""
    subjects = [_subject(*pair) for pair in zip(checks, score.attempts, strict=True)]
    requests = [(one.attempt.job, [*one.sketches, *one.practice]) for one in subjects]
    runs = run_all(runner, [request for request in requests if request[1]])
    failing = [one.prepared.name for one in subjects if one.marking]
    results = (
        _explained(
            replace(result, notes=(*subject.attempt.notes, *_on_helpers(subject, failing))),
            subject,
            runs.get(subject.attempt.job) or Run(),
            runner,
            inquirer,
        )
        for result, subject in zip(score.grade.exercises, subjects, strict=True)
    )
    return replace(score.grade, exercises=tuple(results))


def _subject(prepared: PreparedCheck, attempts: Sequence[SavedAttempt]) -> _Subject:
    """At equal points, the attempt that shows the check's own mistake is the more useful."""
    if not attempts[0].observations:
        return _Subject(prepared, attempts[0], None)
    markings = [mark(prepared, tuple(map(Observations, one.observations))) for one in attempts]
    own, with_helpers = diagnose(markings[0]), diagnose(markings[-1])
    at = 0 if own.mistake and with_helpers == own else -1
    return _Subject(prepared, attempts[at], markings[at])


def _on_helpers(subject: _Subject, failing: Sequence[str]) -> list[str]:
    """The student's own run of the case that is shown goes through their own helpers."""
    used = [name for name in failing if name in subject.attempt.definition.uses]
    if not (subject.marking and used) or subject.prepared.check.is_variable:
        return []
    names = " and ".join(map(short_name, used))
    if set(used) <= set(subject.attempt.job.delegated):
        return [f"Fix {names} first. Until then, your own run may give another answer."]
    return [f"It uses {names}, whose fault may be what shows here. Fix that first."]


def _explained(
    result: CheckResult, subject: _Subject, run: Run, runner: Runner, inquirer: Inquirer
) -> CheckResult:
    prepared = subject.prepared
    if not (marking := subject.marking):
        return replace(result, pictures=tuple(pictures(prepared, run, None)))
    practice = tuple((batch, run.observations[batch.task]) for batch in subject.practice)
    first, inquiry = next(iter(marking.failed_examples), _smallest(prepared, practice)), Inquiry()
    if first and not subject.is_cut_short:
        answers = {prepared.examples: marking.observations[0], **dict(practice)}
        inquiry = inquirer.inquire(runner, subject.attempt.job, marking, (*answers.items(),), first)
    diagnosis, shown = diagnose(marking), inquiry.simpler or first
    outcome, failure = _failure(result.outcome, subject, marking, diagnosis, shown)
    evidence = failure.evidence
    if evidence and inquiry.calls is not None:
        evidence = replace(evidence, call=inquiry.calls)
    return replace(
        result,
        outcome=outcome,
        reason=failure.reason,
        mistake=diagnosis.mistake,
        hint=failure.hint,
        location=failure.location,
        evidence=evidence,
        internals=internals(marking),
        pictures=tuple(pictures(prepared, run, shown)),
        relation="" if diagnosis.is_a_relation else inquiry.relation,
        groups=marking.by_group,
    )


def _failure(
    outcome: Outcome,
    subject: _Subject,
    marking: Marking,
    diagnosis: Diagnosis,
    shown: Verdict | None,
) -> tuple[Outcome, Failure]:
    prepared, own, hint = subject.prepared, subject.attempt.definition, diagnosis.hint
    for at, verdict in enumerate(marking.examples):
        if verdict is shown:
            return verdict.outcome, failed_example(marking, at, own, hint)
        if verdict.fault and shown:
            title = f"It fails example {at + 1}, and this simpler case too"
            return shown.outcome, failed_practice(prepared, shown, own, hint, title)
    if prepared.check.is_variable and prepared.check.has_one_answer:
        return Outcome.WRONG, Failure(ON_OTHER_DATA, hint, None, None)
    kinds = "; ".join(one.group.description.rstrip(".") for one in marking.failed_groups)
    reason = f"It passes the examples, but fails hidden cases ({kinds})."
    reason = reason if marking.examples else "It fails this hidden test."
    if shown:
        failure = failed_practice(prepared, shown, own, hint)
        reason = f"{reason} On one like them: {failure.reason}"
        return shown.outcome, replace(failure, reason=reason)
    for fault in (out_of_time(prepared.check.limits), out_of_memory(prepared.check.limits)):
        reason += f" {fault.reason}" * (outcome is fault.outcome)
    return outcome, Failure(reason, hint, None, None)


def _smallest(prepared: PreparedCheck, practice: Answers) -> Verdict | None:
    failures = (one for one in verdicts_of(prepared, practice) if one.fault and one.was_reached)
    return min(failures, key=lambda verdict: verdict.case.size, default=None)
