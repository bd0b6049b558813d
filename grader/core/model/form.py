"""Rules on how an answer is written."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Form:
    """The rules hold for the code that runs, in the function and in all that it calls."""

    loops: bool = True
    """If it is false, no `for` or `while` may run."""
    comprehensions: bool | None = None
    """They are loops, unless this says otherwise."""
    recursion: bool | None = None
    """If it is true, some function must call itself. If it is false, none may."""
    calls: Sequence[str] = ()
    """Each must be called: one of the assignment's names, or a full name such as `numpy.dot`."""
    avoids: Sequence[str] = ()
    """None may be called. `list`, `dict` and `set` cover their displays and comprehensions too."""
    exempt: Sequence[str] = ()
    """No rule looks inside these functions or classes, nor inside those in `calls`."""
    methods: Sequence[str] = ()
    """If it names methods of the graded class, the rules hold only while one of those runs."""

    def __post_init__(self) -> None:
        for names in (self.calls, self.avoids, self.exempt, self.methods):
            if not isinstance(names, list | tuple) or not all(type(n) is str for n in names):
                raise TypeError("calls, avoids, exempt and methods must be lists of names")
