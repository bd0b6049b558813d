"""How each platform names the entries of its download.

A platform is a function from the entries at the top of a download to the hand-ins among them. It
passes over entries that are not of its making. To add one, write its module and list it here.
"""

from collections.abc import Callable, Iterable, Sequence

from grader.intake.entries import Entry
from grader.intake.handin import Handin
from grader.intake.platforms import blackboard, brightspace, canvas, chaoxing, gradescope, moodle

# The more distinctive names come first, and win a tie.
PLATFORMS: dict[str, Callable[[Sequence[Entry]], Iterable[Handin]]] = {
    "Gradescope": gradescope.handins,
    "Moodle": moodle.handins,
    "Blackboard": blackboard.handins,
    "Brightspace": brightspace.handins,
    "Canvas": canvas.handins,
    "Chaoxing": chaoxing.handins,
}

INDEX_FILES = (gradescope.METADATA, brightspace.INDEX)
"""What platforms add to a download that is nobody's work."""
