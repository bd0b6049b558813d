"""Reading an assignment's solution, be that a script, a notebook or a tree of files."""

import ast
import re
from collections.abc import Iterable
from importlib.util import decode_source
from pathlib import Path
from types import ModuleType
from typing import Any

from grader.core.errors import CourseError, Unreadable
from grader.core.loading.magics import as_python
from grader.core.loading.names import DefinitionNode, writes
from grader.core.loading.statements import is_main_guard
from grader.core.model.program import Cell, Program, Source
from grader.core.reading import kinds
from grader.core.reading.files import File
from grader.core.reading.sources import read_source
from grader.core.reading.trees import entry_point
from grader.course.course import files_in
from grader.course.stubs import Binding, FunctionNode, is_literal

_CELL_MAGIC = re.compile(r"\A\s*%%(?:time|capture)\b.*")


def reference_path(root: Path, name: str) -> Path:
    script, *others = (root / "reference" / f"{name}{end}" for end in (".py", ".ipynb", ""))
    found = [path for path in (script, *others) if path.is_file() or files_in(path)]
    if len(found) > 1:
        raise CourseError(f"{found[0]} and {found[1]} are both the reference. Keep one.")
    if not found:
        raise CourseError(f"{script} is missing.")
    return found[0]


def read_program(path: Path, name: str) -> Program:
    """Read a file or a folder of the instructor's, as students' work is read."""
    if path.is_file():
        return Program(read_file(path, path.parent))
    files = files_in(path)
    sources = [read_file(file, path) for file in files if kinds.is_code(file.name)]
    data = (file for file in files if not kinds.is_code(file.name))
    contents = tuple((file.relative_to(path).as_posix(), file.read_bytes()) for file in data)
    return Program(*entry_point(sources, name), contents, is_tree=True)


def read_file(file: Path, top: Path) -> Source:
    entry = File(file.relative_to(top).as_posix(), file.stat().st_size, file.read_bytes)
    try:
        source = read_source(entry, decode_source)
    except Unreadable as error:
        raise CourseError(f"{top}: {error}") from None
    for cell in source.only_code().cells:
        try:
            ast.parse(python_in(cell))
        except SyntaxError as error:
            place = f"{file}, cell {cell.number}" if cell.number else file
            raise CourseError(f"{place}, line {error.lineno}: {error.msg}.") from None
    return source


def python_in(cell: Cell) -> str:
    """Return a cell's code without notebook syntax, and with its lines where they were."""
    if cell.number is None:
        return cell.text
    text = _CELL_MAGIC.sub("", cell.text)
    try:
        ast.parse(text)
    except SyntaxError:
        return as_python(text)
    return text


def python_of(source: Source) -> str:
    return "\n\n".join(map(python_in, source.only_code().cells))


def library_names(program: Program, module: str) -> dict[str, str]:
    """Return each name that the module takes from a library, with the import that gives it."""
    own, source = local_modules(program), program.source_of(module)
    return {
        alias.asname or alias.name: f"from {node.module} import {ast.unparse(alias)}"
        for node in (ast.parse(python_of(source)).body if source else ())
        if isinstance(node, ast.ImportFrom) and node.module and not node.level
        if node.module.partition(".")[0] not in own
        for alias in node.names
    }


def local_modules(program: Program) -> set[str]:
    paths = (*(one.name for one in program.sources), *dict(program.given))
    return {part.removesuffix(".py") for path in paths for part in path.split("/")}


def only_defines(source: Source) -> bool:
    """Tell whether importing the file reads no input, prints nothing and computes nothing."""
    return not source.is_notebook and all(map(is_quiet, ast.parse(source.text).body))


def is_quiet(node: ast.stmt) -> bool:
    match node:
        case ast.Import() | ast.ImportFrom() | ast.Expr(value=ast.Constant()):
            return True
        case ast.If():
            is_skipped = is_main_guard(node.test) or "TYPE_CHECKING" in ast.unparse(node.test)
            return is_skipped and not node.orelse
    return isinstance(node, DefinitionNode) or (isinstance(node, Binding) and is_literal(node))


def interface_of(program: Program) -> ModuleType:
    """Make a module with the program's names and signatures, without running any of it."""
    module = ModuleType(program.main.module)
    for source in program.sources:
        names = _interface(ast.parse(python_of(source)).body)
        if source is program.main:
            vars(module).update(names)
        if program.is_tree:
            vars(module).update({f"{source.module}.{name}": one for name, one in names.items()})
    return module


def _interface(statements: Iterable[ast.stmt]) -> dict[str, Any]:
    names: dict[str, Any] = {}
    for node in statements:
        if isinstance(node, FunctionNode):
            names[node.name] = _taking(node.args)
        elif isinstance(node, ast.ClassDef):
            methods = {one.name: one.args for one in node.body if isinstance(one, FunctionNode)}
            names[node.name] = _taking(methods.get("__init__"), skipped=1)
        else:
            names = dict.fromkeys(writes(node, set()), _taking(None)) | names
    return names


def _taking(arguments: ast.arguments | None, skipped: int = 0) -> Any:
    parts = (*arguments.posonlyargs, *arguments.args, *arguments.kwonlyargs) if arguments else ()
    return eval(f"lambda {', '.join(one.arg for one in parts[skipped:])}: None")
