"""Looking up on a roster whose a hand-in is, in a time that does not grow with the roster."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from grader.intake import names
from grader.intake.handin import Handin
from grader.model.submission import Student

# What institutions issue, and rosters mix up: a login is often the student number.
_ISSUED = ("number", "login", "email")
_PIECE = re.compile(r"[a-z]+|\d+|[^\W\d_]")
_MOST_PIECES = 12
_LONGEST_NAME = 255

_Index = dict[str, set[Student]]


@dataclass(frozen=True)
class Finding:
    """At most one of `owner` and `suspects` is set."""

    owner: Student | None = None
    certain: bool = False
    """Found by an identifier, not by a name or a near form."""
    suspects: frozenset[Student] = frozenset()
    note: str = ""


class Directory:
    def __init__(self, roster: Sequence[Student], handins: Iterable[Handin]) -> None:
        self._exact = {student.id: student for student in roster}
        self._ids: _Index = defaultdict(set)
        self._near: _Index = defaultdict(set)
        self._names: _Index = defaultdict(set)
        for student in roster:
            for key in _keys(student):
                self._ids[key].add(student)
                self._near[_near(key)].add(student)
            for spelling in names.spellings(student.name):
                self._names[spelling].add(student)
        # Moodle numbers its participants anew for each assignment, so the ids on an earlier
        # worksheet prove nothing.
        aliases = (alias for handin in handins for alias in handin.student.aliases)
        current = any(alias.startswith("moodle:") and alias in self._ids for alias in aliases)
        self._stale = set() if current else {"moodle"}

    def find(self, handin: Handin) -> Finding:
        return self._search(handin.student.id) if handin.free_form else self._look_up(handin)

    def _look_up(self, handin: Handin) -> Finding:
        """For the ids and the name that a platform gives."""
        who = handin.student
        keys = [_key(alias) for alias in who.aliases]
        by_id = _all(self._ids, keys)
        by_name = _all(self._names, names.spellings(who.name))
        if len(by_id) == 1 and not by_name and names.disagree(who.name, next(iter(by_id)).name):
            (owner,) = by_id
            if handin.needs_name:
                return _doubt(by_id, f"has the name {who.name}, but the id of")
            return Finding(owner, certain=True, note=f"The download gives the name {who.name}.")
        if by_id:
            return _by_id(by_id, by_name)
        guess = _guess(_all(self._near, map(_near, keys)), by_name)
        if guess.owner and self._has_other_id(guess.owner, who):
            if handin.needs_name:
                return _doubt({guess.owner}, "has another id, but the name of")
            return Finding(note=f"Not matched to {describe([guess.owner])}, who has another id.")
        return guess

    def _has_other_id(self, listed: Student, who: Student) -> bool:
        if {_near(_key(alias)) for alias in who.aliases} & set(map(_near, _keys(listed))):
            return False
        return bool((_kinds(listed) & _kinds(who)) - self._stale)

    def _search(self, stem: str) -> Finding:
        """For a file name that a person typed."""
        if stem in self._exact:
            return Finding(self._exact[stem], certain=True)
        text = names.fold(stem[:_LONGEST_NAME])
        if text in self._ids:
            return _by_id(self._ids[text], set())
        spans = list(_spans(text))
        ids = [span for span in spans if span.may_be_id]
        by_id = _longest(self._ids, ((span, span.text) for span in ids))
        if by_id:
            return _by_id(by_id, _longest(self._names, ((span, span.joined) for span in spans)))
        # 张三丰 is not 张三, so a name that stands alone as proof must be whole.
        by_name = _longest(self._names, ((span, span.joined) for span in spans if span.whole))
        near = _all(self._near, [_near(text), *(_near(span.text) for span in ids)])
        guess = _guess(near, by_name)
        if guess.owner and not near and _has_other_number(text, guess.owner):
            return _doubt(by_name, "has another number, but the name of")
        return guess


@dataclass(frozen=True, slots=True)
class _Span:
    """A run of words, numbers or Chinese characters in a file name."""

    start: int
    end: int
    text: str
    joined: str
    whole: bool
    """It does not begin or end within a Chinese word."""
    may_be_id: bool


def _spans(text: str) -> Iterator[_Span]:
    pieces = list(_PIECE.finditer(text))
    for index, first in enumerate(pieces):
        joined = ""
        for last in pieces[index : index + _MOST_PIECES]:
            joined += last[0]
            start, end = first.start(), last.end()
            span, around = text[start:end], text[max(start - 1, 0) : start] + text[end : end + 1]
            whole = not any(char.isalpha() and not char.isascii() for char in around)
            glued = any(char.isalnum() and char.isascii() for char in around)
            # The 1 of `hw1` or of `hw (1)` is nobody's number.
            digits = sum(map(str.isdigit, span))
            may_be_id = digits >= 6 if glued else len(span) >= (4 if span.isdigit() else 2)
            yield _Span(start, end, span, joined, whole or joined.isascii(), may_be_id)


def _longest(index: _Index, keys: Iterable[tuple[_Span, str]]) -> set[Student]:
    """Who is named, leaving out a match that lies within a longer one."""
    hits = [(span, key) for span, key in keys if key in index]
    outermost = (
        key
        for span, key in hits
        if not any(o is not span and o.start <= span.start and span.end <= o.end for o, _ in hits)
    )
    return _all(index, outermost)


def _by_id(by_id: set[Student], by_name: set[Student]) -> Finding:
    if len(by_id) > 1:
        return _doubt(by_id, "has the ids of")
    if by_name and not by_id <= by_name:
        return _doubt(by_id | by_name, "has the id of one and the name of another of")
    return Finding(next(iter(by_id)), certain=True)


def _guess(near: set[Student], by_name: set[Student]) -> Finding:
    fits = near & by_name or near | by_name
    if len(fits) > 1:
        return _doubt(fits, "could be the work of")
    how = "a near form of the id" if near else "name alone"
    return Finding(next(iter(fits)), note=f"Matched by {how}.") if fits else Finding()


def _doubt(suspects: set[Student], why: str) -> Finding:
    return Finding(suspects=frozenset(suspects), note=f"{why} {describe(suspects)}")


def describe(students: Iterable[Student]) -> str:
    each = sorted(f"{one.name} ({one.id})" if one.name else one.id for one in students)
    return ", ".join(each[:5]) + (" and more" if len(each) > 5 else "")


def _has_other_number(text: str, student: Student) -> bool:
    """Whether a file name holds a number about as long as the student's own."""
    own = sum(map(str.isdigit, student.id))
    return own >= 4 and any(abs(len(run) - own) <= 1 for run in re.findall(r"\d{4,}", text))


def _all(index: _Index, keys: Iterable[str]) -> set[Student]:
    return {student for key in keys for student in index.get(key, ())}


def _keys(student: Student) -> set[str]:
    keys = {_key(alias) for alias in student.aliases}
    # An id that is only some platform's own must not pass for a student number.
    of_platform = any(alias.partition(":")[2] == student.id for alias in student.aliases)
    return keys if of_platform else keys | {names.fold(student.id)}


def _key(alias: str) -> str:
    kind, _, value = alias.partition(":")
    return names.fold(value if kind in _ISSUED else alias)


def _near(key: str) -> str:
    """Spreadsheets drop leading zeros, and a login is often the start of an email address."""
    return key.lstrip("0") if key.isdigit() else key.partition("@")[0]


def _kinds(student: Student) -> set[str]:
    return {alias.partition(":")[0] for alias in student.aliases}
