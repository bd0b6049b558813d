"""Running a program again with the real packages, where a placeholder would not do."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from grader.core.model.job import Job
from grader.core.model.observation import Gap, GapKind, Observation
from grader.core.model.outcome import CUT_SHORT
from grader.core.runner.replies import Observations
from grader.core.runner.runner import ProcessRunner, Run, Task


class RealPackagesRunner(ProcessRunner):
    def run(self, job: Job, tasks: Sequence[Task]) -> Run:
        """Each task decides for itself, so that a scored one has no say in what a student sees."""
        run = super().run(job, tasks)
        spoiled = {name for name, one in run.report.definitions.items() if _needs_value(one.gaps)}
        again = [
            task
            for task in tasks
            if task in run.observations
            if task.name in spoiled or _needs_value(run.observations[task].gaps)
        ]
        if not again:
            return run
        real = super().run(job._replace(with_real_packages=True), again)
        # Drawing may be what took it past a limit. Then the first answer stands, with its gap.
        finished = {
            task: one
            for task, one in real.observations.items()
            if not _met_a_limit(one) or _got_as_far(one, run.observations[task])
        }
        if len(finished) < len(again):
            return Run(run.report, run.observations | finished)
        # The second report tells in full only of the names that were asked about again.
        asked = {name for task in again for name in self._names_of(task)}
        kept = {name: one for name, one in run.report.definitions.items() if name not in asked}
        report = replace(real.report, definitions={**real.report.definitions, **kept})
        return Run(report, run.observations | finished)


def _needs_value(gaps: Iterable[Gap]) -> bool:
    return any(gap.kind is GapKind.VALUE for gap in gaps)


def _met_a_limit(observations: Observations) -> bool:
    return any(map(_is_at_a_limit, observations))


def _is_at_a_limit(observation: Observation) -> bool:
    return observation.fault is not None and observation.fault.outcome in CUT_SHORT


def _got_as_far(real: Observations, first: Observations) -> bool:
    """Then the limit that it met was not for drawing."""
    pairs = zip(real, first, strict=False)
    is_worse = any(_is_at_a_limit(one) and not _is_at_a_limit(earlier) for one, earlier in pairs)
    return _met_a_limit(first) and not is_worse
