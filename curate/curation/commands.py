from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from curate.console.results import Result
from curate.schemas.merging import Merged
from curate.schemas.options import Cluster, Option
from curate.schemas.splits import Manifest, SplitSettings
from curate.store.versions import read_versions
from curate.store.workspace import Workspace

if TYPE_CHECKING:
    from curate.curation.splitting.differences import Difference


def build_splits(
    workspace: Workspace, settings: SplitSettings, *, cluster: Cluster = None
) -> Result[Manifest]:
    """Build training, validation and test splits that share no story."""
    from curate.annotation.late_rulings import apply_late_rulings
    from curate.curation.audit.display import show_findings
    from curate.curation.audit.run import quick_audit
    from curate.curation.splitting import build
    from curate.curation.splitting.continuing import with_earlier_options
    from curate.curation.splitting.display import show_splits

    apply_late_rulings(workspace)
    known = {each.version_name for each in read_versions(workspace)}
    manifest = build.build_splits(workspace, with_earlier_options(workspace, settings), cluster)
    audit = quick_audit(workspace, manifest.name)

    def show(built: Manifest) -> None:
        show_splits(built, is_new=built.version_name not in known)
        show_findings(audit)

    def as_json(built: Manifest) -> dict[str, Any]:
        shown = {"name", "severity", "score", "message"}
        findings = [check.model_dump(include=shown) for check in audit.findings]
        return {**built.model_dump(mode="json"), "version": built.version, "findings": findings}

    return Result(manifest, show, _rows_by_part, json=as_json)


def diff(
    workspace: Workspace,
    old: Annotated[str, Option("The earlier splits, such as default.v1.", "OLD")],
    new: Annotated[str, Option("The later splits, such as default.v2 or default.", "NEW")],
    *,
    output: Annotated[
        Path | None, Option("Write every change to this table.", "FILE", ("-o", "--output"))
    ] = None,
) -> "Result[Difference]":
    """List the rows that were added, removed, relabelled, reworded or moved between two versions."""
    from curate.curation.splitting.differences import diff_versions
    from curate.curation.splitting.display import show_difference
    from curate.tables.writer import write_table

    difference = diff_versions(workspace, old, new)
    if output:
        write_table(difference.rows, output)
    return Result(
        difference,
        lambda found: show_difference(found, output),
        lambda found: found.rows,
        json=lambda found: {"old": found.old, "new": found.new, "counts": found.counts, **found.ids},
    )


def merge(
    workspace: Workspace, folder: Annotated[Path, Option("The other workspace. It is only read.", "DIR")]
) -> Result[Merged]:
    """Take in another workspace's rows, answers, rulings and corrections. Merging twice adds nothing."""
    from curate.curation.advice import next_step
    from curate.curation.merging import merge_workspace, show_merged

    merged, step = merge_workspace(workspace, folder), next_step(workspace)
    return Result(merged, lambda done: show_merged(done, step), lambda done: map(dict, done.conflicts))


def _rows_by_part(manifest: Manifest) -> list[dict[str, Any]]:
    classes = sorted({name for file in manifest.files.values() for name in file.labels})
    return [
        {"split": part, "rows": file.rows, **dict.fromkeys(classes, 0), **file.labels}
        for part, file in manifest.files.items()
    ]
