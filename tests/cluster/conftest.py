import os
import subprocess
import sys
import time
from contextlib import suppress
from json import loads

import psutil
import pytest


class Dask:
    """A real `dask scheduler` and its workers, on loopback, with their own temporary folder."""

    def __init__(self, folder, options=()):
        self.folder, self.temporary, self._options = folder, folder / "tmp", options
        self.temporary.mkdir()
        self._processes = []
        self._file = folder / "scheduler.json"
        self.scheduler = self._start("scheduler", "--port", "0")

    @property
    def address(self):
        self.wait(lambda: self._file.exists() and self._file.read_text().endswith("}"))
        return loads(self._file.read_text())["address"]

    def worker(self, **environment):
        """Returns once it has joined."""
        log = self.folder / f"{len(self._processes)}.log"
        options = ("--no-nanny", "--nthreads", "1", "--local-directory", self.folder / "scratch")
        process = self._start("worker", *options, **environment)
        self.wait(lambda: "Registered to" in log.read_text())
        return process

    def wait(self, condition):
        deadline = time.monotonic() + 120
        while not condition():
            assert time.monotonic() < deadline, [
                log.read_text() for log in self.folder.glob("*.log")
            ]
            time.sleep(0.02)

    def left_behind(self):
        return [path.name for path in self.temporary.glob("neurograde*")]

    def close(self):
        for process in self._processes:
            family = []
            with suppress(psutil.NoSuchProcess):
                family = process.children(recursive=True)
                process.kill()
            psutil.wait_procs([process, *family], timeout=5)

    def _start(self, role, *options, **environment):
        common = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
        command = (sys.executable, "-m", "dask", role, "--scheduler-file", self._file)
        with (self.folder / f"{len(self._processes)}.log").open("w") as log:
            process = psutil.Popen(
                [*command, *common, *self._options, *options],
                cwd=self.folder,
                env={**os.environ, "TMPDIR": str(self.temporary), **environment},
                stdout=log,
                stderr=subprocess.STDOUT,
            )
        self._processes.append(process)
        return process


@pytest.fixture(scope="module")
def start_dask(tmp_path_factory):
    started = []

    def start(*options):
        started.append(Dask(tmp_path_factory.mktemp("dask"), options))
        return started[-1]

    yield start
    for dask in started:
        dask.close()
