"""A reference that is a whole program, as a module for the course's own code to build on.

Known mistakes and hidden cases call its functions in the grader's process. So its definitions are
run here, but no statement that talks to a user.
"""

import ast
import builtins
import io
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout, suppress
from functools import partial
from importlib.util import decode_source, resolve_name
from types import ModuleType
from typing import Any

from grader.core.loading.alarm import TimeIsUp, cpu_alarm
from grader.core.loading.dependencies import Dependencies
from grader.core.loading.names import code_objects
from grader.core.loading.statements import Compiler, Statement
from grader.core.model.limits import Limits
from grader.core.model.program import Files, Program, Source
from grader.core.runner.scratch import among

_TALKING = {"input", "stdin", "argv", "parse_args", "print", "stdout", "exit", "quit", "_exit"}


class Definitions:
    """Its modules stay out of `sys.modules`, where another course may have the same names."""

    def __init__(
        self,
        program: Program,
        rewrite: Callable[[ast.Module], ast.Module] | None = None,
        **names: Any,
    ) -> None:
        """Each module starts with these `names`."""
        self.compiler = Compiler((), is_literal=False, rewrite=rewrite)
        given = (Source.script(at, decode_source(code)) for at, code in program.only_code().given)
        self._sources = {one.module: one for one in (*program.sources, *given) if one.cells}
        self._main, self._given, self._names = program.main, program.given, names
        self._modules: dict[str, ModuleType] = {}

    def top(self) -> ModuleType:
        """Return the entry point, from which a tree's modules hang."""
        top = self.module(self._main.module) if self._main.cells else ModuleType(__name__)
        vars(top).setdefault("__getattr__", self._attribute)
        return top

    def module(self, name: str) -> ModuleType:
        parent, _, short = name.rpartition(".")
        above = self.module(parent) if parent else None
        if name not in self._modules:
            # A dataclass needs the name of a loaded module.
            self._modules[name] = module = ModuleType(__name__)
            vars(module).update(self._names, __getattr__=lambda to: self._attribute(f"{name}.{to}"))
            if source := self._sources.get(name):
                self._run(source, module)
            if above:
                setattr(above, short, module)
        return self._modules[name]

    def has(self, name: str) -> bool:
        return any(f"{one}.".startswith(f"{name}.") for one in self._sources)

    def _attribute(self, name: str) -> Any:
        """A dotted name is an attribute too, as it is in a student's process."""
        home, _, short = name.rpartition(".")
        if self.has(name):
            return self.module(name)
        if self.has(home) and short in vars(self.module(home)):
            return vars(self.module(home))[short]
        raise AttributeError(f"the reference defines no {name} that can be had without running it")

    def _run(self, source: Source, module: ModuleType) -> None:
        namespace = vars(module)
        namespace["__builtins__"] = _Builtins(__import__=self._import)
        namespace["__package__"] = source.folder.replace("/", ".").rstrip(".")
        namespace["__file__"] = source.name
        cells = (self.compiler.compile(source, cell) for cell in source.only_code().cells)
        statements = [one for cell in cells for one in cell if not one.as_main]
        dependencies = Dependencies(statements)
        declared = {name for one in statements if _declares(one) for name in one.writes}
        needed = dependencies.reach(declared)[0] if source.is_notebook else set(statements)
        with _apart(self._given):
            for statement in statements:
                if statement in needed and statement.code and not _talks(statement, dependencies):
                    # What fails here is lacking only to the code that asks for it.
                    with (
                        suppress(Exception, SystemExit, TimeIsUp),
                        cpu_alarm(Limits().load_seconds()) as alarm,
                    ):
                        alarm.run(partial(exec, statement.code, namespace))

    def _import(
        self, name: str, scope: Any = None, _: Any = None, names: Sequence[str] = (), level: int = 0
    ) -> ModuleType:
        name = resolve_name("." * level + name, scope["__package__"]) if level else name
        if not self.has(name):
            return __import__(name, fromlist=names or ())
        module = self.module(name)
        return module if names else self.module(name.partition(".")[0])


class _Builtins(dict[str, Any]):
    """It looks each name up anew, since `input` is replaced while a script's mistake runs."""

    def __missing__(self, name: str) -> Any:
        return vars(builtins)[name]


@contextmanager
def _apart(given: Files) -> Iterator[None]:
    """The statements get neither the instructor's terminal nor their working folder."""
    keyboard, sys.stdin = sys.stdin, io.StringIO()
    try:
        with among(given, even_if_none=True), redirect_stdout(io.StringIO()):
            yield
    finally:
        sys.stdin = keyboard


def _declares(statement: Statement) -> bool:
    return statement.defines or isinstance(statement.node, ast.Import | ast.ImportFrom)


def _talks(statement: Statement, dependencies: Dependencies) -> bool:
    if _declares(statement) or not statement.code:
        return False
    names = (name for part in code_objects(statement.code) for name in part.co_names)
    return any(_TALKING & dependencies.mentioned_by(name) for name in set(names))
