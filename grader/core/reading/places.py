"""Finding each question's place in a file whose cells were copied, moved, deleted or retyped.

The starter's text and given code are landmarks. Each is known again by its words or its id, and
what stands between two of them belongs to the answer cells that the starter has there.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from functools import cached_property, lru_cache
from itertools import pairwise, takewhile

from grader.core.model.program import CHANGING_METHODS, Cell, Position, Program, Reading, Source
from grader.core.model.questions import QuestionMap, VariableQuestion
from grader.core.reading.blocks import Block, bare_code, blocks_of, code_lines

# Fewer words than this turn up by chance, as a student's own heading or `df.head()` does.
_TELLING_WORDS = 4
_ALIKE = 0.7
_MOST_COMPARED = 300
_IN_PLACE = "|".join(sorted(CHANGING_METHODS))
PLACEHOLDER = "*Write your answer here, in place of this text.*"
# Work that was begun in nbgrader's or otter's handout has their words.
NO_ANSWER = re.compile(
    rf"(?:{re.escape(PLACEHOLDER)}|_Type your answer here, replacing this text\._"
    r"|YOUR ANSWER HERE|#? ?YOUR CODE HERE|raise NotImplementedError(?:\(\))?|\.\.\.|)"
)
OTTER_NOTE = re.compile(r"<!--\s*(?:BEGIN|END) QUESTION[^>]{0,500}>")
"""otter's handouts have these, and ours do not."""
_CODE_LINE = re.compile(r"^[^\s#].*(?<!\s)", re.MULTILINE)
_WORD = re.compile(r"\w+")


@dataclass
class Place:
    """The blocks of a file that stand for one answer cell, by their indices."""

    blocks: list[int] = field(default_factory=list)
    shared: list[int] = field(default_factory=list)
    """These could as well belong to another question, since a landmark is gone."""
    end: int | None = None
    """If it has no blocks of its own, this is where they should have ended."""


class Places:
    def __init__(self, source: Source, questions: QuestionMap) -> None:
        self._source, self.blocks = source, blocks_of(source)
        self._starter, self._variables = _landmarks(questions), questions.variables
        self.landmarks = self._starter.find(self.blocks)
        """The index of each landmark in the file, and its index in the starter."""
        self.of: dict[int, Place] = {slot: Place() for slot in questions.slots}
        self.strays: list[int] = []
        """These blocks stand where the starter asks nothing."""
        self._passive, self._found = set(questions.passive), set(self.landmarks.values())
        self._tags = {
            at: slot
            for at, block in enumerate(self.blocks)
            if at not in self.landmarks and (slot := self._starter.slot_of(block)) is not None
        }
        edges = [
            (-1, -1),
            *sorted(self.landmarks.items()),
            (len(self.blocks), len(questions.cells)),
        ]
        gaps = [
            (range(start + 1, end), self._slots_between(above, below))
            for (start, above), (end, below) in pairwise(edges)
        ]
        homes = {
            at: tag for gap, slots in gaps for at in gap if (tag := self._tags.get(at)) in slots
        }
        self._at_home = set(homes.values())
        self._worked_at_home = {tag for at, tag in homes.items() if self._is_worked(at, tag)}
        for gap, slots in gaps:
            self._share_out(gap, slots)

    def _slots_between(self, above: int, below: int) -> list[int]:
        """Landmarks that stand in another order vouch only for the answer cells next to them."""
        skipped = range(above + 1, below)
        if skipped and self._found.isdisjoint(skipped):
            slots = [at for at in skipped if at in self.of]
        else:
            slots = self._run_of_slots(above, 1) or self._run_of_slots(below, -1)[::-1]
        if not slots and above in self._passive:
            while above in self._passive:
                above -= 1
            return [above] if above in self.of else []
        return slots

    def _run_of_slots(self, landmark: int, step: int) -> list[int]:
        slots = []
        while (landmark := landmark + step) in self.of:
            slots.append(landmark)
        return slots

    def _share_out(self, gap: range, slots: list[int]) -> None:
        tags = {at: self._tags[at] for at in gap if at in self._tags}
        untagged = [slot for slot in slots if slot not in tags.values()]
        if not tags and len(slots) > 1 and self._starter.fits(slots, [self.blocks[n] for n in gap]):
            tags, untagged = dict(zip(gap, slots, strict=True)), []
        current = None
        for at in gap:
            tag = tags.get(at)
            # A copy of another question's cell keeps its id, and may hold this question's answer.
            is_borrowed = tag is not None and tag not in slots
            is_spare = tag in self._worked_at_home and not self._worked_at_home.issuperset(slots)
            is_lent = is_borrowed and (is_spare or (untagged and tag in self._at_home))
            if tag is not None and not is_lent:
                current = tag
                self.of[tag].blocks.append(at)
                for slot in untagged if is_borrowed else ():
                    self.of[slot].shared.append(at)
                continue
            owners = self._owners(at, slots, current, tags)
            for slot in owners:
                (self.of[slot].blocks if len(owners) == 1 else self.of[slot].shared).append(at)
            self.strays += [at] * (not owners)
        for slot in slots if len(slots) == 1 else ():
            self.of[slot].end = self.of[slot].end or gap.stop

    def _owners(
        self, at: int, slots: list[int], current: int | None, tags: dict[int, int]
    ) -> list[int]:
        """The answer cells that a block without an id may stand for."""
        if current is not None and current not in slots:
            return slots or [current]
        start = 0 if current is None else slots.index(current)
        following = (tags[n] for n in tags if n > at and tags[n] in slots[start:])
        stop = slots.index(upto) if (upto := next(following, None)) is not None else len(slots)
        owners = slots[start : max(stop, start + 1)]
        alike = [one for one in owners if self._starter.fits([one], [self.blocks[at]])]
        return alike or owners

    def reading(self, question: VariableQuestion, later: Sequence[str]) -> Reading:
        reading = Reading(
            question.name, question.expression, answers=self._answers, given=self._given
        )
        if question.cell is None:
            return reading
        place = self.of[question.cell]
        reading = replace(reading, own=self._positions(place.blocks))
        end = self._end_of(place, question.cell)
        if end is None and question.is_reused:
            given = tuple(self._given_lines(question.cell))
            return replace(reading, stops=given, before=tuple(later), is_placed=False)
        if end is None:
            return reading
        stop = self._at_its_check(place, question.cell, end)
        ends = sorted({stop, end, *(at for at in (*self.landmarks, *self._tags) if at > end)})
        twin = min((at for at in self._twins_blocks(question) if at >= end), default=None)
        ends = [at for at in ends if twin is None or at <= twin]
        stops = (self.blocks[at].start for at in ends if at < len(self.blocks))
        own = [at for at in place.blocks if at < end and self.blocks[at].is_code]
        above = [self.blocks[at].cell for at in own if at < stop]
        below = [self.blocks[at].cell for at in own if at > stop]
        return replace(
            reading,
            stops=tuple(stops),
            is_last_chance=twin is not None,
            cells=tuple(self.blocks[at].start[0] for at in own),
            is_overwritten=_is_overwritten(question.expression, above, below),
            fresh=question.fresh,
            rivals=self._positions(self._rivals_blocks({*question.fresh}, question.cell)),
        )

    def _rivals_blocks(self, fresh: set[str], slot: int) -> Iterator[int]:
        """Other answers that ask about one of the names, or all of them if this one was skipped.

        What stands below another question's self-check may well be meant for this one.
        """
        own = self.of[slot]
        asking = {one.cell for one in self._variables if fresh & {*_WORD.findall(one.expression)}}
        rivals = asking if own.shared or self._worked(own, slot) else self.of
        for other, place in self.of.items() if fresh else ():
            if other in rivals and other != slot:
                stop = self._at_its_check(place, other, self._end_of(place, other) or 0)
                yield from (at for at in place.blocks if at < stop and at not in own.shared)

    @cached_property
    def _lines(self) -> list[dict[Position, str]]:
        return code_lines(self._source, self.blocks)

    def _positions(self, blocks: Iterable[int]) -> frozenset[Position]:
        return frozenset(position for at in blocks for position in self._lines[at])

    @cached_property
    def _answers(self) -> frozenset[Position]:
        shared = {at for place in self.of.values() for at in place.shared}
        return self._positions({at for place in self.of.values() for at in place.blocks} - shared)

    @cached_property
    def _given(self) -> frozenset[Position]:
        """A block that stands for none of the starter's cells may hold the lines of any."""
        cells = {at: slot for slot, one in self.of.items() for at in one.blocks} | self.landmarks
        return frozenset(
            position
            for at, lines in enumerate(self._lines)
            for position, line in lines.items()
            if line in (self._starter.lines[cells[at]] if at in cells else self._starter.all_lines)
        )

    def _twins_blocks(self, question: VariableQuestion) -> Iterator[int]:
        """These answer the other questions about the same expression."""
        for one in self._variables:
            if one.expression == question.expression and one.cell not in (None, question.cell):
                yield from self.of[one.cell or 0].blocks

    def _at_its_check(self, place: Place, slot: int, end: int) -> int:
        """The value that counts is the one that the question's self-check sees, or would see if
        that cell were there. If it was copied, the last copy counts."""
        check = self._starter.check_of(slot, self._passive)
        below = range(next(iter(self._worked(place, slot)), end), end) if check else ()
        marks = {at: self.landmarks[at] for at in below if at in self.landmarks}
        # An answer may have been typed into that cell.
        copies = (at for at in marks if marks[at] == check and _is_check(self.blocks[at].cell.text))
        return max(copies, default=next((at for at in marks if marks[at] > check), end))

    def _worked(self, place: Place, slot: int) -> list[int]:
        return [at for at in place.blocks if self.blocks[at].is_code and self._is_worked(at, slot)]

    def _is_worked(self, at: int, slot: int) -> bool:
        return self.blocks[at].cell.text.strip() not in ("", self._starter.texts[slot])

    def _given_lines(self, slot: int) -> Iterator[Position]:
        """Where the given code below an answer cell stands, in a file whose cells ran together."""
        below = self._starter.openings(slot, self._passive)
        for cell in self._source.only_code().cells:
            for number, line in enumerate(cell.text.split("\n"), 1):
                if line.rstrip() in below:
                    yield cell.number or 0, number

    def _end_of(self, place: Place, slot: int) -> int | None:
        """Where copies of a question stand apart, the first that was worked on counts."""
        code = [at for at in place.blocks if self.blocks[at].is_code]
        if not code:
            return None if place.shared else place.end
        end, own = (self._worked(place, slot) or code)[0], set(place.blocks)
        while end in own or self.landmarks.get(end) in self._passive:
            end += 1
        return end


def with_readings(program: Program, questions: QuestionMap) -> Program:
    """The program, told where each variable is to be read."""
    if not questions.variables:
        return program
    readings: list[Reading] = []
    for own in (one for one in questions.by_file if one.variables):
        places = Places(program.source_of(own.module) or Source("", ()), own)
        order = sorted(own.variables, key=lambda one: one.cell or 0)
        readings += (places.reading(one, _later_names(one, order)) for one in order)
    return replace(program, readings=tuple(readings))


def _is_overwritten(expression: str, above: Sequence[Cell], below: Sequence[Cell]) -> bool:
    """Whether another of the cells above and below the self-check may hold the value meant."""
    word = "|".join(_WORD.findall(expression))
    changing = rf"(?:[^=(\n]*+=|.*\] *[-+*/]?=)(?!=)|.*inplace *= *True|\.(?:{_IN_PLACE})\("
    change = re.compile(
        rf"^[ \t]*+(?:\w++, *)*(?:{word})\b(?! *= *\.\.\.)(?:{changing})", re.MULTILINE
    )
    anew = re.compile(rf"^({word}) *=(?!=| *\.\.\.|.*\b\1\b)", re.MULTILINE)
    ran = [cell.execution_count is not None for cell in above if anew.search(cell.text)]
    return any(change.search(cell.text) for cell in below) or (any(ran) and not ran[-1])


def _later_names(own: VariableQuestion, every: Sequence[VariableQuestion]) -> list[str]:
    """The names that open the later questions' expressions."""
    later = (one.expression for one in every if (one.cell or 0) > (own.cell or 0))
    names = (word for expression in later for word in _WORD.findall(expression)[:1])
    return [name for name in names if name not in _WORD.findall(own.expression)]


class _Landmarks:
    """The starter's cells, indexed once for the class."""

    def __init__(self, questions: QuestionMap) -> None:
        cells, slots = questions.cells, set(questions.slots)
        self._cells, self._slots = cells, slots
        self.texts = [cell.text.strip() for cell in cells]
        self.lines = [set(map(bare_code, text.split("\n"))) for text in self.texts]
        self.all_lines = set[str]().union(*self.lines)
        self._given = [at for at in range(len(cells)) if at not in slots]
        self._keys = [_key(cells[at].text, cells[at].kind == "code") for at in self._given]
        self._words = {at: set(_WORD.findall(cells[at].text)) for at in self._given}
        owners = Counter(name for cell in cells for name in set(cell.ids))
        self._by_id = {n: at for at, cell in enumerate(cells) for n in cell.ids if owners[n] == 1}
        # Code is trusted only in its own order, since students repeat given lines to try them.
        keys = Counter(self._keys)
        self._by_key = {
            key: at
            for at, key in zip(self._given, self._keys, strict=True)
            if keys[key] == 1 and cells[at].kind != "code" and key
        }

    def slot_of(self, block: Block) -> int | None:
        at = self._by_its_id(block)
        return at if at in self._slots else None

    def check_of(self, slot: int, passive: set[int]) -> int:
        """The index of the cell that checks this answer, or 0 if there is none."""
        below = takewhile(passive.__contains__, range(slot + 1, len(self.texts)))
        return next((at for at in below if _is_check(self.texts[at])), 0)

    def fits(self, slots: Sequence[int], blocks: Sequence[Block]) -> bool:
        return [self._cells[at].kind == "code" for at in slots] == [one.is_code for one in blocks]

    def openings(self, slot: int, passive: set[int]) -> set[str]:
        """The first line of each given cell below the slot, unless one above has that line too."""
        acting = (at for at in self._given if at > slot and at not in passive)
        code = (self._cells[at].text for at in acting if self._cells[at].kind == "code")
        firsts = {line for text in code for line in _CODE_LINE.findall(text)[:1]}
        return firsts.difference(*(text.split("\n") for text in self.texts[: slot + 1]))

    def find(self, blocks: Sequence[Block]) -> dict[int, int]:
        keys = [_key(one.cell.text, one.is_code) for one in blocks]
        ids = list(map(self._by_its_id, blocks))
        found = {at: one for at, one in enumerate(ids) if one is not None and one in self._words}
        # A cell that was copied keeps its id, whatever is then written in it.
        for same in _grouped(found).values():
            own = _key(self._cells[found[same[0]]].text, blocks[same[0]].is_code)
            intact = [at for at in same if keys[at] == own] or same[:1]
            for at in set(same).difference(intact):
                del found[at]
        taken = set(found.values())
        open_keys = [
            key if key and at not in found and ids[at] not in self._slots else None
            for at, key in enumerate(keys)
        ]
        lost = [
            None if at in taken else key for at, key in zip(self._given, self._keys, strict=True)
        ]
        matcher = SequenceMatcher(None, [k or n for n, k in enumerate(open_keys)], lost, False)
        for here, there, size in matcher.get_matching_blocks():
            found |= {here + n: self._given[there + n] for n in range(size)}
        for at, key in enumerate(open_keys):
            if at not in found and key in self._by_key:
                found[at] = self._by_key[key]
        unknown = [at for at, key in enumerate(open_keys) if key and at not in found]
        return found | dict(self._edited(blocks, unknown[:_MOST_COMPARED], set(found.values())))

    def _by_its_id(self, block: Block) -> int | None:
        return next((self._by_id[one] for one in block.cell.ids if one in self._by_id), None)

    def _edited(
        self, blocks: Sequence[Block], unknown: list[int], taken: set[int]
    ) -> Iterator[tuple[int, int]]:
        """Landmarks that were retyped, or that an answer was typed into."""
        lost = {
            at: words
            for at, words in self._words.items()
            if at not in taken and len(words) >= _TELLING_WORDS
        }
        theirs = {at: set(_WORD.findall(blocks[at].cell.text)) for at in unknown if lost}
        pairs = [
            (len(words & own) / len(words), len(words & own) / len(words | own), at, landmark)
            for at, own in theirs.items()
            for landmark, words in lost.items()
            if self.fits([landmark], [blocks[at]])
        ]
        for kept, alike, at, landmark in sorted(pairs, key=lambda pair: (-pair[0], -pair[1])):
            is_extended = kept == 1 and not blocks[at].is_code
            if (alike >= _ALIKE or is_extended) and at in theirs and landmark in lost:
                del theirs[at], lost[landmark]
                yield at, landmark


def _is_check(text: str) -> bool:
    return text.startswith(("check(", "grader.check("))


@lru_cache(maxsize=256)
def _key(text: str, is_code: bool) -> str:
    """Editors and exports change white space, and how a cell's text is commented."""
    if NO_ANSWER.fullmatch(text.strip()):
        return ""
    squeezed = "".join(OTTER_NOTE.sub("", text).replace("#", "").split())
    # In a script, a cell that has only comments reads as text.
    has_code = is_code and any(line.strip()[:1] not in ("", "#") for line in text.split("\n"))
    return squeezed and f"{has_code:d}{squeezed}"


def _grouped(found: dict[int, int]) -> dict[int, list[int]]:
    groups = defaultdict(list)
    for at, landmark in found.items():
        groups[landmark].append(at)
    return groups


_landmarks = lru_cache(maxsize=8)(_Landmarks)
