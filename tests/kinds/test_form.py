"""Rules of form hold for the code that runs."""

import pytest
from support import write

FOLD = """
import functools
def fold(f, n):
    total = 0
    for k in range(n + 1):
        total += f(k)
    return total
"""
UP = "def up(n):\n    return n and n + up(n - 1)\n"
VIA = "def via(n):\n    return fold(lambda k: k, n)\n"
SHOW = "def show(n):\n    if n:\n        print(n)\n        show(n - 1)\n"
FORMULA = "n * (n + 1) // 2"
COURSE = {
    "course.toml": "seed = 1",
    "assignments/a/statement.md": "# A",
    "reference/a.py": FOLD + UP + VIA + SHOW,
    "assignments/a/exercises.py": """
        from grader import *

        fold = Exercise("fold", examples=[Steps("fold(lambda k: k * k, 3)")])
        up = Exercise("up", examples=[Case(0), Case(9)], form=Form(loops=False, recursion=True))
        show = Exercise("show", examples=[Case(4)], prints=True, form=up.form)
        flat = Form(loops=False, recursion=False, calls=["fold"], avoids=["list", "show"])
        via = Exercise("via", examples=[Case(0), Case(9)], form=flat, builds_on=[fold])
    """,
    "assignments/a/hidden.py": """
        from grader import Case
        from .exercises import up

        up.hidden()(lambda rng: Case(rng.integers(1, 9)))
    """,
}


@pytest.fixture(scope="module")
def rules(grading, tmp_path_factory):
    return grading(write(tmp_path_factory.mktemp("course"), COURSE), "a")


@pytest.mark.parametrize(
    "code",
    [
        "for n in range(5):\n    assert up(n) == sum(k for k in range(n + 1))",
        "def test_up():\n    while up(1) != 1:\n        pass",
        "def up(n):\n    assert all(k >= 0 for k in [n])\n    return n and n + up(n - 1)",
        "def up(n):\n    def go(k, s):\n        return go(k - 1, s + k) if k else s\n"
        "    return go(n, 0)",
        "def other(n):\n    return up(n)\ndef up(n):\n    return n and n + other(n - 1)",
        "@functools.cache\ndef up(n):\n    return n and n + up(n - 1)",
        "def up(n):\n    for k in range(n):\n        assert k < n\n    return n and n + up(n - 1)",
        "def text(n):\n    return f'{n}\\n{text(n - 1)}' if n else ''\n"
        "def show(n):\n    assert all(k < n for k in range(n))\n    print(text(n))",
        "up = lambda n: n and n + up(n - 1)",
        "def go(n, out):\n    if n:\n        out.append(n)\n        go(n - 1, out)\n"
        "    return out\ndef up(n):\n    return sum(go(n, []))",
        "def adder(n):\n    return lambda s: adder(n - 1)(s + n) if n else s\n"
        "def up(n):\n    return adder(n)(0)",
        "reduce = fold\ndef helper(n):\n    return reduce(abs, n)\nvia = helper",
        "def via(n):\n    return n and fold(abs, n)",
        "via = functools.partial(fold, abs)",
        "import collections\nBox = collections.namedtuple('Box', ['n'])\n"
        "def via(n):\n    return fold(abs, Box(n).n)",
        "via = show(0)\nvia = lambda n: fold(abs, n)\nshow(via(0))\nkept = show(via(1))",
        "TRIES = [0, 1]\nSUMS = [via(n) for n in TRIES]\nfor n in list(TRIES):\n    via(n)",
        "from typing import Callable\nStep = Callable[[int], int]\n"
        "def via(n):\n    same: Step = abs\n    return Step and fold(same, n)",
        "def fold(f, n):\n    return sum([f(k) for k in range(n + 1)])\n"
        "ZERO = fold(abs, 0)\ndef via(n):\n    return ZERO + fold(abs, n)",
        "def list(k):\n    return k\ndef via(n):\n    return fold(lambda k: list(k), n)",
        "def logged(f):\n    return lambda *args: f(*args)\n"
        "@logged\ndef via(n):\n    return fold(logged(abs), n)",
    ],
)
def test_what_keeps_the_rules(rules, code):
    assert rules.failures(FOLD + UP + VIA + SHOW + code) == {}


@pytest.mark.parametrize(
    ("name", "body", "reason"),
    [
        ("up", f"return {FORMULA}", "asks for recursion"),
        ("up", f"if n < 0:\n        return up(-n)\n    return {FORMULA}", "asks for recursion"),
        ("up", f"return {FORMULA}\n    return up(n - 1)", "asks for recursion"),
        ("up", f"if n:\n        up(0)\n    return {FORMULA}", "asks for recursion"),
        ("up", f"assert n < 1 or up(n - 1) >= 0\n    return {FORMULA}", "asks for recursion"),
        ("up", "alias = fold\n    return alias(abs, n)", "a for loop"),
        ("up", "return n and sum(1 for _ in range(n)) + up(n - 1)", "a comprehension"),
        ("up", "try:\n        while n < 0: pass\n    except: pass\n    return 0", "a while loop"),
        ("up", "return eval(f'sum(k for k in range({n + 1}))')", "a comprehension"),
        ("show", "for k in range(n):\n        print(n - k)", "a for loop"),
        ("via", f"return {FORMULA}", "asks you to use fold"),
        ("via", "print(fold(lambda k: k, n))", "you use it only to print"),
        ("via", "return fold(lambda k: [k][0], n)", "It uses list"),
        ("via", "return fold(lambda k: sum(list((k,))), n)", "It uses list"),
        ("via", "return list(fold(abs, n))\nfrom operator import pos as list", "It uses list"),
        ("via", "return 0\nvia = show", "It uses show"),
        ("via", "other = show\n    return other(0) or fold(abs, n)", "It uses show"),
        ("via", "return NOTHING or fold(abs, n)\nNOTHING = show(0)", "It uses show"),
        ("via", "return TABLE[0] + fold(abs, n)\nTABLE = [0, 1]", "It uses list"),
        ("via", "return ZERO + fold(abs, n)\nZERO = list((0,))[0]", "It uses list"),
        ("via", "return 0\ndef via(n, kept=[0]):\n    return kept[0] + fold(abs, n)", "uses list"),
        ("via", f"if False:\n        return fold(abs, n)\n    return {FORMULA}", "use fold"),
        ("via", f"unused = fold(abs, n)\n    return {FORMULA}", "use fold"),
        ("via", f"fold = lambda n: {FORMULA}\n    return fold(n)", "use fold"),
        ("via", "return fold(lambda k: sum([1 for _ in range(k)]), n)", "a comprehension"),
        ("via", "return fold(abs, 0) + up(n)", "It uses recursion"),
    ],
)
def test_what_breaks_them(rules, name, body, reason):
    results = rules(f"{FOLD}{UP}{VIA}{SHOW}def {name}(n):\n    {body}")
    assert [one.name for one in results.values() if one.points < one.max_points] == [name]
    assert (results[name].points, results[name].outcome) == (0, "banned")
    assert reason in results[name].reason


def test_a_stand_in_meets_the_rule_to_call_its_helper(rules):
    assert rules.failures(FOLD.replace("n + 1", "n") + UP + VIA + SHOW) == {"fold": "wrong"}
