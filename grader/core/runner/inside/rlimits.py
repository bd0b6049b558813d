"""The limits that the kernel enforces, where there is one that can."""

import sys
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from grader.core.model.limits import MB, Limits

if sys.platform != "win32":
    with suppress(ImportError):
        import resource

_MOST_OPEN_FILES = 64
# PyTorch maps half a gigabyte of compiled code, and several more with CUDA's libraries.
_LARGE_PACKAGES = ("torch", "nvidia", "triton")


class Footprint(NamedTuple):
    """The bytes that are not the student's, and so come on top of the limit on memory."""

    address_space: int
    data: int


def footprint() -> Footprint | None:
    """Returns None where memory cannot be limited."""
    if sys.platform != "linux" or "resource" not in globals():
        return None
    pages = Path("/proc/self/statm").read_text().split()
    mapped, data = (int(pages[column]) * resource.getpagesize() for column in (0, 5))
    return Footprint(mapped + _code_still_to_map(), data)


def restrict(limits: Limits, footprint: Footprint | None) -> None:
    if "resource" not in globals():
        return
    values = {
        resource.RLIMIT_CORE: 0,
        # This is far above the watchdog's limits. It ends a process whose judge was killed.
        resource.RLIMIT_CPU: int(60 + 200 * limits.cpu_seconds + limits.variables_seconds),
        # This is a little over the limit, so that the judge sees a full folder and can say so.
        resource.RLIMIT_FSIZE: (limits.disk_mb + 1) * MB,
        resource.RLIMIT_NOFILE: _MOST_OPEN_FILES,
    }
    if footprint:
        values[resource.RLIMIT_AS] = footprint.address_space + limits.memory_mb * MB
    if footprint and footprint.data:
        # The room that is kept for compiled code must not go to arrays.
        values[resource.RLIMIT_DATA] = footprint.data + limits.memory_mb * MB
    for kind, value in values.items():
        _, ceiling = resource.getrlimit(kind)
        value = value if ceiling == resource.RLIM_INFINITY else min(value, ceiling)
        resource.setrlimit(kind, (value, value))


def _code_still_to_map() -> int:
    if "torch" in sys.modules:
        return 0
    specs = filter(None, map(find_spec, _LARGE_PACKAGES))
    folders = [Path(one) for spec in specs for one in spec.submodule_search_locations or ()]
    files = [file for one in folders for at in ("*/*.so*", "*/lib/*.so*") for file in one.glob(at)]
    return sum(file.stat().st_size for file in files if file.exists())
