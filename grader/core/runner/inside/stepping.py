"""Running steps as a prompt would, and noting what each one gave, raised and printed."""

import ast
import builtins
import dis
import inspect
import io
import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout, suppress
from dataclasses import replace
from functools import cache, partial
from itertools import pairwise
from types import CodeType, ModuleType
from typing import Any

from grader.core.loading.workspace import Workspace
from grader.core.model.limits import MB, Limits
from grader.core.model.outcome import Outcome
from grader.core.values.codec import Encoded, Encoder
from grader.core.values.objects import Opaque, StepResult

_CALLEE = "__callee__"


class _Output(io.StringIO):
    def __init__(self, most: int) -> None:
        super().__init__()
        self._most = most

    def write(self, text: str) -> int:
        """What comes after the limit is dropped, since an endless loop may be printing it."""
        super().write(text[: max(self._most - self.tell(), 0)])
        return len(text)


class _Scope(dict[str, Any]):
    """A global variable of the student's is read anew each time, since a step may change it."""

    def __init__(self, namespace: dict[str, Any], shown: Collection[str]) -> None:
        self._namespace, self._shown = namespace, shown

    def __missing__(self, name: str) -> Any:
        if name not in self._shown:
            raise KeyError(name)
        return self._namespace[name]


class Stepper:
    """It serves one case."""

    def __init__(self, workspace: Workspace, limits: Limits, most_printed: int) -> None:
        self._workspace, self._limits, self._most_printed = workspace, limits, most_printed
        self._echoed = io.StringIO()
        self._callee: Any = None

    def scope(self, name: str, values: dict[str, Any]) -> dict[str, Any]:
        """A student's variable cannot hide a builtin from the steps, and no import is assumed."""
        namespace, asked = vars(self._workspace.module), (name, *self._workspace.graded)
        own = {
            key: value
            for key, value in namespace.items()
            if not isinstance(value, ModuleType) and (key not in vars(builtins) or key in asked)
        }
        scope = _Scope(namespace, own)
        # The body of a class that a step defines sees only what the scope really holds.
        scope |= {key: value for key, value in own.items() if callable(value)}
        scope |= {"__name__": "__steps__", "print": self._print, _CALLEE: self.note, **values}
        return scope

    def run(self, steps: Iterable[str], scope: dict[str, Any], raises: Sequence[str]) -> list[Any]:
        """The steps end at an exception of a class that none of them is meant to raise."""
        results = []
        for step in steps:
            result = self.record(partial(evaluate, step, scope), _compiled(step)[1] is not None)
            results.append(result)
            if result.fault and not set(raises).intersection(result.fault.exception):
                break
        return results

    def record(
        self,
        run: Callable[[], Any],
        is_expression: bool = True,
        catches: Sequence[str] | None = None,
    ) -> StepResult:
        """`catches` names the exceptions that are noted, where that is not all of them."""
        self._callee, self._echoed = None, io.StringIO()
        with redirect_stdout(_Output(self._most_printed)) as output:
            try:
                value = run()
            except Exception as error:
                kinds = {kind.__name__ for kind in type(error).__mro__}
                is_caught = catches is None or not kinds.isdisjoint(catches)
                if not is_caught or not (raised := self._raised(error)):
                    raise
                result = raised
            else:
                has_value = is_expression and not (value is None and _is_procedure(self._callee))
                result = StepResult(self.snapshot(value), has_value)
        return replace(result, printed=output.getvalue(), echoed=self._echoed.getvalue())

    def note(self, callee: Any) -> Any:
        self._callee = callee
        return callee

    def snapshot(self, value: Any) -> Encoded:
        """A later step may change the value, so it is encoded at once."""
        encoder = Encoder(self._limits.output_mb * MB, Opaque.of)
        # Whatever a `__repr__` prints is no part of the step.
        with redirect_stdout(_Output(0)):
            return encoder.encoded(value)

    def _raised(self, error: Exception) -> StepResult | None:
        """It is None for what is more than an exception, and so ends the case."""
        fault = self._workspace.explain(error, self._limits)
        if fault.outcome is not Outcome.EXCEPTION or not fault.exception or fault.gap:
            return None
        is_text = len(error.args) == 1 and type(error.args[0]) is str
        message = error.args[0] if is_text else str(error)
        return StepResult(fault=fault, message=message, sends_location=True)

    def _print(self, *values: Any, **options: Any) -> None:
        if options.get("file"):
            print(*values, **options)
            return
        line = io.StringIO()
        print(*values, **{**options, "file": line})
        sys.stdout.write(line.getvalue())
        self._echoed.write(line.getvalue())


@contextmanager
def restoring(steps: Sequence[str], scope: dict[str, Any]) -> Iterator[Iterator[str]]:
    """It gives the steps. What one such as `Bank.rate = 2` sets must not reach a later case."""
    before = []

    def watched() -> Iterator[str]:
        for step in steps:
            # An earlier step may have imported the class.
            for first, *path, field in _attributes_set(step):
                owner = scope.get(first)
                for name in path:
                    owner = getattr(owner, name, None) if isinstance(owner, ModuleType) else None
                if isinstance(owner, type):
                    before.append((owner, field, dict(vars(owner))))
            yield step

    try:
        yield watched()
    finally:
        for owner, field, own in reversed(before):
            with suppress(AttributeError, TypeError):
                setattr(owner, field, own[field]) if field in own else delattr(owner, field)


@cache
def _attributes_set(step: str) -> list[list[str]]:
    return [
        ast.unparse(node).split(".")
        for node in ast.walk(ast.parse(step))
        if isinstance(node, ast.Attribute) and not isinstance(node.ctx, ast.Load)
    ]


def evaluate(step: str, scope: dict[str, Any]) -> Any:
    statements, expression = _compiled(step)
    exec(statements, scope)
    return eval(expression, scope) if expression else None


@cache
def _compiled(step: str) -> tuple[CodeType, CodeType | None]:
    """The step's statements, and the expression with which it ends."""
    tree, expression = ast.parse(step), None
    if isinstance(last := tree.body[-1], ast.Expr):
        tree.body.pop()
        if isinstance(call := last.value, ast.Call):
            call.func = ast.Call(ast.Name(_CALLEE, ast.Load()), [call.func], [])
        ending = ast.fix_missing_locations(ast.Expression(last.value))
        expression = compile(ending, "<step>", "eval", dont_inherit=True)
    return compile(tree, "<step>", "exec", dont_inherit=True), expression


def _is_procedure(callee: Any) -> bool:
    code = getattr(inspect.unwrap(callee), "__code__", None)
    return code is not None and _never_returns_a_value(code)


@cache
def _never_returns_a_value(code: CodeType) -> bool:
    for before, one in pairwise(dis.get_instructions(code)):
        is_none = "CONST" in before.opname and before.argval is None and not one.is_jump_target
        if one.opname == "RETURN_VALUE" and not is_none:
            return False
        if one.opname == "RETURN_CONST" and one.argval is not None:
            return False
    return True
