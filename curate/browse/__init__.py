"""`curate browse`: a local page for reading and correcting rows."""
