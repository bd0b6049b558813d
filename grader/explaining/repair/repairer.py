"""The grader's part: it orders each search, and believes only what a run of its own confirms."""

import re
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from difflib import unified_diff
from typing import Any

from grader.core.errors import CheckFault, Unreadable
from grader.core.judging.attempts import attempt
from grader.core.judging.marking import mark
from grader.core.judging.prepared import PreparedCheck
from grader.core.model.grade import CheckResult, Grade
from grader.core.model.job import Job, LoadMode
from grader.core.model.limits import Limits
from grader.core.model.outcome import Outcome
from grader.core.model.program import Program, Source
from grader.core.runner.process import Launcher
from grader.core.runner.protocol import Order, Request
from grader.core.runner.real_packages import RealPackagesRunner
from grader.core.runner.replies import Observations
from grader.core.runner.session import Died, session
from grader.core.suites.check import ImportedTest
from grader.core.values.codec import Malformed
from grader.explaining.repair.inside.actions import FindEdits, MakeEdits
from grader.explaining.repair.kinds import EditKind
from grader.explaining.repair.marks import Made, cell_text, excerpts
from grader.explaining.repair.material import Materials, Solutions
from grader.explaining.repair.replies import read_choices
from grader.scoring.oracle import ReferenceOracle
from grader.scoring.score import SavedAttempt

SEARCH_MODULE = FindEdits.__module__
"""The warm process must import this."""
_SEARCHED = (Outcome.WRONG, Outcome.EXCEPTION, Outcome.TIMEOUT, Outcome.MEMORY, Outcome.OVER_LIMIT)
_ANSWERING = (Outcome.PASSED, Outcome.BANNED)
_BUDGET = 3_200_000
_SHORT_SHARE = 1 / 7
"""The budget's share where the mistake has a name already, or after `_FULL_SEARCHES` misses."""
_FULL_SEARCHES = 2
_UNEXPLAINED = ("", "printed", "returns_none")
"""Code that gives no result may have any number of further faults."""
_LEAST_SECONDS = 20
_DEFINED = re.compile(r"^\s*(?:def|class)\s+(\w+)", re.MULTILINE)


@dataclass
class _Progress:
    """One student's program, as repaired so far."""

    program: Program
    attempts: dict[PreparedCheck, SavedAttempt]
    right: dict[PreparedCheck, Job]
    """The checks that it passes, which no later repair may break."""
    broken: set[str]
    """The checks whose answers are wrong, and not only made in a banned way."""
    edits: dict[str, list[Made]] = field(default_factory=dict)
    misses: int = 0
    repeatable: bool = True


class Repairer:
    """Any number of threads may use it at once."""

    def __init__(
        self,
        launcher: Launcher,
        checks: Sequence[PreparedCheck],
        solutions: Solutions,
        finished: Sequence[Source],
    ) -> None:
        """The `finished` files are the author's work, and hold no fault unless they were edited."""
        self._finished = {(one.name, *one.text.split()) for one in finished}
        self._launcher, self._checks, self._solutions = launcher, checks, solutions
        self._materials = Materials(solutions, checks)
        self._memory: dict[bytes, tuple[float, bytes]] = {}

    def locate(self, program: Program, grade: Grade, attempts: Sequence[SavedAttempt]) -> Grade:
        """Add the proved repairs to an explained grade. Helpers come before their callers."""
        results = dict(zip(self._checks, grade.exercises, strict=True))
        saved = dict(zip(self._checks, attempts, strict=True))
        right = {one: saved[one].job for one in saved if results[one].outcome is Outcome.PASSED}
        broken = {one.name for one in grade.exercises if one.outcome not in _ANSWERING}
        state = _Progress(program.with_given(self._solutions.reference.given), saved, right, broken)
        for prepared, result in results.items():
            # Code that waits executes no lines, so no budget would end its search.
            waits = result.outcome is Outcome.TIMEOUT and not grade.repeatable
            if result.outcome in _SEARCHED and _is_searchable(prepared) and not waits:
                with suppress(CheckFault, Malformed, Unreadable):
                    is_short = result.mistake not in _UNEXPLAINED or state.misses >= _FULL_SEARCHES
                    self._repair(state, prepared, _BUDGET * (_SHORT_SHARE if is_short else 1))
        pairs = zip(state.program.sources, program.sources, strict=True)
        return replace(
            grade,
            exercises=tuple(
                _located(one, state.edits.get(one.name, ()), program) for one in grade.exercises
            ),
            repaired=tuple(new.only_code() for new, old in pairs if new != old),
            repeatable=grade.repeatable and state.repeatable,
        )

    def _is_finished(self, source: Source) -> bool:
        return (source.name, *source.text.split()) in self._finished

    def _repair(self, state: _Progress, prepared: PreparedCheck, budget: float) -> None:
        saved = state.attempts[prepared]
        wrong = (one for one in self._checks if one not in state.right and one is not prepared)
        helpers = tuple(
            one.name
            for one in wrong
            if one.name in saved.definition.uses
            and prepared.name not in state.attempts[one].definition.uses
        )
        if not self._solutions.can_stand_in:
            # Any edit that steers round a broken helper would blame a line that is right.
            if state.broken.intersection(helpers):
                return
            helpers = ()
        job = saved.job._replace(delegated=helpers, imitated=())
        may_be_mended = bool(state.edits or helpers)
        hung = mark(prepared, tuple(map(Observations, saved.observations))).is_cut_short
        # Its fault may lie in what it calls. If it hung, the search tells that by counting steps.
        if not (may_be_mended and not hung and self._passes(state, state.program, {prepared: job})):
            edits = self._search(state, prepared, job, budget)
            program, jobs = _edited(state.program, edits or ()), {**state.right, prepared: job}
            if (
                edits is None
                or not (edits or may_be_mended)
                or not self._passes(state, program, jobs)
            ):
                state.misses += 1
                return
            state.program, state.edits[prepared.name] = program, edits
        if not (state.edits.get(prepared.name) or helpers):
            state.edits[prepared.name] = _shared(state, saved.definition.uses)
        state.edits.setdefault(prepared.name, [])
        state.right[prepared] = job

    def _search(
        self, state: _Progress, prepared: PreparedCheck, job: Job, budget: float
    ) -> list[Made] | None:
        """It is None if no repair was found, and empty if none is needed."""
        material, program, check = self._materials[prepared], state.program, prepared.check
        sources = program.sources
        functions = tuple(dict.fromkeys(_DEFINED.findall("\n".join(one.text for one in sources))))
        passed = (one.name for one in state.right if one.name not in check.names())
        search = FindEdits(
            material.problem,
            tuple("" if self._is_finished(one) else one.name for one in sources),
            functions[:30],
            (*passed, *job.delegated),
            job.delegated,
            budget,
            max(_LEAST_SECONDS, 5 * check.limits.cpu_seconds),
        )
        job = job._replace(delegated=(), watched=check.is_watched)
        if check.is_isolated:
            program = replace(program, files=(), is_deferred=True)
            job = job._replace(graded=(), mode=LoadMode.AS_WRITTEN)
        if not (found := read_choices(self._ask(state, Order(program, job), search))):
            return None
        regions, choices = found
        if not choices:
            return []
        try:
            cells = {one[:2]: cell_text(sources[one.source], one.cell) for one in regions}
        except (IndexError, StopIteration):
            raise Malformed("no such cell") from None
        texts = [region.text(cells[region[:2]]) for region in regions]
        editor = MakeEdits(tuple(texts), tuple(choices), material.pieces, search.functions)
        made = self._ask(state, Order(Program.script("empty.py", ""), Job((), Limits())), editor)
        starts = [len(one._replace(first=1, end=one.first).text(cells[one[:2]])) for one in regions]
        edits = []
        for choice, (span, text, marks, kind, around, gist) in zip(
            choices, made or (), strict=False
        ):
            place, at = regions[choice.region][:2], starts[choice.region]
            before = cells[place]
            # A region always ends in a line break, though its cell may not.
            ended = before + "\n" * (not before.endswith("\n"))
            after = ended[: at + span[0]] + text + ended[at + span[1] :]
            cells[place] = after = after if before == ended else after.removesuffix("\n")
            for other, region in enumerate(regions):
                if region[:2] == place and starts[other] > at:
                    starts[other] += len(after) - len(before)
            *marks, around = ((at + one[0], at + one[1]) for one in (*marks, around))
            edits.append(Made(*place, before, after, (*marks,), around, EditKind[kind], gist))
        return edits or None

    def _ask(self, state: _Progress, order: Order, action: FindEdits | MakeEdits) -> Any:
        """The action's value, or None if its process failed."""
        with session(self._launcher, order) as process:
            try:
                process.load()
                request = Request(action, [((), {})]).pickled()
                seconds = getattr(action, "seconds", None)
                ((observations, _),) = process.ask([request], seconds)
            except Died as death:
                state.repeatable &= not death.by_wall_clock
                return None
        is_short = len(observations.encoded) < 100_000
        return next((one.value for one in observations), None) if is_short else None

    def _passes(self, state: _Progress, program: Program, jobs: dict[PreparedCheck, Job]) -> bool:
        job = next(iter(jobs.values()))
        helpers = tuple(sorted({name for one in jobs.values() for name in one.delegated}))
        reference = Order(self._solutions.reference, Job(helpers, job.limits))
        with closing(ReferenceOracle(self._launcher, reference, self._memory)) as oracle:
            runner = RealPackagesRunner(self._launcher, program, oracle)
            attempts = attempt(runner, jobs)
        state.repeatable &= runner.repeatable
        return all(one.marking.passed for one in attempts.values())


def _shared(state: _Progress, uses: Sequence[str]) -> list[Made]:
    """The repairs that mended a check on the way, if it is certain which they were."""
    used = [edit for name in uses for edit in state.edits.get(name, ())]
    distinct = {tuple(edits) for edits in state.edits.values() if edits}
    return list(dict.fromkeys(used or (distinct.pop() if len(distinct) == 1 else ())))


def _is_searchable(prepared: PreparedCheck) -> bool:
    """A variable would accept any edit that hits its one value, and an imported test is not
    judged in the program's own process."""
    return not (prepared.check.is_variable or isinstance(prepared.check, ImportedTest))


def _edited(program: Program, edits: Sequence[Made]) -> Program:
    for edit in edits:
        source = program.sources[edit.source]
        cells = (
            replace(cell, text=edit.after) if (cell.number or 0) == edit.cell else cell
            for cell in source.cells
        )
        program = program.with_source(Source(source.name, tuple(cells)))
    return program


def _located(result: CheckResult, edits: Sequence[Made], program: Program) -> CheckResult:
    if not edits:
        return result
    key = "; ".join(sorted(edit.gist for edit in edits))
    repair = "\n".join(_changed_lines(edits))
    internals = replace(result.internals, repair=repair, repair_key=key)
    return replace(result, excerpts=excerpts(edits, program.sources), internals=internals)


def _changed_lines(edits: Sequence[Made]) -> Iterator[str]:
    for place in dict.fromkeys(edit[:2] for edit in edits):
        own = [edit for edit in edits if edit[:2] == place]
        lines = unified_diff(own[0].before.split("\n"), own[-1].after.split("\n"), n=0, lineterm="")
        yield from (line for line in list(lines)[2:] if not line.startswith("@@"))
