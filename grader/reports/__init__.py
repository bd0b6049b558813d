"""Results as files that people read. Nothing here changes a score."""
