from typing import Any

from curate.console.results import Result
from curate.schemas.options import Cluster
from curate.schemas.splits import Manifest, SplitSettings
from curate.store.workspace import Workspace


def build_splits(
    workspace: Workspace, settings: SplitSettings, *, cluster: Cluster = None
) -> Result[Manifest]:
    """Build training, validation and test splits that share no story."""
    from curate.curation.audit.display import show_findings
    from curate.curation.audit.run import quick_audit
    from curate.curation.splitting import build
    from curate.curation.splitting.display import show_splits

    manifest = build.build_splits(workspace, settings, cluster)
    audit = quick_audit(workspace, manifest.name)

    def show(built: Manifest) -> None:
        show_splits(built)
        show_findings(audit)

    def as_json(built: Manifest) -> dict[str, Any]:
        shown = {"name", "severity", "score", "message"}
        findings = [check.model_dump(include=shown) for check in audit.findings]
        return {**built.model_dump(mode="json"), "version": built.version, "findings": findings}

    return Result(manifest, show, _rows_by_part, json=as_json)


def _rows_by_part(manifest: Manifest) -> list[dict[str, Any]]:
    classes = sorted({name for file in manifest.files.values() for name in file.labels})
    return [
        {"split": part, "rows": file.rows, **dict.fromkeys(classes, 0), **file.labels}
        for part, file in manifest.files.items()
    ]
