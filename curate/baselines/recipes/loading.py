"""Reading a recipe: the file, then its `small` and `stand_ins` tables, then the user's changes."""

import tomllib
from collections.abc import Mapping
from functools import reduce
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from curate.baselines.recipes.recipe import Recipe
from curate.schemas.errors import UsageError
from curate.schemas.names import checked_name
from curate.store.workspace import read_toml

SHIPPED = Path(__file__).with_name("shipped")
SECTIONS = ("inputs", "translate", "splits", "augment", "summarize", "experiments")


def recipe_path(recipe: Path | str) -> Path:
    shipped = {path.stem: path for path in sorted(SHIPPED.glob("*.toml"))}
    if (path := Path(recipe).expanduser()).is_file():
        return path
    if str(recipe).lower() in shipped:
        return shipped[str(recipe).lower()]
    raise UsageError(
        f"There is no recipe {str(recipe)!r}. Name a TOML file, or one of: {', '.join(shipped)}."
    )


def load_recipe(
    recipe: Path | str,
    *,
    small: bool = False,
    stand_ins: bool = False,
    changes: Mapping[str, Any] | None = None,
) -> Recipe:
    """`changes` maps a dotted path, such as `experiments.baseline.seeds`, to its new value."""
    path = recipe_path(recipe)
    content = read_toml(path)
    overlays = {key: content.pop(key, None) for key in ("small", "stand_ins")}
    for key, wanted in (("small", small), ("stand_ins", stand_ins)):
        if not wanted:
            continue
        if not isinstance(overlay := overlays[key], dict):
            raise UsageError(f"{path} has no [{key}] table. Leave out --{key.replace('_', '-')}.")
        content = _merged(content, overlay)
        # Another file has other columns, so no option of the input that it replaces carries over.
        content["inputs"] = _tables(content.get("inputs")) | _tables(overlay.get("inputs"))
    for dotted, value in (changes or {}).items():
        content = _changed(content, dotted, value)
    if experiments := _tables(content.get("experiments")):
        content["experiments"] |= _with_shared_models(experiments)
    for section in SECTIONS:
        if isinstance(steps := content.get(section), dict):
            content[section] = steps | {name: {**step, "name": name} for name, step in _tables(steps).items()}
    try:
        return Recipe.model_validate({**content, "name": checked_name(path.stem, "name of a recipe")})
    except ValidationError as error:
        problem = error.errors()[0]
        place = ".".join(map(str, problem["loc"]))
        reason = "no such setting" if problem["type"] == "extra_forbidden" else problem["msg"]
        raise UsageError(
            f"{path}: {place + ': ' if place else ''}{reason.removeprefix('Value error, ')}. "
            "`curate run study-a --show` prints an example."
        ) from error


def parse_changes(given: Mapping[str, Any] | list[str] | str | None) -> dict[str, Any]:
    """The words of `--set`, or a mapping from paths to values."""
    if isinstance(given, Mapping):
        return dict(given)
    return dict(map(_parse_change, [given] if isinstance(given, str) else given or []))


def _parse_change(written: str) -> tuple[str, Any]:
    """`PATH=VALUE`, where the value is TOML or else a plain string."""
    dotted, has_value, value = written.partition("=")
    if not has_value:
        raise UsageError(f"--set {written} needs a value, as in --set experiments.baseline.seeds=3.")
    try:
        return dotted.strip(), tomllib.loads(f"value = {value}")["value"]
    except tomllib.TOMLDecodeError:
        return dotted.strip(), value


def _changed(content: dict[str, Any], dotted: str, value: object) -> dict[str, Any]:
    section, *inner = keys = dotted.split(".")
    known = _tables(content.get(section))
    if section in SECTIONS and inner and inner[0] not in known and (inner[1:] or not isinstance(value, dict)):
        raise UsageError(
            f"--set {dotted}: there is no step {section}.{inner[0]}. "
            f"Choose from: {', '.join(known) or 'none'}."
        )
    nested: Any = reduce(lambda within, key: {key: within}, reversed(keys), value)
    # The note is published with the results, and a server's address can be private.
    shown = "" if "endpoint" in str(nested) else f" = {value}"
    return _merged(_merged(content, nested), {"differences": [f"Changed for this run: {dotted}{shown}."]})


def _with_shared_models(experiments: dict[str, dict[str, Any]]) -> dict[str, dict[str, Any]]:
    earlier: dict[str, dict[str, Any]] = {}
    for name, own in experiments.items():
        other = str(own.get("models_of", ""))
        if other and other not in earlier:
            raise UsageError(
                f"experiments.{name} has the models of {other!r}, which is no earlier experiment."
            )
        shared = {key: value for key, value in earlier.get(other, {}).items() if key in ("models", "set")}
        earlier[name] = _merged(shared, own)
    return earlier


def _tables(section: object) -> dict[str, dict[str, Any]]:
    steps = section if isinstance(section, dict) else {}
    return {name: step for name, step in steps.items() if isinstance(step, dict)}


def _merged(base: dict[str, Any], overlay: dict[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in overlay.items():
        old = base.get(key)
        if isinstance(old, dict) and isinstance(value, dict):
            merged[key] = _merged(old, value)
        elif key == "differences" and isinstance(old, list) and isinstance(value, list):
            merged[key] = old + value
        elif value is False and old is not None and not isinstance(old, bool):
            # TOML has no null, so false takes a step or a setting away.
            del merged[key]
        else:
            merged[key] = value
    return merged
