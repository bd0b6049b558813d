"""What loading found out, for the grader and the instructor."""

from collections.abc import Container, Iterator
from hashlib import sha256
from typing import Any

from grader.core.loading.dependencies import READS_ANNOTATIONS, Dependencies
from grader.core.loading.loader import Loader, in_run_order
from grader.core.loading.names import is_placeholder
from grader.core.loading.statements import Statement
from grader.core.model.job import LoadMode
from grader.core.model.observation import Definition, Fault, LoadReport
from grader.core.model.outcome import Outcome
from grader.core.model.program import short_name
from grader.core.text import count

_MOST_LISTED = 5
_UNTRIED = (Outcome.UNTOUCHED, Outcome.MISSING, Outcome.SYNTAX_ERROR)


def load_report(loader: Loader, asked: Container[str] = ()) -> LoadReport:
    workspace, graded = loader.workspace, loader.job.graded
    dependencies = Dependencies(loader.statements)
    origins = loader.origins()
    places = {name: one for one in loader.statements if one.defines for name in one.writes}
    skipped = _without_self_checks(loader)
    useful = list(_other_modes(loader, skipped))
    has_rivals = bool(useful) or loader.job.mode is not LoadMode.NEEDED
    definitions = {}
    for name in (one for one in graded if one in asked or not asked):
        origin = origins.get(name) or places.get(name)
        rejected = workspace.faults.get(name)
        definitions[name] = Definition(
            origin.location if origin else None,
            _parameters(vars(workspace.module).get(name)),
            _uses(name, loader, dependencies, origins),
            rejected if rejected and rejected.outcome is Outcome.SYNTAX_ERROR else None,
            _modes_for(name, useful, dependencies, loader) if useful else (),
            is_placeholder=origin is not None and is_placeholder(origin.node),
            makeup=_makeup(name, dependencies, loader) if has_rivals else "",
        )
    for name, taken in workspace.values.items():
        modes = _modes_for_value(taken.observation.fault, useful, loader)
        uses = definitions[name].uses if name in definitions else ()
        definitions[name] = Definition(taken.location, (), uses, taken.spoiled_by, modes)
    return LoadReport(definitions, tuple(_notes(loader, skipped)), tuple(useful))


def _uses(
    name: str, loader: Loader, dependencies: Dependencies, origins: dict[str, Statement]
) -> tuple[str, ...]:
    if loader.program.is_tree:
        given = loader.modules.given_mentions
        reached = dependencies.mentioned_by(short_name(name), given, origins.get(name))
        reached.remove(short_name(name))
    else:
        reached = dependencies.reach({name}, origins)[1] - {name}
    return tuple(sorted(one for one in loader.job.graded if short_name(one) in reached))


def _other_modes(loader: Loader, skipped: list[Statement]) -> Iterator[LoadMode]:
    """The modes that could leave another state than this load did."""
    program, mode = loader.program, loader.job.mode
    text = "\n".join(source.text for source in program.sources)
    tells_main = "__name__" in text
    differs = bool(skipped or program.helpers or loader.compiler.written)
    differs |= tells_main and not mode.is_main
    if program.readings and mode is LoadMode.WHOLE:
        # With variables the whole top level comes first, and clutter may have done harm in it.
        differs = True
        yield from [LoadMode.NEEDED] + [LoadMode.IMPORTED] * tells_main
    if differs and not mode.is_main:
        yield from [LoadMode.IMPORTED] * tells_main + [LoadMode.WHOLE]
    has_failed = bool(loader.failed or loader.compiler.broken_methods)
    if differs or has_failed or loader.restored or any(w in text for w in READS_ANNOTATIONS):
        yield LoadMode.AS_WRITTEN
    if (differs or has_failed) and program.main.is_notebook:
        yield LoadMode.RUN_ALL
    ran = [cell for cell in in_run_order(program.main) if cell.text.strip()]
    if ran and ran != [cell for cell in program.main.only_code().cells if cell.text.strip()]:
        yield from (LoadMode.NEEDED_BY_COUNT, LoadMode.BY_COUNT)


def _modes_for(
    name: str, useful: list[LoadMode], dependencies: Dependencies, loader: Loader
) -> tuple[LoadMode, ...]:
    """Those of the useful modes in which this name could do better."""
    needed, _ = dependencies.reach({name})
    has_failed = any(one in loader.failed and not one.fault for one in needed)
    if has_failed or loader.program.helpers or dependencies.is_exposed(name):
        return tuple(useful)
    if dependencies.is_rewritten(name):
        return tuple(mode for mode in useful if mode.is_literal or mode.is_by_count)
    return ()


def _modes_for_value(
    fault: Fault | None, useful: list[LoadMode], loader: Loader
) -> tuple[LoadMode, ...]:
    """Those of the useful modes in which a variable that has no value could get one."""
    if not fault or fault.outcome in _UNTRIED:
        return ()
    # A loop would be as endless in another mode, unless clutter took its time.
    if fault.outcome is Outcome.TIMEOUT and loader.clutter_seconds < loader.seconds / 5:
        return ()
    # Only the literal modes keep a cell's last value as `_`.
    if any("_" in one.reads for one in loader.failed):
        return tuple(useful)
    return tuple(mode for mode in useful if mode.is_by_count or not mode.is_literal)


def _makeup(name: str, dependencies: Dependencies, loader: Loader) -> str:
    if loader.program.helpers or loader.compiler.written or dependencies.is_exposed(name):
        return ""
    needed, names = dependencies.reach({name, "*"})
    ran = sorted(needed & loader.started, key=loader.statements.__getitem__)
    places = [(one.location.place, sorted(one.writes), one in loader.failed) for one in ran]
    return sha256(ascii([places, sorted(names & loader.restored)]).encode()).hexdigest()[:16]


def _without_self_checks(loader: Loader) -> list[Statement]:
    """The starter notebook's own `check(...)` cells do nothing here."""
    binders = [one.location.code for one in loader.statements if "check" in one.writes]
    is_ours = bool(binders) and all(code == "from check import check" for code in binders)
    names = {"check", *loader.job.graded}
    return [
        one
        for one in loader.skipped
        if not (is_ours and one.location.code.startswith("check(") and one.reads <= names)
    ]


def _parameters(function: Any) -> tuple[str, ...]:
    code = getattr(function, "__code__", None)
    return code.co_varnames[: code.co_argcount] if code else ()


def _notes(loader: Loader, skipped: list[Statement]) -> Iterator[str]:
    yield from sorted(loader.compiler.parser.guesses)
    if skipped:
        places = "; ".join(statement.location.place for statement in skipped[:_MOST_LISTED])
        yield (
            f"Skipped {count(len(skipped), 'top-level statement')} that the graded functions do "
            f"not need: {places}{'; and more' * (len(skipped) > _MOST_LISTED)}."
        )
    for statement, fault in list(loader.failed.items())[:_MOST_LISTED]:
        place = (fault.location or statement.location).place
        yield f"Left out a statement ({place}). {fault.reason}"
    for fault in loader.compiler.broken_methods[:_MOST_LISTED]:
        assert fault.location
        yield f"Left out a method ({fault.location.place}). {fault.reason}"
