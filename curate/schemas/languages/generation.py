"""What `augment`, `translate` and `summarize` need to know of a language."""

from curate.schemas.languages import LanguageTable, Pattern, Word


class Names(LanguageTable):
    """What a rewording must keep. In a script with capitals, those mark most names without this table."""

    key = "names"
    days: tuple[Word, ...] = ()
    """Days, months, and words such as "yesterday"."""
    places: tuple[Word, ...] = ()
    """Well-known places and bodies. They are matched with any ending."""
    people: tuple[Word, ...] = ()
    """Common first names and family names."""
    titles: tuple[Word, ...] = ()
    """Words after which a name follows."""
    after_a_name: tuple[Word, ...] = ()
    """Words such as "district", before which a name stands. They are matched with any ending."""
    endings: tuple[Word, ...] = ()
    """What may be added to a short name without making it another."""


class Generation(LanguageTable):
    key = "generation"
    refusals: tuple[Pattern, ...] = ()
    """How a chat model begins when it will not do as asked."""
    half_spaced_prefixes: tuple[Word, ...] = ()
    """Prefixes that writers attach with a half-space, and models often with a space."""
    for_banglat5: dict[str, str] = {}
    """Letters that csebuetnlp's models know in one spelling only, both written in NFKD."""
