"""Recognise a download, and say whose each of its entries is."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from grader.errors import Unreadable
from grader.intake import kinds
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
    inside = _inside(lone[0], wanted)
    if any(wanted.is_named(kinds.original(entry.name)) for entry in inside):
        return outer
    inner = recognise(inside, wanted, zipped=zipped, wrappers=wrappers - 1)
    # Zipping a folder of submissions puts that folder at the top, so there it takes less proof.
    if inner.platform == PLAIN and not (
        inner.handins if zipped else _has_three_answers(inner.handins, wanted)
    ):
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
    notes = (f"Not taken for anyone's work: {', '.join(nobodys)}.",) if nobodys else ()
    return Layout(platform, last_attempts([*found, *added]), notes)


def _inside(entry: Entry, wanted: Wanted) -> list[Entry]:
    try:
        if isinstance(entry, File) and kinds.is_zip(entry.name):
            entry = Unpacked((), wanted).open(entry)
        return entry.entries() if isinstance(entry, Folder) else []
    except Unreadable:
        return []


def _has_three_answers(handins: Sequence[Handin], wanted: Wanted) -> bool:
    """Two may be one student's script and its backup."""
    return sum(_has_answer(handin, wanted) for handin in handins[:20]) >= 3


def _has_answer(handin: Handin, wanted: Wanted) -> bool:
    try:
        return any(code.answers for code in read_code(Unpacked(handin.entries, wanted), wanted))
    except Unreadable:
        return False
