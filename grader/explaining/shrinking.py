"""Making a failing case simple enough to work by hand.

The search goes in rounds. A round's cases depend only on which cases of the rounds before it
failed, so classmates who fail alike share the rounds, and each still gets the case that a search
of their own would find. Budgets count draws and lines, so the search repeats.
"""

import random
import sys
import threading
from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from hashlib import sha256
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from grader.core.checks.check import Check, Group, Verdict
from grader.core.judging.marking import any_cut_short, judged
from grader.core.judging.prepared import CaseBatch, PreparedCheck
from grader.core.model.case import HELD_OUT, Case
from grader.core.model.job import Job
from grader.core.model.observation import Observation
from grader.core.runner.inside.observing import seed_generators
from grader.core.runner.protocol import dump
from grader.core.runner.runner import Runner
from grader.core.values.forms import is_pandas
from grader.explaining.choices import Choices, Overrun, Simplification, Tape, edits_of
from grader.explaining.pictures import has_picture
from grader.explaining.reference import Reference
from grader.explaining.sizes import has_usual_sizes

_STARTS = 6
"""So many draws of each group, for each draw that is scored, compete to be shrunk."""
_MOST_ROUNDS = 12
_ROUND_DRAWS = 100
_ISOLATED_ROUND_CASES = 8
_ROUND_ITEMS = 20_000
_MOST_ITEMS = 3000
_MOST_LINES = 100_000
_MOST_REDRAWS = 200
_ITEM_COST = 6
_MOST_STEPS_COST = 200
_NUDGE = 1e-10
_MOST_REMEMBERED = 400
_DRAWING = threading.Lock()


class Effort(NamedTuple):
    """How hard a case is to work by hand."""

    cost: int
    """It counts items and digits, and whole-number arguments, which may be counts of steps."""
    magnitude: float
    items: int


@dataclass(frozen=True, eq=False)
class _Drawn:
    group: Group
    seed: int
    tape: Tape
    index: int
    """Which of the draw's cases it is."""
    case: Case
    edits: tuple[Simplification, ...] = ()
    """They made it from the tape of the round's base."""

    @cached_property
    def effort(self) -> Effort:
        return effort(self.case)


@dataclass(frozen=True, eq=False)
class _Round:
    prepared: PreparedCheck
    drawn: Sequence[_Drawn]
    """The simplest comes first."""
    batch: CaseBatch
    base: _Drawn | None = None
    """The simplest that has failed so far."""
    number: int = 0
    tried: frozenset[Simplification] = frozenset()
    """These edits were of no use, so others go first."""
    is_pictured: bool = False


class Shrinker:
    """One serves a whole class, on any number of threads. It does nothing until it is asked."""

    def __init__(
        self, checks: Sequence[PreparedCheck], reference: Reference, seed: str, code: Iterable[str]
    ) -> None:
        self._checks, self._reference, self._seed, self._code = checks, reference, seed, (*code,)
        self._first = lru_cache(_MOST_REMEMBERED)(self._first_round)
        self._next = lru_cache(_MOST_REMEMBERED)(self._next_round)
        self._alone = lru_cache(_MOST_REMEMBERED)(self._batch_of_one)
        self._path = lru_cache(_MOST_REMEMBERED // 4)(_no_rounds)

    def shrink(
        self,
        runner: Runner,
        job: Job,
        prepared: PreparedCheck,
        groups: Sequence[Group],
        like: Verdict,
        fingerprint: Hashable,
    ) -> CaseBatch | None:
        """One unscored case that is simpler than `like`, and that failed in the same way.

        The rounds of the last classmate with this fingerprint are run at once, in one process.
        """
        expected_path = self._path(prepared, fingerprint)
        ahead = {replace(one.batch.task, is_optional=True): one for one in expected_path[:]}
        found = runner.run(job, list(ahead)).observations if ahead else {}
        answers = {ahead[task].batch.task: one for task, one in found.items()}
        step, path = self._first(prepared, tuple(group.name for group in groups)), []
        while step.drawn:
            path.append(step)
            if (task := step.batch.task) not in answers:
                answers |= runner.run(job, [task]).observations
            verdicts = judged(prepared.check, step.batch, answers[task])
            step = self._next(step, tuple(fails_like(one, like) for one in verdicts))
            if any_cut_short(verdicts):
                break
        expected_path[:] = path
        is_simpler = step.base and step.base.effort < effort(like.case)
        return self._alone(prepared, step.base) if is_simpler else None

    def _batch_of_one(self, prepared: PreparedCheck, drawn: _Drawn) -> CaseBatch | None:
        batch = self._reference.answered(prepared.check, [drawn.case])
        return batch if batch.cases else None

    def _first_round(self, prepared: PreparedCheck, names: tuple[str, ...]) -> _Round:
        drawn: list[_Drawn] = []
        with drawing():
            for group in (one for one in prepared.check.groups if one.name in names):
                stream = sha256(dump([self._seed, prepared.name, "shrinking", group.name]))
                first = int.from_bytes(stream.digest())
                draws = (self._draw(group, first + n) for n in range(_MOST_REDRAWS))
                for several in islice(filter(None, draws), _STARTS * min(group.count, 4)):
                    drawn += several
        return self._round(prepared, drawn)

    def _next_round(self, last: _Round, failed: tuple[bool, ...]) -> _Round:
        """A round of single edits is followed by one that combines those that kept the failure."""
        prepared, number = last.prepared, last.number + 1
        failures = [one for one, fails in zip(last.drawn, failed, strict=True) if fails]
        # A case that has a picture is worth a few more numbers.
        answers = dict(zip(last.drawn, last.batch.expected, strict=True))
        pictured = [one for one in failures if has_picture(prepared, one.case, answers[one])]
        is_pictured = last.is_pictured if last.base else bool(pictured)
        failures = pictured if is_pictured else failures
        base = min([*failures, *filter(None, [last.base])], key=_effort_of, default=None)
        tried = last.tried.difference(*(one.edits for one in failures))
        if not base or number > _MOST_ROUNDS:
            return replace(last, drawn=(), base=base)
        if last.base and all(len(one.edits) == 1 for one in failures):
            with drawing():
                drawn = self._combined(last.base, base, failures)
            if (step := self._round(prepared, drawn)).drawn:
                return replace(step, base=base, number=number, tried=tried, is_pictured=is_pictured)
        with drawing():
            base = base if last.base else self._without_rejected(base)
            edits = sorted(dict.fromkeys(edits_of(base.tape)), key=tried.__contains__)
            edits = edits[:_ROUND_DRAWS] if failures or not tried.issuperset(edits) else []
            edited = [self._edited(base, [one]) for one in edits]
        step = self._round(prepared, [one for one in edited if one and one.effort < base.effort])
        tried = tried.union(edits)
        return replace(step, base=base, number=number, tried=tried, is_pictured=is_pictured)

    def _combined(self, base: _Drawn, best: _Drawn, failures: list[_Drawn]) -> list[_Drawn]:
        """Ever more of the edits that each kept the failure, in two orders in case some clash."""
        places: dict[tuple[int, int | None], Simplification] = {}
        for one in failures:
            places.setdefault(one.edits[0][:2], one.edits[0])
        others, drawn = list(places.values())[1:], []
        for order in others, others[::-1]:
            current = best
            for edit in order[: _ROUND_DRAWS // 2]:
                more = self._edited(base, [*current.edits, edit])
                if more and more.effort < current.effort:
                    drawn.append(current := more)
        return drawn

    def _without_rejected(self, drawn: _Drawn) -> _Drawn:
        """A generator that loops until it likes its draw leaves many choices that do nothing."""
        tape, wanted = drawn.tape, _contents(drawn.case)
        cuts = ((keep, to) for to in range(len(tape) - 1, 0, -1) for keep in range(min(to, 3)))
        alike = (cut for cut in cuts if tape[cut[0]].values.shape == tape[cut[1]].values.shape)
        for keep, to in islice(alike, _ROUND_DRAWS // 4):
            shorter = self._edited(replace(drawn, tape=tape[:keep] + tape[to:]), [])
            if shorter and len(shorter.tape) < len(tape) and _contents(shorter.case) == wanted:
                return shorter
        return drawn

    def _round(self, prepared: PreparedCheck, drawn: list[_Drawn]) -> _Round:
        check, kept, seen, items = prepared.check, [], set(), 0
        for one in sorted(drawn, key=_effort_of):
            contents, items = _contents(one.case), items + one.effort.items
            is_new = contents not in seen and contents not in self._scored
            is_resized = any(asked != given for pick in one.tape for asked, given in pick.fixed)
            if is_resized and not has_usual_sizes(prepared, one.case):
                continue
            if is_new and one.effort.items < _MOST_ITEMS and items < _ROUND_ITEMS:
                seen.add(contents)
                kept.append(one)
        # Each case of a script costs a process, so a few are taken from all along the range.
        stride = -(-len(kept) // _ISOLATED_ROUND_CASES) if check.is_isolated and kept else 1
        kept = self._steady(check, kept[::stride])
        batch = self._reference.answered(check, [one.case for one in kept])
        return _Round(prepared, [one for one in kept if one.case in batch.cases], batch)

    def _steady(self, check: Check, drawn: list[_Drawn]) -> list[_Drawn]:
        """Round numbers make ties that a draw of floats never would, and the task may not settle.

        So a case stays only if the reference answers alike a hair to either side of it.
        """
        twins = {}
        with drawing():
            for one in drawn:
                if not all(choice.is_whole for choice in one.tape):
                    twins[one] = [self._edited(one, [], nudge) for nudge in (0, _NUDGE, -_NUDGE)]
        cases = [twin.case for several in twins.values() for twin in several if twin]
        batch = self._reference.answered(check, cases)
        answers: dict[Case | None, Observation] = dict(
            zip(batch.cases, batch.expected, strict=True)
        )

        def is_steady(one: _Drawn) -> bool:
            found = [answers.get(twin.case if twin else None) for twin in twins.get(one, ())]
            return all(
                found[0] and near and not check.fault_in(one.case, found[0], near) for near in found
            )

        return list(filter(is_steady, drawn))

    def _edited(
        self, base: _Drawn, edits: Sequence[Simplification], nudge: float = 0
    ) -> _Drawn | None:
        several = self._draw(base.group, base.seed, base.tape, edits, nudge)
        return several[min(base.index, len(several) - 1)] if several else None

    def _draw(
        self,
        group: Group,
        seed: int,
        tape: Tape | None = None,
        edits: Sequence[Simplification] = (),
        nudge: float = 0,
    ) -> list[_Drawn]:
        """It is empty if the generator rejects the numbers, or cannot cope with them."""
        seed_generators(seed % 2**32)  # A draw may forget to use its argument.
        try:
            choices = Choices(seed, tape, edits, nudge)
            with _counting_lines(self._code):
                drawn = group.draw(choices)
                cases = list(drawn) if isinstance(drawn, Iterable) else [drawn]
        except (Exception, Overrun):
            return []
        return [
            _Drawn(group, seed, tuple(choices.made), at, case, tuple(edits))
            for at, case in enumerate(cases)
            # Held-out rows may be shared with a scored case.
            if isinstance(case, Case) and HELD_OUT not in case.kwargs
        ]

    @cached_property
    def _scored(self) -> set[tuple[object, ...]]:
        """Those of every check count, since several may share a generator."""
        return {_contents(case) for one in self._checks if one.hidden for case in one.hidden.cases}


def fails_like(verdict: Verdict, other: Verdict) -> bool:
    """A simpler case must show the same fault, and not one that only tiny inputs bring out."""
    if not (verdict.fault and other.fault and verdict.was_reached):
        return False
    return (verdict.outcome, verdict.fault.exception) == (other.outcome, other.fault.exception)


def effort(case: Case) -> Effort:
    contents = _contents(case)
    numbers = [max(-1e300, min(one, 1e300)) for one in contents if isinstance(one, int | float)]
    text = "".join(one for one in contents if isinstance(one, str))
    items = len(text) + sum(not isinstance(one, str) for one in contents)
    written = "".join(repr(one).removesuffix(".0") for one in numbers)
    # A zero counts half, so that 600 is simpler than 573.
    digits = 2 * len(written) - written.count("0")
    counts = (abs(one) for one in (*case.args, *case.kwargs.values()) if type(one) is int)
    magnitude = sum(map(abs, numbers)) + sum(map(ord, text))
    return Effort(
        _ITEM_COST * items + digits + min(sum(counts), _MOST_STEPS_COST), magnitude, items
    )


def _effort_of(drawn: _Drawn) -> Effort:
    return drawn.effort


def _no_rounds(*_: Hashable) -> list[_Round]:
    return []


def _contents(case: Case) -> tuple[object, ...]:
    """The result is equal for cases that differ only in form, as 1 and 1.0 do."""
    return tuple(islice(_leaves((case.args, list(case.kwargs.values()))), _MOST_ITEMS))


def _leaves(value: Any) -> Iterator[object]:
    if isinstance(value, str):
        yield value.removesuffix("\n")  # A script reads the same line with and without it.
    elif isinstance(value, int | float):
        yield value if value == value else "nan"
    elif isinstance(value, np.ndarray) or is_pandas(value):
        entries = np.asarray(value).flat[:_MOST_ITEMS]
        is_plain = entries.dtype.kind in "biuf" and not np.isnan(entries).any()
        yield from entries.tolist() if is_plain else _leaves(entries.tolist())
    elif isinstance(value, dict):
        yield from _leaves(list(value.items()))
    elif isinstance(value, set | frozenset):
        yield from _leaves(sorted(value, key=repr))
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _leaves(item)
    else:
        yield repr(value)


@contextmanager
def drawing() -> Iterator[None]:
    """The global generators serve one thread at a time, and the caller's state is kept."""
    with _DRAWING, np.errstate(all="ignore"):
        states = random.getstate(), np.random.get_state()
        try:
            yield
        finally:
            random.setstate(states[0])
            np.random.set_state(states[1])


@contextmanager
def _counting_lines(folders: tuple[str, ...]) -> Iterator[None]:
    """Numbers that its author never met may send a generator round for ever."""
    left, before = _MOST_LINES, sys.gettrace()

    def count(*_: object) -> Any:
        nonlocal left
        left -= 1
        if left < 0:
            raise Overrun
        return count

    sys.settrace(lambda frame, *_: count if frame.f_code.co_filename.startswith(folders) else None)
    try:
        yield
    finally:
        sys.settrace(before)
