"""A wrong helper costs its points once: what builds on it is tried again with a right one."""

from bisect import insort
from collections.abc import Iterator
from dataclasses import replace
from functools import reduce

from grader.core.checks.value import ValueCheck
from grader.core.judging.attempts import Attempt, Attempts, attempt
from grader.core.judging.marking import Marking
from grader.core.model.grade import Doubt
from grader.core.model.job import OTHER_HABITS, Habit, Job
from grader.core.model.observation import Fault
from grader.core.model.outcome import Outcome
from grader.core.model.program import short_name
from grader.core.runner.runner import Runner
from grader.scoring.endless import ImpatientRunner, foundations

_VALUED = {Outcome.PASSED, Outcome.WRONG}
_EAGER_TRIES = 3


def follow_through(runner: ImpatientRunner, first: Attempts) -> Attempts:
    """The best attempt at each check. Its job names the helpers that it was given."""
    own, best = dict(first), dict(first)
    given: dict[str, set[str]] = {name: set() for name in own}
    helped: dict[str, list[Attempt]] = {name: [] for name in own}
    candidates = {name: _failed_helpers(one, own) for name, one in own.items()}
    # These jobs would wait for an endless helper, so they are run only if all else fails.
    modes = {one.job.mode for one in own.values()}
    put_off = {name: [own[name].job] for mode in modes for name in runner.take_put_off(mode)}
    endless = {name for name in own.keys() - put_off if _times_out(own[name])}
    while True:
        # A helper that passes once its own helpers are right needs no replacing. So the
        # earliest faults go first, which mostly takes one round.
        failing = {name for name, one in best.items() if not one.marking.passed}
        wanted = {
            name: helpers & failing for name, helpers in candidates.items() if name in failing
        }
        settled = {name for name, helpers in wanted.items() if helpers <= given[name]}
        jobs = {
            name: put_off[name].pop() for name in wanted if name in settled and put_off.get(name)
        }
        has_moved = bool(jobs)
        for name, helpers in () if jobs else wanted.items():
            # Behind many faults, a check waits for them all, or each would cost it a further try.
            if len(helped[name]) >= _EAGER_TRIES and not helpers <= settled:
                continue
            if more := (helpers & settled) - given[name]:
                has_moved = True
                given[name] |= more
                job = _with_helpers(own[name].job, given[name], own)
                if name in put_off and endless & (helpers - given[name]):
                    put_off[name].append(job)
                else:
                    jobs[name] = job
        if not has_moved:
            return best
        made = attempt(runner, {own[name].prepared: job for name, job in jobs.items()})
        for name, one in _with_any_habit(runner, made, own).items():
            if one.job.delegated:
                insort(helped[name], one, key=lambda one: len(one.job.delegated))
            else:
                own[name] = one
            best[name] = reduce(_better, helped[name], own[name])
            if helped[name] and _hits_a_limit(helped[name][-1]) and not _hits_a_limit(own[name]):
                best[name] = replace(best[name], is_too_much_for_helpers=True)
        if not all(job.delegated for job in jobs.values()):
            candidates = {name: _failed_helpers(one, own) for name, one in own.items()}


def of_helpers(attempts: Attempts) -> Iterator[Doubt]:
    """Each call of a right helper goes to another process, which is slow for large data."""
    lost = {
        name: one.prepared.check.points - one.marking.points
        for name, one in attempts.items()
        if one.is_too_much_for_helpers and not one.marking.passed
    }
    if lost:
        yield Doubt(
            f"The code for {', '.join(lost)} may deserve follow-through credit, but with correct "
            "helpers it ran out of time or memory, or needed gradients, which those cannot give.",
            round(sum(lost.values()), 4),
        )


def _hits_a_limit(one: Attempt) -> bool:
    faults = (one.definition.rejected, *(own.observed.fault for own in one.marking.verdicts))
    return one.prepared.name in one.report.slow_on_variants or any(
        fault.is_slowness or fault.outcome is Outcome.MEMORY or "CannotCross" in fault.exception
        for fault in filter(None, faults)
    )


def _with_helpers(job: Job, helpers: set[str], own: Attempts) -> Job:
    delegated = tuple(sorted(helpers))
    safe = tuple(one for one in delegated if _is_safe_to_call(own[one].marking))
    return job._replace(delegated=delegated, imitated=safe)


def _times_out(one: Attempt) -> bool:
    return Outcome.TIMEOUT in _outcomes(one.marking)


def _with_any_habit(runner: Runner, attempts: Attempts, own: Attempts) -> Attempts:
    """A helper without an answer does not show what its callers expect, so each habit is tried."""
    best = dict(attempts)
    # The helper's type, or its change to an argument, may be its very fault.
    plain = {
        one.prepared: one.job._replace(imitated=())
        for one in attempts.values()
        if one.job.imitated and not one.marking.passed and not _misfits_its_helper(one)
    }
    for name, one in attempt(runner, plain).items():
        best[name] = max(best[name], one, key=lambda one: one.marking.points)
    unsure = [
        name
        for name, one in attempts.items()
        if any(_outcomes(own[helper].marking) - _VALUED for helper in one.job.delegated)
    ]
    for habit in OTHER_HABITS:
        # Only an update that never comes can keep a loop from ending.
        jobs = {
            one.prepared: one.job._replace(habit=habit)
            for one in map(best.__getitem__, unsure)
            if not one.marking.passed and (habit == Habit(in_place=True) or not _times_out(one))
        }
        for name, one in attempt(runner, jobs).items():
            best[name] = max(best[name], one, key=lambda one: one.marking.points)
    return best


def _misfits_its_helper(one: Attempt) -> bool:
    """Whether it fails on a harmless type, as it would if the helper's values were right."""
    checks = (one.prepared.check, *foundations(one.prepared.check))
    errors = {name for own in one.marking.verdicts if own.fault for name in own.fault.exception}
    is_exact = any(isinstance(check, ValueCheck) and check.exact for check in checks)
    return bool(errors & {"TypeError", "AttributeError"}) and not is_exact


def _better(old: Attempt, new: Attempt) -> Attempt:
    if new.marking.points > old.marking.points:
        return new
    # A stand-in of another type than the helper's may itself look like a mistake.
    is_faithful = new.job.imitated == new.job.delegated
    is_faithful &= _hits_a_limit(old) or not _hits_a_limit(new)
    if is_faithful and new.marking.points == old.marking.points:
        return replace(old, with_helpers=new)
    return old


def _failed_helpers(one: Attempt, own: Attempts) -> set[str]:
    if one.marking.passed:
        return set()
    allowed = {check.name for check in foundations(one.prepared.check) if check.can_be_stood_in_for}
    in_steps = [name for name in allowed if short_name(name) in one.prepared.names]
    return {
        name
        for name in allowed.intersection([*one.uses, *in_steps])
        if not own[name].marking.passed
        and _was_attempted(own[name])
        and one.prepared.name not in own[name].definition.uses
    }


def _was_attempted(helper: Attempt) -> bool:
    gives_up = all(_gives_up(verdict.fault) for verdict in helper.marking.verdicts)
    return not (gives_up or helper.definition.is_placeholder)


def _gives_up(fault: Fault | None) -> bool:
    return fault is not None and fault.outcome in (Outcome.MISSING, Outcome.UNTOUCHED)


def _is_safe_to_call(helper: Marking) -> bool:
    """Whether the helper returns something, and never hangs or crashes."""
    outcomes = _outcomes(helper)
    return bool(outcomes & _VALUED) and outcomes <= {*_VALUED, Outcome.EXCEPTION}


def _outcomes(marking: Marking) -> set[Outcome]:
    return {verdict.outcome for verdict in marking.verdicts}
