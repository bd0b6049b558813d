"""Files collected by hand: each file or folder is one student's, and its stem is their id."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from grader.intake import kinds
from grader.intake.entries import Entry, Folder
from grader.intake.handin import Handin
from grader.intake.wanted import Wanted
from grader.model.submission import Student

_NUMBER = re.compile(r"(?<![A-Za-z0-9])[A-Za-z]{0,3}\d{6,}(?![A-Za-z0-9])")
_PAPERWORK = re.compile(r"\..*|readme(\.\w+)?|.*\.(csv|tsv|xlsx?|toml|ya?ml|log)", re.IGNORECASE)


def handins(entries: Sequence[Entry], wanted: Wanted) -> Iterator[Handin]:
    by_stem: dict[str, list[Entry]] = defaultdict(list)
    for entry in entries:
        by_stem[entry.name if isinstance(entry, Folder) else kinds.stem(entry.name)].append(entry)
    for stem, own in by_stem.items():
        if all(is_paperwork(entry, wanted) for entry in own):
            continue
        numbers = _NUMBER.findall(stem)
        student = Student(stem, aliases=(f"number:{numbers[0]}",) if len(numbers) == 1 else ())
        for entry in own:
            unwrapped = Folder("", entry.load) if isinstance(entry, Folder) else entry
            yield Handin(student, entry.name, (unwrapped,), free_form=True)


def is_paperwork(entry: Entry, wanted: Wanted) -> bool:
    """Whether it is the sort of file that instructors keep beside the submissions."""
    return bool(_PAPERWORK.fullmatch(entry.name)) or wanted.is_self_check(entry.name)
