"""New texts that are near-identical to stored ones, and whether the difference changes what they say."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass

from curate.curation.transfer.survey import Survey, cells_of
from curate.store.imports import ImportedRow, given_texts
from curate.store.workspace import Workspace
from curate.text.normalise import normalise
from curate.text.tokens import ascii_digits, words

NEAR_IDENTICAL = 0.85
"""The share of their characters that two texts have in common, in order."""
SHORT_TEXT = 300
"""In a shorter text, one other word or number can make another claim."""
_COMPARED_CHARACTERS = 20_000
_OPENING, _EDGE, _LONGEST_WORDS = 600, 8, 5
_ROWS_FOR_AN_ANCHOR, _CANDIDATES = 50, 3
_LETTERS_FOR_A_TYPING_ERROR = 5
_NUMBER = re.compile(r"\d+")


@dataclass(frozen=True)
class SimilarRow:
    number: int
    """Of the new row, in its file."""
    row: ImportedRow
    similarity: float
    has_another_label: bool
    could_be_an_edit: bool
    says_the_same: bool


def similar_rows(
    workspace: Workspace,
    survey: Survey,
    stored: Mapping[str, ImportedRow],
    numbers: Set[int],
    label_of: Callable[[str], str | None],
) -> list[SimilarRow]:
    """For the rows of the file with these numbers, the near-identical ones among `stored`."""
    from rapidfuzz.distance import Indel

    index = defaultdict[str, list[str]](list)
    for article_id, *parts in given_texts(workspace, stored):
        for anchor in _anchors(_joined(*parts)):
            if len(index[anchor]) < _ROWS_FOR_AN_ANCHOR:
                index[anchor].append(article_id)
    found = []
    for number, text, label, url in _new_rows(survey, numbers):
        votes = Counter(article_id for anchor in _anchors(text) for article_id in index.get(anchor, ()))
        fewest = 1 if len(text) < SHORT_TEXT else 2
        candidates = [article_id for article_id, count in votes.most_common(_CANDIDATES) if count >= fewest]
        for article_id, *parts in given_texts(workspace, candidates) if candidates else ():
            row, earlier = stored[article_id], _joined(*parts)
            if similarity := Indel.normalized_similarity(text, earlier, score_cutoff=NEAR_IDENTICAL):
                has_another_label = _differ(label_of(label), row.label)
                edit = len(text) >= SHORT_TEXT or not _differ(_numbers(text), _numbers(earlier))
                same = edit and not _differ(url, row.url) and _says_the_same(earlier, text, has_another_label)
                found.append(SimilarRow(number, row, similarity, has_another_label, edit, same))
    return found


def _new_rows(survey: Survey, numbers: Set[int]) -> Iterator[tuple[int, str, str, str]]:
    for batch in survey.batches():
        columns = (cells_of(batch, survey.fields, name) for name in ("headline", "body", "label", "url"))
        for number, headline, body, label, url in zip(batch.numbers, *columns, strict=True):
            if number in numbers:
                yield number, _joined(headline, body), label, url.strip()


def _joined(headline: str, body: str) -> str:
    return f"{headline.strip()} {body.strip()}".strip()[:_COMPARED_CHARACTERS]


def _anchors(text: str) -> set[str]:
    """Pieces of which a small correction leaves some unchanged. Long words are the rarest."""
    by_length = sorted(dict.fromkeys(text[:_OPENING].split()), key=len)
    return {text[:_EDGE], text[-_EDGE:], *by_length[-_LONGEST_WORDS:]}


def _says_the_same(earlier: str, text: str, has_another_label: bool) -> bool:
    """Daily bulletins differ in their numbers, and a fake may differ from its source in one word."""
    from rapidfuzz.distance import OSA

    from curate.text.negations import count_negations

    changes = list(_changed_words(earlier, text))
    if has_another_label:
        return not changes
    if any(_differ(_numbers(old), _numbers(new)) for old, new in changes):
        return False
    return len(text) >= SHORT_TEXT or all(
        count_negations(old) == count_negations(new)
        and not (old and new and OSA.distance(old, new) > max(1, len(old) // _LETTERS_FOR_A_TYPING_ERROR))
        for old, new in changes
    )


def _changed_words(earlier: str, text: str) -> Iterator[tuple[str, str]]:
    """Each run of words that differs, before and after. One side is empty where words were added or cut."""
    from rapidfuzz.distance import Levenshtein

    before, after = (words(normalise(each).casefold()) for each in (earlier, text))
    ends = (0, 0)
    for block in Levenshtein.editops(before, after).as_matching_blocks():
        if (block.a, block.b) != ends:
            yield " ".join(before[ends[0] : block.a]), " ".join(after[ends[1] : block.b])
        ends = (block.a + block.size, block.b + block.size)


def _numbers(text: str) -> list[str]:
    return _NUMBER.findall(ascii_digits(text))


def _differ(one: Sequence[str] | None, other: Sequence[str] | None) -> bool:
    """Only where both have a value."""
    return bool(one and other and one != other)
