"""The test process. It holds the tests and real pytest, and never runs a student's code.

It collects the tests once, and then forks for each program, so that none can affect another.

    grader                        test process
    HAND_OVER (a Hosting)    ►    LOADED: whether collecting worked without a program
    JOB (a pickled Turn)     ►    RUNNING: the tests that it has, once the program's names are bound
    RESULT, or STOPPED       ►    ◄ CALL: a message of the link, which the grader passes on
    RESULT, or STOPPED       ►    ◄ TASKS: a ScriptRun, for a new student's process
                                  LOADED, once, before the first frame after reading a source
                                  OBSERVED: a Report for each test in turn
                                  READY once the fork is gone
"""

import gc
import os
import pickle
import random
import re
import sys
import traceback
from collections import Counter
from collections.abc import Callable, Generator
from dataclasses import asdict
from importlib import import_module
from typing import IO, Any, NoReturn

import pytest
from _pytest.runner import runtestprotocol

from grader.core.runner.protocol import Kind, dump, receive, send
from grader.core.suites import doctests as doctests
from grader.core.suites.evaluating import evaluators, forward_running
from grader.core.suites.inspecting import forward_gradients, forward_inspection, replace_builtins
from grader.core.suites.plan import (
    PYTEST_SETTINGS,
    SKIPPED,
    Conduct,
    Lesson,
    Listing,
    Part,
    Report,
    TestId,
    Turn,
)
from grader.core.suites.processes import Scripts
from grader.core.suites.stand_ins import StandIns
from grader.core.suites.tester import TesterEnd

_UNUSED_PLUGINS = """
    cacheprovider stepwise faulthandler junitxml pastebin doctest unraisableexception
    threadexception setuponly setupplan terminalprogress
"""
_PYPLOT = "matplotlib.pyplot"
_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")
_LONGEST_MESSAGE = 2000
_leave = os._exit


def host(part: Part, requests: IO[bytes], replies: IO[bytes]) -> None:
    _Host(part, requests, replies).serve()


class _Host:
    def __init__(self, part: Part, requests: IO[bytes], replies: IO[bytes]) -> None:
        self._part, self._requests, self._replies = part, requests, replies
        self._root = os.getcwd()  # noqa: PTH109
        sys.path.insert(0, self._root)
        self._end = TesterEnd(part, self._root)
        self._stand_ins = StandIns(part, self._end)
        forward_inspection(self._end)
        forward_gradients(self._end)
        forward_running(self._stand_ins)
        Scripts(self._stand_ins, lambda run: self._exchange(dump(run), Kind.TASKS))
        self._has_told_of_source = False
        self._turn = Turn((), None, {}, [])
        self._errors: list[tuple[str, BaseException | None]] = []
        """What has gone wrong in collecting, or in the current test."""
        self._uncollected: dict[str, str] = {}

    def serve(self) -> None:
        if self._part.is_warm:
            self._run_pytest()
        send(self._replies, Kind.LOADED, dump(not self._part.is_warm))
        self._take_turns(self._run_pytest)

    def _run_pytest(self) -> None:
        paths = [path for path, _ in self._part.files]
        settings = next((name for name in PYTEST_SETTINGS if name in paths), os.devnull)
        unused = _UNUSED_PLUGINS.split() + ["logging"] * (not self._part.reads_logs)
        options = [f"--{name}={self._root}" for name in ("rootdir", "confcutdir")]
        options += ["-c", settings, "-o", "addopts=", f"--basetemp={self._root}/.tmp"]
        options += ["--capture=sys", "-qq", "--continue-on-collection-errors"]
        options += [f"-pno:{name}" for name in unused] + [f"-p{one}" for one in self._part.plugins]
        os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
        if "hypothesis" in sys.modules:
            _make_repeatable(import_module("hypothesis"))
        if any(b"check_submitted_files" in text for _, text in self._part.files):
            files = import_module("gradescope_utils.autograder_utils.files")
            files.check_submitted_files.__defaults__ = (self._root,)
        sys.stderr = said = _Said()
        pytest.main([*options, "--", *self._part.collected], [self])
        if self._end.is_connected:  # It never came to the tests, as when conftest.py fails.
            self._uncollected[""] = self._end.refusal or self._tidy(said.text)
            self._run([])

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        for item in session.items:
            # pytest would read and parse each file of a traceback, which we never show.
            vars(item).update(dict.fromkeys(["repr_failure", "_repr_failure_py"], _no_text))
            _ = item.location  # Finding it here spares each fork.
        replace_builtins(self._end, evaluators(self._stand_ins))
        if self._end.is_connected:
            self._run(session.items)
        self._stand_ins.lift_placeholders()
        is_warm = not (self._stand_ins.needs_program or self._uncollected)
        send(self._replies, Kind.LOADED, dump(is_warm))
        self._take_turns(lambda: self._run(session.items))

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item, nextitem: pytest.Item | None) -> bool:
        """Nobody reads what pytest would print of each test."""
        runtestprotocol(item, log=False, nextitem=nextitem)
        return True

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if not report.passed:
            lines = [
                line[1:].strip() for line in report.longreprtext.split("\n") if line[:1] == "E"
            ]
            reason = self._end.refusal or " ".join(lines[-1:]) or report.longreprtext
            self._uncollected[report.nodeid.partition("::")[0]] = self._tidy(reason)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, call: pytest.CallInfo[None]) -> Generator[None, Any, Any]:
        report = yield
        if not report.passed:
            self._errors.append((report.outcome, call.excinfo.value if call.excinfo else None))
        return report

    def _take_turns(self, run: Callable[[], None]) -> NoReturn:
        folder, originals = self._end.folder, dict(self._part.files)
        state = random.getstate()  # A fork would seed it anew.
        gc.collect()
        gc.freeze()
        while True:
            turn = receive(self._requests)[1]
            if sys.platform != "linux" or not (child := os.fork()):
                try:
                    random.setstate(state)
                    self._connect(pickle.loads(turn))
                    run()
                finally:
                    _leave(0)
            status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
            folder.is_in_use = True
            changed = [path for path, _ in folder.changes()]
            gone = [(path, False) for path in reversed(changed)]
            folder.apply([*gone, *((path, originals[path]) for path in {*changed} & {*originals})])
            folder.is_in_use = False
            send(self._replies, Kind.READY, b"%d" % status)

    def _connect(self, turn: Turn) -> None:
        self._turn, end = turn, self._end
        self._stand_ins.sources = dict(turn.sources)
        end.folder.apply(list(turn.sources))
        end.folder.is_in_use = False
        end.guard.has_code = end.guard.has_text = False
        end.is_reference, end.attributes = turn.is_reference, set(turn.attributes)
        end.connect(self._exchange, self._stop)
        if self._part.draws:
            theirs = sys.modules[_PYPLOT] = end.ask("apply", _PYPLOT, "import")
            vars(import_module("matplotlib"))["pyplot"] = theirs

    def _exchange(self, message: bytes, kind: Kind = Kind.CALL) -> bytes:
        self._send(kind, message)
        answer, body = receive(self._requests)
        return body if answer == Kind.RESULT else _leave(0)

    def _send(self, kind: Kind, body: bytes) -> None:
        if self._end.guard.has_code and not self._has_told_of_source:
            self._has_told_of_source = True
            send(self._replies, Kind.LOADED)
        send(self._replies, kind, body)

    def _stop(self, error: BaseException) -> NoReturn:
        try:
            send(self._replies, Kind.STOPPED, dump(self._tidy(f"{type(error).__name__}: {error}")))
        finally:
            _leave(0)

    def _run(self, collected: list[pytest.Item]) -> NoReturn:
        self._stand_ins.fill_placeholders()
        items: dict[TestId, pytest.Item] = {}
        counts = Counter[str]()
        for item in collected:
            file, _, rest = item.nodeid.partition("::")
            function = f"{file}::{rest.partition('[')[0]}"
            items[function, counts[function]] = item
            counts[function] += 1
        tests, listings = [test for test in self._turn.tests or () if test in items], []
        for test, item in items.items() if self._turn.tests is None else ():
            listings.append([*test, vars(listing := _listing(item))])
            if not {test[0], f"{test[0]}[{listing.label}]"}.intersection(self._turn.skipped):
                tests.append(test)
        self._send(Kind.RUNNING, dump([tests, self._uncollected, listings]))
        for at, test in enumerate(tests, 1):
            following = items[tests[at]] if at < len(tests) else None
            report = self._run_one(test, items[test], following)
            lesson = self._lesson() if self._turn.is_reference else None
            self._send(Kind.OBSERVED, dump([vars(report), lesson and asdict(lesson)]))
        _leave(0)

    def _run_one(self, test: TestId, item: pytest.Item, following: pytest.Item | None) -> Report:
        end, function = self._end, _function(item)
        end.begin(str(test), Conduct() if end.is_reference else self._turn.conduct[test])
        self._errors.clear()
        item.ihook.pytest_runtest_protocol(item=item, nextitem=following)
        report = Report(test, float(not self._errors))
        if self._errors:
            self._explain(report, function, *self._errors[0])
        if (score := getattr(function, "__score__", None)) is not None and function.__weight__:
            report.credit = min(max(float(score) / function.__weight__, 0), 1)
            report.reason = report.reason or f"It earns {score:g} of {function.__weight__:g}."
        end.unearned = end.unearned or self._stand_ins.lacking_for(function)
        if end.refusal or end.unearned:
            report.credit, report.reason, report.details = 0, end.refusal, ""
            report.fault = "" if end.refusal else (end.unearned or b"").decode(errors="replace")
        if end.is_reference:
            end.conduct.probes = list(end.comparisons.find_probes())
        end.comparisons.probe(end.conduct.probes, report)
        return report

    def _explain(self, report: Report, function: Any, outcome: str, error: Any) -> None:
        if error is None or outcome == "skipped":
            report.reason = SKIPPED
            return
        if message := getattr(function, "__hide_errors__", None):
            report.reason = str(message)
            return
        try:
            lines = [str(error), *map(str, vars(error).get("__notes__", ()))]
        except Exception:
            lines = [""]
        kind = "" if type(error) is AssertionError else f"{type(error).__name__}: "
        text = self._tidy(kind + "\n".join(lines)) or "An assertion fails."
        report.reason = text.partition("\n")[0]
        if self._end.remark not in report.reason:
            report.reason += f" {self._end.remark}"
        frames = traceback.StackSummary.extract(
            traceback.walk_tb(error.__traceback__), lookup_lines=False
        )
        own = [one for one in frames if one.filename.startswith(self._root)]
        places = [f"{self._tidy(one.filename)}, line {one.lineno}: {one.line}" for one in own[-1:]]
        report.details = "\n".join([*places, text])
        report.fault = self._end.faults.get(id(error), self._end.crash).decode(errors="replace")

    def _lesson(self) -> Lesson:
        end, names = self._end, self._stand_ins.names
        return Lesson(end.conduct, sorted(end.attributes), sorted(names), sorted(end.guard.opened))

    def _tidy(self, text: str) -> str:
        """The same work gets the same words in every run."""
        text = _ADDRESS.sub("", text[: 2 * _LONGEST_MESSAGE]).replace(self._root + os.sep, "")
        return text.replace("Use -v to get more diff", "").strip()[:_LONGEST_MESSAGE]


class _Said:
    """Standard error, on which pytest says why it could not start."""

    text = ""

    def write(self, text: str) -> None:
        self.text = (self.text + text)[-_LONGEST_MESSAGE:]

    def flush(self) -> None:
        """Nothing is buffered."""


def _make_repeatable(hypothesis: Any) -> None:
    """Its deadline and its health checks would depend on the machine's load."""
    checks = list(hypothesis.HealthCheck)
    hypothesis.settings.register_profile(
        "grading", derandomize=True, database=None, deadline=None, suppress_health_check=checks
    )
    hypothesis.settings.load_profile("grading")
    # It would draw examples from the constants in the student's file and in the tests' own modules.
    providers = import_module("hypothesis.internal.conjecture.providers")
    vars(providers)["is_local_module_file"] = lambda _: False


def _listing(item: pytest.Item) -> Listing:
    function = _function(item)
    return Listing(
        item.name.partition("[")[2][:-1],
        (getattr(function, "__doc__", None) or "").strip().partition("\n")[0],
        getattr(function, "__weight__", None),
        str(getattr(function, "__number__", None) or ""),
        getattr(function, "__visibility__", None) or "",
        hasattr(function, "__leaderboard_column__"),
    )


def _function(item: pytest.Item) -> Any:
    return getattr(item, "function", None)


def _no_text(*_: Any, **__: Any) -> str:
    return ""
