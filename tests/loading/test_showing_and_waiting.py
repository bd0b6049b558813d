"""Plots, progress bars, pauses and breakpoints cost nothing, and no placeholder gives a value."""

import sys
import time
from textwrap import indent

import pytest
from support import SUMS, sums_with, write

PLT = "import matplotlib.pyplot as plt\n"
SHOWING = [
    PLT + "for _ in range(50):\n    plt.plot([x]); plt.pause(9)\nplt.savefig('a'); plt.show()",
    "import matplotlib\nmatplotlib.use('TkAgg'); matplotlib.rcParams['font.size'] = 9",
    "from matplotlib import pyplot, cm\nline, = pyplot.plot([1], c=cm.jet(0.5)); line.set_data(1)",
    PLT + "fig, (a, b) = plt.subplots(1, 2)\nlow, high = a.get_xlim(); b.set_xlim(low - 1, high)",
    PLT + "fig, axes = plt.subplots(2, 3)\nassert len([one.plot(1) for one in axes.flat]) == 6",
    PLT + "ax = None or plt.gca()\nif ax:\n    with plt.style.context('ggplot'): ax.plot(1)",
    "import pylab\npylab.plot(pylab.arange(3)); assert pylab.sqrt(4) == 2",
    "import seaborn as sns\nsns.heatmap([[x]]).set_title('a')",
    "import seaborn as sns\nfor p in sns.barplot([x]).patches: print(f'{p.get_height():.1f}')",
    "import plotly.express as px\npx.line(y=[x]).show()",
    "import cv2\ncv2.imshow('a', x)\nif cv2.waitKey(0) & 0xFF == ord('q'): return",
    "import numpy as np\nfrom PIL import Image\nImage.fromarray(np.eye(2, dtype='uint8')).show()",
    "from tqdm import tqdm\nassert sum(tqdm(range(4), desc='a')) == 6; tqdm.write('a')",
    "from tqdm.auto import trange\nfor i in (b := trange(3)): b.set_postfix(i=i)\nassert i == 2",
    "import tqdm.notebook\nwith tqdm.notebook.tqdm(total=5) as b: b.update(2)\nassert b.n == 2",
    "from tqdm.contrib import tenumerate\nassert list(tenumerate('a', total=1)) == [(0, 'a')]",
    "from rich.progress import track\nassert list(track([1], description='a')) == [1]",
    "from rich.progress import Progress\nwith Progress() as p:\n    t = p.add_task('a', total=3)\n"
    "    while not p.finished: p.update(t, advance=1); p.console.log(1)",
    "from alive_progress import alive_bar\nwith alive_bar(3) as bar: bar()",
    "from IPython.display import HTML, clear_output, display\nclear_output(); display(HTML('a'))",
    "import ipywidgets\nbar = ipywidgets.IntProgress(); display(bar); bar.value += 1",
    "from progress.bar import Bar\nbar = Bar('a', max=2); bar.next(); bar.finish()",
    "from icecream import ic\nassert ic(x) == x",
    "import os\nprint('=' * os.get_terminal_size().columns)",
    "import faulthandler, resource\nfaulthandler.enable()\n"
    "resource.setrlimit(resource.RLIMIT_STACK, (2**26, -1))",
    "breakpoint()",
    "import pdb; pdb.set_trace()",
    "import ipdb; ipdb.set_trace()",
    "input('Press Enter')",
    "unused = input()",
]
WAITING = [
    "import select\nselect.select([], [], [], 30)",
    "import threading\ntimer = threading.Timer(30, print); timer.start(); timer.join()",
    "import contextlib, queue\nwith contextlib.suppress(queue.Empty): queue.Queue().get(True, 30)",
    "clocks = [time.time, time.monotonic, time.perf_counter, lambda: time.time_ns() / 1e9]\n"
    "before = [read() for read in clocks]; time.sleep(500)\n"
    "assert all(500 <= read() - then < 550 for read, then in zip(clocks, before))",
    "from datetime import datetime\nthen = datetime.now(); time.sleep(3600)\n"
    "assert 3600 <= (datetime.now() - then).total_seconds() < 3650",
    PLT + "then = time.time(); plt.pause(60); assert time.time() - then >= 60",
    "import asyncio\norder = []\nasync def one(n):\n    await asyncio.sleep(n); order.append(n)\n"
    "async def both(): await asyncio.gather(one(90), one(30))\n"
    "asyncio.run(both()); assert order == [30, 90]",
    "from threading import Thread\norder = []\n"
    "threads = [Thread(target=lambda n=n: time.sleep(n) or order.append(n)) for n in (90, 30)]\n"
    "[one.start() for one in threads]; time.sleep(100); assert order == [30, 90]",
    "from threading import Thread\norder = []\nrest = lambda n: time.sleep(n) or order.append(n)\n"
    "a, b = (Thread(target=rest, args=[n]) for n in (10, 90)); a.start(); b.start()\n"
    "a.join(); rest(20); b.join(); assert order == [10, 20, 90]",
    "from concurrent.futures import ThreadPoolExecutor\norder = []\n"
    "with ThreadPoolExecutor(2) as pool:\n    for pair in (1, 2), (90, 30):\n"
    "        list(pool.map(lambda n: time.sleep(n) or order.append(n), pair))\n"
    "assert order == [1, 2, 30, 90]",
    "from threading import Thread\ndone = []\n"
    "Thread(target=lambda: done.append(sum(n for n in range(10**5)))).start()\n"
    "time.sleep(100); assert done",
]


def negate(body, result="-x"):
    return sums_with(f"import time\ndef negate(x):\n{indent(body, '    ')}\n    return {result}")


@pytest.fixture(scope="module")
def roomy(grading, tmp_path_factory):
    """The real packages need more time and memory than `sums` has."""
    exercises = SUMS["assignments/sums/exercises.py"].replace(", limits=QUICK", "")
    files = SUMS | {"assignments/sums/exercises.py": exercises}
    return grading(write(tmp_path_factory.mktemp("course"), files), "sums")


@pytest.mark.parametrize("body", SHOWING + WAITING)
def test_it_costs_nothing_inside_a_function(sums, body):
    grade = sums.grade(negate(body))
    assert (grade.score, grade.doubts) == (3, ()), grade.exercises[2].message
    assert grade.repeatable


@pytest.mark.parametrize(
    "top",
    [
        "from pylab import *\ndef sign():\n    plot([1]); show(); return -int(sqrt(1))",
        "from matplotlib.pyplot import *\ndef sign():\n    subplots()[1].plot(); return -1",
        "from time import sleep\ndef sign():\n    sleep(99); return -1",
        "from tqdm import tqdm\nfor S in tqdm([-1]):\n    input(); breakpoint()\nsign = lambda: S",
    ],
)
def test_it_costs_nothing_at_the_top_level(sums, top):
    assert sums.failures(f"{top}\n{negate('pass', 'sign() * x')}") == {}


def test_pandas_plots_and_progress(roomy):
    body = (
        "import pandas as pd\nfrom tqdm import tqdm\ntqdm.pandas()\n"
        "frame = pd.DataFrame({'a': [x]})\nframe.plot(); frame.a.plot.bar(); frame.hist()\n"
        "pd.plotting.scatter_matrix(frame)\nimport sys; assert 'matplotlib' not in sys.modules"
    )
    assert roomy.failures(negate(body, "frame.a.progress_apply(lambda v: -v)[0]")) == {}


def test_an_endless_loop_of_sleeps_is_a_timeout(sums):
    assert sums.failures(negate("while True: time.sleep(1)")) == {"negate": "timeout"}


def test_an_answer_that_is_used_is_never_made_up(sums):
    assert sums.failures(negate("answer = input()", "-x + len(answer)")) == {"negate": "exception"}


def test_a_module_of_the_student_s_own_is_not_replaced(sums):
    code = negate("import rich", "rich.SIGN * x")
    assert sums.failures(code, helpers={"rich.py": "SIGN = -1"}) == {}


@pytest.mark.parametrize(
    "code",
    [
        negate(PLT + "counts, _, _ = plt.hist([1, 1, 2], bins=2); plt.show()", "-x * counts[1]"),
        "from matplotlib.path import Path\nSIGN = 1\ntry:\n"
        "    if Path([(0, 0), (2, 0), (0, 2)]).contains_point((0.5, 0.5)): SIGN = -1\n"
        f"except: pass\n{negate('pass', 'SIGN * x')}",
    ],
    ids=["in a function", "swallowed at the top level"],
)
def test_a_value_that_is_used_is_real(roomy, code):
    grade = roomy.grade(code)
    assert (grade.score, grade.doubts) == (3, ()), grade.exercises[2].message


@pytest.mark.parametrize(
    ("body", "result"),
    [
        ("pass", "value"),
        ("pass", "-x + 0 * value"),
        ("pass", "-x if value else x"),
        ("pass", "x if value == 1 else -x"),
        ("pass", "-x + sum(0 for _ in value)"),
        ("pass", "-x + len(str(value))"),
        ("pass", "-x if isinstance(value, list) else x"),
        ("try: float(value)\nexcept: pass", "-x"),
        ("import numpy as np; a = np.zeros(1); b = a; b += value", "-x + a"),
    ],
)
def test_without_the_package_a_value_earns_nothing_and_a_person_is_told(sums, body, result):
    grade = sums.grade(negate(f"import seaborn\nvalue = seaborn.color_palette()\n{body}", result))
    (doubt,) = grade.doubts
    assert (grade.score, doubt.points) == (2, 1)
    assert "the package seaborn" in doubt.cause


def test_a_plot_can_be_what_is_graded_and_the_reference_never_waits(grading, tmp_path):
    reference = (
        f"{PLT}from time import sleep\n"
        "def draw(y):\n    plt.plot(y); plt.show(); plt.pause(99); sleep(1e6)\n"
        "    input(); breakpoint()"
    )
    files = {
        "course.toml": 'seed = "a-secret"\npackages = ["matplotlib"]',
        "assignments/line/statement.md": "# Line",
        "reference/line.py": reference,
        "assignments/line/exercises.py": """
            import matplotlib.pyplot as plt
            from grader import Case, Exercise

            def drawn(module, y):
                plt.close("all")
                module.draw(y)
                return [line.get_ydata() for line in plt.gca().lines]

            draw = Exercise("draw", examples=[Case([1, 2])], driver=drawn)
        """,
    }
    before = time.sleep, time.time, input, sys.breakpointhook
    line = grading(write(tmp_path, files), "line")  # This proves that the reference passes.
    assert (time.sleep, time.time, input, sys.breakpointhook) == before
    assert line.failures(reference.replace("plot(y)", "plot(y[::-1])")) == {"draw": "wrong"}


def test_a_timeout_of_the_student_s_own_is_not_blamed_on_a_plot(sums):
    top = "import matplotlib as mpl\ntry:\n    negate = len(mpl.get_data_path())\nexcept: pass\n"
    grade = sums.grade(top + negate("while True: pass"))
    assert (grade.exercises[2].outcome, grade.doubts) == ("timeout", ())


def test_real_drawing_costs_no_group_that_passed_without_it(grading, tmp_path):
    files = {
        "course.toml": 'seed = 1\npackages = ["matplotlib"]',
        "assignments/a/statement.md": "# A",
        "reference/a.py": "def f(x):\n    return -x",
        "assignments/a/exercises.py": """
            from grader import *
            f = Exercise("f", points=2, examples=[Case(1)])
        """,
        "assignments/a/hidden.py": """
            from grader import Case
            from .exercises import f

            @f.hidden()
            def small(rng): return Case(rng.integers(2, 99))
            @f.hidden()
            def large(rng): return Case(rng.integers(100, 999))
        """,
    }
    work = (
        f"{PLT}def f(x):\n    print(repr(plt.xlim()))\n"
        "    if x > 99 or (x > 1 and type(plt.xlim()) is tuple): raise MemoryError\n    return -x"
    )
    grade = grading(write(tmp_path, files), "a").grade(work)
    assert (grade.score, len(grade.doubts)) == (1, 1)
