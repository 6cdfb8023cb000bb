"""Ranked search of the rows, and of earlier fact-checks."""
