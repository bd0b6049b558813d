"""Edits that bring new code into an expression. Each function is a family, as in expressions.py."""

import ast
from itertools import product

from grader.explaining.repair.edit import Edits, Target, TextEdit, Vocabulary
from grader.explaining.repair.expressions import BINDING, symbol_between
from grader.explaining.repair.kinds import EditKind as Kind
from grader.explaining.repair.pieces import HOLE, words
from grader.explaining.repair.snippet import (
    AND,
    ATOM,
    BITS,
    COMPARE,
    NOT,
    OR,
    POWER,
    PRODUCT,
    SUM,
    Scope,
    bracketed,
    is_test,
    variable,
)

_LITERALS = (ast.Constant, ast.Tuple, ast.List, ast.Compare)
_LOOP_WRAPPERS = ("range({})", "range(len({}))", "enumerate({})", "{}[:]", "reversed({})", "{}[1:]")
_ARGUMENTS = ("0", "1", "-1")
_AXES = ("axis=0", "axis=1", "keepdims=True")
_REDUCTIONS = ("sum", "mean", "max", "min", "argmax", "argmin", "any", "all", "norm", "std")
_KEYS = ("key=lambda item: item[1]", "key=lambda item: item[0]", "key=len", "reverse=True")


def additions(it: Target, scope: Scope, known: Vocabulary) -> Edits:
    """What students most often leave out: a 1, a sign, an argument or a `range`."""
    node, parent = it.node, it.parent
    if is_test(node, parent) or isinstance(node, ast.Compare | ast.BoolOp):
        yield it.put(2.8, Kind.CONDITION, f"not {it.within(NOT)}", NOT)
        if isinstance(node, ast.Compare) and len(node.ops) == 1:
            yield from _by_key(it, node, scope)
        return
    if isinstance(node, ast.Slice):
        for name in (*scope.variables, "1", "-1"):
            yield from [it.put(4.6, Kind.INDEX, name + it.text)] * (node.lower is None)
            yield from [it.put(4.6, Kind.INDEX, it.text + name)] * it.text.endswith(":")
        return
    if isinstance(node, ast.Call):
        yield from _arguments(it, node, scope, known)
    if getattr(parent, "iter", None) is node:
        for wrapper in _LOOP_WRAPPERS:
            yield it.put(2.8, Kind.MISSING_PART, wrapper.format(it.within(ATOM)))
        if isinstance(getattr(parent, "target", None), ast.Tuple):
            yield it.put(2, Kind.MISSING_PART, f"{it.within(ATOM)}.items()")
        yield from (
            it.put(one.cost, Kind.EXPRESSION, one.text) for one in known.idioms("items", scope)
        )
    if not _is_value(it) or isinstance(node, ast.Constant | ast.Tuple | ast.List):
        return
    is_count = isinstance(parent, ast.Return | ast.Slice | ast.Subscript) or "len(" in it.text
    is_count |= isinstance(parent, ast.Call) and variable(parent.func) == "range"
    cost = 5.4 if it.text in scope.collections else 2.6 if is_count else 4
    for sign in "+-":
        yield it.put(cost, Kind.MISSING_PART, f"{it.within(SUM)} {sign} 1", SUM)
    yield it.put(3.8, Kind.MISSING_PART, f"-{it.within(PRODUCT)}", PRODUCT)
    if isinstance(parent, ast.Return):
        yield it.put(5.4, Kind.MISSING_PART, f"not {it.within(NOT)}", NOT)
        for test in ("== 1", "== 0", "> 0"):
            yield it.put(4.6, Kind.MISSING_PART, f"{it.within(BITS)} {test}", COMPARE)


def wrappers(it: Target, scope: Scope, known: Vocabulary) -> Edits:
    """A missing index, slice, transpose or conversion. A result lacks one most often."""
    if not _is_value(it) or is_test(it.node, it.parent) or isinstance(it.node, _LITERALS):
        return
    is_whole = isinstance(it.parent, ast.Return)
    is_indexed = isinstance(it.parent, ast.Subscript) and it.node is it.parent.value
    for one in known.idioms("wrapper", scope):
        text = one.text.replace(HOLE, it.within(one.hole_needs))
        yield it.put(one.cost - is_whole + 0.6 * is_indexed, Kind.MISSING_PART, text, one.binds)


def values(it: Target, scope: Scope, known: Vocabulary) -> Edits:
    """A plain value in place of an expression."""
    if not _is_value(it) or is_test(it.node, it.parent):
        return
    is_whole, own = isinstance(it.parent, ast.stmt), words(it.text)
    for one in known.idioms("value", scope):
        cost = one.cost + 0.6 * (not is_whole) - 0.4 * bool(own & words(one.text))
        yield it.put(cost, Kind.EXPRESSION, one.text, one.binds)
    for one in known.idioms("result", scope) if isinstance(it.parent, ast.Return) else ():
        yield it.put(one.cost + 2, Kind.EXPRESSION, one.text, one.binds)
    # A number that is written out may be a size that only suits the example.
    if isinstance(it.node, ast.Constant) and type(it.node.value) is int:
        forms = ("len({})", "{}.shape[0]", "{}.shape[1]")[: 3 if known.has_arrays else 1]
        for name, form in product(scope.variables, forms):
            cost = (3.6 if it.node.value > 1 else 5.8) + 0.4 * (name not in scope.parameters)
            yield it.put(cost, Kind.CONSTANT, form.format(name))


def terms(it: Target, scope: Scope, known: Vocabulary) -> Edits:
    """A missing term or factor. It is likelier where the task is arithmetic."""
    if not _is_value(it) or is_test(it.node, it.parent) or isinstance(it.node, _LITERALS):
        return
    least = 5 + 0.6 * (not isinstance(it.parent, ast.stmt)) + 0.6 * (not known.has_arrays)
    yield it.put(least + 0.4, Kind.MISSING_PART, f"{it.within(ATOM)} ** 2", POWER)
    yield it.put(least + 0.6, Kind.MISSING_PART, f"1 - {it.within(PRODUCT)}", SUM)
    for other in ("2", *scope.variables):
        cost = least + 1.2 * (other != "2")
        for at, symbol in enumerate("*+-/"):
            binds = BINDING[symbol]
            text = f"{it.within(binds)} {symbol} {other}"
            yield it.put(cost + 0.2 * at, Kind.MISSING_PART, text, binds)
        for symbol in ("@-" if known.has_arrays else "+-") if other != "2" else "":
            text = f"{other} {symbol} {it.within(BINDING[symbol] + 1)}"
            yield it.put(cost + 0.4, Kind.MISSING_PART, text, BINDING[symbol])


def conditions(it: Target, scope: Scope, known: Vocabulary) -> Edits:
    """A test that lacks a part, or another in its place."""
    is_result = isinstance(it.parent, ast.Return) and isinstance(it.node, ast.Compare)
    if not is_result and not is_test(it.node, it.parent):
        return
    for cost, text, binds, _ in known.tests(scope):
        cost += -0.6 if isinstance(it.parent, ast.While) else 0.3
        yield it.put(cost, Kind.CONDITION, text, binds)
        other = bracketed(text, binds, AND)
        for extra, word, need in (0.4, "and", AND), (0.6, "or", OR):
            # A test of a length must come first, since it guards an index.
            pair = (other, it.within(need))[:: 1 if "len(" in text else -1]
            yield it.put(cost + extra, Kind.CONDITION, f" {word} ".join(pair), need)


def borrowings(it: Target, scope: Scope, known: Vocabulary) -> Edits:
    """An expression of a solution. The more it is like the student's, the sooner it is tried."""
    if not it.is_read or it.is_callee or it.text == "np":
        return
    own = words(it.text)
    for one in known.borrowed("value", scope):
        shared = len(own & one.words)
        cost = 4 + one.doubt + 0.3 * (len(own) + len(one.words) - 2 * shared) + (not shared)
        if cost < 8:
            yield it.put(cost, Kind.EXPRESSION, one.text, one.piece.binds)
    if isinstance(it.parent, ast.Return):
        for one in known.borrowed("result", scope):
            cost = 3.4 + one.doubt + 0.2 * len(one.words)
            yield it.put(cost, Kind.EXPRESSION, one.text, one.piece.binds)
    if _is_value(it) and not isinstance(it.node, ast.Constant):
        for one in known.borrowed("wrapper", scope):
            if (cost := 4.6 + one.doubt + 0.3 * len(one.words)) < 8:
                text = one.text.replace(HOLE, it.within(one.piece.hole_needs))
                yield it.put(cost, Kind.MISSING_PART, text, one.piece.binds)


def _is_value(it: Target) -> bool:
    is_special = isinstance(it.node, ast.Slice | ast.Starred) or it.text in ("np", "self")
    return it.is_read and not (it.is_callee or is_special or isinstance(it.parent, ast.Expr))


def _by_key(it: Target, node: ast.Compare, scope: Scope) -> Edits:
    """Both sides of a comparison often lack the same index, or have the wrong one."""
    sides = node.left, node.comparators[0]
    between = f" {symbol_between(it.code, *sides)[0]} "
    bare = [one.value if isinstance(one, ast.Subscript) else one for one in sides]
    for extra, pair in enumerate(dict.fromkeys([sides, tuple(bare)])):
        texts = [it.code.operand(one, ATOM) for one in pair]
        forms = [(3.2, "{}[0]"), (3.2, "{}[1]"), (4.4, "len({})"), (3.6, "{}")]
        for cost, form in [*forms, *((4.6, f"{one}[{{}}]") for one in scope.collections)]:
            text = between.join(map(form.format, texts))
            yield it.put(cost - 0.4 * extra, Kind.COMPARISON, text, COMPARE)
    if word := {" == ": "in", " != ": "not in"}.get(between):
        for side, name in product(sides, scope.collections):
            text = f"{it.code.operand(side, BITS)} {word} {name}"
            yield it.put(4, Kind.COMPARISON, text, COMPARE)
        # An item is compared with its neighbour, where any earlier one counts.
        for side in (one for one in sides if isinstance(one, ast.Subscript)):
            if isinstance(side.slice, ast.Name | ast.BinOp):
                item, items, index = map(it.code.source, (side, side.value, side.slice))
                yield it.put(3.6, Kind.COMPARISON, f"{item} {word} {items}[:{index}]", COMPARE)


def _arguments(it: Target, node: ast.Call, scope: Scope, known: Vocabulary) -> Edits:
    at, comma = it.span[1] - 1, ", " * bool(node.args or node.keywords)
    name = getattr(node.func, "id", getattr(node.func, "attr", ""))
    more = [(3.4, one) for one in known.pieces.keywords]
    more += [(3.2, one) for one in _KEYS if name in ("min", "max", "sorted", "sort")]
    more += [(3.4, one) for one in _AXES if known.has_arrays and name in _REDUCTIONS]
    more += [(4.8 - (not comma), one) for one in (*scope.variables, *_ARGUMENTS) if name != "len"]
    yield from (TextEdit(cost, Kind.CALL, (at, at), comma + one, it.span) for cost, one in more)
    if node.args and name in ("range", "insert"):
        at = it.code.span(node.args[0])[0]
        for one in (*scope.variables, *_ARGUMENTS):
            yield TextEdit(4.4, Kind.CALL, (at, at), f"{one}, ", it.span)
