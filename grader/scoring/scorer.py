"""Scoring one submission: each of its programs, in the load mode that suits it best."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial

from grader.core.errors import GraderError, Unreadable
from grader.core.judging.attempts import Attempt, Attempts, in_best_mode, jobs_for
from grader.core.judging.marking import Marking
from grader.core.judging.prepared import PreparedCheck
from grader.core.judging.wording import remarks
from grader.core.model.grade import CheckResult, Grade
from grader.core.model.job import Job
from grader.core.model.outcome import Outcome, Status
from grader.core.model.program import Program
from grader.core.reading.data_paths import beside_given
from grader.core.reading.submission_files import Candidate, SubmissionFiles
from grader.core.runner.process import Launcher, SandboxFault
from grader.core.runner.real_packages import RealPackagesRunner
from grader.core.runner.runner import ProcessRunner
from grader.scoring.doubts import between_files, hidden_gap_notes, in_program
from grader.scoring.endless import ImpatientRunner
from grader.scoring.follow_through import follow_through, of_helpers
from grader.scoring.oracle import ReferenceOracle, helpers_order
from grader.scoring.score import SavedAttempt, Score
from grader.scoring.variables import (
    between_values,
    blind_total,
    of_borrowing,
    of_columns,
    of_own_data,
    of_places,
    of_slowness,
)

_MOST_TRIES = 5


class Scorer:
    """Any number of threads may use it at once."""

    def __init__(
        self, launcher: Launcher, checks: Sequence[PreparedCheck], reference: Program
    ) -> None:
        self._launcher, self._given, self._jobs = launcher, reference.given, jobs_for(checks)
        self._reference = helpers_order(reference, [one.check for one in checks])
        self._checks = {one.name: one for one in checks}
        self._memory: dict[bytes, tuple[float, bytes]] = {}

    @contextmanager
    def runner(self, program: Program) -> Iterator[ProcessRunner]:
        with self._oracle() as oracle:
            yield RealPackagesRunner(self._launcher, beside_given(program, self._given), oracle)

    def _oracle(self) -> closing[ReferenceOracle]:
        return closing(ReferenceOracle(self._launcher, self._reference, self._memory))

    def score(self, files: SubmissionFiles) -> Score:
        """Each candidate is scored whole, and the best one counts.

        A variable's value has no say in that, or several files would be several guesses.
        """
        tried: dict[str, Attempts] = {}
        scores = [retried(partial(self._score, one, tried)) for one in files.candidates]
        for score in scores:
            if score.grade.status is Status.GRADER_ERROR:
                return score
        totals = [
            blind_total(tried[one.path]) if one.path in tried else None for one in files.candidates
        ]
        best = max(range(len(scores)), key=lambda at: (totals[at] is not None, totals[at]))
        grade = scores[best].grade
        differing = [*between_values(tried, files.candidates[best].path)] if len(tried) > 1 else []
        is_told = bool(differing) and len(set(totals)) == 1
        notes, doubts = between_files(
            files, [score.grade for score in scores], best, is_told=is_told
        )
        grade = replace(
            grade,
            notes=(*notes, *grade.notes),
            doubts=(*differing, *doubts, *grade.doubts),
            repeatable=all(score.grade.repeatable for score in scores),
        )
        return Score(grade, best, scores[best].attempts)

    def _score(self, candidate: Candidate, tried: dict[str, Attempts]) -> Score:
        program = candidate.program
        with self._oracle() as oracle:
            whole = beside_given(program, self._given)
            runner = ImpatientRunner(self._launcher, whole, oracle, self._checks)
            attempts = in_best_mode(runner, self._jobs, partial(follow_through, runner))
        tried[candidate.path] = attempts
        grade = Grade(
            Status.GRADED,
            exercises=tuple(_result(one.marking) for one in attempts.values()),
            notes=(*_notes(attempts, self._jobs), *hidden_gap_notes(attempts)),
            repeatable=runner.repeatable,
            doubts=(
                *in_program(attempts, program),
                *of_places(attempts, program),
                *of_borrowing(attempts, program),
                *of_own_data(attempts, whole),
                *of_slowness(attempts, program),
                *of_columns(attempts, program),
                *of_helpers(attempts),
            ),
        )
        pairs = (filter(None, (one, one.with_helpers)) for one in attempts.values())
        return Score(grade, attempts=tuple(tuple(map(_saved, pair)) for pair in pairs))


def retried(run: Callable[[], Score]) -> Score:
    """Whatever goes wrong gives a grade without a score, and never a zero."""
    for _ in range(_MOST_TRIES):
        try:
            return run()
        except Unreadable as error:
            return Score(Grade(Status.UNREADABLE, str(error), repeatable=False))
        except SandboxFault as error:
            reason = str(error)
        except Exception as error:
            reason = str(error) if isinstance(error, GraderError) else f"{error!r}"
            break
    return Score(Grade(Status.GRADER_ERROR, reason, repeatable=False))


def _result(marking: Marking) -> CheckResult:
    check = marking.prepared.check
    return CheckResult(check.name, _outcome(marking), marking.points, float(check.points))


def _outcome(marking: Marking) -> Outcome:
    """Little is told of a scored case, since even the kind of error could spell out its input."""
    if marking.failed_examples:
        return marking.failed_examples[0].outcome
    first = next((one.outcome for one in marking.hidden if one.fault), Outcome.PASSED)
    return first if first in (Outcome.PASSED, Outcome.TIMEOUT, Outcome.MEMORY) else Outcome.WRONG


def _notes(attempts: Attempts, first: Mapping[PreparedCheck, Job]) -> tuple[str, ...]:
    notes = [note for one in attempts.values() for note in one.report.notes]
    changed = (one for one in attempts.values() if one.job.mode is not first[one.prepared].mode)
    modes = dict.fromkeys(one.job.mode for one in changed)
    return (*dict.fromkeys(notes), *(f"Graded with {mode}, which did better." for mode in modes))


def _saved(attempt: Attempt) -> SavedAttempt:
    marking, notes = attempt.marking, remarks(attempt.marking, attempt.definition)
    if helpers := " and ".join(attempt.job.delegated):
        notes.insert(
            0,
            f"Follow-through credit: this was graded with a correct {helpers} in place of yours, "
            "so that one fault costs points once.",
        )
    observations = () if marking.passed else tuple(one.encoded for one in marking.observations)
    return SavedAttempt(attempt.job, attempt.definition, observations, tuple(notes))
