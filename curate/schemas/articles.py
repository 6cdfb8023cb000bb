"""The row of a data set, with its evidence and its lineage."""

import json
from datetime import date
from hashlib import blake2b
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, model_validator

from curate.schemas.labels import DecidedBasis, GivenBasis, Label, SplitPart

MARKS_OF_AN_EXPORT = frozenset({"id", "source", "headline", "body", "label", "basis", "kind"})
"""A table with all these columns was written by `curate export`."""
_encode = json.JSONEncoder(ensure_ascii=False, default=str).encode


def stable_id(*parts: str) -> str:
    """An id that depends on its parts alone, so the same input has it in every workspace."""
    digest = blake2b(digest_size=10)
    for part in parts:
        encoded = part.encode("utf-8", "surrogatepass")
        digest.update(len(encoded).to_bytes(8, "big"))
        digest.update(encoded)
    return digest.hexdigest()


class Record(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Evidence(Record):
    """The fact-check that a claim came from. It holds the answer, so no model or annotator sees it."""

    url: str | None = None
    headline: str = ""
    body: str = ""


class Lineage(Record):
    """How a generated row was made from a stored one."""

    parent_id: str
    method: str
    model: str | None = None
    seed: int | None = None


class Article(Record):
    """One row, with its text as it came. A claim's wording is its headline."""

    id: str
    source: str
    """The crawled source or the import that the row belongs to."""
    headline: str = ""
    body: str = ""
    kind: Literal["article", "claim", "copy"] = "article"
    """`copy` is the stored name for an augmented row, which enters splits only through `augment`."""
    outlet: str | None = None
    """The publisher or domain, since one import can hold many."""
    url: str | None = None
    lang: str | None = None
    published: date | None = None
    topic: str | None = None
    fake_kind: str | None = None
    rating: str | None = None
    """The fact-checker's verdict, or the imported label, as written."""
    given_label: Label | None = None
    given_basis: GivenBasis | None = None
    pinned_split: SplitPart | None = None
    hold: str | None = None
    """Why the row waits for a person to word its claim."""
    dropped: str | None = None
    batch: str | None = None
    """The import or crawl that stored the row."""
    extra: dict[str, Any] = {}
    """Further columns of an imported file, or further fields of a page."""
    found_by: dict[str, str] = {}
    """For each crawled field, the way of extraction that gave it."""
    evidence: Evidence | None = None
    lineage: Lineage | None = None

    @model_validator(mode="after")
    def _label_has_a_basis(self) -> Self:
        if (self.given_label is None) != (self.given_basis is None):
            raise ValueError("given_label and given_basis go together")
        return self


class Decision(Record):
    """What people concluded about one field of a row. A later decision replaces it but does not erase it."""

    article_id: str
    field: str = "label"
    """`label`, `topic`, `review` (accept or reject an augmented row), or the name of a user's own task."""
    basis: DecidedBasis
    value: str | None
    """None: the annotators tied, or the lead ruled that the row cannot be labelled."""
    confidence: float | None = None
    round: str | None = None


def json_or_none(fields: dict[str, Any]) -> str | None:
    return _encode(fields) if fields else None
