"""A starter notebook's cells, with a place for each question."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from hashlib import sha256
from pathlib import Path

from grader.core.checks.written import Written
from grader.core.errors import CourseError
from grader.core.loading.readings import names_in
from grader.core.model.program import Cell, Source
from grader.core.model.questions import QuestionMap, VariableQuestion, WrittenQuestion
from grader.core.reading.places import PLACEHOLDER
from grader.core.reading.sources import read_cell
from grader.course.course import read_notebook
from grader.course.notebook.cells import StarterCell, cut_cells
from grader.course.notebook.claims import Claims, checked_by
from grader.course.notebook.giveaways import giveaway
from grader.course.notebook.markers import YOUR_CODE, Cut
from grader.course.notebook.without_otter import introductions, without_calls

IMPORT_CHECK = "from check import check"
_CHECK_SAVED = (
    "# Save the notebook, then run this cell. It checks the saved file, as grading will.\n"
    "check(saved=True)"
)
SET_FILE = (
    "# The code below uses __file__, which only a script has.\n"
    'import os\n\n__file__ = os.path.abspath("notebook.ipynb")'
)
_ANSWER_LABEL = re.compile(r"^[#*_> ]*(?:model )?(?:answer|solution)[*_ ]*:", re.I | re.M)
GIVEN_TEXT = "<!-- given -->"
_MAGIC = re.compile(r"^([ \t]*)([%!])", re.MULTILINE)
_ID = re.compile(r"[a-zA-Z0-9_-]{1,64}")


@dataclass(frozen=True)
class Asked:
    """What an assignment's checks look for in a file."""

    functions: Sequence[str]
    variables: Mapping[str, str]
    """Each has its expression."""
    written: Sequence[Written]
    module: str = ""
    """The dotted name of the file in a tree. The names above are without it."""


@dataclass(frozen=True)
class StarterNotebook:
    cells: list[StarterCell]
    questions: QuestionMap

    @property
    def script(self) -> str:
        """The same cells, with the marks by which editors run a script cell by cell."""
        own = (one for one in self.cells if one.text not in (IMPORT_CHECK, SET_FILE, _CHECK_SAVED))
        kept = (one for one in own if not checked_by(one))
        return "\n\n".join(map(_in_script, kept)) + "\n"

    def solved(self, name: str) -> Source:
        """The starter with the author's answers in it. Its cells keep the author's numbers."""
        own = (one for one in self.cells if one.number)
        texts = ((one, one.cut.solution if one.cut else one.text) for one in own)
        return Source(name, tuple(Cell(t, c.number, c.kind, ids=(c.id,)) for c, t in texts))


def from_notebook(file: Path, asked: Asked) -> StarterNotebook:
    """Cut the author's own notebook."""
    looked_up = {name for one in asked.variables.values() for name in names_in(one)}
    cells = cut_cells(file, read_notebook(file), {*asked.functions, *looked_up})
    claims = Claims(cells)
    places = {
        name: _variable_cell(file, cells, claims, name, one)
        for name, one in asked.variables.items()
    }
    reused = {
        n for n, one in places.items() if claims.is_reused({*names_in(asked.variables[n])}, one)
    }
    places |= {name: one for name in asked.functions if (one := claims.of_function(name))}
    written = _written_cells(file, cells, claims, asked.written, set(places.values()))
    stale = introductions(cells)
    kept = _with_checks(list(without_calls(cells)), places, asked)
    whole = assembled(kept, asked, places | written, reused)
    # The questions' map keeps them, or in otter's own handout they would pass for an answer.
    return replace(whole, cells=[one for one in whole.cells if one not in stale])


def assembled(
    cells: list[StarterCell], asked: Asked, places: Mapping[str, StarterCell], reused: set[str]
) -> StarterNotebook:
    """A written question that has no place yet gets one at the end."""
    places = dict(places)
    for one in asked.written:
        if one.name not in places:
            cells = [*cells, *(new := new_question(one))]
            places[one.name] = new[-1]
    if any(IMPORT_CHECK in cell.text for cell in cells):
        cells = [*cells, StarterCell("code", _CHECK_SAVED)]
    elif cells:
        cells = [*cells, StarterCell("code", IMPORT_CHECK), StarterCell("code", _CHECK_SAVED)]
    if asked.variables or asked.written or any(cell.number for cell in cells):
        _give_ids(cells, places)
    for number, cell in enumerate(cells, 1):
        cell.id = cell.id or f"cell-{number}"
    claims, at = Claims(cells), {cell: index for index, cell in enumerate(cells)}
    slots = {cell for cell in cells if cell.cut} | set(places.values())
    variables = (
        VariableQuestion(name, expression, at[own], name in reused, claims.fresh(expression, own))
        if (own := places.get(name))
        else VariableQuestion(name, expression, None)
        for name, expression in asked.variables.items()
    )
    written = (
        WrittenQuestion(
            one.name,
            one.points,
            at[cell := places[one.name]],
            one.question or claims.prompt_of(cell),
            _model(cell),
        )
        for one in asked.written
    )
    questions = QuestionMap(
        tuple(Cell(one.text, kind=one.kind, ids=_ids(one)) for one in cells),
        tuple(sorted(map(at.__getitem__, slots))),
        tuple(
            at[one] for one in cells if one.is_code and not (one in slots or claims.changes(one))
        ),
        tuple(variables),
        tuple(written),
    ).within(asked.module)
    return StarterNotebook(cells, questions if asked.variables or asked.written else QuestionMap())


def check_call(name: str, asked: Asked) -> str:
    if asked.module:
        return f'check("{asked.module}.{name}")'
    return f'check("{name}")' if name in asked.variables else f"check({name})"


def new_question(written: Written, model: str = "") -> list[StarterCell]:
    """The prompt, and the answer cell."""
    points = f"{written.points:g} point{'s' * (written.points != 1)}"
    prompt = f"### Written answer: {written.name} ({points})\n\n{written.question}".strip()
    kind, text = ("code", YOUR_CODE) if written.code else ("markdown", PLACEHOLDER)
    return [StarterCell("markdown", prompt), StarterCell(kind, text, Cut(text, model))]


def _variable_cell(
    file: Path, cells: list[StarterCell], claims: Claims, name: str, expression: str
) -> StarterCell:
    found = claims.of_variable(name, expression)
    if not found:
        raise CourseError(f"{file}: no cell sets {expression}.")
    if found[1:]:
        raise CourseError(_which_answers(file, found, name))
    if where := giveaway(cells, claims, expression, found[0]):
        raise CourseError(
            f"{file}, {where}: students would be given {expression}. End its line "
            "with # SOLUTION, or put it between ### BEGIN SOLUTION and ### END SOLUTION. "
            "If they are meant to get that line, end it with # given."
        )
    return found[0]


def _written_cells(
    file: Path,
    cells: list[StarterCell],
    claims: Claims,
    written: Sequence[Written],
    taken: set[StarterCell],
) -> dict[str, StarterCell]:
    """Those that no cell names take the remaining solutions, in order."""
    found = {one.name: cell for one in written if (cell := claims.named(one.name)) and cell.cut}
    # A solution that leaves nothing to fill in is a helper of the author's.
    answers = (one for one in cells if one.cut and one.text.strip())
    free = [one for one in answers if one not in taken and one not in found.values()]
    left = [one for one in written if one.name not in found]
    prose = [cell for cell in free if not cell.is_code]
    shown = [cell for cell in free if not cell.is_code or not _is_used_later(cell, cells, claims)]
    for fitting in (prose * all(not one.code for one in left), shown, free):
        if len(fitting) == len(left):
            if fitting is free and not all(one.code for one in left):
                _refuse_unmarked_answers(file, cells, left[0].name)
            return found | {one.name: cell for one, cell in zip(left, fitting, strict=True)}
    if left and (prose or (shown and any(one.code for one in left))):
        raise CourseError(_which_answers(file, shown, left[0].name))
    if left:
        _refuse_unmarked_answers(file, cells, left[0].name)
    return found


def unmarked_label(cell: StarterCell) -> re.Match[str] | None:
    """A label such as `Answer:`, in text that is neither cut nor said to be given."""
    is_meant = cell.is_code or cell.cut or GIVEN_TEXT in cell.text
    return None if is_meant else _ANSWER_LABEL.search(cell.text)


def _refuse_unmarked_answers(file: Path, cells: list[StarterCell], name: str) -> None:
    for cell in cells:
        if unmarked_label(cell):
            raise CourseError(
                f"{file}, cell {cell.number}: students would be given this answer, and no solution "
                f"is marked for {name}. Put the model answer, or nothing, between "
                f"### BEGIN SOLUTION {name} and ### END SOLUTION."
            )


def _which_answers(file: Path, cells: Sequence[StarterCell], name: str) -> str:
    numbers = ", ".join(str(one.number) for one in cells)
    return (
        f"{file}: which of the solutions in cells {numbers} answers {name}? "
        f"Name it after its marker: ### BEGIN SOLUTION {name}"
    )


def _is_used_later(cell: StarterCell, cells: list[StarterCell], claims: Claims) -> bool:
    below = (one for later in cells[cells.index(cell) + 1 :] for one in claims.statements(later))
    return any(one.reads & claims.changes(cell) for one in below)


def _with_checks(
    cells: list[StarterCell], places: Mapping[str, StarterCell], asked: Asked
) -> list[StarterCell]:
    """A cell that calls the self-check follows each answer, unless the author has put one."""
    own = {name for cell in cells for name in checked_by(cell)}
    made: list[StarterCell] = []
    for cell in cells:
        made.append(cell)
        names = [name for name, place in places.items() if place is cell and name not in own]
        calls = [check_call(name, asked) for name in names]
        made += [StarterCell("code", "\n".join(calls))] * bool(calls)
    first = next((at for at, cell in enumerate(made) if cell.is_code), None)
    if first is not None and places and not any(IMPORT_CHECK in cell.text for cell in made):
        # It must not come between a question and its answer.
        made.insert(
            first + 1 if not made[first].cut else min(first, 1), StarterCell("code", IMPORT_CHECK)
        )
    return made


def _give_ids(cells: list[StarterCell], places: Mapping[str, StarterCell]) -> None:
    """No id depends on a cell's position, so work from an earlier release is still found."""
    names = {cell: name for name, cell in reversed(list(places.items()))}
    seen = Counter[str]()
    for cell in cells:
        # Pieces of one cell share its id, and a student's edit then belongs to the answer.
        is_whole = sum(one.saved is cell.saved for one in cells) == 1
        wanted = (
            f"answer-{names[cell]}" if cell in names else str(cell.saved.get("id", "")) * is_whole
        )
        if not _ID.fullmatch(wanted):
            wanted = sha256(ascii((cell.text, names.get(cell))).encode()).hexdigest()[:8]
        seen[wanted] += 1
        cell.id = wanted if seen[wanted] == 1 else f"{wanted[:56]}-{seen[wanted]}"


def _ids(cell: StarterCell) -> tuple[str, ...]:
    """Work that was begun in another tool's handout has the author's ids."""
    return (cell.id, *read_cell(cell.saved, 0, with_outputs=False).ids)


def _model(cell: StarterCell) -> tuple[Cell, ...]:
    if not cell.cut or not cell.cut.solution.strip():
        return ()
    saved = read_cell(cell.saved, 0, with_outputs=True)
    return (replace(saved, text=cell.cut.solution, kind=cell.kind, ids=(), execution_count=None),)


def _in_script(cell: StarterCell) -> str:
    mark = "# %%" + " [markdown]" * (not cell.is_code) + f' id="{cell.id}"' * bool(cell.cut)
    if cell.is_code:
        code = _MAGIC.sub(_without_magic, cell.text.removesuffix(IMPORT_CHECK).rstrip())
        return f"{mark}\n{code}"
    return "\n".join([mark, *(f"# {line}".rstrip() for line in cell.text.split("\n"))])


def _without_magic(found: re.Match[str]) -> str:
    """Inside brackets, an indented `%` is the operator."""
    indent, sign = found.groups()
    if not indent:
        return f"# {sign}"
    is_operator = sign == "%" or found.string[found.end() :].startswith("=")
    return found[0] if is_operator else f"{indent}pass  # {sign}"
