"""What a release is asked to be, and what `export` says of it."""

from typing import Annotated

from curate.schemas.articles import Record
from curate.schemas.options import Option


class ReleaseSettings(Record):
    splits: Annotated[
        str, Option("For a release: the splits, or one version of them, such as default.v1.", "NAME")
    ] = "default"
    without_text: Annotated[bool, Option("For a release: only URLs, hashes and labels.")] = False
    keep_contacts: Annotated[
        bool, Option("For a release: do not mask phone numbers and e-mail addresses.")
    ] = False
    licence: Annotated[
        str | None,
        Option("For a release: an id such as cc-by-4.0, or a URL.", "ID", ("--licence", "--license")),
    ] = None
    title: Annotated[str | None, Option("For a release: its title.", "TEXT")] = None
    url: Annotated[str | None, Option("For a release: where it will be published.", "URL")] = None


class Release(Record):
    folder: str
    splits: str
    version: int
    without_text: bool
    licence: str
    rows: dict[str, int]
    masked: int
    """Rows in which a phone number or an e-mail address was masked."""
    changes: dict[str, int]
    """Rows added, removed, relabelled, reworded and moved since the version before."""
    files: list[str]
    notes: list[str]
