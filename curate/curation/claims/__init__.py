"""Wording the claims of debunks that are already in the workspace."""
