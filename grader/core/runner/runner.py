"""Getting observations of every task, with as many processes as it takes."""

import pickle
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Protocol

from grader.core.errors import Unreadable
from grader.core.model.job import Job, LoadMode
from grader.core.model.observation import Fault, LoadReport, Observation
from grader.core.model.program import Files, Program
from grader.core.runner.process import Launcher
from grader.core.runner.protocol import Order, Request, dump
from grader.core.runner.replies import GARBLED, Observations, joined
from grader.core.runner.session import Died, Oracle, Session, session

_MOST_FATAL = 4
_SHORT_REPLY = 10_000


@dataclass(frozen=True, eq=False)
class Task:
    name: str
    """The check that it is for."""
    request: bytes
    """A pickled `Request`."""
    is_scored: bool = False
    apart: tuple[bytes, ...] = ()
    """If it has these requests, they are run in its place, each by a process of its own."""
    variants: tuple[tuple[Files, bytes], ...] = ()
    """If it has these, each request is run in its place, on a program loaded with those files."""
    conductor: "Conductor | None" = None
    """If it has one, that runs it, together with the other tasks that have the same."""
    is_optional: bool = False
    """It gets no observations if an earlier task has ended a process."""
    names: tuple[str, ...] = ()
    """Its cases use these names of the program."""
    group_starts: tuple[int, ...] = ()
    """Where each further group of cases starts. With any, a failed case leaves points to earn."""
    _rests: dict[int, "Task"] = field(default_factory=dict, init=False, repr=False)

    def rest(self, start: int) -> "Task":
        """The cases from this group on. It is made once, so that a runner may know it again."""
        if start not in self._rests:
            starts = tuple(at - start for at in self.group_starts if at > start)
            whole: Request = pickle.loads(self.request)
            request = whole._replace(cases=whole.cases[start:], breaks=frozenset(starts)).pickled()
            self._rests[start] = replace(
                self, request=request, apart=self.apart[start:], group_starts=starts
            )
        return self._rests[start]


@dataclass
class Run:
    report: LoadReport = field(default_factory=LoadReport)
    observations: dict[Task, Observations] = field(default_factory=dict)
    stopped: list[Task] = field(default_factory=list)
    """These ended their process, or were given up with one that did."""


Conductor = Callable[["ProcessRunner", Job, Sequence[Task]], Run]


class Runner(Protocol):
    """It runs cases on one program, be that the reference, a student's or a mutant."""

    def run(self, job: Job, tasks: Sequence[Task]) -> Run: ...


class ProcessRunner:
    """Each run loads the program afresh, in a process of its own."""

    def __init__(self, launcher: Launcher, program: Program, oracle: Oracle | None = None) -> None:
        self.repeatable = True
        """It turns false once the wall clock has had a say."""
        self.stops_at_failure = False
        """A conductor may give up once a task has failed, as is enough for a mutant."""
        self.launcher, self.program, self._oracle = launcher, program, oracle
        self._fatal: dict[LoadMode, dict[int, Fault]] = {}

    def run(self, job: Job, tasks: Sequence[Task]) -> Run:
        """No process is sent a scored task before it has answered all of its unscored ones."""
        result = Run()
        waiting = sorted((one for one in tasks if not one.conductor), key=lambda one: one.is_scored)
        if isolated := [task for task in waiting if task.apart]:
            waiting = [task for task in waiting if not task.apart]
            self._run_isolated(job, isolated, result)
        slow = self._run_variants(job, [task for task in waiting if task.variants], result)
        waiting = [task for task in waiting if not task.variants]
        while waiting:
            asked = tuple(dict.fromkeys(name for task in tasks for name in self._names_of(task)))
            try:
                with self.loaded(job, asked) as (process, result.report):
                    waiting = self._worth_asking(job, waiting, result)
                    if last := self._ask(process, waiting, result):
                        waiting = self._worth_asking(job, _give_up(waiting, last, result), result)
            except Died as death:
                result.observations |= dict.fromkeys(waiting, _only(death.fault))
                break
        for task in () if self.stops_at_failure else result.stopped:
            first = result.observations[task]
            result.observations[task] = self._with_later_groups(job, task, first)
        for conductor in dict.fromkeys(task.conductor for task in tasks if task.conductor):
            run = conductor(self, job, [task for task in tasks if task.conductor is conductor])
            result.observations |= run.observations
            definitions = result.report.definitions | run.report.definitions
            result.report = replace(run.report, definitions=definitions)
        if slow:
            result.report = replace(result.report, slow_on_variants=slow)
        return result

    @contextmanager
    def loaded(self, job: Job, asked: tuple[str, ...] = ()) -> Iterator[tuple[Session, LoadReport]]:
        """A new process that has loaded the program. It raises `Died` if there can be none."""
        order = Order(self.program, job, self._fatal.setdefault(job.mode, {}), asked)
        while True:
            with session(self.launcher, order, self._oracle) as process:
                try:
                    report = process.load()
                except Died as death:
                    self.repeatable &= not death.by_wall_clock
                    if fault := self._leave_out(process.statement, death.fault, job.mode):
                        raise Died(fault) from None
                    continue
                yield process, report
                return

    def _names_of(self, task: Task) -> Sequence[str]:
        """The load report tells of these."""
        return [task.name, *task.names]

    def _worth_asking(self, job: Job, waiting: list[Task], result: Run) -> list[Task]:
        """A subclass may put answers of its own into the result, and leave those tasks out."""
        return waiting

    def _with_later_groups(self, job: Job, task: Task, first: Observations) -> Observations:
        """A case that ends its process costs its own group, and a new process gets the rest."""
        records = first.records() if task.group_starts else []
        start = next((at for at in task.group_starts if at >= len(records)), None)
        match records[-1:]:
            # A long record must not be multiplied, and no honest fault is one.
            case [{"fault": fault}] if start and len(dump(fault)) < _SHORT_REPLY:
                lost = Observations(dump([{"fault": fault}] * (start - len(records))))
                rest = task.rest(start)
                return joined([first, lost, self.run(job, [rest]).observations[rest]])
        return first

    def _run_variants(self, job: Job, tasks: list[Task], result: Run) -> frozenset[str]:
        """Tasks with equal files share a process. This gives the names that ran out of time."""
        parts = {
            task: [(files, replace(task, request=one, variants=())) for files, one in task.variants]
            for task in tasks
        }
        shared: dict[Files, list[Task]] = {}
        for files, part in (one for several in parts.values() for one in several):
            shared.setdefault(files, []).append(part)
        seen: dict[Task, Observations] = {}
        slow: set[str] = set()
        for files, several in shared.items():
            runner = ProcessRunner(self.launcher, self.program.with_variant(files), self._oracle)
            try:
                run = runner.run(job, several)
                seen |= run.observations
                slow.update(name for name, one in run.report.definitions.items() if one.is_slow)
            except Unreadable:
                seen |= dict.fromkeys(several, _only(GARBLED))
            self.repeatable &= runner.repeatable
        for task, own in parts.items():
            result.observations[task] = joined([seen[part] for _, part in own])
        return frozenset(slow)

    def _run_isolated(self, job: Job, waiting: list[Task], result: Run) -> None:
        # A clean folder holds none of the student's data, which may be an earlier run's output.
        program = replace(self.program, files=(), is_deferred=True)
        order = Order(program, job._replace(graded=(), delegated=(), mode=LoadMode.AS_WRITTEN))
        while waiting:
            replies, stopped = [], False
            for request in waiting[0].apart:
                reply, stopped = self._ask_alone(order, request)
                replies.append(reply)
                if stopped:
                    break
            if stopped:
                waiting = _give_up(waiting, joined(replies), result)
            else:
                result.observations[waiting.pop(0)] = joined(replies)

    def _ask_alone(self, order: Order, request: bytes) -> tuple[Observations, bool]:
        with session(self.launcher, order) as process:
            try:
                process.load()
                (reply,) = process.ask([request])
            except Died as death:
                self.repeatable &= not death.by_wall_clock
                return _only(death.fault), True
        return reply

    def _leave_out(self, statement: int | None, fault: Fault, mode: LoadMode) -> Fault | None:
        """Loading ended the process. This returns a fault if another try is of no use."""
        fatal = self._fatal[mode]
        if statement is None and mode is LoadMode.NEEDED:
            name = self.program.main.name
            raise Unreadable(f"Python could not even read {name}. {fault.reason}")
        fault = Fault(fault.outcome, f"Top-level code did not finish. {fault.reason}")
        if statement is None or statement in fatal or len(fatal) == _MOST_FATAL:
            return fault
        fatal[statement] = fault
        return None

    def _ask(self, process: Session, waiting: list[Task], result: Run) -> Observations | None:
        """Tasks move from `waiting` to the result. If the process ends, its last reply is given."""
        try:
            for is_scored in (False, True):
                phase = [task.request for task in waiting if task.is_scored == is_scored]
                for observations, stopped in process.ask(phase):
                    if stopped:
                        return observations
                    result.observations[waiting.pop(0)] = observations
        except Died as death:
            self.repeatable &= not death.by_wall_clock
            return joined([*process.parts, _only(death.fault)])
        return None


def _give_up(waiting: list[Task], last: Observations, result: Run) -> list[Task]:
    """A function that never answered at all is asked again only where it could earn points."""
    task, *rest = waiting
    is_first = all(done.name != task.name for done in result.observations)
    is_hopeless = is_first and len(last.encoded) < _SHORT_REPLY and len(list(last)) <= 1
    skipped = [other for other in rest if is_hopeless and other.name == task.name]
    skipped = [other for other in skipped if not (other.is_optional or other.group_starts)]
    result.observations |= dict.fromkeys([task, *skipped], last)
    result.stopped += [task, *skipped]
    return [other for other in rest if other not in skipped and not other.is_optional]


def _only(fault: Fault) -> Observations:
    return Observations.of([Observation(fault=fault)])
