"""Writing the handout, as a folder and as a zip."""

from dataclasses import dataclass
from pathlib import Path

from grader.core.errors import Refusal
from grader.course.answer_key import build_answer_key
from grader.course.assignment import load_assignment
from grader.course.course import Course
from grader.course.handout.cautions import cautions
from grader.course.handout.files import handout_files, starter_files
from grader.course.handout.leaks import leaks
from grader.course.handout.standalone import standalone
from grader.course.handout.trial import handout_faults
from grader.files import OwnedFiles, zipped


@dataclass(frozen=True)
class Release:
    folder: Path
    zip: Path
    set_aside: list[Path]
    """A person had edited these files, which now have these new names."""
    standalone: Path | None = None
    """There is none for a tree that has notebooks, or if the given files are too large."""
    cautions: tuple[str, ...] = ()
    """Each names something in the handout that may be a slip."""


def release_handout(name: str, out: Path | str, *, course: Path | str | None = None) -> Release:
    """Write `NAME/`, `NAME.zip` and `NAME-standalone.ipynb` in `out`, as `grader release` does."""
    out, assignment = Path(out), load_assignment(Course.find(course), name)
    if assignment.course.is_secret(out / name):
        raise Refusal("A handout cannot go among the course's own files. Choose another --out.")
    key = build_answer_key(assignment)
    files = handout_files(key)
    alone = standalone(assignment, files)
    if found := leaks(key, files | alone):
        raise Refusal(f"The handout would leak, so nothing was written. {' '.join(found)}")
    if found := handout_faults(key, files):
        raise Refusal(f"The handout would not work, so nothing was written. {' '.join(found)}")
    files = {f"{name}/{path}": data for path, data in files.items()}
    # An edited starter is likely an answer, so it must not stay in the handout.
    owned = OwnedFiles(out, out / ".grader" / f"{name}.released", aside=out / "edited")
    owned.write_all({**files, f"{name}.zip": zipped(files), **alone})
    notebook = next(map(out.joinpath, alone), None)
    slips = tuple(cautions(assignment))
    return Release(out / name, out / f"{name}.zip", owned.set_aside, notebook, slips)


def write_starters(out: Path | str, *, course: Path | str | None = None) -> list[Path]:
    """Write every assignment's starter script and notebook, and return what was set aside."""
    out, found = Path(out), Course.find(course)
    files: dict[str, bytes] = {}
    for assignment in (load_assignment(found, name) for name in found.names):
        folder = f"{assignment.name}/" * assignment.reference.is_tree
        files |= {folder + path: data for path, data in starter_files(assignment).items()}
    owned = OwnedFiles(out, out / ".grader" / "starters")
    owned.write_all(files)
    return owned.set_aside
