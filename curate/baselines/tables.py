"""Results as Markdown, LaTeX and CSV."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import pandas as pd

from curate.console.terminal import say
from curate.schemas.errors import UsageError
from curate.schemas.runs import METRICS, Scores
from curate.tables.files import write_text
from curate.tables.latex import escaped
from curate.tables.writer import write_table

HEADINGS = {
    "accuracy": "Accuracy",
    "macro_precision": "Precision",
    "macro_recall": "Recall",
    "macro_f1": "Macro F1",
    "weighted_f1": "Weighted F1",
    "mcc": "MCC",
    "roc_auc": "ROC-AUC",
}
_FORMATS = (".md", ".tex", ".csv", ".tsv", ".xlsx")
_MARKDOWN_SPECIAL = re.compile(r"([\\`*_\[\]<>|&~$!])")


def results_frame(results: Iterable[Scores]) -> pd.DataFrame:
    """A row a result, with every metric as a number, its interval, and its deviation over seeds."""
    rows = []
    for result in results:
        row = {"splits": result.splits, "model": result.title, "test": result.test, "n": result.n}
        for metric in METRICS:
            low, high = result.intervals.get(metric, (None, None))
            row |= {metric: getattr(result, metric), f"{metric}_low": low, f"{metric}_high": high}
            row |= {f"{metric}_sd": result.seed_sd[metric]} if metric in result.seed_sd else {}
        row["unseen_macro_f1"] = result.unseen_macro_f1
        rows.append({**row, "seeds": len(result.seeds), "run": result.run})
    return pd.DataFrame(rows)


def printed_frame(results: Iterable[Scores]) -> pd.DataFrame:
    """A row a result, as it would stand in a paper."""
    return pd.DataFrame(
        {
            "Splits": result.splits,
            "Model": result.title,
            "Test": result.test,
            "n": str(result.n),
            **{heading: score_text(result, metric) for metric, heading in HEADINGS.items()},
            "Macro F1, 95% interval": interval_text(result, "macro_f1"),
            "Macro F1, unseen publishers": score_text(result, "unseen_macro_f1"),
        }
        for result in results
    )


def score_text(result: Scores, metric: str) -> str:
    if (score := getattr(result, metric)) is None:
        return "-"
    return f"{score:.3f} ± {result.seed_sd[metric]:.3f}" if metric in result.seed_sd else f"{score:.3f}"


def interval_text(result: Scores, metric: str) -> str:
    return "{:.3f}-{:.3f}".format(*result.intervals[metric]) if metric in result.intervals else "-"


def markdown(table: pd.DataFrame) -> str:
    lines = [[_MARKDOWN_SPECIAL.sub(r"\\\1", cell) for cell in row] for row in _cells(table)]
    lines.insert(1, ["---:" if numeric else "---" for numeric in _numeric(table)])
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def latex(table: pd.DataFrame) -> str:
    """A `tabular` for the booktabs package."""
    header, *rows = (" & ".join(map(escaped, row)) + r" \\" for row in _cells(table))
    alignment = "".join("r" if numeric else "l" for numeric in _numeric(table))
    lines = [rf"\begin{{tabular}}{{{alignment}}}", r"\toprule", header, r"\midrule", *rows]
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", ""])


def check_table_path(path: Path) -> None:
    if path.suffix.lower() not in _FORMATS or path.is_dir():
        raise UsageError(f"Cannot write a table to {path}. Name a file that ends in {', '.join(_FORMATS)}.")


def write_frame(table: pd.DataFrame, path: Path) -> None:
    """Write any table in the format that the name's ending gives."""
    check_table_path(path)
    if render := {".md": markdown, ".tex": latex}.get(path.suffix.lower()):
        write_text(path, render(table))
    else:
        write_table(table, path)


def write_results(results: Sequence[Scores], path: Path) -> None:
    for_reading = path.suffix.lower() in (".md", ".tex")
    write_frame(printed_frame(results) if for_reading else results_frame(results), path)
    say(f"Wrote {path}.")


def _cells(table: pd.DataFrame) -> list[list[str]]:
    rows = [tuple(table.columns), *table.itertuples(index=False, name=None)]
    return [[_text(cell) for cell in row] for row in rows]


def _text(cell: object) -> str:
    if cell is None or cell != cell:
        return "-"
    return f"{cell:.3f}" if isinstance(cell, float) else " ".join(str(cell).split())


def _numeric(table: pd.DataFrame) -> list[bool]:
    return [all(re.fullmatch(r"[-+<\d.,± ]*", _text(cell)) for cell in table[name]) for name in table.columns]
