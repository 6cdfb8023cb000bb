"""What a person is shown of a row: its text, and nothing about where it came from."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Literal

from xxhash import xxh3_64_hexdigest

from curate.annotation.disputes import CONFLICTS
from curate.annotation.wording import filled, wording
from curate.schemas.annotation import Form, Layout, Round
from curate.schemas.articles import Evidence
from curate.schemas.history import EXTRA
from curate.store.articles import read_evidence
from curate.store.lookup import read_rows
from curate.store.round_rows import RowText, read_texts
from curate.store.rounds import read_items
from curate.store.workspace import Workspace
from curate.text.model_text import TextMaker, is_bare
from curate.text.normalise import normalise
from curate.text.profiles import guess_language, profile
from curate.text.questions import without_question_framing
from curate.text.tokens import sentences

RIGHT_TO_LEFT_MARK = "\u200f"


def is_claim_only(text: RowText) -> bool:
    return is_bare(text.headline, text.body.strip())


def claim_of(text: RowText) -> str:
    """What the lead may reword: the headline, or the whole of a short text that has none."""
    return text.headline or (text.body if is_claim_only(text) else "")


def language_of(text: RowText) -> str | None:
    return text.lang or guess_language(text.body or text.headline)


def _is_right_to_left(text: RowText) -> bool:
    if language := language_of(text):
        return profile(language).right_to_left
    directions = Counter(map(unicodedata.bidirectional, (text.body or text.headline)[:300]))
    return directions["R"] + directions["AL"] > directions["L"]


def layout_for(texts: Sequence[RowText]) -> Layout:
    """The layout in which no source or class looks different from another."""
    sizes = Counter(text.source for text in texts)
    bare = Counter(text.source for text in texts if is_claim_only(text))
    untitled = Counter(text.source for text in texts if not text.headline)

    def are_common(counts: Counter[str]) -> bool:
        # One import can hold both classes, so less than half of a source can be all of its fakes.
        return any(
            2 * n > sizes[source] or (n > 1 and 10 * n > sizes[source]) for source, n in counts.items()
        )

    some_bare = any(text.kind == "claim" and is_claim_only(text) for text in texts)
    if some_bare or are_common(bare):
        return "headline" if untitled.total() < len(texts) or bare.total() < len(texts) else "joined"
    return "joined" if are_common(untitled) else "full"


def direction_for(texts: Iterable[RowText]) -> Literal["ltr", "rtl", "mixed"]:
    directions = {_is_right_to_left(text) for text in texts}
    return "mixed" if len(directions) > 1 else "rtl" if True in directions else "ltr"


def shown(workspace: Workspace, round_: Round, seqs: Sequence[int]) -> Iterator[dict[str, str]]:
    """The fields of each item's task or row in a sheet."""
    form, maker = round_.form, TextMaker(round_.text_rules)
    items = read_items(workspace, round_) if form.is_claim or round_.kind != "labelling" else {}
    texts = list(read_texts(workspace, seqs))
    needs_more = form.is_review or round_.kind == "adjudication"
    rows = read_rows(workspace, [text.id for text in texts if needs_more], with_text=False)
    for text in texts:
        if form.is_claim:
            yield _proposal(workspace, round_, rows[text.id], items[text.seq].note or "")
            continue
        fields = as_shown(text, round_, maker)
        if form.is_paraphrase:
            fields = {"original": rows[text.id].get(f"{EXTRA}original") or "", **fields}
        elif round_.direction == "mixed" and _is_right_to_left(text):
            fields = {key: _each_line_right_to_left(value) for key, value in fields.items()}
        if round_.kind == "practice":
            fields["solution"] = solution(round_, items[text.seq].truth)
        elif round_.kind == "adjudication":
            fields |= _for_the_lead(workspace, form, rows[text.id], text, items[text.seq].note or "")
        yield fields


def solution(round_: Round, truth: str | None) -> str:
    answer = next(choice.title for choice in round_.form.choices if choice.value == truth)
    return filled(wording(round_.language).messages["solution"], answer=answer)


def fingerprint(fields: Mapping[str, object]) -> str:
    content = "\0".join(f"{key}\0{value}" for key, value in sorted(fields.items()) if key != "id")
    return xxh3_64_hexdigest(content.encode("utf-8", "surrogatepass"))


def as_shown(text: RowText, round_: Round, maker: TextMaker) -> dict[str, str]:
    """The row without its stamps, in the round's layout."""
    headline, body = maker.shown(text.headline, text.body, text.lang, text.outlet)
    text = text._replace(headline=headline, body=body)
    if round_.layout == "joined":
        return {"body": "\n".join(filter(None, (text.headline, text.body)))}
    if round_.layout == "full":
        return {"headline": text.headline, "body": text.body}
    opening = claim_of(text) or sentences(text.body[:2000] + ".")[0]
    headline = normalise(opening, text.lang)
    if round_.form.is_label:
        # Fact-checkers put their claims as questions, and newspapers seldom do.
        headline = without_question_framing(headline) or headline
    return {"headline": headline}


def _each_line_right_to_left(text: str) -> str:
    """In a round of both directions each line takes that of its first letter, which may be a Latin name's."""
    return "\n".join(line and RIGHT_TO_LEFT_MARK + line for line in text.split("\n"))


def _proposal(workspace: Workspace, round_: Round, row: dict[str, Any], proposed: str) -> dict[str, str]:
    words, label = wording(round_.language), row["given_label"]
    verdict = [filled(words.messages["verdict"], answer=words.titles[label])] if label else []
    return {"headline": proposed, "evidence": "\n".join([*verdict, *_fact_check(workspace, row)])}


def _for_the_lead(
    workspace: Workspace, form: Form, row: dict[str, Any], text: RowText, note: str
) -> dict[str, str]:
    evidence = "\n".join([f"Source: {text.source}", *_fact_check(workspace, row)])
    if form.is_merge:
        lines = (line for each in CONFLICTS.validate_json(note) for line in each.lines())
        return {"votes": "\n".join(lines), "evidence": evidence}
    # A held row's headline is the fact-checker's, which may tell the verdict.
    return {"votes": note, "evidence": evidence, "wording": "" if row["hold"] else claim_of(text)}


def _fact_check(workspace: Workspace, row: dict[str, Any]) -> list[str]:
    evidence = read_evidence(workspace, row["id"]) or Evidence()
    return [part for part in (evidence.url or row["url"], evidence.headline, evidence.body) if part]
