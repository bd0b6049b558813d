"""A written answer is found again, whatever happened to the cells around it."""

import pytest
from made_notebooks import PNG, code, filled, index_of, saved, shown, text, without_ids

from grader.core.checks.written import Written
from grader.core.reading.answers import written_answers
from grader.core.reading.files import File
from grader.core.reading.sources import read_source
from grader.course.notebook.starter import Asked, from_notebook

AUTHORS = [
    text("# Tides\n\nWe look at one week of tides in the harbour."),
    code("# In metres.\n\nheights = [1, 3, 2]\n\n# That is one day."),
    text("## Question 1\n\nWhy does the tide come twice a day?"),
    text("### BEGIN SOLUTION\nTwo bulges.\n### END SOLUTION"),
    text("## Question 2\n\nHow would you measure it more exactly than this?"),
    text("### BEGIN SOLUTION\nWith radar.\n### END SOLUTION"),
    text("## Question 3\n\nDraw the heights against the time of day."),
    code("### BEGIN SOLUTION\nplot(heights)\n### END SOLUTION"),
    text("That is all. Save the notebook and hand it in."),
    code("!ls"),
]
WANTED = {"why": "Because of the moon.", "how": "With a longer stick.", "plot": "draw(heights)"}


@pytest.fixture(scope="module")
def starter(tmp_path_factory):
    file = tmp_path_factory.mktemp("reference") / "tides.ipynb"
    file.write_text(saved(AUTHORS))
    return from_notebook(file, Asked([], {}, [Written(name) for name in WANTED]))


@pytest.fixture
def blank(starter):
    make = {"code": code, "markdown": text}
    return [make[one.kind](one.text) | {"id": one.id} for one in starter.cells]


def found(starter, work):
    name, data = ("work.py", work) if isinstance(work, str) else ("work.ipynb", saved(work))
    source = read_source(File(name, 1, data.encode), bytes.decode, with_outputs=True)
    return {one.name: one for one in written_answers(source, starter.questions)}


def texts(starter, work):
    answers = found(starter, work).items()
    return {n: (a.state, *(p.text for p in a.parts)) for n, a in answers}


def moved(cells, start, stop, to):
    rest = cells[:start] + cells[stop:]
    return rest[:to] + cells[start:stop] + rest[to:]


def retyped(cells):
    return [
        c | {"source": c["source"].replace("Question", "Q").replace("the ", "")}
        if c["source"].startswith("##")
        else c
        for c in cells
    ]


DAMAGE = {
    "none": lambda cells: cells,
    "no ids": without_ids,
    "ids as Colab keeps them": lambda cells: [
        bare | {"metadata": {"id": cell["id"]}}
        for cell, bare in zip(cells, without_ids(cells), strict=True)
    ],
    "an answer moved to the end": lambda cells: moved(cells, 3, 4, 99),
    "a question moved to the top": lambda cells: moved(cells, 4, 6, 0),
    "a question moved, and no ids": lambda cells: without_ids(moved(cells, 4, 6, 1)),
    "an answer copied": lambda cells: [*cells[:4], cells[3], *cells[4:]],
    "all copied": lambda cells: cells + cells,
    "all copied, and no ids": lambda cells: without_ids(cells + cells),
    "the questions deleted": lambda cells: [c for c in cells if not c["source"].startswith("#")],
    "a question deleted, and no ids": lambda cells: without_ids(cells[:4] + cells[5:]),
    "the questions retyped": lambda cells: without_ids(retyped(cells)),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_answers_survive(starter, blank, damage):
    work = DAMAGE[damage](filled(blank, **WANTED))
    assert texts(starter, work) == {name: ("answered", one) for name, one in WANTED.items()}


@pytest.mark.parametrize("damage", ["none", "no ids", "all copied"])
def test_the_starter_is_blank(starter, blank, damage):
    assert set(texts(starter, DAMAGE[damage](blank)).values()) == {("blank",)}


def test_an_answer_may_stand_below_its_cell_or_in_the_question(starter, blank):
    blank[4]["source"] += "\nWith a longer stick."
    blank.insert(4, text("Because of the moon."))
    for work in (blank, without_ids(blank)):
        answers = texts(starter, work)
        assert [answers[n] for n in ("why", "how")] == [
            ("answered", WANTED[n]) for n in ("why", "how")
        ]


def test_a_copy_of_another_answer_cell_answers_the_question_above_it(starter, blank):
    work = filled(blank, why=WANTED["why"])
    work[5] = work[3] | {"source": WANTED["how"]}
    answers = texts(starter, work)
    assert (answers["why"], answers["how"]) == (
        ("answered", WANTED["why"]),
        ("answered", WANTED["how"]),
    )


def test_a_deleted_cell_is_not_blank(starter, blank):
    del blank[index_of(blank, "why")]
    assert texts(starter, blank)["why"] == ("not_found",)


def test_text_in_an_odd_place_is_offered_and_not_called_blank(starter, blank):
    for at in (1, index_of(blank, "plot") + 1, len(blank)):
        work = [*blank[:at], text("1. It is the moon."), *blank[at:]]
        assert texts(starter, work)["why"] == ("not_found", "1. It is the moon.")


@pytest.mark.parametrize(
    ("line", "state"),
    [
        ("ups = [b - a for a, b in zip(heights, heights)]", "blank"),
        ("def ups(n):\n    return [i * i for i in range(n)]", "blank"),
        ("from math import sin, cos, tan", "blank"),
        ("for the most part it is the moon", "not_found"),
        ("x = 1  # I think that it is the moon", "not_found"),
    ],
)
def test_code_elsewhere_is_an_answer_only_if_it_reads_as_one(starter, blank, line, state):
    assert texts(starter, [*blank, code(line)])["why"][0] == state


def test_another_questions_answer_leaves_a_blank_one_blank(starter, blank):
    assert texts(starter, filled(blank, how=WANTED["how"]))["why"] == ("blank",)


def test_an_answer_that_two_questions_could_own_goes_to_neither(starter, blank):
    work = without_ids([*blank[:3], text("The moon, or a stick."), *blank[6:]])
    answers = texts(starter, work)
    assert answers["why"] == answers["how"] == ("not_found", "The moon, or a stick.")


def test_a_plot_comes_with_its_code(starter, blank):
    work = filled(
        blank, plot=code("draw(heights)", shown({"image/png": PNG, "text/plain": "<Fig>"}))
    )
    (part,) = found(starter, work)["plot"].parts
    assert [(one.media_type, one.content) for one in part.outputs] == [("image/png", PNG)]


def test_a_script_has_the_same_places(starter):
    assert set(texts(starter, starter.script).values()) == {("blank",)}
    script = starter.script.replace("# YOUR CODE HERE\n...", WANTED["plot"])
    placeholder = "*Write your answer here, in place of this text.*"
    script = script.replace(placeholder, WANTED["why"], 1).replace(
        f"# {placeholder}", WANTED["how"]
    )
    bare = "\n".join(line for line in script.split("\n") if not line.startswith("# %%"))
    for work in (script, bare):
        assert texts(starter, work) == {name: ("answered", one) for name, one in WANTED.items()}


def test_an_exported_notebook_keeps_its_answers(starter, blank):
    def exported(cell):
        if cell["cell_type"] == "code":
            return f"# In[ ]:\n\n\n{cell['source']}\n\n"
        return "".join(f"# {line}\n" for line in cell["source"].split("\n"))

    script = "#!/usr/bin/env python\n# coding: utf-8\n\n"
    script += "\n".join(map(exported, filled(blank, **WANTED)))
    assert texts(starter, script) == {name: ("answered", one) for name, one in WANTED.items()}
