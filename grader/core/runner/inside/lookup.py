"""The action of handing over a variable, as it was at its question's place."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from grader.core.loading.form import FormWatch
from grader.core.loading.workspace import Workspace
from grader.core.model.case import HELD_OUT
from grader.core.model.form import Form
from grader.core.model.observation import Fault, Observation
from grader.core.model.outcome import Outcome
from grader.core.runner.inside.calling import predictions
from grader.core.runner.protocol import Arguments


class Lookup(NamedTuple):
    name: str
    method: str = ""
    """A fitted model is asked through this about held-out inputs."""
    form: Form | None = None

    def bind(self, workspace: Workspace) -> Callable[[Arguments], Observation] | Fault:
        if (absent := workspace.faults.get(self.name)) and absent.outcome is Outcome.MISSING:
            return absent
        taken = workspace.values[self.name].observation
        return taken.fault or self._broken_rule(workspace) or partial(self._give, taken.value)

    def _broken_rule(self, workspace: Workspace) -> Fault | None:
        bans, namespace = workspace.bans, vars(workspace.module)
        if (banned := bans.broken_in_loading(self.name)) or not self.form:
            return banned
        watch = FormWatch(self.form, "", namespace, workspace.passages, workspace.graded, bans)
        return watch.broken_in_loading(self.name, is_variable=True)

    def _give(self, value: Any, arguments: Arguments) -> Observation:
        inputs = arguments[1].get(HELD_OUT)
        return Observation(value) if inputs is None else predictions(value, self.method, inputs)
