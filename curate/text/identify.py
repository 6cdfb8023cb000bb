"""Identifying languages with CLD2. An unclear text gets no language, since a wrong one is worse."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress

import pycld2
import regex

from curate.schemas.languages.writing import Identification, Language
from curate.text import cldr
from curate.text.language_files import cached, tables
from curate.text.normalise import normalise
from curate.text.profiles import GENERIC, profile
from curate.text.scripts import LATIN, SAMPLE_LENGTH, main_script
from curate.text.tokens import match_key, words

SAMPLED_TEXTS = 400
NEARLY_ALL = 0.98
FEWEST_WORDS = 4
"""CLD2 is often wrong about a shorter text."""
MAIN_LANGUAGE_SHARE = 0.8
"""Where one language has this share of a collection, the unclear texts are taken for it."""
FEWEST_COMMON_WORDS, LEAST_SHARE_OF_COMMON_WORDS = 2, 0.1
_RENAMED = {"iw": "he", "jw": "jv", "zh-Hant": "zh"}
_NO_SINGLE_LANGUAGE = ("bh", "xx-Bugi", "xx-Goth", "zzp")
_OUR_CODES = {
    code: _RENAMED.get(code, code)
    for name, code in pycld2.LANGUAGES
    if name in pycld2.DETECTED_LANGUAGES and code not in _NO_SINGLE_LANGUAGE
}
_CLD2_CODES = {ours: code for code, ours in reversed(_OUR_CODES.items())} | {"ckb": "ku"}
_NO_WORD = regex.compile(r"(?:https?://|www\.)\S+|[@#]\w+|[^\p{L}\p{M}\u200c'@# ]+")
_KANA = regex.compile(r"[\p{Hiragana}\p{Katakana}]")
_LATIN_WORD = regex.compile(r"\p{Script=Latin}+")


def identify_languages(texts: Sequence[str]) -> list[str | None]:
    """The language of each text of one collection, or None where it is unclear.

    A text too short to tell takes the language of the others in its script. So does every text of a large
    collection, if a sample of it is nearly all in one language.
    """
    by_script = defaultdict(list)
    for index, text in enumerate(texts):
        if script := main_script(text):
            by_script[script].append(index)
    found: list[str | None] = [None] * len(texts)
    for script, members in by_script.items():
        for index, lang in zip(members, _of_script([texts[index] for index in members], script), strict=True):
            found[index] = lang
    return found


def other_language(text: str, lang: str) -> str | None:
    """The text's language if that is surely not `lang`, or `und` if only its script shows that it is not."""
    # Most texts are settled as they stand, in a fifth of the time. CLD2 refuses control characters.
    with suppress(pycld2.error, UnicodeEncodeError):
        if pycld2.detect(text[:SAMPLE_LENGTH], isPlainText=True)[2][0][1] == lang:
            return None
    if (script := main_script(text)) is None:
        return None
    opening = _opening(text, script)
    if profile(lang).script in (script, None):
        return _stray(opening, script, lang)
    # Some languages are written in two scripts.
    found = _detected(opening, script, expected=lang) or _by_letters([opening], script) or GENERIC.code
    return None if found == lang else found


def is_identifiable(lang: str) -> bool:
    """Whether other languages in the same script can be told from this one."""
    return lang in _CLD2_CODES or lang in tables(Identification)


def _of_script(texts: list[str], script: str) -> list[str | None]:
    if len(texts) > 2 * SAMPLED_TEXTS:
        sample = [texts[place * len(texts) // SAMPLED_TEXTS] for place in range(SAMPLED_TEXTS)]
        [(lang, count)] = Counter(_of_script(sample, script)).most_common(1)
        if count >= NEARLY_ALL * len(sample):
            return [lang] * len(texts)
    openings = [_opening(text, script) for text in texts]
    found = [_detected(opening, script) for opening in openings]
    votes = Counter(lang for lang, opening in zip(found, openings, strict=True) if _is_long(opening))
    votes = votes or Counter([_together(openings, script)])
    if 2 * votes[None] >= votes.total():
        # CLD2 does not know the main language, so the few texts that it names are likely to be mistakes.
        usual = _by_letters(openings, script)
        return [_by_common_words(opening, script) or usual for opening in openings]
    del votes[None]
    shares = {lang: count / votes.total() for lang, count in votes.items()}
    main = next((lang for lang in shares if shares[lang] >= MAIN_LANGUAGE_SHARE), None)

    def settled(opening: str, lang: str | None) -> str | None:
        if shares.get(lang, 0) > 1 - MAIN_LANGUAGE_SHARE:
            return lang
        if main:
            return _stray(opening, script, main) or main
        return lang if _is_long(opening) else None

    return list(map(settled, openings, found))


def _together(openings: list[str], script: str) -> str | None:
    """The language of texts that are all short. Too many languages share the Latin script for a guess."""
    found = _detected(whole := " ".join(openings), script)
    return found if _is_long(whole) or script != LATIN or found in tables(Language) else None


def _stray(opening: str, script: str, expected: str) -> str | None:
    """The language of a text among texts of the expected language, if it is surely another."""
    found = _detected(opening, script)
    if found in (expected, None) or not (_is_long(opening) or found in tables(Identification)):
        return None
    if expected not in _CLD2_CODES:
        # CLD2 takes a language that it lacks for a relative, so only a language file can rule that out.
        return found if expected in tables(Identification) and found in tables(Language) else None
    return found if found == _detected(normalise(opening, expected), script, expected) else None


def _opening(text: str, script: str) -> str:
    """The first words of the text, without links, hashtags and names in Latin letters."""
    plain: str = _NO_WORD.sub(" ", text[:SAMPLE_LENGTH])
    return plain if script == LATIN else _LATIN_WORD.sub(" ", plain)


def _is_long(opening: str) -> bool:
    return len(opening.split()) >= FEWEST_WORDS or len(words(opening)) >= FEWEST_WORDS


def _detected(opening: str, script: str, expected: str | None = None) -> str | None:
    """A language file's common words outweigh CLD2."""
    found = _by_model(opening, script, expected)
    has_rivals = _common_words(script).keys() - {found}
    return (_by_common_words(opening, script) if has_rivals else None) or found


def _by_model(opening: str, script: str, expected: str | None) -> str | None:
    """An `expected` language wins where the text fits it nearly as well as another."""
    hint = {"hintLanguage": _CLD2_CODES[expected]} if expected in _CLD2_CODES else {}
    is_reliable, _, [(_, code, *_), *_] = pycld2.detect(opening, isPlainText=True, **hint)
    if code.startswith("xx-"):
        # CLD2 knows no language in this script.
        with_a_file = [each for each in tables(Language) if profile(each).script == script]
        return with_a_file[-1] if with_a_file else cldr.usual_language(script)
    # CLD2 often takes a short Chinese text for Japanese, and a short Persian one for Uzbek.
    if not is_reliable or (code == "ja" and not _KANA.search(opening)) or (code, script) == ("uz", "Arab"):
        return None
    return "ckb" if (code, script) == ("ku", "Arab") else _OUR_CODES.get(code)


def _by_common_words(opening: str, script: str) -> str | None:
    if not (common := _common_words(script)):
        return None
    present = set(match_key(opening).split())
    hits, lang = max((len(present & its), code) for code, its in common.items())
    fewest = FEWEST_COMMON_WORDS if len(present) >= FEWEST_WORDS else 1
    return lang if hits >= max(fewest, LEAST_SHARE_OF_COMMON_WORDS * len(present)) else None


def _by_letters(openings: list[str], script: str) -> str | None:
    """The script's main language, if the texts have none of the letters that only other languages use."""
    used = set("".join(openings))
    for code, signs in tables(Identification).items():
        foreign = signs.letters_of_other_languages
        if foreign and profile(code).script == script and used.isdisjoint(foreign):
            return code
    return None


@cached
def _common_words(script: str) -> dict[str, set[str]]:
    return {
        code: set(map(match_key, signs.common_words))
        for code, signs in tables(Identification).items()
        if signs.common_words and profile(code).script in (script, None)
    }
