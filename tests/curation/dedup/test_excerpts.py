import numpy as np
import pytest

from curate.curation.dedup.copies import copy_groups, find_copies
from curate.curation.dedup.run import dedup, list_duplicates
from curate.store.articles import add_articles
from curate.store.duplicates import read_groups
from tests.curation.dedup.brute_force import contained_pairs
from tests.curation.dedup.stories import Stories


@pytest.mark.parametrize("seed", range(3))
def test_excerpts_are_those_of_brute_force(seed):
    stories = Stories(seed)
    texts = [stories.words(stories.random.randint(100, 400)) for _ in range(200)]
    for words in [text.split() for text in texts]:
        start, length = stories.random.randrange(50), stories.random.randint(5, 50)
        texts.append(" ".join([*words[start : start + length], stories.words(stories.random.randrange(15))]))
    truth = contained_pairs(texts, 0.8)
    assert 50 < len(truth) < 180
    found = find_copies(texts)
    assert set(zip(found["second"], found["first"], strict=True)) == truth


@pytest.mark.parametrize(
    ("kind", "made_from"),
    [
        ("excerpt", lambda row, stories: {"headline": "", "body": row.body[: len(row.body) // 3]}),
        ("excerpt", lambda row, stories: {"body": " ".join(row.body.split()[:15])}),
        ("excerpt", lambda row, stories: {"body": f"{stories.body(20)} {row.body}"}),
        ("excerpt", lambda row, stories: {"headline": "", "body": row.headline}),
        ("reworded", lambda row, stories: {"headline": f"{row.headline} (ভিডিও)"}),
        ("reworded", lambda row, stories: {"headline": f"দেখুন: {row.headline}"}),
    ],
)
def test_a_part_of_an_article_joins_its_group(workspace, stories, kind, made_from):
    article = stories.article("fake")
    part = stories.article("authentic", **made_from(article, stories))
    add_articles(workspace, [article, part, *stories.articles(9, "fake")])
    report = dedup(workspace)
    assert (report.duplicates, report.by_kind[kind], report.opposite_labels) == (1, 1, 0)
    assert set(list_duplicates(workspace)[["id", "match_id"]].stack()) == {article.id, part.id}


@pytest.mark.parametrize(
    ("one", "other", "together"),
    [
        ("পদ্মা সেতু নির্মাণে মানুষের মাথা লাগবে", "পদ্মা সেতুর জন্য মানুষের মাথা লাগবে বলে দাবি", True),
        ("Drinking hot water kills the coronavirus", "Coronavirus is killed by drinking hot water", True),
        ("خوردن سیر خام کرونا را درمان می‌کند", "ادعا: کرونا با خوردن سیر خام درمان می‌شود", True),
        ("ঢাকায় বরফ পড়েছে", "ঢাকায় বরফ পড়েছে (ভিডিও)", True),
        ("পদ্মা সেতু নির্মাণে ৫ মানুষের মাথা লাগবে", "পদ্মা সেতুর জন্য ৫০ মানুষের মাথা লাগবে", False),
        ("ঢাকায় সড়ক দুর্ঘটনায় যুবক নিহত", "সিলেটে সড়ক দুর্ঘটনায় যুবক নিহত", False),
        ("পদ্মা সেতু নির্মাণে মানুষের মাথা লাগবে", "পদ্মা সেতু নির্মাণে আরও সময় লাগবে", False),
    ],
)
def test_a_claim_in_other_words(one, other, together):
    assert (copy_groups([one, other], 0.7)[1] == 0) == together


def test_many_parts_of_one_article_do_not_make_its_headline_stock_wording(workspace, stories):
    article = stories.article("fake", headline=f"{stories.words(4)} না", body=stories.body(40))
    parts = [stories.copy(article, body=article.body[start : start + 500]) for start in range(0, 2400, 400)]
    parts.append(stories.article("fake", headline="", body=article.headline))
    parts.append(stories.article("fake", headline=f"{article.headline} (ভিডিও)"))
    add_articles(workspace, [article, *parts, *stories.articles(9, "fake")])
    assert dedup(workspace).largest_group == 1 + len(parts)


def test_a_short_headline_as_a_post(workspace, stories):
    article = stories.article("fake", headline=stories.words(3))
    add_articles(workspace, [article, post := stories.article("fake", headline="", body=article.headline)])
    dedup(workspace)
    assert set(read_groups(workspace)) == {article.id, post.id}


@pytest.mark.parametrize("words", [6, 12, 40])
def test_stock_sentences_that_also_stand_alone_chain_nothing(stories, words):
    stock = [stories.words(words) for _ in range(12)]
    articles = [" ".join([stories.body(), *stories.random.sample(stock, 2)]) for _ in range(240)]
    assert np.bincount(copy_groups([*articles, *stock])).max() == 1


def test_headlines_written_to_a_pattern_chain_nothing(stories):
    first, second = stories.words(3), stories.words(3)
    headlines = [f"{first} {stories.words(1)} {second}" for _ in range(60)]
    assert find_copies(headlines).query("kind != 'claim'").empty


@pytest.mark.parametrize(("reposts", "comment"), [(600, 3), (60, 80)])
def test_a_story_with_many_reposts_is_no_stock_wording(stories, reposts, comment):
    story = stories.body()
    family = [story, story[: len(story) // 3], *(f"{stories.words(comment)} {story}" for _ in range(reposts))]
    groups = copy_groups([*family, *(stories.body() for _ in range(100))])
    assert np.bincount(groups)[0] == len(family) and len(set(groups)) == 101
