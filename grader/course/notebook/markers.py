"""Cutting the solutions out of one cell's text, at the markers of nbgrader and otter."""

import ast
import re
import textwrap
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise

from grader.core.loading.names import DefinitionNode, writes
from grader.core.loading.parsing import Parser
from grader.core.reading.places import PLACEHOLDER

YOUR_CODE = "# YOUR CODE HERE"
_REGIONS = "SOLUTION|HIDDEN TESTS?|MARK SCHEME|PROMPT"
# nbgrader finds its markers anywhere in a line, and otter finds its own in any case.
_EDGE = re.compile(rf"\b(BEGIN|END) ({_REGIONS})\b(.*)")
_LOOSE_EDGE = re.compile(rf"(?:#|<!--)\s*(BEGIN|END)[ _]+({_REGIONS})\b(.*)", re.IGNORECASE)
_YOUR_CODE_EDGE = re.compile(r"\s*#[#* ]*(START|END) (?:OF YOUR CODE|CODE HERE)\b ?(?:[#*(]|$)")
_LABEL = r"(?i)[$*_ ]*(?:\\\w+|\{\w+\}|[{ ])*Your %s:[}$*_ ]*"
_YOUR_ANSWER, _YOUR_PART = re.compile(_LABEL % "answer"), re.compile(_LABEL % r"\w+")
_NO_PROMPT = re.compile(r"\bNO PROMPT\b", re.IGNORECASE)
_SOLUTION_LINE = re.compile(r"\s*#+\s*(?:SOLUTION\b.*|(?i:solution(?: no prompt)?)\s*)$")
_SOLUTION_TEXT = re.compile(r"\s*(?:\*\*|__|<strong>)SOLUTION\b:?(?:\*\*|__|</strong>)?:? *", re.I)
_SEED = re.compile(r"\s*#\s*SEED\s*$", re.IGNORECASE)
_AUTOTEST = re.compile(r"\s*#+\s*(?:HASHED )?AUTOTEST\b")
_ASSIGNED = re.compile(r"(\s*[\w.,\[\]'\" ]+?\s*[-+*/|&]?=)(?!=)")
_HEADER = re.compile(r"\s*(?:if|elif|while|for\b.*?\bin)\b")


class MarkerError(Exception):
    """Its arguments are the line and the cause."""


@dataclass(frozen=True)
class Region:
    kind: str
    """It is empty for lines outside any markers."""
    first: int
    """The number of its first line, which for a marked region is the marker's."""
    lines: list[str]
    words: str = ""
    """What follows the opening marker."""

    @property
    def body(self) -> list[str]:
        return self.lines[1:-1] if self.kind else self.lines


@dataclass(frozen=True)
class Cut:
    starter: str
    solution: str
    """The author's text without hidden tests, with each line where it was."""
    lines: frozenset[int] = frozenset()
    """The numbers of the lines of solution."""
    labels: tuple[str, ...] = ()
    """The names that follow a marker, as in `### BEGIN SOLUTION total`."""


def has_solution(code: str) -> bool:
    return any(one.kind == "SOLUTION" for one in regions(code, is_code=True))


def regions(text: str, *, is_code: bool = False) -> list[Region]:
    found = [Region("", 1, [])]
    lines = text.split("\n")
    comments = _comments_that_mark(lines) if is_code else {}
    for number, line in enumerate(lines, 1):
        current, edge = found[-1], _EDGE.search(line) or _LOOSE_EDGE.search(line)
        if number in comments and (not current.kind or current.first in comments):
            edge = _EDGE.search("END SOLUTION" if comments[number] == "END" else "BEGIN SOLUTION")
        if not edge:
            current.lines.append(line)
            continue
        kind = edge[2].upper().removesuffix("S")
        if edge[1].upper() == "BEGIN" and not current.kind:
            found.append(Region(kind, number, [line], edge[3]))
        elif edge[1].upper() == "END" and current.kind == kind:
            current.lines.append(line)
            found.append(Region("", number + 1, []))
        elif current.kind:
            raise MarkerError(number, f"the {current.kind} above it has not ended")
        else:
            raise MarkerError(number, f"this ends a {kind} that did not begin")
    if found[-1].kind:
        raise MarkerError(found[-1].first, f"this {found[-1].kind} never ends")
    return found


def _comments_that_mark(lines: list[str]) -> dict[int, str]:
    """Around the graders' own markers, a comment that shows where to write is for students."""
    edges = {n: one[1] for n, line in enumerate(lines, 1) if (one := _YOUR_CODE_EDGE.match(line))}
    for first, last in pairwise([*edges, len(lines) + 1]):
        between = lines[first:last]
        has_own = any(_SOLUTION_LINE.search(one) or _LOOSE_EDGE.search(one) for one in between)
        if edges.get(first) == "START" and has_own:
            del edges[first]
            if edges.get(last) == "END":
                del edges[last]
    return edges


def cut_code(text: str, graded: Collection[str], *, is_solution: bool = False) -> Cut:
    """A cell that `is_solution` and has no markers of its own is cut whole."""
    parts, code = regions(text, is_code=True), _Code(text, graded)
    solved = [one for one in parts if one.kind == "SOLUTION"]
    has_prompt = any(one.kind == "PROMPT" for one in parts)
    plain = {one.first + n for one in parts if not one.kind for n in range(len(one.lines))}
    for number in sorted(plain):
        code.cut_marked_line(number)
    for region in parts:
        span = range(region.first, region.first + len(region.lines))
        if region.kind == "SOLUTION":
            code.cut_block(span, is_silent=has_prompt or bool(_NO_PROMPT.search(region.words)))
        elif region.kind == "PROMPT":
            code.replace(span, region.body)
        elif region.kind:
            code.hide(span)
    if is_solution and not code.cut and not has_prompt:
        code.cut_block(range(1, len(code.lines) + 1), is_silent=False)
    code.cut_unmarked_definitions()
    return Cut(code.starter(), code.solution(), frozenset(code.cut), _labels(solved))


def cut_prose(text: str, *, is_solution: bool = False) -> Iterator[tuple[str, Cut | None]]:
    """The pieces of a text cell. A solution has a `Cut`, and what students get has none."""
    parts = [one for one in regions(text) if one.kind in ("", "SOLUTION", "PROMPT")]
    if is_solution and not any(one.kind == "SOLUTION" for one in parts):
        yield "", Cut(PLACEHOLDER, _SOLUTION_TEXT.sub("", text, count=1).strip())
        return
    for is_cut, run in groupby(parts, key=lambda one: one.kind == "SOLUTION"):
        several = list(run)
        lines = [line for one in several for line in one.body]
        if is_cut:
            yield "", Cut(PLACEHOLDER, "\n".join(lines).strip(), labels=_labels(several))
            continue
        # Older otter courses open a model answer with this word, and it runs to the cell's end.
        at = next((n for n, line in enumerate(lines) if _SOLUTION_TEXT.match(line)), len(lines))
        if label := next((n for n, one in enumerate(lines, 1) if _YOUR_ANSWER.fullmatch(one)), 0):
            # A question that ends in "Your answer:" keeps those words.
            at = min(at, label) if "".join(lines[label:]).strip() else at
        if given := "\n".join(lines[:at]).strip("\n"):
            yield given, None
        if lines[at:]:
            yield "", _labelled(lines[at:])


def _labelled(lines: list[str]) -> Cut:
    """A further label, such as "Your explanation:", asks for more and so stays in the place."""
    labels = [one for one in lines if _YOUR_PART.fullmatch(one)]
    place = "".join(f"\n\n{one}\n\n{PLACEHOLDER}" for one in labels)
    has_model = any(one.strip() for one in lines if one not in labels)
    model = _SOLUTION_TEXT.sub("", "\n".join(lines), count=1).strip()
    return Cut(PLACEHOLDER + place, model * has_model)


def _labels(solved: list[Region]) -> tuple[str, ...]:
    words = (_NO_PROMPT.sub("", one.words) for one in solved)
    return tuple(word for text in words for word in re.findall(r"\w[\w-]*", text))


class _Code:
    """Each of a cell's lines, and the lines that stand for it in the starter."""

    def __init__(self, text: str, graded: Collection[str]) -> None:
        self.lines, self._graded = text.split("\n"), graded
        self.cut: set[int] = set()
        self._hidden: set[int] = set()
        self._instead: dict[int, list[str]] = {}
        # The code under a cell magic such as `%%time` keeps its line numbers this way.
        plain = re.sub(r"\A(\s*)%%.*", r"\1", text)
        self._top = [
            one for one in Parser().parse(plain, is_cell=True) if isinstance(one, ast.stmt)
        ]
        self._all = [n for top in self._top for n in ast.walk(top) if isinstance(n, ast.stmt)]

    def starter(self) -> str:
        lines = enumerate(self.lines, 1)
        return "\n".join(new for n, line in lines for new in self._instead.get(n, [line])).strip(
            "\n"
        )

    def solution(self) -> str:
        return "\n".join("" if n in self._hidden else one for n, one in enumerate(self.lines, 1))

    def replace(self, span: range, lines: list[str]) -> None:
        self._instead |= {number: [] for number in span} | {span[0]: lines}

    def hide(self, span: range) -> None:
        self._hidden.update(span)
        self.replace(span, [])

    def cut_marked_line(self, number: int) -> None:
        line = self.lines[number - 1]
        if _AUTOTEST.match(line):
            self.hide(range(number, number + 1))
        elif seed := _SEED.search(line):
            # Students get the seed, since their values must be the reference's.
            self.replace(range(number, number + 1), [line[: seed.start()]])
        elif (mark := _SOLUTION_LINE.search(line)) and number not in self.cut:
            # A marker on a line of its own means all that follows it.
            if not line[: mark.start()].strip():
                self.cut_block(range(number, self._end_of_suite(number) + 1), is_silent=False)
                return
            span = self._statement_at(number)
            self.cut.update(span)
            first = self.lines[span[0] - 1].partition("#")[0].rstrip()
            self.replace(span, [] if _NO_PROMPT.search(mark[0]) else [_blanked(first)])

    def cut_block(self, span: range, *, is_silent: bool) -> None:
        self.cut.update(span)
        code = (one for n in span if (one := self.lines[n - 1]).strip()[:1] not in ("", "#"))
        indent = _indent(next(code, self.lines[span[0] - 1]))
        lines = [] if is_silent else [indent + one for one in self._stubs(span)]
        self.replace(span, lines)

    def cut_unmarked_definitions(self) -> None:
        """A graded function is never handed out whole, even if its markers were forgotten."""
        for node in self._top:
            is_graded = isinstance(node, DefinitionNode) and node.name in self._graded
            if is_graded and self.cut.isdisjoint(_span(node)):
                self.cut.update(_span(node))
                self.replace(_span(node), self._stub(node))

    def _stubs(self, span: range) -> list[str]:
        around = (one for one in self._all if one.lineno < span[0] <= (one.end_lineno or 0))
        if any(isinstance(one, ast.FunctionDef | ast.AsyncFunctionDef) for one in around):
            return [YOUR_CODE, "raise NotImplementedError()"]
        inside = [one for one in self._all if one.lineno in span]
        stubs = [
            line
            for one in self._top
            if one in inside and isinstance(one, DefinitionNode) and one.name in self._graded
            for line in self._stub(one)
        ]
        # A name that the solution changes, and does not make, must keep its value in the starter.
        made: dict[str, bool] = {}
        for one in self._top:
            if one in inside and not isinstance(one, DefinitionNode):
                names = [n for n in ast.walk(one) if isinstance(n, ast.Name)]
                read = {n.id for n in names if isinstance(n.ctx, ast.Load)}
                for name in sorted(writes(one, set()).intersection(self._graded)):
                    made.setdefault(name, name not in read and isinstance(one, ast.Assign))
        blanks = [f"{name} = ..." for name, is_made in made.items() if is_made]
        return [*stubs, *blanks] if stubs else [YOUR_CODE, *(blanks or ["..."])]

    def _stub(self, node: ast.stmt) -> list[str]:
        assert isinstance(node, DefinitionNode)
        has_docstring = ast.get_docstring(node) is not None
        if isinstance(node, ast.ClassDef):
            methods = [one for one in node.body if isinstance(one, ast.FunctionDef)]
            public = [one for one in methods if one.name[0] != "_" or one.name[1] == "_"]
            body = [line for one in public for line in self._stub(one)] or ["pass"]
        else:
            body = [YOUR_CODE, "raise NotImplementedError()"]
        bare = type(node)(**{**vars(node), "body": node.body[:has_docstring] or [ast.Pass()]})
        head = ast.unparse(bare).strip("\n").removesuffix("\n    pass")
        return [*head.split("\n"), *textwrap.indent("\n".join(body), "    ").split("\n")]

    def _statement_at(self, number: int) -> range:
        """A marker on a statement's first or last line means all of it, and elsewhere one line."""
        simple = (_span(one) for one in self._all if not hasattr(one, "body"))
        return next(
            (one for one in simple if number in (one[0], one[-1])), range(number, number + 1)
        )

    def _end_of_suite(self, number: int) -> int:
        indent = _indent(self.lines[number - 1])
        below = enumerate(self.lines[number:], number)
        ends = (n for n, line in below if line.strip() and not line.startswith(indent))
        return next(ends, len(self.lines))


def _blanked(line: str) -> str:
    if header := line.endswith(":") and _HEADER.match(line):
        return f"{header[0]} ...:"
    comma = "," * line.endswith(",") * (line.count("(") == line.count(")"))
    assigned = _ASSIGNED.match(line)
    return f"{assigned[1]} ...{comma}" if assigned else f"{_indent(line)}...{comma}"


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


def _span(node: ast.stmt) -> range:
    first = min(one.lineno for one in (node, *getattr(node, "decorator_list", ())))
    return range(first, (node.end_lineno or first) + 1)
