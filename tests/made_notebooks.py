"""Small notebooks, and what students do to them. Every student here is made up."""

import json
from base64 import b64decode, b64encode
from textwrap import dedent

# A picture of two pixels by one.
PNG = b64encode(
    bytes.fromhex(
        "89504e470d0a1a0a0000000d49484452000000020000000108020000007b40e8dd0000000f49444154"
        "789c63f8cfc0c0c0f01f00070001ff7ec1afd40000000049454e44ae426082"
    )
).decode()


def text(source, **metadata):
    return {"cell_type": "markdown", "metadata": metadata, "source": dedent(source).strip()}


def raw(source):
    return text(source) | {"cell_type": "raw"}


def code(source, *outputs, count=None, **metadata):
    more = {"cell_type": "code", "outputs": list(outputs), "execution_count": count}
    return text(source, **metadata) | more


def shown(data):
    return {"output_type": "display_data", "metadata": {}, "data": data}


def printed(words):
    return {"output_type": "stream", "name": "stdout", "text": words}


def saved(cells):
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 5})


def without_ids(cells):
    return [{key: one for key, one in cell.items() if key != "id"} for cell in cells]


def index_of(cells, name):
    return next(at for at, cell in enumerate(cells) if cell.get("id") == f"answer-{name}")


def filled(cells, **answers):
    """The starter's cells, with a text or a whole cell in each named answer cell."""
    cells = list(cells)
    for name, answer in answers.items():
        at = index_of(cells, name)
        cells[at] = cells[at] | (answer if isinstance(answer, dict) else {"source": dedent(answer)})
    return cells


_AUTHORS = [
    text("# Sales\n\n![The shop](shop.png)\n\nWe look at one day of a small shop."),
    code(
        "import pandas as pd\nraw = pd.read_csv('data/sales.csv')\nprint('Loaded')",
        printed("Loaded\n"),
        count=1,
    ),
    code("raw['price'].sum()", printed("1234.56"), count=2),
    text("## Question 1\n\nSet `frame` to the rows that have a price."),
    code("frame = raw[raw['price'].notna()].copy() # SOLUTION", count=3),
    code("len(frame)", printed("OUTPUT OF A SOLUTION"), count=4),
    text("## Question 2\n\nSet `total` to the sum of the prices."),
    code("### BEGIN SOLUTION\ntotal = frame['price'].sum()\n### END SOLUTION"),
    text("## Question 3\n\nWrite a function that adds a quarter in tax."),
    code(
        "def taxed(price):\n    ### BEGIN SOLUTION\n"
        "    return price + price / 4\n    ### END SOLUTION"
    ),
    text("## Question 4\n\nAdd the column gross, with the price after tax."),
    code("### BEGIN SOLUTION gross\nframe['gross'] = frame['price'].map(taxed)\n### END SOLUTION"),
    text("From here on, we need only the dear goods."),
    code("frame = frame[frame['price'] > 100]\ntotal = None"),
    text("## Question 5\n\nHow often is the tax paid? Set `choice` to a word."),
    code("choice = 'Quarterly' # SOLUTION"),
    text("## Question 6\n\nWhy might the total mislead us?"),
    text("### BEGIN SOLUTION why\nA MODEL ANSWER that is long enough.\n### END SOLUTION"),
    text("## Question 7\n\nPlot the prices in any way that you like."),
    code("### BEGIN SOLUTION plot\nframe.plot.bar()\n### END SOLUTION", shown({"image/png": PNG})),
]
SALES = {
    "course.toml": 'seed = "a-secret-seed-for-tests"\npackages = ["pandas"]',
    "reference/sales.ipynb": saved(_AUTHORS).encode(),
    "reference/shop.png": b64decode(PNG),
    "reference/solution.png": b64decode(PNG),
    "assignments/sales/data/sales.csv": "good,price\nlamp,1000\nrug,\npen,4.56\ndesk,230\n",
    "assignments/sales/exercises.py": """
        from grader import Case, Exercise, Limits, Variable, Written

        QUICK = Limits(cpu_seconds=0.25, variables_seconds=1.5)
        frame = Variable("frame", limits=QUICK)
        total = Variable("total", points=2, limits=QUICK)
        taxed = Exercise("taxed", examples=[Case(4)], limits=QUICK)
        gross = Variable("gross", of="frame['gross']", show="size", builds_on=[taxed], limits=QUICK)
        choice = Variable("choice", limits=QUICK)
        why = Written("why", points=3)
        plot = Written("plot")
    """,
    "assignments/sales/hidden.py": """
        from grader import Case

        from .exercises import taxed, total

        @total.hidden()
        def other_goods(rng):
            price = rng.integers(7000, 8000)
            return Case(files={"data/sales.csv": f"good,price\\nHIDDENGOOD,{price}"})

        @taxed.hidden()
        def any_price(rng):
            return Case(rng.integers(10, 99))
    """,
    "assignments/sales/mistakes.py": """
        from .exercises import total

        @total.mistake("That is the number of goods.")
        def counted(frame):
            return len(frame)
    """,
}
