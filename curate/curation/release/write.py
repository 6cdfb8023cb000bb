"""Writing a release."""

import filecmp
import json
from datetime import date
from pathlib import Path
from typing import Any

import pandas as pd

from curate.annotation.facts import public_screening, round_facts
from curate.console.terminal import printable, show, show_paragraph, show_table
from curate.console.wording import counted, tallied
from curate.curation.audit.run import audit
from curate.curation.release.card import card
from curate.curation.release.contents import Contents, EarlierVersion, ReleasedRound
from curate.curation.release.croissant import croissant
from curate.curation.release.findings import public_audit
from curate.curation.release.licences import WEB_ADDRESS, parse_licence
from curate.curation.release.method import claim_wordings, default_title, losses
from curate.curation.release.paper import paper_files
from curate.curation.release.tables import write_judgments, write_splits
from curate.curation.splitting.differences import diff_versions
from curate.schemas.audit import Audit
from curate.schemas.errors import UsageError
from curate.schemas.releases import Release, ReleaseSettings
from curate.schemas.splits import Manifest
from curate.store.audits import read_audit
from curate.store.changes import changes_since, read_by_id, require_current
from curate.store.claims import worded_by
from curate.store.runs import read_results
from curate.store.versions import read_manifest, read_versions
from curate.store.workspace import Workspace
from curate.tables.files import move, staged
from curate.tables.writer import write_table

CARD_FILE, CROISSANT_FILE, CHANGES_FILE = "README.md", "croissant.json", "changes.csv"
_PUBLIC_CHECK_FIELDS = ("name", "title", "severity", "score", "chance", "finding", "flagged")


def write_release(workspace: Workspace, folder: Path | str, **options: Any) -> Release:
    """Write the splits, their card and their metadata into a new or empty folder.

    `options` are the fields of `ReleaseSettings`. The splits get a full audit first, unless they have had
    one. A folder that holds this very release is left as it is, and one that holds anything else is refused.
    """
    folder, settings = Path(folder).expanduser().resolve(), ReleaseSettings(**options)
    parse_licence(settings.licence)
    if settings.url is not None and not WEB_ADDRESS.fullmatch(settings.url):
        raise UsageError(f"{settings.url!r} is not a web address. Give --url one that starts with https://.")
    manifest = read_manifest(workspace, settings.splits)
    is_taken = folder.exists() and (not folder.is_dir() or any(folder.iterdir()))
    if is_taken and not (folder / CROISSANT_FILE).is_file():
        raise _taken(folder)
    require_current(workspace, manifest)
    day = date.fromtimestamp((folder / CROISSANT_FILE).stat().st_mtime) if is_taken else date.today()
    with staged(folder) as destination:
        draft = destination.with_name(destination.name + ".draft")
        contents = _write_data(workspace, manifest, draft, settings, day)
        names = [*_write_documents(draft, contents), *(file.path for file in contents.files)]
        if not is_taken:
            move(draft, destination)
        elif filecmp.cmpfiles(draft, folder, names, shallow=False)[0] != names:
            raise _taken(folder)
    return Release(
        folder=str(folder),
        splits=settings.splits,
        version=manifest.version,
        without_text=settings.without_text,
        licence=contents.licence.id,
        rows={file.split: file.rows for file in contents.files},
        masked=contents.tally.masked,
        changes=contents.earlier[0].difference.counts if contents.earlier else {},
        files=names,
        notes=_notes(contents),
    )


def show_release(release: Release) -> None:
    show(f"Version {release.version} of the splits {release.splits!r} is in {release.folder}\n")
    show_table(["part", "rows"], release.rows.items())
    if changes := tallied(release.changes.items()):
        show_paragraph(f"Rows since the version before: {changes}.")
    for note in release.notes:
        show_paragraph(note)
    show(f"Next: read {CARD_FILE} in that folder, add your names to it, and publish the folder.")


def _taken(folder: Path) -> UsageError:
    held = "a release that differs from this one" if (folder / CROISSANT_FILE).is_file() else "other files"
    return UsageError(
        f"{folder} already holds {held}, and nothing there was changed. Name a new or empty folder."
    )


def _write_data(
    workspace: Workspace, manifest: Manifest, folder: Path, settings: ReleaseSettings, day: date
) -> Contents:
    name, target = manifest.version_name, manifest.settings.target
    saved = read_audit(workspace, name)
    findings = saved if saved and saved.complete and saved.looked_for_excerpts else audit(workspace, name)
    files, tally = write_splits(workspace, manifest, folder, settings)
    ids = list(read_by_id(workspace, manifest, "label"))
    released = round_facts(workspace, target, ids)
    whole = {each.name: each for each in round_facts(workspace, target)}
    versions = read_versions(workspace, manifest.base_name)
    older = {each.version_name: each for each in versions if each.version < manifest.version}
    return Contents(
        settings=settings,
        title=" ".join(printable(settings.title or "").split()) or default_title(tally.langs, target),
        licence=parse_licence(settings.licence),
        day=day,
        manifest=manifest,
        changes=changes_since(workspace, manifest, list(manifest.files) if manifest.names_a_version else []),
        earlier=[
            EarlierVersion(each, diff_versions(workspace, old, name), read_results(workspace, old))
            for old, each in older.items()
        ],
        splits=files,
        judgments=write_judgments(released, folder),
        tally=tally,
        wordings=claim_wordings(worded_by(workspace, ids)),
        screening=public_screening(workspace),
        rounds=[ReleasedRound(each, whole[each.name]) for each in released],
        audit=public_audit(findings),
        results=read_results(workspace, name),
    )


def _write_documents(folder: Path, contents: Contents) -> list[str]:
    documents = {
        CARD_FILE: card(contents),
        CROISSANT_FILE: _json(croissant(contents)),
        "audit.json": _json(_audit_file(contents.audit)),
        **paper_files(contents),
    }
    for name, text in documents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8", newline="\n")
    if not contents.earlier:
        return list(documents)
    write_table(pd.concat(map(_changed_rows, contents.earlier)), folder / CHANGES_FILE)
    return [*documents, CHANGES_FILE]


def _changed_rows(earlier: EarlierVersion) -> pd.DataFrame:
    """An old wording is not published: it may have been corrected because it must not be."""
    rows = pd.DataFrame(earlier.difference.rows, columns=["id", "change", "part", "before", "after"])
    rows.loc[~rows["change"].isin(["relabelled", "moved"]), ["before", "after"]] = None
    rows["part"] = rows["part"].replace("val", "validation")
    is_moved, sides = rows["change"] == "moved", ["before", "after"]
    rows.loc[is_moved, sides] = rows.loc[is_moved, sides].replace("val", "validation")
    rows.insert(0, "since_version", earlier.manifest.version)
    return rows


def _audit_file(findings: Audit) -> dict[str, Any]:
    whole = findings.as_dict()
    checks = [{name: check[name] for name in _PUBLIC_CHECK_FIELDS} for check in whole["checks"]]
    return {**{name: whole[name] for name in ("rows", "rows_read", "not_measured")}, "checks": checks}


def _json(content: dict[str, Any]) -> str:
    # mlcroissant opens the file in the system's own encoding, so it stays ASCII.
    return json.dumps(content, indent=2) + "\n"


def _notes(contents: Contents) -> list[str]:
    failed = ", ".join(check.name for check in contents.audit.checks if check.severity == "fail")
    unreachable = contents.tally.without_url if contents.settings.without_text else 0
    notes = {
        f"The audit fails {failed}. The card says so.": failed,
        f"Phone numbers or e-mail addresses were masked in {counted(contents.tally.masked, 'row')}. "
        "--keep-contacts leaves them.": contents.tally.masked,
        f"It is released as it was built. Since then: {contents.changes}.": contents.changes.affected,
        f"Rows that have no URL to fetch their text from: {unreachable:,}.": unreachable,
        "No licence is stated. Give one with --licence.": not contents.licence.url,
    }
    return [note for note, applies in notes.items() if applies] + losses(contents.results)
