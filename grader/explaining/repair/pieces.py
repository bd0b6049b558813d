"""What the search may borrow from the reference and the alternatives, with variables left open."""

import ast
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from copy import deepcopy
from functools import lru_cache
from itertools import islice, product
from typing import Any, NamedTuple

from grader.explaining.repair.snippet import (
    ATOM,
    Scope,
    Site,
    Snippet,
    binding,
    is_docstring,
    is_test,
    need,
    tokens,
    variable,
)

HOLE = "__hole__"
_SLOT = re.compile(r"__slot(\d+)__")
_LONGEST = 32
_MOST_MAPPINGS = 12
Phrase = tuple[str, str, str]


class Piece(NamedTuple):
    role: str
    """It is `value`, `test`, `result`, `statement`, or `wrapper` for a value around a `HOLE`."""
    text: str
    binds: int
    hole_needs: int
    slots: tuple[tuple[str, int | None], ...]
    """Each variable's name in the solution, and its position if it is a parameter."""
    function: str


class Pieces(NamedTuple):
    pieces: tuple[Piece, ...]
    constants: tuple[str, ...]
    callees: tuple[str, ...]
    attributes: tuple[str, ...]
    keywords: tuple[str, ...]
    phrases: frozenset[Phrase]
    """Each run of three tokens. An edit that brings the code closer to these is tried sooner."""


class Borrowed(NamedTuple):
    """A piece in the student's own variables."""

    text: str
    piece: Piece
    doubt: float
    """It grows with each variable that had to be guessed."""
    words: frozenset[tuple[str, int]]


def pieces_of(solutions: Iterable[str], names: Sequence[str], others: Sequence[str]) -> Pieces:
    """Take apart what each solution runs for `names`. The `others` are graded on their own."""
    pieces: list[Piece] = []
    found: dict[str, list[str]] = {"constant": [], "callee": [], "attribute": [], "keyword": []}
    known: set[Phrase] = set()
    for text in solutions:
        with suppress(SyntaxError):
            snippet = _parsed(text)
            for site in _reached(snippet, names, others):
                pieces += _pieces(site)
                head = snippet.between(site.head.start, site.head.stop)
                known.update(phrases(head, site.scope))
                for role, word in _words(site):
                    found[role].append(word)
    constants, callees, attributes, keywords = (tuple(dict.fromkeys(v)) for v in found.values())
    distinct = tuple(dict.fromkeys(pieces))
    return Pieces(distinct, constants, callees, attributes, keywords, frozenset(known))


def own_pieces(text: str) -> Iterator[Piece]:
    """The student's short statements and values, as they are."""
    code = Snippet(text)
    for site in code.sites:
        parts: list[tuple[str, ast.stmt | ast.expr, int]] = [
            ("value", one, binding(one))
            for one, _ in site.expressions
            if isinstance(one, ast.Subscript | ast.Call | ast.BinOp)
        ]
        if isinstance(site.node, ast.Assign | ast.AugAssign | ast.Expr):
            parts.append(("statement", site.node, ATOM))
        for role, node, binds in () if is_docstring(site.node) else parts:
            if node.lineno == node.end_lineno and len(tokens(code.source(node))) <= _LONGEST:
                yield Piece(role, code.source(node), binds, ATOM, (), site.scope.name)


def borrowed(pieces: Iterable[Piece], scope: Scope) -> list[Borrowed]:
    best: dict[tuple[str, str], Borrowed] = {}
    for piece in pieces:
        choices = [_choices(piece, slot, scope) for slot in piece.slots]
        distinct = (one for one in product(*choices) if len({name for name, _ in one}) == len(one))
        for mapping in islice(distinct, _MOST_MAPPINGS):
            text, doubt = piece.text, sum(doubt for _, doubt in mapping)
            for at, (name, _) in enumerate(mapping):
                text = text.replace(f"__slot{at}__", name)
            if (key := (piece.role, text)) not in best or doubt < best[key].doubt:
                best[key] = Borrowed(text, piece, doubt, words(text))
    return list(best.values())


@lru_cache(4096)
def words(text: str) -> frozenset[tuple[str, int]]:
    """The tokens, numbered so that a set keeps those that repeat."""
    counts = Counter(token for token in tokens(text) if token not in "()],.")
    return frozenset((token, n) for token, count in counts.items() for n in range(count))


def phrases(text: str, scope: Scope) -> list[Phrase]:
    """A parameter goes by its position, and all other variables are alike."""
    names = _aliases(scope)
    plain = ["^", *(names.get(token, token) for token in tokens(text)), "$"]
    return list(zip(plain, plain[1:], plain[2:], strict=False))


@lru_cache(64)
def _aliases(scope: Scope) -> dict[str, str]:
    local = {name.removeprefix("self."): "_" for name in scope.variables}
    return local | {name: f"_{at}" for at, name in enumerate(scope.parameters)}


@lru_cache(16)
def _parsed(text: str) -> Snippet:
    return Snippet(f"{text}\n")


def _choices(piece: Piece, slot: tuple[str, int | None], scope: Scope) -> list[tuple[str, float]]:
    name, position = slot
    is_same = piece.function == scope.name
    if is_same and position is not None and position < len(scope.parameters):
        return [(scope.parameters[position], 0)]
    if name in scope.variables:
        return [(name, 0)]
    if len(piece.slots) > 4 or (not is_same and len(piece.slots) > 2):
        return []
    own = (one for one in scope.variables if not (is_same and one in scope.parameters))
    return [(one, 0.4 if is_same else 0.8) for one in own]


def _reached(snippet: Snippet, names: Sequence[str], others: Sequence[str]) -> list[Site]:
    """A script has no names, and all of the file belongs to it."""
    defined = {getattr(node, "name", ""): node for node in snippet.tree.body}
    wanted = [name for name in names if name in defined]
    for name in wanted:
        used = [one.id for one in ast.walk(defined[name]) if isinstance(one, ast.Name)]
        wanted += [one for one in dict.fromkeys(used) if one in defined.keys() - {*wanted, *others}]
    spans = [range(defined[one].lineno, (defined[one].end_lineno or 0) + 1) for one in wanted]
    return [
        site
        for site in snippet.sites
        if not is_docstring(site.node)
        and (not names or any(site.node.lineno in span for span in spans))
    ]


def _words(site: Site) -> Iterator[tuple[str, str]]:
    for node, _ in site.expressions:
        if isinstance(node, ast.Constant):
            yield "constant", ast.unparse(node)
        elif isinstance(node, ast.Attribute) and not variable(node):
            yield "attribute", node.attr
        elif isinstance(node, ast.Call):
            if re.fullmatch(r"(np\.|math\.)?[\w.]+", callee := ast.unparse(node.func)):
                is_method = callee.partition(".")[0] in (*site.scope.variables, "self")
                yield from [("callee", callee)] * (not is_method)
            yield from (("keyword", ast.unparse(one)) for one in node.keywords)


def _pieces(site: Site) -> Iterator[Piece]:
    node, scope = site.node, site.scope
    is_guard = isinstance(node, ast.If) and len(node.body) <= 2 and not node.orelse
    # A function of one statement is the whole solution, and so only its parts are lent.
    is_whole = not any(site.ancestors) and all(
        one is node or is_docstring(one) for one in site.block
    )
    is_simple = isinstance(node, ast.Assign | ast.AugAssign | ast.Expr | ast.Return | ast.Raise)
    if (is_guard or is_simple) and not (is_whole and isinstance(node, ast.Return)):
        yield from _piece("statement", node, scope)
    for value, parent in site.expressions:
        is_callee = getattr(parent, "func", None) is value
        if is_callee or isinstance(getattr(value, "ctx", None), ast.Store):
            continue
        if isinstance(parent, ast.Return) and not is_whole:
            yield from _piece("result", value, scope)
        if is_test(value, parent) or isinstance(value, ast.Compare):
            yield from _piece("test", value, scope)
        if not isinstance(value, ast.Name | ast.Constant):
            yield from _piece("value", value, scope)
        for inner, owner in _operands(value):
            yield from _piece("wrapper", value, scope, inner, need(inner, owner))


def _operands(node: ast.expr) -> list[tuple[ast.expr, ast.AST]]:
    match node:
        case ast.BinOp():
            return [(node.left, node), (node.right, node)]
        case ast.Compare():
            return [(node.left, node)]
        case ast.Call(func=ast.Attribute(value=base)) if getattr(base, "id", "") != "np":
            return [(base, node.func), *((one, node) for one in node.args[:1])]
        case ast.Call():
            return [(one, node) for one in node.args[:2]]
        case ast.Subscript():
            return [(node.value, node)]
    return []


def _piece(
    role: str, node: ast.AST, scope: Scope, hole: ast.expr | None = None, hole_needs: int = ATOM
) -> Iterator[Piece]:
    opener = _Opener(scope, node)
    copy = deepcopy(node, {id(hole): ast.Name(HOLE)} if hole else {})
    text = ast.unparse(opener.visit(copy))
    if len(tokens(_SLOT.sub("x", text))) <= _LONGEST:
        position = {name: at for at, name in enumerate(scope.parameters)}
        slots = tuple((name, position.get(name)) for name in opener.names)
        binds = binding(node) if isinstance(node, ast.expr) else ATOM
        yield Piece(role, text, binds, hole_needs, slots, scope.name)


class _Opener(ast.NodeTransformer):
    """It puts a numbered slot in place of each variable, except a comprehension's own."""

    def __init__(self, scope: Scope, root: ast.AST) -> None:
        self.names: list[str] = []
        loops = (one.target for one in ast.walk(root) if isinstance(one, ast.comprehension))
        inner = {variable(one) for target in loops for one in ast.walk(target)}
        self._open = set(scope.variables) - inner

    def visit(self, node: ast.AST) -> Any:
        if (name := variable(node)) is None or name not in self._open:
            return self.generic_visit(node)
        self.names += [name] * (name not in self.names)
        return ast.Name(f"__slot{self.names.index(name)}__")
