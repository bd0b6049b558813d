"""The only form in which a value leaves a student's process.

None, booleans, floats, strings and small integers are themselves in JSON. Anything else is a
list that starts with a tag. `decode` trusts nothing: for any input it returns plain data or
raises `Malformed`, in time and memory proportional to the input.
"""

import datetime
import math
from binascii import a2b_base64, b2a_base64
from collections import deque
from collections.abc import Callable, Iterable, Mapping, MappingView, Set
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from grader.core.values import libraries, tables
from grader.core.values.forms import checked, keys
from grader.core.values.libraries import ModuleState, Tensor, is_instance
from grader.core.values.objects import Opaque, StepResult, TupleObject, opaque

MAX_DEPTH = 100
_MAX_AXES = 32
_MAX_FRACTION_BITS = 10_000
# Tuples, since a union would be built anew for each value. np.float64 is a float.
_AS_THEY_ARE = (float, bool, type(None))
_NUMPY_NUMBERS = (np.int64, np.bool_)
_NUMPY = (np.ndarray, np.generic)
_WIDEST = {"b": "|b1", "i": "<i8", "u": "<u8", "f": "<f8", "c": "<c16"}
# Single precision stays, since it needs a wider tolerance.
_SINGLE = {"f": "<f4", "e": "<f4", "F": "<c8"}
_NARROW_INTEGERS = ("|i1", "<i2", "<i4")
_DTYPES = (*_WIDEST.values(), *_SINGLE.values(), *_NARROW_INTEGERS)
# Each is a list or a set to the judge, which keeps the name of what it was for `exact=True`.
_LOOKALIKES = {
    **{name: type(name, (list,), {}) for name in ("range", "deque", "view", "ndarray", "Index")},
    "frozenset": type("frozenset", (set,), {}),
}


class Unsendable(Exception):
    """The value is not data, or there is too much of it."""


class Unanswered(Unsendable):
    """The value holds the starter's `...`."""


class Malformed(Exception):
    """What arrived is not what an honest process sends."""


class Encoded(NamedTuple):
    """A value that an encoder passes on as it is."""

    data: Any
    size: int


class Encoder:
    """Turns values into JSON data, up to a total of about `budget` bytes."""

    def __init__(
        self, budget: float = math.inf, describe: Callable[[Any], Opaque] | None = None
    ) -> None:
        """`describe` says what is sent in place of an object, which is otherwise refused."""
        self._describe = describe
        self._budget = budget
        self._left = budget

    def encoded(self, value: Any) -> Encoded:
        before = self._left
        data = self.encode(value)
        return Encoded(data, 0 if math.isinf(before) else int(before - self._left))

    def encode(self, value: Any, depth: int = 0) -> Any:
        self._left -= 8
        if self._left < 0 or depth > MAX_DEPTH:
            self._spend(0)
            raise Unsendable(f"is nested more than {MAX_DEPTH} deep, or contains itself")
        # Most values are of these few types, so they come first.
        kind = type(value)
        if kind is np.ndarray:
            return self._array(value, depth)
        if kind is tuple or kind is list:
            return [kind.__name__, *[self.encode(item, depth + 1) for item in value]]
        if isinstance(value, _AS_THEY_ARE):
            return value
        if isinstance(value, _NUMPY_NUMBERS):
            value = value.item()
        elif isinstance(value, _NUMPY):
            array = self._array(np.asarray(value), depth)
            return ["tensor", array] if isinstance(value, Tensor) else array
        if isinstance(value, int):
            self._spend(value.bit_length() // 4)
            return value if value.bit_length() < 64 else ["int", hex(value)]
        if isinstance(value, str):
            self._spend(len(value))
            return value
        if type(value) is Encoded:
            self._spend(value.size)
            return value.data
        tag, items = self._take_apart(value)
        return [tag, *[self.encode(item, depth + 1) for item in items]]

    def _array(self, array: Any, depth: int) -> Any:
        dtype, sent, size = _sent_as(array.dtype)
        self._spend(array.size * size)
        if dtype is None:
            if array.dtype.kind in "Mm":
                # Nanoseconds would come out as bare integers.
                is_fine = np.datetime_data(array.dtype)[0] == "ns"
                array = array.astype(f"{array.dtype.kind}8[us]") if is_fine else array
            items = self.encode(array.tolist(), depth + 1)
            return ["as", "ndarray", items] if array.ndim else items
        data = (array if array.dtype is sent else array.astype(sent)).tobytes()
        return ["array", dtype, array.shape, b2a_base64(data, newline=False).decode()]

    def _take_apart(self, value: Any) -> tuple[str, Iterable[Any]]:
        if isinstance(value, tuple) and self._describe == Opaque.of:
            described = Opaque.of(value)
            return "tuple object", [described.kind, described.text, *value]
        if isinstance(value, tuple):
            return "tuple", value
        if type(value) is dict:
            return "dict", value.items()
        if isinstance(value, (range, deque, MappingView, frozenset, *_LOOKALIKES.values())):
            name = "view" if isinstance(value, MappingView) else type(value).__name__
            items = list(islice(value, int(min(self._left, 2**40)) // 8 + 1))  # type: ignore[call-overload]
            if name in _LOOKALIKES:
                return "as", [name, set(items) if name == "frozenset" else items]
        if isinstance(value, list | deque):
            return "list", value
        if isinstance(value, Mapping):
            return "module" if isinstance(value, ModuleState) else "dict", value.items()
        if isinstance(value, Set):
            # Sorted, so that equal sets have equal encodings in every process.
            return "set", sorted(
                value, key=lambda item: str(Encoder(math.inf, self._describe).encode(item))
            )
        if isinstance(value, bytes | bytearray):
            return "bytes", [value.hex()]
        if isinstance(value, complex):
            return "complex", [value.real, value.imag]
        if isinstance(value, Fraction | Decimal):
            return "fraction", value.as_integer_ratio()
        if type(value) is StepResult:
            return "step", value.parts()
        if type(value) is Opaque:
            return "object", [value.kind, value.text]
        is_from_pandas = any(kind.__module__.startswith("pandas") for kind in type(value).__mro__)
        if is_from_pandas and (parts := tables.take_apart(value)):
            return parts
        if isinstance(value, datetime.date | datetime.time):
            kinds = (datetime.datetime, datetime.date, datetime.time)
            kind = next(kind for kind in kinds if isinstance(value, kind))
            return kind.__name__, [value.isoformat()]
        if isinstance(value, datetime.timedelta):
            return "timedelta", [value.days, value.seconds, value.microseconds]
        if is_instance(value, "torch", "Tensor"):
            return "tensor", [libraries.tensor_numbers(value)]
        if is_instance(value, "torch.nn", "Module"):
            return "module", value.state_dict().items()
        if libraries.is_sparse(value):
            return "sparse", libraries.sparse_parts(value)
        if self._describe:
            return self._take_apart(self._describe(value))
        if isinstance(value, Exception):
            raise Unsendable("is an exception. Use raise, and not return, to signal an error")
        if value is ...:
            raise Unanswered("still holds the starter's three dots")
        raise Unsendable(f"holds a {type(value).__name__} object, which is not plain data")

    def _spend(self, size: int) -> None:
        self._left -= size
        if self._left < 0:
            raise Unsendable(f"is larger than the limit of {self._budget / 2**20:g} MB")


@lru_cache(100)
def _sent_as(dtype: np.dtype[Any]) -> tuple[str | None, np.dtype[Any], int]:
    """The type in which such numbers are sent, by name and itself, and the bytes for each."""
    name = _SINGLE.get(dtype.char) or _WIDEST.get(dtype.kind)
    name = dtype.str if dtype.str in _NARROW_INTEGERS else name
    return name, np.dtype(name), np.dtype(name).itemsize * 4 // 3 + 1


def decode(data: Any) -> Any:
    try:
        return _decode(data, 0)
    except Exception as error:
        # pandas and scipy refuse with errors of many classes.
        raise Malformed(type(error).__name__) from None


def _decode(data: Any, depth: int) -> Any:
    if depth > MAX_DEPTH or isinstance(data, dict):
        raise ValueError
    if not isinstance(data, list):
        return data
    tag, *items = data
    if tag == "array":
        return _array(*items)
    return _BUILDERS[tag](*[_decode(item, depth + 1) for item in items])


def _array(dtype: str, shape: list[int], data: str) -> Any:
    buffer = bytearray(a2b_base64(data))
    if dtype not in _DTYPES or len(shape) > _MAX_AXES:
        raise ValueError
    # An empty array can claim any length, and something would then loop over it.
    if math.prod([max(1, length) for length in shape]) > max(len(buffer), 1000):
        raise ValueError
    array = np.frombuffer(buffer, dtype).reshape(shape)
    if dtype in _NARROW_INTEGERS:
        return array.astype(np.int64)
    return np.asarray(array != 0) if dtype == "|b1" else array


def _dict(*pairs: tuple[Any, Any]) -> dict[Any, Any]:
    if not pairs:
        return {}
    return dict(
        zip(keys(checked(pair, tuple)[0] for pair in pairs), (v for _, v in pairs), strict=True)
    )


def _lookalike(name: str, items: Any) -> Any:
    kind = _LOOKALIKES[name]
    return kind(checked(items, kind.__bases__[0]))


def _fraction(numerator: int, denominator: int) -> Fraction:
    if max(numerator.bit_length(), denominator.bit_length()) > _MAX_FRACTION_BITS:
        raise ValueError
    return Fraction(numerator, denominator)


_BUILDERS: dict[str, Callable[..., Any]] = {
    "int": lambda digits: int(digits, 16),
    "list": lambda *items: list(items),
    "tuple": lambda *items: items,
    "set": lambda *items: set(keys(items)),
    "dict": _dict,
    "bytes": bytes.fromhex,
    "complex": lambda real, imaginary: complex(checked(real, float), checked(imaginary, float)),
    "fraction": _fraction,
    "nan": lambda: math.nan,
    "date": datetime.date.fromisoformat,
    "datetime": datetime.datetime.fromisoformat,
    "time": datetime.time.fromisoformat,
    "timedelta": lambda *parts: datetime.timedelta(*(checked(part, int) for part in parts)),
    "as": _lookalike,
    "object": opaque,
    "tuple object": TupleObject.of,
    "step": StepResult.from_parts,
    "series": tables.series,
    "frame": tables.frame,
    "interval": tables.interval,
    "period": tables.period,
    "sparse": libraries.sparse_from,
    "tensor": lambda numbers: checked(numbers, np.ndarray).view(Tensor),
    "module": lambda *pairs: ModuleState(_dict(*pairs)),
}
