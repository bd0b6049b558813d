"""Fuzz all that reads a student's process: the decoder, the comparison and the display.

    pip install atheris
    python tests/values/fuzz_replies.py -max_total_time=600

Put each finding into `test_codec.py`.
"""

import datetime
import io
import json
import random
import sys
import tempfile
import warnings
from contextlib import suppress
from fractions import Fraction
from pathlib import Path
from unittest.mock import Mock

import atheris
import numpy as np
import pandas as pd
from scipy import sparse

with atheris.instrument_imports(include=["grader"]):
    from grader import Case, Exercise, Script, Steps, Threshold
    from grader.core.judging.diagnosis import diagnose
    from grader.core.judging.marking import mark
    from grader.core.judging.prepared import CaseBatch, PreparedCheck
    from grader.core.judging.wording import failed_example
    from grader.core.loading.advice import gap_reason
    from grader.core.loading.workspace import Workspace
    from grader.core.model.limits import Limits
    from grader.core.model.observation import Definition, Fault, Location
    from grader.core.runner.inside.helping import ReferenceEnd
    from grader.core.runner.protocol import Kind, dump, receive, send
    from grader.core.runner.replies import Observations, read_report
    from grader.core.runner.runner import ProcessRunner, Run
    from grader.core.runner.session import Died, Session
    from grader.core.values.codec import Encoder, Malformed
    from grader.core.values.libraries import ModuleState, Tensor
    from grader.core.values.objects import Opaque, StepResult
    from grader.explaining.internals import internals
    from grader.explaining.repair.replies import read_choices

DAYS = pd.to_datetime(["2026-01-02", None])
RAISED = Fault("exception", "Why.", Location("a.py", 1), ("ValueError",))
STEPS = [
    StepResult([1, Opaque("Node", "Node(1)")], True, "a\n"),
    StepResult(fault=RAISED, message="no", sends_location=True),
]
VALUES = [
    pd.DataFrame({"c": pd.cut([1, 5], 2), "t": DAYS.tz_localize("UTC"), "d": DAYS - DAYS}),
    pd.DataFrame({"n": pd.array([1, None]), "p": DAYS.to_period("M"), "o": [[1], {}]}),
    pd.Series([1.5, 2], pd.MultiIndex.from_tuples([("a", 1), ("b", 2)])),
    sparse.eye_array(2),
    ModuleState(w=np.ones(2, "f4").view(Tensor)),
    [(1.5, 2.5, "a"), (0.5, 2.5, "b"), range(2), datetime.timedelta(1)],
    STEPS,
    (np.eye(2), np.array([1, 2]), True),
    [1.5, "a", None, b"b", 1j, 10**30, Fraction(1, 3), np.array([True])],
    {"a": {1, (2, 3)}, 2: [datetime.date(2026, 1, 2), datetime.datetime(2026, 1, 2, 3)]},
    pd.DataFrame({"a": [1, 2], "b": ["x", None]}),
    pd.Series([0.5], index=["x"]),
    np.array([[1.5, 2j]]),
    2.5,
    "text",
    {
        "screen": [("prompt", "n? "), ("typed", "2\n"), ("printed", "x = 1.5\n"), ("error", "!")],
        "files": {"a.txt": b"1\n", "b": None},
        "code": 1,
    },
]
REPLIES = [dump([{"value": Encoder().encode(value)}]) for value in VALUES]
OTHERS = [
    b'[{"value":["list",["list",["list",0,0,1,5]],["list",["list",0,2,1,3]]]}]',
    b'{"ask":"method","data":["list",["list","put",["object","shared Box Box","s0"],1],["dict"]],'
    b'"states":{"s0":["shared Box Box",{"item":["object","function f","s1"]},[]]}}',
    b'[{"fault":["exception","Why.",["a.py",1,2,"x"],["ValueError"]]}]',
    b'[{"value":["tuple object","Point","Point(x=1)",1]}]',
    b'[{"value":null,"printed":"x","changed":true}]',
    b'[{"f":[["a.py",1,null,"x"],["x"],["g"],null,["the whole top level"],'
    b'[["syntax",""]],["scipy"],false]},["A note."],[]]',
    b'[{"value":1,"gap":["package","scipy"]}]',
    b'[{"fault":["exception","Why.",null,[]],"so far":1}]',
    b'[{"value":1}]\n[]\n[{"value":2}]',
]


def expecting(reply, exercise=None, case=None, **options):
    exercise = exercise or Exercise("f", examples=[case or Case(1)], **options)
    batch = CaseBatch.of(exercise, exercise.examples)
    batch.expected = list(Observations(reply))
    return PreparedCheck(exercise, ("x",), batch, {})


STEPPED = dump([{"value": Encoder().encode(STEPS)}])
ACCURATE = Threshold(lambda labels, answers: np.mean(labels == answers), at_least=1)
CHECKS = [
    *map(expecting, REPLIES),
    *(expecting(reply, any_order=True, exact=at % 2) for at, reply in enumerate(REPLIES)),
    expecting(STEPPED, case=Steps("f()", "f()"), raises=(ValueError,), messages=True),
    expecting(STEPPED, mutates=True, prints=True),
    expecting(REPLIES[0], case=Case().held_out([1, 2], [1, 2]), threshold=ACCURATE),
]
CHECKS += [expecting(REPLIES[-1], Script("s", ignore=x)) for x in ([], ["spacing", "prompts"])]


PROCESS = Mock(status=lambda: 1)
WATCHDOG = Mock(allow=lambda seconds: None, verdict=None)
ORDER = Mock(job=Mock(limits=Limits(), delegated=()))


class Box:
    def put(self, item):
        self.item = item


def in_parts(data):
    """Each line is a frame, and the last one ends the answer."""
    *parts, last = data.split(b"\n")
    stream = io.BytesIO()
    for part in parts:
        send(stream, Kind.PART, part)
    send(stream, Kind.OBSERVED, last)
    return asked(stream.getvalue())


def asked(stream):
    PROCESS.replies, PROCESS.requests = io.BytesIO(stream), io.BytesIO()
    with suppress(Died):
        return next(Session(PROCESS, WATCHDOG, ORDER, None, is_confined=False).ask([b""]))[0]


class Answering(ProcessRunner):
    def run(self, job, tasks):
        return Run(observations=dict.fromkeys(tasks, Observations(REPLIES[0])))


GROUPED = CaseBatch.of(
    CHECKS[0].check, [Case(1)] * 4, is_scored=True, groups=[range(3), range(3, 4)]
).task


def try_one(data):
    workspace = Workspace(sys.modules[__name__], {})
    reply = ReferenceEnd(workspace, Limits(), lambda body: b"Box {}").serve(b"Box " + data)
    assert b"fuzz_replies" not in reply
    with suppress(Malformed, EOFError):
        receive(io.BytesIO(data), 1000)
    with suppress(Malformed):
        repr(read_report(data)).encode()
    list(asked(data) or ())
    observations = in_parts(data)
    whole = Answering(None, None)._with_later_groups(None, GROUPED, observations)
    assert whole is observations or len(whole.records()) == 4
    list(whole)
    with suppress(Malformed):
        read_choices(next((one.value for one in observations), None))
    repr(list(map(gap_reason, observations.gaps))).encode()
    for prepared in CHECKS:
        marking = mark(prepared, (observations,))
        if not marking.passed:
            failure = failed_example(marking, 0, Definition(), diagnose(marking).hint)
            repr((failure, internals(marking))).encode()


def pieces(data):
    yield data
    for item in data if isinstance(data, list) else ():
        yield from pieces(item)


PIECES = [piece for value in VALUES for piece in pieces(json.loads(dump(Encoder().encode(value))))]
PIECES += [["nan"], ["list"], float("inf"), 10**400, -1, ["array", "<f8", [0, 3], ""], "\ud800"]


def grafted(data, rng, stock=PIECES):
    if not isinstance(data, list) or not data or rng.random() < 0.2:
        return rng.choice([rng.choice(stock), ["list", data], ["tuple", data, data]])
    at = rng.randrange(len(data))
    return [
        *data[:at],
        *[grafted(data[at], rng, stock)] * rng.choice([0, 1, 1, 1, 2]),
        *data[at + 1 :],
    ]


def mutate(data, most, seed):
    """Half of the changes keep the JSON valid, which changes to bytes seldom do."""
    if seed % 2:
        with suppress(ValueError, LookupError, TypeError):
            value = grafted(json.loads(data)[0]["value"], random.Random(seed))
            return dump([{"value": value}])[:most]
    return atheris.Mutate(data, most)


if __name__ == "__main__":
    warnings.simplefilter("error", RuntimeWarning)
    with tempfile.TemporaryDirectory() as corpus:
        for number, sample in enumerate(REPLIES + OTHERS):
            Path(corpus, str(number)).write_bytes(sample)
        atheris.Setup(
            [*sys.argv, "-timeout=10", "-max_len=2000", corpus], try_one, custom_mutator=mutate
        )
        atheris.Fuzz()
