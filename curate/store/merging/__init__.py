"""Copying the rows, history and rounds of another workspace into this one."""
