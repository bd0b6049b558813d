"""Evidence of copying, for the instructor to weigh. It never changes a score."""
