"""What `curate models` and `curate runs` list."""

from typing import Any

from curate.baselines import presets
from curate.baselines.model import ModelSpec
from curate.baselines.registry import STACKED, named_models
from curate.console.terminal import show, show_table
from curate.schemas.evaluation import RunList
from curate.schemas.runs import as_typed, floor_verdicts
from curate.store.runs import read_results, read_runs, runs_on
from curate.store.versions import read_manifest, read_versions
from curate.store.workspace import Workspace


def list_runs(workspace: Workspace, splits: str | None) -> RunList:
    from curate.store.changes import changes_since

    results, runs = read_results(workspace, splits), read_runs(workspace)
    shown = [read_manifest(workspace, name) for name in dict.fromkeys(each.splits for each in results)]
    changes = {each.name: changes_since(workspace, each, list(each.files)) for each in shown}
    older = [each for each in read_versions(workspace) if each.names_a_version and each.name != splits]
    return RunList(
        results=results,
        lost_to_a_floor=floor_verdicts(results),
        out_of_date={name: str(found) for name, found in changes.items() if found},
        other_versions=[each.name for each in older if runs_on(each, runs)],
    )


def described(spec: ModelSpec) -> dict[str, Any]:
    return {
        "name": spec.name,
        "description": spec.description,
        "studies": list(spec.studies),
        "needs_torch": spec.needs_torch,
        "settings": spec.settings.model_dump(mode="json"),
        "search": dict(spec.search),
    }


def show_models() -> None:
    named = [(each.name, each.description, each.studies) for each in named_models()]
    show_table(["model", "", "study"], named)
    combined = [
        (f"{name}-word", f"{name}-char", classifier.description, classifier.studies)
        for name, classifier in presets.CLASSIFIERS.items()
    ]
    show_table(["on words", "on characters", "", "study"], combined, "CLASSIFIER-FEATURES")
    show_table(["features", ""], [(name, description) for name, (_, description) in presets.FEATURES.items()])
    show("The networks and the embeddings need the 'neural' extra.")
    show(f"{STACKED}NAME puts any combination under study B's boosting meta-learner.")
    show("Next: `curate models NAME` for its settings, or `curate evaluate --model NAME`.")


def show_model(spec: ModelSpec) -> None:
    rows = [
        (key, as_typed(value), "  ".join(map(as_typed, spec.search.get(key, ()))))
        for key, value in spec.settings
    ]
    show(spec.description)
    show_table(["setting", "preset", "--search tries"], rows)
    show(f"Next: `curate evaluate --model {spec.name} --set KEY=VALUE`.")
