"""Solutions are cut at the markers of nbgrader and otter."""

from textwrap import dedent

import pytest
from made_notebooks import code, raw, saved, text

from grader.core.checks.written import Written
from grader.core.errors import CourseError
from grader.core.model.program import Cell, Program, Source
from grader.core.reading.answers import written_answers
from grader.core.reading.places import with_readings
from grader.course.notebook.markers import cut_code
from grader.course.notebook.starter import Asked, from_notebook

CUTS = {
    "def f(x):\n    ### BEGIN SOLUTION\n    return SECRET\n    ### END SOLUTION": (
        "def f(x):\n    # YOUR CODE HERE\n    raise NotImplementedError()"
    ),
    "def f(x):\n### BEGIN SOLUTION\n    return SECRET\n### END SOLUTION": (
        "def f(x):\n    # YOUR CODE HERE\n    raise NotImplementedError()"
    ),
    '### BEGIN SOLUTION\ndef f(x):\n    "Words."\n    return SECRET\n### END SOLUTION': (
        'def f(x):\n    """Words."""\n    # YOUR CODE HERE\n    raise NotImplementedError()'
    ),
    "def f(x):\n    return SECRET": (
        "def f(x):\n    # YOUR CODE HERE\n    raise NotImplementedError()"
    ),
    "# begin solution\nstep = SECRET\ntotal = step\n# end solution\ntotal": (
        "# YOUR CODE HERE\ntotal = ...\ntotal"
    ),
    "# BEGIN SOLUTION\ntotal = total + SECRET\n# END SOLUTION": "# YOUR CODE HERE\n...",
    "total = SECRET # SOLUTION\nprint(total)": "total = ...\nprint(total)",
    "total = sum(  # SOLUTION\n    SECRET\n)": "total = ...",
    "total = sum(\n    SECRET\n)  #SOLUTION": "total = ...",
    "draw(\n    x=1,\n    y=SECRET,  # SOLUTION\n)": "draw(\n    x=1,\n    y= ...,\n)",
    "a = 1\nb = SECRET # SOLUTION NO PROMPT": "a = 1",
    "if SECRET:  # SOLUTION\n    a = 1": "if ...:\n    a = 1",
    "assert SECRET == 3 # SOLUTION": "...",
    "%%time\ntotal = SECRET # SOLUTION": "%%time\ntotal = ...",
    "seed(3) # SEED": "seed(3)",
    "a = 1\n### BEGIN HIDDEN TESTS\nassert SECRET\n### END HIDDEN TESTS": "a = 1",
    "a = 1\n### HASHED AUTOTEST SECRET": "a = 1",
    "# BEGIN SOLUTION NO PROMPT\ntotal = SECRET\n# END SOLUTION\n"
    '""" # BEGIN PROMPT\ntotal = sum(...)\n"""; # END PROMPT': ("total = sum(...)"),
    "a = SECRET # SOLUTION\n# START OF YOUR CODE\nb = SECRET\n# END OF YOUR CODE": (
        "a = ...\n# YOUR CODE HERE\n..."
    ),
    "### START CODE HERE ###\na = SECRET # SOLUTION\n### END CODE HERE ###": (
        "### START CODE HERE ###\na = ...\n### END CODE HERE ###"
    ),
    "# START CODE HERE\na = SECRET # SOLUTION": "# START CODE HERE\na = ...",
    "a = 1  # Solution of the first equation": "a = 1  # Solution of the first equation",
}


@pytest.mark.parametrize("source", CUTS)
def test_code_is_cut(source):
    assert cut_code(source, {"f", "total"}).starter == CUTS[source]


@pytest.fixture
def cut(tmp_path):
    def cut(cells, variables=(), written=(), of=""):
        (file := tmp_path / "hw.ipynb").write_text(saved(cells))
        expressions = {name: of or name for name in variables}
        asked = Asked([], expressions, [Written(one) for one in written])
        return from_notebook(file, asked)

    return cut


def test_otters_blocks(cut):
    starter = cut(
        [
            raw("# ASSIGNMENT CONFIG\nseed: SECRET"),
            raw("# BEGIN QUESTION\nname: q1"),
            text("Add them."),
            raw("# BEGIN SOLUTION"),
            code("total = SECRET # SOLUTION"),
            raw("# END SOLUTION"),
            text("```otter\n# BEGIN TESTS\n```"),
            code("total == SECRET"),
            text("```otter\n# END TESTS\n```"),
            raw("# END QUESTION"),
            raw("# BEGIN QUESTION\nname: why\nmanual: true"),
            text("Why?"),
            raw("# BEGIN SOLUTION"),
            text("SECRET one"),
            text("SECRET two"),
            raw("# END SOLUTION"),
            raw("# END QUESTION"),
            code("# HIDDEN\nSECRET"),
        ],
        ["total"],
        ["why"],
    )
    assert "SECRET" not in starter.script
    (why,) = starter.questions.written
    assert (why.prompt, why.model[0].text) == ("Why?", "SECRET one\n\nSECRET two")


def test_otters_words_about_its_last_cells_go_with_them(cut):
    cells = [
        text("Why is that so, do you think?"),
        text("**SOLUTION:** SECRET"),
        text("<!-- END QUESTION -->\n\n---\n\nTo double-check your work, the cell below reruns."),
        code("grader.check_all()"),
        text("## Submission\n\nMake sure you have run all cells. The cell below makes a zip."),
        code("grader.export()"),
        text("Well done, and see you next week."),
        code("grader.export()"),
    ]
    starter = cut(cells, written=["why"])
    assert "cell below" not in starter.script and "Well done" in starter.script
    cells[1] = text("_Type your answer here, replacing this text._")
    in_otters = [Cell(one["source"], n, one["cell_type"]) for n, one in enumerate(cells, 1)]
    in_ours = [Cell(one.text, n, one.kind) for n, one in enumerate(starter.cells, 1)]
    for work in (in_otters, in_ours):
        (answer,) = written_answers(Source("hw.ipynb", tuple(work)), starter.questions)
        assert answer.state == "blank"


@pytest.mark.parametrize("model", ["SECRET", ""])
def test_each_label_of_a_written_answer_is_kept(cut, model):
    label = "$\\color{red}{\\textbf Your Reasons:}$"
    starter = cut([text(f"Is it so?\n\nYour answer:\n{model}\n{label}\n{model}")], written=["why"])
    assert label in starter.script and "SECRET" not in starter.script
    assert bool(starter.questions.written[0].model) == bool(model)
    for work in (starter.script, starter.script.replace(label, f"{label} It must be.")):
        (answer,) = written_answers(Source.script("hw.py", work), starter.questions)
        assert answer.state == ("blank" if work == starter.script else "answered")


def test_nbgraders_roles(cut):
    def role(name, **flags):
        return {"nbgrader": {"grade_id": name, **flags}}

    starter = cut(
        [
            code("total = SECRET", **role("sum", solution=True)),
            text("SECRET", **role("part-b", solution=True, grade=True)),
            text("Prove it.\nBEGIN MARK SCHEME\nSECRET\nEND MARK SCHEME", **role("a", task=True)),
        ],
        ["total"],
        ["a", "part_b"],
    )
    assert "SECRET" not in starter.script
    task, part = starter.questions.written
    assert (task.prompt, part.model[0].text) == ("Prove it.", "SECRET")


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ([code("### BEGIN SOLUTION\ntotal = 1")], "cell 1, line 1: this SOLUTION never ends"),
        ([code("total = 1\n### END SOLUTION")], "cell 1, line 2: this ends a SOLUTION"),
        ([raw("# BEGIN TESTS"), code("total = 1 # SOLUTION")], "cell 1: this TESTS never ends"),
        ([code("a = 1 # SOLUTION")], "no cell sets total"),
    ],
)
def test_an_authors_slip_is_named(cut, cells, message):
    with pytest.raises(CourseError, match=dedent(message)):
        cut(cells, ["total"])


@pytest.mark.parametrize(
    ("cells", "of", "where"),
    [
        (["a = 1 # SOLUTION", "x = 1"], "x", "2, line 1"),
        (["a = [1] # SOLUTION", "b = sorted(a)", "# Choose.\nx = b[0]"], "x", "3, line 2"),
        (["# BEGIN SOLUTION\na = 1\n# END SOLUTION\nx = a + 1"], "x", "1, line 4"),
        (["%%time\na = 1 # SOLUTION\nx = a"], "x", "1, line 3"),
        (["x = [1] # SOLUTION\nx = max(x)"], "x", "1, line 2"),
        (["for k in (1, 2):\n    a = k # SOLUTION\n    if a:\n        x = k"], "x", "1, line 4"),
        (["x = 5\ntry_out(x) # SOLUTION\nx.plot() # SOLUTION"], "x", "1, line 1"),
        (["t = read() # SOLUTION\nt['a'] = 1\nt['b'] = 2 # SOLUTION"], "t['a']", "1, line 2"),
        (["t = read() # SOLUTION", "t['a'] = 1"], "t['a']", "2, line 1"),
        (["t['b'] = 2 # SOLUTION\nt.loc[:, 'a'] = 1"], "t[['a', 'b']]", "1, line 2"),
        (["t['b'] = 2 # SOLUTION\nt = t.assign(a=1)"], "t.a", "1, line 2"),
        (["p = 1 # SOLUTION\nq = 2"], "(p, q)", "1, line 2"),
    ],
)
def test_the_line_that_sets_a_variable_is_given_only_on_purpose(cut, cells, of, where):
    with pytest.raises(CourseError, match=f"cell {where}: students would be given"):
        cut([*map(code, cells)], ["x"], of=of)
    number, line = (int(one) - 1 for one in where.split(", line "))
    lines = cells[number].split("\n")
    lines[line] += "  # given"
    meant = [*cells[:number], "\n".join(lines), *cells[number + 1 :]]
    assert lines[line] in cut([*map(code, meant)], ["x"], of=of).script


@pytest.mark.parametrize(
    "source",
    [
        "x = None\nx = SECRET # SOLUTION",
        "x = []\nfor k in (1, 2):\n    x.append(SECRET) # SOLUTION",
        "x = {}\n# BEGIN SOLUTION\nfor k in (1, 2):\n    x[k] = SECRET\n# END SOLUTION",
        "x = SECRET() # SOLUTION\nx.fit(1)\ntrain(x)",
        "x = f(\n    1,\n    SECRET,  # SOLUTION\n)",
    ],
)
def test_given_code_may_prepare_a_variable_and_use_it(cut, source):
    assert "SECRET" not in cut([code(source)], ["x"]).script


@pytest.mark.parametrize(
    "cells",
    [
        ["t = read()", "t['a'] = 0\nt.loc[t.b > 0, 'a'] = SECRET # SOLUTION"],
        ["t = read().fillna(SECRET) # SOLUTION", "t['a'] = t['a'] * 2"],
    ],
)
def test_given_code_may_prepare_a_column_and_change_it_later(cut, cells):
    assert "SECRET" not in cut([*map(code, cells)], ["x"], of="t['a']").script


@pytest.mark.parametrize(
    ("later", "is_reused"),
    [
        ("print(xs)", False),
        ("xs.count(1)", False),
        ("xs.sort()", True),
        ("tidy(xs)", True),
        ("xs.drop(\n    inplace=True\n)", True),
    ],
)
def test_a_variable_is_read_before_given_code_changes_it(cut, later, is_reused):
    starter = cut([code("xs = [2, 1] # SOLUTION"), code(later)], ["xs"])
    (reading,) = with_readings(Program(starter.solved("hw.ipynb")), starter.questions).readings
    assert (reading.stops[0], starter.questions.variables[0].is_reused) == ((2, 0), is_reused)


def test_a_written_answer_that_could_be_in_several_cells_must_be_named(cut):
    cells = [text("**SOLUTION:** One."), text("Next."), text("**SOLUTION:** Two.")]
    with pytest.raises(CourseError, match="which of the solutions in cells 1, 3 answers why"):
        cut(cells, written=["why"])
    cells[2] = text("### BEGIN SOLUTION why\nTwo.\n### END SOLUTION")
    assert cut(cells, written=["why"]).questions.written[0].model[0].text == "Two."


@pytest.mark.parametrize("label", ["**Answer:**", "## Answer:", "Model answer: "])
def test_an_unmarked_model_answer_is_not_handed_out(cut, label):
    with pytest.raises(CourseError, match="cell 2: students would be given this answer"):
        cut([text("Why?"), text(f"{label} SECRET")], written=["why"])


@pytest.mark.parametrize("words", ["", "NO PROMPT"])
def test_the_authors_helper_is_no_place_for_a_written_answer(cut, words):
    helper = code(f"### BEGIN SOLUTION {words}\ndef two():\n    return 2\n### END SOLUTION")
    cells = [helper, code("x = two()  # SOLUTION"), text("Why?"), text("**Answer:** SECRET")]
    with pytest.raises(CourseError, match="cell 4: students would be given this answer"):
        cut(cells, ["x"], written=["why"])


@pytest.mark.parametrize("prompt", ["Train one.", "Set `model`."])
def test_a_variable_that_several_solutions_set_anew_must_be_named(cut, prompt):
    first = [text(prompt), code("model = 1 # SOLUTION"), text(prompt)]
    with pytest.raises(CourseError, match="which of the solutions in cells 2, 4 answers model"):
        cut([*first, code("model = 2 # SOLUTION")], ["model"])
    with pytest.raises(CourseError, match="which of the solutions in cells 2, 4 answers model"):
        cut([*first, code("model, loss = 2, 0 # SOLUTION")], ["model"])
    going_on = cut([*first, code("model = model + 1 # SOLUTION")], ["model"])
    assert [cell.number for cell in going_on.cells if cell.id == "answer-model"] == [2]
