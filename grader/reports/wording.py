"""Both pages put results in the same words."""

from dataclasses import dataclass, replace

from grader.classroom.row import Mark, Row
from grader.core.model.grade import CheckResult
from grader.core.model.outcome import Outcome, Status
from grader.core.model.outline import CheckInfo, Outline

OUTCOMES = {
    Outcome.PASSED: "Passed",
    Outcome.WRONG: "Wrong answer",
    Outcome.MISSING: "Not found",
    Outcome.UNTOUCHED: "Not attempted",
    Outcome.SYNTAX_ERROR: "Syntax error",
    Outcome.SIGNATURE: "Wrong parameters",
    Outcome.EXCEPTION: "Raised an error",
    Outcome.BANNED: "Breaks a rule",
    Outcome.TIMEOUT: "Out of time",
    Outcome.MEMORY: "Out of memory",
    Outcome.OVER_LIMIT: "Over a limit",
    Outcome.CRASH: "Crashed",
}


def verdict(result: CheckResult) -> str:
    partly = result.outcome is Outcome.WRONG and result.points > 0
    return "Partly right" if partly else OUTCOMES[result.outcome]


@dataclass(frozen=True)
class CountedResult:
    """An exercise's result counts by a person's mark, if there is one."""

    result: CheckResult
    verdict: str
    credit: str
    """This is the style class that colours it: `full`, `part` or `none`."""
    mark: Mark | None = None
    automatic: float | None = None
    """The mark replaces these points. Work that was not graded has none."""


def counted_results(outline: Outline, row: Row) -> list[CountedResult]:
    graded = row.grade.exercises if row.grade.status is Status.GRADED else ()
    results, counted = {result.name: result for result in graded}, []
    for check in outline.checks:
        result, mark = results.get(check.name), row.marks.get(check.name)
        if mark:
            counted.append(_marked(check, result, mark))
        elif result:
            credit = _credit(result.outcome is Outcome.PASSED, result.points)
            counted.append(CountedResult(result, verdict(result), credit))
    return counted


def _marked(check: CheckInfo, automatic: CheckResult | None, mark: Mark) -> CountedResult:
    points = mark.points or 0
    result = automatic or CheckResult(check.name, Outcome.MISSING, 0, check.points)
    credit = _credit(points >= check.points, points)
    replaced = automatic.points if automatic else None
    verdict = "Voided" if mark.is_void else "Marked by hand"
    return CountedResult(replace(result, points=points), verdict, credit, mark, replaced)


def _credit(full: bool, points: float) -> str:
    return "full" if full else "part" if points > 0 else "none"
