import re
from textwrap import dedent

import pytest
from support import REFERENCE, ROOT, sums_with, write

from grader.classroom.downloads.work import read_work

WRONG_DOUBLE = "def double(x):\n    return x + 2"


def points(results):
    return [result.points for result in results.values()]


def test_a_wrong_hardlim_costs_its_points_once(perceptron):
    results = perceptron(REFERENCE.replace(">= 0, 1, 0", "> 0, 1, 0"))
    assert [name for name, one in results.items() if one.points < one.max_points] == ["hardlim"]
    assert "a correct hardlim in place of yours" in results["train_perceptron"].message
    assert not results["learnp"].notes


def test_an_exercises_own_mistake_is_still_named_and_paid_for(perceptron):
    own = REFERENCE.replace("np.outer(e, p), b + e", "np.outer(e, p), b")
    alone = perceptron(own)["train_perceptron"]
    both = perceptron(own.replace(">= 0, 1, 0", "> 0, 1, 0"))["train_perceptron"]
    assert (both.points, both.mistake) == (alone.points, "bias_not_learned")


@pytest.mark.parametrize(
    "helper",
    [
        WRONG_DOUBLE,
        "def double(x):\n    return x +",
        "def double(x):\n    y = 2 * x\n    raise NotImplementedError()\n    return y",
        "def double(x):\n    while True: pass",
        "def double(x):\n    import os; os._exit(1)",
    ],
)
def test_any_attempt_at_the_helper_gives_credit(sums, helper):
    rest = "\ndef quadruple(x):\n    return double(x=double(x))\ndef negate(x):\n    return -x"
    assert points(sums(helper + rest)) == [0, 1, 1]


@pytest.mark.parametrize(
    "helper",
    [
        "",
        "def double(x):\n    raise NotImplementedError",
        "def double(x):\n    pass",
        "def double(x):\n    raise ValueError('todo')",
        "def double(x):\n    return 'TODO'",
        "def double(x):\n    TODO",
        "def double(x):\n    result = None\n    return result",
        "def double(x):\n    print('todo')\n    raise NotImplementedError",
        "def double(x):\n    y = x\n    print('todo', y)\n    raise NotImplementedError('later')",
        "def double(x):\n    print('todo')",
        "def double(x):\n    raise Exception('todo')",
        "def double(x):\n    assert False, 'todo'",
        "def double(x):\n    raise NotImplementedError\ndouble = double(2)",
        "def double(x):\n    return quadruple(x) // 2",
    ],
)
def test_a_missing_untouched_or_circular_helper_gives_none(sums, helper):
    assert points(sums(f"{helper}\ndef quadruple(x):\n    return double(double(x))")) == [0, 0, 0]


def test_a_caller_that_fails_on_its_helpers_type_gains_nothing_from_a_wrong_helper(sums):
    caller = "def quadruple(x):\n    return round(double(double(x)))"
    helper = "import numpy\ndef double(x):\n    return numpy.ravel({} * x)"
    right, wrong = (points(sums(sums_with(helper.format(n), caller))) for n in (2, 3))
    assert (right, wrong) == ([1, 0, 1], [0, 0, 1])


def test_a_helpers_rounding_is_not_passed_on_to_a_caller_that_shows_the_number(grading, tmp_path):
    right = "def half(x):\n    return x / 2\ndef shown(x):\n    return str(half(x))"
    files = {
        "course.toml": "seed = 1",
        "reference/a.py": right,
        "assignments/a/statement.md": "# A",
        "assignments/a/exercises.py": """
            from grader import Case, Exercise

            half = Exercise("half", examples=[Case(3)])
            shown = Exercise("shown", examples=[Case(3), Case(4)], builds_on=[half])
        """,
    }
    assert grading(write(tmp_path, files), "a").losses(right.replace("/", "//")) == {
        "half": "wrong"
    }


def test_a_helper_that_is_called_by_another_name_gives_credit(sums):
    caller = "twice = double\ndef quadruple(x):\n    return twice(twice(x))"
    assert sums.losses(sums_with(WRONG_DOUBLE, caller)) == {"double": "wrong"}


def test_a_given_module_may_look_a_helper_up_by_its_name(grading, tmp_path):
    rules = "def step(x):\n    return x + 1"
    main = "from solver import solve\ndef run(x):\n    return solve(x)"
    files = {
        "course.toml": "seed = 1",
        "reference/a/rules.py": rules,
        "reference/a/a.py": main,
        "assignments/a/given/solver.py": "import rules\n"
        "def solve(x, rule='step'):\n    return getattr(rules, rule)(x)",
        "assignments/a/statement.md": "# A",
        "assignments/a/exercises.py": """
            from grader import *

            step = Exercise("rules.step", examples=[Case(1)])
            run = Exercise("run", examples=[Case(5)], builds_on=[step])
        """,
    }
    engine = grading(write(tmp_path / "course", files), "a").engine
    work = write(tmp_path / "work", {"rules.py": rules.replace("+", "-"), "a.py": main})
    assert [one.points for one in engine.grade(read_work(work, engine.key.outline)).exercises] == [
        0,
        1,
    ]


def test_a_helper_may_be_given_more_data_than_an_answer_may_hold(grading, tmp_path):
    right = (
        "import numpy as np\n"
        "class Store:\n"
        "    def keep(self, rows):\n        self.rows = rows\n"
        "    def nth(self, n):\n        return self.rows[n]\n"
        "def total(n):\n"
        "    store = Store()\n    store.keep(rows := np.arange(300_000.0))\n"
        "    first = sum(store.nth(k) for k in range(n))\n"
        "    store.rows[0] = 7\n    return first + store.nth(0)\n"
    )
    files = {
        "course.toml": "seed = 1",
        "reference/a.py": right,
        "assignments/a/statement.md": "# A",
        "assignments/a/exercises.py": """
            from grader import *

            steps = Steps("s = Store()", "s.keep([4, 5])", "s.nth(1)")
            store = Exercise("Store", examples=[steps], limits=Limits(output_mb=1))
            total = Exercise("total", examples=[Case(40)], builds_on=[store], limits=store.limits)
        """,
    }
    a = grading(write(tmp_path, files), "a")
    assert a.losses(right.replace("rows[n]", "rows[n - 1]")) == {"Store": "wrong"}


def test_a_caller_that_is_slow_only_with_the_right_helper_goes_before_a_person(sums):
    caller = "def quadruple(x):\n    return [double(double(x + k)) for k in range(20_000)][0]"
    grade = sums.grade(sums_with(WRONG_DOUBLE, caller))
    assert [(one.points, "follow-through" in one.cause) for one in grade.doubts] == [(1, True)]


def test_only_declared_helpers_count(sums):
    code = sums_with(WRONG_DOUBLE, "def negate(x):\n    return x - double(x)")
    assert points(sums(code)) == [0, 1, 0]


def test_the_reference_cannot_be_asked_for_the_exercise_itself(perceptron):
    code = """
def hardlim(n):
    return 0
def perceptron_output(W, b, P):
    held = dict(zip(hardlim.__code__.co_freevars, (c.cell_contents for c in hardlim.__closure__)))
    return held["link"].ask_of(NAME, "call", *ARGUMENTS)
"""
    honest = code.replace("NAME", "'hardlim'").replace("ARGUMENTS", "[W @ P + b[:, None]]")
    forged = code.replace("NAME", "'perceptron_output'").replace("ARGUMENTS", "[W, b, P]")
    assert perceptron(honest)["perceptron_output"].points == 2
    assert perceptron(forged)["perceptron_output"].points == 0


def test_calls_to_the_reference_are_on_the_students_time(sums):
    code = sums_with(
        WRONG_DOUBLE, "def quadruple(x):\n    while x:\n        x = double(x) % 10**9 + 1"
    )
    assert sums(code)["quadruple"].outcome == "timeout"


def test_credit_goes_with_the_whole_top_level(sums):
    setup = "def setup():\n    global ONE\n    ONE = 1\nsetup()"
    code = sums_with(WRONG_DOUBLE, setup, "def quadruple(x):\n    return ONE * double(double(x))")
    assert points(sums(code)) == [0, 1, 1]


def test_the_stand_in_answers_in_the_helpers_own_form(perceptron):
    lists = (ROOT / "assignments/perceptron/alternatives/plain_loops.py").read_text("utf-8")
    broken = "def perceptron_output(W, b, P):\n    return [[0] * len(P[0]) for _ in W]"
    assert perceptron.failures(f"{lists}\n{broken}") == {"perceptron_output": "wrong"}


def test_the_stand_in_updates_in_place_if_the_helper_does(grading):
    code = (
        (ROOT / "reference/competitive.py").read_text("utf-8")
        + """
def kohonen_update(W, p, winner, rate):
    W[winner] -= rate * (p - W[winner])
    return W

def train_competitive(P, W, rate, epochs):
    for p in [*P.T] * epochs:
        kohonen_update(W, p, nearest_neuron(W, p), rate)
    return W
"""
    )
    assert grading(ROOT, "competitive")(code)["train_competitive"].outcome == "passed"


@pytest.mark.parametrize("style", ["plain_loops", "matrices", "in_place"])
@pytest.mark.parametrize("slip", ["return typo", "return 1 +"])
@pytest.mark.parametrize("helper", ["perceptron_output(W, b, P)", "hardlim(n)", "learnp(P, A, T)"])
def test_a_helper_without_an_answer_costs_its_callers_nothing(perceptron, style, slip, helper):
    code = (ROOT / f"assignments/perceptron/alternatives/{style}.py").read_text("utf-8")
    name = helper.partition("(")[0]
    broken = re.sub(rf"def {name}\(.*", f"def {helper}:\n    {slip}", code)
    # One style trains its fruit classifier, which is not declared to build on anything.
    assert perceptron.failures(broken).keys() - {"fruit_classifier"} == {name}


def test_a_caller_may_expect_an_update_in_place_from_a_helper_that_raises(grading):
    code = (ROOT / "reference/competitive.py").read_text("utf-8") + dedent("""
        def kohonen_update(W, p, winner, rate):
            W[winner] += rat * (p - W[winner])
            return W

        def train_competitive(P, W, rate, epochs):
            for p in [*P.T] * epochs:
                kohonen_update(W, p, nearest_neuron(W, p), rate)
            return W
    """)
    assert grading(ROOT, "competitive")(code)["train_competitive"].outcome == "passed"


@pytest.mark.parametrize(
    "cell",
    [
        "old = double; del double; double = old",
        "old = double\ndel double\ntry:\n    quadruple(1)\nexcept NameError:\n    pass\n"
        "finally:\n    double = old",
    ],
)
def test_a_cell_that_takes_the_helper_away_and_puts_it_back_keeps_the_credit(sums, cell):
    assert points(sums([sums_with(WRONG_DOUBLE), cell])) == [0, 1, 1]
