"""Importing a program's own modules, which exist only as text."""

import __future__

import ast
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType

from grader.core.loading.gaps import NOT_IMPORTED
from grader.core.loading.names import DefinitionNode, mentions
from grader.core.model.program import Program, Source, module_name

# The process cannot go on without its own copies of these.
_IN_USE = ("grader", "numpy", *sys.builtin_module_names)


class OwnModules:
    """An import hook. It looks beside the entry point, in the root, and then in any folder."""

    def __init__(self, program: Program, run: Callable[[Source, ModuleType], None]) -> None:
        self.package = module_name(program.main.folder).removesuffix(".")
        self._run, self._folder = run, program.main.folder
        self._by_path: dict[str, Source] = {}
        self._by_name: dict[str, Source] = {}
        self._packages: set[str] = set()
        self._is_tree, self._root = program.is_tree, Path.cwd()
        self._given: dict[str, bytes] = {}
        self.given_mentions: dict[str, set[str]] = {}
        """The names in each given function or class, which may call the student's."""
        for source in program.sources if self.package or program.is_tree else program.helpers:
            self.add(source)
        for path, code in program.given:
            self.add(Source.script(path, code.decode(errors="replace")))
            self._given[path] = code

    def add(self, source: Source) -> None:
        """Nothing takes the place of a given module."""
        if source.name.removeprefix(self._folder) in self._given or not source.cells:
            return
        self._by_path[source.name] = source
        # A tree's notebook is a module too, unless it is named after the library that it teaches.
        is_module = not source.is_notebook or source.name.endswith(".py")
        if is_module or (self._is_tree and not PathFinder.find_spec(source.module)):
            self._by_name[module_name(source.name)] = source
            parts = module_name(source.folder).split(".")
            self._packages.update(".".join(parts[:end]) for end in range(1, len(parts)))
        if self not in sys.meta_path:
            sys.meta_path.insert(0, self)

    def at(self, path: str) -> Source:
        """The file that `%run` means."""
        names = (f"{up}{path}{end}" for up in (self._folder, "") for end in ("", ".py", ".ipynb"))
        for source in filter(None, map(self._by_path.get, names)):
            return source
        raise FileNotFoundError(f"{path} was not handed in")

    def shadow_loaded_modules(self) -> None:
        """In a new Python, a student's `queue.py` is found before the library's."""
        for name in self._by_name:
            if (short := name.removeprefix(f"{self.package}.")) not in _IN_USE:
                sys.modules.pop(short, None)

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        top = name.partition(".")[0]
        near = [f"{self.package}.", ""]
        if any(name == module_name(path) for path in self._given):
            near = [""]
        # The rest serves a `sys.path.append("lib")`, after which installed modules come first.
        for prefix in (*near, *(f"{package}." for package in sorted(self._packages))):
            if prefix + name in self._by_name or prefix + name in self._packages:
                # A folder without `__init__.py` gives way to an installed package too.
                is_weak = prefix not in near or not (self._is_tree or prefix + top in self._by_name)
                if is_weak and PathFinder.find_spec(top):
                    return None
                spec = ModuleSpec(name, self, is_package=prefix + name in self._packages)  # type: ignore[arg-type]
                spec.loader_state = self._by_name.get(prefix + name)
                return spec
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        """The default module will do."""

    def exec_module(self, module: ModuleType) -> None:
        source = module.__spec__ and module.__spec__.loader_state
        if source and source.name in self._given:
            self._run_given(source.name, module)
        elif source:
            self._run(source, module)

    def _run_given(self, path: str, module: ModuleType) -> None:
        """All of the instructor's code runs, and no ban holds for it."""
        module.__file__ = file = str(self._root / path)
        code = compile(self._given[path], file, "exec", dont_inherit=True)
        for node in ast.parse(self._given[path]).body if self._is_tree else ():
            if isinstance(node, DefinitionNode):
                alone = compile(ast.Module([node], []), file, "exec", dont_inherit=True)
                self.given_mentions.setdefault(node.name, set()).update(mentions(alone))
        try:
            exec(code, vars(module))
        except Exception:
            # It may import a student's broken function, which must take nothing else with it.
            flags = code.co_flags & __future__.annotations.compiler_flag
            for node in _one_import_at_a_time(ast.parse(self._given[path]).body):
                with suppress(Exception):
                    alone = compile(ast.Module([node], []), file, "exec", flags, dont_inherit=True)
                    exec(alone, vars(module))


def lacking_in_own_module(error: BaseException) -> str | None:
    """The name that the error finds missing from one of the program's modules."""
    match error:
        case ImportError(name=str(home), msg=str(text)) if found := NOT_IMPORTED.match(text):
            module, name = sys.modules.get(home), found[1]
        case AttributeError(obj=ModuleType() as module, name=str(name)):
            pass
        case _:
            return None
    return name if isinstance(getattr(module, "__loader__", None), OwnModules) else None


def _one_import_at_a_time(statements: list[ast.stmt]) -> Iterator[ast.stmt]:
    for node in statements:
        if isinstance(node, ast.ImportFrom):
            for alias in node.names:
                yield ast.copy_location(ast.ImportFrom(node.module, [alias], node.level), node)
        else:
            yield node
