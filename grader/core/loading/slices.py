"""Which of the statements that ran are the answer to a variable's question."""

import ast
from collections.abc import Collection, Iterator, Mapping, Sequence

from grader.core.loading.dependencies import Dependencies
from grader.core.loading.names import bound_anew, keys_in, keys_read, keys_stored, writes
from grader.core.loading.readings import changed_by, names_in
from grader.core.loading.statements import Statement
from grader.core.model.observation import Location
from grader.core.model.program import Position, Reading

Ran = Mapping[Reading, Sequence[Statement]]
"""The statements that had run when each value was taken."""
Changes = Mapping[Statement, set[str]]


def answer_to(reading: Reading, ran: Ran, exempt: Collection[str]) -> list[Statement]:
    """What also leads to the value of an earlier question is the answer to that one, unless
    it sets this very variable."""
    changes = _changes(ran[reading])
    earlier = (one for one in ran if one is not reading and len(ran[one]) <= len(ran[reading]))
    claimed = {statement for one in earlier for statement in _leading_to(one, ran, changes)}
    return list(_leading_to(reading, ran, changes, exempt, claimed, reading.own))


def _leading_to(
    reading: Reading,
    ran: Ran,
    changes: Changes,
    exempt: Collection[str] = (),
    claimed: Collection[Statement] = (),
    sure: Collection[Position] = (),
) -> Iterator[Statement]:
    """It goes back from the value, so a try that was replaced or led nowhere is left out.

    It stops at another question's names, unless one of the `sure` lines changes them.
    """
    wanted = set(names_in(reading.expression))
    asked = {name for one in ran if one is not reading for name in names_in(one.expression)}
    others, alone = asked - wanted, wanted - asked
    reach = Dependencies([one for one in ran[reading] if one.defines]).reach
    expression = ast.parse(reading.expression)
    keys, replaced = keys_in(expression), set[str]()
    tables = _read_by_column(expression)
    for statement in reversed(ran[reading]):
        node, here = statement.node, statement.location.position
        changed = changes[statement] & wanted.difference(exempt, () if here in sure else others)
        if not (node and changed):
            continue
        stored = keys_stored(node)
        is_beside = changed <= tables and not stored & keys
        if stored and (is_beside or stored <= replaced) and not changed & bound_anew(node):
            continue
        # A plot's cell may add a column in passing.
        is_passing = stored and here in reading.answers and here not in reading.own
        if not (is_passing or (statement in claimed and not changed & alone)):
            wanted |= reach(statement.reads)[1]
            keys |= keys_in(node)
            replaced = (replaced | stored) - (keys_in(node) - stored) - keys_read(node)
            yield statement
        wanted -= bound_anew(node)


def _read_by_column(expression: ast.AST) -> set[str]:
    """The names of which it takes nothing but named columns."""
    nodes = list(ast.walk(expression))
    indexed = {one.value for one in nodes if type(one) is ast.Subscript and keys_in(one.slice)}
    names = [one for one in nodes if isinstance(one, ast.Name)]
    return {one.id for one in names} - {one.id for one in names if one not in indexed}


def _changes(statements: Sequence[Statement]) -> Changes:
    found, functions, aliases = {}, dict[str, ast.FunctionDef](), dict[str, str]()
    for statement in statements:
        changed, anew = _changed(statement.node, functions), bound_anew(statement.node)
        found[statement] = changed | {aliases[one] for one in changed - anew if one in aliases}
        aliases = {one: old for one, old in aliases.items() if not {one, old} & anew}
        match statement.node:
            case ast.FunctionDef() as function:
                functions[function.name] = function
            case ast.Assign(targets=[ast.Name(id=alias)], value=ast.Name(id=name)):
                aliases[alias] = name
    return found


def _changed(node: ast.AST | None, functions: Mapping[str, ast.FunctionDef]) -> set[str]:
    """A loop or a function that only shows a frame does not change it."""
    match node:
        case ast.For() | ast.While() | ast.If() | ast.With() | ast.Try() | ast.ExceptHandler():
            return {one for part in ast.iter_child_nodes(node) for one in _changed(part, functions)}
        case ast.Assign(value=ast.Call(func=ast.Name(id=name)) as call) if name in functions:
            return writes(node, set()) | _changed_in(functions[name], call)
        case ast.Expr(value=ast.Call(func=ast.Name(id=name)) as call) if name in functions:
            return _changed_in(functions[name], call)
        case ast.Expr(value=ast.Call(func=ast.Name())):
            # A library's function that is called for no result mostly shows or checks something.
            return set()
        case ast.Expr():
            return changed_by(Statement(Location("", 0), writes(node, set()), node))
    return writes(node, set()) if node else set()


def _changed_in(function: ast.FunctionDef, call: ast.Call) -> set[str]:
    """The arguments that it changes in place, and the globals that it sets or changes."""
    nodes = list(ast.walk(function))
    inner = {one for part in function.body for one in _changed(part, {})}
    bound = {one.id for one in nodes if isinstance(one, ast.Name) and type(one.ctx) is ast.Store}
    bound -= {name for one in nodes if isinstance(one, ast.Global) for name in one.names}
    parameters = [one.arg for one in function.args.args]
    passed = [*zip(parameters, call.args, strict=False), *((k.arg, k.value) for k in call.keywords)]
    changed = {getattr(given, "id", "") for one, given in passed if one in inner - bound}
    return changed | inner.difference(bound, parameters)
