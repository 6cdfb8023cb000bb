from curate.console.results import Result
from curate.console.terminal import show, show_paragraph, show_table
from curate.curation.advice import show_step
from curate.reports.status import Status
from curate.reports.status import status as read_status
from curate.schemas.reasons import explain
from curate.schemas.stages import WORDING
from curate.store.workspace import Workspace

RATINGS_SHOWN = 10


def status(workspace: Workspace) -> Result[Status]:
    """Count rows by source, label and stage, and name the next step."""
    return Result(
        read_status(workspace),
        show_status,
        lambda found: [{"source": name, **labels} for name, labels in found.sources.items()],
        json=Status.as_dict,
    )


def show_status(found: Status) -> None:
    if found.sources:
        counts = [*found.sources.items(), *([("all", found.labels)] if len(found.sources) > 1 else [])]
        rows = [(name, sum(labels.values()), *labels.values()) for name, labels in counts]
        show_table(["source", "rows", *found.labels], rows)
    else:
        show(f"There are no articles in {found.workspace}.")
    if found.rounds:
        state = {True: "open", False: "closed"}
        rounds = [
            (each.name, each.kind, state[each.is_open], each.items, each.answered, each.waiting)
            for each in found.rounds
        ]
        show_table(["round", "kind", "state", "items", "answers", "waiting"], rounds)
    unknown = dict(list(found.unknown_ratings.items())[:RATINGS_SHOWN])
    if others := sum(found.unknown_ratings.values()) - sum(unknown.values()):
        unknown["others"] = others
    dropped = {explain(code): rows for code, rows in found.dropped.items()}
    latest = found.latest_versions
    lines = {
        "Stages": _tally({WORDING[stage]: rows for stage, rows in found.stages.items()}),
        "Labels rest on": _tally(found.bases),
        "Dropped (`curate dropped` lists them)": _tally(dropped),
        "Unknown ratings (add them to curate.toml, then `curate crawl --replay`)": _tally(unknown),
        "Splits": ", ".join(f"{name} ({latest[name]})" if name in latest else name for name in found.splits),
        "Runs": str(found.runs or ""),
        "Out of date": "; ".join(f"{name} ({how})" for name, how in found.out_of_date.items()),
    }
    for title, text in lines.items():
        if text:
            show_paragraph(f"{title}: {text}")
    show_step(found.step)


def _tally(counts: dict[str, int]) -> str:
    return ", ".join(f"{name} ({count:,})" for name, count in counts.items())
