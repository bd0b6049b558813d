"""A course on disk, and what is worked out from it once for a whole class."""
