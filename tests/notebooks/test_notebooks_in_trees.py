"""A tree with notebooks and scripts that hold variables and written answers."""

import json
import shutil
import sys

import nbformat
import pytest
from made_notebooks import code, filled, printed, saved, text, without_ids
from nbclient import NotebookClient
from support import run, table, write

from grader import Refusal, grade_class, release_handout, verify_assignment
from grader.classroom.downloads.work import read_work
from grader.course.assignment import load_assignment
from grader.course.course import Course
from grader.course.handout.unmarked import unmarked_solutions

SCALE = """
FACTOR = 3


def scale(x):
    # *****START OF YOUR CODE (DO NOT DELETE THIS LINE)*****
    y = FACTOR * x
    # *****END OF YOUR CODE (DO NOT DELETE THIS LINE)*****
    return y


def shifted(x):
    more = x + FACTOR
    # Students get this function as it is.
    return more
"""
FIRST = [
    text("# The first sheet\n\nHere we scale the one number that the data has."),
    code("from pkg.tools import scale\nsize = int(open('data/size.txt').read())"),
    text("Set `best` to the size after scaling."),
    code("### START CODE HERE ###\nbest = scale(size)\n### END CODE HERE ###"),
    text("Why do we scale at all?\n\n$\\color{blue}{\\textit Your Answer:}$\n\nA MODEL ANSWER."),
]
SECOND = [
    text("# The second sheet\n\nWrite a function that halves, and use it on fourteen."),
    code("def halve(x):\n    return x / 2"),
    text("Now set `best` to half of fourteen."),
    code("best = halve(14)  # SOLUTION"),
]
COURSE = {
    "course.toml": 'seed = "a-secret-seed-for-tests"',
    "reference/hw/pkg/tools.py": SCALE,
    "reference/hw/first.ipynb": saved(FIRST).encode(),
    "reference/hw/second.ipynb": saved(SECOND).encode(),
    "reference/hw/private.ipynb": saved([code("print('Only for the staff.')")]).encode(),
    "reference/hw/report.py": "rows = [1, 2, 4]  # given\ntotal = sum(rows)\n",
    "assignments/hw/data/size.txt": "11",
    "assignments/hw/statement.md": "# Sheets",
    "assignments/hw/exercises.py": """
        from grader import Case, Exercise, Variable, Written

        scale = Exercise("pkg.tools.scale", examples=[Case(1)])
        first = Variable("first.best", points=2, builds_on=[scale])
        halve = Exercise("second.halve", points=4, examples=[Case(1)])
        second = Variable("second.best", points=8, builds_on=[halve])
        total = Variable("report.total", points=16)
        why = Written("first.why")
        hours = Written("hours", question="How many hours did all of this take you?")
    """,
    "assignments/hw/hidden.py": """
        from grader import Case

        from .exercises import first, halve, scale

        for exercise in (scale, halve):
            exercise.hidden(count=2)(lambda rng: Case(rng.integers(10**6)))
        first.hidden()(lambda rng: Case(files={"data/size.txt": str(rng.integers(20, 99))}))
    """,
}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return write(tmp_path_factory.mktemp("course"), COURSE)


@pytest.fixture(scope="module")
def handout(course):
    return release_handout("hw", course / "handouts", course=course).folder


@pytest.fixture(scope="module")
def right(handout):
    first, second = (
        json.loads((handout / f"{name}.ipynb").read_bytes())["cells"]
        for name in ("first", "second")
    )
    return {
        "pkg/tools.py": SCALE,
        "first.ipynb": filled(first, best="best = scale(size)", why="It helps."),
        "second.ipynb": filled(
            second, halve="def halve(x):\n    return x * 0.5", best="best = halve(14)"
        ),
        "report.py": (handout / "report.py").read_text().replace("...", "7"),
        "hw.py": (handout / "hw.py").read_text() + "# About two.",
    }


def handed_in(folder, files):
    kept = ((name, one) for name, one in files.items() if one)
    return write(
        folder, {n: one if isinstance(one, str) else saved(one).encode() for n, one in kept}
    )


@pytest.fixture(scope="module")
def grade(grading, course, right, tmp_path_factory):
    engine = grading(course, "hw").engine

    def grade(changes):
        folder = handed_in(tmp_path_factory.mktemp("work"), right | changes)
        return engine.grade(read_work(folder, engine.key.outline))

    return grade


def states(grade):
    return {one.name: one.state for one in grade.answers}


def test_it_passes_verify_with_mutants_of_only_the_answers(course, confinement):
    found = verify_assignment("hw", course=course)
    assert found.passed, found.checks
    assert (found.mutation.tried, found.mutation.survivors) == (6, [])


def test_the_handout_has_the_authors_files_without_their_solutions(handout):
    module, notebook = ((handout / one).read_text() for one in ("pkg/tools.py", "first.ipynb"))
    assert "FACTOR = 3" in module and "return y" in module and "FACTOR * x" not in module
    assert "Your Answer" in notebook and r"check(\"first.best\")" in notebook
    assert "MODEL" not in notebook and "scale(size)" not in notebook
    assert not (handout / "private.ipynb").exists() and not (handout / "first.py").exists()
    readme = (handout / "README.md").read_text()
    assert "`check(...)` cell" in readme and "hidden cases" in readme


def test_a_given_copy_of_a_marked_solution_is_refused(tmp_path):
    write(tmp_path, COURSE | {"assignments/hw/given/old.py": SCALE})
    with pytest.raises(Refusal, match=r"old\.py holds code from"):
        release_handout("hw", tmp_path / "out", course=tmp_path)


def test_a_variable_that_is_set_outside_the_markers_is_refused(tmp_path):
    cells = [*FIRST[:2], code("sizes = [scale(size)]  # SOLUTION"), code("best = max(sizes)")]
    write(tmp_path, COURSE | {"reference/hw/first.ipynb": saved(cells).encode()})
    with pytest.raises(Refusal, match=r"first\.ipynb, cell 4, line 1: students would be given"):
        release_handout("hw", tmp_path / "out", course=tmp_path)


def test_code_between_markers_that_cut_nothing_is_taken_for_a_solution(tmp_path):
    cells = [
        code("# Your code starts here\na = 1\n# Your code ends here"),
        code("# START OF EXAMPLE  # given\na = 1\n# END OF EXAMPLE"),
        code("# Start the timer.\na = 1\n# End of the timing."),
        code("# START OF TASK\na = None  # Fill this in.\n# END OF TASK"),
        code("# START CODE HERE\nb = 2\na = 1  # SOLUTION\n# END CODE HERE"),
    ]
    files = {
        "reference/hw/second.ipynb": saved([*cells, *SECOND]).encode(),
        "reference/hw/pkg/tools.py": f"{SCALE}#  START OF CHANGE  #\na = 1\n#  END OF CHANGE  #",
        "assignments/hw/given/old.py": "### BEGIN SOLUTION\na = 1\n### END SOLUTION",
    }
    found = unmarked_solutions(load_assignment(Course.find(write(tmp_path, COURSE | files)), "hw"))
    assert [one.partition(" below ")[2].partition(". ")[0] for one in found] == [
        "'Your code starts here' in second.ipynb, cell 1",
        "'START OF CHANGE' in pkg/tools.py",
        "'BEGIN SOLUTION' in given/old.py",
    ]


def test_right_work(grade):
    graded = grade({})
    assert (graded.score, graded.doubts) == (31, ())
    assert states(graded) == {"first.why": "answered", "hours": "answered"}


def test_a_renamed_notebook_is_known_by_its_text(grade, right):
    graded = grade({"first.ipynb": None, "Copy of mine.ipynb": without_ids(right["first.ipynb"])})
    assert (graded.score, graded.doubts, states(graded)["first.why"]) == (31, (), "answered")


def test_a_notebook_is_not_taken_for_the_module_of_its_name(grading, tmp_path, right):
    def renamed(text):
        return text.replace("tools", "first")

    files = {
        renamed(at): renamed(one.decode()).encode() if isinstance(one, bytes) else renamed(one)
        for at, one in COURSE.items()
    }
    engine = grading(write(tmp_path / "course", files), "hw").engine
    work = handed_in(tmp_path / "work", json.loads(renamed(json.dumps(right))))
    graded = engine.grade(read_work(work, engine.key.outline))
    assert (graded.score, graded.doubts) == (31, ())


def test_a_missing_file_costs_only_its_own_points_and_is_not_blank(grade):
    graded = grade({"first.ipynb": None, "hw.py": None})
    assert graded.score == 29
    assert "first.ipynb or .py was not handed in" in graded.exercises[1].reason
    assert states(graded) == {"first.why": "not_found", "hours": "not_found"}


def test_damage_stays_in_its_notebook(grade, right):
    spoiling = code("import builtins, pkg.tools\npkg.tools.FACTOR = 0\nbuiltins.sum = None")
    assert grade({"first.ipynb": [spoiling, *right["first.ipynb"]]}).score == 29


def test_a_typed_in_number_earns_nothing(grade, right):
    assert grade({"first.ipynb": filled(right["first.ipynb"], best="best = 33")}).score == 29


def test_wrong_functions_are_paid_for_once(grade, right):
    second = filled(right["second.ipynb"], halve="def halve(x):\n    return x / 3")
    graded = grade({"pkg/tools.py": SCALE.replace("= 3", "= 4"), "second.ipynb": second})
    assert [one.points for one in graded.exercises] == [0, 2, 0, 8, 16]


def test_two_copies_that_differ_only_in_prose_go_before_a_person(grade, right):
    graded = grade({"first (1).ipynb": filled(right["first.ipynb"], why="It does not help.")})
    assert [one.until_marked for one in graded.doubts] == ["first.why"]


def test_the_self_check_reads_every_file(handout, right, tmp_path):
    folder = handed_in(shutil.copytree(handout, tmp_path / "hw"), right | {"hw.py": None})
    told = run([sys.executable, folder / "check.py"]).stdout
    assert "6 of 7" in told and "has no answer in hw.py" in told


def test_a_notebook_checks_its_own_variable_and_the_saved_modules(handout, right, tmp_path):
    folder = handed_in(shutil.copytree(handout, tmp_path / "hw"), right)
    cells = [*filled(right["first.ipynb"], best="best = 'text'")[:-1], code("check(scale)")]
    book = nbformat.reads(saved(without_ids(cells)).replace('minor": 5', 'minor": 4'), 4)
    NotebookClient(book, resources={"metadata": {"path": folder}}).execute()
    shown = json.dumps([cell.get("outputs") for cell in book.cells])
    assert "best should be a number" in shown and "1 of 1 examples pass" in shown


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [("first.why", "frist.why", "Did you mean 'first'"), ("report.total", "pkg.total", "no pkg")],
)
def test_an_authors_slip_is_named(tmp_path, old, new, words):
    file = "assignments/hw/exercises.py"
    write(tmp_path, COURSE | {file: COURSE[file].replace(old, new)})
    with pytest.raises(Refusal, match=words):
        load_assignment(Course.find(tmp_path), "hw")


@pytest.mark.parametrize(
    "start",
    ["from pkg.tools", "from \\\n  pkg.tools", "from sys import path; path += ['pkg']\nfrom tools"],
)
def test_no_output_is_kept_below_the_import_of_a_solved_module(tmp_path, start):
    cells = [
        code("print('Ready')", printed("READY"), count=1),
        code(f"{start} import scale\nscale(5)", printed("FIFTEEN"), count=2),
    ]
    write(tmp_path, COURSE | {"reference/hw/first.ipynb": saved([*cells, *FIRST]).encode()})
    folder = release_handout("hw", tmp_path / "out", course=tmp_path).folder
    notebook = (folder / "first.ipynb").read_text()
    assert ("READY" in notebook, "FIFTEEN" in notebook) == (True, False)


def test_the_handout_alone_is_one_students_work_with_no_file_left_out(course, handout, tmp_path):
    (tmp_path / "class").mkdir()
    shutil.copy(handout.with_suffix(".zip"), tmp_path / "class/ada.zip")
    grade_class("hw", tmp_path / "class", tmp_path / "out", course=course)
    (row,) = table(tmp_path / "out/scores.csv")
    assert (row["student_id"], "Left out" in row["notes"] + row["doubts"]) == ("ada", False)


def test_a_class_of_one_is_not_taken_apart(course, right, tmp_path):
    handed_in(tmp_path / "class/ada", right | {"hw.py": None})
    grade_class("hw", tmp_path / "class", tmp_path / "out", course=course)
    assert [row["student_id"] for row in table(tmp_path / "out/scores.csv")] == ["ada"]
