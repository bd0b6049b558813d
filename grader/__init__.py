"""Neurograde's public API. Names load on first use, which keeps `grader --help` quick."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from grader.authoring.exercise import Case as Case
    from grader.authoring.exercise import Exercise as Exercise
    from grader.authoring.exercise import Figure as Figure
    from grader.authoring.exercise import Trial as Trial
    from grader.authoring.figures import curves as curves
    from grader.authoring.figures import images as images
    from grader.authoring.figures import scatter as scatter
    from grader.batch.batch import grade_class as grade_class
    from grader.course.course import Course as Course
    from grader.course.scaffold import init_course as init_course
    from grader.course.scaffold import new_assignment as new_assignment
    from grader.errors import GraderError as GraderError
    from grader.errors import Refusal as Refusal
    from grader.gradebook.export import export_scores as export_scores
    from grader.gradebook.join import write_gradebook as write_gradebook
    from grader.gradescope.build import build_autograder as build_autograder
    from grader.handout.release import release_handout as release_handout
    from grader.handout.release import write_starters as write_starters
    from grader.model.limits import Limits as Limits
    from grader.model.outcome import Outcome as Outcome
    from grader.values.compare import Tolerance as Tolerance
    from grader.values.forms import Array as Array
    from grader.values.forms import Wrong as Wrong
    from grader.values.forms import array as array
    from grader.values.forms import parts as parts
    from grader.verify.verify import verify_assignment as verify_assignment

_HOMES = {
    "authoring.exercise": ["Case", "Exercise", "Figure", "Trial"],
    "authoring.figures": ["curves", "images", "scatter"],
    "batch.batch": ["grade_class"],
    "course.course": ["Course"],
    "course.scaffold": ["init_course", "new_assignment"],
    "errors": ["GraderError", "Refusal"],
    "gradebook.export": ["export_scores"],
    "gradebook.join": ["write_gradebook"],
    "gradescope.build": ["build_autograder"],
    "handout.release": ["release_handout", "write_starters"],
    "model.limits": ["Limits"],
    "model.outcome": ["Outcome"],
    "values.compare": ["Tolerance"],
    "values.forms": ["Array", "Wrong", "array", "parts"],
    "verify.verify": ["verify_assignment"],
}


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"grader.{module}"), name)
    raise AttributeError(f"module 'grader' has no attribute '{name}'")
