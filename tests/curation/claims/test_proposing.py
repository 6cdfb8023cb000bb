import pandas as pd
import pytest

import curate as api
from curate.store.articles import read_evidence
from curate.store.claims import confirm_proposal, waiting_claims, worded_by
from tests.curation.generation.helpers import chat_server

DEBUNKS = [
    "The claim that garlic cures flu is false",
    "Claim 'the river bridge has collapsed' is false",
    "Fact check: a fake quote in the minister's name",
    "Fact check: old photo shared as a flood in the capital",
]
STORIES = [f"The {pet} was elected mayor of the town" for pet in ("cat", "dog", "goat", "parrot")]


def imported(workspace, texts, name):
    api.import_rows(workspace, pd.DataFrame({"text": texts, "label": "fake"}), name=name, lang="en")


def test_an_imported_archive_becomes_claims_with_the_debunks_as_evidence(workspace):
    imported(workspace, DEBUNKS, "archive")
    ids = api.read_articles(workspace)["id"].tolist()
    assert api.propose(workspace, dry_run=True).waiting == 0

    assert api.propose(workspace).waiting == 2
    rows = api.read_articles(workspace, ["id", "headline", "body", "usable", "fake_kind", "label"])
    assert rows["id"].tolist() == ids
    assert rows["headline"].tolist() == [
        *("Garlic cures flu", "The river bridge has collapsed", "", "A flood in the capital")
    ]
    assert rows["usable"].tolist() == [False, True, False, False]
    assert rows["fake_kind"].notna().tolist() == [False, False, False, True]
    assert (set(rows["body"]), set(rows["label"])) == ({""}, {"fake"})
    assert [read_evidence(workspace, id_).body for id_ in ids] == DEBUNKS

    imported(workspace, DEBUNKS, "archive")
    assert api.propose(workspace).to_frame()["debunk"].tolist() == [DEBUNKS[2]]
    assert api.read_articles(workspace, rows.columns).equals(rows)


def test_a_corrected_debunk_goes_to_the_evidence_and_does_not_stand_as_the_claim(workspace):
    debunk = {"headline": ["The claim that garlic cures fle is false"], "body": "We askd.", "label": "fake"}
    api.import_rows(workspace, pd.DataFrame(debunk), name="archive", lang="en")
    [id_] = api.read_articles(workspace)["id"]
    api.edit(workspace, id_, headline=DEBUNKS[0], body="We asked.")
    api.propose(workspace)
    rows = api.read_articles(workspace, ["headline", "body", "usable"])
    assert rows.to_numpy().tolist() == [["Garlic cures flu", "", False]]
    evidence = read_evidence(workspace, id_)
    assert (evidence.headline, evidence.body) == (DEBUNKS[0], "We asked.")


def test_stories_are_left_alone_and_a_lone_debunk_waits_to_be_named(workspace):
    imported(workspace, [*STORIES, DEBUNKS[0]], "satire")
    assert api.propose(workspace).claims == []
    assert [claim.wording for claim in api.propose(workspace, "satire").claims] == ["Garlic cures flu"]
    assert api.read_articles(workspace)["body"].tolist() == [*STORIES, ""]


@pytest.mark.parametrize(
    ("reply", "wording"),
    [
        ("“Rice will be free, says minister”", "Rice will be free, says minister"),
        ("NONE", None),
        ("The viral quote is fake", None),
        ("চাল বিনামূল্যে মিলবে", None),
    ],
)
def test_a_model_is_asked_only_where_the_rules_fail(workspace, reply, wording):
    imported(workspace, DEBUNKS, "archive")
    with chat_server(lambda *_: reply) as chat:
        api.propose(workspace, endpoint=chat.url, model="mock")
    assert len(chat.requests) == 1
    waiting = {claim.proposal: claim.id for claim in waiting_claims(workspace)}
    assert waiting.keys() - {"Garlic cures flu", "A flood in the capital"} == {wording} - {None}
    if wording:
        confirm_proposal(workspace, waiting[wording])
        assert worded_by(workspace) == {"rules": 1, "model mock": 1}


def test_an_endpoint_needs_its_model(workspace):
    with pytest.raises(api.UsageError, match="go together"):
        api.propose(workspace, endpoint="http://localhost:1/v1")
