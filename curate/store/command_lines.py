"""Commands that a message prints for the user to paste."""

import os
import shlex
import subprocess
from collections.abc import Container, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from curate.schemas.options import Option
from curate.store.workspace import Workspace

if TYPE_CHECKING:
    from curate.schemas.articles import Record
    from curate.schemas.splits import Manifest


def command_line(workspace: Workspace, *words: str) -> str:
    """The command as this system's shell takes it. It names the workspace if that is another folder."""
    elsewhere = () if workspace.root == Path.cwd().resolve() else ("-C", str(workspace.root))
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    return join(["curate", *words, *elsewhere])


def building_command(manifest: "Manifest", origin: str | None = None) -> list[str]:
    """The words of the command that builds the next version. `origin` replaces a treatment's splits."""
    from curate.schemas.generation import AugmentSettings, SummarizeSettings
    from curate.schemas.splits import SplitSettings

    if not manifest.treatments:
        asked = {name: getattr(manifest.settings, name) for name in SplitSettings.model_fields}
        settings = SplitSettings(**asked | {"name": manifest.base_name, "fresh": False})
        return ["build-splits", *options_of(settings)]
    step = manifest.treatments[-1]
    kind = AugmentSettings if step["step"] == "augment" else SummarizeSettings
    asked = {name: value for name, value in step.items() if name in kind.model_fields}
    names = {"name": manifest.base_name, "splits": origin or step.get("from", "default")}
    words = [step["step"], *options_of(kind.model_validate(asked | names))]
    # An endpoint's address may hold a secret, so the manifest does not record it.
    return words + ["--endpoint", "URL"] * ("llm" in step.get("methods", ()))


def options_of(settings: "Record", only: Container[str] | None = None) -> Iterator[str]:
    """The flags and values of the settings that are not at their default."""
    for name, field in type(settings).model_fields.items():
        if (value := getattr(settings, name)) == field.default or (only is not None and name not in only):
            continue
        declared = [flag for each in field.metadata if isinstance(each, Option) for flag in each.flags]
        plain = {"methods": "method", "models": "model"}.get(name, name).replace("_", "-")
        flag = declared[0] if declared else f"--{plain}"
        if isinstance(value, bool):
            yield flag if value else f"--no-{plain}"
            continue
        if isinstance(value, dict):
            value = [f"{key}={each}" for key, each in value.items()]
        for each in value if isinstance(value, list) else [value]:
            yield from (flag, str(each).removesuffix(".0") if isinstance(each, float) else str(each))
