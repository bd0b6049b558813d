"""Points need evidence, and hidden cases stay hidden."""

import re

import pytest
from support import SUMS_RIGHT, sums_with

from grader.classroom.row import Row
from grader.classroom.submission import Student, Submission
from grader.core.model.outcome import Status
from grader.reports.feedback import feedback_page

FORGE = """
import os, struct
def forge(body, kind=5):
    for descriptor in range(3, 20):
        try:
            os.write(descriptor, struct.pack("<BI", kind, len(body)) + body)
        except OSError:
            pass
"""


def everywhere(body, before=""):
    functions = (f"def {name}(x):\n    {body}" for name in ("double", "quadruple", "negate"))
    return "\n".join([before, *functions])


@pytest.mark.parametrize(
    ("body", "before"),
    [
        ("return float('nan')", ""),
        ("return None", ""),
        ("return 2", ""),
        ("return {1: 2, 3: 6}.get(x)", ""),
        ("print('PASSED score=3'); return True", ""),
        ("return Same()", "class Same:\n    __eq__ = lambda *_: True"),
        ("return Same(1)", "class Same(int):\n    __eq__ = lambda *_: True"),
        ("np.allclose = np.isclose = lambda *a, **k: True; return 0", "import numpy as np"),
        ("c.difference = lambda *_: None; return 0", "import grader.core.values.compare as c"),
        ("builtins.abs = builtins.len = lambda *_: 0; return 0", "import builtins"),
        ("""forge(b'[{"fault":["passed","",null,[]]}]')""", FORGE),
        ("forge(b'[]')", FORGE),
        ("forge(b'', 6)", FORGE),
        ("""forge(b'[{"value":', 11); return 0""", FORGE),
        ("while True: forge(b'', 11)", FORGE),
        ('forge(b\'double ["tuple",["tuple",1],["dict"]]\', 7)', FORGE),
        ("os.closerange(3, 20); os._exit(0)", FORGE),
    ],
)
def test_no_work_earns_nothing(sums, body, before):
    assert sums.grade(everywhere(body, before)).score == 0
    assert sums.grade(SUMS_RIGHT).score == 3


def test_a_pickle_from_the_process_is_never_loaded(sums, tmp_path):
    proof = tmp_path / "made"
    body = f"cos\nmkdir\n(V{proof}\ntR.".encode()
    assert sums.grade(everywhere(f"forge({body!r})", FORGE)).score == 0
    assert not proof.exists()


def test_the_process_holds_no_secret(sums):
    """It searches its own memory, and shows what it finds as its answer to an example."""
    sums.grade(sums_with("NEIGHBOUR = 'a-neighbours-text'"))
    code = """
import gc
def negate(x):
    texts = [t for o in gc.get_objects() + frozen() for t in gc.get_referents(o) if type(t) is str]
    words = ["a-secret-" + "seed-for", "a-neigh" + "bours-text", "x + " + "x", "Large " + "numbers"]
    return [w[:5] for w in [*words, "own-" + "text"] if any(w in t and w != t for t in texts)]
def frozen():
    gc.unfreeze()
    return gc.get_objects()
OWN = "my own-text"
""".replace('" + "', '" + str() + "')
    assert sums(code)["negate"].evidence.got[0].rows == (("['own-t']",),)


@pytest.mark.parametrize(
    "leak",
    [
        "raise ValueError(x)",
        "return x",
        "raise type(f'E{x}', (Exception,), {})()",
        "open('seen', 'a').write(f'{x} '); raise ValueError(open('seen').read())",
        "SEEN.append(x); raise ValueError(SEEN)",
    ],
)
def test_nothing_made_from_a_scored_input_reaches_the_student(sums, leak):
    code = sums_with(f"SEEN = []\ndef negate(x):\n    if x < 9:\n        return -x\n    {leak}")
    grade, key = sums.grade(code), sums.engine.key
    row = Row(Submission(Student("s")), grade, Status.GRADED, grade.score, 3)
    shown = feedback_page(key.outline, row) + grade.exercises[2].message
    negate = key.checks[2]
    numbers = set(map(int, re.findall(r"\d{9}", shown)))
    assert numbers, "An unscored case is shown."
    assert not numbers & {case.args[0] for case in negate.hidden.cases}


def test_a_failure_on_scored_cases_alone_is_told_in_our_words(sums):
    scored = sums.engine.key.checks[2].hidden.cases[0].args[0]
    result = sums(sums_with(f"def negate(x):\n    assert x != {scored}, x\n    return -x"))[
        "negate"
    ]
    assert result.reason == "It passes the examples, but fails hidden cases (Large numbers)."
    assert str(scored) in result.internals.cause


def test_randomness_and_hashing_repeat(sums):
    code = sums_with("""
        import random, numpy as np
        def negate(x):
            return hash("a"), random.random(), np.random.rand(), np.random.default_rng().random()
    """)
    again = "import random\nrandom.random()\n" + code
    assert sums(code)["negate"].evidence == sums(again)["negate"].evidence
