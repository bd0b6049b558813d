"""Finding a course and reading its settings. Nothing of the course is run here."""

import json
import re
import tomllib
from dataclasses import dataclass, field
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from grader.core.errors import CourseError, Refusal, did_you_mean
from grader.core.reading.parts import PART

SETTINGS = "course.toml"
_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries the built-in course as data. In a checkout, it is the checkout.
BUILT_IN = _PACKAGE / "builtin" if (_PACKAGE / "builtin").is_dir() else _PACKAGE.parent
_PARTS = ("assignments", "reference", "examples", SETTINGS, ".git")
# Editors and file managers leave these behind, and a backup may hold what was since removed.
_LITTER = (".*", "*~", "~$*", "#*#", "__pycache__", "__MACOSX", "Thumbs.db", "desktop.ini")


@dataclass(frozen=True)
class Course:
    root: Path
    seed: str
    packages: tuple[str, ...] = ()
    """Every assignment needs these besides numpy."""
    own_packages: dict[str, tuple[str, ...]] = field(default_factory=dict, hash=False)
    """Each assignment that is named here needs these as well."""

    @classmethod
    def find(cls, folder: Path | str | None = None) -> "Course":
        """Find the course in `folder`, else the one that holds the current folder, else ours."""
        if folder is None:
            above = (Path.cwd(), *Path.cwd().parents)
            folder = next((path for path in above if (path / SETTINGS).is_file()), BUILT_IN)
        file = Path(folder).resolve() / SETTINGS
        if not file.is_file():
            raise Refusal(f"{folder} is not a course: it has no {SETTINGS}. See grader init.")
        return _read(file)

    @property
    def names(self) -> list[str]:
        folders = (self.root / "assignments").glob("[!_.]*/")
        return sorted(folder.name for folder in folders if any(folder.glob("*.*")))

    def packages_of(self, name: str) -> tuple[str, ...]:
        """Return all that an assignment needs besides numpy, as the author wrote the names."""
        return (*self.packages, *self.own_packages.get(name, ()))

    @property
    def code(self) -> list[Path]:
        """These folders hold the instructor's code."""
        return [self.root / "assignments", self.root / "reference"]

    @property
    def secrets(self) -> list[Path]:
        """No student's process may read these. A course may share answers with the built-in one."""
        return [root / part for root in {self.root, BUILT_IN} for part in _PARTS]

    def is_secret(self, path: Path) -> bool:
        return any(map(path.resolve().is_relative_to, self.secrets))

    def folder(self, name: str) -> Path:
        if name not in self.names:
            advice = did_you_mean(name, self.names) or f" It has: {', '.join(self.names)}."
            which = "The built-in course" if self.root == BUILT_IN else f"The course in {self.root}"
            raise Refusal(f"{which} has no assignment '{name}'.{advice}")
        return self.root / "assignments" / name

    def statement(self, name: str) -> str:
        """The author's own notebook may stand in for statement.md."""
        file, notebook = (
            self.folder(name) / "statement.md",
            self.root / "reference" / f"{name}.ipynb",
        )
        if file.exists() or not notebook.is_file():
            return read_text(file)
        cells = read_notebook(notebook)["cells"]
        # Where several notebooks were joined, a heading names only one of them.
        is_joined = any(str(one.get("id")).startswith(PART) for one in cells)
        texts = (one["source"] for one in cells if one["cell_type"] == "markdown" and not is_joined)
        headings = (
            one for text in texts for one in re.findall(r"(?m)^# +(?!BEGIN|END|ASSIGN)(.+)", text)
        )
        return f"# {next(headings, name).strip()}\n\nThe task is in `{name}.ipynb`.\n"

    def title_of(self, name: str) -> str:
        heading = re.search(r"^# +(.+)", self.statement(name), re.MULTILINE)
        return heading[1].strip() if heading else name


def module_name(name: str) -> str:
    """Return the name by which a course's code imports an assignment: `hw-1` is `hw_1`."""
    return name.replace("-", "_")


def name_problem(name: str, others: list[str]) -> str | None:
    """Say why an assignment cannot have this name beside the others."""
    if not module_name(name).isidentifier() or name[0] in "_-":
        return (
            f"'{name}' cannot name an assignment. Start with a letter, and use only letters, "
            "digits, - and _, as in hw-1."
        )
    for other in others:
        if other != name and module_name(other) == module_name(name):
            return f"Python cannot tell the assignments '{name}' and '{other}' apart. Rename one."
    return None


def files_in(folder: Path) -> list[Path]:
    """List the author's files in a folder and below it."""

    def is_litter(file: Path) -> bool:
        return any(fnmatch(part, one) for part in file.relative_to(folder).parts for one in _LITTER)

    return sorted(file for file in folder.rglob("*") if file.is_file() and not is_litter(file))


def read_text(file: Path) -> str:
    try:
        return file.read_text("utf-8-sig")
    except OSError as error:
        raise CourseError(f"{file}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise CourseError(f"{file}: save it as UTF-8.") from None


def read_notebook(file: Path) -> dict[str, Any]:
    try:
        notebook: dict[str, Any] = json.loads(read_text(file))
        for cell in notebook["cells"]:
            cell["source"] = "".join(cell["source"]).replace("\r\n", "\n")
            cell["metadata"] = dict(cell.get("metadata", {}))
    except (ValueError, LookupError, TypeError):
        raise CourseError(f"{file} cannot be read. Save it again from Jupyter.") from None
    return notebook


def read_toml(file: Path) -> dict[str, object]:
    try:
        return tomllib.loads(read_text(file))
    except tomllib.TOMLDecodeError as error:
        raise CourseError(f"{file}: {error}.") from None


def _read(file: Path) -> Course:
    settings = _table(file, read_toml(file), ("seed", "packages", "assignments"))
    seed, tables = settings.get("seed"), settings.get("assignments", {})
    if not isinstance(seed, str | int) or seed == "":
        raise CourseError(f'{file}: it needs a line such as seed = "some long secret text".')
    if not isinstance(tables, dict) or not all(isinstance(one, dict) for one in tables.values()):
        raise CourseError(f"{file}: put an assignment's packages under [assignments.NAME].")
    own = {name: _packages(file, _table(file, one, ("packages",))) for name, one in tables.items()}
    return Course(file.parent, str(seed), _packages(file, settings), own)


def _table(file: Path, settings: dict[str, object], known: tuple[str, ...]) -> dict[str, object]:
    for key in sorted(settings.keys() - known):
        raise CourseError(f"{file}: there is no setting '{key}'.{did_you_mean(key, known)}")
    return settings


def _packages(file: Path, settings: dict[str, object]) -> tuple[str, ...]:
    packages = settings.get("packages", [])
    if not isinstance(packages, list) or not all(isinstance(name, str) for name in packages):
        raise CourseError(f'{file}: write packages as a list, such as packages = ["pandas"].')
    for name in packages:
        if not re.fullmatch(r"\w[\w.-]*", name):
            raise CourseError(
                f"{file}: '{name}' is no package's name. Give the name alone: "
                "grading uses the version that is installed."
            )
    return tuple(packages)
