"""Which cell of the author's notebook answers which check."""

import ast
import re
from collections.abc import Sequence
from functools import cache, cached_property

from grader.core.loading.names import bound_anew
from grader.core.loading.readings import changed_by, names_in
from grader.core.loading.statements import Compiler, Statement
from grader.core.model.program import Cell, Source
from grader.course.notebook.cells import StarterCell

_CHECK_CALL = re.compile(
    r"""\s*(?:grader\.)?check\(\s*["']?(?:[\w-]+\.)*([\w-]*)["']?\s*\)[\s;]*"""
)


class Claims:
    def __init__(self, cells: Sequence[StarterCell]) -> None:
        self._cells = cells
        self._statements = cache(self._compiled)

    def _compiled(self, text: str) -> list[Statement]:
        compiler = Compiler((), is_literal=False, rewrite=None)
        return compiler.compile(Source("", ()), Cell(text, 1))

    def statements(self, cell: StarterCell) -> list[Statement]:
        text = cell.cut.solution if cell.cut else cell.text
        return self._statements(text) if cell.is_code else []

    def changes(self, cell: StarterCell) -> set[str]:
        return {name for one in self.statements(cell) for name in changed_by(one)}

    def named(self, name: str, *, is_code: bool | None = None) -> StarterCell | None:
        """The answer cell that bears this name, or that a `check` of this name follows."""
        slots = [one for one in self._cells if one.cut and is_code in (None, one.is_code)]
        if bearers := [one for one in slots if _plain(name) in map(_plain, one.labels)]:
            return bearers[-1]
        for at, cell in enumerate(self._cells):
            if name in checked_by(cell):
                above = (one for one in reversed(self._cells[:at]) if not checked_by(one))
                return next((one for one in above if is_code in (None, one.is_code)), None)
        return None

    def of_variable(self, name: str, expression: str) -> list[StarterCell]:
        """It is the first cell that sets the names, since later ones may go on from them.

        There are several where nothing tells which of them is meant.
        """
        if cell := self.named(name, is_code=True):
            return [cell]
        names = set(names_in(expression))
        items = {one for one in _places(ast.parse(expression)) if not one.isidentifier()}
        setting = [one for one in self._cells if names & self._sets(one)]
        changing = [one for one in self._cells if one.cut and names & self.changes(one)]
        slots = [one for one in changing if one in setting] or changing
        mention = re.compile(rf"`{re.escape(name)}`")
        asked = [one for one in slots if mention.search(self.prompt_of(one))]
        storing = [one for one in changing if self._assigned(one).keys() & items]
        if self._make_any(storing, items):
            first, rivals = [], storing
        else:
            first, rivals = slots[:1], [*self._make_any(slots, names), *storing]
        found = [*asked[:1], *self._make_any(asked, names)] or [*first, *rivals] or setting[:1]
        return list(dict.fromkeys(map(self._last_of_its_answer, found)))

    def of_function(self, name: str) -> StarterCell | None:
        return next((one for one in self._cells[::-1] if one.cut and name in self._sets(one)), None)

    def is_reused(self, names: set[str], place: StarterCell) -> bool:
        below = self._cells[self._cells.index(place) + 1 :]
        return any(names & self.changes(one) for one in below)

    def fresh(self, expression: str, place: StarterCell) -> tuple[str, ...]:
        """The names that this cell sets anew, and another one too."""
        cells = {name: self._setting_anew.get(name, set()) for name in names_in(expression)}
        return tuple(name for name in cells if place in cells[name] and len(cells[name]) > 1)

    @cached_property
    def _setting_anew(self) -> dict[str, set[StarterCell]]:
        found: dict[str, set[StarterCell]] = {}
        for cell in self._cells:
            for name in (name for one in self.statements(cell) for name in bound_anew(one.node)):
                found.setdefault(name, set()).add(cell)
        return found

    def prompt_of(self, cell: StarterCell) -> str:
        """The text above an answer cell, from its heading on."""
        texts: list[str] = []
        for above in reversed(self._cells[: self._cells.index(cell)]):
            if above.kind == "markdown" and not above.cut:
                texts.insert(0, above.text)
            elif texts:
                break
            if texts and re.search(r"^#+ ", texts[0], re.MULTILINE):
                break
        return "\n\n".join(texts).strip()

    def _sets(self, cell: StarterCell) -> set[str]:
        return {name for one in self.statements(cell) if not _shows(one) for name in one.writes}

    def _assigned(self, cell: StarterCell) -> dict[str, ast.expr]:
        """The first value that it gives each name, and each item such as `frame['year']`."""
        nodes = (one.node for one in reversed(self.statements(cell)))
        return {
            ast.unparse(part): node.value
            for node in nodes
            if isinstance(node, ast.Assign)
            for target in node.targets
            for part in _unpacked(target)
        }

    def _make_any(self, cells: list[StarterCell], places: set[str]) -> list[StarterCell]:
        """Those that give one of the places a value which owes nothing to its earlier one."""
        return [
            cell
            for cell in cells
            if any(one in places - _places(value) for one, value in self._assigned(cell).items())
        ]

    def _last_of_its_answer(self, cell: StarterCell) -> StarterCell:
        """An answer may take several cells that have nothing between them."""
        below = self._cells[self._cells.index(cell) + 1 :]
        for following in below:
            if not (following.cut and following.is_code and self._continues(cell, following)):
                break
            cell = following
        return cell

    def _continues(self, cell: StarterCell, following: StarterCell) -> bool:
        changed = self._sets(following)
        return bool(changed) and changed <= self.changes(cell)


def checked_by(cell: StarterCell) -> list[str]:
    """The names for which a cell calls the self-check, if it does nothing else."""
    calls = [_CHECK_CALL.fullmatch(line) for line in cell.text.strip().split("\n")]
    return [call[1] for call in calls if call] if cell.is_code and all(calls) else []


def _unpacked(target: ast.expr) -> list[ast.expr]:
    if isinstance(target, ast.Tuple | ast.List):
        return [part for one in target.elts for part in _unpacked(one)]
    return [target]


def _places(node: ast.AST) -> set[str]:
    return {ast.unparse(one) for one in ast.walk(node) if isinstance(one, ast.Name | ast.Subscript)}


def _shows(statement: Statement) -> bool:
    return isinstance(statement.node, ast.Expr)


def _plain(name: str) -> str:
    return name.replace("-", "_").casefold()
