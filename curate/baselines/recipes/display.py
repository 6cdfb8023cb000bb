"""What `curate run` prints."""

from curate.baselines.recipes.recipe import Study
from curate.baselines.recipes.table import study_frame
from curate.console.terminal import show, show_paragraph, show_table

_ONLY_IN_FILES = ["Test", "n", "95% interval", "Against", "McNemar p"]


def show_plan(study: Study) -> None:
    rows = [(step.section, step.name, step.state, step.detail) for step in study.steps]
    show_table(["step", "name", "state", ""], rows, study.title)
    _show_list("Missing inputs", [f"{name}: {origin}" for name, origin in study.missing.items()])
    _show_list("Where this differs from the paper", study.differences)
    show(
        "Next: name the inputs' folder with --data. Shipped recipes take --stand-ins."
        if study.missing
        else "Next: the same command without --dry-run."
    )


def show_study(study: Study) -> None:
    for (test, n), rows in study_frame(study).groupby(["Test", "n"], sort=False):
        shown = rows.drop(columns=_ONLY_IN_FILES)
        shown = shown.loc[:, (shown != "-").any()]
        show_table(list(shown.columns), shown.itertuples(index=False), f"{test}: {n} rows")
    pairs = dict.fromkeys(f"{row.experiment} against {row.against}" for row in study.rows if row.against)
    if pairs:
        show_paragraph(f"Each difference is of the same model: {'; '.join(pairs)}.")
        show("Holm p is McNemar's p, adjusted for all of these comparisons.\n")
    _show_list("Notes", study.notes)
    _show_list("Where this differs from the paper", study.differences)
    for file in study.files:
        show(f"Wrote {file}")


def _show_list(title: str, items: list[str]) -> None:
    if items:
        show(f"{title}:")
        for item in items:
            show_paragraph(f"- {item}")
        show()
