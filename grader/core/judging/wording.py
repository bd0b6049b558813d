"""What a student is told about a failing case. The case must never be a scored one."""

from dataclasses import dataclass, replace
from functools import lru_cache

from grader.core.checks.check import Verdict
from grader.core.judging.marking import MOST_REMEMBERED, Marking, is_small
from grader.core.judging.prepared import PreparedCheck
from grader.core.model.grade import Evidence
from grader.core.model.observation import Definition, Location
from grader.core.model.outcome import Outcome
from grader.core.model.program import short_name

_WITHOUT_A_CALL = (Outcome.MISSING, Outcome.UNTOUCHED, Outcome.SYNTAX_ERROR)
_ABOUT_THE_SIGNATURE = (Outcome.MISSING, Outcome.SIGNATURE)


@dataclass(frozen=True)
class Failure:
    reason: str
    hint: str
    location: Location | None
    evidence: Evidence | None
    relation: str = ""
    printed: str = ""
    """Only the self-check shows what the code printed."""


def failed_example(marking: Marking, at: int, own: Definition, hint: str) -> Failure:
    shown = (_remembered if is_small(*marking.observations) else _example)(marking, at)
    return _failure(marking.prepared, marking.examples[at], own, hint, shown)


def failed_practice(
    prepared: PreparedCheck,
    verdict: Verdict,
    own: Definition,
    hint: str,
    title: str = "A case like the hidden ones",
) -> Failure:
    shown = _evidence(prepared, verdict, title)
    return _failure(prepared, verdict, own, hint, shown)


def remarks(marking: Marking, own: Definition) -> list[str]:
    """What costs nothing, but is worth knowing."""
    changes = any(
        verdict.observed.changed_argument and not verdict.expected.changed_argument
        for verdict in marking.examples
    )
    note = "It changes an argument in place. That is allowed, but it can surprise its caller."
    is_right_draft = marking.passed and not marking.prepared.check.is_variable
    return [note] * changes + (_rejection(own) if is_right_draft else [])


def _failure(
    prepared: PreparedCheck, verdict: Verdict, own: Definition, hint: str, shown: Evidence | None
) -> Failure:
    assert verdict.fault
    reason, parameters = verdict.fault.reason, prepared.parameters
    is_shuffled = own.parameters != parameters and set(own.parameters) == set(parameters)
    if is_shuffled:
        reason += " Its parameters are in another order than the statement's."
    if is_shuffled or (prepared.check.starter is None and verdict.outcome in _ABOUT_THE_SIGNATURE):
        reason += (
            f" The expected signature is {short_name(prepared.name)}({', '.join(parameters)})."
        )
    if prepared.check.is_variable:
        if (cause := own.rejected) and cause.location and cause.location != verdict.fault.location:
            reason += (
                f" A statement that it may need failed ({cause.location.place}). {cause.reason}"
            )
    elif verdict.outcome is not Outcome.SYNTAX_ERROR:
        reason = " ".join([reason, *_rejection(own)])
    # A wrong value says nothing of where the fault is.
    is_the_definition = is_shuffled or verdict.outcome in (Outcome.SIGNATURE, Outcome.UNTOUCHED)
    location = verdict.fault.location or (own.location if is_the_definition else None)
    return Failure(reason, hint, location, shown)


def _rejection(own: Definition) -> list[str]:
    if not (own.rejected and own.rejected.location):
        return []
    place = own.rejected.location.place
    return [f"A later version of it was left out ({place}). {own.rejected.reason}"]


def _example(marking: Marking, at: int) -> Evidence | None:
    shown = _evidence(marking.prepared, marking.examples[at], f"Example {at + 1}")
    return shown and replace(shown, is_example=not marking.prepared.check.is_variable)


def _evidence(prepared: PreparedCheck, verdict: Verdict, title: str) -> Evidence | None:
    if verdict.outcome in _WITHOUT_A_CALL or (
        prepared.check.is_variable and verdict.observed.fault
    ):
        return None
    label = verdict.case.label
    shown = prepared.check.evidence(
        verdict, prepared.parameters, f"{title}: {label}" if label else title
    )
    return replace(shown, call=shown.call or prepared.check.pasted(verdict.case))


_remembered = lru_cache(MOST_REMEMBERED)(_example)
