"""Each row's class: its label, or its value of whatever else some splits predict."""

import json
from typing import NamedTuple

from curate.schemas import left_out, stages
from curate.schemas.errors import UsageError
from curate.schemas.reasons import RULINGS_DIFFER
from curate.schemas.splits import OWN_TARGETS, SplitSettings
from curate.store.decisions import decided_values
from curate.store.filters import Condition, saved_condition
from curate.store.lookup import extra_columns
from curate.store.touched import EVERY_ROW
from curate.store.workspace import Workspace
from curate.tables.columns import find_column, listed


class Standing(NamedTuple):
    """What decides whether a row may be in some splits, and how."""

    value: str | None
    unready: str | None
    """The reason why the row cannot enter the splits now, as a code of `left_out`."""
    basis: str | None
    revision: int
    is_augmented: bool


def read_standings(
    workspace: Workspace, settings: SplitSettings, among: Condition = EVERY_ROW
) -> dict[str, Standing]:
    """By id. An augmented row has its parent's class, and is dropped once rejected."""
    unready, parameters = _unready(workspace, settings)
    is_own = settings.target in OWN_TARGETS
    values = {} if is_own else _column_values(workspace, settings.target, among)
    rows = workspace.db.execute(
        f"""SELECT id, {settings.target if is_own else "NULL"}, {unready}, basis, revision,
            CASE WHEN stage = '{stages.AUGMENTED}' THEN parent_id END
        FROM resolved WHERE {among[0]} ORDER BY seq""",
        [*parameters, *among[1]],
    )
    reviews = decided_values(workspace, "review")
    standings: dict[str, Standing] = {}
    for id_, value, reason, basis, revision, parent in rows:
        if parent:
            value, reason = standings[parent][:2]
            reason = stages.DROPPED if reviews.get(id_) == "reject" else reason
        elif not is_own:
            value = values.get(id_)
        if not (value and value.strip()):
            value, reason = None, reason or left_out.NO_CLASS
        standings[id_] = Standing(value, reason, basis, revision, bool(parent))
    return standings


def _column_values(workspace: Workspace, name: str, among: Condition) -> dict[str, str | None]:
    """By id: an imported column, with what people decided about that field over it."""
    values: dict[str, str | None] = {}
    found_as: dict[tuple[str, ...], str | None] = {}
    rows = workspace.db.execute(
        f"SELECT id, extra FROM articles JOIN texts USING (seq) WHERE extra NOT NULL AND {among[0]}", among[1]
    )
    for id_, stored in rows:
        if (columns := tuple(extra := json.loads(stored))) not in found_as:
            found_as[columns] = find_column(columns, name)
        if column := found_as[columns]:
            values[id_] = None if extra[column] is None else str(extra[column])
    return values | decided_values(workspace, name)


def check_target(workspace: Workspace, name: str) -> None:
    if name in OWN_TARGETS or decided_values(workspace, name):
        return
    if not find_column(imported := extra_columns(workspace), name):
        known = listed([*OWN_TARGETS, *sorted(imported)])
        raise UsageError(f"No row has a column named {name!r}. Choose --target from: {known}.")


def _unready(workspace: Workspace, settings: SplitSettings) -> Condition:
    chosen, parameters = saved_condition(workspace, settings)
    disputed = f"stage = '{stages.DISPUTED}'"
    if settings.target != "label":
        disputed = """seq IN (SELECT seq FROM referrals WHERE reason = ? EXCEPT
            SELECT seq FROM decisions WHERE field = ? AND basis = 'adjudicated' AND is_current
            UNION SELECT seq FROM open_conflicts)"""
        parameters = [f"{RULINGS_DIFFER}:{settings.target}", settings.target, *parameters]
    presumed = f"WHEN basis = 'presumed' THEN '{left_out.PRESUMED}'" * settings.human_labels
    sql = f"""CASE WHEN stage IN ('{stages.DROPPED}', '{stages.HELD}') THEN stage
        WHEN {disputed} THEN '{stages.DISPUTED}'
        WHEN ({chosen}) IS NOT TRUE THEN '{left_out.FILTERED}' {presumed} END"""
    return sql, parameters
