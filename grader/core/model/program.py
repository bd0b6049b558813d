"""A program as text. Only the process that runs it parses it."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from io import BytesIO
from itertools import takewhile
from zipfile import ZipFile

Files = tuple[tuple[str, bytes], ...]
"""Each file is a relative POSIX path and its content."""
FILES = "files"
"""Under this keyword, a case brings files for the working folder."""
CHANGING_METHODS = {
    *("add", "append", "clear", "discard", "extend", "fill", "fit", "insert", "pop", "remove"),
    *("appendleft", "reverse", "setdefault", "sort", "update"),
}
"""A call of one of these is taken to change a variable."""

Position = tuple[int, int]
"""A cell's number and a line in it. A script's one cell is number 0."""


@dataclass(frozen=True)
class Output:
    """Something that a saved notebook shows with a cell."""

    media_type: str
    content: str
    """It is text, or an image in base 64."""


@dataclass(frozen=True)
class Cell:
    text: str
    number: int | None = None
    """The position among all of a notebook's cells, from 1. A script is one cell without it."""
    kind: str = "code"
    execution_count: int | None = None
    """The number that Jupyter shows beside a cell that was run."""
    ids: tuple[str, ...] = ()
    """Jupyter's id for it, and nbgrader's."""
    outputs: tuple[Output, ...] = field(default=(), repr=False)
    """They are read only for written answers, and no score depends on them."""


@dataclass(frozen=True)
class Source:
    """A script or a notebook."""

    name: str
    """Its path in the program's tree."""
    cells: tuple[Cell, ...]

    @classmethod
    def script(cls, name: str, text: str) -> "Source":
        return cls(name, (Cell(text),))

    @property
    def is_notebook(self) -> bool:
        return any(cell.number for cell in self.cells)

    @property
    def folder(self) -> str:
        """The path ends in a slash, unless it is empty."""
        return self.name[: self.name.rfind("/") + 1]

    @property
    def module(self) -> str:
        return module_name(self.name)

    @property
    def text(self) -> str:
        """Only the code is included."""
        return "\n\n".join(cell.text for cell in self.cells if cell.kind == "code")

    def only_code(self) -> "Source":
        code = (cell for cell in self.cells if cell.kind == "code")
        return replace(self, cells=tuple(replace(c, outputs=()) if c.outputs else c for c in code))


@dataclass(frozen=True)
class Reading:
    """A value to take from a program while its top level runs."""

    name: str
    expression: str
    stops: tuple[Position, ...] = ()
    """It is taken at the first of these at which it exists, or else at the end."""
    before: tuple[str, ...] = ()
    """Where its place is lost, it is also taken before any of these names is set."""
    is_last_chance: bool = False
    """After its last stop, the same expression answers another question."""
    is_placed: bool = True
    """It is false if its place is lost, and the place may matter."""
    cells: tuple[int, ...] = ()
    """The numbers of the cells that answer its question."""
    is_overwritten: bool = False
    """A cell that never ran sets it anew, or one just below its self-check changes it."""
    fresh: tuple[str, ...] = ()
    """Its answer must set these names, since other cells use them for other things."""
    own: frozenset[Position] = field(default=frozenset(), repr=False)
    """The lines at its question's place."""
    rivals: frozenset[Position] = field(default=frozenset(), repr=False)
    """The lines of other answers, which use its `fresh` names for their own ends."""
    answers: frozenset[Position] = field(default=frozenset(), repr=False)
    """The lines at the places of all questions."""
    given: frozenset[Position] = field(default=frozenset(), repr=False)
    """The lines that are as in the starter."""


@dataclass(frozen=True)
class Program:
    """A tree of files, whose root is the working folder."""

    main: Source
    """The entry point, in which the graded names are looked up."""
    helpers: tuple[Source, ...] = ()
    """The modules and notebooks that `main` may import or run."""
    files: Files = ()
    readings: tuple[Reading, ...] = ()
    given: Files = ()
    """The assignment's own modules and files. They replace any of the same path."""
    is_tree: bool = False
    """The assignment names each file. `main` has no cells unless one has the assignment's name."""
    is_deferred: bool = False
    """Loading runs none of it, since an action is to start it."""

    @classmethod
    def script(cls, name: str, text: str) -> "Program":
        return cls(Source.script(name, text))

    @property
    def sources(self) -> tuple[Source, ...]:
        return (self.main, *self.helpers)

    def only_code(self) -> "Program":
        main, *helpers = (source.only_code() for source in self.sources)
        modules = tuple(one for one in self.given if one[0].endswith(".py"))
        return replace(self, main=main, helpers=tuple(helpers), files=(), given=modules)

    def with_files(self, files: Files) -> "Program":
        """The new files replace any of the same path."""
        return replace(self, files=(*self.files, *files))

    def with_given(self, given: Files) -> "Program":
        return replace(self, given=given)

    def with_variant(self, files: Files) -> "Program":
        """A student's own copy of a file is replaced too, wherever they keep it."""
        originals = self.originals()
        changed = dict((*files, *_members(files))) if originals else {}
        own = tuple((path, changed.get(originals.get(path, ""), old)) for path, old in self.files)
        return replace(self, files=own, given=tuple(dict((*self.given, *files)).items()))

    def originals(self) -> dict[str, str]:
        """For each of its files that has a given file's name or content, that file's path."""
        found = {
            path: _original(path, data, self.given) or _original(path, data, _members(self.given))
            for path, data in self.files
        }
        return {path: original for path, original in found.items() if original}

    def entered_at(self, module: str) -> "Program":
        """A tree with this file as its entry point, and with only that file's variables."""
        if not self.is_tree:
            return self
        main = self.source_of(module) or Source(module, ())
        others = (one for one in self.sources if one is not main and one.cells)
        readings = (one for one in self.readings if one.name.rpartition(".")[0] == module)
        return replace(self, main=main, helpers=tuple(others), readings=tuple(readings))

    def with_source(self, new: Source) -> "Program":
        """The source replaces the one of its name, or else is added."""
        if new.name == self.main.name:
            return replace(self, main=new)
        helpers = {one.name: one for one in (*self.helpers, new)}
        return replace(self, helpers=tuple(helpers.values()))

    def source_of(self, module: str) -> Source | None:
        """The file of a tree that has this dotted name. Any other program is its entry point."""
        if not (self.is_tree and module):
            return self.main
        return self._by_module.get(module)

    @cached_property
    def _by_module(self) -> dict[str, Source]:
        return {one.module: one for one in reversed(self.sources) if one.cells}


@lru_cache(maxsize=4)
def _members(files: Files) -> Files:
    """A student's copy of the data may be what they unpacked from a given zip."""
    members = []
    for path, data in files:
        if path.endswith(".zip"):
            # What Python cannot unpack here, the student's code cannot unpack either.
            with suppress(Exception), ZipFile(BytesIO(data)) as archive:
                names = (name for name in archive.namelist() if not name.endswith("/"))
                members += [(f"{path}/{name}", archive.read(name)) for name in names]
    return tuple(members)


def _original(path: str, data: bytes, given: Files) -> str:
    """Given files may share a name or a content. If nothing tells which is meant, none is."""

    def likeness(other: str, content: bytes) -> tuple[bool, bool, int]:
        pairs = zip(path.split("/")[::-1], other.split("/")[::-1], strict=False)
        return other == path, content == data, len([*takewhile(lambda p: p[0] == p[1], pairs)])

    ranks = {other: likeness(other, content) for other, content in given}
    best = max(ranks.values(), default=())
    likeliest = [other for other, rank in ranks.items() if rank == best]
    return likeliest[0] if any(best) and len(likeliest) == 1 else ""


def module_name(path: str) -> str:
    """`pkg/layers.py` is `pkg.layers`."""
    stem = path.removesuffix(".py").removesuffix(".ipynb").removesuffix("/__init__")
    return stem.replace(".", "_").replace("/", ".")


def short_name(name: str) -> str:
    """`pkg.layers.relu` is `relu` in its own module."""
    return name.rpartition(".")[2]
