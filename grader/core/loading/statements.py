"""A file as top-level statements that can be run, or left out, one by one."""

import __future__

import ast
import linecache
import re
import sys
from collections.abc import Callable, Iterator
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import takewhile
from types import CodeType
from typing import Any, cast

from grader.core.loading import names
from grader.core.loading.advice import syntax_reason
from grader.core.loading.magics import (
    RUNS_ITS_CELL,
    Magic,
    WithoutMagics,
    magic_in,
)
from grader.core.loading.methods import broken_methods, with_replaced
from grader.core.loading.parsing import Broken, Parser
from grader.core.model.observation import Fault, Location
from grader.core.model.outcome import Outcome
from grader.core.model.program import Cell, Source

RUN = "__run__"
"""The loader's function for `%run`."""
_STRAY_RETURN = "'return' outside function"
_BOUND_NAME = re.compile(r"^\s*(?:(?:def|class)\s+(\w+)|(\w+)\s*=)", re.MULTILINE)
_MAGIC = re.compile(r"get_ipython|(?:^|=)[ \t]*[%!?]|\?$|\A\s*time ", re.MULTILINE)
_LAZY_ANNOTATIONS = __future__.annotations.compiler_flag


@dataclass(eq=False)
class Statement:
    location: Location
    writes: set[str]
    node: ast.stmt | None = None
    code: CodeType | None = None
    fault: Fault | None = None
    """It is set instead of `code` if Python rejects the statement."""
    reads: set[str] = field(default_factory=set)
    is_free: bool = False
    """Running it takes no time and can do no harm."""
    as_main: bool | None = None
    """It is true under `if __name__ == "__main__"`, and false under the `else` of that."""
    is_captured: bool = False
    """Under `%%capture`, an error ends the cell but does not stop Run All."""

    @property
    def defines(self) -> bool:
        return isinstance(self.node, names.DefinitionNode)

    @property
    def is_stub(self) -> bool:
        return self.node is not None and names.is_stub(self.node)


@dataclass(frozen=True)
class Passage:
    """Text that is compiled on its own: a script, a cell, or the body of a cell magic."""

    file: str
    cell: int | None
    text: str
    first_line: int = 1
    is_quoted: bool = False
    """An export holds all of a cell magic's body in one line."""

    def locate(self, line: int) -> Location:
        code = "".join(self.lines[line - 1 : line]).strip()[:200]
        return Location(
            self.file, self.first_line + (line - 1) * (not self.is_quoted), self.cell, code
        )

    @property
    def is_cell(self) -> bool:
        return self.cell is not None or self.is_quoted

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def may_hold_magic(self) -> bool:
        """Looking for one in the syntax tree takes longer than compiling it."""
        return _MAGIC.search(self.text) is not None


class Compiler:
    """It keeps each passage under the file name that its code objects carry."""

    def __init__(
        self,
        graded: tuple[str, ...],
        *,
        is_literal: bool,
        rewrite: Callable[[ast.Module], ast.Module] | None,
    ) -> None:
        self.parser = Parser()
        self.passages: dict[str, Passage] = {}
        self.written: dict[str, str] = {}
        """The modules that `%%writefile` cells make, by path."""
        self.broken_methods: list[Fault] = []
        """Each is why a method was left out of a class that works otherwise."""
        self._graded, self._is_literal, self._rewrite = graded, is_literal, rewrite
        self._modules: set[str] = set()
        # Unless annotations are evaluated, they cannot fail or need an import.
        self._flags = 0 if is_literal else _LAZY_ANNOTATIONS

    def compile(self, source: Source, cell: Cell) -> list[Statement]:
        statements = self._passage(Passage(source.name, cell.number, cell.text))
        broken = [statement for statement in statements if statement.fault]
        return broken if broken and self._is_literal else statements

    def _passage(self, passage: Passage) -> list[Statement]:
        file = f"<{passage.file} {len(self.passages)}>"
        self.passages[file] = passage
        # This lets `inspect.getsource` work, as it does in a script and in a notebook.
        linecache.cache[file] = (0, None, passage.text.splitlines(keepends=True), file)
        statements = self._text(passage.text, file)
        rejected = [one.location.line - passage.first_line + 1 for one in statements if one.fault]
        if self._is_literal or not rejected:
            return statements
        # An export's one line tells nothing of the lines of the body that it holds.
        lines = range(len(passage.lines) + 1) if passage.is_quoted else rejected
        if not (methods := broken_methods(passage.text, lines, is_cell=passage.is_cell)):
            return statements
        self.broken_methods += (
            syntax_fault(one.message, passage.locate(one.line)) for one in methods
        )
        return self._text(with_replaced(passage.text, methods), file)

    def _text(self, text: str, file: str) -> list[Statement]:
        passage = self.passages[file]
        statements: list[Statement] = []
        above: ast.stmt | Broken | None = None
        nodes = self.parser.parse(text, is_cell=passage.is_cell)
        shown = nodes[-1] if self._is_literal and passage.cell is not None and nodes else None
        for node in nodes:
            if isinstance(node, ast.Return) and names.lacks_return(above):
                # It lost its indent, so the function above it is what is broken.
                bound = statements.pop().writes
                statements.append(self._broken(file, node.lineno, _STRAY_RETURN, bound))
            elif node is shown and isinstance(node, ast.Expr) and not magic_in(node.value):
                statements.append(replace(self._compiled(_remembering(node), file), node=node))
            else:
                statements += self._statements(node, file)
            above = node
        return statements

    def _statements(self, node: ast.stmt | Broken, file: str) -> Iterator[Statement]:
        match node:
            case Broken():
                found = _BOUND_NAME.search(node.text)
                bound = {found[1] or found[2]} if found else set()
                yield self._broken(file, node.line, node.message, bound)
            case ast.Expr(value=ast.Constant()) | ast.Pass():
                return
            case ast.Expr(value=value) if magic := magic_in(value):
                inner_statements = self._magic(magic, node, file)
                is_captured = magic.name == "capture"
                yield from (replace(one, is_captured=is_captured) for one in inner_statements)
            case ast.ImportFrom(module="__future__"):
                self._flags |= _LAZY_ANNOTATIONS * any(a.name == "annotations" for a in node.names)
            case _ if self._is_literal:
                yield self._compiled(node, file)
            case ast.If() if is_main_guard(node.test):
                for as_main, branch in ((True, node.body), (False, node.orelse)):
                    for inner in branch:
                        yield from (
                            replace(s, as_main=as_main) for s in self._statements(inner, file)
                        )
            case ast.Import() | ast.ImportFrom():
                # Each name is imported alone, so that a missing package takes no other with it.
                for alias in node.names:
                    alone = copy(node)
                    alone.names = [alias]
                    yield self._compiled(alone, file)
            case ast.Try():
                # One missing package must not take the imports after it along.
                for inner in takewhile(_is_import, node.body):
                    yield from self._statements(inner, file)
                yield self._compiled(node, file)
            case _:
                yield self._compiled(node, file)

    def _magic(self, magic: Magic, node: ast.stmt, file: str) -> Iterator[Statement]:
        outer = self.passages[file]
        here = outer.locate(node.lineno)

        def in_its_place(code: str) -> list[Statement]:
            return self._passage(Passage(outer.file, outer.cell, code, here.line, is_quoted=True))

        if magic.name in RUNS_ITS_CELL and magic.cell is None:
            yield from in_its_place(magic.line.strip())
        elif magic.name in RUNS_ITS_CELL and magic.cell and not here.code.startswith("%%"):
            yield from in_its_place(magic.cell)
        elif magic.name in RUNS_ITS_CELL and magic.cell:
            yield from self._passage(Passage(outer.file, outer.cell, magic.cell, here.line + 1))
        elif magic.name == "run":
            yield from self._running(in_its_place, magic.path, shares_names="-i" in magic.words)
        elif magic.name in ("writefile", "file") and magic.cell and magic.path.endswith(".py"):
            path = magic.path
            self.written[path] = self.written.get(path, "") * magic.appends + magic.cell
            defined = {found[1] for found in _BOUND_NAME.finditer(magic.cell)}
            # Some students write their answers to the file that they mean to hand in.
            if defined.intersection(self._graded) and not self._is_literal:
                yield from self._running(in_its_place, path, shares_names=False)
        elif magic.equivalent:
            yield from in_its_place(magic.equivalent)

    def _running(
        self, compiled: Callable[[str], list[Statement]], path: str, *, shares_names: bool
    ) -> Iterator[Statement]:
        for statement in compiled(f"{RUN}({path!r}, {shares_names}, globals())"):
            yield replace(statement, writes={"*"})

    def _compiled(self, node: ast.stmt, file: str) -> Statement:
        passage = self.passages[file]
        bound = {node.name} if isinstance(node, names.DefinitionNode) else set()
        try:
            module = ast.Module([node], [])
            if passage.may_hold_magic:
                WithoutMagics().visit(module)
            bound = bound or names.writes(module, self._modules)
            module = self._rewrite(module) if self._rewrite else module
            awaits = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT * (passage.cell is not None)
            code = compile(module, file, "exec", self._flags | awaits, dont_inherit=True)
        except SyntaxError as error:
            return self._broken(file, error.lineno or node.lineno, error.msg, bound)
        except RecursionError:
            return self._broken(file, node.lineno, "the code is nested too deeply", bound)
        if isinstance(node, ast.Import):
            self._modules |= bound
        reads = names.operands(code, "LOAD_GLOBAL", "LOAD_NAME")
        is_free = _is_free(node, code)
        return Statement(passage.locate(node.lineno), bound, node, code, None, reads, is_free)

    def _broken(self, file: str, line: int, message: str, bound: set[str]) -> Statement:
        location = self.passages[file].locate(line)
        return Statement(location, bound, fault=syntax_fault(message, location))


def syntax_fault(message: str, location: Location) -> Fault:
    return Fault(Outcome.SYNTAX_ERROR, syntax_reason(message, location.code), location)


def is_main_guard(test: ast.expr) -> bool:
    return isinstance(test, ast.Compare) and ast.unparse(test) in (
        "__name__ == '__main__'",
        "'__main__' == __name__",
    )


def _remembering(node: ast.Expr) -> ast.stmt:
    """IPython keeps the value of a cell's last expression as `_`, unless it is None."""
    kept: Any = ast.parse("if (__ := 0) is not None: _ = __").body[0]
    for inner in ast.walk(kept):
        ast.copy_location(inner, node)
    kept.test.left.value = node.value
    return cast(ast.stmt, kept)


def _is_import(node: ast.stmt) -> bool:
    return isinstance(node, ast.Import | ast.ImportFrom)


def _is_free(node: ast.stmt, code: CodeType) -> bool:
    match node:
        case ast.FunctionDef():
            return code.co_names == (node.name,)
        case ast.Import():
            return all(alias.name in sys.modules for alias in node.names)
        case ast.ImportFrom(level=0):
            return node.module in sys.modules
    return False
