"""What a text states that rewording must not change: its numbers, its negations and its names."""

from decimal import Decimal
from itertools import pairwise

import regex

from curate.curation.generation.lexicon import lexicon
from curate.text.negations import is_negation
from curate.text.tokens import ascii_digits, caseless, sentences, spaced, words

STEM_LETTERS = 4
MOST_CAPITALS_IN_PROSE = 0.7
"""With more, a sentence is a headline, whose capitals mark no names."""
_NUMBER_OR_WORD = regex.compile(
    r"(?P<number>[0-9]{1,3}(?:[,٬][0-9]{2,3})*[,٬][0-9]{3}(?![0-9])(?:[.٫][0-9]+)?|[0-9]+(?:[.٫][0-9]+)?)"
    r"|[\p{L}\p{M}\u200c\u200d]+|[^\s-]"
)
_SEPARATORS = regex.compile(r"(?<=[0-9])(?:[.,٫٬]| (?=[0-9]{3}\b))(?=[0-9])")


def numbers(text: str, lang: str | None = None) -> set[Decimal]:
    """The values that the text names, in digits of any script or in words: 5,000 is five thousand.

    "One" in words is left out, since many languages also use it as an article.
    """
    return {token for token in numbers_and_words(text, lang) if isinstance(token, Decimal)}


def numbers_and_words(text: str, lang: str | None) -> list[Decimal | str]:
    """The caseless words and punctuation in their order, with each number as its value."""
    known = lexicon(lang)
    found: list[Decimal | str] = []
    follows_tens = False
    for token in _NUMBER_OR_WORD.finditer(spaced(caseless(text))):
        word = known.without_ending(token[0])
        value = known.numbers.get(word)
        if word in known.joiners and follows_tens:
            continue
        if token["number"]:
            found.append(Decimal(regex.sub("[,٬]", "", word).replace("٫", ".")))
        elif word in known.scales:
            follows_number = bool(found) and isinstance(found[-1], Decimal)
            found.append(Decimal(found.pop() if follows_number else 1) * known.scales[word])
        elif value is not None and follows_tens and value < 10:
            found.append(Decimal(found.pop()) + value)
        else:
            found.append(word if value is None or value == 1 else value)
        follows_tens = value in range(20, 100, 10)
    return found


def invented_numbers(original: str, text: str, source: str | None, target: str | None) -> set[Decimal]:
    """Numbers of the text that the original lacks. `source` and `target` are their languages."""
    invented = numbers(text, target) - numbers(original, source)
    if 1 in invented and any(lexicon(source).value_of(word) == 1 for word in words(original)):
        invented.remove(Decimal(1))
    return invented


def digit_groups(text: str) -> set[str]:
    """Numbers in digits without their separators, which differ from language to language."""
    return set(regex.findall("[0-9]+", _SEPARATORS.sub("", ascii_digits(text))))


def states_a_fact(word: str, lang: str | None) -> bool:
    """Whether swapping this word would change a number, a negation, a day or a well-known name."""
    known = lexicon(lang)
    return (
        any(char.isdigit() for char in word)
        or known.value_of(word) is not None
        or known.without_ending(word.casefold()) in known.scales
        or is_negation(word, lang)
        or known.is_day_or_name(word)
    )


def stems(text: str) -> set[str]:
    """The openings of the words: a stand-in for lemmas that works in any language."""
    return {word[:STEM_LETTERS] for word in words(caseless(text))}


def known_share(original: str, text: str) -> float:
    """How much of the text's vocabulary is the original's, with short words counting for less."""
    own = stems(text)
    return sum(map(len, own & stems(original))) / max(1, sum(map(len, own)))


def swaps_a_name(original: str, text: str, lang: str | None) -> bool:
    """Whether a name or a day has gone and another has come. One of the two alone is often a rewording."""
    gone = _names_and_days(original, lang) - stems(text)
    come = _names_and_days(text, lang) - stems(original)
    return any(not (old.startswith(new) or new.startswith(old)) for old in gone for new in come)


def _names_and_days(text: str, lang: str | None) -> set[str]:
    found = []
    for sentence in sentences(text):
        its_words = words(sentence)
        capitalised = [word for word in its_words if word[0].isupper()]
        if len(capitalised) <= MOST_CAPITALS_IN_PROSE * len(its_words):
            found += [word for word in its_words[1:] if word[0].isupper() and len(word) > 1]
        found += filter(lexicon(lang).is_day_or_name, its_words)
    return stems(" ".join(found))


def invented_names(original: str, text: str, lang: str | None) -> list[str]:
    """Words of the text that look like names and that the original lacks, in any inflection."""
    known = set(words(original.casefold()))
    openings = {word[:length] for word in known for length in range(3, len(word) + 1)}

    def is_new(word: str) -> bool:
        word = word.casefold()
        shortest = len(word) if word.isascii() else max(3, len(word) - 3)
        return not (
            word in known
            or any(word.removesuffix(ending) in known for ending in lexicon(lang).names.endings)
            or (len(word) > STEM_LETTERS + 1 and word[: STEM_LETTERS + 1] in openings)
            or (not word.isascii() and word[:shortest] in openings)
        )

    found = []
    for sentence in sentences(text):
        padded = ["", *words(sentence), ""]
        for (before, word), after in zip(pairwise(padded), padded[2:], strict=False):
            is_word = word[0].isalpha() and len(word) > 1
            if is_word and is_new(word) and looks_like_name(before, word, after, lang):
                found.append(word)
    return list(dict.fromkeys(found))


def looks_like_name(before: str, word: str, after: str, lang: str | None) -> bool:
    """By its capital, or in scripts without capitals by the words around it. `before` is "" at the start."""
    if word[0].isupper():
        return bool(before) or after[:1].isupper() or word.isupper()
    known = lexicon(lang).names
    return word.startswith(known.places) or before in known.titles or after.startswith(known.after_a_name)
