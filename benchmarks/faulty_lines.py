"""Measure the search for faulty lines on real attempts.

The attempts are those of real_tasks.py. Each task gets a generator of inputs beside its course's
tests. A file counts as repaired if each function that it attempts and gets wrong has a repair of
at most three lines, and if that repair also holds on 1,000 inputs that the search never saw.
A file attempts the task if it loses points for a function whose body names anything.

Singapore forbade sorting in questions 4 and 5, and so no repair may bring it in. A file that
sorts already is searched without the ban, and is left out if all its answers are right. A second
rate counts each such file as not repaired.

New Caledonia's attempts are held out: do not list them, and tune nothing to their figures.
"""

import ast
import random
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from importlib.util import decode_source
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import psutil

from benchmarks.measure import parser_for, print_hardware, print_head, print_row, scratch
from benchmarks.real_tasks import RealTask, dublin, new_caledonia, singapore
from grader.core.judging.attempts import attempt, jobs_for
from grader.core.judging.prepared import CaseBatch, PreparedCheck, ScoredGroup
from grader.core.model.grade import Grade
from grader.core.model.limits import Limits
from grader.core.model.outcome import Outcome
from grader.core.model.program import Program
from grader.core.reading.submission_files import SubmissionFiles
from grader.core.runner.runner import ProcessRunner
from grader.course.course import Course
from grader.course.solutions import fresh_cases
from grader.engine import Engine, open_engine
from grader.explaining.repair.inside.keeping import changed_lines

_COURSES: dict[str, Callable[..., Iterator[RealTask]]] = {
    "singapore": singapore,
    "dublin": dublin,
    "new-caledonia": new_caledonia,
}
_UNSEEN_ROUNDS = 5


class _Searched(NamedTuple):
    program: Program
    verdict: str
    seconds: float

    @property
    def is_attempt(self) -> bool:
        return self.verdict not in ("no attempt", "not caught")


_Show = Callable[[_Searched, Grade], None]


def cpu_seconds(engine: Engine) -> float:
    """Of the grader, of all the processes below it, and of all that those have ended."""
    # A warm process counts a child's time only on ending it, which it does before the next.
    for _ in psutil.Process().children(recursive=True):
        engine.sandbox.launcher.start(Limits(), ()).close()
    seconds = time.process_time()
    for one in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            seconds += sum(one.cpu_times()[:4])
    return seconds


def search(engine: Engine, program: Program) -> tuple[Grade, float]:
    """The grade, and the CPU time of the whole explaining pass."""
    files = SubmissionFiles.of(program)
    score, start = engine.score(files), cpu_seconds(engine)
    return engine.explain(files, score).grade, cpu_seconds(engine) - start


@contextmanager
def _engine(task: RealTask) -> Iterator[Engine]:
    with scratch() as course:
        task.write_assignment(course)
        with open_engine(Course.find(course), task.name, finds_lines=True) as engine:
            engine.prove()
            yield engine


def _unseen(engine: Engine, prepared: PreparedCheck) -> PreparedCheck:
    drawn = replace(prepared, groups=prepared.groups[-1:])
    assignment, launcher = engine.key.assignment, engine.sandbox.launcher
    parts = [fresh_cases(assignment, launcher, drawn, f"unseen {n}") for n in range(_UNSEEN_ROUNDS)]
    batch = CaseBatch.of(prepared.check, [case for one in parts for case in one.cases])
    batch.expected = [expected for one in parts for expected in one.expected]
    group = ScoredGroup(drawn.groups[0].group, range(len(batch.cases)), batch)
    return replace(prepared, hidden=batch, groups=[group])


def _functions(text: str) -> dict[str, str]:
    nodes = [one for one in ast.parse(text).body if isinstance(one, ast.FunctionDef)]
    return {one.name: ast.get_source_segment(text, one) or "" for one in nodes}


def _attempts(function: str) -> bool:
    """A body that names nothing, such as a lone `return`, is no attempt."""
    body = ast.parse(function or "def f(): pass").body[0].body  # type: ignore[attr-defined]
    return any(isinstance(one, ast.Name) for statement in body for one in ast.walk(statement))


def _verdict(engine: Engine, unseen: list[PreparedCheck], program: Program, grade: Grade) -> str:
    own = _functions(program.main.text)
    failed = [one for one in grade.exercises if one.outcome is not Outcome.PASSED]
    tried = {one.name for one in failed if _attempts(own.get(one.name, ""))}
    if not tried:
        return "no attempt" if failed else "not caught"
    if any(one.outcome is Outcome.BANNED for one in failed):
        return "banned"
    if not grade.repaired:
        return "not repaired"
    new, repaired = _functions(grade.repaired[0].text), Program(grade.repaired[0])
    # A helper that was never attempted is taken from the reference, as the search takes it.
    right = _functions(engine.key.assignment.reference.main.text)
    blank = [right[one.name] for one in failed if one.name not in tried]
    repaired = Program.script("work.py", "\n".join([repaired.main.text, *blank]))
    runner = ProcessRunner(engine.sandbox.launcher, repaired)

    def passes(checks: list[PreparedCheck]) -> bool:
        jobs = {one: job for one, job in jobs_for(checks).items() if one.name in tried}
        return all(one.marking.passed for one in attempt(runner, jobs).values())

    if any(not one.excerpts for one in failed if one.name in tried) and not passes(
        engine.key.checks
    ):
        return "not repaired"
    if any(changed_lines(own[name], new[name]) > 3 for name in own):
        return "too long"
    return "repaired" if passes(unseen) else "wrong on unseen inputs"


def _searched(task: RealTask, programs: list[Program], show: _Show) -> list[_Searched]:
    found = []
    with _engine(task) as engine:
        unseen = [_unseen(engine, one) for one in engine.key.checks]
        for program in programs:
            grade, spent = search(engine, program)
            found.append(_Searched(program, _verdict(engine, unseen, program, grade), spent))
            show(found[-1], grade)
    return found


def measure(task: RealTask, sample: int, show: _Show) -> tuple[list[_Searched], list[_Searched]]:
    """The files that keep to the ban, and those that break it."""
    names = sorted(name for name in task.attempts if name.startswith("wrong"))
    names = sorted(random.Random(0).sample(names, min(sample, len(names))))
    programs = [Program.script(name, decode_source(task.attempts[name])) for name in names]
    found = _searched(task, programs, show)
    banned = [one.program for one in found if one.verdict == "banned"]
    again = _searched(task._replace(bans=()), banned, show) if banned else []
    return [one for one in found if one.verdict != "banned"], again


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("course", choices=_COURSES)
    parser.add_argument(
        "checkouts",
        type=Path,
        nargs="+",
        help="of refactory for Singapore, and of aied2023 and code2aes2vec for the others",
    )
    parser.add_argument("--tasks", nargs="+", metavar="NAME", help="only these")
    parser.add_argument("--sample", type=int, default=1000, help="so many files of each task")
    parser.add_argument("--list", action="store_true", help="print each repair, and each miss")
    options = parser.parse_args()

    def show(found: _Searched, grade: Grade) -> None:
        if options.list:
            title = f"## {found.program.main.name} {found.seconds:.2f} s: {found.verdict}"
            told = [f"{one.name}: {one.outcome}\n{one.internals.repair}" for one in grade.exercises]
            code = found.program.main.text * (found.verdict == "not repaired")
            print(title, *grade.notes, *told, code, sep="\n", flush=True)

    print_hardware()
    print_head(
        "Real attempts",
        *("Task", "Files", "Attempts", "Repaired", "%", "Repair is longer"),
        *("Wrong on unseen inputs", "Files that sort", "% with those as misses", "CPU s each"),
    )
    every_lawful, every_banned = list[_Searched](), list[_Searched]()
    for task in _COURSES[options.course](*options.checkouts):
        if task.name in (options.tasks or [task.name]):
            lawful, banned = measure(task, options.sample, show)
            _print_rates(task.name, lawful, banned)
            every_lawful += lawful
            every_banned += banned
    _print_rates("All", every_lawful, every_banned)


def _print_rates(title: str, lawful: list[_Searched], banned: list[_Searched]) -> None:
    tried = [one for one in (*lawful, *banned) if one.is_attempt]
    counts = Counter(one.verdict for one in tried)
    strict = [one.verdict == "repaired" for one in lawful if one.is_attempt] + [False] * len(banned)
    print_row(
        *(title, len(lawful) + len(banned), len(tried), counts["repaired"]),
        100 * counts["repaired"] / len(tried),
        *(counts["too long"], counts["wrong on unseen inputs"], len(banned)),
        100 * fmean(strict),
        fmean(one.seconds for one in tried),
    )


if __name__ == "__main__":
    main()
