"""Gathering what the workspace knows, and writing the page."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from curate import __version__
from curate.annotation.facts import RoundFacts, public_screening, round_facts
from curate.console.terminal import progress
from curate.curation.release.findings import public_audit
from curate.curation.release.method import default_title, describe_changes, task_of
from curate.reports.html.corpus import WORDS_SHOWN, Corpus, corpus_of_splits, labelled_corpus
from curate.reports.html.provenance import provenance
from curate.reports.html.rendering import public_environment
from curate.schemas.articles import Record
from curate.schemas.audit import Audit
from curate.schemas.errors import UsageError
from curate.schemas.runs import Scores
from curate.schemas.splits import Manifest
from curate.store.audits import read_audit, read_openings
from curate.store.changes import changes_since, read_by_id, rebuild_command
from curate.store.command_lines import command_line
from curate.store.reading import read_articles
from curate.store.runs import read_results
from curate.store.versions import read_manifest, read_versions
from curate.store.workspace import Workspace
from curate.tables.files import write_text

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
    task: str
    is_current: bool
    """False for an earlier version that the user did not ask for, which the page folds away."""
    changes: str
    """A sentence, if the store contradicts these splits."""
    audit: Audit | None
    results: list[Scores]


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
        covered = _covered(workspace, splits)
        current = [each for each in covered if each.is_current]
        # Every figure at the top of the page is of these splits, or of their task.
        main = max(current, key=lambda each: bool(each.results), default=None)
        rows = provenance(workspace, main.manifest.settings.target if main else None)
        if not rows.collected and not covered:
            raise UsageError(
                "There is nothing to report on yet. Run `curate crawl` or `curate import` first."
            )
        advance(1)
        corpora = _corpora(workspace, current, None if splits else rows.field, tokenizer)
        advance(1)
        audits = [each.audit for each in sorted(covered, key=lambda each: each is not main) if each.audit]
        if not splits and (of_all_rows := read_audit(workspace, None)):
            audits.append(public_audit(of_all_rows))
        target = main.manifest.settings.target if main else rows.field
        rounds, leading_round = _rounds(workspace, covered if splits else [], target)
        page = public_environment().get_template("page.html")
        html = page.render(
            title=title or default_title(rows.languages, target),
            day=date.today(),
            version=__version__,
            only_splits=bool(splits),
            main=main,
            rows=rows,
            corpora=corpora,
            tokenizer=tokenizer,
            words_shown=WORDS_SHOWN,
            screening=public_screening(workspace),
            rounds=rounds,
            leading_round=leading_round,
            splits=covered,
            audits=audits,
            openings=_openings(workspace, audits, rounds),
        )
        write_text(path, html)
        advance(1)
    return Report(
        path=str(path),
        splits=[each.name for each in covered],
        rounds=len(rounds),
        results=sum(len(each.results) for each in covered),
        notes=_notes(workspace, current, main, audits, corpora),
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


def _covered(workspace: Workspace, names: Sequence[str]) -> list[_Splits]:
    """The named splits, or else every version: the latest ones first, and `default` before the others."""
    manifests = [read_manifest(workspace, name) for name in names] or sorted(
        read_versions(workspace), key=lambda each: (each.names_a_version, each.base_name != "default")
    )
    distinct = {each.version_name: each for each in manifests}.values()
    return [_splits(workspace, each, is_current=bool(names) or not each.names_a_version) for each in distinct]


def _splits(workspace: Workspace, manifest: Manifest, *, is_current: bool) -> _Splits:
    name, sentence = manifest.name, ""
    if is_current and (changes := changes_since(workspace, manifest, list(manifest.files))).affected:
        sentence = f"The splits {name} are out of date: {describe_changes(changes)} since they were built."
    audit = (saved := read_audit(workspace, name)) and public_audit(saved)
    results = read_results(workspace, name)
    return _Splits(name, manifest, task_of(manifest), is_current, sentence, audit, results)


def _corpora(
    workspace: Workspace, covered: list[_Splits], field: str | None, tokenizer: str | None
) -> list[Corpus]:
    """One for each target: all the rows that have the field, or the first splits that have the target."""
    corpora = {}
    if field and (labelled := labelled_corpus(workspace, tokenizer, field)):
        corpora[field] = labelled
    for each in covered:
        if (target := each.manifest.settings.target) not in corpora:
            corpora[target] = corpus_of_splits(workspace, each.name, tokenizer)
    return list(corpora.values())


def _rounds(
    workspace: Workspace, asked_for: list[_Splits], target: str | None
) -> tuple[list[RoundFacts], RoundFacts | None]:
    """The rounds that judged rows of the page, and of those on the target the one that judged the most."""
    if not (rounds := round_facts(workspace)):
        return [], None
    shown = {id_ for each in asked_for for id_ in read_by_id(workspace, each.manifest, "label")}
    shown = shown or set(read_articles(workspace, ["id"])["id"])
    judged = {each.name: len(shown.intersection(each.answers["item"])) for each in rounds}
    rounds = [each for each in rounds if judged[each.name]]
    of_target = [each for each in reversed(rounds) if each.form.field == target]
    return rounds, max(of_target, key=lambda each: judged[each.name], default=None)


def _openings(workspace: Workspace, audits: list[Audit], rounds: list[RoundFacts]) -> dict[str, str]:
    flagged = [row.id for audit in audits for check in audit.checks for row in check.rows]
    disputed = [dispute.item for each in rounds for dispute in each.agreement.disputed]
    rows = read_openings(workspace, [*flagged, *disputed])
    in_use = set(read_articles(workspace, ["id"], ids=rows["id"])["id"])
    return {id_: text for id_, text in rows[["id", "text"]].to_numpy() if id_ in in_use}


def _notes(
    workspace: Workspace,
    current: list[_Splits],
    main: _Splits | None,
    audits: list[Audit],
    corpora: list[Corpus],
) -> list[str]:
    notes = [
        f"Corpus statistics are of a sample: {corpus.rows_read:,} of {corpus.rows:,} rows."
        for corpus in corpora
        if corpus.rows_read < corpus.rows
    ]
    for each in current:
        if each.changes and not each.manifest.names_a_version:
            notes.append(f"{each.changes} Run `{rebuild_command(workspace, each.manifest)}`.")
    option = ["--splits", main.name] if main else []
    audit = main.audit if main else next(iter(audits), None)
    if not (audit and audit.complete):
        notes.append(f"It has no full audit. Run `{command_line(workspace, 'audit', *option)}` to add one.")
    if not (main and main.results):
        command = command_line(workspace, "evaluate" if main else "build-splits", *option)
        notes.append(f"It has no results{' on the latest splits' if main else ''}. Run `{command}` next.")
    return notes
