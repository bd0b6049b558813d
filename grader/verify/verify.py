"""The checks of `grader verify`, in order."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from pathlib import Path

from grader.core.errors import CourseError
from grader.core.judging.prepared import PreparedCheck
from grader.core.model.limits import Limits
from grader.core.model.outcome import Outcome
from grader.core.model.program import Program
from grader.core.model.questions import AnswerState
from grader.core.reading import kinds
from grader.core.suites.check import ImportedTest
from grader.core.text import count
from grader.course.answer_key import build_answer_key
from grader.course.assignment import Assignment, load_assignment
from grader.course.course import Course, files_in
from grader.course.handout.cautions import cautions
from grader.course.handout.files import handout_files
from grader.course.handout.leaks import leaks
from grader.course.handout.standalone import standalone
from grader.course.handout.trial import handout_faults
from grader.course.reference import read_program
from grader.course.reference_runner import ReferenceRunner, reference_runner
from grader.engine import Engine, open_engine
from grader.sandbox.sandbox import cores
from grader.verify.cases import fragile_cases, free_points, given_labels, uncaught_mistakes
from grader.verify.starter import GIVE_IT, filled_starter, starter_errors
from grader.verify.survivors import Mutation, mutate

# Endless mistakes and mutants are cut off at this multiple of the reference's time.
_PATIENCE = 30
_LEAST_SECONDS = 0.05
_LEAST_TEST_SECONDS = 0.02


@dataclass(frozen=True)
class Verification:
    checks: dict[str, list[str]]
    """Each claim has a list of what speaks against it."""
    mutation: Mutation | None
    cautions: Sequence[str] = ()
    """Only the author can tell whether these are meant."""

    @property
    def passed(self) -> bool:
        return not any(self.checks.values())


def verify_assignment(
    name: str, *, course: Path | str | None = None, seeds: int = 0, unconfined: bool = False
) -> Verification:
    """Test an assignment, as `grader verify` does. An author's error raises `Refusal`."""
    with open_engine(Course.find(course), name, unconfined=unconfined, jobs=cores()) as engine:
        key, checks = engine.key, dict[str, list[str]]()
        try:
            engine.prove()
        except CourseError as error:
            return Verification(
                {"The reference gets full marks in the sandbox": [str(error)]}, None
            )
        checks["The reference gets full marks in the sandbox"] = []
        with reference_runner(key.assignment, engine.sandbox.launcher) as reference:
            checks["The starter gets none"] = [
                *starter_errors(key.assignment),
                *_starter_points(engine),
            ]
            checks["Filled with the reference's bodies, it gets full marks"] = [
                f"{lost} {GIVE_IT}"
                for lost in _lost_points(engine, "It", filled_starter(key.assignment))
            ]
            limits = {
                prepared: _short_limits(prepared, reference, key.assignment)
                for prepared in key.checks
            }
            checks |= _seed_checks(engine, reference, limits)
            checks["The cases are the same every time"] = list(_unrepeatable(engine))
            handout = handout_files(key)
            checks["No leak was found in the handout"] = [
                *leaks(key, handout | standalone(key.assignment, handout)),
                *given_labels(key),
            ]
            checks["The handout works away from the course"] = handout_faults(key, handout)
            if seeds:
                claim = f"All this holds for {count(seeds, 'other seed')}"
                checks[claim] = list(_other_seeds(engine, reference, limits, seeds))
        mutation = mutate(key, engine.sandbox.launcher, limits, engine.jobs)
        return Verification(checks, mutation, cautions(key.assignment))


def _seed_checks(
    engine: Engine, reference: ReferenceRunner, limits: dict[PreparedCheck, Limits]
) -> dict[str, list[str]]:
    own = [one for one in engine.key.checks if not one.examples.task.conductor]
    key = replace(engine.key, checks=own)
    mistakes = sum(len(prepared.check.mistakes) for prepared in key.checks)
    alternatives = _alternatives(key.assignment)
    free = "A constant or a table of the public answers earns nothing"
    # Nothing here looks into imported tests, all of which may be public.
    free += " outside the imported tests" * bool(key.suite)
    if any(one.check.is_variable and not one.hidden for one in own):
        free += ", but for variables without a variant"
    checks = {
        **({free: free_points(key)} if own else {}),
        f"Each known mistake ({mistakes}) loses points and is told from the others": (
            uncaught_mistakes(key, reference, limits)
        ),
        f"Each alternative right answer ({len(alternatives)}) gets full marks": (
            lost
            for path, program in alternatives.items()
            for lost in _lost_points(engine, str(path), program)
        ),
        "No case is fragile": fragile_cases(key, reference),
    }
    return {claim: list(problems) for claim, problems in checks.items()}


def _alternatives(assignment: Assignment) -> dict[Path, Program]:
    """For a tree, each is a folder that holds only the files in which it differs."""
    folder, reference = assignment.folder / "alternatives", assignment.reference
    paths = {folder / file.relative_to(folder).parts[0] for file in files_in(folder)}
    found = {}
    for path in sorted(path for path in paths if path.is_dir() or kinds.is_code(path.name)):
        if path.is_dir() == reference.is_tree:
            own = read_program(path, assignment.name)
            changed = (one for one in own.sources if one.cells)
            found[path] = reduce(Program.with_source, changed, reference) if own.is_tree else own
        elif reference.is_tree:
            raise CourseError(f"{path}: the reference is a folder, so put this in a folder too.")
    return found


def _other_seeds(
    engine: Engine, reference: ReferenceRunner, limits: dict[PreparedCheck, Limits], seeds: int
) -> Iterator[str]:
    for seed in map(str, range(1, seeds + 1)):
        try:
            key = build_answer_key(engine.key.assignment, seed, engine.sandbox.launcher)
        except CourseError as error:
            yield f"Seed {seed}: {error}"
            continue
        same_limits = dict(zip(key.checks, limits.values(), strict=True))
        checks = _seed_checks(Engine(key, engine.sandbox), reference, same_limits)
        yield from (f"Seed {seed}: {one}" for problems in checks.values() for one in problems)


def _starter_points(engine: Engine) -> Iterator[str]:
    assignment = engine.key.assignment
    texts = {path: starter.script for path, starter in assignment.starters.items()}
    grade = engine.grade(assignment.program(texts))
    yield from filter(None, [grade.reason])
    # An imported test keeps its meaning, and import has named those that need no work.
    imported = engine.key.suite.tests if engine.key.suite else {}
    for result in grade.exercises:
        if result.points and result.name not in imported:
            yield f"The starter earns {result.points:g} for {result.name}."
    for answer in grade.answers:
        if answer.state is not AnswerState.BLANK:
            yield f"In the starter, the place of {answer.name} does not read as blank."


def _lost_points(engine: Engine, title: str, program: Program) -> Iterator[str]:
    grade = engine.grade(program)
    yield from filter(None, [grade.reason])
    for result in grade.exercises:
        if result.outcome is not Outcome.PASSED:
            yield f"{title} fails {result.name}. {result.reason} {result.internals.cause}".strip()


def _unrepeatable(engine: Engine) -> Iterator[str]:
    key = engine.key
    assignment = load_assignment(key.assignment.course, key.assignment.name)
    again = build_answer_key(assignment, launcher=engine.sandbox.launcher)
    if again.digest != key.digest:
        yield "Two loads gave different cases or answers. Draw only from the rng that is passed in."


def _short_limits(
    prepared: PreparedCheck, reference: ReferenceRunner, assignment: Assignment
) -> Limits:
    limits, batch = prepared.check.limits, prepared.batches[-1]
    if isinstance(prepared.check, ImportedTest):
        taken = max(prepared.check.seconds, _LEAST_TEST_SECONDS)
    elif assignment.imported:
        start = time.thread_time()
        reference.observe(batch, limits)
        taken = time.thread_time() - start
    else:
        # This counts the loading too, which the same limit must allow.
        start = time.perf_counter()
        reference.observe_as(assignment.reference, batch, limits)
        taken = (time.perf_counter() - start) / max(len(batch.task.apart), 1)
    seconds = max(_PATIENCE * taken, _LEAST_SECONDS)
    return replace(
        limits,
        cpu_seconds=min(seconds, limits.cpu_seconds),
        variables_seconds=min(seconds, limits.variables_seconds),
    )
