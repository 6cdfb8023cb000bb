"""Checks on words that give the label away."""

from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from curate.console.wording import counted, percent
from curate.curation.audit.finding import FAIL_AT, Finding, flagged, leaning, not_measured, uneven
from curate.curation.audit.rows import Rows
from curate.curation.audit.words import CommonWords
from curate.schemas.labels import FAKE
from curate.schemas.languages.words import Debunking
from curate.text.contacts import hide_contacts
from curate.text.debunking import debunking_words
from curate.text.identify import identify_languages
from curate.text.language_files import tables
from curate.text.profiles import GENERIC, profile

GIVEAWAY_SHARE, GIVEAWAY_RATIO = 0.05, 20
"""A giveaway word is in this share of one class's rows, and this many times rarer in the others.

So is any word that alone scores as a failing shortcut does.
"""
FEWEST_REPEATS = 5
MOST_EXAMPLES, _MOST_GIVEAWAYS = 15, 200
_OPENING = 200
_MANY_DEBUNKS = 0.25
_MOST_IN_UNKNOWN_LANGUAGES = 0.1


class _Giveaway(NamedTuple):
    share: float
    shares: str
    holders: NDArray[Any]


def giveaway_words(rows: Rows) -> Finding:
    kept = _giveaways(rows, rows.texts["model's text"])
    stored = _giveaways(rows, rows.as_stored(rows.normalised))
    taken_out = {word: found for word, found in stored.items() if word not in kept}
    if not kept and not taken_out:
        return Finding("ok", 0.0, "No common word marks one class.")
    commonest = next(iter((kept or taken_out).values()))
    first_words = np.full(len(rows.sample), None)
    for word, found in reversed(list(islice((kept or taken_out).items(), _MOST_GIVEAWAYS))):
        first_words[found.holders] = word
    details = flagged(rows.sample, pd.Series(first_words, dtype="str").dropna())
    examples = [f"{word}: {found.shares}" for word, found in islice(kept.items(), MOST_EXAMPLES)]
    examples += [
        f"{word} (stored text only): {found.shares}"
        for word, found in islice(taken_out.items(), MOST_EXAMPLES)
    ]
    more = f", and {len(taken_out):,} more in the stored text" if taken_out else ""
    return Finding(
        "fail" if kept and commonest.share >= FAIL_AT else "warn",
        commonest.share,
        f"Common words that mark one class: {len(kept):,} in the model's text{more}. "
        f"The commonest is in {commonest.shares}.",
        "Read them. List outlets' names as `outlet_names` in curate.toml to take them out, and have "
        "a verdict reworded. Words of a topic or style call for more varied sources."
        if kept
        else "Publish the model's text and not the stored text.",
        examples,
        details,
    )


def _giveaways(rows: Rows, texts: list[str]) -> dict[str, _Giveaway]:
    """By word, the commonest first."""
    common = CommonWords(texts, FEWEST_REPEATS)
    found = leaning(rows, common.present)
    exclusive = (found.share >= GIVEAWAY_SHARE) & (found.share >= GIVEAWAY_RATIO * found.share_elsewhere)
    telling = np.flatnonzero(
        found.significant & (exclusive | (found.share - found.share_elsewhere >= FAIL_AT))
    )
    giveaways = {
        common.word(word): _Giveaway(float(found.share[word]), found.sentence(word), common.holders(word))
        for word in telling.tolist()
    }
    ranked = sorted(giveaways.items(), key=lambda item: (-item[1].share, item[0]))
    return {word: each for word, each in ranked if not _is_in_a_contact(word, texts[each.holders[0]])}


def _is_in_a_contact(word: str, text: str) -> bool:
    """A card quotes giveaway words, so the pieces of a repeated phone number or address would publish it."""
    return word in text.casefold() and word not in hide_contacts(text).casefold()


def debunking(rows: Rows) -> Finding:
    sample = rows.sample
    is_fake = sample["label"] == FAKE
    if not is_fake.any():
        return not_measured("no row is labelled fake")
    openings = sample["headline"].where(sample["headline"] != "", sample["body"]).str.slice(0, _OPENING)
    verdicts = openings.map(debunking_words).astype("str")
    found = verdicts[is_fake].dropna()
    share = len(found) / int(is_fake.sum())
    finding = f"Fake rows that open with a fact-checker's words: {len(found):,} ({percent(share)})."
    details = flagged(sample, found)
    if not is_fake.all():
        elsewhere = float(verdicts[~is_fake].notna().mean())
        finding = f"{finding[:-1]}, against {percent(elsewhere)} of the others."
        telling = share > elsewhere and uneven(rows, verdicts.notna()) is not None
    else:
        telling = share >= GIVEAWAY_SHARE
    if not telling:
        if unknown := _unknown_languages(sample["lang"][is_fake], openings[is_fake]):
            return not_measured(
                f"no language file gives a fact-checker's words in {unknown}. Add them under [debunking] in "
                "the workspace's languages/CODE.toml",
                risky=True,
            )
        return Finding("ok", share, finding, rows=details)
    return Finding(
        "fail" if share >= _MANY_DEBUNKS else "warn",
        share,
        finding,
        "A debunk is true text that holds the answer. Turn an import's debunks into claims with "
        "`curate propose NAME`, or read these rows and take them out with `curate audit --drop debunking`.",
        [
            f"{verdict}: {counted(n, 'row')}"
            for verdict, n in found.value_counts().head(MOST_EXAMPLES).items()
        ],
        details,
    )


def _unknown_languages(stated: "pd.Series[str]", texts: "pd.Series[str]") -> str:
    """The names of the rows' languages that have no debunking words, if those are more than a few rows."""
    unstated = texts[stated.isna()]
    langs = stated.fillna(pd.Series(identify_languages(unstated.tolist()), unstated.index, "str"))
    unknown = langs[~langs.isin(list(tables(Debunking)))].fillna(GENERIC.code)
    if len(unknown) <= _MOST_IN_UNKNOWN_LANGUAGES * len(langs):
        return ""
    return " or ".join(profile(code).name for code in unknown.value_counts().index[:3])
