"""Evidence of copying, for the instructor to weigh. It never changes a score."""

from grader.similarity.pair import Pair
from grader.similarity.search import find_pairs

__all__ = ["Pair", "find_pairs"]
