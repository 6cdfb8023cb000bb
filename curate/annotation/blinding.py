"""The checks around drawing a round's items. They belong to curation, whose commands hand them in."""

import random
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from curate.annotation.items import as_shown
from curate.schemas.annotation import Round
from curate.schemas.labels import LABELS
from curate.store.round_rows import PoolRow, RowText
from curate.text.model_text import TextMaker

MOST_ITEMS_CHECKED = 1000


class Checks(NamedTuple):
    prepare: Callable[[], None]
    """Runs once the request is known to be sound, before any row is drawn."""
    giveaways: Callable[[Mapping[str, str]], list[str]]
    """Sentences on whether these texts, by id, give their labels away."""

    def on_items(self, round_: Round, items: Sequence[tuple[PoolRow, RowText]]) -> list[str]:
        if not round_.form.is_label:
            return []
        if len({row.label for row, _ in items} - {None}) < len(LABELS):
            return [
                "Whether the items give their class away was not measured: that needs rows of both labels."
            ]
        maker, texts = TextMaker(round_.text_rules), [text for row, text in items if row.label]
        sample = random.Random(0).sample(texts, min(len(texts), MOST_ITEMS_CHECKED))
        return self.giveaways({text.id: "\n".join(as_shown(text, round_, maker).values()) for text in sample})
