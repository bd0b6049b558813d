"""Small wrong changes to a reference, each made in the author's own text."""

import ast
from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass, replace
from itertools import permutations
from typing import Any

from grader.core.loading.names import DefinitionNode, writes
from grader.core.loading.statements import is_main_guard
from grader.core.model.program import Program, Source
from grader.course.reference import python_in, python_of
from grader.course.stubs import names_used

_OTHERS: dict[type, tuple[type, ...]] = {
    ast.Add: (ast.Sub,),
    ast.Sub: (ast.Add,),
    ast.Mult: (ast.Div,),
    ast.Div: (ast.Mult, ast.FloorDiv),
    ast.FloorDiv: (ast.Div,),
    ast.Mod: (ast.FloorDiv,),
    ast.Pow: (ast.Mult,),
    ast.MatMult: (ast.Mult,),
    ast.BitAnd: (ast.BitOr,),
    ast.BitOr: (ast.BitAnd,),
    ast.And: (ast.Or,),
    ast.Or: (ast.And,),
    ast.Lt: (ast.LtE, ast.GtE),
    ast.LtE: (ast.Lt, ast.Gt),
    ast.Gt: (ast.GtE, ast.LtE),
    ast.GtE: (ast.Gt, ast.Lt),
    ast.Eq: (ast.NotEq,),
    ast.NotEq: (ast.Eq,),
    ast.In: (ast.NotIn,),
    ast.NotIn: (ast.In,),
    ast.Is: (ast.IsNot,),
    ast.IsNot: (ast.Is,),
}
_PAIRS = (
    "mean median, min max, idxmin idxmax, argmin argmax, head tail, nlargest nsmallest, std var"
)
_OTHER_METHODS = {"sum": "mean", "nunique": "count"} | {
    one: other for pair in _PAIRS.split(",") for one, other in permutations(pair.split())
}
_SKIPPABLE = ("dropna", "fillna", "drop_duplicates", "sort_values", "sort_index", "query")
_DROPPABLE = ast.Assign | ast.AugAssign | ast.If | ast.Break | ast.Continue | ast.Raise


@dataclass(frozen=True)
class Mutant:
    function: str
    """The mutant changes this top-level name. It is empty in any other statement."""
    line: int
    was: str
    now: str
    text: str
    """This is the whole changed file, or cell."""
    file: str = ""
    cell: int | None = None

    def applied_to(self, program: Program) -> Program:
        source = next(one for one in program.sources if one.name == self.file)
        cells = (replace(c, text=self.text) if c.number == self.cell else c for c in source.cells)
        return program.with_source(replace(source, cells=tuple(cells)))


def mutants_of(source: Source, *, with_top_level: bool) -> Iterator[Mutant]:
    for cell in source.only_code().cells:
        for mutant in mutants(python_in(cell), with_top_level=with_top_level):
            yield replace(mutant, file=source.name, cell=cell.number)


def reached_from(program: Program, names: set[str], *, with_definitions: bool = False) -> set[str]:
    """Return the names and the top-level names that they use, or that any definition does."""
    statements = [one for source in program.sources for one in ast.parse(python_of(source)).body]
    if with_definitions:
        names = names | {one.name for one in statements if isinstance(one, DefinitionNode)}
    while True:
        reached = [one for one in statements if writes(one, set()) & names]
        attributes = (a.attr for one in reached for a in ast.walk(one) if type(a) is ast.Attribute)
        if (more := names.union(attributes, *map(names_used, reached))) == names:
            return names
        names = more


def mutants(source: str, *, with_top_level: bool = False) -> list[Mutant]:
    found: dict[str, Mutant] = {}
    for top in ast.parse(source).body:
        if isinstance(top, DefinitionNode):
            name, nodes = top.name, [inner for one in top.body for inner in _walk(one)]
        elif isinstance(top, ast.Assign):
            name, nodes = ast.unparse(top.targets[0]), list(_walk(top.value))
        elif with_top_level and isinstance(top, ast.If) and is_main_guard(top.test):
            name, nodes = "", [inner for one in top.body for inner in _walk(one)]
        elif with_top_level:
            name, nodes = "", list(_walk(top))
        else:
            continue
        for node in nodes:
            for place, text in (
                *_changes(node),
                *(_method_changes(node) if with_top_level else ()),
            ):
                mutant = _spliced(source, name, place, text)
                found.setdefault(mutant.text, mutant)
    return list(found.values())


def _walk(node: ast.AST) -> Iterator[ast.AST]:
    """The walk leaves out what has no say in an answer."""
    match node:
        case ast.arguments() | ast.JoinedStr() | ast.Assert() | ast.keyword(arg="strict"):
            return
        case ast.Expr(value=ast.Constant()):
            return
        case ast.Call(func=ast.Attribute(attr="reshape")):
            # To numpy, a length of -2 means what -1 does.
            ones = [one.operand for one in ast.walk(node) if isinstance(one, ast.UnaryOp)]
            inner = (one for child in ast.iter_child_nodes(node) for one in _walk(child))
            yield from (one for one in inner if one not in ones)
            return
    yield node
    notes = [getattr(node, field, None) for field in ("annotation", "returns", "exc")]
    for child in ast.iter_child_nodes(node):
        if child not in notes:
            yield from _walk(child)


def _changes(node: ast.AST) -> Iterator[tuple[Any, str]]:
    """Each is the node to replace, and the text to put there."""
    match node:
        case ast.BinOp() | ast.AugAssign() | ast.BoolOp():
            for other in _OTHERS.get(type(node.op), ()):
                yield node, _with(node, op=other())
        case ast.Compare():
            for at, operator in enumerate(node.ops):
                for other in _OTHERS.get(type(operator), ()):
                    yield node, _with(node, ops=[*node.ops[:at], other(), *node.ops[at + 1 :]])
        case ast.UnaryOp(operand=inner) | ast.Attribute(attr="T", value=inner):
            is_atom = isinstance(inner, ast.Name | ast.Constant | ast.Call | ast.Subscript)
            yield node, ast.unparse(inner) if is_atom else f"({ast.unparse(inner)})"
        case ast.Constant(value=bool(value)):
            yield node, str(not value)
        case ast.Constant(value=int(value) | float(value)):
            yield node, str(value + 1)
        case ast.For(iter=items) | ast.comprehension(iter=items):
            for without_an_end in ("1:", ":-1"):
                yield items, f"list({ast.unparse(items)})[{without_an_end}]"
        case ast.Call(func=ast.Name(id="range"), args=[stop] | [_, stop, *_]):
            yield stop, ast.unparse(ast.BinOp(stop, ast.Add(), ast.Constant(1)))
    if isinstance(node, _DROPPABLE | ast.Expr):
        yield node, "pass"


def _method_changes(node: ast.AST) -> Iterator[tuple[Any, str]]:
    """Work on data has few operators. Its slips are in the choice of a method."""
    match node:
        case ast.Call(func=ast.Attribute(attr=name, value=owner)) if name in _SKIPPABLE:
            yield node, ast.unparse(owner)
        case ast.Attribute(attr=name) if name in _OTHER_METHODS:
            yield node, _with(node, attr=_OTHER_METHODS[name])


def _with(node: ast.AST, **fields: Any) -> str:
    changed = copy(node)
    vars(changed).update(fields)
    return ast.unparse(changed)


def _spliced(source: str, function: str, node: Any, text: str) -> Mutant:
    # Columns count bytes.
    lines = source.encode().split(b"\n")
    first, last = node.lineno - 1, node.end_lineno - 1
    if text == "pass" and lines[first][node.col_offset :].startswith(b"elif"):
        text = "elif False: pass"
    now = lines[first][: node.col_offset] + text.encode() + lines[last][node.end_col_offset :]
    was = b" ".join(line.strip() for line in lines[first : last + 1])
    whole = b"\n".join([*lines[:first], now, *lines[last + 1 :]])
    return Mutant(function, node.lineno, was.decode(), now.decode().strip(), whole.decode())
