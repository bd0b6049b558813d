import os
import sys
import venv
from importlib.metadata import distribution

import nbformat
import pytest
from nbclient import NotebookClient
from support import REFERENCE, RIGHT, ROOT, SUMS_RIGHT, notebook, run, sums_with, write

from grader import release_handout
from grader.classroom.downloads.work import read_work
from grader.core.judging.attempts import attempt, jobs_for
from grader.core.runner.runner import ProcessRunner
from grader.core.selfcheck.examples import Examples

STRICT = REFERENCE.replace(">= 0, 1, 0", "> 0, 1, 0")
LIKE_WINDOWS = """
import os, signal, sys
sys.modules["resource"] = sys.modules["fcntl"] = None
for module, names in ((os, "fork killpg setsid"), (signal, "setitimer SIGPROF SIGHUP")):
    for name in names.split():
        vars(module).pop(name, None)
"""


def check(handout, *args, python=sys.executable):
    environment = {**os.environ, "PYTHONIOENCODING": "utf-8"}
    return run([python, "check.py", *args], cwd=handout, env=environment)


@pytest.fixture(scope="module")
def bare_python(tmp_path_factory):
    """Python with numpy and nothing else, and without the calls that Windows lacks."""
    folder = tmp_path_factory.mktemp("bare")
    venv.create(folder, symlinks=os.name != "nt")
    site = next(folder.glob("**/site-packages"))
    for package in distribution("numpy").locate_file("").glob("numpy*"):
        (site / package.name).symlink_to(package, target_is_directory=True)
    write(site, {"like_windows.py": LIKE_WINDOWS, "like_windows.pth": "import like_windows"})
    return folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def test_the_starter_fails_and_right_work_passes_with_numpy_alone(handout, bare_python):
    done = check(handout, python=bare_python)
    assert (done.returncode, done.stdout.count("still the starter")) == (1, 10)
    write(handout, {"perceptron.py": RIGHT})
    done = check(handout, python=bare_python)
    assert done.returncode == 0
    assert "grading also runs hidden cases" in done.stdout


def test_a_file_in_another_folder_finds_its_data(handout):
    work = REFERENCE.replace(">= 0, 1, 0", ">= 0, int(open('note.txt').read()), 0")
    write(handout.parent / "elsewhere", {"mine.py": work, "note.txt": "1"})
    assert check(handout, "../elsewhere/mine.py", "-k", "hardlim").returncode == 0


@pytest.mark.parametrize("loop", ["while True: pass", "sum(range(10**12))"])
def test_an_endless_loop_is_survived_without_fork_or_timers(course, tmp_path, bare_python, loop):
    folder = release_handout("sums", tmp_path, course=course).folder
    write(
        folder, {"sums.py": f"def negate(x):\n    {loop}\n{SUMS_RIGHT.partition('def negate')[0]}"}
    )
    done = check(folder, python=bare_python)
    assert "a loop that never ends" in done.stdout
    assert "2 of 3 exercises pass" in done.stdout


def test_a_failure_shows_the_case_the_difference_and_the_hint(handout):
    write(handout, {"mine.py": STRICT})
    done = check(handout, "mine.py", "-k", "hardlim")
    assert done.returncode == 1
    for words in ("-2  -0.5", "0  0  1* 1  1", "0  0  0* 1  1", "exactly 0"):
        assert words in done.stdout
    assert "hardlims" not in done.stdout
    assert "It uses hardlim, which fails too" in check(handout, "mine.py", "-k", "output").stdout


def test_one_wrong_helper_gives_one_report(handout):
    write(handout, {"perceptron.py": STRICT})
    told = check(handout).stdout
    assert (told.count("Expected:"), told.count("Fix hardlim first")) == (1, 4)


def test_prints_a_shared_error_an_overwritten_global_and_the_debugger(course, tmp_path):
    folder = release_handout("sums", tmp_path, course=course).folder
    cells = (
        "SIGN = -1\ndef negate(x):\n    print('x is', x, '\\x1b[2J')\n    return SIGN * x",
        "def add(a, b):\n    return a + b / 0",
        "def double(x):\n    print('before')\n    return add(x, x)",
        "def quadruple(x):\n    return add(2 * x, 2 * x)",
        "SIGN = 5",
    )
    write(folder, {"sums.ipynb": notebook(*cells)})
    told = check(folder).stdout
    assert (told.count("ZeroDivisionError"), told.count("Fix double first")) == (1, 1)
    assert "Your code printed:\n        before" in told
    assert ("x is 1" in told, "\x1b" in told) == (True, False)
    assert "global SIGN, which is overwritten further down (sums.ipynb, cell 5, line 1" in told
    typed = "p x * 111\nc\np a + b + 700\nq\n"
    told = run([sys.executable, "check.py", "--debug"], cwd=folder, input=typed).stdout
    assert "-> def double(x):\n(Pdb) 111" in told
    assert "-> return a + b / 0\n(Pdb) 702" in told


@pytest.mark.parametrize(
    ("args", "code", "words"),
    [
        (["-k", "hardlmi"], 2, "Did you mean 'hardlim'?"),
        (["absent.py"], 1, "absent.py cannot be read"),
        (["cut.ipynb"], 1, "cut short"),
    ],
)
def test_bad_input_gets_one_clear_message(handout, args, code, words):
    write(handout, {"cut.ipynb": '{"cells": ['})
    done = check(handout, *args)
    assert done.returncode == code
    assert words in done.stdout


def test_the_file_that_was_worked_on_is_chosen(handout):
    write(handout, {"perceptron.ipynb": notebook("%matplotlib inline", "from util import *")})
    write(handout, {"util.py": RIGHT})
    done = check(handout)
    assert done.returncode == 0
    assert done.stdout.startswith("Checking perceptron.ipynb.\n")


def test_pytest_has_a_test_for_each_example(handout):
    write(handout, {"perceptron.py": STRICT})
    done = run([sys.executable, "-m", "pytest", "-v", "-k", "hardlim-"], cwd=handout)
    assert "test_example[hardlim-1] FAILED" in done.stdout
    assert "1 failed, 2 passed" in done.stdout
    assert "Hint: The neuron stays off at a net input of exactly 0" in done.stdout


def test_the_starter_notebook_in_a_real_kernel(handout):
    book = nbformat.read(handout / "perceptron.ipynb", 4)
    answers = {
        "hardlim": "def hardlim(n):\n    return np.asarray(n) > 0",
        "hardlims": "%%time\nhardlims = lambda n: np.where(n >= 0, 1, -1)",
        "classify_fruit": "def classify_fruit(w, b, p):\n    return '<script>'",
    }
    for cell in book.cells:
        for name, code in answers.items():
            cell.source = code if cell.source.startswith(f"def {name}(") else cell.source
    NotebookClient(book, timeout=100, resources={"metadata": {"path": handout}}).execute()
    shown = {
        c.source: c.outputs[0].data["text/html"] for c in book.cells if c.source[:6] == "check("
    }
    assert "stays off at a net input of exactly 0" in shown["check(hardlim)"]
    assert "3 of 3 examples pass" in shown["check(hardlims)"]
    assert "still the starter" in shown["check(learnp)"]
    assert "&lt;script&gt;" in shown["check(classify_fruit)"]
    assert "<script>" not in shown["check(classify_fruit)"]


@pytest.mark.parametrize("name", ["wrong_bias.py", "unfinished/perceptron.py", "wrong_rules.ipynb"])
def test_it_agrees_with_the_batch_on_every_example(handout, perceptron, name):

    file, engine = ROOT / "examples/perceptron" / name, perceptron.engine
    (handout / f"perceptron{file.suffix}").write_bytes(file.read_bytes())
    program = read_work(file, engine.key.outline).program
    batch = attempt(ProcessRunner(engine.sandbox.launcher, program), jobs_for(engine.key.checks))
    examples = Examples(handout)
    failing = [one for one in examples.listed if examples.failure(*one)]
    assert failing == [(n, k) for n, k in examples.listed if batch[n].marking.examples[k - 1].fault]
    assert failing


def test_it_runs_the_whole_top_level_as_the_batch_would(course, tmp_path):
    folder = release_handout("sums", tmp_path, course=course).folder
    code = "if __name__ == '__main__':\n    SIGN = -1\ndef negate(x):\n    return SIGN * x"
    write(folder, {"sums.py": sums_with(code)})
    assert check(folder).returncode == 0


def test_what_the_handout_itself_does_earns_no_remark(course, tmp_path):
    negate = "def negate(x):\n    if x is not None:\n        ### BEGIN SOLUTION\n        y = -x\n"
    negate += "        ### END SOLUTION\n    return y * ONE"
    cells = "from units import ONE", SUMS_RIGHT.partition("def negate")[0], negate, "y = 1", "y = 2"
    (course / "reference/sums.py").unlink()
    write(course, {"reference/sums.ipynb": notebook(*cells)})
    write(course, {"assignments/sums/given/units.py": "ONE = 1"})
    folder = release_handout("sums", tmp_path, course=course).folder
    write(tmp_path, {"elsewhere/mine.ipynb": (folder / "sums.ipynb").read_bytes()})
    told = check(folder, "../elsewhere/mine.ipynb").stdout
    assert "negate is still the starter" in told
    assert ("It imports units" in told, "reads the global" in told) == (False, False)


def test_it_says_what_grading_lacks_and_which_versions_differ(course, tmp_path):
    folder = release_handout("sums", tmp_path, course=course).folder
    numpy = distribution("numpy").version
    assert f"numpy {numpy}" in (folder / "README.md").read_text("utf-8")
    assert f"numpy=={numpy};" in (folder / "requirements.txt").read_text("utf-8")
    code = "import psutil, tqdm, yaml\ndef negate(x):\n    tqdm.tqdm(psutil)\n    return -x"
    write(folder, {"sums.py": sums_with(code)})
    told = check(folder).stdout
    assert "It imports psutil, which grading will not have" in told
    assert "You have" not in told
    answers = folder / "selfcheck/examples.json"
    python = f'"3.{sys.version_info.minor}"'
    answers.write_text(answers.read_text().replace(numpy, "1.0.0").replace(python, '"3.9"'))
    told = check(folder).stdout
    assert "but grading uses 3.9" in told
    assert f"You have numpy {numpy}, but grading uses 1.0.0" in told
