"""What `curate models` shows."""

from typing import Any

from curate.baselines import presets
from curate.baselines.model import ModelSpec
from curate.baselines.registry import STACKED, named_models
from curate.console.terminal import show, show_table
from curate.schemas.runs import as_typed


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
