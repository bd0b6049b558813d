"""Whether new code does the whole task, as `items.sort()` can, and leaves the loops to idle."""

from collections.abc import Sequence
from contextlib import suppress
from types import CodeType

from grader.explaining.repair.inside.keeping import keeps_most
from grader.explaining.repair.inside.probes import Probes
from grader.explaining.repair.inside.trials import Trials
from grader.explaining.repair.snippet import LOOPS, Snippet


def is_bypass(
    trials: Trials,
    probes: Probes,
    codes: Sequence[CodeType],
    region: int,
    edit: tuple[Snippet, Snippet],
    ran: set[int],
) -> bool:
    """It is so if the program is still right without loops that are most of the student's code."""

    def install(lines: list[str]) -> None:
        code = trials.compile(region, "\n".join(lines))
        trials.install([*codes[:region], code, *codes[region + 1 :]])

    old, new = edit
    lines, needed = new.lines, set(ran)
    added = {one: one.strip() for one in {*lines} - {*old.lines} if not one.endswith(":")}
    for site in new.sites:
        first, indent = site.node.lineno, new.indent(site.node)
        if isinstance(site.node, LOOPS) and first in needed:
            # The new code may itself stand in the loop.
            shorter, inside = [*lines], slice(first - 1, site.end - 1)
            shorter[inside] = [f"{indent}{added.get(one, 'pass')}" for one in lines[inside]]
            # The rest may no longer compile, or a class's body may need the loop.
            with suppress(Exception):
                install(shorter)
                if not any(probes.run(case).badness for case in probes.cases):
                    lines = shorter
                    needed -= set(range(first, site.end))
    if keeps_most(old, new, needed):
        return False
    install(lines)
    return probes.prove({}) is not None
