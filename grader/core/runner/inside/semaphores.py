"""Linux's unnamed semaphores. They need no file, and only a process and its forks share them."""

import ctypes
import mmap
import os
from typing import Any

# A `sem_t` takes 128 bytes at most.
_SIZE, _PER_MAPPING = 128, 512
_free: list[Any] = []
# Dropping one would close it as if it had a name, or unmap its memory.
_made: list[object] = []
if hasattr(os, "register_at_fork"):
    # A fork would otherwise take the same places as its parent.
    os.register_at_fork(after_in_child=_free.clear)


def unnamed_semaphore(wrapper: Any, kind: int, value: int, most: int) -> Any:
    """`wrapper` is `_multiprocessing.SemLock`, which works on any semaphore's address."""
    if not _free:
        memory = mmap.mmap(-1, _SIZE * _PER_MAPPING)
        _free.extend((ctypes.c_char * _SIZE * _PER_MAPPING).from_buffer(memory))
    place, is_shared = _free.pop(), 1
    if ctypes.CDLL(None).sem_init(place, is_shared, value):
        raise ValueError(f"a semaphore cannot start at {value}")
    lock = wrapper._rebuild(ctypes.addressof(place), kind, most, None)
    _made.extend((place, lock))
    return lock
