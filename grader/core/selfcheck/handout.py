"""What a handout knows of its assignment, as `release` writes it and the self-check reads it."""

import json
from collections.abc import Sequence
from contextlib import chdir, suppress
from dataclasses import dataclass, replace
from importlib.util import decode_source
from pathlib import Path
from types import ModuleType
from typing import Any

from grader.core.checks.check import Check, checks_in
from grader.core.checks.given_modules import importing_from
from grader.core.judging.prepared import CaseBatch, PreparedCheck
from grader.core.model.observation import Observation
from grader.core.model.outline import Outline
from grader.core.model.program import Source
from grader.core.model.questions import QuestionMap
from grader.core.reading.submission_files import EDITED
from grader.core.runner.protocol import dump
from grader.core.runner.replies import Observations
from grader.core.selfcheck.versions import Versions

ANSWERS = "examples.json"


@dataclass(frozen=True)
class Handout:
    folder: Path
    outline: Outline
    checks: list[PreparedCheck]
    versions: Versions
    given: Sequence[str] = ()
    """The paths of the files that lie beside the student's work in grading."""

    @property
    def written(self) -> list[str]:
        return [one.name for one in self.outline.questions.written]

    @property
    def edited(self) -> list[str]:
        """A note on each given module that the student has changed."""
        notes = []
        for one in self.outline.given:
            with suppress(OSError, SyntaxError, ValueError):
                if decode_source((self.folder / one.name).read_bytes()).split() != one.text.split():
                    notes.append(EDITED.format(one.name))
        return notes

    @property
    def names(self) -> list[str]:
        return [*(one.name for one in self.checks), *self.written]


def publish(
    outline: Outline,
    checks: Sequence[PreparedCheck],
    versions: Versions,
    given: Sequence[str],
    tests: object = None,
) -> bytes:
    published = {
        one.name: _published(one.public()) for one in checks if not one.examples.task.conductor
    }
    return dump(
        {
            "name": outline.name,
            "starter": outline.starter,
            "tree": outline.tree,
            # The self-check too must not go by a copy that the student has edited.
            "modules": {one.name: one.text for one in outline.given},
            "finished": {one.name: one.text for one in outline.finished},
            "given": given,
            "versions": versions,
            "checks": published,
            "tests": tests,
            "questions": outline.questions.published(),
        }
    )


def read_handout(folder: Path) -> Handout:
    file = folder / "selfcheck" / "exercises.py"
    module = ModuleType(__name__)
    # In the course, the file stands beside the data folder.
    module.__file__ = str(folder / file.name)
    with chdir(folder), importing_from(folder):
        exec(compile(file.read_bytes(), file, "exec", dont_inherit=True), vars(module))
    data = json.loads(file.with_name(ANSWERS).read_bytes())
    checks = [_prepared(one.public(), data["checks"][one.name]) for one in checks_in(module)]
    if data["tests"]:
        # Other assignments are spared the time that this takes to load.
        from grader.core.suites.published import read_tests

        checks += read_tests(folder, data["tests"])
    outline = Outline(
        data["name"],
        "",
        tuple(one.check.info() for one in checks),
        data["starter"],
        tree=tuple(data["tree"]),
        given=tuple(Source.script(*one) for one in data["modules"].items()),
        questions=QuestionMap.read(data["questions"]),
        finished=tuple(Source.script(*one) for one in data["finished"].items()),
    )
    return Handout(
        folder,
        outline,
        checks,
        Versions(*data["versions"]),
        data["given"],
    )


def _published(prepared: PreparedCheck) -> dict[str, Any]:
    check, examples = prepared.check, prepared.examples
    # Where many answers are right, any one of them would give the method away.
    expected = [o if check.has_one_answer else replace(o, value=None) for o in examples.expected]
    # Nothing is told of the mistakes that only hidden cases catch.
    mistakes = {
        name: {"hint": prepared.hints[name], "observed": _data(observed, with_reasons=True)}
        for name, observed in examples.mistaken.items()
        if check.has_one_answer and any(map(check.fault_in, examples.cases, expected, observed))
    }
    return {
        "parameters": prepared.parameters,
        "expected": _data(expected, with_reasons=False),
        "mistakes": mistakes,
        "size": examples.size,
        "stub": prepared.stub,
    }


def _data(observations: Sequence[Observation], *, with_reasons: bool) -> Any:
    """A fault goes without its location, which quotes the instructor's code."""
    bare = (
        Observation(
            one.value, replace(one.fault, location=None, reason=one.fault.reason * with_reasons)
        )
        if one.fault
        else replace(one, printed="")
        for one in observations
    )
    return json.loads(Observations.of(bare).encoded)


def _prepared(check: Check, data: dict[str, Any]) -> PreparedCheck:
    mistakes = data["mistakes"].items()
    examples = CaseBatch.of(check, check.examples)
    examples.size = data["size"]
    examples.expected = list(Observations(dump(data["expected"])))
    examples.mistaken = {name: list(Observations(dump(one["observed"]))) for name, one in mistakes}
    hints = {name: one["hint"] for name, one in mistakes}
    return PreparedCheck(check, tuple(data["parameters"]), examples, hints, stub=data["stub"])
