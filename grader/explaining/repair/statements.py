"""Edits of whole statements. Each function is a family, and yields the edits of one site."""

import ast
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, pairwise

from grader.explaining.repair.edit import Edits, Target, TextEdit, Vocabulary
from grader.explaining.repair.expressions import (
    ARITHMETIC,
    IN_PLACE,
    QUOTED,
    constants,
    names,
    removals,
    symbol_between,
)
from grader.explaining.repair.kinds import EditKind as Kind
from grader.explaining.repair.pieces import words
from grader.explaining.repair.snippet import (
    DEFINITIONS,
    JUMPS,
    LOOPS,
    Scope,
    Site,
    Snippet,
    Span,
    blocks,
    end_of,
    is_docstring,
    shifted,
    variable,
)

_SIMPLE = (ast.Assign, ast.AugAssign, ast.Expr, ast.Pass, ast.Delete, *JUMPS)
_ERROR = re.compile(r"\w*(Error|Exception)\b")
_SHRINKS = re.compile(r"\.(remove|pop)\b|\bdel ")
_LONGEST_MOVE = 8
_MOST_REPEATS = 6


def rewrites(code: Snippet, site: Site, known: Vocabulary) -> Edits:
    """Another kind of statement, made of the same parts."""
    node, span, in_loop = site.node, code.span(site.node), site.is_in_loop

    def put(cost: float, text: str, kind: Kind = Kind.STATEMENT) -> TextEdit:
        return TextEdit(cost, kind, span, text, span)

    match node:
        case ast.AugAssign():
            old, at = symbol_between(code, node.target, node.value)
            target, value = code.source(node.target), code.source(node.value)
            is_list = target in site.scope.collections and not known.has_arrays
            for rank, new in enumerate([*ARITHMETIC.get(old[:-1], ())[:5], ""]):
                yield TextEdit(1.5 + 0.5 * rank + 2 * is_list, Kind.OPERATOR, at, f"{new}=", at)
            yield put(3.6, f"{target} = {target} {old[:-1]} ({value})")
            yield put(3.2 - 1.4 * is_list, f"{target}.append({value})")
            yield put(4.4, f"{target} = {value} {old[:-1]} {target}", Kind.ORDER)
            yield from [put(3.6, f"{target}.remove({value})")] * (old == "-=")
            yield put(4, value, Kind.LOST_RESULT)
        case ast.Assign(targets=[bound]):
            _, at = symbol_between(code, bound, node.value)
            yield TextEdit(3.4 - in_loop, Kind.OPERATOR, at, "+=", at)
            yield from (TextEdit(4.2, Kind.OPERATOR, at, new, at) for new in ("-=", "*="))
            if isinstance(node.value, ast.Call):
                gives_none = getattr(node.value.func, "attr", "") in IN_PLACE
                yield put(1.2 if gives_none else 3.2, code.source(node.value), Kind.LOST_RESULT)
            yield put(5, f"return {code.source(node.value)}", Kind.LOST_RESULT)
            yield from _assignments(code, site, bound, node.value)
        case ast.Delete(targets=[ast.Name(id=name)]):
            yield from (put(3, f"{one}.remove({name})") for one in site.scope.collections)
        case ast.For():
            yield from _safe_loop(code, node)
            for name in site.scope.collections:
                head = code.head(site)
                yield TextEdit(4.4, Kind.STATEMENT, head, f"while len({name}) > 0:", head)
        case ast.Expr() if not is_docstring(node):
            for cost, text in _uses(code, node.value, site.scope):
                yield put(cost, text, Kind.LOST_RESULT)
        case ast.If() | ast.While():
            word = "while" if isinstance(node, ast.While) else code.source(node).split("f")[0] + "f"
            at = span[0], span[0] + len(word)
            for new in ("elif", "while") if word == "if" else ("if",):
                yield TextEdit(3.4, Kind.STATEMENT, at, new, at)
    if (
        isinstance(node, ast.Expr | ast.Return)
        and node.value
        and _ERROR.match(code.source(node.value))
    ):
        yield put(1.5, f"raise {code.source(node.value)}")
    yield from _hoisted(code, site) if isinstance(node, _SIMPLE) else ()
    if isinstance(node, (*JUMPS, ast.Pass)):
        yield from (put(3, new) for new in ("break", "continue") if in_loop)
        if not getattr(node, "value", None):
            yield from (put(cost + 1, f"return {one}") for cost, one in known.results(site.scope))
    if isinstance(node, ast.Return) and node.value:
        value = code.source(node.value)
        yield from (put(5 - in_loop, f"{one} = {value}") for one in site.scope.variables)
        yield from (put(5, f"{one}.append({value})") for one in site.scope.collections if in_loop)
        yield from [put(4.6, f"yield {value}")] * in_loop
        if isinstance(node.value, ast.Call) and in_loop:
            yield put(3.4, value)


def replacements(code: Snippet, site: Site, known: Vocabulary) -> Edits:
    """Another statement in its place, or the same one under a condition."""
    if not isinstance(site.node, _SIMPLE) or is_docstring(site.node):
        return
    span, text, indent = code.span(site.node), code.source(site.node), code.indent(site.node)
    own = words(text)
    for cost, new in known.statements(site.scope):
        if "\n" not in new:
            cost += 0.2 * len(own ^ words(new)) - 0.2 * len(own & words(new))
            yield TextEdit(cost, Kind.STATEMENT, span, new, span)
    for test in known.tests(site.scope) if indent is not None else ():
        new = f"if {test.text}:\n{indent}{code.step}{text}"
        yield TextEdit(test.cost + 1.2, Kind.STATEMENT, span, new, span)


def deletions(code: Snippet, site: Site, known: Vocabulary) -> Edits:
    node, indent = site.node, code.indent(site.node)
    if indent is None or is_docstring(node) or isinstance(node, DEFINITIONS):
        return
    lines = code.offset(node.lineno), code.offset(site.end)
    cost, is_elif = 2 + 0.6 * (site.end - node.lineno), code.source(node).startswith("elif")
    text = f"{indent}pass\n" * (len(site.block) == 1 and not is_elif)
    yield TextEdit(cost + bool(text), Kind.EXTRA_LINE, lines, text, code.span(node))
    if not isinstance(node, (ast.If, *LOOPS)):
        return
    end = end_of(node.body)
    if node.orelse:
        rest = code.offset(end), lines[1]
        mark = _last_part(code, site)
        yield TextEdit(1.6 + 0.5 * (site.end - end), Kind.EXTRA_LINE, rest, "", mark)
        if isinstance(node, ast.If) and code.source(node.orelse[0]).startswith("elif"):
            cut = code.span(node)[0], code.span(node.orelse[0])[0] + (0 if is_elif else 2)
            branch = cut[0], code.span(node.body[-1])[1]
            yield TextEdit(3.4, Kind.EXTRA_LINE, cut, "", branch)
    elif isinstance(node, ast.If) and is_elif:
        yield TextEdit(3.6, Kind.CONDITION, code.head(site), "else:", code.span(node.test))
    elif (inner := code.indent(node.body[0])) is not None:
        body = shifted(code.between(node.body[0].lineno, end), inner, indent)
        yield TextEdit(min(cost, 3.4), Kind.EXTRA_LINE, lines, body, code.head(site))


def moves(code: Snippet, site: Site, known: Vocabulary) -> Edits:
    """The statement moves, alone or with those that follow it."""
    node, block = site.node, site.block
    if code.indent(node) is None or is_docstring(node) or isinstance(node, DEFINITIONS):
        return
    if isinstance(node, (ast.If, *LOOPS)) and node.orelse:
        yield from _else_moves(code, site, node)
    if code.source(node).startswith("elif"):
        return
    runs = [
        block[site.at : end]
        for end in sorted(
            {
                site.at + 1,
                min(site.at + 2, len(block)),
                max(site.at + 1, len(block) - 1),
                len(block),
            }
        )
    ]
    for run in runs:
        for depth, outer in enumerate(site.ancestors):
            is_loop = isinstance(outer.node, LOOPS)
            kind = Kind.OUT_OF_LOOP if is_loop else Kind.OUT_OF_BLOCK
            cost, indent = 1.8 + 0.7 * depth + (run[-1] is not block[-1]), code.indent(outer.node)
            if len(run) < len(block):
                yield from _moved(code, run, outer.end, indent, cost, kind)
            if len(run) == 1 < len(block):
                cost = 2.4 + depth + (not is_loop) + (not isinstance(node, ast.Assign))
                yield from _moved(code, run, outer.node.lineno, indent, cost, kind)
    for at, other in enumerate(block):
        if other is node or is_docstring(other):
            continue
        distance = abs(at - site.at)
        line = other.lineno if at < site.at else end_of([other])
        if at != site.at - 1:
            cost = 2.8 + 0.5 * distance
            yield from _moved(code, [node], line, code.indent(node), cost, Kind.MISPLACED)
        if distance <= 3 and (at == site.at - 1 or not isinstance(other, DEFINITIONS)):
            for run in runs if at == site.at - 1 else runs[:1]:
                yield from _moves_into(code, run, other, 1.2 + 0.6 * (distance + len(run)))


def repeats(code: Snippet, site: Site, known: Vocabulary) -> Edits:
    """One slip that is made again and again is mended in all of its places at once."""
    scope = site.scope
    for text in dict.fromkeys(code.source(one) for one, _ in site.expressions):
        found = code.occurrences.get((scope.name, text), ())
        later = [(node, parent) for one, node, parent in found if one.head[0] >= site.head[0]]
        here = [(node, parent) for one, node, parent in found if one is site]
        for places in (here,) if here == later else (here, later):
            if here and 1 < len(places) <= _MOST_REPEATS:
                yield from _everywhere([Target(code, *one) for one in places], scope, known)
    if isinstance(site.node, ast.Assign) and (name := variable(site.node.targets[0])):
        yield from _item_for_key(code, site, name)
        yield from _renamed(code, site, name)
    parameters = site.node.args.args if isinstance(site.node, ast.FunctionDef) else []
    for one, other in combinations([one for one in parameters if one.arg != "self"], 2):
        swapped = {code.span(one): code.source(other), code.span(other): code.source(one)}
        yield _at_once(code, 2.4, Kind.ORDER, swapped)
    for given in parameters:
        span = code.span(given)
        yield from (TextEdit(3, Kind.NAME, span, new, span) for new in scope.unbound)


def _everywhere(targets: Sequence[Target], scope: Scope, known: Vocabulary) -> Edits:
    first, spans = targets[0], sorted(one.span for one in targets)
    if first.text.isidentifier() and not all(one.is_read for one in targets):
        return
    for cost, kind, new in _alternatives(first, scope, known):
        cost += 0.8 * (first.text in scope.variables)
        yield _at_once(first.code, cost, kind, dict.fromkeys(spans, new))


def _item_for_key(code: Snippet, site: Site, name: str) -> Edits:
    """A variable keeps the best key, such as `row[1]`, where the row itself is needed later."""
    found = code.occurrences.get((site.scope.name, name), [])
    given = [parent.value for _, _, parent in found if isinstance(parent, ast.Assign)]
    keyed = [one for one in given if isinstance(one, ast.Subscript)]
    keys = {code.source(one.slice) for one in keyed}
    if len(keys) != 1 or len(keyed) < max(2, len(given)) or found[0][0] is not site:
        return
    changes = {code.span(one): code.source(one.value) for one in keyed}
    compared = (node for _, node, parent in found if isinstance(parent, ast.Compare))
    changes |= dict.fromkeys(map(code.span, compared), f"{name}[{keys.pop()}]")
    yield _at_once(code, 3.4, Kind.INDEX, changes)


def _renamed(code: Snippet, site: Site, name: str) -> Edits:
    """A variable hides a function that is called here too, as in `sum = sum(items)`."""
    found = code.occurrences.get((site.scope.name, name), [])
    uses = [node for _, node, parent in found if getattr(parent, "func", None) is not node]
    if 0 < len(uses) < len(found) and uses[0].lineno == site.node.lineno:
        yield _at_once(code, 1.6, Kind.NAME, dict.fromkeys(map(code.span, uses), f"{name}_"))


def _at_once(code: Snippet, cost: float, kind: Kind, changes: Mapping[Span, str]) -> TextEdit:
    spans = sorted(changes)
    rest = (code.text[one[1] : other[0]] + changes[other] for one, other in pairwise(spans))
    text = changes[spans[0]] + "".join(rest)
    return TextEdit(cost, kind, (spans[0][0], spans[-1][1]), text, spans[0], (*spans[1:],))


def _alternatives(it: Target, scope: Scope, known: Vocabulary) -> Iterator[tuple[float, Kind, str]]:
    for family in constants, removals, names:
        for one in family(it, scope, known):
            if one.span == it.span and one.cost < 4 and one.text.replace(".", "").isalnum():
                yield one.cost + 0.2, one.kind, one.text
    if isinstance(it.node, ast.Subscript):
        yield 2.8, Kind.EXTRA_PART, it.code.source(it.node.value)
        yield from ((4.6, Kind.MISSING_PART, f"{it.text}[{index}]") for index in "01")
    elif it.text in scope.variables and it.text not in scope.collections:
        yield from ((3.4, Kind.MISSING_PART, f"{it.text}[{index}]") for index in "01")
        yield from ((3.2, Kind.MISSING_PART, f"{one}[{it.text}]") for one in scope.collections)


def _safe_loop(code: Snippet, node: ast.For) -> Edits:
    """A loop skips items, or runs past the end, if its list shrinks under it."""
    if _SHRINKS.search(code.source(node)):
        items, span = code.source(node.iter), code.span(node.iter)
        if variable(node.iter):
            yield TextEdit(1.4, Kind.MISSING_PART, span, f"{items}[:]", span)
        elif items.startswith("range"):
            yield TextEdit(1.4, Kind.MISSING_PART, span, f"reversed({items})", span)


def _hoisted(code: Snippet, site: Site) -> Edits:
    """A call that changes a list and returns None gets a line of its own."""
    (first, last), indent = code.span(site.node), code.indent(site.node)
    for call, parent in site.expressions if indent is not None else ():
        match call:
            case ast.Call(func=ast.Attribute(value=owner, attr=name)) if variable(owner):
                is_used = isinstance(parent, ast.Return) or (
                    name in IN_PLACE and parent is not site.node
                )
                start, end = code.span(call)
                for value in (owner, *call.args[:1]) if is_used else ():
                    rest = code.text[first:start] + code.source(value) + code.text[end:last]
                    text = f"{code.source(call)}\n{indent}{rest}"
                    cost = 2.2 if name in IN_PLACE else 4
                    yield TextEdit(cost, Kind.LOST_RESULT, (first, last), text, (start, end))


def _assignments(code: Snippet, site: Site, bound: ast.expr, value: ast.expr) -> Edits:
    """An assignment that runs the wrong way, or a swap that loses one of its values."""
    span, left, right = code.span(site.node), code.source(bound), code.source(value)
    if isinstance(bound, ast.Tuple) and len(bound.elts) == 2:
        for side in bound, value:
            if isinstance(side, ast.Tuple) and len(side.elts) == 2:
                one, other = map(code.source, side.elts)
                yield TextEdit(3, Kind.STATEMENT, span, f"{one}, {other} = {other}, {one}", span)
    elif isinstance(value, ast.Name | ast.Subscript):
        yield TextEdit(3.2, Kind.ORDER, span, f"{right} = {left}", span)
        swap = f"{left}, {right} = {right}, {left}"
        yield TextEdit(4.2, Kind.STATEMENT, span, swap, span)
        if isinstance(bound, ast.Subscript):
            turned = f"{code.source(bound.value)}[{right}] = {code.source(bound.slice)}"
            yield TextEdit(3.2, Kind.ORDER, span, turned, span)
        for following in site.block[site.at + 1 : site.at + 2]:
            if isinstance(following, ast.Assign) and code.source(following.targets[0]) == right:
                both = span[0], code.span(following)[1]
                yield TextEdit(2.4, Kind.STATEMENT, both, swap, both)


def _uses(code: Snippet, value: ast.expr, scope: Scope) -> Iterator[tuple[float, str]]:
    """What may have been meant by an expression whose value is dropped."""
    text = code.source(value)
    match value:
        case ast.Call(func=ast.Name(id="print"), args=[*_, last]):
            yield 2, f"return {(shown := code.source(last))}"
            if isinstance(last, ast.Constant) and QUOTED.fullmatch(shown[1:-1]):
                yield 1.8, f"return {shown[1:-1]}"
            return
        case ast.Compare(ops=[ast.Eq()], comparators=[right]):
            yield 1.6, f"{code.source(value.left)} = {code.source(right)}"
        case ast.BinOp(left=left, right=right, op=ast.Add()):
            yield 3, f"{code.source(left)}.append({code.source(right)})"
    yield 3.4, f"return {text}"
    for name in scope.variables:
        yield 4.4 - 1.6 * (name in text), f"{name} = {text}"
    yield from ((5, f"{name}.append({text})") for name in scope.collections)


def _else_moves(code: Snippet, site: Site, node: ast.If | ast.For | ast.While) -> Edits:
    """An `else` inside a loop often holds what should happen once the loop is over."""
    rest = node.orelse
    if code.source(rest[0]).startswith("elif") or (inner := code.indent(rest[0])) is None:
        return
    start, mark = code.offset(end_of(node.body)), _last_part(code, site)
    own = code.indent(node) or ""
    for depth, outer in enumerate([site, *site.ancestors]):
        if (indent := code.indent(outer.node)) is None:
            return
        is_loop = isinstance(outer.node, LOOPS)
        body = shifted(code.between(rest[0].lineno, site.end), inner, indent)
        text = code.between(site.end, outer.end) + body
        kind = Kind.OUT_OF_LOOP if is_loop else Kind.OUT_OF_BLOCK
        cost = 1.2 + 0.4 * depth if is_loop else 3.2 + 0.4 * depth
        yield TextEdit(cost, kind, (start, code.offset(outer.end)), text, mark)
        if depth and outer.end == site.end and not getattr(outer.node, "orelse", True):
            text = shifted(code.between(end_of(node.body), site.end), own, indent)
            yield TextEdit(cost + 0.6, kind, (start, code.offset(site.end)), text, mark)


def _moves_into(code: Snippet, run: Sequence[ast.stmt], other: ast.stmt, cost: float) -> Edits:
    kind = Kind.INTO_LOOP if isinstance(other, LOOPS) else Kind.INTO_BLOCK
    is_above = other.lineno < run[0].lineno
    for block in blocks(other):
        indent = code.indent(block[0])
        if is_above:
            # Below a jump it would never run, and so the edit would really drop it.
            if not isinstance(block[-1], JUMPS):
                yield from _moved(code, run, end_of(block), indent, cost, kind)
            yield from _moves_into(code, run, block[-1], cost + 0.8)
        elif kind is Kind.INTO_LOOP:
            yield from _moved(code, run, block[0].lineno, indent, cost + 0.4, kind)
            yield from _moved(code, run, end_of(block), indent, cost + 1.4, kind)


def _moved(
    code: Snippet, run: Sequence[ast.stmt], line: int, indent: str | None, cost: float, kind: Kind
) -> Edits:
    """The statements are to stand above `line`."""
    first, end = run[0].lineno, end_of(run)
    if indent is None or end - first > _LONGEST_MOVE:
        return
    text = shifted(code.between(first, end), code.indent(run[0]) or "", indent)
    if line <= first:
        span, text = (code.offset(line), code.offset(end)), text + code.between(line, first)
    else:
        span, text = (code.offset(first), code.offset(line)), code.between(end, line) + text
    mark = code.span(run[0])[0], code.span(run[-1])[1]
    yield TextEdit(cost + 0.2 * (end - first), kind, span, text, mark)


def _last_part(code: Snippet, site: Site) -> Span:
    """From its `else` or `elif` to its end."""
    line = end_of(site.node.body)  # type: ignore[attr-defined]
    while not code.is_code(line):
        line += 1
    return code.line(line)[0], code.span(site.node)[1]
