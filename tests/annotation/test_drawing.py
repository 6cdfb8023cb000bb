import unicodedata
from collections import Counter
from datetime import date
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

import curate
from curate.annotation.closing import close_rounds
from curate.annotation.judgments import read_judgments
from curate.annotation.starting import spread
from curate.schemas.articles import Article, Lineage
from curate.schemas.errors import UsageError
from curate.schemas.reasons import LIKELY_LABEL_ERROR
from curate.store.articles import add_articles
from curate.store.decisions import refer
from curate.store.duplicates import rows_checksum, save_matches
from curate.store.rounds import round_progress
from curate.store.scores import replace_scores
from curate.tables.reader import read_table
from tests.annotation.corpus import add_rows, fill, items_of, rightly, start, wrongly


@given(st.integers(0, 60), st.integers(1, 9), st.integers(1, 9))
def test_answers_are_spread_evenly(items, people, per_item):
    per_item = min(per_item, people)
    shares = spread(dict.fromkeys(range(items), range(people)), range(people), per_item).values()
    assert max(map(len, shares)) - min(map(len, shares)) <= 1
    assert Counter(item for share in shares for item in set(share)) == dict.fromkeys(range(items), per_item)


def test_every_pair_of_annotators_shares_items():
    assert all(
        set(one) & set(other)
        for one, other in combinations(spread(dict.fromkeys(range(60), "abcdef"), "abcdef", 3).values(), 2)
    )


def test_a_round_mixes_the_presumed_classes_and_their_sources(workspace):
    fakes = add_rows(workspace, "satire", 10, "fake")
    papers = add_rows(workspace, "big", 100, "authentic"), add_rows(workspace, "small", 8, "authentic")
    start(workspace, n=20)
    picked = items_of(workspace, "round-1")
    assert [len(picked & {row.id for row in rows}) for rows in (fakes, *papers)] == [10, 5, 5]


def test_copies_finished_rows_and_generated_rows_are_left_out(workspace):
    first, second, third = add_rows(workspace, "paper", 3, "authentic", headline="বড় খবর")
    retyped = unicodedata.normalize("NFD", first.body).replace(" ", "  ") + "।"
    add_articles(
        workspace,
        [
            Article(id="retyped", source="paper", headline="অন্য", body=retyped),
            Article(id="same-opening", source="paper", headline="অন্য", body=first.body[:200] + " অন্য শেষ"),
            Article(id="near", source="paper", headline="অন্য", body="সূত্র: " + second.body),
            Article(id="held", source="paper", headline="দাবি নেই", hold="no claim"),
            Article(id="dropped", source="paper", body="বাদ", dropped="empty"),
            Article(
                id="translated",
                source="paper",
                body="x",
                lineage=Lineage(parent_id=third.id, method="translate"),
            ),
        ],
    )
    seqs = dict(workspace.db.execute("SELECT id, seq FROM articles"))
    save_matches(workspace, [(seqs["near"], seqs[second.id], "near", 0.9)], {}, rows_checksum(workspace))
    (access,) = start(workspace, "a").annotators
    picked = items_of(workspace, "round-1")
    assert len(picked) == 4 and {third.id, "same-opening"} <= picked
    assert len(picked & {first.id, "retyped"}) == len(picked & {second.id, "near"}) == 1
    with pytest.raises(UsageError, match="in an open round"):
        start(workspace, "b")
    fill(workspace, access, rightly)
    close_rounds(workspace)
    with pytest.raises(UsageError, match="Nothing is left"):
        start(workspace, "a")


def test_picking_what_a_model_is_least_sure_of(workspace):
    rows = add_rows(workspace, "blog", 5)
    scores = zip(rows, (0.99, 0.51, 0.9, 0.6), strict=False)
    replace_scores(workspace, "label", "run", [(row.id, "fake", chance) for row, chance in scores])
    start(workspace, pick="uncertain", n=2)
    assert items_of(workspace, "round-1") == {rows[1].id, rows[3].id}


def test_a_suspect_label_gets_one_more_look_and_is_not_taken_for_the_truth(workspace):
    suspect, _ = add_rows(workspace, "set", 2, "fake", "imported")
    fill(workspace, start(workspace, "a").annotators[0], rightly)
    close_rounds(workspace)
    refer(workspace, LIKELY_LABEL_ERROR, {suspect.id: "a model disagrees"})
    fill(workspace, start(workspace, "b", pick="suspect").annotators[0], wrongly)
    judgments = read_judgments(workspace, "round-2")
    assert judgments["item"].tolist() == [suspect.id] and judgments["truth"].isna().all()
    close_rounds(workspace)
    with pytest.raises(UsageError, match="No likely label error"):
        start(workspace, "c", pick="suspect")


def test_hidden_gold_is_in_the_rounds_language(workspace):
    add_rows(workspace, "gold", 20, "fake", "imported")
    (persian,) = add_rows(workspace, "gold", 1, "authentic", "imported", lang="fa")
    add_rows(workspace, "paper", 4, "fake", lang="fa")
    opened = start(workspace, source=["paper"], gold=["gold"], gold_share=1)
    assert items_of(workspace, "round-1", gold=True) == {persian.id}
    assert any("Only 1 of 4 hidden gold" in note for note in opened.notes)


def test_rows_that_annotators_cannot_overrule_come_last(workspace):
    add_rows(workspace, "set", 30, "fake", "imported")
    add_rows(workspace, "checker", 30, "fake", "verdict")
    open_ = {row.id for row in add_rows(workspace, "paper", 8, "authentic") + add_rows(workspace, "blog", 4)}
    opened = start(workspace, n=15)
    assert open_ <= items_of(workspace, "round-1")
    assert any(note.endswith("only the lead can overrule: 3.") for note in opened.notes)


def test_a_few_short_items_wait_for_a_round_of_their_own(workspace):
    articles = add_rows(workspace, "paper", 30, "authentic") + add_rows(workspace, "satire", 10, "fake")
    posts = add_rows(workspace, "posts", 6, "fake", bare=True)
    first = start(workspace, "a", n=12)
    assert all(read_table(first.annotators[0].sheet)["body"]) and first.items == 12
    assert start(workspace, "b").items == len(articles) - 12
    start(workspace, "c")
    assert items_of(workspace, "round-3") == {row.id for row in posts}


def test_a_round_takes_the_row_filter(workspace):
    add_rows(workspace, "paper", 3, "authentic", extra={"desk": "city"})
    wanted = add_rows(workspace, "paper", 2, extra={"desk": "sport"}, published=date(2024, 5, 1))
    add_rows(workspace, "blog", 2, "fake", lang="fa", extra={"desk": "sport"})
    options = {
        "annotators": "a",
        "offline": True,
        "where": "desk=sport",
        "lang": "bn",
        "since": date(2024, 1, 1),
    }
    assert curate.annotate_start(workspace, dry_run=True, **options).items == 2 and not round_progress(
        workspace
    )
    assert (
        curate.annotate_start(workspace, **options).round == curate.annotate_start(workspace, **options).round
    )
    assert items_of(workspace, "round-1") == {row.id for row in wanted}
