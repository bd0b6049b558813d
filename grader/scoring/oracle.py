"""The reference, answering a student's calls to a helper from a limited process of its own."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace

from grader.core.checks.check import Check
from grader.core.model.job import Job
from grader.core.model.limits import Limits
from grader.core.model.program import Program
from grader.core.runner.inside.helping import HEADER, REFUSED
from grader.core.runner.process import Launcher
from grader.core.runner.protocol import Order
from grader.core.runner.session import Died, Session, session

_MOST_REMEMBERED = 20_000
_LARGEST_REMEMBERED = 2_000


class ReferenceOracle:
    """It serves one student. Its process starts with the first call that the class has not made."""

    def __init__(
        self, launcher: Launcher, order: Order, memory: dict[bytes, tuple[float, bytes]]
    ) -> None:
        self._launcher, self._order, self._memory = launcher, order, memory
        self._stack = ExitStack()
        self._session: Session | None = None
        self._holder: object = None
        """The student's process for which the reference holds objects."""

    def __call__(self, request: bytes, caller: object) -> tuple[float, bytes]:
        if self._holder not in (None, caller):
            # Nothing that one process left here may reach the next, which may see no hidden case.
            self.close()
        if self._holder is None and (known := self._memory.get(request)):
            return known
        try:
            reply = self._process().call(request)
        except Died:
            self.close()
            return self._order.job.limits.cpu_seconds, REFUSED
        (seconds, is_pure), result = HEADER.unpack_from(reply), reply[HEADER.size :]
        if not is_pure:
            self._holder = caller
        elif len(request) + len(result) <= _LARGEST_REMEMBERED and result != REFUSED:
            if len(self._memory) >= _MOST_REMEMBERED:
                self._memory.clear()
            self._memory[request] = seconds, result
        return seconds, result

    def close(self) -> None:
        self._session = self._holder = None
        self._stack.close()

    def _process(self) -> Session:
        if self._session is None:
            self._session = self._stack.enter_context(session(self._launcher, self._order))
            self._session.load()
        return self._session


def helpers_order(reference: Program, checks: Sequence[Check]) -> Order:
    """The reference loads only what others build on."""
    helpers = sorted({earlier.name for check in checks for earlier in check.builds_on})
    limits = Limits.widest(check.limits for check in checks)
    if any(check.is_variable and check.builds_on for check in checks):
        # A notebook calls its helpers on the whole data, and its own limit pays for that.
        limits = replace(limits, cpu_seconds=limits.load_seconds(with_variables=True))
    return Order(reference, Job(tuple(helpers), limits))
