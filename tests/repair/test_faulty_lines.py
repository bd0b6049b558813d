import json
import subprocess
from textwrap import dedent

import pytest
from support import table, write

from grader import grade_class
from grader.classroom.downloads.work import read_work
from grader.core.model.grade import Grade
from grader.core.model.outcome import Status
from grader.core.model.program import Cell, Program, Source
from grader.core.reading.submission_files import SubmissionFiles
from grader.core.runner.session import Session
from grader.core.values.codec import Malformed
from grader.course.course import Course
from grader.engine import open_engine
from grader.explaining.repair.inside.keeping import is_attempt, keeps_most
from grader.explaining.repair.kinds import EditKind
from grader.explaining.repair.replies import read_choices
from grader.explaining.repair.snippet import Snippet
from grader.reports.repairs import repairs_diff

RIGHT = """\
def above(values, limit):
    kept = []
    for value in values:
        if value > limit:
            kept.append(value)
    return kept


def share(values, limit):
    if not values:
        return 0
    return len(above(values, limit)) / len(values)


class Tally:
    def __init__(self):
        self.total = 0

    def add(self, amount):
        self.total += amount
        return self.total
"""
COURSE = {
    "course.toml": 'seed = "a seed for the tests"\n',
    "reference/lists.py": RIGHT.replace("kept", "secret_name"),
    "assignments/lists/statement.md": "# Lists\n",
    "assignments/lists/exercises.py": """
        from grader import Case, Exercise, Limits, Steps

        quick = Limits(cpu_seconds=0.3)
        above = Exercise("above", examples=[Case([1, 5, 3], 2)], banned=["max"], limits=quick)
        share = Exercise("share", examples=[Case([1, 5], 2)], builds_on=[above], limits=quick)
        tally = Exercise("Tally", examples=[Steps("t = Tally()", "t.add(2)", "t.add(3)")])
    """,
    "assignments/lists/hidden.py": """
        from grader import Case, Steps

        from .exercises import above, share, tally

        def lists(rng):
            return Case(rng.integers(0, 9, rng.integers(1, 7)).tolist(), rng.integers(0, 9))

        above.hidden(also=[Case([4, 4, 7], 4)])(lists)
        share.hidden(also=[Case([], 987654)])(lists)
        @tally.hidden()
        def amounts(rng):
            return Steps("t = Tally()", [f"t.add({n})" for n in rng.integers(9, size=3)])
    """,
    "reference/change.py": """
        due = 50
        while due > 0:
            due -= int(input())
        print("Change:", -due)
    """,
    "assignments/change/statement.md": "# Change\n",
    "assignments/change/exercises.py": """
        from grader import Case, Script

        change = Script("change", examples=[Case("25\\n25\\n"), Case("40\\n20\\n")])
    """,
    "assignments/change/hidden.py": """
        from grader import Case

        from .exercises import change

        @change.hidden(count=2)
        def coins(rng):
            return Case("".join(f"{n}\\n" for n in rng.choice([10, 25], 5)))
    """,
}


@pytest.fixture(scope="module")
def course(tmp_path_factory, confinement):
    return write(tmp_path_factory.mktemp("course"), COURSE)


@pytest.fixture(scope="module")
def engine(course):
    with open_engine(Course.find(course), "lists", finds_lines=True) as engine:
        yield engine


def changed(*pairs):
    text = RIGHT
    for old, new in pairs:
        assert old in text
        text = text.replace(old, new)
    return text


def marks(grade):
    return [
        (result.name, mark.line, line[mark.start : mark.end], EditKind(mark.advice).name)
        for result in grade.exercises
        for one in result.excerpts
        for mark in one.marks
        for line in [one.lines[mark.line - one.first_line]]
    ]


def graded(engine, text):
    return engine.grade(Program.script("work.py", text))


@pytest.mark.parametrize(
    ("old", "new", "mark"),
    [
        ("value > limit", "value >= limit", ("above", 4, "value >= limit", "COMPARISON")),
        ("    return kept", "        return kept", ("above", 6, "return kept", "OUT_OF_LOOP")),
        ("kept.append", "kpet.append", ("above", 5, "kpet", "NAME")),
        ("return kept", "print(kept)", ("above", 6, "print(kept)", "LOST_RESULT")),
        ("return 0", "return '0'", ("share", 11, "'0'", "CONSTANT")),
        ("total += amount", "total = amount", ("Tally", 20, "=", "OPERATOR")),
        (
            "    if not values:\n        return 0\n",
            "",
            ("share", 9, "def share(values, limit):", "MISSING_CASE"),
        ),
    ],
)
def test_the_place_and_the_kind_of_change_are_found(engine, old, new, mark):
    assert marks(graded(engine, changed((old, new)))) == [mark]


def test_two_bugs_in_one_function_are_both_marked_where_the_student_wrote_them(engine):
    text = changed(("    kept = []\n", ""), ("value > limit", "value >= limit"))
    grade = graded(engine, text)
    assert [mark[1:] for mark in marks(grade)] == [
        (1, "def above(values, limit):", "MISSING_STEP"),
        (3, "value >= limit", "COMPARISON"),
    ]
    assert grade.exercises[0].excerpts[0].lines == tuple(text.split("\n")[:5])
    assert grade.repaired[0].text == RIGHT


def test_a_later_function_keeps_its_line_numbers_after_an_earlier_repair(engine):
    grade = graded(engine, changed(("    kept = []\n", ""), ("/ len", "* len")))
    assert marks(grade)[1] == ("share", 11, "*", "OPERATOR")


def test_an_endless_loop_is_repaired(engine):
    loop = "at = 0\n    while at < len(values):\n        value = values[at]\n        at *= 1"
    grade = graded(engine, changed(("for value in values:", loop)))
    assert marks(grade) == [("above", 6, "*=", "OPERATOR")]


@pytest.mark.parametrize(
    "step", ["try:\n            at *= 1\n        except:\n            pass", "kept *= 2; at += 1"]
)
def test_no_edit_is_ended_by_the_clock_or_by_the_memory(engine, step):
    """The first swallows every error, and the second doubles a list in each round."""
    loop = f"at = 0\n    while at < len(values):\n        value = values[at]\n        {step}"
    grade = graded(engine, changed(("for value in values:", loop)))
    assert [mark[1] for mark in marks(grade)] == [6 + ("try" in step)]


def test_a_caller_that_hung_is_not_waited_for_again(engine, monkeypatch):
    stops, ask = [], Session.ask

    def counting(*args):
        for observations, stopped in ask(*args):
            stops.append(stopped)
            yield observations, stopped

    loop = "at = 0\n    while at < 1:\n        at -= 1\n    if not values"
    text = changed(("value > limit", "value >= limit"), ("if not values", loop))
    files = SubmissionFiles.of(Program.script("work.py", text))
    score = engine.score(files)
    monkeypatch.setattr(Session, "ask", counting)
    grade = engine.explain(files, score).grade
    assert [mark[0] for mark in marks(grade)] == ["above", "share"]
    assert stops and not any(stops)


def test_a_slip_that_is_repeated_is_marked_in_each_place(engine):
    text = changed(("value > limit", "item > limit"), ("append(value)", "append(item)"))
    text = text.replace("    return kept", "        assert value is not None\n    return kept")
    assert [mark[1:3] for mark in marks(graded(engine, text))] == [(4, "item"), (5, "item")]


def test_three_bugs_that_each_raise_are_found_one_behind_the_other(engine):
    bugs = ("kept = []", "kept = 0"), ("in values:", "in len(values):"), ("(value)", "[value]")
    assert [mark[1] for mark in marks(graded(engine, changed(*bugs)))] == [2, 3, 5]


def test_two_unknown_names_on_one_line_are_both_mended(engine):
    grade = graded(engine, changed(("value > limit", "item > bound")))
    assert grade.repaired[0].text == RIGHT


@pytest.mark.parametrize(
    "bug",
    [
        ("kept.append(value)", "append.kept(value)"),
        ("len(above(values, limit))", "len(above)"),
    ],
)
def test_a_call_that_is_written_wrongly_is_mended(engine, bug):
    assert graded(engine, changed(bug)).repaired[0].text == RIGHT


def test_a_loop_variable_that_hides_a_parameter_is_marked(engine):
    text = changed(("for value in values:", "for limit, value in enumerate(values):"))
    assert marks(graded(engine, text))[0] == ("above", 3, "limit", "NAME")


def test_code_that_returns_nothing_gets_the_whole_search(engine, monkeypatch):
    monkeypatch.setattr("grader.explaining.repair.repairer._SHORT_SHARE", 0)
    grade = graded(engine, changed(("return kept", "print(kept)"), ("> limit", "< limit")))
    assert grade.exercises[0].mistake == "printed"
    assert grade.repaired[0].text == RIGHT


def test_a_list_that_shrinks_under_its_loop_is_copied(engine):
    text = f"""{RIGHT}def above(values, limit):
    values = list(values)
    for value in values:
        if value < limit:
            values.remove(value)
    return values
"""
    repaired = graded(engine, text).repaired[0].text
    assert repaired == text.replace(
        "values:\n        if value <", "values[:]:\n        if value <="
    )


def test_a_function_that_must_raise_a_type_error_is_repaired(tmp_path, confinement):
    right = "def half(n):\n    if type(n) is str:\n        raise TypeError\n    return n / 2\n"
    files = {
        "course.toml": COURSE["course.toml"],
        "reference/halves.py": right,
        "assignments/halves/statement.md": "# Halves\n",
        "assignments/halves/exercises.py": """
            from grader import Case, Exercise

            half = Exercise("half", examples=[Case(3), Case("a")], raises=(TypeError,))
        """,
        "assignments/halves/hidden.py": """
            from grader import Case

            from .exercises import half

            half.hidden()(lambda rng: Case(rng.integers(99)))
        """,
    }
    with open_engine(Course.find(write(tmp_path, files)), "halves", finds_lines=True) as engine:
        assert marks(graded(engine, right.replace("/", "//"))) == [("half", 4, "//", "OPERATOR")]


def test_a_caller_is_repaired_though_its_helper_cannot_be(engine, short_search):
    blank = changed(("/ len", "* len")).split("def share")[1]
    grade = graded(engine, f"def above(values, limit):\n    pass\ndef share{blank}")
    assert marks(grade) == [("share", 6, "*", "OPERATOR")]


def test_no_line_is_blamed_where_nothing_is_proved(engine, short_search):
    text = f"{RIGHT}def share(values, limit):\n    return sum(sorted(values)[:2]) % 7 + 0.5\n"
    grade = graded(engine, text)
    result = grade.exercises[1]
    assert result.outcome == "wrong"
    assert (result.location, result.faulty_lines, grade.repaired) == (None, (), ())


def test_a_fixed_answer_is_not_repaired_by_pasting_in_the_reference():
    assert not is_attempt(Snippet("def step(n):\n    return np.array([0, 0, 1])\n"))
    old = Snippet("def f(a, b):\n    c = a * b - 1\n    d = c + a\n    return d\n")
    assert keeps_most(old, Snippet(old.text.replace("- 1", "+ 1")), {2, 3, 4})
    assert not keeps_most(old, Snippet(old.text.replace("return d", "return a / b")), {2, 3, 4})


def test_the_same_repair_has_the_same_key_whatever_the_names(engine):
    text = changed(("value > limit", "value >= limit"))
    texts = text, text.replace("limit", "bar"), changed(("value > limit", "value < limit"))
    keys = [graded(engine, one).exercises[0].internals.repair_key for one in texts]
    assert keys == ["comparison: >= → >", "comparison: >= → >", "comparison: < → >"]


def test_code_that_forges_the_answer_of_the_search_gets_nothing_shown(engine):
    forger = """
        import sys
        search = sys.modules["grader.explaining.repair.inside.search"]
        def above(values, limit, _=setattr(search.Search, "run", lambda *_: [(0, 1, 4, 0)])):
            return [value + 1 for value in values if value > limit] and values
    """
    grade = graded(engine, RIGHT + dedent(forger))
    assert grade.exercises[0].outcome == "wrong"
    assert (marks(grade), grade.repaired) == ([], ())


@pytest.mark.parametrize(
    "value", ["text", [[], [[0, 0, 0, 0]]], [[[0, 0, 1, "text"]], []], [[[0, 0, 1, -2]], []]]
)
def test_only_positions_leave_the_search(value):
    with pytest.raises(Malformed):
        read_choices(value)


def test_a_notebook_is_marked_by_cell(engine):
    first, rest = changed(("/ len", "* len")).split("\n\n\n", 1)
    cells = Cell(first, 1), Cell("Some words", 2, "markdown"), Cell(rest.rstrip(), 3)
    grade = engine.grade(Program(Source("work.ipynb", cells)))
    assert [one.place for one in grade.exercises[1].faulty_lines] == ["work.ipynb, cell 3, line 4"]


def test_a_script_is_repaired(course):
    text = 'owed = 50\nwhile owed >= 0:\n    owed = owed - int(input())\nprint("Change:", owed)'
    with open_engine(Course.find(course), "change", finds_lines=True) as engine:
        grade = engine.grade(Program.script("change.py", text))
    assert [mark[1:3] for mark in marks(grade)] == [(2, "owed >= 0"), (4, "owed")]


def test_the_fault_of_a_script_may_be_in_its_own_module(course):
    text = dedent(COURSE["reference/change.py"]).replace("int(input())", "coin()")
    text = f"from coins import coin{text}"
    helper = Source.script("coins.py", "def coin():\n    return int(input()) + 1\n")
    with open_engine(Course.find(course), "change", finds_lines=True) as engine:
        grade = engine.grade(Program(Source.script("change.py", text), (helper,)))
    assert [one.place for one in grade.exercises[0].faulty_lines] == ["coins.py, line 2"]


@pytest.mark.parametrize(("path", "label"), [("hw/pkg/a.py", b"pkg/a.py"), ("a.py", b"a.py")])
def test_a_diff_fits_a_file_of_a_tree_wherever_it_was_handed_in(path, label):
    old, new = (Source.script("pkg/a.py", text) for text in ("x = 1\n", "x = 2\n"))
    grade = Grade(Status.GRADED, sources=(old,), repaired=(new,))
    diff = repairs_diff(grade, {"other/a.py": b"y = 1\n", path: b"x = 1\r\n"})
    assert diff.startswith(b"--- " + label) and diff.endswith(b"-x = 1\r\n+x = 2\r\n")


def test_a_class_gets_pages_locations_and_diffs_that_patch_applies(course, tmp_path):
    text = "# Größe\n" + changed(("value > limit", "value >= limit"), ("+= amount", "-= amount"))
    files = {
        "unix": text.encode(),
        "windows": text.rstrip().replace("\n", "\r\n").encode("cp1252"),
        "marked": text.encode("utf-8-sig"),
        "right": RIGHT.encode(),
    }
    work, out = tmp_path / "class", tmp_path / "out"
    work.mkdir()
    for name, data in files.items():
        (work / f"{name}.py").write_bytes(data)
    cells = [{"cell_type": "code", "source": text}]
    (work / "jupyter.ipynb").write_text(json.dumps({"cells": cells}))

    grade_class("lists", work, out, course=course, scores_only=True)
    assert not (out / "repairs").exists()
    for _ in range(2):
        grade_class("lists", work, out, course=course)
        rows = [row for row in table(out / "details.csv") if row["exercise"] == "above"]
        assert [row["location"] for row in rows] == [
            *("jupyter.ipynb:1:5", "marked.py:5", "", "unix.py:5", "windows.py:5")
        ]
        assert len(list((out / "repairs").iterdir())) == 4
    page = (out / "feedback/unix.html").read_text("utf-8")
    assert "<mark>value &gt;= limit</mark>" in page and "Check this comparison." in page
    assert not any(secret in page for secret in ("value &gt; limit", "secret_name", "987654"))

    for name in ("unix", "windows", "marked"):
        diff = out / f"repairs/{name}.diff"
        subprocess.run(["patch", "--binary", "-p0", "-i", diff], cwd=work, check=True)
        mended = files[name].replace(b">= limit", b"> limit").replace(b"-= amount", b"+= amount")
        assert (work / f"{name}.py").read_bytes() == mended
    grade_class("lists", work, out, course=course)
    assert [file.name for file in (out / "repairs").iterdir()] == ["jupyter.diff"]


def repaired(tmp_path, right, cases, wrong):
    files = {
        "course.toml": COURSE["course.toml"],
        "reference/a.py": right,
        "assignments/a/statement.md": "# A\n",
        "assignments/a/exercises.py": f"from grader import *\nf = Exercise('f', examples={cases})",
    }
    with open_engine(Course.find(write(tmp_path, files)), "a", finds_lines=True) as engine:
        return [next(iter(graded(engine, one).repaired), None) for one in wrong]


def test_a_case_that_is_slow_by_nature_does_not_stop_a_repair(tmp_path, confinement):
    right = "def f(n):\n    if n < 2:\n        return n\n    return f(n - 1) + f(n - 2)\n"
    cases = "[Case(n) for n in (0, 1, 2, 3, 4, 5, 6, 24)]"
    (found,) = repaired(tmp_path, right, cases, [right.replace("return n", "return 1")])
    assert found.text == right


def test_a_library_call_that_does_the_whole_task_is_no_repair(tmp_path, confinement, short_search):
    wrong = """def f(items):
    items.reverse()
    for at in range(len(items) - 1):
        if items[at] > items[at + 1]:
            print(items[at], at, at + 1, len(items))
    return items
"""
    right = "def f(items):\n    items = list(items)\n    return sorted(items)\n"
    cases = "[Case([3, 1, 2]), Case([5, 9, 7, 6]), Case([2, 1, 4, 3])]"
    assert repaired(tmp_path, right, cases, [wrong]) == [None]


def test_a_return_that_ends_a_loop_in_its_first_round_is_no_repair():
    old = "def f(xs):\n    for x in xs:\n        x.append(x[0] * x[1])\n    return xs\n"
    new = old.replace("\n    return", "\n        return xs\n    return")
    assert keeps_most(Snippet(old), Snippet(old), range(9))
    assert not keeps_most(Snippet(old), Snippet(new), range(9))


def test_a_variable_that_hides_a_function_is_marked_in_each_place(engine):
    text = changed(
        ("return len(", "len = len("), ("/ len(values)", "/ len(values)\n    return len")
    )
    assert [mark[1:3] for mark in marks(graded(engine, text))] == [(12, "len"), (13, "len")]


def test_a_wrong_constant_is_marked_and_not_the_line_that_reads_it(engine):
    text = changed(("def above", "EMPTY = 1\ndef above"), ("return 0", "return EMPTY"))
    assert marks(graded(engine, text)) == [("share", 1, "1", "CONSTANT")]


def test_swapped_parameters_are_marked_in_the_head(engine):
    text = changed(("def share(values, limit)", "def share(limit, values)"))
    assert marks(graded(engine, text)) == [("share", 9, "limit, values", "ORDER")]


def test_the_case_that_is_shown_is_of_the_functions_own_fault(engine):
    text = changed(("kept.append(value)", "kept.append(value / 0)"), ("/ len", "* len"))
    result = graded(engine, text).exercises[1]
    assert (result.outcome, "Fix above first" in result.message) == ("wrong", True)


def test_the_pasted_calls_include_those_that_the_code_remembers(engine):
    text = changed(
        ("def above(values, limit):\n    kept = []", "def above(values, limit, kept=[]):")
    )
    calls = graded(engine, text).exercises[0].evidence.call.split("\n")
    exec(text, student := {})
    exec(RIGHT, reference := {})
    answers = [[list(eval(call, names)) for call in calls] for names in (student, reference)]
    assert answers[0][-1] != answers[1][-1]


def test_a_file_that_students_get_whole_is_not_blamed(tmp_path, confinement):
    clip = "def clip(x, low):  # given\n    if x < low:\n        return low\n    return x\n"
    relu = "from util import clip  # given\n\ndef relu(x):\n    return clip(x, 0)\n"
    files = {
        "course.toml": "seed = 1",
        "reference/a/util.py": clip,
        "reference/a/layers.py": relu,
        "assignments/a/statement.md": "# A",
        "assignments/a/data/low.txt": "-3",
        "assignments/a/exercises.py": """
            from pathlib import Path
            from grader import Case, Exercise

            LOW = int((Path(__file__).parent / "data" / "low.txt").read_text())
            relu = Exercise("layers.relu", examples=[Case(LOW), Case(2)])
        """,
    }
    work = write(tmp_path / "work", {"layers.py": relu.replace("x, 0", "x, -x")})
    with open_engine(Course.find(write(tmp_path, files)), "a", finds_lines=True) as engine:
        engine.prove()
        grade = engine.grade(read_work(work, engine.key.outline))
    assert [one.name for one in grade.repaired] == ["layers.py"]


def test_the_call_of_an_unwritten_helper_is_not_blamed(tmp_path, confinement):
    twin = "def twice(x):\n    return x + x\n"
    caller = "def f(x):\n    y = double(x)\n    return y + 1\n"
    files = {
        "course.toml": COURSE["course.toml"],
        "reference/a/m.py": f"def double(x):\n    return 2 * x\n{twin}{caller}",
        "assignments/a/statement.md": "# A\n",
        "assignments/a/exercises.py": """
            from grader import *
            CASES = [Case(2), Case(5)]
            ALL = [Exercise(f"m.{name}", examples=CASES) for name in ("double", "twice", "f")]
        """,
    }
    with open_engine(Course.find(write(tmp_path, files)), "a", finds_lines=True) as engine:
        work = {"m.py": f"def double(x):\n    pass\n{twin}{caller}"}
        grade = engine.grade(engine.key.assignment.program(work))
    assert (grade.score, grade.repaired) == (1, ())
