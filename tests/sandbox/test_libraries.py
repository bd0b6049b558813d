"""Right answers that use libraries in ordinary ways, in a course that names none of them."""

import pytest
from ordinary_code import COURSE, DATABASE, LOCKS, POOLS, SCIENCE, answer_that_does
from support import sums_with, write

# This loads an installed module whose import takes longer than the exercise and its grace.
SLOW_IMPORT = """
import colorsys, importlib.machinery as m, time, types
def load_slowly(seconds):
    class Slow(m.SourceFileLoader):
        def get_code(self, name):
            start = time.thread_time()
            while time.thread_time() < start + seconds:
                pass
            return super().get_code(name)
    Slow("slow", {}).exec_module(types.ModuleType("slow"))
def negate(x):
    {}
    return -x
"""


@pytest.fixture(scope="module")
def default_limits(grading, tmp_path_factory):
    return grading(write(tmp_path_factory.mktemp("course"), COURSE), "sums")


@pytest.mark.parametrize(
    "body", [DATABASE, LOCKS, POOLS, SCIENCE], ids=["database", "locks", "pools", "science"]
)
def test_ordinary_use_earns_full_marks(default_limits, body):
    result = default_limits(answer_that_does(body))["negate"]
    assert result.outcome == "passed", result.message


def test_a_managers_lock_goes_before_a_person(default_limits):
    grade = default_limits.grade(
        answer_that_does("import multiprocessing as mp\nmp.Manager().Lock()")
    )
    assert [(one.points, "multiprocessing" in one.cause) for one in grade.doubts] == [(1, True)]


def test_a_slow_import_is_free(sums):
    code = SLOW_IMPORT.format("colorsys.__file__", "x == 1 and load_slowly(1.6)")
    assert not sums.failures(sums_with(code))


def test_a_module_of_the_students_own_is_not_free(sums):
    code = SLOW_IMPORT.format("'own.py'", "open('own.py', 'w').close(); load_slowly(1.6)")
    assert sums.failures(sums_with(code)) == {"negate": "timeout"}


def test_the_limit_holds_again_after_an_import(sums):
    result = sums(answer_that_does("import colorsys\nwhile True: pass"))["negate"]
    assert result.outcome == "timeout"
    assert "line" in result.message


def test_code_that_mentions_pytorch_is_graded_whether_or_not_it_is_installed(sums):
    assert not sums.failures(sums_with("# I did not use torch."))


def test_a_module_of_the_students_own_may_be_named_torch(sums):
    code = sums_with("import torch\ndef negate(x):\n    return torch.SIGN * x")
    assert not sums.failures(code, helpers={"torch.py": "SIGN = -1"})
