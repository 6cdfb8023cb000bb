"""Identifying languages: by a language file's own signs where those settle it, and otherwise by py3langid."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

from curate.schemas.languages.writing import Identification, Language, Spelling
from curate.text import cldr
from curate.text.language_files import cached, own_files, tables
from curate.text.normalise import normalise
from curate.text.profiles import GENERIC, language_code, profile
from curate.text.scripts import LINK, SAMPLE_LENGTH, main_script, unified
from curate.text.tokens import words

if TYPE_CHECKING:
    from numpy.typing import NDArray

SAMPLED_TEXTS = 400
NEARLY_ALL = 0.98
MOST_MISTYPED_LETTERS = 1
FEWEST_COMMON_WORDS = 2
LEAST_SHARE_OF_COMMON_WORDS = 0.1
LEAST_SHARE_OF_SHARED_WORDS = 1 / 3
ODDS_OF_A_LANGUAGE_WITH_A_FILE = 20
"""Against any other language, before the text is read. This is what decides a text of two words."""
ODDS_OF_THE_DEFAULT = 5
"""Further odds for the language whose spelling a text of unknown language is given."""
LEAST_CHANCE = 0.5
LEAST_MEAN_CHANCE = 0.3
"""The model spreads a language that it does not know over many that it knows. Below this, none is named."""
SURELY_ANOTHER, SURELY_NOT = 0.8, 0.02
_ROUNDS = 4
_NO_LANGUAGE = "zxx"
_COMMONER_RELATIVE = {"sdh": "ckb"}
"""The model lacks Central Kurdish, and takes it for Southern Kurdish, in which little news is written."""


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
    script, expected = main_script(text), profile(lang)
    if script is None or (signed := _by_signs(text, script)) == lang:
        return None
    if expected.script not in (script, None):
        # Some languages are written in two scripts.
        found = signed or identify_languages([text])[0] or GENERIC.code
        return None if found == lang else found
    if signed and (lang in tables(Identification) or signed in own_files()):
        return signed if not _common_words_in(text, script)[0][lang] else None
    if lang not in _languages():
        return None
    chances = dict(zip(_languages(), _chances(text), strict=True))
    best = max(chances, key=chances.__getitem__)
    return best if chances[best] >= SURELY_ANOTHER and chances[lang] <= SURELY_NOT else None


def _of_script(texts: list[str], script: str) -> list[str | None]:
    if len(texts) > 2 * SAMPLED_TEXTS:
        sample = [texts[place * len(texts) // SAMPLED_TEXTS] for place in range(SAMPLED_TEXTS)]
        # Loading the model takes most of a second, so the sample is first judged without it.
        for judge in (_without_the_model, _each):
            lang, count = Counter(judge(sample, script)).most_common(1)[0]
            if count >= NEARLY_ALL * len(sample) and (lang or judge is _each):
                return [lang] * len(texts)
    return _each(texts, script)


def _each(texts: list[str], script: str) -> list[str | None]:
    found = _without_the_model(texts, script)
    if all(found):
        return found
    if script not in _scripts_of_the_model():
        usual = next(reversed(_with_a_file(script)), None) or cldr.usual_language(script)
        return [lang or usual for lang in found]
    guesses = iter(
        _by_model([text for text, lang in zip(texts, found, strict=True) if not lang], found, script)
    )
    return [lang or next(guesses) for lang in found]


def _by_signs(text: str, script: str) -> str | None:
    signs = _signs(script)
    if len(signs) == 1:
        [(code, its)] = signs.items()
        if its.letters_of_other_languages:
            foreign = sum(text.count(letter, 0, SAMPLE_LENGTH) for letter in its.letters_of_other_languages)
            return code if foreign <= MOST_MISTYPED_LETTERS else None
    if not signs:
        return None
    hits, length = _common_words_in(text, script)
    (lang, most), (_, next_most), *_ = [*hits.most_common(2), (None, 0), (None, 0)]
    enough = max(FEWEST_COMMON_WORDS, LEAST_SHARE_OF_COMMON_WORDS * length, 3 * next_most)
    return lang if most >= enough else None


def _without_the_model(texts: list[str], script: str) -> list[str | None]:
    """A text without signs takes the commonest language if it has many words of that language's texts."""
    found = [_by_signs(text, script) for text in texts]
    settled = Counter(filter(None, found))
    if not settled or all(found):
        return found
    [(commonest, _)] = settled.most_common(1)
    wordings = list(map(_words_in, texts))
    known = set().union(*(its for its, lang in zip(wordings, found, strict=True) if lang == commonest))
    return [
        lang or (commonest if its and len(its & known) >= LEAST_SHARE_OF_SHARED_WORDS * len(its) else None)
        for its, lang in zip(wordings, found, strict=True)
    ]


def _words_in(text: str) -> set[str]:
    """The different words of the opening, without links and numbers."""
    opening = normalise(LINK.sub("", text[:SAMPLE_LENGTH])).casefold()
    return {word for word in words(opening) if not word.isdecimal()}


def _common_words_in(text: str, script: str) -> tuple[Counter[str], int]:
    """How many different common words of each language the opening has, and how many words in all."""
    present = _words_in(text)
    return Counter({code: len(present & common) for code, common in _common_words(script).items()}), len(
        present
    )


def _by_model(texts: list[str], settled: list[str | None], script: str) -> list[str | None]:
    """Bayes' rule, with each language's share of the collection as its prior, estimated in a few rounds."""
    import numpy as np

    known = Counter(filter(None, settled))
    unknown_to_the_model = sorted(known.keys() - set(_languages()))
    languages = [*_languages(), *unknown_to_the_model]
    chances = np.zeros((len(texts), len(languages)), np.float32)
    chances[:, : len(_languages())] = [_chances(text) for text in texts]
    # A language that only a workspace's file describes fits whatever the model is unsure of.
    chances[:, len(_languages()) :] = 1 - chances.max(axis=1, keepdims=True)
    start = np.where(np.isin(languages, _with_a_file(script)), ODDS_OF_A_LANGUAGE_WITH_A_FILE, 1)
    spellings = [(code, its) for code, its in tables(Spelling).items() if profile(code).script == script]
    start[np.isin(languages, [code for code, its in spellings if its.is_default])] *= ODDS_OF_THE_DEFAULT
    counts = (start / start.sum() + [known[lang] for lang in languages]).astype(np.float32)
    beliefs = np.zeros_like(chances)
    for _ in range(_ROUNDS):
        beliefs = chances * (counts + np.maximum(beliefs.sum(axis=0) - beliefs, 0))
        beliefs /= beliefs.sum(axis=1, keepdims=True)
    best = beliefs.argmax(axis=1)
    named = {
        column: languages[column]
        for column in set(best.tolist())
        if start[column] > 1
        or known[languages[column]]
        or chances[best == column, column].mean() >= LEAST_MEAN_CHANCE
    }
    return [
        named.get(column) if belief >= LEAST_CHANCE or start[column] > 1 else None
        for column, belief in zip(best.tolist(), beliefs.max(axis=1), strict=True)
    ]


def _chances(text: str) -> "NDArray[Any]":
    import numpy as np

    plain = LINK.sub("", text[:SAMPLE_LENGTH])
    ranked = dict(_model().rank(" ".join(words(plain)).lower()))
    return np.fromiter(map(ranked.__getitem__, _labels()), np.float32)


def _with_a_file(script: str) -> list[str]:
    return [code for code in tables(Language) if profile(code).script == script]


@cached
def _signs(script: str) -> dict[str, Identification]:
    return {
        code: its for code, its in tables(Identification).items() if profile(code).script in (script, None)
    }


@cached
def _common_words(script: str) -> dict[str, set[str]]:
    return {
        code: {normalise(word).casefold() for word in its.common_words}
        for code, its in _signs(script).items()
    }


@cache
def _model() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


@cache
def _labels() -> list[str]:
    return [label for label in _model().labels if label != _NO_LANGUAGE]


@cached
def _languages() -> list[str]:
    return [language_code(_COMMONER_RELATIVE.get(label, label)) for label in _labels()]


@cache
def _scripts_of_the_model() -> set[str | None]:
    return {unified(script) for label in _labels() if (script := cldr.usual_script(label))}
