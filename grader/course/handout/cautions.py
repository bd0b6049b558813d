"""What may be a slip of the author's, and may as well be meant."""

import ast
import re
from collections.abc import Iterator

from grader.core.loading.parsing import Parser
from grader.core.model.program import short_name
from grader.course.assignment import Assignment
from grader.course.handout.stray_markers import stray_markers
from grader.course.notebook.starter import ANSWER_LABEL
from grader.course.packages import installed
from grader.course.reference import python_of


def cautions(assignment: Assignment) -> list[str]:
    return [
        *_unmarked_answers(assignment),
        *_unmarked_helpers(assignment),
        *stray_markers(assignment),
        *_unknown_packages(assignment),
    ]


def _unmarked_answers(assignment: Assignment) -> Iterator[str]:
    for name, notebook in assignment.notebooks.items():
        for cell in (one for one in notebook.cells if not (one.is_code or one.cut)):
            label = ANSWER_LABEL.search(cell.text)
            if label and re.search(r"\w", cell.text[label.end() :]):
                yield f"Students get the answer in {name}, cell {cell.number}, which has no marker."


def _unmarked_helpers(assignment: Assignment) -> Iterator[str]:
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
        for node in (one for one in nodes if ast.dump(one) in whole):
            if isinstance(node, ast.FunctionDef | ast.ClassDef) and node.name in unoffered:
                yield f"Students get {node.name} in {path}, which only your solution uses."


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


def _unknown_packages(assignment: Assignment) -> Iterator[str]:
    imported = assignment.unnamed_imports
    if lacking := sorted({*imported} - {*installed(imported)}):
        yield (
            f"The handout imports {', '.join(lacking)}, which requirements.txt lacks. Install "
            "each here, and it is added."
        )
