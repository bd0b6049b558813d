"""Running a notebook cell by cell, so that each test meets it as it is at the test's place."""

import pickle
from collections import deque
from collections.abc import Sequence
from dataclasses import replace

from grader.core.model.job import Job, LoadMode
from grader.core.model.program import Cell, Source
from grader.core.model.questions import QuestionMap
from grader.core.reading.blocks import Block
from grader.core.reading.places import Places
from grader.core.runner.protocol import Kind
from grader.core.runner.runner import ProcessRunner
from grader.core.runner.session import Died, Session
from grader.core.suites.plan import CellPlan, Part

_MOST_FATAL = 4


class FatalCell(Exception):
    """A cell ended the process. The tests start again where they were, without it."""


class CellStepper:
    """It serves one program, in as many processes as its tests take."""

    def __init__(self, part: Part, runner: ProcessRunner, job: Job) -> None:
        program, plans, self._prelude = runner.program, part.cells, part.before_each_cell
        self._main, self._first = program.main, runner
        unrun = replace(program, main=replace(program.main, cells=()), readings=())
        self.runner = ProcessRunner(runner.launcher, unrun)
        self.job = job._replace(graded=(), mode=LoadMode.WHOLE, delegated=(), watched=False)
        cells = tuple(Cell(one.text, kind=one.kind, ids=tuple(one.ids)) for one in plans)
        slots = tuple(at for at, one in enumerate(plans) if one.is_slot)
        places = Places(program.main, QuestionMap(cells, slots))
        self._stops = _stops(plans, places)
        self._code = {
            at: cell
            for at, block in enumerate(places.blocks)
            if (
                cell := _code(
                    block, plans[places.landmarks[at]] if at in places.landmarks else None
                )
            )
        }
        self._fatal, self._has_died = 0, False
        self._waiting: deque[int] = deque()

    def begin(self) -> None:
        """A new process has run nothing."""
        self._waiting = deque(self._code)

    def run_down_to(self, function: str, student: Session) -> None:
        """The cells go together, until a process ends and the one at fault must be found."""
        stop, due = self._stops[function.partition("::")[2]], []
        while self._waiting and self._waiting[0] < stop:
            due.append(self._waiting.popleft())
        for batch in filter(None, ([at] for at in due) if self._has_died else [due]):
            student.allow(self.job.limits.load_seconds())
            try:
                student.exchange(Kind.JOB, pickle.dumps([*map(self._source, batch)]), Kind.READY)
            except Died as death:
                self._has_died = True
                if len(batch) == 1:
                    self._first.repeatable &= not death.by_wall_clock
                    if self._fatal == _MOST_FATAL:
                        raise
                    self._fatal += 1
                    del self._code[batch[0]]
                raise FatalCell from None

    def _source(self, at: int) -> Source:
        prelude = (replace(self._code[at], text=self._prelude),) if self._prelude else ()
        return Source(self._main.name, (*prelude, self._code[at]))


def _stops(plans: Sequence[CellPlan], places: Places) -> dict[str, int]:
    """Each test runs before the next cell of the starter, and never before an answer above it."""
    found = {cell: at for at, cell in sorted(places.landmarks.items(), reverse=True)}
    answers = {slot: min(one.blocks) for slot, one in places.of.items() if one.blocks}
    answers |= {s: max(one.shared) for s, one in places.of.items() if one.shared and not one.blocks}
    stops: dict[str, int] = {}
    # Where no answer has its place, the file is not laid out as the starter is.
    least = 0 if answers else len(places.blocks)
    for index, plan in enumerate(plans):
        if plan.tests:
            below = (at for cell, at in (found | answers).items() if cell >= index and at >= least)
            least = min(below, default=len(places.blocks))
            if found.get(index, -1) >= least:
                least = found[index]
            stops |= dict.fromkeys(plan.tests, least)
        least = max(least, answers.get(index, -1) + 1)
    return stops


def _code(block: Block, plan: CellPlan | None) -> Cell | None:
    """The course's own text replaces that of a test's cell, and of a locked one."""
    cell, is_code = block.cell, block.is_code
    text = cell.text
    is_sure = plan and (set(plan.ids) & set(cell.ids) or plan.text.split() == text.split())
    if plan and is_sure and plan.instead is not None:
        text, is_code = plan.instead, True
    if not is_code or not text.strip():
        return None
    # The lines of a script keep their numbers.
    return Cell("\n" * max(block.start[1] - 1, 0) + text, cell.number)
