"""Recognise a download, and say whose each of its entries is."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from grader.errors import Unreadable
from grader.intake import kinds, names
from grader.intake.code import read_code
from grader.intake.entries import Entry, File, Folder
from grader.intake.handin import Handin, last_attempts
from grader.intake.platforms import INDEX_FILES, PLATFORMS, plain
from grader.intake.unpack import Unpacked
from grader.intake.wanted import Wanted

PLAIN = "plain folder"
_WRAPPERS = 4


@dataclass(frozen=True)
class Layout:
    platform: str
    handins: list[Handin]
    notes: tuple[str, ...]


def recognise(
    entries: Sequence[Entry], wanted: Wanted, *, zipped: bool, wrappers: int = _WRAPPERS
) -> Layout:
    """A lone folder or zip is one student's, unless it plainly wraps the whole class."""
    outer = _as_it_stands(entries, wanted)
    lone = [entry for entry in entries if not plain.is_paperwork(entry, wanted)]
    if outer.platform != PLAIN or len(lone) != 1 or not wrappers:
        return outer
    inner = recognise(_inside(lone[0], wanted), wanted, zipped=zipped, wrappers=wrappers - 1)
    if inner.platform == PLAIN and not _is_class(inner.handins, wanted, zipped):
        return outer
    note = f"Took {lone[0].name} for the whole class, not for one student."
    return replace(inner, notes=(*outer.notes, note, *inner.notes))


def _as_it_stands(entries: Sequence[Entry], wanted: Wanted) -> Layout:
    readings = {name: list(handins(entries)) for name, handins in PLATFORMS.items()}
    platform = max(readings, key=lambda name: len(readings[name]))
    found = readings[platform]
    claimed = {handin.origin for handin in found}.union(INDEX_FILES)
    rest = [entry for entry in entries if entry.name not in claimed]
    added = list(plain.handins(rest, wanted))
    if len(found) < max(len(added), 1):
        platform, found, claimed = PLAIN, [], set()
        added = list(plain.handins([e for e in entries if e.name not in INDEX_FILES], wanted))
    else:
        note = f"This is not named as {platform} names its files."
        added = [replace(handin, notes=(note,)) for handin in added]
    claimed.update(handin.origin for handin in added)
    nobodys = [entry.name for entry in entries if entry.name not in claimed]
    notes = (f"Not taken for anyone's work: {names.some(nobodys)}.",) if nobodys else ()
    return Layout(platform, last_attempts([*found, *added]), notes)


def _inside(entry: Entry, wanted: Wanted) -> list[Entry]:
    try:
        if isinstance(entry, File) and kinds.is_zip(entry.name):
            entry = Unpacked((), wanted).open(entry)
        return entry.entries() if isinstance(entry, Folder) else []
    except Unreadable:
        return []


def _is_class(handins: Sequence[Handin], wanted: Wanted, zipped: bool) -> bool:
    if any(wanted.is_named(kinds.original(handin.origin)) for handin in handins):
        return False
    # Zipping a folder of submissions puts that folder at the top, so there it takes less proof.
    # Elsewhere two answers may be one student's script and its backup.
    return bool(handins) if zipped else sum(_has_answer(h, wanted) for h in handins[:20]) >= 3


def _has_answer(handin: Handin, wanted: Wanted) -> bool:
    try:
        return any(code.answers for code in read_code(Unpacked(handin.entries, wanted), wanted))
    except Unreadable:
        return False
