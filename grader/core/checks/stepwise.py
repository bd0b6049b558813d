"""Judging steps, or a call whose printing, arguments or error message count too."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import Any

from grader.core.checks.steps import Steps, listing, step_title
from grader.core.checks.value import ValueCheck
from grader.core.model.case import Case
from grader.core.model.grade import Display
from grader.core.model.observation import Fault, Observation
from grader.core.model.outcome import Outcome
from grader.core.runner.inside.calling import Recording
from grader.core.runner.replies import GARBLED, Observations
from grader.core.text import common_start, from_near, one_line, printable
from grader.core.values.compare import Comparison, Tolerance, brief, should_be
from grader.core.values.display import display, side_by_side
from grader.core.values.objects import StepResult

_UNCHANGED = Comparison(Tolerance(0, 0), exact=True)
_MOST_LINES = 30
Answers = tuple[tuple[Display, ...], tuple[Display, ...]]


@dataclass(frozen=True)
class Stepwise:
    """One case of a check. For a call, the results after the first are its arguments."""

    check: ValueCheck
    recording: Recording
    mutates: bool | None
    case: Case

    @property
    def steps(self) -> tuple[str, ...]:
        return self.case.steps if isinstance(self.case, Steps) else ()

    def expectation(self, results: Sequence[StepResult]) -> list[StepResult]:
        """Only what counts is kept, since a handout carries it."""
        kept = [self._counted(at, result) for at, result in enumerate(results)]
        if self.mutates is False and not self.steps:
            for at, (before, after) in enumerate(zip(self._arguments(), kept[1:], strict=True), 1):
                if _UNCHANGED.difference(before.value, after.value):
                    raise ValueError(f"the reference changes {self._argument(at)}.")
        if not self.check.has_one_answer:
            kept[0] = replace(kept[0], value=self.check.value_expected(self.case, results[0].value))
        return kept

    def first_difference(self, expected: Any, got: Any) -> tuple[int, Fault] | None:
        expected = self._whole(expected)
        is_readable = type(got) is list and all(type(one) is StepResult for one in got)
        if not is_readable or len(got) > len(expected):
            return len(expected), GARBLED
        for at, (want, have) in enumerate(zip_longest(expected, got)):
            if have is None:
                return len(expected), GARBLED
            if fault := self._fault(at, want, have):
                title = f"{step_title(at + 1, self.steps[at])}: " if self.steps else ""
                return at, replace(fault, reason=one_line(title + fault.reason, 600))
        return None

    def shown(
        self, expected: Any, observed: Observation, names: Sequence[str]
    ) -> tuple[tuple[Display, ...], Answers]:
        """The steps up to the first that differs, and both sides of that one."""
        expected, got = self._whole(expected), observed.value
        found = None if observed.fault else self.first_difference(expected, got)
        at = found[0] if found and found[0] < len(expected) else None
        outputs = ["" if at is None else _output(one) for one in expected[:at]]
        lines = zip_longest(self.steps[: None if at is None else at + 1], outputs, fillvalue="")
        steps = (listing(lines, at),) if self.steps else ()
        if at is None:
            return steps, ((), ())
        want, have = expected[at], got[at]
        if want.fault or have.fault:
            return steps, (self._ending(want), self._ending(have))
        if at and not self.steps:
            both = side_by_side([want.value], [have.value], Comparison())
            if not isinstance(want.value, tuple):
                both = side_by_side(want.value, have.value, Comparison(self.check.tolerance))
            name = f"{names[at - 1]} afterwards"
            return steps, ((replace(both[0][0], name=name),), (replace(both[1][0], name=name),))
        if self._reason(want, have):
            return steps, self.check.answers(Observation(want.value), Observation(have.value))
        return steps, _texts(*self._printed(want, have))

    def _whole(self, expected: Any) -> list[StepResult]:
        """Where many answers are right, a handout has no expected value at all."""
        return expected or [StepResult(has_value=True), *self._arguments()]

    def _arguments(self) -> list[StepResult]:
        values = [*self.case.args, *self.case.keywords.values()]
        crossed = Observations.of(map(Observation, values))
        return [StepResult(one.value, True) for one in crossed]

    def _argument(self, at: int) -> str:
        keywords = list(self.case.keywords)
        beyond = at - 1 - len(self.case.args)
        return f"argument {keywords[beyond] if beyond >= 0 else at}"

    def _counted(self, at: int, result: StepResult) -> StepResult:
        prints, most = self.recording.prints, self.recording.most_printed
        if prints is None and (not self.steps or result.printed == result.echoed[:most]):
            result = replace(result, printed="")
        # The rest is room for trailing spaces.
        if len(result.printed) > most / 2:
            advice = "Raise Limits(output_mb=...)" if prints else "Set prints=True, or False"
            raise ValueError(f"the reference prints too much to compare. {advice}.")
        if not result.fault:
            return replace(result, has_value=result.has_value or self.check.exact)
        for name in self.recording.raises:
            if name in result.fault.exception:
                fault = Fault(Outcome.EXCEPTION, "", exception=(name,))
                return replace(
                    result, fault=fault, message=result.message * self.recording.messages
                )
        kind = result.fault.exception[0]
        advice = f"If it should, add raises=({kind!r},) to the Exercise."
        if kind == "NameError":
            advice = "Steps see the reference's own names. Import a package in a step."
        raise ValueError(
            f"the reference fails a case of {self.check.name}. "
            f"{step_title(at + 1, self.steps[at])}: {result.fault.reason} {advice}"
        )

    def _fault(self, at: int, want: StepResult, have: StepResult) -> Fault | None:
        if want.fault:
            if fault := fault_in_raising(want.fault.exception[0], have.fault):
                return fault
            if self.recording.messages and have.message != want.message:
                assert have.fault
                reason = f"The message {should_be(want.message, have.message, 200)}"
                return Fault(Outcome.WRONG, reason, have.fault.location)
        elif have.fault:
            return have.fault
        if at and not self.steps:
            why = self._change(at, want.value, have.value)
        else:
            why = self._reason(want, have) or _misprint(*self._printed(want, have))
        return Fault(Outcome.WRONG, why) if why else None

    def _reason(self, want: StepResult, have: StepResult) -> str | None:
        return self.check.reason(self.case, want.value, have.value) if want.has_value else None

    def _change(self, at: int, expected: Any, got: Any) -> str | None:
        name = self._argument(at)
        if self.mutates:
            reason = self.check.comparison.difference(expected, got, name=name)
            return reason and f"After the call, {reason}"
        return _UNCHANGED.difference(expected, got) and f"It must not change {name}, but it does."

    def _printed(self, want: StepResult, have: StepResult) -> tuple[list[str], list[str]]:
        """Where the reference itself is silent, a student's stray output costs nothing."""
        counts = self.recording.prints or want.printed
        wanted, got = (_lines(one.printed if counts else one.echoed) for one in (want, have))
        return wanted, got

    def _ending(self, result: StepResult) -> tuple[Display, ...]:
        if result.fault:
            message = result.message if self.recording.messages else ""
            return (Display("result", ((_raising(replace(result, message=message)),),)),)
        if result.has_value and self.check.has_one_answer:
            return (display("result", result.value),)
        return (Display("result", (("no error",),)),)


def fault_in_raising(name: str, fault: Fault | None) -> Fault | None:
    if fault is None:
        return Fault(Outcome.WRONG, f"It should raise {name}, but it does not.")
    if fault.outcome is not Outcome.EXCEPTION:
        return fault
    if name in fault.exception:
        return None
    return replace(fault, reason=f"It should raise {name}. {fault.reason}")


def _lines(text: str) -> list[str]:
    return [line.rstrip() for line in text.rstrip().split("\n")] if text.strip() else []


def _misprint(expected: list[str], got: list[str]) -> str | None:
    for number, (want, have) in enumerate(zip_longest(expected, got), 1):
        if want is None:
            return f"It should print no line {number}, but it prints {brief(have)}."
        if have is None:
            return f"Printed line {number} should be {brief(want)}, but it prints no such line."
        if want != have:
            return f"Printed line {number} {should_be(want, have)}"
    return None


def _texts(expected: list[str], got: list[str]) -> Answers:
    """Each side from shortly before the first line that differs."""
    pairs = enumerate(zip_longest(expected, got))
    first = next((at for at, (want, have) in pairs if want != have), 0)
    start = max(0, first - _MOST_LINES // 2)
    column = common_start(*("".join(text[first:][:1]) for text in (expected, got)))

    def side(text: list[str]) -> tuple[Display, ...]:
        part = enumerate(text[start : start + _MOST_LINES], start)
        cut = (from_near(line, column * (at == first), 200) for at, line in part)
        lines = [printable(line).expandtabs() for line in cut]
        lines += ["(no more)" if text else "(nothing)"] * (len(text) <= first)
        rows = tuple((line.ljust(max(map(len, lines))),) for line in lines)
        return (Display("printed", rows, marked=((first - start, 0),)),)

    return side(expected), side(got)


def _raising(result: StepResult) -> str:
    assert result.fault
    words = f"{''.join(result.fault.exception[:1])}: {result.message[:200]}".removesuffix(": ")
    return one_line(f"raises {words}")


def _output(result: StepResult) -> str:
    """What a prompt would show for a step that was right, cut short."""
    lines = [line[:80] for line in _lines(result.printed or result.echoed)]
    lines = lines if len(lines) < 6 else [*lines[:4], "(and more)"]
    if result.fault:
        lines.append(_raising(result))
    elif result.value is not None:
        lines.append(one_line(brief(result.value, 120), 80))
    return "\n".join(lines)
