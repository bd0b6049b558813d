"""Checks that need no process: a variable in the running kernel, and a written answer."""

import pickle
from collections.abc import Collection, Iterator
from types import ModuleType

from grader.core.judging.marking import mark
from grader.core.judging.prepared import PreparedCheck
from grader.core.judging.wording import Failure, failed_example
from grader.core.loading.readings import value_of
from grader.core.loading.workspace import Taken, Workspace
from grader.core.model.observation import Definition, Fault, Observation
from grader.core.model.program import Program
from grader.core.model.questions import AnswerState, QuestionMap
from grader.core.reading.answers import STATES, all_written_answers
from grader.core.runner.inside.observing import unsendable
from grader.core.runner.replies import Observations
from grader.core.selfcheck.findings import Finding, variable_summary
from grader.core.values.codec import Unsendable

_ADVICE = "Write it at the place below its question, and save the file."
_RULES = "This question has rules on how it is answered. check(saved=True) looks at those."


def variable_now(prepared: PreparedCheck, expression: str, module: ModuleType) -> Finding:
    """Nothing is run again, so the check takes no time and leaves the kernel as it is."""
    workspace, request = Workspace(module, {}), pickle.loads(prepared.examples.task.request)
    workspace.values[prepared.name] = Taken(value_of(expression, workspace))
    run = request.action.bind(workspace)
    try:
        seen = [Observation(fault=run)] if isinstance(run, Fault) else map(run, request.cases)
        observations = Observations.of(seen)
    except Exception as error:
        fault = (
            unsendable(expression, error)
            if isinstance(error, Unsendable)
            else workspace.explain(error, prepared.check.limits)
        )
        observations = Observations.of([Observation(fault=fault)])
    marking = mark(prepared, (observations,))
    examples = [
        failed_example(marking, at, Definition(), "") if verdict.fault else None
        for at, verdict in enumerate(marking.examples)
    ]
    remarks = [_RULES] * prepared.check.is_watched
    return Finding(prepared.name, examples, remarks, variable_summary(marking))


def written(program: Program, questions: QuestionMap, names: Collection[str]) -> Iterator[Finding]:
    for answer in all_written_answers(program, questions) if names else ():
        if answer.name not in names:
            continue
        if answer.state is AnswerState.ANSWERED:
            yield Finding(answer.name, [None], [], "is written, and a person will mark it")
        else:
            failure = Failure(f"{STATES[answer.state]} {_ADVICE}", "", None, None)
            source = program.source_of(answer.name.rpartition(".")[0])
            place = f" in {source.name}" if source and source.cells else ""
            yield Finding(answer.name, [failure], [], f"has no answer{place}")
