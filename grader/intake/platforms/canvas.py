"""Canvas: `<name>[_LATE]_<user id>_<file id>_<file name>`, with only the current attempt."""

import re
from collections.abc import Sequence

from grader.intake.entries import Entry
from grader.intake.handin import Handin, renamed
from grader.model.submission import Student

_FILE = r"_(?:\d+_(?P<file>.+)|(?P<entry>(?:text|link)\.html))"
_NAMED = r"(?P<name>[^\s.]{0,200}?)(?P<late>_LATE|_late)?_(?P<user>[1-9]\d%s)" + _FILE
_PATTERNS = [
    re.compile(r"(?P<name>)(?P<late>LATE_|late_)?(?P<user>anon_[A-Za-z0-9]{5})" + _FILE),
    # A long id first, so that the 1 of a group called `team_1` is not taken for it.
    re.compile(_NAMED % "{2,}"),
    re.compile(_NAMED % "*"),
]


def handins(entries: Sequence[Entry]) -> list[Handin]:
    found = [handin for entry in entries if (handin := _handin(entry))]
    students = {handin.student for handin in found}
    # Names such as `ada_2026_10_05.py` and `cs_101_20260001_ada.py` fit the pattern by chance,
    # and would put a whole class on one row.
    shared_id = len({student.id for student in students}) < len(students)
    names = {student.name for student in students}
    one_prefix = len(names) == 1 and any(names) and len(found) > 3
    return [] if shared_id or one_prefix else found


def _handin(entry: Entry) -> Handin | None:
    match = next(filter(None, (pattern.fullmatch(entry.name) for pattern in _PATTERNS)), None)
    if not match:
        return None
    student = Student(match["user"], match["name"], (f"canvas:{match['user']}",))
    files = renamed(entry, match["file"] or match["entry"])
    return Handin(student, entry.name, files, late=bool(match["late"]))
