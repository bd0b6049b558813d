"""Notebook syntax as plain Python, line for line.

IPython's own transformer takes longer to import than a class takes to grade, and it hides a
`def` under `%%time` inside a string.
"""

import re

_CELL_MAGIC = re.compile(r"\A(?:[ \t]*(?:#.*)?\n)*[ \t]*(%%(\w+).*)")
_RUNS_ITS_CELL = {"time", "timeit", "capture", "prun", "debug", "python", "python3"}
_LINE_MAGICS = [
    (re.compile(r"(\s*)%(?:time|timeit|prun)\s+(?:-\w+\s+(?:\d+\s+)?)*(.+)"), r"\1\2"),
    (re.compile(r"%run\s+(?:-i\s+)?(?:\./)?(\w+)(?:\.py)?\s*"), r"from \1 import *"),
    (re.compile(r"(\s*[\w, ]+=\s*)%time\s+(.+)"), r"\1\2"),
    (re.compile(r"(\s*[\w, ]+=\s*)[!%]\w.*"), r"\1None"),
    (re.compile(r"(\s*)(?:%+[A-Za-z].*|!(?!=).*|\?+[\w.]+\s*|[\w.]+\?+\s*)"), r"\1pass"),
    (re.compile(r"(?:pip3?|conda) install .*"), "pass"),
]
_WRITEFILE = re.compile(r"\A\s*%%(?:writefile|file)\s+(?:\./)?([\w/]+\.py)[ \t]*(?=\n)")


def without_cell_magic(text: str) -> str | None:
    """The cell without its `%%` line, or None if it is in another language."""
    while found := _CELL_MAGIC.match(text):
        if found[2] not in _RUNS_ITS_CELL:
            return None
        text = text[: found.start(1)] + text[found.end(1) :]
    return text


def plain_line(line: str) -> str | None:
    """What to run in place of a `%magic` or `!command`, or None if the line is neither."""
    for pattern, template in _LINE_MAGICS:
        if found := pattern.fullmatch(line):
            return found.expand(template)
    return None


def written_module(text: str) -> tuple[str, str] | None:
    """The path and the text of the module that a `%%writefile` cell makes."""
    found = _WRITEFILE.match(text)
    return (found[1], text[found.end() :]) if found else None
