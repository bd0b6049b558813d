"""Programs that are run from the top."""

import sys
from textwrap import dedent

import pytest
from support import grader, notebook, run, scores, write

from grader import Refusal, release_handout, verify_assignment
from grader.core.checks.script import Script
from grader.core.model.case import Case
from grader.core.model.observation import Observation
from grader.core.model.program import Program, Source
from grader.core.values.compare import Tolerance

ADD = """
total = 0
while line := input("Number: "):
    total += int(line)
print("Total:", total)
"""
SHOUT = """
import sys

if len(sys.argv) != 2:
    sys.exit("Name one file.")
with open("log.txt", "a") as log:
    log.write(open(sys.argv[1]).read().upper())
"""
COURSE = {
    "course.toml": 'seed = "a-secret-seed-for-tests"',
    "reference/two/add.py": ADD,
    "reference/two/shout.py": SHOUT,
    "assignments/two/statement.md": "# Two scripts",
    "assignments/two/exercises.py": r"""
        from grader import Case, Limits, Script

        QUICK = Limits(cpu_seconds=0.3, output_mb=1)
        add = Script("add", examples=[Case("1\n2\n\n")], limits=QUICK, banned=["eval"])
        FILES = [Case(args=["a.txt"], files={"a.txt": "hi\n"}), Case()]
        shout = Script("shout", examples=FILES, limits=QUICK)
    """,
    "assignments/two/hidden.py": r"""
        from grader import Case

        from .exercises import add, shout

        @add.hidden(count=1, also=[Case("7654321\n-1\n\n")])
        def numbers(rng):
            return Case(f"{rng.integers(99)}\n5\n5\n\n")

        @shout.hidden(count=2)
        def texts(rng):
            return Case(args=["in/b"], files={"in/b": f"no. {rng.integers(10**6)}"})
    """,
    "assignments/two/mistakes.py": """
        from .exercises import shout

        @shout.mistake("Make it upper case.")
        def copied():
            import sys

            if len(sys.argv) != 2:
                sys.exit("Name one file.")
            with open("log.txt", "a") as log, open(sys.argv[1]) as file:
                log.write(file.read())
    """,
}


@pytest.fixture(scope="module")
def two(grading, tmp_path_factory):
    engine = grading(write(tmp_path_factory.mktemp("course"), COURSE), "two").engine

    def result(name, code, files=(), **others):
        modules = {name: code, **others}.items()
        sources = tuple(Source.script(f"{at}.py", dedent(text)) for at, text in modules)
        grade = engine.grade(Program(Source("two", ()), sources, files, is_tree=True))
        return next(one for one in grade.exercises if one.name == name)

    return result


def reading(lines):
    return f"""
import fileinput, os, sys
numbers = [int(line) for line in {lines} if line.strip()]
print("Number: " * (len(numbers) + 1) + "Total:", sum(numbers))"""


@pytest.mark.parametrize(
    "code",
    [
        ADD + "print('  ')\nprint('debug', file=__import__('sys').stderr)\nexit()",
        ADD.replace('"Number: "', '"Number:"'),
        ADD.replace('input("Number: ")', '(print("Number: ", end=""), input())[1]'),
        *map(reading, ["sys.stdin", "open(0)", "sys.stdin.buffer", "fileinput.input()"]),
        reading("os.read(0, 999).split()"),
        # Nothing is left over from the case before.
        "import math, os\nassert not hasattr(math, 'seen') and not os.path.exists('x')\n"
        "math.seen = open('x', 'w')" + ADD,
        "import logging, sys\nlogging.basicConfig(stream=sys.stdout, format='%(message)s')"
        + ADD.replace('print("Total:",', 'logging.warning("Total: %d",'),
        "import atexit" + ADD.replace("print(", "atexit.register(print, "),
        '"""Total:"""' + ADD.replace('"Total:"', "__doc__"),
        "import io, sys\nsys.stdout = io.TextIOWrapper(sys.stdout.buffer)" + ADD,
        ADD + "input('\\nPress Enter to exit')\nexit(0)",
        ADD + "print()\nprint('Press Enter to exit')\ninput()",
        ADD + "print(input('Press any key').strip())",
        ADD + "if __name__ == '__main__':\n    raise NotImplementedError\n",
        ADD + "done = input('All done! ')",
        ADD + "try:\n    input('Appuyez sur Entrée')\nexcept EOFError:\n    pass",
        ADD.replace('print("Total:", total)', 'input(f"Total: {total}")'),
    ],
)
def test_right_scripts(two, code):
    assert two("add", code).message == ""


def test_a_script_may_import_modules_of_its_own(two):
    assert two("add", "import work", work=ADD).points == 1


@pytest.mark.parametrize(
    "code",
    [
        SHOUT.replace('sys.exit("Name one file.")', 'print("Name one file."); sys.exit(1)'),
        SHOUT.replace(
            'sys.exit("Name one file.")', 'print("Name one file.", file=sys.stderr); exit(1)'
        ),
        SHOUT.replace('with open("log.txt", "a") as log:', 'if log := open("log.txt", "a"):'),
        SHOUT.replace('"a")', r'"a", newline="\r\n")'),
    ],
)
def test_right_files_and_exits(two, code):
    # The log of the student's own last run was handed in too.
    assert two("shout", code, files=(("log.txt", b"OLD\n"),)).message == ""


RETRYING = "while True:\n    try:\n        input()\n    except{}:\n        pass"


@pytest.mark.parametrize(
    ("name", "code", "outcome", "words"),
    [
        ("add", ADD.replace("Total", "total"), "wrong", "only in capital letters"),
        ("add", ADD.replace("Total:", "Total: "), "wrong", "only in spacing"),
        ("add", ADD + "print('Bye')", "wrong", "Line 5 of the output is one too many: 'Bye'"),
        ("add", ADD + "exit(3)", "wrong", "exit code 0, not 3"),
        ("add", "def main():\n    print(3)", "wrong", "the output is empty"),
        ("add", ADD + "input('Enter: ')\nprint('Bye')", "wrong", "one too many"),
        ("add", ADD + "print('Bye')\ninput()", "wrong", "one too many"),
        (
            "add",
            ADD + "x = input()\nx",
            "wrong",
            "asks for more input, but this case types only 3",
        ),
        ("add", RETRYING.format(""), "wrong", "keeps asking for more input"),
        ("add", RETRYING.format(" EOFError"), "wrong", "keeps asking for more input"),
        ("add", "while True: print('x' * 999)", "over_limit", "a loop never ends"),
        ("add", "while True: pass", "timeout", "a loop that never ends"),
        (
            "add",
            ADD + "1 / 0",
            "exception",
            "ZeroDivisionError: division by zero. See add.py, line 6",
        ),
        ("add", ADD + "print 1", "syntax_error", "This is Python 3"),
        ("add", ADD.replace("int(", "eval("), "banned", "It uses eval"),
        ("add", "raise NotImplementedError", "untouched", "starter"),
        ("add", ADD + "if total:\n    raise NotImplementedError", "untouched", "starter"),
        ("shout", SHOUT.replace("log.txt", "out.txt"), "wrong", "It should write log.txt"),
        ("shout", SHOUT.replace(".upper()", ""), "wrong", "Make it upper case."),
        ("shout", SHOUT + "open(sys.argv[1], 'w')", "wrong", "leave a.txt as it is"),
    ],
)
def test_wrong_scripts(two, name, code, outcome, words):
    result = two(name, code)
    assert (result.outcome, result.points) == (outcome, 0)
    assert words in result.message


def test_feedback_is_a_transcript_and_a_diff(two):
    shown = two("add", ADD.replace('"Total:", total', r'f"Total:\xa0{total}\t!"')).evidence
    screen, diff = (one.rows[0][0] for one in shown.got)
    assert screen.startswith("Number: «1»\nNumber: «2»\nNumber: «»\nTotal:")
    assert diff.endswith("  Number:\n- Total:·3\n+ Total:<U+00A0>3→!")


def test_the_transcript_tells_how_far_a_failing_script_came(two):
    shown = two("add", ADD + "if input('Again? '): pass").evidence
    assert shown.got[0].rows[0][0].endswith("Total: 3\nAgain?")


def test_nothing_of_a_scored_case_reaches_the_student(two):
    result = two("add", ADD + "if total > 10**6: print('saw', total)")
    assert result.points == 0
    assert "7654320" in result.internals.cause
    assert "765432" not in repr((result.message, result.evidence, result.notes))


COINS = """
due = 10
while due > 0:
    print("Due:", due)
    coin = input("Coin: ")
    due -= int(coin) if coin in ("2", "5") else 0
print("Change:", -due)
"""
VENDING = {
    "course.toml": 'seed = "a-secret-seed-for-tests"',
    "reference/coins.py": COINS + "input('Press Enter.')",
    "assignments/coins/statement.md": "# Coins",
    "assignments/coins/exercises.py": r"""
        from grader import Case, Script

        coins = Script("coins", examples=[Case("2\n"), Case("5\n5\n5\n")], ignore=["prompts"])
    """,
    "assignments/coins/hidden.py": r"""
        from grader import Case

        from .exercises import coins

        coins.hidden(count=1, also=[Case("2\n2\n2\n5")])(lambda rng: Case(f"{rng.integers(6, 9)}"))

        @coins.mistake("Take only 2 and 5.")
        def any_coin():
            due = 10
            while due > 0:
                print("Due:", due)
                due -= int(input())
            print("Change:", -due)
    """,
}


@pytest.fixture(scope="module")
def vending(tmp_path_factory):
    return write(tmp_path_factory.mktemp("course"), VENDING)


@pytest.fixture(scope="module")
def coins(grading, vending):
    return grading(vending, "coins")


@pytest.mark.parametrize(
    ("code", "words"),
    [
        (COINS, ""),
        (COINS + "input('Close?')", ""),
        (COINS.replace('coin = input("Coin: ")', "try: coin = input()\n    except: continue"), ""),
        (COINS.replace('coin = input("Coin: ")', "try: coin = input()\n    except: break"), ""),
        (
            "import sys\ninput = lambda _, lines=iter(sys.stdin.read().split()): next(lines)"
            + COINS,
            "",
        ),
        (COINS.replace("while", "if"), "It should wait for more input here, but it ends."),
        (COINS.replace("while", "if") + "input()", "It should wait for more input here"),
        (COINS.replace("-=", "+="), "should be 'Due: 8', but it is 'Due: 12'"),
        (COINS.replace('coin in ("2", "5")', "coin"), "Take only 2 and 5."),
    ],
)
def test_a_case_may_leave_the_script_waiting(coins, code, words):
    result = coins(code)["coins"]
    assert result.points == (not words)
    assert words in result.message


@pytest.mark.parametrize(
    ("asking", "words"),
    [
        (r"input(f'Due: {due}\nPay: ')", ""),
        (r"input(f'due: {due}\nPay: ')", "it is 'due: 10'. They differ only in capital letters."),
        (r"input(f'Due: {max(due, 9)}\nPay: ')", "should be 'Due: 8', but it is 'Due: 9'."),
        ("input(f'Due: {due} Pay: ')", "which does not count: print it as a line."),
        ("print('Due:', due) or print('Pay: ', end='') or input()", ""),
        ("print('Due:', due) or print('Coin:') or input()", ""),
        ("print('Due:', max(due, 9)) or print('Coin:') or input()", "but it is 'Due: 9'."),
        ("print('Due:', max(due, 9)) or input()", "but it is 'Due: 9'."),
        ("print('Due:', due) or print('Pay:') or input()", "pass it to input()."),
    ],
)
def test_feedback_tells_output_from_prompts(coins, asking, words):
    code = COINS.replace('print("Due:", due)', "").replace('input("Coin: ")', asking)
    result = coins(code)["coins"]
    assert result.points == (not words)
    assert result.reason.endswith(words)


def test_a_waiting_case_in_verify_and_in_the_self_check(vending, tmp_path):
    assert verify_assignment("coins", course=vending).passed
    handout = release_handout("coins", tmp_path, course=vending).folder
    write(handout, {"coins.py": COINS.replace("while", "if")})
    assert "It waits for more input" in run([sys.executable, handout / "check.py"]).stdout


def said(*screen):
    events = [one if isinstance(one, tuple) else ("printed", one) for one in screen]
    return Observation({"screen": events, "files": {}, "code": 0})


LAST = ("prompt", "Press Enter"), ("typed", "\n")
ASKED = ("prompt", "Age? "), ("typed", "3\n"), "Old\n"


@pytest.mark.parametrize(
    ("options", "expected", "got", "is_right"),
    [
        ({}, ["3.50"], ["3.5"], False),
        ({}, ["3"], ["3.0"], False),
        ({}, ["0.3"], ["0.30000000000000004"], True),
        ({}, ["0.30"], ["0.30000000000000004"], False),
        ({}, ["0.00"], ["-0.00"], True),
        ({}, ["1" * 400], ["1" * 399 + "2"], False),
        ({}, ["a\n\nb"], ["a\nb"], False),
        ({"tolerance": Tolerance(absolute=0.01)}, ["x=1.23, 3"], ["x=1.24, 3.0"], True),
        ({"tolerance": Tolerance(absolute=0.01)}, ["x=1.23"], ["x=-1.23"], False),
        ({"tolerance": Tolerance(absolute=0.01)}, ["1.0"], ["1e999"], False),
        ({"tolerance": Tolerance(relative=0.1)}, ["1000"], ["1001"], False),
        ({"tolerance": Tolerance(absolute=0.02)}, ["$1,000.00."], ["$999.99."], True),
        ({"tolerance": Tolerance(relative=0.01)}, ["is 5,002.50"], ["is 4,992.50"], True),
        ({"tolerance": Tolerance(absolute=0.02)}, ["$1,000.00"], ["$1000.00"], False),
        ({"tolerance": Tolerance(relative=0.01)}, ["1,234.50"], ["1,240.50"], False),
        ({"tolerance": Tolerance(absolute=0.02)}, ["09:05"], ["9:5"], False),
        ({"tolerance": Tolerance(absolute=0.02)}, ["1.10.5"], ["1.1.5"], False),
        ({"ignore": ["case"]}, ["Yes"], ["YES"], True),
        ({"ignore": ["spacing"]}, ["Due: 5\n\nok"], [" Due:5\nok"], True),
        ({"ignore": ["spacing"]}, ["1 2"], ["12"], False),
        ({}, ["1\n", *LAST, ("paused", "")], ["1"], True),
        ({}, ["1\n", *LAST, ("paused", "")], ["1\n", *LAST], True),
        ({}, ASKED, [("prompt", "Years: "), *ASKED[1:]], False),
        ({"ignore": ["prompts"]}, ASKED, [("prompt", "Years:\n"), *ASKED[1:]], True),
        ({"ignore": ["prompts"]}, ASKED, ["Years: ", *ASKED[1:]], True),
        ({"ignore": ["prompts"]}, ASKED, ASKED[1:], True),
        ({"ignore": ["prompts"]}, ASKED, ASKED[:2], False),
    ],
)
def test_what_counts_in_the_text(options, expected, got, is_right):
    fault = Script("s", **options).fault_in(Case(), said(*expected), said(*got))
    assert (fault is None) == is_right


@pytest.mark.parametrize("value", [None, 3, {"screen": [1], "files": {}, "code": 0}])
def test_a_forged_transcript_fails(value):
    assert "interfered" in Script("s").fault_in(Case(), said(""), Observation(value)).reason


BESIDE = {
    "course.toml": 'seed = "a-secret-seed-for-tests"',
    "reference/hw.py": """
        def double(x):
            return x + x

        print(double(int(input())))
    """,
    "assignments/hw/statement.md": "# Both",
    "assignments/hw/exercises.py": """
        from grader import Case, Exercise, Script

        double = Exercise("double", examples=[Case(4)])
        main = Script("hw", examples=[Case("4")])
    """,
    "assignments/hw/hidden.py": """
        from grader import Case
        from reference import hw as ref

        from .exercises import double, main

        double.hidden(count=2)(lambda rng: Case(rng.integers(10**6)))
        main.hidden(count=2)(lambda rng: Case(str(rng.integers(10**6))))
        double.mistake("That is twice too much.")(lambda x: 2 * ref.double(x))
    """,
}


def test_a_script_beside_a_function_from_verify_to_grades(tmp_path, confinement):
    course, right = write(tmp_path / "course", BESIDE), dedent(BESIDE["reference/hw.py"])
    found = verify_assignment("hw", course=course)
    assert found.passed and found.mutation.tried == 2 and not found.mutation.survivors
    handout = release_handout("hw", tmp_path / "handouts", course=course).folder
    work = {
        "right.py": right,
        "cells.ipynb": notebook(*right.split("\n\n")),
        "silent.py": right.partition("print")[0],
        "starter.py": (handout / "hw.py").read_text(),
        "term/hw.py": f"open(__file__).read()\n{right}",
        "term/test_hw_again.py": "import hw\nprint(hw.double(2))",
        "term/last_week.py": "print(input())",
        "split/main.py": "import work\nfrom work import double\nprint(double(int(input())))",
        "split/work.py": right.partition("print")[0] + "SIZES = dict(a=1)",
    }
    grader("grade", "hw", write(tmp_path / "class", work), "--out", tmp_path / "out", cwd=course)
    expected = {"right": "2", "cells": "2", "silent": "1", "starter": "0", "split": "2"}
    assert scores(tmp_path / "out") == expected | {"term": "2"}
    assert "earns" not in (tmp_path / "out/scores.csv").read_text("utf-8")
    checked = run([sys.executable, handout / "check.py", tmp_path / "class/silent.py"])
    assert "1 of 2 exercises pass" in checked.stdout


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('Case("4")', "Case(4)", "a script's case is"),
        ('Case("4")', "Case()", "asks for more input"),
        ('Case("4")', 'Case("4", files={"../x": ""})', "must lie in the working folder"),
        ('"hw",', '"hw", ignore=["promts"],', "Did you mean 'prompts'?"),
    ],
)
def test_an_authors_slip_is_named(tmp_path, confinement, old, new, words):
    file = "assignments/hw/exercises.py"
    course = write(tmp_path, BESIDE | {file: BESIDE[file].replace(old, new)})
    with pytest.raises(Refusal) as refusal:
        verify_assignment("hw", course=course)
    assert words in str(refusal.value)


def test_a_file_that_the_case_means_to_be_missing_is_no_gap_of_the_machines(grading, tmp_path):
    careless = "import sys\nprint(open(sys.argv[1]).read())"
    files = {
        "course.toml": "seed = 1",
        "reference/show.py": "import os, sys\nprint(os.path.exists(sys.argv[1]))",
        "assignments/show/statement.md": "# Show",
        "assignments/show/exercises.py": """
            from grader import Case, Script

            show = Script("show", examples=[Case(args=["absent.txt"])])
        """,
    }
    engine = grading(write(tmp_path, files), "show").engine
    grade = engine.grade(Program.script("show.py", careless))
    assert (grade.score, grade.doubts) == (0, ())
    assert engine.grade(Program.script("show.py", "open('mine.txt')")).doubts
