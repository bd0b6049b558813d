"""`grader gradescope`."""

from pathlib import Path

import click

from grader.cli.options import PATH, course_option, say


@click.command()
@click.argument("assignment")
@click.option("--out", default=".", type=PATH, metavar="DIR", help="Where the zip goes.")
@course_option
def gradescope(assignment: str, out: Path, course: Path | None) -> None:
    """Build the autograder zip for Gradescope."""
    from grader import build_autograder

    say(f"Wrote {build_autograder(assignment, out, course=course)}.")
