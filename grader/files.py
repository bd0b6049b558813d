"""Writing files so that nothing is half-written, and nothing a person edited is lost."""

import itertools
import os
from hashlib import sha256
from pathlib import Path


def write_atomically(path: Path, data: bytes) -> None:
    """Readers see the old content or the new, whenever we are killed."""
    path.parent.mkdir(parents=True, exist_ok=True)
    # A fixed name, so that the next run reuses what a killed one left.
    partial = path.with_name(f".{path.name}.partial")
    try:
        partial.write_bytes(data)
        partial.replace(path)
    except BaseException:
        partial.unlink(missing_ok=True)
        raise


def set_aside(path: Path) -> Path:
    """Rename `scores.csv` to the first free `scores.edited-N.csv`."""
    names = (path.with_name(f"{path.stem}.edited-{n}{path.suffix}") for n in itertools.count(1))
    return path.rename(next(name for name in names if not os.path.lexists(name)))


class OwnedFiles:
    """The files that we write into one folder, with a journal of what we wrote there.

    A file whose content is not in the journal was edited, and is set aside, not replaced.
    """

    def __init__(self, folder: Path, journal: Path) -> None:
        self.set_aside: list[Path] = []
        self._folder = folder
        self._journal = journal
        lines = journal.read_text("utf-8", "replace").splitlines() if journal.exists() else []
        self._earlier = {(line[:64], line[65:]) for line in lines}
        self._written: dict[str, str] = {}

    def write(self, name: str, data: bytes) -> None:
        path, digest = self._folder / name, sha256(data).hexdigest()
        self._written[name] = digest
        present = self._digest(name)
        if present == digest:
            return
        # Journal first: a kill between the two steps must not make our file look edited.
        self._journal.parent.mkdir(parents=True, exist_ok=True)
        with self._journal.open("a", encoding="utf-8") as journal:
            journal.write(f"\n{digest} {name}")
        if present and (present, name) not in self._earlier:
            self.set_aside.append(set_aside(path))
        write_atomically(path, data)

    def finish(self) -> None:
        """Remove the files of earlier runs that this run did not write."""
        for name in {name for _, name in self._earlier if name} - self._written.keys():
            present = self._digest(name)
            if (present, name) in self._earlier:
                (self._folder / name).unlink()
            elif present:
                self.set_aside.append(set_aside(self._folder / name))
        lines = (f"{digest} {name}" for name, digest in sorted(self._written.items()))
        write_atomically(self._journal, "\n".join(lines).encode())

    def _digest(self, name: str) -> str:
        path = self._folder / name
        return sha256(path.read_bytes()).hexdigest() if path.is_file() else ""
