"""What each graded name needs of the machine, and did not get while the program loaded."""

import ast
import re
import sys
from collections.abc import Container, Iterator
from dataclasses import replace
from pathlib import PurePosixPath

from grader.core.loading.dependencies import Dependencies
from grader.core.loading.loader import Loader
from grader.core.loading.names import code_objects, operands
from grader.core.loading.statements import Statement
from grader.core.model.observation import Gap, LoadReport


def with_needs(
    report: LoadReport, loader: Loader, doubted: Gap | None, optional: Container[str]
) -> LoadReport:
    """`doubted` tells of a placeholder's use. No machine needs the `optional` packages."""
    faults = {one: loader.workspace.with_gap(one, fault) for one, fault in loader.failed.items()}
    gaps = {one: fault.gap for one, fault in faults.items() if fault.gap}
    if not (gaps or doubted or loader.job.lists_packages):
        return report
    # If no statement failed of it, nothing tells which names it has spoiled.
    everywhere = [doubted] if doubted and doubted not in gaps.values() else []
    dependencies, definitions = Dependencies(loader.statements), {}
    for name, definition in report.definitions.items():
        statements, names = _reach(dependencies, name, loader)
        own = [gap for one, gap in gaps.items() if _spoils(one, names, loader, dependencies)]
        packages = {package for one in statements if one.node for package in imported_by(one.node)}
        definitions[name] = replace(
            definition,
            gaps=tuple(dict.fromkeys(own + everywhere)),
            packages=tuple(sorted(p for p in packages - _at_hand(loader) if p not in optional)),
        )
    return replace(report, definitions=definitions)


def _reach(
    dependencies: Dependencies, name: str, loader: Loader
) -> tuple[set[Statement], set[str]]:
    """Any attribute may name something in a helper module."""
    wanted = {name, "*"}
    while True:
        statements, names = dependencies.reach(wanted)
        parts = (part for one in statements if one.code for part in code_objects(one.code))
        wanted = names | {one for part in parts for one in part.co_names}
        if wanted == names or not loader.program.helpers:
            return statements, names - {"*"}


def _spoils(
    statement: Statement, names: set[str], loader: Loader, dependencies: Dependencies
) -> bool:
    namespace = vars(loader.workspace.module)
    if isinstance(statement.node, ast.Import | ast.ImportFrom):
        # Using a name that is unbound tells of the gap, and any fallback but None does its job.
        return any(namespace.get(name, True) is None for name in statement.writes & names)
    if statement.fault and not statement.writes:
        alias = re.match(r"type\s+(\w+)", statement.location.code)
        return bool(alias and alias[1] in names)
    if not statement.writes:
        # A call such as `setup()` was to set globals, or to fill something that it reaches.
        called, reached = dependencies.reach(statement.reads)
        stored = (operands(one.code, "STORE_GLOBAL") for one in called if one.code)
        filled = {name for name in reached if isinstance(namespace.get(name), list | dict | set)}
        return bool(names & filled.union(*stored))
    # A later definition clears a name's fault.
    return any(name in loader.workspace.faults for name in statement.writes & names)


def imported_by(statement: ast.AST) -> Iterator[str]:
    for node in ast.walk(statement):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module.partition(".")[0]


def _at_hand(loader: Loader) -> set[str]:
    program = loader.program
    paths = (*(one.name for one in program.sources), *dict(program.given), *loader.compiler.written)
    own = {part.removesuffix(".py") for path in paths for part in PurePosixPath(path).parts}
    return {*own, *sys.stdlib_module_names, "check"}
