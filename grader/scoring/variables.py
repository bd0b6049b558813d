"""Choosing among a student's files without letting the choice guess an answer."""

import re
from collections.abc import Iterator, Mapping, Sequence

from grader.core.judging.attempts import Attempt, Attempts, blind_points
from grader.core.model.grade import Doubt
from grader.core.model.observation import Observation
from grader.core.model.outcome import Outcome
from grader.core.model.program import Program, Reading
from grader.core.values.libraries import is_instance

_NEW_COLUMN = re.compile(r"""["']([^"'\n]{1,80})["'] *\] *=(?!=)|\bassign\(\s*(\w+) *=""")


def blind_total(attempts: Attempts) -> float:
    return round(sum(map(blind_points, attempts.values())), 4)


def between_values(by_path: Mapping[str, Attempts], counted: str) -> Iterator[Doubt]:
    own = by_path[counted]
    differing = [
        name
        for name, one in own.items()
        if one.value and any(_differs(name, own, other) for other in by_path.values())
    ]
    if differing:
        earnings = "; ".join(
            f"{path} earns {_earned(differing, attempts):g}" for path, attempts in by_path.items()
        )
        yield Doubt(
            f"The files give different values for {', '.join(differing)} ({earnings}). "
            f"Counted {counted}, without regard to which is right.",
            _worth(differing, own),
        )


def of_places(attempts: Attempts, program: Program) -> Iterator[Doubt]:
    """A wrong value may be other than the one that the student meant."""
    wrong = [
        one
        for one in program.readings
        if attempts[one.name].marking.examples[0].outcome is Outcome.WRONG
    ]
    if guessed := [one.name for one in wrong if not one.is_placed]:
        yield Doubt(
            f"The text around {', '.join(guessed)} is gone, "
            "so the value may have been read at the wrong place.",
            _worth(guessed, attempts),
        )
    if overwritten := [one.name for one in wrong if one.is_overwritten]:
        yield Doubt(
            f"Several cells set {', '.join(overwritten)}. The value at its self-check was graded, "
            "with the cells run from the top, but another may be the one that was meant.",
            _worth(overwritten, attempts),
        )


def of_borrowing(attempts: Attempts, program: Program) -> Iterator[Doubt]:
    """A name that several answers use may hold a right value by chance."""
    if borrowed := [one.name for one in program.readings if _is_borrowed(one, attempts[one.name])]:
        yield Doubt(
            f"The value of {', '.join(borrowed)} is right, but was set in another part of the "
            "work. It may not have been meant for this question.",
            _worth(borrowed, attempts),
        )


def _is_borrowed(reading: Reading, attempt: Attempt) -> bool:
    setter = attempt.definition.location
    here = setter and setter.position
    is_elsewhere = here not in reading.own and (here in reading.answers or here in reading.given)
    return bool(reading.fresh) and attempt.marking.passed and is_elsewhere


def of_own_data(attempts: Attempts, program: Program) -> Iterator[Doubt]:
    """No variant reaches a file that the student made from the data, as a cache is."""
    markings = ((one.name, attempts[one.name].marking) for one in program.readings)
    if failed := [name for name, one in markings if not (one.passed or one.failed_examples)]:
        text, copies = "".join(one.text for one in program.sources), program.originals()
        own = (path for path, _ in program.files if path not in copies)
        if path := next((one for one in own if one.rpartition("/")[2] in text), None):
            yield Doubt(
                f"The work brings its own {path}, which may be why it fails "
                f"{', '.join(failed)} on other data.",
                _worth(failed, attempts),
            )


def of_columns(attempts: Attempts, program: Program) -> Iterator[Doubt]:
    """A column that helped with one question is still in the frame at the next, and few questions
    say in what order the columns are to stand."""
    names = [one.name for one in program.readings]
    if wide := [one for one in names if _is_right_but_for_columns(attempts[one], program)]:
        yield Doubt(
            f"The table for {', '.join(wide)} is right but for the order of its columns, or for "
            "some that the student added. A person must decide whether the question allows that.",
            _worth(wide, attempts),
        )


def _is_right_but_for_columns(attempt: Attempt, program: Program) -> bool:
    verdict = attempt.marking.examples[0]
    wanted, table = verdict.expected.value, verdict.observed.value
    if not (
        verdict.fault and all(is_instance(one, "pandas", "DataFrame") for one in (wanted, table))
    ):
        return False
    made = {"".join(name) for one in program.sources for name in _NEW_COLUMN.findall(one.text)}
    own = [name for name in table.columns if name in made and name not in wanted.columns]
    table = table.drop(columns=own)
    if table.columns.is_unique and set(table.columns) == set(wanted.columns):
        table = table[wanted.columns]
    return not attempt.prepared.check.fault_in(verdict.case, verdict.expected, Observation(table))


def of_slowness(attempts: Attempts, program: Program) -> Iterator[Doubt]:
    """Going through real data row by row is slow and right."""
    if slow := [one.name for one in program.readings if _ran_out_of_time(attempts[one.name])]:
        yield Doubt(
            f"The code for {', '.join(slow)} ran out of time, but may be right. To find out, "
            "raise limits=Limits(variables_seconds=...) and grade again.",
            _worth(slow, attempts),
        )


def _ran_out_of_time(attempt: Attempt) -> bool:
    marking = attempt.marking
    faults = (one.observed.fault for one in marking.verdicts)
    return not marking.passed and (
        attempt.definition.is_slow
        or attempt.prepared.name in attempt.report.slow_on_variants
        or any(one and one.is_slowness for one in faults)
    )


def _worth(names: Sequence[str], attempts: Attempts) -> float:
    return round(sum(attempts[name].prepared.check.points for name in names), 4)


def _differs(name: str, own: Attempts, other: Attempts) -> bool:
    are_right = own[name].marking.passed and other[name].marking.passed
    return not are_right and other[name].value not in (None, own[name].value)


def _earned(names: Sequence[str], attempts: Attempts) -> float:
    return round(sum(attempts[name].marking.points for name in names), 4)
