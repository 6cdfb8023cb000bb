"""Publishers: one name for the many ways in which rows spell their outlet."""

import re
from functools import cache

import pandas as pd
from tldextract import TLDExtract

from curate.crawlers.sources import declared_sources
from curate.schemas.errors import UsageError
from curate.store.texts import outlets_by_size
from curate.store.workspace import Workspace
from curate.text.profiles import language_code
from curate.text.tokens import match_key

DOMAIN = re.compile(r"(?:[a-z0-9-]+\.)+[a-z]{2,}")
_EDITION = re.compile(r"www\d*|[a-z]{1,2}|amp|mobile|news|online|epaper|edition|archive|old|beta")
# The list of public suffixes that comes with the library, so that nothing is downloaded.
_split_host = TLDExtract(suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True)


class Aliases:
    """Which outlets are one publisher, by their spelling, the declared sources and curate.toml."""

    def __init__(self, workspace: Workspace) -> None:
        self.spellings: dict[str, list[str]] = {}
        """The known domains and names of each publisher, by its key."""
        self._keys: dict[str, str] = {}
        self._named: dict[str, str] = {}
        self._listed: dict[str, str] = {}
        self._hosts: set[str] = set()
        for source in declared_sources(workspace):
            if not source.is_api:
                self._hosts.add(bare_host(source.host))
                self._add(self.key(source.host), [source.host, *source.other_hosts, *source.names])
                self._keys.setdefault(_plain(source.name), self.key(source.host))
        for name, others in _listed_publishers(workspace).items():
            self._hosts.add(bare_host(name))
            # A listed name is a publisher of its own, even if another differs only in its top-level domain.
            key = name if self.key(name) in self._named else self.key(name)
            self._named[key] = name
            self._listed |= {bare_host(spelling): key for spelling in (name, *others)}
            self._add(key, [name, *others])
        self._outlets = outlets_by_size(workspace)

    def key(self, outlet: str) -> str:
        """Equal for the outlets of one publisher."""
        host = bare_host(outlet)
        # A host that is declared or listed belongs to one publisher, and so do its subdomains.
        while host not in self._hosts and "." in host:
            host = host.partition(".")[2]
        if host not in self._hosts:
            host = bare_host(outlet)
        plain = _plain(host)
        return self._listed.get(host) or self._keys.get(plain, plain)

    def names(self, outlets: list[str]) -> dict[str, str]:
        """Each outlet's publisher, under the name that curate.toml gives it or its commonest spelling."""
        named = dict(self._named)
        for outlet in [*self._outlets, *sorted(outlets)]:
            named.setdefault(self.key(outlet), bare_host(outlet))
        return {outlet: named[self.key(outlet)] for outlet in outlets}

    def _add(self, key: str, spellings: list[str]) -> None:
        self._hosts.update(filter(DOMAIN.fullmatch, map(bare_host, spellings)))
        merged = {self._keys.get(plain, plain) for plain in map(_plain, spellings[1:])} - {key}
        self._keys = {plain: key if old in merged else old for plain, old in self._keys.items()}
        self._keys |= dict.fromkeys(map(_plain, spellings[1:]), key)
        inherited = [spelling for old in sorted(merged) for spelling in self.spellings.pop(old, [])]
        self.spellings.setdefault(key, []).extend([*spellings, *inherited])


def publishers(workspace: Workspace, outlets: "pd.Series[str]") -> "pd.Series[str]":
    """The publisher of each outlet. It is missing where the outlet is not known."""
    return outlets.map(Aliases(workspace).names(outlets.dropna().unique().tolist())).astype("str")


def bare_host(outlet: str) -> str:
    """A domain in lower case and without `www.`; any other outlet as it is."""
    host = outlet.strip().lower()
    return host.removeprefix("www.") if DOMAIN.fullmatch(host) else outlet


@cache
def _plain(outlet: str) -> str:
    """`example` for `m.example.co.uk`, `example.com` and `Example`."""
    if not DOMAIN.fullmatch(host := bare_host(outlet)):
        return "".join(match_key(outlet).split()) or outlet
    suffix = _split_host(host).suffix or host.rpartition(".")[2]
    *subdomains, domain = host.removesuffix(f".{suffix}").split(".")
    # Any other subdomain may be somebody's blog on a host that many share.
    return ".".join([*(label for label in subdomains if not _is_edition(label)), domain.replace("-", "")])


def _is_edition(label: str) -> bool:
    try:
        return bool(_EDITION.fullmatch(label)) or (label.isalpha() and language_code(label) != label)
    except UsageError:
        return False


def _listed_publishers(workspace: Workspace) -> dict[str, list[str]]:
    listed = workspace.settings.get("publishers", {})
    if not isinstance(listed, dict) or not all(
        isinstance(others, list) and all(isinstance(other, str) and other.strip() for other in others)
        for others in listed.values()
    ):
        raise UsageError(
            "Under [publishers] in curate.toml, give each publisher in quotes with a list of its other "
            'domains and names, such as "example.com" = ["example-news.org", "Daily Example"].'
        )
    return listed
