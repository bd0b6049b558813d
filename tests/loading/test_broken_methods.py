"""A syntax error in a method costs only the exercises that call that method."""

import sys

import pytest
from support import SUMS_RIGHT, write

from grader.core.loading.statements import Compiler
from grader.core.model.program import Program, Source

RULER = '''
class Ruler:
    """It measures."""

    def __init__(self, size):
        self.size = size

    def halve(self):
        """Halve it."""
        half = self.size / 2
        return half

    UNIT = "cm"

    @property
    def label(self):
        """Name it."""
        return f"""{self.size}
{self.UNIT}"""
'''
TOOLS = """
from kit import Ruler

def half_of(size):
    return Ruler(size).halve()

def label_of(size):
    return Ruler(size).label
"""
COURSE = {
    "course.toml": "seed = 1",
    "reference/hw/kit/ruler.py": RULER,
    "reference/hw/tools.py": TOOLS,
    "assignments/hw/given/kit/__init__.py": "from kit.ruler import *",
    "assignments/hw/statement.md": "# Rulers",
    "assignments/hw/exercises.py": """
        from grader import Case, Exercise, Steps

        ruler = Exercise("kit.ruler.Ruler", examples=[Steps("Ruler(3).size")])
        half = Exercise("tools.half_of", examples=[Case(3)])
        label = Exercise("tools.label_of", examples=[Case(3)])
    """,
}


@pytest.fixture(scope="module")
def grade(grading, tmp_path_factory):
    engine = grading(write(tmp_path_factory.mktemp("course"), COURSE), "hw").engine

    def graded(ruler, tools=TOOLS):
        sources = Source.script("kit/ruler.py", ruler), Source.script("tools.py", tools)
        return engine.grade(Program(Source("hw", ()), sources, is_tree=True))

    return graded


def outcomes(grade):
    return [one.outcome for one in grade.exercises]


def test_the_other_methods_earn_their_points(grade):
    careful = TOOLS.replace(
        "return Ruler(size).halve()", "try: Ruler(1).halve()\n    except Exception: return 1.5"
    )
    found = grade(RULER.replace("/ 2", "/"), tools=careful)
    assert (outcomes(found), found.doubts) == (["passed", "syntax_error", "passed"], ())
    assert "invalid syntax. See kit/ruler.py, line 10" in found.exercises[1].message
    assert "Left out a method (kit/ruler.py, line 10)" in " ".join(found.notes)


def test_another_method_may_be_wrong_too(grade):
    found = grade(RULER.replace("/ 2", "/ 3").replace("label(self)", "label(self"))
    assert outcomes(found) == ["passed", "wrong", "syntax_error"]
    assert found.repeatable


def test_a_right_draft_still_counts_as_it_does_in_jupyter(sums):
    sign = "class Sign:\n    def of(self):\n        return -1"
    cells = [SUMS_RIGHT.replace("-x", "Sign().of() * x"), sign, f"{sign} +"]
    assert sums.failures(cells) == {}
    assert sums.failures(cells[::2]) == {"negate": "syntax_error"}


@pytest.mark.parametrize("tools", [TOOLS, "import kit" + TOOLS.replace("Ruler(", "kit.Ruler(")])
def test_a_class_that_cannot_be_read_was_still_handed_in(grade, tools):
    found = grade(RULER.replace("Ruler:", "Ruler"), tools=tools)
    assert (outcomes(found), found.doubts) == (["syntax_error"] * 3, ())


@pytest.mark.skipif(sys.version_info >= (3, 12), reason="This Python reads it.")
def test_later_syntax_in_a_method_goes_before_a_person(grade):
    found = grade(RULER.replace("/ 2", '/ int(f"{"2"}")').replace("label(self)", "label(self"))
    assert [one.points for one in found.doubts] == [1]


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        ("/ 2", "/ (2", 10),
        ("/ 2", "/ 2)", 10),
        ("/ 2", "/ " + "1+" * 5000 + "1", 8),
        ('Halve it."""', "Halve it.", 9),
        ("halve(self):", "halve(self)", 8),
        ("halve(self):", "halve(self, self):", 8),
        ("def halve", "halve", 8),
        ("def halve", " def halve", 8),
        (" def halve", "def halve", 8),
        ("    def halve", "def halve", 8),
        ("return half", "break", 11),
        ("    return half", "return half", 11),
        ("  return half", "return half", 11),
        ("    half =", "half =", 11),
        ("        half =", "half =", 11),
        ('        """Halve it."""\n        half = self.size / 2\n        return half', "", 8),
    ],
    ids=lambda value: str(value)[:20],
)
def test_each_kind_of_slip_stays_in_its_method(old, new, line):
    source = Source.script("ruler.py", RULER.replace(old, new) + "ruler = Ruler(3)")
    compiler, names = Compiler((), is_literal=False, rewrite=None), {}
    for statement in compiler.compile(source, source.cells[0]):
        exec(statement.code, names)
    assert names["ruler"].label == "3\ncm"
    assert [one.location.line for one in compiler.broken_methods] == [line]
    with pytest.raises(BaseException, match="syntax error"):
        names["ruler"].halve()
