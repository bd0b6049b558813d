"""`grader list`, `init`, `new`, `release` and `starters`."""

from pathlib import Path

import click

from grader.cli.options import PATH, course_option, say, say_list, say_set_aside
from grader.core.text import count, one_line

_SAMPLES = Path(__file__).parents[1] / "course" / "template"


@click.command("list")
@course_option
def list_assignments(course: Path | None) -> None:
    """List the course's assignments."""
    from grader import Course

    found = Course.find(course)
    width = max(map(len, found.names), default=0)
    for name in found.names:
        click.echo(f"{one_line(name):{width}}  {one_line(found.title_of(name))}")


@click.command()
@click.argument("folder", metavar="DIR", type=PATH)
def init(folder: Path) -> None:
    """Start a course of your own, from the built-in one."""
    from grader import init_course

    names = init_course(folder).names
    say(f"Made a course in {folder}, with {count(len(names), 'assignment')} and a secret seed.")
    say("Go into it, and try: grader grade perceptron examples/perceptron --out results")


@click.command()
@click.argument("name")
@click.option(
    "--kind",
    default="function",
    show_default=True,
    type=click.Choice(sorted(folder.name for folder in _SAMPLES.glob("[!_.]*/"))),
    help="The sample to start from.",
)
@course_option
def new(name: str, kind: str, course: Path | None) -> None:
    """Add a small working assignment to your course."""
    from grader import new_assignment

    say_list("Wrote", [str(file) for file in new_assignment(name, kind=kind, course=course)])
    say(f"Edit them, and then run: grader verify {name}")


@click.command()
@click.argument("assignment")
@click.option("--out", required=True, type=PATH, metavar="DIR", help="Where the handout goes.")
@course_option
def release(assignment: str, out: Path, course: Path | None) -> None:
    """Write the handout for students, as a folder, a zip and a standalone notebook."""
    from grader import release_handout

    done = release_handout(assignment, out, course=course)
    say_set_aside(done.set_aside)
    say(f"Wrote {done.folder} and {done.zip}. Give students the zip.")
    if done.standalone:
        say(f"For Colab, give them {done.standalone}, which needs no other file.")
    else:
        say("There is no standalone notebook, since one notebook cannot hold these files.")
    for caution in done.cautions:
        say(f"Look first: {caution}")


@click.command()
@click.option("--out", required=True, type=PATH, metavar="DIR", help="Where the starters go.")
@course_option
def starters(out: Path, course: Path | None) -> None:
    """Write just the starter files of every assignment."""
    from grader import write_starters

    say_set_aside(write_starters(out, course=course))
    say(f"Wrote the starters in {out}.")
