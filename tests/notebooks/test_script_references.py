"""Variables and written answers where the reference is a script."""

import pytest
from support import write

from grader import Course, Refusal, release_handout
from grader.course.assignment import load_assignment

FILES = {
    "course.toml": 'seed = "a-secret-seed-for-tests"',
    "assignments/hw/statement.md": "# Draws",
    "assignments/hw/data/x.txt": "1\n2\n6\n",
    "reference/hw.py": """
        import numpy as np

        x = np.loadtxt("data/x.txt")  # given
        low, high = min(x), max(x)
        x = x * 2  # given
        np.random.seed(3)  # given
        noisy = x + np.random.rand(3)
        middle = sorted(x)[1]
        odd = 7
        line = np.poly1d(np.polyfit([0, 1], [0, 2], 1))
        why = "A SECRET model answer, and a long one."
    """,
    "assignments/hw/exercises.py": """
        from grader import Case, Threshold, Variable, Written

        low = Variable("low", show="value")
        high = Variable("high")
        noisy = Variable("noisy")
        middle = Variable("middle", banned=["numpy.median"])
        odd = Variable("odd", check=lambda n: None if n % 2 else "It is even.")
        near = Threshold(lambda y, fit: abs(y - fit).max(), at_most=0.1)
        line = Variable("line", threshold=near, examples=[Case().held_out([2, 3], [4, 6])])
        why = Written("why")
    """,
    "assignments/hw/hidden.py": """
        from grader import Case

        from .exercises import high

        high.hidden()(lambda rng: Case(files={"data/x.txt": "1\\n50\\n3"}))
    """,
}
ANSWERS = {
    "low": "x.min()",
    "high": "x.max()",
    "noisy": "np.random.rand(3) + x",
    "middle": "np.sort(x)[1]",
    "odd": "9",
    "line": "lambda xs: [2 * one for one in xs]",
}


@pytest.fixture(scope="module")
def hw(grading, tmp_path_factory):
    return grading(write(tmp_path_factory.mktemp("course"), FILES), "hw")


def work(hw, **changes):
    script = hw.engine.key.outline.starter
    for name, answer in (ANSWERS | changes).items():
        script = script.replace(f"\n{name} = ...", f"\n{name} = {answer}")
    return script


def test_the_starter_keeps_the_order_of_the_given_code(hw):
    assert "SECRET" not in hw.engine.key.outline.starter
    assert hw.failures(work(hw)) == {}


def test_each_way_of_judging_holds_for_a_variable(hw):
    wrong = {
        "low": "0",
        "noisy": "x[:, None] * x",
        "middle": "np.median(x)",
        "odd": "8",
        "line": "abs",
    }
    results = hw(work(hw, **wrong))
    assert [results[name].reason for name in wrong] == [
        "low should be 1, but it is 0.",
        "noisy should be an array of 1 dimension, but it is an array of shape (3, 3).",
        "It uses numpy.median, which this exercise asks you to do without.",
        "It is even.",
        "It raised TypeError: bad operand type for abs(): 'list'.",
    ]


def test_a_variant_replaces_the_students_own_copy_of_the_data(hw):
    assert (
        hw.failures(work(hw).replace("data/x.txt", "x.txt"), files=(("x.txt", b"1\n2\n6"),)) == {}
    )


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("hidden", "data/x.txt", "data/y.txt", "given no file data/y.txt. Did you mean"),
        ("hidden", "files=", "", "a case of a Variable is"),
        ("exercises", '"noisy"', '"noise"', "no value for noise. Nothing is named noise"),
        ("exercises", 'Written("why")', 'Written("High")', "two exercises named High"),
        ("exercises", '"noisy")', '"noisy", builds_on=[low])', "only on functions"),
    ],
)
def test_an_authors_slip_is_named(tmp_path, file, old, new, message):
    path = f"assignments/hw/{file}.py"
    course = write(tmp_path, FILES | {path: FILES[path].replace(old, new)})
    with pytest.raises(Refusal, match=message):
        release_handout("hw", tmp_path / "out", course=course)


@pytest.mark.parametrize("given", ["order.sort()", "heapq.heapify(order)"])
def test_given_code_may_change_an_answer(grading, tmp_path, given):
    files = {
        "course.toml": "seed = 1",
        "reference/a.py": f"import heapq\norder = [3, 1, 2]\n{given}  # given",
        "assignments/a/statement.md": "# A",
        "assignments/a/exercises.py": "from grader import Variable\norder = Variable('order')",
    }
    a = grading(write(tmp_path, files), "a")
    assert a.failures(a.engine.key.assignment.starter.script.replace("...", "[3, 1, 2]")) == {}


def assignment_of(folder, reference, checks):
    files = {
        "course.toml": "seed = 1",
        "reference/a.py": reference,
        "assignments/a/statement.md": "# A",
        "assignments/a/exercises.py": f"from grader import *\nchecks = [{checks}]",
    }
    return load_assignment(Course.find(write(folder, files)), "a")


def test_a_constant_that_a_variable_reads_is_not_given_unasked(tmp_path):
    reference = "chosen = {'k': 4321}\nprint(chosen)  # given"
    made = assignment_of(tmp_path, reference, """Variable("k", of="chosen['k']")""")
    assert "4321" not in made.starter.script


def test_given_code_finds_its_folder_in_the_notebook_too(tmp_path, monkeypatch):
    reference = "import os\nHERE = os.path.dirname(__file__)  # given\nn = len(os.listdir(HERE))"
    made, names = assignment_of(tmp_path, reference, "Variable('n')"), {}
    monkeypatch.chdir(tmp_path)
    cells = "\n".join(one.text for one in made.notebook.cells if one.is_code)
    exec(cells.partition("from check import")[0], names)
    assert tmp_path.samefile(names["HERE"])
    assert "__file__ =" not in made.starter.script
