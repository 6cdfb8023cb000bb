"""From what the user asked for to the runs that answer it."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from typing import Any

from curate.baselines.model import ModelSpec
from curate.baselines.registry import FLOORS, changed_settings, find_model
from curate.schemas.articles import stable_id
from curate.schemas.errors import UsageError, require_extra
from curate.schemas.evaluation import EvaluateSettings
from curate.schemas.runs import DEFAULT_MODEL, Protocol
from curate.schemas.splits import Manifest
from curate.text.language_files import own_files
from curate.text.pretrained.checkpoints import fingerprint, is_local, located

DISTRIBUTION = "news-curate"


@dataclass(frozen=True)
class Plan:
    """One run. Its name depends on everything that decides its result."""

    spec: ModelSpec
    settings: dict[str, Any]
    fixed: tuple[str, ...]
    protocol: Protocol
    manifest: Manifest
    seed: int

    @property
    def changed(self) -> dict[str, Any]:
        preset = self.spec.settings.model_dump()
        changes = {key: value for key, value in self.settings.items() if value != preset[key]}
        return {**changes, "search": self.protocol.search} if self.protocol.search else changes

    @cached_property
    def experiment(self) -> str:
        checkpoint = self.settings.get("checkpoint", "")
        deciding = (
            (self.spec.name, self.settings, self.fixed if self.protocol.search else ()),
            (self.protocol.model_dump(), self.manifest.base_name, self.manifest.digest),
            (version(DISTRIBUTION), own_files(), [fingerprint(checkpoint)] if is_local(checkpoint) else []),
        )
        return f"{self.spec.name}-{stable_id(json.dumps(deciding, sort_keys=True, default=str))[:10]}"

    @property
    def name(self) -> str:
        return f"{self.experiment}-{self.seed}"


def plan_runs(request: EvaluateSettings, manifest: Manifest, cv_over: tuple[str, ...]) -> list[Plan]:
    """The requested models and then the floors, each with every seed."""
    if request.cv_over and request.cv is None:
        raise UsageError("--cv-over says which rows --cv deals into folds. Give --cv K as well.")
    if request.curve and request.unseen is False:
        raise UsageError("--curve is measured on unseen publishers. Leave out --no-unseen.")
    plain = Protocol(cv=request.cv, cv_over=cv_over)
    searching = plain.model_copy(update={"search": request.search, "search_folds": request.search_folds})
    chosen = [chosen_model(written) for written in request.models or [DEFAULT_MODEL]]
    chosen = [(spec, checkpoint) for spec, checkpoint in chosen if spec.name not in FLOORS]
    _check_every_change_is_used(request.set, [spec for spec, _ in chosen])
    plans = {}
    for spec, checkpoint in [*chosen, *((find_model(floor), "") for floor in FLOORS)]:
        changes = {} if spec.name in FLOORS else _changes_for(spec, request.set)
        changes |= {"checkpoint": checkpoint} if checkpoint else {}
        settings = changed_settings(spec, changes).model_dump()
        if spec.needs_torch:
            require_extra("neural", f"The model {spec.name}")
        if "checkpoint" in settings:
            settings["checkpoint"] = located(settings["checkpoint"])
        protocol = searching if request.search and spec.search.keys() - changes else plain
        for seed in range(request.seed, request.seed + request.seeds):
            plan = Plan(spec, settings, tuple(sorted(changes)), protocol, manifest, seed)
            plans[plan.name] = plan
    return list(plans.values())


def chosen_model(written: str) -> tuple[ModelSpec, str]:
    """The spec and the checkpoint, or "", of a `--model NAME[:CHECKPOINT]`."""
    name, _, checkpoint = written.partition(":")
    return find_model(name.strip().lower()), located(checkpoint)


def _changes_for(spec: ModelSpec, changes: Mapping[str, Any]) -> dict[str, Any]:
    fields = {_key(field): field for field in type(spec.settings).model_fields}
    own = {}
    for written in sorted(changes, key=lambda written: "." in written):
        model, _, key = written.rpartition(".")
        if model in ("", spec.name) and _key(key) in fields:
            own[fields[_key(key)]] = changes[written]
    return own


def _key(name: str) -> str:
    return name.lower().replace("-", "_")


def _check_every_change_is_used(changes: Mapping[str, Any], specs: list[ModelSpec]) -> None:
    for key in changes:
        if not any(_changes_for(spec, {key: None}) for spec in specs):
            known = dict.fromkeys(field for spec in specs for field in type(spec.settings).model_fields)
            raise UsageError(
                f"No chosen model has the setting {key!r}. Choose from: {', '.join(known) or 'none'}."
            )
