"""Every model, by name."""

import re
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from functools import cache
from pkgutil import resolve_name
from typing import Any

from pydantic import ValidationError

from curate.baselines import presets
from curate.baselines.model import Model, ModelSpec, Settings
from curate.baselines.neural.specs import SPECS as NEURAL_SPECS
from curate.schemas.errors import UsageError, require_extra
from curate.schemas.runs import DEFAULT_DESCRIPTION, DEFAULT_MODEL

FLOORS = ("majority", "content-blind")
STACKED = "stacked-"
_PACKAGE = "curate.baselines"
# Each needs a class of settings, so they are made only on demand.
_COMBINATIONS = {
    f"{prefix}{classifier}-{features}": (prefix, classifier, features)
    for prefix in ("", STACKED)
    for features in presets.FEATURES
    for classifier in presets.CLASSIFIERS
}


def list_models() -> list[ModelSpec]:
    return [*named_models(), *map(find_model, _COMBINATIONS)]


def named_models() -> list[ModelSpec]:
    """The models that are not a classifier combined with features."""
    default = ModelSpec(
        DEFAULT_MODEL,
        DEFAULT_DESCRIPTION,
        f"{_PACKAGE}.linear:DefaultSvm",
        presets.DefaultSettings(),
        _search_space(presets.DefaultSettings),
    )
    majority = ModelSpec(FLOORS[0], "Floor: the most common class", f"{_PACKAGE}.floors:Majority", Settings())
    blind = ModelSpec(
        FLOORS[1], "Floor: punctuation and length", f"{_PACKAGE}.floors:ContentBlind", Settings()
    )
    return [default, *NEURAL_SPECS, majority, blind]


@cache
def find_model(name: str) -> ModelSpec:
    if name in _COMBINATIONS:
        return _combination(*_COMBINATIONS[name])
    named = {spec.name: spec for spec in named_models()}
    if name not in named:
        close = get_close_matches(name, [*named, *_COMBINATIONS], 3)
        hint = f" Did you mean {' or '.join(close)}?" if close else ""
        hint = " To fine-tune a checkpoint, use finetune:ID_OR_FOLDER." if "/" in name else hint
        raise UsageError(f"There is no model named {name!r}.{hint} `curate models` lists them.")
    return named[name]


def build_model(name: str, settings: Mapping[str, Any]) -> Model[Any]:
    spec = find_model(name)
    if spec.needs_torch:
        require_extra("neural", f"The model {name}")
    model: Model[Any] = resolve_name(spec.implementation)(changed_settings(spec, settings))
    return model


def names_words(name: str) -> bool:
    """Whether the model is linear in n-grams, and so can tell which words weighed most."""
    settings = find_model(name).settings
    is_linear = isinstance(settings, presets.Svm | presets.LogisticRegression | presets.NaiveBayes)
    return is_linear and isinstance(settings, presets.NgramFeatures) and not name.startswith(STACKED)


def changed_settings(spec: ModelSpec, changes: Mapping[str, Any]) -> Settings:
    """The spec's preset with some changes, which can be strings as a user typed them."""
    preset = spec.settings.model_dump()
    if unknown := [key for key in changes if key not in preset]:
        raise UsageError(f"{spec.name} has no setting {unknown[0]!r}. It has: {', '.join(preset)}.")
    parsed = {key: _parsed(value, preset[key]) for key, value in changes.items()}
    try:
        return spec.settings.model_validate({**preset, **parsed})
    except ValidationError as error:
        problem = error.errors()[0]
        what = f"{problem['loc'][0]}={changes.get(str(problem['loc'][0]))}" if problem["loc"] else "that"
        reason = problem["msg"].removeprefix("Value error, ")
        raise UsageError(
            f"{spec.name} cannot take {what}: {reason}. `curate models {spec.name}` shows its settings."
        ) from error


def _parsed(value: object, preset: object) -> object:
    if not isinstance(value, str):
        return value
    if value.lower() == "none" and not isinstance(preset, str):
        return None
    is_list = isinstance(preset, tuple | list) or (preset is None and re.fullmatch(r"\d+[-,] ?\d+", value))
    return [part.strip() for part in re.split(r",|(?<=\d)-", value)] if is_list else value


def _combination(prefix: str, classifier_name: str, features_name: str) -> ModelSpec:
    classifier = presets.CLASSIFIERS[classifier_name]
    features, features_description = presets.FEATURES[features_name]
    bases: tuple[type, ...] = (*([presets.Stacking] if prefix else []), classifier, features)
    settings = type("Settings", bases, {"__module__": __name__})
    of_ngrams = issubclass(features, presets.NgramFeatures)
    plain = "linear:LinearSvm" if of_ngrams and classifier is presets.Svm else "classic:Classic"
    description = f"{classifier.description} on {features_description}"
    studies = "B" if prefix or features_name == "banglabert" else "AB" if features_name == "word" else ""
    return ModelSpec(
        f"{prefix}{classifier_name}-{features_name}",
        f"{description}, under gradient boosting" if prefix else description,
        f"{_PACKAGE}.{'stacking:Stacked' if prefix else plain}",
        settings(**({"vocabulary": classifier.most_columns} if of_ngrams else {})),
        _search_space(settings),
        studies="".join(study for study in studies if study in classifier.studies),
        needs_torch=not of_ngrams,
    )


def _search_space(settings: type) -> dict[str, Sequence[Any]]:
    return {key: values for base in settings.__mro__ for key, values in vars(base).get("search", {}).items()}
