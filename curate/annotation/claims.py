"""Rounds in which people accept, edit or reject the wordings that were proposed for claims."""

from collections.abc import Mapping, Sequence

from curate.annotation.forms import ACCEPT, REJECT
from curate.schemas.annotation import Form, Round
from curate.schemas.articles import Decision
from curate.schemas.history import Cause
from curate.store.articles import drop_articles
from curate.store.claims import confirm_proposal, reject_proposal, waiting_claims
from curate.store.duplicates import read_groups
from curate.store.judgments import round_outcomes
from curate.store.round_rows import given_rows, read_texts
from curate.store.rounds import read_items
from curate.store.workspace import Workspace


class Blindness:
    """Keeps a claim, and its copies, from the blind rounds of everyone who was given its fact-check."""

    def __init__(self, workspace: Workspace, form: Form, people: Sequence[str]) -> None:
        given = given_rows(workspace, people, with_evidence=not form.is_claim)
        self._groups = read_groups(workspace) if given else {}
        self._barred = {(name, self._groups.get(id_, id_)) for name, id_ in given}
        self._people = people

    def allowed(self, article_id: str) -> list[str]:
        group = self._groups.get(article_id, article_id)
        return [name for name in self._people if (name, group) not in self._barred]


def apply_reviews(
    workspace: Workspace, round_: Round, decisions: Sequence[Decision], edits: Mapping[str, str]
) -> None:
    """Call this before the decisions are recorded. What was settled meanwhile in another way stays."""
    items, earlier = read_items(workspace, round_), round_outcomes(workspace, round_.name)
    # A crawl may have changed a proposal since, so the one that people saw is confirmed.
    dealt = {text.id: items[text.seq].note for text in read_texts(workspace, list(items))}
    waiting, cause = {claim.id for claim in waiting_claims(workspace)}, Cause("claim", round=round_.name)
    for decision in decisions:
        id_ = decision.article_id
        before = earlier[id_].value if id_ in earlier else None
        if id_ not in waiting and before is None:
            continue
        if decision.value == ACCEPT:
            if before == REJECT:
                drop_articles(workspace, [id_], None, cause)
            confirm_proposal(workspace, id_, edits.get(id_) or dealt[id_], cause=cause)
        elif decision.value == REJECT != before:
            reject_proposal(workspace, id_, cause=cause)
