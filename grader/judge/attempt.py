"""Running a program against its exercises. The batch and the self-check both start here."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from grader.judge.marking import Marking, mark
from grader.judge.sheet import Sheet
from grader.model.program import Program
from grader.sandbox.process import Launcher
from grader.sandbox.protocol import Definition, Job
from grader.sandbox.run import Run, Task, run
from grader.sandbox.session import Oracle


@dataclass(frozen=True)
class Attempt:
    """How one exercise went under one way of loading the program."""

    marking: Marking
    job: Job
    run: Run

    @property
    def sheet(self) -> Sheet:
        return self.marking.sheet

    @property
    def definition(self) -> Definition:
        return self.run.survey.definitions.get(self.sheet.name) or Definition()


class Examiner:
    """Runs one student's program, as often as it takes."""

    def __init__(self, launcher: Launcher, program: Program, sheets: Sequence[Sheet]) -> None:
        self.launcher = launcher
        self.repeatable = True
        self._program = program
        self._sheets = sheets

    def first_attempts(self, sheets: Sequence[Sheet]) -> dict[str, Attempt]:
        """With only as much of the top level as the graded names need."""
        # Every name, also when only some are asked about, so that the same code runs.
        graded = tuple(sheet.name for sheet in self._sheets)
        watched = any(sheet.exercise.banned for sheet in self._sheets)
        return self.attempts(
            {s: Job(self._program, graded, s.exercise.limits, watched=watched) for s in sheets}
        )

    def with_whole_top_level(self, first: Mapping[str, Attempt]) -> dict[str, Attempt]:
        """What failed may need code that was skipped. The better attempt counts."""
        again = self.attempts(
            {
                attempt.sheet: attempt.job._replace(whole=True)
                for attempt in first.values()
                if not attempt.marking.passed and attempt.run.survey.skipped
            }
        )
        better = {n: one for n, one in again.items() if one.marking.beats(first[n].marking)}
        return {**first, **better}

    def attempts(
        self, jobs: Mapping[Sheet, Job], oracle: Oracle | None = None
    ) -> dict[str, Attempt]:
        runs = self.runs([(jobs[sheet], sheet.tasks) for sheet in jobs], oracle)
        return {
            sheet.name: Attempt(
                mark(sheet, tuple(one.replies[q.task] for q in sheet.questions)), jobs[sheet], one
            )
            for sheet, one in zip(jobs, runs, strict=True)
        }

    def runs(
        self, requests: Sequence[tuple[Job, Sequence[Task]]], oracle: Oracle | None = None
    ) -> list[Run]:
        """The run that answered each request. Requests with equal jobs share a process."""
        # The program is the same in all, and slow to hash.
        keys = [job[1:] for job, _ in requests]
        shared: dict[object, tuple[Job, list[Task]]] = {}
        for key, (job, tasks) in zip(keys, requests, strict=True):
            shared.setdefault(key, (job, []))[1].extend(tasks)
        done = {key: run(self.launcher, *request, oracle) for key, request in shared.items()}
        self.repeatable &= all(one.repeatable for one in done.values())
        return [done[key] for key in keys]
