"""Running a request's cases and recording how each ended. The reference is run by this code too."""

import io
import random
import sys
from collections.abc import Iterator
from contextlib import redirect_stderr, redirect_stdout, suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import numpy.random

from grader.core.loading.advice import exception_reason
from grader.core.loading.alarm import Alarm, TimeIsUp, cpu_alarm
from grader.core.loading.bans import Bans
from grader.core.loading.gaps import ValueNeeded
from grader.core.loading.workspace import Workspace
from grader.core.model.limits import MB, Limits
from grader.core.model.observation import Fault, Gap, Observation
from grader.core.model.outcome import Outcome
from grader.core.runner.inside.placeholders import Placeholder, gap_for, uses
from grader.core.runner.inside.showing import imports
from grader.core.runner.inside.waiting import without_waiting
from grader.core.runner.protocol import Kind, Request
from grader.core.runner.replies import Record, observation_record
from grader.core.values.codec import Encoder, Unanswered, Unsendable

_MOST_PRINTED = 200
MOST_SHOWN = 2000


class Printer(io.RawIOBase):
    """It keeps the start of what was printed, and drops the rest."""

    name = "<stdout>"
    start = b""
    most = _MOST_PRINTED

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        """What is written there is dropped."""
        return 2

    def close(self) -> None:
        """It stays open, whatever becomes of the streams that code wraps around it."""

    def write(self, data: Any) -> int:
        if len(self.start) < self.most:
            self.start += bytes(data[: self.most])
        return len(data)

    def stream(self) -> io.TextIOWrapper:
        return io.TextIOWrapper(self, "utf-8", "replace", write_through=True)


def seed_generators(seed: int = 0) -> None:
    random.seed(seed)
    np.random.seed(seed)
    if torch := sys.modules.get("torch"):
        with suppress(AttributeError):  # A student's own module may have that name.
            torch.manual_seed(seed)


def observe(
    request: Request, workspace: Workspace, limits: Limits, seed: int = 0
) -> tuple[list[Record], bool]:
    """A record for each case, and whether a limit cut them short."""
    parts = list(observe_in_parts(request, workspace, limits, seed))
    return [record for _, records in parts for record in records], parts[-1][0] is Kind.STOPPED


def observe_in_parts(
    request: Request,
    workspace: Workspace,
    limits: Limits,
    seed: int = 0,
    *,
    keeps_printed: bool = False,
) -> Iterator[tuple[Kind, list[Record]]]:
    encoder, printer, bans = Encoder(limits.output_mb * MB), Printer(), workspace.bans
    bans.enforce(request.banned)
    run = request.action.bind(workspace)
    if isinstance(run, Fault):
        yield Kind.OBSERVED, [observation_record(Observation(fault=run), encoder)]
        return
    records, ending = [], Kind.OBSERVED
    printer.most = MOST_SHOWN if keeps_printed else _MOST_PRINTED
    seed_generators(seed)
    with (
        without_waiting(vars(workspace.module)),
        redirect_stdout(printer.stream()),
        redirect_stderr(printer.stream() if keeps_printed else sys.stderr),
        cpu_alarm(limits.cpu_seconds) as alarm,
    ):
        for done, arguments in enumerate(request.cases, 1):
            printer.start, bans.broken = b"", None
            uses.clear()
            try:
                observation = alarm.run(partial(run, arguments))
                if bans.broken:
                    raise bans.broken
                if uses.needed:
                    raise ValueNeeded(uses.needed)
                gave_up = uses.not_imported if observation.value is None else None
                if gap := _doubted(request) or gave_up:
                    observation = replace(observation, gap=gap)
                # Beside a value, stray output would only keep equal answers from being equal.
                if (keeps_printed or observation.value is None) and not observation.printed:
                    printed = printer.start.decode(errors="replace")
                    observation = replace(observation, printed=printed)
                records.append(alarm.run(partial(observation_record, observation, encoder)))
            except BaseException as error:
                if isinstance(error, KeyboardInterrupt) and workspace.module.__spec__:
                    raise  # An imported module is the instructor's, and so is the Ctrl-C.
                fault = _explain(error, alarm, workspace, limits)
                printed = printer.start.decode(errors="replace") * keeps_printed
                failed = Observation(fault=fault, printed=printed, gap=_doubted(request, error))
                records.append(observation_record(failed, encoder))
                if alarm.rang or isinstance(error, MemoryError):
                    ending = Kind.STOPPED
                    break
            # Answers wait for as long as a rule of form may still undo them.
            if done in request.breaks and not (bans.form and bans.form.shortfall):
                yield Kind.PART, records
                records = []
    yield ending, _held_to_form(records, bans)


def _held_to_form(records: list[Record], bans: Bans) -> list[Record]:
    """A base case makes no call, so a rule of form is judged when all the cases have run."""
    if not (reason := bans.form and bans.form.shortfall):
        return records
    if faults := [record["fault"][1] for record in records if "value" not in record]:
        reason += f" Another case ended early. {faults[0]}"
    unmet = observation_record(Observation(fault=Fault(Outcome.BANNED, reason)), Encoder())
    return [unmet if "value" in record else record for record in records]


def _doubted(request: Request, error: BaseException | None = None) -> Gap | None:
    """Whether the case might have ended otherwise without placeholders."""
    # A driver may look at the figure or the file that the program was to make.
    has_driver = getattr(request.action, "driver", None)
    if has_driver and imports.replaced and "matplotlib.pyplot" in sys.modules:
        return gap_for("matplotlib")
    if uses.saved and (has_driver or isinstance(error, OSError)):
        return uses.saved
    # Compiled code refuses a placeholder without asking it anything.
    if isinstance(error, TypeError) and Placeholder.__name__ in exception_reason(error):
        return uses.doubted or next(map(gap_for, imports.replaced), None)
    return uses.doubted


def unsendable(subject: str, error: Unsendable) -> Fault:
    outcome = Outcome.UNTOUCHED if isinstance(error, Unanswered) else Outcome.WRONG
    return Fault(outcome, f"{subject} {error}.")


def _explain(error: BaseException, alarm: Alarm, workspace: Workspace, limits: Limits) -> Fault:
    if uses.needed and not isinstance(error, ValueNeeded):
        return workspace.explain(ValueNeeded(uses.needed), limits)
    if isinstance(error, Unsendable):
        return unsendable("The result", error)
    if alarm.rang and not isinstance(error, TimeIsUp):
        error = alarm.rang().with_traceback(error.__traceback__)
    return workspace.explain(workspace.bans.broken or error, limits)
