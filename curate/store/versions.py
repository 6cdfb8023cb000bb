"""The versions of splits. `splits/NAME/` holds the latest, and `splits/NAME.v1/` an older one.

A manifest holds the name that it was built under. That tells a version of `corpus` from splits that
somebody named `corpus.v2`.
"""

import re
import unicodedata
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from pydantic import ValidationError

from curate.schemas.errors import UsageError
from curate.schemas.names import checked_name
from curate.schemas.splits import Manifest
from curate.store.workspace import Workspace
from curate.tables.files import file_sha256

MANIFEST_FILE = "manifest.json"
_VERSIONED = re.compile(r"(.+)\.v([1-9][0-9]*)")


def read_manifest(workspace: Workspace, name: str = "default") -> Manifest:
    """The latest version of a name, or the version that a name such as `default.v1` asks for."""
    return _find(workspace, name)[1].model_copy(update={"name": unicodedata.normalize("NFC", name)})


def splits_folder(workspace: Workspace, name: str) -> Path:
    return _find(workspace, name)[0]


def splits_names(workspace: Workspace) -> list[str]:
    """A name for every version: `default` for the latest, and `default.v1` for an older one."""
    return sorted(manifest.name for manifest in read_versions(workspace))


def read_versions(workspace: Workspace, name: str | None = None) -> list[Manifest]:
    """Every version of one name, or of all names. The most recently built name and version come first."""
    names = _base_names(workspace) if name is None else [name]
    return [manifest for each in names for _, manifest in _versions(workspace, each)]


def latest_versions(workspace: Workspace) -> list[Manifest]:
    """The latest version of each name, the most recently built first."""
    return [manifest for manifest in read_versions(workspace) if not manifest.names_a_version]


def latest_version(workspace: Workspace, name: str) -> Manifest | None:
    return next(iter(read_versions(workspace, name)), None)


def version_with(workspace: Workspace, name: str, digest: str) -> Manifest | None:
    """The latest version that has these very rows, among the versions of the splits that `name` meant."""
    versions = (each for base in _meanings(name) for each in read_versions(workspace, base))
    return next((each for each in versions if each.digest == digest), None)


def origin_of(workspace: Workspace, manifest: Manifest, step: int) -> Manifest | None:
    """The version that one of the manifest's treatments was applied to, if there is one."""
    treatment = manifest.treatments[step] if manifest.treatments else {}
    return version_with(workspace, treatment.get("from", ""), treatment.get("from_digest", ""))


def earlier_versions(workspace: Workspace, manifest: Manifest) -> Iterator[Manifest]:
    """The versions that this one continues, back to the last fresh draw. The nearest comes first."""
    versions = {each.version_name: each for each in read_versions(workspace, manifest.base_name)}
    while earlier := versions.pop(manifest.continues or "", None):
        yield (manifest := earlier)


def next_version_name(workspace: Workspace, name: str) -> str:
    """Refuses a name that already means a version of other splits."""
    name = checked_name(name, "name of splits")
    for each in read_versions(workspace):
        if each.version_name.casefold() == name.casefold():
            raise UsageError(
                f"{name} is a version of the splits {each.base_name!r}, and a version never changes. "
                f"Use --name {each.base_name} to build their next version, or choose another name."
            )
    last = latest_version(workspace, name)
    return _free_version_name(workspace, name, last.version if last else 0)


def checked_file(workspace: Workspace, name: str, part: str) -> Path:
    folder, manifest = _find(workspace, name)
    if part not in manifest.files:
        choices = ", ".join(manifest.files)
        raise UsageError(f"The splits {name!r} have no part {part!r}. Choose from: {choices}.")
    path = folder / f"{part}.parquet"
    if not path.exists() or file_sha256(path) != manifest.files[part].sha256:
        raise changed_file(path)
    return path


def changed_file(path: Path) -> UsageError:
    return UsageError(
        f"{path} was changed after it was built. Put it back, or run `curate build-splits` again. "
        "If that cannot read the file either, add --fresh."
    )


def _find(workspace: Workspace, name: str) -> tuple[Path, Manifest]:
    name = unicodedata.normalize("NFC", name)
    for base in _meanings(name):
        for folder, manifest in _versions(workspace, base):
            if name in (manifest.name, manifest.version_name):
                return folder, manifest
    checked_name(_meanings(name)[-1], "name of splits")
    known = sorted({name for each in read_versions(workspace) for name in (each.name, each.version_name)})
    next_step = f"Choose from: {', '.join(known)}." if known else "Run `curate build-splits --balanced`."
    raise UsageError(f"This workspace has no splits named {name!r}. {next_step}")


def _meanings(name: str) -> list[str]:
    return [name, versioned[1]] if (versioned := _VERSIONED.fullmatch(name)) else [name]


def _versions(workspace: Workspace, name: str) -> list[tuple[Path, Manifest]]:
    """The folder and the manifest of each version, the latest first."""
    older, latest = {}, []
    for path in _manifest_files(workspace):
        if name in _meanings(path.parent.name) and _base_name(path, manifest := _parsed(path)) == name:
            if path.parent.name == name:
                latest.append((path.parent, manifest))
            else:
                names = dict.fromkeys(["name", "version_name"], path.parent.name)
                manifest = manifest.model_copy(update=names)
                older[manifest.version] = (path.parent, manifest)
    found = [*latest, *(older[number] for number in sorted(older, reverse=True))]
    if found:
        # After a crash between two renames, the latest version lies under its number.
        folder, manifest = found[0]
        version_name = manifest.version_name
        if version_name.rpartition(".v")[0] != name:
            version_name = _free_version_name(workspace, name, max(older, default=0))
        found[0] = folder, manifest.model_copy(update={"name": name, "version_name": version_name})
    return found


def _free_version_name(workspace: Workspace, name: str, after: int) -> str:
    """A number is skipped if somebody has given that name to other splits."""
    names = (f"{name}.v{number}" for number in count(after + 1))
    return next(each for each in names if not (workspace.root / "splits" / each).exists())


def _base_name(path: Path, manifest: Manifest) -> str:
    return manifest.name if manifest.name in _meanings(path.parent.name) else path.parent.name


def _base_names(workspace: Workspace) -> list[str]:
    paths = sorted(_manifest_files(workspace), key=lambda path: -path.stat().st_mtime_ns)
    return list(dict.fromkeys(_base_name(path, _parsed(path)) for path in paths))


def _manifest_files(workspace: Workspace) -> list[Path]:
    return sorted(workspace.root.glob(f"splits/*/{MANIFEST_FILE}"))


def _parsed(path: Path) -> Manifest:
    try:
        return Manifest.model_validate_json(path.read_bytes())
    except ValidationError as error:
        raise UsageError(
            f"{path} is damaged: {error.errors()[0]['msg']}. Put it back, or remove its folder."
        ) from error
