"""The parts of a handout's README that depend on what the assignment has."""

from grader.core.checks.variable import Variable
from grader.core.suites.check import ImportedTest
from grader.course.answer_key import AnswerKey
from grader.course.assignment import Assignment
from grader.course.notebook.claims import checked_by

_OURS = "Grading uses its own copies of the modules that you were given, so do not change those."
_HIDDEN = "Grading also runs hidden cases, so follow the statement and not just the examples."
_FORM = "Only grading tells whether a variable has the right value, unless the check shows it."


def instructions(key: AnswerKey) -> str:
    assignment = key.assignment
    lines = (_where(assignment), _in_notebooks(assignment), _OURS * bool(key.outline.given))
    return "\n".join(filter(None, lines))


def beyond_the_examples(key: AnswerKey) -> str:
    """Say what grading does that the self-check does not."""
    has_hidden = any(
        one.groups or (isinstance(one.check, ImportedTest) and one.check.is_hidden)
        for one in key.checks
    )
    has_secret = any(isinstance(one.check, Variable) and one.check.is_secret for one in key.checks)
    return f"\n{_HIDDEN}" * has_hidden + f"\n{_FORM}" * has_secret


def _where(assignment: Assignment) -> str:
    if assignment.starter_notebooks and not assignment.reference.is_tree:
        files = f"`{assignment.name}.py` **or** in `{assignment.name}.ipynb`"
        return f"Write your answers in {files}, and hand in that one file."
    worked = (path for path, one in assignment.starters.items() if one.script.strip())
    paths = ", ".join(f"`{path}`" for path in worked if not path.endswith("__init__.py"))
    if len(assignment.starters) > 1:
        return f"Write your answers in {paths}. Hand in a zip of this folder."
    return f"Write your answers in {paths}, and hand in that file."


def _in_notebooks(assignment: Assignment) -> str:
    notebooks = assignment.starter_notebooks.values()
    if not notebooks:
        return ""
    has_own = any(checked_by(cell) for one in notebooks for cell in one.cells)
    each = "a `check(...)` cell under an answer checks it, and " * has_own
    return f"In a notebook, {each}the last cell checks all that you have saved."
