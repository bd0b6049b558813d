"""What looks like a solution and has no marker. The author must cut it, or say that it is given."""

import ast
import re
from collections.abc import Collection, Iterator
from importlib.util import decode_source

from grader.core.loading.parsing import Parser
from grader.core.model.program import short_name
from grader.course.assignment import Assignment
from grader.course.notebook.starter import GIVEN_TEXT, unmarked_label
from grader.course.reference import python_of
from grader.course.stubs import says_given

_CUT_IT = "Put it between ### BEGIN SOLUTION and ### END SOLUTION"
_WORK = r"(?:code|solution|answer)"
# In lower case, such words mark only if they name the work, unlike "Start the timer".
_EDGE = r"\s*#.*(?<![A-Za-z])(?:{0}|(?i:{0}[ _](?:of |your |my )*{1}|{1}[ _]{0}))(?![A-Za-z])"
_OPENING = re.compile(_EDGE.format("(?:START|BEGIN)S?", _WORK) + r"|\s*#.*YOUR CODE HERE")
_CLOSING = re.compile(_EDGE.format("ENDS?", _WORK))
_NO_WORK = re.compile(r"\s*(?:(?:.*= *|return *)?(?:None|\.\.\.|)|pass|raise NotImpl.*)\s*(?:#.*)?")


def unmarked_solutions(assignment: Assignment) -> list[str]:
    return [*_answers(assignment), *_helpers(assignment), *_between_comments(assignment)]


def _answers(assignment: Assignment) -> Iterator[str]:
    for name, notebook in assignment.notebooks.items():
        for cell in notebook.cells:
            if (label := unmarked_label(cell)) and re.search(r"\w", cell.text[label.end() :]):
                yield (
                    f"Students would get the answer in {name}, cell {cell.number}. {_CUT_IT}, "
                    f"or add {GIVEN_TEXT} to the cell."
                )


def _helpers(assignment: Assignment) -> Iterator[str]:
    """A helper that is meant for students is used or named somewhere in what they get."""
    if not (assignment.notebooks or assignment.marked):
        return
    starters = {path: _nodes(one.script) for path, one in assignment.starters.items()}
    given = [node for nodes in starters.values() for node in nodes]
    solved = [node for one in assignment.reference.sources for node in _nodes(python_of(one))]
    cells = (cell for one in assignment.notebooks.values() for cell in one.cells)
    prose = (cell.text for cell in cells if not (cell.is_code or cell.cut))
    graded = {short_name(one.name) for one in assignment.checks}
    tasks = (ast.unparse(node) for node in given if getattr(node, "name", None) in graded)
    told = "\n".join([assignment.course.statement(assignment.name), *prose, *tasks])
    unoffered = _used(solved) - _used(given) - graded - set(re.findall(r"\w+", told))
    # One whose body was cut gives nothing away.
    whole = set(map(ast.dump, solved))
    for path, nodes in starters.items():
        lines, notebook = assignment.starters[path].script.split("\n"), f"{path[:-3]}.ipynb"
        file = notebook if notebook in assignment.notebooks else path
        for node in (one for one in nodes if isinstance(one, ast.FunctionDef | ast.ClassDef)):
            first = min(one.lineno for one in (node, *node.decorator_list))
            is_given = any(map(says_given, lines[first - 1 : node.lineno]))
            if node.name in unoffered and ast.dump(node) in whole and not is_given:
                yield (
                    f"Students would get {node.name} in {file}, which only your solution uses. "
                    f"{_CUT_IT}, or end its first line with # given."
                )


def _nodes(code: str) -> list[ast.stmt]:
    return [node for node in Parser().parse(code, is_cell=True) if isinstance(node, ast.stmt)]


def _used(nodes: list[ast.stmt]) -> set[str]:
    """Return the names and attributes in the code, but for each definition's own name."""
    return {
        name
        for node in nodes
        for part in ast.walk(node)
        if (name := getattr(part, "id", None) or getattr(part, "attr", None))
        if name != getattr(node, "name", None)
    }


def _between_comments(assignment: Assignment) -> Iterator[str]:
    for place, code, cut in _handed_out(assignment):
        for marker in _around_work(code, cut):
            yield (
                f"Students would get the code below '{marker}' in {place}. {_CUT_IT} in the "
                f"reference, or end that comment with # given."
            )


def _handed_out(assignment: Assignment) -> Iterator[tuple[str, str, Collection[int]]]:
    """Yield each place and the author's code there, with the numbers of the lines that are cut."""
    for name, notebook in assignment.notebooks.items():
        for cell in (one for one in notebook.cells if one.is_code):
            code, cut = (cell.cut.solution, cell.cut.lines) if cell.cut else (cell.text, ())
            yield f"{name}, cell {cell.number}", code, cut
    for name, module in assignment.marked.items():
        yield name, module.solution, module.lines
    for path, data in assignment.reference.only_code().given:
        yield f"given/{path}", decode_source(data), ()


def _around_work(code: str, cut: Collection[int]) -> Iterator[str]:
    """Yield each opening comment that has code, and no cut, between it and a closing one."""
    marker, has_work = "", False
    for number, line in enumerate(code.split("\n"), 1):
        if number in cut or (_OPENING.match(line) and says_given(line)):
            marker = ""
        elif _CLOSING.match(line):
            yield from [marker] * bool(marker and has_work)
            marker = ""
        elif _OPENING.match(line):
            marker, has_work = line.strip("#*=- \t"), False
        else:
            has_work |= not _NO_WORK.fullmatch(line)
