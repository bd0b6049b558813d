"""What a script did, read from its reply: its lines, how they compare, and how they are shown."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from itertools import pairwise, zip_longest
from typing import Any, NamedTuple

from grader.core.runner.inside.terminal import (
    ERROR,
    FAREWELL,
    PAUSED,
    PRINTED,
    PROMPT,
    TYPED,
    WAITING,
)
from grader.core.text import common_start, from_near, printable
from grader.core.values.compare import Tolerance
from grader.core.values.forms import Wrong

# A sign belongs to a number unless it follows a digit or a letter, as in a date.
# Digits with two dots among them are a version or a date, and so are text.
_NUMBER = r"(?:(?<![\w.])-)?(?<![\d.])\d{1,300}+(?:\.\d{1,300}+)?(?:[eE][-+]?\d{1,3}+)?(?!\.\d)"
# Elsewhere, as at the start of a line, the commas may well separate fields.
_GROUPED = r"(?<=[ $€£¥:=])-?[1-9]\d{0,2}(?:,\d{3}){1,20}+(?:\.\d{1,300}+)?(?![,.]?\d)"
_READINGS = [re.compile(f"({one})", re.ASCII) for one in (_NUMBER, f"{_GROUPED}|{_NUMBER}")]
_PADDED = re.compile(r"0\d+")
_WORD = re.compile(r"\w+|\S")
_INVITATION = re.compile(r"(?i)\b(press|hit|enter|any key|exit|quit|close)\b|回车|退出|任意键")
_UNROUNDED_DIGITS = 12
_CJK = range(0x3040, 0xD7B0)
_MOST_SHOWN, _WIDEST, _CONTEXT = 40, 200, 2


class View(NamedTuple):
    """A way to cut a screen into lines."""

    kinds: Collection[str] = (PRINTED, PROMPT, FAREWELL)
    breaks: bool = True
    """A line ends where the user types, as it does on a screen."""
    drops: Collection[str] = ()
    """Before typing that follows these kinds of text, the unfinished line is a prompt."""


@dataclass(frozen=True)
class Transcript:
    screen: Sequence[tuple[str, str]]
    files: dict[str, bytes | None]
    """Each file that was written has its content, and each that was removed has None."""
    code: int

    @classmethod
    def of(cls, value: Any) -> "Transcript":
        """The value comes from a student's process, so nothing about it is assumed."""
        match value:
            case {"screen": list(screen), "files": dict(files), "code": int(code)} if (
                abs(code) < 2**64
                and all(type(one) is tuple and [*map(type, one)] == [str, str] for one in screen)
                and all(type(k) is str and isinstance(v, bytes | None) for k, v in files.items())
            ):
                return cls(screen, files, code)
        raise Wrong("It interfered with the grader, so what it printed could not be read.")

    @property
    def waits(self) -> bool:
        """Whether it read on when the input was used up."""
        return any(kind == WAITING for kind, _ in self.screen)

    @property
    def typed_on(self) -> list[str]:
        """The unfinished line in each place where the user types."""
        return [text.rpartition("\n")[2] for text in self._before_typing]

    @property
    def lines_before_typing(self) -> list[str]:
        """The whole line above each place where the user types with no prompt."""
        ended = (text for text in self._before_typing if text.endswith("\n"))
        return [line for text in ended for line in lines_of(text)[-1:]]

    @property
    def _before_typing(self) -> list[str]:
        shown = pairwise(one for one in self.screen if one[1] or one[0] == TYPED)
        return [
            text for (kind, text), (then, _) in shown if kind in (PRINTED, PROMPT) and then == TYPED
        ]

    def while_waiting(self) -> "Transcript":
        """What a person who typed no more would see. Nothing has ended, so no file counts yet."""
        at = [kind for kind, _ in self.screen].index(WAITING)
        return Transcript(self.screen[: at + 1], {}, 0)

    def versions(self, *, if_invited: bool = False) -> list["Transcript"]:
        """A last `input("Press Enter")` only keeps a window open, so it may be left out.

        With `if_invited`, its prompt goes only if the words ask for a key.
        """
        screen = [one for one in self.screen if one[0] != ERROR or self.code]
        if screen and screen[-1][0] == PRINTED and screen[-1][1].isspace():
            screen.pop()
        if [kind for kind, _ in screen[-2:]] != [TYPED, PAUSED]:
            return [self]
        screen = [one for one in screen[:-2] if one != (PROMPT, "")]
        kind, text = screen.pop() if screen else (PROMPT, "")
        above, newline, last = text.rstrip().rpartition("\n")
        if kind == PROMPT and (not if_invited or _INVITATION.search(text)):
            return [replace(self, screen=screen), self]
        if kind == PRINTED and _INVITATION.search(last):
            text = above + newline
        return [replace(self, screen=[*screen, (kind, text)]), self]

    def lines(self, view: View) -> list[str]:
        parts: list[str] = []
        unfinished: list[str] = []
        last = ""
        for kind, text in self.screen:
            if kind in view.kinds:
                done, newline, rest = text.rpartition("\n")
                if newline:
                    parts += [*unfinished, done, newline]
                    unfinished = []
                unfinished.append(rest)
            elif kind == TYPED and last in view.drops:
                unfinished = []
            elif kind == TYPED and view.breaks and any(unfinished):
                parts += [*unfinished, "\n"]
                unfinished = []
            last = last if kind in (ERROR, PAUSED, WAITING) else kind
        return lines_of("".join([*parts, *unfinished]))

    def shown(self, around: int = 0) -> str:
        """The screen, with what was typed in its place."""
        parts = (
            "".join(f"«{line}»\n" for line in text.splitlines()) if kind == TYPED else text
            for kind, text in self.screen
        )
        return clipped(lines_of("".join(parts)), around) or "(nothing)"


def lines_of(text: str) -> list[str]:
    """White space counts neither at the end of a line nor at the end of the text."""
    text = text.rstrip()
    return [line.rstrip() for line in text.split("\n")] if text else []


def clipped(lines: Sequence[str], around: int = 0) -> str:
    start = max(0, min(around - _MOST_SHOWN // 2, len(lines) - _MOST_SHOWN))
    kept = [line[:_WIDEST] + "..." * (len(line) > _WIDEST) for line in lines[start:][:_MOST_SHOWN]]
    more = len(lines) - start - len(kept)
    above, below = [f"({start:,} lines above)"] * bool(start), [f"({more:,} more)"] * bool(more)
    return printable("\n".join([*above, *kept, *below]))


@dataclass(frozen=True)
class TextRules:
    """When two lines say the same."""

    ignores_case: bool
    ignores_spacing: bool
    tolerance: Tolerance | None
    """Without one, a number must be printed as the reference prints it, but for rounding noise."""

    def counted(self, lines: list[str]) -> list[str]:
        return list(filter(None, lines)) if self.ignores_spacing else lines

    def first_difference(self, expected: Sequence[str], got: Sequence[str]) -> int | None:
        for at, (want, have) in enumerate(zip_longest(expected, got)):
            if want is None or have is None or not self.same(want, have):
                return at
        return None

    def same(self, expected: str, got: str) -> bool:
        return expected == got or any(self._same_by(one, expected, got) for one in _READINGS)

    def _same_by(self, numbers: re.Pattern[str], expected: str, got: str) -> bool:
        want, have = self._pieces(numbers, expected), self._pieces(numbers, got)
        return want[::2] == have[::2] and all(map(self._is_near, want[1::2], have[1::2]))

    def _pieces(self, numbers: re.Pattern[str], line: str) -> list[Any]:
        """Text and numbers take turns."""
        pieces: list[Any] = numbers.split(line.casefold() if self.ignores_case else line)
        if self.ignores_spacing:
            pieces[::2] = map(_WORD.findall, pieces[::2])
        return pieces

    def _is_near(self, expected: str, got: str) -> bool:
        if not _are_written_alike(expected, got):
            return False
        expected, got = expected.replace(",", ""), got.replace(",", "")
        want, have = float(expected), float(got)
        if expected == got or (want == 0 and expected.lstrip("-") == got.lstrip("-")):
            return True
        is_whole = expected.lstrip("-").isdigit()
        if self.tolerance is None:
            # Two right programs that print a float in full may differ in its last digits.
            are_floats = (repr(want), repr(have)) == (expected, got)
            if not (are_floats and max(len(expected), len(got)) > _UNROUNDED_DIGITS):
                return False
        tolerance = self.tolerance or Tolerance(1e-9, 1e-12)
        if is_whole and got.lstrip("-").isdigit():
            return abs(int(got) - int(expected)) <= tolerance.absolute
        room = tolerance.absolute + tolerance.relative * abs(want) * (not is_whole)
        # The margin lets 0.01 cover the step from 1.23 to 1.24, which no float holds exactly.
        return abs(have - want) <= room * (1 + 1e-9) < float("inf")

    def diff(self, expected: Sequence[str], got: Sequence[str]) -> str:
        """The lines around the first difference, with each space and tab in them made visible."""
        start = max(0, (self.first_difference(expected, got) or 0) - _CONTEXT)
        want, have = expected[start:][:_MOST_SHOWN], got[start:][:_MOST_SHOWN]
        # A line that is right in its own way takes the expected text, so that it is not marked.
        alike = [next((one for one in want if self.same(one, line)), line) for line in have]
        return clipped(list(_marked(want, have, alike)))


def _are_written_alike(expected: str, got: str) -> bool:
    """A tolerance forgives neither `9:5` for `09:05` nor a lack of thousands separators."""
    if any(map(_PADDED.fullmatch, (expected, got))):
        return len(expected) == len(got)
    large = (one for one in (expected, got) if abs(float(one.replace(",", ""))) >= 1000)
    return len({"," in one for one in large}) < 2


def _marked(want: Sequence[str], have: Sequence[str], alike: Sequence[str]) -> Iterator[str]:
    familiar = set("".join(want)) & set("".join(have))
    matcher = SequenceMatcher(None, want, alike, autojunk=False)
    for tag, first, last, own_first, own_last in matcher.get_opcodes():
        if tag == "equal":
            yield from (f"  {line}" for line in have[own_first:own_last])
            continue
        lacking, extra = want[first:last], have[own_first:own_last]
        cut = common_start(lacking[0], extra[0]) if lacking and extra else 0
        for sign, lines in (("-", lacking), ("+", extra)):
            for at, line in enumerate(lines):
                yield f"{sign} {visible(from_near(line, cut * (not at)), familiar)}"


def visible(line: str, familiar: Collection[str]) -> str:
    """A character that only one side has may look like another, so its code is added."""

    def spelt(character: str) -> str:
        if character in " \t":
            return "·" if character == " " else "→"
        code = f"<U+{ord(character):04X}>"
        if not character.isprintable():
            return code
        is_plain = character.isascii() or character in familiar or ord(character) in _CJK
        return character if is_plain else character + code

    return "".join(map(spelt, line)) or "(an empty line)"
