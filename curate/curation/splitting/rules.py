"""Choosing how the model's text is made, from samples that do not depend on the seed or on import order."""

import pandas as pd

from curate.curation.dedup.copies import in_batches
from curate.curation.splitting.rows import in_pool
from curate.publishers.repairs import with_repairs
from curate.schemas.splits import SplitSettings
from curate.schemas.text_rules import TextRules
from curate.store.texts import read_texts
from curate.store.workspace import Workspace
from curate.text.model_text import is_bare
from curate.text.questions import is_question

SHAPE_SAMPLE = 300
ARTICLE_TO_CLAIM_LENGTH = 3


def choose_rules(
    workspace: Workspace, rows: pd.DataFrame, settings: SplitSettings, notes: list[str]
) -> TextRules:
    """`rows` are the eligible rows, with the `group` that dedup and lineage give them."""
    shapes = _shapes(workspace, rows, settings)
    bare, asking = shapes["bare"], shapes["question"]
    headlines = settings.field == "headline"
    if settings.field == "auto" and bare.max() > 0.5 and shapes["article"].max() > 0.5:
        headlines = True
        notes.append(
            f"The text is the headline alone: {bare.max():.0%} of {bare.idxmax()} are bare claims, "
            "which length alone would tell from articles. --field full keeps the bodies."
        )
    if mostly_questions := bool(asking.max() > 0.5):
        notes.append(
            f"{asking.max():.0%} of {asking.idxmax()} are put as questions, "
            "so question framing is taken out of every headline."
        )
    rules = TextRules(field="headline" if headlines else "full", drop_questions=headlines or mostly_questions)
    return with_repairs(workspace, rows, rules) if settings.repair else rules


def extended_rules(workspace: Workspace, rows: pd.DataFrame, rules: TextRules) -> TextRules:
    """Earlier rules, with further ones for the outlets that are new. No other outlet's text changes."""
    is_new = ~rows["outlet"].fillna(rows["source"]).isin(list(rules.outlets))
    if not (rules.outlets and is_new.any()):
        return rules
    if rules.later:
        return rules.model_copy(update={"later": extended_rules(workspace, rows[is_new], rules.later)})
    return rules.model_copy(update={"later": with_repairs(workspace, rows[is_new], rules)})


def _shapes(workspace: Workspace, rows: pd.DataFrame, settings: SplitSettings) -> pd.DataFrame:
    """The shares of bare claims, articles and questions in each class, and each of a named test set."""
    is_tested = rows["source"].isin(settings.named_tests)
    sides = rows["target"] + " rows" + (" of " + rows["source"]).where(is_tested, "")
    sample = rows[is_tested | in_pool(rows, settings)].groupby(sides).head(SHAPE_SAMPLE)
    texts = (
        (headline.strip(), body.strip())
        for batch in in_batches(sample["seq"].to_numpy())
        for headline, body, *_ in zip(*read_texts(workspace, batch), strict=True)
    )
    measures = [
        (is_bare(headline, body), is_question(headline or body), bool(headline), len(body or headline))
        for headline, body in texts
    ]
    shapes = pd.DataFrame(measures, sample.index, ["bare", "question", "headline", "length"], "float64")
    bare = shapes["bare"] > 0
    # Posts a little longer than the claims are no articles, and cutting them would make the gap.
    is_long = shapes["length"] > ARTICLE_TO_CLAIM_LENGTH * shapes["length"][bare].median()
    shapes["article"] = ~bare & ((shapes["headline"] > 0) | is_long)
    return shapes.groupby(sides).mean()
