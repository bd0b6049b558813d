"""Which mutants of the reference still get full marks."""

import json
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from grader.core.errors import CourseError
from grader.core.judging.attempts import attempt, names_to_load
from grader.core.judging.prepared import PreparedCheck
from grader.core.model.job import Job
from grader.core.model.limits import Limits
from grader.core.runner.process import Launcher
from grader.core.runner.real_packages import RealPackagesRunner
from grader.course.answer_key import AnswerKey
from grader.course.course import read_toml
from grader.course.reference_runner import reference_job
from grader.verify.mutants import Mutant
from grader.verify.selection import mutants_that_matter

RECORDS = "equivalent.toml"
_FIELDS = ("function", "was", "now", "reason")


@dataclass(frozen=True)
class Mutation:
    tried: int
    equivalent: int
    """This many survivors are recorded as right, with a reason."""
    survivors: list[Mutant]
    outdated: list[str]
    """These records match no survivor."""
    folder: str
    """The mutants' files lie here in the course."""


def mutate(
    key: AnswerKey, launcher: Launcher, limits: dict[PreparedCheck, Limits], jobs: int
) -> Mutation:
    assignment = key.assignment
    recorded = _records(assignment.folder / RECORDS)
    reference, names = assignment.reference, names_to_load(key.checks)
    # Each file's own checks are those that name something in it.
    by_file = {
        source.name: [one for one in key.checks if reference.source_of(one.check.module) is source]
        for source in reference.sources
    }

    def passes(mutant: Mutant, checks: Sequence[PreparedCheck]) -> bool:
        runner = RealPackagesRunner(launcher, mutant.applied_to(reference))
        runner.stops_at_failure = True
        widest = Limits.widest(limits[prepared] for prepared in checks)
        for entry in sorted({one.check.entry for one in checks}):
            job = reference_job(assignment, widest, entry)
            own = (one for one in checks if one.check.entry == entry)
            jobs = dict.fromkeys(own, Job(names, widest) if assignment.imported else job)
            if not all(one.marking.passed for one in attempt(runner, jobs).values()):
                return False
        return True

    def survives(mutant: Mutant) -> bool:
        # Its own exercise kills nearly every mutant, and is quick.
        own = [one for one in by_file[mutant.file] if one.check.is_changed_by(mutant.function)]
        return all(passes(mutant, checks) for checks in (own, key.checks) if checks)

    every = mutants_that_matter(assignment, [one.check for one in key.checks], names)
    with ThreadPoolExecutor(jobs) as threads:
        alive = [
            one for one, lives in zip(every, threads.map(survives, every), strict=True) if lives
        ]
    unexplained = [one for one in alive if _entry(one) not in recorded]
    outdated = recorded - set(map(_entry, alive))
    return Mutation(
        len(every),
        len(alive) - len(unexplained),
        unexplained,
        sorted(f"{function}: {now}" for function, _, now in outdated),
        f"reference/{assignment.name}/" if reference.is_tree else "reference/",
    )


def record_for(mutant: Mutant) -> str:
    """Return what to paste into the records, if the mutant is as right as the reference."""
    values = (*_entry(mutant), "")
    lines = (
        f"{k} = {json.dumps(v, ensure_ascii=False)}" for k, v in zip(_FIELDS, values, strict=True)
    )
    return "\n".join(["[[equivalent]]", *lines])


def _entry(mutant: Mutant) -> tuple[str, str, str]:
    return mutant.function or mutant.file, mutant.was, mutant.now


def _records(file: Path) -> set[tuple[str, str, str]]:
    entries = read_toml(file).get("equivalent", []) if file.exists() else []
    found = set()
    for number, entry in enumerate(entries if isinstance(entries, list) else [entries], 1):
        if not isinstance(entry, dict) or not all(entry.get(field) for field in _FIELDS):
            raise CourseError(f"{file}: entry {number} needs {', '.join(_FIELDS)}, none empty.")
        found.add((str(entry["function"]), str(entry["was"]), str(entry["now"])))
    return found
