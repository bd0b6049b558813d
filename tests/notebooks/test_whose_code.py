"""A variable is judged by its own answer, and not by what given cells or other answers do."""

import json

import pytest
from made_notebooks import code, filled, index_of, saved, text, without_ids
from support import write

from grader import Form, Variable
from grader.classroom.downloads.work import read_work
from grader.course.handout.files import starter_files

CELLS = [
    code(
        "table = {'n': [3, 1, 2]}\nfor k in range(2):\n    table[k] = k\n"
        "def total(xs):\n    s = 0\n    for x in xs:\n        s += x\n    return s\n"
        "def train(model):\n    model.append('trained')"
    ),
    text("## Question 1\n\nAdd the sorted numbers in any way that you like."),
    code("### BEGIN SOLUTION ordered\ntable['up'] = sorted(table['n'])\n### END SOLUTION"),
    text("## Question 2\n\nAdd the sum, without any loop and without sorting."),
    code(
        "for k in range(2):\n    table[k] = 0\n"
        "### BEGIN SOLUTION summed\ntable['sum'] = total(table['up'])\n### END SOLUTION"
    ),
    text("Here is how a model is made."),
    code("model = ['net']"),
    text("## Question 3\n\nMake such a model yourself."),
    code("### BEGIN SOLUTION first\nmodel = ['net']\n### END SOLUTION\ntrain(model)"),
    text("## Question 4\n\nMake a second one in the same way."),
    code("model = None\n### BEGIN SOLUTION second\nmodel = ['net', 'trained']\n### END SOLUTION"),
    text("This is ours, for comparison."),
    code("model = ['net', 'trained']"),
]
COURSE = {
    "course.toml": "seed = 1",
    "reference/a.ipynb": saved(CELLS).encode(),
    "assignments/a/exercises.py": """
        from grader import Form, Variable

        ordered = Variable("ordered", of="table['up']")
        summed = Variable("summed", of="table['sum']", form=Form(loops=False), banned=["sorted"])
        MODELS = [Variable(name, of="model") for name in ("first", "second")]
    """,
}
GIVEN_LOOP = "for k in range(2):\n    table[k] = 0\n"
SUM = "table['sum'] = sum(table['up'])"
RIGHT = {
    "ordered": "table['up'] = [n for n in sorted(table['n'])]",
    "summed": GIVEN_LOOP + SUM,
    "first": "model = ['net']\ntrain(model)",
    "second": "model = None\nmodel = ['net']\ntrain(model)",
}


@pytest.fixture(scope="module")
def course(grading, tmp_path_factory):
    return grading(write(tmp_path_factory.mktemp("course"), COURSE), "a")


@pytest.fixture
def failures(course, tmp_path):
    def failures(change=lambda cells: cells, **answers):
        blank = json.loads(starter_files(course.engine.key.assignment)["a.ipynb"])["cells"]
        cells = change(filled(blank, **RIGHT | answers))
        work = write(tmp_path, {"a.ipynb": saved(cells).encode()})
        grade = course.engine.grade(read_work(work, course.engine.key.outline))
        failures.doubts = [one.cause for one in grade.doubts]
        return {one.name: one for one in grade.exercises if one.outcome != "passed"}

    return failures


@pytest.mark.parametrize(
    "answers",
    [
        {"summed": "table['sum'] = total(table['up'])", "first": "model.append('trained')"},
        {"summed": "table['sum'] = sum(n for n in table['n'])\n" + SUM},
        {
            "summed": "import numpy as np\ntable['sum'] = [n for n in table['n']]\n"
            "table['sum'] = np.ndarray.sum(np.array(table['n']))"
        },
        {"first": "list.append(model, 'trained')"},
        {
            "summed": "from operator import eq\nfor n in table['n']:\n    tried = sorted([n])\n"
            "n = table['n']\ntable['sum'] = sum(n)\neq(table, [k for k in n])"
        },
        {"summed": SUM + "\ntable['label'] = [str(n) for n in table['n']]"},
        {
            "summed": "s = sum(n for n in table['n'])\ns = sum(table['n'])\ntable['sum'] = s\n"
            "tried = [n for n in sorted(table['n'])]\nfor n in table['n']:\n    table.get(n)\n"
            "def show(t):\n    for key in t:\n        line = key\nshow(table)",
            "first": "def make():\n    global model\n    model = ['net', 'trained']\nmake()",
        },
    ],
)
def test_only_the_answers_own_code_is_held_to_the_rules(failures, answers):
    assert (failures(**answers), failures.doubts) == ({}, [])


@pytest.mark.parametrize(
    ("answer", "line", "words"),
    [
        ("s = 0\nfor n in table['n']:\n    s += n\ntable['sum'] = s", 2, "a for loop"),
        ("table['sum'] = sum(sorted(table['n']))", 1, "sorted"),
        ("table['sum'] = [n for n in table['n']]\ntable['sum'] = sum(table['sum'])", 1, "loop"),
        ("t = table\nfor n in [6]:\n    t.setdefault('sum', n)", 2, "a for loop"),
        (
            "def f():\n    for n in range(9000):\n        abs(n)\n    return sorted([6])[0]\n"
            "table['sum'] = f()",
            4,
            "sorted",
        ),
        (
            "def add(t):\n    t['sum'] = sum(n for n in t['n'])\ndone = add(t=table)",
            2,
            "a comprehension",
        ),
    ],
)
def test_a_broken_rule_costs_that_question_alone(failures, answer, line, words):
    (failed,) = failures(without_ids, summed=answer).values()
    assert (failed.name, failed.outcome, failed.location.line) == ("summed", "banned", line)
    assert words in failed.reason


def test_a_given_function_that_was_laid_out_anew_is_still_given(failures):
    def laid_out(cells):
        return [one | {"source": "".join(one["source"]).replace("xs:", "(xs):")} for one in cells]

    assert failures(laid_out, summed="table['sum'] = total(table['up'])") == {}


def test_a_helper_keeps_the_rules_wherever_it_stands(failures):
    helper = RIGHT["ordered"] + "\ndef add(ns):\n    return sum(n for n in ns)"
    assert failures(ordered=helper, summed="table['sum'] = add(table['n'])").keys() == {"summed"}


def test_a_value_from_another_answer_counts_only_provisionally_and_not_if_skipped(failures):
    early = f"{RIGHT['summed']}\nmodel = ['net', 'trained']"

    def without_the_example(cells):
        return [one for one in cells if "".join(one["source"]) != "model = ['net']"]

    assert failures(without_the_example, summed=early, first="# It is above.") == {}
    assert ["first is right, but was set in" in one for one in failures.doubts] == [True]
    skipped = failures(without_the_example, summed=early, first="")
    assert (skipped.keys(), failures.doubts) == ({"first"}, [])


def test_an_answer_that_may_have_changed_the_value_goes_before_a_person(failures):
    helper = RIGHT["ordered"] + "\ndef finish():\n    train(model)"
    assert failures(ordered=helper, first="finish()") == {}
    assert ["first is right, but was set in" in one for one in failures.doubts] == [True]


def test_a_script_without_the_starters_text_keeps_the_rules_too(grading, tmp_path):
    files = {
        "course.toml": "seed = 1",
        "reference/b.py": "doubled = [2, 4]\nsize = sum(doubled)",
        "assignments/b/statement.md": "# B",
        "assignments/b/exercises.py": "from grader import *\n"
        "BOTH = Variable('doubled'), Variable('size', form=Form(loops=False))",
    }
    b, start = grading(write(tmp_path, files), "b"), "doubled = [2 * n for n in (1, 2)]\n"
    assert b.failures(start + "size = sum(doubled)") == {}
    together = "doubled, size = [], 0\nfor n in (2, 4):\n    doubled.append(n)\n    size += n"
    assert b.failures(together) == {"size": "banned"}
    assert b.failures(start + "all = [n for n in doubled]\nsize = sum(all)") == {"size": "banned"}


def test_a_rule_that_needs_a_call_is_refused():
    with pytest.raises(ValueError, match="takes only loops"):
        Variable("x", form=Form(recursion=True))


def test_a_question_without_an_answer_borrows_none(failures):
    failed = failures(first="train(model)\nprint(model)", second="model = None")
    assert (failed["first"].outcome, len(failed)) == ("untouched", 2)
    assert "Its value is from another part (a.ipynb, cell 10" in failed["first"].reason


def test_a_deleted_or_failing_answer_borrows_none(failures):
    failed = failures(
        lambda cells: [one for at, one in enumerate(cells) if at != index_of(cells, "second")],
        first="model = Net()\nmodel.append('trained')",
    )
    assert {name: one.outcome for name, one in failed.items()} == {
        "first": "exception",
        "second": "untouched",
    }
