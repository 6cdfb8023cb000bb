from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from curate.console.results import Result
from curate.console.terminal import say, show
from curate.schemas.annotation import Method, Reading, Scale
from curate.schemas.errors import UsageError
from curate.schemas.options import Option
from curate.store.rounds import read_rounds
from curate.store.workspace import Workspace
from curate.tables.sources import Encoding, Table

if TYPE_CHECKING:
    import pandas as pd

    from curate.annotation.agreement.report import AgreementReport

_SURE = 0.8

Answers = Annotated[Table, Option("A round's name, or a table of answers.", "ROUND|FILE", shell_type=str)]


def agreement(
    workspace: Workspace, answers: Answers, reading: Reading, scale: Scale, *, encoding: Encoding = None
) -> "Result[AgreementReport]":
    """Measure how far annotators agree.

    A file is long (item, worker, label), wide (a column an annotator), a table of counts (a column a label)
    or the contingency table of two annotators.
    """
    from curate.annotation.agreement.answers import read_answers
    from curate.annotation.agreement.display import show_agreement
    from curate.annotation.agreement.report import measure_agreement
    from curate.annotation.agreement.rounds import round_agreement

    if name := _round_named(workspace, answers):
        report = round_agreement(workspace, name, scale, reading.missing or ())
    else:
        report = measure_agreement(read_answers(answers, reading, encoding), scale)
    rows = [{"measure": title, **dict(estimate)} for title, estimate in report.estimates().items()]
    return Result(report, show_agreement, lambda _: rows)


def aggregate(
    workspace: Workspace,
    answers: Answers,
    reading: Reading,
    *,
    output: Annotated[
        Path | None, Option("Write item, label and confidence to this table.", "OUT", ("-o", "--output"))
    ] = None,
    method: Annotated[Method, Option("Weigh annotators by reliability, or count votes.")] = "reliability",
    encoding: Encoding = None,
) -> Result[dict[str, Any]]:
    """Give each item one label, with a confidence."""
    from curate.annotation.agreement import aggregation
    from curate.tables.writer import check_writable, write_table

    judgments = _answers_on_items(workspace, answers, reading, encoding)
    labels = aggregation.aggregate(judgments, method)
    if output:
        check_writable(output)
        if (
            isinstance(answers, str | Path)
            and output.exists()
            and output.resolve() == Path(answers).resolve()
        ):
            raise UsageError(f"-o {output} would overwrite the answers. Choose another name.")
        write_table(labels[["item", "label", "confidence"]].round({"confidence": 4}), output)
    record = {"path": output and str(output), "items": len(labels), "notes": judgments.attrs.get("notes", [])}
    record |= {"unsure": int((labels["confidence"] < _SURE).sum()), "tied": int(labels["tied"].sum())}
    return Result(record, _show_aggregated, lambda _: _with_given_types(labels, answers))


def _with_given_types(labels: "pd.DataFrame", answers: Any) -> "pd.DataFrame":
    """A table is read as text, but the numbers of a frame come back as numbers."""
    from curate.tables.cells import cell_text

    if not hasattr(answers, "itertuples"):
        return labels
    given = {
        cell_text(value): value for _, cells in answers.reset_index().items() for value in cells.unique()
    }
    restored = {name: labels[name].astype(object).map(given) for name in ("item", "label")}
    return labels.assign(**{name: each for name, each in restored.items() if each.notna().all()})


def _show_aggregated(record: dict[str, Any]) -> None:
    for note in record["notes"]:
        say(note)
    written = f"They are in {record['path']}." if record["path"] else "To write them, add -o labels.csv."
    show(f"{record['items']:,} items have a label. {written}")
    if unsure := record["unsure"]:
        show(f"Worth a second look: {unsure:,} with a confidence under {_SURE}. Tied: {record['tied']:,}.")


def _answers_on_items(
    workspace: Workspace, answers: Table, reading: Reading, encoding: str | None
) -> "pd.DataFrame":
    from curate.annotation.agreement.answers import read_answers
    from curate.annotation.judgments import read_judgments

    if name := _round_named(workspace, answers):
        return read_judgments(workspace, name)
    judgments = read_answers(answers, reading, encoding)
    if judgments.attrs["layout"] == "contingency":
        raise UsageError("This is a contingency table, which names no items. Give the answers themselves.")
    return judgments


def _round_named(workspace: Workspace, answers: Table) -> str | None:
    if not isinstance(answers, str):
        return None
    rounds = [round_.name for round_ in read_rounds(workspace)]
    if answers not in rounds and not Path(answers).exists():
        choices = f"Its rounds are: {', '.join(rounds)}." if rounds else "It has no rounds yet."
        raise UsageError(
            f"There is no file {answers}, and no round of that name in this workspace. {choices}"
        )
    return answers if answers in rounds else None
