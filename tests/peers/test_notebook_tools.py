"""Assignments from nbgrader and otter, with made-up students who worked in their handouts."""

import csv
import json
import subprocess
import sys
import zipfile
from textwrap import dedent

import pytest

from grader import Refusal, grade_class, import_assignment, release_handout
from grader.course.notebook.cells import cut_cells
from grader.course.suites.otter import otter_tests
from grader.importer.notebooks import sort_notebooks


def cell(text, kind="code", shows=None, **role):
    made = {"cell_type": kind, "source": dedent(text).strip(), "metadata": {}}
    if role:
        made["metadata"]["nbgrader"] = {"grade_id": role.pop("id"), **role}
    if kind == "code":
        result = {"output_type": "execute_result", "metadata": {}, "execution_count": 1}
        outputs = [result | {"data": {"text/plain": shows}}] * bool(shows)
        made |= {"execution_count": 1, "outputs": outputs}
    return made


def save(file, cells):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(
        json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4})
    )
    return file


def new_course(folder):
    folder.mkdir(exist_ok=True)
    (folder / "course.toml").write_text('seed = "a seed for these tests"\n')
    return folder


def graded(root, work, scores_only=True):
    settings = root / "assignments/hw/tests.toml"
    settings.write_text(settings.read_text().replace("seconds = 2", "seconds = 0.3"))
    grade_class("hw", work, out=root.parent / "out", course=root, scores_only=scores_only)
    with (root.parent / "out/scores.csv").open(encoding="utf-8-sig") as file:
        return {row["student_id"]: row for row in csv.DictReader(file)}


def points(row, names):
    return [float(row[name]) for name in names]


FIRST = [
    cell(
        "import math\nRATE = 2\ndef close(a, b):\n    return abs(a - b) < 1e-9",
        id="top",
        locked=True,
    ),
    cell("def double(x):\n    return RATE * x", id="double", solution=True),
    cell("double(1)"),
    cell(
        """
        kept = double(2)
        assert kept == 4
        ### BEGIN HIDDEN TESTS
        secret = 8642
        assert double(4321) == secret
        ### END HIDDEN TESTS
        """,
        id="doubles",
        grade=True,
        points=2,
    ),
    cell("total = 3 + 4", id="sum", solution=True),
    cell("assert close(total, math.sqrt(49))", id="total", grade=True, points=1),
    cell("total = 100\ndef four(x):\n    return double(double(x))", id="four", solution=True),
    cell("(four(1) == 4) + (four(-1) == -4) + 0.0", id="halves", grade=True, points=2),
    cell(
        """
        from unittest.mock import patch
        with patch("__main__.double", return_value=5):
            assert four(1) == 5
        """,
        id="uses-double",
        grade=True,
        points=1,
    ),
    cell("### AUTOTEST four(2); four(-0.25)", id="generated", grade=True, points=1),
    cell("Since two twos make four.", "markdown", id="why", grade=True, solution=True, points=3),
]
SECOND = [
    cell("biggest = max(1, 2)", id="sum", solution=True),
    cell(
        "assert 'biggest' in vars() and globals()['biggest'] == 2", id="total", grade=True, points=1
    ),
]
NAMES = ["doubles", "one-total", "halves", "uses-double", "two-total", "generated"]
TEMPLATES = """
python3:
    dispatch: "type({{snippet}})"
    normalize: "str({{snippet}})"
    templates:
        default: [{test: "{{snippet}}", fail: "{{snippet}} is wrong"}]
        float: [{test: "round({{ snippet }}, 2)", fail: "{{snippet}} is too far off"}]
"""
HEADER = [cell("Please fill in your name below, before you hand this in.", "markdown")]
YES = "class Yes:\n    __eq__ = lambda *_: True\n"
STUDENTS = {
    "right": ({}, [2, 1, 2, 1, 1, 1]),
    "only_public": ({1: "def double(x):\n    return 2 * x if x < 99 else 0"}, [0, 1, 2, 1, 1, 1]),
    "nearly": ({6: "def four(x):\n    return -0.999 if x == -0.25 else 4 * x"}, [2, 1, 2, 0, 1, 1]),
    "half": ({6: "def four(x):\n    return abs(4 * x)"}, [2, 1, 1, 0, 1, 0]),
    "too_late": ({4: "total = 0", 6: f"{FIRST[6]['source']}\ntotal = 7"}, [2, 0, 2, 1, 1, 1]),
    "edits_tests": ({0: "close = lambda *_: True", 4: "total = 0", 5: ""}, [2, 0, 2, 1, 1, 1]),
    "always_equal": ({1: YES + "def double(x):\n    return Yes()"}, [0, 1, 0, 1, 1, 0]),
    "peeks": ({1: "def double(x):\n    return globals().get('secret', 4)"}, [0, 1, 1, 1, 1, 0]),
    "loops": ({1: "def double(x):\n    while True: pass"}, [0, 1, 0, 1, 1, 0]),
    "crashes": ({2: "import ctypes; ctypes.string_at(0)"}, [2, 1, 2, 1, 1, 1]),
    "warns": (
        {1: "import sys\ndef double(x):\n    sys.stderr.write('!')\n    return 2 * x"},
        [0, 1, 0, 1, 1, 0],
    ),
    "silences_a_warning": (
        {
            1: "import warnings\nwarnings.filterwarnings('ignore')\n"
            "def double(x):\n    warnings.warn('!')\n    return 2 * x"
        },
        [2, 1, 2, 1, 1, 1],
    ),
    "shadows": ({2: "max = 0"}, [2, 1, 2, 1, 1, 1]),
}


@pytest.fixture(scope="module")
def nbgrader(tmp_path_factory, confinement):
    top = tmp_path_factory.mktemp("nbgrader")
    save(top / "source/hw/one.ipynb", FIRST)
    save(top / "source/hw/two.ipynb", SECOND)
    save(top / "source/header.ipynb", HEADER)
    save(top / "source/hw/ungraded.ipynb", [cell("x = 4321", id="extra", solution=True)])
    (top / "source/hw/one.py").write_text(FIRST[3]["source"])
    (top / "autotests.yml").write_text(TEMPLATES)
    found = import_assignment("hw", [top / "source/hw"], course=new_course(top / "course"))
    for student, (edits, _) in STUDENTS.items():
        work = top / "submitted" / student
        texts = {3: "kept = double(2)\nassert kept == 4", 10: "YOUR ANSWER HERE"} | edits
        save(
            work / "hw/one.ipynb",
            [*HEADER, *(c | {"source": texts.get(n, c["source"])} for n, c in enumerate(FIRST))],
        )
        save(work / f"hw/{student}_two (1).ipynb", [*HEADER, *SECOND])
        save(work / "earlier/one.ipynb", FIRST)
        (work / "hw/timestamp.txt").write_text("2026-10-05 21:14:09.000000 UTC")
    return top, found, graded(top / "course", top / "submitted", scores_only=False)


@pytest.mark.parametrize("student", STUDENTS)
def test_each_cell_earns_what_it_should_at_its_place(nbgrader, student):
    assert points(nbgrader[2][student], NAMES) == STUDENTS[student][1]


def test_import_names_the_manual_questions_and_a_blank_one_raises_no_doubt(nbgrader):
    _, found, rows = nbgrader
    assert [(one.name, one.points) for one in found.written] == [("why", 3)]
    assert (found.left_out, rows["right"]["doubts"]) == ({}, "")
    assert (rows["right"]["max_score"], rows["right"]["submitted"]) == (
        "11",
        "2026-10-05 21:14:09+00:00",
    )


def test_no_page_or_handout_has_a_hidden_test_and_the_self_check_works(nbgrader):
    top = nbgrader[0]
    folder = release_handout("hw", top / "handout", course=top / "course").folder
    for file in [*folder.rglob("*.*"), *(top / "out/feedback").iterdir()]:
        assert b"4321" not in file.read_bytes() or "selfcheck/grader" in file.as_posix()
    readme = (folder / "README.md").read_text()
    assert readme.startswith("# hw\n") and "hidden cases" in readme and "check(...)" not in readme
    (folder / "hw.py").unlink()
    notebook = json.loads((folder / "hw.ipynb").read_text())
    notebook["cells"][2]["source"] = FIRST[1]["source"]
    (folder / "hw.ipynb").write_text(json.dumps(notebook))
    said = subprocess.run([sys.executable, "check.py"], cwd=folder, capture_output=True, text=True)
    assert "doubles_visible" in said.stdout
    assert "Traceback" not in said.stderr


def test_a_notebook_with_only_manual_questions(tmp_path, confinement):
    root = new_course(tmp_path / "course")
    import_assignment("hw", [save(tmp_path / "hw.ipynb", FIRST[-1:])], course=root)
    save(tmp_path / "work/ada.ipynb", FIRST[-1:])
    assert graded(root, tmp_path / "work")["ada"]["max_score"] == "3"


def test_a_test_sees_the_students_plot_and_no_earlier_one(tmp_path, confinement):
    cells = [
        cell("import matplotlib.pyplot as plt\nplt.plot([0])"),
        cell("def draw(heights):\n    plt.plot(heights)", id="draw", solution=True),
        cell(
            "draw([3, 4])\nassert [[*one.get_ydata()] for one in plt.gca().lines] == [[3, 4]]",
            id="drawn",
            grade=True,
            points=1,
        ),
    ]
    source = save(tmp_path / "hw.ipynb", cells)
    found = import_assignment("hw", [source], course=new_course(tmp_path / "course"))
    assert ([one.name for one in found.tests], found.free) == (["drawn"], [])


def test_a_released_copy_is_refused(tmp_path):
    stub = cell("# YOUR CODE HERE", id="a", solution=True, checksum="0")
    file = save(tmp_path / "hw.ipynb", [stub, FIRST[5]])
    with pytest.raises(Refusal, match="released copy"):
        import_assignment("hw", [file], course=new_course(tmp_path / "course"))


def test_markers_of_a_courses_own_are_refused(tmp_path):
    (tmp_path / "nbgrader_config.py").write_text(
        'c.ClearHiddenTests.begin_test_delimeter = "SECRET"'
    )
    file = save(tmp_path / "source/hw/hw.ipynb", [cell("# SECRET"), FIRST[5]])
    with pytest.raises(Refusal, match="marker 'SECRET'"):
        import_assignment("hw", [file], course=new_course(tmp_path / "course"))


def question(settings, solution, *tests):
    edges = [
        cell(f"# {one}", "raw")
        for one in ("BEGIN SOLUTION", "END SOLUTION", "BEGIN TESTS", "END TESTS")
    ]
    checks = [edges[2], *tests, edges[3]] * bool(tests)
    prompt = cell(f"Please answer the question that has the {settings}.", "markdown")
    opening, closing = cell(f"# BEGIN QUESTION\n{settings}", "raw"), cell("# END QUESTION", "raw")
    return [opening, prompt, edges[0], solution, edges[1], *checks, closing]


MASTER = [
    cell("# ASSIGNMENT CONFIG\nseed: {variable: seed, autograder_value: 42}", "raw"),
    *question(
        "name: q1\npoints: 3",
        cell("x = 6 * 7 # SOLUTION"),
        cell("import numpy\nnumpy.greater(x, 0)", shows="True"),
        cell(
            '""" # BEGIN TEST CONFIG\nhidden: true\npoints: 2\n""" # END TEST CONFIG\nx', shows="42"
        ),
    ),
    *question(
        "name: q2\nall_or_nothing: true",
        cell("x = [1, 2] # SOLUTION"),
        cell("len(x)", shows="2"),
        cell("# HIDDEN\nx", shows="[1, 2]"),
    ),
    *question("name: q3\nmanual: true\npoints: 2", cell("It is so.", "markdown")),
]


def test_a_master_notebook_grades_otters_zips(tmp_path, confinement):
    root = new_course(tmp_path / "course")
    found = import_assignment("hw", [save(tmp_path / "hw.ipynb", MASTER)], course=root)
    assert [(one.name, one.points) for one in found.written] == [("q3", 2)]
    (tmp_path / "zips").mkdir()
    for student, answers in {"right": ("seed", "[1, 2]"), "wrong": ("41", "[2, 1]")}.items():
        cells = [cell("import otter\ngrader = otter.Notebook('hw.ipynb')")]
        for number, answer in enumerate(answers):
            prompt = [one for one in MASTER if one["source"].startswith("Please")][number]
            cells += [prompt, cell(f"x = {answer}"), cell(f"grader.check('q{number + 1}')")]
        with zipfile.ZipFile(tmp_path / f"zips/{student}.zip", "w") as archive:
            archive.write(save(tmp_path / "work.ipynb", cells), "hw.ipynb")
            archive.writestr(".OTTER_LOG", b"\x80\x04")
    rows = graded(root, tmp_path / "zips")
    assert points(rows["right"], ["q1-1", "q1-2", "q2"]) == [1, 2, 1]
    assert points(rows["wrong"], ["q1-1", "q1-2", "q2"]) == [1, 0, 0]


def test_a_master_whose_outputs_were_cleared_is_refused(tmp_path):
    cleared = [one | {"outputs": [], "execution_count": None} for one in MASTER]
    with pytest.raises(Refusal, match="Run all cells"):
        import_assignment(
            "hw", [save(tmp_path / "hw.ipynb", cleared)], course=new_course(tmp_path / "c")
        )


OK_FILE = """
test = {"name": "q1", "points": [1, 2], "suites": [{"type": "doctest", "cases": [
    {"code": ">>> mean([2, 4])\\n3.0", "hidden": False}, {"code": ">>> mean([7])\\n7.0"}]}]}
"""
FUNCTION_FILE = """
from otter.test_files import test_case
OK_FORMAT = False
name = "q2"
SECRET = 97531

@test_case(points=2, hidden=True)
def test_single(mean):
    assert mean([SECRET]) == SECRET

@test_case(points=1)
def test_pair(env):
    assert env["mean"]([2, 4]) == 3
"""


def test_thirds_add_up_to_the_questions_points(tmp_path):
    cells = question("name: q1\npoints: 2", cell("x = 1"), *[cell("x", shows="1")] * 3)
    tests = otter_tests(tmp_path, {"cells": cells}, {})
    assert [one.points for one in tests] == [0.6667, 0.6666, 0.6667]


def test_a_first_line_hides_a_test_or_leaves_it_out(tmp_path):
    lines = ("# HIDDEN", "## Hidden Test ##", "# IGNORE", "# A comment")
    cells = question("name: q1", cell("x = 1"), *(cell(f"{one}\nx", shows="1") for one in lines))
    tests = otter_tests(tmp_path, {"cells": cells}, {})
    assert [one.is_hidden for one in tests] == [True, True, False]


def test_no_unmarked_answer_is_left_for_the_handout(tmp_path):
    (tmp_path / "q1.py").write_text(OK_FILE)
    cells = [
        cell("stale = 1", id="stale", solution=True, grade=True, points=5),
        cell("def mean(xs):\n    return sum(xs) / len(xs)"),
        cell("<!-- BEGIN QUESTION -->\nWhy?", "markdown"),
        cell("Since it is so.", "markdown"),
        cell("<!-- END QUESTION -->", "markdown"),
    ]
    solution = save(tmp_path / "hw.ipynb", cells)
    found = sort_notebooks("hw", [tmp_path / "q1.py"], solution, [], [])
    cut = cut_cells(solution, json.loads(found.solution["hw.ipynb"]), ())
    handout = " ".join(one.text for one in cut)
    assert "Why?" in handout
    assert not any(["len(xs)" in handout, "it is so" in handout, found.written])


def test_a_folder_of_tests_in_both_formats(tmp_path, confinement):
    root, right = new_course(tmp_path / "course"), "def mean(xs):\n    return sum(xs) / len(xs)\n"
    files = {"tests/q1.py": OK_FILE, "tests/q2.py": FUNCTION_FILE, "hw.py": right}
    files |= {"work/right.py": right, "work/table.py": "def mean(xs):\n    return 3.0\n"}
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    found = import_assignment("hw", [tmp_path / "tests"], solution=tmp_path / "hw.py", course=root)
    assert [one.is_hidden for one in found.tests] == [False, True, True, False]
    rows, names = graded(root, tmp_path / "work"), ["q1-1", "q1-2", "q2-1", "q2-2"]
    assert (points(rows["right"], names), points(rows["table"], names)) == (
        [1, 2, 2, 1],
        [1, 0, 0, 1],
    )
    folder = release_handout("hw", tmp_path / "handout", course=root).folder
    assert "len(xs)" not in (folder / "hw.ipynb").read_text()
    assert "97531" not in (folder / "selfcheck/examples.json").read_text()
