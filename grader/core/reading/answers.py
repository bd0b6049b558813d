"""What a student wrote for each question that a person marks."""

import posixpath
import re
from collections.abc import Iterator
from functools import cached_property, lru_cache

from grader.core.model.outline import Outline
from grader.core.model.program import Cell, Program, Source, module_name
from grader.core.model.questions import (
    AnswerPart,
    AnswerState,
    QuestionMap,
    WrittenAnswer,
    WrittenQuestion,
)
from grader.core.reading import kinds
from grader.core.reading.places import NO_ANSWER, OTTER_NOTE, Places

STATES = {
    AnswerState.ANSWERED: "An answer was found.",
    AnswerState.BLANK: "It was left blank.",
    AnswerState.NOT_FOUND: "No answer was found at its place.",
}
_MOST_PARTS = 30
# Code of these kinds has words enough to pass for a sentence.
_CODE = (
    r"\s*+(?:(?:return|yield|raise|assert|import|from \S+ import)\b"
    r"|(?:for|if|elif|while|with)\b.*[:\[(]|(?>.*?\bfor \w+(?:, ?\w+)* in\b).*[\])])"
)
# Some students answer in a comment or a string.
_PROSE = re.compile(
    rf"""(?:^(?!{_CODE})|[#"'])(?:[^\w#"'=(]{{0,9}}\w{{1,30}}+(?=[ ,.:;]|$|["'])){{5}}"""
)


def written_answers(source: Source, questions: QuestionMap) -> tuple[WrittenAnswer, ...]:
    """The questions are those of one file."""
    if not questions.written:
        return ()
    if not source.cells:
        return tuple(WrittenAnswer(one.name, AnswerState.NOT_FOUND) for one in questions.written)
    return _search(source, questions).answers


def all_written_answers(program: Program, questions: QuestionMap) -> Iterator[WrittenAnswer]:
    for own in questions.by_file:
        yield from written_answers(program.source_of(own.module) or Source("", ()), own)


def asked_in(source: Source, outline: Outline) -> list[QuestionMap]:
    """A file of a tree is known by its name or, under another, by the starter's text in it."""
    maps = outline.questions.by_file
    if not outline.tree or not maps:
        return [*maps]
    spelling = kinds.speller(outline.tree)
    name = spelling(posixpath.basename(source.name))
    if paths := [at for at in outline.tree if spelling(posixpath.basename(at)) == name]:
        modules = {module_name(at) * (not kinds.is_named(at, outline.name)) for at in paths}
        return [one for one in maps if one.module in modules]
    return [
        one
        for one in maps
        if len({*Places(source, one).landmarks.values()}) > (len(one.cells) - len(one.slots)) / 2
    ]


def words_of(answer: WrittenAnswer) -> str:
    """It is the same for an answer in a notebook and in the script that was exported from it."""
    parts = answer.parts if answer.state is AnswerState.ANSWERED else ()
    return "".join(_bare(part.text) for part in parts)


def worked_on(source: Source, questions: QuestionMap) -> set[str]:
    """The variables and the written questions at whose place something new stands."""
    search = _search(source, questions)
    cells = {one.name: one.cell for one in questions.variables}
    cells |= {one.name: one.cell for one in questions.written}
    return {
        name
        for name, cell in cells.items()
        if cell is not None and any(search.parts(search.places.of[cell].blocks, cell))
    }


class _Search:
    def __init__(self, source: Source, questions: QuestionMap) -> None:
        self.places = Places(source, questions)
        self._source, self._questions = source, questions
        self._starter_text = "\n".join(cell.text for cell in questions.cells)

    @cached_property
    def answers(self) -> tuple[WrittenAnswer, ...]:
        return tuple(map(self.answer, self._questions.written))

    def answer(self, question: WrittenQuestion) -> WrittenAnswer:
        slot, places = question.cell, self.places
        place = places.of[slot]
        beside = [at for at, landmark in places.landmarks.items() if abs(landmark - slot) == 1]
        extended = [at for at in beside if places.landmarks[at] < slot and self._is_whole(at)]
        if parts := [*self._typed_into(extended), *self.parts(place.blocks, slot)]:
            parts += self.parts(place.shared, slot)
            return WrittenAnswer(question.name, AnswerState.ANSWERED, _distinct(parts))
        likely = [*self.parts(place.shared, slot), *self._typed_into(beside)]
        likely += self.parts(self._elsewhere(slot), slot)
        given = [at for at in places.landmarks if places.blocks[at].is_code]
        likely += (one for one in self._typed_into(given) if _PROSE.search(one.text))
        is_blank = bool(place.blocks) and not likely
        state = AnswerState.BLANK if is_blank else AnswerState.NOT_FOUND
        return WrittenAnswer(question.name, state, _distinct(likely))

    def parts(self, blocks: list[int], slot: int) -> Iterator[AnswerPart]:
        """Those of the blocks that hold more than the starter's cell does."""
        starter = self._questions.cells[slot].text
        for at in blocks:
            cell = self.places.blocks[at].cell
            if _new_lines(cell.text, starter) or _has_picture(cell):
                yield self._part(at, cell.text)

    def _elsewhere(self, slot: int) -> list[int]:
        """Text that is no other question's own answer, and plots if one may be asked for."""
        places, wants_code = self.places, self._questions.cells[slot].kind == "code"
        owned = {self._first_at(one.cell) for one in self._questions.written}
        written = {one.cell for one in self._questions.written}
        # In a script, a comment among the code reads as text.
        placed = (
            at
            for other, one in places.of.items()
            if other != slot and (other in written or self._source.is_notebook)
            for at in (*one.blocks, *one.shared)
        )
        loose = sorted({*places.strays, *placed} - owned)
        cells = {at: places.blocks[at].cell for at in loose}
        # A piece of the starter that stands apart, as a comment in a script may, is no answer.
        cells = {at: one for at, one in cells.items() if _new_lines(one.text, self._starter_text)}
        return [
            at
            for at, cell in cells.items()
            if (cell.kind != "code" and re.search(r"\w", cell.text))
            or any(map(_PROSE.search, _new_lines(cell.text, self._starter_text)))
            or (wants_code and _has_picture(cell))
        ]

    def _first_at(self, slot: int) -> int | None:
        """The first block at a place that is of its cell's kind, and was written in."""
        starter = self._questions.cells[slot]
        cells = ((at, self.places.blocks[at].cell) for at in self.places.of[slot].blocks)
        own = (
            at
            for at, cell in cells
            if cell.kind == starter.kind and _new_lines(cell.text, starter.text)
        )
        return next(own, None)

    def _typed_into(self, landmarks: list[int]) -> Iterator[AnswerPart]:
        """What was added to a cell of the starter's text."""
        for at in landmarks:
            if lines := _new_lines(*self._versions(at)):
                yield self._part(at, "\n".join(lines))

    def _is_whole(self, landmark: int) -> bool:
        """Whether it still has all of the starter's words, as against being retyped."""
        text, starter = ("".join(one.split()) for one in self._versions(landmark))
        return starter in text

    def _versions(self, landmark: int) -> tuple[str, str]:
        own = self.places.blocks[landmark].cell
        return own.text, self._questions.cells[self.places.landmarks[landmark]].text

    def _part(self, at: int, text: str) -> AnswerPart:
        block = self.places.blocks[at]
        cell, line = block.start
        place = f"{self._source.name}, " + (f"cell {cell}" if cell else f"line {line}")
        kind = "code" if block.is_code else "markdown"
        return AnswerPart(place, kind, text.strip("\n"), block.cell.outputs)


# Choosing a file and finishing its grade ask the same of it, and few files are under way at once.
_search = lru_cache(maxsize=16)(_Search)


def _has_picture(cell: Cell) -> bool:
    return any(one.media_type.startswith("image/") for one in cell.outputs)


def _new_lines(text: str, starter: str) -> list[str]:
    known, lines = _known_lines(starter), OTTER_NOTE.sub("", text).split("\n")
    return [
        one for one in lines if _bare(one) not in known and not NO_ANSWER.fullmatch(one.strip())
    ]


@lru_cache(maxsize=256)
def _known_lines(starter: str) -> set[str]:
    return set(map(_bare, starter.split("\n")))


def _bare(line: str) -> str:
    return "".join(line.replace("#", "").split())


def _distinct(parts: list[AnswerPart]) -> tuple[AnswerPart, ...]:
    """A cell that was copied is shown once, and very many cells are shown as one."""
    first: dict[object, AnswerPart] = {}
    for part in parts:
        first.setdefault((part.kind, part.text, part.outputs), part)
    shown, rest = [*first.values()][:_MOST_PARTS], [*first.values()][_MOST_PARTS:]
    if rest:
        text = "\n\n".join(part.text for part in rest)
        outputs = tuple(one for part in rest for one in part.outputs)
        shown.append(AnswerPart(f"{rest[0].place} and on", "code", text, outputs))
    return tuple(shown)
