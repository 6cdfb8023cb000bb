"""Where a workspace stands, and what to do next. It imports nothing heavy, so it answers at once."""

import json
import shlex
from collections import Counter
from dataclasses import asdict, dataclass
from os.path import getmtime
from pathlib import Path
from typing import Any

from curate.schemas.labels import AUTHENTIC, FAKE, LABELS, UNLABELLED
from curate.store.rounds import RoundProgress, round_progress
from curate.store.runs import RUN_FILE, run_names, runs_folder
from curate.store.workspace import Workspace

READY, DISPUTED, HELD, COPY = "ready", "disputed", "waiting for a claim", "augmented copy"
_NOT_READY = ("dropped: ", "waiting for its claim", "no label", "annotators dispute the label")
_ROWS = f"""
    SELECT source, coalesce(label, '{UNLABELLED}'), basis, dropped, count(*), count(topic),
        CASE
            WHEN kind = 'copy' THEN '{COPY}'
            WHEN hold IS NOT NULL THEN '{HELD}'
            WHEN conflict IS NOT NULL AND NOT settled THEN '{DISPUTED}'
            WHEN settled THEN '{READY}'
            ELSE '{UNLABELLED}'
        END
    FROM resolved GROUP BY 1, 2, 3, 4, 7 ORDER BY 1
"""


@dataclass(frozen=True)
class Status:
    workspace: str
    articles: int
    """Rows in use: neither dropped nor augmented copies."""
    sources: dict[str, dict[str, int]]
    """Each source's rows, by label."""
    labels: dict[str, int]
    bases: dict[str, int]
    """What the labels rest on."""
    stages: dict[str, int]
    dropped: dict[str, int]
    unknown_ratings: dict[str, int]
    rounds: list[RoundProgress]
    splits: list[str]
    runs: int
    next_step: str

    def as_dict(self) -> dict[str, Any]:
        return {**asdict(self), "rounds": [each._asdict() for each in self.rounds]}


def status(workspace: Workspace) -> Status:
    sources: dict[str, dict[str, int]] = {}
    bases, stages, dropped, ready = (Counter[str]() for _ in range(4))
    with_topic = 0
    for source, label, basis, reason, rows, topics, stage in workspace.db.execute(_ROWS):
        if reason is not None:
            dropped[reason] += rows
            continue
        stages[stage] += rows
        if stage == COPY:
            continue
        sources.setdefault(source, dict.fromkeys([*LABELS, UNLABELLED], 0))[label] += rows
        with_topic += topics
        if label != UNLABELLED:
            bases[basis] += rows
        if stage == READY:
            ready[label] += rows
    labels = {label: sum(each[label] for each in sources.values()) for label in (*LABELS, UNLABELLED)}
    rounds = round_progress(workspace)
    oldest_first = sorted(workspace.root.glob("splits/*/manifest.json"), key=getmtime)
    unknown = workspace.db.execute(
        "SELECT rating, count(*) FROM unknown_ratings GROUP BY 1 ORDER BY 2 DESC, 1"
    )
    return Status(
        workspace=str(workspace.root),
        articles=sum(labels.values()),
        sources=sources,
        labels=labels,
        bases=dict(bases.most_common()),
        stages=dict(stages.most_common()),
        dropped=dict(dropped.most_common()),
        unknown_ratings=dict(unknown),
        rounds=rounds,
        splits=sorted(path.parent.name for path in oldest_first),
        runs=len(run_names(workspace)),
        next_step=_round_step(workspace, rounds)
        or _stale_step(workspace, oldest_first, ready.total())
        or _results_step(workspace, oldest_first)
        or _rows_step(stages, ready, with_topic),
    )


def _round_step(workspace: Workspace, rounds: list[RoundProgress]) -> str | None:
    for each in reversed([each for each in rounds if each.is_open]):
        people, projects = workspace.db.execute(
            "SELECT count(*), count(project) FROM seats WHERE round = ?", [each.name]
        ).fetchone()
        if each.waiting:
            collect = "sync" if projects else "import FILE..."
            return f"`curate annotate {collect}`, when the annotators of {each.name} have answered."
        if each.kind == "labelling" and people > 1:
            return f"`curate agreement {each.name}`, then `curate annotate close`."
        if each.kind in ("labelling", "adjudication"):
            return "`curate annotate close`."
    return None


def _stale_step(workspace: Workspace, manifests: list[Path], ready: int) -> str | None:
    """Splits never change, so later rows, labels and reviews need new ones."""
    if not manifests:
        return None
    later = workspace.db.execute(
        """SELECT name, task FROM rounds WHERE kind IN ('labelling', 'adjudication') AND NOT is_open
        AND opened_at > datetime(?, 'unixepoch') ORDER BY task = 'paraphrase'""",
        [manifests[-1].stat().st_mtime],
    )
    for name, task in later:
        command = "augment" if task == "paraphrase" else "build-splits"
        return f"your `curate {command}` command again, to take in the answers of {name}."
    built = [each for each in map(_read, manifests) if not each["treatments"]]
    if built and built[-1]["settings"].get("target") == "label":
        seen = sum(file["rows"] for file in built[-1]["files"].values())
        seen += sum(rows for why, rows in built[-1]["left_out"].items() if not why.startswith(_NOT_READY))
        if ready > seen:
            return f"your `curate build-splits` command again: {ready - seen:,} more rows are ready."
    return None


def _results_step(workspace: Workspace, manifests: list[Path]) -> str | None:
    if not manifests:
        return None
    name, files = manifests[-1].parent.name, _read(manifests[-1])["files"]
    option = "" if name == "default" else f" --splits {shlex.quote(name)}"
    if any(_read(run)["manifest"]["files"] == files for run in runs_folder(workspace).glob(f"*/{RUN_FILE}")):
        return f"`curate report`, or `curate export DIR{option}` for a release."
    return f"`curate evaluate{option}`."


def _read(path: Path) -> Any:
    return json.loads(path.read_bytes())


def _rows_step(stages: Counter[str], ready: Counter[str], with_topic: int) -> str:
    if not stages:
        return "`curate crawl jachai` or `curate import FILE --as NAME`. `curate demo` shows the whole flow."
    if stages[DISPUTED]:
        return "`curate annotate adjudicate` for the disputed rows, or `curate build-splits --balanced`."
    if ready[FAKE] and ready[AUTHENTIC]:
        return "`curate build-splits --balanced`."
    if stages[HELD] and not (ready or stages[UNLABELLED]):
        return "`curate annotate adjudicate`, to word the claims."
    if ready[FAKE]:
        return (
            "add authentic rows: `curate crawl ittefaq`, or `curate import FILE --as NAME --all authentic`."
        )
    if ready[AUTHENTIC]:
        return "add fake rows: `curate crawl jachai`, or `curate import FILE --as NAME --all fake`."
    topics = ", or `curate build-splits --target topic`" if with_topic else ""
    return f"`curate studio up`, then `curate annotate start --annotators A B C`{topics}."
