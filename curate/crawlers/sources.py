"""The declared sources: those shipped with curate, and the workspace's own in `sources/NAME.toml`."""

from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from curate.crawlers.extraction.markup import compiled
from curate.crawlers.urls import endpoint, page_key
from curate.schemas.errors import UsageError
from curate.schemas.names import checked_name
from curate.schemas.sources import Source
from curate.store.crawls import undeclared_sources
from curate.store.workspace import Workspace, read_toml
from curate.text.profiles import language_code

SHIPPED = Path(__file__).with_name("declarations")
FOLDER = "sources"


def declared_sources(workspace: Workspace | None = None) -> list[Source]:
    return [_source(name, paths) for name, paths in sorted(_files(workspace).items())]


def named_source(workspace: Workspace, name: str) -> Source:
    files = _files(workspace)
    if match := next((known for known in files if known.casefold() == name.casefold()), None):
        return _source(match, files[match])
    close = get_close_matches(name.lower(), files, n=1)
    hint = f"Did you mean {close[0]}?" if close else "`curate sources` lists them."
    raise UsageError(f"No source is named {name!r}. {hint} A site's URL works too.")


def source_at(url: str, declared: list[Source], workspace: Workspace) -> Source:
    """The source that the address belongs to. An undeclared site is named after its host."""
    key = f"{page_key(url).partition('?')[0]}/"
    for source in sorted(declared, key=lambda source: len(page_key(source.url)), reverse=True):
        homes = (source.url, *(f"//{host}" for host in source.other_hosts))
        if not source.is_api and any(key.startswith(f"{page_key(home)}/") for home in homes):
            return source
    scheme, _, rest = url.partition("://")
    authority = rest.partition("/")[0].partition("?")[0].partition("#")[0].rpartition("@")[2]
    name = "".join(char if char.isalnum() or char in ".-" else "-" for char in endpoint(url)).strip("-.")
    known = undeclared_sources(workspace).get(name)
    home = f"{scheme.lower()}://{authority.lower()}"
    return known.model_copy(update={"url": home}) if known else Source(name=name, url=home)


def is_declared(workspace: Workspace, name: str) -> bool:
    return name in _files(workspace)


def _files(workspace: Workspace | None) -> dict[str, list[Path]]:
    files: dict[str, list[Path]] = {}
    for folder in (SHIPPED, *([workspace.root / FOLDER] if workspace else [])):
        for path in sorted(folder.glob("[!.]*.toml")):
            files.setdefault(path.stem, []).append(path)
    return files


def _source(name: str, paths: list[Path]) -> Source:
    return _shipped(name) if paths[-1].parent == SHIPPED else _load(name, paths)


@cache
def _shipped(name: str) -> Source:
    return _load(name, [SHIPPED / f"{name}.toml"])


def _load(name: str, paths: list[Path]) -> Source:
    """A user's file of a shipped name changes only the keys that it holds."""
    fields: dict[str, Any] = {}
    for path in paths:
        for key, value in read_toml(path).items():
            both_tables = isinstance(value, dict) and isinstance(fields.get(key), dict)
            fields[key] = {**fields[key], **value} if both_tables else value
    try:
        if isinstance(fields.get("language"), str):
            fields["language"] = language_code(fields["language"])
        source = Source.model_validate({**fields, "name": checked_name(name, "name of a source")})
        _check_selectors(source)
    except ValidationError as error:
        faults = "; ".join(f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors())
        raise UsageError(f"{paths[-1]}: {faults}. Mend the file and try again.") from error
    except (ValueError, UsageError) as error:
        raise UsageError(f"{paths[-1]}: {error}") from error
    return source


def _check_selectors(source: Source) -> None:
    selectors = [*source.selectors.model_dump().values()]
    for way in source.discovery:
        selectors += (way.card, way.link, way.headline, way.published, way.topic)
    for selector in filter(None, selectors):
        compiled(selector)
