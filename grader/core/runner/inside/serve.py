"""The life of a student's process: load one program, then answer until told no more."""

import builtins
import os
import pickle
import random
import sys
import warnings
from collections.abc import Callable
from functools import partial
from types import ModuleType
from typing import IO

import numpy.random

from grader.core.loading.loader import Loader
from grader.core.loading.needs import with_needs
from grader.core.loading.report import load_report
from grader.core.model.limits import Limits
from grader.core.model.observation import Observation
from grader.core.runner import scratch
from grader.core.runner.inside.delegation import stand_in
from grader.core.runner.inside.helping import ReferenceEnd
from grader.core.runner.inside.observing import Printer, observe_in_parts, seed_generators
from grader.core.runner.inside.placeholders import Placeholder, uses
from grader.core.runner.inside.showing import SHOWING, imports, replace_showing_packages
from grader.core.runner.inside.stuck import look_for_stuck_loops, prepare_to_look
from grader.core.runner.inside.waiting import stop_waiting
from grader.core.runner.protocol import Kind, dump, receive, send
from grader.core.runner.replies import Observations, dump_report


def prepare() -> None:
    """Make the interpreter quiet, repeatable, and as much like a notebook's as code needs."""
    null = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(null, descriptor)
    os.close(null)
    sys.stdout, sys.stderr = Printer().stream(), Printer().stream()
    warnings.simplefilter("ignore")
    # A generator that is made without a seed gets its entropy from here.
    numpy.random.bit_generator.randbits = random.Random(0).getrandbits  # type: ignore[attr-defined]
    vars(builtins).update(display=_display, get_ipython=lambda: None)
    stop_waiting()
    prepare_to_look()
    replace_showing_packages()
    self_check = sys.modules["check"] = ModuleType("check")
    vars(self_check)["check"] = lambda *_, **__: None
    sys.dont_write_bytecode = True


def _display(*values: object, **_: object) -> None:
    print(*(value for value in values if type(value) is not Placeholder))


def serve(requests: IO[bytes], replies: IO[bytes], restrict: Callable[[Limits], None]) -> None:
    """It returns when a limit was hit, and raises EOFError when the grader hangs up."""

    def swap(kind: Kind, body: bytes) -> bytes:
        send(replies, kind, body)
        return receive(requests)[1]

    def announce(statement: int) -> None:
        # A function may import a helper module later, when the grader expects only answers.
        if is_loading:
            send(replies, Kind.RUNNING, b"%d" % statement)

    program, job, fatal, asked = pickle.loads(receive(requests)[1])
    try:
        restrict(job.limits)
    except Exception as error:
        send(replies, Kind.STOPPED, str(error).encode())
        return
    send(replies, Kind.READY)
    look_for_stuck_loops()
    folder = os.getcwd()  # noqa: PTH109
    disk = scratch.allowance(job.limits, scratch.size(folder))
    ask = partial(swap, Kind.CALL)
    stand_ins = {name: partial(stand_in, name, ask, job) for name in job.delegated}
    loader = Loader(program, job, fatal=fatal, stand_ins=stand_ins, announce=announce)
    seed_generators()
    imports.begin(loader.compiler.passages, with_real_packages=job.with_real_packages)
    is_loading = True
    workspace = loader.load()
    is_loading = False
    optional = () if job.with_real_packages else SHOWING
    report = with_needs(load_report(loader, asked), loader, uses.needed or uses.doubted, optional)
    send(replies, Kind.LOADED, dump_report(report))
    helping = ReferenceEnd(workspace, job.limits, partial(swap, Kind.RESULT))
    while True:
        kind, body = receive(requests)
        if kind == Kind.HAND_OVER:
            pickle.loads(body)(requests, replies, workspace)
            return
        if kind == Kind.CALL:
            send(replies, Kind.RESULT, helping.serve(body))
            continue
        for request in pickle.loads(body):
            for kind, records in observe_in_parts(
                pickle.loads(request), workspace, job.limits, keeps_printed=job.keeps_printed
            ):
                if os.listdir(folder) and scratch.size(folder) > disk:  # noqa: PTH208
                    overfull = Observation(fault=scratch.overfull(job.limits))
                    send(replies, Kind.STOPPED, Observations.of([overfull]).encoded)
                    return
                send(replies, kind, dump(records))
                if kind is Kind.STOPPED:
                    return
