"""Grading on the workers of a Dask cluster.

client ► scheduler ► worker ► deputy (a process with an engine) ► sandbox
"""

from grader.cluster.opening import open_cluster

__all__ = ["open_cluster"]
