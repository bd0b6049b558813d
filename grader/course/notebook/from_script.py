"""The starter notebook of an assignment whose reference is a script."""

import ast
import re

from grader.core.loading.names import writes
from grader.core.loading.readings import names_in
from grader.course.notebook.cells import StarterCell
from grader.course.notebook.markers import Cut
from grader.course.notebook.starter import (
    IMPORT_CHECK,
    SET_FILE,
    Asked,
    StarterNotebook,
    assembled,
    check_call,
    new_question,
)
from grader.course.starter import Starter, reached_by
from grader.course.stubs import names_bound, names_used


def from_script(starter: Starter, statement: str, reference: str, asked: Asked) -> StarterNotebook:
    module = ast.parse(reference)
    cells = [
        *[StarterCell("markdown", statement.strip())] * bool(statement),
        StarterCell("markdown", f"## Your answers\n\n{starter.introduction}".strip()),
        *[StarterCell("code", SET_FILE)] * ("__file__" in starter.script),
        StarterCell("code", f"{starter.given}\n\n{IMPORT_CHECK}".strip()),
    ]
    places: dict[str, StarterCell] = {}
    due: dict[int, list[str]] = {}
    for at, (name, code) in enumerate(starter.parts):
        cells.append(cell := StarterCell("code", code, Cut(code, code) if name else None))
        if name:
            bound = writes(ast.parse(code), set())
            others = [one for one in asked.variables if one in bound and one != name]
            places |= dict.fromkeys([name, *others], cell)
            calls = (check_call(one, asked) for one in (name, *others))
            last = at if name in asked.variables else _last_needed(starter, at, module)
            due.setdefault(last, []).append("\n".join(calls))
        cells += (StarterCell("code", one) for one in due.get(at, ()))
    for written in asked.written:
        cells += new_question(written, _model(module, written.name))
        places[written.name] = cells[-1]
    # The reference is read at its end, so a value that it changes later must be read there too.
    given = [ast.parse(code) for name, code in starter.parts if not name]
    changed = {name for part in given for one in part.body for name in _may_change(one)}
    for name in asked.variables.keys() - (_settled_in_turn(module, asked) - changed):
        places.pop(name, None)
    return assembled(cells, asked, places, set())


def _last_needed(starter: Starter, at: int, module: ast.Module) -> int:
    """A function's check must wait for the given parts that it or its docstring's examples use."""
    name, code = starter.parts[at]
    shown = re.findall(r"\w+", " ".join(re.findall(r">>>(.*)", code)))
    needed = {n for one in reached_by({name or "", *shown}, module.body) for n in names_bound(one)}
    given = ((n, ast.parse(text)) for n, (own, text) in enumerate(starter.parts) if not own)
    return max([at, *(n for n, part in given if any(needed & names_bound(s) for s in part.body))])


def _settled_in_turn(module: ast.Module, asked: Asked) -> set[str]:
    """The variables whose value is final before the reference sets the next."""
    imports = (one for one in module.body if isinstance(one, ast.Import))
    modules = {name for one in imports for name in writes(one, set())}
    written = [writes(one, modules) for one in module.body]
    spans = {
        name: [at for at, names in enumerate(written) if name in names]
        for name, expression in asked.variables.items()
        if names_in(expression) == (name,)
    }
    firsts = [span[0] for span in spans.values() if span]
    return {
        n for n, span in spans.items() if span and not any(span[0] < at < span[-1] for at in firsts)
    }


def _may_change(node: ast.stmt) -> set[str]:
    """A call may change its arguments, unless it only shows them."""
    is_call = isinstance(node, ast.Expr) and not ast.unparse(node).startswith(("print(", "plt."))
    return writes(node, set()) | (names_used(node) if is_call else set())


def _model(module: ast.Module, name: str) -> str:
    """A text of that name in the reference is the model answer."""
    for node in module.body:
        match node:
            case ast.Assign(targets=[ast.Name(id=own)], value=ast.Constant(value=str(text))):
                if own == name:
                    return text.strip()
    return ""
