"""How an outlet's name stands in a sentence."""

from curate.schemas.languages import LanguageTable, Pattern, Word


class Outlets(LanguageTable):
    key = "outlets"

    case_endings: tuple[Word, ...] = ()
    """Endings that are written together with a name, and go with it."""
    self_references: tuple[Pattern, ...] = ()
    """How an outlet speaks of itself. NAME stands for its name, as in `told NAME`."""
    ordinary_names: tuple[Word, ...] = ()
    """Outlets' names of one word that are also everyday words."""


class Headlines(LanguageTable):
    key = "headlines"

    asides: tuple[Word, ...] = ()
    """Words that are added to a claim or a headline without changing it, such as `video` or `for`."""
