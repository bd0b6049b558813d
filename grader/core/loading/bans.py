"""Banned calls. Each callee and argument in the student's code is looked at as it is used, so
an alias changes nothing, and a student's own function of the same name is free.

It is no security boundary, since a library can be made to call anything.
"""

import ast
import builtins
import pkgutil
import sys
from collections import ChainMap, Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from enum import StrEnum
from functools import partial
from types import BuiltinMethodType, FrameType, MethodType, MethodWrapperType, ModuleType
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn

import numpy as np

from grader.core.loading.names import code_objects, operands
from grader.core.model.observation import Fault, Location
from grader.core.model.outcome import Outcome

if TYPE_CHECKING:
    from grader.core.loading.form import FormWatch

BANS = "__bans__"
"""The global through which rewritten code reaches its `Bans`."""
_MOST_RECORDED = 50
"""This holds for each call that the code spells out, within one top-level statement."""
_MOST_ALLOWED = 20_000
# A method of one of these is a new object each time, but its name tells all about it.
_PLAIN_OWNERS = {list, dict, set, str, tuple, np.ndarray}
# On arrays, these operators and attributes stand for a function of numpy's.
SPELLINGS = {"MatMult": np.matmul, "Pow": np.power, "T": np.transpose, "I": np.linalg.inv}
_SYNONYMS = {"amax": "max", "amin": "min", "around": "round", "__matmul__": "matmul"}


class Loop(StrEnum):
    FOR = "a for loop"
    WHILE = "a while loop"
    COMPREHENSION = "a comprehension, a kind of loop"


_LOOPS = {ast.For: Loop.FOR, ast.While: Loop.WHILE, ast.comprehension: Loop.COMPREHENSION}


class Site(NamedTuple):
    """Where something was seen while the top level ran."""

    file: str
    line: int
    callers: frozenset[str]
    top_line: int
    """This line of the top level led to it."""

    def is_inside(self, names: Collection[str]) -> bool:
        return any(one.partition(".")[0] in names for one in self.callers)


Calls = dict[tuple[Site, int], Any]
"""Each callee, display or loop, by its site and its id."""


class BannedCall(BaseException):
    @property
    def reason(self) -> str:
        return f"It uses {self}, which this exercise asks you to do without."


def resolve(name: str) -> Any:
    is_builtin = hasattr(builtins, name.partition(".")[0])
    return pkgutil.resolve_name(f"builtins:{name}" if is_builtin else name)


class Bans:
    def __init__(self) -> None:
        self.broken: BannedCall | None = None
        self._record: Calls | None = None
        self.calls_in_loading: Callable[[str, Sequence[str]], Iterable[tuple[Location, Any]]] = (
            lambda name, exempt: ()
        )
        """It takes a name, and any whose own top-level statements do not count."""
        self.forms: dict[str, FormWatch] = {}
        self.form: FormWatch | None = None
        """It watches the check that is running."""
        self.prints: bool | None = False
        """Whether printing is graded, and so is no aside. It is None where it may be."""
        self.is_aside = False
        """What runs now has no part in the answer."""
        self._tests: dict[str, Callable[[Any], bool]] = {}
        self._allowed: dict[object, Any] = {}
        self._recorded = Counter[tuple[int, int]]()
        self._has_dropped = False

    def enforce(self, names: Iterable[str]) -> None:
        self.broken, self.form, self.prints = None, None, False
        self._allowed, self._has_dropped = {}, False
        self._tests = {name: test_for(resolve(name)) for name in names}

    @contextmanager
    def recording(self, calls: Calls | None) -> Iterator[None]:
        """While a top-level statement runs, `calls` gathers what it calls."""
        outer, self._record = self._record, calls
        self._recorded.clear()
        try:
            yield
        finally:
            self._record = outer

    def broken_in_loading(self, name: str) -> Fault | None:
        """A decorator or a top-level statement that the name needs may have made a banned call."""
        return self.first_in_loading(name, self._broken_by) if self._tests else None

    def first_in_loading(
        self, name: str, broken_by: Callable[[Any], BannedCall | None], exempt: Sequence[str] = ()
    ) -> Fault | None:
        for location, called in self.calls_in_loading(name, exempt):
            if broken := broken_by(called):
                return Fault(Outcome.BANNED, broken.reason, location)
        return None

    def _broken_by(self, called: Any) -> BannedCall | None:
        if not callable(called):
            return None
        called = called.func if isinstance(called, partial) else called
        called = called.__self__ if type(called) is MethodWrapperType else called
        return next((BannedCall(name) for name, test in self._tests.items() if test(called)), None)

    def watch(self, value: Any) -> Any:
        """The student's time pays for this, so each callee is judged only once."""
        if not callable(value):
            return value
        if self._tests and id(value) not in self._allowed:
            self._judge(value)
        if self.form:
            self.form.notice(value, sys._getframe(1))
        if self._record is not None:
            self._note(self._record, value, sys._getframe(1))
        return value

    def _note(self, record: Calls, called: Any, frame: FrameType) -> None:
        if self._recorded[place := (id(frame.f_code), frame.f_lasti)] < _MOST_RECORDED:
            self._recorded[place] += 1
            callers, file, line = set(), frame.f_code.co_filename, frame.f_lineno
            while frame.f_back and frame.f_code.co_name != "<module>":
                callers.add(frame.f_code.co_qualname)
                frame = frame.f_back
            record[Site(file, line, frozenset(callers), frame.f_lineno), id(called)] = called

    def _judge(self, value: Any) -> None:
        key: object = id(value)
        if type(value) is MethodType:
            key = type(value.__self__), value.__func__
        elif type(value) is BuiltinMethodType and type(value.__self__) in _PLAIN_OWNERS:
            key = type(value.__self__), value.__name__
        if key in self._allowed:
            return
        if broken := self._broken_by(value):
            self.broken = broken
            raise broken
        # The value is kept, so that its id is not used again.
        if len(self._allowed) < _MOST_ALLOWED:
            self._allowed[key] = value

    def watch_text(self, text: Any) -> Any:
        """Text that is about to be run may hold nothing that is banned."""
        if not ((self._tests or self.form) and isinstance(text, str)):
            return text
        try:
            code = compile(tree := ast.parse(text.strip()), "<text>", "exec")
        except (SyntaxError, ValueError):
            return text
        for kind in filter(None, (_LOOPS.get(type(node)) for node in ast.walk(tree))):
            self.loop(kind)
        frame, names = sys._getframe(1), {n for part in code_objects(code) for n in part.co_names}
        scope = ChainMap(frame.f_locals, frame.f_globals, frame.f_builtins)
        variables = operands(code, "LOAD_GLOBAL", "LOAD_NAME") & scope.keys()
        for name in self._tests:
            if "." in name and name.rpartition(".")[2] in names - variables:
                self.refuse(name)
        for name in variables:
            self.watch(scope[name])
        return text

    def watch_each(self, values: Iterable[Any]) -> Iterable[Any]:
        return map(self.watch, values) if self._tests else values

    def loop(self, kind: str, items: Any = None) -> Any:
        if self.form and self.form.forbids(Loop(kind), sys._getframe(1)):
            self.refuse(kind)
        if self._record is not None:
            self._note(self._record, Loop(kind), sys._getframe(1))
        return items

    def display(self, made: Any) -> Any:
        if self.form:
            self.form.notice(type(made), sys._getframe(1))
        if self._record is not None:
            self._note(self._record, made, sys._getframe(1))
        return made

    def refuse(self, what: str) -> NoReturn:
        self.broken = BannedCall(what)
        raise self.broken

    def watch_operand(self, value: Any, spelling: str) -> Any:
        if isinstance(value, np.ndarray):
            self.watch(SPELLINGS[spelling])
        return value

    @contextmanager
    def aside(self, prints: bool) -> Iterator[None]:
        """A statement that only checks or prints is dropped at a banned call, which is not made.

        So it costs nothing, and the answer cannot gain by it.
        """
        before, record, self._record = self.broken, self._record, None
        outer = self.is_aside
        self.is_aside |= self.prints is False or not prints
        try:
            yield
        except BannedCall:
            if self.prints and prints:
                raise
            self.broken, self._has_dropped = before, True
        except NameError:
            # An earlier aside was to set this name.
            if not self._has_dropped:
                raise
        finally:
            self._record, self.is_aside = record, outer


def test_for(banned: Any) -> Callable[[Any], bool]:
    if isinstance(banned, ModuleType):
        public = (getattr(banned, name, None) for name in getattr(banned, "__all__", ()))
        members = {id(one) for one in public} - set(map(id, vars(builtins).values()))
        return lambda called: id(called) in members or _is_from(called, banned.__name__)
    array_name = _array_name(banned)
    return lambda called: _is(called, banned) or (_array_name(called) or "?") == array_name


def _is(called: Any, banned: Any) -> bool:
    # `items.sort` is a new object each time, and `list.sort` is what was banned.
    owner = type(getattr(called, "__self__", None))
    method = getattr(owner, str(getattr(called, "__name__", "")), None)
    return method is banned or (type(called) is type(banned) and bool(called == banned))


def _is_from(called: Any, module: str) -> bool:
    owner = getattr(called, "__self__", None)
    is_method = owner is not None and not isinstance(owner, ModuleType | type)
    home = getattr(type(owner) if is_method else called, "__module__", None)
    return f"{home}.".startswith((f"{module}.", f"_{module}."))


def _array_name(called: Any) -> str | None:
    """It is `mean` for both `numpy.mean` and an array's or a frame's method of that name."""
    name = str(getattr(called, "__name__", ""))
    owner = getattr(called, "__objclass__", None) or type(getattr(called, "__self__", None))
    is_function = any(vars(module).get(name) is called for module in (np, np.linalg))
    is_numpys = is_function or issubclass(owner, np.ndarray) or owner.__module__[:6] == "pandas"
    return _SYNONYMS.get(name, name) if is_numpys else None
