"""The rows that rounds draw from, and what people are shown of them."""

import json
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from curate.schemas.filters import RowFilter
from curate.schemas.reasons import PROPOSAL
from curate.store.filters import condition
from curate.store.workspace import Workspace

BATCH = 1000
_KNOWN_LABEL = "CASE WHEN basis IN ('adjudicated', 'verdict', 'imported') AND conflict IS NULL THEN label END"
Pool = Literal["originals", "augmented", "undoubted", "proposals", "all"]
_POOLS: dict[Pool, str] = {
    # A translation follows its original's label, so only the original is asked about.
    "originals": "usable AND parent_id IS NULL",
    "augmented": "kind = 'copy' AND dropped IS NULL",
    "undoubted": "usable AND parent_id IS NULL AND seq NOT IN "
    "(SELECT seq FROM referrals WHERE basis IS NOT 'adjudicated')",
    "proposals": f"hold = '{PROPOSAL}' AND dropped IS NULL AND parent_id IS NULL",
    "all": "1",
}


class PoolRow(NamedTuple):
    seq: int
    id: str
    source: str
    label: str | None
    truth: str | None
    """The label, if it is a verdict, an imported label or a ruling that annotators do not contradict."""
    is_undisputed: bool
    topic: str | None


class RowText(NamedTuple):
    seq: int
    id: str
    source: str
    outlet: str
    """The source, where the outlet is not known."""
    kind: str
    lang: str | None
    headline: str
    body: str


def read_pool(workspace: Workspace, pool: Pool, rows: RowFilter) -> list[PoolRow]:
    """The rows in order of their ids, which is the same in every workspace."""
    wanted, parameters = condition(workspace, rows)
    query = f"""SELECT seq, id, source, label, {_KNOWN_LABEL}, settled AND conflict IS NULL, topic
        FROM resolved WHERE {_POOLS[pool]} AND {wanted}"""
    return sorted(map(PoolRow._make, workspace.db.execute(query, parameters)), key=lambda row: row.id)


def read_texts(workspace: Workspace, seqs: Sequence[int]) -> Iterator[RowText]:
    """The rows' texts with people's corrections, in the order asked for."""
    for start in range(0, len(seqs), BATCH):
        rows = workspace.db.execute(
            """SELECT articles.seq, articles.id, source, coalesce(outlet, source), kind, lang,
                coalesce(corrections.headline, texts.headline), coalesce(corrections.body, texts.body)
            FROM json_each(?) AS asked CROSS JOIN articles ON articles.seq = asked.value
            JOIN texts USING (seq) LEFT JOIN corrections USING (seq)""",
            [json.dumps(seqs[start : start + BATCH])],
        )
        yield from map(RowText._make, rows.fetchall())


def taken_rows(workspace: Workspace, field: str, task: str, *, second_look: bool) -> set[int]:
    """Rows that are finished or under way. A `second_look` may take rows that annotators have decided."""
    rows = workspace.db.execute(
        """SELECT seq FROM decisions
        WHERE field = :field AND is_current AND (basis = 'adjudicated' OR NOT :second_look)
            -- A claim is finished when its hold has ended, whatever was decided before.
            AND field != 'claim'
        UNION SELECT seq FROM round_items JOIN rounds ON name = round
        WHERE task = :task AND (
            kind = 'practice' OR is_open AND NOT is_gold
            OR json_extract(plan, '$.request.pick') = 'suspect'
                AND (round, seq) IN (SELECT round, seq FROM answers)
        )""",
        {"field": field, "task": task, "second_look": second_look},
    )
    return {seq for (seq,) in rows}


def seen_by(workspace: Workspace, annotators: Sequence[str]) -> set[int]:
    """Rows that these people were given, or whose answer was shown to anyone."""
    rows = workspace.db.execute(
        """SELECT seq FROM assignments JOIN seats ON seats.id = seat JOIN rounds ON name = round
        WHERE kind = 'practice' OR annotator IN (SELECT value FROM json_each(?))""",
        [json.dumps(annotators)],
    )
    return {seq for (seq,) in rows}


def given_rows(
    workspace: Workspace, annotators: Sequence[str], *, with_evidence: bool
) -> list[tuple[str, str]]:
    """Pairs of a person and a row's id: they were given its fact-check, or they owe it a blind answer."""
    given = "assignments JOIN seats ON seats.id = seat" if with_evidence else "waiting"
    return workspace.db.execute(
        f"""SELECT annotator, articles.id FROM {given} JOIN rounds ON name = round JOIN articles USING (seq)
        WHERE (task = 'claim') = ? AND annotator IN (SELECT value FROM json_each(?))""",
        [with_evidence, json.dumps(annotators)],
    ).fetchall()


def own_cells(workspace: Workspace, columns: Sequence[str], rows: RowFilter) -> Iterator[tuple[int, str]]:
    """Each filled cell of these columns (id, url, headline, body), after its row's `seq`."""
    wanted, parameters = condition(workspace, rows)
    query = f"SELECT seq, {', '.join(columns)} FROM resolved JOIN texts USING (seq) WHERE {wanted}"
    return ((seq, cell) for seq, *cells in workspace.db.execute(query, parameters) for cell in cells if cell)


def imported_cells(workspace: Workspace, rows: RowFilter) -> Iterator[tuple[int, str, str, str]]:
    """The `seq`, source, column and value of each imported cell that is short enough to be an id."""
    wanted, parameters = condition(workspace, rows)
    return workspace.db.execute(
        f"""SELECT seq, source, field.key, CAST(field.value AS TEXT)
        FROM resolved JOIN texts USING (seq), json_each(extra) AS field
        WHERE {wanted} AND length(field.value) < 200""",
        parameters,
    )
