"""Taking each variable's value at its question's place, while the top level runs."""

import ast
import builtins
import inspect
from bisect import bisect_right
from collections import ChainMap
from collections.abc import Callable, Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from functools import cache, partial
from typing import Any

from grader.core.errors import near_name
from grader.core.loading.alarm import cpu_alarm
from grader.core.loading.names import bound_anew, operands
from grader.core.loading.statements import Statement
from grader.core.loading.workspace import Taken, Workspace
from grader.core.model.limits import Limits
from grader.core.model.observation import Fault, Observation
from grader.core.model.outcome import Outcome
from grader.core.model.program import CHANGING_METHODS, Reading


class Readings:
    """It is told of each statement of the entry point, before and after that runs."""

    def __init__(self, readings: tuple[Reading, ...], workspace: Workspace, limits: Limits):
        self._workspace, self._limits = workspace, limits
        self._waiting = {one: list(one.stops) for one in readings}
        self._names = {name for one in readings for name in (one.name, *names_in(one.expression))}
        self._turns: dict[int | None, int] = {}
        self._setters: dict[str, Statement] = {}
        self._spoiled: dict[str, Fault] = {}
        self._failed: dict[str, Fault] = {}
        self._cut_short: Fault | None = None
        """A call that ran out of time may have been halfway through changing any value."""
        self._borrowed: dict[tuple[Reading, str], tuple[Any, Fault]] = {}
        """The value that another part of the file left in a name, and why it is no answer."""
        self._ran: list[Statement] = []
        self.ran_before: dict[Reading, list[Statement]] = {}

    def leave_nothing_of(self, graded: tuple[str, ...]) -> bool:
        """Whether every check has its value, so that the rest of the file need not run."""
        if self._waiting or not self._names.issuperset(graded):
            return False
        # A function that an expression calls may have a check of its own.
        return not any(
            inspect.isroutine(one) or inspect.isclass(one)
            for one in map(vars(self._workspace.module).get, graded)
        )

    def follow(self, order: Sequence[int | None]) -> None:
        """The cells run in this order, so a question ends when the last of its own has run."""
        self._turns = {cell: turn for turn, cell in enumerate(order)}
        for reading, stops in self._waiting.items():
            last = max((self._turns.get(cell, -1) for cell in reading.cells), default=-1)
            stops[:] = [(turn, 0) for turn in range(last + 1, len(order)) if last >= 0]
            del stops[1 if reading.is_last_chance else len(stops) :]

    def before(self, statement: Statement) -> None:
        cell = statement.location.cell
        here = (self._turns.get(cell, cell or 0), statement.location.line)
        for reading, stops in list(self._waiting.items()):
            is_due = bool(stops) and stops[0] <= here
            if is_due:
                del stops[: bisect_right(stops, here)]
            if is_due or statement.writes.intersection(reading.before):
                self._take(reading)
            if is_due and reading.is_last_chance and not stops:
                self._waiting.pop(reading, None)

    def is_leftover(self, statement: Statement) -> bool:
        """Whether it is the starter's `name = ...`, which was left below the answer."""
        match statement.node:
            case ast.Assign(targets=[ast.Name(id=name)], value=ast.Constant(value=value)):
                setter = self._setters.get(name)
                cells = {one.location.cell or 0 for one in (setter, statement) if one}
                is_answered = setter and any(cells <= set(one.cells) for one in self._waiting)
                return value is ... and bool(is_answered)
        return False

    def after(self, statement: Statement, fault: Fault | None) -> None:
        if fault and fault.is_slowness:
            self._cut_short = self._cut_short or fault
        self._ran.append(statement)
        for reading in self._waiting:
            for name in reading.fresh:
                self._note_owner(reading, name, statement, fault)
        if not changed_by(statement):
            return
        cause = next(filter(None, map(self._spoiled.get, sorted(statement.reads))), None)
        for name in statement.writes:
            self._setters[name] = statement
            self._spoiled.pop(name, None)
            earlier = self._failed.pop(name, None)
            # Going on from the starter's three dots is no attempt at replacing them.
            is_blank = name in statement.reads and vars(self._workspace.module).get(name) is ...
            if fault and not is_blank:
                # If the name never got a value, this error only follows from the earlier one.
                follows = name in statement.reads and name not in vars(self._workspace.module)
                own = self._with_its_cause(fault, statement)
                self._failed[name] = earlier if earlier and follows else own
            if spoiling := cause or fault:
                self._spoiled[name] = spoiling

    def finish(self) -> None:
        for reading in list(self._waiting):
            self._take(reading)

    def _note_owner(
        self, reading: Reading, name: str, statement: Statement, fault: Fault | None
    ) -> None:
        """A question that was skipped must not be answered by the `model` of another."""
        key, value = (reading, name), vars(self._workspace.module).get(name)
        here, is_anew = statement.location.position, name in bound_anew(statement.node)
        is_foreign = here not in reading.own and (here in reading.given or here in reading.rivals)
        if is_foreign and is_anew and not fault:
            reason = (
                f"Nothing at this question sets {name}. "
                f"Its value is from another part ({statement.location.place})."
            )
            self._borrowed[key] = value, Fault(Outcome.UNTOUCHED, reason)
        if key not in self._borrowed:
            return
        left, objection = self._borrowed[key]
        is_used = name in statement.reads | statement.writes
        # An answer may work on the value in place, unless it failed to make its own.
        is_late = reading.name in self._workspace.values or objection.location
        is_work = (is_used or here in reading.own) and _is_work(statement, reading) and not is_late
        if is_foreign:
            self._borrowed[key] = value, objection
        elif is_anew and fault:
            self._borrowed[key] = left, self._with_its_cause(fault, statement)
        elif (is_anew or is_work) and not fault:
            del self._borrowed[key]
            if is_used or value is not left:
                self._setters[name] = statement

    def _borrowing(self, reading: Reading) -> Observation | None:
        for name in reading.fresh:
            value, fault = self._borrowed.get((reading, name), (None, None))
            if fault and value is not ... and vars(self._workspace.module).get(name) is value:
                return Observation(fault=fault)
        return None

    def _with_its_cause(self, fault: Fault, statement: Statement) -> Fault:
        namespace = vars(self._workspace.module)
        for name in sorted(statement.reads - statement.writes):
            if namespace.get(name) is ...:
                return replace(fault, reason=f"It needs {name}, which has no answer yet.")
        return fault

    def _take(self, reading: Reading) -> None:
        """A value that does not exist yet is looked for again further down."""
        names = [name for name in names_in(reading.expression) if name in self._setters]
        names.sort(key=lambda name: vars(self._workspace.module).get(name) is not ...)
        observation = (borrowing := self._borrowing(reading)) or value_of(
            reading.expression, self._workspace, self._limits, self._failed.get
        )
        earlier = self._workspace.values.get(reading.name)
        has_value = not observation.fault and observation.value is not None
        if has_value:
            del self._waiting[reading]
        if has_value or not earlier:
            self.ran_before[reading] = self._ran.copy()
        lack = earlier and earlier.observation.fault
        was_untried = earlier and lack and not earlier.spoiled_by
        was_absent = lack and lack.outcome is Outcome.MISSING
        # What fails further down is no attempt at a name that still has its three dots.
        is_blank = observation.fault and observation.fault.outcome is Outcome.UNTOUCHED
        has_failed = not is_blank and self._failed.keys() & names
        if has_value or not earlier or (was_untried and (has_failed or (borrowing and was_absent))):
            location = self._setters[names[0]].location if names else None
            spoiled_by = next(filter(None, map(self._spoiled.get, names)), None)
            if self._cut_short and not is_blank and not (spoiled_by and spoiled_by.is_slowness):
                spoiled_by = self._cut_short
            self._workspace.values[reading.name] = Taken(observation, location, spoiled_by)


def _is_work(statement: Statement, reading: Reading) -> bool:
    """Whether the student wrote it, and it does more than define or show something."""
    match node := statement.node:
        case ast.FunctionDef() | ast.ClassDef() | ast.Import() | ast.ImportFrom():
            return False
        case ast.Expr(value=ast.Call(func=ast.Name(id="print" | "display" | "check"))):
            return False
        case ast.Expr(value=value) if not isinstance(value, ast.Call):
            return False
    # A given loop may have the student's lines in it.
    return statement.location.position not in reading.given or hasattr(node, "body")


def value_of(
    expression: str,
    workspace: Workspace,
    limits: Limits | None = None,
    why_not: Callable[[str], Fault | None] = lambda name: None,
) -> Observation:
    """A copy of the expression's value as it is now. Without limits, no timer is set."""
    namespace = vars(workspace.module)
    code, used = compile(expression, "<a question>", "eval"), names_in(expression)
    is_name = expression.isidentifier()
    # A student's own `list` or `len` must not change what the author's expression means.
    names = namespace if is_name else dict(ChainMap(vars(builtins), namespace))
    for name in used:
        if names.get(name) is ... or (is_name and name not in names):
            return Observation(fault=why_not(name) or _absence(name, namespace))
    try:
        if limits is None:
            return Observation(eval(code, names))
        with cpu_alarm(limits.cpu_seconds) as alarm:
            return Observation(alarm.run(partial(_copied, code, names)))
    except BaseException as error:
        if isinstance(error, NameError) and error.name in used:
            return Observation(fault=why_not(error.name) or _absence(error.name, namespace))
        if cause := next(filter(None, map(why_not, used)), None):
            return Observation(fault=cause)
        fault = workspace.explain(error, limits or Limits())
        return Observation(fault=replace(fault, reason=f"{expression} fails. {fault.reason}"))


def changed_by(statement: Statement) -> set[str]:
    """The names that it sets or is likely to change. `frame.head()` changes none."""
    match statement.node:
        case ast.Expr(value=ast.Call(func=ast.Attribute(attr=method), keywords=keywords)):
            is_in_place = any(one.arg == "inplace" for one in keywords)
            return statement.writes if is_in_place or method in CHANGING_METHODS else set()
        case ast.Expr(value=ast.Call(func=ast.Name(id=function), args=args)):
            shows = function in ("check", "display") or hasattr(builtins, function)
            return {one.id for one in args if isinstance(one, ast.Name) and not shows}
        case ast.Expr():
            return set()
    return statement.writes


@cache
def names_in(expression: str) -> tuple[str, ...]:
    """The program's names that an expression uses."""
    if expression.isidentifier():
        return (expression,)
    used = operands(compile(expression, "<a question>", "eval"), "LOAD_NAME", "LOAD_GLOBAL")
    return tuple(sorted(used - vars(builtins).keys()))


def _copied(code: Any, names: dict[str, Any]) -> Any:
    """Later cells may change the value in place."""
    value = eval(code, names)
    with suppress(Exception):
        return deepcopy(value)
    return value


def _absence(name: str, namespace: dict[str, Any]) -> Fault:
    if name in namespace:
        return Fault(Outcome.UNTOUCHED, f"{name} is still the starter's three dots.")
    near = near_name(name, [other for other in namespace if other[0] != "_"])
    advice = f" You set {near}: rename it." if near else ""
    return Fault(Outcome.MISSING, f"Nothing is named {name}.{advice}")
