"""Deciding which augmented rows stay, and storing all of them. A row's `reason` says why it was dropped."""

import pandas as pd

from curate.curation.generation import derived
from curate.schemas import faults, reasons
from curate.schemas.articles import Article, Lineage
from curate.schemas.generation import AugmentSettings
from curate.schemas.history import Cause
from curate.store.articles import add_articles, drop_articles
from curate.store.generated import Review, augmented_ids, dropped_by_people, read_reviews
from curate.store.workspace import Workspace
from curate.text.normalise import normalise
from curate.text.tokens import match_key


def apply_reviews(workspace: Workspace, augmented: pd.DataFrame) -> None:
    """Put in what people decided about these very texts, under whichever name they saw them."""
    reviews, rows = read_reviews(workspace), derived.records(augmented)
    found = [reviews.get((row["parent_id"], row["generated"]), Review()) for row in rows]
    augmented["review"] = pd.Series([review.verdict for review in found], augmented.index, "str")
    augmented["text"] = [
        normalise(review.wording, row["lang"]) if review.wording else row["generated"]
        for review, row in zip(found, rows, strict=True)
    ]
    by_people = pd.Series([review.dropped for review in found], augmented.index, "str")
    augmented["reason"] = by_people.fillna(augmented["reason"])
    _drop(augmented, augmented[augmented["review"] == "reject"], reasons.REJECTED)


def drop_repeats_and_leaks(augmented: pd.DataFrame, parts: derived.Parts, threshold: float) -> None:
    from curate.curation.dedup.copies import copies_among

    left = augmented[augmented["reason"].isna()]
    family = pd.concat([parts["train"][parts["train"]["group"].isin(left["group"])], left], ignore_index=True)
    repeated = family.assign(key=family["text"].map(match_key)).duplicated(["group", "key"])
    _drop(augmented, family[repeated], reasons.SAME_AS_ANOTHER)

    left = augmented[augmented["reason"].isna()]
    if left.empty:
        return
    held_out = [text for part, rows in parts.items() if part != "train" for text in rows["text"]]
    _drop(augmented, left[copies_among(left["text"].tolist(), held_out, threshold)], reasons.NEAR_HELD_OUT)

    # Under cross-validation, any other group can be the one that is tested.
    rows = pd.concat([parts["train"], augmented[augmented["reason"].isna()]], ignore_index=True)
    _drop(augmented, rows[derived.near_another_group(rows, threshold)], reasons.NEAR_ANOTHER_GROUP)


def drop_unreviewed(augmented: pd.DataFrame) -> None:
    _drop(augmented, augmented[augmented["review"] != "accept"], faults.NOT_REVIEWED)


def equalise_rates(augmented: pd.DataFrame, parents: pd.DataFrame, seed: int) -> None:
    """The checks may drop more of one class, and then being generated would predict the label."""
    for _, made in augmented[augmented["reason"].isna()].groupby("method"):
        quotas = derived.equal_rate_quotas(derived.counts(made["label"]), derived.counts(parents["label"]))
        ranked = derived.shuffled(made, seed).sort_values("number", kind="stable")
        ranked = ranked.sort_values("review", key=lambda reviews: reviews != "accept", kind="stable")
        _drop(augmented, ranked[~derived.within_quota(ranked, quotas)], reasons.OVER_THE_RATE)


def store_augmented(workspace: Workspace, augmented: pd.DataFrame, settings: AugmentSettings) -> None:
    """A row that only waits for its review is not dropped, so that a round can take it."""
    articles = (
        Article(
            id=row["id"],
            source=settings.name,
            kind="copy",
            body=row["generated"],
            lang=row["lang"],
            dropped=None if row["reason"] == faults.NOT_REVIEWED else row["reason"],
            extra={"original": row["original"]},
            lineage=Lineage(
                parent_id=row["parent_id"], method=row["method"], model=row["model"], seed=settings.seed
            ),
        )
        for row in derived.records(augmented)
    )
    with workspace.transaction():
        left_behind = augmented_ids(workspace, settings.name) - set(augmented["id"])
        # A row that people dropped keeps their reason, in case a later run makes its text again.
        left_behind -= dropped_by_people(workspace, settings.name).keys()
        drop_articles(workspace, left_behind, reasons.SUPERSEDED, Cause("generate"))
        add_articles(workspace, articles, replace=True, cause=Cause("generate"))


def _drop(augmented: pd.DataFrame, rows: pd.DataFrame, reason: str) -> None:
    augmented.loc[augmented["id"].isin(rows["id"]) & augmented["reason"].isna(), "reason"] = reason
