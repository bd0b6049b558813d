"""Globals that a function reads, and that a later cell or line gives another value."""

import ast
import warnings
from collections.abc import Iterator

from grader.core.loading.dependencies import Dependencies
from grader.core.loading.statements import Compiler, Statement
from grader.core.model.observation import Location
from grader.core.model.program import Source


class Overwriting:
    def __init__(self, source: Source) -> None:
        compiler = Compiler((), is_literal=False, rewrite=None)
        cells = (compiler.compile(source, cell) for cell in source.cells if cell.kind == "code")
        with warnings.catch_warnings(action="ignore"):
            statements = [one for cell in cells for one in cell]
        self._statements = [one for one in statements if one.node and not one.as_main]
        self._definitions = {
            name: one for one in self._statements if one.defines for name in one.writes
        }

    def remarks(self, name: str, starter: str) -> Iterator[str]:
        """What is so in the starter too is not the student's doing.

        There, a variable seems global as long as the line that sets it is still to be written.
        """
        if found := dict(self._overwritten(name)):
            given = dict(Overwriting(Source.script("", starter))._overwritten(name))
            for variable in sorted(found.keys() - given.keys()):
                last = found[variable]
                yield (
                    f"It reads the global {variable}, which is overwritten further down "
                    f"({last.place}: {last.code}). Give one of the two another name."
                )

    def _overwritten(self, name: str) -> Iterator[tuple[str, Location]]:
        users, _ = Dependencies(set(self._definitions.values())).reach({name})
        read: dict[str, int] = {}
        for at, statement in enumerate(self._statements):
            if statement in users:
                read |= dict.fromkeys(statement.reads - self._definitions.keys() - read.keys(), at)
        for variable, at in read.items():
            writers = [one for one in self._statements if _assigns(one, variable)]
            if len(writers) < 2 or self._statements.index(writers[-1]) < at:
                continue
            first, last = writers[0].location, writers[-1].location
            if first.code != last.code and (last.cell is None or first.cell != last.cell):
                yield variable, last


def _assigns(statement: Statement, name: str) -> bool:
    if statement.defines or name not in statement.writes or not statement.node:
        return False
    names = (one for one in ast.walk(statement.node) if isinstance(one, ast.Name))
    return any(one.id == name and isinstance(one.ctx, ast.Store) for one in names)
