"""The starter: the interface of the reference, and what that interface needs in order to run."""

import ast
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from importlib.util import resolve_name

from grader.core.checks.check import Check
from grader.core.loading.names import DefinitionNode, writes
from grader.core.model.program import Program, Source, module_name, short_name
from grader.course.reference import python_of
from grader.course.stubs import (
    BODY,
    Binding,
    StubWriter,
    docstring,
    is_literal,
    names_bound,
    names_used,
    says_given,
)

_ONLY_FOR_ANNOTATIONS = ("typing", "collections.abc", "numpy.typing")


@dataclass(frozen=True)
class Starter:
    introduction: str
    given: str
    """This is the imports, and the code that needs nothing from the student."""
    parts: list[tuple[str | None, str]]
    """The rest of the code stands in an order that runs. A graded part has its name."""

    @property
    def stubs(self) -> dict[str, str]:
        return {name: code for name, code in self.parts if name}

    @property
    def script(self) -> str:
        opening = "\n\n".join(filter(None, (docstring(self.introduction), self.given)))
        return "\n\n\n".join(filter(None, (opening, *(code for _, code in self.parts)))) + "\n"


Offer = Callable[[str], bool | None]
"""It tells whether students get a dotted name of the course's own, and is None for any other."""


def starters_of(reference: Program, checks: Sequence[Check]) -> dict[str, Starter]:
    """Make a starter for each file that has a check or given code, and for each `__init__.py`."""
    files = {check: reference.source_of(check.module) for check in checks}
    own = {
        source: [check for check in checks if files[check] is source]
        for source in reference.sources
        if source.cells
    }
    shown = [
        source
        for source in own
        if own[source] or source.name.endswith("__init__.py") or given_code(python_of(source))
    ]
    names = {
        source.module: {short_name(name) for check in own[source] for name in check.names()}
        for source in shown
    }
    for source in shown:
        given = ast.parse("\n".join(given_code(python_of(source)))).body
        names[source.module].update(*map(names_bound, given))
    modules = {module_name(path) for path, _ in reference.only_code().given}

    def offers(source: Source, name: str) -> bool | None:
        with suppress(ImportError):
            name = resolve_name(name, source.folder.replace("/", ".").rstrip("."))
        home, _, short = name.rpartition(".")
        if home in modules or any(f"{one}.".startswith(f"{name}.") for one in (*modules, *names)):
            return True
        if home in names:
            return short == "*" or short in names[home]
        return False if any(one.module in (name, home) for one in reference.helpers) else None

    return {
        f"{source.name.rpartition('.')[0]}.py": starter_of(
            python_of(source),
            [short_name(check.name) for check in own[source] if check.starter is None],
            {short_name(check.name): check.starter for check in own[source] if check.starter},
            partial(offers, source),
            {short_name(one.name): one.names() for one in own[source] if one.is_variable},
        )
        for source in shown
    }


def starter_of(
    reference: str,
    names: Collection[str],
    others: Mapping[str, str] = {},
    offers: Offer = lambda name: None,
    variables: Mapping[str, Collection[str]] = {},
) -> Starter:
    """Make the starter for the definitions with these names, and with the parts of other checks.

    Each variable comes with the names that its expression reads.
    """
    module = ast.parse(reference)
    definitions = {node.name: node for node in module.body if isinstance(node, DefinitionNode)}
    own = [definitions[name] for name in names if name in definitions]
    code = _starter_code(reference, module, own, set().union(*variables.values()))
    blanks = _blanks(module, variables, _given(reference, module))
    code |= {node: "\n".join(others[name] for name in bound) for node, bound in blanks.items()}
    graded: dict[ast.stmt, str] = {definitions[name]: name for name in names if name in definitions}
    whole = _given(reference, module).keys() - graded.keys()
    late = _with_dependents({n for n in code if isinstance(n, DefinitionNode)} - whole, code)
    if blanks:
        # A variable depends on all that has run before it, so from there on the order is kept.
        late |= {node for node in code if node.lineno >= min(one.lineno for one in blanks)}
        graded |= {node: bound[0] for node, bound in blanks.items()}
        names = [name for name in names if name not in definitions]
        others = {n: one for n, one in others.items() if not any(n in b for b in blanks.values())}
    given = [code[node] for node in module.body if node in code and node not in late]
    parts: list[tuple[str | None, str]] = []
    done: set[ast.stmt] = set()

    def add(node: ast.stmt) -> None:
        done.add(node)
        for other in _needed_by(node, code):
            if other in late and other not in done:
                add(other)
        parts.append((graded.get(node), code[node]))

    # A later exercise may need what these make, so each comes as soon as it can run.
    waiting = [] if blanks else _makers([n for n in module.body if n in late and n in whole])
    to_come = set(names)
    for name in names:
        to_come.discard(name)
        if name not in definitions:
            parts.append((name, f"def {name}(*args):\n    {BODY}"))
        elif definitions[name] not in done:
            add(definitions[name])
        for node in (one for one in waiting if one not in done):
            above = module.body[: module.body.index(node)]
            if any(names_bound(one) & to_come for one in reached_by(names_used(node), above)):
                break
            add(node)
    for node in module.body:
        if node in late and node not in done:
            add(node)
    # Several checks may share one part.
    parts += {part: (name, part) for name, part in others.items()}.values()
    opening = "\n\n".join(filter(None, (_imports(module, code, offers), *given)))
    return Starter(ast.get_docstring(module) or "", opening, parts)


def _blanks(
    module: ast.Module, variables: Collection[str], given: Collection[ast.stmt]
) -> dict[ast.stmt, list[str]]:
    """Find the statement that first sets each variable."""
    found: dict[ast.stmt, list[str]] = {}
    for name in variables:
        if node := next((one for one in module.body if name in writes(one, set())), None):
            found.setdefault(node, []).append(name)
    return {node: bound for node, bound in found.items() if node not in given}


def given_code(reference: str) -> list[str]:
    """Return the top-level statements whose first line ends in `# given`. Students get them."""
    return list(_given(reference, ast.parse(reference)).values())


def _given_lines(reference: str) -> set[int]:
    lines = enumerate(reference.split("\n"), 1)
    return {number for number, line in lines if says_given(line)}


def _given(reference: str, module: ast.Module) -> dict[ast.stmt, str]:
    lines, marked, found = reference.split("\n"), _given_lines(reference), {}
    for node in module.body:
        if node.lineno in marked:
            first = min(one.lineno for one in (node, *getattr(node, "decorator_list", ())))
            found[node] = "\n".join(lines[first - 1 : node.end_lineno])
    return found


def _starter_code(
    reference: str, module: ast.Module, graded: list[DefinitionNode], variables: set[str]
) -> dict[ast.stmt, str]:
    """Return the starter's text for each statement that it has, apart from imports."""
    code = _given(reference, module)
    constants = _constants(module, {name for node in code for name in names_bound(node)})
    constants = [node for node in constants if names_bound(node).isdisjoint(variables)]
    working = [node for node in module.body if node in code or node in constants]
    own = (node for node in module.body if isinstance(node, DefinitionNode | Binding))
    members = [one for node in code for one in ast.walk(node)]
    writer = StubWriter(
        _given_lines(reference),
        frozenset(
            name
            for node in own
            if node not in working and not isinstance(node, ast.ClassDef)
            for name in names_bound(node)
        ),
        {one.attr for one in members if isinstance(one, ast.Attribute)}
        | {one.name for one in members if isinstance(one, DefinitionNode)},
    )
    code |= {node: writer.stub(node, is_graded=True) for node in graded}
    while True:
        used = names_used(ast.parse("\n".join(code.values())))
        lacking = [node for node in module.body if node not in code and names_bound(node) & used]
        more = {node: ast.unparse(node) for node in lacking if node in constants}
        more |= {node: writer.stub(node) for node in lacking if isinstance(node, ast.ClassDef)}
        if not more:
            return code
        code |= more


def _constants(module: ast.Module, given: set[str]) -> list[ast.stmt]:
    """Find the assignments of literals, which the starter shows if its interface uses them."""
    found: list[ast.stmt] = []
    computed: set[str] = set()
    for node in module.body:
        if isinstance(node, Binding) and is_literal(node) and not names_used(node) & computed:
            found.append(node)
        elif not isinstance(node, ast.Import | ast.ImportFrom | ast.ClassDef):
            computed |= names_bound(node) - given
    return found


def _needed_by(node: ast.stmt, code: dict[ast.stmt, str]) -> Iterator[ast.stmt]:
    """Find the earlier statements that this one names in the starter."""
    used = names_used(ast.parse(code[node]))
    earlier = (other for other in code if other.lineno < node.lineno)
    return (other for other in earlier if names_bound(other) & used)


def _makers(given: list[ast.stmt]) -> list[ast.stmt]:
    """Return the statements up to the last that binds a name. Those below only try things out."""
    return given[: max((at for at, one in enumerate(given, 1) if names_bound(one)), default=0)]


def reached_by(names: set[str], statements: Sequence[ast.stmt]) -> set[ast.stmt]:
    """Return those that set or change the names, or anything that those use in turn."""
    while True:
        found = {one for one in statements if writes(one, set()) & names}
        if (more := names.union(*map(names_used, found))) == names:
            return found
        names = more


def _with_dependents(stubs: Collection[ast.stmt], code: dict[ast.stmt, str]) -> set[ast.stmt]:
    """Return the stubs, and the statements that must come after one of them."""
    late = set(stubs)
    for node in sorted(code, key=lambda node: node.lineno):
        if late.intersection(_needed_by(node, code)):
            late.add(node)
    return late


def _imports(module: ast.Module, code: dict[ast.stmt, str], offers: Offer) -> str:
    """Which functions the reference imports may give its method away, so only needed ones stay.

    So do the imports of what students get anyway.
    """
    rest = ast.parse("\n".join(code.values()))
    used = names_used(rest)
    if any(getattr(one, "annotation", 0) or getattr(one, "returns", 0) for one in ast.walk(rest)):
        used.add("annotations")  # This is the name that `from __future__ import` binds.
    lines = []
    for node in module.body:
        if node in code:
            continue
        if isinstance(node, ast.Import):
            if any(offers(alias.name) is False for alias in node.names):
                continue
            if node.names[0].name not in _ONLY_FOR_ANNOTATIONS or names_bound(node) & used:
                lines.append(ast.unparse(node))
        elif isinstance(node, ast.ImportFrom):
            home = "." * node.level + (f"{node.module}." if node.module else "")
            needed = [
                alias
                for alias in node.names
                if (alias.asname or alias.name) in used or offers(home + alias.name)
            ]
            lines += [ast.unparse(ast.ImportFrom(node.module, needed, node.level))] * bool(needed)
    return "\n".join(lines)
