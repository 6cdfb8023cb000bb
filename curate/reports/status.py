"""Where a workspace stands, and what to do next. It imports no pandas, so that it answers at once."""

from dataclasses import asdict, dataclass
from typing import Any

from curate.curation.advice import Adviser, NextStep
from curate.schemas import stages
from curate.schemas.labels import LABELS, UNLABELLED
from curate.store.counts import tally, unknown_ratings
from curate.store.rounds import RoundProgress
from curate.store.runs import run_names
from curate.store.versions import splits_names
from curate.store.workspace import Workspace


@dataclass(frozen=True)
class Status:
    workspace: str
    articles: int
    """Rows in use: neither dropped nor augmented."""
    sources: dict[str, dict[str, int]]
    """Each source's rows, by label."""
    labels: dict[str, int]
    bases: dict[str, int]
    """What the labels rest on."""
    stages: dict[str, int]
    dropped: dict[str, int]
    """By reason code."""
    unknown_ratings: dict[str, int]
    rounds: list[RoundProgress]
    splits: list[str]
    latest_versions: dict[str, str]
    out_of_date: dict[str, str]
    """How the store contradicts the latest version of a name."""
    runs: int
    step: NextStep

    @property
    def next_step(self) -> str:
        return str(self.step)

    def as_dict(self) -> dict[str, Any]:
        fields = {**asdict(self), "rounds": [each._asdict() for each in self.rounds]}
        del fields["step"]
        return {**fields, "next_command": self.step.command, "next_step": self.next_step}


def status(workspace: Workspace) -> Status:
    adviser = Adviser(workspace)
    sources: dict[str, dict[str, int]] = {}
    for each in adviser.in_use:
        sources.setdefault(each.source, dict.fromkeys([*LABELS, UNLABELLED], 0))[each.label] += each.rows
    labels = {label: sum(each[label] for each in sources.values()) for label in (*LABELS, UNLABELLED)}
    changes = {each.name: adviser.changes(each) for each in adviser.versions}
    return Status(
        workspace=str(workspace.root),
        articles=sum(labels.values()),
        sources=sources,
        labels=labels,
        bases=dict(tally((each for each in adviser.in_use if each.label != UNLABELLED), "basis")),
        stages={stage: rows for stage, rows in adviser.stages.items() if stage != stages.DROPPED},
        dropped=dict(tally(adviser.at(stages.DROPPED), "reason")),
        unknown_ratings=unknown_ratings(workspace),
        rounds=adviser.rounds,
        splits=splits_names(workspace),
        latest_versions={each.name: each.version_name for each in adviser.versions},
        out_of_date={name: str(each) for name, each in changes.items() if each and each.affected},
        runs=len(run_names(workspace)),
        step=adviser.next_step(),
    )
