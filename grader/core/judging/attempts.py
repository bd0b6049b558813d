"""Running a program against its checks. The batch and the self-check both start here."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from grader.core.checks.check import Check
from grader.core.judging.marking import Marking, mark
from grader.core.judging.prepared import CaseBatch, PreparedCheck
from grader.core.model.job import Job, LoadMode
from grader.core.model.observation import Definition, GapKind, LoadReport
from grader.core.model.outcome import Outcome
from grader.core.runner.runner import Run, Runner, Task


@dataclass(frozen=True)
class Attempt:
    """How one check went under one job."""

    marking: Marking
    job: Job
    report: LoadReport
    with_helpers: "Attempt | None" = None
    """An attempt with right helpers that earned the same."""
    is_too_much_for_helpers: bool = False
    """Only with right helpers did it hit a limit, and calling those costs more than its own."""

    @property
    def prepared(self) -> PreparedCheck:
        return self.marking.prepared

    @property
    def definition(self) -> Definition:
        return self.report.definitions.get(self.prepared.name) or Definition()

    @property
    def modes(self) -> set[LoadMode]:
        """Those in which it could do better."""
        if not self.prepared.check.knows_its_names:
            return set(self.report.modes)
        return {mode for one in self._definitions for mode in one.modes}

    @property
    def uses(self) -> set[str]:
        """The graded names that its cases may reach."""
        return {name for one in self._definitions for name in one.uses}

    @property
    def _definitions(self) -> list[Definition]:
        named = map(self.report.definitions.get, self.prepared.names)
        return [self.definition, *filter(None, named)]

    @property
    def value(self) -> bytes | None:
        """A variable's encoded value, if it has one."""
        has_value = self.prepared.check.is_variable and not self.marking.examples[0].observed.fault
        return self.marking.observations[0].encoded if has_value else None


Attempts = Mapping[str, Attempt]
"""One for each check, by its name."""


def jobs_for(checks: Sequence[PreparedCheck]) -> dict[PreparedCheck, Job]:
    """Each names all the checks of its entry point, so that the same code runs whichever of them
    are asked about."""
    jobs = {}
    for entry in dict.fromkeys(one.check.entry for one in checks):
        own = [one for one in checks if one.check.entry == entry]
        has_helpers = any(one.check.builds_on for one in own)
        loaded = [one for one in checks if one in own or (has_helpers and not one.check.entry)]
        graded, mode = names_to_load(loaded), first_mode(one.check for one in own)
        watched = any(one.check.is_watched for one in own)
        stubs = tuple(one.stub for one in loaded if one.stub)
        for one in own:
            jobs[one] = Job(graded, one.check.limits, mode, watched, stubs=stubs, entry=entry)
    return {one: jobs[one] for one in checks}


def first_mode(checks: Iterable[Check]) -> LoadMode:
    """Any statement may have a say in a variable, as `seed(0)` or `clean(frame)` does."""
    return LoadMode.WHOLE if any(check.is_variable for check in checks) else LoadMode.NEEDED


def graded_names(checks: Iterable[Check]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for check in checks for name in check.names()))


def names_to_load(checks: Iterable[PreparedCheck]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for prepared in checks for name in prepared.names))


def attempt(runner: Runner, jobs: Mapping[PreparedCheck, Job]) -> Attempts:
    runs = run_all(runner, [(job, one.batches) for one, job in jobs.items()])
    attempts = {}
    for prepared, job in jobs.items():
        observations = tuple(runs[job].observations[batch.task] for batch in prepared.batches)
        attempts[prepared.name] = Attempt(mark(prepared, observations), job, runs[job].report)
    return attempts


def run_all(runner: Runner, requests: Sequence[tuple[Job, Sequence[CaseBatch]]]) -> dict[Job, Run]:
    shared: dict[Job, list[Task]] = {}
    for job, batches in requests:
        shared.setdefault(job, []).extend(batch.task for batch in batches)
    return {job: runner.run(job, tasks) for job, tasks in shared.items()}


def in_best_mode(
    runner: Runner,
    jobs: Mapping[PreparedCheck, Job],
    improve: Callable[[Attempts], Attempts] = dict,
) -> Attempts:
    """The attempts in the one load mode that does best in total, once `improve` has had its turn.

    Each entry point of a tree has a mode of its own.
    """
    best: dict[str, Attempt] = {}

    def beside_helpers(own: Attempts) -> Attempts:
        helpers = {name: one for name, one in best.items() if not one.job.entry}
        is_helped = any(one.prepared.check.builds_on for one in own.values())
        improved = improve({**helpers, **own} if is_helped else own)
        return {name: improved[name] for name in own}

    for entry in sorted({job.entry for job in jobs.values()}):
        own = {one: job for one, job in jobs.items() if job.entry == entry}
        best |= _in_one_mode(runner, own, beside_helpers)
    return {one.name: best[one.name] for one in jobs}


def _in_one_mode(
    runner: Runner, jobs: Mapping[PreparedCheck, Job], improve: Callable[[Attempts], Attempts]
) -> Attempts:
    """A mode is tried only if the load reports say that it could help a check that failed. It may
    give a value to a variable that had none, but it never replaces one."""
    tries = [first := improve(unaided := attempt(runner, jobs))]
    useful = set(LoadMode)
    for mode in LoadMode:
        helped = {name for name, one in first.items() if mode in one.modes}
        ceiling = sum(
            one.prepared.check.points if name in helped else blind_points(one)
            for name, one in first.items()
        )
        if mode in useful and round(ceiling, 4) > max(map(_total, tries)):
            own = attempt(runner, {one: job._replace(mode=mode) for one, job in jobs.items()})
            if any(one.value not in (None, own[name].value) for name, one in unaided.items()):
                continue
            if mode.is_main:
                useful &= {other for one in own.values() for other in one.report.modes}
            tries.append(improve(own))
    # A skipped statement may have been the one to make a file, as by unpacking the data.
    whole = (one for made in tries for one in made.values() if one.job.mode.runs_all)
    found = {one.prepared.name for one in whole if not one.definition.gaps}
    return max(tries, key=lambda made: _merit(made, found)) if tries[1:] else first


def _total(attempts: Attempts) -> float:
    return round(sum(map(blind_points, attempts.values())), 4)


def _merit(attempts: Attempts, with_all_files: set[str]) -> tuple[float, int, int, int]:
    """At equal points, the mode that met a gap of the machine's wins, so that a person is told.

    After that, a wrong answer beats an error, which a skipped statement may have caused.
    """
    gaps = 0
    for name, one in attempts.items():
        if (kinds := {gap.kind for gap in one.definition.gaps}) and not blind_points(one):
            is_skipped = name in with_all_files and not one.job.mode.runs_all
            gaps += -1 if is_skipped and kinds == {GapKind.MODULE} else 1
    markings = [one.marking for one in attempts.values() if not one.prepared.check.is_variable]
    faults = [one.fault for marking in markings for one in marking.examples if one.fault]
    # A mode that stops early may answer with a definition that the student has replaced.
    is_whole = not any(one.job.mode.is_literal for one in attempts.values())
    wrong = sum(one.outcome is Outcome.WRONG for one in faults)
    return _total(attempts), gaps, -len(faults), wrong * is_whole


def blind_points(attempt: Attempt) -> float:
    """For choosing among tries. A variable counts if it has a value, be that right or wrong."""
    check = attempt.prepared.check
    return check.points * bool(attempt.value) if check.is_variable else attempt.marking.points
