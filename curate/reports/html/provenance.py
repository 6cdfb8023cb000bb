"""Where the rows came from, and where they were dropped."""

from collections import Counter
from dataclasses import dataclass

import pandas as pd

from curate.crawlers.reasons import explain as explain_page
from curate.curation.release.method import claim_wordings
from curate.publishers.aliases import publishers
from curate.schemas import reasons, stages
from curate.schemas.labels import AUTHENTIC, FAKE, UNLABELLED
from curate.store.claims import worded_by
from curate.store.provenance import count_lost_pages, count_traits
from curate.store.workspace import Workspace

WITH_A_TOPIC, IN_USE, WAITING = "with a topic", "in use", "waiting"
_READY_FATES = (FAKE, AUTHENTIC, WITH_A_TOPIC, IN_USE)
_FATES = (*_READY_FATES, UNLABELLED, WAITING, stages.DROPPED)

Counts = dict[str, dict[str, int]]


@dataclass(frozen=True)
class Provenance:
    field: str | None
    """What makes a row ready: its `label`, its `topic`, or for another target nothing."""
    fates: Counter[str]
    withdrawn: int
    """Rows that are no longer part of their import. No other count includes them."""
    sources: Counts
    dropped: Counts
    """By reason, then by source."""
    lost_pages: list[tuple[str, str, int]]
    copies: Counter[str]
    """Augmented rows by why they were dropped, or as `kept`."""
    bases: Counts
    outlets: Counts
    years: Counts
    fake_kinds: Counter[str]
    wordings: dict[str, int]
    languages: Counter[str]

    @property
    def collected(self) -> int:
        return self.fates.total()

    @property
    def ready_fates(self) -> list[str]:
        return [fate for fate in self.fates if fate in _READY_FATES]

    @property
    def ready(self) -> int:
        return sum(self.fates[fate] for fate in self.ready_fates)


def provenance(workspace: Workspace, target: str | None) -> Provenance:
    """`target` is that of the splits. Without splits, rows that have topics and no labels count by topic."""
    cells = count_traits(workspace)
    # A row that was dropped before its import was withdrawn keeps its own reason.
    withdrawn_sources = cells["source"][cells["dropped"] == reasons.WITHDRAWN]
    is_gone = ~cells["source"].isin(cells["source"][cells["dropped"].isna()])
    vacated = cells["dropped"].isin(reasons.VACATED) | (cells["source"].isin(withdrawn_sources) & is_gone)
    withdrawn, cells = int(cells.loc[vacated & (cells["kind"] != "copy"), "rows"].sum()), cells[~vacated]
    target = target or ("topic" if cells["label"].isna().all() and cells["has_topic"].any() else "label")
    field = target if target in ("label", "topic") else None
    cells = cells.assign(
        publisher=publishers(workspace, cells["outlet"]),
        fate=_fates(cells, field),
        reason=cells["dropped"].map(reasons.explain, na_action="ignore"),
    )
    collected = cells[cells["kind"] != "copy"]
    ready = collected[collected["fate"].isin(_READY_FATES)]
    fates = _counter(collected, "fate")
    return Provenance(
        field=field,
        fates=Counter({fate: fates[fate] for fate in _FATES if fates[fate]}),
        withdrawn=withdrawn,
        sources=_nested(collected, "source", "fate"),
        dropped=_nested(collected, "reason", "source"),
        lost_pages=[
            (explain_page(reason) if reason else "not fetched yet", source, pages)
            for reason, source, pages in count_lost_pages(workspace)
        ],
        copies=_counter(cells[cells["kind"] == "copy"].astype(object).fillna({"reason": "kept"}), "reason"),
        bases=_nested(ready, "basis", "label") if field == "label" else {},
        outlets=_nested(ready, "fate", "publisher"),
        years=_nested(ready, "fate", "year"),
        fake_kinds=_counter(ready[ready["fate"] == FAKE], "fake_kind"),
        wordings=claim_wordings(worded_by(workspace)),
        languages=_counter(ready if len(ready) else collected, "lang"),
    )


def _fates(cells: pd.DataFrame, field: str | None) -> list[str]:
    def fate(stage: str, label: str, has_topic: bool) -> str:
        if stage == stages.DROPPED:
            return stage
        if stage == stages.HELD or (stage == stages.DISPUTED and field == "label"):
            return WAITING
        if field == "label":
            return label if stage == stages.READY else UNLABELLED
        return IN_USE if field is None else WITH_A_TOPIC if has_topic else UNLABELLED

    return list(map(fate, cells["stage"], cells["label"], cells["has_topic"]))


def _counter(cells: pd.DataFrame, column: str) -> Counter[str]:
    totals = cells.groupby(column)["rows"].sum().sort_values(ascending=False, kind="stable")
    return Counter({str(value): int(rows) for value, rows in totals.items()})


def _nested(cells: pd.DataFrame, outer: str, inner: str) -> Counts:
    parts = {str(value): _counter(part, inner) for value, part in cells.groupby(outer)}
    return {value: dict(parts[value]) for value in _counter(cells, outer) if parts[value]}
