import pytest

from curate.schemas.articles import Article
from curate.schemas.reasons import NO_CLAIM_FOUND
from curate.store import claims
from curate.store.articles import add_articles, read_evidence
from curate.store.reading import read_articles

DEBUNK = "The claim that cows fly is false"


@pytest.fixture
def debunks(workspace):
    rows = [Article(id=id_, source="rumours", headline=DEBUNK, body="We asked a farmer.") for id_ in "abcd"]
    add_articles(workspace, rows)
    return workspace


def usable(workspace):
    rows = read_articles(workspace, ["id", "headline", "body", "label"], where="usable AND kind = 'claim'")
    return rows.to_numpy().tolist()


def test_a_proposal_is_out_of_use_until_a_person_confirms_it(debunks):
    for id_ in "abc":
        claims.store_proposal(debunks, id_, "Cows fly", label="fake", rating="false")
    claims.store_proposal(debunks, "d", "Cows fly", label="fake", model="small", is_quoted=True)
    assert usable(debunks) == []
    assert [one.evidence.headline for one in claims.waiting_claims(debunks)] == [DEBUNK] * 4
    claims.confirm_proposal(debunks, "a")
    claims.confirm_proposal(debunks, "b", "Cows can fly")
    claims.reject_proposal(debunks, "c")
    claims.confirm_proposal(debunks, "d", " Cows  fly")
    assert [row[:2] for row in usable(debunks)] == [
        ["a", "Cows fly"],
        ["b", "Cows can fly"],
        ["d", "Cows fly"],
    ]
    assert claims.worded_by(debunks) == {"rules": 1, "person": 1, "model small": 1}
    assert claims.worded_by(debunks, ["b"]) == {"person": 1}
    assert claims.waiting_claims(debunks) == []


def test_a_quoted_claim_is_ready_only_with_a_verdict(debunks):
    claims.store_proposal(debunks, "a", "Cows fly", label="fake", rating="false", is_quoted=True)
    claims.store_proposal(debunks, "b", "Cows fly", is_quoted=True)
    assert usable(debunks) == [["a", "Cows fly", "", "fake"]]


def test_a_second_proposal_keeps_the_debunk_as_the_evidence(debunks):
    claims.store_proposal(debunks, "a", "")
    claims.confirm_proposal(debunks, "a")
    assert [one.id for one in claims.waiting_claims(debunks, NO_CLAIM_FOUND)] == ["a"]
    claims.store_proposal(debunks, "a", "Cows fly", model="small")
    assert read_evidence(debunks, "a").headline == DEBUNK
