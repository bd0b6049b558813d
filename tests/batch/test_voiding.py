"""Voiding gives everyone who was graded the points, and takes none from anybody."""

import pytest
from support import SUMS, SUMS_RIGHT, scores, sums_with, write

from grader import Refusal, grade_class

HIDDEN = """
    from grader import Case

    from .exercises import double, negate, quadruple

    @negate.hidden(count=1)
    def unfair(rng):
        "The statement forgot these."
        return Case(0.5)

    @double.hidden(count=2)
    @quadruple.hidden(count=2)
    @negate.hidden(count=2, weight=3)
    def large(rng):
        "Large numbers."
        return Case(int(rng.integers(10**8, 10**9)))
"""
CLASS = {
    "right.py": SUMS_RIGHT,
    "whole.py": sums_with("def negate(x):\n    return -int(x)"),
    "hangs.py": sums_with("def negate(x):\n    while x % 1: pass\n    return -x"),
    "small.py": sums_with("def negate(x):\n    return -x if x < 9 else 0"),
    "lacks.py": SUMS_RIGHT.replace("negate", "other"),
    "photo.png": b"\x89PNG",
}


@pytest.fixture(scope="module")
def voiding(tmp_path_factory, confinement):
    root = tmp_path_factory.mktemp("voiding")
    write(root / "course", SUMS | {"assignments/sums/hidden.py": HIDDEN})
    write(root / "class", CLASS)

    def grade(names, **options):
        write(root, {"out/policy.toml": f"void = {names}"})
        grade_class("sums", root / "class", root / "out", course=root / "course", **options)
        found = scores(root / "out")
        assert found.pop("photo") == "unreadable"
        return [float(found[who]) for who in ("right", "whole", "hangs", "small", "lacks")]

    grade.out = root / "out"
    return grade


def test_a_voided_group_costs_nobody_anything(voiding):
    assert voiding([], scores_only=True) == [3, 2.75, 2.75, 2.25, 2]
    assert voiding(["negate.unfair"]) == [3, 3, 3, 2.25, 2.25]
    page = (voiding.out / "feedback/whole.html").read_text("utf-8")
    assert "negate.unfair voided" in page and "forgot" not in page
    assert voiding(["negate.unfair", "negate.large"], scores_only=True) == [3] * 5


def test_a_whole_check_can_be_voided(voiding):
    assert voiding('"negate"') == [3] * 5
    assert "Voided" in (voiding.out / "feedback/lacks.html").read_text("utf-8")


def test_an_unknown_name_is_refused(voiding):
    with pytest.raises(Refusal, match=r"no 'unfair' to void.*Write 'negate\.unfair'"):
        voiding(["unfair"])
