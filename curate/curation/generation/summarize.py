"""`curate summarize`: new splits in which every text over a model's limit is summarised."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import pandas as pd

from curate.curation.generation import catalogue, derived
from curate.curation.generation.contradiction import contradiction_for
from curate.curation.generation.engine import Engine
from curate.curation.generation.summaries import SPECIAL_TOKENS_OF_A_CLASSIFIER, summaries_of
from curate.schemas.errors import UsageError
from curate.schemas.generation import (
    AUGMENT_METHODS,
    Example,
    SummarizeReport,
    SummarizeSettings,
    SummaryCount,
    SummaryRecipe,
)
from curate.schemas.left_out import NEAR_HELD_OUT, REPEATED_TEXT
from curate.schemas.names import checked_name
from curate.store.summaries import save_summary
from curate.store.versions import read_manifest
from curate.store.workspace import Workspace
from curate.text.pretrained.checkpoints import located

if TYPE_CHECKING:
    from numpy.typing import NDArray

STEP = "summarize"
SHOWN_CHARACTERS = 200


def summarize(
    workspace: Workspace, settings: SummarizeSettings, cluster: str | None = None
) -> SummarizeReport:
    """Write the splits `settings.name`. All parts and classes are treated alike, and no test row is lost."""
    name = settings.name or f"{read_manifest(workspace, settings.splits).base_name}-summaries"
    name, recipe = checked_name(name, "name of splits"), summary_recipe(settings)
    manifest, parts = derived.read_parts(workspace, settings.splits, name)
    rows = pd.concat([rows.assign(part=part) for part, rows in parts.items()], ignore_index=True)
    originals = rows["text"].tolist()
    made = summaries_of(originals, recipe, Engine(workspace, cluster))
    rows["summarized"] = [text in made for text in originals]
    rows["text"] = [made[text].text if text in made else text for text in originals]
    flagged = [
        Example(id=id_, original=text[:SHOWN_CHARACTERS], text=made[text].written, reason=made[text].flag)
        for id_, text in zip(rows["id"], originals, strict=True)
        if text in made and made[text].flag
    ]
    left_out: dict[str, int] = {}
    if made:
        rows, left_out = _without_new_duplicates(rows, derived.duplicate_threshold(manifest, parts))
    parts = {part: rows[rows["part"] == part] for part in parts}
    judge = contradiction_for(recipe.contradiction_model) if recipe.model else None
    report = SummarizeReport(
        name=name,
        summarized=rows["summarized"].sum(),
        counts=[
            SummaryCount(part=part, label=str(label), rows=len(flags), summarized=sum(flags))
            for part, members in parts.items()
            for label, flags in members.groupby("label")["summarized"]
        ],
        flagged=flagged,
        left_out=left_out,
        models=catalogue.with_licences({model for model in (recipe.model, judge and judge.model) if model}),
        notes=_notes(recipe, len(made), len(flagged)),
    )
    treatment = {
        "step": STEP,
        "from": settings.splits,
        **recipe.model_dump(mode="json"),
        "flagged": len(flagged),
    }
    note = f"{report.summarized:,} texts of {recipe.max_tokens} tokens or more are {recipe.method} summaries."
    derived.write_parts(workspace, manifest, name, parts, treatment, [note], left_out)
    save_summary(workspace, STEP, name, report.model_dump(mode="json"))
    return report


def apply_treatments(texts: Sequence[str], treatments: Sequence[Mapping[str, Any]]) -> list[str]:
    """New model texts as a model trained on splits with these `Manifest.treatments` expects them."""
    texts = list(texts)
    for step in treatments:
        if step.get("step") == STEP:
            recorded = {key: step[key] for key in SummaryRecipe.model_fields if key in step}
            # Release 0.1 looked for no contradictions, so its steps name no model for that.
            recipe = SummaryRecipe(**{"contradiction_model": "none"} | recorded)
            made = summaries_of(texts, recipe, Engine())
            texts = [made[text].text if text in made else text for text in texts]
    return texts


def summary_recipe(settings: SummarizeSettings) -> SummaryRecipe:
    if settings.method == "extractive" and settings.model:
        raise UsageError("The extractive method uses no model. Add --method chunked, or leave --model out.")
    if settings.budget + SPECIAL_TOKENS_OF_A_CLASSIFIER >= settings.max_tokens:
        raise UsageError(
            f"--chunk-tokens must be under {settings.max_tokens - 2}, or summaries would not fit."
        )
    model = located(settings.model or catalogue.SUMMARISER) if settings.method == "chunked" else None
    fields = settings.model_dump(include=set(SummaryRecipe.model_fields))
    for checkpoint in ("tokenizer", "contradiction_model"):
        fields[checkpoint] = fields[checkpoint] and located(fields[checkpoint])
    return SummaryRecipe(**fields | {"model": model})


def _without_new_duplicates(rows: pd.DataFrame, threshold: float) -> tuple[pd.DataFrame, dict[str, int]]:
    """Two articles that share their main sentences have become duplicates, so their groups are joined."""
    families = _families(rows, threshold)
    rank = rows["part"].map({"train": 0, "val": 1}).fillna(2)
    leaks = rank < rank.groupby(families).transform("max")
    parents_text = rows["parent_id"].map(rows.drop_duplicates("id").set_index("id")["text"])
    repeats = rows["method"].isin(AUGMENT_METHODS) & (rows["text"] == parents_text) & ~leaks
    left_out = {NEAR_HELD_OUT: int(leaks.sum()), REPEATED_TEXT: int(repeats.sum())}
    kept = rows[~leaks & ~repeats]
    kept = kept.assign(group=kept["group"].groupby(families[~leaks & ~repeats]).transform("first"))
    return kept, {reason: count for reason, count in left_out.items() if count}


def _families(rows: pd.DataFrame, threshold: float) -> "NDArray[Any]":
    from curate.curation.dedup.copies import copy_groups
    from curate.curation.dedup.linking import Families

    groups, names = pd.factorize(rows["group"])
    families = Families(len(names))
    families.join(groups, groups[copy_groups(rows["text"].tolist(), threshold)])
    joined: NDArray[Any] = families.leaders()[groups]
    return joined


def _notes(recipe: SummaryRecipe, summarised: int, flagged: int) -> list[str]:
    if not summarised:
        return [f"No text reaches {recipe.max_tokens} tokens, so the rows are as they were."]
    if not flagged:
        return []
    fate = (
        "They are kept as written." if recipe.keep_flagged else "Those chunks got an extract in their place."
    )
    return [f"{flagged:,} summaries were flagged. {fate}"]
