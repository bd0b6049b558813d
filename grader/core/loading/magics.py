"""Notebook syntax. IPython turns it into calls on its shell, which an export holds as well."""

import ast
import re
from contextlib import suppress
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

RUNS_ITS_CELL = ("time", "capture", "prun", "debug", "python", "python3")
_PYLAB = "from pylab import *; from numpy import *; import numpy, numpy as np, pylab as plt"
_UNLESS_IT_FAILS = "try: __import__({!r}).{}\nexcept OSError: pass"
# Alone in a cell, these work without their %.
_AUTOMAGIC = re.compile(r"\A\s*(?=(?:run|cd|env|time|pylab|mkdir) [^=\n][^\n]*\s*\Z)")
_LEADING_BLANKS = re.compile(r"(?:[ \t]*\n)*")
_WORD = re.compile(r""""([^"]*)"|'([^']*)'|(\S+)""")


class Magic(NamedTuple):
    """A shell command is one too, under the name `!`."""

    name: str
    line: str = ""
    cell: str | None = None

    @property
    def words(self) -> list[str]:
        return ["".join(word) for word in _WORD.findall(self.line)]

    @property
    def path(self) -> str:
        word = next((word for word in self.words if not word.startswith("-")), "")
        return word.replace("\\", "/").removeprefix("./")

    @property
    def equivalent(self) -> str:
        """Python that leaves the same state, for the magics that are simple enough."""
        command = self.words if self.name == "!" else [self.name, *self.words]
        match [word for word in command if not word.startswith("-")]:
            case ["pylab", *_]:
                return _PYLAB
            case ["cd", path] if self.name != "!":
                return _UNLESS_IT_FAILS.format("os", f"chdir({path!r})")
            case ["mkdir", *paths]:
                calls = (f"makedirs({one!r})" for one in paths)
                return "\n".join(_UNLESS_IT_FAILS.format("os", one) for one in calls)
            case ["unzip", *paths] if archives := [one for one in paths if one.endswith(".zip")]:
                folder = dict(pairwise(command)).get("-d", ".")
                call = f"ZipFile({archives[0]!r}).extractall({folder!r})"
                return _UNLESS_IT_FAILS.format("zipfile", call)
            case ["aimport", _, *_]:
                return f"import {self.line}"
            case ["env" | "set_env", _, *_]:
                name, _, value = re.sub(r"\s*[=\s]\s*", "=", self.line, count=1).partition("=")
                return f"__import__('os').environ[{name!r}] = {value!r}" * bool(value)
            case ["writefile" | "file", path] if self.cell:
                mode = "a" if self.appends else "w"
                return f"with open({path!r}, {mode!r}) as __: __.write({self.cell!r})"
        return ""

    @property
    def appends(self) -> bool:
        return "-a" in self.words or "--append" in self.words


def as_python(text: str) -> str:
    """The cell as IPython runs it, with its lines where they were."""
    # The transformer has no one error for text that it cannot take.
    with suppress(Exception):
        blanks = _LEADING_BLANKS.match(text)[0]  # type: ignore[index]
        return blanks + str(transformer().transform_cell(_AUTOMAGIC.sub("%", text)))
    return text


@cache
def transformer() -> Any:
    # It is imported late, since a handout checks plain Python on numpy alone.
    from IPython.core.inputtransformer2 import TransformerManager

    return TransformerManager()  # type: ignore[no-untyped-call]


def magic_in(node: ast.AST) -> Magic | None:
    match node:
        case ast.Call(
            func=ast.Attribute(value=ast.Call(func=ast.Name(id="get_ipython")), attr=method),
            args=args,
        ):
            texts = [str(one.value) for one in args if isinstance(one, ast.Constant)]
            if method in ("run_line_magic", "run_cell_magic") and 2 <= len(texts) <= 3:
                return Magic(*texts)
            if method == "magic" and texts:
                return Magic(*texts[0].split(" ", 1))
            if method in ("system", "getoutput"):
                return Magic("!", *texts[:1])
    return None


class WithoutMagics(ast.NodeTransformer):
    """`%time` leaves its code behind, and any other magic or command gives None."""

    def visit_Expr(self, node: ast.Expr) -> ast.AST | list[ast.stmt]:
        return _timed(node.value) or self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        match _timed(node):
            case [ast.Expr(value=value)]:
                return value
        if magic_in(node):
            return ast.copy_location(ast.Constant(None), node)
        return self.generic_visit(node)


def _timed(node: ast.expr) -> list[ast.stmt]:
    magic = magic_in(node)
    if not magic or magic.name not in ("time", "prun") or magic.cell is not None:
        return []
    try:
        module = ast.parse(magic.line.strip())
    except SyntaxError:
        return []
    for inner in ast.walk(module):
        ast.copy_location(inner, node)
    return module.body
