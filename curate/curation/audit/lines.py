"""The check on lines and sentences that a publisher repeats."""

import re
from typing import Any

import numpy as np
import pandas as pd
from numba import njit
from numpy.typing import NDArray
from scipy.sparse import csr_array

from curate.console.wording import counted
from curate.curation.audit.finding import FAIL_AT, Finding, flagged, leaning
from curate.curation.audit.rows import Rows
from curate.curation.audit.wording import FEWEST_REPEATS, MOST_EXAMPLES
from curate.text.model_text import closed_up
from curate.text.packed import Codes, Offsets, matching, pack, slices_by_length
from curate.text.tokens import SENTENCE_MARKS

BOILERPLATE_SHARE = 0.02
_MOST_LINES = 200
_SHORTEST_LINE, _LONGEST_LINE = 8, 300
_SHORT_REMARK = rf"^\S{{1,30}}(?: \S{{1,30}})?[{SENTENCE_MARKS}]$"
"""Such as "Thank you.", which writers repeat without any template."""


def boilerplate(rows: Rows) -> Finding:
    present, lines = _repeated_lines(rows)
    if not len(lines):
        return Finding("ok", 0.0, "No source repeats a line across its articles.")
    lines, present = lines[:_MOST_LINES], present[:, :_MOST_LINES]
    holders = present.tocsc()
    texts = rows.sample["text"]
    remains = np.array(
        [
            texts.iloc[holders[:, [index]].indices[:50]].str.contains(closed_up(line), regex=False).mean()
            > 0.5
            for index, line in enumerate(lines)
        ]
    )
    found = leaning(rows, present)
    telling = found.significant & (found.share >= 2 * found.share_elsewhere) | (not found.has_others)
    flagged_rows = _rows_with(rows, present, lines)
    share = len(flagged_rows) / len(texts)
    finding = (
        f"Sources repeat {counted(len(lines), 'line')} across {counted(len(flagged_rows), 'row')}; "
        f"the model's text still holds {int(remains.sum())} of those lines."
    )
    examples = [
        f"{lines[index]} ({'still in' if remains[index] else 'taken out of'} the model's text): "
        + found.sentence(index)
        for index in np.argsort(~remains, kind="stable")[:MOST_EXAMPLES]
    ]
    if not telling.any():
        return Finding("ok", share, f"{finding} None marks a class.", "", examples, flagged_rows)
    advice = (
        "Mend the source's selectors or the imported file, and build without `--no-repair`."
        if (telling & remains).any()
        else "Publish the model's text and not the stored text, where they mark their source."
    )
    serious = found.has_others and (telling & remains & (found.share >= FAIL_AT)).any()
    return Finding("fail" if serious else "warn", share, finding, advice, examples, flagged_rows)


def _repeated_lines(rows: Rows) -> tuple[csr_array, Any]:
    """Which rows hold each line or sentence that a source repeats, and those lines, the commonest first."""
    bodies, marks = rows.normalised["body"], matching(f"[{SENTENCE_MARKS}]")
    batches = [_cut(*pack(bodies[batch]), marks, batch.start) for batch in slices_by_length(bodies)]
    row, start, end, key = np.concatenate(batches).T
    line = pd.factorize(key)[0]
    outlets = pd.factorize(rows.sample["publisher"].fillna(rows.sample["source"]))[0]
    held = pd.DataFrame({"line": line, "row": row})[
        np.bincount(line)[line] >= FEWEST_REPEATS
    ].drop_duplicates()
    held = held.assign(outlet=outlets[held["row"]], group=rows.groups[held["row"]])
    repeats = held.groupby(["line", "outlet"], as_index=False)["group"].nunique()
    needed = np.maximum(FEWEST_REPEATS, BOILERPLATE_SHARE * np.bincount(outlets)[repeats["outlet"]])
    repeated = repeats[repeats["group"] >= needed].sort_values("group", ascending=False, kind="stable")
    firsts = np.unique(line, return_index=True)[1][repeated["line"]]
    spelt = {line[at]: bodies[row[at]][start[at] : end[at]] for at in firsts}
    spelt = {each: text for each, text in spelt.items() if not re.match(_SHORT_REMARK, text)}
    kept = pd.Index(list(spelt))
    held = held[held["line"].isin(kept)]
    places = (held["row"], kept.get_indexer(pd.Index(held["line"])))
    present = csr_array((np.ones(len(held), bool), places), shape=(len(outlets), len(kept)))
    return present, np.array(list(spelt.values()), object)


@njit(cache=True, nogil=True)
def _cut(codes: Codes, offsets: Offsets, marks: NDArray[np.bool_], first_row: int) -> NDArray[np.int64]:
    """The row, start, end and hash of each line or sentence of normalised texts, if its length will do."""
    found, size = np.empty((len(codes) // _SHORTEST_LINE, 4), np.int64), 0
    for text in range(len(offsets) - 1):
        body, start, key = codes[offsets[text] : offsets[text + 1]], 0, 0
        for at, code in enumerate(body):
            if at == start and code <= ord(" "):
                start += 1
                continue
            key = (key + code) * 0x2545F4914F6CDD1D
            after = body[at + 1] if at + 1 < len(body) else ord("\n")
            is_mark = marks[code] or (code == ord(":") and body[at - 1] == ord(" "))
            if after == ord("\n") or (is_mark and (code > 127 or after == ord(" "))):
                if _SHORTEST_LINE <= at + 1 - start <= _LONGEST_LINE:
                    found[size] = first_row + text, start, at + 1, key
                    size += 1
                start, key = at + 1, 0
    return found[:size].copy()


def _rows_with(rows: Rows, present: csr_array, names: Any) -> dict[str, str]:
    """Each row that holds one of the columns' traits, with the name of its first."""
    present.sort_indices()
    holders = np.flatnonzero(np.diff(present.indptr))
    return flagged(rows.sample, pd.Series(names[present.indices[present.indptr[holders]]], holders))
