import sys
from pathlib import Path
from typing import Annotated, Any

from curate.console.results import Result
from curate.console.terminal import say, show
from curate.schemas.audit import AUDITED_ROWS, Audit
from curate.schemas.errors import UsageError
from curate.schemas.options import Option, Seed
from curate.store.workspace import Workspace

ROWS_IN_JSON = 200


def audit(
    workspace: Workspace,
    *,
    splits: Annotated[
        str | None, Option("The splits to audit. Without it, all labelled rows.", "NAME")
    ] = None,
    check: Annotated[list[str] | None, Option("Run only this check, and list its rows.", "NAME")] = None,
    output: Annotated[
        Path | None, Option("Write every flagged row to this table.", "FILE", ("--output", "-o"))
    ] = None,
    drop: Annotated[
        list[str] | None,
        Option(
            "Drop the rows that this check flags: debunking, language, garbled or contact_details.",
            "CHECK",
        ),
    ] = None,
    restore: Annotated[list[str] | None, Option("Put back the rows that --drop took out.", "CHECK")] = None,
    rows: Annotated[int, Option("Read the text of at most this many rows.", "N", min=100)] = AUDITED_ROWS,
    seed: Seed = 0,
) -> Result[Any]:
    """Find leaks, shortcuts and faulty rows before anyone publishes them."""
    from curate.curation.advice import next_step
    from curate.curation.audit import display, run
    from curate.store.changes import changes_since
    from curate.store.versions import read_manifest
    from curate.tables.writer import check_writable, write_table

    if restore:
        if splits or check or output or drop:
            raise UsageError("--restore goes alone. Run it first, then audit.")
        restored = run.restore_dropped(workspace, restore)
        return Result({"restored": restored}, lambda _: show(f"Rows put back: {restored:,}."))
    if output:
        check_writable(output)
    drop = run.droppable(drop or [])
    if splits and (changes := changes_since(workspace, read_manifest(workspace, splits))).affected:
        say(f"These splits are out of date: {changes}. The audit describes them as they were built.")
    checks = [*(check or []), *drop]
    found = run.audit(workspace, splits, checks=checks, most_rows=sys.maxsize if drop else rows, seed=seed)
    if output:
        say(f"Wrote {write_table(run.flagged_rows(workspace, found), output):,} flagged rows to {output}.")
    openings = display.first_openings(workspace, found) if checks else {}
    dropped = run.drop_flagged(workspace, found, drop) if drop else 0
    if drop:
        say(f"Rows taken out of use: {dropped:,}. `--restore` puts them back.")
        say(f"Next: `{next_step(workspace).command}`")
    return Result(
        found,
        (lambda _: display.show_checks(found, openings)) if checks else display.show_audit,
        _checks_table,
        json=lambda _: found.shortened(ROWS_IN_JSON).as_dict() | {"dropped": dropped},
    )


def _checks_table(found: Audit) -> list[dict[str, Any]]:
    shown = {"name", "severity", "score", "flagged", "message"}
    return [check.model_dump(include=shown) for check in found.by_severity]
