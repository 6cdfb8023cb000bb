import shlex
import unicodedata
from collections import Counter
from datetime import date
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

import curate as api
from curate.annotation.agreement.rounds import round_agreement
from curate.annotation.closing import close_rounds
from curate.annotation.judgments import read_judgments
from curate.annotation.monitoring import round_status
from curate.annotation.reassignment import reassign
from curate.annotation.sheets import write_sheets
from curate.annotation.starting import spread, start_round
from curate.schemas.annotation import RoundRequest
from curate.schemas.articles import Article, Evidence, Lineage
from curate.schemas.errors import UsageError
from curate.schemas.reasons import LIKELY_LABEL_ERROR
from curate.store.articles import add_articles
from curate.store.corrections import correct_text
from curate.store.decisions import decided_values, refer
from curate.store.duplicates import rows_checksum, save_matches
from curate.store.rounds import round_progress
from curate.store.scores import replace_scores
from curate.tables.reader import read_table
from curate.tables.writer import write_table
from tests.annotation.corpus import add_rows, contents, fill, items_of, rightly, rows_by_id, wrongly


def start(workspace, annotators="abc", **settings):
    return start_round(workspace, RoundRequest(annotators=list(annotators), offline=True, **settings))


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


def test_starting_twice_stores_one_round(workspace):
    add_rows(workspace, "paper", 10)
    first = start(workspace, n=4)
    before = contents(workspace)
    assert start(workspace, "CBA", n=4).annotators == first.annotators
    assert start_round(workspace, RoundRequest(name="ROUND-1")).annotators == first.annotators
    assert contents(workspace) == before


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"annotators": []}, "Name the annotators"),
        ({"annotators": ["a", "A"]}, "named twice"),
        ({"annotators": ["Lead"]}, "kept for the account"),
        ({"annotators": ["a\x1b[0m"]}, "cannot be an annotator's name"),
        ({"answers": 4}, "4 answers an item"),
        ({"source": ["nope"]}, "Choose from: paper"),
        ({"name": "../up"}, "cannot be used"),
        ({"task": "stance"}, "two or more different choices"),
        ({"choices": ["x", "y"]}, "has its own choices"),
        ({"task": "topic", "gold": ["paper"]}, "--gold needs"),
        ({"pick": "uncertain"}, "curate predict"),
        ({"pick": "suspect"}, "curate audit"),
        ({"task": "paraphrase"}, "curate augment"),
        ({"offline": False}, "curate studio up"),
    ],
)
def test_a_bad_request_changes_nothing(workspace, settings, message):
    add_rows(workspace, "paper", 3)
    before = contents(workspace)
    with pytest.raises(UsageError, match=message):
        start_round(workspace, RoundRequest(**{"annotators": ["a", "b", "c"], "offline": True, **settings}))
    assert contents(workspace) == before


def test_workbooks_are_blind_and_shuffled(workspace):
    add_rows(workspace, "checker", 15, "fake", "verdict", evidence=Evidence(body="the debunking"))
    add_rows(workspace, "paper", 15, "authentic")
    one, other = (read_table(access.sheet) for access in start(workspace, "ab").annotators)
    assert list(one) == ["ticket", "answer", "reason", "headline", "body"]
    assert not set(one["ticket"]) & (set(other["ticket"]) | set(rows_by_id(workspace).index))
    assert sorted(one["body"]) == sorted(other["body"]) and list(one["body"]) != list(other["body"])
    assert not any(word in one.to_csv() for word in ("checker", "example.org", "debunking", "fake"))


def test_bare_claims_make_every_item_a_plain_headline(workspace):
    add_articles(
        workspace,
        [
            Article(id="claim", source="checker", kind="claim", headline="চাঁদে কি ধান হচ্ছে?"),
            Article(id="story", source="paper", headline="সেতু খুলেছে", body="আজ সকালে সেতু খুলেছে।"),
            Article(id="untitled", source="blog", body="মেলা বসেছে। " + "অনেক মানুষ এসেছে। " * 40),
        ],
    )
    sheet = read_table(start(workspace, "a").annotators[0].sheet)
    assert "body" not in sheet
    assert sorted(sheet["headline"]) == ["চাঁদে ধান হচ্ছে", "মেলা বসেছে", "সেতু খুলেছে"]


def test_the_lead_hears_of_headlines_alone_only_where_articles_were_cut(workspace):
    def says_so():
        notes = api.annotate_start(workspace, annotators="a", dry_run=True).notes
        return any("--kind article" in note for note in notes)

    add_rows(workspace, "checker", 4, bare=True)
    assert not says_so()
    add_rows(workspace, "paper", 4)
    assert says_so()


def test_a_source_without_headlines_does_not_stand_out(workspace):
    add_rows(workspace, "titled", 3, "fake")
    add_rows(workspace, "untitled", 3, "authentic", headline="")
    assert "headline" not in read_table(start(workspace, "a").annotators[0].sheet)


def test_one_empty_article_does_not_hide_every_body(workspace):
    add_rows(workspace, "paper", 5, "authentic")
    add_rows(workspace, "paper", 1, bare=True)
    assert "body" in read_table(start(workspace, "a").annotators[0].sheet)


def test_a_workbook_holds_a_text_too_long_for_a_cell_and_is_never_overwritten(workspace):
    (row,) = add_rows(workspace, "paper", 1, headline="=1+1", body="ক" * 40_000)
    (access,) = start(workspace, ["../আনা"]).annotators
    (sheet,) = (workspace.root / "sheets").iterdir()
    cells = read_table(sheet).iloc[0]
    assert cells["headline"] == "=1+1" and cells["body"] + cells["body 2"] + cells["body 3"] == row.body
    written = sheet.stat().st_mtime_ns
    assert write_sheets(workspace) == [access] and sheet.stat().st_mtime_ns == written


def test_closing_resolves_labels_by_the_one_rule(workspace):
    (confirmed,) = add_rows(workspace, "satire", 1, "fake")
    (doubted,) = add_rows(workspace, "paper", 1, "authentic", headline="চাঁদে বাড়ি")
    (checked,) = add_rows(workspace, "checker", 1, "fake", "verdict", headline="সেতু খুলেছে")
    (unknown,) = add_rows(workspace, "blog", 1)
    for access in start(workspace).annotators:
        fill(workspace, access, rightly)
    (summary,) = close_rounds(workspace)
    rows = rows_by_id(workspace)[["label", "basis", "settled"]]
    assert rows.loc[confirmed.id].tolist() == ["fake", "annotators", True]
    assert rows.loc[doubted.id].tolist() == ["fake", "annotators", False]
    assert rows.loc[checked.id].tolist() == ["fake", "verdict", True]
    assert rows.loc[unknown.id].tolist() == ["authentic", "annotators", True]
    assert (summary.answers, summary.conflicts, summary.labels) == (12, 2, {"fake": 2, "authentic": 2})
    assert [waiver.annotator for waiver in summary.waivers] == ["a", "b", "c"]
    assert round_agreement(workspace, "round-1").fleiss_kappa.value == 1
    before = contents(workspace)
    assert close_rounds(workspace) == [summary] and contents(workspace) == before


def test_an_unfinished_round_closes_only_when_asked_and_decides_nothing_on_one_answer(workspace):
    rows = add_rows(workspace, "blog", 4)
    a, b, _ = start(workspace).annotators
    fill(workspace, a, rightly)
    fill(workspace, b, lambda shown: "authentic" if shown["body"] == rows[0].body else None)
    with pytest.raises(UsageError, match="3 from b, 4 from c"):
        close_rounds(workspace)
    (summary,) = close_rounds(workspace, unfinished=True)
    assert (summary.labels, summary.unfinished) == ({"authentic": 1}, 3)
    assert start(workspace).items == 3


def test_a_tie_leaves_the_row_unsettled(workspace):
    row, *_ = add_rows(workspace, "paper", 5, "authentic") + add_rows(workspace, "satire", 2, "fake")
    a, b = start(workspace, "ab").annotators
    fill(workspace, a, rightly)
    fill(workspace, b, lambda shown: wrongly(shown) if shown["body"] == row.body else rightly(shown))
    assert close_rounds(workspace)[0].ties == 1
    assert rows_by_id(workspace).loc[row.id, ["conflict", "settled"]].tolist() == ["tie", False]


def test_skipped_items_and_a_leavers_work_go_to_others(workspace):
    rows = add_rows(workspace, "blog", 6)
    a, b, c = start(workspace).annotators
    fill(workspace, a, lambda shown: "skip" if shown["body"] == rows[0].body else "fake")
    fill(workspace, b, lambda shown: "fake" if shown["body"] in (rows[0].body, rows[1].body) else None)
    stuck = reassign(workspace, leaving=["b"])
    assert (stuck.moved, stuck.stranded) == (0, 5)
    moved = reassign(workspace, to=["d"])
    assert (moved.moved, moved.stranded) == (5, 0)
    assert reassign(workspace, to=["d"]).moved == 0
    for access in (c, moved.annotators[-1]):
        fill(workspace, access, lambda shown: "fake")
    assert read_judgments(workspace, "round-1").groupby("item").size().tolist() == [3] * 6
    (status,) = round_status(workspace)
    assert [(person.answered, person.skipped) for person in status.annotators] == [
        (5, 1),
        (2, 0),
        (6, 0),
        (5, 0),
    ]
    assert round_progress(workspace)[0].waiting == 0


def test_topics_and_a_teams_own_choices(workspace):
    (row,) = add_rows(workspace, "blog", 1)
    fill(workspace, start(workspace, "a", task="topic").annotators[0], lambda shown: " Health")
    fill(
        workspace, start(workspace, "a", task="tone", choices=["শান্ত", "ক্ষুব্ধ"]).annotators[0], lambda _: "শান্ত"
    )
    assert len(close_rounds(workspace)) == 2
    assert rows_by_id(workspace).loc[row.id, "topic"] == "health"
    assert decided_values(workspace, "tone") == {row.id: "শান্ত"}
    assert decided_values(workspace, "label") == {}


def test_copies_are_accepted_edited_or_rejected_beside_their_originals(workspace):
    (parent,) = add_rows(workspace, "satire", 1, "fake")
    common = {"source": "augmented", "kind": "copy", "extra": {"original": "মূল লেখা"}}
    lineage = Lineage(parent_id=parent.id, method="paraphrase")
    answers = {
        "good": {"answer": "accept"},
        "bad": {"answer": "reject"},
        "mended": {"answer": "edit", "wording": "ঠিক করা লেখা"},
        "unmended": {"answer": "edit"},
        "overwritten": {"answer": "accept", "body": "নিজের ঘরে লেখা"},
    }
    add_articles(workspace, [Article(id=name, body=name, lineage=lineage, **common) for name in answers])
    add_articles(workspace, [Article(id="filtered", body="x", lineage=lineage, dropped="drift", **common)])
    (access,) = start(workspace, "a", task="paraphrase", source=["augmented"]).annotators
    assert set(read_table(access.sheet)["original"]) == {"মূল লেখা"}
    fill(workspace, access, lambda shown: answers[shown["body"]])
    close_rounds(workspace)
    reviews = {"good": "accept", "bad": "reject", "mended": "accept", "unmended": "reject"}
    assert decided_values(workspace, "review") == reviews | {"overwritten": "accept"}
    assert rows_by_id(workspace).loc["overwritten", "body"] == "নিজের ঘরে লেখা"
    assert rows_by_id(workspace).loc["mended", "body"] == "ঠিক করা লেখা"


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


def test_the_commands_take_lists_and_say_what_comes_next(workspace, curate):
    add_rows(workspace, "one", 2, "fake")
    add_rows(workspace, "two", 2, "authentic")
    add_rows(workspace, "three", 2)
    done = curate("annotate", "start", "--from", "one", "two", "--annotators=a,b", "c", "--offline")
    assert "round-1: 4 items" in done.stdout and "annotate import" in done.stdout
    assert "Nobody has been screened" in done.stderr
    assert [sheet["name"] for sheet in curate.json("annotate", "sheets")["annotators"]] == ["a", "b", "c"]
    assert curate.json("annotate", "status")["rounds"][0]["waiting"] == 12
    assert "--unfinished" in curate("annotate", "close", expect=2).stderr


@pytest.mark.parametrize(("fakes", "hidden"), [({"bare": True}, "body"), ({"headline": ""}, "headline")])
def test_the_shape_of_one_class_in_an_import_does_not_give_it_away(workspace, fakes, hidden):
    add_rows(workspace, "set", 4, "fake", "imported", **fakes)
    add_rows(workspace, "set", 8, "authentic", "imported")
    assert hidden not in read_table(start(workspace, "a").annotators[0].sheet)


def test_hidden_gold_is_in_the_rounds_language(workspace):
    add_rows(workspace, "gold", 20, "fake", "imported")
    (persian,) = add_rows(workspace, "gold", 1, "authentic", "imported", lang="fa")
    add_rows(workspace, "paper", 4, "fake", lang="fa")
    opened = start(workspace, source=["paper"], gold=["gold"], gold_share=1)
    assert items_of(workspace, "round-1", gold=True) == {persian.id}
    assert any("Only 1 of 4 hidden gold" in note for note in opened.notes)


def test_only_one_round_is_cut_short_at_a_time(workspace):
    add_rows(workspace, "blog", 4)
    start(workspace, "a", n=2)
    start(workspace, "b", n=2)
    with pytest.raises(UsageError, match=r"round-1, round-2\. Name the one"):
        close_rounds(workspace, unfinished=True)
    close_rounds(workspace, "round-1", unfinished=True)
    assert [round_.is_open for round_ in round_progress(workspace)] == [False, True]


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
    assert api.annotate_start(workspace, dry_run=True, **options).items == 2 and not round_progress(workspace)
    assert api.annotate_start(workspace, **options).round == api.annotate_start(workspace, **options).round
    assert items_of(workspace, "round-1") == {row.id for row in wanted}


def test_a_list_of_names_does_not_swallow_the_rounds(workspace):
    add_rows(workspace, "blog", 4)
    start(workspace, "ab", n=2)
    start(workspace, "ab", name="pilot")
    moved = api.annotate_reassign(workspace, leaving=["b"], to=["c", "Pilot"])
    assert (moved.round, [person.name for person in moved.annotators]) == ("pilot", ["a", "c"])
    (message,) = api.annotate_invite(workspace, annotators=["a", "pilot"]).to_frame()["message"]
    assert "২টি" in message and message.endswith("\npilot-a.xlsx")
    with pytest.raises(UsageError, match="name of a round"):
        start(workspace, ["a", "pilot"])


def test_a_text_that_an_annotator_changed_is_refused_but_one_that_the_lead_corrected_is_not(workspace):
    (row,) = add_rows(workspace, "blog", 1, body="প্রথম লাইন।\nদ্বিতীয় লাইন।")
    (access,) = start(workspace, "a").annotators
    with pytest.raises(
        UsageError, match=f"row 2: the body is not the one that was sent.*curate edit {row.id}"
    ):
        fill(workspace, access, lambda _: {"answer": "fake", "body": "অন্য লেখা"})
    api.edit(workspace, row.id, body="ঠিক করা লেখা")
    assert (
        fill(workspace, access, lambda _: {"answer": "fake", "body": row.body.replace("\n", "\r\n ")}).new
        == 1
    )


def test_each_next_step_can_be_pasted(workspace, curate):
    add_rows(workspace, "blog", 2)
    printed = curate("annotate", "start", "--annotators", "আনা b", "--offline", "--name", "first round").stdout
    (sheet,) = (workspace.root / "sheets").iterdir()
    write_table(read_table(sheet).assign(answer="fake"), sheet)
    for expected in ("annotate import", "annotate close", "status"):
        line = printed.splitlines()[-1]
        assert line.startswith(f"Next: curate {expected}")
        printed = curate(*shlex.split(line)[2:]).stdout


def test_no_stamp_is_shown_in_a_round_or_a_test(workspace, real_data):
    (fakes,) = (real_data / "data" / "banfakenews").glob("*.csv*")
    api.import_rows(workspace, read_table(fakes).head(400), name="fakes", fake="0")
    stored = api.read_articles(workspace)
    assert stored["headline"].str.contains("মতিকণ্ঠ").sum() > 20
    started = api.annotate_start(workspace, annotators="a", offline=True, n=200)
    (test,) = api.annotate_screen(workspace, annotators="b", offline=True, authentic=0, fake=60).rounds
    for opened in (started, test, start(workspace, "c", n=100, allow_unscreened=True)):
        sheet = read_table(opened.annotators[0].sheet)
        assert (
            not sheet["headline"].str.contains("মতিকণ্ঠ").any()
            and sheet["body"].str.contains("।").mean() > 0.9
        )


def test_the_lead_is_told_what_else_gives_the_class_away(workspace):
    add_rows(workspace, "paper", 60, "authentic")
    for row in add_rows(workspace, "satire", 60, "fake"):
        correct_text(workspace, row.id, body=row.body.replace(" ", "!! ", 3))
    notes = api.annotate_start(workspace, annotators="a", dry_run=True).notes
    assert any("give" in note and "away" in note for note in notes), notes
