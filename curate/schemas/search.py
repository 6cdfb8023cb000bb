"""What `search` is asked for, and what it finds."""

from typing import Annotated

from curate.schemas.articles import Record
from curate.schemas.options import Option


class SearchSettings(Record):
    n: Annotated[int, Option("How many rows to give for each text.", "N", flags=("--n", "-n"), min=1)] = 10
    checked: Annotated[bool, Option("Only claims that have a verdict.")] = False
    semantic: Annotated[bool, Option("Also match by meaning and across languages. It needs torch.")] = False
    encoder: Annotated[
        str | None, Option("The model of --semantic. Default: by the languages.", "ID|DIR")
    ] = None


class Hit(Record):
    id: str
    score: float
    """Higher is better. It orders the rows for one text, and is no probability."""
    headline: str
    excerpt: str
    """The part of the body that matches best."""
    source: str
    lang: str | None
    kind: str
    published: str | None
    label: str | None
    rating: str | None
    """The fact-checker's verdict, as written."""
    url: str | None
    """For a claim, the link to its fact-check."""


class RankedHit(Hit):
    query: int
    """The number of the post's row, from 1."""
    rank: int
    post: str
    """The opening of the text that was searched for."""


class Found(Record):
    queries: int
    results: list[RankedHit]
    output: str | None


RESULT_COLUMNS = ["query", "rank", *Hit.model_fields, "post"]
