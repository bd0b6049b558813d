"""The files beside the code in which a written answer may stand."""

import posixpath
from base64 import b64encode
from collections.abc import Iterator, Sequence
from contextlib import suppress
from hashlib import sha256
from itertools import islice

from grader.core.errors import Unreadable
from grader.core.model.outline import Outline
from grader.core.model.program import Output
from grader.core.model.questions import AnswerPart
from grader.core.reading import kinds, limits
from grader.core.reading.files import File
from grader.core.reading.sources import Decode

_TEXTS, _SHOWN = ("md", "txt", "tex"), ("png", "jpg", "jpeg", "gif")
NBGRADERS_TIME = "timestamp.txt"


def documents(files: Sequence[File], outline: Outline, decode: Decode) -> Iterator[AnswerPart]:
    """Each is placed at its path. Those that the starter names are the author's."""
    starter = "".join(cell.text for one in outline.questions.by_file for cell in one.cells)
    found = (
        file
        for file in files
        if kinds.suffix(name := posixpath.basename(file.name)) in _TEXTS or kinds.is_document(name)
        if not (kinds.is_code(name) or kinds.is_self_check(name, outline.name) or name in starter)
        if name != NBGRADERS_TIME
    )
    for file in islice(found, limits.DOCUMENTS):
        text = f"(Open this file in the submission. It has {file.size:,} bytes.)"
        part = AnswerPart(file.name, "markdown", text)
        with suppress(Unreadable, SyntaxError, UnicodeDecodeError):
            part = _shown(file.name, file.read(limits.DOCUMENT_BYTES), decode)
        yield part


def _shown(name: str, data: bytes, decode: Decode) -> AnswerPart:
    if kinds.suffix(name) in _TEXTS:
        return AnswerPart(name, "markdown", decode(data))
    if kinds.suffix(name) in _SHOWN:
        # Its content decides what kind of picture it is.
        return AnswerPart(name, "markdown", "", (Output("image/png", b64encode(data).decode()),))
    digest = sha256(data).hexdigest()[:12]
    return AnswerPart(
        name, "markdown", f"(Open this file in the submission. Its digest is {digest}.)"
    )
