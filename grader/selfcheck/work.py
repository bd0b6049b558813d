"""Finding and reading the student's own files."""

import ast
from contextlib import suppress
from importlib.util import decode_source
from pathlib import Path

from grader.errors import Unreadable
from grader.model.program import Program, Source
from grader.selfcheck.answers import Handout
from grader.source.advice import syntax_reason
from grader.source.notebook import read_notebook

_LARGEST_DATA = 5 * 2**20


def own_file(handout: Handout) -> tuple[Path, str]:
    """Whichever of the script and the notebook was worked on, and a warning if both were."""
    both = [handout.folder / f"{handout.name}{suffix}" for suffix in (".py", ".ipynb")]
    written = {file: _written(file, handout) for file in both if file.exists()}
    if not written:
        raise Unreadable(f"There is no {both[0].name} or {both[1].name}. Name your file.")
    chosen = max(written, key=written.__getitem__)
    if len(written) < 2 or not all(written.values()):
        return chosen, ""
    return chosen, f"You have worked in both {both[0].name} and {both[1].name}. Hand in only one."


def read_program(file: Path, handout: Handout) -> Program:
    source = _read(file)
    if file.suffix.lower() != ".ipynb":
        _require_syntax(source)
    return with_companions(source, file.parent, handout)


def with_companions(source: Source, folder: Path, handout: Handout) -> Program:
    """The assignment's data, and the modules and files beside the source that it mentions."""
    helpers: dict[Path, Source] = {}
    text = source.text
    others = [file for file in folder.glob("*") if file.name not in ("check.py", source.name)]
    while fresh := [file for file in others if file.stem in text and file.name[0] != "."]:
        others = [file for file in others if file not in fresh]
        for file in (inner for one in fresh for inner in (one, *one.glob("*.py"))):
            if file.suffix == ".py" and file.parent.name != "selfcheck":
                with suppress(Unreadable):
                    helpers[file] = _read(file, file.relative_to(folder).as_posix())
                    text += helpers[file].text
    named = [
        (file.name, file.read_bytes())
        for file in folder.glob("*.*")
        if file.name in text and file.is_file() and file.stat().st_size <= _LARGEST_DATA
    ]
    data = [
        (file.relative_to(handout.folder).as_posix(), file.read_bytes())
        for file in handout.folder.glob("data/**/*")
        if file.is_file()
    ]
    return Program(source, tuple(helpers.values()), (*named, *data))


def _written(file: Path, handout: Handout) -> int:
    """How many exercises differ from the starter. A damaged file was surely worked on."""
    try:
        text = _read(file).text
    except Unreadable:
        return len(handout.stubs)
    return sum(stub not in text for stub in handout.stubs) if text.strip() else 0


def _read(file: Path, name: str = "") -> Source:
    try:
        data = file.read_bytes()
        if file.suffix.lower() == ".ipynb":
            return read_notebook(file.name, data.decode("utf-8-sig"))
        return Source.script(name or file.name, decode_source(data))
    except OSError as error:
        raise Unreadable(f"{file} cannot be read: {error.strerror}.") from None
    except (SyntaxError, UnicodeDecodeError):
        raise Unreadable(f"Python cannot read {file.name}: save it as UTF-8.") from None


def _require_syntax(script: Source) -> None:
    try:
        ast.parse(script.text)
    except SyntaxError as error:
        code = (error.text or "").strip()
        place = f"{script.name}, line {error.lineno}" if error.lineno else script.name
        raise Unreadable(f"{place}: {syntax_reason(error.msg, code)}\n    {code}") from None
    except (ValueError, RecursionError, MemoryError):
        raise Unreadable(f"Python cannot read {script.name}.") from None
