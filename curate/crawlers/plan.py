"""From the names and addresses that the user gave to the sources to crawl."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from curate.crawlers.ratings import Ratings
from curate.crawlers.sources import declared_sources, is_declared, named_source, source_at
from curate.crawlers.urls import is_home, page_key, web_address
from curate.schemas.errors import UsageError
from curate.schemas.sources import Source, SourceKind
from curate.store.crawls import undeclared_sources
from curate.store.workspace import Workspace


@dataclass(frozen=True)
class Target:
    source: Source
    ratings: Ratings
    start_url: str | None = None
    urls: list[str] | None = None

    def updated(self, **declared: object) -> "Target":
        return replace(self, source=self.source.model_copy(update=declared))


def plan_targets(
    workspace: Workspace,
    names: Sequence[str],
    urls: Iterable[str] | None = None,
    kind: SourceKind | None = None,
    lang: str | None = None,
) -> list[Target]:
    def target(source: Source, start_url: str | None = None, own: list[str] | None = None) -> Target:
        source = _described(workspace, source, kind, lang)
        return Target(source, Ratings.of(workspace, source), start_url, own)

    if urls is None:
        return [target(*_source_and_start(workspace, name)) for name in dict.fromkeys(names)]
    return [target(source, own=own) for source, own in _by_source(workspace, names, urls)]


def sites_of_language(workspace: Workspace, lang: str) -> list[str]:
    declared = declared_sources(workspace)
    if names := [source.name for source in declared if source.language == lang and not source.is_api]:
        return names
    known = ", ".join(sorted({source.language for source in declared if source.language}))
    raise UsageError(
        f"No site is declared for the language {lang}. Name a site's URL, or choose from: {known}."
    )


def _source_and_start(workspace: Workspace, name: str) -> tuple[Source, str | None]:
    if "/" not in name:
        try:
            return named_source(workspace, name), None
        except UsageError:
            if known := undeclared_sources(workspace).get(name):
                return known, None
            if "." not in name or name.endswith(".toml") or is_declared(workspace, name):
                raise
    url = web_address(name)
    source = source_at(url, declared_sources(workspace), workspace)
    return source, None if is_home(url) or page_key(url) == page_key(source.url) else url


def _by_source(
    workspace: Workspace, names: Sequence[str], urls: Iterable[str]
) -> list[tuple[Source, list[str]]]:
    addresses = [web_address(url) for url in urls]
    if len(names) > 1:
        raise UsageError("--urls goes with one source, or with none: then each address finds its own.")
    if names:
        return [(_source_and_start(workspace, names[0])[0], addresses)]
    declared = declared_sources(workspace)
    groups: dict[str, tuple[Source, list[str]]] = {}
    by_section: dict[str, Source] = {}
    for url in addresses:
        section = "/".join(page_key(url).split("/")[:-1]) or page_key(url)
        if section not in by_section:
            by_section[section] = source_at(url, declared, workspace)
        source = by_section[section]
        groups.setdefault(source.name, (source, []))[1].append(url)
    return list(groups.values())


def _described(workspace: Workspace, source: Source, kind: SourceKind | None, lang: str | None) -> Source:
    if is_declared(workspace, source.name):
        if kind and kind != source.kind:
            raise UsageError(
                f"{source.name} is declared as {source.kind or 'of no kind'}. To change that, write "
                f'kind = "{kind}" in sources/{source.name}.toml.'
            )
        return source
    return source.model_copy(update={"kind": kind or source.kind, "language": lang or source.language})
