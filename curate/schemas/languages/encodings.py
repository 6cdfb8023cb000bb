"""Ways of typing that tell one source from another."""

from curate.schemas.languages import LanguageTable


class Encodings(LanguageTable):
    key = "encodings"

    two_part_vowels: tuple[tuple[str, str], ...] = ()
    """A vowel that some keyboards type as two characters: the possible first ones, and the second ones."""
