"""Which cases an edit is tried on, and how many steps each of them may take."""

from collections.abc import Sequence

from grader.explaining.repair.inside.trials import Line, Ran, Trials

_PROBES = 4
"""So many fail, and so many pass."""
_SURVEYED, _SURVEY_WORK = 24, 15_000
_FEWEST_PROVING, _PROOF_WORK = 60, 150_000
_SHORT = 100
"""Runs of up to so many steps cost about the same."""
_FIRST_STEPS, _FEWEST_STEPS, _MOST_STEPS = 3000, 150, 300_000
_MOST_SPARED = 3


class Probes:
    """A few small cases stand for all. Each method runs the code that is installed."""

    def __init__(self, trials: Trials, sizes: Sequence[int]) -> None:
        self.cases: list[int] = []
        self._trials, self._sizes = trials, sizes
        self._usual_steps: dict[int, int] = {}
        self._long_waits = 2
        self._weighed: set[int] = set()
        self._spared: set[int] = set()
        """These take even the reference too many steps. The grader's own run judges them."""

    def choose(self) -> dict[int, Ran]:
        """Take cases that the student's code fails in different ways, and some that it passes."""
        ran = self._survey()
        failing = [at for at, one in ran.items() if one.badness]
        # Once it is repaired, code that stopped early or never takes about as long as it should.
        for at in failing:
            needed = self._trials.steps_needed(at, 10 * _SHORT)
            self._usual_steps[at] = max(self._usual_steps[at], needed)
        for cases in failing, [at for at in ran if at not in failing]:
            cases.sort(key=lambda at: (ran[at].is_endless, self._length(at), self._sizes[at]))
            short = [at for at in cases if self._length(at) <= 3 * self._length(cases[0])]
            paths = {frozenset(ran[at].lines): at for at in reversed(short)}
            varied = [*(at for at in short if at in paths.values()), *short[::-3], *short]
            self.cases += list(dict.fromkeys(varied))[:_PROBES]
        return {at: ran[at] for at in self.cases}

    def focus(self, failing: dict[int, Ran]) -> int:
        """It is the fullest of the short runs, since many edits pass an edge case by luck."""

        def merit(at: int) -> tuple[int, int, int]:
            ran = failing[at]
            return -max(ran.steps, self._length(at)), len(ran.lines), self._sizes[at]

        return max(failing, key=merit)

    def run(self, case: int, factor: int = 1) -> Ran:
        limit = _FEWEST_STEPS + 4 * self._usual_steps.get(case, 0) + self._sizes[case]
        return self._trials.run(case, factor * limit)

    def run_patiently(self, case: int) -> Ran:
        """Code that has been right so far may simply need many steps."""
        ran = self.run(case, 10)
        if ran.is_endless and self._is_spared(case):
            return ran._replace(badness=0, error=None)
        if ran.is_endless and self._long_waits:
            ran = self._trials.run(case, _MOST_STEPS)
            self._long_waits -= ran.is_endless
        if not ran.badness:
            self._usual_steps[case] = max(ran.steps, self._usual_steps.get(case, 0))
        return ran

    def prove(self, known: dict[int, Ran]) -> set[Line] | None:
        """Run every other case, or many if they are slow, and give the lines that ran.

        If one fails, it joins the probes and `known`, and the result is None.
        """
        lines = {line for one in known.values() for line in one.lines}
        limit = self._trials.work + _PROOF_WORK
        for at in (at for at in range(len(self._sizes)) if at not in known):
            if at >= _FEWEST_PROVING and self._trials.work > limit:
                break
            if (ran := self.run_patiently(at)).badness:
                self.cases.append(at)
                known[at] = ran
                return None
            lines.update(ran.lines)
        return lines

    def _is_spared(self, case: int) -> bool:
        if case not in self._weighed and len(self._spared) < _MOST_SPARED:
            self._weighed.add(case)
            if self._trials.steps_needed(case, _MOST_STEPS // 3) > _MOST_STEPS // 3:
                self._spared.add(case)
        return case in self._spared

    def _length(self, case: int) -> int:
        return max(self._usual_steps.get(case, 0), _SHORT)

    def _survey(self) -> dict[int, Ran]:
        ran: dict[int, Ran] = {}
        limit = self._trials.work + _SURVEY_WORK
        for at in range(len(self._sizes)):
            ran[at] = one = self._trials.run(at, _FIRST_STEPS)
            self._usual_steps[at] = 0 if one.is_endless else one.steps
            is_enough = at >= _SURVEYED or (at > 2 * _PROBES and self._trials.work > limit)
            if is_enough and any(one.badness for one in ran.values()):
                break
            if one.is_endless and sum(one.is_endless for one in ran.values()) > _PROBES:
                break
        # A case that merely takes many steps is right, once it is given them.
        for at in [at for at, one in ran.items() if one.is_endless][:1]:
            if not (again := self._trials.run(at, 10 * _FIRST_STEPS)).is_endless:
                ran = {at: one for at, one in ran.items() if not one.is_endless} | {at: again}
                self._usual_steps[at] = again.steps
        return ran
