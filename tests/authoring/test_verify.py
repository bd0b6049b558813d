import re

import pytest
from made_notebooks import code, saved, text
from support import ROOT, SUMS_RIGHT, grader, sums_with, write

from grader import Course, Refusal, release_handout, verify_assignment
from grader.core.judging.attempts import graded_names
from grader.course.assignment import load_assignment
from grader.verify.mutants import mutants
from grader.verify.selection import mutants_that_matter

pytestmark = pytest.mark.usefixtures("confinement")
FOLDER = "assignments/sums"


def append(course, file, text):
    with (course / file).open("a") as opened:
        opened.write(f"\n{text}\n")


@pytest.mark.parametrize("name", Course.find(ROOT).names)
def test_the_built_in_assignments_prove_themselves(name):
    found = verify_assignment(name, course=ROOT)
    assert [problem for problems in found.checks.values() for problem in problems] == []
    assert found.mutation.tried > 20
    assert (found.mutation.survivors, found.mutation.outdated) == ([], [])


def test_a_short_limit_pays_for_no_collection_of_our_garbage(course, confinement):
    mistake = """
        import gc
        from .exercises import negate

        @negate.mistake("It keeps the sign.")
        def kept(x):
            return -x if gc.isenabled() else x
    """
    write(course, {"assignments/sums/mistakes.py": mistake})
    assert verify_assignment("sums", course=course).passed


def test_every_kind_of_weakness_is_reported(course):
    reference = sums_with("""
        import random
        def reaches(a, b, c):
            return a + b >= c
        def noisy(x):
            return x + random.random()
    """)
    mistakes = """
        from .exercises import double
        double.mistake("Right after all.")(lambda x: 2 * x)

        @double.mistake("One.")
        def squared(x):
            return x * x

        @double.mistake("The same.")
        def power(x):
            return x**2
    """
    write(course, {
        "reference/sums.py": reference,
        f"{FOLDER}/mistakes.py": mistakes,
        f"{FOLDER}/alternatives/wrong.py": f"{reference}\ndef negate(x):\n    return x",
        f"{FOLDER}/statement.md": "# Sums\n`return double(double(x))`, a-secret-seed-for-tests",
    })  # fmt: skip
    append(
        course,
        f"{FOLDER}/exercises.py",
        "reaches = Exercise('reaches', examples=[Case(0.1, 0.7, 0.8)])",
    )
    append(course, f"{FOLDER}/exercises.py", "noisy = Exercise('noisy', examples=[Case(1)])")
    append(course, f"{FOLDER}/hidden.py", "@negate.hidden()\ndef same(rng):\n    return Case(7)")
    append(course, f"{FOLDER}/hidden.py", "@negate.hidden()\ndef known(rng):\n    return Case(1)")
    append(course, f"{FOLDER}/hidden.py", "import os\n@double.hidden()\ndef wild(rng):")
    append(course, f"{FOLDER}/hidden.py", "    return Case(int.from_bytes(os.urandom(4)))")
    done = grader("verify", cwd=course)
    assert done.returncode == 1
    for words in (
        "mistake <lambda>: it gets full marks",
        "mistake squared: it cannot be told from power",
        "wrong.py fails negate",
        "group same: one constant answer passes it",
        "group known: all its cases are public",
        "reaches has no hidden cases",
        "reaches, example 1: the result flips under rounding",
        "noisy, example 1: the reference draws unseeded random numbers",
        "Two loads gave different cases",
        "README.md holds the course's seed",
        "README.md holds code from",
        "- return a + b >= c\n        + return a + b > c",
    ):
        assert words in done.stdout


def test_a_recorded_survivor_is_not_shown_again(course):
    write(course, {"reference/sums.py": SUMS_RIGHT.replace("return -x", "return -x * 1")})
    first = grader("verify", "sums", "--seeds", 2, cwd=course)
    assert first.returncode == 0
    record = first.stdout[first.stdout.index("[[equivalent]]") :]
    write(course, {f"{FOLDER}/equivalent.toml": record.replace('""', '"Dividing by 1."')})
    assert "1 recorded as equivalent, 0 with full marks" in grader("verify", cwd=course).stdout


def test_the_kinds_of_mutant():
    source = "def f(A, n):\n    'é'\n    for i in range(n):\n        A += A.T @ A > 2\n    return A"
    assert {one.now for one in mutants(source)} == {
        "for i in list(range(n))[1:]:",
        "for i in list(range(n))[:-1]:",
        "for i in range(n + 1):",
        "A -= A.T @ A > 2",
        "A += A.T @ A >= 2",
        "A += A.T @ A <= 2",
        "A += A.T * A > 2",
        "A += A @ A > 2",
        "A += A.T @ A > 3",
        "pass",
    }


def test_what_only_a_threshold_judges_gets_no_mutants(tmp_path):
    cells = [
        code("from parts import Net, scale"),
        code("### BEGIN SOLUTION size\nmodel = [10]\n### END SOLUTION"),
        code("def wide():\n    return Net(20)  # SOLUTION"),
        code("### BEGIN SOLUTION model\nmodel = wide().fit(scale(30))\n### END SOLUTION"),
    ]
    files = {
        "course.toml": "seed = 1",
        "reference/a/a.ipynb": saved(cells).encode(),
        "reference/a/parts.py": """
            class Net:
                hidden = 40
            def scale(x):
                return 50
            def fit(X):
                return scale(60)
        """,
        "assignments/a/statement.md": "# A",
        "assignments/a/exercises.py": """
            from grader import *
            good = Threshold(min, at_least=1)
            size = Variable("size", of="len(model)")
            model = Variable("model", threshold=good, examples=[Case().held_out([1], [1])])
            scale = Exercise("parts.scale", examples=[Case(1)])
            fit = Exercise("parts.fit", threshold=good, examples=[Case(1).held_out([1], [1])])
        """,
    }
    made = load_assignment(Course.find(write(tmp_path, files)), "a")
    found = mutants_that_matter(made, made.checks, graded_names(made.checks))
    assert {one.now for one in found} == {"model = [11]", "return 51"}


@pytest.mark.parametrize("has_other_group", [True, False])
def test_a_group_may_always_raise_if_another_does_not(course, has_other_group):
    checked = "if x < 0:\n        raise ValueError\n    return x / 2"
    append(course, "reference/sums.py", f"def half(x):\n    {checked}")
    exercise = "half = Exercise('half', examples=[Case(2)], raises=(ValueError,))"
    append(course, f"{FOLDER}/exercises.py", exercise)
    append(course, f"{FOLDER}/hidden.py", "from .exercises import half")
    append(course, f"{FOLDER}/hidden.py", "half.hidden()(lambda rng: Case(-1 - rng.random()))")
    append(course, f"{FOLDER}/hidden.py", "half.hidden()(large)" * has_other_group)
    assert verify_assignment("sums", course=course).passed == has_other_group


def test_an_unmarked_solution_is_refused_and_a_lacking_package_is_named(tmp_path):
    cells = [
        text("Set `total`. You may use `offered`."),
        code("def offered(x):\n    return x"),
        code("# The secret way.\ndef secret(x):\n    'secret'\n    return x + 1"),
        code("def cut(x):\n    return x  # SOLUTION"),
        code("total = secret(offered(cut(1))) # SOLUTION"),
        text("**Answer:**"),
        text("**Answer:** Because."),
    ]
    files = {
        "course.toml": "seed = 1",
        "reference/a.ipynb": saved(cells).encode(),
        "assignments/a/exercises.py": "from grader import *\ntotal = Variable('total')",
        "assignments/a/given/tools.py": "import json, numpy, sklearn.svm, absent_package, __main__",
        "assignments/a/given/shown.py": "import IPython",
    }
    with pytest.raises(Refusal) as refusal:
        release_handout("a", tmp_path / "out", course=write(tmp_path, files))
    assert re.findall(r"would get (.*?)[.,] ", str(refusal.value)) == [
        "the answer in a.ipynb",
        "secret in a.ipynb",
    ]

    cells[2]["source"] = cells[2]["source"].replace("(x):", "(x):  # given")
    cells[-1]["source"] += " <!-- given -->"
    write(tmp_path, {"reference/a.ipynb": saved(cells).encode()})
    done = grader("verify", "a", "--course", tmp_path)
    assert done.returncode == 0, done.stdout
    looks = [line for line in done.stdout.split("\n") if "look" in line and "mutant" not in line]
    assert ["imports absent_" in line for line in looks] == [True]
    assert "but for variables without a variant" in done.stdout
    released = release_handout("a", tmp_path / "out", course=tmp_path)
    assert [f"  look  {one}" for one in released.cautions] == looks
    readme = (released.folder / "README.md").read_text()
    assert "hidden cases" not in readme and "Only grading tells" in readme
    listed = released.folder / "requirements.txt"
    assert "\nscikit-learn\n" in listed.read_text()
    assert "absent" not in listed.read_text()
    assert [listed.read_text().count(f"\n{one}\n") for one in ("ipython", "pytest")] == [1, 1]
