"""Everything that the card and the Croissant metadata say about a release."""

import re
from dataclasses import dataclass
from datetime import date

from curate.curation.release.rounds import PublicRound
from curate.curation.release.tables import DataFile, Tally
from curate.schemas.audit import Audit
from curate.schemas.errors import UsageError
from curate.schemas.runs import Result
from curate.schemas.splits import Manifest

_CREATIVE_COMMONS = re.compile(r"cc-(by(?:-nc)?(?:-sa|-nd)?)-(\d\.\d)")
_OTHER_LICENCES = {
    "cc0-1.0": "https://creativecommons.org/publicdomain/zero/1.0/",
    "mit": "https://spdx.org/licenses/MIT.html",
    "apache-2.0": "https://spdx.org/licenses/Apache-2.0.html",
    "odc-by": "https://opendatacommons.org/licenses/by/1-0/",
    "odbl": "https://opendatacommons.org/licenses/odbl/1-0/",
}
_WEB_ADDRESS = re.compile(r"https?://[^\s<>\"]+")


@dataclass(frozen=True)
class Licence:
    id: str
    """As the Hugging Face Hub knows it."""
    url: str | None = None


def parse_licence(written: str | None) -> Licence:
    if written is None:
        return Licence("unknown")
    if _WEB_ADDRESS.fullmatch(written.strip()):
        return Licence("other", written.strip())
    name = "-".join(written.lower().replace("_", " ").split())
    name = {"cc0": "cc0-1.0", "odc-by-1.0": "odc-by", "odbl-1.0": "odbl"}.get(name, name)
    if parts := _CREATIVE_COMMONS.fullmatch(name):
        return Licence(name, f"https://creativecommons.org/licenses/{parts[1]}/{parts[2]}/")
    if name not in _OTHER_LICENCES:
        raise UsageError(
            f"The licence {written!r} is not known. Give the URL of its text, a Creative Commons id such as "
            f"cc-by-4.0 or cc-by-nc-sa-4.0, or one of: {', '.join(_OTHER_LICENCES)}."
        )
    return Licence(name, _OTHER_LICENCES[name])


def checked_url(url: str | None) -> str | None:
    if url is not None and not _WEB_ADDRESS.fullmatch(url):
        raise UsageError(f"{url!r} is not a web address. Give --url one that starts with https://.")
    return url


@dataclass(frozen=True)
class Contents:
    title: str
    licence: Licence
    url: str | None
    day: date
    without_text: bool
    manifest: Manifest
    splits: list[DataFile]
    judgments: DataFile | None
    tally: Tally
    rounds: list[PublicRound]
    audit: Audit
    results: list[Result]

    @property
    def slug(self) -> str:
        return re.sub("[^a-z0-9]+", "-", self.title.lower())[:100].strip("-") or "news-data-set"

    @property
    def files(self) -> list[DataFile]:
        return [*self.splits, *filter(None, [self.judgments])]

    @property
    def rows(self) -> int:
        return sum(file.rows for file in self.splits)

    @property
    def classes(self) -> list[str]:
        return sorted({label for file in self.splits for label in file.labels})

    @property
    def sources(self) -> list[str]:
        return sorted({source for source, _ in self.tally.by_source})

    @property
    def languages(self) -> list[str]:
        """Those of at least one row in a hundred."""
        return [lang for lang, rows in self.tally.langs.most_common() if rows * 100 >= self.rows]

    @property
    def description(self) -> str:
        target = self.manifest.settings.get("target", "label")
        task = "labelled fake or authentic" if target == "label" else f"labelled by {target}"
        what = "URLs and hashes of news texts" if self.without_text else "news texts"
        return f"{self.rows:,} {what}, {task}, in splits that keep the copies of a text together."

    @property
    def citation(self) -> str:
        title = re.sub(r"[\\{}`~^]", "", self.title)
        title = re.sub("[%&#_$]", r"\\\g<0>", title)
        url = f",\n  url = {{{self.url}}}" if self.url else ""
        return f"@misc{{{self.slug},\n  title = {{{title}}},\n  year = {{{self.day.year}}}{url}\n}}"
