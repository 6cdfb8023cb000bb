"""Everything that the card, the Croissant metadata and the files for a paper say about a release."""

import re
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from curate.annotation.facts import RoundFacts
from curate.curation.release.findings import copies_claim
from curate.curation.release.licences import Licence
from curate.curation.release.method import class_sizes, task_of
from curate.curation.release.tables import DataFile, Tally
from curate.curation.splitting.differences import Difference
from curate.schemas.annotation import ScreeningResults
from curate.schemas.audit import Audit
from curate.schemas.releases import ReleaseSettings
from curate.schemas.runs import Scores
from curate.schemas.splits import Manifest
from curate.store.changes import Changes


class ReleasedRound(NamedTuple):
    released: RoundFacts
    """Limited to the rows of the release."""
    whole: RoundFacts

    @property
    def is_partial(self) -> bool:
        return self.released.agreement.items < self.whole.agreement.items


class EarlierVersion(NamedTuple):
    manifest: Manifest
    difference: Difference
    """From it to the released version."""
    results: list[Scores]


@dataclass(frozen=True)
class Contents:
    settings: ReleaseSettings
    title: str
    licence: Licence
    day: date
    manifest: Manifest
    changes: Changes
    """What has changed in the workspace since the splits were built."""
    earlier: list[EarlierVersion]
    """The latest first."""
    splits: list[DataFile]
    judgments: DataFile | None
    tally: Tally
    wordings: dict[str, int]
    screening: ScreeningResults
    rounds: list[ReleasedRound]
    audit: Audit
    results: list[Scores]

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
        return sorted(class_sizes(self.manifest))

    @property
    def languages(self) -> list[str]:
        """Those of at least one row in a hundred."""
        common = [lang for lang, rows in self.tally.langs.most_common() if rows * 100 >= self.rows]
        return [lang for lang in common if lang != "und"]

    @property
    def description(self) -> str:
        by = "" if self.manifest.settings.target == "label" else "by "
        what = "URLs and hashes of news texts" if self.settings.without_text else "news texts"
        return f"{self.rows:,} {what}, labelled {by}{task_of(self.manifest)}. {copies_claim(self.audit)}"

    @property
    def citation(self) -> str:
        title = re.sub(r"[\\{}`~^]", "", self.title)
        fields = {
            "title": re.sub("[%&#_$]", r"\\\g<0>", title),
            "year": self.day.year,
            "note": f"Version {self.manifest.version}",
            "url": self.settings.url,
        }
        written = ",\n".join(f"  {name} = {{{value}}}" for name, value in fields.items() if value)
        return f"@misc{{{self.slug},\n{written}\n}}"
