"""Rewriting a student's code, so that it reports its calls, displays and loops to its `Bans`."""

import ast
import sys
from collections.abc import Callable, Iterator
from copy import deepcopy
from functools import cache
from typing import Any

import numpy as np

from grader.core.loading.asides import asides_in, may_print
from grader.core.loading.bans import BANS, SPELLINGS, Loop

_NEVER_CALLED = (ast.Starred, ast.Constant, ast.BinOp, ast.Compare, ast.List, ast.Tuple)
_RUNS_TEXT = ("eval", "exec", "compile", "methodcaller")


def with_watching(module: ast.Module) -> ast.Module:
    """A copy of the module that reports to its `Bans`."""
    _watch_matrices()
    module = deepcopy(module)
    watched: ast.Module = _Watched(module).visit(module)
    return ast.fix_missing_locations(watched)


@cache
def _watch_matrices() -> None:
    """On `numpy.matrix`, `*` is the matrix product. Watching every `*` would slow all code."""

    def watching(multiply: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
        def watched(matrix: Any, other: Any) -> Any:
            if (bans := sys._getframe(1).f_globals.get(BANS)) and np.ndim(other):
                bans.watch(np.matmul)
            return multiply(matrix, other)

        return watched

    for name in ("__mul__", "__rmul__", "__imul__"):
        setattr(np.matrix, name, watching(getattr(np.matrix, name)))


class _Watched(ast.NodeTransformer):
    def __init__(self, module: ast.Module) -> None:
        self._asides = asides_in(module)
        self._types = set(_lists_of_names(module))

    def visit(self, node: ast.AST) -> Any:
        is_aside = node in self._asides
        prints = ast.Constant(is_aside and may_print(node))
        self.generic_visit(node)
        match node:
            case ast.Call(func=ast.Name(id="isinstance" | "issubclass")):
                node.func = _watched(node.func)
            case ast.Call():
                runs_text = _name_of(node.func) in _RUNS_TEXT
                node.func, node.args = _watched(node.func), list(map(_watched, node.args))
                if runs_text and node.args and not isinstance(node.args[0], ast.Starred):
                    node.args[0] = _ask("watch_text", node, node.args[0])
                for keyword in node.keywords:
                    keyword.value = _watched(keyword.value)
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                node.decorator_list = list(map(_watched, node.decorator_list))
            case ast.ClassDef():
                node.decorator_list = list(map(_watched, node.decorator_list))
                node.bases = list(map(_watched, node.bases))
            case ast.BinOp() if type(node.op).__name__ in SPELLINGS:
                spelling = type(node.op).__name__
                node.left, node.right = (_operand(one, spelling) for one in (node.left, node.right))
            case ast.AugAssign() if type(node.op).__name__ in SPELLINGS:
                node.value = _operand(node.value, type(node.op).__name__)
            case ast.Attribute(ctx=ast.Load()) if node.attr in SPELLINGS:
                node.value = _operand(node.value, node.attr)
            case ast.List(ctx=ast.Load()) | ast.Dict() | ast.Set() if node not in self._types:
                return _ask("display", node, node)
            case ast.ListComp() | ast.DictComp() | ast.SetComp():
                return _ask("display", node, node)
            case ast.For() | ast.AsyncFor():
                node.iter = _ask("loop", node.iter, ast.Constant(Loop.FOR.value), node.iter)
            case ast.comprehension():
                node.iter = _ask(
                    "loop", node.iter, ast.Constant(Loop.COMPREHENSION.value), node.iter
                )
            case ast.While():
                entering = ast.Expr(_ask("loop", node.test, ast.Constant(Loop.WHILE.value)))
                return [ast.copy_location(entering, node), node]
        if is_aside and isinstance(node, ast.stmt):
            aside = ast.withitem(_ask("aside", node, prints))
            return ast.copy_location(ast.With([aside], [node]), node)
        return node


def _lists_of_names(module: ast.Module) -> Iterator[ast.List]:
    """`Callable[[int], int]` and the names of a class's fields hold no data of the student's."""
    for node in ast.walk(module):
        match node:
            case ast.Subscript(
                value=ast.Name(id="Callable") | ast.Attribute(attr="Callable"),
                slice=ast.Tuple(elts=[ast.List() as parameters, _]),
            ):
                yield parameters
            case ast.Assign(targets=[ast.Name(id="__slots__")], value=ast.List() as fields):
                yield fields
            case ast.Call(
                func=ast.Name(id="namedtuple") | ast.Attribute(attr="namedtuple"),
                args=[_, ast.List() as fields],
            ):
                yield fields


def _name_of(function: ast.expr) -> str:
    match function:
        case ast.Name(id=name) | ast.Attribute(value=ast.Name(id="operator"), attr=name):
            return name
    return ""


def _watched(node: ast.expr) -> ast.expr:
    if isinstance(node, ast.Starred):
        node.value = _ask("watch_each", node, node.value)
    return node if isinstance(node, _NEVER_CALLED) else _ask("watch", node, node)


def _operand(node: ast.expr, spelling: str) -> ast.expr:
    return _ask("watch_operand", node, node, ast.Constant(spelling))


def _ask(method: str, place: ast.AST, *args: ast.expr) -> ast.expr:
    function = ast.Attribute(ast.Name(BANS, ast.Load()), method, ast.Load())
    return ast.copy_location(ast.Call(function, list(args), []), place)
