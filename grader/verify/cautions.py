"""What may be a slip of the author's, and may as well be meant."""

import ast
import re
from collections.abc import Iterator

from grader.core.loading.parsing import Parser
from grader.core.model.program import short_name
from grader.course.assignment import Assignment
from grader.course.notebook.starter import ANSWER_LABEL
from grader.course.packages import installed


def cautions(assignment: Assignment) -> list[str]:
    return [
        *_unmarked_answers(assignment),
        *_unmarked_helpers(assignment),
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
    starters = {path: one.script for path, one in assignment.starters.items()}
    told = "\n".join([assignment.course.statement(assignment.name), *starters.values()])
    solved = "\n".join(one.text for one in assignment.reference.sources)
    graded = {short_name(one.name) for one in assignment.checks}
    for path, text in starters.items() if assignment.notebooks or assignment.marked else ():
        for node in Parser().parse(text, is_cell=True):
            if isinstance(node, ast.FunctionDef | ast.ClassDef) and node.name not in graded:
                mentions = re.compile(rf"\b{node.name}\b").findall
                if len(mentions(told)) == 1 < len(mentions(solved)):
                    yield f"Students get {node.name} in {path}, which only your solution uses."


def _unknown_packages(assignment: Assignment) -> Iterator[str]:
    imported = assignment.unnamed_imports
    if lacking := sorted({*imported} - {*installed(imported)}):
        yield (
            f"The handout imports {', '.join(lacking)}, which requirements.txt lacks. Install "
            "each here, and it is added."
        )
