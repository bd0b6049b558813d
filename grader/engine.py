"""One assignment, ready to grade. The batch, verify, Gradescope and the cluster all use this."""

from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Protocol

from grader.core.errors import CourseError, GraderError
from grader.core.model.grade import Grade
from grader.core.model.outcome import Outcome, Status
from grader.core.model.outline import Outline
from grader.core.model.program import Program
from grader.core.reading.places import with_readings
from grader.core.reading.submission_files import SubmissionFiles
from grader.core.runner.real_packages import RealPackagesRunner
from grader.course.answer_key import AnswerKey, build_answer_key
from grader.course.assignment import load_assignment
from grader.course.course import Course
from grader.course.packages import import_names
from grader.course.reference_runner import reference_job
from grader.course.solutions import solutions_of
from grader.course.suites.settings import PRELOADED, TEST_SETTINGS
from grader.digests import setting_digest
from grader.explaining.explainer import explain
from grader.explaining.inquiry import Inquirer
from grader.explaining.reference import Reference
from grader.explaining.repair.material import Solutions
from grader.sandbox.sandbox import Sandbox
from grader.scoring.score import Score
from grader.scoring.scorer import Scorer, retried
from grader.scoring.written import with_written_answers


class Grader(Protocol):
    """What a batch needs, from this machine or from a cluster."""

    @property
    def key(self) -> AnswerKey: ...

    @property
    def jobs(self) -> int:
        """How many threads should grade at once."""

    @property
    def confinement(self) -> str: ...

    @property
    def setting(self) -> bytes:
        """A digest of all that a grade depends on, besides the student's files."""

    def prove(self) -> None: ...

    def score(self, files: SubmissionFiles) -> Score: ...

    def explain(self, files: SubmissionFiles, score: Score) -> Score:
        """It keeps the points as they are. If explaining fails, a note says so."""


class Engine:
    def __init__(
        self, key: AnswerKey, sandbox: Sandbox, jobs: int = 1, solutions: Solutions | None = None
    ) -> None:
        """With the solutions, explaining also finds faulty lines."""
        self.solutions = solutions
        self._repairer = None
        if solutions:
            # Scores alone are spared the search, which takes 0.07 s to import.
            from grader.explaining.repair.repairer import Repairer

            self._repairer = Repairer(sandbox.launcher, key.checks, solutions, key.outline.finished)
        self.key, self.sandbox, self.jobs = key, sandbox, jobs
        self._reference = key.assignment.reference
        confined = Reference(
            partial(RealPackagesRunner, sandbox.launcher, self._reference),
            partial(reference_job, key.assignment),
        )
        course = key.assignment.course
        self._inquirer = Inquirer(key.checks, confined, course.seed, course.code)
        self._scorer = Scorer(sandbox.launcher, key.checks, self._reference)

    @property
    def confinement(self) -> str:
        return self.sandbox.kind

    @property
    def setting(self) -> bytes:
        return setting_digest(self.key.digest, self.confinement)

    def prove(self) -> None:
        """Call this before any student's code runs. It refuses unless the sandbox both holds
        and lets the reference earn full marks, so that no zero is the machine's doing."""
        self.sandbox.prove()
        files = SubmissionFiles.of(self._reference)
        score = self.score(files)
        if score.grade.status is not Status.GRADED:
            raise GraderError(f"The reference could not be graded. {score.grade.reason}")
        for at, result in enumerate(score.grade.exercises):
            if result.outcome is not Outcome.PASSED:
                message = self.explain(files, score).grade.exercises[at].message
                raise CourseError(
                    f"{self.key.assignment.reference_path}: in the sandbox, the reference fails "
                    f"{result.name}. {message} It must stand alone, keep to the "
                    "exercise's limits and bans, and give the same answers every time."
                )

    def score(self, files: SubmissionFiles) -> Score:
        return self._scorer.score(self._placed(files))

    def _placed(self, files: SubmissionFiles) -> SubmissionFiles:
        """Each program is told where its variables are to be read."""
        questions = self.key.outline.questions
        placed = (
            replace(one, program=with_readings(one.program, questions)) for one in files.candidates
        )
        return replace(files, candidates=tuple(placed)) if questions.variables else files

    def explain(self, files: SubmissionFiles, score: Score) -> Score:
        def run() -> Score:
            program = self._placed(files).candidates[score.candidate].program
            with self._scorer.runner(program) as runner:
                grade = explain(runner, self.key.checks, score, self._inquirer)
            if self._repairer:
                grade = self._repairer.locate(program, grade, [one[0] for one in score.attempts])
            # What the wall clock cut short is shown, but it is not kept.
            repeatable = grade.repeatable and runner.repeatable
            return Score(replace(grade, repeatable=repeatable), score.candidate)

        explained = retried(run) if score.attempts else score
        if explained.grade.status is score.grade.status:
            return explained
        note = f"The score stands, but it could not be explained. {explained.grade.reason}"
        notes = (*score.grade.notes, note)
        return replace(score, grade=replace(score.grade, notes=notes, repeatable=False))

    def grade(self, work: Program | SubmissionFiles) -> Grade:
        """Both passes."""
        files = SubmissionFiles.of(work) if isinstance(work, Program) else work
        return finished(self.explain(files, self.score(files)), files, self.key.outline)


def finished(score: Score, files: SubmissionFiles, outline: Outline) -> Grade:
    """The grade, with what the store does not keep of the files."""
    program = files.candidates[score.candidate].program.only_code()
    # An edit to a given module may be why the work fails here, and passes at home.
    results = (
        replace(one, notes=(*one.notes, *files.edited)) if one.points < one.max_points else one
        for one in score.grade.exercises
    )
    grade = replace(
        score.grade,
        exercises=tuple(results) if files.edited else score.grade.exercises,
        notes=(*files.notes, *files.edited, *score.grade.notes),
        sources=program.sources,
    )
    return with_written_answers(grade, files, score.candidate, outline.questions)


@contextmanager
def open_engine(
    course: Course,
    name: str,
    *,
    secrets: Collection[Path] = (),
    unconfined: bool = False,
    jobs: int = 1,
    void: Collection[str] = (),
    finds_lines: bool = False,
    scores_only: bool = False,
) -> Iterator[Engine]:
    """`secrets` are closed to students besides the course.

    With `scores_only`, it starts sooner, but knows no mistakes and no pictures.
    """
    packages = [*import_names(course.packages_of(name))]
    if finds_lines:
        from grader.explaining.repair.repairer import SEARCH_MODULE  # `Engine` says why it is late.

        packages.append(SEARCH_MODULE)
    packages += PRELOADED * (course.folder(name) / TEST_SETTINGS).is_file()
    sandbox = Sandbox([*course.secrets, *secrets], unconfined=unconfined, packages=packages)
    with closing(sandbox):
        assignment = load_assignment(course, name)
        key = build_answer_key(assignment, None, sandbox.launcher, void, scores_only=scores_only)
        solutions = solutions_of(key.assignment, sandbox.launcher) if finds_lines else None
        yield Engine(key, sandbox, jobs, solutions)
