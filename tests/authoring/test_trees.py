"""Trees of files and given files, as the solution and as the submission."""

import io
import sys
import zipfile

import pytest
from support import notebook, run, write

from grader import Course, Refusal, Script, build_autograder, release_handout, verify_assignment
from grader.classroom.downloads.work import read_work
from grader.core.model.outline import Outline
from grader.core.model.program import Program, Source
from grader.core.reading.trees import placings
from grader.course.answer_key import build_answer_key
from grader.course.assignment import load_assignment

BASE = "STEP = 1\n\n\ndef up(x):\n    return x + STEP\n"
TOP = """
from ..tools import twice


def top(x):
    return twice(x) * 10
"""
TOOLS = "from pkg.base import up\n\n\ndef twice(x):\n    return up(up(x))\n"
COURSE = {
    "course.toml": 'seed = "a-secret-seed-for-tests"',
    "reference/hw/pkg/base.py": BASE,
    "reference/hw/pkg/deep/top.py": TOP,
    "assignments/hw/given/pkg/__init__.py": "from .base import up",
    "assignments/hw/given/pkg/tools.py": TOOLS,
    "assignments/hw/statement.md": "# A package",
    "assignments/hw/exercises.py": """
        from grader import Case, Exercise

        up = Exercise("pkg.base.up", examples=[Case(1)])
        top = Exercise("pkg.deep.top.top", points=2, examples=[Case(1)], builds_on=[up])
    """,
    "assignments/hw/hidden.py": """
        from grader import Case
        from reference.hw.pkg import base

        from .exercises import top, up

        for exercise in (up, top):
            exercise.hidden(count=2)(lambda rng: Case(rng.integers(10**6)))
        top.mistake("Go up twice.")(lambda x: base.up(x) * 10)
    """,
}
RIGHT = {"pkg/base.py": BASE, "pkg/deep/top.py": TOP}
WRONG = "def up(x):\n    return x\n"


def under(folder, files):
    return {f"{folder}/{path}": text for path, text in files.items()}


@pytest.fixture(scope="module")
def engine(grading, tmp_path_factory):
    return grading(write(tmp_path_factory.mktemp("course"), COURSE), "hw").engine


@pytest.fixture
def grade(engine, tmp_path):
    return lambda files: engine.grade(read_work(write(tmp_path, files), engine.key.outline))


@pytest.mark.parametrize(
    ("files", "score"),
    [
        (RIGHT, 3),
        (under("Downloads/hw (1)", RIGHT), 3),
        ({"base.py": BASE, "deep/top.py": TOP}, 3),
        ({"base-1.py": BASE, "Top.py": TOP}, 3),
        ({"mine.py": BASE, "pkg/deep/top.ipynb": notebook(TOP)}, 3),
        (RIGHT | {"pkg/base.py": "from .own import up", "pkg/own.py": BASE}, 3),
        (RIGHT | {"pkg/base.py": f"{BASE}\nprint(up(int(input())))"}, 3),
        (RIGHT | under("starter", dict.fromkeys(RIGHT, "def up(x):\n    pass")), 3),
        (RIGHT | {"pkg/tools.py": "def twice(x):\n    return 0"}, 3),
        # A wrong or broken helper is paid for once, though a given module stands in between.
        (RIGHT | {"pkg/base.py": WRONG}, 2),
        (
            RIGHT
            | {
                "pkg/base.py": WRONG
                + "old = up\ntry:\n    del up\n    top(1)\nexcept NameError:\n    up = old"
            },
            2,
        ),
        (RIGHT | {"pkg/base.py": "def up(x):\n    return x +"}, 2),
        (RIGHT | {"pkg/deep/top.py": "def top(x:"}, 1),
        ({"pkg/base.py": BASE, "pkg/tools.py": TOOLS + TOP}, 1),
    ],
)
def test_the_tree_is_found_and_damage_stays_in_it(grade, files, score):
    found = grade(files)
    assert (found.score, found.doubts) == (score, ())


def test_a_file_that_needs_no_work_need_not_be_handed_in(grading, tmp_path):
    right = "from pkg import up\ndef top(x):\n    return up(up(x)) * 10"
    files = COURSE | {"reference/hw/pkg/deep/top.py": right}
    files["reference/hw/pkg/__init__.py"] = files.pop("assignments/hw/given/pkg/__init__.py")
    engine = grading(write(tmp_path / "course", files), "hw").engine
    work = write(tmp_path / "work", {"base.py": BASE, "top.py": right})
    grade = engine.grade(read_work(work, engine.key.outline))
    assert (grade.score, grade.doubts) == (3, ())


def test_a_zip_in_a_folder(grade, tmp_path):
    with zipfile.ZipFile(tmp_path / "work.zip", "w") as archive:
        for path, text in under("a/b", RIGHT).items():
            archive.writestr(path, text)
    assert grade({}).score == 3


def test_two_copies_that_differ_go_before_a_person(grade):
    found = grade(under("old", RIGHT | {"pkg/base.py": WRONG}) | under("new", RIGHT))
    assert found.score == 3
    assert "Counted new/pkg/base.py" in found.doubts[0].cause


def test_a_copy_of_one_of_two_given_files_of_a_name_is_told_by_its_content_or_folder():
    given = ("data/a/x.csv", b"1"), ("data/b/x.csv", b"2")
    files = ("x.csv", b"1"), ("mine/a/x.csv", b"3"), ("other/x.csv", b"3")
    program = Program(Source("hw.py", ()), files=files, given=given)
    assert program.originals() == {"x.csv": "data/a/x.csv", "mine/a/x.csv": "data/a/x.csv"}


def test_checks_may_be_kept_in_a_list_and_may_use_a_given_module(tmp_path):
    exercises = """
        from grader import Case, Exercise
        from more.sizes import SIZE

        ALL = [Exercise(f"pkg.{one}", examples=[Case(SIZE)]) for one in ("deep.top.top", "base.up")]
    """
    files = {"exercises.py": exercises, "hidden.py": "", "given/more/sizes.py": "SIZE = 41"}
    write(write(tmp_path, COURSE) / "assignments/hw", files)
    handout = release_handout("hw", tmp_path / "out", course=tmp_path).folder
    assert "more" not in sys.modules
    write(handout, RIGHT | {"pkg/deep/top.py": "def top(x):\n    return 0"})
    assert "should be 430" in run([sys.executable, handout / "check.py"]).stdout


def test_feedback_names_the_file(grade):
    assert "pkg/deep/top.py was not handed in" in grade({"base.py": BASE}).exercises[1].reason
    result = grade({"top.py": TOP.replace("twice(x)", "(x + 1)")}).exercises[1]
    assert (result.hint, result.location) == ("Go up twice.", None)
    result = grade({"top.py": TOP.replace("twice(x)", "(x / 0)")}).exercises[1]
    assert result.location.file == "pkg/deep/top.py"


def test_an_edited_copy_of_a_given_file_is_noted_and_not_compared(grade):
    found = grade(RIGHT | {"pkg/tools.py": TOOLS + "# Mine."})
    assert "pkg/tools.py differs from the given file" in found.notes[0]
    assert {one.name for one in found.sources if one.cells} == {*RIGHT}


def test_every_file_is_mutated_digested_and_packed(tmp_path, confinement):
    other = {"assignments/hw/alternatives/short/pkg/base.py": WRONG}
    course = write(tmp_path / "course", COURSE | other)
    found = verify_assignment("hw", course=course)
    assert [claim for claim, problems in found.checks.items() if problems] == [
        "Each alternative right answer (1) gets full marks"
    ]
    assert (found.mutation.tried, found.mutation.survivors) == (4, [])
    with zipfile.ZipFile(build_autograder("hw", tmp_path, course=course).zip) as archive:
        assert {f"course/{path}" for path in COURSE} <= {*archive.namelist()}
    digests = set()
    for path in ("reference/hw/pkg/deep/top.py", "assignments/hw/given/pkg/tools.py"):
        write(course, {path: COURSE[path] + "# Edited."})
        digests.add(build_answer_key(load_assignment(Course.find(course), "hw")).digest)
    assert len(digests) == 2


def test_the_handout_is_a_tree_that_checks_itself(engine, tmp_path):
    handout = release_handout("hw", tmp_path, course=engine.key.assignment.course.root).folder
    assert engine.grade(read_work(tmp_path / "hw.zip", engine.key.outline)).score == 0
    assert "from ..tools import twice" in (handout / "pkg/deep/top.py").read_text()
    write(handout, {"pkg/deep/top.py": TOP})
    assert "up is still the starter" in run([sys.executable, handout / "check.py"]).stdout
    write(handout, RIGHT | {"pkg/tools.py": "twice = abs"})
    assert "2 of 2 exercises pass" in run([sys.executable, handout / "check.py"]).stdout


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"assignments/hw/given/notes.txt": TOP}, "notes.txt holds code from"),
        ({"assignments/hw/given/pkg/base.py": BASE}, "has a file of that name"),
        ({"reference/hw/pkg/check.py": BASE}, "the handout needs that name"),
        ({"assignments/hw/given/old.py": b"# caf\xe9"}, "save it as UTF-8"),
        ({"reference/hw.py": BASE}, "are both the reference"),
        ({"reference/hw/pkg/base.py": "def up(x:"}, "base.py, line 1:"),
        ({"reference/hw/pkg/base.py": "def up(x):\n    1 / 0"}, "hw/pkg/base.py, line 2: the ref"),
        (
            {
                "assignments/hw/exercises.py": COURSE["assignments/hw/exercises.py"].replace(
                    "pkg.base.", ""
                )
            },
            "Did you mean 'pkg.base.up'?",
        ),
    ],
)
def test_an_authors_slip_is_named(tmp_path, files, words):
    with pytest.raises(Refusal) as refusal:
        release_handout("hw", tmp_path / "out", course=write(tmp_path / "course", COURSE | files))
    assert words in str(refusal.value)


def test_files_whose_names_look_like_second_copies():
    checks = tuple(Script(name).info() for name in ("part-1", "part-2"))
    outline = Outline("hw", "", checks, "", tree=("part-1.py", "part-2.py"))
    sources = [Source.script(f"{name}.py", "print(1)") for name in ("part-2", "part-1 (2)")]
    ((_, _, found),) = placings(sources, outline)
    assert found == {"part-1.py": sources[1], "part-2.py": sources[0]}


def test_building_on_a_reference_touches_none_of_the_instructors_files(tmp_path, monkeypatch):
    top = "open('notes.txt', 'w').close()\nfrom .ask import ask\nask()\n"
    files = {"reference/hw/pkg/base.py": top + BASE, "reference/hw/pkg/ask.py": "ask = input"}
    monkeypatch.chdir(write(tmp_path, COURSE | files | {"notes.txt": "Mine."}))
    monkeypatch.setattr(sys, "stdin", keyboard := io.StringIO("typed"))
    assert load_assignment(Course.find(), "hw").checks[1].mistakes[0].function(1) == 20
    assert ((tmp_path / "notes.txt").read_text(), keyboard.tell()) == ("Mine.", 0)


SINGLE = """
import os
from helpers import scale

TABLE = {}

def setup():
    TABLE["step"] = int(open("step.txt").read())

def grow(x):
    return scale(x) + TABLE["step"]

setup()
print("Welcome", os.getpid())
name = input()
"""


@pytest.mark.parametrize("suffix", ["py", "ipynb"])
def test_a_reference_that_talks_runs_as_a_students_file_does(grading, tmp_path, capsys, suffix):
    helpers = "def scale(x):\n    return sum([x, x])\n"
    course = write(tmp_path / "course", {
        "course.toml": "seed = 1",
        f"reference/hw.{suffix}": SINGLE if suffix == "py" else notebook("%time 1", SINGLE),
        "assignments/hw/given/helpers.py": helpers,
        "assignments/hw/given/step.txt": "7",
        "assignments/hw/statement.md": "# Growing",
        "assignments/hw/exercises.py": """
            from grader import Case, Exercise
            grow = Exercise("grow", examples=[Case(1)], banned=["sum"])
        """,
    })  # fmt: skip
    engine = grading(course, "hw").engine
    assert engine.key.checks[0].examples.expected[0].value == 9
    assert "from helpers import scale" in engine.key.outline.starter
    assert capsys.readouterr().out == ""
    right = SINGLE
    edited = {
        "helpers.py": "def scale(x):\n    return 0\ndef grow(x):\n    return 9",
        "step.txt": "0",
    }
    works = [
        ({"work.py": right} | edited, 1),
        ({"work.ipynb": notebook(f"%%writefile helpers.py\n{edited['helpers.py']}", right)}, 1),
        ({"work.py": "from helpers import *"} | edited, 0),
    ]
    for at, (files, score) in enumerate(works):
        work = read_work(write(tmp_path / str(at), files), engine.key.outline)
        assert engine.grade(work).score == score


@pytest.mark.parametrize("second", ["folder", "copy"])
def test_the_same_tree_with_another_helper_is_tried(grade, second):
    using = RIGHT | {"pkg/base.py": "from .own import up as mine\ndef up(x):\n    return mine(x)"}
    files = {
        "folder": under("a", using | {"pkg/own.py": WRONG})
        | under("b", using | {"pkg/own.py": BASE}),
        "copy": using | {"pkg/own.py": WRONG, "pkg/own (1).py": BASE},
    }[second]
    found = grade(files)
    assert (found.score, len(found.doubts)) == (3, 1)


def test_a_marked_function_is_untouched_until_it_is_edited(grading, tmp_path):
    marked = (
        "def f(x):\n    y = x\n    # BEGIN SOLUTION\n    y += 1\n    # END SOLUTION\n    return y"
    )
    files = {
        "course.toml": "seed = 1",
        "reference/a/m.py": f"{marked}\ndef g(x):\n    return f(x) * 2  # SOLUTION",
        "assignments/a/statement.md": "# A",
        "assignments/a/exercises.py": """
            from grader import *
            NESTED = {"all": [(Exercise(f"m.{name}", examples=[Case(1)]), 0) for name in "fg"]}
        """,
    }
    a = grading(write(tmp_path, files), "a")
    starter = a.engine.key.assignment.starters["m.py"].script.replace("...", "return 2 * f(x)")

    def failures(text):
        grade = a.engine.grade(a.engine.key.assignment.program({"m.py": text}))
        return [one.outcome for one in grade.exercises]

    assert failures(starter) == ["untouched", "exception"]
    assert failures(starter.replace("y = x", "y = x + 1")) == ["exception", "exception"]
    handout = release_handout("a", tmp_path / "out", course=tmp_path).folder
    assert "f is still the starter" in run([sys.executable, "check.py"], cwd=handout).stdout


def test_steps_may_use_a_name_that_only_another_module_imports(grading, tmp_path):
    files = {
        "course.toml": "seed = 1",
        "reference/a/m.py": "class Counter:  # given\n    n = 1\ndef f(c):\n    return c.n + 1",
        "reference/a/other.py": "from collections import Counter",
        "assignments/a/statement.md": "# A",
        "assignments/a/exercises.py": """
            from grader import *
            f = Exercise("m.f", examples=[Steps("f(Counter())")])
        """,
    }
    engine = grading(write(tmp_path, files), "a").engine
    assert engine.grade(engine.key.assignment.reference).score == 1
