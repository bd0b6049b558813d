"""Simpler cases, how answers are wrong, pasted calls, pictures and groups."""

import numpy as np
import pandas as pd
import pytest
from support import REFERENCE, write

from grader import Case, Exercise
from grader.core.model.program import Program
from grader.core.reading.submission_files import SubmissionFiles
from grader.core.runner.session import Session
from grader.explaining.choices import Choices, edits_of

COURSE = {
    "course.toml": 'seed = "a-secret-seed-for-tests"',
    "assignments/steps/statement.md": "# Steps\n",
    "reference/steps.py": """
        import numpy as np

        def largest(values):
            return max(values)

        def walk(x, rate, steps):
            for _ in range(steps):
                x = x + rate * (1 - x)
            return x

        def squares(n):
            return [k * k for k in range(1, n + 1)]

        def leader(x):
            return int(np.argmax(x))

        def far(points, k):
            return sum(x * x + y * y for x, y in points[k:])
    """,
    "assignments/steps/exercises.py": """
        import numpy as np
        from grader import Case, Exercise

        largest = Exercise("largest", points=4, examples=[Case([3, 8]), Case([9, 4])])
        walk = Exercise("walk", examples=[Case(np.array([0.25, 3.5, -7.25, 8.5]), 0.125, 3)])
        squares = Exercise("squares", examples=[Case(3)])
        leader = Exercise("leader", examples=[Case(np.array([5.0, 2.0]))])
        far = Exercise("far", examples=[Case([[0, 0], [3, 4]], 0)])
    """,
    "assignments/steps/hidden.py": """
        from grader import Case

        from .exercises import far, largest, leader, squares, walk

        @largest.hidden(weight=3)
        def positive(rng):
            "Positive numbers."
            return Case(rng.integers(1, 1000, rng.integers(2, 12)).tolist())

        @largest.hidden(also=[Case([-1.0, -1.0])])
        def negative(rng):
            "Negative numbers."
            values = [-rng.integers(1, 1000) for _ in range(rng.integers(2, 12))]
            while sum(values) == -3:  # These draws never meet this, but shrinking does.
                pass
            return Case(values)

        @walk.hidden()
        def walks(rng):
            x = rng.normal(size=rng.integers(1, 9))
            return Case(x, rng.uniform(0.1, 0.9), rng.integers(1, 6))

        @squares.hidden()
        def lengths(rng):
            return Case(rng.integers(2, 60))

        @leader.hidden(count=6)
        def no_ties(rng):
            return Case(rng.normal(size=rng.integers(2, 9)))

        @far.hidden(count=4)
        def always_twenty(rng):
            return Case(rng.integers(-50, 50, (20, 2)).tolist(), rng.integers(3, 10))
    """,
}
FROM_ZERO = "def largest(values):\n    return max([0, *values])"


@pytest.fixture(scope="module")
def steps(grading, tmp_path_factory):
    return grading(write(tmp_path_factory.mktemp("course"), COURSE), "steps")


def arguments(result):
    *setup, call = result.evidence.call.split("\n" + result.name)
    names = {result.name: lambda *args: args}
    exec("".join(setup), names)
    return eval(result.name * bool(setup) + call, names)


def test_a_shrunk_case_is_valid_small_and_not_scored(steps):
    result = steps(FROM_ZERO)["largest"]
    (values,) = arguments(result)
    # The simplest, [-1, -1], equals a scored case. The next never leaves the generator.
    assert (len(values), sum(values), max(values) < 0) == (2, -4, True)
    assert [(one.description, one.points, one.max_points) for one in result.groups] == [
        ("Positive numbers.", 3, 3),
        ("Negative numbers.", 0, 1),
    ]


def test_what_a_script_is_typed_is_shrunk(grading, tmp_path):
    course = {
        "course.toml": COURSE["course.toml"],
        "assignments/top/statement.md": "# Top",
        "reference/top.py": "print(max(map(int, input().split())))",
        "assignments/top/exercises.py": """
            from grader import Case, Script
            top = Script("top", examples=[Case("3 8")])
        """,
        "assignments/top/hidden.py": """
            from grader import Case
            from .exercises import top

            @top.hidden()
            def negative(rng):
                return Case(" ".join(map(str, rng.integers(-9999, 0, rng.integers(2, 30)))))
        """,
    }
    result = grading(write(tmp_path, course), "top")("print(max(0, *map(int, input().split())))")
    _, typed = result["top"].evidence.inputs
    assert typed.rows == (("-1 -1",),)


def test_shrinking_keeps_the_item_that_matters(steps):
    result = steps(
        "def largest(values):\n    return max(values) % 500 if max(values) > 0 else max(values)"
    )
    (values,) = arguments(result["largest"])
    assert (len(values), min(values), max(values) % 100) == (2, 1, 0)


def test_a_fixed_length_shrinks_as_far_as_the_authors_cases_allow(steps):
    code = "def far(points, k):\n    return sum(p[0] * abs(p[0]) + p[-1] ** 2 for p in points[k:])"
    points, k = arguments(steps(code)["far"])
    assert (np.shape(points), k) == ((4, 2), 3)


def test_shrinking_stops_at_the_first_round_that_hangs(steps, monkeypatch):
    """The scored cases are large and get a wrong answer. Only simpler ones hang."""
    stops, ask = [], Session.ask

    def counting(*args):
        for observations, stopped in ask(*args):
            stops.append(stopped)
            yield observations, stopped

    # A classmate who fails alike, and does not hang, leaves rounds that are then run ahead.
    steps("def largest(values):\n    return max([0.5, *values])")
    monkeypatch.setattr(Session, "ask", counting)
    loop = "while -1 in values and values != [-1, -1]: pass"
    result = steps(f"def largest(values):\n    {loop}\n    return max([0.5, *values])")["largest"]
    assert (result.outcome, sum(stops)) == ("wrong", 1)


def test_a_failed_example_alone_costs_the_smallest_group(steps):
    result = steps("def largest(values):\n    return max(values) * (values != [3, 8])")["largest"]
    assert [one.points for one in result.groups] == [3, 1, -1]
    assert (result.points, result.evidence.title) == (3, "Example 1")


def test_shrinking_makes_no_tie_that_the_generator_never_would(steps):
    """It takes the last of a tie, which the task leaves open. Its fault needs four entries."""
    code = "def leader(x):\n    return max(range(min(len(x), 3)), key=lambda i: (x[i], i))"
    (x,) = arguments(steps(code)["leader"])
    assert len(x) >= 4
    assert x[3:].max() > x[:3].max()
    assert all(len(f"{abs(one):g}") <= 3 for one in x)


def test_classmates_share_a_search_and_get_what_their_own_would_find(steps, grading, monkeypatch):
    # This one has the same scored answers, and is right on the simplest cases.
    other = "def largest(values):\n    return max(values if min(values) > -50 else [0, *values])"
    engine, calls = steps.engine, {}
    start, started = engine.sandbox.launcher.start, []
    monkeypatch.setattr(engine.sandbox.launcher, "start", lambda *a: started.append(1) or start(*a))

    def explained(code):
        files = SubmissionFiles.of(Program.script("work.py", code))
        score = engine.score(files)
        started.clear()
        return engine.explain(files, score).grade.exercises[0]

    for code in other, FROM_ZERO, other, FROM_ZERO, FROM_ZERO:
        call = explained(code).evidence.call
        assert calls.setdefault(code, call) == call
    assert len(started) <= 4
    assert calls[other] != calls[FROM_ZERO]
    anew = grading(engine.key.assignment.course.root, "steps")
    assert anew(other)["largest"].evidence.call == calls[other]
    explained((engine.key.assignment.course.root / "reference/steps.py").read_text())
    assert not started


WALK = """import os
import numpy as np
def right(x, rate, steps):
    return 1 + (x - 1) * (1 - rate) ** steps
"""


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        ("x + 4 * (right(x, rate, steps) - x)", "moved 4 times too far from the x"),
        ("x - (right(x, rate, steps) - x)", "moved the wrong way from the x"),
        ("right(x, rate, steps - 1)", "right one for steps - 1"),
        ("right(x, rate, steps + 1)", "stops a step late"),
        ("right(x, rate, steps) + 1", "is 1 too large"),
        ("right(x, rate, steps)[::-1]", "in reverse order"),
        ("right(x, rate, steps)[:-1]", "the last is missing"),
        ("np.ones(2)", "the same answer"),
        ("x", "is just x"),
        ("x + np.random.rand()", "is random"),
        ("x + np.random.default_rng().random()", "is random"),
        ("x + os.urandom(4)[0] + os.urandom(4)[0] / 256", "is random"),
        ("seen.append(1) or right(x, rate, steps) * len(seen)", "remembers earlier calls"),
        ("seen.append(right(x, rate, steps)) or seen[0]", "remembers earlier calls"),
        ("x + (4 if steps > 2 else 3) * (right(x, rate, steps) - x)", None),
    ],
)
def test_how_a_wrong_answer_relates_to_the_right_one(steps, answer, words):
    code = f"{WALK}def walk(x, rate, steps, seen=[]):\n    return {answer}"
    relation = steps(code)["walk"].relation
    assert words in relation if words else not relation


def test_the_picture_is_of_the_failing_case(perceptron):
    """It is right on the first example, which a right answer's picture shows."""
    bug = """def design_boundary(u, v, inside):
    w = np.array([u[1] - v[1], v[0] - u[0]])
    return w, -w @ u"""
    result = perceptron(f"{REFERENCE}\n{bug}")["design_boundary"]
    (picture,) = result.pictures
    inside = arguments(result)[2]
    assert picture.plot.dots[1].points == (tuple(inside),)
    assert np.dot(picture.plot.lines[0], [*inside, 1]) < 0


def test_a_case_that_can_be_drawn_is_preferred(perceptron):
    bug = """right = train_perceptron
def train_perceptron(P, T, W, b, max_epochs):
    W, b, converged = right(P, T, W, b, max_epochs)
    return W, 2 * b, converged"""
    result = perceptron(f"{REFERENCE}\n{bug}")["train_perceptron"]
    assert "simpler" in result.evidence.title
    assert [one.title.endswith("(for this case)") for one in result.pictures] == [True]


def twice(module, x: "Unknown"):  # noqa: F821
    return module.f(np.abs(x))


@pytest.mark.parametrize(
    "value",
    [
        np.array([[0.1 + 0.2, np.nan], [1e-300, -np.inf]] * 4),
        np.array([1, 2], np.uint8),
        np.zeros((0, 3)),
        {"a": ({1, 2}, frozenset(), (None,)), "it's\n": b"\x00"},
    ],
)
def test_a_pasted_call_passes_the_very_values(value):
    names = {"f": lambda x, key: names.update(got=(x, key))}
    exec(Exercise("f", examples=[Case()]).pasted(Case(value, key=1.0)), names)
    np.testing.assert_equal(names["got"], (value, 1.0))
    assert getattr(names["got"][0], "dtype", None) == getattr(value, "dtype", None)


def test_a_table_is_pasted_only_if_it_comes_back_the_same():
    table = pd.DataFrame({"n": [1, 2], "kind": ["x", "y"], "f": [1.5, np.nan]}, index=["p", "q"])
    pasted = Exercise("f", examples=[Case()]).pasted
    names = {"f": lambda got: names.update(is_same=got.equals(table))}
    exec(pasted(Case(table)), names)
    assert names["is_same"]
    assert not pasted(Case(table.astype({"n": "int8"})))
    assert not pasted(Case(table[:0]))


def test_a_pasted_driver_runs_and_a_huge_case_has_no_call():
    code = Exercise("f", examples=[Case()], driver=twice).pasted(Case(-2))
    with pytest.raises(AttributeError, match="has no attribute 'f'"):
        exec(code, {"__name__": "os"})
    assert not Exercise("f", examples=[Case()]).pasted(Case(np.zeros(10_000)))


def test_every_edit_gives_only_what_the_calls_could():
    def draw(rng):
        n = rng.integers(3, 7, endpoint=True)
        picked = rng.choice(10, n, replace=False)
        weighted = rng.choice(["a", "b", "c"], 4, p=[0, 0.5, 0.5])
        return n, picked, weighted, rng.permutation(n), rng.uniform([1, -9], [2, -8]), rng.random()

    draw(first := Choices(1))
    edits = list(edits_of(tuple(first.made)))
    assert len(edits) > 20
    for edit in edits:
        n, picked, weighted, order, (a, b), share = draw(Choices(1, tuple(first.made), [edit]))
        assert 3 <= n == len(set(picked)) <= 7
        assert ("a" in weighted, sorted(order)) == (False, list(range(n)))
        assert (1 <= a < 2, -9 <= b < -8, 0 <= share < 1) == (True, True, True)
