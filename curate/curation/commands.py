from typing import Annotated, Literal

import typer

from curate.console.options import AsJson, Cluster, Seed, workspace_of
from curate.console.terminal import show_json

app = typer.Typer()

_SIZE = "a share such as 0.15, or a count of rows."


@app.command("build-splits")
def build_splits_command(
    context: typer.Context,
    balanced: Annotated[bool, typer.Option("--balanced", help="Equal classes in every split.")] = False,
    name: Annotated[str, typer.Option("--name", metavar="NAME", help="Write to splits/NAME.")] = "default",
    target: Annotated[
        str, typer.Option(metavar="COL", help="What to predict: label, topic or any column.")
    ] = "label",
    by: Annotated[
        Literal["random", "source", "time"],
        typer.Option(case_sensitive=False, help="Hold out random rows, whole sources, or the latest days."),
    ] = "random",
    test_from: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="Test on this source or import, or with NAME=600 on that many of its rows. Repeatable.",
        ),
    ] = None,
    train_from: Annotated[
        list[str] | None,
        typer.Option("--from", metavar="NAME", help="Train and validate only on this source. Repeatable."),
    ] = None,
    match: Annotated[
        list[str] | None,
        typer.Option(
            metavar="LIST",
            help="Balance with rows that resemble the smallest class in length,topic,date,style.",
        ),
    ] = None,
    field: Annotated[
        Literal["auto", "full", "headline"],
        typer.Option(
            case_sensitive=False, help="The text. auto uses headlines when one class is mostly bare claims."
        ),
    ] = "auto",
    train_size: Annotated[
        float | None, typer.Option(metavar="SIZE", help=f"Training: {_SIZE}  [default: the rest]")
    ] = None,
    val_size: Annotated[
        float | None, typer.Option(metavar="SIZE", help=f"Validation: {_SIZE}  [default: 0.15]")
    ] = None,
    test_size: Annotated[
        float | None, typer.Option(metavar="SIZE", help=f"Test: {_SIZE}  [default: 0.15]")
    ] = None,
    keep_test: Annotated[
        bool, typer.Option("--keep-test", help="Keep the test rows of the older splits of this name.")
    ] = False,
    tests_of: Annotated[
        str | None, typer.Option(metavar="SPLITS", help="Use the test rows of these other splits.")
    ] = None,
    human_labels: Annotated[
        bool, typer.Option("--human-labels", help="Leave out labels that are only presumed from the source.")
    ] = False,
    repair: Annotated[
        bool, typer.Option(help="Take boilerplate and outlets' names out of the model's text.")
    ] = True,
    seed: Seed = 0,
    cluster: Cluster = None,
    as_json: AsJson = False,
) -> None:
    """Build train, validation and test splits that share no copy."""
    from curate.curation.audit.display import show_findings
    from curate.curation.audit.run import quick_audit
    from curate.curation.splitting.build import build_splits
    from curate.curation.splitting.display import show_splits
    from curate.schemas.splits import SplitSettings

    workspace = workspace_of(context)
    settings = SplitSettings(
        name=name,
        target=target,
        balanced=balanced,
        by=by,
        seed=seed,
        field=field,
        match=match or [],
        train_size=train_size,
        val_size=val_size,
        test_size=test_size,
        train_from=train_from or [],
        test_from=test_from or [],
        keep_test=keep_test,
        tests_of=tests_of,
        human_labels=human_labels,
        repair=repair,
    )
    manifest = build_splits(workspace, settings, cluster)
    if not as_json:
        show_splits(manifest)
    audit = quick_audit(workspace, name)
    if as_json:
        findings = [
            check.model_dump(include={"name", "severity", "score", "message"}) for check in audit.findings
        ]
        show_json({**manifest.model_dump(), "findings": findings})
    else:
        show_findings(audit)
