"""Testing an assignment itself."""
