"""A whole class, from its download to the files in the results folder."""
