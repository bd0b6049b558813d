"""The answer key: every case with its expected result, worked out once for the class."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import sha256
from importlib.util import decode_source
from math import ceil

from grader.core.checks.check import Check, Group, Mistake, Sketch
from grader.core.checks.figures import draw_picture
from grader.core.checks.steps import Steps
from grader.core.errors import CourseError, did_you_mean
from grader.core.judging.prepared import CaseBatch, PreparedCheck, ScoredGroup
from grader.core.model.case import Case
from grader.core.model.limits import MB
from grader.core.model.observation import Observation
from grader.core.model.outcome import Outcome
from grader.core.model.outline import CheckInfo, Outline
from grader.core.model.program import Source, short_name
from grader.core.runner.process import Launcher
from grader.core.runner.protocol import dump
from grader.core.runner.replies import Observations
from grader.core.suites.check import Suite
from grader.core.values.codec import Encoder
from grader.course.assignment import Assignment
from grader.course.author_errors import author_errors, place_of
from grader.course.bundle import course_files, outside_files
from grader.course.draws import draw, identity
from grader.course.reference import library_names
from grader.course.reference_runner import ReferenceRunner, reference_runner
from grader.course.suites.trial import prepare_suite

_PRACTICE_FACTOR = 2
_MOST_OUTPUT_MB = 1024
_LIMIT_FOR = {Outcome.TIMEOUT: "cpu_seconds", Outcome.MEMORY: "memory_mb"}


@dataclass(frozen=True)
class AnswerKey:
    assignment: Assignment
    checks: list[PreparedCheck]
    digest: str
    """It covers all in the course that a grade depends on."""
    suite: Suite | None = None
    """It runs the imported tests, which are among the checks."""

    @cached_property
    def outline(self) -> Outline:
        assignment, root = self.assignment, self.assignment.course.root
        reference = assignment.reference.only_code()
        return Outline(
            assignment.name,
            assignment.course.title_of(assignment.name),
            tuple(map(_info, self.checks)),
            "\n".join(starter.script for starter in assignment.starters.values()),
            tuple(
                replace(one, name=assignment.file_of(one).relative_to(root).as_posix())
                for one in reference.sources
            ),
            tuple(assignment.starters) if reference.is_tree else (),
            tuple(Source.script(path, decode_source(code)) for path, code in reference.given),
            assignment.questions,
            tuple(assignment.tests.parts) if assignment.tests else (),
            frozenset((path.rpartition("/")[2], len(data)) for path, data in assignment.given),
            assignment.finished_files,
        )


def _info(prepared: PreparedCheck) -> CheckInfo:
    return replace(
        prepared.check.info(prepared.case_names),
        groups=tuple(one.group.name for one in prepared.groups),
        voided=tuple(one.group.name for one in prepared.groups if one.is_voided),
    )


def build_answer_key(
    assignment: Assignment,
    seed: str | None = None,
    launcher: Launcher | None = None,
    void: Collection[str] = (),
    *,
    scores_only: bool = False,
) -> AnswerKey:
    """The launcher is for a reference that must run in a process of its own.

    A group that `void` names as `CHECK.GROUP` keeps its weight and gets no cases. So nobody fails
    it, and it cannot use up the time of the groups after it.

    With `scores_only`, no practice case, known mistake or picture is run. The digest is the same.
    """
    course = assignment.course
    with reference_runner(assignment, launcher) as reference:
        builder = _Builder(assignment, reference, course.seed if seed is None else seed)
        prepared = []
        for check in assignment.checks:
            with author_errors(course.root, assignment.place_of(check)):
                prepared.append(builder.prepare(check, void))
                if not scores_only:
                    builder.add_feedback(prepared[-1])
        suite = None
        if assignment.tests:
            suite = prepare_suite(assignment, reference.launcher, builder.seed)
            prepared += suite.prepared()
    # The files come last, when the course's code has read all that it needs.
    for name, content in course_files(assignment).items():
        builder.digest.update(dump(name) + sha256(content).digest())
    for content in outside_files(assignment):
        builder.digest.update(sha256(content).digest())
    return AnswerKey(assignment, prepared, builder.digest.hexdigest(), suite)


class _Builder:
    def __init__(self, assignment: Assignment, reference: ReferenceRunner, seed: str) -> None:
        self._assignment, self._reference, self.seed = assignment, reference, seed
        # Settings, cases and answers are added, since the code may use anything to make them.
        self.digest = sha256(dump(seed))

    def prepare(self, check: Check, void: Collection[str]) -> PreparedCheck:
        self.digest.update(_settings(check).encode())
        cases: list[Case] = []
        spans = []
        voided = [group for group in check.groups if f"{check.name}.{group.name}" in void]
        self.digest.update(dump([group.name for group in voided]))
        for group in check.groups:
            start = len(cases)
            if group not in voided:
                cases += [*self._drawn(check, group, group.count, "scored"), *group.also]
            spans.append(range(start, len(cases)))
        self._require_own_imports(check, [*check.examples, *cases])
        taken = set(map(identity, cases))
        return PreparedCheck(
            check,
            check.parameters(self._assignment.interface),
            self._batch(check, check.examples),
            {mistake.name: mistake.hint for mistake in check.mistakes},
            self._batch(check, cases, spans) if cases else None,
            [
                ScoredGroup(group, span, self._practice(check, group, taken), group in voided)
                for group, span in zip(check.groups, spans, strict=True)
            ],
            stub=self._assignment.stub_digest(check),
        )

    def _require_own_imports(self, check: Check, cases: Sequence[Case]) -> None:
        """An editor may drop an import that the student's own code does not use."""
        used = {name for case in cases if isinstance(case, Steps) for name in case.names}
        used -= {short_name(one.name) for one in self._assignment.checks}
        imports = library_names(self._assignment.reference, check.module) if used else {}
        for name in sorted(used & imports.keys()):
            raise CourseError(
                f"{self._assignment.place_of(check)}: steps of {check.name} use {name}, which "
                f"right work need not import. Start them with the step {imports[name]!r}."
            )

    def add_feedback(self, prepared: PreparedCheck) -> None:
        check = prepared.check
        for group in prepared.groups:
            self._answer(check, group.practice)
        prepared.sketches = [(sketch, self._sketched(check, sketch)) for sketch in check.sketches]
        for batch in prepared.batches:
            known = (mistake for mistake in check.mistakes if not mistake.sign)
            batch.mistaken = {one.name: self._mistaken(check, batch, one) for one in known}

    def _drawn(self, check: Check, group: Group, count: int, stream: str) -> list[Case]:
        with author_errors(self._assignment.course.root, place_of(group.draw)):
            # Variables that share a variant of the data get the same one, and so share a run.
            own = "" if check.is_variable else check.name
            cases = draw(group, count, self.seed, self._assignment.name, own, stream)
            given = dict(self._assignment.given)
            for path in (path for case in cases for path, _ in check.variant_of(case)):
                if path not in given:
                    raise ValueError(
                        f"students are given no file {path}.{did_you_mean(path, given)}"
                    )
            return cases

    def _practice(self, check: Check, group: Group, scored: set[bytes]) -> CaseBatch:
        count = 0 if check.is_variable else _PRACTICE_FACTOR * group.count
        drawn = self._drawn(check, group, count, "practice")
        fresh = {key: case for case in drawn if (key := identity(case)) not in scored}
        self.digest.update(b"".join(fresh))
        return CaseBatch.of(check, list(fresh.values()))

    def _batch(
        self, check: Check, cases: Sequence[Case], groups: Sequence[range] = ()
    ) -> CaseBatch:
        self.digest.update(b"".join(map(identity, cases)))
        batch = CaseBatch.of(check, cases, is_scored=bool(groups), groups=groups)
        self._answer(check, batch)
        for case, expected in zip(cases, batch.expected, strict=True):
            # An error's text and place may hold the course's path, which differs on a cluster.
            result = (
                expected.fault.exception if expected.fault else Encoder().encode(expected.value)
            )
            self.digest.update(dump([case.label, result]))
        return batch

    def _answer(self, check: Check, batch: CaseBatch) -> None:
        observations = self._reference.observe(batch, check.limits)
        self._require_room(check, batch, observations)
        batch.size = len(observations.encoded)
        batch.expected = [
            self._expected(check, *pair) for pair in zip(batch.cases, observations, strict=False)
        ]

    def _require_room(self, check: Check, batch: CaseBatch, observations: Observations) -> None:
        """An answer that cannot be sent is too large if a higher limit lets it through."""
        if not _has_unsent(observations):
            return
        roomy = self._reference.observe(batch, replace(check.limits, output_mb=_MOST_OUTPUT_MB))
        if not _has_unsent(roomy):
            enough = 2 * max(ceil(len(roomy.encoded) / MB), check.limits.output_mb)
            raise CourseError(
                f"{self._assignment.place_of(check)}: the reference's answers to {check.name} "
                f"pass the limit of {check.limits.output_mb} MB, which holds for "
                f"{len(batch.cases)} cases together. "
                f"Raise it with limits=Limits(output_mb={enough}), or use smaller cases."
            )

    def _expected(self, check: Check, case: Case, observed: Observation) -> Observation:
        try:
            return check.expectation(case, observed)
        except ValueError as error:
            location = observed.fault and observed.fault.location
            if location and not self._assignment.imported:
                file = self._assignment.file_of(Source(location.file, ()))
                location = replace(location, file=str(file))
            place = location.place if location else self._assignment.place_of(check)
            limit = observed.fault and _LIMIT_FOR.get(observed.fault.outcome)
            advice = f" If it needs more, raise limits=Limits({limit}=...)." if limit else ""
            raise CourseError(f"{place}: {error}{advice}") from None

    def _mistaken(self, check: Check, batch: CaseBatch, mistake: Mistake) -> list[Observation]:
        runner = self._reference.with_mistake(check.name, mistake.function)
        observations = list(runner.observe(batch, check.limits))
        for fault in (one.fault for one in observations if one.fault):
            if not fault.exception or "NameError" in fault.exception:
                advice = "" if fault.exception else " If that is the mistake, give it a sign=."
                place = fault.location.place if fault.location else place_of(mistake.function)
                raise CourseError(
                    f"{place}: the mistake {mistake.name} fails. {fault.reason}{advice}"
                )
        return observations

    def _sketched(self, check: Check, sketch: Sketch) -> CaseBatch:
        batch = CaseBatch.of(check, sketch.cases, driver=sketch.driver)
        with author_errors(self._assignment.course.root, place_of(sketch.draw)):
            observations = self._reference.observe(batch, check.limits)
            self._require_room(check, batch, observations)
            draw_picture(sketch, observations)
        batch.expected, batch.size = list(observations), len(observations.encoded)
        return batch


def _has_unsent(observations: Observations) -> bool:
    return any(one.fault and one.fault.outcome is Outcome.WRONG for one in observations)


def _settings(check: Check) -> str:
    groups = [(one.name, one.description, one.weight) for one in check.groups]
    hints = [(one.name, one.hint) for one in check.mistakes]
    helpers = [one.name for one in check.builds_on]
    own = (check.name, check.points, check.returns, check.tolerance, check.banned, check.limits)
    return ascii((*own, *check.options, groups, hints, helpers))
