"""Which of the statements that ran are the answer to a variable's question, and keep its rules."""

import ast
from collections.abc import Collection, Iterator, Mapping, Sequence

from grader.core.loading.dependencies import Dependencies
from grader.core.loading.names import bound_anew, writes
from grader.core.loading.readings import changed_by, names_in
from grader.core.loading.statements import Statement
from grader.core.model.observation import Location
from grader.core.model.program import Reading


def answer_to(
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
