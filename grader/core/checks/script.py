"""The check that runs a program from the top, and compares what it prints and writes."""

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from difflib import SequenceMatcher
from functools import cached_property
from itertools import product
from types import ModuleType
from typing import Any, ClassVar, NamedTuple

from grader.core.checks.check import Check, Function, Verdict
from grader.core.checks.transcript import TextRules, Transcript, View, clipped, lines_of
from grader.core.errors import did_you_mean
from grader.core.model.case import Case
from grader.core.model.grade import Display, Evidence
from grader.core.model.observation import Fault, Observation
from grader.core.model.outcome import Outcome
from grader.core.model.outline import Finder
from grader.core.reading.scan import runs_something
from grader.core.runner.inside.executing import Execute, Setting
from grader.core.runner.inside.terminal import ERROR, FAREWELL, PRINTED, PROMPT
from grader.core.text import common_start, count, from_near, one_line
from grader.core.values.compare import Tolerance
from grader.core.values.forms import Wrong

_IGNORABLE = ("case", "spacing", "prompts")
_AS_PRINTED = Tolerance()
_STARTER = """if __name__ == "__main__":
    # Write your program here, in place of the next line.
    raise NotImplementedError"""
_FILES_ADVICE = " Put the files that it reads in given/, or in the case's files=."
_LEGEND = "(- expected, + yours, · a space, → a tab)"
_IN_A_PROMPT = " You show that text in a prompt, which does not count: print it as a line."
_NO_PROMPT = " A whole printed line counts as output. If it is your prompt, pass it to input()."
_LEFT_WAITING = Fault(Outcome.EXCEPTION, "It waits for more input.", exception=("EOFError",))


class _Mismatch(NamedTuple):
    reason: str
    expected: Sequence[str] = ()
    got: Sequence[str] = ()
    file: str = ""


@dataclass(eq=False)
class Script(Check):
    """A program that is run from the top. In a tree, its name is that of its file."""

    _: KW_ONLY
    ignore: Sequence[str] = ()
    """Any of "case", "spacing" and "prompts"."""
    tolerance: Tolerance = _AS_PRINTED
    """With one, the numbers in the text are compared by their values."""

    takes_cases: ClassVar[bool] = False
    needs_process: ClassVar[bool] = True
    is_isolated: ClassVar[bool] = True

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.ignore, list | tuple | set):
            raise TypeError('ignore must be a list, such as ["case", "prompts"]')
        for word in sorted(set(self.ignore) - set(_IGNORABLE)):
            advice = did_you_mean(word, _IGNORABLE) or f" There are: {', '.join(_IGNORABLE)}."
            raise ValueError(f"there is no '{word}' to ignore.{advice}")
        if self.builds_on or self.returns:
            raise TypeError("a script takes neither builds_on nor returns")
        for case in self.examples:
            _setting(case)

    def names(self, cases: Sequence[Case] = ()) -> tuple[str, ...]:
        return ()

    @property
    def module(self) -> str:
        return self.name

    @property
    def starter(self) -> str:
        return _STARTER

    @property
    def finder(self) -> Finder:
        return runs_something

    @property
    def options(self) -> tuple[object, ...]:
        return (self._rules, sorted(self.ignore))

    def is_changed_by(self, name: str) -> bool:
        return True

    def parameters(self, reference: ModuleType) -> tuple[str, ...]:
        return ()

    def action(self, *, is_scored: bool, driver: Function | None = None) -> Execute:
        return Execute(self.name, self.limits)

    def expectation(self, case: Case, reference: Observation) -> Observation:
        _setting(case)
        fault = reference.fault
        # A case that types nothing at all may be one that its author forgot to write.
        is_left_waiting = bool(case.args and fault and "EOFError" in fault.exception)
        if fault and not (is_left_waiting and Transcript.of(reference.value).waits):
            advice = _FILES_ADVICE * ("FileNotFoundError" in fault.exception)
            raise ValueError(f"the reference fails a case of {self.name}. {fault.reason}{advice}")
        own = Transcript.of(reference.value)
        own = own.while_waiting() if fault else own
        # What the reference logs is no part of the answer, and students are not shown it.
        screen = [one for one in own.screen if one[0] != ERROR]
        value = {"screen": screen, "files": own.files, "code": own.code}
        return Observation(value, fault and _LEFT_WAITING)

    def fault_in(self, case: Case, expected: Observation, observed: Observation) -> Fault | None:
        if observed.fault and not (expected.fault and _waits(observed.value)):
            # Python's error only tells that nobody typed: the program is wrong to ask.
            asks = "EOFError" in observed.fault.exception and _waits(observed.value)
            return replace(observed.fault, outcome=Outcome.WRONG) if asks else observed.fault
        mismatch = self._mismatch(case, expected.value, observed.value, bool(expected.fault))
        return Fault(Outcome.WRONG, one_line(mismatch.reason, 500)) if mismatch else None

    def agrees(self, known: Any, answer: Any) -> bool:
        return not self._mismatch(Case(), known, answer)

    def evidence(self, verdict: Verdict, parameters: Sequence[str], title: str) -> Evidence:
        setting, expected = _setting(verdict.case), Transcript.of(verdict.expected.value)
        command = ["python", f"{self.name.replace('.', '/')}.py", *setting.args]
        inputs = [_text("command", clipped([shlex.join(command)]))]
        inputs += [_text("typed", clipped(setting.typed.splitlines()))] * bool(setting.typed)
        inputs += (_file(name, content) for name, content in setting.files.items())
        try:
            got = Transcript.of(verdict.observed.value)
        except Wrong:
            return Evidence(title, tuple(inputs), tuple(_displays(expected, 0, "")))
        waits, value = bool(verdict.expected.fault), verdict.observed.value
        got = got.while_waiting() if waits and got.waits else got
        found = self._mismatch(verdict.case, verdict.expected.value, value, waits)
        if not found or (verdict.observed.fault and not waits):
            found = _Mismatch("", *self._closest(expected, got))
        at = self._rules.first_difference(found.expected, found.got)
        around = 0 if found.file else at or 0
        with_code = got.code != expected.code and not waits
        own = list(_displays(got, around, found.file, with_code=with_code))
        if at is not None:
            own.append(
                _text("differences", f"{_LEGEND}\n{self._rules.diff(found.expected, found.got)}")
            )
        wanted = list(_displays(expected, around, found.file, with_code=with_code))
        wanted += [_text("then", "It waits for more input.")] * waits
        return Evidence(title, tuple(inputs), tuple(wanted), tuple(own))

    @cached_property
    def _rules(self) -> TextRules:
        tolerance = None if self.tolerance is _AS_PRINTED else self.tolerance
        return TextRules("case" in self.ignore, "spacing" in self.ignore, tolerance)

    def _mismatch(
        self, case: Case, expected_value: Any, value: Any, must_wait: bool = False
    ) -> _Mismatch | None:
        try:
            expected, got = Transcript.of(expected_value), Transcript.of(value)
        except Wrong as wrong:
            return _Mismatch(str(wrong))
        # One that reads all of its input first has printed nothing by the time that it waits.
        versions = [got.while_waiting(), got] if must_wait and got.waits else [got]
        got, differ = versions[0], self._rules.first_difference
        readings = (pair for one in versions for pair in self._readings(expected, one))
        if must_wait and not got.waits:
            reason = "It should wait for more input here, but it ends."
            return _Mismatch(reason, *self._closest(expected, got))
        if all(differ(*pair) is not None for pair in readings):
            return self._in_output(expected, got)
        for name, content in expected.files.items():
            if name not in got.files or (got.files[name] is None) != (content is None):
                return _Mismatch(
                    f"It should {'remove' if content is None else 'write'} {name}.", file=name
                )
            if mismatch := self._in_file(name, content or b"", got.files[name] or b""):
                return mismatch
        for name in sorted(got.files.keys() & _setting(case).files.keys() - expected.files.keys()):
            return _Mismatch(f"It should leave {name} as it is.", file=name)
        if got.code != expected.code:
            return _Mismatch(f"It should end with exit code {expected.code}, not {got.code}.")
        return None

    def _readings(
        self, expected: Transcript, got: Transcript
    ) -> Iterator[tuple[list[str], list[str]]]:
        """Ways to line the two up. Any will do, and the first is the plainest."""
        plain = [(View(), View()), (View(breaks=False), View(breaks=False))]
        # A prompt is what `input` is given, or else the unfinished line where the user types.
        bare = View((PRINTED, FAREWELL), breaks=False, drops=(PRINTED,))
        others = (bare, View(drops=(PRINTED, PROMPT)), bare._replace(drops=()))
        pairs = [(bare, other) for other in others if "prompts" in self.ignore] + plain
        wanted, given = expected.versions(if_invited=True), got.versions()
        for right, one, (ours, theirs) in product(wanted, given, pairs):
            # A program that fails may print its message, pass it to `exit`, or write it to stderr.
            kinds = {*theirs.kinds}
            failing = [kinds - {FAREWELL}, kinds | {ERROR}] if got.code else []
            for counted in (kinds, *failing):
                lines = right.lines(ours), one.lines(theirs._replace(kinds=counted))
                yield self._rules.counted(lines[0]), self._rules.counted(lines[1])

    def _closest(self, expected: Transcript, got: Transcript) -> tuple[list[str], list[str]]:
        """The reading for feedback. Prompts may hold lines that count, or be printed."""
        readings = self._readings(expected, got)
        first = next(readings)
        if "prompts" not in self.ignore:
            return first
        due = set(first[0])

        def progress(reading: tuple[list[str], list[str]]) -> tuple[int, bool]:
            want, have = reading
            at = self._rules.first_difference(want, have)
            pairs = [] if at is None else zip(want[at:][:1], have[at:], strict=False)
            is_near = any(line in due and _are_alike(line, own) for line, own in pairs)
            return sum(line in due for line in want[:at]), is_near

        return max([first, *readings], key=progress)

    def _in_output(self, expected: Transcript, got: Transcript) -> _Mismatch:
        want, have = self._closest(expected, got)
        if "prompts" not in self.ignore:
            return self._in_lines("the output", want, have)
        is_bare = want == next(self._readings(expected, got))[0]
        found = self._in_lines("the output" + " (prompts aside)" * is_bare, want, have)
        advice = _on_prompts(got, want, have, self._rules.first_difference(want, have) or 0)
        return found._replace(reason=found.reason + advice)

    def _in_file(self, name: str, expected: bytes, got: bytes) -> _Mismatch | None:
        if expected == got:
            return None
        want, have = _decoded(expected), _decoded(got)
        if want is None or have is None:
            return _Mismatch(f"The file {name} does not hold the right bytes.", file=name)
        lines = self._rules.counted(lines_of(want)), self._rules.counted(lines_of(have))
        if self._rules.first_difference(*lines) is None:
            return None
        return self._in_lines(name, *lines)._replace(file=name)

    def _in_lines(self, what: str, expected: list[str], got: list[str]) -> _Mismatch:
        at = self._rules.first_difference(expected, got) or 0
        if at == len(got):
            end = f"ends after {count(at, 'line')}" if got else "is empty"
            reason = (
                f"A line is missing: {what} {end}, where {from_near(expected[at], 0)!r} is due."
            )
        elif at == len(expected):
            reason = f"Line {at + 1} of {what} is one too many: {from_near(got[at], 0)!r}."
        else:
            cut = common_start(expected[at], got[at])
            want, have = (repr(from_near(one[at], cut)) for one in (expected, got))
            reason = f"Line {at + 1} of {what} should be {want}, but it is {have}."
            if replace(self._rules, ignores_case=True).same(expected[at], got[at]):
                reason += " They differ only in capital letters."
            elif replace(self._rules, ignores_spacing=True).same(expected[at], got[at]):
                reason += " They differ only in spacing."
        return _Mismatch(reason, expected, got)


def _on_prompts(got: Transcript, want: list[str], have: list[str], at: int) -> str:
    """Advice where the first line that differs is output in a prompt, or a printed prompt."""
    if any(line and f" {line} " in f" {text} " for line in want[at:][:1] for text in got.typed_on):
        return _IN_A_PROMPT
    is_extra = have[at:] and not any(_are_alike(line, have[at]) for line in want)
    return _NO_PROMPT if is_extra and have[at] in got.lines_before_typing else ""


def _are_alike(one: str, other: str) -> bool:
    return SequenceMatcher(None, one[:200].casefold(), other[:200].casefold()).ratio() > 0.6


def _setting(case: Case) -> Setting:
    return Setting.of((case.args, case.kwargs))


def _waits(value: Any) -> bool:
    try:
        return Transcript.of(value).waits
    except Wrong:
        return False


def _displays(
    transcript: Transcript, around: int, file: str, *, with_code: bool = False
) -> Iterator[Display]:
    screen = transcript.shown(around)
    yield _text("screen", screen, "(«typed»)" * ("«" in screen))
    if (content := transcript.files.get(file)) is not None:
        yield _file(file, content)
    if with_code:
        yield _text("exit code", str(transcript.code))


def _file(name: str, content: bytes) -> Display:
    text = _decoded(content)
    shown = count(len(content), "byte") if text is None else clipped(lines_of(text))
    return _text(name, shown or "(empty)")


def _decoded(content: bytes) -> str | None:
    """It is None for a file that is not text."""
    try:
        return None if b"\0" in content else content.decode("utf-8-sig")
    except UnicodeDecodeError:
        return None


def _text(name: str, text: str, remark: str = "") -> Display:
    return Display(name, ((text,),), remark)
