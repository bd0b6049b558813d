"""Broken work loses only the exercises that need it, with the cause and the student's line."""

import pytest
from support import SUMS_RIGHT, sums_with

OTHERS = SUMS_RIGHT.partition("def negate")[0]


@pytest.mark.parametrize(
    ("body", "outcome", "words"),
    [
        ("return -x +", "syntax_error", "invalid syntax. See work.py, line 2"),
        ("y = -x\nreturn y", "syntax_error", "outside function. See work.py, line 3"),
        ("return (-x", "syntax_error", "never closed"),
        ("return abs（x）", "syntax_error", "Write the plain ( instead of （"),
        ("print x", "syntax_error", "write print(...)"),
        ("raise NotImplementedError", "untouched", "still the starter"),
        ("y = -x", "wrong", "returns None"),
        ("print(-x)", "wrong", "prints its result. It should return it"),
        ("return 1 / 0", "exception", "ZeroDivisionError: division by zero. See work.py, line 2"),
        (
            r"raise ValueError('Bad input:\n\tsize 3\n' + '[1 2]\n' * 999 + 'Reshape it.')",
            "exception",
            "ValueError: Bad input: size 3 [1 2]",
        ),
        (r"raise ValueError('[1 2]\n' * 999 + 'Reshape it.')", "exception", "... Reshape it. See"),
        ("import numpy as np; return np.float(x)", "exception", "write float instead"),
        ("return int(input())", "exception", "waits for input()"),
        ("exit()", "exception", "calls exit()"),
        ("return negate(x)", "exception", "limit of 1000"),
        ("while True: x += 1", "timeout", "limit of 0.2 s of CPU time"),
        ("while True:\n        try: sum(range(999))\n        except: pass", "timeout", "0.2 s"),
        ("return sum(range(10**12))", "timeout", "limit of 0.2 s"),
        ("return len(bytearray(300 * 2**20))", "memory", "limit of 200 MB"),
        ("open('a', 'w').write('x' * 3 * 2**20)", "over_limit", "limit of 1 MB to disk"),
        ("return 'x' * 50 * 2**20", "wrong", "larger than the limit of 1 MB"),
        ("return 'é' * 300_000", "wrong", "far larger than they should be"),
        ("a = []; a.append(a); return a", "wrong", "contains itself"),
        ("return (y for y in [x])", "wrong", "generator"),
        ("import ctypes; ctypes.string_at(0)", "crash", "Segmentation fault"),
        ("import os; os._exit(3)", "crash", "exit code 3"),
    ],
)
def test_one_broken_function(sums, body, outcome, words):
    results = sums(f"def negate(x):\n    {body}\n{OTHERS}")
    assert [one.points for one in results.values()] == [1, 1, 0]
    assert results["negate"].outcome == outcome
    assert words in results["negate"].message


@pytest.mark.parametrize(
    "body",
    [
        "len(bytes(150 * 2**20))",
        "open('a', 'w').write('x' * 1_000_000)",
        "[time.process_time() for _ in iter(lambda: time.process_time() > 0.1, True)]",
    ],
)
def test_just_under_a_limit(sums, body):
    code = f"import time\n{OTHERS}\ndef negate(x):\n    x == 1 and {body}\n    return -x"
    assert sums.failures(code) == {}


def test_a_wait_is_cut_off_and_its_grade_is_never_kept(sums):
    grade = sums.grade(f"import threading\ndef negate(x):\n    threading.Event().wait()\n{OTHERS}")
    assert [one.outcome for one in grade.exercises] == ["passed", "passed", "timeout"]
    assert not grade.repeatable


def test_the_example_that_ends_the_process_is_the_one_shown(sums):
    result = sums(
        sums_with("import os\ndef double(x):\n    return os._exit(1) if x == 3 else x + x")
    )
    assert result["double"].message.startswith("Example 2. It crashed")


@pytest.mark.parametrize(
    ("code", "outcome", "words"),
    [
        ("", "missing", "The expected signature is negate(x)"),
        ("def negat(x):\n    return -x", "missing", "You define negat: rename it"),
        ("def negate(x, y):\n    return -x", "signature", "The expected signature is negate(x)"),
    ],
)
def test_a_function_that_cannot_be_called(sums, code, outcome, words):
    result = sums(f"{OTHERS}\n{code}")["negate"]
    assert (result.outcome, result.points) == (outcome, 0)
    assert words in result.message


def test_a_notebooks_error_names_the_cell(sums):
    result = sums([OTHERS, "x = 1\ndef negate(x)\n    return -x"])["negate"]
    assert result.location.place == "work.ipynb, cell 2, line 2"
    assert result.location.code == "def negate(x)"


def test_a_draft_is_not_blamed_in_silence_for_a_later_syntax_error(sums):
    result = sums([OTHERS, "def negate(x):\n    return x", "def negate(x)\n    return -x"])[
        "negate"
    ]
    assert "A later version of it was left out (work.ipynb, cell 3, line 1)" in result.reason


def test_a_right_draft_says_that_its_later_version_was_left_out(sums):
    result = sums([SUMS_RIGHT, "def negate(x)\n    return -x"])["negate"]
    assert result.points == 1
    assert "A later version of it was left out (work.ipynb, cell 2, line 1)" in result.message


def test_a_crash_at_the_top_level_costs_only_what_needs_it(sums):
    code = "import ctypes\nS = ctypes.string_at(0)\ndef negate(x):\n    return S * x\n"
    assert sums.failures(code + OTHERS) == {"negate": "crash"}


@pytest.mark.parametrize(
    "bomb",
    ["(" * 5000, "-" * 100_000 + "1", "1+" * 100_000 + "1", "a" + ".b" * 100_000],
    ids=lambda bomb: bomb[:3],
)
def test_a_source_that_strains_the_parser_costs_no_other_function(sums, bomb):
    assert sums.failures(f"def negate(x):\n    return {bomb}\n{OTHERS}").keys() == {"negate"}
