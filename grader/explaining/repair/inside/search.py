"""Best-first search over a few edits, on at most three lines.

Each version of the code has one failing case as its focus. Only lines that this case runs are
edited, and each edit is first tried on that case alone. One that changes how the case goes
becomes a version of its own, which comes sooner the nearer it is to right.

Priorities are in the unit of an edit's cost, and the lowest comes first.
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from heapq import heappop, heappush
from itertools import count
from math import exp, log
from types import CodeType
from typing import NamedTuple

from grader.explaining.repair.edit import Vocabulary
from grader.explaining.repair.families import FAMILIES, MOST_EDITS, EditNumber
from grader.explaining.repair.inside.bypass import is_bypass
from grader.explaining.repair.inside.keeping import changed_lines, is_attempt, keeps_most, use_of
from grader.explaining.repair.inside.probes import Probes
from grader.explaining.repair.inside.ranking import Ranking, Symptoms
from grader.explaining.repair.inside.trials import Line, Ran, Trials
from grader.explaining.repair.snippet import DEFINITIONS, Site, Snippet

_MOST_LINES = 3
_PER_TRY, _PER_PARSED = 12, 3
_FIRST_EDITS_SHARE = 0.2
_DEAREST_SINGLE = 5.5
_HORIZON = 11
_USE_WEIGHT = 4
_AFTER_DETOUR = 400_000
# An edit that leaves the focus wrong is looked into so much later, by what it did to that case.
_IF_BETTER, _IF_OTHER_ANSWER, _IF_NEW_ERROR, _IF_OTHER_PATH = 0.3, 2.7, 3.2, 3.5

_Task = Iterator[float]
"""It yields the priority at which it is to go on."""
_Queue = list[tuple[float, int, _Task]]


class _Step(NamedTuple):
    number: EditNumber
    old: str
    new: str
    cost: float


class Version:
    """The student's code after some edits."""

    def __init__(
        self, texts: tuple[str, ...], codes: Sequence[CodeType], steps: tuple[_Step, ...] = ()
    ) -> None:
        self.texts, self.codes, self.steps = texts, codes, steps
        self.ran: dict[int, Ran] = {}
        self.focus = 0
        self.priority = self.use = 0.0
        self.unused = 0
        self.idle = frozenset[str]()
        """These variables have no part in its result."""

    @property
    def cost(self) -> float:
        return sum(max(step.cost, 0.5) for step in self.steps)

    @property
    def badness(self) -> float:
        return sum(one.badness for one in self.ran.values())

    @property
    def lines(self) -> set[Line]:
        """Those that its cases ran."""
        return {line for one in self.ran.values() for line in one.lines}


class Search:
    def __init__(self, trials: Trials, known: Vocabulary, sizes: Sequence[int]) -> None:
        self._trials, self._known = trials, known
        self._ranking, self._probes = Ranking(known), Probes(trials, sizes)
        codes = [trials.compile(*one) for one in enumerate(trials.texts)]
        self._root = Version(trials.texts, codes)
        self._found: Version | None = None
        self._detour: Version | None = None
        """A repair that adds a case and leaves statements unused. A better one may come."""
        self._budget = 0.0
        self._queues: tuple[_Queue, _Queue] = [], []
        """One is for the first edit, and one for those that follow it."""
        self._order = count()
        self._snippets: dict[str, Snippet] = {}
        self._seen = {trials.texts}
        self._ill_typed: set[str] = set()
        """These edited lines raised a TypeError or an AttributeError, and are not run again."""
        self._behaviours = Counter[Hashable]()

    def run(self, budget: float) -> list[EditNumber] | None:
        """The edits of a repair, or None. There are no edits if no case fails."""
        root, (first, further), owed = self._root, self._queues, 0.0
        self._budget = budget
        self._trials.install(root.codes)
        root.ran = self._probes.choose()
        if not root.badness:
            return []
        if any(map(is_attempt, self._parsed(root))):
            self._weigh(root, root.lines)
            self._start(root, self._edit(root))
        while (first or further) and (work := self._work) < self._budget:
            # One edit is the likeliest repair, so it gets its share whatever the others promise.
            is_first = not further or bool(first and (owed > 0 or first[0] < further[0]))
            priority, _, task = heappop(queue := first if is_first else further)
            # Several cheap edits may only work around what one dearer edit mends.
            if self._found and priority > min(self._found.cost, _DEAREST_SINGLE):
                break
            self._resume(queue, task)
            owed += (self._work - work) * (_FIRST_EDITS_SHARE - is_first)
            if self._found:
                further.clear()
                if len(self._found.steps) == 1:
                    break
        repair = self._found or self._detour
        return [step.number for step in repair.steps] if repair else None

    @property
    def _work(self) -> float:
        return self._trials.work + self._ranking.work

    def _start(self, version: Version, task: _Task) -> None:
        self._resume(self._queues[bool(version.steps)], task)

    def _resume(self, queue: _Queue, task: _Task) -> None:
        if (priority := next(task, _HORIZON)) < _HORIZON:
            heappush(queue, (priority, next(self._order), task))

    def _edit(self, version: Version) -> _Task:
        """Start on each family of edits when its turn comes, at each statement that may matter."""
        yield version.priority + bool(version.steps)
        version.focus = self._probes.focus({k: v for k, v in version.ran.items() if v.badness})
        focus = version.ran[version.focus]
        places = [
            (region, at, site, version.priority + _innocence(version, region, site))
            for region, code in enumerate(self._parsed(version))
            for at, site in enumerate(code.sites)
            if _is_near(region, site, focus)
        ]
        for number, family in enumerate(FAMILIES):
            yield version.priority + family.least_cost + 0.5 * bool(version.steps)
            for region, at, site, start in places:
                if not family.is_local or _has_run(region, _own_lines(site), focus):
                    place = EditNumber(region, at, number, 0)
                    self._start(version, self._try_each(version, place, start))

    def _try_each(self, version: Version, place: EditNumber, start: float) -> _Task:
        """The edits of one family at one statement."""
        family, region, focus = FAMILIES[place.family], place.region, version.ran[version.focus]
        yield start + family.least_cost
        code = self._snippets[text := version.texts[region]]
        site = code.sites[place.site]
        is_raising = bool(focus.error and focus.last and focus.last[1] in site.head)
        # One edit alone may be longer, as when it moves a block.
        has_room = not version.steps or (family.is_local and self._changed(version.texts) < 2)
        shift, menu = self._ranking.menu(code, site, family, Symptoms.of(focus, version.idle))
        for cost, number, edit, line in menu:
            if line in self._ill_typed and not is_raising:
                continue
            yield start + cost
            self._trials.work += _PER_TRY
            first, end = edit.span[0] + shift, edit.span[1] + shift
            new = text[:first] + edit.text + text[end:]
            texts = (*version.texts[:region], new, *version.texts[region + 1 :])
            if texts in self._seen:
                continue
            self._seen.add(texts)
            if not has_room and self._changed(texts) > _MOST_LINES:
                if family.is_local and line:
                    return  # The family's other edits change the same line.
                continue
            step = _Step(EditNumber(*place[:3], number), text[first:end], edit.text, cost)
            if child := self._edited(version, texts, step):
                self._try(child, version, (region, text.count("\n", 0, first) + 1), line)

    def _edited(self, version: Version, texts: tuple[str, ...], step: _Step) -> Version | None:
        """The new version is installed."""
        at, codes = step.number.region, list(version.codes)
        try:
            codes[at] = self._trials.compile(at, texts[at])
            self._trials.install(codes)
        except Exception:
            return None
        return Version(texts, codes, (*version.steps, step))

    def _try(self, version: Version, parent: Version, edited: Line, line: str) -> None:
        ran = version.ran[parent.focus] = self._probes.run(parent.focus)
        raises_here = bool(ran.error) and ran.last == edited
        if raises_here and line and isinstance(ran.error, TypeError | AttributeError):
            self._ill_typed.add(line)
        if not ran.badness:
            self._consider(version, parent)
        elif len(version.steps) == MOST_EDITS or _guards_wrongly(version, parent):
            return
        elif delay := _delay(parent.ran[parent.focus], ran, raises_here):
            priority = parent.priority + version.steps[-1].cost + delay
            self._start(version, self._consider_later(version, parent, priority))

    def _consider_later(self, version: Version, parent: Version, priority: float) -> _Task:
        yield priority
        self._trials.install(version.codes)
        self._consider(version, parent)

    def _consider(self, version: Version, parent: Version) -> None:
        """It is a repair, or else it waits to be edited further."""
        if self._is_repair(version):
            repair = self._without_needless(version)
            is_detour = repair.unused and any(
                not one.old and "if " in one.new for one in repair.steps
            )
            if self._detour:
                self._found = repair if repair.unused < self._detour.unused else self._found
            elif is_detour and not self._found:
                self._detour, self._budget = repair, min(self._budget, self._work + _AFTER_DETOUR)
            elif not is_detour:
                self._found = repair
            return
        has_room = len(version.steps) < MOST_EDITS and self._changed(version.texts) <= _MOST_LINES
        if version.badness and has_room and not (self._found or _guards_wrongly(version, parent)):
            self._start(version, self._go_on(version, parent))

    def _go_on(self, version: Version, parent: Version) -> _Task:
        """It follows its parent soon if it is much nearer to right, or uses more of the code."""
        # The probes after an endless one were not run, and are taken to go as before.
        lines, ran = version.lines, parent.ran | version.ran
        version.ran = {at: ran[at] for at in self._probes.cases if at in ran}
        behaviour = tuple(one.badness and one.gist for one in version.ran.values())
        self._behaviours[behaviour] += 1
        start = parent.priority + 1.5 * log(self._behaviours[behaviour])
        left = sum(_badness_left(old, ran[at]) for at, old in parent.ran.items())
        gain = 1 - min(left / parent.badness, 1.25)
        wait = 1 + 0.6 * version.steps[-1].cost - 4.5 * gain
        # Parsing is dear, so until it is done the version is taken to use all of the code.
        yield start + wait - _USE_WEIGHT * (1 - parent.use) + 1
        self._weigh(version, lines)
        wait -= _USE_WEIGHT * (version.use - parent.use)
        # None overtakes its parent, but the more promising of two still comes first.
        version.priority = start + log(1 + exp(wait))
        yield from self._edit(version)

    def _weigh(self, version: Version, lines: set[Line]) -> None:
        # An error hides the lines after it, which is not the same as going around them.
        is_cut_short = any(one.error for one in version.ran.values())
        uses = [
            use_of(old, new, range(len(new.lines)) if is_cut_short else _within(at, lines))
            for at, old, new in self._pairs(version)
        ]
        version.use = sum(one.share for one in uses) / len(uses)
        version.unused = sum(one.unused for one in uses)
        version.idle = frozenset(name for one in uses for name in one.idle)

    def _is_repair(self, version: Version) -> bool:
        """The version must be installed. The cheaper tests come first."""
        probes = self._probes
        for at in probes.cases:
            if at not in version.ran:
                version.ran[at] = probes.run(at) if version.badness else probes.run_patiently(at)
            ran = version.ran[at]
            if ran.badness and (ran.is_endless or self._found or len(version.steps) == MOST_EDITS):
                break
        if version.badness:
            return False
        edited = [(at, old, new) for at, old, new in self._pairs(version) if old is not new]
        if not all(keeps_most(old, new, range(len(new.lines))) for _, old, new in edited):
            return False
        if not self._trials.obeys_the_rules(version.texts, probes.cases):
            return False
        self._trials.install(version.codes)
        if (lines := probes.prove(version.ran)) is None:
            return False
        # New code in place of a call to the student's helper only hides a fault in that helper.
        is_new = any(not (one.new in one.old or one.new.isidentifier()) for one in version.steps)
        if is_new and {at for at, _ in self._root.lines} - {at for at, _ in lines}:
            return False
        self._weigh(version, lines)
        for at, old, new in edited:
            own = _within(at, lines)
            is_richer = is_new or any(
                one.new.isidentifier() and one.new not in old.text for one in version.steps
            )
            if not keeps_most(old, new, own) or (
                is_richer and is_bypass(self._trials, probes, version.codes, at, (old, new), own)
            ):
                return False
        return True

    def _without_needless(self, repair: Version) -> Version:
        """An edit that the others can do without would blame a right line."""
        for dropped in range(len(repair.steps) if len(repair.steps) > 1 else 0):
            version: Version | None = self._root
            for step in (*repair.steps[:dropped], *repair.steps[dropped + 1 :]):
                version = version and self._again(version, step)
            if version and self._is_repair(version):
                return self._without_needless(version)
        return repair

    def _again(self, version: Version, step: _Step) -> Version | None:
        """The same edit in another version, at the nearest statement that has it."""
        region, place, family, _ = step.number
        code, texts = self._parsed(version)[region], list(version.texts)
        for at in sorted(range(len(code.sites)), key=lambda at: abs(at - place)):
            edits = FAMILIES[family].edits(code, code.sites[at], self._known)
            for number, edit in enumerate(edits):
                if edit.text == step.new and code.text[slice(*edit.span)] == step.old:
                    texts[region] = edit.applied(code.text)
                    step = step._replace(number=EditNumber(region, at, family, number))
                    return self._edited(version, tuple(texts), step)
        return None

    def _changed(self, texts: Sequence[str]) -> int:
        return sum(map(changed_lines, self._root.texts, texts))

    def _parsed(self, version: Version) -> list[Snippet]:
        for text in set(version.texts) - self._snippets.keys():
            self._trials.work += _PER_PARSED * len(text)
            self._snippets[text] = Snippet(text)
        return [self._snippets[text] for text in version.texts]

    def _pairs(self, version: Version) -> Iterator[tuple[int, Snippet, Snippet]]:
        """Each region's position, with its code before and after the edits."""
        return zip(count(), self._parsed(self._root), self._parsed(version))


def _delay(old: Ran, new: Ran, raises_at_edit: bool) -> float:
    """It is 0 if the edit is not worth looking into."""
    is_further = len(new.lines) > len(old.lines)
    if new.is_endless:
        return _IF_OTHER_ANSWER * bool(is_further and old.error and not old.is_endless)
    if new.gist == old.gist:
        return _IF_OTHER_PATH * (new.steps != old.steps)
    if not new.error:
        return _IF_BETTER if new.badness < old.badness else _IF_OTHER_ANSWER
    if old.error and (old.is_endless or new.steps >= old.steps):
        is_better = not raises_at_edit and (is_further or new.badness < old.badness)
        return _IF_BETTER if is_better or isinstance(old.error, NameError) else _IF_OTHER_ANSWER
    return 0 if raises_at_edit else _IF_NEW_ERROR


def _guards_wrongly(version: Version, parent: Version) -> bool:
    """A new case that cuts a run short must get it right, since no later edit will reach it."""
    step = version.steps[-1]
    if step.old or not (step.new.lstrip().startswith("if ") and "return" in step.new):
        return False
    pairs = ((old, version.ran[at]) for at, old in parent.ran.items() if at in version.ran)
    return any(
        new.badness and not new.error and new.steps <= max(old.steps, 2) for old, new in pairs
    )


def _badness_left(old: Ran, new: Ran) -> float:
    """Getting past an error is progress, even to another error. Going around it is none."""
    if not (old.error and new.badness) or new.is_endless:
        return new.badness
    if len(new.lines) < len(old.lines):
        return max(old.badness, new.badness)
    if new.error and not old.is_endless and _is_past(old, new):
        return min(new.badness, 0.6 * old.badness)
    return new.badness


def _is_past(old: Ran, new: Ran) -> bool:
    """Both raised. The new run reached more lines, or else an unknown name is known now."""
    is_named = isinstance(old.error, NameError) and isinstance(new.error, NameError)
    return len(new.lines) > len(old.lines) or (is_named and str(old.error) != str(new.error))


def _innocence(version: Version, region: int, site: Site) -> float:
    """A statement is suspect if it raised, or if failing cases run it and passing ones do not."""
    lines, focus = {(region, line) for line in site.head}, version.ran[version.focus]
    passing = [lines.isdisjoint(one.lines) for one in version.ran.values() if not one.badness]
    failing = [lines.isdisjoint(one.lines) for one in version.ran.values() if one.badness]
    innocence = 0.6 * any(failing) - 0.4 * bool(passing and all(passing))
    # A wrong constant can be made up for where it is read, but it is the likelier fault.
    innocence -= 0.8 * (site.parent is None and len(site.block) == 1 and not site.scope.name)
    if focus.error and not focus.is_endless:
        innocence += -0.6 if focus.last in lines else 1.2 * bool(version.steps)
    return innocence


def _is_near(region: int, site: Site, focus: Ran) -> bool:
    """Whether the case ran the statement, or one that the statement could change places with."""
    beside = site.block[site.at - 1] if site.at else (site.parent or site).node
    return _has_run(region, (*_own_lines(site), beside.lineno), focus)


def _own_lines(site: Site) -> range:
    """A definition has a part in the case if any line within it does."""
    return range(site.node.lineno, site.end) if isinstance(site.node, DEFINITIONS) else site.head


def _has_run(region: int, lines: Iterable[int], focus: Ran) -> bool:
    return any((region, line) in focus.lines for line in lines)


def _within(region: int, lines: set[Line]) -> set[int]:
    return {line for one, line in lines if one == region}
