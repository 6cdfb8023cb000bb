"""Checks on whether something other than what a text says predicts its label."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import regex
from numpy.typing import NDArray

from curate.console.wording import counted, percent
from curate.curation.audit.finding import (
    FAIL_AT,
    Finding,
    Skill,
    flagged,
    leaning,
    leaning_of_counts,
    not_measured,
    skill,
)
from curate.curation.audit.rows import Rows
from curate.modelling import content_blind as blind
from curate.modelling.logistic import out_of_fold
from curate.schemas.audit import SEVERITIES

_SURE = 0.9
_STEPS = 16
_ROWS_A_RANGE = 10
_OWN_COLUMNS = ("topic", "lang")
_MOST_COLUMNS, _LISTED = 100, 8
_LONGEST_VALUE = 100
_LETTERS = regex.compile(r"[\p{L}\p{M}]+")
_SMALLEST_GAP = 0.02


def content_blind(rows: Rows) -> Finding:
    features = {name: blind.features(texts) for name, texts in rows.texts.items()}
    skills = {name: _logistic(rows, matrix) for name, matrix in features.items()}
    stored, model = skills.values()
    finding = (
        f"Punctuation, encoding and length alone score {stored.score:.2f} on the stored text and "
        f"{model.score:.2f} on the model's text"
    )
    advice = (
        "Models get the model's text, so publish that and not the stored text."
        if model.severity == "ok"
        else "Read every result against this floor. Add sources to both classes, or build a harder set "
        "with `curate build-splits --match style`."
    )
    telling = "stored text" if model.severity == "ok" else "model's text"
    return _verdict(rows, skills, finding, advice, _telling_features(rows, features[telling]))


def length(rows: Rows) -> Finding:
    lengths = {name: pd.Series(map(len, texts)) for name, texts in rows.texts.items()}
    skills = {name: _logistic(rows, _steps(values)) for name, values in lengths.items()}
    worst = _worst(skills)
    medians = lengths[worst].groupby(rows.sample["label"]).median().sort_values()
    advice = (
        "The model's text does not have this fault, so publish that."
        if skills["model's text"].severity == "ok"
        else "Build with `--match length`, or with `--field headline` if one class is bare claims."
    )
    examples = [
        f"{label}: median {median:,.0f} characters" for label, median in medians.iloc[[0, -1]].items()
    ]
    finding = f"The length of the {worst} alone scores {skills[worst].score:.2f}"
    return _verdict(rows, skills, finding, advice, examples)


def source(rows: Rows) -> Finding:
    sample = rows.sample
    origins = {"source": sample["source"], "publisher": sample["publisher"].fillna(sample["source"])}
    skills = {name: _lookup(rows, values) for name, values in origins.items()}
    worst = _worst(skills)
    found = _verdict(
        rows,
        skills,
        f"Knowing a row's {worst} alone scores {skills[worst].score:.2f}",
        "A model can learn each publisher's habits instead of the task. Test on unseen ones, with "
        "`curate build-splits --by source` or `--test-from`.",
        _telling_values(rows, origins[worst]),
    )
    tested, trained = (rows.table["publisher"][rows.table["part"] == part] for part in ("test", "train"))
    if found.severity == "ok" or tested.empty or tested.dropna().isin(trained).any():
        return found
    if unknown := tested.isna().sum() + trained.isna().sum():
        advice = (
            f"The publisher of {counted(unknown, 'row')} is not known, so it is not known whether training "
            "saw the test rows' publishers. Import the rows with --outlet or --url."
        )
        return replace(found, advice=advice)
    advice = (
        "No test row comes from a publisher seen in training, so trust test scores over cross-validation."
    )
    return replace(found, severity="warn", advice=advice)


def date(rows: Rows) -> Finding:
    published = rows.sample["published"]
    if published.isna().all():
        return not_measured("no row has a date")
    days = published.str.replace("-", "").astype("float64")
    found = _logistic(rows, np.column_stack([_steps(days), days.isna()]))
    examples = [
        f"{label}: {percent(dates.notna().mean())} dated"
        + (f", {dates.min()} to {dates.max()}" if dates.notna().any() else "")
        for label, dates in published.groupby(rows.sample["label"])
    ]
    advice = (
        "A model can learn each period's events instead of the task. Collect all classes from the same "
        "years, with their dates, and build with `--match date`."
    )
    finding = f"The date, or the lack of one, alone scores {found.score:.2f}"
    return _verdict(rows, {"date": found}, finding, advice, examples)


def metadata(rows: Rows) -> Finding:
    tokens = {name: _tokens(values) for name, values in _other_columns(rows).items()}
    if not tokens:
        return not_measured("the rows have no further columns")
    skills = {name: _lookup(rows, values) for name, values in tokens.items()}
    ranked = sorted(skills, key=lambda name: -skills[name].score)
    telling = [name for name in ranked if skills[name].severity != "ok"]
    finding = f"The best other column scores {skills[ranked[0]].score:.2f}"
    if telling:
        # The finding is published, and a column of one person's answers is often headed with their name.
        named = ", ".join(name for name in telling if name in _OWN_COLUMNS)
        among = f"{', among them' if len(telling) > 1 else ','} {named}" if named else ""
        finding = (
            f"The label shows in {counted(len(telling), 'other column')}{among}. "
            f"The best scores {skills[telling[0]].score:.2f}"
        )
    listed = ", ".join(f"`{name}` ({skills[name].score:.2f})" for name in telling[:_LISTED])
    advice = f"Never give a model {listed}." + (
        " Build with `--match topic` to even out topics." if "topic" in telling else ""
    )
    examples = [
        f"{name} has {value}"
        for name in telling[:_LISTED]
        for value in _telling_values(rows, tokens[name])[:1]
    ]
    return _verdict(rows, skills, finding, advice, examples)


def _other_columns(rows: Rows) -> dict[str, "pd.Series[str]"]:
    """Those that vary, but not the one that a target such as the topic was read from."""
    columns = {name: rows.sample[name].fillna("") for name in _OWN_COLUMNS}
    for name in map(str, (rows.extra != "").sum().nlargest(_MOST_COLUMNS).index):
        if name not in columns or (rows.extra[name] != columns[name]).any():
            columns[f"{name}, as imported" if name in columns else name] = rows.extra[name]
    labels = rows.sample["label"].str.casefold()
    return {
        name: values
        for name, values in columns.items()
        if values.nunique() > 1
        and name.casefold() != rows.target.casefold()
        and (rows.target == "label" or (values.str.strip().str.casefold() == labels).mean() < 0.5)
    }


def generated(rows: Rows) -> Finding:
    trained_on = rows.table[rows.table["part"] == "train"] if rows.manifest else rows.table
    is_generated = trained_on["method"].notna()
    by_class = is_generated.groupby(trained_on["label"]).agg(["size", "sum"])
    if not is_generated.any() or len(by_class) < 2:
        return not_measured("no row to train on is translated or augmented")
    found = leaning_of_counts(
        by_class.index.to_numpy(), by_class["size"].to_numpy(), by_class[["sum"]].to_numpy().T
    )
    gap = float(found.share[0] - found.share_elsewhere[0])
    finding, score = f"Translated or augmented: {found.sentence()}.", 0.5 + gap / 2
    if not found.significant[0] or gap < _SMALLEST_GAP or found.share[0] < 1.25 * found.share_elsewhere[0]:
        return Finding("ok", score, finding, chance=0.5)
    telling = trained_on[is_generated & (trained_on["label"] == found.label[0])]
    return Finding(
        "fail" if gap >= FAIL_AT else "warn",
        score,
        f"Being generated predicts the label. {finding}",
        "A model can learn the generator's style instead of the task. Augment or translate all classes "
        "alike, and test only on rows that people wrote.",
        rows=flagged(telling, "made by " + telling["method"]),
        chance=0.5,
    )


def _verdict(
    rows: Rows, skills: Mapping[str, Skill], finding: str, advice: str, examples: list[str]
) -> Finding:
    name = _worst(skills)
    worst = skills[name]
    scores = {name: each.score for name, each in skills.items()}
    finding = f"{finding}, where chance is {worst.chance:.2f}."
    if worst.severity == "ok":
        caveat = (
            " So few rows can give that by chance."
            if replace(worst, significant=True).severity != "ok"
            else ""
        )
        return Finding("ok", worst.score, finding + caveat, chance=worst.chance, scores=scores)
    sure = pd.Series(worst.right, rows.sample.index).sort_values(ascending=False, kind="stable")
    details = sure[sure >= min(_SURE, float(sure.quantile(_SURE)))].map(
        lambda p: f"{name}: its label gets {p:.2f}"
    )
    found = flagged(rows.sample, details)
    return Finding(worst.severity, worst.score, finding, advice, examples, found, worst.chance, scores)


def _worst(skills: Mapping[str, Skill]) -> str:
    return max(skills, key=lambda name: (SEVERITIES.index(skills[name].severity), skills[name].score))


def _logistic(rows: Rows, features: NDArray[Any]) -> Skill:
    return skill(rows, out_of_fold(features, rows.codes, rows.folds))


def _steps(values: "pd.Series[Any]") -> NDArray[np.bool_]:
    numbers = values.to_numpy(np.float64, na_value=np.nan)
    return numbers[:, None] > np.unique(np.nanquantile(numbers, np.linspace(0, 1, _STEPS, endpoint=False)))


def _lookup(rows: Rows, tokens: "pd.Series[str]") -> Skill:
    """Cross-validated naive Bayes. The index of `tokens` is the row, and a row can have several."""
    row, (token, distinct) = tokens.index.to_numpy(), pd.factorize(tokens)
    folds = rows.folds
    evidence = np.zeros((len(folds), len(rows.classes)))
    for fold in np.unique(folds):
        known = folds[row] != fold
        counts = np.zeros((len(distinct), len(rows.classes)))
        np.add.at(counts, (token[known], rows.codes[row[known]]), 1)
        sizes = np.bincount(rows.codes[folds != fold], minlength=len(rows.classes)) + 1
        rates = counts / sizes + 1 / sizes.mean()
        np.add.at(evidence, row[~known], np.log(rates)[token[~known]])
    odds = np.exp(evidence - evidence.max(axis=1, keepdims=True))
    return skill(rows, odds / odds.sum(axis=1, keepdims=True))


def _tokens(values: "pd.Series[str]") -> "pd.Series[str]":
    """What a model could take from a column: its values, the words in them, and the range of its numbers."""
    if values[values != ""].str.len().mean() > _LONGEST_VALUE:
        # What a long text says may rightly predict the label. Whether it is there may not.
        return values.where(values == "", "(filled)").replace("", "(empty)")
    words = {value: sorted(set(_LETTERS.findall(value)) - {value}) for value in values.unique().tolist()}
    parts = values.map(words).explode().dropna()
    ranges = _ranges(values[values.str.contains("[0-9]")])
    return pd.concat([values.replace("", "(empty)"), parts.astype("str"), ranges])


def _ranges(values: "pd.Series[str]") -> "pd.Series[str]":
    """For each number, time or serial name, the stretch of the sorted column that it lies in."""
    count = min(_STEPS, len(values) // _ROWS_A_RANGE)
    if not 1 < count < values.nunique():
        return values[:0]
    keys: pd.Series[Any] = pd.to_numeric(values.str.replace(",", ""), errors="coerce").astype("float64")
    if keys.isna().mean() > 0.5:
        keys = values.str.replace("[0-9]+", lambda number: number[0].zfill(20), regex=True)
    ranks = keys.rank(method="min", na_option="bottom").sort_values(kind="stable") - 1
    stretches = values[ranks.index].groupby(ranks * count // len(values))
    return stretches.transform("first") + " to " + stretches.transform("last")


def _telling_values(rows: Rows, tokens: "pd.Series[str]") -> list[str]:
    common = tokens.value_counts().index[:50]
    traits = np.zeros((len(rows.sample), len(common)), np.float32)
    tokens = tokens[tokens.isin(common)]
    traits[tokens.index, common.get_indexer(pd.Index(tokens))] = 1
    return _most_telling(rows, traits, list(common))


def _telling_features(rows: Rows, features: NDArray[np.uint8]) -> list[str]:
    signs = blind.FEATURE_NAMES.index("length")
    return _most_telling(rows, features[:, :signs], list(blind.FEATURE_NAMES))


def _most_telling(rows: Rows, traits: NDArray[Any], names: list[str]) -> list[str]:
    found = leaning(rows, traits)
    order = np.argsort(found.share_elsewhere - found.share, kind="stable")[:5]
    return [f"{names[trait]}: {found.sentence(trait)}" for trait in order if found.significant[trait]]
