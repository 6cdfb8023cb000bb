"""The commands that draw items for annotators, with the steps of curation that come first."""
