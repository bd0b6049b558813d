"""The action of running a script from the top, on one case's input, arguments and files."""

import atexit
import re
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from grader.core.loading.advice import exception_reason
from grader.core.loading.literal import Unparsable, Unstarted
from grader.core.loading.workspace import Workspace
from grader.core.model.limits import MB, Limits
from grader.core.model.observation import Fault, Observation
from grader.core.model.outcome import Outcome
from grader.core.model.program import Source
from grader.core.runner.inside.terminal import FAREWELL, Halted, Terminal, under_terminal
from grader.core.runner.protocol import Arguments
from grader.core.text import count

_FORM = 'a script\'s case is Case("typed text", args=["-n", "3"], files={"in.txt": "text"})'
_AT_THE_END = " By then it had read past the end of its input."
_ENDS_IN_STUB = re.compile(
    r"^if __name__ == .*\n(?:(?:[ \t#].*)?\n)*    raise NotImplementedError\s*\Z", re.MULTILINE
)
_PROMPT = re.compile(r"""(?<=input\()(?:"[^"\n]*+"|'[^'\n]*+')""")


class Setting(NamedTuple):
    """What a case gives a script."""

    typed: str
    args: list[str]
    files: dict[str, bytes]

    @classmethod
    def of(cls, arguments: Arguments) -> "Setting":
        """A `TypeError` tells the author what a case should look like."""
        typed, named = arguments[0] or ("",), dict(arguments[1])
        args, files = named.pop("args", ()), named.pop("files", {})
        fits = len(typed) == 1 and isinstance(typed[0], str) and not named
        fits &= isinstance(args, list | tuple) and isinstance(files, Mapping)
        if not (fits and all(isinstance(one, str | bytes) for one in files.values())):
            raise TypeError(_FORM)
        for name in files:
            if PurePosixPath(name).is_absolute() or ".." in PurePosixPath(name).parts:
                raise TypeError(f"the file {name} must lie in the working folder")
        contents = {k: v.encode() if isinstance(v, str) else v for k, v in files.items()}
        # Whoever types ends the last line too.
        text = typed[0] and typed[0].removesuffix("\n") + "\n"
        return cls(text, list(map(str, args)), contents)


class Execute(NamedTuple):
    name: str
    limits: Limits
    is_piped: bool = False
    """Its input is given as it is, and the last line need not end."""

    def bind(self, workspace: Workspace) -> Callable[[Arguments], Observation] | Fault:
        if not isinstance(workspace, Unstarted):
            # In the grader's own process, a known mistake is a function that acts as the script.
            return partial(self._run, workspace, getattr(workspace.module, self.name), self.name)
        if source := workspace.program.source_of(self.name):
            return partial(
                self._run, workspace, partial(_to_its_end, workspace, source), source.name
            )
        return Fault(Outcome.MISSING, f"{self.name.replace('.', '/')}.py was not handed in.")

    def _run(
        self, workspace: Workspace, script: Callable[[], object], path: str, arguments: Arguments
    ) -> Observation:
        setting, folder = Setting.of(arguments), Path.cwd()
        if self.is_piped:
            setting = setting._replace(typed=arguments[0][0])
        for name, content in setting.files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
        before = _contents(folder)
        sources = workspace.program.sources if isinstance(workspace, Unstarted) else ()
        text = _PROMPT.sub("", "\n".join(one.text for one in sources))
        terminal = Terminal(setting.typed, self.limits.output_mb * MB // 4, text)
        code, fault = 0, None
        try:
            with terminal.attached([path, *setting.args]):
                try:
                    under_terminal(script)
                except SystemExit as end:
                    code = _exit_code(end.code, terminal)
        except Unparsable as broken:
            return Observation(fault=broken.fault)
        except MemoryError:
            raise
        except (Exception, Halted) as error:
            fault = self._explain(error, terminal, setting, workspace)
            # The starter's last line may have been left below a whole program.
            if (
                fault.outcome is Outcome.UNTOUCHED
                and terminal.screen
                and _ENDS_IN_STUB.search(text)
            ):
                fault = None
        if terminal.halt:
            fault = self._explain(terminal.halt, terminal, setting, workspace)
        changed = {} if fault else _changes(before, folder)
        return Observation({"screen": terminal.screen, "files": changed, "code": code}, fault)

    def _explain(
        self, error: BaseException, terminal: Terminal, setting: Setting, workspace: Workspace
    ) -> Fault:
        location, function = workspace.innermost(error)
        if terminal.is_flooded:
            reason = f"It printed more than {self.limits.output_mb / 4:g} MB: a loop never ends."
            return Fault(Outcome.OVER_LIMIT, reason, location)
        if terminal.empty_reads and isinstance(error, EOFError | Halted):
            lines = count(len(setting.typed.splitlines()), "line")
            verb = "keeps asking" if terminal.halt else "asks"
            reason = f"It {verb} for more input, but this case types only {lines}."
            return Fault(Outcome.EXCEPTION, reason, location, ("EOFError",))
        if isinstance(error, NotImplementedError) and function == "<module>":
            reason = (
                "It still has the starter's raise NotImplementedError: write the program there."
            )
            return Fault(Outcome.UNTOUCHED, reason, location)
        fault = workspace.explain(error, self.limits)
        if getattr(error, "filename", None) in (*setting.args, *setting.typed.split("\n")):
            # The case itself names the file, and so means it to be missing.
            fault = replace(fault, reason=exception_reason(error), gap=None)
        return replace(fault, reason=fault.reason + _AT_THE_END * bool(terminal.empty_reads))


def _to_its_end(workspace: Unstarted, source: Source) -> None:
    """As Python does, it then waits for the script's threads, and calls its exit handlers."""
    atexit._clear()
    earlier = set(threading.enumerate())
    try:
        workspace.start(source)
    except SystemExit:
        _finish(earlier)
        raise
    _finish(earlier)


def _finish(earlier: set[threading.Thread]) -> None:
    # An executor's idle threads end only when this tells them to.
    for stop in reversed(getattr(threading, "_threading_atexits", ())):
        stop()
    for thread in set(threading.enumerate()) - earlier:
        if not thread.daemon:
            thread.join()
    atexit._run_exitfuncs()


def _exit_code(status: object, terminal: Terminal) -> int:
    if status is None or isinstance(status, int):
        return int(status or 0)
    terminal.flush()
    terminal.show(FAREWELL, f"{status}\n".encode(errors="replace"))
    return 1


def _contents(folder: Path) -> dict[str, object]:
    """A clock is too coarse to tell that a small file was written again."""
    found: dict[str, object] = {}
    for file in folder.rglob("*"):
        with suppress(OSError):
            if file.is_file():
                status = file.stat()
                mark = (
                    file.read_bytes()
                    if status.st_size < MB
                    else (status.st_size, status.st_mtime_ns)
                )
                found[file.relative_to(folder).as_posix()] = mark
    return found


def _changes(before: dict[str, object], folder: Path) -> dict[str, bytes | None]:
    """A file that was removed has None. Libraries keep their caches in hidden folders."""
    after = _contents(folder)
    names = (name for name in sorted({*before, *after}) if before.get(name) != after.get(name))
    return {
        name: (folder / name).read_bytes() if name in after else None
        for name in names
        if not name.startswith((".cache/", ".config/", "fontlist-"))
    }
