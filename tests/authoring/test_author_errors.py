"""An error in an assignment gets its file, line and cause before any student is graded."""

import pytest
from support import SUMS_RIGHT, grader, write

from grader import Refusal, grade_class, init_course, new_assignment

EXERCISES, HIDDEN = "assignments/sums/exercises.py", "assignments/sums/hidden.py"


@pytest.mark.parametrize(
    ("file", "old", "new", "words"),
    [
        (
            EXERCISES,
            '"negate"',
            '"negat"',
            "exercises.py, line 7: the reference defines no negat. Did",
        ),
        (EXERCISES, "[Case(1), Case(3)]", "[1, 3]", "exercises.py, line 5: TypeError: examples"),
        (EXERCISES, "Case(3)]", "Case(3)", "exercises.py, line 5: "),
        (EXERCISES, "Case(3)", "Case(len)", "line 5: TypeError: an argument holds a builtin"),
        (EXERCISES, '"negate",', '"negate", banned=["np.x"],', "line 7: there is no np.x to ban"),
        (EXERCISES, '"negate",', '"negate", check=lambda a, x: "No.",', "rejects the reference"),
        (EXERCISES, '"negate",', '"negate", check=lambda a, x: True,', "None or a reason"),
        (EXERCISES, '"negate",', '"negate", driver=lambda m, x: QUICK,', "uses QUICK"),
        (EXERCISES, "negate = ", "", "line 7: negate would not be graded"),
        (EXERCISES, "negate = ", "quadruple = ", "line 6: quadruple would not be graded"),
        (EXERCISES, "QUICK = ", "import reference.sums\nQUICK = ", "students get this file alone"),
        (HIDDEN, "rng.integers", "rng.integer", "hidden.py, line 11: AttributeError"),
        (HIDDEN, "return Case", "return str", "hidden.py, line 6: TypeError: large must return"),
        ("reference/sums.py", "return -x", "return -y", "sums.py, line 9: the reference fails"),
        ("reference/sums.py", "return -x", "while True: pass", "sums.py, line 9: the reference"),
        ("reference/sums.py", "return -x", "import os; return os.getpid()", "in the sandbox"),
        ("course.toml", "seed", "sead", "no setting 'sead'. Did you mean 'seed'?"),
        ("course.toml", "seed =", 'packages = ["absent"]\nseed =', "needs the package absent"),
    ],
)
def test_an_error_is_named(course, tmp_path, confinement, file, old, new, words):
    path = course / file
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))
    work = write(tmp_path / "class", {"a.py": SUMS_RIGHT})
    with pytest.raises(Refusal) as refusal:
        grade_class("sums", work, tmp_path / "out", course=course, jobs=1)
    assert words in str(refusal.value)
    assert not (tmp_path / "out/scores.csv").exists()


def test_a_misnamed_file_is_not_ignored(course, tmp_path):
    (course / HIDDEN).rename(course / "assignments/sums/hiden.py")
    done = grader("release", "sums", "--out", tmp_path / "out", "--course", course)
    assert done.returncode == 2
    assert "Did you mean 'hidden.py'?" in done.stderr


def test_each_course_gets_its_own_seed_and_nothing_is_overwritten(tmp_path):
    one, other = init_course(tmp_path / "one"), init_course(tmp_path / "other")
    assert one.seed != other.seed
    assert (one.root / "examples/perceptron").is_dir()
    with pytest.raises(Refusal, match="already exists"):
        init_course(one.root)
    for name in ("hebb", "week 1", "../x", "check"):
        with pytest.raises(Refusal):
            new_assignment(name, course=one.root)
    assert one.names == other.names


def test_new_needs_a_course(tmp_path):
    assert "grader init" in grader("new", "words", cwd=tmp_path).stderr
