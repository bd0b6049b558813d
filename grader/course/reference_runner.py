"""Running the instructor's own code: in this process if that is safe, and else in another."""

import gc
import pickle
import random
import sys
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, redirect_stdout
from dataclasses import dataclass, replace
from functools import cached_property
from types import ModuleType

import numpy as np

from grader.core.checks.check import Function
from grader.core.errors import CourseError
from grader.core.judging.attempts import graded_names
from grader.core.judging.prepared import CaseBatch
from grader.core.loading.statements import Passage
from grader.core.loading.workspace import Workspace
from grader.core.model.job import Job, LoadMode
from grader.core.model.limits import Limits
from grader.core.model.observation import LoadReport
from grader.core.model.program import Files, Program, short_name
from grader.core.runner.inside.observing import Printer, observe
from grader.core.runner.process import Launcher
from grader.core.runner.protocol import Order, dump
from grader.core.runner.real_packages import RealPackagesRunner
from grader.core.runner.replies import Observations, joined
from grader.core.runner.runner import Run, Task
from grader.core.runner.scratch import among
from grader.core.runner.session import Died, Session, session
from grader.core.runner.spawn import SpawnLauncher
from grader.course.assignment import Assignment
from grader.course.definitions import Definitions
from grader.course.file_reads import recording_reads
from grader.course.variable_mistakes import VariableMistake


@dataclass(frozen=True)
class ModuleRunner:
    """This runs trusted code in the grader's process. Only there does a known mistake exist."""

    module: ModuleType
    passages: Mapping[str, Passage]
    given: Files = ()
    seed: int = 0

    def run(self, job: Job, tasks: Sequence[Task]) -> Run:
        return Run(observations={task: self._observe(task, job.limits) for task in tasks})

    def observe(self, batch: CaseBatch, limits: Limits) -> Observations:
        return self._observe(batch.task, limits)

    def with_mistake(self, name: str, mistake: Function) -> "ModuleRunner":
        module = ModuleType(self.module.__name__)
        vars(module).update(vars(self.module), **{short_name(name): mistake})
        vars(module)[name] = mistake
        return replace(self, module=module)

    def _observe(self, task: Task, limits: Limits) -> Observations:
        workspace, replies = Workspace(self.module, self.passages), []
        for request in task.apart or [task.request]:
            files = self.given if task.apart else ()
            with among(files, even_if_none=bool(task.apart)), _without_collections(limits):
                records, stopped = observe(pickle.loads(request), workspace, limits, self.seed)
            replies.append(Observations(dump(records)))
            if stopped:
                break
        return joined(replies)


@contextmanager
def _without_collections(limits: Limits) -> Iterator[None]:
    """Collecting all of this process's garbage can take longer than a short limit allows."""
    with ExitStack() as stack:
        if limits.cpu_seconds < 1 and gc.isenabled():
            gc.disable()
            stack.callback(gc.enable)
        yield


class ReferenceRunner:
    """A reference that is a whole program runs as a student's does, and is loaded only once."""

    def __init__(self, assignment: Assignment, launcher: Launcher | None, stack: ExitStack) -> None:
        self._assignment, self._given_launcher, self._stack = assignment, launcher, stack
        self._sessions: dict[tuple[Job, Files], tuple[Session, ExitStack]] = {}

    @cached_property
    def in_this_process(self) -> ModuleRunner:
        assignment = self._assignment
        if not assignment.imported:
            return self.of(Definitions(assignment.reference))
        return ModuleRunner(assignment.imported, self._passages, assignment.given)

    def of(self, definitions: Definitions) -> ModuleRunner:
        module = definitions.top()
        # As in a student's process, the main module gets the names that lie elsewhere in a tree.
        for name in graded_names(one for one in self._assignment.checks if not one.entry):
            if "." in name and hasattr(module, name):
                home = vars(definitions.module(name.rpartition(".")[0]))
                vars(module).update(home | vars(module) | {name: getattr(module, name)})
        passages = self._passages | definitions.compiler.passages
        return ModuleRunner(module, passages, self._assignment.given)

    def observe(self, batch: CaseBatch, limits: Limits) -> Observations:
        if self._assignment.imported:
            return self.in_this_process.observe(batch, limits)
        if batch.task.apart or not batch.cases:
            return self.observe_as(self._assignment.reference, batch, limits)
        parts = batch.task.variants or [((), batch.task.request)]
        return joined(
            [self._ask(files, Task(batch.task.name, one), limits) for files, one in parts]
        )

    def _ask(self, files: Files, task: Task, limits: Limits) -> Observations:
        program, job = self._assignment.reference.with_variant(files), self._job(task, limits)
        try:
            ((observations, stopped),) = self._session(program, files, job).ask([task.request])
        except Died:
            # A runner of its own finds the statement or the case that ends the process.
            observations, stopped = self._run(program, task, limits), True
        if stopped:
            self._sessions.pop((job, files))[1].close()
        if observations.gaps:
            # It may have taken a value from a plot, for which a placeholder will not do.
            return self._run(program, task, limits)
        return observations

    def observe_as(self, program: Program, batch: CaseBatch, limits: Limits) -> Observations:
        return self._run(program, batch.task, limits) if batch.cases else Observations.of([])

    def _run(self, program: Program, task: Task, limits: Limits) -> Observations:
        job = self._job(task, limits)
        return RealPackagesRunner(self.launcher, program).run(job, [task]).observations[task]

    def _job(self, task: Task, limits: Limits) -> Job:
        entries = (one.entry for one in self._assignment.checks if one.name == task.name)
        return reference_job(self._assignment, limits, next(entries, ""))

    def with_mistake(self, name: str, mistake: Function) -> ModuleRunner | VariableMistake:
        reference = self._assignment.reference
        if any(reading.name == name for reading in reference.readings):
            return VariableMistake(name, mistake, reference, self._run)
        if any(check.name == name and check.is_isolated for check in self._assignment.checks):
            # It stands for the whole script, so none of the reference is needed.
            runner = ModuleRunner(ModuleType(f"reference.{name}"), self._passages, reference.given)
            return runner.with_mistake(name, mistake)
        return self.in_this_process.with_mistake(name, mistake)

    def _session(self, program: Program, files: Files, job: Job) -> Session:
        if (key := (job, files)) not in self._sessions:
            order = Order(program, job)
            launcher, own = self.launcher, self._stack.enter_context(ExitStack())
            self._sessions[key] = own.enter_context(session(launcher, order)), own
            self._require_time(self._sessions[key][0].load())
        return self._sessions[key][0]

    def _require_time(self, report: LoadReport) -> None:
        """A statement that was cut short may have left a value half made."""
        for fault in (one.rejected for one in report.definitions.values()):
            if fault and fault.is_slowness:
                place = fault.location.place if fault.location else self._assignment.name
                raise CourseError(
                    f"The reference is too slow ({place}). {fault.reason} "
                    "Raise limits=Limits(variables_seconds=...) for its file's checks."
                )

    @cached_property
    def launcher(self) -> Launcher:
        return self._given_launcher or self._stack.enter_context(closing(SpawnLauncher()))

    @cached_property
    def _passages(self) -> dict[str, Passage]:
        sources = self._assignment.sources.items()
        return {str(file): Passage(str(file), None, text) for file, text in sources}


def reference_job(assignment: Assignment, limits: Limits, entry: str = "") -> Job:
    """All of the top level runs, since the expected values must be those that its author sees."""
    checks = [one for one in assignment.checks if one.entry == entry]
    is_program = assignment.reference.main.is_notebook or any(one.is_variable for one in checks)
    mode = LoadMode.WHOLE if is_program else LoadMode.IMPORTED
    is_watched = any(check.is_watched for check in checks)
    return Job(graded_names(checks), limits, mode, is_watched, entry=entry)


@contextmanager
def reference_runner(
    assignment: Assignment, launcher: Launcher | None = None
) -> Iterator[ReferenceRunner]:
    """As in the sandbox, the data is at hand and nothing prints. The caller's state is kept."""
    with ExitStack() as stack:
        stack.callback(random.setstate, random.getstate())
        stack.callback(np.random.set_state, np.random.get_state())
        if torch := sys.modules.get("torch"):
            # On a busy machine its threads spin, which would use up the reference's CPU time.
            stack.callback(torch.set_num_threads, torch.get_num_threads())
            torch.set_num_threads(1)
        stack.enter_context(warnings.catch_warnings(action="ignore"))
        stack.enter_context(redirect_stdout(Printer().stream()))
        stack.enter_context(among(assignment.given))
        stack.enter_context(recording_reads(assignment.course.code, assignment.files_read))
        yield ReferenceRunner(assignment, launcher, stack)
