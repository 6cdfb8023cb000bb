"""`curate merge`: take in the work that was done in another workspace."""

from pathlib import Path

from curate.console.terminal import show_paragraph, show_table
from curate.console.wording import counted
from curate.curation.advice import NextStep, show_step
from curate.schemas.errors import UsageError
from curate.schemas.merging import Merged
from curate.store.imports import copy_imports
from curate.store.merging.rounds import take_rounds
from curate.store.merging.rows import take_history, take_rows
from curate.store.snapshots import snapshot
from curate.store.workspace import DATABASE_FILE, Workspace

CONFLICTS_SHOWN = 20
LONGEST_VALUE_SHOWN = 20


def merge_workspace(workspace: Workspace, folder: Path) -> Merged:
    """All of it is stored, or nothing. Only the other's database is read, so no key or password travels."""
    other = Workspace(folder, read_only=True)
    if not other.exists:
        raise UsageError(f"{folder} is not a workspace: it has no {DATABASE_FILE}. Give the folder that has.")
    if other.root == workspace.root:
        raise UsageError(f"{folder} is this workspace itself. Give the folder of the other one.")
    try:
        with snapshot(other), workspace.transaction():
            new_ids = take_rows(workspace, other)
            copy_imports(workspace, other)
            rounds = take_rounds(workspace, other)
            history = take_history(workspace, other, new_ids, rounds.names)
    finally:
        other.close()
    return Merged(
        workspace=str(other.root),
        rows=len(new_ids),
        rounds={name: rounds.names[name] for name in rounds.new},
        answers=rounds.answers,
        **history._asdict(),
    )


def show_merged(merged: Merged, step: NextStep) -> None:
    taken = {
        "new rows": merged.rows,
        "rows changed or withdrawn by an import or crawl": merged.updated,
        "rounds": len(merged.rounds),
        "answers": merged.answers,
        "decisions and corrections": merged.decisions,
    }
    if any(taken.values()):
        show_table(["taken in", "count"], [line for line in taken.items() if line[1]])
    elif not merged.conflicts:
        show_paragraph(f"Nothing in {merged.workspace} is new to this workspace.")
    for theirs, ours in merged.rounds.items():
        if theirs != ours:
            show_paragraph(f"Their round {theirs} is named {ours} here, since that name was taken.")
    if merged.kept:
        show_paragraph(
            f"Both workspaces crawled or translated {counted(merged.kept, 'row')} with different results, "
            "which nobody has corrected. Yours stay in use."
        )
    if merged.conflicts:
        _show_conflicts(merged)
    show_step(step)


def _show_conflicts(merged: Merged) -> None:
    shown = merged.conflicts[:CONFLICTS_SHOWN]
    lines = [(each.id, each.title, *map(_short, each.in_words())) for each in shown]
    show_table(["conflict in", "field", "ours", "theirs"], lines)
    if len(shown) < len(merged.conflicts):
        show_paragraph(f"These are {len(shown)} of {len(merged.conflicts):,} conflicts.")
    show_paragraph(
        f"The lead must settle {counted(len(merged.conflicts), 'conflict')} in adjudication, or with "
        "`curate edit`, `drop` or `restore`. `curate show ID` gives both sides."
    )


def _short(value: str) -> str:
    return value if len(value) <= LONGEST_VALUE_SHOWN else "(a text)"
