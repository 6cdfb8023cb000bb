"""What a generated text must pass. Each check gives the reason for which the text is dropped."""

import regex

from curate.curation.generation import facts
from curate.curation.generation.lexicon import knows_facts
from curate.curation.generation.swaps import swaps_numbers
from curate.schemas import faults
from curate.text.negations import count_negations
from curate.text.profiles import profile
from curate.text.scripts import HAN, letters_by_script
from curate.text.tokens import match_key, words

LARGEST_SCRIPT_SHIFT = 0.3
LARGEST_LENGTH_RATIO = 1.5
LENGTH_SLACK = 20
_MARKUP = regex.compile(
    r"""<[^<>\s]{1,30}>|\[[A-Z]{3,5}\]|\[["']|["']\]|__\w+__|\\[nu]|://|[▁Ġ⁇\ufffd*`#{}|]"""
)


def fault(original: str, text: str, lang: str | None = None) -> str | None:
    """Why the text is no rewording of the original. None if it passes all that needs no model."""
    if text == original:
        return faults.EQUALS_PARENT
    if reason := malformed(original, text):
        return reason
    if match_key(text) == match_key(original):
        return faults.EQUALS_PARENT
    before, after = script_shares(original), script_shares(text)
    if after.keys() - before.keys() or any(
        share - after.get(script, 0) > LARGEST_SCRIPT_SHIFT for script, share in before.items()
    ):
        return faults.CHANGES_SCRIPT
    if reason := _changed_fact(original, text, lang, lang):
        return reason
    if swaps_numbers(original, text, lang):
        return faults.SWAPS_NUMBERS
    # Unrelated texts share more words the longer they are.
    fewest_shared = 0.2 + 0.15 * min(1, len(original) / 1000)
    if (
        not _of_like_length(original, text, LARGEST_LENGTH_RATIO)
        or shared_words(original, text) < fewest_shared
        or facts.swaps_a_name(original, text, lang)
    ):
        return faults.DRIFTS
    return None


def translation_fault(original: str, text: str, source: str, target: str) -> str | None:
    """The same for a translation. Number words and negations count only if both languages have them."""
    if reason := malformed(original, text):
        return reason
    # A word or two is often a name, which a translator may leave as it is.
    if len(words(original)) > 3:
        script = profile(target).script
        if match_key(text) == match_key(original) or (script and script_shares(text).get(script, 0) < 0.4):
            return faults.UNTRANSLATED
    if not _of_like_length(original, text, 2 * LARGEST_LENGTH_RATIO):
        return faults.DRIFTS
    if knows_facts(source) and knows_facts(target):
        return _changed_fact(original, text, source, target)
    return None if facts.digit_groups(original) == facts.digit_groups(text) else faults.CHANGES_NUMBER


def shared_words(first: str, second: str) -> float:
    """Dice's coefficient of the two texts' stems, with short words counting for less."""
    ours, theirs = facts.stems(first), facts.stems(second)
    return 2 * sum(map(len, ours & theirs)) / max(1, sum(map(len, [*ours, *theirs])))


def script_shares(text: str) -> dict[str, float]:
    letters = letters_by_script(text)
    return {script: count / letters.total() for script, count in letters.items()}


def malformed(original: str, text: str) -> str | None:
    if not any(map(str.isalpha, text)):
        return faults.EMPTY
    gained_markup = set(_MARKUP.findall(text)) - set(_MARKUP.findall(original))
    return faults.SPECIAL_TOKENS if gained_markup else None


def _changed_fact(original: str, text: str, source: str | None, target: str | None) -> str | None:
    gained = facts.invented_numbers(original, text, source, target)
    if gained or facts.invented_numbers(text, original, target, source):
        return faults.CHANGES_NUMBER
    if count_negations(original, source) != count_negations(text, target):
        return faults.CHANGES_NEGATION
    return None


def _of_like_length(first: str, second: str, ratio: float) -> bool:
    shorter, longer = sorted((_length(first), _length(second)))
    return longer <= shorter * ratio + LENGTH_SLACK


def _length(text: str) -> int:
    """A Chinese character says about as much as three letters do."""
    return len(text) + 2 * letters_by_script(text)[HAN]
