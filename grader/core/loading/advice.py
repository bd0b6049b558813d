"""Python's errors in words that a student can act on."""

import os
import re
import sys
import unicodedata
from contextlib import suppress
from pathlib import Path

from grader.core.model.observation import Gap, GapKind
from grader.core.text import one_line

# A reason has 500 characters, and what is said of a gap must fit in too.
_MOST_QUOTED = 340
_REMOVED_ALIAS = re.compile(
    r"module 'numpy' has no attribute '(float|int|bool|object|complex|str)'"
)
_PLAIN = {
    "“": '"',
    "”": '"',
    "‘": "'",
    "’": "'",
    "。": ".",
    "、": ",",
    "【": "[",
    "】": "]",
    "−": "-",
}
_GAPS = {
    GapKind.PACKAGE: "It needs the package {name}, which is not installed.",
    GapKind.MODULE: "It needs {name}, which was not handed in and is not installed.",
    GapKind.SYNTAX: "It uses syntax that needs a later Python than {python}.",
    GapKind.NAME: "It uses {name}, which other releases have, but not the one that is installed.",
    GapKind.CONVERSION: "Before numpy 2.4, an array with one entry could stand for a number.",
    GapKind.WRITING: "It writes a file from compiled code, which this machine does not allow.",
    GapKind.SYSTEM: "It asks the system about itself, which grading does not allow.",
    GapKind.SHARING: "It uses a part of multiprocessing that grading does not allow.",
    GapKind.VALUE: "It uses a value from {name}, and did not finish with the real package.",
}


def gap_reason(gap: Gap) -> str:
    python = f"{sys.version_info.major}.{sys.version_info.minor}"
    return _GAPS[gap.kind].format(name=gap.name or "a file", python=python)


def syntax_reason(message: str, code: str) -> str:
    reason = f"Python cannot read this line: {message.rstrip('.')}."
    if found := re.search(r"invalid character '(.)'", message):
        plain = _PLAIN.get(found[1]) or unicodedata.normalize("NFKC", found[1])
        if plain.isascii():
            return f"{reason} Write the plain {plain} instead of {found[1]}."
    if re.match(r"print\s+[^(=]", code):
        return f"{reason} This is Python 3: write print(...), with brackets."
    return reason


def exception_reason(error: BaseException) -> str:
    try:
        text = str(error)
    except Exception:
        text = ""
    if isinstance(error, RecursionError):
        return f"It recurses without end: calls went past the limit of {sys.getrecursionlimit()}."
    if isinstance(error, SystemExit):
        return "It calls exit() instead of returning."
    if isinstance(error, EOFError) and text == "EOF when reading a line":
        return "It waits for input(), but nobody types during grading. Use the arguments."
    if found := _REMOVED_ALIAS.match(text):
        return f"np.{found[1]} was removed from numpy: write {found[1]} instead."
    # The working folder has another name in each run.
    with suppress(OSError):
        text = text.replace(f"{Path.cwd()}{os.sep}", "")
    gist = _gist(text)
    ending = "" if gist.endswith((".", "?")) else "."
    return f"It raised {type(error).__name__}{': ' if gist else ''}{gist}{ending}"


def _gist(message: str) -> str:
    """A library names the fault in its first lines, and the cause or the cure in its last."""
    start, _, last = message.strip().rpartition("\n")
    ending = one_line(last[:1000], _MOST_QUOTED // 2 if start else _MOST_QUOTED)
    return f"{one_line(start[:1000], _MOST_QUOTED - len(ending))} {ending}".strip()
