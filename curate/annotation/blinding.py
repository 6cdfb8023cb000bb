"""Keeping a round blind, by the rules and checks that the splits use.

This is the one module that imports from a higher layer, so that no way of starting a round shows stamps.
"""

import random
from collections.abc import Sequence

from curate.annotation.items import as_shown
from curate.schemas.annotation import Round
from curate.schemas.labels import LABELS
from curate.schemas.text_rules import TextRules
from curate.store.round_rows import Row, RowText
from curate.store.workspace import Workspace
from curate.text.model_text import TextMaker

MOST_ITEMS_CHECKED = 1000


def stamp_rules(workspace: Workspace) -> TextRules:
    from curate.curation.blinding import round_rules

    return round_rules(workspace)


def giveaways_in(workspace: Workspace, round_: Round, items: Sequence[tuple[Row, RowText]]) -> list[str]:
    """Sentences on whether anything that is still shown gives the items' class away."""
    if round_.form.field != "label":
        return []
    if len({row.label for row, _ in items} - {None}) < len(LABELS):
        return ["Whether the items give their class away was not measured: that needs rows of both labels."]
    from curate.curation.blinding import giveaways

    maker, texts = TextMaker(round_.text_rules), [text for row, text in items if row.label]
    sample = random.Random(0).sample(texts, min(len(texts), MOST_ITEMS_CHECKED))
    shown = {text.id: "\n".join(as_shown(text, round_, maker).values()) for text in sample}
    return giveaways(workspace, shown)
