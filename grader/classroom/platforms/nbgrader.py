"""nbgrader collects into `submitted/STUDENT/ASSIGNMENT/`, and writes the time beside the work."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from grader.classroom.downloads.entries import Entry, Folder
from grader.classroom.downloads.upload import Upload
from grader.classroom.submission import Student
from grader.core.errors import Refusal, Unreadable
from grader.core.model.grade import Doubt
from grader.core.model.outline import Outline
from grader.core.reading.documents import NBGRADERS_TIME
from grader.core.reading.files import File

_LONGEST_TIME = 200


def uploads(entries: Sequence[Entry], outline: Outline) -> Iterator[Upload]:
    """Only an assignment that came from nbgrader is looked for, which spares all others."""
    if not outline.parts:
        return
    work = {
        one.name: {own.name: _listed(own) for own in _listed(one) if isinstance(own, Folder)}
        for one in entries
        if isinstance(one, Folder) and not any(own.name.endswith(".ipynb") for own in _listed(one))
    }
    folders = [pair for own in work.values() for pair in own.items()]
    if not any(
        file.name in (NBGRADERS_TIME, *outline.parts) for _, files in folders for file in files
    ):
        return
    names = {name for name, _ in folders if name.casefold() == outline.name.casefold()}
    names = names or {
        name for name, files in folders if any(f.name in outline.parts for f in files)
    }
    collected = {
        name for name, files in folders if any(one.name == NBGRADERS_TIME for one in files)
    }
    for student, own in work.items():
        if len(meant := sorted(names & own.keys())) > 1:
            raise Refusal(
                f"{student} has the folders {' and '.join(meant)}, and any may be "
                f"{outline.name}. Give the assignment the name that it had in nbgrader."
            )
        if meant:
            yield _upload(student, own[meant[0]])
        elif names and own and collected.issuperset(own):
            # Work for another assignment is no answer to this one.
            yield _upload(student, [])


def _upload(student: str, files: list[Entry]) -> Upload:
    stamp = next(
        (one for one in files if one.name == NBGRADERS_TIME and isinstance(one, File)), None
    )
    time = _time(stamp) if stamp else None
    cause = f"Could not read {NBGRADERS_TIME}, so it is not known whether the work is late."
    doubts = (Doubt(cause, needs_deadline=True),) * bool(stamp and not time)
    work = tuple(one for one in files if one is not stamp)
    return Upload(Student(student), student, work, time, doubts=doubts, free_form=True)


def _listed(folder: Folder) -> list[Entry]:
    with suppress(Unreadable):
        return folder.entries()
    return []


def _time(file: File) -> datetime | None:
    """nbgrader takes a time without a zone to be in UTC."""
    with suppress(Unreadable, ValueError, LookupError, OSError):
        text = file.read(_LONGEST_TIME).decode("utf-8-sig").strip()
        clock, zone = re.findall(r"(?s)\A(.*?)(?: +([A-Za-z]\S*))?\Z", text)[0]
        time = datetime.fromisoformat(clock)
        return time if time.tzinfo else time.replace(tzinfo=ZoneInfo(zone) if zone else UTC)
    return None
