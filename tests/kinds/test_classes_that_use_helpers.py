"""A class with a rule of form for one method, a subclass, a graded helper and a given module."""

import sys

import pytest
from support import run, write

from grader import Refusal, grade_class, release_handout

RIGHT = """
import tools

def loss(x):
    return 2 * x

class Model:
    def slow(self, xs):
        total = 0
        for x in xs:
            total += x
        return total

    def fast(self, xs):
        return sum(xs)

    def train(self, x):
        return self.cost(x) + tools.ONE

    def spare(self):
        return half(2)

class Linear(Model):
    def cost(self, x):
        return loss(x)

def half(x):
    return x / 2
"""
EXERCISES = """
from grader import Case, Exercise, Form, Steps

def steps(n):
    return Steps("Model().slow([n, 1])", "Model().fast([n, 1])", "Linear().train(n)", n=n)

loss, half = (Exercise(name, examples=[Case(1)]) for name in ("loss", "half"))
flat = Form(loops=False, methods=["fast"])
model = Exercise("Model", examples=[steps(1)], builds_on=[loss], form=flat)
"""
COURSE = {
    "course.toml": 'seed = "a-secret-seed-for-tests"',
    "reference/a.py": RIGHT,
    "assignments/a/statement.md": "# A",
    "assignments/a/given/tools.py": "\N{BYTE ORDER MARK}ONE = 1",
    "assignments/a/exercises.py": EXERCISES,
}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return write(tmp_path_factory.mktemp("course"), COURSE)


@pytest.fixture(scope="module")
def a(grading, course):
    return grading(course, "a")


@pytest.fixture
def self_check(course, tmp_path):
    folder = release_handout("a", tmp_path, course=course).folder
    return lambda files: run([sys.executable, "check.py"], cwd=write(folder, files)).stdout


@pytest.mark.parametrize(
    ("old", "new", "losses"),
    [
        ("", "", {}),
        ("sum(xs)", "sum(x for x in xs)", {"Model": "banned"}),
        ("sum(xs)", "self.slow(xs)", {"Model": "banned"}),
        ("def fast(self, xs):\n        return sum(xs)", "fast = slow", {"Model": "banned"}),
    ],
)
def test_a_rule_holds_in_the_named_method_alone(a, old, new, losses):
    assert a.losses(RIGHT.replace(old, new)) == losses


def test_a_misspelt_method_is_refused(tmp_path):
    write(tmp_path, COURSE | {"assignments/a/exercises.py": EXERCISES.replace('"fast"', '"fats"')})
    with pytest.raises(Refusal, match=r"has no method fats\. Did you mean 'fast'"):
        release_handout("a", tmp_path / "out", course=tmp_path)


def test_a_helper_that_only_a_subclass_calls_is_paid_for_once(a):
    assert a.losses(RIGHT.replace("2 * x", "3 * x")) == {"loss": "wrong"}


@pytest.mark.parametrize("body", ["raise NotImplementedError()", "return x / 0"])
def test_a_helper_that_the_examples_do_not_call_is_not_blamed(self_check, body):
    work = RIGHT.replace("return x / 2", body).replace("sum(xs)", "max(xs)")
    told = self_check({"a.py": work})
    assert (told.count("FAIL"), "Fix half first" in told) == (2, False)


def test_a_student_is_told_that_an_edit_of_a_given_module_does_not_count(
    self_check, course, tmp_path
):
    work = {"a.py": RIGHT.replace("ONE", "UNIT"), "tools.py": "UNIT = 1"}
    note = "tools.py differs from the given file"
    assert note not in self_check({"a.py": work["a.py"]})
    assert self_check(work).count(note) == 1
    write(tmp_path / "class/ada", work)
    grade_class("a", tmp_path / "class", tmp_path / "out", course=course)
    assert (tmp_path / "out/feedback/ada.html").read_text().count(note) == 1


MINT = """
class Mint:
    year = 2020
def prefixed(item, lists):
    return [[item, *one] for one in lists]
def subsets(items):
    rest = subsets(items[1:]) if items else []
    return rest + prefixed(items[0], rest) if items else [[]]
def age(made):
    return Mint.year - made
def century():
    return Mint().year // 100
"""


@pytest.fixture(scope="module")
def mint(grading, tmp_path_factory):
    exercises = """
        from grader import Case, Exercise, Steps

        LATER = Steps("Mint.year = 2100", "Mint().year", "age(2000)", "Mint.more = 1")
        mint, age = Exercise("Mint", examples=[LATER]), Exercise("age", examples=[Case(2000)])
        FOUND = Steps("Found = Mint", "Found.year = 2200", "century()")
        century = Exercise("century", examples=[FOUND, Steps("century()")], builds_on=[mint])
        prefixed = Exercise("prefixed", examples=[Case(0, [[], [1]])], mutates=False)
        subsets = Exercise("subsets", examples=[Case([1, 2])], builds_on=[prefixed])
    """
    files = {"reference/a.py": MINT, "assignments/a/exercises.py": exercises}
    return grading(write(tmp_path_factory.mktemp("course"), COURSE | files), "a")


def test_what_a_step_sets_on_a_class_is_undone(mint):
    assert mint(MINT.replace("- made", "- made + 1"))["age"].reason == (
        "The result should be 20, but it is 21."
    )


def test_it_is_undone_where_a_step_found_the_class(mint):
    result = mint(MINT.replace("Mint().year //", "2200 //"))
    assert "should be 20, but it is 22" in result["century"].reason


def test_it_reaches_the_class_that_stands_in_for_a_wrong_one(mint):
    work = MINT.replace("    year = 2020", "    year = 2020\n    def __init__(self): self.year = 1")
    assert mint.losses(work) == {"Mint": "wrong"}


def test_pasted_steps_end_at_the_one_that_differs(mint):
    result = mint(MINT.replace("- made", "- made + 1"))["Mint"]
    assert result.evidence.call.endswith("\nage(2000)")


@pytest.mark.parametrize(
    "body",
    ["[one.insert(0, item) or one for one in lists] and lists", "sum(([item] for _ in lists), [])"],
)
def test_a_helpers_habit_that_is_its_fault_is_not_passed_on(mint, body):
    work = MINT.replace("[[item, *one] for one in lists]", body)
    assert mint.losses(work) == {"prefixed": "wrong"}
