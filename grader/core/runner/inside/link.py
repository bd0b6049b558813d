"""One end of the link between a student's process and the reference's, for follow-through credit.

Data crosses by value. An instance of the reference's classes lives at both ends, and each message
brings those of its attributes that have changed. Any other object stays where it is, and the
other end gets a proxy. Either end may ask the other while it owes an answer itself.
"""

import builtins
import io
import os
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import redirect_stdout
from types import ModuleType
from typing import Any

import numpy as np

from grader.core.runner.protocol import dump, holds_numbers, load
from grader.core.values.codec import Encoder, Unsendable, decode
from grader.core.values.libraries import is_instance, revived
from grader.core.values.objects import Opaque

Message = dict[str, Any]
Reply = tuple[Message, Any, dict[int, Any]]
"""The message, its value, and what became of the arguments, by their position."""
_CHANGEABLE = (list, dict, set, np.ndarray)


class CannotCross(Exception):
    """A right helper could not be tried, which is no fault of the student's."""


class _Encoder(Encoder):
    def _take_apart(self, value: Any) -> tuple[str, Iterable[Any]]:
        is_tracked = is_instance(value, "torch", "Tensor") and value.requires_grad
        if is_instance(value, "torch.nn", "Module") or (
            is_tracked and sys.modules["torch"].is_grad_enabled()
        ):
            raise Unsendable("would lose its gradients")
        return super()._take_apart(value)


class Link(ABC):
    side: str
    """The ids of this end's objects start with it."""

    def __init__(self, most_bytes: float, graded: Sequence[str]) -> None:
        self._homes = {name.rpartition(".")[0] for name in graded}
        self._folder = os.getcwd()  # noqa: PTH109
        self.objects: dict[str, Any] = {}
        self._most_bytes = most_bytes
        self._ids: dict[int, Opaque] = {}
        self._shared: dict[str, dict[str, object]] = {}
        """Each shared instance's attributes, as the other end last knew them."""

    @abstractmethod
    def exchange(self, body: bytes) -> bytes:
        """Send a message, and return the next one that comes."""

    @abstractmethod
    def perform(self, action: str, /, *args: Any, **kwargs: Any) -> Any:
        """Do what the other end asks."""

    @abstractmethod
    def kind_of(self, value: Any) -> str:
        """Tell the other end what to make. For a shared instance, this starts with `shared`."""

    @abstractmethod
    def counterpart(self, kind: str, get: Callable[[], Any]) -> Any:
        """Make this end's side of the other's object, which `get()` will then return."""

    @abstractmethod
    def message_of(self, error: Exception) -> str: ...

    @abstractmethod
    def main_module(self) -> ModuleType: ...

    def own_class(self, name: str) -> type | None:
        """This end's program's class of that name."""
        modules = [self.main_module(), *filter(None, map(sys.modules.get, self._homes))]
        found = (vars(module).get(name) for module in modules)
        return next((one for one in found if isinstance(one, type) and self._is_ours(one)), None)

    def _is_ours(self, kind: type) -> bool:
        """A program's further modules, and the given ones, lie in the working folder."""
        module = sys.modules.get(kind.__module__)
        file = getattr(module, "__file__", None) or ""
        return module is self.main_module() or file.startswith(self._folder)

    def ask(self, action: str, /, *args: Any, **kwargs: Any) -> Any:
        try:
            reply, value, changed = self.reply_to(action, args, kwargs)
        except Unsendable as error:
            raise CannotCross(f"an argument of the correct helper {error}") from None
        for at, now in changed.items():
            _restore([*args, *kwargs.values()][at], now)
        if "printed" in reply:
            sys.stdout.write(reply["printed"])
        if "raises" in reply:
            raise self._error(reply["raises"], value)
        return value

    def reply_to(self, action: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Reply:
        return self._reply_to(self._pack({"ask": action}, [list(args), kwargs]))

    def _reply_to(self, request: bytes) -> Reply:
        reply = load(self.exchange(request))
        while "ask" in reply:
            reply = load(self.exchange(self.answer(reply)))
        if "data" not in reply:
            raise ValueError("the correct helper cannot take these arguments")
        (value, changed), _ = self._unpack(reply)
        return reply, value, changed

    def answer(self, request: Message) -> bytes:
        (args, kwargs), touched = self._unpack(request)
        head: Message = {}
        given = list(enumerate([*args, *kwargs.values()]))
        before = {at: content_of(one) for at, one in given if holds_numbers(one)}
        with redirect_stdout(io.StringIO()) as printed:
            try:
                value = result = self.perform(request["ask"], *args, **kwargs)
            except Exception as error:
                head["raises"] = [kind.__name__ for kind in type(error).__mro__]
                value, result = self.message_of(error), None
        if printed.getvalue():
            head["printed"] = printed.getvalue()
        # What gives a result and holds no object is taken to change nothing, which is quick.
        changed = {
            at: one
            for at, one in (given if result is None or self.objects else ())
            if isinstance(one, _CHANGEABLE) and (at not in before or before[at] != content_of(one))
        }
        return self._pack(head, [value, changed], touched)

    def _pack(self, head: Message, data: Any, touched: tuple[str, ...] = ()) -> bytes:
        waiting = list(touched)

        def describe(value: Any) -> Opaque:
            if id(value) not in self._ids:
                self._register(Opaque(self.kind_of(value), f"{self.side}{len(self._ids)}"), value)
            waiting.append(self._ids[id(value)].text)
            return self._ids[id(value)]

        encode = _Encoder(self._most_bytes, describe).encode
        head["data"] = encode(data)
        states: Message = {}
        while waiting:
            if (key := waiting.pop()) in self._shared and key not in states:
                own, was = vars(self.objects[key]), self._shared[key]
                now = self._shared[key] = {
                    name: content_of(one) if holds_numbers(one) else dump(encode(one))
                    for name, one in own.items()
                }
                news = {name: encode(own[name]) for name in now if was.get(name) != now[name]}
                states[key] = [self._ids[id(self.objects[key])].kind, news, [*was.keys() - now]]
        return dump({**head, "states": states} if states else head)

    def _unpack(self, message: Message) -> tuple[Any, tuple[str, ...]]:
        states = message.get("states", {})
        for key, (kind, news, gone) in states.items():
            attributes, known = vars(self._resolve(Opaque(kind, key))), self._shared[key]
            for name in gone:
                attributes.pop(name, None)
                known.pop(name, None)
            for name, data in news.items():
                value = revived(decode(data), self._resolve)
                known[name] = content_of(value) if holds_numbers(value) else dump(data)
                if not _restore(attributes.get(name), value, _CHANGEABLE[:3]):
                    attributes[name] = value
        return revived(decode(message["data"]), self._resolve), tuple(states)

    def _resolve(self, handle: Opaque) -> Any:
        if handle.text not in self.objects:
            if handle.text.startswith(self.side):
                raise LookupError("no such object")
            key = handle.text
            self._register(handle, self.counterpart(handle.kind, lambda: self.objects[key]))
        return self.objects[handle.text]

    def _register(self, handle: Opaque, value: Any) -> None:
        self.objects[handle.text], self._ids[id(value)] = value, handle
        if handle.kind.startswith("shared "):
            self._shared[handle.text] = {}

    def _error(self, names: list[str], message: str) -> Exception:
        for name in names:
            kind = self.own_class(name) or getattr(builtins, name, None)
            if isinstance(kind, type) and issubclass(kind, Exception):
                # Its constructor may want other arguments than a message.
                return kind.__new__(kind, message)
        return ValueError(message)


def content_of(array: Any) -> tuple[object, object, bytes]:
    """Comparing arrays by this is many times as quick as encoding them."""
    return array.dtype, array.shape, array.tobytes()


def _restore(old: Any, new: Any, kinds: tuple[type, ...] = _CHANGEABLE) -> bool:
    """Give the old container the new contents, so that whoever holds it sees them."""
    if not any(isinstance(old, kind) and isinstance(new, kind) for kind in kinds):
        return False
    if isinstance(old, dict | set):
        old.clear()
        old.update(new)
    elif isinstance(old, list) or (old.shape == new.shape and old.flags.writeable):
        old[slice(None) if isinstance(old, list) else ...] = new
    return True


def plain_kind(value: Any) -> str:
    if isinstance(value, Iterator):
        return "iterator"
    return "function" if callable(value) else "object"
