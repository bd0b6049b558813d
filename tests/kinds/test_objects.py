"""Steps, the options that go with them, and follow-through credit for objects."""

import re
import sys
from textwrap import dedent

import pytest
from support import ROOT, run, write

from grader import Course, Refusal, Steps, release_handout
from grader.course.answer_key import build_answer_key
from grader.course.assignment import load_assignment

PAGE = (ROOT / "docs/kinds/objects.md").read_text("utf-8")
SHOP = dict(re.findall(r"^```\w+ (\S+)\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL))
SHOP |= {"assignments/shop/statement.md": "# Shop", "course.toml": 'seed = "a-secret-seed"'}
REFERENCE = dedent("""
    import threading

    square = lambda x: x * x  # given

    class Short(Exception):
        pass

    class Account:
        fee = 0
        def __init__(self, balance):
            self.balance, self.log, self._lock = balance, [], threading.Lock()
        def take(self, amount):
            with self._lock:
                if amount + self.fee > self.balance:
                    raise Short("too little")
                self.balance -= amount + self.fee
                self.log.append(self.label(amount))
        def label(self, amount):
            return -amount
        def last(self):
            if self.log:
                return self.log[-1]
        @property
        def is_empty(self):
            return not self.balance
        def __add__(self, other):
            return Account(self.balance + other.balance)
        def __repr__(self):
            return f"Account({self.balance})"

    class Checking(Account):
        fee = 1
        def label(self, amount):
            return f"cheque {amount}"
        def take(self, amount):
            super().take(amount)
            self.log.append("fee")

    def drain(balance, amount):
        account = Account(balance)
        try:
            while True:
                account.take(amount)
        except Short:
            return account.log, account.is_empty

    def counter(n):
        def count():
            nonlocal n
            n += 1
            return n
        return count

    def naturals(n):
        while True:
            yield (n := n + 1)

    def apply_all(f, items):
        return [f(item) for item in items]

    def mixed(n):
        count, numbers, seen = counter(n), naturals(n), []
        apply_all(seen.append, [count(), count(), next(numbers), next(numbers)])
        return seen

    bumps = 0
    def bump():
        global bumps
        bumps += 1

    def shout(n):
        for k in range(n):
            print("hey", k)

    def grow(items):
        items.append(len(items))

    def twice(items):
        grow(items), grow(items), shout(2)
""")
BANK = {
    "course.toml": "seed = 1",
    "assignments/bank/statement.md": "# Bank",
    "reference/bank.py": REFERENCE,
    "assignments/bank/exercises.py": """
        from grader import *

        TAKING = "a.last(); a.last()", "a.take(4)", "a.take(9)  # too much", "a.log", "a.take(1)"
        account = Exercise(
            "Account",
            examples=[Steps("a = Account(n)", TAKING, "a + a", "print(a.is_empty)", n=10)],
            raises=("Short",),
            messages=True,
        )
        checking = Exercise(
            "Checking",
            examples=[Steps("a = Checking(9)", TAKING, "a.balance, a.log")],
            raises=("Short",),
            builds_on=[account],
        )
        short = Exercise("Short", examples=[Steps("issubclass(Short, ValueError)", "Short(1)")])
        drain = Exercise("drain", examples=[Case(6, 2), Case(7, 3)], builds_on=[account])
        counter = Exercise("counter", examples=[Steps("c = counter(3)", "c(), c()", "counter(0)")])
        naturals = Exercise("naturals", examples=[Case(0)], yields=3)
        apply_all = Exercise("apply_all", examples=[Steps("apply_all(square, [2, 3])")])
        mixed = Exercise("mixed", examples=[Case(1)], builds_on=[counter, naturals, apply_all])
        bump = Exercise("bump", examples=[Steps("bump()", "[bumps for _ in 'ab']")])
        shout = Exercise("shout", examples=[Case(2), Case(0)], prints=True)
        grow = Exercise("grow", examples=[Case([5])], mutates=True)
        twice = Exercise(
            "twice", examples=[Case([])], mutates=True, prints=True, builds_on=[grow, shout]
        )
    """,
}


@pytest.fixture(scope="module")
def bank(grading, tmp_path_factory):
    return grading(write(tmp_path_factory.mktemp("course"), BANK), "bank")


def changed(old, new, text=REFERENCE):
    assert old in text
    return text.replace(old, new, 1)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("self.label(amount))", "self.label(amount)); print('debug'); return self.balance"),
        ('return f"Account', "print('debug'); return f\"Account"),
        ("def label(self, amount):", "def label(self, amount):\n        print('x' * 10**7)"),
        ('print("hey", k)', 'print("hey", k, " ")'),
        ("items.append(len(items))", "items += [len(items)]; return items"),
        ("while True:\n        yield (n := n + 1)", "return iter(range(n + 1, 10**9))"),
        ("import threading", "import threading\ndef tally():\n    pass\nc = a = n = 0"),
    ],
)
def test_other_right_work(bank, old, new):
    assert bank.failures(changed(old, new)) == {}


@pytest.mark.parametrize(
    ("name", "old", "new", "reason"),
    [
        (
            "Account",
            "> self.balance",
            "> self.balance + 3",
            "Step 4 (too much): It should raise Short",
        ),
        ("Account", '"too little"', '"no"', "The message should be 'too little', but it is 'no'"),
        ("Account", "self.log[-1]", "self.log[-1]\n        return 0", "should be None"),
        ("Account", "balance + other", "balance - other", "be Account(10), but it is Account(0)"),
        ("Account", "not self.balance", "self.balance", "Printed line 1 should be 'False'"),
        (
            "Account",
            "self.balance -=",
            "self.balanse -=",
            "Step 3 (a.take(4)): It raised AttributeError",
        ),
        ("Account", "def take(self, amount):", "def take(self, amount:", "Python"),
        ("Short", "Short(Exception)", "Short(ValueError)", "should be False"),
        ("counter", "n += 1", "n += 2", "Step 2 (c(), c())"),
        ("naturals", "while True:\n        yield (n := n + 1)", "return [1, 2, 3]", "should yield"),
        ("apply_all", "f(item) for", "item for", "result[0] should be 4"),
        ("bump", "bumps += 1", "bumps += 2", "result[0] should be 1, but it is 2"),
        ("shout", "range(n)", "range(n + 1)", "should print no line 3"),
        ("grow", "items.append(len(items))", "return items + [1]", "After the call, argument 1"),
    ],
)
def test_a_fault_is_named_and_costs_its_points_once(bank, name, old, new, reason):
    results = bank(changed(old, new))
    assert [one.name for one in results.values() if one.points < one.max_points] == [name]
    assert reason in results[name].reason


def test_an_object_that_equals_anything_is_wrong(bank):
    agreeable = "\nclass Yes:\n    __eq__ = lambda *_: True\n    __repr__ = lambda _: '[4, 9]'"
    code = f"{REFERENCE}{agreeable}\napply_all = lambda *_: Yes()"
    assert "apply_all" in bank.failures(code)


def test_an_own_fault_is_still_paid_for_and_an_empty_helper_gives_no_credit(bank):
    wrong = changed("> self.balance", "> self.balance + 3")
    assert bank.failures(changed("fee = 1", "fee = 2", wrong)).keys() == {"Account", "Checking"}
    stub = "class Account:\n    def __init__(self, start):\n        raise NotImplementedError\n"
    empty = re.sub(r"class Account:.*?(?=^class)", stub, REFERENCE, flags=re.DOTALL | re.MULTILINE)
    assert bank.failures(empty).keys() == {"Account", "Checking", "drain"}


@pytest.mark.parametrize(
    "request_",
    [
        '"Account", "get", "__globals__", None',
        '"Account", "method", "__getattribute__", Account(1), "__class__"',
        '"Account", "use", Account(1)._lock',
        '"Checking", "members"',
        '"drain", "call", balance, amount',
    ],
)
def test_the_reference_gives_only_the_helpers_public_members(bank, request_):
    def outcome(request):
        line = f"def drain(balance, amount):\n    Account.fee; LINK().ask_of({request})"
        link = "LINK = lambda: vars(Account)['fee']._ask.func.__self__\n"
        code = changed("def drain(balance, amount):", line, changed("> self.balance", "> 1e9 / 0"))
        return bank(link + code)["drain"].outcome

    assert outcome('"Account", "get", "fee", None') == "passed"
    assert outcome(request_) != "passed"


def test_the_manuals_example_in_a_handout(tmp_path, confinement):
    course = write(tmp_path / "course", SHOP)
    release_handout("shop", course=course, out=tmp_path / "out")
    right = SHOP["reference/shop.py"]
    wrong = changed("prices[0] + total(prices[1:])", "prices.pop() + total(prices)", right)
    write(tmp_path, {"right.py": right, "wrong.py": changed("<= 0", "< 0", wrong)})
    check = [sys.executable, tmp_path / "out/shop/check.py"]
    assert "3 of 3 exercises pass" in run([*check, tmp_path / "right.py"]).stdout
    shown = run([*check, tmp_path / "wrong.py"]).stdout
    for line in re.search(r"```text\n(.*?)```", PAGE, re.DOTALL)[1].splitlines():
        assert line in shown
    assert "len(cart)" not in shown
    assert "It must not change argument 1" in shown
    assert "prices afterwards = [1, 2, 3, 4]" in shown


def test_a_pasted_doctest_gives_its_steps():
    steps = Steps("""
        >>> def f(x):
        ...     return x + offset
        >>> apply(f, [y for y in ys])
        [3]
    """)
    assert steps.steps == ("def f(x):\n    return x + offset", "apply(f, [y for y in ys])")
    assert sorted(steps.names) == ["apply", "offset", "ys"]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('raises=("Short",),\n            builds', "builds", "Step 4 .too much.*add raises"),
        ("c(), c()", "c(", r"the step 'c\('"),
        ("c(), c()", "threading.Lock()", "Import a package in a step"),
        ("[5])], mutates=True", "[5])], mutates=False", "the reference changes argument 1"),
    ],
)
def test_an_authors_error(tmp_path, old, new, cause):
    file = "assignments/bank/exercises.py"
    course = Course.find(write(tmp_path, BANK | {file: changed(old, new, BANK[file])}))
    with pytest.raises(Refusal, match=cause):
        build_answer_key(load_assignment(course, "bank"))


@pytest.mark.parametrize("option", ["exact=ON", "any_order=ON", "form=Form(comprehensions=ON)"])
def test_the_digest_covers_an_option_that_no_file_shows(tmp_path, monkeypatch, option):
    file = "assignments/bank/exercises.py"
    option = option.replace("ON", "__import__('os').getenv('STRICT') == '1'")
    course = Course.find(
        write(tmp_path, BANK | {file: changed("yields=3", f"yields=3, {option}", BANK[file])})
    )
    before = build_answer_key(load_assignment(course, "bank")).digest
    monkeypatch.setenv("STRICT", "1")
    assert build_answer_key(load_assignment(course, "bank")).digest != before


def test_credit_reaches_instances_of_a_given_class(grading, tmp_path):
    code = dedent("""
        from links import Link

        def push(first, link):
            return Link(first, link if isinstance(link, Link) else None)

        def pair(n):
            link = push(n, Link(n + 1, None))
            return link.first, link.rest.first, isinstance(link, Link)
    """)
    files = {
        "course.toml": "seed = 1",
        "assignments/a/statement.md": "# A",
        "assignments/a/given/links.py": """
            class Link:
                def __init__(self, first, rest):
                    self.first, self.rest = first, rest
        """,
        "reference/a.py": code,
        "assignments/a/exercises.py": """
            from grader import Case, Exercise, Steps

            push = Exercise("push", examples=[Steps("push(1, Link(2, None)).first")])
            pair = Exercise("pair", examples=[Case(3)], builds_on=[push])
        """,
    }
    wrong = changed("Link(first,", "Link(0,", code)
    assert grading(write(tmp_path, files), "a").failures(wrong) == {"push": "wrong"}


def test_a_named_tuple_answers_for_an_object_or_a_tuple(grading, tmp_path):
    course = {
        "course.toml": "seed = 1",
        "assignments/plane/statement.md": "# Plane",
        "reference/plane.py": """
            class Point:
                def __init__(self, x, y):
                    self.x, self.y = x, y
                def pair(self):
                    return self.x, self.y
        """,
        "assignments/plane/exercises.py": """
            from grader import *
            steps = Steps("Point(1, 2)", "Point(1, 2).pair()")
            point = Exercise("Point", examples=[steps], exact=True)
        """,
    }
    grade = grading(write(tmp_path, course), "plane")
    own = "import typing\nclass Point(typing.NamedTuple):\n    x: int\n    y: int\n"
    own += "    pair = lambda self: self\n"
    assert grade.failures(own) == {}
    assert "Point" in grade.failures(own.replace("class Point", "class P") + "Point = P")


def test_pasted_steps_go_on_after_one_that_is_meant_to_raise(grading, tmp_path, capsys):
    files = {
        "course.toml": "seed = 1",
        "assignments/a/statement.md": "# A",
        "reference/a.py": "def f(x):\n    return 6 // x",
        "assignments/a/exercises.py": "from grader import Exercise, Steps\n"
        'f = Exercise("f", examples=[Steps("f(0)", "print(f(4))")], raises=(ZeroDivisionError,))',
    }
    wrong = "def f(x):\n    return 6 / x\n"
    exec(wrong + grading(write(tmp_path, files), "a")(wrong)["f"].evidence.call, {})
    assert capsys.readouterr().out.endswith("zero')\n1.5\n")


def one_exercise(folder, reference, *steps):
    examples = f"examples=[Steps(step) for step in {steps!r}]"
    files = {
        "course.toml": "seed = 1",
        "assignments/a/statement.md": "# A",
        "reference/a.py": reference,
        "assignments/a/exercises.py": f"from grader import *\nf = Exercise('f', {examples})",
    }
    return write(folder, files)


def test_steps_may_not_rely_on_a_student_s_import(grading, tmp_path):
    own = "def f(g):\n    return g(1, 2)"
    reference = f"from operator import add as plus  # given\n{own}"
    with pytest.raises(Refusal, match="the step 'from operator import add as plus'"):
        release_handout("a", tmp_path / "out", course=one_exercise(tmp_path, reference, "f(plus)"))
    course = one_exercise(tmp_path, reference, "from operator import add as plus\nf(plus)")
    assert grading(course, "a").failures(own) == {}


def test_long_printed_lines_show_their_difference(grading, tmp_path):
    code = "def f():\n    print('-' * 220, 'north', '-' * 220)"
    result = grading(one_exercise(tmp_path, code, "f()"), "a")(changed("north", "south", code))["f"]
    assert "- south -" in result.reason and "- south -" in result.evidence.got[0].rows[0][0]


def test_closures_are_not_called_the_same_answer(grading, tmp_path):
    a = grading(one_exercise(tmp_path, "def f(x):\n    return x", "f(1)", "f(2)", "f(3)"), "a")
    assert "same answer" in a("def f(x):\n    return 0")["f"].relation
    assert not a("def f(x):\n    return lambda: x")["f"].relation
