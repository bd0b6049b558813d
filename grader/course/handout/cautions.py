"""What may be a slip of the author's, and may as well be meant."""

from grader.course.assignment import Assignment
from grader.course.packages import installed


def cautions(assignment: Assignment) -> list[str]:
    imported = assignment.unnamed_imports
    lacking = sorted({*imported} - {*installed(imported)})
    return [
        f"The handout imports {', '.join(lacking)}, which requirements.txt lacks. Install each "
        "here, and it is added."
    ] * bool(lacking)
