"""What may be told of a secret value: its type, its number of dimensions and perhaps its size."""

from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from grader.core.values.forms import Wrong, as_numbers, describe, is_pandas, is_sequence, sentence

_NUMBER, _TRUTH, _ARRAY, _LIST = "a number", "True or False", "an array", "a list"


class OuterForm(NamedTuple):
    kind: str
    dimensions: int = 0
    fewest: int = 0
    """An axis of length 1 may be left out, so so many dimensions will do."""
    shape: tuple[int, ...] | None = None

    @classmethod
    def of(cls, value: Any, *, with_size: bool = False) -> "OuterForm":
        shape = _shape(value)
        # One dimension is always claimed, or a list of one item would be told from a longer one.
        fewest = min(len(shape), max(1, sum(length != 1 for length in shape)))
        kind = _kind(value)
        if kind == _LIST and not with_size:
            # How deep a list goes may depend on what is in it.
            return cls(kind)
        return cls(kind, len(shape), fewest, shape if with_size else None)

    @property
    def words(self) -> str:
        if self.shape:
            size = f"shape {self.shape}" if self.dimensions > 1 else f"length {self.shape[0]}"
            return f"{self.kind} of {size}"
        if self.kind == _ARRAY:
            return f"{_ARRAY} of {self.dimensions} dimension{'s' * (self.dimensions != 1)}"
        return self.kind

    def objection(self, value: Any, name: str) -> str | None:
        """It allows the harmless forms that a comparison does."""
        if self._fits(value):
            return None
        own = OuterForm.of(value, with_size=True)
        return f"{sentence(name)} should be {self.words}, but it is {own.words}."

    def _fits(self, value: Any) -> bool:
        shape = _shape(value)
        lengths = [length for length in shape if length != 1]
        if self.kind in (_NUMBER, _TRUTH):
            with suppress(Wrong):
                return as_numbers(value, "").size == 1
            return False
        if self.kind in (_ARRAY, _LIST):
            is_alike = is_sequence(value) or is_pandas(value)
            is_deep_enough = len(shape) >= self.fewest or not all(shape)
            is_alike &= not self.dimensions or (is_deep_enough and len(lengths) <= self.dimensions)
        else:
            is_alike = _kind(value) == self.kind
        return is_alike and (self.shape is None or lengths == [n for n in self.shape if n != 1])


def _kind(value: Any) -> str:
    if isinstance(value, np.ndarray) and not value.ndim:
        value = value.item()
    for kinds, words in (
        (bool | np.bool_, _TRUTH),
        (str, "text"),
        (list | tuple, _LIST),
        (np.ndarray, _ARRAY),
        (set | frozenset, "a set"),
    ):
        if isinstance(value, kinds):
            return words
    with suppress(Wrong):
        if not hasattr(value, "__len__") and as_numbers(value, "").size == 1:
            return _NUMBER
    return describe(value).partition(" of ")[0]


def _shape(value: Any) -> tuple[int, ...]:
    if isinstance(value, list | tuple):
        with suppress(Wrong):
            return as_numbers(value, "").shape
    if hasattr(value, "shape"):
        return tuple(value.shape)
    return (len(value),) if isinstance(value, list | tuple | dict | set | frozenset) else ()
