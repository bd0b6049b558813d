"""The files of a handout."""

import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path
from string import Template

from grader.core.judging.prepared import PreparedCheck
from grader.core.runner.process import PACKAGE
from grader.core.selfcheck.handout import ANSWERS, publish
from grader.core.selfcheck.versions import Versions
from grader.core.suites.plan import PYTEST_SETTINGS
from grader.core.suites.published import publish_tests
from grader.course.answer_key import AnswerKey
from grader.course.assignment import Assignment
from grader.course.handout.attachments import attachments
from grader.course.handout.notebook import starter_notebook
from grader.course.handout.outputs import harmless
from grader.course.handout.readme import beyond_the_examples, instructions
from grader.course.packages import import_names, installed
from grader.course.suites.docstrings import PREFIX

ENGINE = "selfcheck/grader"
_TEMPLATES = Path(__file__).parent / "template"
_OPTIONAL = {
    "pytest": "Only to run the examples as tests.",
    "ipython": "Only for a notebook with commands such as %run.",
    "nbformat": "Only for a notebook from before 2015 (format 2 or 3).",
}


def starter_files(
    assignment: Assignment, checks: Sequence[PreparedCheck] | None = None
) -> dict[str, bytes]:
    """Return the files that students work in, by their paths in the handout.

    Without the expected values, no saved output can be known to be harmless.
    """
    files = {path: starter.script.encode() for path, starter in assignment.starters.items()}
    for path, own in assignment.starter_notebooks.items():
        kept = () if checks is None else harmless(own.cells, checks, assignment.reference)
        files[path] = starter_notebook(own, kept).encode()
    return files


def _requirements(assignment: Assignment, versions: Versions) -> Iterator[str]:
    """Each package is listed once, for the weightiest of its reasons."""
    yield from versions.requirements()
    listed = set(map(str.casefold, versions.packages))
    imported = [(name, "") for name in installed(assignment.unnamed_imports).values()]
    for name, why in (*imported, *_OPTIONAL.items()):
        if name.casefold() not in listed:
            listed.add(name.casefold())
            yield f"# {why}\n{name}" if why else name


def handout_files(key: AnswerKey) -> dict[str, bytes]:
    """Return the files by their paths in the handout."""
    assignment = key.assignment
    name, course = assignment.name, assignment.course
    modules = import_names(course.packages_of(name))
    versions = Versions.here(assignment.requirements, modules)

    def filled(template: str) -> bytes:
        text = Template((_TEMPLATES / template).read_text("utf-8"))
        return text.substitute(
            name=name,
            statement=course.statement(name),
            packages="\n".join(_requirements(assignment, versions)),
            versions=versions.summary,
            instructions=instructions(key),
            beyond=beyond_the_examples(key),
        ).encode()

    return {
        **attachments(assignment),
        **dict(assignment.given),
        **starter_files(assignment, key.checks),
        "README.md": filled("README.md"),
        "requirements.txt": filled("requirements.txt"),
        "check.py": filled("check.py"),
        **_for_pytest(key, filled("test.py")),
        "selfcheck/exercises.py": assignment.sources[assignment.folder / "exercises.py"].encode(),
        f"selfcheck/{ANSWERS}": publish(
            key.outline,
            key.checks,
            versions,
            [*dict(assignment.given)],
            key.suite and publish_tests(key.suite),
        ),
        **dict(_engine()),
    }


def _for_pytest(key: AnswerKey, examples: bytes) -> dict[str, bytes]:
    """Imported tests go as they are, beside the test that runs all other public examples."""
    name = f"test_{key.assignment.name}"
    if not key.suite:
        return {f"{name}.py": examples}
    part = key.suite.public.part
    files = {path: data for path, data in part.files if not path.startswith(PREFIX)}
    paths = [path for path in part.collected if path in files]
    if any(one.examples.cases and not one.check.runs_under_pytest for one in key.checks):
        paths.append(f"{name}_examples.py" if f"{name}.py" in files else f"{name}.py")
        files[paths[-1]] = examples
    if files.keys() & PYTEST_SETTINGS:
        # Its folder goes on the path, so that the tests find the student's file.
        return {"conftest.py": b""} | files
    settings = f"[pytest]\npythonpath = .\ntestpaths = {shlex.join(paths)}\n"
    return files | {"pytest.ini": settings.encode()}


def _engine() -> Iterator[tuple[str, bytes]]:
    """The import contract in pyproject.toml keeps `core` whole without the rest."""
    for file in (PACKAGE / "__init__.py", *sorted(PACKAGE.glob("core/**/*.py"))):
        yield f"{ENGINE}/{file.relative_to(PACKAGE).as_posix()}", file.read_bytes()
