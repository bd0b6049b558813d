"""Making libraries work in one process that may not look at the machine.

Each is adapted as it is imported, so the sandbox opens nothing for it. Work that was meant for
several processes is done in this one, in order.
"""

import os
import sys
import threading
from collections.abc import Callable
from contextlib import nullcontext, suppress
from copy import copy, deepcopy
from importlib import import_module
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any

from grader.core.runner.inside.semaphores import unnamed_semaphore

# Code that starts a thread for each core must meet the same limits on every machine.
_CORES = 4
_TERMINAL = os.terminal_size((80, 24))


def adapt_libraries() -> None:
    load = SourceFileLoader.exec_module

    def exec_module(loader: SourceFileLoader, module: ModuleType) -> None:
        load(loader, module)
        if adapt := _ADAPTERS.get(module.__name__):
            # A module of that name may be the student's own, or an unknown release.
            with suppress(AttributeError):
                adapt(module)

    SourceFileLoader.exec_module = exec_module  # type: ignore[method-assign, assignment]
    for name in filter(sys.modules.get, _ADAPTERS):
        _ADAPTERS[name](sys.modules[name])
    vars(os).update(cpu_count=lambda: _CORES, get_terminal_size=lambda *_: _TERMINAL)
    if hasattr(os, "process_cpu_count"):
        vars(os).update(process_cpu_count=os.cpu_count)


def _threadpoolctl(module: Any) -> None:
    """It reads /proc to find thread pools, which the environment has already cut to one thread."""
    module.ThreadpoolController._load_libraries = lambda controller: None


def _mimetypes(module: Any) -> None:
    """It fails on the tables in /etc, which it can see but not read."""
    module.knownfiles.clear()


def _resource(module: Any) -> None:
    """Code that recurses deeply asks for a larger stack, which Python no longer needs for that."""
    real = module.setrlimit
    module.setrlimit = lambda kind, to: None if kind == module.RLIMIT_STACK else real(kind, to)


def _torch(module: Any) -> None:
    # Its generator would start differently in each process.
    module.default_generator.manual_seed(0)
    save = module.save

    def save_through_python(obj: Any, f: Any, *args: Any, **options: Any) -> None:
        """As a second user, compiled code cannot open a file for writing."""
        with Path(f).open("wb") if isinstance(f, str | os.PathLike) else nullcontext(f) as file:
            save(obj, file, *args, **options)

    module.save = save_through_python


def _data_loader(module: Any) -> None:
    iterate = module.DataLoader.__iter__

    def without_workers(loader: Any) -> Any:
        alone = copy(loader)
        vars(alone).update(num_workers=0, timeout=0)
        return iterate(alone)

    module.DataLoader.__iter__ = without_workers


def _inherited(values: Any) -> tuple[Any, ...]:
    """A new process has copies of all but the objects that exist to be shared."""
    shared = (one for one in values if type(one).__module__.startswith("multiprocessing."))
    return deepcopy(tuple(values), {id(one): one for one in shared})


def _heap(module: Any) -> None:
    """The file behind a shared `Value` or `Array` goes into the working folder."""
    module.Arena._dir_candidates = []


def _synchronize(module: Any) -> None:
    """Locks, events and queues want named semaphores, which lie outside the folder."""
    named = module._multiprocessing.SemLock

    class SemLock(named):  # type: ignore[misc, valid-type]
        def __new__(cls, kind: int, value: int, most: int, *naming: Any) -> Any:
            try:
                return named(kind, value, most, *naming)
            except OSError:
                if sys.platform != "linux":
                    raise
                return unnamed_semaphore(named, kind, value, most)

    # Only this module gets it, since joblib starts processes where it finds that semaphores work.
    module._multiprocessing = SimpleNamespace(SemLock=SemLock)


def _pool(module: Any) -> None:
    """Even a pool of threads wants the system's semaphores, which lie outside the folder."""
    original = module.Pool
    queues = import_module("multiprocessing.queues")
    context = SimpleNamespace(SimpleQueue=lambda: queues.SimpleQueue(ctx=threading))

    def start(
        pool: Any, processes: Any = None, initializer: Any = None, initargs: Any = ()
    ) -> None:
        original.__init__(pool, processes, initializer, initargs, context=context)

    class Pool(module.ThreadPool):  # type: ignore[misc]
        _wait_for_updates = staticmethod(original._wait_for_updates)

        def __init__(
            self,
            processes: Any = None,
            initializer: Any = None,
            initargs: Any = (),
            *_: Any,
            **__: Any,
        ) -> None:
            start(self, 1, initializer, _inherited(initargs))

        def _setup_queues(self) -> None:
            super()._setup_queues()
            # Another process would work on copies of the arguments.
            self._quick_put = lambda task, put=self._inqueue.put: put(deepcopy(task))

    module.ThreadPool.__init__, module.Pool = start, Pool


def _executor(module: Any) -> None:
    threads = import_module("concurrent.futures.thread")

    class ProcessPoolExecutor(threads.ThreadPoolExecutor):  # type: ignore[name-defined, misc]
        def __init__(
            self,
            max_workers: Any = None,
            mp_context: Any = None,
            initializer: Any = None,
            initargs: Any = (),
            **_: Any,
        ) -> None:
            super().__init__(1, initializer=initializer, initargs=_inherited(initargs))

        def submit(self, function: Any, /, *args: Any, **kwargs: Any) -> Any:
            function, args, kwargs = deepcopy((function, args, kwargs))
            return super().submit(function, *args, **kwargs)

    module.ProcessPoolExecutor = ProcessPoolExecutor


_ADAPTERS: dict[str, Callable[[Any], None]] = {
    "concurrent.futures.process": _executor,
    "mimetypes": _mimetypes,
    "multiprocessing.heap": _heap,
    "multiprocessing.pool": _pool,
    "multiprocessing.synchronize": _synchronize,
    "resource": _resource,
    "threadpoolctl": _threadpoolctl,
    "torch": _torch,
    "torch.utils.data.dataloader": _data_loader,
}
