"""Putting edited text in the place of the student's, and running cases on it under a step limit."""

import __future__

import ast
import marshal
import pickle
import re
import sys
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property
from itertools import pairwise
from pathlib import Path
from types import CodeType, FrameType, ModuleType
from typing import Any, NamedTuple

import numpy as np

from grader.core.checks.check import checks_in
from grader.core.loading.alarm import cpu_alarm
from grader.core.loading.literal import Unstarted
from grader.core.loading.modules import OwnModules
from grader.core.loading.statements import Statement
from grader.core.loading.watching import with_watching
from grader.core.loading.workspace import Workspace
from grader.core.model.observation import Fault, Observation
from grader.core.model.outcome import Outcome
from grader.core.model.program import Source
from grader.core.runner.inside.observing import observe
from grader.core.runner.protocol import Request, dump
from grader.core.runner.replies import Observations, observation_record
from grader.core.values.codec import Encoder
from grader.core.values.compare import Tolerance, difference
from grader.explaining.repair.inside.editable import (
    Names,
    editable_statements,
    first_line,
    script_files,
)
from grader.explaining.repair.inside.problem import COURSE_FILE, EditRegion, SearchProblem

Line = tuple[int, int]
"""A region's position, and a line's number within it."""
_FLAGS = __future__.annotations.compiler_flag
# Work is counted in units that take about as long as one traced line does.
_PER_RUN, _PER_BYTE, _PER_CHARACTER, _PER_CALL = 40, 0.06, 0.4, 2
_PER_LIMIT = {"TimeIsUp": 200_000, "MemoryError": 20_000}
# A step is one of the student's lines, or so many calls within libraries, or so much new data.
_CALLS_A_STEP, _BYTES_A_STEP, _WEIGHED_EVERY = 32, 1000, 8
_GROWING = {list, tuple, str, int, range, np.ndarray}
_NONE = Observations.of([Observation()]).encoded
_LEAST_ROOM = 20_000
_MOST_PARTS = 6
_CATCHES_ALL = re.compile(r"\bexcept *(BaseException\b|(?=:))")


class _OutOfSteps(BaseException):
    pass


class Ran(NamedTuple):
    """How one case went."""

    badness: float
    """It is 0 for a right answer, up to 1 for a wrong one, and more for none."""
    gist: object
    """It is equal for equal answers, and for equal errors."""
    steps: int
    lines: Collection[Line]
    error: BaseException | None = None
    last: Line | None = None

    @property
    def gives_none(self) -> bool:
        return self.gist == _NONE

    @property
    def is_endless(self) -> bool:
        return self.error is not None and not isinstance(self.error, Exception)


class Trials:
    def __init__(self, workspace: Workspace, problem: SearchProblem) -> None:
        self.work = 0.0
        self.regions: list[EditRegion] = []
        self.texts: tuple[str, ...] = ()
        """What the student wrote in each region."""
        self._workspace, self._problem = workspace, problem
        self._check = next(
            one for one in checks_in(_module(problem.exercises)) if one.name == problem.name
        )
        self._files = dict.fromkeys(workspace.passages, -1)
        self._homes: list[dict[str, Any]] = []
        self._names: list[Names] = []
        self._always_run: set[Line] = set()
        self._script_names: list[str] = []
        self._codes: Sequence[CodeType] = ()
        self._expected: dict[int, Any] = {}
        self._verdicts: dict[tuple[int, bytes], float] = {}
        self._entered: dict[CodeType, dict[str, Any]] = {}
        self._kept = set(Path.cwd().rglob("*"))

    def use_right(self, helpers: Sequence[str]) -> None:
        vars(self._workspace.module).update({one: vars(self._reference)[one] for one in helpers})

    def steps_needed(self, at: int, most_steps: int) -> int:
        """The reference's steps. They are 0 where it cannot be run here."""
        own = self._workspace, self._files
        if isinstance(self._workspace, Unstarted):
            return 0
        try:
            self._workspace, self._files = Workspace(self._reference, {}), {COURSE_FILE: -1}
            return self.run(at, most_steps).steps
        except Exception:
            return 0
        finally:
            self._workspace, self._files = own

    @cached_property
    def _reference(self) -> ModuleType:
        return _module(self._problem.reference)

    def open_regions(self, files: Sequence[str], closed: Collection[str]) -> None:
        """Make editable all that the cases so far have entered, less the `closed` names."""
        workspace = self._workspace
        if isinstance(workspace, Unstarted):
            used = script_files(workspace.program, self._problem.name)
            for source in (one for one in used if one.name in files):
                for cell in source.cells:
                    place = files.index(source.name), cell.number or 0
                    self._open(EditRegion(*place, 1, cell.text.count("\n") + 2), cell.text)
                    self._script_names.append(source.name)
            return
        for statement, names in editable_statements(workspace, self._entered, closed):
            self._open_statement(statement, names, files)

    def _open_statement(self, statement: Statement, names: Names, files: Sequence[str]) -> None:
        workspace, node = self._workspace, statement.node
        assert statement.code and node and node.end_lineno
        passage = workspace.passages[statement.code.co_filename]
        if node.col_offset or passage.is_quoted or passage.file not in files:
            return
        if not statement.defines:
            self._always_run.add((len(self.regions), 1))
        above = passage.first_line - 1
        lines = first_line(node) + above, node.end_lineno + 1 + above
        region = EditRegion(files.index(passage.file), passage.cell or 0, *lines)
        file = self._open(region, "\n" * above + passage.text)
        # Otherwise a TypeError in the region would be blamed on the function's signature.
        workspace.passages = {**workspace.passages, file: passage}
        self._homes.append(names[0][0])
        self._names.append(names)

    def _open(self, region: EditRegion, cell: str) -> str:
        """It returns the file name that the region's code will carry."""
        self._files[file := f"<region {len(self.regions)}>"] = len(self.regions)
        self.regions.append(region)
        self.texts += (region.text(cell),)
        return file

    def compile(self, at: int, text: str, *, watched: bool = False) -> CodeType:
        self.work += _PER_CHARACTER * len(text)
        # A handler of everything would swallow the step limit, and with it end the counting.
        text = _CATCHES_ALL.sub("except Exception", text) if "except" in text else text
        source = with_watching(ast.parse(text)) if watched else text
        code: CodeType = compile(source, f"<region {at}>", "exec", _FLAGS, dont_inherit=True)
        return code

    def install(self, codes: Sequence[CodeType]) -> None:
        """Each definition is made anew, so that no candidate inherits another's state."""
        self._codes = codes
        for code, home, names in zip(codes, self._homes, self._names, strict=False):
            exec(code, home)
            for namespace, name in names:
                namespace[name] = home[names[0][1]]

    def run(self, at: int, most_steps: int) -> Ran:
        (arguments, _, right), files, entered = self._problem.cases[at], self._files, self._entered
        heaviest = 0
        steps, calls, lines, last, is_opening = 0, 0, set(self._always_run), None, not self._codes

        def on_call(frame: FrameType, event: str, _: object) -> Any:
            nonlocal calls, steps
            calls += 1
            if not calls % _CALLS_A_STEP and (steps := steps + 1) > most_steps:
                raise _OutOfSteps
            if frame.f_code.co_filename not in files:
                return None
            if is_opening:
                entered[frame.f_code] = frame.f_globals
            if steps:
                weigh(frame)
            return on_line

        def weigh(frame: FrameType) -> None:
            """A list that doubles in each round would fill the memory within a few steps."""
            nonlocal steps, heaviest
            held = (one for one in frame.f_locals.values() if type(one) in _GROWING)
            weight = sum(map(_bytes, held)) // _BYTES_A_STEP
            steps, heaviest = steps + max(weight - heaviest, 0), max(weight, heaviest)

        def on_line(frame: FrameType, event: str, _: object) -> Any:
            nonlocal steps, last
            if event == "line":
                steps += 1
                if not steps % _WEIGHED_EVERY:
                    weigh(frame)
                lines.add(last := (files[frame.f_code.co_filename], frame.f_lineno))
                if steps > most_steps:
                    raise _OutOfSteps
            return on_line

        error = None
        try:
            observed = self._observed(pickle.loads(arguments), on_call)
            encoded = dump([observation_record(observed, Encoder(_LEAST_ROOM + 20 * len(right)))])
        except BaseException as caught:
            error, observed = caught.with_traceback(None), _raising(type(caught).__mro__)
        self.work += _PER_RUN + steps + _PER_CALL * calls + _PER_BYTE * len(arguments)
        self.work += _PER_LIMIT.get(type(error).__name__, 0)
        if steps > most_steps or isinstance(error, RecursionError):
            return Ran(1.8, "endless", steps, lines, _OutOfSteps(), last)
        if fault_seen := observed.fault:
            error = error or Exception(fault_seen.reason)
            gist = type(error), getattr(error, "name", None), steps
            # These come of the code alone, and other errors of an input that it does not expect.
            badness = 1.8 if isinstance(error, NameError | TypeError | AttributeError) else 1.4
            is_wrong = bool(right) or self._badness(at, observed)
            return Ran(badness * bool(is_wrong), gist, steps, lines, error, last)
        if encoded == right:
            return Ran(0, encoded, steps, lines, None, last)
        if (at, encoded) not in self._verdicts:
            self._verdicts[at, encoded] = self._badness(at, *Observations(encoded))
        return Ran(self._verdicts[at, encoded], encoded, steps, lines, None, last)

    def obeys_the_rules(self, texts: Sequence[str], cases: Sequence[int]) -> bool:
        """Bans and rules of form need rewritten code, which is too slow for each candidate."""
        if not self._check.is_watched or isinstance(self._workspace, Unstarted):
            return True
        self.install([self.compile(at, text, watched=True) for at, text in enumerate(texts)])
        arguments = [pickle.loads(self._problem.cases[at][0]) for at in cases]
        request = Request(self._action, arguments, self._problem.banned)
        records, _ = observe(request, self._workspace, self._check.limits)
        self._workspace.bans.enforce(())
        return all(one.get("fault", [None])[0] != Outcome.BANNED for one in records)

    @cached_property
    def _action(self) -> Any:
        action: Any = self._problem.action
        return action._replace(form=None) if getattr(action, "form", None) else action

    def _observed(self, arguments: Any, tracer: Callable[..., Any]) -> Observation:
        workspace = self._workspace
        if isinstance(workspace, Unstarted):
            workspace = self._restarted(workspace)
        run = self._action.bind(workspace)
        if isinstance(run, Fault):
            return Observation(fault=run)
        # Steps end nearly every loop. The clock is for work that no line shows, such as 9**9**9.
        with cpu_alarm(self._check.limits.cpu_seconds / 4) as alarm:
            sys.settrace(tracer)
            try:
                observed: Observation = alarm.run(lambda: run(arguments))
            finally:
                sys.settrace(None)
        return observed

    def _restarted(self, workspace: Unstarted) -> Unstarted:
        for file in sorted(set(Path.cwd().rglob("*")) - self._kept, reverse=True):
            (file.rmdir if file.is_dir() else file.unlink)()
        sys.meta_path[:] = [one for one in sys.meta_path if not isinstance(one, OwnModules)]
        fresh = _EditedScript(
            ModuleType("__main__"), {}, program=workspace.program, compiler=workspace.compiler
        )
        fresh.codes = list(zip(self._script_names, self._codes, strict=True))
        return fresh

    def _badness(self, at: int, observed: Observation) -> float:
        if at not in self._expected:
            self._expected[at] = pickle.loads(self._problem.cases[at][1])
        case, expected = self._expected[at]
        self.work += _PER_RUN + _PER_BYTE * len(self._problem.cases[at][1])
        with suppress(Exception):
            if not self._check.fault_in(case, expected, observed):
                return 0
            if self._check.has_one_answer:
                return _distance(expected.value, observed.value, self._check.tolerance)
        return 1


class _EditedScript(Unstarted):
    codes: Sequence[tuple[str, CodeType]] = ()
    """Each comes with the name of its file."""

    def _run(self, source: Source, module: ModuleType) -> None:
        own = [code for name, code in self.codes if name == source.name]
        super()._run(replace(source, cells=()) if own else source, module)
        for code in own:
            exec(code, vars(module))


def _bytes(value: Any) -> int:
    """A range takes no room, but summing it is one line that nothing can interrupt."""
    return abs(value.stop - value.start) if type(value) is range else sys.getsizeof(value)


def _distance(expected: Any, got: Any, tolerance: Tolerance) -> float:
    """A wrong answer is nearer if it has some of the right parts, items or neighbours."""
    if got is None:
        return 1.3
    if isinstance(expected, dict) and isinstance(got, dict):
        pairs = (map(repr, one.items()) for one in (expected, got))
        return 1.1 - 0.25 * _overlap(expected, got) - 0.35 * _overlap(*pairs)
    if not isinstance(expected, list | tuple):
        return 1
    if not isinstance(got, list | tuple):
        return 1.2
    if isinstance(expected, tuple) and len(expected) == len(got) <= _MOST_PARTS:
        wrong = [bool(difference(*pair, tolerance)) for pair in zip(expected, got, strict=True)]
        return (1 + sum(wrong)) / (1 + len(wrong))
    ours, theirs = (list(map(repr, one)) for one in (expected, got))
    neighbours = (map(frozenset, pairwise(one)) for one in (ours, theirs))
    return 1.1 - 0.35 * _overlap(ours, theirs) - 0.25 * _overlap(*neighbours)


def _overlap(ours: Iterable[object], theirs: Iterable[object]) -> float:
    one, other = Counter(ours), Counter(theirs)
    return (one & other).total() / max(one.total(), other.total(), 1)


@cache
def _raising(kinds: tuple[type, ...]) -> Observation:
    bases = tuple(base.__name__ for base in kinds)
    return Observation(fault=Fault(Outcome.EXCEPTION, "", None, bases))


def _module(code: bytes) -> ModuleType:
    module = sys.modules["__course__"] = ModuleType("__course__")
    # The working folder has data/, as the assignment's own does.
    module.__file__ = str(Path.cwd() / "exercises.py")
    exec(marshal.loads(code), vars(module))
    return module
