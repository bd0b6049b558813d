"""Edits that add lines. Each function is a family, and yields the edits of one site."""

import ast
from itertools import product
from typing import NamedTuple

from grader.explaining.repair.edit import Edits, TextEdit, Vocabulary
from grader.explaining.repair.kinds import EditKind as Kind
from grader.explaining.repair.snippet import (
    DEFINITIONS,
    JUMPS,
    LOOPS,
    Site,
    Snippet,
    Span,
    end_of,
    is_docstring,
    shifted,
    tokens,
    variable,
)

_FIRST_VALUES = ("0", "[]", "()", "1", "False", "{}", "''")


class _Gap(NamedTuple):
    """A place for new lines."""

    at: int
    indent: str
    step: str
    mark: Span

    def insert(self, cost: float, text: str) -> TextEdit:
        is_case = text.startswith(("if ", "else", "return", "raise"))
        kind = Kind.MISSING_CASE if is_case else Kind.MISSING_STEP
        text = text.replace("\n    ", f"\n{self.step}").replace("\n", f"\n{self.indent}")
        return TextEdit(cost, kind, (self.at, self.at), f"{self.indent}{text}\n", self.mark)


def endings(code: Snippet, site: Site, known: Vocabulary) -> Edits:
    """A missing result or jump at the end of a block."""
    if not (gap := _gap_after(code, site)):
        return
    is_last, depth = site.at == len(site.block) - 1, len(list(site.ancestors))
    if (is_last or isinstance(site.node, LOOPS)) and site.scope.name:
        for cost, result in known.results(site.scope):
            extra = 0.8 * depth + 2 * (not is_last)
            yield gap.insert(cost + 0.8 + extra, f"return {result}")
    if is_last and site.is_in_loop:
        yield gap.insert(3, "break")
        yield gap.insert(4.4, "continue")
    if is_last and site.parent and isinstance(site.parent.node, ast.While):
        tested = {variable(one) for one, _ in site.parent.expressions}
        for name in (one for one in site.scope.variables if one in tested):
            changes = ["{} += 1", "{} -= 1"]
            if name in site.scope.collections:
                changes = [f"{{}}.remove({one})" for one in site.scope.variables] + ["{}.pop(0)"]
            yield from (gap.insert(3.4, one.format(name)) for one in changes)


def cases(code: Snippet, site: Site, known: Vocabulary) -> Edits:
    """A missing case: for an input at the edge, for leaving a loop, or for an `else`."""
    node, scope = site.node, site.scope
    results, tests = known.results(scope), known.tests(scope)
    found: list[tuple[float, str, _Gap]] = []
    if isinstance(node, ast.FunctionDef) and (gap := _gap_below_head(code, site)):
        local = set(scope.variables) - set(scope.parameters)
        plain = [one for one in results if one[0] < 2.7 and local.isdisjoint(tokens(one[1]))]
        for test in (one for one in tests if local.isdisjoint(tokens(one.text))):
            found += (
                (1.6 * test.cost + cost - 3.8, f"if {test.text}:\n    return {result}", gap)
                for cost, result in plain
            )
    if isinstance(node, LOOPS):
        last = next(one for one in code.sites if one.node is node.body[-1])
        for gap in filter(None, (_gap_below_head(code, site), _gap_after(code, last))):
            found += ((one.cost + 0.8, f"if {one.text}:\n    break", gap) for one in tests)
    if isinstance(node, (ast.If, *LOOPS)) and not node.orelse and (gap := _gap_after(code, site)):
        found += ((cost + 3.2, f"else:\n    return {one}", gap) for cost, one in results)
        has_else = isinstance(node, ast.If) or "break" in code.source(node)
        steps = known.statements(scope) if has_else else ()
        found += ((cost + 0.4, f"else:\n    {one}", gap) for cost, one in steps if "\n" not in one)
    return (gap.insert(cost, text) for cost, text, gap in sorted(found))


def beginnings(code: Snippet, site: Site, known: Vocabulary) -> Edits:
    """A name that is used before it has a value, or an argument that needs copying."""
    scope = site.scope
    if isinstance(site.node, ast.FunctionDef) and (gap := _gap_below_head(code, site)):
        for name in scope.parameters:
            yield gap.insert(4.4, f"{name} = list({name})")
            yield gap.insert(4.6, f"{name} = {name}.copy()")
            if "sorted" in known.pieces.callees or "sort" in known.pieces.attributes:
                yield gap.insert(3.6, f"{name} = sorted({name})")
    if not (gap := _gap_before(code, site)):
        return
    used = {variable(one) for one in ast.walk(site.node)} - set(scope.parameters)
    for name in (one for one in (*scope.variables, *scope.unbound) if one in used):
        values = [*_FIRST_VALUES, *(scope.parameters if name in scope.unbound else ())]
        for value in values:
            yield gap.insert(5 + 0.4 * site.is_in_loop, f"{name} = {value}")


def steps(code: Snippet, site: Site, known: Vocabulary) -> Edits:
    """A missing statement. It most often comes at the end of a block, or after a loop."""
    is_inner = site.at < len(site.block) - 1 and not isinstance(site.node, LOOPS)
    gaps = [(0.5 * is_inner, _gap_after(code, site)), (0.5, _gap_below_head(code, site))]
    for cost, text in known.statements(site.scope):
        for extra, gap in gaps:
            if gap and not text.startswith("return"):
                yield gap.insert(cost + extra, text)


def loops(code: Snippet, site: Site, known: Vocabulary) -> Edits:
    """One pass over the items, where there should be one for each of them."""
    scope, indent = site.scope, code.indent(site.node)
    if not isinstance(site.node, LOOPS) or indent is None or site.is_in_loop:
        return
    # The pass may include what prepares it, and what follows it up to the result.
    firsts = {site.node.lineno, site.block[max(site.at - 1, 0)].lineno}
    ends = {site.end, max(site.end, site.block[-1].lineno)}
    for first, end in product(sorted(firsts), sorted(ends)):
        body = shifted(code.between(first, end), indent, indent + code.step)
        for name in (one for one in scope.collections if one in scope.parameters):
            span = code.offset(first), code.offset(end)
            text = f"{indent}for _ in range(len({name})):\n{body}"
            yield TextEdit(6, Kind.MISSING_LOOP, span, text, code.head(site))


def _gap_after(code: Snippet, site: Site) -> _Gap | None:
    node, indent = site.node, code.indent(site.node)
    if indent is None or isinstance(node, (*JUMPS, *DEFINITIONS)) or is_docstring(node):
        return None
    if code.source(node).startswith("elif") and getattr(node, "orelse", None):
        return None
    return _Gap(code.offset(site.end), indent, code.step, code.line(site.end - 1))


def _gap_before(code: Snippet, site: Site) -> _Gap | None:
    indent = code.indent(site.node)
    if indent is None or not (site.at or site.parent) or isinstance(site.node, DEFINITIONS):
        return None
    above = site.node.lineno - 1
    while above > 1 and not code.is_code(above):
        above -= 1
    return _Gap(code.offset(site.node.lineno), indent, code.step, code.line(above))


def _gap_below_head(code: Snippet, site: Site) -> _Gap | None:
    if not (body := getattr(site.node, "body", None)) or (indent := code.indent(body[0])) is None:
        return None
    if is_docstring(body[0]):
        end = end_of(body[:1])
        return _Gap(code.offset(end), indent, code.step, code.line(end - 1))
    return _Gap(code.offset(body[0].lineno), indent, code.step, code.head(site))
