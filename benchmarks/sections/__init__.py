"""One module for each section. Its `measure` yields the tables."""
