"""Recognise a download, and say whose each of its entries is."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from grader.classroom.downloads.attempts import counting_attempts
from grader.classroom.downloads.entries import Entry, Folder
from grader.classroom.downloads.unpack import Unpacked
from grader.classroom.downloads.upload import Upload
from grader.classroom.downloads.work import contents_of
from grader.classroom.platforms import INDEX_FILES, plain, platforms
from grader.classroom.roster import names
from grader.classroom.roster.roster import Roster
from grader.core.errors import Unreadable
from grader.core.model.grade import Doubt
from grader.core.model.outline import Outline
from grader.core.reading import kinds
from grader.core.reading.files import File

PLAIN = "plain folder"
_WRAPPERS = 4
_UNTIMED = Doubt(
    "It was added to the download and has no time, so it is not known whether it is late.",
    needs_deadline=True,
)


@dataclass(frozen=True)
class Recognised:
    platform: str
    uploads: list[Upload]
    notes: tuple[str, ...]
    unclaimed: tuple[str, ...]


def recognise(
    entries: Sequence[Entry],
    outline: Outline,
    roster: Roster,
    *,
    zipped: bool,
    wrappers: int = _WRAPPERS,
) -> Recognised:
    """A lone folder or zip is one student's, unless it plainly wraps the whole class."""
    outer = _as_it_stands(entries, outline, roster)
    lone = [entry for entry in entries if not plain.is_paperwork(entry, outline)]
    if outer.platform != PLAIN or len(lone) != 1 or not wrappers:
        return outer
    inside = _inside(lone[0], outline)
    inner = recognise(inside, outline, roster, zipped=zipped, wrappers=wrappers - 1)
    if inner.platform == PLAIN and not _is_class(inner.uploads, outline, zipped):
        return outer
    note = f"Took {lone[0].name} for the whole class, not for one student."
    unclaimed = outer.unclaimed + inner.unclaimed
    return replace(inner, notes=(*outer.notes, note, *inner.notes), unclaimed=unclaimed)


def _as_it_stands(entries: Sequence[Entry], outline: Outline, roster: Roster) -> Recognised:
    readings = {
        name: list(uploads(entries)) for name, uploads in platforms(roster, outline).items()
    }
    platform = max(readings, key=lambda name: len(readings[name]))
    found = readings[platform]
    claimed = {upload.origin for upload in found}.union(INDEX_FILES)
    rest = [entry for entry in entries if entry.name not in claimed]
    added = list(plain.uploads(rest, outline))
    if len(found) < max(len(added), 1):
        platform, found, claimed = PLAIN, [], set()
        added = list(plain.uploads([e for e in entries if e.name not in INDEX_FILES], outline))
    else:
        note = f"This is not named as {platform} names its files."
        doubts = (_UNTIMED,) * any(upload.submitted for upload in found)
        added = [replace(upload, notes=(note,), doubts=doubts) for upload in added]
    claimed.update(upload.origin for upload in added)
    nobodys = [entry.name for entry in entries if entry.name not in claimed]
    notes = (f"Not taken for anyone's work: {names.some(nobodys)}.",) if nobodys else ()
    uploads = counting_attempts([*found, *added], outline)
    return Recognised(platform, uploads, notes, tuple(nobodys))


def _inside(entry: Entry, outline: Outline) -> list[Entry]:
    try:
        if isinstance(entry, File) and kinds.is_zip(entry.name):
            entry = Unpacked((), outline).open(entry)
        return entry.entries() if isinstance(entry, Folder) else []
    except Unreadable:
        return []


def _is_class(uploads: Sequence[Upload], outline: Outline, zipped: bool) -> bool:
    if any(kinds.is_named(kinds.original(upload.origin), outline.name) for upload in uploads):
        return False
    tops = {path.partition("/")[0] for path in outline.tree}
    if tops.intersection(upload.origin for upload in uploads):
        return False
    # Zipping a folder of submissions puts that folder at the top, so there it takes less proof.
    # Elsewhere two answers may be one student's script and its backup.
    if zipped:
        return bool(uploads)
    return sum(bool(contents_of(one.entries, outline).answers) for one in uploads[:20]) >= 3
