"""Users' text stays text, wherever it is shown."""

import re
from itertools import zip_longest

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Spell out terminal escapes, direction overrides and lone surrogates. Lines and tabs stay."""
    if text.isprintable():
        return text
    return _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], text)


def one_line(text: str, width: int = 300) -> str:
    line = printable(" ".join(text.split()))
    return line if len(line) <= width else line[: width - 3] + "..."


def common_start(one: str, other: str) -> int:
    return next((at for at, (a, b) in enumerate(zip_longest(one, other)) if a != b), 0)


def from_near(line: str, at: int, width: int = 100) -> str:
    """A long line is cut to the part around a position."""
    start = at - width // 2 if at > width - 10 else 0
    return "..." * bool(start) + line[start:][:width] + "..." * (len(line) > start + width)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
