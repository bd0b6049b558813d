"""Running the examples, and what there is to say about each check."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from grader.core.checks.variable import ONLY_THE_FORM, Variable
from grader.core.judging.attempts import Attempt, Attempts, attempt, in_best_mode, jobs_for
from grader.core.judging.diagnosis import diagnose
from grader.core.judging.marking import Marking
from grader.core.judging.prepared import PreparedCheck
from grader.core.judging.relations import relation
from grader.core.judging.wording import Failure, failed_example, remarks
from grader.core.model.job import Job, LoadMode
from grader.core.model.observation import Fault, Location
from grader.core.model.outcome import Outcome
from grader.core.model.program import Program, short_name
from grader.core.reading.places import with_readings
from grader.core.runner.inside.observing import MOST_SHOWN
from grader.core.runner.process import Launcher
from grader.core.runner.real_packages import RealPackagesRunner
from grader.core.selfcheck.handout import Handout
from grader.core.selfcheck.overwriting import Overwriting
from grader.core.text import printable

HIDDEN_REMAIN = "These are only the public examples: grading also runs hidden cases."
_MOST_LINES = 20
_PARTLY_RUN = (
    "Only the statements that it names were run again. If it needs others, such as a call of "
    "setup(), save the notebook and run: python check.py"
)


@dataclass(frozen=True)
class Finding:
    name: str
    examples: list[Failure | None]
    remarks: list[str]
    summary: str = ""
    """It stands in for the tally where there are no examples to speak of."""
    cause: str = ""
    """It fails as this other check does, whose report stands for both."""
    job: Job | None = None
    printed: str = ""
    """What an example printed, if this check was asked for alone and passes."""

    @property
    def first_failure(self) -> Failure | None:
        return next(filter(None, self.examples), None)

    @property
    def tally(self) -> str:
        tally = self.summary or f"{self.examples.count(None)} of {len(self.examples)} examples pass"
        return f"{tally}. Fix {self.cause} first" if self.cause else tally


def examine(
    launcher: Launcher,
    handout: Handout,
    program: Program,
    checks: Sequence[PreparedCheck],
    *,
    is_history: bool = False,
) -> list[Finding]:
    """A file is loaded as a batch loads it. A notebook's whole history is never run again."""
    chosen = ((one, job) for one, job in jobs_for(handout.checks).items() if one in checks)
    jobs = {one: job._replace(lists_packages=True, keeps_printed=True) for one, job in chosen}
    if is_history:
        jobs = {one: job._replace(mode=LoadMode.NEEDED) for one, job in jobs.items()}
    else:
        program = with_readings(program, handout.outline.questions)
    runner = RealPackagesRunner(launcher, program)
    attempts = (attempt if is_history else in_best_mode)(runner, jobs)
    failed = [one for one in attempts.values() if not one.marking.passed]
    used = {name for one in failed for name in one.uses} - attempts.keys()
    mode = failed[0].job.mode if failed else LoadMode.NEEDED
    helpers = {
        one: job._replace(mode=mode)
        for one, job in jobs_for(handout.checks).items()
        if one.name in used
    }
    everything = {**attempt(runner, helpers), **attempts}
    findings = [_finding(one, everything, handout, is_history) for one in attempts.values()]
    # In a history, a cell that was mended and run again looks like one that overwrites.
    overwriting = Overwriting(program.main) if failed or not is_history else None
    starter = handout.outline.starter
    return [
        replace(
            one,
            remarks=[
                *(overwriting.remarks(one.name, starter) if overwriting else ()),
                *one.remarks,
            ],
            cause=_cause(attempts[one.name], attempts),
            printed=one.printed * (len(findings) == 1),
        )
        for one in findings
    ]


def _failing_helper(own: Attempt, attempts: Attempts) -> str:
    """The failing check that it uses and that uses no other. Two that use each other have none."""
    failing = {name: one for name, one in attempts.items() if not one.marking.passed}
    used = (
        name
        for name, one in failing.items()
        if name in own.uses and one is not own and _may_have_met(own, one)
    )
    roots = (
        name for name in used if not failing.keys() & {*failing[name].definition.uses} - {name}
    )
    return "" if own.marking.passed else next(roots, "")


def _may_have_met(own: Attempt, helper: Attempt) -> bool:
    """A helper that raises for every input was not called by code that gets no error there."""

    def places(one: Attempt) -> set[Location | None]:
        faults = (verdict.fault for verdict in one.marking.examples)
        return {fault.location if fault and fault.exception else None for fault in faults}

    if helper.prepared.check.is_variable and own.value:
        # Two values often share no more than a frame, so one that exists is told on its own.
        return False
    if helper.marking.examples[0].outcome is Outcome.UNTOUCHED:
        reasons = (verdict.fault.reason for verdict in own.marking.examples if verdict.fault)
        return any(short_name(helper.prepared.name) in reason for reason in reasons)
    return None in places(helper) or bool(places(helper) & places(own))


def _cause(own: Attempt, attempts: Attempts) -> str:
    """A helper that is not graded has no report, so the first to meet its error stands in."""

    def error(one: Attempt) -> Fault | None:
        fault = next((verdict.fault for verdict in one.marking.failed_examples), None)
        return replace(fault, reason="") if fault and fault.location and fault.exception else None

    if (helper := _failing_helper(own, attempts)) or not error(own):
        return helper
    alike = (one for one in attempts.values() if error(one) == error(own))
    first = next(one for one in alike if not _failing_helper(one, attempts))
    return "" if first is own else first.prepared.name


def _printed(text: str) -> str:
    lines = text[:MOST_SHOWN].rstrip().split("\n")
    is_cut = len(lines) > _MOST_LINES or len(text.encode(errors="replace")) >= MOST_SHOWN
    return printable("\n".join(lines[:_MOST_LINES] + ["(and more)"] * is_cut))


def _finding(own: Attempt, attempts: Attempts, handout: Handout, is_history: bool) -> Finding:
    marking, definition = own.marking, own.definition
    hint = diagnose(marking).hint
    if helper := _failing_helper(own, attempts):
        hint = f"It uses {helper}, which fails too. Fix that first."
    related = "" if hint or marking.passed else relation(own.prepared, marking.examples)
    printed = [_printed(verdict.observed.printed) for verdict in marking.examples]
    examples = [
        replace(
            failed_example(marking, at, definition, hint), relation=related, printed=printed[at]
        )
        if verdict.fault
        else None
        for at, verdict in enumerate(marking.examples)
    ]
    may_need_more = is_history and not marking.passed and LoadMode.WHOLE in own.modes
    notes = [*remarks(marking, definition), *handout.versions.lacking(definition.packages)]
    notes += [_PARTLY_RUN] * may_need_more + handout.edited * (not marking.passed)
    shown = next((f"Example {at} printed:\n{one}" for at, one in enumerate(printed, 1) if one), "")
    summary = variable_summary(marking)
    return Finding(own.prepared.name, examples, notes, summary, "", own.job, shown * marking.passed)


def variable_summary(marking: Marking) -> str:
    check = marking.prepared.check
    if not isinstance(check, Variable) or check.threshold:
        return ""
    if not marking.passed:
        return "is not ready"
    return f"is there. {ONLY_THE_FORM}" if check.judges_only_the_form else "is right"
