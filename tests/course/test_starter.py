"""The starter has the whole interface of the reference, runs, and shows no answer."""

import doctest
import json
import sys
from textwrap import dedent

import pytest
from support import run

from grader.course.handout.notebook import starter_notebook
from grader.course.notebook.from_script import from_script
from grader.course.notebook.starter import Asked
from grader.course.starter import starter_of

SHAPES = '''
    from __future__ import annotations

    import math
    import typing
    from abc import ABC, abstractmethod
    from dataclasses import KW_ONLY, dataclass, field
    from functools import cache, total_ordering
    from heapq import nlargest

    UNIT = "cm"
    SECRET = 1234

    def _table():
        return [SECRET]

    class Shape(ABC):
        """Any shape."""

        @abstractmethod
        def area(self) -> float: ...

    class Corner(typing.NamedTuple):  # given
        x: int

    @total_ordering
    @dataclass(frozen=True)
    class Square(Shape):
        sides = 4
        unit = UNIT
        powers = [2**k for k in range(9)]
        table = _table()
        _hint = 5678
        side: float
        _: KW_ONLY
        inner: Square | None = None
        tags: list[str] = field(default_factory=lambda: ["new"])
        _memo: dict = field(default_factory=dict, init=False)

        @cache
        def area(self):
            return math.pow(self.side, 2)

        def __lt__(self, other):
            return self._key() < other._key()

        def _key(self):
            return nlargest(1, [self.side])

        @property
        def name(self):
            return "square"

        @name.setter
        def name(self, value):
            pass

        async def draw(self, at: Corner = Corner(0)):
            pass

    class Tile(Square):  # given
        colour = "red"

    class Box(Tile):
        def volume(self):
            return self.side**3
'''


def starter(reference, *names):
    return starter_of(dedent(reference), names)


def printed(tmp_path, code):
    (tmp_path / "starter.py").write_text(code)
    return run([sys.executable, tmp_path / "starter.py"], check=True).stdout.strip()


def test_a_class_keeps_its_interface(tmp_path):
    uses = """
box = Box(2, tags=[])
print(Shape in Box.__mro__, Shape.__abstractmethods__, box.sides, box.unit, box.inner, box.colour)
print(Square(1).tags, Square(1) == Square(1), "__ge__" in vars(Square), bool(Square.name.fset))
"""
    assert printed(tmp_path, starter(SHAPES, "Box", "Square").script + uses).split("\n") == [
        "True frozenset({'area'}) 4 cm None red",
        "['new'] True True True",
    ]


@pytest.mark.parametrize(
    "secret", ["1234", "5678", "2 ** k", "_table", "cache", "nlargest", "_key", "_memo", "pow("]
)
def test_it_shows_nothing_of_the_answer(secret):
    assert secret not in starter(SHAPES, "Square", "Box").script


def test_a_computed_attribute_is_left_to_the_student_unless_it_is_given():
    assert "powers = ...  # Fill this in." in starter(SHAPES, "Square").script
    given = SHAPES.replace("range(9)]", "range(9)]  # given").replace("@cache", "@cache  # given")
    script = starter(given, "Square").script
    assert "range(9)]" in script
    assert "@cache" in script
    assert "import cache, total_ordering" in script


def test_a_class_without_methods_is_left_to_the_student():
    reference = """
        from enum import Enum
        from typing import NamedTuple

        class Suit(Enum):
            HEARTS = 1

        class Point(NamedTuple):
            x: int
    """
    assert "class Suit(Enum):\n    HEARTS = ...  #" in starter(reference, "Suit").script
    assert "Point(NamedTuple):\n    pass" in starter(reference, "Point").script


def test_a_private_method_stays_if_given_code_calls_it():
    reference = """
        class Report:  # given
            def text(self, rows):
                return self._title() + rows

        rows = "secret"

        class Weekly(Report):
            def _title(self):
                return "Week"
    """
    script = starter(reference, "Weekly").script
    assert "def _title(self):\n        raise NotImplementedError" in script
    assert "secret" not in script


def test_the_notebook_has_the_same_code_and_a_check_for_each_exercise():
    made = starter(SHAPES, "Box", "Square")
    notebook = from_script(made, "# Shapes", "", Asked(list(made.stubs), {}, []))
    cells = json.loads(starter_notebook(notebook))["cells"]
    code = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    assert [one for one in code if one.startswith("check(")] == ["check(Square)", "check(Box)"]
    rest = "\n\n\n".join(one for one in code if not one.startswith("check("))
    rest, _, last = rest.rpartition("\n\n\n")
    assert last.endswith("\ncheck(saved=True)")
    assert rest.replace("\n\nfrom check import check", "") + "\n" == made.script


def test_grading_does_not_import_nbformat():
    code = "import sys; from grader import grade_class; print('nbformat' in sys.modules)"
    assert run([sys.executable, "-c", code]).stdout.strip() == "False"


def test_a_docstring_that_opens_with_an_example_still_is_a_doctest():
    reference = 'def f(x):\n    """\n    >>> f(1)\n    2\n    """\n    return 2\n'
    exec(starter_of(reference, ["f"]).script, names := {})
    (example,) = doctest.DocTestParser().get_examples(names["f"].__doc__)
    assert example.want == "2\n"


def first_lines(reference, *names):
    notebook = from_script(starter(reference, *names), "", dedent(reference), Asked(names, {}, []))
    return [one.text.split("\n")[0] for one in notebook.cells if one.is_code][1:-1]


def test_a_given_value_comes_before_the_checks_that_need_it():
    reference = """
        def one():
            ">>> one() < three"
            return 1
        def two():
            return one() + 1
        def twice(n):
            return 2 * n
        def six():
            return twice(three)
        three = two() + 1  # given
        print(two())  # given
    """
    assert first_lines(reference, "one", "two", "six", "twice") == [
        *("def one():", "def two():", "check(two)", "three = two() + 1  # given", "check(one)"),
        *("def six():", "check(six)", "def twice(n):", "check(twice)", "print(two())  # given"),
    ]


def test_a_given_value_waits_for_the_functions_that_its_call_needs():
    reference = "def f():\n    return g()\ndef g():\n    return 1\nx = f()  # given"
    assert first_lines(reference, "f", "g")[-3:] == ["def g():", "check(g)", "x = f()  # given"]
