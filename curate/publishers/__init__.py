"""Which outlets are one publisher, and what each of them repeats. Rounds and splits both take that out."""
