"""`grader list`, `init`, `new` and `release`."""

from pathlib import Path

import click

from grader.cli.options import course_option
from grader.text import one_line


@click.command("list")
@course_option
def list_assignments(course: Path | None) -> None:
    """List the course's assignments."""
    from grader import Course

    found = Course.find(course)
    width = max(map(len, found.names), default=0)
    for name in found.names:
        click.echo(f"{one_line(name):{width}}  {one_line(found.title_of(name))}")
