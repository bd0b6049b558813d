"""From hand-ins to rows. Where there is doubt about whose work it is, nobody gets its grade."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import count

from grader.intake.directory import Directory, Finding, describe
from grader.intake.handin import Handin, joined
from grader.intake.wanted import Wanted
from grader.intake.work import work_in
from grader.model.outcome import Status
from grader.model.submission import Problem, Student, Submission

_ADVICE = "To settle it, name the work after its student's id alone, or remove what is not theirs."


def rows(
    handins: Sequence[Handin], roster: Sequence[Student] | None, wanted: Wanted
) -> list[Submission]:
    """Sorted by id, which is unique."""
    if roster is None:
        found = list(_without_roster(handins, wanted))
    else:
        found = _with_roster(handins, roster, wanted)
    return sorted(_with_unique_ids(found), key=lambda row: row.student.id)


def _without_roster(handins: Sequence[Handin], wanted: Wanted) -> Iterator[Submission]:
    numbers = Counter(handin.student.aliases for handin in handins)
    handins = [_numbered(handin, numbers[handin.student.aliases] > 1) for handin in handins]
    claims = Counter(handin.student.id for handin in handins)
    for handin in handins:
        if claims[handin.student.id] > 1:
            reason = f"{handin.origin} shares the id {handin.student.id} with other work."
            yield _ambiguous(handin, reason, wanted)
        else:
            yield _row(handin, wanted)


def _numbered(handin: Handin, shared: bool) -> Handin:
    """The number in `20260001_hw1` or `Ada-20260001` is the id. `user_100001` is an id as it is."""
    who = handin.student
    if not (handin.free_form and who.aliases):
        return handin
    number = who.aliases[0].removeprefix("number:")
    if shared:
        return replace(handin, notes=(*handin.notes, f"Other work has the number {number} too."))
    is_id = who.name or who.id.startswith(number)
    return replace(handin, student=replace(who, id=number)) if is_id else handin


def _with_roster(
    handins: Sequence[Handin], roster: Sequence[Student], wanted: Wanted
) -> list[Submission]:
    """The rows of the roster's students, then those of work that is not surely theirs."""
    owned: dict[Student, list[tuple[Handin, Finding]]] = defaultdict(list)
    doubts: dict[Student, list[str]] = defaultdict(list)
    others = []
    for handin, finding in _findings(handins, roster):
        if finding.owner:
            owned[finding.owner].append((handin, finding))
        elif finding.suspects:
            reason = f"{handin.origin} {finding.note}."
            others.append(_ambiguous(handin, reason, wanted))
            for student in finding.suspects:
                doubts[student].append(reason)
        else:
            others.append(replace(_row(handin, wanted, finding.note), unmatched=True))
    listed = [_listed(student, owned[student], doubts[student][:3], wanted) for student in roster]
    return listed + others


def _findings(
    handins: Sequence[Handin], roster: Sequence[Student]
) -> Iterator[tuple[Handin, Finding]]:
    """Two hand-ins that fit one student may be two people's, so neither is taken on trust."""
    directory = Directory(roster, handins)
    claims: dict[Student | None, list[tuple[Handin, Finding]]] = defaultdict(list)
    for handin in handins:
        finding = directory.find(handin)
        claims[finding.owner].append((handin, finding))
    for owner, rivals in claims.items():
        certain = [handin for handin, finding in rivals if finding.certain]
        # Files that a student named with their own id are all theirs.
        agreed = len(certain) == 1 or all(handin.free_form for handin in certain)
        for handin, finding in rivals:
            if owner and len(rivals) > 1 and not (finding.certain and agreed):
                note = f"is not the only work that fits {describe([owner])}"
                finding = Finding(suspects=frozenset([owner]), note=note)
            yield handin, finding


def _listed(
    student: Student, owned: Sequence[tuple[Handin, Finding]], doubts: Sequence[str], wanted: Wanted
) -> Submission:
    if not owned and doubts:
        return Submission(student, Problem(Status.AMBIGUOUS, " ".join([*doubts, _ADVICE])))
    if not owned:
        return Submission(student, Problem(Status.MISSING, "Nothing was handed in."))
    parts = [handin for handin, _ in owned]
    notes = [finding.note for _, finding in owned]
    if len(parts) > 1:
        notes.append(f"Taken together: {', '.join(part.origin for part in parts)}.")
        parts = [_set_apart(part) for part in parts]
    handin = joined(parts)
    # What a typed name seemed to say is of no use once the roster has spoken.
    told = student if handin.free_form else handin.student
    aliases = tuple(dict.fromkeys(student.aliases + told.aliases))
    both = Student(student.id, student.name or told.name, aliases)
    return _row(replace(handin, student=both), wanted, *notes, *doubts)


def _set_apart(handin: Handin) -> Handin:
    """Give its folder a name again, so that two versions of the work do not mix."""
    entries = (replace(entry, name=entry.name or handin.student.id) for entry in handin.entries)
    return replace(handin, entries=tuple(entries))


def _row(handin: Handin, wanted: Wanted, *notes: str) -> Submission:
    return Submission(
        handin.student,
        partial(work_in, handin.entries, wanted),
        handin.origin,
        handin.submitted,
        handin.late,
        notes=tuple(filter(None, (*handin.notes, *notes))),
    )


def _ambiguous(handin: Handin, reason: str, wanted: Wanted) -> Submission:
    # Its ids are in doubt, so nothing later may match on them.
    student = Student(handin.student.id, handin.student.name)
    problem = Problem(Status.AMBIGUOUS, f"{reason} {_ADVICE}")
    return replace(_row(handin, wanted), student=student, content=problem)


def _with_unique_ids(submissions: Sequence[Submission]) -> Iterator[Submission]:
    """The first keeps a contested id, and the roster's rows come first."""
    taken = {row.student.id for row in submissions}
    seen = set()
    for row in submissions:
        if (name := row.student.id) in seen:
            free = next(other for n in count(2) if (other := f"{name} ({n})") not in taken)
            taken.add(free)
            row = replace(row, student=replace(row.student, id=free))
        seen.add(name)
        yield row
