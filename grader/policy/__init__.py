"""The instructor's rules, read from plain files and applied afresh to each raw score."""

from grader.policy.policy import Policy

__all__ = ["Policy"]
