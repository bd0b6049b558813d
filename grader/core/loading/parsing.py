"""Parsing a cell that may be partly broken. Python's own parser decides what is valid."""

import ast
import re
import textwrap
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise

from grader.core.loading.magics import as_python

STARTS_A_STATEMENT = re.compile(r"(?![\s#)\]}]|(?:else|elif|except|finally)\b|\.\.\.).")
_STARTS_A_DEFINITION = re.compile(r"@|(?:async|def|class)\b")
_UNFINISHED = re.compile("never closed|triple-quoted|unexpected EOF")
_MOST_JOINED = 200


@dataclass(frozen=True)
class Broken:
    """A top-level statement that does not parse."""

    text: str
    line: int
    message: str


class Parser:
    def __init__(self) -> None:
        self.guesses: set[str] = set()

    def parse(self, text: str, *, is_cell: bool) -> list[ast.stmt | Broken]:
        """The statements keep their own line numbers."""
        try:
            return [*self.parse_whole(text, with_magics=is_cell)]
        except SyntaxError:
            return [*self._salvage(textwrap.dedent(text).split("\n"), is_cell)]

    def _salvage(self, lines: list[str], is_cell: bool) -> Iterator[ast.stmt | Broken]:
        """Each unindented block is parsed alone, so that an open quote cannot swallow the rest."""
        starts = [n for n, line in enumerate(lines) if n == 0 or STARTS_A_STATEMENT.match(line)]
        edges = [0, *(b for a, b in pairwise(starts) if not lines[a].startswith("@")), len(lines)]

        def parse(start: int, end: int) -> list[ast.stmt]:
            # In a script's function, a line that starts with % or / is a slip and no magic.
            with_magics = is_cell or not _STARTS_A_DEFINITION.match(lines[start])
            return self.parse_whole("\n".join(lines[start:end]), with_magics=with_magics)

        for start, end, result in blocks(edges, parse):
            if isinstance(result, SyntaxError):
                yield broken_at(result, "\n".join(lines[start:end]), start)
            else:
                yield from (ast.increment_lineno(node, start) for node in result)

    def parse_whole(self, text: str, *, with_magics: bool) -> list[ast.stmt]:
        try:
            return _statements(text)
        except SyntaxError as error:
            if isinstance(error, IndentationError) and "\t" in text:
                with suppress(SyntaxError):
                    statements = self.parse_whole(text.expandtabs(4), with_magics=with_magics)
                    self.guesses.add("Tabs and spaces are mixed: a tab was read as 4 spaces.")
                    return statements
            if not with_magics:
                raise
        return _statements(as_python(text))


def blocks(
    edges: Sequence[int], parse: Callable[[int, int], list[ast.stmt]]
) -> Iterator[tuple[int, int, list[ast.stmt] | SyntaxError]]:
    """The start and the end of each block of lines, with its statements or its error."""
    at = 0
    while at < len(edges) - 1:
        start, errors = edges[at], []
        # A string or a bracket may hold unindented lines, so an unfinished block is extended.
        for end in range(at + 1, min(len(edges), at + _MOST_JOINED)):
            try:
                statements = parse(start, edges[end])
            except SyntaxError as error:
                errors.append(error)
                if _UNFINISHED.search(error.msg):
                    continue
            else:
                yield start, edges[end], statements
                at, errors = end, []
            break
        if errors:
            at += 1
            yield start, edges[at], errors[0]


def _statements(text: str) -> list[ast.stmt]:
    try:
        return ast.parse(text).body
    except (RecursionError, MemoryError):
        raise SyntaxError("the code is nested too deeply") from None
    except ValueError as error:
        raise SyntaxError(str(error)) from None


def broken_at(error: SyntaxError, text: str, start: int) -> Broken:
    message = re.sub(r"(?<=line )\d+", lambda number: str(int(number[0]) + start), error.msg)
    return Broken(text, start + (error.lineno or 1), message)
