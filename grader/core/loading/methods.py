"""Keeping a syntax error in its method, so that the rest of the class works."""

import ast
import re
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise
from textwrap import dedent
from typing import NamedTuple

from grader.core.loading.parsing import STARTS_A_STATEMENT, Parser, blocks, broken_at

_MARK = "This method has a syntax error."
_CLASS = re.compile(r"class\b")
_ENDS_A_CLASS = re.compile(r"@|(?:async|def|class)\b|\w.*:\s*(?:#.*)?$")
_DEFINITION = re.compile(r"([ \t]+)(?:@|(?:async\s+)?def\b)")
_TAKES_SELF = re.compile(r"\s*def\s+\w+\((?:self|cls)\b")
# The keyword itself may be what is missing or misspelt.
_NAME = re.compile(r"\s*(?:async\s+)?(?:def\s+|(?:[dD]\w*\s+)?(?=\w+\(self\b.*\):))([^\W\d]\w*)")
_LOST_ITS_INDENT = re.compile("indent|outside function")


class BrokenMethod(NamedTuple):
    name: str
    span: range
    """The indices of its lines, without its decorators."""
    indent: str
    line: int
    message: str

    @property
    def replacement(self) -> str:
        """What it raises is no Exception, so that it cannot pass for one that was asked for."""
        error = f"BaseException({_MARK!r}, {self.message!r})"
        return f"{self.indent}def {self.name}(*_, **__): raise {error}"


def syntax_message(error: BaseException) -> str | None:
    """What Python said of the method, if the error comes from a call to a broken one."""
    match error.args if type(error) is BaseException else ():
        case (str(mark), str(message)) if mark == _MARK:
            return message
    return None


def broken_methods(text: str, rejected: Collection[int], *, is_cell: bool) -> list[BrokenMethod]:
    """Those of each class that holds one of the `rejected` lines."""
    lines = dedent(text).split("\n")
    classes = (_extent(lines, at) for at, line in enumerate(lines) if _CLASS.match(line))
    faulty = (one for one in classes if any(line - 1 in one for line in rejected))
    return [method for one in faulty for method in _broken_in(lines, one, is_cell)]


def with_replaced(text: str, methods: Sequence[BrokenMethod]) -> str:
    """Each replacement stands on the line of the error, and no other line moves."""
    lines = dedent(text).split("\n")
    for method in methods:
        for at in method.span:
            lines[at] = method.replacement if at == method.line - 1 else ""
    return "\n".join(lines)


def _extent(lines: list[str], top: int) -> range:
    """An unindented line that has further methods below it is a slip, and ends no class."""
    end = None
    for at in range(top + 1, len(lines)):
        if STARTS_A_STATEMENT.match(lines[at]):
            end = end or at
            if _ENDS_A_CLASS.match(lines[at]) and not _TAKES_SELF.match(lines[at]):
                break
        elif _TAKES_SELF.match(lines[at]):
            end = None
    return range(top, end or len(lines))


def _broken_in(lines: list[str], extent: range, is_cell: bool) -> list[BrokenMethod]:
    """There are none if the class has an error that belongs to no method."""
    first = next(filter(None, (_DEFINITION.match(lines[at]) for at in extent)), None)
    if not first:
        return []
    indent = first[1]

    def parse(start: int, end: int) -> list[ast.stmt]:
        text = "\n".join([f"class _:\n{indent}pass", *lines[start:end], f"{indent}pass"])
        body = Parser().parse_whole(text, with_magics=is_cell)
        try:
            compile(ast.Module(body, []), "<method>", "exec", dont_inherit=True)
        except RecursionError:
            raise SyntaxError("the code is nested too deeply") from None
        return body

    found: dict[int, BrokenMethod] = {}
    above: tuple[str, int] | None = None
    for start, end, result in blocks(_edges(lines, extent, indent), parse):
        if start not in extent:
            break
        head = next((at for at in range(start, end) if not _is_decorator(lines[at])), start)
        named = _NAME.match(lines[head])
        if not isinstance(result, SyntaxError):
            above = (named[1], head) if named else None
            continue
        error = broken_at(result, "", start - 2)
        if named:
            above = named[1], head
        elif not (above and (above[1] in found or _LOST_ITS_INDENT.search(error.message))):
            return []
        name, head = above
        line = max(error.line, head + 1)
        if line > end:
            # Python notices only below the method that a line has left the class.
            written = [at for at in range(head, end) if lines[at].strip()]
            line = (
                next((at for at in written if STARTS_A_STATEMENT.match(lines[at])), written[-1]) + 1
            )
        method = found.get(head) or BrokenMethod(name, range(0), indent, line, error.message)
        found[head] = method._replace(span=range(head, end))
    return list(found.values())


def _edges(lines: list[str], extent: range, indent: str) -> list[int]:
    """Where each member starts. Further edges serve a string that holds unindented lines."""
    width = len(indent.expandtabs(4))

    def starts() -> Iterator[int]:
        for at in extent[1:]:
            line = lines[at].expandtabs(4)
            depth = len(line) - len(line.lstrip())
            is_misplaced = depth < 2 * width and _TAKES_SELF.match(line)
            if is_misplaced or (depth == width and STARTS_A_STATEMENT.match(line, depth)):
                yield at

    pairs = pairwise([extent.start, *starts()])
    members = [at for before, at in pairs if not _is_decorator(lines[before])]
    below = (at for at in range(extent.stop, len(lines)) if STARTS_A_STATEMENT.match(lines[at]))
    return [*members, *below, len(lines)]


def _is_decorator(line: str) -> bool:
    return line.lstrip().startswith("@")
