"""Linux: each student's process is forked from a warm one, and then confines itself."""
