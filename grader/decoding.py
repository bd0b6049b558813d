"""Bytes to text, for files that people saved in whatever their editor or spreadsheet chose."""

from codecs import BOM_UTF8

# No quote, `#` or line end can be the second byte of a character in these, so a wrong guess spoils
# a comment and never the code around it. Each further candidate costs accuracy: with Korean among
# them, a fifth of short Chinese rosters are misread. Latin-1 fits any bytes, so there is a match.
_CANDIDATES = ["utf_16", "utf_32", "gb18030", "cp1252", "latin_1"]


def decode(data: bytes) -> str:
    """The text, without its byte-order mark. Line ends stay as they are."""
    data = data.removeprefix(BOM_UTF8)
    try:
        # UTF-8 comes first because the detector only ranks it among the others: it takes valid
        # UTF-8 with a rare character for Latin-1. Importing it also takes 30 ms.
        return data.decode()
    except UnicodeDecodeError:
        from charset_normalizer import from_bytes

        # Code looks like noise to the detector, so no amount of noise may rule a candidate out.
        guesses = from_bytes(
            data, cp_isolation=_CANDIDATES, threshold=float("inf"), preemptive_behaviour=False
        )
        return str(guesses.best())
