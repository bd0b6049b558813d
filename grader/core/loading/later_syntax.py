"""Whether a later Python would read code that this one rejects.

Each later construct is rewritten into one that 3.11 has, and then Python's own parser decides.
"""

import ast
import re
from functools import lru_cache

from grader.core.loading.methods import broken_methods, with_replaced
from grader.core.loading.parsing import Broken, Parser

_PARAMETERS = r"\[\s*\**\w(?:[^\[\]]|\[[^\[\]]*\])*\]"
_REWRITES = (
    (rf"(?m)^([ \t]*(?:async[ \t]+)?(?:def|class)[ \t]+\w+)[ \t]*{_PARAMETERS}", r"\1"),
    (rf"(?m)^([ \t]*)type[ \t]+(\w+)[ \t]*(?:{_PARAMETERS})?(?=[ \t]*=)", r"\1\2"),
    # `except ValueError, error` is Python 2, and never did what it says in Python 3.
    (r"(?m)^([ \t]*except\*?[ \t]+[\w.]+)(?:[ \t]*,[ \t]*(?:\w+\.)*[A-Z]\w*)+(?=[ \t]*:)", r"\1"),
    (r"(?m)^([ \t]*)lazy[ \t]+(?=(?:import|from)\b)", r"\1"),
    (r"([\[({])[ \t]*\*\*?(?=[^,\n]{1,200} for )", r"\1"),
)
_COMMENT_OR_QUOTE = r"""#[^\n]*|(?P<prefix>\b[A-Za-z]{1,2})?(?P<quote>'{3}|"{3}|'|")"""
_IN_CODE = re.compile(_COMMENT_OR_QUOTE)
_IN_FIELD = re.compile(rf"{_COMMENT_OR_QUOTE}|!=|[\[\](){{}}:!]")
_CONVERSION = re.compile(r"(?:![rsa]\s*)?")
_FORMATTED = ("f", "fr", "rf", "t", "tr", "rt")


def is_later_syntax(text: str, index: int) -> bool:
    """`index` counts from 0 to the line that was rejected."""
    broken = _broken_even_so(text)
    return broken is not None and 0 <= index <= text.count("\n") and index not in broken


@lru_cache(8)
def _broken_even_so(text: str) -> set[int] | None:
    """It returns the lines of the statements that stay broken, or None if nothing is later."""
    older = _without_formatted_strings(text)
    for pattern, replacement in _REWRITES:
        older = re.sub(pattern, lambda m, to=replacement: _as_tall(m.expand(to), m[0]), older)  # type: ignore[misc]
    if older == text:
        return None
    # A line that only the compiler rejects parses either way, and nothing here has mended it.
    return set(range(text.count("\n") + 1)) - _broken_lines(text) | _broken_lines(older)


def _broken_lines(text: str) -> set[int]:
    methods = broken_methods(text, [one.line for one in _broken(text)], is_cell=False)
    lines = {at for method in methods for at in method.span}
    text = with_replaced(text, methods)
    for node in _broken(text):
        start = text.count("\n", 0, max(text.find(node.text), 0))
        lines.update([node.line - 1], range(start, start + node.text.count("\n") + 1))
    return lines


def _broken(text: str) -> list[Broken]:
    return [node for node in Parser().parse(text, is_cell=False) if isinstance(node, Broken)]


def _as_tall(new: str, old: str) -> str:
    return new + "\\\n" * (old.count("\n") - new.count("\n"))


def _without_formatted_strings(text: str) -> str:
    """Each f-string or t-string that is well formed becomes an empty string."""
    parts, done, at = [], 0, 0
    while found := _IN_CODE.search(text, at):
        at = found.end()
        if not found["quote"]:
            continue
        try:
            at = _end_of_string(text, found)
        except (SyntaxError, ValueError, RecursionError):
            at = text.find("\n", at) + 1 or len(text)
            continue
        if _is_formatted(found):
            parts += [
                text[done : found.start()],
                _as_tall(' "" ', text[found.start() : at]).lstrip(),
            ]
            done = at
    return "".join(parts) + text[done:]


def _is_formatted(opening: re.Match[str]) -> bool:
    return (opening["prefix"] or "").lower() in _FORMATTED


def _end_of_string(text: str, opening: re.Match[str]) -> int:
    at, quote, has_fields = opening.end(), opening["quote"], _is_formatted(opening)
    while not text.startswith(quote, at):
        pair = text[at : at + 2]
        if not pair or (pair[0] == "\n" and len(quote) == 1):
            raise SyntaxError
        if (pair[0] == "\\" and pair[1:] not in "{}") or (has_fields and pair in ("{{", "}}")):
            at += 2
        elif has_fields and pair[0] == "}":
            raise SyntaxError
        else:
            at = _end_of_field(text, at + 1) if has_fields and pair[0] == "{" else at + 1
    return at + len(quote)


def _end_of_field(text: str, start: int) -> int:
    at, depth = start, 0
    while found := _IN_FIELD.search(text, at):
        if depth == 0 and found[0] in ("}", ":", "!"):
            expression = text[start : found.start()].rstrip().removesuffix("=")
            if not expression.strip():
                break
            ast.parse(f"({_without_formatted_strings(expression)}\n)", mode="eval")
            return _end_of_format(text, found.start())
        at = _end_of_string(text, found) if found["quote"] else found.end()
        depth += (found[0] in ("(", "[", "{")) - (found[0] in (")", "]", "}"))
    raise SyntaxError


def _end_of_format(text: str, at: int) -> int:
    at = _CONVERSION.match(text, at).end()  # type: ignore[union-attr]
    if text.startswith(":", at):
        while text[at : at + 1] not in ("}", "", "\n", '"', "'"):
            at = _end_of_field(text, at + 1) if text[at] == "{" else at + 1
    if not text.startswith("}", at):
        raise SyntaxError
    return at + 1
