"""What the top level did on behalf of one check, and so must keep to that check's rules."""

import ast
from collections.abc import Collection, Iterator, Mapping, Sequence
from types import FunctionType
from typing import TYPE_CHECKING, Any

from grader.core.loading.bans import Loop
from grader.core.loading.dependencies import Dependencies
from grader.core.loading.names import bound_anew, writes, written_at
from grader.core.loading.readings import changed_by, names_in
from grader.core.loading.statements import Statement
from grader.core.model.observation import Location
from grader.core.model.program import Reading, short_name

if TYPE_CHECKING:
    from grader.core.loading.loader import Loader


def calls_for(loader: "Loader", name: str, exempt: Sequence[str]) -> Iterator[tuple[Location, Any]]:
    """Each callee, display or loop, with the place that is to blame for it."""
    without = list(map(short_name, (*loader.stand_ins, *exempt)))
    reading = next((one for one in loader.readings.ran_before if one.name == name), None)
    return (
        _of_variable(loader, reading, without) if reading else _of_function(loader, name, without)
    )


def _of_function(loader: "Loader", name: str, without: list[str]) -> Iterator[tuple[Location, Any]]:
    # A loop may reset a counter that the function needs, and also test the function. So its
    # lines are judged one by one, and what it reads does not count as needed.
    simple = [one for one in loader.statements if one.defines or not hasattr(one.node, "body")]
    origins = _assigned_functions(loader) | loader.origins()
    needed, names = Dependencies(simple).reach({short_name(name)}, origins, without)
    names -= {*loader.restored, *without}
    for statement, calls in loader.calls.items():
        is_compound = not statement.defines and hasattr(statement.node, "body")
        if not (is_compound or statement in needed):
            continue
        for (site, _), called in calls.items():
            is_exempt = site.is_inside(without) or isinstance(called, Loop)
            written = written_at(statement.node, site.top_line)
            if written and written <= names and not is_exempt:
                yield statement.location, called


def _assigned_functions(loader: "Loader") -> dict[str, Statement]:
    """`f = lambda ...` replaces an earlier try at `f`, as a `def` does."""
    namespace = vars(loader.workspace.module)
    last: dict[str, Statement] = {}
    for one in (one for one in loader.statements if one in loader.started):
        match one.node:
            case ast.Assign(targets=[ast.Name(id=name)], value=value) if one not in loader.failed:
                last[name] = one
                if name in one.reads and not isinstance(value, ast.Lambda):
                    del last[name]
    return {name: last[name] for name in last if isinstance(namespace.get(name), FunctionType)}


def _of_variable(
    loader: "Loader", reading: Reading, without: list[str]
) -> Iterator[tuple[Location, Any]]:
    ran = loader.readings.ran_before[reading]
    for statement in _answer_to(reading, ran, loader.program.readings, without):
        for (site, _), called in loader.calls.get(statement, {}).items():
            passage = loader.compiler.passages.get(site.file)
            place = passage.locate(site.line) if passage else statement.location
            is_foreign = place.file == loader.program.main.name and (
                place.position in reading.given or reading.belongs_elsewhere(place.position)
            )
            if not (is_foreign or site.is_inside(without)):
                yield place, called


def _answer_to(
    reading: Reading, ran: Sequence[Statement], every: Sequence[Reading], exempt: Collection[str]
) -> Iterator[Statement]:
    """It goes back from the value, so a try that was replaced or led nowhere is left out."""
    definitions = [one for one in ran if one.defines]
    functions = {one.node.name: one.node for one in ran if isinstance(one.node, ast.FunctionDef)}
    others = {name for one in every if one is not reading for name in names_in(one.expression)}
    reach, wanted = Dependencies(definitions).reach, set(names_in(reading.expression))
    own = reading.own if reading.own - reading.given else frozenset()
    for statement in reversed(ran):
        changed = _changes(statement.node, functions)
        if not changed & wanted.difference(exempt):
            continue
        wanted -= bound_anew(statement.node)
        here = statement.location.position
        # Where the question's place is lost, what another question reads may be that one's work.
        is_doubtful = reading.belongs_elsewhere(here) or changed & others
        if here in own or not (own or is_doubtful):
            wanted |= reach(statement.reads)[1]
            yield statement


def _changes(node: ast.AST | None, functions: Mapping[str, ast.FunctionDef]) -> set[str]:
    """A loop or a function that only shows a frame does not change it."""
    match node:
        case ast.Expr(value=ast.Call(func=ast.Name(id=name), args=args)) if name in functions:
            function = functions[name]
            inner = {one for part in function.body for one in _changes(part, {})}
            passed = zip(function.args.args, args, strict=False)
            changed = {getattr(given, "id", "") for one, given in passed if one.arg in inner}
            return changed | inner - _locals_of(function)
        case ast.Expr():
            return changed_by(Statement(Location("", 0), writes(node, set()), node))
        case ast.For() | ast.While() | ast.If() | ast.With() | ast.Try() | ast.ExceptHandler():
            return {one for part in ast.iter_child_nodes(node) for one in _changes(part, functions)}
    return writes(node, set()) if node else set()


def _locals_of(function: ast.FunctionDef) -> set[str]:
    nodes = list(ast.walk(function))
    bound = {one.id for one in nodes if isinstance(one, ast.Name) and type(one.ctx) is ast.Store}
    shared = {name for one in nodes if isinstance(one, ast.Global) for name in one.names}
    return {one.arg for one in nodes if isinstance(one, ast.arg)} | bound - shared
