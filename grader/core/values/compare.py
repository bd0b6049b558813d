"""Whether an answer equals the expected value. The first useful cause comes first."""

import math
import reprlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any

import numpy as np

from grader.core.text import common_start, from_near
from grader.core.values.forms import (
    Array,
    Wrong,
    as_numbers,
    describe,
    fit,
    is_pandas,
    is_sequence,
    parts,
    sentence,
)
from grader.core.values.libraries import ModuleState, Tensor, is_sparse
from grader.core.values.objects import Opaque, StepResult, TupleObject
from grader.core.values.order import in_order_of, labels_count

_SIMPLE = (bool, int, float, str)
_LARGEST_EXACT = 2**52
_NUMBER_KINDS = {
    **{"b": "bool", "i": "int", "u": "int", "f": "float", "c": "complex"},
    **{"M": "datetime", "m": "timedelta"},
}


@dataclass(frozen=True)
class Tolerance:
    """A number is right within `absolute + relative * abs(expected)`."""

    relative: float = 1e-6
    absolute: float = 1e-8

    def suited_to(self, expected: Array) -> "Tolerance":
        if expected.dtype.kind in "biu":
            # A relative tolerance would accept a large count that is off by one.
            return Tolerance(0, self.absolute)
        if expected.dtype.char in "fF" and self == Tolerance():
            # Sums in single precision differ with their order, in step with their largest terms.
            largest = float(abs(expected[np.isfinite(expected)]).max(initial=0))
            return Tolerance(1e-4, self.absolute + 1e-5 * largest)
        if not expected.ndim and self == Tolerance() and _was_single(expected.item()):
            return Tolerance(1e-5, self.absolute)
        return self

    def without_noise(self, expected: Array) -> Array:
        """For showing: what is 0 but for rounding is 0."""
        return np.where(abs(expected) < 1e-5 * self.absolute, 0, expected).astype(expected.dtype)

    def accepts(self, expected: Array, got: Array) -> Array:
        """Entry by entry. NaN and infinity match only themselves."""
        with np.errstate(all="ignore"):
            near = abs(got - expected) <= self.absolute + self.relative * abs(expected)
        same = (got == expected) | ((got != got) & (expected != expected))
        return np.asarray(same | (near & np.isfinite(expected)))


@dataclass(frozen=True)
class Comparison:
    tolerance: Tolerance = field(default_factory=Tolerance)
    exact: bool = False
    """Types and shapes must be the expected value's."""
    any_order: bool = False
    """The rows of the outermost list, array or table may come in any order."""

    def difference(
        self, expected: Any, got: Any, names: Sequence[str] = (), name: str = "the result"
    ) -> str | None:
        """Why `got` is not `expected`, or None if it is. `names` are those of a tuple's parts."""
        try:
            if isinstance(expected, tuple) and 0 < len(names) == len(expected):
                found = parts(got, *names)
                _require(not self.exact or isinstance(got, tuple), "a tuple", got, name)
                for want, have, part in zip(expected, found, names, strict=True):
                    self._compare(self.aligned(want, have), have, part)
            else:
                self._compare(self.aligned(expected, got), got, name)
        except Wrong as wrong:
            return str(wrong)
        return None

    def aligned(self, expected: Any, got: Any) -> Any:
        """The expected value, with its rows in the answer's order if any order will do."""
        if not self.any_order:
            return expected
        if type(expected) is dict and isinstance(got, dict):
            return {key: self.aligned(value, got.get(key)) for key, value in expected.items()}
        is_array = isinstance(expected, np.ndarray)
        tolerance = self.tolerance.suited_to(expected) if is_array else self.tolerance
        return in_order_of(got, expected, tolerance.accepts)

    def _compare(self, expected: Any, got: Any, name: str) -> None:
        if type(got) is type(expected) and isinstance(got, _SIMPLE) and got == expected:
            return
        if isinstance(got, TupleObject) and isinstance(expected, Opaque):
            got = got.as_object
        if self.exact and _form(got) != _form(expected):
            raise Wrong(f"{sentence(name)} should be {_form(expected)}, but it is {_form(got)}.")
        if isinstance(expected, np.ndarray | int) and _has_huge_integers(expected):
            # Floats cannot tell such numbers from their neighbours.
            whole = expected if isinstance(expected, int) else expected.tolist()
            if isinstance(whole, int):
                _compare_exactly(whole, got, name)
            else:
                replace(self, exact=False)._compare_sequences(whole, got, name)
        elif is_numeric(expected):
            # An array of one entry may stand for a number, but `[3]` is not 3.
            is_boxed = isinstance(got, list | tuple) and not isinstance(expected, np.ndarray)
            _require(not is_boxed, "one number", got, name)
            self._compare_numbers(np.asarray(expected), got, name)
        elif isinstance(expected, list | tuple):
            self._compare_sequences(expected, got, name)
        elif isinstance(expected, ModuleState):
            self._compare_modules(expected, got, name)
        elif isinstance(expected, dict):
            _require(isinstance(got, dict), "a dict", got, name)
            _compare_members(set(expected), set(got), "key", name)
            for key, value in expected.items():
                self._compare(value, got[key], _item(name, key))
        elif isinstance(expected, set | frozenset):
            _require(isinstance(got, set | frozenset), "a set", got, name)
            _compare_members(set(expected), set(got), "element", name)
        elif is_pandas(expected):
            self._compare_tables(expected, got, name)
        elif is_sparse(expected):
            self._compare_sparse(expected, got, name)
        elif isinstance(expected, Opaque):
            _compare_objects(expected, got, name)
        elif isinstance(expected, StepResult):
            _require(isinstance(got, StepResult), "a step", got, name)
            self._compare(_gist(expected, expected), _gist(got, expected), name)
        else:
            _compare_exactly(expected, got, name)

    def _compare_numbers(self, expected: Array, got: Any, name: str) -> None:
        numbers = fit(as_numbers(got, name), expected.shape, name)
        if (numbers == expected).all():
            return
        tolerance = self.tolerance.suited_to(expected)
        wrong = ~tolerance.accepts(as_numbers(expected, name), numbers)
        if not wrong.any():
            return
        index = tuple(int(i) for i in np.argwhere(wrong)[0])
        is_truth = expected.dtype == bool and numbers[index] in (0, 1)
        values = (
            f"should be {number(tolerance.without_noise(expected)[index].item())}, "
            f"but it is {number(bool(numbers[index]) if is_truth else numbers[index].item())}."
        )
        if expected.size == 1:
            raise Wrong(f"{sentence(name)} {values}")
        raise Wrong(
            f"{sentence(name)} is wrong in {wrong.sum()} of {wrong.size} entries: "
            f"entry {list(index)} {values}"
        )

    def _compare_sequences(self, expected: Any, got: Any, name: str) -> None:
        if is_pandas(got) and got.ndim == 1:
            got = got.tolist()
        fits = is_sequence(got) and len(got) == len(expected)
        _require(fits, describe(expected), got, name)
        for index, (want, have) in enumerate(zip(expected, got, strict=True)):
            self._compare(want, have, _item(name, index))

    def _compare_modules(self, expected: ModuleState, got: Any, name: str) -> None:
        """Layers that have other names than the reference's are taken in their order."""
        _require(isinstance(got, ModuleState), describe(expected), got, name)
        if self.exact:
            _compare_members(set(expected), set(got), "parameter", name)
        if len(got) != len(expected):
            raise Wrong(
                f"{sentence(name)} should have {len(expected)} parameters and buffers, "
                f"but it has {len(got)}."
            )
        for key, own in zip(expected, expected if {*got} == {*expected} else got, strict=True):
            self._compare(expected[key], got[own], _item(f"{_stem(name)}.state_dict()", own))

    def _compare_sparse(self, expected: Any, got: Any, name: str) -> None:
        """Neither is made dense, so their size is that of their entries."""
        found = got if is_sparse(got) else fit(as_numbers(got, name), expected.shape, name)
        _require(found.shape == expected.shape, describe(expected), got, name)
        both, width = (expected, type(expected)(found)), expected.shape[1]
        places = [one.row.astype(np.int64) * width + one.col for one in both]
        filled = np.union1d(*places)
        want, have = (np.zeros(len(filled), one.dtype) for one in both)
        for entries, place, one in zip((want, have), places, both, strict=True):
            entries[np.searchsorted(filled, place)] = one.data
        for at in np.flatnonzero(self._doubtful(want, have)).tolist():
            row, column = divmod(int(filled[at]), width)
            self._compare_cell(want, have, at, f"{_stem(name)}[{row}, {column}]")

    def _compare_tables(self, expected: Any, got: Any, name: str) -> None:
        _require(type(got) is type(expected), describe(expected), got, name)
        if expected.ndim == 2:
            _compare_members(set(expected.columns), set(got.columns), "column", name)
            labels = list(expected.columns), list(got.columns)
            Comparison()._compare(*labels, f"{_stem(name)}.columns")
        if len(got) != len(expected):
            raise Wrong(
                f"{sentence(name)} should have {len(expected)} rows, but it has {len(got)}."
            )
        if labels_count(expected, self.any_order):
            self._compare_indices(expected.index, got.index, f"{_stem(name)}.index")
        if expected.ndim == 1:
            self._compare_columns(expected, got, _stem(name), ".iloc")
            return
        for (label, want), (_, have) in zip(expected.items(), got.items(), strict=True):
            self._compare_columns(want, have, _item(name, label), ".iloc")

    def _compare_indices(self, expected: Any, got: Any, name: str) -> None:
        if expected.nlevels != got.nlevels:
            replace(self, exact=False)._compare(list(expected), list(got), name)
            _require(not self.exact, f"an index of {expected.nlevels} levels", got, name)
            return
        for at in range(expected.nlevels):
            level = f"{name}.get_level_values({at})" if expected.nlevels > 1 else name
            self._compare_columns(expected.get_level_values(at), got.get_level_values(at), level)

    def _compare_columns(self, expected: Any, got: Any, name: str, lookup: str = "") -> None:
        """Whole columns are compared first, and then only the cells that this leaves in doubt."""
        if self.exact and (kind := _column_kind(expected)) != (found := _column_kind(got)):
            raise Wrong(f"{name} should hold {kind} values, but it holds {found} values.")
        if expected.dtype != object and expected.array.equals(got.array):
            return
        lacking, absent = np.asarray(expected.isna()), np.asarray(got.isna())
        if (lacking != absent).any():
            at = int(np.argmax(lacking != absent))
            want, have = (
                "missing" if is_missing[at] else brief(one.array[at : at + 1].tolist()[0])
                for one, is_missing in ((expected, lacking), (got, absent))
            )
            raise Wrong(f"{name}{lookup}[{at}] should be {want}, but it is {have}.")
        positions = np.flatnonzero(~lacking)
        wanted, cells = (np.asarray(one.array[positions]) for one in (expected, got))
        if not {wanted.dtype.kind, cells.dtype.kind} <= set("biufc"):
            if wanted.dtype.kind == cells.dtype.kind != "O" and (wanted == cells).all():
                return
            wanted, cells = (one.array[positions].astype(object) for one in (expected, got))
            wanted, cells = np.asarray(wanted), np.asarray(cells)
        for at in np.flatnonzero(self._doubtful(wanted, cells)).tolist():
            self._compare_cell(wanted, cells, at, f"{name}{lookup}[{positions[at]}]")

    def _doubtful(self, expected: Array, got: Array) -> Array:
        if expected.dtype.kind in "fc" and got.dtype != object:
            return ~self.tolerance.suited_to(expected).accepts(expected, got)
        if expected.dtype != object:
            return np.asarray(expected != got)
        pairs = zip(expected.tolist(), got.tolist(), strict=True)
        return np.array([type(a) is not str or type(b) is not str or a != b for a, b in pairs])

    def _compare_cell(self, expected: Array, got: Array, at: int, name: str) -> None:
        is_single = expected.dtype.char in "fF"
        tolerance = self.tolerance.suited_to(expected) if is_single else self.tolerance
        Comparison(tolerance)._compare(expected.item(at), got.item(at), name)


def difference(
    expected: Any, got: Any, tolerance: Tolerance, names: Sequence[str] = ()
) -> str | None:
    """The comparison that takes any harmless form."""
    return Comparison(tolerance).difference(expected, got, names)


def is_numeric(value: Any) -> bool:
    """Whether the value is compared as an array, in any of an array's harmless forms."""
    return isinstance(value, np.ndarray | int | float | complex)


def _form(value: Any) -> str:
    """What `exact` compares. Neither a number's width nor a sparse format is part of it."""
    if isinstance(value, np.ndarray | np.generic) or is_sparse(value):
        kind = _NUMBER_KINDS.get(value.dtype.kind, "object")
        if value.ndim or isinstance(value, Tensor):
            return f"{describe(value)} of {kind} values"
        value = value.item()
    return describe(value).partition(" of length")[0]


def _column_kind(column: Any) -> str:
    if column.dtype.name == "category":
        return "ordered category" if column.dtype.ordered else "category"
    return _NUMBER_KINDS.get(column.dtype.kind, "text or object")


def _was_single(value: Any) -> bool:
    """Whether a float fills just the digits of single precision, as `tensor.item()` does."""
    if not isinstance(value, float) or not math.isfinite(value):
        return False
    numerator, denominator = value.as_integer_ratio()
    return 12 < numerator.bit_length() <= 24 and denominator > 256


def _has_huge_integers(value: Array | int) -> bool:
    if isinstance(value, int):
        return abs(value) > _LARGEST_EXACT
    return value.dtype.kind in "iu" and bool((abs(value) > _LARGEST_EXACT).any())


def _compare_objects(expected: Opaque, got: Any, name: str) -> None:
    """Where the reference's class has a `__repr__`, what that says is compared."""
    is_alike = isinstance(got, Opaque) and (
        got.text == expected.text if expected.text else got.kind == expected.kind
    )
    if not is_alike:
        raise Wrong(f"{sentence(name)} {should_be(expected, got)}")


def _gist(step: StepResult, model: StepResult) -> list[Any]:
    """What tells a step from a known mistake's, which is the model."""
    raised = step.fault and step.fault.exception[:1]
    return [raised, step.value if model.has_value else None, step.printed * bool(model.printed)]


def _compare_members(expected: set[Any], got: set[Any], kind: str, name: str) -> None:
    if lacking := expected - got:
        raise Wrong(f"{sentence(name)} lacks the {kind} {min(map(brief, lacking))}.")
    if extra := got - expected:
        raise Wrong(f"{sentence(name)} should not have the {kind} {min(map(brief, extra))}.")


def _compare_exactly(expected: Any, got: Any, name: str) -> None:
    if isinstance(got, np.ndarray | np.generic) and got.size == 1:
        got = got.item()
    is_many = isinstance(got, np.ndarray) or is_pandas(got) or is_sparse(got)
    if is_many or not bool(got == expected):
        raise Wrong(f"{sentence(name)} {should_be(expected, got)}")


def _require(holds: bool, kind: str, got: Any, name: str) -> None:
    if not holds:
        raise Wrong(f"{sentence(name)} should be {kind}, but it is {describe(got)}.")


def _stem(name: str) -> str:
    return name.removeprefix("the ")


def _item(name: str, key: Any) -> str:
    return f"{_stem(name)}[{brief(key)}]"


def number(value: complex) -> str:
    """With enough digits to show any difference that the default tolerance rejects."""
    if isinstance(value, float) and value.is_integer() and abs(value) <= _LARGEST_EXACT:
        value = int(value)
    return str(value) if isinstance(value, int) else f"{value + 0:.8g}"


def part_name(names: Sequence[str], index: int) -> str:
    return names[index] if index < len(names) else f"result[{index}]"


class _Brief(reprlib.Repr):
    def repr_int(self, x: int, level: int) -> str:
        # Python refuses to print an integer of more than 4,300 digits.
        bits = x.bit_length()
        return super().repr_int(x, level) if bits < 10_000 else f"<an integer of {bits} bits>"

    def repr_Fraction(self, x: Fraction, level: int) -> str:
        return f"{self.repr_int(x.numerator, level)}/{self.repr_int(x.denominator, level)}"

    def repr1(self, x: Any, level: int) -> str:
        if isinstance(x, np.ndarray):
            fits = x.size < 1000 and x.ndim <= max(level, 1)
            return self.repr1(x.tolist(), level) if fits else f"<{describe(x)}>"
        if isinstance(x, ModuleState) or is_sparse(x) or is_pandas(x):
            return f"<{describe(x)}>"
        if isinstance(x, list):
            return self.repr_list(x, level)
        return self.repr_set(x, level) if isinstance(x, set) else super().repr1(x, level)


def brief(value: Any, width: int = 60) -> str:
    """A `repr` of bounded length."""
    short = _Brief()
    short.maxstring = short.maxother = short.maxlong = width
    short.maxlist = short.maxtuple = short.maxset = short.maxdict = width // 8
    short.maxlevel = 3
    text = short.repr(value)
    return text if len(text) <= 2 * width else text[: 2 * width] + "..."


def contrasted(expected: Any, got: Any, width: int = 60) -> tuple[str, str]:
    """Both in brief. Long texts are cut to the part around their first difference."""
    kinds = {type(expected), type(got)}
    if kinds == {str}:
        at = common_start(expected, got)
        return repr(from_near(expected, at, width)), repr(from_near(got, at, width))
    if kinds in ({bytes}, {Opaque}):
        want, have = repr(expected), repr(got)
        at = common_start(want, have)
        return from_near(want, at, width), from_near(have, at, width)
    return brief(expected, width), brief(got, width)


def should_be(expected: Any, got: Any, width: int = 60) -> str:
    want, have = contrasted(expected, got, width)
    return f"should be {want}, but it is {have}."
