import pytest

import curate
from curate.annotation.claims import Blindness
from curate.annotation.forms import LABEL_FORM
from curate.schemas.articles import Article
from curate.store.articles import add_articles
from curate.store.claims import store_proposal, waiting_claims
from curate.tables.reader import read_table
from tests.annotation.corpus import add_proposals, add_rows, fill, rows_by_id


def deal(workspace, annotators="a", **options):
    return curate.annotate_start(
        workspace, task="claim", annotators=list(annotators), offline=True, **options
    )


def test_proposals_are_accepted_edited_or_rejected_beside_their_fact_checks(workspace):
    accepted, edited, overwritten, rejected, skipped = add_proposals(workspace, 5)
    assert not curate.annotate_adjudicate(workspace, offline=True).record
    answers = {
        accepted.headline: "ঠিক আছে",
        edited.headline: {"answer": "edit", "wording": "চাঁদে ধান হয়"},
        overwritten.headline: {"answer": "accept", "headline": "নদীতে সোনা"},
        rejected.headline: "reject",
        skipped.headline: "skip",
    }
    opened = deal(workspace, "ab")
    assert sorted(access.items for access in opened.annotators) == [2, 3]
    for access in opened.annotators:
        assert all("ছবিটি পুরোনো" in evidence for evidence in read_table(access.sheet)["evidence"])
        fill(workspace, access, lambda shown: answers[shown["headline"]])
    curate.annotate_close(workspace)
    usable = rows_by_id(workspace).query("usable")["headline"].to_dict()
    assert usable == {accepted.id: accepted.headline, edited.id: "চাঁদে ধান হয়", overwritten.id: "নদীতে সোনা"}
    assert [claim.id for claim in waiting_claims(workspace)] == [skipped.id] and deal(workspace).items == 1


def test_what_is_confirmed_is_what_was_seen_and_the_leads_wording_stays(workspace):
    recrawled, mended = add_proposals(workspace, 2)
    (access,) = deal(workspace).annotators
    store_proposal(workspace, recrawled.id, "কেউ দেখেনি")
    curate.edit(workspace, mended.id, headline="দলনেতার লেখা")
    with pytest.raises(curate.UsageError, match="write the claim in the column wording"):
        fill(workspace, access, lambda _: "edit")
    fill(workspace, access, lambda _: "accept")
    curate.annotate_close(workspace)
    assert rows_by_id(workspace)["headline"].to_dict() == {
        recrawled.id: recrawled.headline,
        mended.id: "দলনেতার লেখা",
    }


def test_a_corrected_workbook_changes_the_outcome_either_way(workspace):
    add_proposals(workspace, 1)
    (access,) = deal(workspace).annotators
    for answer, in_use in (("reject", 0), ("accept", 1), ("reject", 0)):
        fill(workspace, access, lambda _, answer=answer: answer)
        curate.annotate_close(workspace)
        assert rows_by_id(workspace)["usable"].sum() == in_use


def test_whoever_saw_a_fact_check_never_gets_its_claim_or_a_copy_blind(workspace):
    claims = add_proposals(workspace, 6)
    seen = {}
    for access in deal(workspace, "abc").annotators:
        seen[access.name] = set(read_table(access.sheet)["headline"])
        fill(workspace, access, lambda _: "accept")
    curate.annotate_close(workspace)
    add_articles(workspace, [Article(id="repost", source="posts", lang="bn", headline=claims[0].headline)])
    add_rows(workspace, "blog", 2, bare=True)
    opened = curate.annotate_start(workspace, annotators=list("abc"), offline=True)
    for access in opened.annotators:
        shown = set(read_table(access.sheet)["headline"])
        assert len(shown) == 6 and not shown & seen[access.name]
    assert len(Blindness(workspace, LABEL_FORM, list("abc")).allowed("repost")) == 2
    assert curate.annotate_reassign(workspace, leaving="c").moved == 0


def test_a_newcomer_gets_no_hidden_gold_whose_fact_check_they_saw(workspace):
    (claim,) = add_proposals(workspace, 1)
    fill(workspace, deal(workspace).annotators[0], lambda _: "accept")
    curate.annotate_close(workspace)
    add_rows(workspace, "posts", 1, "fake", "imported", bare=True, headline=claim.headline)
    add_rows(workspace, "blog", 2, bare=True)
    options = {"source": ["blog"], "gold": ["posts"], "gold_share": 0.5, "offline": True}
    assert curate.annotate_start(workspace, annotators="b", **options).hidden_gold == 1
    (newcomer,) = curate.annotate_reassign(workspace, leaving="b", to="a").annotators
    assert newcomer.items == 2


def test_imported_debunks_are_proposed_when_the_round_starts(workspace, real_data):
    rumours = read_table(real_data / "data" / "topics" / "rumours.xlsx").head(60)
    curate.import_rows(workspace, rumours, name="rumours", fake="1")
    with pytest.raises(curate.UsageError, match="Name the annotators"):
        deal(workspace, "")
    assert not waiting_claims(workspace)
    assert deal(workspace).items == len(waiting_claims(workspace)) > 10
