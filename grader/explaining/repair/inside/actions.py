"""The two actions: searching, which runs the student's code, and editing, which never does."""

import pickle
from collections.abc import Callable
from functools import partial
from itertools import islice
from typing import NamedTuple

import grader
from grader.core.loading.alarm import cpu_alarm
from grader.core.loading.literal import Unstarted
from grader.core.loading.workspace import Workspace
from grader.core.model.observation import Observation
from grader.core.runner.protocol import Arguments
from grader.explaining.repair.edit import TextEdit, Vocabulary
from grader.explaining.repair.families import FAMILIES, EditNumber
from grader.explaining.repair.inside.problem import SearchProblem
from grader.explaining.repair.inside.search import Search
from grader.explaining.repair.inside.trials import Trials
from grader.explaining.repair.kinds import EditKind
from grader.explaining.repair.pieces import Pieces
from grader.explaining.repair.snippet import Scope, Snippet, tokens

_OPENING_CASES, _OPENING_STEPS = 5, 1000

# exercises.py imports these, and a confined process cannot read our files.
_CORE = [name for home, names in grader._HOMES.items() if home[:5] == "core." for name in names]
for _name in _CORE:
    getattr(grader, _name)


class FindEdits(NamedTuple):
    """It answers with the regions and the choices of a repair, which are all whole numbers.

    There are no choices if no case fails. The answer is None if it found no repair.
    """

    problem: bytes
    files: tuple[str, ...]
    """The names of the program's sources. That of one which may not be edited is empty."""
    functions: tuple[str, ...]
    closed: tuple[str, ...]
    """These have checks of their own."""
    helpers: tuple[str, ...]
    """The reference's stand in for these."""
    budget: float
    seconds: float

    def bind(self, workspace: Workspace) -> Callable[[Arguments], Observation]:
        return partial(self._search, workspace)

    def _search(self, workspace: Workspace, _: Arguments) -> Observation:
        grader.__all__ = _CORE
        # This sets the check's own limit aside. The grader's watchdog enforces the longer one.
        with cpu_alarm(2 * self.seconds):
            problem: SearchProblem = pickle.loads(self.problem)
            trials = Trials(workspace, problem)
            trials.use_right(self.helpers)
            opening = 0 if isinstance(workspace, Unstarted) else len(problem.cases)
            has_failed = False
            for at in range(opening):
                ran = trials.run(at, _OPENING_STEPS)
                has_failed |= bool(ran.badness)
                if ran.is_endless or (has_failed and at >= _OPENING_CASES):
                    break
            trials.open_regions(self.files, self.closed)
            known = Vocabulary(problem.pieces, self.functions, trials.texts)
            sizes = [len(arguments) for arguments, *_ in problem.cases]
            choices = Search(trials, known, sizes).run(self.budget)
        if choices is None:
            return Observation()
        return Observation([list(map(list, trials.regions)), list(map(list, choices))])


class MakeEdits(NamedTuple):
    """It answers with each edit: its span, text and marks, its kind, its function's span, and
    what it does in words that do not depend on the names of variables."""

    texts: tuple[str, ...]
    choices: tuple[EditNumber, ...]
    pieces: Pieces
    functions: tuple[str, ...]

    def bind(self, workspace: Workspace) -> Callable[[Arguments], Observation]:
        return self._edit

    def _edit(self, _: Arguments) -> Observation:
        texts, made = list(self.texts), []
        known = Vocabulary(self.pieces, self.functions, self.texts)
        for choice in self.choices:
            code = Snippet(texts[choice.region])
            site = code.sites[choice.site]
            edits = FAMILIES[choice.family].edits(code, site, known)
            edit = next(islice(edits, choice.edit, None))
            texts[choice.region] = edit.applied(code.text)
            around, function = (0, len(code.text)), site.function
            if function:
                around = code.offset(function.node.lineno), code.offset(function.end)
            marks, gist = [edit.mark, *edit.further_marks], _gist(code, edit, site.scope)
            made.append([edit.span, edit.text, marks, edit.kind.name, around, gist])
        return Observation(made)


def _gist(code: Snippet, edit: TextEdit, scope: Scope) -> str:
    old, new = (tokens(text) for text in (code.text[slice(*edit.span)], edit.text))
    kind = edit.kind.name.lower().replace("_", " ")
    if "\n" in edit.text and old:
        return kind
    if edit.kind is EditKind.NAME and new[0] in scope.variables:
        return "another variable"
    before, after = (
        " ".join("_" if one in scope.variables else one for one in side) for side in (old, new)
    )
    return f"{kind}: {before} → {after}".replace(":  →", ":").removesuffix(" → ")
