"""The grader's end of the conversation with one process."""

import pickle
import re
import shutil
import signal
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress

from grader.core.model.limits import MB
from grader.core.model.observation import Fault, LoadReport
from grader.core.model.outcome import Outcome
from grader.core.model.program import Files, Program
from grader.core.runner.process import DiskFull, Launcher, Process, SandboxFault
from grader.core.runner.protocol import Kind, Order, receive, send, split_call
from grader.core.runner.replies import GARBLED, Observations, joined, read_report
from grader.core.runner.watchdog import Watchdog
from grader.core.values.codec import Malformed

Oracle = Callable[[bytes, object], tuple[float, bytes]]
"""It answers a session's delegated call, and says how much CPU time that took."""
_START_SECONDS = 60
# Each part counts for so much more, so that empty ones cannot fill the grader's memory.
_PART_BYTES = 200
_NUMBER = re.compile(rb"\d{1,9}")


class Died(Exception):
    """The process gave no answer, and that is the student's doing."""

    def __init__(self, fault: Fault, by_wall_clock: bool = False) -> None:
        self.fault = fault
        self.by_wall_clock = by_wall_clock


class Session:
    def __init__(
        self,
        process: Process,
        watchdog: Watchdog,
        order: Order,
        oracle: Oracle | None,
        is_confined: bool,
    ) -> None:
        self.statement: int | None = None
        """The number of the last top-level statement that the process began."""
        self.parts: list[Observations] = []
        """What it has sent so far of its answer to the current request."""
        self._process, self._watchdog, self._order, self._job = process, watchdog, order, order.job
        self._oracle, self._is_confined = oracle, is_confined
        self.pid, self.folder = process.pid, process.folder

    def load(self) -> LoadReport:
        job, program = self._job, self._order.program.only_code()
        self._watchdog.allow(_START_SECONDS)
        self.tell(Kind.JOB, pickle.dumps(self._order._replace(program=program)))
        try:
            kind, body = receive(self._process.replies)
        except (EOFError, OSError):
            kind, body = Kind.STOPPED, b"it ended at once"
        if kind != Kind.READY:
            raise SandboxFault(f"A sandbox did not start: {body.decode(errors='replace')}")
        has_variables = bool(program.readings and program.entered_at(job.entry).readings)
        seconds = job.limits.load_seconds(with_variables=has_variables)
        # The loader stops itself at its limit, but the last statement may start just before it.
        _, body = self._reply(seconds + job.limits.cpu_seconds, Kind.LOADED)
        try:
            return read_report(body)
        except Malformed:
            raise Died(GARBLED) from None

    def ask(
        self, requests: Sequence[bytes], seconds: float | None = None
    ) -> Iterator[tuple[Observations, bool]]:
        """Each task's observations, and whether the process stopped after them."""
        if not requests:
            return
        seconds = seconds or self._job.limits.cpu_seconds
        self._watchdog.allow(seconds)
        self.tell(Kind.TASKS, pickle.dumps(requests))
        for _ in requests:
            kind, body = self._reply(seconds, Kind.OBSERVED, Kind.STOPPED)
            whole = joined([*self.parts, Observations(body)]) if self.parts else Observations(body)
            self.parts = []
            yield whole, kind == Kind.STOPPED

    def call(self, request: bytes) -> bytes:
        self._watchdog.allow(self._job.limits.cpu_seconds)
        self.tell(Kind.CALL, request)
        return self._reply(self._job.limits.cpu_seconds, Kind.RESULT)[1]

    def allow(self, seconds: float | None) -> None:
        """The exchanges that follow share this much CPU time. Between them, waiting is free."""
        self._watchdog.pause()
        self._watchdog.allow(seconds)

    def exchange(self, kind: Kind | None, body: bytes, *kinds: Kind) -> tuple[int, bytes]:
        """It sends a frame, if there is a kind, and reads the next, which must be of `kinds`."""
        self._watchdog.charge(0)
        if kind:
            self.tell(kind, body)
        try:
            reply = receive(self._process.replies, 2 * self._job.limits.output_mb * MB)
        except Malformed:
            raise Died(GARBLED) from None
        except EOFError:
            raise self._death() from None
        self._watchdog.pause()
        if reply[0] not in kinds:
            raise Died(GARBLED)
        return reply

    def tell(self, kind: Kind, body: bytes) -> None:
        # If the process is gone, the next read finds out why.
        with suppress(OSError):
            send(self._process.requests, kind, body)

    def _reply(self, seconds: float, *kinds: Kind) -> tuple[int, bytes]:
        self._watchdog.allow(seconds)
        # JSON may take more room than the encoder reckons, such as for escaped text.
        most = 2 * self._job.limits.output_mb * MB
        is_linked = self._job.delegated or Kind.RESULT in kinds
        longest_call = 2 * self._job.limits.link_bytes if is_linked else 0
        try:
            while True:
                kind, body = receive(self._process.replies, max(most, longest_call))
                if len(body) > most and kind not in (Kind.CALL, Kind.RESULT):
                    raise Malformed("too long")
                if kind in kinds:
                    return kind, body
                if kind == Kind.RUNNING and Kind.LOADED in kinds and _NUMBER.fullmatch(body):
                    self.statement = int(body)
                    continue
                if kind == Kind.PART and Kind.OBSERVED in kinds:
                    self.parts.append(Observations(body))
                    most -= len(body) + _PART_BYTES
                    continue
                if kind != Kind.CALL or self._oracle is None:
                    raise Malformed("out of turn")
                # Otherwise a process could ask the reference for the very answer that it owes.
                if split_call(body)[0] not in self._job.delegated:
                    raise Malformed("not its helper")
                self._watchdog.pause()
                spent, result = self._oracle(body, self)
                self._watchdog.charge(spent)
                self.tell(Kind.RESULT, result)
        except Malformed:
            raise Died(GARBLED) from None
        except EOFError:
            raise self._death() from None
        finally:
            self._watchdog.allow(None)

    def _death(self) -> Exception:
        status = self._process.status()
        if self._watchdog.verdict:
            return Died(self._watchdog.verdict, self._watchdog.used_wall_clock)
        # Confined code can send no signal, so these came from outside.
        if self._is_confined and -status in (signal.SIGKILL, signal.SIGTERM, signal.SIGHUP):
            return SandboxFault("Something outside the grader killed a student's process.")
        how = signal.strsignal(-status) if status < 0 else f"exit code {status}"
        return Died(Fault(Outcome.CRASH, f"It crashed or ended the Python interpreter ({how})."))


@contextmanager
def session(launcher: Launcher, order: Order, oracle: Oracle | None = None) -> Iterator[Session]:
    job = order.job
    process = launcher.start(job.limits, _on_disk(order.program), order.program.sources)
    watchdog = Watchdog(launcher, process, job.limits)
    try:
        _require_room(process, job.limits.disk_mb)
        yield Session(process, watchdog, order, oracle, launcher.is_confined)
        _require_room(process, 1)
    finally:
        watchdog.close()
        process.close()


def _on_disk(program: Program) -> Files:
    """The working folder's files. A helper module is among them, since code may open it."""
    is_opened = program.is_deferred or any("__file__" in one.text for one in program.main.cells)
    sources = program.sources if is_opened else program.helpers
    scripts = (one for one in sources if one.cells and not one.is_notebook)
    modules = ((one.name, one.text.encode(errors="replace")) for one in scripts)
    files = (*modules, *program.files, *program.given)
    if not any("/" in name for name, _ in files):
        return files
    # Outside Windows a backslash is part of a name, so a copy under that name makes the path work.
    code = "".join(source.text for source in program.sources).replace("\\\\", "\\")
    spelled = ((name.replace("/", "\\"), data) for name, data in files if "/" in name)
    return (*files, *(one for one in spelled if one[0] in code))


def _require_room(process: Process, megabytes: int) -> None:
    """A write that fails on a full disk must not count as the student's error."""
    if shutil.disk_usage(process.folder.parent).free < megabytes * MB:
        raise DiskFull(f"The disk that holds {process.folder.parent} is nearly full.")
