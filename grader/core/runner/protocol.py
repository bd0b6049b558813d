"""What the grader and a program's process say to each other.

Each message is a frame: a kind, a length and that many bytes.

    grader                         process
    JOB (a pickled Order)     ►    READY once confined
                                   RUNNING (a number) before each top-level statement
                                   LOADED (a LoadReport)
    TASKS (pickled Requests)  ►    OBSERVED for each task in turn, or STOPPED and an exit
                                   PART before either, with a finished group or unscored case
    RESULT                    ►    ◄ CALL, to a helper that the reference answers
    HAND_OVER (a pickle)      ►    it is called with the pipes, as for an imported test

The grader sends pickles, because the process may trust it. The process sends JSON, which
`replies` reads as if an enemy wrote it. Only READY comes before the program's code can run.
"""

import io
import json
import pickle
import struct
from collections.abc import Callable, Mapping
from enum import IntEnum
from typing import IO, TYPE_CHECKING, Any, NamedTuple, Protocol

import numpy as np

from grader.core.model.job import Job
from grader.core.model.observation import Fault, Observation
from grader.core.model.program import Program
from grader.core.values.codec import Malformed

if TYPE_CHECKING:
    from grader.core.loading.workspace import Workspace

_JSON = json.JSONEncoder(separators=(",", ":"), check_circular=False)
_HEADER = struct.Struct("<BI")
Arguments = tuple[tuple[Any, ...], dict[str, Any]]


class Kind(IntEnum):
    JOB = 1
    READY = 2
    LOADED = 3
    TASKS = 4
    OBSERVED = 5
    STOPPED = 6
    CALL = 7
    RESULT = 8
    RUNNING = 9
    HAND_OVER = 10
    PART = 11


def send(stream: IO[bytes], kind: Kind, body: bytes = b"") -> None:
    stream.write(_HEADER.pack(kind, len(body)) + body)
    stream.flush()


def receive(stream: IO[bytes], most: int = 2**32) -> tuple[int, bytes]:
    """It raises EOFError once the other side is gone."""
    header = stream.read(_HEADER.size)
    if len(header) < _HEADER.size:
        raise EOFError
    kind, size = _HEADER.unpack(header)
    if size > most:
        raise Malformed("too long")
    body = stream.read(size)
    if len(body) < size:
        raise EOFError
    return kind, body


class Order(NamedTuple):
    program: Program
    job: Job
    fatal: Mapping[int, Fault] = {}
    """The statements that ended an earlier process, by number."""
    asked: tuple[str, ...] = ()
    """If it has any, the load report tells only of these names."""


class Action(Protocol):
    """What a kind of check does in the program's process. It knows no right answer."""

    def bind(self, workspace: "Workspace") -> Callable[[Arguments], Observation] | Fault:
        """The function that runs one case, or why none can be run."""


class Request(NamedTuple):
    """Cases that run on one allowance of CPU time."""

    action: Action
    cases: list[Arguments]
    banned: tuple[str, ...] = ()
    breaks: frozenset[int] = frozenset()
    """After so many cases the answers are sent, so that a crash cannot take them with it."""

    def pickled(self) -> bytes:
        stream = io.BytesIO()
        _Pickler(stream).dump(self)
        return stream.getvalue()


class _Pickler(pickle.Pickler):
    """numpy's own pickles load slowly, and with a copy of the dtype that slows each later step."""

    def reducer_override(self, value: Any) -> Any:
        if holds_numbers(value):
            return _array, (value.shape, value.dtype.str, value.tobytes())
        return NotImplemented


def holds_numbers(value: Any) -> bool:
    return type(value) is np.ndarray and value.dtype.kind in "biufc"


def _array(shape: tuple[int, ...], dtype: str, data: bytes) -> Any:
    return np.ndarray(shape, dtype, data).copy()


def dump(data: Any) -> bytes:
    return _JSON.encode(data).encode()


def load(body: bytes) -> Any:
    try:
        return json.loads(body)
    except (ValueError, RecursionError):
        raise Malformed("not JSON") from None


def join_call(name: str, body: bytes) -> bytes:
    return name.encode() + b" " + body


def split_call(body: bytes) -> tuple[str, bytes]:
    name, _, arguments = body.partition(b" ")
    return name.decode(errors="replace"), arguments
