"""What a top-level statement does with names, told from its syntax and its bytecode."""

import ast
import sys
from collections.abc import Iterator
from copy import deepcopy
from hashlib import sha256
from opcode import opmap
from types import CodeType

DefinitionNode = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
_FLAG_BITS = {"LOAD_GLOBAL": 1, "IMPORT_NAME": 2 if sys.version_info >= (3, 15) else 0}


def code_objects(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from code_objects(constant)


def operands(code: CodeType, *operations: str) -> set[str]:
    """The names that these operations take. Bytecode knows a global from a local, and is quick."""
    found: set[str] = set()
    for part in code_objects(code):
        names, data = part.co_names, part.co_code
        if len(names) > 63:
            # Their indices may no longer fit in one byte.
            found.update(names)
            continue
        opcodes = data[::2]
        for operation in operations:
            at, shift = -1, _FLAG_BITS.get(operation, 0)
            while (at := opcodes.find(opmap[operation], at + 1)) >= 0:
                found.add(names[data[2 * at + 1] >> shift])
    return found


def mentions(code: CodeType) -> set[str]:
    """Its names and attributes, and in quotes the texts that could spell one."""
    parts = list(code_objects(code))
    constants = (one for part in parts for one in part.co_consts)
    # Default values are kept in a tuple.
    flat = (each for one in constants for each in (one if type(one) is tuple else [one]))
    texts = {repr(one) for one in flat if type(one) is str and one.isidentifier()}
    return texts.union(*(part.co_names for part in parts))


def writes(node: ast.AST, modules: set[str]) -> set[str]:
    """The names that are bound or changed. A call on one of the `modules` changes nothing."""
    match node:
        case ast.Module(body=[only]):
            return writes(only, modules)
        case ast.Expr(value=ast.Call(func=ast.Name(), args=[ast.Name()], keywords=[])):
            return set()  # A starter has such a call to the self-check for each exercise.
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            return {node.name}
        case ast.alias():
            return {node.asname or node.name.partition(".")[0]}
        case ast.Name(ctx=ast.Store() | ast.Del()):
            return {node.id}
        case (
            ast.Attribute(ctx=ast.Store() | ast.Del()) | ast.Subscript(ctx=ast.Store() | ast.Del())
        ):
            return _root(node)
        case ast.Expr(value=ast.Call(func=ast.Attribute() as method)):
            return _root(method) - modules | writes(node.value, modules)
        case ast.Lambda() | ast.Name() | ast.Constant():
            return set()
        case ast.comprehension():
            return {name for part in (node.iter, *node.ifs) for name in writes(part, modules)}
    found = {name for child in ast.iter_child_nodes(node) for name in writes(child, modules)}
    # A pattern and an `except` clause bind a name that is no node.
    return found | {name for part in ("name", "rest") if type(name := vars(node).get(part)) is str}


def bound_anew(node: ast.AST | None) -> set[str]:
    """The names that get a value which owes nothing to the one that they had."""
    match node:
        case ast.Assign(value=value) | ast.AnnAssign(value=ast.expr() as value):
            return _names(node, ast.Store) - _names(value, ast.Load)
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef() | ast.alias():
            return writes(node, set())
        case ast.Name(ctx=ast.Store()) | ast.Tuple(ctx=ast.Store()):
            return _names(node, ast.Store)
        case ast.AugAssign() | ast.AnnAssign():
            return set()
        case ast.stmt() | ast.ExceptHandler():
            return {name for child in ast.iter_child_nodes(node) for name in bound_anew(child)}
    return set()


def keys_in(node: ast.AST) -> set[str]:
    """The texts, attributes and keywords by which it may name a column or an item."""
    # In `dates.dt.year`, the last name is no column.
    nodes = (one for one in ast.walk(node) if type(vars(one).get("value")) is not ast.Attribute)
    found = (vars(one).get(part) for one in nodes for part in ("value", "attr", "arg"))
    return {one for one in found if type(one) is str}


def keys_read(node: ast.AST) -> set[str]:
    loads = (one for one in ast.walk(node) if type(getattr(one, "ctx", None)) is ast.Load)
    return set[str]().union(*map(keys_in, loads))


def keys_stored(node: ast.AST) -> set[str]:
    """It is `year` for `table['year'] = ...`, `table.loc[:, 'year'] = ...` or `assign(year=1)`."""
    found: set[object] = set()
    for one in ast.walk(node):
        match one:
            case ast.Subscript(ctx=ast.Store(), slice=index):
                parts = index.elts[-1:] if isinstance(index, ast.Tuple) else [index]
                found.update(getattr(part, "value", None) for part in parts)
            case ast.Attribute(ctx=ast.Store(), attr=name):
                found.add(name)
            case ast.Call(func=ast.Attribute(attr="assign"), keywords=keywords):
                found.update(keyword.arg for keyword in keywords)
    return {one for one in found if type(one) is str}


def _names(node: ast.AST, context: type) -> set[str]:
    found = (one for one in ast.walk(node) if isinstance(one, ast.Name))
    return {one.id for one in found if isinstance(one.ctx, context)}


def written_at(node: ast.stmt | None, line: int) -> set[str]:
    """What the innermost statement on this line writes. A definition counts as one statement."""
    if node is None:
        return set()
    if not isinstance(node, DefinitionNode):
        for inner in ast.walk(node):
            is_there = isinstance(inner, ast.stmt) and inner.lineno <= line <= (
                inner.end_lineno or 0
            )
            if is_there and inner is not node:
                return written_at(inner, line)  # type: ignore[arg-type]
    return writes(node, set())


def _root(node: ast.expr) -> set[str]:
    match node:
        case ast.Attribute(value=inner) | ast.Subscript(value=inner):
            return _root(inner)
        case ast.Call(func=ast.Attribute(attr="setdefault" | "get", value=inner)):
            return _root(inner)
    return {node.id} if isinstance(node, ast.Name) else set()


def used_as_code(node: ast.AST, *, as_module: bool) -> Iterator[str]:
    """The names that are called or passed to a call, or else those whose attributes are read."""
    for inner in ast.walk(node):
        if as_module:
            used = [inner.value] if isinstance(inner, ast.Attribute) else []
        elif isinstance(inner, ast.Call):
            used = [inner.func, *inner.args, *(keyword.value for keyword in inner.keywords)]
        else:
            continue
        yield from (one.id for one in used if isinstance(one, ast.Name))


def lacks_return(node: object) -> bool:
    is_function = isinstance(node, ast.FunctionDef)
    return is_function and not any(isinstance(one, ast.Return) for one in ast.walk(node))  # type: ignore[arg-type]


def _prints_fixed_text(node: ast.stmt) -> bool:
    match node:
        case ast.Expr(value=ast.Call(func=ast.Name(id="print"), args=args)):
            return all(isinstance(one, ast.Constant) for one in args)
    return False


def _prints(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and ast.unparse(node).startswith("print(")


def is_stub(node: ast.AST) -> bool:
    """Whether it is a definition that holds no more than the starter's does."""
    # A decorator or a base class may be all the work there is.
    is_plain = isinstance(node, DefinitionNode) and not node.decorator_list
    return is_plain and not getattr(node, "bases", None) and _is_empty(node)


def is_placeholder(node: ast.AST | None) -> bool:
    """Whether a class has only empty methods, or a function does no work before it raises, or
    ignores its parameters and returns at most None or a text."""
    if isinstance(node, ast.ClassDef):
        return may_be_stub(node) and any(type(one) is ast.FunctionDef for one in node.body)
    if not isinstance(node, ast.FunctionDef):
        return False
    if any(isinstance(one, ast.Raise) for one in node.body):
        return all(_stands_in_for_work(one) or _prints(one) for one in node.body)
    if not all(map(_stands_in_for_work, node.body)):
        return False
    parameters = {one.arg for one in node.args.args}
    is_used = any(isinstance(one, ast.Name) and one.id in parameters for one in ast.walk(node))
    return bool(parameters) and not is_used


def _stands_in_for_work(node: ast.stmt) -> bool:
    match node:
        case ast.Assign(value=value) | ast.Return(value=value) | ast.Expr(value=value):
            is_idle = isinstance(value, ast.Constant) and not isinstance(value.value, int | float)
            return is_idle or isinstance(value, ast.Name | None) or _prints_fixed_text(node)
    return isinstance(node, ast.Raise) or _is_empty(node)


def code_digest(node: ast.AST | None) -> str:
    """It is equal for definitions that differ only in their layout, comments and docstrings."""
    if not isinstance(node, DefinitionNode):
        return ""
    bare = deepcopy(node)
    for one in ast.walk(bare):
        if isinstance(one, DefinitionNode):
            idle = (ast.Pass, ast.Constant)
            one.body = [s for s in one.body if not isinstance(_inner(s), idle)] or [ast.Pass()]
    return sha256(ast.unparse(bare).encode(errors="replace")).hexdigest()[:16]


def _inner(statement: ast.stmt) -> ast.AST:
    return statement.value if isinstance(statement, ast.Expr) else statement


def may_be_stub(node: ast.AST | None) -> bool:
    """Whether it is a class none of whose methods has a body. Only the starter can tell more."""
    members = node.body if isinstance(node, ast.ClassDef) else ()
    return bool(members) and all(_is_empty(one) for one in members if type(one) is ast.FunctionDef)


def _is_empty(node: ast.AST) -> bool:
    match node:
        case ast.FunctionDef() | ast.ClassDef():
            # Printing may be all that is asked for, so it counts for nothing only before giving up.
            gives_up = isinstance(node.body[-1], ast.Raise | ast.Assert)
            return all(
                _is_empty(one) or (gives_up and _prints_fixed_text(one)) for one in node.body
            )
        case ast.Raise(exc=ast.Name(id=name) | ast.Call(func=ast.Name(id=name))):
            return name in ("NotImplementedError", "NotImplemented")
        case ast.Pass() | ast.Expr(value=ast.Constant()) | ast.Assert(test=ast.Constant()):
            return True
        case ast.Return(value=None | ast.Constant(value=None) | ast.Name(id="NotImplemented")):
            return True
    return False
