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
from grader.sandbox.protocol import Calls, dump, load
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
        request = Encoder(limits.output_mb * MB).encode((name, args, kwargs))
        result = remembered(dump(request))
        if not result:
            raise ValueError(f"a correct {name} cannot take these arguments")
        value = decode(result[0])
        return value[()] if getattr(value, "ndim", None) == 0 else value

    helper.__wrapped__ = own  # type: ignore[attr-defined]
    return helper


def serve_call(request: bytes, workspace: Workspace, limits: Limits) -> bytes:
    """The CPU time taken, then the value or nothing. No word of the reference's leaves."""
    start, result = time.process_time(), []
    with suppress(Malformed, TypeError, ValueError):
        name, args, kwargs = decode(load(request))
        if name in workspace.graded:
            args = tuple(arg[()] if getattr(arg, "ndim", None) == 0 else arg for arg in args)
            records, _ = answer(Calls(name, [(args, kwargs)]), workspace, limits, Printer())
            result = [record["value"] for record in records if "value" in record]
    return SECONDS.pack(time.process_time() - start) + dump(result)
