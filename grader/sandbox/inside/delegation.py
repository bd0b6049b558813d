"""Both ends of a helper call that the reference answers, each in its own process."""

import inspect
import struct
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any

from grader.model.limits import MB, Limits
from grader.sandbox.inside.calls import Printer, answer
from grader.sandbox.protocol import Calls, dump, join_call, load, split_call
from grader.source.workspace import Workspace
from grader.values.codec import Encoder, Malformed, decode

SECONDS = struct.Struct("<d")


def stand_in(name: str, ask: Callable[[bytes], bytes], limits: Limits, own: Any) -> Any:
    """A function for the student's process that sends its arguments away to be answered."""
    remembered = cache(lambda request: load(ask(request)))

    def helper(*args: Any, **kwargs: Any) -> Any:
        if kwargs:
            # The student's names for the parameters may not be the reference's.
            with suppress(TypeError, ValueError):
                bound = inspect.signature(own).bind(*args, **kwargs)
                args, kwargs = bound.args, bound.kwargs
        result = remembered(join_call(name, Encoder(limits.output_mb * MB).encode((args, kwargs))))
        if not result:
            raise ValueError(f"a correct {name} cannot take these arguments")
        return _unboxed(decode(result[0]))

    helper.__wrapped__ = own  # type: ignore[attr-defined]
    return helper


def serve_call(request: bytes, workspace: Workspace, limits: Limits) -> bytes:
    """The CPU time taken, then the value or nothing. No word of the reference's leaves."""
    start, result = time.process_time(), []
    name, arguments = split_call(request)
    with suppress(Malformed, TypeError, ValueError):
        args, kwargs = decode(load(arguments))
        calls = Calls(name, [(tuple(map(_unboxed, args)), kwargs)])
        records, _ = answer(calls, workspace, limits, Printer())
        result = [record["value"] for record in records if "value" in record]
    return SECONDS.pack(time.process_time() - start) + dump(result)


def _unboxed(value: Any) -> Any:
    """A numpy number crosses as an array without axes."""
    return value[()] if getattr(value, "ndim", None) == 0 else value
