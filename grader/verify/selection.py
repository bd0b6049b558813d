"""Which mutants to try: those of lines that students write, and that some check depends on."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from grader.core.checks.check import Check
from grader.core.checks.value import ValueCheck
from grader.core.judging.attempts import graded_names
from grader.core.loading.dependencies import Dependencies
from grader.core.loading.readings import changed_by
from grader.core.loading.statements import Compiler
from grader.core.model.program import Program, Source, short_name
from grader.course.assignment import Assignment
from grader.course.starter import given_code
from grader.verify.mutants import Mutant, mutants_of, reached_from


def mutants_that_matter(
    assignment: Assignment, checks: Sequence[Check], loaded: Collection[str]
) -> list[Mutant]:
    """`loaded` has the names that the checks' cases look up."""
    reference, names = assignment.reference, {*map(short_name, loaded)}
    reached = reached_from(reference, names, with_definitions=True)
    is_asked = any(one.needs_process for one in checks)
    # A threshold leaves room for other models and ways to train, so their mutants say nothing.
    models = _names([one for one in checks if _has_threshold(one)])
    others = names - models | _names([one for one in checks if not _has_threshold(one)])
    rest = _without_model_cells(assignment, checks)
    free = reached_from(reference, models) - reached_from(rest, others)
    found = []
    for source in rest.sources:
        own = (one for one in checks if rest.source_of(one.module) is source)
        lines = _answer_lines(assignment, rest, source)
        for mutant in mutants_of(source, with_top_level=any(one.is_changed_by("") for one in own)):
            changed = set(re.findall(r"\w+", mutant.function))
            # A notebook's trial runs assign names that no answer depends on.
            is_needed = (is_asked or changed & reached) and not (changed and changed <= free)
            if is_needed and (lines is None or (mutant.cell, mutant.line) in lines):
                found.append(mutant)
    return found


def _answer_lines(
    assignment: Assignment, program: Program, source: Source
) -> set[tuple[int | None, int]] | None:
    """Each is a cell's number and a line. None stands for all of a file that only defines."""
    if marked := assignment.marked.get(source.name):
        return {(None, line) for line in marked.lines}
    notebook = assignment.notebooks.get(source.name)
    tested = assignment.tests.subjects if assignment.tests else []
    own = [one for one in (*assignment.checks, *tested) if program.source_of(one.module) is source]
    if not (notebook or any(one.is_variable for one in own)):
        return None
    compiler = Compiler((), is_literal=False, rewrite=None)
    statements = [
        one for cell in source.only_code().cells for one in compiler.compile(source, cell)
    ]
    needed, _ = Dependencies(statements).reach(_names([c for c in own if not _has_threshold(c)]))
    given = set() if notebook else {one.split("\n")[0] for one in given_code(source.text)}
    lines = {
        (one.location.cell, one.location.line + n)
        for one in needed
        if one.node and one.location.code not in given
        if changed_by(one)
        for n in range((one.node.end_lineno or 0) - one.node.lineno + 1)
    }
    if not notebook:
        return lines
    cut = ((cell.number, cell.cut.lines) for cell in notebook.cells if cell.cut)
    return lines & {(number, line) for number, own in cut for line in own}


def _without_model_cells(assignment: Assignment, checks: Sequence[Check]) -> Program:
    """Drop the cells that answer only thresholds, since other questions may reuse their names."""
    program, models = assignment.reference, {one.name for one in checks if _has_threshold(one)}
    for source in program.sources:
        if notebook := assignment.notebooks.get(source.name):
            asked = notebook.questions
            places = {
                v.name: asked.cells[v.cell].ids[0] for v in asked.variables if v.cell is not None
            }
            ids = {*places.values()} - {at for name, at in places.items() if name not in models}
            cells = tuple(cell for cell in source.cells if ids.isdisjoint(cell.ids))
            program = program.with_source(replace(source, cells=cells))
    return program


def _has_threshold(check: Check) -> bool:
    return isinstance(check, ValueCheck) and check.threshold is not None


def _names(checks: Iterable[Check]) -> set[str]:
    return {*map(short_name, graded_names(checks))}
