"""From one student's files to the programs that are graded."""

import posixpath
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import chain, islice

from grader.core.errors import Unreadable
from grader.core.model.limits import MB
from grader.core.model.outline import Outline
from grader.core.model.program import Program, Source
from grader.core.model.questions import AnswerPart
from grader.core.reading import kinds, limits, scan
from grader.core.reading.choice import Answers, answers_in, candidates, content
from grader.core.reading.companions import Read, program_of, tree_of, with_second_copies
from grader.core.reading.documents import documents
from grader.core.reading.files import File, OverLimit
from grader.core.reading.parts import with_parts_joined
from grader.core.reading.sources import Decode, code_size, read_source
from grader.core.reading.trees import placings

EDITED = "{} differs from the given file of that name, which grading uses."
_MOST_REASONS = 3
_MOST_COMPARED = 12
_TEXT_SUFFIXES = ("", "txt", "json")

Build = Callable[[Sequence[File]], tuple[Program, list[str]]]
"""It makes one entry point's program from these files, with notes on what was left out."""


@dataclass(frozen=True)
class Candidate:
    path: str
    """Where its entry point is in the submission."""
    program: Program
    answers: Answers = frozenset()
    """They are found only where there are several candidates."""

    def copies(self, other: "Candidate") -> bool:
        """Whether it is another file, such as one for plots, with only answers pasted from that."""
        is_version = self.program.main.text == other.program.main.text
        return bool(self.answers) and self.answers <= other.answers and not is_version


@dataclass(frozen=True)
class SubmissionFiles:
    candidates: tuple[Candidate, ...]
    """The likeliest comes first."""
    notes: tuple[str, ...] = ()
    """For the instructor: what was left out in reading the files."""
    untried: tuple[str, ...] = ()
    """Further files with answers, past the limit on candidates."""
    edited: tuple[str, ...] = ()
    """A note on each edited copy of a given module. Leaving that out is the rule, and no doubt."""
    damage: tuple[str, ...] = ()
    """Why each file that may hold answers cannot be read. The notes tell of the first few."""
    documents: tuple[AnswerPart, ...] = ()
    """The texts and pictures beside the code. They are read only if a person marks something."""

    @classmethod
    def of(cls, program: Program) -> "SubmissionFiles":
        return cls((Candidate(program.main.name, program),))

    @property
    def program(self) -> Program:
        return self.candidates[0].program


def read_files(
    files: Sequence[File], outline: Outline, decode: Decode, damage: Sequence[str] = ()
) -> SubmissionFiles:
    """`damage` tells of files that could not even be listed. No answer raises `Unreadable`."""
    has_prose = bool(outline.questions.written)
    read = cache(partial(read_source, decode=decode, with_outputs=has_prose))
    copies = [file for file in files if _is_given(file.name, outline)] if outline.given else []
    own = [file for file in files if file not in copies]
    sources, unread = _sources(own, read)
    sources, damage = with_parts_joined(sources, outline.parts), [*damage, *unread]
    usable = [one for one in sources if one.text.strip() or (has_prose and one.is_notebook)]
    left_out = damage[:_MOST_REASONS]
    # A lone script or notebook is the usual case, and needs no look at its code.
    is_alone = len(usable) == len(files) == 1 and not damage
    misnamed = [] if is_alone else _misnamed(own, read, outline)
    if is_alone or any(scan.answered(source, outline) for source in usable):
        usable += filter(scan.seems_code, misnamed)
    elif misnamed:
        usable = misnamed
    else:
        left_out = [*damage, *_reasons(own, sources, outline)][:_MOST_REASONS]
        # The starter beside a damaged notebook is no ground for a zero.
        if damage or not usable:
            nothing = "Only given files were handed in." if copies else "No file was handed in."
            raise Unreadable(" ".join(left_out) or nothing)
    if outline.tree:
        # An empty `__init__.py` is a part of the tree too.
        builds = _trees([*dict.fromkeys([*usable, *sources])], outline, read)
    else:
        ranked = candidates(usable, outline)
        builds = {one.name: partial(program_of, one, read=read) for one in ranked}
    found = _chosen(builds, files, outline)
    notes = (*(f"Left out: {reason}" for reason in left_out), *found.notes)
    edited = tuple(_edited(copies, outline, read))
    beside = tuple(documents(own, outline, decode)) if has_prose else ()
    return replace(found, notes=notes, edited=edited, damage=tuple(damage), documents=beside)


def _chosen(
    builds: Mapping[str, Build], files: Sequence[File], outline: Outline
) -> SubmissionFiles:
    """The first few programs that differ in their code, their helpers or their data."""
    found: list[Candidate] = []
    notes: dict[str, list[str]] = {}
    seen: list[set[object]] = []
    for path, whole, left_out in islice(_versions(builds, files), _MOST_COMPARED):
        program, notes[path] = _completed(_without_given(whole, outline), outline), left_out
        parts = {content(program.main, outline), *program.helpers, *program.files}
        if not any(parts <= earlier for earlier in seen):
            found.append(Candidate(path, program))
            seen.append(parts)
    if len(found) > 1:
        found = [replace(one, answers=answers_in(one.program, outline)) for one in found]
    first, *others = found
    pasted = [one for one in others if one.copies(first)]
    rivals = [first, *(one for one in others if not one.copies(first))]
    tried = [*rivals, *pasted][: limits.CANDIDATES]
    untried = [one.path for one in rivals[limits.CANDIDATES :]]
    untried += [path for path in builds if path not in notes]
    told = dict.fromkeys(chain.from_iterable(notes[one.path] for one in tried))
    return SubmissionFiles(tuple(tried), tuple(told), tuple(untried))


def _versions(
    builds: Mapping[str, Build], files: Sequence[File]
) -> Iterator[tuple[str, Program, list[str]]]:
    for path, build in builds.items():
        program, notes = build(files)
        yield path, program, notes
        for copies, others in with_second_copies(program, files):
            yield f"{path} with {copies}", *build(others)


def _is_given(path: str, outline: Outline) -> bool:
    """A file that has a given module's name is no answer, unless the starter has it too."""
    name = posixpath.basename(path)
    if kinds.is_named(name, outline.name) or any(
        f"/{path}".endswith(f"/{p}") for p in outline.tree
    ):
        return False
    return any(
        posixpath.basename(one.name) in (name, kinds.original(name)) for one in outline.given
    )


def _edited(copies: Sequence[File], outline: Outline, read: Read) -> Iterator[str]:
    for file in copies:
        with suppress(Unreadable):
            if read(file).text.split() not in (one.text.split() for one in outline.given):
                yield EDITED.format(file.name)


def _without_given(program: Program, outline: Outline) -> Program:
    if not outline.given:
        return program
    paths = {folder + one.name for one in outline.given for folder in ("", program.main.folder)}
    return replace(program, helpers=tuple(one for one in program.helpers if one.name not in paths))


def _completed(program: Program, outline: Outline) -> Program:
    """Students often hand in only the files that they changed."""
    own = {one.name for one in program.sources}
    lacking = tuple(one for one in outline.finished if one.name not in own)
    return replace(program, helpers=program.helpers + lacking) if lacking else program


def _trees(sources: Sequence[Source], outline: Outline, read: Read) -> dict[str, Build]:
    ranked = placings(sources, outline)
    if not ranked[0][2]:
        raise Unreadable(f"None of the starter's files was handed in, such as {outline.tree[-1]}.")
    shared = set.intersection(*({one.name for one in placing.values()} for *_, placing in ranked))
    # A copy is known by a file that the others do not have.
    paths = [
        max((one.name for one in placing.values()), key=lambda name: name not in shared)
        for *_, placing in ranked
    ]
    builds: dict[str, Build] = {}
    for path, (folder, inside, placing) in zip(paths, ranked, strict=True):
        label = f"{path} ({len(builds) + 1})" if path in builds else path
        builds[label] = partial(tree_of, (folder, inside), placing, name=outline.name, read=read)
    return builds


def _sources(files: Sequence[File], read: Read) -> tuple[list[Source], list[str]]:
    """The scripts and notebooks, and why each of the others cannot be read."""
    code = [file for file in files if kinds.is_code(file.name)]
    if len(code) > limits.CODE_FILES:
        raise OverLimit(f"It holds more than the limit of {limits.CODE_FILES:,} Python files.")
    sources, damage, size = [], [], 0
    for file in code:
        try:
            sources.append(read(file))
        except OverLimit:
            raise
        except Unreadable as error:
            damage.append(str(error))
            continue
        if (size := size + code_size(sources[-1])) > limits.CODE_BYTES:
            most = limits.CODE_BYTES // MB
            raise OverLimit(f"It holds more than the limit of {most} MB of code.")
    return sources, damage


def _misnamed(files: Sequence[File], read: Read, outline: Outline) -> list[Source]:
    """Answers in files such as `hw1.txt`, which count as code only by their content."""
    texts = [
        file
        for file in files
        if kinds.suffix(posixpath.basename(file.name)) in _TEXT_SUFFIXES
        and not kinds.is_code(file.name)
    ]
    # Data files must not crowd out the answer.
    texts.sort(
        key=lambda file: outline.name.casefold() not in posixpath.basename(file.name).lower()
    )
    found = []
    for file in texts[: limits.MISNAMED_FILES]:
        with suppress(Unreadable):
            found.append(read(file))
    return [source for source in found if scan.answered(source, outline)]


def _reasons(files: Sequence[File], sources: Sequence[Source], outline: Outline) -> list[str]:
    """Why each file is no answer. The likeliest answer comes first, and the handout's are none."""
    empty = (one.name for one in sources if not one.text.strip())
    blank = [f"{name} holds no code." for name in empty if not name.endswith("__init__.py")]
    others = (file.name for file in files if not kinds.is_code(file.name))
    given = dict(outline.data)
    names = [name for name in others if posixpath.basename(name) not in given]
    names.sort(key=lambda name: kinds.by_name(name) is None)
    return [*blank, *(kinds.refusal(name, kinds.by_name(name)) for name in names[:_MOST_REASONS])]
