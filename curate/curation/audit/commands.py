import sys
from pathlib import Path
from typing import Annotated

import typer

from curate.console.options import AsJson, Seed, workspace_of
from curate.console.terminal import say, show, show_json
from curate.curation.audit.defaults import AUDITED_ROWS, ROWS_IN_JSON
from curate.schemas.errors import UsageError

app = typer.Typer()


@app.command()
def audit(
    context: typer.Context,
    splits: Annotated[
        str | None, typer.Option(metavar="NAME", help="The splits to audit. Without it, all labelled rows.")
    ] = None,
    check: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Run only this check, and list its rows.")
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="Write every flagged row to this table."),
    ] = None,
    drop: Annotated[
        list[str] | None,
        typer.Option(
            metavar="CHECK",
            help="Take the rows that this check flags out of use: debunking, language, garbled or "
            "contact_details.",
        ),
    ] = None,
    restore: Annotated[
        list[str] | None, typer.Option(metavar="CHECK", help="Put back the rows that --drop took out.")
    ] = None,
    rows: Annotated[
        int, typer.Option(min=100, metavar="N", help="Read the text of at most this many rows.")
    ] = AUDITED_ROWS,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Find leaks, shortcuts and faulty rows before anyone publishes them."""
    from curate.curation.audit import display, run

    workspace = workspace_of(context)
    if restore:
        if splits or check or output or drop:
            raise UsageError("--restore goes alone. Run it first, then audit.")
        restored = run.restore_dropped(workspace, restore)
        show_json({"restored": restored}) if as_json else show(f"Rows put back: {restored:,}.")
        return
    drop = run.droppable(drop or [])
    most_rows = sys.maxsize if drop else rows
    result = run.audit(workspace, splits, checks=[*(check or []), *drop], most_rows=most_rows, seed=seed)
    if output:
        from curate.tables.writer import write_table

        say(f"Wrote {write_table(run.flagged_rows(workspace, result), output):,} flagged rows to {output}.")
    dropped = run.drop_flagged(workspace, result, drop) if drop else 0
    if as_json:
        show_json(result.shortened(ROWS_IN_JSON).model_dump(mode="json") | {"dropped": dropped})
    elif check or drop:
        display.show_checks(workspace, result)
    else:
        display.show_audit(result)
    if drop:
        say(f"Rows taken out of use: {dropped:,}. `--restore` puts them back.\nNext: curate build-splits")
