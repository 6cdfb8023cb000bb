"""Whether a file is a corrected version of one that was imported before, and which rows it corrects.

Ids restart in every file of some data sets, and news is full of near-identical texts. So neither an equal
id nor a similar text is enough by itself. In doubt a row is new, since that overwrites nothing.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field

from curate.curation.transfer.similar import SimilarRow, similar_rows
from curate.curation.transfer.survey import Survey
from curate.schemas.history import EXTRA
from curate.store.imports import ImportedRow
from curate.store.lookup import read_rows
from curate.store.workspace import Workspace

_UNIQUE_ID = re.compile(r"[1-9]\d{7}|(?!0)[\da-f]{11}|^https?://", re.IGNORECASE)
"""A post's number, a hash or an address. A counter such as `news_0001` restarts in the next file."""
_NUMBER = re.compile(r"\d{1,9}")

RowsByNumber = dict[int, ImportedRow]


@dataclass
class Match:
    corrected: RowsByNumber = field(default_factory=dict)
    """By its number in the new file, the stored row whose text a row corrects."""
    versions: set[int] = field(default_factory=set)
    """Earlier files of which most rows are in the new one."""
    patched: set[int] = field(default_factory=set)
    """Earlier files of which the new one corrects only some rows."""
    reused_ids: int = 0
    only_similar: int = 0
    """New rows that look like a stored one, but say something else."""


def match_file(
    workspace: Workspace,
    survey: Survey,
    stored: Sequence[ImportedRow],
    keys_now: Mapping[str, int],
    label_of: Callable[[str], str | None],
) -> Match:
    """`keys_now` counts the texts in all files of this command. `label_of` reads a cell of labels."""
    keys_before = Counter(row.place.text_key for row in stored)
    left = {
        row.id: row for row in stored if keys_before[row.place.text_key] > keys_now.get(row.place.text_key, 0)
    }
    keys = dict(zip(survey.numbers, survey.text_keys, strict=True))
    fresh = {number for number, key in keys.items() if keys_now[key] > keys_before[key]}
    fresh -= survey.reasons.keys()
    if not (left and fresh):
        return _with_versions(stored, keys, {})

    similar = similar_rows(workspace, survey, left, fresh, label_of)
    # A row's id is the key of its first text, so this finds the rows whose correction was taken back.
    certain = [(number, left[keys[number]]) for number in sorted(fresh) if keys[number] in left]
    reused, with_trusted_ids = set[int](), set[int]()
    for file, pairs in _with_equal_ids(workspace, survey, stored):
        changed = {number: row for number, row in pairs.items() if number in fresh and row.id in left}
        if _ids_name_the_same_rows(survey, pairs, keys, fresh, similar):
            certain += changed.items()
            with_trusted_ids.add(file)
        else:
            reused |= changed.keys()
    # Where ids can be trusted, a row with a new id is a new row, however similar its text.
    has_id = {number for number, own_id in zip(survey.numbers, survey.own_ids, strict=True) if own_id}
    similar = [
        each for each in similar if not (each.number in has_id and each.row.place.file in with_trusted_ids)
    ]
    # Where many rows came and many went, a few of them are alike by chance.
    are_mostly_alike = 2 * len({each.number for each in similar}) >= min(len(fresh), len(left))
    likely = _likely_corrections(similar, stored, keys, anywhere=are_mostly_alike)

    match = _with_versions(stored, keys, _one_to_one([*certain, *likely]))
    known = match.versions | match.patched
    match.corrected = _one_to_one([*certain, *(pair for pair in likely if pair[1].place.file in known)])
    match.patched |= {row.place.file for row in match.corrected.values()} - match.versions
    match.reused_ids = 0 if match.corrected or match.versions else len(reused)
    doubtful = {each.number for each in similar if are_mostly_alike or each.row.place.file in match.versions}
    match.only_similar = len(doubtful - match.corrected.keys())
    return match


def _one_to_one(pairs: Sequence[tuple[int, ImportedRow]]) -> RowsByNumber:
    """Earlier pairs win."""
    found: RowsByNumber = {}
    taken = set()
    for number, row in pairs:
        if number not in found and row.id not in taken:
            found[number] = row
            taken.add(row.id)
    return found


def _likely_corrections(
    similar: Sequence[SimilarRow], stored: Sequence[ImportedRow], keys: Mapping[int, str], *, anywhere: bool
) -> list[tuple[int, ImportedRow]]:
    """Where the file is largely unchanged, a text that stands in the place of another was edited."""
    by_file: dict[int, dict[int, str]] = defaultdict(dict)
    for row in stored:
        by_file[row.place.file][row.place.number] = row.place.text_key
    keys_now, above = set(keys.values()), {}
    for file in {each.row.place.file for each in similar}:
        unchanged = keys_now.intersection(by_file[file].values())
        if 3 * len(unchanged) >= min(len(keys), len(by_file[file])):
            above[file] = (_unchanged_above(by_file[file], unchanged), _unchanged_above(keys, unchanged))
    ranked = []
    for each in similar:
        place = each.row.place
        before, now = above.get(place.file, ({}, {}))
        is_in_place = place.file in above and before[place.number] == now[each.number]
        if each.could_be_an_edit if is_in_place else anywhere and each.says_the_same:
            ranked.append((not is_in_place, -each.similarity, each.number, each.row.id, each.row))
    return [(number, row) for _, _, number, _, row in sorted(ranked)]


def _unchanged_above(keys: Mapping[int, str], unchanged: Set[str]) -> dict[int, str | None]:
    """For each row's number, the nearest text above it that both files have."""
    above: dict[int, str | None] = {}
    latest = None
    for number in sorted(keys):
        above[number] = latest
        if keys[number] in unchanged:
            latest = keys[number]
    return above


def _with_versions(stored: Sequence[ImportedRow], keys: Mapping[int, str], corrected: RowsByNumber) -> Match:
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
) -> Iterator[tuple[int, RowsByNumber]]:
    """Each earlier file with its rows whose id the new file has. The latest file comes first."""
    if (column := survey.fields.columns.get("own_id")) is None:
        return
    cells = read_rows(workspace, (row.id for row in stored), with_text=False)
    uses = Counter(survey.own_ids)
    numbers = dict(zip(survey.own_ids, survey.numbers, strict=True))
    by_file: dict[int, dict[int, list[ImportedRow]]] = defaultdict(lambda: defaultdict(list))
    for row in stored:
        if (own_id := str(cells[row.id].get(EXTRA + column, "")).strip()) and uses[own_id] == 1:
            by_file[row.place.file][numbers[own_id]].append(row)
    for file in sorted(by_file, reverse=True):
        if pairs := {number: rows[0] for number, rows in by_file[file].items() if len(rows) == 1}:
            yield file, pairs


def _ids_name_the_same_rows(
    survey: Survey,
    pairs: RowsByNumber,
    keys: Mapping[int, str],
    fresh: Set[int],
    similar: Sequence[SimilarRow],
) -> bool:
    if survey.fields.columns["own_id"] != "file" and all(
        map(_UNIQUE_ID.search, filter(None, survey.own_ids))
    ):
        return True
    changed = {number for number, row in pairs.items() if row.place.text_key != keys[number]}
    if changed - fresh - survey.reasons.keys():
        # A known text has another row's id now, so the rows were numbered anew.
        return False
    is_a_count = _counts_the_rows(survey.own_ids)
    alike = {
        each.number
        for each in similar
        if pairs.get(each.number) == each.row
        and (each.says_the_same or not (is_a_count or each.has_another_label))
    }
    return 2 * len(changed - alike) <= len(pairs)


def _counts_the_rows(own_ids: Sequence[str]) -> bool:
    """Such ids are the same in any two files, so they do not show that two rows are one."""
    numbers = [int(found[-1]) if (found := _NUMBER.findall(own_id)) else None for own_id in own_ids]
    return len(numbers) > 1 and any(numbers == [*range(first, first + len(numbers))] for first in (0, 1))
