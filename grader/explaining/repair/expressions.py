"""Edits of what an expression has. Each function is a family, and yields one target's edits."""

import ast
import re
from collections.abc import Sequence
from functools import cache
from itertools import combinations, pairwise, permutations

from grader.explaining.repair.edit import Edits, Target, TextEdit, Vocabulary
from grader.explaining.repair.kinds import EditKind as Kind
from grader.explaining.repair.snippet import (
    ATOM,
    COMPARE,
    OPERATORS,
    SIGN,
    SUM,
    Scope,
    Snippet,
    Span,
    variable,
)

# Each operator's replacements, the likeliest first.
_COMPARISONS = {
    "<": ("<=", ">", ">=", "==", "!="),
    "<=": ("<", ">=", ">", "==", "!="),
    ">": (">=", "<", "!=", "<=", "=="),
    ">=": (">", "<=", "==", "<", "!="),
    "==": ("!=", "<=", ">=", "<", ">", "in"),
    "!=": ("==", "<", ">", "<=", ">=", "not in"),
    "in": ("not in", "=="),
    "not in": ("in", "!="),
    "is": ("==", "is not"),
    "is not": ("!=", "is"),
}
ARITHMETIC = {
    "+": ("-", "*", "/", "@"),
    "-": ("+", "*", "/", "@"),
    "*": ("/", "@", "+", "**", "-", "//", "%"),
    "/": ("*", "//", "-", "+", "@", "%"),
    "//": ("/", "%", "*"),
    "%": ("//", "/", "*"),
    "@": ("*", "+", "-", "/"),
    "**": ("*", "/"),
    "^": ("**", "|", "&"),
    "&": ("|",),
    "|": ("&",),
}
BINDING = dict(OPERATORS.values())
_SYMBOL = re.compile(r"not\s+in|is\s+not|[^\s()\\]+")
_CONFUSED = [
    set(group.split())
    for group in (
        *("min max sum", "any all", "argmin argmax", "minimum maximum", "sum mean prod"),
        *(
            "append extend add",
            "remove pop append",
            "index count",
            "sort reverse",
            "sorted reversed",
        ),
        *("zeros ones eye", "zeros_like ones_like", "floor ceil round", "int float round str"),
        *("list tuple set", "keys values items", "upper lower", "range enumerate", "inv pinv"),
        *("dot outer multiply", "hstack vstack column_stack", "exp log", "sin cos", "tanh tan"),
        *("sqrt square abs", "size ndim", "strip lstrip rstrip", "startswith endswith"),
        *("add subtract multiply divide", "real imag", "tril triu", "eigvalsh eigvals"),
    )
]
_NUMPY = (
    *("sum", "mean", "dot", "outer", "array", "asarray", "where", "zeros", "ones", "exp", "abs"),
    *("reshape", "ravel", "transpose", "max", "min", "argmax", "argmin", "sign", "sqrt", "eye"),
    *("maximum", "minimum", "arange", "zeros_like", "all", "any", "tanh", "log", "multiply"),
    *("hstack", "vstack", "concatenate", "diag", "einsum", "array_equal", "allclose", "linalg"),
)
_EMPTY = ("[]", "{}", "()", "0", "''")
QUOTED = re.compile(r"-?\d+(\.\d+)?|True|False|None")
"""A novice may put these values in quotes."""
# Each of these methods returns None. Beside it is the value that its user expects.
IN_PLACE = {
    **{"reverse": "{}[::-1]", "sort": "sorted({}{comma}{})", "append": "{} + [{}]"},
    **{"extend": "{} + {}", "remove": "[item for item in {} if item != {}]"},
}
_METHODS = (*IN_PLACE, "pop", "count", "index", "insert")


def symbol_between(code: Snippet, left: ast.expr, right: ast.expr) -> tuple[str, Span]:
    found = _SYMBOL.search(code.text, code.span(left)[1], code.span(right)[0])
    return (" ".join(found[0].split()), found.span()) if found else ("", (0, 0))


def operators(it: Target, scope: Scope, known: Vocabulary) -> Edits:
    node, code = it.node, it.code
    if isinstance(node, ast.Compare):
        for left, right in pairwise([node.left, *node.comparators]):
            old, span = symbol_between(code, left, right)
            for at, new in enumerate(_COMPARISONS.get(old, ())):
                if "in" in old and "in" not in new and code.source(right) in scope.collections:
                    continue  # An item never equals its list, so this would only disable the test.
                yield TextEdit(1 + 0.5 * at, Kind.COMPARISON, span, new, it.span)
    elif isinstance(node, ast.BoolOp):
        for left, right in pairwise(node.values):
            old, span = symbol_between(code, left, right)
            yield TextEdit(1.8, Kind.OPERATOR, span, "or" if old == "and" else "and", span)
    elif isinstance(node, ast.BinOp):
        old, span = symbol_between(code, node.left, node.right)
        joins = old == "+" and any(isinstance(one, ast.List) for one in (node.left, node.right))
        for at, new in enumerate(ARITHMETIC.get(old, ())):
            if not known.has_arrays and (new == "@" or (joins and new != "*")):
                continue
            yield TextEdit(1.4 + 0.6 * at, Kind.OPERATOR, span, new, span)
            if (binds := BINDING[new]) != BINDING[old]:
                text = (
                    f"{code.operand(node.left, binds)} {new} {code.operand(node.right, binds + 1)}"
                )
                yield it.put(1.8 + 0.6 * at, Kind.OPERATOR, text, binds)._replace(mark=span)
    elif isinstance(node, ast.UnaryOp):
        yield it.put_part(1.4, Kind.OPERATOR, node.operand)


def constants(it: Target, scope: Scope, known: Vocabulary) -> Edits:
    node = it.node
    if isinstance(node, ast.List | ast.Tuple | ast.Dict) and it.text in _EMPTY:
        yield from (it.put(2.4 + 0.4 * at, Kind.CONSTANT, one) for at, one in enumerate(_EMPTY))
    if not isinstance(node, ast.Constant):
        return
    value = node.value
    if isinstance(value, bool):
        yield it.put(1.4, Kind.CONSTANT, str(not value))
    elif isinstance(value, int | float):
        near = (value - 1, value + 1, 0, 1, -value, 2, -1, value * 2, value / 2, float(value))
        for at, new in enumerate(near):
            yield it.put(1.6 + 0.3 * at, Kind.CONSTANT, repr(new), SIGN if new < 0 else ATOM)
        if isinstance(it.parent, ast.Assign):
            # A search for the least or the greatest must start beyond every value.
            yield it.put(3.4, Kind.CONSTANT, 'float("inf")')
            yield it.put(3.4, Kind.CONSTANT, 'float("-inf")')
    elif isinstance(value, str) and QUOTED.fullmatch(value):
        yield it.put(1.2, Kind.CONSTANT, value, SIGN)
    if isinstance(it.parent, ast.Return | ast.Assign):
        yield from (it.put(3.4, Kind.CONSTANT, one) for one in ("0", "[]", "True", "False"))
    for text in known.pieces.constants:
        is_alike = isinstance(value, str) == (text[-1] in "'\"")
        yield it.put(2.8 if is_alike else 5, Kind.CONSTANT, text)


def names(it: Target, scope: Scope, known: Vocabulary) -> Edits:
    node = it.node
    if (old := variable(node)) and not it.is_callee and old not in ("np", "self"):
        is_bound = old in scope.variables
        for new in scope.variables:
            cost = 3.2 + (not it.is_read) - (not is_bound) - 0.8 * _likeness(old, new)
            cost += 0.6 * (is_bound and (old in scope.collections) != (new in scope.collections))
            yield it.put(cost, Kind.NAME, new)
        if old in scope.parameters and not it.is_read and not isinstance(it.parent, ast.Assign):
            yield it.put(2.2, Kind.NAME, "_")  # A loop's variable hides the parameter.
        for new in () if it.is_read else scope.unbound:
            yield it.put(3 - 0.8 * _likeness(old, new), Kind.NAME, new)
        if it.is_read and not is_bound and QUOTED.fullmatch(old.title()):
            yield it.put(1, Kind.NAME, old.title())
        if it.is_read:
            is_index = getattr(it.parent, "slice", None) is node
            for one in ("0", "1", "-1") if is_index else ("0", "1", "True", "False"):
                yield it.put(4.8 - is_index, Kind.NAME, one, SIGN if one == "-1" else ATOM)
    elif isinstance(node, ast.Constant):
        cost = 3.6 if isinstance(it.parent, ast.Return) else 4.6
        yield from (it.put(cost, Kind.CONSTANT, new) for new in scope.variables)
    if isinstance(node, ast.Attribute) and old is None:
        span = it.span[1] - len(node.attr), it.span[1]
        yield from (TextEdit(2, Kind.NAME, span, new, span) for new in _confused_with(node.attr))
        for new in (*known.pieces.attributes, *_misspelt(node.attr)):
            yield TextEdit(4.2 - 2 * _likeness(node.attr, new), Kind.NAME, span, new, span)
        for new in _NUMPY if variable(node.value) == "np" else ():
            yield TextEdit(4.8, Kind.NAME, span, new, span)
    if it.is_callee and old == "set":
        yield it.put(3, Kind.NAME, "dict.fromkeys")
    if it.is_callee and old:
        yield from (it.put(2, Kind.NAME, new) for new in _confused_with(old))
        for new in (*known.functions, *_misspelt(old)):
            yield it.put(3.6 - 1.6 * _likeness(old, new), Kind.NAME, new)
    if it.is_callee:
        yield from (it.put(4.4, Kind.NAME, new) for new in known.pieces.callees)


def removals(it: Target, scope: Scope, known: Vocabulary) -> Edits:
    node, code = it.node, it.code
    parts: Sequence[ast.expr] = ()
    is_statement = isinstance(it.parent, ast.Expr)
    match node:
        case ast.BinOp():
            for kept, dropped in (node.left, node.right), (node.right, node.left):
                cost = 1.5 if isinstance(dropped, ast.Constant) else 2.8
                yield it.put_part(cost, Kind.EXTRA_PART, kept)
        case ast.BoolOp():
            yield from _each_dropped(it, node.values, 2.6, Kind.CONDITION)
        case ast.Compare(comparators=[middle, last]):
            yield it.put(2.2, Kind.COMPARISON, _from_to(code, node.left, middle), COMPARE)
            yield it.put(3, Kind.COMPARISON, _from_to(code, middle, last), COMPARE)
        case ast.Call():
            base = [node.func.value] if isinstance(node.func, ast.Attribute) else []
            parts = [*node.args[:2], *(one for one in base if variable(one) != "np")]
            yield from _each_dropped(it, [*node.args, *node.keywords], 3, Kind.CALL)
        case ast.Attribute() | ast.Subscript() if not (it.is_callee or is_statement):
            yield it.put_part(2.4, Kind.EXTRA_PART, node.value)
            parts = [node.slice] if isinstance(node, ast.Subscript) else []
        case ast.IfExp():
            parts = [node.body, node.orelse]
        case ast.Tuple() | ast.List():
            parts = node.elts if len(node.elts) == 1 else []
            yield from _each_dropped(it, node.elts, 3.6, Kind.EXTRA_PART)
        case ast.Slice():
            for bound in filter(None, (node.lower, node.upper, node.step)):
                yield TextEdit(2.8, Kind.INDEX, code.span(bound), "", it.span)
    for part in () if is_statement else parts:
        yield it.put_part(1.2 if it.text.startswith("print(") else 2.9, Kind.EXTRA_PART, part)


def rearrangements(it: Target, scope: Scope, known: Vocabulary) -> Edits:
    node, code = it.node, it.code
    items: Sequence[ast.expr] = ()
    match node:
        case ast.BinOp():
            symbol, binds = OPERATORS[type(node.op)]
            left, right = code.operand(node.left, binds + 1), code.operand(node.right, binds)
            cost = {"+": 4.4, "*": 6, "-": 1.5}.get(symbol, 2.2)
            yield it.put(cost, Kind.ORDER, f"{right} {symbol} {left}", binds)
            yield from _regrouped(it, node)
        case ast.Call():
            items = node.args
            if len(items) == 1 and variable(node.func) in scope.variables:
                text = f"{code.source(node.func)}[{code.source(items[0])}]"
                yield it.put(2, Kind.GROUPING, text)
            yield from _calls(it, node, scope)
        case ast.Name() if it.text in known.functions and it.is_read and not it.is_callee:
            given = [one for one in scope.parameters if one != "self"]
            choices = [given, *(one for n in (1, 2) for one in permutations(scope.variables, n))]
            for at, arguments in enumerate(choices):
                yield it.put(3.4 if at else 1.6, Kind.CALL, f"{it.text}({', '.join(arguments)})")
        case ast.Subscript():
            text = f"{code.source(node.value)}({code.source(node.slice)})"
            yield it.put(3 if isinstance(node.value, ast.Attribute) else 5, Kind.GROUPING, text)
            owner, index = code.operand(node.value, ATOM), code.source(node.slice)
            if it.is_read and isinstance(node.slice, ast.Name):
                yield it.put(3, Kind.INDEX, f"{owner}[:{index}]")
                yield it.put(4, Kind.CALL, f"{owner}.pop({index})")
        case ast.Attribute() if not it.is_callee and variable(node.value) != "np":
            yield it.put(2 if node.attr in IN_PLACE else 3.4, Kind.CALL, f"{it.text}()")
            if node.attr == "reverse" and not isinstance(it.parent, ast.Expr):
                yield it.put(2.6, Kind.CALL, f"{code.source(node.value)}[::-1]")
        case ast.Tuple() | ast.List():
            items = node.elts
            inner = ", ".join(map(code.source, items))
            other = f"[{inner}]" if isinstance(node, ast.Tuple) else f"({inner},)"
            yield from [it.put(3.6, Kind.GROUPING, other)] * (it.is_read and len(items) == 1)
        case ast.BoolOp():
            items = node.values
        case ast.IfExp():
            items = [node.body, node.orelse]
        case ast.Slice(step=None):
            low, high = (code.source(one) if one else "" for one in (node.lower, node.upper))
            yield it.put(3.2, Kind.INDEX, f"{high}:{low}")
            if low.replace(" ", "").endswith("+1") and not high:
                yield it.put(3, Kind.INDEX, f":{low.rpartition('+')[0].strip()}")
            yield from [it.put(3.4, Kind.INDEX, f"{high} + 1:")] * bool(high and not low)
        case ast.Slice():
            yield it.put(3.6, Kind.INDEX, "::-1")
        case ast.Compare(ops=[ast.In() | ast.NotIn()]):
            items = [node.left, *node.comparators]
    for one, other_one in combinations(items[:7], 2):
        (start, end), (other_start, other_end) = code.span(one), code.span(other_one)
        text = code.source(other_one) + code.text[end:other_start] + code.source(one)
        span = start, other_end
        yield TextEdit(2.2 + 0.1 * len(items), Kind.ORDER, span, text, span)


def _calls(it: Target, node: ast.Call, scope: Scope) -> Edits:
    """A method and a function are taken for each other, or a change in place for a value."""
    arguments = [it.code.source(one) for one in (*node.args, *node.keywords)]  # type: ignore[arg-type]
    if isinstance(node.func, ast.Name) and node.func.id in _METHODS and node.args:
        owner = it.code.operand(node.args[0], ATOM)
        yield it.put(2.4, Kind.CALL, f"{owner}.{node.func.id}({', '.join(arguments[1:])})")
    if (name := variable(node.func)) in _METHODS and name not in scope.variables:
        for owner in scope.collections:
            yield it.put(2.4, Kind.CALL, f"{owner}.{it.text}")
    if variable(node.func) in ("list", "tuple") and len(arguments) == 1:
        form = "[{}]" if variable(node.func) == "list" else "({},)"
        yield it.put(2.4, Kind.GROUPING, form.format(*arguments))
    if not isinstance(node.func, ast.Attribute):
        return
    name, owner, given = (
        node.func.attr,
        it.code.operand(node.func.value, ATOM),
        ", ".join(arguments),
    )
    if owner in _METHODS and name in scope.variables:
        yield it.put(1.6, Kind.ORDER, f"{name}.{owner}({given})")
    if name in ("len", "max", "min", "sum", "sorted", "reversed") and owner != "np":
        yield it.put(2.4, Kind.CALL, f"{name}({', '.join([owner, *arguments])})")
    if name in IN_PLACE and not isinstance(it.parent, ast.Expr):
        text = IN_PLACE[name].format(owner, given, comma=", " * bool(given))
        yield it.put(2.2, Kind.CALL, text, SUM if " + " in IN_PLACE[name] else ATOM)
    if name == "append" and len(arguments) > 1:
        yield it.put(2.4, Kind.GROUPING, f"{owner}.append(({given}))")
    if name == "append" and len(arguments) == 1:
        yield it.put(3.6, Kind.CALL, f"{owner}.insert(0, {given})")
    if name == "remove" and len(arguments) == 1:
        # It takes the first of equal items, where the last may be meant.
        yield it.put(3.8, Kind.CALL, f"{owner}.pop(-1 - {owner}[::-1].index({given}))")
    if name in ("pop", "remove") and len(arguments) < 2:
        for other in scope.variables:
            yield it.put(3.8, Kind.CALL, f"{owner}.{'remove' if name == 'pop' else 'pop'}({other})")
    if name in ("pop", "remove") and node.args and isinstance(inner := node.args[0], ast.Subscript):
        yield it.put(3.4, Kind.CALL, f"{owner}.pop({it.code.source(inner.slice)})")


def _confused_with(name: str) -> list[str]:
    return sorted({one for group in _CONFUSED if name in group for one in group} - {name})


@cache
def _misspelt(name: str) -> list[str]:
    """The well-known names that it is nearly one of."""
    known = sorted({"len", "insert", "copy", "print"}.union(*_CONFUSED))
    return [] if name in known else [one for one in known if _likeness(name, one) > 0.45]


@cache
def _likeness(one: str, other: str) -> float:
    """The share of their pairs of letters that two names have in common."""
    ours, theirs = (set(pairwise(f" {name.lower()} ")) for name in (one, other))
    return 2 * len(ours & theirs) / (len(ours) + len(theirs))


def _from_to(code: Snippet, first: ast.expr, last: ast.expr) -> str:
    return code.text[code.span(first)[0] : code.span(last)[1]]


def _each_dropped(
    it: Target, items: Sequence[ast.expr | ast.keyword], cost: float, kind: Kind
) -> Edits:
    spans = [it.code.span(item) for item in items]
    for at, span in enumerate(spans):
        if len(spans) > 1:
            cut = (spans[at - 1][1], span[1]) if at else (span[0], spans[1][0])
            yield TextEdit(cost, kind, cut, "", it.span)
        elif kind is Kind.CALL:
            yield TextEdit(cost + 0.4, kind, span, "", it.span)


def _regrouped(it: Target, node: ast.BinOp) -> Edits:
    code, (symbol, binds) = it.code, OPERATORS[type(node.op)]
    if isinstance(inner := node.left, ast.BinOp):
        first, inner_binds = OPERATORS[type(inner.op)]
        rest = f"{code.operand(inner.right, binds)} {symbol} {code.operand(node.right, binds + 1)}"
        rest = rest if binds > inner_binds else f"({rest})"
        text = f"{code.operand(inner.left, inner_binds)} {first} {rest}"
        yield it.put(3, Kind.GROUPING, text, inner_binds)
    if isinstance(inner := node.right, ast.BinOp):
        last, inner_binds = OPERATORS[type(inner.op)]
        rest = f"{code.operand(node.left, binds)} {symbol} {code.operand(inner.left, binds + 1)}"
        rest = rest if binds >= inner_binds else f"({rest})"
        text = f"{rest} {last} {code.operand(inner.right, inner_binds + 1)}"
        yield it.put(3, Kind.GROUPING, text, inner_binds)
