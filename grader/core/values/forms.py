"""Reading an answer in any of its harmless forms. Checks and pictures use this too."""

import math
from collections.abc import Iterable
from contextlib import suppress
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grader.core.values.libraries import ModuleState, Tensor, is_sparse
from grader.core.values.objects import Opaque, TupleObject

Array = NDArray[Any]
_LARGEST_DENSE = 2**22
# -1 and -2 have one hash, so honest tuples of them collide too.
_MOST_COLLISIONS = 256


class Wrong(Exception):
    """The answer is wrong. The text says why, to the student."""


def parts(value: Any, *names: str) -> list[Any]:
    """Unpack an answer that should be a tuple, such as `parts(answer, "W", "b")`."""
    if not is_sequence(value) or len(value) != len(names):
        raise Wrong(f"Return {len(names)} values, ({', '.join(names)}), not {describe(value)}.")
    return list(value)


def array(value: Any, shape: tuple[int | None, ...], name: str = "the result") -> Array:
    """The value as a finite float array of this shape, where None is any length."""
    numbers = fit(as_numbers(value, name), shape, name)
    if numbers.dtype.kind == "c":
        if numbers.imag.any():
            raise Wrong(f"{sentence(name)} should be real, but it is complex.")
        numbers = numbers.real
    if not np.isfinite(numbers).all():
        raise Wrong(f"{sentence(name)} holds NaN or infinity.")
    return numbers


def as_numbers(value: Any, name: str) -> Array:
    """The value as a float or complex array of whatever shape it has."""
    if type(value) is np.ndarray and value.dtype.kind in "biuf":
        return value.astype(float)
    if isinstance(value, list | tuple):
        if {float, int, bool}.issuperset(map(type, value)):
            with suppress(OverflowError):
                return np.array(value, float)
        # Item by item: to numpy, [1.0, array([2.0])] is ragged, and a list of strings is huge.
        items = [as_numbers(item, name) for item in value]
        shapes = {item.shape for item in items}
        is_boxed = () in shapes and any(isinstance(one, list | tuple) for one in value)
        if len(shapes) > 1 and not is_boxed:
            items = [item.squeeze() for item in items]
        if len({item.shape for item in items}) > 1 or (items and items[0].ndim > 16):
            raise Wrong(f"The rows of {name} have different lengths.")
        return np.array(items)
    if isinstance(value, int | Fraction):
        return np.asarray(float(value) if -1e308 < value < 1e308 else np.inf)
    if is_sparse(value):
        if math.prod(max(length, 1) for length in value.shape) > _LARGEST_DENSE:
            raise Wrong(f"{sentence(name)} is too large: it is {describe(value)}.")
        value = value.toarray()
    if is_pandas(value) and all(one.kind in "biuf" for one in np.ravel(value.dtypes)):
        return np.asarray(value.to_numpy(float, na_value=np.nan))
    numbers = np.asarray(value)
    if numbers.dtype.kind not in "biufc":
        raise Wrong(f"{sentence(name)} should be numeric, not {describe(value)}.")
    return numbers.astype(complex if numbers.dtype.kind == "c" else float)


def fit(numbers: Array, shape: tuple[int | None, ...], name: str) -> Array:
    """Add or drop axes of length 1, but never transpose or broadcast."""
    if numbers.shape == shape:
        return numbers
    wanted = tuple(-1 if length is None else length for length in shape)
    if numbers.ndim == len(wanted):
        if all(want in (-1, length) for want, length in zip(wanted, numbers.shape, strict=True)):
            return numbers
    elif _is_flat(numbers.shape) and _is_flat(wanted):
        if -1 in wanted or numbers.size == np.prod(wanted):
            return numbers.reshape(wanted)
    elif numbers.ndim == 3 and numbers.shape[-1] == 1 and len(wanted) == 2:
        # A list of column vectors.
        return fit(numbers[..., 0], shape, name)
    should = f"have shape {wanted}".replace("-1", "any") if wanted else "be one number"
    has = f"has shape {numbers.shape}" if numbers.ndim else "is one number"
    raise Wrong(f"{sentence(name)} should {should}, but it {has}.")


def _is_flat(shape: tuple[int, ...]) -> bool:
    return sum(length != 1 for length in shape) <= 1


def is_sequence(value: Any) -> bool:
    return isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim > 0)


def is_pandas(value: Any) -> bool:
    return type(value).__module__.partition(".")[0] == "pandas" and hasattr(value, "index")


def describe(value: Any) -> str:
    if value is None:
        return "None"
    if isinstance(value, Opaque):
        return f"an object of the kind {value.kind}"
    if isinstance(value, ModuleState):
        return "a PyTorch module"
    if isinstance(value, Tensor) or is_sparse(value):
        return f"a {'sparse matrix' if is_sparse(value) else 'tensor'} of shape {value.shape}"
    if isinstance(value, np.ndarray):
        return f"an array of shape {value.shape}" if value.ndim else "one number"
    kind = "tuple" if isinstance(value, TupleObject) else type(value).__name__
    kind = kind.replace("ndarray", "array")
    size = f" of length {len(value)}" if isinstance(value, list | tuple) else ""
    return f"{'an' if kind[0] in 'aeiouAEIOU' else 'a'} {kind}{size}"


def sentence(name: str) -> str:
    """A name at the start of a sentence. Variables keep their case."""
    return f"The {name[4:]}" if name.startswith("the ") else name


def checked(value: Any, kind: type) -> Any:
    if not isinstance(value, kind):
        raise TypeError
    return value


def keys(items: Iterable[Any]) -> list[Any]:
    """Many different keys with one hash are refused, since they make a table quadratic."""
    found = [hashable(item) for item in items]
    by_hash: dict[int, list[Any]] = {}
    for key in found:
        rivals = by_hash.setdefault(hash(key), [])
        if key not in rivals:
            rivals.append(key)
        if len(rivals) > _MOST_COLLISIONS:
            raise ValueError
    return found


def hashable(value: Any) -> Any:
    if isinstance(value, np.ndarray) and value.ndim == 0:
        return value.item()
    if isinstance(value, tuple):
        return tuple(map(hashable, value))
    return frozenset(value) if isinstance(value, set) else value
