"""The words of one language that state a fact: numbers, days, and what marks a name."""

from dataclasses import dataclass
from decimal import Decimal

from curate.schemas.languages.generation import Names
from curate.schemas.languages.words import Negations, Numbers
from curate.text import cldr
from curate.text.language_files import cached, table, tables
from curate.text.negations import is_negation
from curate.text.normalise import normalise
from curate.text.tokens import words

_SPELT_OUT_BY_CLDR = range(100)


@dataclass(frozen=True)
class Lexicon:
    numbers: dict[str, Decimal]
    scales: dict[str, Decimal]
    number_endings: tuple[str, ...]
    joiners: frozenset[str]
    days: frozenset[str]
    names: Names

    def without_ending(self, word: str) -> str:
        """The number word that this word inflects, or else the word itself."""
        if word in self.numbers or not word.endswith(self.number_endings):
            return word
        bare = (word.removesuffix(ending) for ending in self.number_endings)
        return next((each for each in bare if each in self.numbers or each in self.scales), word)

    def value_of(self, word: str) -> Decimal | None:
        return self.numbers.get(self.without_ending(word.casefold()))

    def is_day_or_name(self, word: str) -> bool:
        return word.casefold() in self.days or word in self.names.people or word.startswith(self.names.places)


def knows_facts(lang: str | None) -> bool:
    """Whether the language has a file with both its number words and its negations."""
    return table(Numbers, lang) is not None and table(Negations, lang) is not None


@cached
def lexicon(lang: str | None) -> Lexicon:
    """With no language, the words of every language that has a file."""
    numbers = [each for code, each in tables(Numbers).items() if lang in (None, code)]
    names = [each for code, each in tables(Names).items() if lang in (None, code)]
    listed = {word: value for each in numbers for word, value in (each.values | each.ordinals).items()}
    joined = {
        field: tuple(word for each in names for word in getattr(each, field)) for field in Names.model_fields
    }
    return Lexicon(
        numbers=(_spelt_out(lang) if lang else {}) | listed,
        scales={word: value for each in numbers for word, value in each.scales.items()},
        number_endings=tuple(ending for each in numbers for ending in each.endings),
        joiners=frozenset(word for each in numbers for word in each.joiners),
        days=frozenset(map(str.casefold, joined["days"])),
        names=Names.model_construct(None, **joined),
    )


def _spelt_out(lang: str) -> dict[str, Decimal]:
    spelt = {normalise(cldr.formatted(n, "spellout", lang), lang).casefold(): n for n in _SPELT_OUT_BY_CLDR}
    # In Bengali and in Persian, "nine" is also "not", which is far commoner.
    return {
        word: Decimal(n) for word, n in spelt.items() if words(word) == [word] and not is_negation(word, lang)
    }
