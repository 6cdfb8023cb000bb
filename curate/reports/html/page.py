"""Gathering what the workspace knows, and writing the page."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from importlib.metadata import version
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from curate.console.terminal import printable, progress
from curate.console.wording import percent
from curate.curation.release.method import BASES, default_title, describe_splits, without_folders
from curate.curation.release.rounds import public_rounds
from curate.reports.html import charts
from curate.reports.html.corpus import Corpus, corpus_of_splits, labelled_corpus
from curate.reports.html.provenance import provenance
from curate.schemas.articles import Record
from curate.schemas.audit import Audit
from curate.schemas.errors import UsageError
from curate.schemas.runs import Result
from curate.schemas.splits import Manifest
from curate.store.audits import read_audit, read_openings
from curate.store.runs import read_results
from curate.store.splits import read_manifest, splits_names
from curate.store.workspace import Workspace
from curate.tables.files import write_text
from curate.text.contacts import hide_contacts

REPORT_FILE = "report.html"
_SIGNATURE = b'<meta name="generator" content="curate">'


class Report(Record):
    path: str
    splits: list[str]
    rounds: int
    results: int
    notes: list[str]
    """What the page lacks or sampled, with the command that would fill the gap."""


@dataclass(frozen=True)
class _Splits:
    name: str
    manifest: Manifest
    audit: Audit | None
    results: list[Result]

    @property
    def target(self) -> str:
        return str(self.manifest.settings.get("target", "label"))


def write_report(
    workspace: Workspace,
    path: Path | str | None = None,
    *,
    splits: Sequence[str] = (),
    title: str | None = None,
    tokenizer: str | None = None,
) -> Report:
    """Write the page, in place of an earlier report but of no other file. Annotators get pseudonyms."""
    path = _checked_path(Path(path).expanduser() if path else workspace.root / REPORT_FILE)
    with progress("Writing the report", 3) as advance:
        rows = provenance(workspace)
        if not rows.collected:
            raise UsageError(
                "There is nothing to report on yet. Run `curate crawl` or `curate import` first."
            )
        covered = [_splits(workspace, name) for name in dict.fromkeys(splits) or _current_splits(workspace)]
        advance(1)
        corpora = _corpora(workspace, covered, tokenizer, only_splits=bool(splits))
        advance(1)
        audits = _audits(workspace, covered, only_splits=bool(splits))
        rounds = public_rounds(workspace)
        quoted = [row.id for audit in audits for check in audit.checks for row in check.rows]
        openings = read_openings(
            workspace, [*quoted, *(item.id for each in rounds for item in each.disputed)]
        )
        page = _environment().get_template("page.html")
        html = page.render(
            title=title or default_title(rows.languages),
            day=date.today(),
            version=version("news-curate"),
            rows=rows,
            corpora=corpora,
            tokenizer=tokenizer,
            rounds=rounds,
            splits=covered,
            audits=audits,
            comparisons=charts.comparisons(
                {each.name: each.results for each in covered if each.target == "label"}
            ),
            openings=dict(zip(openings["id"], openings["text"].map(hide_contacts), strict=True)),
        )
        write_text(path, html)
        advance(1)
    return Report(
        path=str(path),
        splits=[each.name for each in covered],
        rounds=len(rounds),
        results=sum(len(each.results) for each in covered),
        notes=_notes(covered, audits, corpora),
    )


def _checked_path(path: Path) -> Path:
    if path.is_dir():
        path /= REPORT_FILE
    if path.suffix.lower() not in (".html", ".htm"):
        raise UsageError(f"The report is an HTML page, so it cannot be {path.name}. End the name in .html.")
    if path.exists():
        with path.open("rb") as file:
            if (opening := file.read(500)) and _SIGNATURE not in opening:
                raise UsageError(
                    f"{path} is not a report of curate's, so it stays. Name another file with -o."
                )
    return path.resolve()


def _current_splits(workspace: Workspace) -> list[str]:
    """All but the older, numbered versions."""
    names = [name for name in splits_names(workspace) if not re.search(r"\.v\d+$", name)]
    return sorted(names, key=lambda name: name != "default")


def _splits(workspace: Workspace, name: str) -> _Splits:
    return _Splits(
        name, read_manifest(workspace, name), read_audit(workspace, name), read_results(workspace, name)
    )


def _corpora(
    workspace: Workspace, covered: list[_Splits], tokenizer: str | None, *, only_splits: bool
) -> list[Corpus]:
    """One for each target: all the labelled rows, or the first splits that have the target."""
    labelled = None if only_splits else labelled_corpus(workspace, tokenizer)
    corpora = {"label": labelled} if labelled else {}
    for each in covered:
        if each.target not in corpora:
            corpora[each.target] = corpus_of_splits(workspace, each.name, tokenizer)
    return list(corpora.values())


def _audits(workspace: Workspace, covered: list[_Splits], *, only_splits: bool) -> list[Audit]:
    found = [*(each.audit for each in covered), None if only_splits else read_audit(workspace, None)]
    return sorted(filter(None, found), key=lambda audit: not audit.complete)


def _notes(covered: list[_Splits], audits: list[Audit], corpora: list[Corpus]) -> list[str]:
    notes = [
        f"Corpus statistics are of a sample: {corpus.rows_read:,} of {corpus.rows:,} rows."
        for corpus in corpora
        if corpus.rows_read < corpus.rows
    ]
    if not any(audit.complete for audit in audits):
        option = f" --splits {covered[0].name}" if covered else ""
        notes.append(f"It has no full audit of the present rows. Run `curate audit{option}` to add one.")
    if not any(each.results for each in covered):
        notes.append(f"It has no results. Run `curate {'evaluate' if covered else 'build-splits'}` next.")
    return notes


def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_shown,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "whole": lambda number: f"{number:,.0f}",
        "percent": percent,
        "place": lambda share: f"{100 * min(max(share, 0), 1):.2f}%",
        "prose": _prose,
        "example": _example,
        "public": without_folders,
        "hide_contacts": hide_contacts,
    }
    functions = (charts.by_test, charts.colours, charts.shares_by_year, charts.ticks, describe_splits)
    environment.globals |= {"bases": BASES, **{function.__name__: function for function in functions}}
    return environment


def _shown(value: Any) -> Any:
    if value is None:
        return "–"
    if isinstance(value, int | float):
        return f"{value:,}" if isinstance(value, int) else f"{value:.3f}"
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _prose(sentence: str) -> Markup:
    """One of curate's own sentences, with its `code` set as code."""
    pieces = re.split("`([^`]+)`", printable(sentence))
    return Markup().join(
        Markup("<code>{}</code>").format(piece) if i % 2 else piece for i, piece in enumerate(pieces)
    )


def _example(example: str) -> Markup:
    """`quoted text: its counts`, isolated so that right-to-left text does not pull the counts in."""
    quoted, colon, counts = printable(example).rpartition(": ")
    return Markup("<bdi>{}</bdi>{}<bdi>{}</bdi>").format(quoted, colon, counts)
