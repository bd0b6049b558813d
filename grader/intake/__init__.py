"""From the files that a class handed in to who, when, and which source.

    disk, archive ► layout (platforms) ► matching (directory) ► a row for each student
    and, when a row's turn comes:  unpack ► code ► choice ► companions ► its work

Nothing here writes a file, or parses or runs a student's code.
"""

from grader.intake.download import Download, collect
from grader.intake.wanted import Wanted
from grader.intake.work import read_work

__all__ = ["Download", "Wanted", "collect", "read_work"]
