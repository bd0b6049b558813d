"""The check that calls a function, takes steps or runs a driver, and compares what comes of it."""

import ast
import dis
import inspect
import marshal
from collections.abc import Container, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from functools import cache, cached_property
from itertools import pairwise
from textwrap import dedent, indent
from types import ModuleType
from typing import Any

from grader.core.checks.check import Function, Verdict
from grader.core.checks.pasting import SourceWriter, Unwritable, call_of
from grader.core.checks.steps import Steps, listing
from grader.core.checks.stepwise import Stepwise, fault_in_raising
from grader.core.checks.value import ValueCheck
from grader.core.errors import did_you_mean
from grader.core.loading.names import code_objects
from grader.core.model.case import Case
from grader.core.model.grade import Display, Evidence
from grader.core.model.observation import Fault, Observation
from grader.core.model.outcome import Outcome
from grader.core.model.program import short_name
from grader.core.runner.inside.calling import Call, Recording
from grader.core.values.display import display

_NOT_SHIPPED = ("reference", "assignments", "grader")
_CAUGHT = "try:\n{}\nexcept Exception as error:\n    print(repr(error))"


@dataclass(eq=False)
class Exercise(ValueCheck):
    """One graded function or class, named as in the reference."""

    _: KW_ONLY
    driver: Function | None = None
    """For classes and several steps, `driver(module, *args)` makes the calls. It runs in the
    student's process, so it may use only its arguments and imported modules."""
    raises: tuple[type[Exception] | str, ...] = ()
    """Where the reference raises one of these, so must the student. One that the reference
    itself defines is given by its name."""
    messages: bool = False
    """The text of such an exception must be the reference's too."""
    prints: bool | None = None
    """Whether what it prints counts. By default it does in a step where the reference prints."""
    mutates: bool | None = None
    """If it is true, a call must leave its arguments as the reference does. If it is false, it
    must not change them."""
    yields: int = 0
    """A call returns an iterator, of which at most so many values are compared."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.raises, tuple):
            raise TypeError("raises must be a tuple, such as (ValueError,)")
        if {"Exception", "BaseException"}.intersection(self._recording.raises):
            raise ValueError(
                'with Exception, any crash would pass. Name the class: ("OutOfStock",)'
            )
        if not all(isinstance(one, bool | None) for one in (self.prints, self.mutates)):
            raise TypeError("prints and mutates must be True or False")
        if type(self.yields) is not int or self.yields < 0:
            raise TypeError("yields must be how many values to take, such as 10")
        if self.messages and not self.raises:
            raise ValueError("messages needs raises=(...)")
        if not self.has_one_answer and (self.prints or self.mutates or self.messages):
            raise ValueError("check and threshold judge a result, not prints, mutates or messages")

    @property
    def can_be_stood_in_for(self) -> bool:
        return True

    @property
    def options(self) -> tuple[object, ...]:
        return *super().options, self._recording, self.mutates, self.yields

    def names(self, cases: Sequence[Case] = ()) -> tuple[str, ...]:
        used = [name for case in cases if isinstance(case, Steps) for name in case.names]
        used += _taken_by(self.driver) if self.driver and cases else ()
        return self.name, *(name for name in used if name != short_name(self.name))

    @property
    def knows_its_names(self) -> bool:
        return not self.driver

    def parameters(self, reference: ModuleType) -> tuple[str, ...]:
        name, defined = self.name, vars(reference)
        if not callable(defined.get(name)):
            raise ValueError(f"the reference defines no {name}.{did_you_mean(name, defined)}")
        try:
            return tuple(inspect.signature(defined[name]).parameters)
        except ValueError:
            return ()  # A subclass of a builtin type, such as an exception, may have no signature.

    def action(self, *, is_scored: bool, driver: Function | None = None) -> Call:
        if driver:
            return Call(self.name, _portable(driver))
        return Call(
            self.name,
            self.driver and _portable(self.driver),
            not (is_scored or self.driver) and self.mutates is None,
            self.model_method,
            self.yields,
            self.rules,
            self._recording,
        )

    def expectation(self, case: Case, reference: Observation) -> Observation:
        if fault := reference.fault:
            for name in self._recording.raises:
                if name in fault.exception:
                    return Observation(fault=replace(fault, exception=(name,)))
            raise ValueError(f"the reference fails a case of {self.name}. {_advised(fault)}")
        if stepwise := self._stepwise(case):
            return replace(reference, value=stepwise.expectation(reference.value))
        return super().expectation(case, reference)

    def fault_in(self, case: Case, expected: Observation, observed: Observation) -> Fault | None:
        if expected.fault:
            return fault_in_raising(expected.fault.exception[0], observed.fault)
        if not observed.fault and (stepwise := self._stepwise(case)):
            found = stepwise.first_difference(expected.value, observed.value)
            return found[1] if found else None
        return super().fault_in(case, expected, observed)

    def evidence(self, verdict: Verdict, parameters: Sequence[str], title: str) -> Evidence:
        case, expected, observed = verdict.case, verdict.expected, verdict.observed
        if self.driver:
            parameters = self.driver.__code__.co_varnames[1 : self.driver.__code__.co_argcount]
        names = [*parameters, *(f"argument {n}" for n in range(len(case.args) + 1))]
        arguments = [*zip(names, case.args, strict=False), *case.keywords.items()]
        stepwise = self._stepwise(case)
        if stepwise and not expected.fault:
            names = [name for name, _ in arguments]
            steps, (wanted, got) = stepwise.shown(expected.value, observed, names)
        else:
            lines = [(step, "") for step in case.steps] if isinstance(case, Steps) else []
            steps = (listing(lines, None),) if lines else ()
            wanted, got = ((), ()) if stepwise else self.answers(expected, observed)
        if expected.fault:
            wanted = (Display("result", ((f"raises {expected.fault.exception[0]}",),)),)
        inputs = (*(display(name, value) for name, value in arguments), *(steps or self._steps))
        results = expected.value if isinstance(case, Steps) and stepwise else None
        raising = {at for at, one in enumerate(results or ()) if one.fault}
        found = results and stepwise and stepwise.first_difference(results, observed.value)
        call = self.pasted(case, raising, found[0] + 1 if found else None) if results else ""
        return Evidence(title, inputs, wanted, got, call=call)

    def is_plain_call(self, case: Case) -> bool:
        return not (self.driver or self._stepwise(case))

    def pasted(self, case: Case, raising: Container[int] = (), end: int | None = None) -> str:
        """The steps go on after those that are meant to raise, and stop before the `end`."""
        writer, setup, name = SourceWriter(), [], short_name(self.name)
        try:
            args = list(map(writer.write, case.args))
            keywords = {key: writer.write(value) for key, value in case.keywords.items()}
        except Unwritable:
            return ""
        if isinstance(case, Steps):
            setup = [f"{key} = {value}" for key, value in keywords.items()]
            steps = (
                _CAUGHT.format(indent(step, "    ")) if at in raising else step
                for at, step in enumerate(case.steps[:end])
            )
            return "\n".join([*sorted(writer.imports), *setup, *steps])
        if self.driver:
            if not self._steps or (name := self.driver.__name__) == "<lambda>":
                return ""
            modules = _portable(self.driver)[1].items()
            writer.imports |= {_import(module, alias) for alias, module in modules} | {"import sys"}
            setup, args = (
                [f"\n{_without_annotations(self.driver)}\n"],
                ["sys.modules[__name__]", *args],
            )
        call = call_of(name, [*args, *(f"{key}={value}" for key, value in keywords.items())])
        if self.yields:
            writer.imports.add("from itertools import islice")
            call = f"list(islice({call}, {self.yields}))"
        return "\n".join([*sorted(writer.imports), *setup, call])

    @cached_property
    def _recording(self) -> Recording:
        raises = tuple(kind if isinstance(kind, str) else kind.__name__ for kind in self.raises)
        arguments, only_last = self.mutates is not None, not self.has_one_answer
        return Recording(self.limits, raises, self.prints, arguments, self.messages, only_last)

    def _stepwise(self, case: Case) -> Stepwise | None:
        recording = self._recording
        applies = not recording.only_last if isinstance(case, Steps) else recording.covers_calls
        return Stepwise(self, recording, self.mutates, case) if applies else None

    @cached_property
    def _steps(self) -> tuple[Display, ...]:
        """Arguments alone do not tell what a driver called."""
        try:
            code = dedent(inspect.getsource(self.driver)).strip() if self.driver else ""
        except OSError:
            return ()
        return (Display("steps", ((code,),)),) if code else ()


def _advised(fault: Fault) -> str:
    advice = ""
    if "FileNotFoundError" in fault.exception:
        advice = " Put data files in the assignment's data/ folder, and open them as data/NAME."
    elif fault.exception:
        advice = f" If it should, add raises=({fault.exception[0]!r},) to the Exercise."
    elif fault.outcome in (Outcome.SIGNATURE, Outcome.WRONG):
        advice = " For a class or a closure, write Steps(...). For a generator, set yields=."
    return fault.reason + advice


def _import(module: str, alias: str) -> str:
    return f"import {module}" if module == alias else f"import {module} as {alias}"


def _without_annotations(driver: Function) -> str:
    """They name types that the student's file has not imported."""
    tree = ast.parse(dedent(inspect.getsource(driver)))
    for node in ast.walk(tree):
        if isinstance(node, ast.arg):
            node.annotation = None
        elif isinstance(node, ast.FunctionDef):
            node.returns = None
    return ast.unparse(tree)


@cache
def _taken_by(driver: Function) -> list[str]:
    """The names that it spells out after its first parameter, as in `module.Item`."""
    module = driver.__code__.co_varnames[:1]
    return [
        after.argval
        for part in code_objects(driver.__code__)
        for before, after in pairwise(dis.get_instructions(part))
        if before.argval in module and after.opname in ("LOAD_ATTR", "LOAD_METHOD")
    ]


def _portable(driver: Any) -> tuple[bytes, dict[str, str]]:
    """Only a driver's own code crosses, so that nothing of the assignment goes with it."""
    code = driver.__code__
    modules = {}
    instructions = (one for part in code_objects(code) for one in dis.get_instructions(part))
    used = {one.argval for one in instructions if one.opname == "LOAD_GLOBAL"}
    foreign = [*code.co_freevars]
    for name in sorted(used & driver.__globals__.keys()):
        value = driver.__globals__[name]
        if isinstance(value, ModuleType) and value.__name__.split(".")[0] not in _NOT_SHIPPED:
            modules[name] = value.__name__
        else:
            foreign.append(name)
    if foreign or driver.__defaults__ or driver.__kwdefaults__:
        raise ValueError(
            f"the driver {driver.__name__} uses {foreign[0] if foreign else 'a default value'}, "
            "but it may use only its arguments and imported packages"
        )
    return marshal.dumps(code), modules
