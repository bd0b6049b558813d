"""The check that compares the value which a file gives a name."""

from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import KW_ONLY, dataclass, field, replace
from types import ModuleType
from typing import Any, ClassVar, Literal, Self

from grader.core.checks.check import F, Function, Verdict
from grader.core.checks.secrecy import OuterForm
from grader.core.checks.value import ValueCheck
from grader.core.loading.readings import names_in
from grader.core.model.case import HELD_OUT, Case
from grader.core.model.grade import Evidence
from grader.core.model.observation import Fault, Observation
from grader.core.model.outcome import Outcome
from grader.core.model.program import FILES, Files, short_name
from grader.core.runner.inside.lookup import Lookup
from grader.core.values.forms import is_pandas, sentence

ON_OTHER_DATA = (
    "It is right for the data that you were given, but not for other data of the same kind. "
    "Work it out from the given files, and rely on nothing that happens to hold only for these, "
    "such as a number that you read off or rows that all have a match."
)
ONLY_THE_FORM = "Its type fits, and only grading tells whether it is right."
_LONGEST_SHOWN = 50
_SHOWN = ("type", "size", "value")


@dataclass(eq=False)
class Variable(ValueCheck):
    """Its one example is the run on the assignment's own data, which is scored like any case."""

    _: KW_ONLY
    of: str = ""
    """An expression to compare in place of the name, such as `frame["year"]`."""
    show: Literal["type", "size", "value"] = "type"
    """How much students are told of the expected value."""
    _is_public: bool = field(default=False, init=False)

    takes_cases: ClassVar[bool] = False
    needs_process: ClassVar[bool] = True
    is_variable: ClassVar[bool] = True

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.show not in _SHOWN:
            raise ValueError(f"show must be one of {', '.join(map(repr, _SHOWN))}")
        if not all(one.can_be_stood_in_for for one in self.builds_on):
            # A right value in place of the student's would put an answer into their process.
            raise ValueError("a Variable can build only on functions and classes")
        if self.form and (self.form.recursion is not None or self.form.calls or self.form.methods):
            raise ValueError(
                "a Variable's Form takes only loops, comprehensions, avoids and exempt"
            )
        try:
            if not names_in(self.expression):
                raise SyntaxError
        except SyntaxError:
            raise ValueError(f"'{self.expression}' must be a name, or use one") from None

    @property
    def expression(self) -> str:
        return self.of.strip() or short_name(self.name)

    def names(self, cases: Sequence[Case] = ()) -> tuple[str, ...]:
        return (self.name, *names_in(self.expression))

    @property
    def entry(self) -> str:
        return self.module

    @property
    def starter(self) -> str:
        name = short_name(self.name)
        return f"{name} = ..." if self.expression == name else f"# YOUR CODE: {name}"

    def is_changed_by(self, name: str) -> bool:
        return True

    def variant_of(self, case: Case) -> Files:
        files = case.kwargs.get(FILES, {})
        if case.args or case.kwargs.keys() - {FILES, HELD_OUT} or not isinstance(files, dict):
            raise ValueError('a case of a Variable is Case(files={"data/NAME": content})')
        return tuple((str(path), _content(content)) for path, content in files.items())

    @property
    def options(self) -> tuple[object, ...]:
        return (*super().options, self.of, self.show)

    @property
    def is_secret(self) -> bool:
        """A check of the author's own, or a threshold, needs no expected value."""
        return self.has_one_answer and self.show != "value"

    @property
    def judges_only_the_form(self) -> bool:
        return self._is_public

    def public(self) -> Self:
        if not self.is_secret:
            return self
        public = copy(self)
        public._is_public = True
        return public

    def hidden(
        self, *, count: int = 1, also: Sequence[Case] = (), weight: float = 1
    ) -> Callable[[F], F]:
        """Add variants of the data. Each is a `Case(files={path: content})`, and costs one run."""
        if self.check:
            raise ValueError("check= would not know the data of a variant, so it takes no hidden")
        return super().hidden(count=count, also=also, weight=weight)

    def parameters(self, reference: ModuleType) -> tuple[str, ...]:
        return ()

    def action(self, *, is_scored: bool, driver: Function | None = None) -> Lookup:
        return Lookup(self.name, self.model_method, self.rules)

    def expectation(self, case: Case, reference: Observation) -> Observation:
        if self._is_public:
            return Observation(tuple(self._form(reference)))
        if fault := reference.fault:
            advice = ' Compare a part of it: of="...".' * (fault.outcome is Outcome.WRONG)
            if advice and self.threshold:
                advice = " A model needs an example: examples=[Case().held_out(X, y)]."
            raise ValueError(
                f"the reference gives no value for {self.name}. {fault.reason}{advice}"
            )
        if reference.value is None:
            raise ValueError(f"in the reference, {self.expression} is None.")
        return super().expectation(case, reference)

    def fault_in(self, case: Case, expected: Observation, observed: Observation) -> Fault | None:
        if FILES in case.kwargs:
            # Even the kind of error could spell out the hidden data.
            is_right = not observed.fault and not self.difference(case, expected, observed)
            return None if is_right else Fault(Outcome.WRONG, ON_OTHER_DATA)
        if observed.fault:
            return observed.fault
        name, value = self._subject, observed.value
        if self._is_public:
            reason = OuterForm(*expected.value).objection(value, name)
        elif (reason := self.difference(case, expected, observed)) and self.is_secret:
            reason = (
                self._form(expected).objection(value, name) or f"{sentence(name)} is not right."
            )
        return Fault(Outcome.WRONG, reason) if reason else None

    def difference(self, case: Case, expected: Observation, observed: Observation) -> str | None:
        """It quotes the expected value, so it is for the instructor unless that is shown."""
        wanted, value = expected.value, observed.value
        if self.has_one_answer and not self.exact and _is_choice(wanted):
            wanted, value = _in_capitals(wanted), _in_capitals(value)
        return self.reason(case, wanted, value, self._subject)

    @property
    def _subject(self) -> str:
        """A long expression would drown the message."""
        is_short = len(self.expression) <= _LONGEST_SHOWN or not self.of
        return self.expression if is_short else f"the checked part of {short_name(self.name)}"

    def evidence(self, verdict: Verdict, parameters: Sequence[str], title: str) -> Evidence:
        # Marking the entries that differ would tell which of the others are right.
        nothing = Observation(fault=verdict.fault)
        wanted, got = self.answers(
            nothing if self.is_secret else verdict.expected, verdict.observed
        )
        name = "its predictions" if self.threshold else self._subject
        wanted, got = (
            tuple(replace(one, name=one.name.replace("result", name)) for one in side)
            for side in (wanted, got)
        )
        return Evidence("At its question", (), wanted, got)

    def _form(self, expected: Observation) -> OuterForm:
        return OuterForm.of(expected.value, with_size=self.show == "size")


def _is_choice(value: Any) -> bool:
    """Whether it is the letter of an option, or several of them."""
    letters = list(value) if isinstance(value, list | tuple | set) else [value]
    return any(
        all(isinstance(one, str) and one in options for one in letters)
        for options in (set("ABCDEFGH"), set("abcdefgh"))
    ) and len(set(letters)) == len(letters)


def _in_capitals(value: Any) -> Any:
    if type(value) in (list, tuple, set):
        return type(value)(map(_in_capitals, value))
    return value.strip().upper() if isinstance(value, str) else value


def _content(content: Any) -> bytes:
    if is_pandas(content):
        content = content.to_csv(index=False, lineterminator="\n")
    if not isinstance(content, str | bytes):
        raise ValueError("a file's content must be text, bytes or a DataFrame")
    return content.encode() if isinstance(content, str) else content
