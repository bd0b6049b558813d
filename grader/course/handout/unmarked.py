"""Code that students get although comments around it say that it is somebody's own work."""

import re
from collections.abc import Collection, Iterator
from importlib.util import decode_source

from grader.course.assignment import Assignment

_WORK = r"(?:code|solution|answer)"
# In lower case, such words mark only if they name the work, unlike "Start the timer".
_EDGE = r"\s*#.*(?<![A-Za-z])(?:{0}|(?i:{0}[ _](?:of |your |my )*{1}|{1}[ _]{0}))(?![A-Za-z])"
_OPENING = re.compile(_EDGE.format("(?:START|BEGIN)S?", _WORK) + r"|\s*#.*YOUR CODE HERE")
_CLOSING = re.compile(_EDGE.format("ENDS?", _WORK))
_NO_WORK = re.compile(r"\s*(?:(?:.*= *|return *)?(?:None|\.\.\.|)|pass|raise NotImpl.*)\s*(?:#.*)?")


def stray_markers(assignment: Assignment) -> Iterator[str]:
    for place, code, cut in _handed_out(assignment):
        for marker in _around_work(code, cut):
            yield (
                f"Students get the code below '{marker}' in {place}. Nothing is cut there: if it "
                "is a solution, put it between ### BEGIN SOLUTION and ### END SOLUTION in the "
                "reference."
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
        if number in cut:
            marker = ""
        elif _CLOSING.match(line):
            yield from [marker] * bool(marker and has_work)
            marker = ""
        elif _OPENING.match(line):
            marker, has_work = line.strip("#*=- \t"), False
        else:
            has_work |= not _NO_WORK.fullmatch(line)
