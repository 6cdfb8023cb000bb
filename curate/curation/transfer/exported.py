"""Importing curate's own export: known rows take their corrected cells, and others keep their ids."""

import json
import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import compress
from typing import Any

from curate.curation.transfer.correcting import apply_edits
from curate.curation.transfer.edited import EditedTable
from curate.curation.transfer.fields import imported_name
from curate.curation.transfer.rows import FileRow
from curate.curation.transfer.survey import Survey
from curate.curation.transfer.values import EDITABLE
from curate.schemas.articles import Decision, Lineage
from curate.schemas.errors import UsageError
from curate.schemas.history import EXTRA, Cause
from curate.schemas.labels import AUTHENTIC, FAKE, UNLABELLED
from curate.schemas.names import checked_name
from curate.schemas.reasons import GIVEN_LABELS_DIFFER, UNFINISHED, VACATED
from curate.store.articles import drop_articles, update_articles
from curate.store.decisions import open_referrals, record_decisions, refer
from curate.store.lookup import read_rows, select_ids
from curate.store.workspace import Workspace

Lineages = dict[str, dict[str, Any]]
_ID = re.compile(r"[\w.:-]{1,64}")
_OPPOSITE: dict[str | None, str] = {FAKE: AUTHENTIC, AUTHENTIC: FAKE}
_ROUNDED = re.compile(r"\d[.,]\d+E\+\d+")


def _check_ids(survey: Survey) -> None:
    if repeated := [own_id for own_id, uses in Counter(survey.own_ids).items() if own_id and uses > 1]:
        first, second, *_ = compress(survey.numbers, (each == repeated[0] for each in survey.own_ids))
        raise UsageError(
            f"Rows {first:,} and {second:,} of {survey.input} have the same id, {repeated[0]}. If one of "
            "them is a new row, empty its id."
        )


class ExportedRows:
    def __init__(self, workspace: Workspace, survey: Survey) -> None:
        _check_ids(survey)
        self._workspace, self._survey = workspace, survey
        self.table = EditedTable(workspace, survey.input.name)
        self.known: set[str] = set()
        self.counts: Counter[str] = Counter()
        self._contested: dict[str, str] = {}
        self._vacated: list[str] = []
        self._decisions: list[Decision] = []
        self._lineages: Lineages = {}

    def new_among(self, rows: Sequence[FileRow], columns: Sequence[str]) -> Iterator[FileRow]:
        """Note the corrections of the rows that the workspace has, and yield the others."""
        ids = [self._id_of(row) for row in rows]
        stored = read_rows(self._workspace, filter(None, ids))
        further = [imported_name(name) for name in columns if self._survey.fields.kept_as_extra(name)]
        for row, article_id in zip(rows, ids, strict=True):
            if article_id in stored:
                self.known.add(article_id)
                if stored[article_id]["dropped"] == UNFINISHED:
                    self._as_it_was(row, article_id)
                    self._vacated.append(article_id)
                    self.counts.update(("added", row.details.given_label or UNLABELLED))
                elif not row.reason:
                    self._compare(row, stored[article_id], further)
            else:
                yield self._as_it_was(row, article_id) if article_id else row

    def finish(self) -> None:
        name, workspace = self._survey.input.name, self._workspace
        # Where the original is missing, a generated row stands by itself.
        wanted = (each["parent_id"] for each in self._lineages.values())
        parents = read_rows(workspace, wanted, with_text=False)
        lineages = {id_: each for id_, each in self._lineages.items() if each["parent_id"] in parents}
        update_articles(workspace, _parents_first(lineages), Cause("import", name), in_history=False)
        decisions = (each for each in self._decisions if each.article_id not in lineages)
        record_decisions(workspace, decisions, Cause("merge", name))
        if self._contested:
            referred = open_referrals(workspace, GIVEN_LABELS_DIFFER)
            refer(workspace, GIVEN_LABELS_DIFFER, referred | self._contested)
        drop_articles(workspace, self._vacated, None, Cause("import", name))
        apply_edits(workspace, self.table.edits, Cause("edit", name))

    def _id_of(self, row: FileRow) -> str:
        written = row.cells.get("id", "").strip()
        if _ROUNDED.fullmatch(written):
            # Excel took an id that has only digits for a number, and rounded it.
            for article_id in select_ids(self._workspace, "id NOT GLOB '*[^0-9e]*'"):
                with suppress(ValueError):
                    if math.isclose(float(article_id), float(written.replace(",", ".")), rel_tol=1e-5):
                        return article_id
        return written if _ID.fullmatch(written) else ""

    def _compare(self, row: FileRow, stored: dict[str, Any], further: Sequence[str]) -> None:
        options, extra = self._survey.options, json.loads(row.extra or "{}")
        read = {**row.details._asdict(), "label": row.details.given_label}
        read |= {"headline": row.headline, "body": row.body}
        asked = {"lang": options.lang, "pinned_split": options.split, "label": options.all}
        # A cell that is filled but could not be read corrects nothing.
        cells = {
            name: read[name]
            for name in EDITABLE
            if asked.get(name)
            or (name in row.cells and (read[name] or not row.cells[name].strip() or name == "label"))
        }
        cells |= {EXTRA + name: extra.get(name) for name in further}
        outcome = "unchanged"
        decision = _decision_in(row, stored["id"])
        is_undecided = stored["basis"] not in ("annotators", "adjudicated") and not stored["conflict"]
        if decision and decision.basis == "annotators" and is_undecided and not stored["parent_id"]:
            self._decisions.append(decision)
            cells.pop("label", None)
            outcome = "updated"
        if self.table.compare(stored, cells, row.cells.get("changes", "").strip()):
            outcome = "updated"
        if stored["dropped"] in VACATED:
            self._vacated.append(stored["id"])
            outcome = "added"
        self.counts[outcome] += 1
        self.counts[self.table.edits.get(stored["id"], {}).get("label", stored["label"]) or UNLABELLED] += 1

    def _as_it_was(self, row: FileRow, article_id: str) -> FileRow:
        cells = {name: cell.strip() for name, cell in row.cells.items()}
        if cells.get("parent_id"):
            lineage: dict[str, Any] = {name: cells.get(name) or None for name in Lineage.model_fields}
            seed = lineage["seed"] or ""
            self._lineages[article_id] = lineage | {"seed": int(seed) if seed.isdecimal() else None}
        if cells.get("conflict") == "merge":
            self._contested[article_id] = f"The workspace that wrote {self.table.name} had a conflict here."
        details = row.details
        if decision := _decision_in(row, article_id):
            self._decisions.append(decision)
            if cells.get("basis") in ("annotators", "adjudicated"):
                is_contradicted = cells.get("conflict") == "presumed"
                presumed = _OPPOSITE.get(decision.value) if is_contradicted else None
                details = details._replace(given_label=presumed, given_basis=presumed and "presumed")
        source = None
        with suppress(UsageError):
            source = checked_name(cells.get("source", ""))
        return row._replace(id=article_id, source=source, details=details)


def _decision_in(row: FileRow, article_id: str) -> Decision | None:
    """What people had decided about the row's label, as far as `basis` and `conflict` tell."""
    basis, conflict = (row.cells.get(name, "").strip() for name in ("basis", "conflict"))
    label = row.details.given_label
    # A ruling on the label would settle the row, whose text or another field is still disputed.
    if basis == "adjudicated" and conflict != "merge":
        return Decision(article_id=article_id, basis="adjudicated", value=label)
    if basis == "annotators" or conflict not in ("", "merge"):
        value = None if conflict == "tie" else label if basis == "annotators" else _OPPOSITE.get(label)
        return Decision(article_id=article_id, basis="annotators", value=value)
    return None


def _parents_first(lineages: Lineages) -> Lineages:
    """A spreadsheet may have sorted a translation above its original. Rows in a circle are left out."""
    ordered: Lineages = {}
    waiting = dict(lineages)
    while ready := [id_ for id_, each in waiting.items() if each["parent_id"] not in waiting]:
        ordered |= {article_id: waiting.pop(article_id) for article_id in ready}
    return ordered
