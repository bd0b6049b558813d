"""A variable has one value: the one at its question's place."""

import json

import pandas as pd
import pytest
from made_notebooks import code, filled, index_of, saved, shown, text, without_ids
from support import write

from grader import Case, Refusal, Variable, release_handout
from grader.batch.versions import versions
from grader.classroom.downloads.work import read_work
from grader.core.model.grade import Internals
from grader.core.model.observation import Observation
from grader.core.model.program import Program
from grader.course.handout.files import starter_files
from grader.gradescope import container
from grader.gradescope.settings import AutograderOptions


def failures(grade):
    assert grade.status == "graded", grade.reason
    return {one.name: one.outcome for one in grade.exercises if one.outcome != "passed"}


def result(grade, name):
    return next(one for one in grade.exercises if one.name == name)


def below(cells, name, *more, skip=0):
    at = index_of(cells, name) + 1 + skip
    return [*cells[:at], *more, *cells[at:]]


def moved_to_the_end(cells, name):
    at = index_of(cells, name)
    return [*cells[: at - 1], *cells[at + 2 :], *cells[at - 1 : at + 2]]


HARMLESS = {
    "as it is": lambda cells: cells,
    "without ids": without_ids,
    "without text": lambda cells: [one for one in cells if one["cell_type"] == "code"],
    "a question moved": lambda cells: without_ids(moved_to_the_end(cells, "choice")),
    "spoilt below the check": lambda cells: below(
        below(cells, "total", code("total = 0"), skip=1), "frame", code("frame.pop('good')"), skip=1
    ),
    "set below the check": lambda cells: below(
        filled(cells, total="prices = frame.price"), "total", code("total = prices.sum()"), skip=1
    ),
    "mended between copies of the check": lambda cells: below(
        filled(cells, total="total = 0"),
        "total",
        cells[index_of(cells, "total") + 1],
        code("total = frame.price.sum()"),
    ),
    "above the starter's line": lambda cells: below(cells, "total", code("total = ...")),
    "from the last output": lambda cells: below(
        filled(cells, total="frame.price.sum()"), "total", code("total = _")
    ),
    "answered at the end": lambda cells: [
        *filled(cells, choice="choice = ..."),
        code("choice = 'Quarterly'"),
    ],
    "changed by a call": lambda cells: filled(
        cells, frame="def tidy(f):\n    f.dropna(inplace=True)\nframe = raw.copy()\ntidy(frame)"
    ),
    "changed in place later": lambda cells: [
        *cells,
        code("frame.drop(columns='good', inplace=True)"),
    ],
    "cluttered": lambda cells: below(
        cells,
        "frame",
        code("!pip install nothing\n%matplotlib inline"),
        code("frame.nothing()"),
        code("print(frame"),
        code("input()\nexit()"),
        code("while True: pass"),
        code("import os; os.abort()"),
    ),
    **{
        f"with the path {path}": lambda cells, path=path: [
            one | {"source": one["source"].replace("'data/sales.csv'", path)} for one in cells
        ]
        for path in ("'/content/drive/My Drive/sales.csv'", r"r'C:\hw\sales.csv'", "'sales.csv'")
    },
    "with a path in pieces": lambda cells: filled(
        cells, total="total = pd.read_csv('data' + '/sales.csv').price.sum()"
    ),
    "with a file of its own of the data's name": lambda cells: filled(
        cells,
        total="frame[['price']].to_csv('sales.csv')\n"
        "total = pd.read_csv('sales.csv', index_col=0).to_numpy().sum()",
    ),
    "run in another order": lambda cells: [
        one | {"execution_count": 99 - at} if one["cell_type"] == "code" else one
        for at, one in enumerate(cells)
    ],
}


@pytest.mark.parametrize("change", HARMLESS)
def test_right_work_gets_full_marks(grade, right, change):
    graded = grade(HARMLESS[change](right))
    assert (failures(graded), graded.score) == ({}, 6)


@pytest.mark.parametrize(
    ("options", "expected", "got", "is_right"),
    [
        ({}, "B", "b ", True),
        ({}, "B", "c", False),
        ({"exact": True}, "B", "b", False),
        ({"any_order": True}, ["a", "c"], ["C", "A"], True),
        ({}, "Oslo", "oslo", False),
        ({}, ["Lima", "Oslo"], pd.Series(["Lima", "Oslo"], [7, 3]), True),
    ],
)
def test_harmless_forms_of_a_value(options, expected, got, is_right):
    fault = Variable("x", **options).fault_in(Case(), Observation(expected), Observation(got))
    assert (fault is None) == is_right


def test_a_long_expression_is_called_by_its_questions_name():
    check = Variable("top", of="(sorted(counts), list(counts), len(counts), max(counts))")
    reasons = (check.fault_in(Case(), Observation(1), Observation(got)).reason for got in (2, "a"))
    assert all(one.startswith("The checked part of top ") for one in reasons)


def test_the_starter_gets_nothing(grade, blank):
    graded = grade(blank)
    assert graded.score == 0
    assert failures(graded)["frame"] == failures(graded)["choice"] == "untouched"


def test_a_script_is_read_at_the_same_places(grade, right, handout):
    script = (handout / "sales.py").read_text()
    for name, stub in {
        "frame": "frame = ...",
        "total": "total = ...",
        "choice": "choice = ...",
    }.items():
        script = script.replace(stub, right[index_of(right, name)]["source"])
    script = script.replace("raise NotImplementedError()", "return price * 1.25")
    script = script.replace("\n...\n", "\nframe['gross'] = frame.price * 1.25\n", 1)
    assert failures(grade(script)) == {}


def test_a_retyped_script_is_read_before_the_next_answer(grade, right):
    script = "\n".join(one["source"] for one in right if one["cell_type"] == "code")
    script = script.replace("check(", "str(")
    assert failures(grade(script)) == {}
    unsure = grade(
        script.replace("raw.dropna().copy()", "raw.copy()\ntotal = 0\nframe = raw.dropna()")
    )
    assert "may have been read at the wrong place" in unsure.doubts[0].cause


def test_a_failing_cell_costs_only_what_needs_it(grade, right):
    graded = grade(filled(right, total="total = frame['cost'].sum()"))
    assert failures(graded) == {"total": "exception"}
    assert "KeyError" in result(graded, "total").reason
    assert result(graded, "total").location.cell == index_of(right, "total") + 1


def test_an_endless_loop_that_many_answers_call_leaves_time_for_the_others(grade, right):
    endless = "def endless():\n    while True: pass\n" + "frame['gross'] = endless()\n" * 3
    work = filled(right, gross=endless, choice="choice = 'Quarterly' * bool(sum(range(10**6)))")
    assert failures(grade(work)) == {"gross": "timeout"}


def test_cells_that_were_run_in_another_order_may_supply_a_value(grade, right):
    work = filled(right, choice=code("choice = word", count=9))
    work = [
        one | {"execution_count": 1} if one.get("execution_count", 0) is None else one
        for one in work
    ]
    assert failures(grade([*work, code("word = 'Quarterly'", count=8)])) == {}


GUESSES = {
    "later": lambda cells, a, b: [*filled(cells, choice=f"choice = {a}"), code(f"choice = {b}")],
    "by the load mode": lambda cells, a, b: filled(
        cells, choice=f"choice = {a} if __name__ == '__main__' else {b}", taxed="def taxed(x): 1/0"
    ),
    "by an error": lambda cells, a, b: filled(
        cells, choice=f"choice = {b}\n1 / 0\nchoice = {a}", total="total = nothing"
    ),
    "by the execution counts": lambda cells, a, b: below(
        filled(cells, choice=code(f"choice = {b}", count=9), total="total = nothing"),
        "choice",
        code(f"choice = {a}", count=8),
    ),
}


@pytest.mark.parametrize("way", GUESSES)
def test_a_second_value_is_no_second_guess(grade, right, way):
    earned = [
        result(grade(GUESSES[way](right, *pair)), "choice").points
        for pair in (("'Quarterly'", "'Yearly'"), ("'Yearly'", "'Quarterly'"))
    ]
    assert earned == [1, 0]


def test_a_second_file_is_no_second_guess(grade, right):
    wrong = filled(right, choice="choice = 'Yearly'")
    both = [grade(sales=right, other=wrong), grade(sales=wrong, other=right)]
    assert [one.score for one in both] == [6, 5]
    for graded in both:
        (doubt,) = graded.doubts
        assert ("different values for choice" in doubt.cause, doubt.points) == (True, 1)


def test_an_untouched_starter_beside_the_work_raises_no_doubt(grade, right, handout):
    graded = grade(sales=(handout / "sales.py").read_text(), mine=right)
    assert (graded.score, graded.doubts) == (6, ())


def test_a_typed_in_number_earns_nothing(grade, right):
    typed = result(grade(filled(right, total="total = 1234.56")), "total")
    assert (typed.points, typed.groups, "not for other data" in typed.reason) == (0, (), True)


@pytest.mark.parametrize(
    "leak",
    ["total = frame.good[0]", "raise ValueError(frame.good[0])", "__import__(frame.good[0])"],
)
def test_nothing_of_a_variant_comes_back(grade, right, leak):
    graded = grade(
        filled(right, total=f"total = 1234.56\nif len(raw) == 1:\n    del total\n    {leak}")
    )
    assert failures(graded) == {"total": "wrong"}
    assert "HIDDENGOOD" not in repr((graded.exercises, graded.notes, graded.doubts))


def test_feedback_tells_no_more_than_the_author_allows(grade, right):
    work = filled(
        right,
        frame="frame = raw.dropna().head(2)",
        total="total = 2 * raw.price.sum()",
        choice="choice = ['Yearly']",
    )
    graded = grade(work)
    assert [result(graded, name).reason for name in ("frame", "total", "gross", "choice")] == [
        "frame is not right.",
        "total is not right.",
        "frame['gross'] should be a Series of length 3, but it is a Series of length 2.",
        "choice should be text, but it is a list of length 1.",
    ]
    shown = repr([vars(one) | {"internals": Internals()} for one in graded.exercises])
    assert not any(secret in shown for secret in ("1234.5", "desk", "Quarterly", "times"))
    assert "should be 1234.56" in result(graded, "total").internals.cause


def test_gradescope_shows_at_once_only_whether_the_form_fits(engine, right, tmp_path):
    work = filled(right, gross="frame['gross'] = frame.price", choice="choice = 3")
    write(tmp_path, {"sales.ipynb": saved(work).encode()})
    tests = container._grade(engine, tmp_path, AutograderOptions("sales"))["tests"]
    shown = {one["name"]: one["status"] for one in tests if one["visibility"] == "visible"}
    assert [name for name in shown if shown[name] == "failed"] == ["choice: public examples"]


def test_a_known_mistake_gets_its_hint(grade, right):
    counted = result(grade(filled(right, total="total = frame.price.count()")), "total")
    assert counted.hint == "That is the number of goods."


def test_written_answers_that_differ_go_before_a_person(grade, right):
    graded = grade(sales=right, other=below(right, "why", text("And a second thought.")))
    assert [(one.until_marked, one.points) for one in graded.doubts] == [("why", 3)]
    assert {part.place.split(",")[0] for part in graded.answers[0].parts} == {
        "sales.ipynb",
        "other.ipynb",
    }


@pytest.mark.parametrize(
    ("answer", "more", "skip", "count", "doubts"),
    [
        ("total = 0", "total = frame.price.sum()", 1, 9, 1),
        ("total = 0", "for price in frame.price:\n    total += price", 1, 9, 1),
        ("total = 0", "total.__round__(ndigits=2)", 1, 9, 0),
        ("total = frame.price.sum()", "total = len(frame)", 0, None, 1),
        ("total = frame.price.sum()", "total = len(frame)", 0, 9, 0),
    ],
)
def test_a_wrong_value_with_a_rival_goes_before_a_person(
    grade, right, answer, more, skip, count, doubts
):
    work = filled(right, total=code(answer, count=8))
    graded = grade(below(work, "total", code(more, count=count), skip=skip))
    assert failures(graded) == {"total": "wrong"}
    assert ["Several cells" in one.cause for one in graded.doubts] == [True] * doubts


@pytest.mark.parametrize(("rows", "at_stake"), [("raw.dropna().iloc[:, ::-1]", [1]), ("raw", [])])
def test_a_frame_with_a_column_of_the_students_own_goes_before_a_person(
    grade, right, rows, at_stake
):
    graded = grade(filled(right, frame=f"frame = {rows}.copy()\nframe['dear'] = frame.price > 9"))
    assert failures(graded)["frame"] == "wrong"
    assert [one.points for one in graded.doubts] == at_stake


def test_a_wrong_function_is_paid_for_once(grade, right):
    work = filled(right, taxed="def taxed(price):\n    return price * 1.2")
    graded = grade(filled(work, gross="frame['gross'] = [taxed(one) for one in frame.price]"))
    assert failures(graded) == {"taxed": "wrong"}
    assert "Follow-through" in result(graded, "gross").notes[0]
    assert set(failures(grade(filled(work, gross="frame['gross'] = taxed(frame.price) + 1")))) == {
        "taxed",
        "gross",
    }


@pytest.mark.parametrize(("ending", "failed"), [(b"", {}), (b"\n", {"total": "wrong"})])
def test_own_data_follows_a_variant_or_raises_a_doubt(grade, right, shop, ending, failed):
    data = next(shop.glob("assignments/sales/data/*.csv")).read_bytes() + ending
    work = filled(right, total="total = pd.read_csv('mine (1).csv').dropna().price.sum()")
    graded = grade(work, beside={"mine (1).csv": data})
    assert failures(graded) == failed
    assert ["its own mine (1).csv" in one.cause for one in graded.doubts] == [True] * len(failed)


@pytest.mark.parametrize(
    ("cell", "beside", "state"),
    [
        ("# Look at it.\nframe.head(n=3)", {"README.md": b"Run check.py."}, "blank"),
        ("# Q5: prices rose since demand did", {}, "not_found"),
        ("why = 'Prices rose, since demand did.'", {}, "not_found"),
        ("", {"timestamp.txt": b"2020-02-02 14:58:23"}, "blank"),
        ("", {"answers.md": b"Demand."}, "not_found"),
        ("", {"report.pdf": b"%PDF-"}, "not_found"),
    ],
)
def test_an_answer_that_may_be_elsewhere_is_not_blank(grade, right, blank, cell, beside, state):
    work = filled(right, why=blank[index_of(blank, "why")]["source"])
    graded = grade([*work, code(cell)], beside=beside)
    assert (graded.answers[0].state, bool(graded.doubts)) == (state, state != "blank")


def test_answers_differ_by_their_linked_pictures_and_rich_outputs(grade, right):
    def digests(mark):
        plot = code("figure.show()", shown({"text/html": mark, "text/plain": "<HTML object>"}))
        work = filled(right, why="![](my%20sum.png)", plot=plot)
        graded = grade(work, beside={"my sum.png": b"\x89PNG" + mark.encode()})
        return set(versions(graded, Program.script("hw.py", "")))

    assert digests("a") == digests("a")
    assert not digests("a") & digests("b")


def test_an_answer_has_its_markdown_output_and_the_document_that_it_points_to(grade, right):
    plot = code("Markdown(why)", shown({"text/markdown": "It *rose*.", "text/plain": "<Markdown>"}))
    work = filled(right, why="See the attached file.", plot=plot)
    why, plot = grade(work, beside={"mine.pdf": b"%PDF-"}).answers[:2]
    assert why.parts[-1].place == "mine.pdf"
    assert [one.content for part in plot.parts for one in part.outputs] == ["It *rose*."]


def test_a_given_cell_below_the_check_changes_neither_value(grading, tmp_path):
    cells = [
        text("Set `order` to the numbers from one to three."),
        code("order = [1, 2, 3]  # SOLUTION"),
        code("order.__imul__(2)"),
    ]
    files = {
        "course.toml": "seed = 1",
        "reference/a.ipynb": saved(cells).encode(),
        "assignments/a/exercises.py": "from grader import Variable\norder = Variable('order')",
    }
    a = grading(write(tmp_path, files), "a")
    starter = a.engine.key.assignment.notebook
    texts = [one.text.replace("...", "[1, 2, 3]") for one in starter.cells if one.is_code]
    assert a.failures(texts) == a.failures(starter.script.replace("...", "[1, 2, 3]")) == {}


def test_a_skipped_question_does_not_take_the_next_ones_answer(grading, tmp_path):
    cells = [
        text("Set `size` to two by adding."),
        code("### BEGIN SOLUTION added\nsize = 1 + 1\n### END SOLUTION"),
        text("Now do it by halving."),
        code("### BEGIN SOLUTION halved\nsize = 4 // 2\n### END SOLUTION"),
    ]
    files = {
        "course.toml": "seed = 1",
        "reference/a.ipynb": saved(cells).encode(),
        "assignments/a/exercises.py": """
            from grader import Variable

            BOTH = [Variable(name, of="size") for name in ("added", "halved")]
        """,
    }
    a = grading(write(tmp_path, files), "a")
    script = a.engine.key.assignment.notebook.script
    assert a.failures(script.replace("...", "2")) == {}
    assert a.failures("2".join(script.rsplit("...", 1))) == {"added": "untouched"}

    # A copy of the second answer's cell keeps its id, and holds the first answer.
    cells = json.loads(starter_files(a.engine.key.assignment)["a.ipynb"])["cells"]
    cells = filled(cells, halved="size = 4 // 2")
    copy = cells[index_of(cells, "halved")] | {"source": "size = 1 + 1"}
    cells.insert(index_of(cells, "added") + 1, copy)
    work = write(tmp_path / "work", {"a.ipynb": saved(cells).encode()})
    assert failures(a.engine.grade(read_work(work, a.engine.key.outline))) == {}


def test_a_run_with_the_real_plots_keeps_a_variables_follow_through(grading, tmp_path):
    right = """
import matplotlib.pyplot as plt
def double(x):
    return 2 * x
def bars(x):
    return len(plt.hist([1], bins=x)[0])
size = double(10)
"""
    files = {
        "course.toml": 'seed = 1\npackages = ["matplotlib"]',
        "reference/a.py": right,
        "assignments/a/statement.md": "# A",
        "assignments/a/exercises.py": """
            from grader import Case, Exercise, Variable

            double, bars = (Exercise(name, examples=[Case(1)]) for name in ("double", "bars"))
            size = Variable("size", builds_on=[double])
        """,
    }
    losses = grading(write(tmp_path, files), "a").losses(right.replace("2 *", "3 *"))
    assert losses == {"double": "wrong"}


def columns(tmp_path, *solutions):
    cells = [one for line in solutions for one in (text("Next."), code(f"{line} # SOLUTION"))]
    files = {
        "course.toml": "seed = 1",
        "reference/a.ipynb": saved([code("table, unit = {}, 1"), *cells]).encode(),
        "assignments/a/exercises.py": """
            from grader import Variable

            BOTH = [Variable(f"q_{key}", of=f"table['{key}'] * unit") for key in "ab"]
        """,
    }
    return write(tmp_path, files)


def test_a_column_is_read_at_the_solution_that_makes_it(grading, tmp_path):
    a = grading(columns(tmp_path, "table['a'] = 1", 'table["b"] = 2'), "a")
    script = a.engine.key.assignment.notebook.script
    assert a.failures(script.replace("...", "table['b'] = 1", 1).replace("...", "2")) == {}


@pytest.mark.parametrize("again", ["3", "table['b'] + 1"])
def test_an_expression_that_several_solutions_set_needs_a_name(tmp_path, again):
    course = columns(tmp_path, "table['a'] = 1", "table['b'] = 2", f"table['b'] = {again}")
    with pytest.raises(Refusal, match="which of the solutions in cells 5, 7 answers q_b"):
        release_handout("a", tmp_path / "out", course=course)


def test_an_untouched_answer_is_not_blamed_on_a_later_cell(grading, tmp_path):
    cells = [code("rates = [5]"), code("at = 0 # SOLUTION"), text("Now."), code("rates[at] += 1")]
    files = {
        "course.toml": "seed = 1",
        "reference/a.ipynb": saved(cells).encode(),
        "assignments/a/exercises.py": "from grader import *\nat = Variable('at', of='rates[at]')",
    }
    a = grading(write(tmp_path, files), "a")
    result = a(a.engine.key.assignment.notebook.script)["at"]
    assert (result.reason, result.location.code) == (
        "at is still the starter's three dots.",
        "at = ...",
    )


@pytest.mark.parametrize(
    ("slow", "at_stake", "words"),
    [
        ("for _ in range(10**10): pass", [2], "the top level's 1.5 s"),
        ("for _ in range(10**10 * (len(raw) == 1)): pass", [2], "not for other data"),
        ("n = 0\n    while n < 10**10: n += 1", [2], "the top level's 1.5 s"),
        ("while True: pass", [], "never ends"),
    ],
)
def test_a_value_that_may_only_be_slow_goes_before_a_person(grade, right, slow, at_stake, words):
    answer = f"def summed():\n    {slow}\n    return frame.price.sum()\ntotal = summed()"
    graded = grade(filled(right, total=answer))
    assert ([*failures(graded)], [one.points for one in graded.doubts]) == (["total"], at_stake)
    assert words in result(graded, "total").reason


def test_a_sum_that_a_variant_cuts_short_goes_before_a_person(grade, right):
    slow = "for _ in range(10**10 * (len(raw) == 1)): pass"
    answer = f"total = 0\nfor price in frame.price:\n    {slow}\n    total += price"
    graded = grade(filled(right, total=answer))
    assert ([*failures(graded)], [one.points for one in graded.doubts]) == (["total"], [2])


def _slow_tidying(seconds):
    return (
        "import time\ndef tidy(f):\n    start = time.process_time()\n"
        f"    while time.process_time() - start < {seconds}: sum(range(1000))\n"
        "    f.dropna(inplace=True)\nframe = raw.copy()\ntidy(frame)"
    )


def test_a_call_that_changes_a_value_may_take_longer_than_a_case(grade, right):
    graded = grade(filled(right, frame=_slow_tidying(0.6)))
    assert (failures(graded), graded.doubts) == ({}, ())


def test_a_value_that_a_call_left_half_made_goes_before_a_person(grade, right):
    graded = grade(filled(right, frame=_slow_tidying(99)))
    assert [*failures(graded)] == ["frame", "total", "gross"]
    assert [one.points for one in graded.doubts] == [4]
    assert "the top level's 1.5 s" in result(graded, "frame").reason


def test_a_reference_that_is_cut_short_is_refused(tmp_path):
    files = {
        "course.toml": "seed = 1",
        "reference/a.py": "def fill(xs):\n    for n in range(10**10): xs[0] = n\n"
        "xs = [0]\nfill(xs)",
        "assignments/a/statement.md": "# A",
        "assignments/a/exercises.py": "from grader import *\n"
        "xs = Variable('xs', limits=Limits(0.05, variables_seconds=0.25))",
    }
    with pytest.raises(Refusal, match=r"too slow \(a.py, line 2\).*variables_seconds"):
        release_handout("a", tmp_path / "out", course=write(tmp_path / "course", files))


def test_a_column_of_three_dots_is_called_so(grade, right):
    graded = grade(filled(right, gross="frame['gross'] = ..."))
    assert failures(graded) == {"gross": "untouched"}
    assert "still holds the starter's three dots" in result(graded, "gross").reason
