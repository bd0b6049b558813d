"""Holding running code to its rules of form.

Only what runs is seen, so aliases and helpers count, and dead code and other functions do not.
Like a ban, this keeps honest work to the rules and is no security boundary.
"""

import builtins
import dis
import inspect
import sys
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from functools import cache, partial
from types import CodeType, FrameType
from typing import Any

from grader.core.loading.bans import BannedCall, Bans, Loop, resolve, test_for
from grader.core.loading.names import code_objects
from grader.core.model.form import Form
from grader.core.model.observation import Fault
from grader.core.model.outcome import Outcome

_RECURSION = "recursion"
_NO_FUNCTIONS = ("<listcomp>", "<setcomp>", "<dictcomp>", "<genexpr>", "<module>")
_UNCHANGING = (int, float, str, bytes, tuple, type(None))


class FormWatch:
    """It watches one check, for as long as the process lives. A cache may spare later cases the
    calls that earlier ones made, so a rule that was once met stays met."""

    def __init__(
        self,
        form: Form,
        name: str,
        namespace: dict[str, Any],
        files: Collection[str],
        others: Collection[str],
        bans: Bans,
    ) -> None:
        """`files` hold the student's code, and `others` are the names that are asked about too."""
        self._form, self._files, self._bans = form, files, bans
        self._own = _marks([name], namespace)
        self._exempt = _marks([*form.exempt, *form.calls], namespace) - self._own
        owner = namespace.get(name)
        methods = {one: getattr(owner, one, None) for one in form.methods}
        self._methods = _marks(form.methods, methods)
        self._others = _marks(others, namespace) - self._own
        self._unmet = [*form.calls, *[_RECURSION] * bool(form.recursion)]
        self._met_aside: set[str] = set()
        self._codes: dict[CodeType, str] = {}
        self._tests: dict[str, Callable[[Any], bool]] = {}
        # A student who is to do without `max` may write a function of that name.
        rewritten = {
            name
            for name in {*form.avoids} & vars(builtins).keys() - {*others}
            if _is_from(namespace.get(name), files)
        }
        avoided = {one: _named(one, {} if one in rewritten else namespace) for one in form.avoids}
        self._avoided = {name: test_for(one) for name, one in avoided.items() if one is not None}
        # An answer such as `partial(accumulate, mul)` has no code of its own to watch.
        self._parts = [] if name in (*form.calls, *form.avoids) else list(_parts_of(owner))
        for wanted in form.calls:
            found = _named(wanted, namespace)
            if found is not None and any(found is one for one in self._parts):
                self._unmet.remove(wanted)
            elif wanted in namespace and (code := _code_of(found)):
                self._codes[code] = wanted
            elif found is not None:
                self._tests[wanted] = test_for(found)

    @property
    def shortfall(self) -> str | None:
        if _RECURSION in self._unmet:
            return "This exercise asks for recursion, but no function of yours called itself."
        if self._unmet and self._unmet[0] in self._met_aside:
            return (
                f"This exercise asks you to use {self._unmet[0]}, but you use it only to print or "
                "to check something. What you return must come from it."
            )
        if self._unmet:
            return f"This exercise asks you to use {self._unmet[0]}, but your answer did not."
        return None

    def broken_in_loading(self, name: str, *, is_variable: bool = False) -> Fault | None:
        """`one = successor(zero)` and `TABLE = [0, 1]` run before any case does.

        Only a variable answers for the top level's loops too.
        """
        if self._form.methods or not (self._avoided or is_variable):
            return None
        if broken := next(filter(None, map(self._broken_by, self._parts)), None):
            return Fault(Outcome.BANNED, broken.reason)
        exempt = (*self._form.exempt, *self._form.calls)
        return self._bans.first_in_loading(name, self._broken_by, exempt)

    def _broken_by(self, seen: Any) -> BannedCall | None:
        if isinstance(seen, Loop):
            return None if self._allows(seen) else BannedCall(seen)
        called = seen if callable(seen) else type(seen)
        return next((BannedCall(one) for one, test in self._avoided.items() if test(called)), None)

    @contextmanager
    def watching(self) -> Iterator[None]:
        if self._unmet or self._form.recursion is False:
            sys.setprofile(self._profile)
        try:
            yield
        finally:
            sys.setprofile(None)

    def forbids(self, loop: Loop, frame: FrameType) -> bool:
        return not self._allows(loop) and self._counts(frame)

    def _allows(self, loop: Loop) -> bool:
        allowed = self._form.comprehensions if loop is Loop.COMPREHENSION else None
        return self._form.loops if allowed is None else allowed

    def notice(self, called: Any, frame: FrameType) -> None:
        for name, test in self._tests.items():
            if name in self._unmet and test(called) and self._counts(frame):
                self._meet(name)
        for name, test in self._avoided.items():
            if test(called) and self._counts(frame):
                self._bans.refuse(name)

    def _meet(self, rule: str) -> None:
        if self._bans.is_aside:
            self._met_aside.add(rule)
        elif rule in self._unmet:
            self._unmet.remove(rule)
        if not self._unmet and self._form.recursion is not False:
            sys.setprofile(None)

    def _profile(self, frame: FrameType, event: str, result: Any) -> None:
        if event == "return" and (name := self._codes.get(frame.f_code)):
            if frame.f_back and self._counts(frame.f_back) and not _is_in_vain(frame, result):
                self._meet(name)
        elif event != "call" or frame.f_code.co_filename not in self._files:
            return
        elif self._form.recursion is False:
            if _depth(frame, with_closures=False) > 1 and self._counts(frame):
                self._bans.refuse(_RECURSION)
        elif _RECURSION in self._unmet and (depth := _depth(frame, with_closures=True)) > 1:
            # One call whose result is thrown away is only for show.
            is_for_show = depth == 2 and _is_discarded(frame)
            if not is_for_show and self._counts(frame):
                self._meet(_RECURSION)

    def _counts(self, frame: FrameType) -> bool:
        """Whether the frame works for this check, and not for an exempt or another function."""
        codes = [one.f_code for one in _stack(frame) if one.f_code.co_filename in self._files]
        if self._methods and not any({one, one.co_name} & self._methods for one in codes):
            return False
        outermost: set[object] = set()
        for code in codes:
            outermost = {code, code.co_qualname.partition(".")[0]}
            if outermost & self._own or outermost & self._exempt:
                return bool(outermost & self._own)
        return bool(outermost) and not outermost & self._others


def _named(name: str, namespace: dict[str, Any]) -> Any:
    """One of the program's own names, or else a library's."""
    try:
        return namespace[name] if name in namespace else resolve(name)
    except (ImportError, AttributeError, ValueError):
        return None


def _parts_of(answer: Any) -> Iterator[Any]:
    """The answer itself, or the functions that a `partial` is made of."""
    if isinstance(answer, partial):
        for one in (answer.func, *answer.args, *answer.keywords.values()):
            yield from _parts_of(one)
    elif callable(answer):
        yield answer


def _code_of(function: Any) -> CodeType | None:
    """It looks through decorators, but not through a stand-in for follow-through credit."""
    inner = inspect.unwrap(function, stop=lambda one: hasattr(one, "is_stand_in"))
    return getattr(inner, "__code__", None)


def _is_from(function: Any, files: Collection[str]) -> bool:
    code = _code_of(function)
    return code is not None and code.co_filename in files


def _marks(names: Collection[str], namespace: dict[str, Any]) -> set[object]:
    """The names, and the code that they stand for, which may have been written under others."""
    codes = filter(None, (_code_of(namespace.get(name)) for name in names))
    parts = (part for code in codes for part in code_objects(code))
    return {*(name.rpartition(".")[2] for name in names), *parts}


def _stack(frame: FrameType | None) -> Iterator[FrameType]:
    while frame:
        yield frame
        frame = frame.f_back


def _depth(frame: FrameType, *, with_closures: bool) -> int:
    """How many times the function is running.

    A closure that it made may stand for it. That is doubtful, so it only counts for the student.
    """
    code = frame.f_code
    if code.co_name in _NO_FUNCTIONS:
        return 1
    inner = {
        one for one in code_objects(code) if with_closures and one.co_name not in _NO_FUNCTIONS
    }
    return sum(
        _closure(one) == _closure(frame) if one.f_code is code else one.f_code in inner
        for one in _stack(frame)
    )


def _closure(frame: FrameType) -> list[int]:
    """Two wrappers that one decorator made share their code, but are two functions."""
    return [id(frame.f_locals.get(name)) for name in frame.f_code.co_freevars]


def _is_in_vain(frame: FrameType, result: Any) -> bool:
    """Whether the call's result is thrown away, though it had nothing to change."""
    if result is None or not _is_discarded(frame):
        return False
    values = inspect.getargvalues(frame)
    arguments = [values.locals.get(name) for name in values.args]
    arguments += values.locals.get(values.varargs or "", ())
    return all(isinstance(one, _UNCHANGING) or callable(one) for one in arguments)


def _is_discarded(frame: FrameType) -> bool:
    caller = frame.f_back
    if caller is None or frame.f_code.co_flags & inspect.CO_GENERATOR:
        return False
    return next((drops for at, drops in _drops(caller.f_code) if at > caller.f_lasti), False)


@cache
def _drops(code: CodeType) -> list[tuple[int, bool]]:
    """Each instruction's offset, and whether it drops a value or stores one that is never read."""
    instructions = list(dis.get_instructions(code))
    loads = (one.argval for one in instructions if "LOAD_FAST" in one.opname)
    read = {name for names in loads for name in (names if type(names) is tuple else [names])}
    return [
        (
            one.offset,
            one.argval not in read if one.opname == "STORE_FAST" else one.opname == "POP_TOP",
        )
        for one in instructions
    ]
