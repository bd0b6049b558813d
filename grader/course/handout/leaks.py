"""Looking through a handout for the seed, and for code that students must not get."""

import ast
import re
from collections.abc import Iterator, Mapping

from grader.core.judging.attempts import graded_names
from grader.core.model.program import short_name
from grader.course.answer_key import AnswerKey
from grader.course.assignment import Assignment
from grader.course.handout.files import ENGINE
from grader.course.handout.outputs import answer_leaks
from grader.course.handout.standalone import SUFFIX, carried
from grader.course.handout.unmarked import unmarked_solutions
from grader.course.reference import is_quiet, python_of
from grader.course.starter import given_code

# Anything shorter turns up by chance.
_SHORTEST_SEED = 8
_SHORTEST_BODY = 12
_SHORTEST_SOLUTION = 20
_SHORTEST_RUN = 60
_RUN = 3
_COMMENT_LINE = re.compile(r"^[ \t]*#.*", re.MULTILINE)
_NOISE = re.compile(r"\\n|[\s\"',\\]")


def leaks(key: AnswerKey, files: Mapping[str, bytes]) -> list[str]:
    assignment = key.assignment
    public = assignment.folder / "exercises.py"
    # Most of the author's notebook is meant for students, so only what was cut is secret.
    whole = (one for one in assignment.reference.sources if one.name not in assignment.notebooks)
    solution = {assignment.file_of(one): python_of(one) for one in whole}
    marked = [code for text in solution.values() for code in given_code(text)]
    marked += (one.starter for one in assignment.marked.values())
    modules = (code.decode(errors="replace") for _, code in assignment.reference.only_code().given)
    # A given module may share a helper with the solution, but not an answer.
    given, shared = _squeezed_code("\n".join(marked)), _squeezed_code("\n".join(modules))
    graded = set(map(short_name, graded_names(assignment.checks)))
    secrets = {
        piece: f"code from {file}, line {line}"
        for file, text in (assignment.sources | solution).items()
        if file != public and file.name != "pictures.py"
        for piece, name, line in _pieces(text, with_top_level=file in solution)
        if piece not in given and (piece not in shared or not name or name in graded)
    }
    secrets |= _cut_pieces(assignment)
    if len(seed := _squeezed(assignment.course.seed)) >= _SHORTEST_SEED:
        secrets[seed] = "the course's seed"
    found = [*answer_leaks(key, files), *unmarked_solutions(assignment)]
    for name, data in _readable(files):
        text = (_squeezed_code if name.endswith(".py") else _squeezed)(
            data.decode(errors="replace")
        )
        found += [f"{name} holds {what}." for piece, what in secrets.items() if piece in text]
    return list(dict.fromkeys(found))


def _readable(files: Mapping[str, bytes]) -> Iterator[tuple[str, bytes]]:
    """Yield the files, and those packed in a standalone notebook that are no copy of one."""
    for name, data in files.items():
        if not name.startswith(f"{ENGINE}/"):
            yield name, data
        for path, content in carried(data) if name.endswith(SUFFIX) else ():
            if files.get(path) != content:
                yield f"{path} in {name}", content


def _cut_pieces(assignment: Assignment) -> dict[str, str]:
    """Return each answer cell's solution, if it is long enough to be told."""
    pieces = {}
    for cell in (cell for one in assignment.with_places.values() for cell in one.cells):
        if cell.cut and cell.id.startswith("answer-") and (cell.number or not cell.is_code):
            lines = enumerate(cell.cut.solution.split("\n"), 1)
            code = (line.partition("#")[0] for number, line in lines if number in cell.cut.lines)
            piece = _squeezed("".join(code) if cell.is_code else cell.cut.solution)
            if len(piece) >= _SHORTEST_SOLUTION:
                pieces[piece] = f"the solution of {cell.id.removeprefix('answer-')}"
    return pieces


def _pieces(source: str, *, with_top_level: bool) -> Iterator[tuple[str, str, int]]:
    """Yield each function's body and each run of a few statements, with its top-level name."""
    lines, top = source.split("\n"), ast.parse(source).body
    bodies = [
        (getattr(outer, "name", ""), node.lineno, node.body[ast.get_docstring(node) is not None :])
        for outer in top
        for node in ast.walk(outer)
        if isinstance(node, ast.FunctionDef)
    ]
    if with_top_level:
        # A script's answer lies in no function.
        bodies += [("", one.lineno, [one]) for one in top if not is_quiet(one)]
    for name, line, body in bodies:
        texts = [_squeezed("".join(lines[one.lineno - 1 : one.end_lineno])) for one in body]
        if len(whole := "".join(texts)) >= (_SHORTEST_BODY if name else _SHORTEST_RUN):
            yield whole, name, line
        for at in range(len(texts)):
            if len(run := "".join(texts[at : at + _RUN])) >= _SHORTEST_RUN:
                yield run, name, line


def _squeezed_code(code: str) -> str:
    """A piece has the comments within its statements, but not those between them."""
    return _squeezed(code + _COMMENT_LINE.sub("", code))


def _squeezed(text: str) -> str:
    """The result is the same for code in a script, in Markdown and in a notebook's JSON."""
    return _NOISE.sub("", text)
