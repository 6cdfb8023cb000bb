"""`curate import`: tables of texts into the workspace, all of them or none."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from itertools import islice
from pathlib import Path

from filelock import FileLock

from curate.console.terminal import progress
from curate.console.wording import counted
from curate.curation.transfer import rows as remarks
from curate.curation.transfer.labels import Written, read_labels
from curate.curation.transfer.ledger import Ledger
from curate.curation.transfer.options import ImportedFile, ImportOptions, ImportResult
from curate.curation.transfer.rows import RowMaker
from curate.curation.transfer.survey import Survey, survey_files
from curate.schemas.errors import UsageError
from curate.schemas.labels import LABELS, Label
from curate.store.workspace import Workspace

_REMARKS = {
    remarks.OTHER_LABEL: "Left unlabelled, since the value is neither class: {}.",
    remarks.AMBIGUOUS_DATE: "Left undated, since day and month could be either way round: {}. "
    "Import again with --date-order day-first or month-first.",
    remarks.UNREAD_DATE: "Left undated, since the date names no single day: {}.",
    remarks.UNNAMED_CELL: "Kept, but with a cell under no heading, so its cells may be shifted: {}.",
    remarks.NO_BODY: "Kept, with a headline and no body: {}.",
}
_CHANGES = {
    "relabelled": "Now labelled otherwise than by the earlier import: {}.",
    "replaced": "Taken out of use, since these options read other text from the same file: {}.",
    "no longer in file": "Kept as imported before, though the file no longer holds that text: {}. "
    "To keep only today's rows, withdraw the import and import again.",
    "opposed": "Has the text of a row from another file of this import, and the opposite label: {}. "
    "Both are kept, and stay out of the splits until adjudicated. If the earlier file was wrong, "
    "withdraw the import and import again.",
}


def import_files(workspace: Workspace, paths: Iterable[Path | str], options: ImportOptions) -> ImportResult:
    """Store every row of the files under `options.name`.

    A file imported before is read anew with these options. Other files add to the import.
    """
    _check_name(workspace, options.name)
    with progress("Reading") as advance:
        surveys = survey_files([Path(path) for path in paths], options, advance)
    meanings = _label_meanings(surveys, options)
    makers = [RowMaker(survey, meanings) for survey in surveys]
    total = sum(len(survey.text_keys) for survey in surveys)
    workspace.create()
    with FileLock(workspace.root / ".import.lock"), progress("Storing", total) as advance:
        counts = _store(workspace, surveys, makers, advance)
    return ImportResult(
        name=options.name,
        files=[
            ImportedFile(path=str(survey.path), rows=len(survey.text_keys), columns=_columns_used(survey))
            for survey in surveys
        ],
        rows=total,
        **{outcome: counts[outcome] for outcome in ("added", "updated", "unchanged")},
        dropped=Counter(reason for survey in surveys for reason in survey.reasons.values()),
        labels={label: counts[label] for label in (*LABELS, "unlabelled")},
        notes=list(_notes(surveys, makers, counts)),
    )


def _check_name(workspace: Workspace, name: str) -> None:
    for (known,) in workspace.db.execute("SELECT DISTINCT source FROM articles"):
        if known != name and known.casefold() == name.casefold():
            raise UsageError(f"{name!r} differs from {known!r} only in case. Use that name, or a new one.")


def _label_meanings(surveys: Sequence[Survey], options: ImportOptions) -> Mapping[Written, Label | None]:
    places: dict[Written, str] = {}
    for survey in surveys:
        if "label" not in survey.fields.columns and options.fake and not options.all:
            raise UsageError(
                f"{survey.path} has no label column for --fake. Name it with --label, or give every row "
                "one label with --all."
            )
        places = survey.label_places | places
    return read_labels(places, options)


def _store(
    workspace: Workspace,
    surveys: Sequence[Survey],
    makers: Sequence[RowMaker],
    advance: Callable[[int], None],
) -> Counter[str]:
    # One transaction over a large import would lock out a running crawl, and double the disk needed.
    in_steps = any(survey.held is None for survey in surveys)
    with nullcontext() if in_steps else workspace.transaction():
        ledger = Ledger(workspace.db, surveys[0].options.name, in_steps=in_steps)
        for survey, maker in zip(surveys, makers, strict=True):
            with workspace.transaction():
                ledger.start_file(survey)
            keys = iter(survey.text_keys)
            for batch in survey.batches():
                reasons = map(survey.reasons.get, batch.numbers)
                rows = list(zip(islice(keys, len(batch.rows)), reasons, maker.rows(batch), strict=False))
                with workspace.transaction():
                    ledger.store(rows)
                advance(len(rows))
        with workspace.transaction():
            ledger.finish()
            if any(survey.fields.is_export for survey in surveys):
                _restore_lineage(workspace, surveys[0].options.name)
    return ledger.counts


def _restore_lineage(workspace: Workspace, name: str) -> None:
    """Tie an exported translation to its original again, or the two could land in different splits."""
    exported = workspace.db.execute(
        """SELECT id, json_extract(extra, '$.id'), json_extract(extra, '$.parent_id')
        FROM articles JOIN texts USING (seq) WHERE source = ? ORDER BY seq""",
        [name],
    )
    new_ids: dict[str, str] = {}
    for new_id, old_id, old_parent in exported.fetchall():
        if old_parent and old_parent in new_ids:
            workspace.db.execute(
                """UPDATE articles SET parent_id = :parent,
                origin_seq = (SELECT coalesce(origin_seq, seq) FROM articles WHERE id = :parent),
                (method, model, seed) = (
                    SELECT json_extract(extra, '$.method'), json_extract(extra, '$.model'),
                        json_extract(extra, '$.seed')
                    FROM texts WHERE texts.seq = articles.seq
                ) WHERE id = :id""",
                {"id": new_id, "parent": new_ids[old_parent]},
            )
        new_ids[old_id] = new_id


def _columns_used(survey: Survey) -> dict[str, str]:
    columns = dict(survey.fields.columns)
    source = columns.pop("named_source", None)
    if source and not columns.keys() & {"outlet", "url"}:
        columns["outlet"] = source
    if survey.fields.is_claim:
        columns = {"claim": columns.pop("headline"), **columns}
    return columns


def _notes(surveys: Sequence[Survey], makers: Sequence[RowMaker], counts: Counter[str]) -> Iterator[str]:
    for survey, maker in zip(surveys, makers, strict=True):
        where = f" of {survey.path.name}" if len(surveys) > 1 else ""
        for kind, rows in sorted(maker.remarks.items()):
            yield _REMARKS[kind].format(f"{counted(rows, 'row')}{where} ({maker.examples[kind]})")
    for change, sentence in _CHANGES.items():
        if counts[change]:
            yield sentence.format(counted(counts[change], "row"))
