"""Claims whose wording waits for a person, and who worded each claim.

A proposal is a claim's headline under a hold. Confirming it writes a correction, which ends the hold.
"""

import json
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from curate.schemas.articles import Article, Evidence
from curate.schemas.history import Cause
from curate.schemas.labels import Label
from curate.schemas.reasons import CLAIM_REJECTED, NO_CLAIM_FOUND, PROPOSAL
from curate.store.articles import add_articles, drop_articles, stored_articles
from curate.store.corrections import correct_articles, correct_text
from curate.store.fields import TEXT_FIELDS
from curate.store.workspace import Workspace

MISCAPTIONED = "miscaptioned"
"""The kind of fake of a photo or video with a false caption."""
FACT_CHECKER, RULES, MODEL, PERSON = "fact-checker", "rules", "model", "person"

_REVIEW = Cause("claim")
_CLAIMS = """resolved JOIN texts USING (seq) JOIN evidence USING (seq) LEFT JOIN corrections USING (seq)
    WHERE kind = 'claim' AND dropped IS NULL AND parent_id IS NULL"""


class WaitingClaim(NamedTuple):
    id: str
    seq: int
    source: str
    lang: str | None
    proposal: str
    """Empty when nothing has been proposed."""
    label: Label | None
    rating: str | None
    evidence: Evidence


def waiting_claims(workspace: Workspace, hold: str = PROPOSAL) -> list[WaitingClaim]:
    query = f"""SELECT id, seq, source, lang, texts.headline, label, rating,
        evidence.url, evidence.headline, evidence.body FROM {_CLAIMS} AND hold = ? ORDER BY seq"""
    return list(map(_waiting_claim, workspace.db.execute(query, [hold])))


def possible_debunks(workspace: Workspace) -> Iterator[WaitingClaim]:
    """The imported articles that nobody has called authentic or ruled on, each as its own evidence."""
    query = """SELECT id, seq, source, lang, '', label, rating,
        url, coalesce(c.headline, t.headline), coalesce(c.body, t.body)
        FROM resolved JOIN texts AS t USING (seq) LEFT JOIN corrections AS c USING (seq)
        WHERE usable AND kind = 'article' AND parent_id IS NULL AND label IS NOT 'authentic'
        AND basis IS NOT 'adjudicated' AND coalesce(batch, '') NOT LIKE 'crawl:%' ORDER BY seq"""
    return map(_waiting_claim, workspace.db.execute(query))


def _waiting_claim(row: tuple[Any, ...]) -> WaitingClaim:
    *fields, url, headline, body = row
    return WaitingClaim._make([*fields, Evidence(url=url, headline=headline, body=body)])


def store_proposal(
    workspace: Workspace,
    article_id: str,
    wording: str,
    *,
    label: Label | None = None,
    rating: str | None = None,
    model: str | None = None,
    is_quoted: bool = False,
    about_media: bool = False,
) -> None:
    """Give a row a wording from the rules, or from the named model. An empty one waits for a person.

    A row with no evidence is an imported debunk, so its text becomes the evidence. The verdict counts only
    where the row has no label, or a presumed one. A quoted claim with a verdict needs no confirmation.
    """
    (row,) = stored_articles(workspace, [article_id])
    way = f"{MODEL} {model}" if model else RULES
    cause = Cause("claim", who=way)
    changes: dict[str, object] = {"found_by": row.found_by | {"claim": way}}
    if label and row.given_basis in (None, "presumed"):
        found_by = row.found_by | {"claim": way, "rating": way}
        changes = {"given_label": label, "given_basis": "verdict", "rating": rating, "found_by": found_by}
    is_ready = is_quoted and not model and (label or row.given_label)
    changes |= {
        "kind": "claim",
        "headline": wording,
        "body": "",
        "hold": NO_CLAIM_FOUND if not wording else None if is_ready else PROPOSAL,
        "fake_kind": MISCAPTIONED if about_media else row.fake_kind,
        "evidence": row.evidence or _moved_to_evidence(workspace, row, cause),
    }
    add_articles(workspace, [row.model_copy(update=changes)], replace=True, cause=cause)


def _moved_to_evidence(workspace: Workspace, debunk: Article, cause: Cause) -> Evidence:
    """Corrections of its text go with it. Left on the row, they would pass for a confirmed claim."""
    query = "SELECT headline, body FROM corrections JOIN articles USING (seq) WHERE id = ?"
    texts = workspace.db.execute(query, [debunk.id]).fetchone() or (None, None)
    corrected = {name: text for name, text in zip(TEXT_FIELDS, texts, strict=True) if text is not None}
    correct_articles(workspace, {debunk.id: dict.fromkeys(corrected)}, cause)
    return Evidence(url=debunk.url, headline=debunk.headline, body=debunk.body).model_copy(update=corrected)


def confirm_proposal(
    workspace: Workspace, article_id: str, wording: str | None = None, cause: Cause = _REVIEW
) -> None:
    """Accept the proposal, or put a person's wording in its place. The row can then enter the splits."""
    (row,) = stored_articles(workspace, [article_id])
    if wording := " ".join((wording or "").split()) or row.headline:
        correct_text(workspace, article_id, headline=wording, cause=cause)


def reject_proposal(workspace: Workspace, article_id: str, cause: Cause = _REVIEW) -> None:
    drop_articles(workspace, [article_id], CLAIM_REJECTED, cause)


def worded_by(workspace: Workspace, ids: list[str] | None = None) -> dict[str, int]:
    """Count the claims in use by who worded them: fact-checker, rules, `model NAME` or person."""
    rows = workspace.db.execute(
        f"""SELECT found_by ->> 'claim', coalesce(corrections.headline != texts.headline, 0) FROM {_CLAIMS}
        AND hold IS NULL AND (:ids IS NULL OR id IN (SELECT value FROM json_each(:ids)))""",
        {"ids": None if ids is None else json.dumps(ids)},
    )
    counts = Counter(PERSON if edited else way if is_inferred(way) else FACT_CHECKER for way, edited in rows)
    return dict(counts.most_common())


def is_inferred(way: str | None) -> bool:
    """Whether a value in `found_by` says that rules or a model read the field out of a debunk's prose."""
    return (way or "").partition(" ")[0] in (RULES, MODEL)
