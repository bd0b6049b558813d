"""Every way in which an exercise or a submission can end."""

from enum import StrEnum


class Outcome(StrEnum):
    PASSED = "passed"
    WRONG = "wrong"
    MISSING = "missing"
    UNTOUCHED = "untouched"
    SYNTAX_ERROR = "syntax_error"
    SIGNATURE = "signature"
    EXCEPTION = "exception"
    BANNED = "banned"
    TIMEOUT = "timeout"
    MEMORY = "memory"
    OVER_LIMIT = "over_limit"
    CRASH = "crash"


CUT_SHORT = (Outcome.TIMEOUT, Outcome.MEMORY, Outcome.OVER_LIMIT, Outcome.CRASH)
"""A case with one of these hit a limit or ended its process."""


class Status(StrEnum):
    GRADED = "graded"
    MISSING = "missing"
    UNREADABLE = "unreadable"
    AMBIGUOUS = "ambiguous"
    GRADER_ERROR = "grader_error"
