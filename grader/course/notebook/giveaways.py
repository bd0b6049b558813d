"""Whether students would be given the statement that gives a graded variable its value."""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from grader.core.loading.names import DefinitionNode, keys_in, keys_read, keys_stored, writes
from grader.core.loading.readings import changed_by, names_in
from grader.core.loading.statements import Statement
from grader.course.notebook.cells import StarterCell
from grader.course.notebook.claims import Claims
from grader.course.stubs import Binding, says_given

_Block = ast.stmt | ast.ExceptHandler | ast.match_case


@dataclass(frozen=True)
class _Step:
    """A simple statement, a definition, or the head of a compound statement."""

    cell: StarterCell
    line: int
    names: set[str]
    """It sets or changes these."""
    stored: set[str]
    """It sets the columns or items of these names, such as `year`."""
    made: set[str]
    """It sets these without reading them."""
    is_meant: bool
    """It is cut, or its author says that it is given."""


def giveaway(
    cells: Sequence[StarterCell], claims: Claims, expression: str, place: StarterCell
) -> str | None:
    """Say where that statement stands, unless it is cut or is given on purpose.

    That it uses a solution's result is no excuse, since it may be all that the question asks.
    """
    steps = [step for cell in cells for one in claims.statements(cell) for step in _in(cell, one)]
    above, whole = set(cells[: cells.index(place) + 1]), ast.parse(expression, mode="eval").body
    parts = whole.elts if isinstance(whole, ast.Tuple | ast.List) else [whole]
    found = (
        _given_item(steps, one, place) or _given_name(steps, one, above, place) for one in parts
    )
    return next(filter(None, found), None)


def _given_item(steps: Sequence[_Step], expression: ast.expr, place: StarterCell) -> str | None:
    names, keys = set(names_in(ast.unparse(expression))), keys_in(expression)
    storing = [one for one in steps if one.names & names and one.stored & keys]
    meant = keys & {key for one in storing if one.is_meant for key in one.stored}
    # Beside a column that is worked out, another cell's may well be given.
    given = (
        one
        for one in storing
        if (one.stored & keys - meant if one.cell is place else not meant and one.made & keys)
    )
    return next(map(_where, given), None)


def _given_name(
    steps: Sequence[_Step], expression: ast.expr, above: set[StarterCell], place: StarterCell
) -> str | None:
    names = set(names_in(ast.unparse(expression)))
    last = {name: one for one in steps if one.cell in above for name in one.names & names}
    if not names or any(one.is_meant for one in last.values()):
        return None
    own = [one for one in steps if one in last.values()]
    return _where(own[-1]) if own else f"cell {place.number}"


def _where(step: _Step) -> str:
    return f"cell {step.cell.number}, line {step.line}"


def _in(cell: StarterCell, statement: Statement) -> Iterator[_Step]:
    if not statement.node:
        return
    lines = (cell.cut.solution if cell.cut else cell.text).split("\n")
    # The code under a cell magic is numbered from there.
    shift = statement.location.line - statement.node.lineno
    for node, last, names in _parts(statement.node):
        span = range(node.lineno + shift, last + shift + 1)
        is_cut = bool(cell.cut and cell.cut.lines.intersection(span))
        if isinstance(node, ast.Expr):
            # A solution may fill a given list, and given code may train a solution's model.
            changed = changed_by(replace(statement, node=node, writes=names))
            names = names & changed if is_cut else set()
        stored = keys_stored(node) if isinstance(node, Binding) else set()
        made = stored - keys_read(node)
        is_given = says_given(lines[span[0] - 1])
        yield _Step(cell, span[0], names, stored, made, is_cut or is_given)


def _parts(node: ast.AST) -> Iterator[tuple[ast.stmt, int, set[str]]]:
    """Each has its last line and what it writes. A marker may cover only a part of a loop."""
    children = [] if isinstance(node, DefinitionNode) else [*ast.iter_child_nodes(node)]
    blocks = [one for one in children if isinstance(one, _Block)]
    if isinstance(node, ast.stmt) and blocks:
        head = (writes(one, set()) for one in children if one not in blocks)
        yield node, node.lineno, set().union(*head)
    elif isinstance(node, ast.stmt):
        yield node, node.end_lineno or node.lineno, writes(node, set())
    for block in blocks:
        yield from _parts(block)
