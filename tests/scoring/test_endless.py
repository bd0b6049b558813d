"""How many limits are sat out for an endless function, and that the scores stay the same."""

import pytest
from support import SUMS_RIGHT, write

from grader.core.model.program import Program
from grader.core.reading.submission_files import SubmissionFiles
from grader.core.runner.session import Session
from grader.scoring.endless import ImpatientRunner

RIGHT = {
    "one": "return x + 1",
    "two": "return one(one(x))",
    "three": "return one(two(x))",
    "four": "return two(two(x))",
    "other": "return -x",
}
ENDLESS = "while True: pass"
LATE = "while x > 100: pass\n    return x + 1"


def program(**bodies):
    return "".join(f"def {name}(x):\n    {body}\n" for name, body in (RIGHT | bodies).items())


CHAIN = {
    "course.toml": 'seed = "a-secret-seed-for-tests"',
    "assignments/chain/statement.md": "# Chain\n",
    "reference/chain.py": program(),
    "assignments/chain/exercises.py": """
        from grader import Case, Exercise, Limits

        QUICK = Limits(cpu_seconds=0.05)
        one = Exercise("one", examples=[Case(1)], limits=QUICK)
        two = Exercise("two", examples=[Case(1)], builds_on=[one], limits=QUICK)
        three = Exercise("three", examples=[Case(1)], builds_on=[two], limits=QUICK)
        four = Exercise("four", examples=[Case(1)], builds_on=[two], limits=Limits(0.06))
        other = Exercise("other", examples=[Case(1)], limits=QUICK)
    """,
    "assignments/chain/hidden.py": """
        from grader import Case

        from . import exercises

        for name in ("one", "two", "three", "four", "other"):
            check = getattr(exercises, name)
            check.hidden(count=1)(lambda rng: Case(int(rng.integers(200, 900))))
    """,
}


@pytest.fixture(scope="module")
def chain(grading, tmp_path_factory):
    return grading(write(tmp_path_factory.mktemp("course"), CHAIN), "chain").engine


@pytest.fixture
def score(chain, monkeypatch):
    """It gives the points, and the number of limits that were sat out for them."""
    stops, ask = [], Session.ask

    def counting(*args):
        for observations, stopped in ask(*args):
            stops.append(stopped)
            yield observations, stopped

    def run(code):
        stops.clear()
        grade = chain.score(SubmissionFiles.of(Program.script("work.py", code))).grade
        return [one.points for one in grade.exercises], sum(stops)

    monkeypatch.setattr(Session, "ask", counting)
    return run


# Only the whole top level gives `other` its sign.
NEEDS_ALL = "def setup():\n    global SIGN\n    SIGN = -1\nsetup()\n"


@pytest.mark.parametrize(
    ("code", "points", "limits"),
    [
        (program(one=ENDLESS), [0, 1, 1, 1, 1], 1),
        (program(one=LATE), [0, 1, 1, 1, 1], 1),
        # A right helper is tried with the habits of the student's, and without.
        (program(one="return x", two=f"one(x)\n    {ENDLESS}"), [0, 0, 1, 1, 1], 3),
        (program(one=ENDLESS, other="return SIGN * x") + NEEDS_ALL, [0, 1, 1, 1, 1], 1),
        # A wrong caller is run as it is, too.
        (program(one=ENDLESS, four="return two(x)"), [0, 1, 1, 0, 1], 2),
        # `two` relies on its helper's fault and never meets the loop, so it passes as it is.
        (program(one=LATE[:-4], two="return x + 2 + one(0)"), [0, 1, 0, 1, 1], 2),
    ],
)
def test_few_limits_are_sat_out_for_the_same_points(score, monkeypatch, code, points, limits):
    found, waits = score(code)
    assert found == points
    assert 1 <= waits <= limits
    monkeypatch.setattr(ImpatientRunner, "_worth_asking", lambda self, job, waiting, run: waiting)
    assert score(code)[0] == points


def test_a_function_that_another_mode_changes_is_run_again(score):
    flag = "IS_STUCK = True\ndef free():\n    global IS_STUCK\n    IS_STUCK = False\nfree()\n"
    assert score(program(other="while IS_STUCK: pass\n    return -x") + flag)[0] == [1] * 5


def test_another_version_of_the_function_is_run_again(score):
    code = program() + f"raise SystemExit\ndef other(x):\n    {ENDLESS}\n"
    assert score(code)[0] == [1] * 5


def test_a_loop_that_is_stopped_between_its_lines_has_timed_out(chain):
    loop = "while x:\n        for y in (x, x):\n            if y < x:\n                x = y\n"
    files = SubmissionFiles.of(Program.script("work.py", program(other=loop)))
    assert {chain.score(files).grade.exercises[-1].outcome for _ in range(4)} == {"timeout"}


@pytest.fixture
def tried(monkeypatch):
    """The load modes."""
    modes, loaded = set(), ImpatientRunner.loaded
    monkeypatch.setattr(
        ImpatientRunner, "loaded", lambda *args: modes.add(args[1].mode.name) or loaded(*args)
    )
    return modes


@pytest.mark.parametrize(
    ("draw", "modes"),
    [
        ("np.random.default_rng(x).random()", {"NEEDED"}),
        ("np.random.rand()", {"NEEDED"}),
        ("random.random()", {"NEEDED"}),
        ("np.random.default_rng().random()", {"NEEDED", "WHOLE"}),
    ],
)
def test_a_seeded_function_needs_no_top_level(chain, tried, draw, modes):
    code = f"import random, numpy as np\n{program(other=f'return {draw}')}print(other(1))"
    chain.score(SubmissionFiles.of(Program.script("work.py", code)))
    assert tried == modes


@pytest.mark.parametrize(
    ("member", "modes"),
    [
        ("def __init__(self): self.size = 1", {"NEEDED"}),
        ("size: int = 1", {"NEEDED"}),
        ("size = []", {"NEEDED", "WHOLE"}),
        ("def __init__(self): type(self).size = 1", {"NEEDED", "WHOLE"}),
    ],
)
def test_a_class_without_state_needs_no_top_level(chain, tried, member, modes):
    own = f'class Box:\n    "A box."\n    {member}\n{program(other="return Box().size")}'
    chain.score(SubmissionFiles.of(Program.script("work.py", f"{own}print(other(1))")))
    assert tried == modes


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("size: int = 1", "fields(Box)[0].type('1')"),
        ("size: int = 1", "Box.__dataclass_fields__['size'].type('1')"),
        ("size: Size = 1", "typing.get_type_hints(Box)['size']('1')"),
        ("count: ClassVar[int] = 0\n    size: int", "Box(1).size"),
        ("count: typing.ClassVar[int] = 0\n    size: int", "Box(1).size"),
        ("size: int = 1", "inspect.signature(Box).parameters['size'].annotation('1')"),
        ("count: 'ClassVar[Box]' = None\n    size: int", "Box(1).size"),
        ("_: KW_ONLY\n    size: int", "Box(size=1).size"),
        ("size: InitVar[int]", "1 + len(asdict(Box(1)))"),
    ],
)
def test_a_dataclass_that_depends_on_its_annotations_is_right(sums, field, value):
    imports = "import inspect, typing\nfrom typing import ClassVar\n"
    imports += "from dataclasses import KW_ONLY, InitVar, asdict, dataclass, fields\nSize = int\n"
    own = f"{imports}@dataclass\nclass Box:\n    {field}\ndef negate(x):\n    return -x * ({value})"
    # A second definition of negate would by itself have every mode tried.
    others = SUMS_RIGHT.partition("def negate")[0]
    assert sums.losses(f"{others}{own}\nprint(negate(1))") == {}


@pytest.fixture(scope="module")
def signs(grading, tmp_path_factory):
    files = {
        "course.toml": "seed = 1",
        "assignments/a/statement.md": "# A",
        "reference/a.py": "def f(x):\n    return -x",
        "assignments/a/exercises.py": """
            from grader import *
            f = Exercise("f", points=3, examples=[Case(-1)], limits=Limits(0.05, disk_mb=1))
        """,
        "assignments/a/hidden.py": """
            from grader import Case
            from .exercises import f

            @f.hidden()
            def small(rng): return Case(rng.integers(1, 99))
            @f.hidden()
            def negative(rng): return Case(-rng.integers(2, 99))
            @f.hidden()
            def large(rng): return Case(rng.integers(100, 999))
        """,
    }
    return grading(write(tmp_path_factory.mktemp("course"), files), "a")


CRASH = "__import__('os')._exit(1)"
FULL_DISK = "for name in 'ab': open(name, 'wb').write(bytes(800_000))"


@pytest.mark.parametrize("ending", [ENDLESS, CRASH, FULL_DISK])
@pytest.mark.parametrize(("where", "points"), [("x < 0", 2), ("x > 0", 1), ("x", 0)])
def test_a_fatal_case_costs_only_its_group(signs, ending, where, points):
    result = signs(f"def f(x):\n    if {where}:\n        {ending}\n    return -x")["f"]
    assert result.points == points


@pytest.mark.parametrize(("step", "points"), [("f(n - 1)", 2), ("n - 1", 0)])
def test_a_group_of_base_cases_is_judged_with_those_after_it(grading, tmp_path, step, points):
    files = {
        "course.toml": "seed = 1",
        "assignments/a/statement.md": "# A",
        "reference/a.py": "def f(n):\n    return n if n < 3 else f(n - 1) + 1",
        "assignments/a/exercises.py": """
            from grader import *
            f = Exercise("f", points=3, examples=[Case(4)], form=Form(recursion=True))
        """,
        "assignments/a/hidden.py": """
            from grader import Case
            from .exercises import f

            @f.hidden()
            def base(rng): return [Case(1), Case(2)]
            @f.hidden()
            def small(rng): return Case(rng.integers(3, 20))
            @f.hidden()
            def large(rng): return Case(rng.integers(30, 60))
        """,
    }
    work = f"def f(n):\n    if n > 25: {CRASH}\n    return n if n < 3 else {step} + 1"
    assert grading(write(tmp_path, files), "a")(work)["f"].points == points
