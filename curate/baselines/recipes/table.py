"""A study's one comparison table."""

from pathlib import Path

import pandas as pd

from curate.baselines.comparing import compare
from curate.baselines.recipes.recipe import Recipe, Row, Study
from curate.baselines.tables import HEADINGS, interval_text, markdown, results_frame, score_text, write_frame
from curate.schemas.runs import Scores, floor_verdict
from curate.store.workspace import Workspace
from curate.tables.files import write_text


def comparison_rows(workspace: Workspace, recipe: Recipe, results: dict[str, list[Scores]]) -> list[Row]:
    """A row for each test set, experiment and model, with the floors last."""
    from statsmodels.stats.multitest import multipletests

    def title(result: Scores) -> str:
        return recipe.tests.get(result.test, result.test)

    rows = []
    for name, experiment in recipe.experiments.items():
        others = {(other.model, title(other)): other for other in results.get(experiment.against or "", [])}
        for result in results[name]:
            test = title(result)
            other = None if result.floor else others.get((result.model, test))
            rows.append(
                Row(
                    experiment=name,
                    test=test,
                    score=getattr(result, recipe.metric),
                    paper=None if result.floor else experiment.paper.get(test),
                    paper_best=None if result.floor else recipe.paper_best.get(test),
                    against=experiment.against if other else None,
                    comparison=compare(workspace, result, other, recipe.metric) if other else None,
                    result=result,
                )
            )
    if tested := {at: row.comparison.mcnemar_p for at, row in enumerate(rows) if row.comparison}:
        for at, adjusted in zip(tested, multipletests(list(tested.values()), method="holm")[1], strict=True):
            rows[at] = rows[at].model_copy(update={"holm_p": float(adjusted)})
    return sorted(rows, key=lambda row: (row.test, row.result.floor))


def study_notes(rows: list[Row], results: dict[str, list[Scores]]) -> list[str]:
    notes = []
    for row in rows:
        if verdict := floor_verdict(row.result, results[row.experiment]):
            notes.append(f"{row.experiment}, {row.test}: {verdict}")
        if row.comparison and (differing := row.comparison.different_texts):
            notes.append(
                f"{row.experiment}, {row.test}: {differing:,} test texts differ from those of {row.against}."
            )
    return list(dict.fromkeys(notes))


def scores_frame(study: Study) -> pd.DataFrame:
    """The table as numbers."""
    about = pd.DataFrame(row.model_dump(exclude={"result", "comparison"}) for row in study.rows)
    return about.join(results_frame(row.result for row in study.rows).drop(columns="test"))


def study_frame(study: Study) -> pd.DataFrame:
    """The table as it would stand in a paper."""
    return pd.DataFrame(
        {
            "Test": row.test,
            "n": str(row.result.n),
            "Experiment": row.experiment,
            "Model": _short_name(row.result.model),
            HEADINGS.get(study.metric, study.metric): score_text(row.result, study.metric),
            "95% interval": interval_text(row.result, study.metric),
            "Unseen F1": score_text(row.result, "unseen_macro_f1"),
            "Paper": _paper(row),
            "Against": row.against or "-",
            "Difference": f"{row.comparison.difference:+.3f}" if row.comparison else "-",
            "McNemar p": _p(row.comparison.mcnemar_p if row.comparison else None),
            "Holm p": _p(row.holm_p),
            "t-test p": _p(row.comparison.t_test.p if row.comparison and row.comparison.t_test else None),
        }
        for row in study.rows
    )


def write_tables(study: Study, folder: Path) -> list[Path]:
    frame = study_frame(study)
    paths = [folder / f"results.{ending}" for ending in ("md", "tex", "csv")]
    text = markdown(frame)
    for title, lines in (("Notes", study.notes), ("Where this differs from the paper", study.differences)):
        if lines:
            text += "\n" + markdown(pd.DataFrame({title: lines}))
    write_text(paths[0], text)
    for path in paths[1:]:
        write_frame(frame, path)
    return paths


def _short_name(model: str) -> str:
    name, has_checkpoint, checkpoint = model.partition(":")
    return f"{name}:{Path(checkpoint).name}" if has_checkpoint else name


def _paper(row: Row) -> str:
    if row.paper is not None:
        return f"{row.paper:g}"
    return "-" if row.paper_best is None else f"{row.paper_best:.2f} best"


def _p(p: float | None) -> str:
    return "-" if p is None else "<0.001" if p < 0.001 else f"{p:.3f}"
