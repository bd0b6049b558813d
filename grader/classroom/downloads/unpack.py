"""One student's folders and zips become a flat list of files, under the limits."""

from collections.abc import Iterable
from dataclasses import replace
from io import BytesIO

from grader.classroom.downloads.archive import open_zip
from grader.classroom.downloads.entries import Entry, Folder
from grader.core.errors import Unreadable
from grader.core.model.limits import MB
from grader.core.model.outline import Outline
from grader.core.reading import kinds, limits
from grader.core.reading.files import File, OverLimit

_ZIP_ENTRY_MARK = b"PK\x01\x02"


class Unpacked:
    def __init__(self, entries: Iterable[Entry], outline: Outline) -> None:
        self.files: list[File] = []
        """Each is named by its path in the submission."""
        self.damage: list[str] = []
        """Each says why a file that may hold the answer cannot be read."""
        self.self_check: list[Entry] = []
        """These have the names of the handout's own files."""
        self._outline = outline
        self._entries = self._bytes = 0
        self._add(entries, "", 0, 0)

    def _metered(self, file: File) -> File:
        def load() -> bytes:
            # It is charged first, so that a file which turns out to be damaged counts too.
            self._bytes += file.size
            if self._bytes > limits.TOTAL_BYTES:
                most = limits.TOTAL_BYTES // MB
                raise OverLimit(f"It unpacks to more than the limit of {most} MB.")
            return file.load()

        return replace(file, load=load)

    def _add(self, entries: Iterable[Entry], prefix: str, folders: int, archives: int) -> None:
        for entry in entries:
            if kinds.is_self_check(entry.name, self._outline.name):
                self.self_check.append(self._metered(entry) if isinstance(entry, File) else entry)
            elif not kinds.is_passed_over(entry.name):
                try:
                    self._add_one(replace(entry, name=prefix + entry.name), folders, archives)
                except OverLimit:
                    raise
                except Unreadable as error:
                    self.damage.append(str(error))

    def _add_one(self, entry: Entry, folders: int, archives: int) -> None:
        if isinstance(entry, Folder):
            if folders == limits.FOLDER_DEPTH:
                raise OverLimit(f"Its folders nest deeper than the limit of {folders}.")
            inside = entry.entries()
            # An archive's files were counted as it was opened, but its paths imply folders too.
            self._count(sum(not archives or isinstance(item, Folder) for item in inside))
            # Someone may have made the environment in the very folder that holds their work.
            if kinds.is_environment(item.name for item in inside):
                inside = [item for item in inside if isinstance(item, File)]
            self._add(inside, entry.name and f"{entry.name}/", folders + 1, archives)
        elif self._is_given(entry):
            self.files.append(self._metered(entry))
        elif kinds.is_zip(entry.name):
            if archives == limits.ARCHIVE_DEPTH:
                raise OverLimit(f"Its archives nest deeper than the limit of {archives}.")
            self._add_one(self.open(entry), folders, archives + 1)
        elif kinds.is_other_archive(entry.name):
            raise Unreadable(kinds.refusal(entry.name, kinds.by_name(entry.name)))
        elif entry.barred:
            raise Unreadable(f"{entry.name} {entry.barred}.")
        else:
            self.files.append(self._metered(entry))

    def _is_given(self, file: File) -> bool:
        """A given archive is data, which the student's code opens for itself. But their own zip
        may have its name, if that is the assignment's."""
        name, outline = file.name.rpartition("/")[2], self._outline
        sizes = {size for given, size in outline.data if given == name and not file.barred}
        return file.size in sizes if kinds.is_named(name, outline.name) else bool(sizes)

    def open(self, file: File) -> Folder:
        data = self._metered(file).read(limits.ARCHIVE_BYTES)
        # Entries are counted in the raw bytes, because listing a million takes seconds.
        self._count(data.count(_ZIP_ENTRY_MARK))
        return open_zip(file.name, BytesIO(data))

    def _count(self, entries: int) -> None:
        self._entries += entries
        if self._entries > limits.ENTRIES:
            raise OverLimit(f"It holds more than the limit of {limits.ENTRIES:,} files.")
