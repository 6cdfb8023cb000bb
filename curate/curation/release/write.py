"""Writing a release."""

import filecmp
import json
import shlex
from datetime import date
from pathlib import Path
from typing import Any

import pandas as pd

from curate.console.terminal import printable, show, show_table
from curate.curation.audit.run import audit
from curate.curation.release.card import card
from curate.curation.release.contents import Contents, checked_url, parse_licence
from curate.curation.release.croissant import croissant
from curate.curation.release.method import default_title
from curate.curation.release.rounds import public_rounds
from curate.curation.release.tables import write_judgments, write_splits
from curate.schemas.articles import Record
from curate.schemas.audit import Audit
from curate.schemas.errors import UsageError
from curate.schemas.splits import Manifest
from curate.store.audits import read_audit
from curate.store.reading import read_articles
from curate.store.runs import read_results
from curate.store.splits import read_manifest, read_split
from curate.store.workspace import Workspace
from curate.tables.files import staged

CARD_FILE, CROISSANT_FILE, AUDIT_FILE = "README.md", "croissant.json", "audit.json"
_PUBLIC_CHECK_FIELDS = {"name", "title", "severity", "score", "chance", "finding", "flagged"}


class Release(Record):
    folder: str
    splits: str
    without_text: bool
    licence: str
    rows: dict[str, int]
    files: list[str]
    notes: list[str]


def write_release(
    workspace: Workspace,
    folder: Path | str,
    *,
    splits: str = "default",
    without_text: bool = False,
    licence: str | None = None,
    title: str | None = None,
    url: str | None = None,
) -> Release:
    """Write the splits, their card and their metadata into a new or empty folder.

    The splits get a full audit first, unless they have had one. A folder that holds this very release is
    left as it is, and one that holds anything else is refused.
    """
    folder = Path(folder).expanduser().resolve()
    terms, url = parse_licence(licence), checked_url(url)
    manifest = read_manifest(workspace, splits)
    is_taken = folder.exists() and (not folder.is_dir() or any(folder.iterdir()))
    if is_taken and not (folder / CROISSANT_FILE).is_file():
        raise _taken(folder)
    ids = _ids_in_use(workspace, manifest)
    saved = read_audit(workspace, splits)
    findings = saved if saved and saved.complete else audit(workspace, splits)
    rounds = public_rounds(workspace, str(manifest.settings.get("target", "label")))
    with staged(folder) as destination:
        draft = destination.with_name(destination.name + ".draft")
        files, tally = write_splits(workspace, manifest, draft, without_text=without_text)
        contents = Contents(
            title=" ".join(printable(title or "").split()) or default_title(tally.langs, manifest),
            licence=terms,
            url=url,
            day=date.fromtimestamp((folder / CROISSANT_FILE).stat().st_mtime) if is_taken else date.today(),
            without_text=without_text,
            manifest=manifest,
            splits=files,
            judgments=write_judgments(workspace, rounds, ids, draft),
            tally=tally,
            rounds=rounds,
            audit=findings,
            results=read_results(workspace, splits),
        )
        _write_documents(draft, contents)
        names = [CARD_FILE, CROISSANT_FILE, AUDIT_FILE, *(file.path for file in contents.files)]
        if not is_taken:
            draft.rename(destination)
        elif filecmp.cmpfiles(draft, folder, names, shallow=False)[0] != names:
            raise _taken(folder)
    return Release(
        folder=str(folder),
        splits=splits,
        without_text=without_text,
        licence=terms.id,
        rows={file.split: file.rows for file in contents.files},
        files=names,
        notes=_notes(contents),
    )


def show_release(release: Release) -> None:
    show(f"A release of the splits {release.splits!r} is in {release.folder}\n")
    show_table(["part", "rows"], release.rows.items())
    for note in release.notes:
        show(note)
    show(f"Next: read {Path(release.folder).name}/{CARD_FILE}, add your names to it, and publish the folder.")


def _taken(folder: Path) -> UsageError:
    held = "a release that differs from this one" if (folder / CROISSANT_FILE).is_file() else "other files"
    return UsageError(
        f"{folder} already holds {held}, and nothing there was changed. Name a new or empty folder."
    )


def _ids_in_use(workspace: Workspace, manifest: Manifest) -> "pd.Series[str]":
    """The ids of the splits. A row that someone has taken out of use must not be published."""
    ids: pd.Series[str] = pd.concat(
        read_split(workspace, manifest.name, part, ["id"]) for part in manifest.files
    )["id"]
    dropped = read_articles(workspace, ["id", "dropped"], where="dropped IS NOT NULL")
    reasons = dropped.loc[dropped["id"].isin(ids), "dropped"]
    if len(reasons):
        raise UsageError(
            f"Since the splits {manifest.name!r} were built, {len(reasons):,} of their rows were taken out "
            f"of use ({reasons.mode().iloc[0]}). Run `curate build-splits` again, with --keep-test to keep "
            "the other test rows."
        )
    return ids


def _write_documents(folder: Path, contents: Contents) -> None:
    documents = {
        CARD_FILE: card(contents),
        CROISSANT_FILE: _json(croissant(contents)),
        AUDIT_FILE: _json(_public_audit(contents.audit)),
    }
    for name, text in documents.items():
        (folder / name).write_text(text, encoding="utf-8", newline="\n")


def _public_audit(findings: Audit) -> dict[str, Any]:
    checks = [check.model_dump(mode="json", include=_PUBLIC_CHECK_FIELDS) for check in findings.checks]
    return {"rows": findings.rows, "rows_read": findings.rows_read, "checks": checks}


def _json(content: dict[str, Any]) -> str:
    # mlcroissant opens the file in the system's own encoding, so it stays ASCII.
    return json.dumps(content, indent=2) + "\n"


def _notes(contents: Contents) -> list[str]:
    failed = ", ".join(check.name for check in contents.audit.checks if check.severity == "fail")
    contacts = 0 if contents.without_text else contents.audit.check("contact_details").flagged
    unreachable = contents.tally.without_url if contents.without_text else 0
    splits = shlex.quote(contents.manifest.name)
    at_least = "at least " if contents.audit.sampling_note else ""
    notes = {
        f"The audit fails {failed}. The card says so.": failed,
        f"Rows with a phone number or an e-mail address: {at_least}{contacts:,}. "
        f"See `curate audit --splits {splits} --check contact_details`.": contacts,
        f"Labels that have changed since the splits were built: {contents.tally.relabelled:,}. "
        "The release has the old ones; build again for the new.": contents.tally.relabelled,
        f"Rows that have no URL to fetch their text from: {unreachable:,}.": unreachable,
        "No licence is stated. Give one with --licence.": not contents.licence.url,
    }
    return [note for note, applies in notes.items() if applies]
