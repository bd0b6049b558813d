"""Which of the student's code the search may edit."""

import re
from collections.abc import Collection, Mapping
from types import CodeType
from typing import Any

from grader.core.loading.statements import Statement
from grader.core.loading.workspace import Workspace
from grader.core.model.program import Program, Source, short_name

Names = list[tuple[dict[str, Any], str]]
"""Where a statement's value is bound. The first is where it is made."""
_CONSTANT = re.compile(r"\w+ *= *(-?[\d.][\d.e_-]*|True|False)\s*(#.*)?")
_IMPORT = re.compile(r"^\s*(?:from|import) .*", re.MULTILINE)


def editable_statements(
    workspace: Workspace, entered: Mapping[CodeType, dict[str, Any]], closed: Collection[str]
) -> list[tuple[Statement, Names]]:
    """The definitions that the cases have entered, less the `closed` ones, and their constants."""
    homes = {id(home): home for home in (vars(workspace.module), *entered.values())}
    definitions, constants = [], {}
    for value, statement in workspace.origins.values():
        node: Any = statement.node
        assert statement.code
        file, lines = statement.code.co_filename, range(first_line(node), node.end_lineno + 1)
        inside = (one for one in entered if one.co_firstlineno in lines)
        code = next((one for one in inside if one.co_filename == file), None)
        if not code or node.name in map(short_name, closed):
            continue
        names = [(one, k) for one in homes.values() for k, v in one.items() if v is value]
        definitions.append((statement, [(entered[code], node.name), *names]))
        for name in sorted(statement.reads & workspace.setters.keys()):
            place = (setter := workspace.setters[name]).location
            if place.file == statement.location.file and _CONSTANT.fullmatch(place.code):
                constants[setter] = [(entered[code], name)]
    # A constant comes first, since a definition may take it for a default.
    return [*constants.items(), *definitions]


def script_files(program: Program, name: str) -> list[Source]:
    """The script, and the student's modules that it imports, directly or not."""
    found = list(filter(None, [program.source_of(name)]))
    for source in found:
        imported = set(re.findall(r"\w+", " ".join(_IMPORT.findall(source.text))))
        others = (one for one in program.sources if one not in found and not one.is_notebook)
        found += [one for one in others if short_name(one.module) in imported]
    return found


def first_line(node: Any) -> int:
    return int(min(one.lineno for one in (node, *getattr(node, "decorator_list", ()))))
