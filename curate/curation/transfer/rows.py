"""From a file's cells to the fields of articles."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import date
from typing import NamedTuple

from curate.console.wording import counted
from curate.curation.transfer.fields import imported_name
from curate.curation.transfer.labels import LabelCell
from curate.curation.transfer.survey import Survey, cells_of
from curate.schemas.articles import json_or_none
from curate.schemas.errors import UsageError
from curate.schemas.labels import AUTHENTIC, Label
from curate.schemas.reasons import NO_CLAIM_FOUND, PROPOSAL
from curate.tables.header import Batch, is_unnamed, unnamed
from curate.tables.resaved import excel_day
from curate.text.dates import day_first_in, is_ambiguous, parse_date
from curate.text.identify import identify_languages
from curate.text.language_files import cached
from curate.text.profiles import language_code

_ISO_DATE = re.compile(r"(?:19[0-9]|20[0-5])[0-9]-[0-9]{2}-[0-9]{2}(?![0-9])")
_HOST = re.compile(r"(?:https?://)?(?:(?:www|m)\.)?((?:[\w-]+\.)+[^\W\d]{2,})(?![\w@.-])", re.IGNORECASE)
_PLATFORMS = {"youtube.com", "youtu.be", "facebook.com", "twitter.com", "x.com", "t.me", "instagram.com"}
_LANGUAGE_SAMPLE = 300

_UNREAD_DATE = "Date not read, since no single day was recognised in it: {}."
_AMBIGUOUS_DATE = (
    "Date not read, since day and month could be either way round: {}. "
    "Import again with --date-order day-first or month-first."
)
_UNNAMED_CELL = "Kept, but with a cell under no heading, so its cells may be shifted: {}."
_NO_BODY = "Kept, with a headline and no body: {}."
_OTHER_LABEL = "Left unlabelled, since the value is neither class: {}."
_JOINED_LINES = (
    "Read as one text, since quotation marks enclose its several lines: {}. If each of those lines is a "
    "row, delete the mark that opens the first line, and import again with --replace."
)


class Details(NamedTuple):
    """The columns of `articles` that an import fills."""

    kind: str
    outlet: str | None
    url: str | None
    lang: str | None
    published: str | None
    topic: str | None
    fake_kind: str | None
    rating: str | None
    given_label: str | None
    given_basis: str | None
    pinned_split: str | None
    hold: str | None


class FileRow(NamedTuple):
    number: int
    key: str
    """A hash of the import's name and the row's text."""
    reason: str | None
    """Why the row cannot be used."""
    headline: str
    body: str
    extra: str | None
    details: Details
    cells: dict[str, str]
    """By field, the cell as it is written."""
    id: str | None = None
    source: str | None = None
    """An exported row keeps its id and its source."""


class RowMaker:
    """Makes the rows of one file, and counts what the user should hear about."""

    def __init__(self, survey: Survey, meanings: Mapping[LabelCell, Label | None]) -> None:
        self.survey, self._fields, self._options = survey, survey.fields, survey.options
        self.is_export = survey.fields.is_export
        is_verdict = survey.fields.label_is_verdict
        self._labels = {cell.text: label for cell, label in meanings.items() if cell.is_verdict == is_verdict}
        order = survey.options.date_order
        unusual_dates = (text for text in survey.dates if not _ISO_DATE.match(text))
        self._day_first = order == "day-first" if order else day_first_in(unusual_dates)
        self._keys = iter(survey.text_keys)
        self._remarks: Counter[str] = Counter()
        self._examples: dict[str, str] = {}
        self.identified: Counter[str | None] = Counter()

    def rows(self, batch: Batch) -> Iterator[FileRow]:
        kept = [
            (place, imported_name(name) if self.is_export else name)
            for place, name in enumerate(batch.columns)
            if self._fields.kept_as_extra(name)
        ]
        unheaded = [name for place, name in kept if place and is_unnamed(name) and not self.is_export]
        names = list(self._fields.columns)
        columns = [cells_of(batch, self._fields, name) for name in names]
        written = [dict(zip(names, values, strict=True)) for values in zip(*columns, strict=True)]
        languages = self._languages(batch.numbers, written)
        for number, cells, given, lang in zip(batch.numbers, batch.rows, written, languages, strict=True):
            extra = {name: cells[place] for place, name in kept if cells[place]}
            if number in batch.overflow:
                beyond = enumerate(batch.overflow[number], len(cells))
                extra |= {unnamed(place): cell for place, cell in beyond}
            elif stray := [name for name in unheaded if name in extra]:
                self._remark(_UNNAMED_CELL, number, extra[stray[0]])
            headline, body = given.get("headline", ""), given.get("body", "")
            if not body and "body" in given and not self.is_export:
                self._remark(_NO_BODY, number, headline)
            if number in batch.doubtful:
                self._remark(_JOINED_LINES, number, body or headline)
            key, reason = next(self._keys), self.survey.reasons.get(number)
            details = self._details(number, given, lang)
            yield FileRow(number, key, reason, headline, body, json_or_none(extra), details, given)

    def notes(self, where: str) -> Iterator[str]:
        for sentence, rows in self._remarks.items():
            yield sentence.format(f"{counted(rows, 'row')}{where} ({self._examples[sentence]})")

    def label_of(self, written: str) -> str | None:
        return self._labels.get(written) or self._options.all

    def _languages(self, numbers: list[int], rows: list[dict[str, str]]) -> list[str | None]:
        """A whole batch is identified at once, so that short texts are settled by the others."""
        languages = [
            self._options.lang or (_language(row["lang"]) if "lang" in row else None) for row in rows
        ]
        openings = {
            place: f"{row.get('headline', '')} {row.get('body', '')[:_LANGUAGE_SAMPLE]}"
            for place, row in enumerate(rows)
            if not (languages[place] or ("lang" in row and row.get("id")))
        }
        for place, lang in zip(openings, identify_languages(list(openings.values())), strict=True):
            languages[place] = lang
            self.identified[lang] += numbers[place] not in self.survey.reasons
        return languages

    def _details(self, number: int, given: dict[str, str], lang: str | None) -> Details:
        text = {name: value for name, cell in given.items() if name != "body" and (value := cell.strip())}.get
        options = self._options
        label, basis = self._label(number, given)
        url = text("url")
        split = options.split or text("pinned_split")
        return Details(
            "claim" if self._fields.claim_field or given.get("kind") == "claim" else "article",
            text("outlet") if self.is_export else _outlet(text("outlet"), url, text("named_source")),
            url,
            lang,
            self._day(number, written, lang) if (written := text("published")) else None,
            text("topic"),
            None if label == AUTHENTIC and not self.is_export else text("fake_kind"),
            text("rating" if self.is_export or "rating" in given else "label"),
            label,
            basis,
            split if split in ("train", "val", "test") else None,
            text("hold") and (PROPOSAL if text("hold") == PROPOSAL else NO_CLAIM_FOUND),
        )

    def _label(self, number: int, given: dict[str, str]) -> tuple[str | None, str | None]:
        written = given.get("label", "")
        if label := self._labels.get(written):
            return label, given["basis"] if given.get("basis") in ("presumed", "verdict") else "imported"
        if written.strip() and (self._options.fake or not self._options.all):
            self._remark(_OTHER_LABEL, number, written)
            return None, None
        return (self._options.all, "presumed") if self._options.all else (None, None)

    def _day(self, number: int, written: str, lang: str | None) -> str | None:
        if iso := _ISO_DATE.match(written):
            with suppress(ValueError):
                return date.fromisoformat(iso[0]).isoformat()
        if day := excel_day(written) or parse_date(written, lang, day_first=self._day_first):
            return day.isoformat()
        self._remark(_AMBIGUOUS_DATE if is_ambiguous(written) else _UNREAD_DATE, number, written)
        return None

    def _remark(self, sentence: str, number: int, value: str) -> None:
        if number not in self.survey.reasons:
            self._remarks[sentence] += 1
            self._examples.setdefault(sentence, f"row {number:,}: {value[:30]!r}")


@cached
def _language(written: str) -> str | None:
    with suppress(UsageError):
        return language_code(written.strip()) if written else None
    return None


def _outlet(named: str | None, url: str | None, source: str | None) -> str | None:
    """A column called `source` comes last, since some files use it for the person quoted."""
    if named:
        return _host(named) or named
    host = _host(url) if url else None
    if source and (host is None or host in _PLATFORMS):
        return _host(source) or source
    return host


def _host(address: str) -> str | None:
    return match[1].lower() if " " not in address[:30] and (match := _HOST.match(address[:300])) else None
