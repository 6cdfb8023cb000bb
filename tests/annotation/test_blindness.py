import pytest

import curate
from curate.schemas.articles import Article, Evidence
from curate.store.articles import add_articles
from curate.store.corrections import correct_text
from curate.tables.reader import read_table
from tests.annotation.corpus import add_rows, rows_by_id, start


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
        notes = curate.annotate_start(workspace, annotators="a", dry_run=True).notes
        return any("--kind article" in note for note in notes)

    add_rows(workspace, "checker", 4, bare=True)
    assert not says_so()
    add_rows(workspace, "paper", 4)
    assert says_so()


def test_one_empty_article_does_not_hide_every_body(workspace):
    add_rows(workspace, "paper", 5, "authentic")
    add_rows(workspace, "paper", 1, bare=True)
    assert "body" in read_table(start(workspace, "a").annotators[0].sheet)


@pytest.mark.parametrize(
    ("source", "fakes", "hidden"),
    [
        ("set", {"bare": True}, "body"),
        ("set", {"headline": ""}, "headline"),
        ("own", {"headline": ""}, "headline"),
    ],
)
def test_the_shape_of_one_class_or_source_does_not_give_it_away(workspace, source, fakes, hidden):
    add_rows(workspace, source, 4, "fake", "imported", **fakes)
    add_rows(workspace, "set", 8, "authentic", "imported")
    assert hidden not in read_table(start(workspace, "a").annotators[0].sheet)


def test_no_stamp_is_shown_in_a_round_or_a_test(workspace, real_data):
    (fakes,) = (real_data / "data" / "banfakenews").glob("*.csv*")
    curate.import_rows(workspace, read_table(fakes).head(400), name="fakes", fake="0")
    stored = curate.read_articles(workspace)
    assert stored["headline"].str.contains("মতিকণ্ঠ").sum() > 20
    started = curate.annotate_start(workspace, annotators="a", offline=True, n=200)
    (test,) = curate.annotate_screen(workspace, annotators="b", offline=True, authentic=0, fake=60).rounds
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
    notes = curate.annotate_start(workspace, annotators="a", dry_run=True).notes
    assert any("give" in note and "away" in note for note in notes), notes
