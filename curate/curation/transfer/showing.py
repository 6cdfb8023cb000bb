"""`curate show`: all that is known of one row."""

import json
from os.path import commonprefix
from typing import Any

from curate.console.terminal import show, show_paragraph, show_table
from curate.curation.transfer.values import EDITABLE
from curate.schemas import stages
from curate.schemas.annotation import Judgment
from curate.schemas.articles import Evidence, Record
from curate.schemas.history import EXTRA, Change
from curate.schemas.labels import UNLABELLED
from curate.schemas.merging import Conflict
from curate.schemas.reasons import explain
from curate.store.articles import stored_articles
from curate.store.conflicts import open_conflicts
from curate.store.history import read_history
from curate.store.imports import files_and_numbers
from curate.store.judgments import answer_history
from curate.store.lookup import differing_rulings, find_ids, matches_of, read_rows
from curate.store.versions import latest_versions, splits_folder
from curate.store.workspace import Workspace

_LONGEST_VALUE = 60
_CONTEXT = 20
_ONLY_FOR_PROGRAMS = ("given_basis",)
_CONFLICTS = {"tie": "the annotators tied", "merge": "the merged workspaces disagree"}


class Duplicate(Record):
    id: str
    kind: str
    similarity: float
    label: str | None


class RowDetails(Record):
    id: str
    source: str
    headline: str
    body: str
    label: str | None
    basis: str | None
    conflict: str | None
    stage: str
    dropped: str | None
    hold: str | None
    kind: str
    topic: str | None
    fake_kind: str | None
    rating: str | None
    url: str | None
    outlet: str | None
    published: str | None
    lang: str | None
    pinned_split: str | None
    parent_id: str | None
    method: str | None
    model: str | None
    extra: dict[str, Any]
    found_by: dict[str, str]
    imported_from: tuple[str, int] | None
    """The file, and the row's number in it."""
    original: dict[str, Any]
    """What the source gave, for each field that now has another value."""
    evidence: Evidence | None
    answers: list[Judgment]
    copies: list[Duplicate]
    splits: dict[str, str]
    """The row's part in the latest version of each of the splits."""
    history: list[Change]
    conflicts: list[Conflict]
    """The texts, drops and fields on which a merged workspace differs."""
    differing_rulings: list[str]
    """The same for the label and the topic, in sentences."""


def describe_row(workspace: Workspace, written_id: str) -> RowDetails:
    [article_id] = find_ids(workspace, [written_id])
    row = read_rows(workspace, [article_id])[article_id]
    [article] = stored_articles(workspace, [article_id])
    given = article.model_dump(mode="json") | {"label": row["given_label"]}
    given = {name: given[name] for name in EDITABLE if not (name == "topic" and article.lineage)}
    given |= {EXTRA + name: value for name, value in article.extra.items()}
    row["found_by"] = json.loads(row["found_by"] or "{}")
    return RowDetails(
        **{name: value for name, value in row.items() if name in RowDetails.model_fields},
        extra={name.removeprefix(EXTRA): value for name, value in row.items() if name.startswith(EXTRA)},
        imported_from=files_and_numbers(workspace, [article_id]).get(article_id),
        original={name: value for name, value in given.items() if value != row.get(name)},
        evidence=article.evidence,
        answers=answer_history(workspace, article_id),
        copies=[
            Duplicate(id=other, kind=kind, similarity=similarity, label=label)
            for other, kind, similarity, label in matches_of(workspace, row["seq"])
        ],
        splits=_parts(workspace, article_id),
        history=read_history(workspace, [article_id]),
        conflicts=open_conflicts(workspace, [article_id]),
        differing_rulings=differing_rulings(workspace, row["seq"]),
    )


def show_row(row: RowDetails) -> None:
    contradicted = f"the annotators contradict the {row.conflict} label"
    facts = {
        "Id": row.id,
        "Source": row.source + (", row {1:,} of {0}".format(*row.imported_from) if row.imported_from else ""),
        "Label": f"{row.label or UNLABELLED}{f' ({row.basis})' * bool(row.basis)}",
        "Stage": ": ".join(
            [stages.WORDING[row.stage], *map(explain, filter(None, [row.dropped or row.hold]))]
        ),
        "Kind": ", ".join(filter(None, (row.kind, row.fake_kind))),
        "Rating": row.rating,
        "Topic": row.topic,
        "Publisher": row.outlet,
        "Published": row.published,
        "Language": row.lang,
        "Address": row.url,
        "Made from": row.parent_id and f"{row.parent_id}, by {row.method}",
        "Pinned to": row.pinned_split,
        "Splits": ", ".join(f"{part} in {name}" for name, part in row.splits.items()),
        "Other columns": ", ".join(f"{name} = {_short(str(value))}" for name, value in row.extra.items()),
        "Conflict": row.conflict and _CONFLICTS.get(row.conflict, contradicted),
    }
    for title, text in facts.items():
        if text:
            show_paragraph(f"{title}: {text}")
    for line in (*row.differing_rulings, *(line for each in row.conflicts for line in each.lines())):
        show_paragraph(line, "  ")
    texts = {"Headline": row.headline, "Body": row.body}
    texts |= {f"Original {name}": row.original.get(name, "") for name in ("headline", "body")}
    if row.evidence:
        texts["Fact-check"] = "\n".join(filter(None, (row.evidence.headline, row.evidence.url)))
    for title, text in texts.items():
        if text.strip():
            show(f"\n{title}:")
            for paragraph in filter(str.strip, text.splitlines()):
                show_paragraph(paragraph, "  ", "")
    show()
    if row.answers:
        answers = (
            (each.annotator, each.label or "skipped", each.reason, each.answered_at) for each in row.answers
        )
        show_table(("annotator", "answer", "reason", "time"), answers, "Answers")
    if row.copies:
        duplicates = (list(vars(each).values()) for each in row.copies)
        show_table(list(Duplicate.model_fields), duplicates, "Duplicates")
    show("History:" if row.history else "The row has not been changed.")
    for change in row.history:
        if change.field not in _ONLY_FOR_PROGRAMS:
            show_paragraph(change_text(change), "  ")


def change_text(change: Change) -> str:
    """When, through what and by whom; then what changed, and why."""
    origin = (
        f"{change.action}{f' {change.round}' * bool(change.round)}{f' ({change.who})' * bool(change.who)}"
    )
    why = f" Reason: {change.reason}" if change.reason else ""
    return f"{change.at[:16]} UTC, {origin}: {what_changed(change)}.{why}"


def what_changed(change: Change) -> str:
    field, old, new = change.field.removeprefix(EXTRA), change.old or "", change.new or ""
    if change.field == "dropped":
        return explain(new) if new else "back in use" if old else "kept in use"
    if change.basis == "annotators":
        return (
            f"the annotators decided on the {field} {_short(new)}"
            if new
            else f"the annotators tied on the {field}"
        )
    if old == new:
        return f"{field} {_short(new)} {'no longer ' * bool(change.undoes)}confirmed"
    # Two long texts are shown from shortly before their first difference.
    shared = len(commonprefix([old, new]))  # noqa: RUF071 (these are texts, not paths)
    start = max(0, shared - _CONTEXT) if max(len(old), len(new)) > _LONGEST_VALUE else 0
    return f"{field} from {_short(old, start)} to {_short(new, start)}"


def _short(value: str, start: int = 0) -> str:
    if not value:
        return "nothing"
    end = start + _LONGEST_VALUE
    return f'"{"..." * bool(start)}{" ".join(value[start:end].split())}{"..." * (len(value) > end)}"'


def _parts(workspace: Workspace, article_id: str) -> dict[str, str]:
    parts = {}
    for manifest in latest_versions(workspace):
        import pyarrow.compute as pc
        import pyarrow.parquet as pq

        for part in manifest.files:
            with pq.ParquetFile(splits_folder(workspace, manifest.name) / f"{part}.parquet") as file:
                if pc.any(pc.equal(file.read(["id"])["id"], article_id)).as_py():
                    parts[manifest.name] = part
    return parts
