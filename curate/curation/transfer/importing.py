"""`curate import`: tables of texts into the workspace, all of them or none."""

import gc
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, nullcontext

from curate.console.terminal import progress
from curate.console.wording import counted
from curate.curation.transfer.exported import ExportedRows
from curate.curation.transfer.fields import FOLDER_SPLIT
from curate.curation.transfer.folders import gather_inputs
from curate.curation.transfer.labels import LabelCell, read_labels
from curate.curation.transfer.options import ImportedFile, ImportOptions, ImportResult
from curate.curation.transfer.rows import RowMaker
from curate.curation.transfer.storing import Importer
from curate.curation.transfer.survey import Survey, survey_files
from curate.schemas.errors import UsageError
from curate.schemas.labels import LABELS, UNLABELLED, Label
from curate.schemas.reasons import explain
from curate.store.imports import import_lock, source_names
from curate.store.workspace import Workspace
from curate.tables.columns import listed
from curate.tables.sources import Table
from curate.text.profiles import GENERIC

_CHANGES = {
    "relabelled": "Now labelled otherwise than by the earlier import: {}.",
    "replaced": "Taken out of use, since these options read other text from the same file: {}.",
    "reworded": "Corrected in place, since the file now has another text for it: {}. `curate show ID` has "
    "the earlier text, and `curate restore --last` brings it back.",
    "overruled": "Still labelled as you ruled or edited, though the file now says otherwise: {}.",
    "reused ids": "Added as new, since its id belonged to a quite different text: {}. To correct a text "
    "wholly, use `curate edit`.",
    "only similar": "Added as new, though a stored row has a similar text: {}. If such a row was meant as a "
    "correction, use `curate edit` and `curate drop`.",
    "left": "Kept as imported before, though the file no longer holds that text: {}. "
    "To drop such rows, import again with --replace.",
    "removed": "Dropped, since the file no longer holds it: {}.",
    "opposed": "Has the text of a row from another file of this import, and the opposite label: {}. "
    "Both are kept, and stay out of the splits until adjudicated. If the earlier file was wrong, "
    "withdraw the import and import again.",
}


def import_files(workspace: Workspace, paths: Table, options: ImportOptions) -> ImportResult:
    """Store every row of the files under `options.name`.

    A file imported before is read anew with these options. Other files add to the import.
    """
    _check_name(workspace, options.name)
    with ExitStack() as stack:
        # Rows hold no cycles, and looking for some after every 700 objects takes a tenth of the time.
        stack.callback(gc.set_threshold, *gc.get_threshold())
        gc.set_threshold(100_000)
        inputs, skipped = gather_inputs(paths, options, stack)
        with progress("Reading") as advance:
            surveys, without_text = survey_files(inputs, advance)
        meanings = _label_meanings(surveys, options)
        makers = [RowMaker(survey, meanings) for survey in surveys]
        exports = {maker: ExportedRows(workspace, maker.survey) for maker in makers if maker.is_export}
        total = sum(len(survey.numbers) for survey in surveys)
        workspace.create()
        with import_lock(workspace), progress("Storing", total) as advance:
            counts = _store(workspace, makers, exports, advance)
    notes = [
        *_notes(makers, counts, options),
        *(note for each in exports.values() for note in each.table.notes),
    ]
    if skipped := [*skipped, *(each.name for each in without_text)]:
        notes.append(f"Not read, since they are not tables of texts or articles: {listed(skipped)}.")
    identified = sum((maker.identified for maker in makers), Counter[str | None]())
    return ImportResult(
        name=options.name,
        files=list(map(_described, surveys)),
        rows=total,
        **{outcome: counts[outcome] for outcome in ("added", "updated", "unchanged")},
        dropped=Counter(explain(reason) for survey in surveys for reason in survey.reasons.values()),
        labels={label: counts[label] for label in (*LABELS, UNLABELLED)},
        languages={lang or GENERIC.code: rows for lang, rows in identified.most_common()},
        notes=notes,
    )


def _check_name(workspace: Workspace, name: str) -> None:
    for known in source_names(workspace):
        if known != name and known.casefold() == name.casefold():
            raise UsageError(f"{name!r} differs from {known!r} only in case. Use that name, or a new one.")


def _label_meanings(surveys: Sequence[Survey], options: ImportOptions) -> Mapping[LabelCell, Label | None]:
    places: dict[LabelCell, str] = {}
    for survey in surveys:
        if "label" not in survey.fields.columns and options.fake and not options.all:
            raise UsageError(
                f"{survey.input} has no label column for --fake. Name it with --label, or give every row "
                "one label with --all."
            )
        places = survey.label_places | places
    return read_labels(places, options)


def _store(
    workspace: Workspace,
    makers: Sequence[RowMaker],
    exports: Mapping[RowMaker, ExportedRows],
    advance: Callable[[int], None],
) -> Counter[str]:
    surveys = [maker.survey for maker in makers]
    # One transaction over a large import would lock out a running crawl, and double the disk needed.
    in_steps = any(survey.held is None for survey in surveys)
    with nullcontext() if in_steps else workspace.transaction():
        importer = Importer(workspace, surveys, in_steps=in_steps)
        for maker in makers:
            importer.start_file(maker.survey, maker.label_of)
            for batch in maker.survey.batches():
                rows = list(maker.rows(batch))
                with workspace.transaction():
                    importer.store(exports[maker].new_among(rows, batch.columns) if maker.is_export else rows)
                advance(len(rows))
        with workspace.transaction():
            importer.finish(set().union(*(each.known for each in exports.values())))
            for each in exports.values():
                each.finish()
    return sum((each.counts for each in exports.values()), importer.counts)


def _described(survey: Survey) -> ImportedFile:
    columns = dict(survey.fields.columns)
    if "own_id" in columns:
        columns = {"id": columns.pop("own_id"), **columns}
    source = columns.pop("named_source", None)
    if source and not columns.keys() & {"outlet", "url"}:
        columns["outlet"] = source
    if survey.fields.claim_field:
        columns = {"claim": columns.pop(survey.fields.claim_field), **columns}
    return ImportedFile(
        path=str(survey.input), rows=len(survey.numbers), columns=columns, is_export=survey.fields.is_export
    )


def _notes(makers: Sequence[RowMaker], counts: Counter[str], options: ImportOptions) -> Iterator[str]:
    for maker in makers:
        yield from maker.notes(f" of {maker.survey.input.name}" if len(makers) > 1 else "")
    if not options.split and any(FOLDER_SPLIT in maker.survey.fields.columns.values() for maker in makers):
        yield (
            "The names of folders or files, such as train and test, pin rows to those splits. To free them, "
            "import again with --split none."
        )
    for change, sentence in _CHANGES.items():
        if counts[change]:
            yield sentence.format(counted(counts[change], "row"))
