"""`curate augment`: new splits that also hold rewordings of the training rows."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import pandas as pd

from curate.curation.generation import catalogue, derived, replacement, selection
from curate.curation.generation.engine import Engine
from curate.curation.generation.lexicon import knows_facts
from curate.curation.generation.rewriting import Rewriter
from curate.schemas import faults
from curate.schemas.articles import stable_id
from curate.schemas.errors import UsageError
from curate.schemas.generation import AUGMENT_METHODS, AugmentMethod, AugmentReport, AugmentSettings, Example
from curate.schemas.names import checked_name
from curate.schemas.splits import Manifest
from curate.store.splits import COLUMNS
from curate.store.summaries import save_summary
from curate.store.workspace import Workspace
from curate.text.model_text import TextMaker
from curate.text.profiles import language_code, profile

EXAMPLES = 3
RARE_LANGUAGE_SHARE = 0.05
_NOT_RECORDED = {"name", "splits", "endpoint", "concurrency", "timeout"}

_Plan = list[tuple[AugmentMethod, Rewriter, pd.DataFrame]]


def augment(workspace: Workspace, settings: AugmentSettings, cluster: str | None = None) -> AugmentReport:
    """Write the splits `settings.name`. Validation and test rows stay as they are.

    Model outputs are cached, so running it again after a review only applies the review.
    """
    settings = checked_settings(settings)
    manifest, parts = derived.read_parts(workspace, settings.splits, settings.name)
    derived.check_collection_name(workspace, settings.name, AUGMENT_METHODS, "--name")
    parents = _parents(parts["train"], settings)
    plan = _plan(parents, settings)
    most_added = sum(len(rows) for _, _, rows in plan) * settings.copies
    spare = _spare_rows(workspace, manifest, parts["train"], most_added, settings)

    augmented = pd.DataFrame(_drafts(Engine(workspace, cluster), plan, manifest, settings))
    augmented = augmented.drop_duplicates("id", ignore_index=True).astype({"reason": "str"})
    selection.apply_reviews(workspace, augmented)
    real = {**parts, "train": pd.concat([parts["train"], spare])}
    selection.drop_repeats_and_leaks(augmented, real, derived.duplicate_threshold(manifest, real))
    if settings.reviewed_only:
        selection.drop_unreviewed(augmented)
    selection.equalise_rates(augmented, parents, settings.seed)
    kept = augmented[augmented["reason"].isna()]

    train = pd.concat([parts["train"], kept[list(COLUMNS)]], ignore_index=True)
    added = spare[derived.within_quota(spare, _shortfalls(train, 0, settings.only))]
    parts["train"] = pd.concat([train, added], ignore_index=True)
    report = _report(settings, plan, parents, augmented, added, parts["train"])
    selection.store_augmented(workspace, augmented, settings)
    treatment = {
        "step": "augment",
        "from": settings.splits,
        **settings.model_dump(mode="json", exclude=_NOT_RECORDED),
        "models_used": [used.model_dump() for used in report.models],
        "kept": report.by_method,
        "dropped": report.dropped,
    }
    note = f"{len(kept):,} training rows are generated rewordings ({', '.join(settings.methods)})."
    derived.write_parts(workspace, manifest, settings.name, parts, treatment, [note])
    save_summary(workspace, "augment", settings.name, report.model_dump(mode="json"))
    return report


def checked_settings(settings: AugmentSettings) -> AugmentSettings:
    if unused := set(settings.models) - set(settings.methods):
        raise UsageError(
            f"A model is named for {min(unused)}, which is not in use. Add --method {min(unused)}."
        )
    if settings.endpoint and "llm" not in settings.methods:
        raise UsageError("--endpoint is for --method llm. Add that, or leave --endpoint out.")
    if settings.copies > settings.beams and {"paraphrase", "backtranslate"} & set(settings.methods):
        raise UsageError(
            f"{settings.copies} different rewordings need as many beams. Add --beams {settings.copies}."
        )
    tidy = {
        "name": checked_name(settings.name, "name of splits"),
        "methods": list(dict.fromkeys(settings.methods)),
        "via": settings.via and language_code(settings.via),
    }
    return settings.model_copy(update=tidy)


def _parents(train: pd.DataFrame, settings: AugmentSettings) -> pd.DataFrame:
    rows = train[~train["method"].isin(AUGMENT_METHODS)]
    if settings.only is not None:
        if settings.only not in (labels := sorted(set(rows["label"]))):
            raise UsageError(
                f"No training row is {settings.only!r}. For --only, choose from: {', '.join(labels)}."
            )
        rows = rows[rows["label"] == settings.only]
    return derived.sample_by_label(rows, settings.limit, settings.seed)


def _plan(parents: pd.DataFrame, settings: AugmentSettings) -> _Plan:
    """Each method for each language. A stray row in a language that a method cannot do is not augmented."""
    positions = defaultdict(list)
    for position, lang in enumerate(derived.languages(parents["lang"], parents["text"])):
        positions[lang].append(position)
    plan: _Plan = []
    for method in settings.methods:
        for lang, members in positions.items():
            is_stray = len(members) < RARE_LANGUAGE_SHARE * max(map(len, positions.values()))
            if not (is_stray and method in ("paraphrase", "backtranslate")):
                plan.append((method, Rewriter(method, lang, settings), parents.iloc[members]))
    return plan


def _drafts(
    engine: Engine, plan: _Plan, manifest: Manifest, settings: AugmentSettings
) -> Iterator[dict[Any, Any]]:
    maker = TextMaker(manifest.text)
    attempts = [rewriter.attempt(engine, parents["text"].tolist()) for _, rewriter, parents in plan]
    # The checking models need its memory.
    replacement.forget_the_model()
    for (method, rewriter, parents), attempt in zip(plan, attempts, strict=True):
        drafts = iter(rewriter.judged(engine, attempt))
        for parent in parents.to_dict("records"):
            outlet = parent["outlet"] if isinstance(parent["outlet"], str) else parent["source"]
            for number in range(settings.copies):
                draft = next(drafts)
                # A model can bring back an outlet's name or a question that the splits took out.
                both = [parent["text"], draft.text]
                again, text = maker.make(["", ""], both, [rewriter.lang] * 2, [outlet] * 2)
                text = text if again == parent["text"] else draft.text
                yield {
                    **parent,
                    "id": stable_id("copy", settings.name, parent["id"], method, str(number), text),
                    "parent_id": parent["id"],
                    "method": method,
                    "model": ",".join(dict.fromkeys(rewriter.models)),
                    "number": number,
                    "original": parent["text"],
                    "generated": text,
                    "reason": draft.fault,
                }


def _shortfalls(train: pd.DataFrame, added: int, only: str | None) -> dict[str, int]:
    """How many rows each other class lacks to be as large as the augmented one."""
    sizes = derived.counts(train["label"])
    if only is None:
        return {}
    return {label: sizes[only] + added - size for label, size in sizes.items() if label != only}


def _spare_rows(
    workspace: Workspace, manifest: Manifest, train: pd.DataFrame, added: int, settings: AugmentSettings
) -> pd.DataFrame:
    """Enough unused rows even if every rewording passes, so that a refusal comes before the long work."""
    spare = [train.iloc[:0]]
    for label, lacking in _shortfalls(train, added, settings.only).items():
        if lacking <= 0:
            continue
        if any(step["step"] == "summarize" for step in manifest.treatments):
            raise UsageError("--only adds rows that are not summarised. Augment first, then summarize.")
        from curate.curation.splitting.reuse import unused_rows

        spare.append(unused_rows(workspace, manifest.version_name, label, lacking, settings.seed))
        if len(spare[-1]) < lacking:
            raise UsageError(
                f"Up to {added:,} augmented {settings.only} rows need {lacking:,} more {label} rows "
                f"for balance, and only {len(spare[-1]):,} are unused. Import or crawl more, lower --copies "
                "or --limit, or leave out --only to augment every class."
            )
    return pd.concat(spare, ignore_index=True)


def _report(
    settings: AugmentSettings,
    plan: _Plan,
    parents: pd.DataFrame,
    augmented: pd.DataFrame,
    added: pd.DataFrame,
    train: pd.DataFrame,
) -> AugmentReport:
    kept = augmented[augmented["reason"].isna()]
    dropped = derived.counts(augmented["reason"])
    models = {model for _, rewriter, _ in plan for model in rewriter.models}
    models |= {judge.model for _, each, _ in plan for judge in (each.similarity, each.contradiction) if judge}
    shown = derived.shuffled(kept, settings.seed).groupby("method").head(EXAMPLES)
    notes = []
    if settings.only and len(kept):
        notes.append(
            f"Only {settings.only} rows were augmented, so a model can learn what generated text looks like."
        )
    if faults.NO_ANSWER in dropped:
        notes.append(
            "The endpoint gave no answer for some texts. Running the command again asks for those alone."
        )
    if strays := len(parents) * len(settings.methods) - sum(len(rows) for _, _, rows in plan):
        notes.append(f"{strays:,} rewordings were not made, of rows in a language that is rare here.")
    if unknown := {profile(each.lang).name for _, each, _ in plan if not knows_facts(each.lang)}:
        notes.append(f"Negations and number words are not fully checked in {' or '.join(sorted(unknown))}.")
    return AugmentReport(
        name=settings.name,
        parents=len(parents),
        copies=len(kept),
        by_method=dict.fromkeys(settings.methods, 0) | derived.counts(kept["method"]),
        by_label=derived.counts(kept["label"]),
        dropped=dropped,
        added_rows=len(added),
        train=derived.counts(train["label"]),
        models=catalogue.with_licences(models),
        examples=[
            Example(id=row["id"], original=row["original"], text=row["text"])
            for row in shown.to_dict("records")
        ],
        notes=notes,
    )
