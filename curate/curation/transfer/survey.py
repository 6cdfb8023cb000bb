"""The first pass over an import's files: all that must be known, or refused, before a row is stored."""

import json
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

import xxhash

from curate.curation.transfer.fields import Fields, NoTextColumn, choose_fields, field_named
from curate.curation.transfer.inputs import InputTable
from curate.curation.transfer.labels import LabelCell
from curate.curation.transfer.options import ImportOptions
from curate.schemas.errors import CurateError, UsageError
from curate.schemas.reasons import MISALIGNED, NO_TEXT, explain
from curate.store.imports import FileIdentity
from curate.tables.header import Batch
from curate.text.labels import meaning_of
from curate.text.normalise import normalise

HELD_CHARACTERS = 100_000_000
"""Files up to this size stay in memory for the second pass; larger ones are read again."""
_MOST_LABEL_VALUES = 1000
_ID_LENGTH = 20


@dataclass
class Survey:
    input: InputTable
    options: ImportOptions
    fields: Fields = field(default_factory=lambda: Fields({}))
    bytes_digest: str = ""
    numbers: list[int] = field(default_factory=list)
    own_ids: list[str] = field(default_factory=list)
    text_keys: list[str] = field(default_factory=list)
    reasons: dict[int, str] = field(default_factory=dict)
    """Why a row cannot be used, by its number."""
    label_places: dict[LabelCell, str] = field(default_factory=dict)
    dates: set[str] = field(default_factory=set)
    characters: int = 0
    held: list[Batch] | None = field(default_factory=list)

    @property
    def identity(self) -> FileIdentity:
        texts_digest = xxhash.xxh3_128_hexdigest("".join(self.text_keys).encode())
        return FileIdentity(self.options.name, self.input.location, self.bytes_digest, texts_digest)

    def batches(self) -> Iterator[Batch]:
        if self.held is not None:
            yield from self.held
            return
        yield from self.input.batches()
        if self.input.digest() != self.bytes_digest:
            raise CurateError(f"{self.input} changed while it was being read. Run the import again.")


def survey_files(
    inputs: Sequence[InputTable], advance: Callable[[int], None]
) -> tuple[list[Survey], list[InputTable]]:
    """One survey for each distinct file, and the files in folders that hold no texts."""
    if not inputs:
        raise UsageError("Name at least one file to import.")
    surveys: dict[str, Survey] = {}
    skipped: list[InputTable] = []
    room = HELD_CHARACTERS
    for each in inputs:
        try:
            survey = _survey(each, room, advance)
        except NoTextColumn:
            skipped.append(each)
            if not each.is_optional or len(skipped) == len(inputs):
                raise
        else:
            room -= survey.characters
            surveys.setdefault(survey.bytes_digest, survey)
    return list(surveys.values()), skipped


def cells_of(batch: Batch, fields: Fields, name: str) -> list[str]:
    column = fields.columns.get(name)
    if column is None or column not in batch.columns:
        return [""] * len(batch.rows)
    cells = batch.column(column)
    if name == "body" and not fields.is_export:
        return [_paragraphs_joined(cell) if cell.startswith(('["', '[{"')) else cell for cell in cells]
    return cells


def _paragraphs_joined(cell: str) -> str:
    """Scrapers often save a body as a JSON list of its paragraphs, or of blocks that hold them."""
    try:
        blocks = json.loads(cell)
        texts = [each if isinstance(each, str) else each.get("text", each.get("content")) for each in blocks]
        return "\n".join(text for text in texts if text is not None).encode(errors="replace").decode()
    except (ValueError, TypeError, AttributeError, RecursionError):
        return cell


def _survey(source: InputTable, room: int, advance: Callable[[int], None]) -> Survey:
    survey = Survey(source, source.options)
    columns = None
    for batch in source.batches():
        if batch.columns != columns:
            columns = batch.columns
            _choose_fields(survey, batch)
        _note_texts(survey, batch)
        _note_labels(survey, batch)
        survey.numbers += batch.numbers
        survey.own_ids += map(str.strip, cells_of(batch, survey.fields, "own_id"))
        survey.dates.update(cells_of(batch, survey.fields, "published"))
        survey.characters += batch.characters
        if survey.held is not None and survey.characters <= room:
            survey.held.append(batch)
        else:
            survey.held = None
        advance(len(batch.rows))
    if len(survey.reasons) == len(survey.text_keys):
        reasons = Counter(map(explain, survey.reasons.values()))
        why = (
            ", ".join(f"{rows:,} with {reason}" for reason, rows in reasons.items()) or "it is only a header"
        )
        raise UsageError(f"{source} has no usable row ({why}). Check the file, and --text.")
    _check_header(survey)
    survey.bytes_digest = source.digest()
    return survey


def _choose_fields(survey: Survey, batch: Batch) -> None:
    first_id = next(filter(None, batch.column("id")), "") if "id" in batch.columns else ""
    try:
        fields = choose_fields(batch.columns, survey.options, first_id)
    except UsageError as error:
        raise type(error)(f"Cannot import {survey.input}: {error}") from error
    for name in ("headline", "body", "label"):
        earlier = survey.fields.columns.get(name)
        if earlier not in (None, fields.columns.get(name)):
            raise UsageError(
                f"Cannot import {survey.input}: its first rows hold the {name} in {earlier!r}, and later "
                "ones have other keys. Name the columns with --text, --headline and --label."
            )
    survey.fields = fields


def _check_header(survey: Survey) -> None:
    """A label column that is headed by one of its own values has no heading."""
    columns = survey.fields.columns
    text, label = columns.get("body") or columns["headline"], columns.get("label")
    values = {cell.text for cell in survey.label_places}
    is_a_value = label and (label in values or meaning_of(label, rating=True))
    if is_a_value and not (survey.options.no_header or field_named(text)) and len(text.split()) > 2:
        raise UsageError(
            f"The first row of {survey.input} is data, not a header. Add --no-header, and give each column "
            "by its number, as in --text 1 --label 2."
        )


def _note_texts(survey: Survey, batch: Batch) -> None:
    seed = xxhash.xxh3_64_intdigest(survey.options.name.encode())
    texts = (cells_of(batch, survey.fields, name) for name in ("headline", "body", "hold"))
    for number, headline, body, hold in zip(batch.numbers, *texts, strict=True):
        text = f"{headline.strip()}\x1f{body.strip()}"
        if "\r" in text:
            text = text.replace("\r\n", "\n")
        digest = xxhash.xxh3_128_hexdigest(text.encode("utf-16-le"), seed)
        survey.text_keys.append(digest[:_ID_LENGTH])
        if number in batch.overflow:
            survey.reasons[number] = MISALIGNED
        elif not text[:1].isalnum() and not text[1:2].isalnum() and not (normalise(text) or hold):
            survey.reasons[number] = NO_TEXT


def _note_labels(survey: Survey, batch: Batch) -> None:
    first_rows: dict[str, int] = {}
    for number, text in zip(batch.numbers, cells_of(batch, survey.fields, "label"), strict=True):
        if number not in survey.reasons:
            first_rows.setdefault(text, number)
    is_verdict = survey.fields.label_is_verdict
    for text, number in first_rows.items():
        survey.label_places.setdefault(LabelCell(text, is_verdict), f"row {number:,} of {survey.input.name}")
    if len(survey.label_places) > _MOST_LABEL_VALUES:
        raise UsageError(
            f"The column {survey.fields.columns['label']!r} of {survey.input} has too many different "
            "values for a label. Name another with --label, or add --label none."
        )
