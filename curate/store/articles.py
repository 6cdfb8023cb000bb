"""The one writer of articles as their sources give them. What people change is in `corrections`."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from curate.schemas.articles import Article, Evidence, Lineage, json_or_none
from curate.schemas.history import EXTRA, PROGRAM, Basis, Cause
from curate.schemas.reasons import BY_HAND, CLAIM_REJECTED, UNFINISHED
from curate.store.fields import read_fields, read_originals, save_original, seq_of, write_field
from curate.store.history import Step, repeats_its_round, save_change
from curate.store.workspace import Workspace

Values = Mapping[str, Any]
Updates = Mapping[str, Values]
_FIELDS = (
    *("source", "kind", "outlet", "url", "lang", "topic", "fake_kind", "rating", "given_label"),
    *("given_basis", "pinned_split", "hold", "dropped", "batch"),
)
_COLUMNS = (*_FIELDS, "published", *Lineage.model_fields)
_NOT_IN_HISTORY = ("batch", "found_by")
_BY_PEOPLE = (BY_HAND, CLAIM_REJECTED)


def add_articles(
    workspace: Workspace, articles: Iterable[Article], *, replace: bool = False, cause: Cause = PROGRAM
) -> int:
    """Store the articles in one transaction and return how many were new.

    With `replace`, a known id takes the new fields. What people decided about it stays.
    """
    added, step = 0, Step(cause)
    with workspace.transaction() as db:
        for article in articles:
            values = _values(article)
            texts = {"extra": article.extra, "found_by": article.found_by}
            texts_in_order = (*map(json_or_none, texts.values()), article.headline, article.body)
            if not db.execute("SELECT 1 FROM articles WHERE id = ?", [article.id]).fetchone():
                added += 1
                insert_articles(db, ("id", *values), [(article.id, *values.values())], [texts_in_order])
                if article.lineage:
                    _follow_parent(db, article.id)
            elif replace:
                wording = {"headline": article.headline, "body": article.body}
                _update(db, article.id, values | texts | wording, step, in_history=article.kind != "copy")
            else:
                continue
            if evidence := article.evidence:
                db.execute(
                    "INSERT OR REPLACE INTO evidence SELECT seq, ?, ?, ? FROM articles WHERE id = ?",
                    (evidence.url, evidence.headline, evidence.body, article.id),
                )
    return added


def insert_articles(
    db: sqlite3.Connection,
    columns: Sequence[str],
    rows: Sequence[Sequence[object]],
    texts: Sequence[Sequence[object]],
) -> range:
    """Store new rows from plain values, which is far quicker for a large import. Return their `seq`.

    Each of `texts` holds `extra`, `found_by`, `headline` and `body`.
    """
    (first,) = db.execute("SELECT coalesce(max(seq), 0) + 1 FROM articles").fetchone()
    db.executemany(
        f"INSERT INTO articles (seq, {', '.join(columns)}) VALUES (?{', ?' * len(columns)})",
        ((seq, *row) for seq, row in enumerate(rows, first)),
    )
    db.executemany(
        "INSERT INTO texts (seq, extra, found_by, headline, body) VALUES (?, ?, ?, ?, ?)",
        ((seq, *text) for seq, text in enumerate(texts, first)),
    )
    return range(first, first + len(rows))


def update_articles(
    workspace: Workspace,
    updates: Updates | Iterable[tuple[str, Values]],
    cause: Cause,
    *,
    in_history: bool = True,
) -> int:
    """Give rows, by id, the values that their source now gives. Return how many rows changed."""
    step = Step(cause)
    pairs = updates.items() if isinstance(updates, Mapping) else updates
    with workspace.transaction() as db:
        return sum(
            _update(db, article_id, values, step, in_history=in_history) for article_id, values in pairs
        )


def drop_articles(
    workspace: Workspace, ids: Iterable[str], reason: str | None, cause: Cause = PROGRAM
) -> int:
    """Take rows out of use with a reason code, or put them back with None. Return how many changed.

    A row that was dropped by hand comes back only through `restore`.
    """
    changed, step = 0, Step(cause)
    basis: Basis = "adjudicated" if cause.action in ("drop", "restore", "claim") else "given"
    with workspace.transaction() as db:
        rows = db.execute(
            """SELECT id, dropped FROM articles WHERE id IN (SELECT value FROM json_each(?))
            AND dropped IS NOT ? AND (dropped IS NOT ? OR ?)""",
            (json.dumps(list(ids)), reason, BY_HAND, cause.action == "restore"),
        )
        for article_id, old in rows.fetchall():
            change = step.change(article_id, "dropped", basis, old, reason)
            if not (cause.round and repeats_its_round(db, change)):
                db.execute("UPDATE articles SET dropped = ? WHERE id = ?", (reason, article_id))
                save_change(db, change)
                changed += 1
    return changed


def finish_articles(db: sqlite3.Connection, files: Iterable[int]) -> None:
    """Put into use the new rows of these imported files, which were stored over many transactions."""
    db.executemany(
        "UPDATE articles SET dropped = NULL "
        "WHERE dropped = ? AND seq IN (SELECT seq FROM import_rows WHERE file = ?)",
        ((UNFINISHED, file) for file in files),
    )


def stored_articles(workspace: Workspace, ids: Iterable[str] | None = None) -> Iterator[Article]:
    """The rows as their sources gave them, without people's corrections, in the order they were stored."""
    names = ("seq", "id", *_COLUMNS, "headline", "body", "extra", "found_by")
    chosen = "SELECT seq FROM articles WHERE id IN (SELECT value FROM json_each(?))"
    rows = workspace.db.execute(
        f"""SELECT {", ".join(names)} FROM articles JOIN texts USING (seq)
        {"" if ids is None else f"WHERE seq IN ({chosen})"} ORDER BY seq""",
        [] if ids is None else [json.dumps(list(ids))],
    )
    for row in rows:
        values = dict(zip(names, row, strict=True))
        values |= {name: json.loads(values[name] or "{}") for name in ("extra", "found_by")}
        for field, value in read_originals(workspace.db, values.pop("seq")).items():
            holder = values["extra"] if field.startswith(EXTRA) else values
            holder[field.removeprefix(EXTRA)] = value
        lineage = {name: values.pop(name) for name in Lineage.model_fields}
        yield Article(
            **values,
            evidence=read_evidence(workspace, values["id"]),
            lineage=Lineage(**lineage) if lineage["parent_id"] else None,
        )


def read_evidence(workspace: Workspace, article_id: str) -> Evidence | None:
    row = workspace.db.execute(
        "SELECT e.url, e.headline, e.body FROM evidence AS e JOIN articles USING (seq) WHERE id = ?",
        [article_id],
    ).fetchone()
    return Evidence(url=row[0], headline=row[1], body=row[2]) if row else None


def _values(article: Article) -> dict[str, Any]:
    return {
        **{field: getattr(article, field) for field in _FIELDS},
        "published": article.published and article.published.isoformat(),
        **(vars(article.lineage) if article.lineage else dict.fromkeys(Lineage.model_fields)),
    }


def _follow_parent(db: sqlite3.Connection, article_id: str) -> None:
    db.execute(
        """UPDATE articles SET origin_seq = (
            SELECT coalesce(origin_seq, seq) FROM articles AS parent WHERE parent.id = articles.parent_id
        ) WHERE id = ?""",
        [article_id],
    )


def _update(
    db: sqlite3.Connection, article_id: str, values: Values, step: Step, *, in_history: bool = True
) -> bool:
    seq = seq_of(db, article_id)
    stored = read_fields(db, seq, values)
    originals = read_originals(db, seq)
    given = dict(values)
    if "found_by" in given:
        given["found_by"] = json_or_none(given["found_by"])
    if "extra" in given:
        extra = json.loads(json_or_none(given.pop("extra")) or "{}")
        given |= {field: None for field in stored if field.startswith(EXTRA)}
        given |= {EXTRA + name: value for name, value in extra.items()}
    if stored.get("dropped") in _BY_PEOPLE:
        del given["dropped"]
    before = stored | originals
    changed = {field: value for field, value in given.items() if value != before.get(field)}
    for field, value in changed.items():
        (save_original if field in originals else write_field)(db, seq, field, value)
        if in_history and field not in _NOT_IN_HISTORY:
            name = "label" if field == "given_label" else field
            save_change(db, step.change(article_id, name, "given", before.get(field), value))
    if "parent_id" in changed:
        _follow_parent(db, article_id)
    return bool(changed.keys() - _NOT_IN_HISTORY)
