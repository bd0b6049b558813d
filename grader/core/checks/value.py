"""What judges a value, wherever the value comes from."""

import math
import warnings
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from grader.core.checks.check import Check
from grader.core.errors import CheckFault
from grader.core.model.case import HELD_OUT, Case
from grader.core.model.form import Form
from grader.core.model.grade import Display
from grader.core.model.observation import Fault, Observation
from grader.core.model.outcome import Outcome
from grader.core.text import count, one_line
from grader.core.values.compare import Comparison
from grader.core.values.display import in_parts, side_by_side
from grader.core.values.forms import Array, Wrong, as_numbers, describe, is_pandas, is_sequence


@dataclass(frozen=True)
class Threshold:
    """A fitted model is right if `metric(labels, predictions)` is good enough on held-out data."""

    metric: Callable[[Array, Array], float]
    _: KW_ONLY
    at_least: float = -math.inf
    at_most: float = math.inf
    method: str = "predict"

    def __post_init__(self) -> None:
        if not callable(self.metric):
            raise TypeError("the metric must be a function of the labels and the predictions")
        if math.isinf(self.at_least) and math.isinf(self.at_most):
            raise ValueError("a Threshold needs at_least= or at_most=")

    @property
    def metric_name(self) -> str:
        return str(getattr(self.metric, "__name__", "score")).replace("<lambda>", "score")

    def shortfall(self, labels: Array, answer: Any) -> str | None:
        predictions = _predictions(answer, labels)
        try:
            with warnings.catch_warnings(action="ignore"):
                score = float(self.metric(labels.copy(), predictions))
        except Exception:
            # The error's text may quote the labels.
            return f"Its predictions are not of a kind that {self.metric_name} can measure."
        if self.at_least <= score <= self.at_most:
            return None
        is_high = score > self.at_most or math.isinf(self.at_least)
        bound = f"at most {self.at_most:g}" if is_high else f"at least {self.at_least:g}"
        return f"On held-out data its {self.metric_name} is {score:.6g}, but it should be {bound}."


def _predictions(answer: Any, labels: Array) -> Array:
    """There is one row for each label, so that no metric can broadcast them."""
    rows = answer.to_numpy() if is_pandas(answer) else answer
    if not is_sequence(rows) or len(rows) != len(labels):
        wanted = count(len(labels), "prediction")
        raise Wrong(f"The model should give {wanted}, but it gives {describe(answer)}.")
    if all(isinstance(one, str) for one in rows):
        return np.array(rows, object)
    numbers = as_numbers(answer if is_pandas(answer) else rows, "the prediction")
    if not np.isfinite(numbers).all():
        raise Wrong("The model's predictions hold NaN or infinity.")
    return numbers.reshape(labels.shape) if numbers.size == labels.size else numbers


@dataclass(eq=False)
class ValueCheck(Check):
    """A kind of check whose observations are values. It needs an action and evidence of its own."""

    _: KW_ONLY
    exact: bool = False
    """Types and shapes must be the reference's: a tuple is no list, and (n,) is not (n, 1)."""
    any_order: bool = False
    """The rows of a list, an array or a table may come in any order."""
    check: Callable[..., str | None] | None = None
    """Where many answers are right, `check(answer, *args)` says why one is not."""
    threshold: Threshold | None = None
    """The value is a model's predictions for the inputs of `Case(...).held_out(inputs, labels)`."""
    form: Form | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.threshold, Threshold | None):
            raise TypeError("threshold must be a Threshold(metric, at_least=...)")
        if not isinstance(self.form, Form | None):
            raise TypeError("form must be a Form(...)")
        if sum(map(bool, (self.check, self.threshold, self.exact or self.any_order))) > 1:
            raise ValueError("check and threshold each judge alone, without exact or any_order")

    @property
    def has_one_answer(self) -> bool:
        return self.check is None and self.threshold is None

    @property
    def is_watched(self) -> bool:
        return bool(self.banned or self.form)

    @property
    def rules(self) -> Form | None:
        """What it builds on has rules of its own."""
        helpers = [earlier.name for earlier in self.builds_on]
        return self.form and replace(self.form, exempt=(*self.form.exempt, *helpers))

    @property
    def options(self) -> tuple[object, ...]:
        limit = self.threshold
        bounds = limit and (limit.metric_name, limit.at_least, limit.at_most, limit.method)
        return self.exact, self.any_order, bounds, self.form

    @property
    def model_method(self) -> str:
        return self.threshold.method if self.threshold else ""

    @cached_property
    def comparison(self) -> Comparison:
        return Comparison(self.tolerance, self.exact, self.any_order)

    def expectation(self, case: Case, reference: Observation) -> Observation:
        """The reference's observation has no fault."""
        return replace(reference, value=self.value_expected(case, reference.value))

    def value_expected(self, case: Case, value: Any) -> Any:
        if (HELD_OUT in case.kwargs) != bool(self.threshold):
            raise ValueError("threshold= and Case(...).held_out(inputs, labels) need each other.")
        if not self.has_one_answer and (reason := self.reason(case, value, value)):
            judge = "check" if self.check else "threshold"
            raise ValueError(
                f"this {judge} rejects the reference's {self.name}. {one_line(reason, 500)}"
            )
        # So the key's digest covers the labels, and no rounding in a fit can move it.
        return {"labels": case.held_out_labels} if self.threshold else value

    def fault_in(self, case: Case, expected: Observation, observed: Observation) -> Fault | None:
        if observed.fault:
            return observed.fault
        reason = self.reason(case, expected.value, observed.value)
        return Fault(Outcome.WRONG, one_line(reason, 500)) if reason else None

    def reason(self, case: Case, expected: Any, value: Any, name: str = "the result") -> str | None:
        """Why the value is wrong, or None if it is right."""
        try:
            with np.errstate(all="ignore"):
                if self.threshold:
                    return self.threshold.shortfall(case.held_out_labels, value)
                if self.check:
                    return self._objection(self.check, case, value)
                return self.comparison.difference(expected, value, self.returns, name)
        except Wrong as wrong:
            return str(wrong) or "The result is wrong."

    def answers(
        self, expected: Observation, observed: Observation
    ) -> tuple[tuple[Display, ...], tuple[Display, ...]]:
        """The expected value and the student's, as far as each may be shown."""
        got = () if observed.fault else in_parts(observed.value, self.returns)
        if expected.fault or not self.has_one_answer:
            return (), got
        if observed.fault:
            return in_parts(expected.value, self.returns), ()
        with np.errstate(all="ignore"):
            return side_by_side(expected.value, observed.value, self.comparison, self.returns)

    def _objection(self, check: Callable[..., str | None], case: Case, value: Any) -> str | None:
        try:
            reason = check(value, *case.args, **case.keywords)
        except Wrong:
            raise
        except Exception as error:
            if value is None:
                return "The result is None."
            raise CheckFault(f"The check of {self.name} raised {error!r}.") from error
        if reason is not None and not (reason and isinstance(reason, str)):
            raise CheckFault(f"The check of {self.name} must return None or a reason in words.")
        return reason
