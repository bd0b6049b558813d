"""The action of calling a function, of taking steps, or of giving a driver the whole module."""

import marshal
import sys
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from itertools import islice
from types import FunctionType
from typing import Any, NamedTuple

import numpy as np

from grader.core.loading.bans import BANS
from grader.core.loading.form import FormWatch
from grader.core.loading.workspace import Workspace
from grader.core.model.case import HELD_OUT, STEPS
from grader.core.model.form import Form
from grader.core.model.limits import MB, Limits
from grader.core.model.observation import Fault, Observation
from grader.core.model.outcome import Outcome
from grader.core.runner.inside.stepping import Stepper, evaluate, restoring
from grader.core.runner.protocol import Arguments
from grader.core.values.forms import Wrong, describe
from grader.core.values.libraries import is_instance
from grader.core.values.objects import StepResult

_MOST_PRINTED = 1000


class Recording(NamedTuple):
    """What is noted besides a result. A case then gives a list of `StepResult`s."""

    limits: Limits = Limits()
    raises: tuple[str, ...] = ()
    prints: bool | None = None
    arguments: bool = False
    messages: bool = False
    only_last: bool = False
    """Steps give the value of the last one instead, as a call gives its result."""

    @property
    def most_printed(self) -> int:
        """So much of a step's text is kept. By default it is little, since it may be debugging."""
        if self.prints is None:
            return _MOST_PRINTED
        return self.limits.output_mb * MB // 10 * self.prints

    @property
    def covers_calls(self) -> bool:
        return bool(self.prints) or self.arguments or self.messages


class Call(NamedTuple):
    name: str
    driver: tuple[bytes, dict[str, str]] | None = None
    """Its marshalled code, and the modules that its global names stand for."""
    notes_changes: bool = False
    method: str = "predict"
    """A fitted model is asked through this about held-out inputs."""
    yields: int = 0
    form: Form | None = None
    recording: Recording = Recording()

    def bind(self, workspace: Workspace) -> Callable[[Arguments], Observation] | Fault:
        bans, module = workspace.bans, workspace.module
        if unusable := workspace.why_unusable(self.name) or bans.broken_in_loading(self.name):
            return unusable
        function, workspace.called = getattr(module, self.name), self.name
        if self.driver:
            code, modules = self.driver
            names = {name: sys.modules.get(m) or import_module(m) for name, m in modules.items()}
            function = partial(FunctionType(marshal.loads(code), names), module)
        # The instructor's own module was not rewritten, and is held to the rules in the sandbox.
        if not self.form or BANS not in vars(module):
            return partial(self._run, workspace, function)
        if self.name not in bans.forms:
            bans.forms[self.name] = FormWatch(
                self.form, self.name, vars(module), workspace.passages, workspace.graded, bans
            )
        watch = bans.form = bans.forms[self.name]
        run = partial(self._run, workspace, function)
        return watch.broken_in_loading(self.name) or watch.watching()(run)

    def _run(self, workspace: Workspace, function: Any, arguments: Arguments) -> Observation:
        args, kwargs = arguments
        held_out, steps = kwargs.pop(HELD_OUT, None), kwargs.pop(STEPS, None)
        workspace.bans.watch(function)
        workspace.bans.prints = self.recording.prints if steps else bool(self.recording.prints)
        if steps:
            return self._take_steps(workspace, steps, kwargs, held_out)
        before = _snapshot(args) if self.notes_changes else None
        try:
            if self.recording.covers_calls:
                value = self._recorded(workspace, function, args, kwargs, held_out)
            else:
                value = self._answer(function(*args, **kwargs), held_out)
        except TypeError as error:
            if self.driver or held_out is not None or workspace.innermost(error)[0]:
                raise
            reason = f"It cannot be called as the statement says: {error}."
            return Observation(fault=Fault(Outcome.SIGNATURE, reason))
        except Wrong as wrong:
            return Observation(fault=Fault(Outcome.WRONG, str(wrong)))
        return Observation(value, changed_argument=before is not None and before != _snapshot(args))

    def _answer(self, value: Any, held_out: Any) -> Any:
        if held_out is not None:
            return _predicted(value, self.method, held_out)
        if self.yields and not isinstance(value, Iterator):
            raise Wrong(f"It should yield its values, but it returns {describe(value)}.")
        return list(islice(value, self.yields)) if self.yields else value

    def _recorded(
        self, workspace: Workspace, function: Any, args: Any, kwargs: Any, held_out: Any
    ) -> list[StepResult]:
        """The call's result, and then each argument as the call left it."""
        recording = self.recording
        stepper = Stepper(workspace, recording.limits, recording.most_printed)
        result = stepper.record(
            lambda: self._answer(stepper.note(function)(*args, **kwargs), held_out),
            catches=recording.raises if recording.messages else (),
        )
        after = (*args, *kwargs.values()) if recording.arguments else ()
        return [result, *(StepResult(stepper.snapshot(one), True) for one in after)]

    def _take_steps(
        self, workspace: Workspace, steps: Any, values: dict[str, Any], held_out: Any
    ) -> Observation:
        recording = self.recording
        stepper = Stepper(workspace, recording.limits, recording.most_printed)
        scope = stepper.scope(self.name, values)
        with restoring(steps, scope) as watched:
            if not recording.only_last:
                return Observation(stepper.run(watched, scope, recording.raises))
            *_, value = (evaluate(step, scope) for step in watched)
        return Observation(value) if held_out is None else predictions(value, self.method, held_out)


def predictions(model: Any, method: str, inputs: Any) -> Observation:
    try:
        return Observation(_predicted(model, method, inputs))
    except Wrong as wrong:
        return Observation(fault=Fault(Outcome.WRONG, str(wrong)))


def _predicted(model: Any, method: str, inputs: Any) -> Any:
    """A model without the method is itself called, as a function or a PyTorch module is."""
    predict = getattr(model, method, model)
    if not callable(predict) or isinstance(model, type):
        lack = f", with no {method}()" * (model is not None)
        raise Wrong(f"It should be a fitted model, but it is {describe(model)}{lack}.")
    if is_instance(model, "torch.nn", "Module"):
        model.eval()
        predict = sys.modules["torch"].no_grad()(predict)
    return predict(inputs)


def _snapshot(args: tuple[Any, ...]) -> list[Any]:
    return [
        arg.tobytes() if isinstance(arg, np.ndarray) else repr(arg)
        for arg in args
        if isinstance(arg, (np.ndarray, list, dict, set))
    ]
