"""What the top level did on behalf of one check, and so must keep to that check's rules."""

import ast
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from types import FunctionType
from typing import TYPE_CHECKING, Any

from grader.core.loading.bans import Loop
from grader.core.loading.dependencies import Dependencies
from grader.core.loading.names import written_at
from grader.core.loading.slices import answer_to
from grader.core.loading.statements import Statement
from grader.core.model.observation import Location
from grader.core.model.program import Reading, short_name

if TYPE_CHECKING:
    from grader.core.loading.loader import Loader


def calls_for(loader: "Loader", name: str, exempt: Sequence[str]) -> Iterator[tuple[Location, Any]]:
    """Each callee, display or loop, with the place that is to blame for it."""
    without = list(map(short_name, (*loader.stand_ins, *exempt)))
    reading = next((one for one in loader.readings.ran_before if one.name == name), None)
    return (
        _of_variable(loader, reading, without) if reading else _of_function(loader, name, without)
    )


def _of_function(loader: "Loader", name: str, without: list[str]) -> Iterator[tuple[Location, Any]]:
    # A loop may reset a counter that the function needs, and also test the function. So its
    # lines are judged one by one, and what it reads does not count as needed.
    simple = [one for one in loader.statements if one.defines or not hasattr(one.node, "body")]
    origins = _assigned_functions(loader) | loader.origins()
    needed, names = Dependencies(simple).reach({short_name(name)}, origins, without)
    names -= {*loader.restored, *without}
    for statement, calls in loader.calls.items():
        is_compound = not statement.defines and hasattr(statement.node, "body")
        if not (is_compound or statement in needed):
            continue
        for (site, _), called in calls.items():
            is_exempt = site.is_inside(without) or isinstance(called, Loop)
            written = written_at(statement.node, site.top_line)
            if written and written <= names and not is_exempt:
                yield statement.location, called


def _assigned_functions(loader: "Loader") -> dict[str, Statement]:
    """`f = lambda ...` replaces an earlier try at `f`, as a `def` does."""
    namespace = vars(loader.workspace.module)
    last: dict[str, Statement] = {}
    for one in (one for one in loader.statements if one in loader.started):
        match one.node:
            case ast.Assign(targets=[ast.Name(id=name)], value=value) if one not in loader.failed:
                last[name] = one
                if name in one.reads and not isinstance(value, ast.Lambda):
                    del last[name]
    return {name: last[name] for name in last if isinstance(namespace.get(name), FunctionType)}


def _of_variable(
    loader: "Loader", reading: Reading, without: list[str]
) -> Iterator[tuple[Location, Any]]:
    main, ran = loader.program.main.name, loader.readings.ran_before
    starts = sorted(one.location.position for one in ran[reading])
    # A given function stays the author's, however its lines are then laid out.
    functions = {one.location.position for one in ran[reading] if one.defines}
    authors = functions & reading.given - reading.answers
    for statement in answer_to(reading, ran, without):
        for (site, _), called in loader.calls.get(statement, {}).items():
            passage = loader.compiler.passages.get(site.file)
            place = passage.locate(site.line) if passage else statement.location
            start = starts[bisect_right(starts, place.position) - 1]
            is_given = place.file == main and (place.position in reading.given or start in authors)
            if not (is_given or site.is_inside(without)):
                yield place, called
