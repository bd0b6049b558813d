"""Loading an assignment's files."""

import ast
import re
from collections.abc import Mapping, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache
from importlib import import_module
from importlib.util import decode_source
from pathlib import Path
from types import ModuleType

from grader.core.checks.check import Check, checks_in, lines_of_checks
from grader.core.checks.given_modules import importing_from
from grader.core.checks.value import ValueCheck
from grader.core.checks.written import Written, written_in
from grader.core.errors import CourseError, did_you_mean
from grader.core.loading.bans import resolve
from grader.core.loading.names import DefinitionNode, code_digest, is_stub
from grader.core.loading.parsing import Parser
from grader.core.model.form import Form
from grader.core.model.program import Files, Program, Source, short_name
from grader.core.model.questions import QuestionMap
from grader.core.reading import kinds
from grader.core.reading.trees import entry_point
from grader.core.runner.inside.waiting import without_waiting
from grader.core.runner.scratch import among
from grader.course.author_errors import author_errors
from grader.course.course import SETTINGS, Course, files_in, module_name, name_problem
from grader.course.definitions import Definitions
from grader.course.file_reads import recording_reads
from grader.course.importing import importing
from grader.course.notebook.from_script import from_script
from grader.course.notebook.markers import Cut
from grader.course.notebook.starter import Asked, StarterNotebook
from grader.course.packages import import_names, packages_in, pip_names
from grader.course.questions import (
    asked_by_file,
    cut_modules,
    cut_notebooks,
    require_places,
    solved,
)
from grader.course.reference import (
    interface_of,
    local_modules,
    only_defines,
    python_of,
    read_file,
    read_program,
    reference_path,
)
from grader.course.starter import Starter, starters_of
from grader.course.suites.settings import TestFiles, read_test_files

_PRIVATE = ("hidden", "mistakes", "pictures")


@dataclass(frozen=True)
class Assignment:
    course: Course
    name: str
    checks: list[Check]
    reference: Program
    """It has the given files and the data."""
    reference_path: Path
    imported: ModuleType | None
    """This is the reference as a module, if it only defines things and so was imported."""
    sources: dict[Path, str]
    """These are the files of the course that were run, as they were then."""
    files_read: set[Path]
    """The course's code has read these. Building the answer key may add more."""
    written: list[Written]
    """A person marks these."""
    notebooks: dict[str, StarterNotebook]
    """These are the author's own notebooks without their solutions, by their files' names."""
    marked: dict[str, Cut]
    """These modules of a tree are cut at their markers."""
    tests: TestFiles | None = None
    """These were written for another tool. They become checks as the answer key is built."""

    @property
    def folder(self) -> Path:
        return self.course.root / "assignments" / self.name

    @property
    def given(self) -> Files:
        """Return what lies beside everyone's work: the content of given/, and data/."""
        return self.reference.given

    @property
    def requirements(self) -> list[str]:
        """Return its packages by the names that pip knows."""
        return pip_names(self.course.packages_of(self.name))

    @cached_property
    def unnamed_imports(self) -> list[str]:
        """Return the packages that the code for students imports, and `packages` does not name."""
        given = (decode_source(code) for _, code in self.reference.only_code().given)
        texts = (*(one.script for one in self.starters.values()), *given)
        named = {"numpy", "check", *import_names(self.course.packages_of(self.name))}
        return sorted(packages_in(texts) - named - local_modules(self.reference))

    @cached_property
    def interface(self) -> ModuleType:
        """Return a module with the reference's names and signatures."""
        return self.imported or interface_of(self.reference)

    @property
    def cut(self) -> StarterNotebook | None:
        """Return the author's notebook without its solutions, if that is all of the reference."""
        return None if self.reference.is_tree else self.notebooks.get(self.reference.main.name)

    @cached_property
    def starters(self) -> dict[str, Starter]:
        """Return the starter of each file that students get to work in, by its path.

        A tree's notebook is given as the script that has its cells.
        """
        starters = {} if self.cut else self._starters()
        for name, own in self.with_places.items():
            is_kept = self.reference.is_tree and name in self.notebooks
            starters.pop(_script_path(name), None)
            path = name if is_kept else _script_path(name)
            starters[path] = Starter("", own.script.rstrip(), [])
        return starters

    @property
    def finished_files(self) -> tuple[Source, ...]:
        """Return the modules of a tree whose starter is already the reference's code."""
        return tuple(
            Source.script(one.name, starter.script)
            for one in self.reference.helpers
            if (starter := self.starters.get(one.name)) and not one.is_notebook
            if _is_same_code(starter.script, python_of(one))
        )

    @cached_property
    def with_places(self) -> dict[str, StarterNotebook]:
        """Return the cells of each notebook, and of each script that has places for questions."""
        asked = asked_by_file(self.reference, self.checks, self.written)
        return {
            name: self.notebooks.get(name) or self._from_script(name, own)
            for name, own in asked.items()
            if name in self.notebooks or own.variables or own.written
        }

    @cached_property
    def starter_notebooks(self) -> dict[str, StarterNotebook]:
        """Return the notebooks that students get, by their paths."""
        if self.reference.is_tree:
            return self.notebooks
        if any(check.is_isolated for check in self.checks):
            return {}
        return {f"{self.name}.ipynb": self.notebook}

    @cached_property
    def notebook(self) -> StarterNotebook:
        """Return the starter notebook of an assignment that is no tree."""
        ((name, asked),) = asked_by_file(self.reference, self.checks, self.written).items()
        return self.with_places.get(name) or self._from_script(name, asked)

    @cached_property
    def questions(self) -> QuestionMap:
        maps = [own for one in self.with_places.values() for own in one.questions.by_file]
        return QuestionMap.of_tree(maps) if self.reference.is_tree or not maps else maps[0]

    def _from_script(self, name: str, asked: Asked) -> StarterNotebook:
        starter = self._starters().get(_script_path(name), Starter("", "", []))
        statement = "" if self.reference.is_tree else self.course.statement(self.name)
        source = self.reference.source_of(asked.module) or self.reference.main
        return from_script(starter, statement, source.text, asked)

    @property
    def starter(self) -> Starter:
        """Return the starter of an assignment that is no tree."""
        (only,) = self.starters.values()
        return only

    def stub_digest(self, check: Check) -> str:
        """Return what tells the starter's version from work on it, where it has a body."""
        source, name = self.reference.source_of(check.module), short_name(check.name)
        if not source:
            return ""
        is_cut = source.name in self.marked or source.name in self.notebooks
        if not (is_cut or any(f"class {name}" in cell.text for cell in source.cells)):
            return ""
        starter = self.starters.get(source.name) or self.starters[_script_path(source.name)]
        stubs, answers = (_definitions(text) for text in (starter.script, python_of(source)))
        if not (stub := stubs.get(name)) or code_digest(stub) == code_digest(answers.get(name)):
            return ""
        if not isinstance(stub, ast.ClassDef):
            return "" if is_stub(stub) else code_digest(stub)
        # Without methods of its own, it may inherit all that it needs from the student's work.
        inherits = any(ast.unparse(base) in stubs for base in stub.bases)
        has_methods = any(isinstance(one, ast.FunctionDef) for one in stub.body)
        return code_digest(stub) if has_methods or not inherits else ""

    def _starters(self) -> dict[str, Starter]:
        own = {check.name for check in self.checks}
        subjects = [one for one in self.tests.subjects if one.name not in own] if self.tests else []
        marked = {name: Starter("", "", [(None, one.starter)]) for name, one in self.marked.items()}
        return starters_of(self.reference, [*self.checks, *subjects]) | marked

    def program(self, texts: Mapping[str, str], others: Sequence[Source] = ()) -> Program:
        """Return texts for the starter's paths as a student would hand them in."""
        sources = [*(Source.script(*one) for one in texts.items()), *others]
        return Program(*entry_point(sources, self.name), is_tree=self.reference.is_tree)

    def file_of(self, source: Source) -> Path:
        return self.reference_path / source.name if self.reference.is_tree else self.reference_path

    def place_of(self, check: Check) -> str:
        return f"{self.folder / 'exercises.py'}, line {check.line}"


def load_assignment(course: Course, name: str) -> Assignment:
    folder = course.folder(name)
    public = folder / "exercises.py"
    if problem := name_problem(name, course.names):
        raise CourseError(f"{folder}: {problem}")
    for other in sorted(course.own_packages.keys() - course.names):
        advice = did_you_mean(other, course.names)
        raise CourseError(f"{course.root / SETTINGS}: there is no assignment '{other}'.{advice}")
    is_notebook = (course.root / "reference" / f"{name}.ipynb").is_file()
    for file in (public,) if is_notebook else (public, folder / "statement.md"):
        if not file.is_file():
            raise CourseError(f"{file} is missing.")
    import_names(course.packages_of(name))  # This refuses a package that is not installed.
    module, read = module_name(name), set[Path]()
    path, reference = reference_path(course.root, name), _reference(course, name)
    tests = read_test_files(folder, reference)

    @cache
    def definitions(wanted: str) -> Definitions | None:
        """A course may build on the reference of another of its assignments."""
        for other in course.names:
            if module_name(other) == wanted:
                read.update(_reference_files(course, other))
                program = reference if other == name else _reference(course, other)
                if not _can_be_imported(program):
                    # By this file, another machine knows it for an assignment too.
                    read.add(course.folder(other) / "statement.md")
                    return Definitions(program)
        return None

    with (
        importing(course.root, definitions) as importer,
        author_errors(course.root, str(public)),
        among(reference.given),
        importing_from(Path.cwd()) if reference.only_code().given else nullcontext(),
        without_waiting({}),
        recording_reads(course.code, read),
    ):
        checks, written = _questions(public, f"assignments.{module}.exercises")
        if not (checks or written or tests):
            raise CourseError(f"{public}: it defines no Exercise.")
        _require_public(public, checks, [*importer.sources, *read.intersection([path])])
        needs_process = tests or any(check.needs_process for check in checks)
        is_imported = _can_be_imported(reference) and not needs_process
        imported = import_module(f"reference.{module}") if is_imported else None
        for part in _PRIVATE:
            if (folder / f"{part}.py").is_file():
                import_module(f"assignments.{module}.{part}")
    for file in sorted({*folder.glob("[!.]*.py")} - importer.sources.keys()):
        advice = did_you_mean(file.name, [f"{part}.py" for part in _PRIVATE])
        raise CourseError(f"{file}: nothing imports it, so it would be ignored.{advice}")
    read |= {*importer.other_modules, *_reference_files(course, name)}
    require_places(public, reference, checks, written)
    asked = asked_by_file(reference, checks, written)
    notebooks, marked = cut_notebooks(path, reference, asked), cut_modules(path, reference, asked)
    reference = solved(reference, asked, notebooks)
    assignment = Assignment(
        course,
        name,
        checks,
        reference,
        path,
        imported,
        importer.sources,
        read,
        written,
        notebooks,
        marked,
    )
    if tests:
        assignment = replace(assignment, tests=tests.with_notebook(path, reference, assignment.cut))
    for check in checks:
        if problem := _problem(check, assignment):
            raise CourseError(f"{assignment.place_of(check)}: {problem}")
    return assignment


def _questions(file: Path, module: str) -> tuple[list[Check], list[Written]]:
    """One that is made and not kept would go ungraded, and nobody would notice."""
    token = lines_of_checks.set(made := dict[str, int]())
    try:
        exercises = import_module(module)
    finally:
        lines_of_checks.reset(token)
    checks, written = checks_in(exercises), written_in(exercises)
    kept = {one.name for one in checks} | {one.name for one in written}
    for name in (one for one in made if one not in kept):
        raise CourseError(
            f"{file}, line {made[name]}: {name} would not be graded. Give it a variable of its "
            "own, keep it in a list, or delete it."
        )
    return checks, written


def _script_path(name: str) -> str:
    return f"{kinds.stem(name)}.py"


def _is_same_code(starter: str, reference: str) -> bool:
    with suppress(SyntaxError):
        return ast.dump(ast.parse(starter)) == ast.dump(ast.parse(reference))
    return False


@lru_cache(8)
def _definitions(code: str) -> dict[str, DefinitionNode]:
    nodes = Parser().parse(code, is_cell=True)
    return {one.name: one for one in nodes if isinstance(one, DefinitionNode)}


def _reference(course: Course, name: str) -> Program:
    folder, path = course.folder(name), reference_path(course.root, name)
    program = read_program(path, name)
    for source in program.helpers:
        if any(kinds.is_self_check(part, name) for part in source.name.split("/")):
            raise CourseError(f"{path / source.name}: the handout needs that name. Choose another.")
        if sum(other.module == source.module for other in program.sources if other.cells) > 1:
            raise CourseError(f"{path / source.name}: a check cannot tell it from its namesake.")
    data, given = _files(folder / "data", folder), _files(folder / "given", folder / "given")
    taken = {f"{name}.py", f"{name}.ipynb", *(one.name for one in program.sources), *dict(data)}
    for module in (path for path, _ in given if path.endswith(".py")):
        read_file(folder / "given" / module, folder / "given")  # This names any slip in it.
    for clash, _ in given:
        if clash in taken or kinds.is_self_check(clash.partition("/")[0], name):
            raise CourseError(
                f"{folder / 'given' / clash}: the reference or the handout has a file of that "
                "name. Keep it in one place, or rename it."
            )
    return program.with_given((*data, *given))


def _reference_files(course: Course, name: str) -> list[Path]:
    path = reference_path(course.root, name)
    return [path, *files_in(path), *files_in(course.folder(name) / "given")]


def _can_be_imported(reference: Program) -> bool:
    is_alone = not reference.is_tree and not reference.only_code().given
    return is_alone and only_defines(reference.main)


def _require_public(file: Path, checks: list[Check], loaded: list[Path]) -> None:
    for other in loaded:
        if other != file and other.name != "__init__.py":
            raise CourseError(f"{file}: students get this file alone, so it cannot import {other}.")
    for check in checks:
        if check.groups or check.mistakes:
            raise CourseError(
                f"{file}, line {check.line}: students get this file. Move the hidden cases "
                f"and the mistakes of {check.name} to hidden.py or mistakes.py."
            )


def _problem(check: Check, assignment: Assignment) -> str | None:
    name = check.name
    reference = assignment.reference
    source = reference.source_of(check.module)
    if not (source and source.cells) and (check.module or check.names()):
        known = [*vars(assignment.interface), *(one.module for one in reference.helpers)]
        near = next((f" Did you mean '{one}'?" for one in known if one.endswith(f".{name}")), "")
        file = f"{check.module.replace('.', '/') or assignment.name}.py"
        return f"the reference has no {file} for {name}.{near or did_you_mean(name, known)}"
    try:
        check.parameters(assignment.interface)
    except ValueError as error:
        return str(error)
    if sum(other.name == name for other in assignment.checks) > 1:
        return f"there are two exercises named {name}."
    if not set(check.builds_on) <= set(assignment.checks):
        return "builds_on holds an exercise that has no name in this file."
    for kind, named in (("groups", check.groups), ("mistakes", check.mistakes)):
        names = [one.name for one in named]
        if twice := [one for one in names if names.count(one) > 1]:
            advice = " Write each as a def with a name of its own." * (twice[0] == "<lambda>")
            return f"{name} has two {kind} named {twice[0]}.{advice}"
    form = check.form if isinstance(check, ValueCheck) and check.form else Form()
    known = re.findall(r"(?m)^[ \t]+def (\w+)", "\n".join(one.text for one in reference.sources))
    for method in (one for one in form.methods if one not in known):
        return f"the reference has no method {method}.{did_you_mean(method, known)}"
    own = set(map(short_name, vars(assignment.interface)))
    for banned in (*check.banned, *(one for one in form.avoids if one not in own)):
        try:
            resolve(banned)
        except (ImportError, AttributeError, ValueError):
            return f"there is no {banned} to ban. Write its full name, such as numpy.linalg.inv."
    return None


def _files(folder: Path, top: Path) -> Files:
    return tuple((file.relative_to(top).as_posix(), file.read_bytes()) for file in files_in(folder))
