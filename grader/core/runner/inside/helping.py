"""The reference's end of the link. It trusts nothing that it is asked.

The grader lets through only messages that name a helper which this student is due. So a request
may call that helper, use the public members of such a class, and call or advance what those gave.
"""

import inspect
import operator
import struct
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from types import FunctionType, ModuleType
from typing import Any

from grader.core.loading.alarm import TimeIsUp, cpu_alarm
from grader.core.loading.workspace import Workspace
from grader.core.model.limits import Limits
from grader.core.runner.inside.link import Link, plain_kind
from grader.core.runner.inside.observing import seed_generators
from grader.core.runner.protocol import load, split_call

HEADER = struct.Struct("<d?")
"""A reply starts with the CPU time taken, and whether any student may be given it again."""
REFUSED = b"{}"
_OPERATORS = (
    *("add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "matmul", "and", "or", "xor"),
    *("eq", "ne", "lt", "le", "gt", "ge", "neg", "getitem", "setitem", "delitem", "contains"),
)
OPERATIONS: dict[str, Callable[..., Any]] = {
    **{f"__{one.__name__}__": one for one in (len, iter, next, bool, str, repr, hash, int, float)},
    **{f"__{one.__name__}__": one for one in (getattr, setattr, abs, operator.call)},
    **{f"__{name}__": getattr(operator, f"__{name}__") for name in _OPERATORS},
}
"""The reference may do these to a student's object."""
_MACHINERY = {
    *("__new__", "__del__", "__getattr__", "__getattribute__", "__setattr__", "__delattr__"),
    *("__init_subclass__", "__class_getitem__", "__annotate__", "__annotate_func__"),
}


class ReferenceEnd(Link):
    side = "r"

    def __init__(
        self, workspace: Workspace, limits: Limits, swap: Callable[[bytes], bytes]
    ) -> None:
        """`swap` sends a reply, and returns the next message."""
        super().__init__(limits.link_bytes, workspace.graded)
        self._workspace, self._limits, self._swap = workspace, limits, swap
        self._helpers: set[str] = set()
        self._name, self._start = "", 0.0

    def serve(self, message: bytes) -> bytes:
        reply = REFUSED
        seed_generators()
        with suppress(Exception, TimeIsUp), cpu_alarm(self._limits.cpu_seconds) as alarm:
            reply = alarm.run(partial(self.answer, load(self._opened(message))))
        return self._headed(reply)

    def exchange(self, body: bytes) -> bytes:
        return self._opened(self._swap(self._headed(body)))

    def _opened(self, message: bytes) -> bytes:
        name, body = split_call(message)
        self._helpers.add(name)
        self._name, self._start = name, time.process_time()
        return body

    def _headed(self, body: bytes) -> bytes:
        is_pure = not self.objects and not any(map(self.own_class, self._helpers))
        return HEADER.pack(time.process_time() - self._start, is_pure) + body

    def perform(self, action: str, /, *args: Any, **kwargs: Any) -> Any:
        helper = getattr(self._workspace.module, self._name)
        if action == "call" and not isinstance(helper, type):
            return helper(*args, **kwargs)
        if action == "members":
            members = self._members(helper) if isinstance(helper, type) else None
            return None if members is None else {n: _sort_of(one) for n, one in members.items()}
        if action in ("use", "next") and plain_kind(args[0]) != "object":
            # A shared instance is used through its class, which must be a helper.
            if self.kind_of(args[0]).startswith("shared") or isinstance(args[0], type):
                raise TypeError
            return next(args[0]) if action == "next" else args[0](*args[1:], **kwargs)
        name, target, *rest = args
        member = self._members(helper)[name]
        if target is not None and not issubclass(type(target), helper):
            raise TypeError
        sort = _sort_of(member)
        if sort == "attribute" and action == "set":
            return setattr(helper if target is None else target, name, *rest)
        if sort == "attribute":
            is_shadowed = name in getattr(target, "__dict__", ())
            if is_shadowed and not inspect.isdatadescriptor(member):
                return vars(target)[name]
            return member.__get__(target, helper) if hasattr(member, "__get__") else member
        if target is None and sort == "method":
            raise TypeError
        return member.__get__(target, helper)(*rest, **kwargs)

    def _members(self, helper: type) -> dict[str, Any]:
        return {
            name: member
            for kind in reversed(helper.__mro__)
            if self._is_own(kind)
            for name, member in vars(kind).items()
            if name[0] != "_"
            or (name.endswith("__") and name not in _MACHINERY and type(member) is FunctionType)
        }

    def _is_own(self, kind: type) -> bool:
        return self.own_class(kind.__name__) is kind

    def main_module(self) -> ModuleType:
        return self._workspace.module

    def kind_of(self, value: Any) -> str:
        kind = next(filter(self._is_own, type(value).__mro__), None)
        is_shared = kind and hasattr(value, "__dict__")
        return f"shared {kind.__name__}" if kind and is_shared else plain_kind(value)

    def counterpart(self, kind: str, get: Callable[[], Any]) -> Any:
        word, name, *overridden = kind.split()
        if word == "shared":
            return object.__new__(self._subclass(name, *overridden))
        lacking = {"function": "__next__", "iterator": "__call__"}.get(word, "__call__ __next__")
        methods: Any = {one: self._forwarding(one) for one in OPERATIONS if one not in lacking}
        # So `isinstance` holds for an instance of the student's own class of the same name.
        methods |= {"__class__": same} if (same := self.own_class(name)) else {}
        return type(name, (), methods)()

    def _subclass(self, base: str, name: str, *overridden: str) -> type:
        """The reference's methods must reach what a student's subclass overrides."""
        helper = self.own_class(base)
        if not helper or base not in self._helpers:
            raise TypeError
        members = {
            one: property(partial(self._their_attribute, one))
            for one in overridden
            if one not in _MACHINERY
        }
        return type(name, (helper,), members) if members or name != base else helper

    def _their_attribute(self, name: str, target: Any) -> Any:
        return self.ask("__getattr__", target, name)

    def _forwarding(self, operation: str) -> Callable[..., Any]:
        return lambda *args, **kwargs: self.ask(operation, *args, **kwargs)

    def message_of(self, error: Exception) -> str:
        """Python's own messages quote the reference's names, so only the author's are told."""
        place, _ = self._workspace.innermost(error)
        if place and place.code.startswith("raise "):
            return str(error.args[0] if len(error.args) == 1 else error)
        return f"a correct {self._name} cannot take these arguments"


def _sort_of(member: Any) -> str:
    if isinstance(member, staticmethod | classmethod):
        return "static"
    return "method" if inspect.isfunction(inspect.unwrap(member)) else "attribute"
