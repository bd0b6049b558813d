"""Gradescope: building the autograder zip, and what runs in its container."""
