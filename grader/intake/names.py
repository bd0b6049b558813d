"""Comparing people's names across the ways in which platforms write them."""

import re
import unicodedata

_WORD = re.compile(r"[^\W_]+")
_ACCENT = re.compile("[\u0300-\u036f]")
_MOST_WORDS = 8


def fold(text: str) -> str:
    """Without case, accents or full-width forms."""
    bare = _ACCENT.sub("", unicodedata.normalize("NFKD", text))
    return unicodedata.normalize("NFC", bare).casefold()


def spellings(name: str) -> set[str]:
    """`Ada Example`, `Example, Ada` and `exampleada` share a spelling."""
    words = _WORD.findall(fold(name))
    return {"".join(words[n:] + words[:n]) for n in range(min(len(words), _MOST_WORDS))}


def disagree(first: str, second: str) -> bool:
    """Whether two names have nothing in common. Pinyin says nothing of a Chinese name."""
    one, other = fold(first), fold(second)
    if not one or not other or one.isascii() != other.isascii():
        return False
    if set(_WORD.findall(one)) & set(_WORD.findall(other)) and one.isascii():
        return False
    return not any(a in b or b in a for a in spellings(one) for b in spellings(other))
