"""Whether edited code is still the student's. Pasting in a solution locates nothing."""

import ast
from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from grader.explaining.repair.snippet import (
    DEFINITIONS,
    JUMPS,
    LOOPS,
    Site,
    Snippet,
    is_docstring,
    tokens,
)

_LEAST_KEPT, _LEAST_OWN = 0.5, 0.45
_CHANGING = {"append", "extend", "insert", "remove", "pop", "sort", "reverse", "add", "update"}


class Use(NamedTuple):
    share: float
    """How much of what the student wrote has a part in the result. A step towards a repair raises
    it, and a short cut that is right by luck lowers it."""
    unused: int
    idle: set[str]
    """So many statements, and these variables, have no part in it."""


class _Effect(NamedTuple):
    """What the head of a statement does."""

    names: frozenset[str]
    changes: frozenset[str]
    """These are the names that it sets or changes in place."""
    always_matters: bool
    """That is so for a jump, and for a call whose effect is unknown."""
    words: tuple[str, ...]

    def matters(self, needed: set[str]) -> bool:
        return self.always_matters or not needed.isdisjoint(self.changes)


_effects: dict[tuple[str, type], _Effect] = {}
"""Most statements are the same in most versions."""


def changed_lines(old: str, new: str) -> int:
    """How many are removed or how many are added, whichever is more."""
    if old is new:
        return 0
    removed, added = old.split("\n"), 0
    for line in new.split("\n"):
        if line in removed:
            removed.remove(line)
        elif line.strip():
            added += 1
    return max(added, sum(1 for line in removed if line.strip()))


def is_attempt(code: Snippet) -> bool:
    """A lone `return`, or a fixed array in answer to any input, has no line to be at fault."""
    return any(
        isinstance(one, ast.Name) and not (one.id == "np" and site.scope.parameters)
        for site in _statements(code)
        for one, _ in site.expressions
    )


def keeps_most(old: Snippet, new: Snippet, ran: Collection[int]) -> bool:
    """In each function, what no case reaches or no result needs counts as removed."""
    live = _live(new, ran)
    if _run_once(new.sites) > _run_once(old.sites):
        return False
    for name in {site.scope.name for site in old.sites}:
        before, edited, after = (
            _words(code, [site for site in sites if site.scope.name == name])
            for code, sites in ((old, _statements(old)), (new, _statements(new)), (new, live))
        )
        least = max(_LEAST_KEPT * before.total(), _LEAST_OWN * after.total())
        if before != edited and (before & after).total() < least:
            return False
    return True


def use_of(old: Snippet, new: Snippet, ran: Collection[int]) -> Use:
    live = _live(new, ran)
    before = _words(old, _statements(old))
    kept = (before & _words(new, live)).total() / max(before.total(), 1)
    named = {name for site in live for name in _effect_of(new, site).names}
    variables = {name for site in new.sites for name in site.scope.variables if "." not in name}
    return Use(kept - 0.25 * _run_once(live), len(_statements(new)) - len(live), variables - named)


def _statements(code: Snippet) -> list[Site]:
    sites = (site for site in code.sites if not is_docstring(site.node))
    return [site for site in sites if not isinstance(site.node, (*DEFINITIONS, ast.Pass))]


def _live(code: Snippet, ran: Collection[int]) -> list[Site]:
    """The statements that ran and that a result may depend on, in whatever order they come."""
    effects = {one: _effect_of(code, one) for one in _statements(code) if one.node.lineno in ran}
    # A function that returns nothing of its own is there to change its arguments.
    giving = {
        k.scope.name for k, v in effects.items() if isinstance(k.node, ast.Return) and v.names
    }
    # A statement that stands alone sets a constant for code elsewhere.
    needed = {"self", *(code.sites[0].scope.variables if len(code.sites) == 1 else ())}
    for site in code.sites:
        needed.update(site.scope.unbound)
        needed.update(site.node.names if isinstance(site.node, ast.Global) else ())
        needed.update(() if site.scope.name in giving else site.scope.parameters)
    live: set[Site] = set()
    while more := [one for one in effects.keys() - live if effects[one].matters(needed)]:
        # The heads around a statement decide whether it runs.
        live.update(one for site in more for one in (site, *site.ancestors))
        for effect in filter(None, map(effects.get, live)):
            needed |= effect.names
    return [site for site in effects if site in live]


def _effect_of(code: Snippet, site: Site) -> _Effect:
    node, head = site.node, code.between(site.head.start, site.head.stop)
    if (key := (head.strip(), type(node))) not in _effects:
        parts = [one for one, _ in site.expressions]
        changed = [one for one in parts if isinstance(getattr(one, "ctx", 0), ast.Store | ast.Del)]
        changed += [one for one in parts if getattr(one, "attr", "") in _CHANGING]
        # A second name for an object is a way to change it.
        source = getattr(node, "iter", None) or getattr(node, "value", None)
        changed += (
            [source]
            if changed and isinstance(source, ast.Name) and not isinstance(node, ast.AugAssign)
            else []
        )
        always = isinstance(node, JUMPS) or not (changed or hasattr(node, "body"))
        _effects[key] = _Effect(
            frozenset(one.id for one in parts if isinstance(one, ast.Name)),
            frozenset(map(_owner, changed)),
            always,
            tuple(one for one in tokens(head) if one not in "()[],:."),
        )
    return _effects[key]


def _owner(node: ast.expr) -> str:
    """It is `a` for `a`, `a[1]` and `a.b`."""
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return getattr(node, "id", "")


def _run_once(sites: list[Site]) -> int:
    """So many of them are loops that never come to a second round."""
    return sum(isinstance(one.node, LOOPS) and _always_leaves(one.node.body) for one in sites)


def _always_leaves(block: list[ast.stmt]) -> bool:
    if isinstance(last := block[-1], ast.If) and last.orelse:
        return _always_leaves(last.body) and _always_leaves(last.orelse)
    return any(isinstance(one, ast.Return | ast.Break) for one in block)


def _words(code: Snippet, sites: list[Site]) -> Counter[str]:
    return Counter(word for site in sites for word in _effect_of(code, site).words)
