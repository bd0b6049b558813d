"""Observations and load reports as JSON. Reading either gives plain data or raises `Malformed`."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property, lru_cache
from typing import Any, TypeVar

from grader.core.model.job import LoadMode
from grader.core.model.observation import (
    Definition,
    Fault,
    Gap,
    GapKind,
    LoadReport,
    Location,
    Observation,
)
from grader.core.model.outcome import Outcome
from grader.core.runner.protocol import dump, load
from grader.core.text import one_line
from grader.core.values.codec import Encoder, Malformed, decode

T = TypeVar("T")
E = TypeVar("E", bound=StrEnum)
Record = dict[str, Any]
GARBLED = Fault(Outcome.CRASH, "It interfered with the grader, so its answers could not be read.")
_MOST_TEXTS = 1000
_MOST_GAPS = 10
_LONGEST_SEARCHED = 1_000_000
_DOTTED_NAME = re.compile(r"[\w.]{0,80}")


@dataclass(frozen=True)
class Observations:
    """One for each case, up to where the process stopped.

    They are decoded only when they are read, so that equal replies can share one verdict.
    """

    encoded: bytes

    @classmethod
    def of(cls, observations: Iterable[Observation]) -> "Observations":
        return cls(dump([observation_record(one, Encoder()) for one in observations]))

    def __iter__(self) -> Iterator[Observation]:
        return iter(self._decoded)

    @property
    def gaps(self) -> list[Gap]:
        """Few replies have any, and the others are not decoded for this."""
        return [one.gap for one in self if one.gap] if b'"gap":' in self.encoded else []

    def met(self, outcome: Outcome) -> bool:
        """A long reply is not decoded for this, since the judge may refuse to read it at all."""
        is_short = len(self.encoded) < _LONGEST_SEARCHED
        return is_short and any(one.fault and one.fault.outcome is outcome for one in self)

    def records(self) -> list[object]:
        """They are not decoded. A reply that is no list has none."""
        try:
            return _expect(list, load(self.encoded))
        except Malformed:
            return []

    @cached_property
    def _decoded(self) -> list[Observation]:
        try:
            return [_observation(_expect(dict, one)) for one in _expect(list, load(self.encoded))]
        except Malformed:
            return [Observation(fault=GARBLED)]


def joined(replies: Iterable[Observations]) -> Observations:
    """Each is a JSON list. If one is not, neither is the whole, which then reads as garbled."""
    items = filter(None, (one.encoded[1:-1] for one in replies))
    return Observations(b"[" + b",".join(items) + b"]")


def observation_record(observation: Observation, encoder: Encoder) -> Record:
    gap = (observation.fault and observation.fault.gap) or observation.gap
    record: Record = {"gap": _gap_data(gap)} if gap else {}
    if observation.printed:
        record["printed"] = observation.printed
    if observation.fault:
        if observation.value is not None:
            # A script's transcript tells how far it came.
            record["so far"] = encoder.encode(observation.value)
        return record | {"fault": _fault_data(observation.fault)}
    record["value"] = encoder.encode(observation.value)
    if observation.changed_argument:
        record["changed"] = True
    return record


def _observation(record: Record) -> Observation:
    gap = _gap(record["gap"]) if "gap" in record else None
    printed = _expect(str, record.get("printed", ""))
    if "value" not in record:
        so_far = decode(record["so far"]) if "so far" in record else None
        return Observation(so_far, _fault(record.get("fault")), printed, gap=gap)
    return Observation(decode(record["value"]), None, printed, "changed" in record, gap)


def dump_report(report: LoadReport) -> bytes:
    definitions = {
        name: [
            _location_data(one.location),
            one.parameters,
            one.uses,
            one.rejected and _fault_data(one.rejected),
            one.modes,
            [_gap_data(gap) for gap in one.gaps],
            one.packages,
            one.is_placeholder,
            one.makeup,
        ]
        for name, one in report.definitions.items()
    }
    return dump([definitions, report.notes, report.modes])


def read_report(body: bytes) -> LoadReport:
    definitions, notes, modes = _fields(load(body), 3)
    return LoadReport(
        {name: _definition(data) for name, data in _expect(dict, definitions).items()},
        _texts(notes)[:20],
        _modes(modes),
    )


def _definition(data: Any) -> Definition:
    *fields, is_placeholder, makeup = _fields(data, 9)
    location, parameters, uses, rejected, modes, gaps, packages = fields
    return Definition(
        _location(location),
        _texts(parameters),
        _texts(uses),
        None if rejected is None else _fault(rejected),
        _modes(modes),
        tuple(map(_gap, _expect(list, gaps)[:_MOST_GAPS])),
        _texts(packages),
        _expect(bool, is_placeholder),
        _expect(str, makeup)[:64],
    )


def _gap_data(gap: Gap) -> list[str]:
    return [gap.kind, gap.name]


def _gap(data: Any) -> Gap:
    """Its name goes into a sentence of ours, so anything but a name is dropped."""
    kind, name = _fields(data, 2)
    return Gap(_member(GapKind, kind), name if _DOTTED_NAME.fullmatch(_expect(str, name)) else "")


def _fault_data(fault: Fault) -> list[Any]:
    return [fault.outcome, fault.reason, _location_data(fault.location), fault.exception]


def _fault(data: Any) -> Fault:
    outcome, reason, location, exception = _fields(data, 4)
    if outcome == Outcome.PASSED:
        raise Malformed("a fault that passes")
    return Fault(_member(Outcome, outcome), _text(reason), _location(location), _texts(exception))


def _location_data(location: Location | None) -> Any:
    return location and [location.file, location.line, location.cell, location.code]


def _location(data: Any) -> Location | None:
    if data is None:
        return None
    file, line, cell, code = _fields(data, 4)
    return Location(
        _text(file), _position(line), None if cell is None else _position(cell), _text(code)
    )


def _position(data: Any) -> int:
    if type(data) is not int or not 0 <= data < 2**31:
        raise Malformed("not a position")
    return data


def _modes(data: Any) -> tuple[LoadMode, ...]:
    return tuple(_member(LoadMode, one) for one in _expect(list, data)[: len(LoadMode)])


def _member(kind: type[E], data: Any) -> E:
    try:
        return kind(_expect(str, data))
    except ValueError:
        raise Malformed(f"no such {kind.__name__}") from None


def _fields(data: Any, count: int) -> list[Any]:
    if len(_expect(list, data)) != count:
        raise Malformed("wrong number of fields")
    return list(data)


def _texts(data: Any) -> tuple[str, ...]:
    return tuple(map(_text, _expect(list, data)[:_MOST_TEXTS]))


def _text(data: Any) -> str:
    return _tidied(_expect(str, data)[:2000])


@lru_cache(2000)
def _tidied(text: str) -> str:
    """A class's reports hold the same few names again and again."""
    return one_line(text, 500)


def _expect(kind: type[T], data: Any) -> T:
    if not isinstance(data, kind):
        raise Malformed(f"not a {kind.__name__}")
    return data
