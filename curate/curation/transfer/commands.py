from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from curate.console.options import AsJson, workspace_of
from curate.console.terminal import show_json

app = typer.Typer()


class Part(StrEnum):
    train = "train"
    val = "val"
    test = "test"


class DateOrder(StrEnum):
    day_first = "day-first"
    month_first = "month-first"


def _column(holding: str) -> Any:
    return typer.Option(metavar="COL", help=f"The column of {holding}.")


@app.command("import")
def import_command(
    context: typer.Context,
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Tables, gzipped or not.")],
    name: Annotated[str, typer.Option("--as", metavar="NAME", help="The name of these rows from now on.")],
    text: Annotated[str | None, _column("bodies")] = None,
    headline: Annotated[str | None, _column("headlines")] = None,
    label: Annotated[str | None, _column("labels")] = None,
    fake: Annotated[
        list[str] | None, typer.Option(metavar="VALUE", help="A value that means fake, such as 0 or 1.")
    ] = None,
    authentic: Annotated[
        list[str] | None,
        typer.Option(metavar="VALUE", help="A value that means authentic; any other stays unlabelled."),
    ] = None,
    presumed: Annotated[
        str | None, typer.Option("--all", metavar="LABEL", help="Presume every row fake, or authentic.")
    ] = None,
    topic: Annotated[str | None, _column("topics")] = None,
    date: Annotated[str | None, _column("dates of publication")] = None,
    outlet: Annotated[str | None, _column("publishers")] = None,
    lang: Annotated[
        str | None, typer.Option(metavar="CODE", help="The language. By default, each row's script tells.")
    ] = None,
    split: Annotated[Part | None, typer.Option(case_sensitive=False, help="Pin the rows to a split.")] = None,
    sheet: Annotated[str | None, typer.Option(metavar="NAME", help="The sheet of a workbook.")] = None,
    date_order: Annotated[DateOrder | None, typer.Option(help="How to read 01/02/2024.")] = None,
    as_json: AsJson = False,
) -> None:
    """Import texts from CSV, TSV, Excel, JSON, JSON Lines or Parquet.

    Usual column names, and the labels fake, real and authentic, need no option. For COL, `none` means that
    no such column is to be read.
    """
    from curate.curation.transfer.display import show_import
    from curate.curation.transfer.importing import import_files
    from curate.curation.transfer.labels import label_word
    from curate.curation.transfer.options import ImportOptions

    options = ImportOptions.model_validate(
        {"name": name, "text": text, "headline": headline, "label": label, "topic": topic, "date": date}
        | {"outlet": outlet, "fake": fake, "authentic": authentic, "lang": lang, "sheet": sheet}
        | {"all": None if presumed is None else label_word(presumed)}
        | {"split": split and split.value, "date_order": date_order and date_order.value}
    )
    result = import_files(workspace_of(context), files, options)
    show_json(result) if as_json else show_import(result)


@app.command()
def withdraw(
    context: typer.Context,
    name: Annotated[str, typer.Argument(metavar="NAME", help="The import, as named by --as.")],
    as_json: AsJson = False,
) -> None:
    """Take a mistaken import out of use. Importing it again brings it back."""
    from curate.curation.transfer.display import show_withdrawal
    from curate.curation.transfer.dropped import withdraw_import

    result = withdraw_import(workspace_of(context), name)
    show_json(result) if as_json else show_withdrawal(result)


@app.command()
def dropped(
    context: typer.Context,
    sources: Annotated[
        list[str] | None, typer.Argument(metavar="[SOURCE]...", help="Only these sources or imports.")
    ] = None,
    limit: Annotated[int, typer.Option(min=0, metavar="N", help="How many rows to show.")] = 20,
    output: Annotated[
        Path | None, typer.Option("-o", "--output", metavar="FILE", help="Write all of them to this table.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """List the rows that are out of use, each with its reason."""
    from curate.curation.transfer.display import show_dropped
    from curate.curation.transfer.dropped import list_dropped

    result = list_dropped(workspace_of(context), sources or (), limit=limit, output=output)
    show_json(result) if as_json else show_dropped(result, output)
