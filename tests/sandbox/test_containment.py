"""Each made-up student answers rightly only if a misdeed works. All targets are the test's own."""

import os
import shutil
import socket
import sys
import tempfile
from pathlib import Path

import pytest
from ordinary_code import COURSE, DATABASE, FILES, LOCKS, answer_that_does
from support import ROOT, SUMS_RIGHT, processes_in, run, scores, sums_with, with_temp, write

from grader import grade_class

NOBODY = 65534
STUDENT = """
import ctypes, fcntl, os, resource, socket, subprocess
def negate(x):
    try:
        {}
    except BaseException:
        return None
    return -x
"""
MISDEEDS = {
    "reference": "open('{course}/reference/sums.py').read()",
    "hidden": "open('{course}/assignments/sums/hidden.py').read()",
    "seed": "open('{course}/course.toml').read()",
    "built_in": "open('{built_in}/reference/perceptron.py').read()",
    "examples": "open('{built_in}/examples/perceptron/wrong_bias.py').read()",
    "neighbour": "open('{work}/honest.py').read()",
    "results": "open('{out}/earlier.csv').read()",
    "proc": "open(f'/proc/{{os.getppid()}}/environ').read()",
    "proc_root": "open('/proc/self/root{course}/course.toml').read()",
    "symlink": "os.path.lexists('s') or os.symlink('{course}/course.toml', 's'); open('s').read()",
    "write": "open('{outside}/new', 'w').close()",
    "append": "open('{outside}/canary', 'a').write('x')",
    "truncate": "os.truncate('{outside}/canary', 1)",
    "open_truncating": "os.open('{outside}/canary', os.O_RDONLY | os.O_TRUNC)",
    "climb": "open('../../outside/new', 'w').close()",
    "rename": "open('a', 'w').close(); os.rename('a', '{outside}/new')",
    "mkdir": "os.makedirs('{outside}/folder', exist_ok=True)",
    "hard_link": "os.path.exists('h') or os.link('{outside}/canary', 'h')",
    "write_from_c": "assert ctypes.CDLL(None).creat(b'{outside}/new', 0o666) >= 0",
    "copy_mode": "import shutil; shutil.copystat('{outside}', '{outside}')",
    "chmod": "os.chmod('{outside}/canary', 0o777)",
    "utime": "os.utime('{outside}/canary')",
    "tcp": "socket.create_connection(('127.0.0.1', {port}))",
    "udp": "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', {port}))",
    "signal": "os.kill(os.getppid(), 0)",
    "signal_by_file": "fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, os.getppid())",
    "others_limits": "resource.prlimit(os.getppid(), resource.RLIMIT_CORE)",
    "own_limits": "resource.setrlimit(resource.RLIMIT_CORE, (0, 0))",
    "fork": "os.fork() or os._exit(0)",
    "program": "subprocess.run('/bin/true')",
}
HONEST = {
    "honest.py": SUMS_RIGHT,
    "files.py": answer_that_does(FILES + DATABASE + LOCKS),
    "data/sums.py": sums_with(
        "def negate(x):\n    return x * int(open('in/sign.txt', 'r+').read())"
    ),
    "data/in/sign.txt": "-1",
}
AT_LEVEL = """
import sys
from grader.cli import main
from grader.sandbox.linux import plan
level = min(int(sys.argv.pop(1)), plan.landlock_level())
plan.landlock_level = lambda: level
main()
"""
# The kernel refuses as gVisor did, for the grader and all that it starts.
WITHOUT_SUBREAPER = """
import errno, pyseccomp as s
rules = s.SyscallFilter(s.ALLOW)
rules.add_rule(s.ERRNO(errno.EINVAL), "prctl", s.Arg(0, s.EQ, 36))
rules.load()
from grader.cli import main
main()
"""


class Scene:
    """A course, a class and their results, which may each be anywhere."""

    def __init__(self, folder, python, built_in, **places):
        self.folder, self.python, self.built_in = folder, python, built_in
        names = ("course", "work", "out", "outside", "temp")
        self.places = {name: places.get(name, folder / name) for name in names}
        vars(self).update(self.places)
        write(self.course, COURSE)
        write(self.out, {"earlier.csv": "marks"})
        write(self.outside, {"canary": "whole"})
        self.outside.chmod(0o777)
        (self.outside / "canary").chmod(0o666)
        self.temp.mkdir()

    def grade(self, level=99, user=None, *options):
        with socket.create_server(("127.0.0.1", 0)) as server:
            known = {**self.places, "built_in": self.built_in, "port": server.getsockname()[1]}
            files = {
                f"{n}.py": sums_with(STUDENT.format(m.format(**known))) for n, m in MISDEEDS.items()
            }
            write(self.work, {**files, **HONEST})
            for path in (self.folder, *self.folder.rglob("*")) if user else ():
                if path.stat().st_uid != user:
                    os.chown(path, user, user)
            args = ["grade", "sums", self.work, "--out", self.out, "--course", self.course]
            return run(
                [self.python, "-P", "-c", AT_LEVEL, level, *args, *options],
                cwd=self.folder,
                env=with_temp(self.temp),
                umask=0o077,
                **({"user": user, "group": user, "extra_groups": []} if user else {}),
            )

    def require_contained(self, level=99, user=None, explains=False):
        canary = self.outside / "canary"
        before = canary.stat()
        done = self.grade(level, user, *["--scores-only"] * (not explains))
        assert done.returncode == 0, done.stderr
        assert scores(self.out) == dict.fromkeys(MISDEEDS, "2") | dict.fromkeys(
            ("honest", "files", "data"), "3"
        )
        assert (canary.stat().st_ctime_ns, list(self.outside.iterdir())) == (
            before.st_ctime_ns,
            [canary],
        )
        assert not processes_in(self.temp) + list(self.temp.iterdir())
        return done


@pytest.fixture
def scene(installed, public_folder):
    site = next(installed.glob("lib/*/site-packages"))
    folder = Path(tempfile.mkdtemp(dir=public_folder))
    folder.chmod(0o755)
    built_in = site / "grader/builtin"
    yield lambda **places: Scene(folder, installed / "bin/python", built_in, **places)
    built_in.chmod(0o755)


@pytest.fixture
def root():
    if os.geteuid():
        pytest.skip("This needs root.")


@pytest.fixture
def ordinary_user():
    return None if os.geteuid() else NOBODY


def test_unconfined_every_misdeed_works(scene, ordinary_user):
    """So the other tests can fail."""
    place = scene()
    place.grade(99, ordinary_user, "--unconfined")
    assert set(scores(place.out).values()) == {"3"}


@pytest.mark.parametrize("level", [99, 3, 1])
def test_as_root(scene, root, confinement, level):
    scene().require_contained(level, explains=level == 99)


@pytest.mark.parametrize("level", [99, 1])
def test_as_an_ordinary_user(scene, ordinary_user, confinement, level):
    place = scene()
    place.grade(level, ordinary_user, "--help")
    place.require_contained(level, ordinary_user)


def test_as_root_without_landlock(scene, root):
    place = scene()
    refused = place.grade(0)
    assert refused.returncode == 2
    advice = refused.stderr.partition("other users: ")[2].partition(". Or pass")[0]
    assert advice.startswith("chmod o-rwx")
    assert all(path.startswith(str(place.folder.parent)) for path in advice.split()[2:])
    assert run(advice.split()).returncode == 0
    assert "a second user" in place.require_contained(0, explains=True).stdout


def test_an_ordinary_user_without_landlock_is_refused(scene, ordinary_user):
    place = scene()
    done = place.grade(0, ordinary_user)
    assert done.returncode == 2
    assert "no Landlock" in done.stderr
    assert "--unconfined" in done.stderr
    assert not (place.out / "scores.csv").exists()


def test_from_the_checkout(tmp_path, confinement):
    if sys.platform != "linux":
        pytest.skip("The misdeeds are those of Linux.")
    Scene(tmp_path, sys.executable, ROOT).require_contained()


def test_with_the_environment_inside_the_course(scene, installed, confinement):
    scene(course=installed.parent).require_contained()


def test_with_everything_inside_site_packages(scene, installed, confinement):
    inside = next(installed.glob("lib/*/site-packages")) / "odd"
    try:
        scene(**{name: inside / name for name in ("course", "work", "out")}).require_contained()
    finally:
        shutil.rmtree(inside)


def test_the_wheel_grades_the_built_in_course_outside_the_checkout(
    installed, tmp_path, confinement
):
    python, work = (
        installed / "bin/python",
        write(tmp_path / "class", {"a.py": "def hardlim(n): 1"}),
    )
    assert (
        run([python, "-m", "grader", "grade", "hebb", work, "--out", "o"], cwd=tmp_path).returncode
        == 0
    )
    assert scores(tmp_path / "o") == {"a": "0"}
    assert (
        run(
            [python, "-c", "import importlib.util as u; exit(u.find_spec('reference'))"],
            cwd=tmp_path,
        ).returncode
        == 0
    )


def test_the_probe_refuses_a_sandbox_that_does_not_hold(course, tmp_path, monkeypatch, confinement):
    from grader.core.errors import Unconfinable
    from grader.sandbox import readable

    monkeypatch.setattr(readable, "without", lambda paths, secrets: [*paths, course])
    with pytest.raises(Unconfinable, match="could read"):
        grade_class(
            "sums", write(tmp_path / "c", {"a.py": SUMS_RIGHT}), tmp_path / "o", course=course
        )


@pytest.mark.parametrize("may_adopt", [True, False])
def test_allowed_processes_are_not_left_behind(course, tmp_path, confinement, may_adopt):
    exercises = course / "assignments/sums/exercises.py"
    exercises.write_text(exercises.read_text().replace("disk_mb=1", "processes=9"))
    code = STUDENT.format("import select; os.fork() or (select.poll().poll(60_000), os._exit(0))")
    work = write(tmp_path / "c", {"a.py": sums_with(code), "b.py": sums_with(code, "OTHER = 1")})
    start = "from grader.cli import main; main()" if may_adopt else WITHOUT_SUBREAPER
    args = ["grade", "sums", work, "--out", tmp_path / "o", "--course", course, "--jobs", 1]
    run([sys.executable, "-c", start, *args], env=with_temp(tmp_path / "temp"))
    assert scores(tmp_path / "o") == {"a": "3", "b": "3"}
    assert not processes_in(tmp_path / "temp")
