"""The student's end of the link: stand-ins for helpers whose work the reference does."""

import inspect
import sys
from abc import ABCMeta
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from types import ModuleType
from typing import Any

from grader.core.model.job import Job
from grader.core.runner.inside.helping import OPERATIONS
from grader.core.runner.inside.link import Link, Reply, content_of, plain_kind
from grader.core.runner.inside.return_types import by_habit, copied, imitate
from grader.core.runner.protocol import holds_numbers, join_call

Ask = Callable[[bytes], bytes]
# Imitating a helper runs it, and so imitates its own helpers, all the way down a long chain.
_DEEPEST_IMITATION = 3
# Batches of a training set never come again, and would fill the memory.
_LARGEST_REMEMBERED = 20_000


class StudentEnd(Link):
    side = "s"

    def __init__(self, ask: Ask, job: Job) -> None:
        super().__init__(job.limits.link_bytes, job.graded)
        self.classes: dict[type, str] = {}
        """Each stand-in for a class, with the helper's name."""
        self.imitating = 0
        self._ask, self._job, self._helper = ask, job, ""
        self._replies: dict[tuple[object, ...], Reply] = {}

    def ask_of(self, helper: str, action: str, /, *args: Any, **kwargs: Any) -> Any:
        outer, self._helper = self._helper, helper
        try:
            return self.ask(action, *args, **kwargs)
        finally:
            self._helper = outer

    def exchange(self, body: bytes) -> bytes:
        return self._ask(join_call(self._helper, body))

    def reply_to(self, action: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Reply:
        """Until an object has crossed, the same question has the same answer."""
        if self.objects or self.classes:
            return super().reply_to(action, args, kwargs)
        is_plain = not kwargs and all(map(holds_numbers, args))
        request = b"" if is_plain else self._pack({"ask": action}, [list(args), kwargs])
        arrays = [content_of(one) for one in args if is_plain]
        key = self._helper, action, request, *arrays
        found = self._replies.get(key) or (
            self._reply_to(request) if request else super().reply_to(action, args, kwargs)
        )
        if self.objects or len(request) + sum(len(one[2]) for one in arrays) > _LARGEST_REMEMBERED:
            return found
        reply, value, changed = self._replies[key] = found
        return reply, copied(value), changed and copied(changed)

    def perform(self, action: str, /, *args: Any, **kwargs: Any) -> Any:
        return OPERATIONS[action](*args, **kwargs)

    def kind_of(self, value: Any) -> str:
        kinds = type(value).__mro__
        base = next((kind for kind in kinds if kind in self.classes), None)
        if base is None:
            return f"{plain_kind(value)} {kinds[0].__name__.replace(' ', '_')}"
        names = (name for kind in kinds[: kinds.index(base)] for name in vars(kind))
        overridden = {name for name in names if name[0] != "_" or name in OPERATIONS}
        # An instance's own attribute comes before its class's.
        shown = sorted(overridden - vars(value).keys())
        return " ".join(["shared", self.classes[base], kinds[0].__name__, *shown])

    def counterpart(self, kind: str, get: Callable[[], Any]) -> Any:
        ask = partial(self.ask_of, self._helper)

        def values() -> Iterator[Any]:
            with suppress(StopIteration):
                while True:
                    yield ask("next", get())

        if kind.startswith("shared "):
            name = kind.split()[1]
            own = self.own_class(name)
            return object.__new__(own if own and own.__dictoffset__ else type(name, (), {}))
        if kind == "function":
            return lambda *args, **kwargs: ask("use", get(), *args, **kwargs)
        return values() if kind == "iterator" else object()

    def message_of(self, error: Exception) -> str:
        return str(error)

    def main_module(self) -> ModuleType:
        return sys.modules["__main__" if self._job.mode.is_main else "__submission__"]


_LINKS: dict[Ask, StudentEnd] = {}


def stand_in(name: str, ask: Ask, job: Job, own: Any) -> Any:
    """What takes the place of the student's helper, which is None if it could not be made."""
    if "is_stand_in" in getattr(own, "__dict__", ()):
        return own
    link = _LINKS.get(ask) or _LINKS.setdefault(ask, StudentEnd(ask, job))
    members = None if inspect.isfunction(own) else link.ask_of(name, "members")
    if isinstance(members, dict):
        return _class(name, link, members, own if isinstance(own, type) else object)

    is_imitated = name in job.imitated

    def helper(*args: Any, **kwargs: Any) -> Any:
        if kwargs:
            # The student's names for the parameters may not be the reference's.
            with suppress(TypeError, ValueError):
                bound = inspect.signature(own).bind(*args, **kwargs)
                args, kwargs = bound.args, bound.kwargs
        right = link.ask_of(name, "call", *args, **kwargs)
        # A second call would use up an iterator, or print again.
        if right is None or link.objects:
            return right
        if not is_imitated or kwargs or link.imitating == _DEEPEST_IMITATION:
            return by_habit((*args, *kwargs.values()), right, job.habit)
        link.imitating += 1
        try:
            return imitate(own, args, right, job.habit)
        finally:
            link.imitating -= 1

    # A rule of form knows a function by its code.
    helper.__code__ = helper.__code__.replace(co_name=name)
    vars(helper).update(__wrapped__=own, is_stand_in=True)
    return helper


def _class(name: str, link: StudentEnd, members: dict[str, str], own: type) -> type:
    """It keeps the student's further methods and constants, on which a subclass may rely."""
    ask = partial(link.ask_of, name)

    def member(key: str, sort: str) -> Any:
        if sort == "attribute":
            return _Attribute(ask, key)
        if sort == "static":
            return staticmethod(partial(ask, "method", key, None))
        return lambda target, *args, **kwargs: ask("method", key, target, *args, **kwargs)

    kept = {
        key: one
        for key, one in vars(own).items()
        if not key.startswith("__") and not inspect.isdatadescriptor(one)
    }
    made = {key: member(key, sort) for key, sort in members.items()}
    home, _, short = name.rpartition(".")
    home = home or link.main_module().__name__
    is_plain = all(type(base) in (type, ABCMeta, _StandInType) for base in own.__bases__)
    maker = _StandInType if is_plain and "attribute" in members.values() else type
    kind = maker(short, own.__bases__, {**kept, **made, "is_stand_in": True, "__module__": home})
    link.classes[kind] = name
    return kind


class _StandInType(ABCMeta):
    """It passes `Bank.rate = 2` on to the reference. Its base lets a subclass be abstract."""

    def __setattr__(cls, name: str, value: Any) -> None:
        if isinstance(member := vars(cls).get(name), _Attribute):
            member.set_on_class(value)
        else:
            super().__setattr__(name, value)


class _Attribute:
    """A property or a class's variable, which the reference keeps."""

    def __init__(self, ask: Callable[..., Any], name: str) -> None:
        self._ask, self._name = ask, name
        self._first: list[Any] = []

    def __get__(self, target: Any, kind: type) -> Any:
        return self._ask("get", self._name, target)

    def __set__(self, target: Any, value: Any) -> None:
        self._ask("set", self._name, target, value)

    def set_on_class(self, value: Any) -> None:
        """Putting this very object back, as is done after a case's steps, undoes the changes."""
        self._first = self._first or [self.__get__(None, object)]
        self.__set__(None, self._first[0] if value is self else value)
