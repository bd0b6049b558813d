"""The files of a handout."""

from collections.abc import Iterator
from pathlib import Path
from string import Template

from grader.course.assignment import Assignment
from grader.course.key import Key
from grader.sandbox.process import PACKAGE
from grader.selfcheck.answers import ANSWERS, publish

ENGINE = "selfcheck/grader"
# The engine's student side, which needs only Python and numpy.
_STUDENT_SIDE = (
    *("__init__.py", "errors.py", "text.py", "authoring/*.py", "model/*.py", "selfcheck/*.py"),
    *("source/*.py", "values/*.py", "judge/*.py", "sandbox/*.py", "sandbox/inside/*.py"),
)
_BATCH_ONLY = (
    *("follow_through", "judge", "oracle", "pictures", "results"),
    *("choice", "escapes", "macos", "probe", "readable", "usage"),
)
_TEMPLATES = Path(__file__).parent / "template"


def starter_files(assignment: Assignment) -> dict[str, bytes]:
    name, starter = assignment.name, assignment.starter
    notebook = starter.notebook(assignment.course.statement(name))
    return {f"{name}.py": starter.script.encode(), f"{name}.ipynb": notebook.encode()}


def handout_files(key: Key) -> dict[str, bytes]:
    """By path in the handout."""
    assignment = key.assignment
    name, course = assignment.name, assignment.course

    def filled(template: str) -> bytes:
        text = Template((_TEMPLATES / template).read_text("utf-8"))
        packages = "\n".join(course.requirements)
        return text.substitute(
            name=name, statement=course.statement(name), packages=packages
        ).encode()

    return {
        **dict(assignment.data),
        **starter_files(assignment),
        "README.md": filled("README.md"),
        "requirements.txt": filled("requirements.txt"),
        "check.py": filled("check.py"),
        f"test_{name}.py": filled("test.py"),
        "selfcheck/exercises.py": assignment.sources[assignment.folder / "exercises.py"].encode(),
        f"selfcheck/{ANSWERS}": publish(name, key.sheets, assignment.starter.stubs),
        **dict(_engine()),
    }


def _engine() -> Iterator[tuple[str, bytes]]:
    for file in sorted(file for pattern in _STUDENT_SIDE for file in PACKAGE.glob(pattern)):
        if file.stem not in _BATCH_ONLY:
            yield f"{ENGINE}/{file.relative_to(PACKAGE).as_posix()}", file.read_bytes()
