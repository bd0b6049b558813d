"""What passes between the client and a deputy. No student's process can write to either."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Order:
    """All that a deputy needs to build the client's key."""

    assignment: str
    files: Mapping[str, bytes]
    key_digest: str
    engine_digest: str
    secrets: tuple[str, ...]
    """The client's, in case a worker shares its disk."""
    unconfined: bool


@dataclass(frozen=True)
class Ready:
    """A deputy has built the key and proved its sandbox."""

    setting: bytes
    confinement: str


@dataclass(frozen=True)
class Unfit:
    """This worker must not grade. A value, since Dask logs the arguments of a task that raises."""

    reason: str


@dataclass(frozen=True)
class Lost:
    """The deputy ended without an answer."""
