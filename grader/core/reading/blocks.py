"""A script or a notebook as blocks of prose and of code, so that both are searched alike."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise

from grader.core.model.program import Cell, Position, Source

# Editors and jupytext write the first of these marks, and Jupyter's export writes the second.
_MARK = re.compile(r"# ?%%.*|# In\[[ \d*]*\]:\s*")
_ID = re.compile(r'id="([^"]+)"')
_LAYOUT = re.compile(r"""(?<!\S)#.*|[\s"']""")
_COMMENT = re.compile(r"^# ?", re.MULTILINE)


@dataclass(frozen=True)
class Block:
    cell: Cell
    start: Position

    @property
    def is_code(self) -> bool:
        return self.cell.kind == "code"


def blocks_of(source: Source) -> list[Block]:
    if source.is_notebook:
        return [Block(cell, (cell.number or 0, 0)) for cell in source.cells]
    lines = source.text.split("\n")
    edges = [0, *(at for at, line in enumerate(lines) if at and _MARK.fullmatch(line)), len(lines)]
    return [block for a, b in pairwise(edges) for block in _section(lines[a:b], a + 1)]


def code_lines(source: Source, blocks: list[Block]) -> list[dict[Position, str]]:
    """Each block's lines of code, as `bare_code` gives them."""
    script = [] if source.is_notebook else source.text.split("\n")
    ends = [*(one.start[1] - 1 for one in blocks[1:]), None]
    found = []
    for block, end in zip(blocks, ends, strict=False):
        cell, first = block.start[0], block.start[1] or 1
        lines = script[first - 1 : end] or block.cell.text.split("\n")
        numbered = enumerate(map(bare_code, lines) if block.is_code else (), first)
        found.append({(cell, at): line for at, line in numbered if line})
    return found


def bare_code(line: str) -> str:
    """A formatter or a comment does not make a given line the student's."""
    return _LAYOUT.sub("", line)


def _section(lines: list[str], first: int) -> Iterator[Block]:
    mark = lines[0] if _MARK.fullmatch(lines[0]) else ""
    ids, body = tuple(_ID.findall(mark)), lines[bool(mark) :]
    is_prose = "[markdown]" in mark or "[md]" in mark
    # A paragraph of comments is a cell of text: an export has no marks for those, and a student
    # may have deleted the starter's.
    kinds: list[str] = []
    for is_blank, run in groupby(body, key=lambda line: not line.strip()):
        paragraph = list(run)
        is_comment = all(line.startswith("#") for line in paragraph)
        kind = f"markdown {len(kinds)}" if is_prose or is_comment else "code"
        kinds += [kinds[-1] if is_blank and kinds else kind] * len(paragraph)
    if mark and "code" in kinds and not is_prose:
        # Within a marked cell, a comment that code follows is part of that code.
        last = len(kinds) - kinds[::-1].index("code")
        kinds[:last] = ["code"] * last
    at = 0
    for kind, same in groupby(kinds or ["markdown" if is_prose else "code"]):
        size = len(list(same))
        text = "\n".join(body[at : at + size]).strip("\n")
        if kind != "code":
            kind, text = "markdown", _COMMENT.sub("", text)
        line = first + at + bool(mark) if at else first
        yield Block(Cell(text, kind=kind, ids=() if at else ids), (0, line))
        at += size
