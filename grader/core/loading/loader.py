"""Running a program's top level in one load mode.

Each statement runs alone and under a limit, so that one which fails or never ends need take no
later definition with it.
"""

import ast
import builtins
import os
import re
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from grader.core.loading.alarm import TimeIsUp, cpu_alarm
from grader.core.loading.answering import calls_for
from grader.core.loading.bans import BANS, Calls
from grader.core.loading.dependencies import Dependencies
from grader.core.loading.literal import Unstarted, evaluate
from grader.core.loading.modules import OwnModules
from grader.core.loading.names import (
    code_digest,
    code_objects,
    may_be_stub,
    operands,
    used_as_code,
)
from grader.core.loading.readings import Readings, names_in
from grader.core.loading.statements import RUN, Compiler, Statement
from grader.core.loading.watching import with_watching
from grader.core.loading.workspace import Workspace
from grader.core.model.job import Job
from grader.core.model.observation import Fault, Location
from grader.core.model.outcome import Outcome
from grader.core.model.program import Cell, Program, Source, module_name, short_name

StandIn = Callable[[Any], Any]
"""It makes the replacement for a student's helper, given that helper or None."""
Announce = Callable[[int], None]
"""It is told each statement's number, in case that statement ends the process."""
_VARIABLE = re.compile(r"\$(\w+)|\{(\w+)\}")


class Loader:
    def __init__(
        self,
        program: Program,
        job: Job,
        *,
        fatal: Mapping[int, Fault],
        stand_ins: Mapping[str, StandIn],
        announce: Announce,
    ) -> None:
        """`fatal` has the statements that ended an earlier process, which are not run again."""
        program = program.entered_at(job.entry)
        self.program, self.job = program, job
        rewrite = with_watching if job.watched else None
        self.compiler = Compiler(job.graded, is_literal=job.mode.is_literal, rewrite=rewrite)
        module = ModuleType("__main__" if job.mode.is_main else "__submission__")
        self.workspace = Workspace(module, self.compiler.passages, job.graded)
        self.statements: dict[Statement, int] = {}
        """Each has its number."""
        self.started: set[Statement] = set()
        self.skipped: list[Statement] = []
        self.failed: dict[Statement, Fault] = {}
        self.restored: set[str] = set()
        self.clutter_seconds = 0.0
        self._fatal, self.stand_ins, self._announce = fatal, stand_ins, announce
        self.modules = OwnModules(program, self._run_module)
        self._wanted = set(map(short_name, job.graded))
        self.seconds = job.limits.load_seconds(with_variables=bool(program.readings))
        self._seconds_left = self.seconds
        self._has_overrun = False
        self._running: list[int] = []
        self.calls: dict[Statement, Calls] = {}
        self._root = Path.cwd()
        self.readings = Readings(program.readings, self.workspace, job.limits)

    def load(self) -> Workspace:
        module = self.workspace.module
        if self.program.is_deferred:
            passages = self.compiler.passages
            return Unstarted(module, passages, program=self.program, compiler=self.compiler)
        module.__package__ = self.modules.package or None
        sys.modules[module.__name__] = module
        sys.argv = [self.program.main.name]
        if self.job.mode.runs_all or self.program.is_tree or self.program.given:
            self.modules.shadow_loaded_modules()
        with _nothing_exits():
            self._run_module(self.program.main, module)
            for name in self.job.graded:
                if "." in name:
                    self._load_from_tree(name)
        for reading in self.program.readings:
            # A check that compares an expression depends on all that the expression names.
            reads, names = {*names_in(reading.expression)}, {reading.name, short_name(reading.name)}
            self.statements[Statement(Location("", 0), names, reads=reads)] = -1
        self.workspace.bans.calls_in_loading = partial(calls_for, self)
        self.workspace.run_more = self._run_more
        return self.workspace

    def _run_more(self, source: Source) -> None:
        with _nothing_exits():
            self._run(source, vars(self.workspace.module))

    def _load_from_tree(self, name: str) -> None:
        """The main module gets the dotted name itself, and the names that a driver may use."""
        home, _, short = name.rpartition(".")
        namespace, top = vars(self.workspace.module), home.partition(".")[0]
        if not (source := self.program.source_of(home)):
            suffix = ".ipynb or .py" if home == self.job.entry else ".py"
            reason = f"{home.replace('.', '/')}{suffix} was not handed in."
            self.workspace.faults[name] = Fault(Outcome.MISSING, reason)
            return
        try:
            own = namespace if source is self.program.main else vars(import_module(home))
        except Exception as error:
            # The student's code may have taken the package's name for something else.
            self.workspace.faults[name] = self.workspace.explain(error, self.job.limits)
            return
        if short in own:
            namespace[name] = own[short]
            namespace.setdefault(short, own[short])
        if not self.program.main.cells:
            namespace |= {top: sys.modules.get(top)} | own | namespace

    def origins(self) -> dict[str, Statement]:
        """The statement that defined each of the main module's functions and classes."""
        workspace = self.workspace
        return {name: one for name in vars(workspace.module) if (one := workspace.origin_of(name))}

    def _run_module(self, source: Source, module: ModuleType) -> None:
        namespace = vars(module)
        namespace |= {BANS: self.workspace.bans, RUN: self._run_file}
        if not (source.is_notebook and self.job.mode.is_literal):
            namespace["__file__"] = str(self._root / source.name)
        self._run(source, namespace)

    def _run_file(self, path: str, shares_names: bool, namespace: dict[str, Any]) -> None:
        """This is `%run`. A script has globals of its own, which are copied afterwards."""
        path = _VARIABLE.sub(lambda name: str(namespace.get(name[1] or name[2], name[0])), path)
        source = self.modules.at(path)
        if shares_names or source.is_notebook:
            self._run(source, namespace)
        else:
            self._run_module(source, module := ModuleType(namespace["__name__"]))
            namespace |= {name: one for name, one in vars(module).items() if name[:2] != "__"}

    def _run(self, source: Source, namespace: dict[str, Any]) -> None:
        mode, is_main = self.job.mode, namespace["__name__"] == "__main__"
        by_count = mode.is_by_count and source is self.program.main
        cells = [
            self._compile(source, one) for one in (in_run_order if by_count else _code)(source)
        ]
        statements = [statement for cell in cells for statement in cell]
        possible = {one for one in statements if one.as_main in (None, is_main)}
        needed = self._needed([one for one in statements if one in possible])
        last_code: dict[str, Any] = {}
        is_read = bool(self.program.readings) and namespace is vars(self.workspace.module)
        is_read &= source is self.program.main
        if is_read and by_count:
            self.readings.follow([cell.number for cell in in_run_order(source)])
        for cell in cells:
            for statement in cell:
                if is_read:
                    self.readings.before(statement)
                    if self.readings.leave_nothing_of(self.job.graded):
                        return
                    if self.readings.is_leftover(statement):
                        continue
                is_chosen = statement in needed or statement.is_free or statement.fault
                if statement not in possible or not (is_chosen or mode.runs_all):
                    self.skipped.append(statement)
                    continue
                self._execute(statement, namespace, last_code, statement in needed)
                if is_read:
                    self.readings.after(statement, self.failed.get(statement))
                if mode.is_literal and statement in self.failed:
                    break
            errors = (one for one in cell if one in self.failed and not one.is_captured)
            if mode.stops_at_an_error and any(errors):
                break
        if is_read:
            self.readings.finish()
        self._restore(namespace, last_code, statements)

    def _compile(self, source: Source, cell: Cell) -> list[Statement]:
        statements = self.compiler.compile(source, cell)
        for statement in statements:
            self.statements[statement] = len(self.statements)
        for path, text in self.compiler.written.items():
            self.modules.add(Source.script(path, text))
        return statements

    def _needed(self, statements: Sequence[Statement]) -> set[Statement]:
        wanted = {*self._wanted, "*"}
        if self.program.is_tree:
            # A module that is loaded later may want any of these.
            wanted.update(name for one in statements if _only_declares(one) for name in one.writes)
        needed, _ = Dependencies(statements).reach(wanted)
        if self.program.helpers or self.compiler.written:
            # Whatever these statements mention may live in a helper module.
            parts = (part for one in needed if one.code for part in code_objects(one.code))
            self._wanted.update(name for part in parts for name in part.co_names)
        return needed

    def _execute(
        self,
        statement: Statement,
        namespace: dict[str, Any],
        last_code: dict[str, Any],
        is_needed: bool,
    ) -> None:
        self.started.add(statement)
        fault = statement.fault or self._fatal.get(self.statements[statement])
        if fault := fault or self._fault_in(statement, namespace, is_needed):
            self.failed[statement] = fault
        for name in statement.writes:
            value = namespace.get(name)
            self.workspace.record(name, value, statement, fault)
            graded = self._graded_as(name, statement)
            if graded != name:
                self.workspace.record(graded, value, statement, fault)
            self.workspace.is_untouched[graded] = not fault and self._is_starters(statement)
            if self.workspace.is_untouched[graded] and may_be_stub(statement.node):
                self.workspace.stubs |= {name: value, graded: value}
            if graded in self.stand_ins and (callable(value) or fault):
                value = namespace[name] = self.stand_ins[graded](value)
            if _is_code(value):
                last_code[name] = value
            elif hasattr(builtins, name):
                last_code.setdefault(name, getattr(builtins, name))

    def _is_starters(self, statement: Statement) -> bool:
        if not (self.job.stubs and statement.code):
            return False
        # These two tests are far quicker than the digest.
        gives_up = "NotImplementedError" in operands(statement.code, "LOAD_GLOBAL")
        node = statement.node
        return (gives_up or may_be_stub(node)) and code_digest(node) in self.job.stubs

    def _graded_as(self, name: str, statement: Statement) -> str:
        if not self.program.is_tree:
            return name
        dotted = f"{module_name(statement.location.file)}.{name}"
        return dotted if dotted in self.job.graded else name

    def _fault_in(
        self, statement: Statement, namespace: dict[str, Any], is_needed: bool
    ) -> Fault | None:
        assert statement.code
        limits = self.job.limits
        most = limits.cpu_seconds * (2 if is_needed else 1)
        seconds = most if statement.is_free else self._room(most)
        left, start = self._seconds_left, time.process_time()
        try:
            with self._as_current(statement), cpu_alarm(seconds) as alarm:
                alarm.run(partial(evaluate, statement.code, namespace))
        except BaseException as error:
            self._has_overrun |= type(error) is TimeIsUp
            fault = self.workspace.explain(error, replace(limits, cpu_seconds=most))
            if fault.is_slowness and seconds != most:
                reason = f"It ran past its share of the top level's {self.seconds:g} s."
                return replace(fault, reason=reason)
            return fault
        finally:
            self._seconds_left = left - (time.process_time() - start)
            self.clutter_seconds += (left - self._seconds_left) * (not is_needed)
        return None

    def _room(self, most: float) -> float:
        """Any statement may have a say in a variable, as `train(model)` does. So where there are
        variables, each statement gets all that the rest can spare."""
        if not self.program.readings:
            return min(most, self._seconds_left)
        # One endless loop may be called by many answers.
        return self._seconds_left * (1 / 3 if self._has_overrun else 3 / 4)

    @contextmanager
    def _as_current(self, statement: Statement) -> Iterator[None]:
        """An import runs the statements of another file in the middle of its own."""
        calls = self.calls.setdefault(statement, {}) if self.job.watched else None
        self._running.append(self.statements[statement])
        if not statement.is_free:
            self._announce(self._running[-1])
        try:
            with self.workspace.bans.recording(calls):
                yield
        finally:
            self._running.pop()
            if self._running and not statement.is_free:
                self._announce(self._running[-1])

    def _restore(
        self, namespace: dict[str, Any], last_code: dict[str, Any], statements: list[Statement]
    ) -> None:
        """Trying things out undoes nothing, as after `recall = recall(W, p)` or `sum = 0`."""
        for name, code in last_code.items():
            if _is_code(namespace.get(name)):
                continue
            users = (one.node for one in statements if one.node and name in one.reads)
            as_module = isinstance(code, ModuleType)
            is_used = any(name in used_as_code(node, as_module=as_module) for node in users)
            if name in map(short_name, self.job.graded) or (
                is_used and not self.job.mode.is_literal
            ):
                namespace[name] = code
                self.restored.add(name)


def in_run_order(source: Source) -> list[Cell]:
    ran = (cell for cell in _code(source) if cell.execution_count is not None)
    return sorted(ran, key=lambda cell: cell.execution_count or 0)


def _code(source: Source) -> list[Cell]:
    return [cell for cell in source.cells if cell.kind == "code"]


def _only_declares(statement: Statement) -> bool:
    if isinstance(statement.node, ast.Assign | ast.AnnAssign):
        return not any(isinstance(one, ast.Call) for one in ast.walk(statement.node))
    return statement.defines


def _is_code(value: object) -> bool:
    return callable(value) or isinstance(value, ModuleType)


@contextmanager
def _nothing_exits() -> Iterator[None]:
    leave, loading = os._exit, True
    # `from os import _exit` keeps the wrapper, so it must behave once loading is over.
    os._exit = lambda status: sys.exit(status) if loading else leave(status)
    try:
        yield
    finally:
        os._exit, loading = leave, False
