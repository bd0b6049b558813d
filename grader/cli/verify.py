"""`grader verify`."""

import textwrap
from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader.cli.options import course_option, say, unconfined_option
from grader.core.errors import CourseError
from grader.core.text import count, printable

if TYPE_CHECKING:
    from grader.verify.survivors import Mutation


@click.command()
@click.argument("assignment", required=False)
@click.option(
    "--seeds", default=0, type=click.IntRange(0), metavar="N", help="Try N other seeds too."
)
@unconfined_option
@course_option
def verify(assignment: str | None, seeds: int, unconfined: bool, course: Path | None) -> int:
    """Test an assignment itself, or all of them."""
    from grader import Course, verify_assignment

    passed = True
    for name in [assignment] if assignment else Course.find(course).names:
        try:
            found = verify_assignment(name, course=course, seeds=seeds, unconfined=unconfined)
        except CourseError as error:
            if assignment:
                raise
            _show(name, {"It loads": [str(error)]})
            passed = False
            continue
        _show(name, found.checks)
        for caution in found.cautions:
            click.echo(f"  look  {printable(caution)}")
        if found.mutation:
            _show_mutation(found.mutation)
        passed &= found.passed
    return int(not passed)


def _show(name: str, checks: dict[str, list[str]]) -> None:
    say(name)
    for claim, problems in checks.items():
        click.echo(f"  {'FAIL' if problems else 'ok':4}  {claim}")
        for problem in problems:
            _indented(problem)


def _show_mutation(mutation: "Mutation") -> None:
    from grader.verify.survivors import RECORDS, record_for

    survivors = mutation.survivors
    killed = mutation.tried - mutation.equivalent - len(survivors)
    click.echo(
        f"  {'look' if survivors or mutation.outdated else 'ok':4}  "
        f"{count(mutation.tried, 'mutant')} of the reference: {killed} killed, "
        f"{mutation.equivalent} recorded as equivalent, {len(survivors)} with full marks"
    )
    for one in survivors:
        cell = f", cell {one.cell}" if one.cell else ""
        _indented(
            f"\n@@ {mutation.folder}{one.file}{cell}, line {one.line} @@\n- {one.was}\n+ {one.now}"
        )
    if survivors:
        _indented(f"\nAdd a case that kills each. If one is right, say why in {RECORDS}:\n")
        _indented("\n\n".join(dict.fromkeys(map(record_for, survivors))))
    for record in mutation.outdated:
        _indented(f"{RECORDS} has an entry that matches no survivor ({record}).")


def _indented(text: str) -> None:
    click.echo(textwrap.indent(printable(text), " " * 8))
