"""Whether a file is a corrected version of one that was imported before, and which rows it corrects.

Ids restart in every file of some data sets, and news is full of near-identical reposts. So neither an equal
id nor a similar text is enough by itself: most of the file must be known already.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from curate.curation.transfer.survey import Survey, cells_of
from curate.schemas.history import EXTRA
from curate.store.imports import ImportedRow, given_texts
from curate.store.lookup import read_rows
from curate.store.workspace import Workspace

NEAR_IDENTICAL = 0.85
"""The share of their characters that two texts have in common, in order."""
SHORT_TEXT = 300
"""In a shorter text, another number makes another claim, and not a correction."""
_UNIQUE_ID_LENGTH = 8
_COMPARED_CHARACTERS = 20_000
_OPENING, _EDGE, _LONGEST_WORDS = 600, 8, 5
_ROWS_FOR_AN_ANCHOR, _CANDIDATES = 50, 3
_NUMBER = re.compile(r"\d+")


@dataclass
class Match:
    corrected: dict[int, ImportedRow] = field(default_factory=dict)
    """By its number in the new file, the stored row whose text a row corrects."""
    versions: set[int] = field(default_factory=set)
    """Earlier files of which most rows are in the new one."""
    patched: set[int] = field(default_factory=set)
    """Earlier files of which the new one corrects only some rows."""
    reused_ids: int = 0


def match_file(
    workspace: Workspace, survey: Survey, stored: Sequence[ImportedRow], keys_now: Mapping[str, int]
) -> Match:
    """`keys_now` counts the texts in all files of this command."""
    keys_before = Counter(row.place.text_key for row in stored)
    left = [row for row in stored if keys_before[row.place.text_key] > keys_now.get(row.place.text_key, 0)]
    keys = dict(zip(survey.numbers, survey.text_keys, strict=True))
    fresh = {
        number for number, key in keys.items() if keys_now[key] > keys_before[key]
    } - survey.reasons.keys()
    by_id: dict[int, ImportedRow] = {}
    reused = 0
    by_text: dict[int, ImportedRow] = {}
    if left and fresh:
        by_text = _near_identical(workspace, survey, left, fresh)
        pairs = _with_equal_ids(workspace, survey, stored)
        agreeing = sum(
            row.place.text_key == keys[number] or by_text.get(number) == row for number, row in pairs.items()
        )
        are_unique = all(len(own_id) >= _UNIQUE_ID_LENGTH for own_id in survey.own_ids)
        gone = {row.id for row in left}
        by_id = {number: row for number, row in pairs.items() if number in fresh and row.id in gone}
        if 2 * agreeing < len(pairs) and not (are_unique and survey.fields.columns["own_id"] != "file"):
            by_id, reused = {}, len(by_id)
        elif pairs:
            # Where ids can be trusted, a row with a new id is a new row, however similar its text.
            own_ids = dict(zip(survey.numbers, survey.own_ids, strict=True))
            taken = {row.id for row in by_id.values()}
            by_text = {n: row for n, row in by_text.items() if not own_ids[n] and row.id not in taken}
    match = _with_versions(stored, keys, by_text | by_id)
    known = match.versions | match.patched
    match.corrected = {number: row for number, row in by_text.items() if row.place.file in known} | by_id
    match.patched |= {row.place.file for row in by_id.values()} - match.versions
    match.reused_ids = 0 if match.corrected else reused
    return match


def _with_versions(
    stored: Sequence[ImportedRow], keys: Mapping[int, str], corrected: Mapping[int, ImportedRow]
) -> Match:
    texts_now = {
        corrected[number].place.text_key if number in corrected else key for number, key in keys.items()
    }
    texts_before = defaultdict(set)
    for row in stored:
        texts_before[row.place.file].add(row.place.text_key)
    shared = {file: len(texts & texts_now) for file, texts in texts_before.items()}
    is_mostly_known = 2 * len(texts_now & set().union(*texts_before.values())) > len(texts_now)
    versions = {
        file
        for file, count in shared.items()
        if 2 * count > len(texts_before[file]) and (count > 1 or is_mostly_known)
    }
    return Match(
        versions=versions, patched={file for file in shared if shared[file] and is_mostly_known} - versions
    )


def _with_equal_ids(
    workspace: Workspace, survey: Survey, stored: Sequence[ImportedRow]
) -> dict[int, ImportedRow]:
    if (column := survey.fields.columns.get("own_id")) is None:
        return {}
    cells = read_rows(workspace, (row.id for row in stored), with_text=False)
    by_file: dict[int, dict[str, list[ImportedRow]]] = defaultdict(lambda: defaultdict(list))
    for row in stored:
        by_file[row.place.file][str(cells[row.id].get(EXTRA + column, "")).strip()].append(row)
    # An id is looked up in the earlier files that share the most texts with this one, then in the others.
    keys, uses = set(survey.text_keys), Counter(survey.own_ids)
    shared = Counter(row.place.file for row in stored if row.place.text_key in keys)
    rows = {
        own_id: its
        for file in sorted(by_file, key=shared.__getitem__)
        for own_id, its in by_file[file].items()
    }
    return {
        number: rows[own_id][0]
        for number, own_id in zip(survey.numbers, survey.own_ids, strict=True)
        if own_id and uses[own_id] == len(rows.get(own_id, ())) == 1
    }


def _near_identical(
    workspace: Workspace, survey: Survey, left: Sequence[ImportedRow], fresh: set[int]
) -> dict[int, ImportedRow]:
    rows = {row.id: row for row in left}
    index = defaultdict[str, list[str]](list)
    for article_id, *parts in given_texts(workspace, rows):
        for anchor in _anchors(_joined(*parts)):
            if len(index[anchor]) < _ROWS_FOR_AN_ANCHOR:
                index[anchor].append(article_id)
    scored = []
    for number, text in _texts(survey, fresh):
        votes = Counter(article_id for anchor in _anchors(text) for article_id in index.get(anchor, ()))
        fewest = 1 if len(text) < SHORT_TEXT else 2
        if candidates := [
            article_id for article_id, count in votes.most_common(_CANDIDATES) if count >= fewest
        ]:
            for article_id, *parts in given_texts(workspace, candidates):
                if similarity := _similarity(text, _joined(*parts)):
                    scored.append((-similarity, number, article_id))
    found: dict[int, ImportedRow] = {}
    for _, number, article_id in sorted(scored):
        if number not in found and article_id in rows:
            found[number] = rows.pop(article_id)
    return found


def _texts(survey: Survey, numbers: set[int]) -> Iterator[tuple[int, str]]:
    for batch in survey.batches():
        columns = (cells_of(batch, survey.fields, name) for name in ("headline", "body"))
        for number, headline, body in zip(batch.numbers, *columns, strict=True):
            if number in numbers:
                yield number, _joined(headline, body)


def _joined(headline: str, body: str) -> str:
    return f"{headline.strip()} {body.strip()}".strip()[:_COMPARED_CHARACTERS]


def _anchors(text: str) -> set[str]:
    """Pieces of which a small correction leaves some unchanged. Long words are the rarest."""
    words = sorted(dict.fromkeys(text[:_OPENING].split()), key=len)
    return {text[:_EDGE], text[-_EDGE:], *words[-_LONGEST_WORDS:]}


def _similarity(one: str, other: str) -> float:
    from rapidfuzz.distance import Indel

    similarity = Indel.normalized_similarity(one, other, score_cutoff=NEAR_IDENTICAL)
    if similarity and len(one) < SHORT_TEXT:
        numbers = [[int(number[:30]) for number in _NUMBER.findall(text)] for text in (one, other)]
        return 0 if all(numbers) and numbers[0] != numbers[1] else similarity
    return similarity
