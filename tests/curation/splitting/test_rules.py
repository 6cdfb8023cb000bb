import pytest

from curate.curation.dedup.run import dedup
from curate.curation.splitting.grouping import default_rules
from curate.schemas.reasons import OPPOSITE_COPIES, OPPOSITE_MODEL_TEXTS
from curate.store.articles import add_articles
from curate.store.decisions import open_referrals
from curate.store.reading import read_articles
from curate.text.normalise import normalise
from tests.curation.splitting.built import build, counts


def learnt(workspace):
    dedup(workspace)
    return default_rules(workspace)


def claims(stories, count):
    return [
        stories.article("fake", kind="claim", headline=f"{stories.words(2)} কি {stories.words(5)}?", body="")
        for _ in range(count)
    ]


def test_claims_are_compared_with_headlines(workspace, stories):
    add_articles(workspace, [*claims(stories, 24), *stories.articles(30, "authentic")])
    manifest, rows = build(workspace, balanced=True)
    assert counts(rows) == {"train": (16, 16), "val": (4, 4), "test": (4, 4)}
    assert set(rows["text"].str.split().str.len()) == {7}
    assert not rows["text"].str.contains(r"\?| কি ").any()
    assert "headline alone" in manifest.notes[0]
    assert default_rules(workspace).model_dump() == manifest.text.model_dump()
    rows = build(workspace, field="full")[1]
    assert set(rows["text"].str.split().str.len()) == {7, 87}


def test_a_test_set_of_claims_is_compared_with_headlines(workspace, stories):
    articles = [*stories.articles(30, "fake", "satire"), *stories.articles(30, "authentic")]
    add_articles(workspace, [*claims(stories, 5), *articles])
    assert learnt(workspace).field == "full"
    assert set(build(workspace, test_from=["fake"])[1]["text"].str.split().str.len()) == {7}


def test_two_classes_of_short_posts_keep_their_text(workspace, stories):
    for label in ("fake", "authentic"):
        add_articles(workspace, [stories.article(label, headline="", body=stories.body(2)) for _ in range(9)])
    manifest, rows = build(workspace)
    assert (manifest.text.field, manifest.text.drop_questions) == ("full", False)
    assert rows["text"].str.endswith("।").all()


@pytest.mark.parametrize(("sentences", "field"), [(8, "full"), (25, "headline")])
def test_posts_a_little_longer_than_claims_are_not_cut(workspace, stories, sentences, field):
    for label, length in (("fake", 4), ("authentic", sentences)):
        add_articles(
            workspace, [stories.article(label, headline="", body=stories.body(length)) for _ in range(9)]
        )
    assert learnt(workspace).field == field


def test_a_claim_that_fills_both_columns_is_bare(workspace, stories):
    fakes = [row.model_copy(update={"body": row.headline}) for row in stories.articles(9, "fake")]
    add_articles(workspace, [*fakes, *stories.articles(9, "authentic")])
    assert learnt(workspace).field == "headline"
    assert set(build(workspace, field="full")[1]["text"].str.split().str.len()) == {7, 87}


def test_texts_that_become_copies_are_treated_as_copies(workspace, stories):
    news = stories.article("authentic", headline="ঢাকায় বরফ পড়েছে")
    claim = stories.article("fake", kind="claim", headline="ঢাকায় কি বরফ পড়েছে?", body="")
    add_articles(workspace, [news, claim, *claims(stories, 9), *stories.articles(9, "authentic")])
    assert build(workspace)[0].left_out == {OPPOSITE_COPIES: 2}
    dedup(workspace)
    assert set(open_referrals(workspace, OPPOSITE_MODEL_TEXTS)) == {news.id, claim.id}
    build(workspace, field="full")
    assert not open_referrals(workspace, OPPOSITE_MODEL_TEXTS)


def test_a_shared_footer_does_not_make_opposite_copies(workspace, stories):
    footer = stories.body(10)
    posts = [
        stories.article(label, "channel", body=f"{stories.words(8)}\n{footer}")
        for label in ("fake", "authentic") * 12
    ]
    add_articles(workspace, [*posts, *stories.articles(9, "fake"), *stories.articles(9, "authentic")])
    assert dedup(workspace).opposite_labels == 0
    assert build(workspace)[0].left_out == {}
    add_articles(
        workspace, [stories.copy(posts[0], lambda body: body.replace("\n", " আজ\n"), label="authentic")]
    )
    assert build(workspace)[0].left_out == {OPPOSITE_COPIES: 2}


@pytest.mark.parametrize(
    "frame",
    [
        "{}\nখবরটি শেয়ার করুন\nLike us on Facebook",
        "Share Tweet\n{} আমাদের সঙ্গে থাকুন। ধন্যবাদ।",
        "নিজস্ব প্রতিবেদক : {}",
        "নিজস্ব প্রতিবেদক{}",
    ],
)
def test_what_a_source_repeats_leaves_the_model_s_text(workspace, stories, frame):
    plain = stories.articles(40, "fake")
    framed = [row.model_copy(update={"body": frame.format(row.body)}) for row in plain[:20]]
    add_articles(workspace, [*framed, *plain[20:], *stories.articles(9, "authentic")])
    texts = build(workspace)[1].set_index("id")["text"]
    assert [texts[row.id] for row in plain] == [normalise(f"{row.headline}। {row.body}") for row in plain]
    assert read_articles(workspace)["body"][0] == framed[0].body
    assert build(workspace, repair=False)[1].set_index("id")["text"][plain[0].id] != texts[plain[0].id]


def test_reposts_and_stock_sentences_are_not_boilerplate(workspace, stories):
    story = stories.article("fake")
    reposts = [stories.copy(story, headline=stories.words(7)) for _ in range(8)]
    stock = [stories.body(1) for _ in range(40)]
    notices = [
        stories.article("authentic", body=" ".join(stories.random.sample(stock, 5))) for _ in range(80)
    ]
    add_articles(workspace, [story, *reposts, *stories.articles(9, "fake"), *notices])
    assert learnt(workspace).boilerplate == []


@pytest.mark.parametrize("outlets", [1, 25])
def test_a_story_that_is_reposted_many_times_is_not_a_footer(workspace, stories, outlets):
    story = stories.body(8)
    reposts = [
        stories.article(
            "fake", headline="", body=f"{story}\n{stories.words(3)}", outlet=f"site{n % outlets}.example"
        )
        for n in range(25)
    ]
    others = stories.articles(90, "fake", outlet="site0.example")
    add_articles(workspace, [*reposts, *others, *stories.articles(9, "authentic")])
    assert learnt(workspace).boilerplate == []


def test_stories_under_one_title_lose_their_sign_off(workspace, stories):
    for label in ("fake", "authentic"):
        bodies = (f"{stories.body(8)}\nShare this" for _ in range(15))
        add_articles(
            workspace, [stories.article(label, headline="The news today", body=body) for body in bodies]
        )
    assert learnt(workspace).boilerplate == ["Share this"]


def test_notices_made_of_stock_lines_lose_only_their_sign_off(workspace, stories):
    stock = [stories.body(1) for _ in range(20)]
    for label in ("fake", "authentic"):
        bodies = ("\n".join([*stories.random.sample(stock, 6), "Share this"]) for _ in range(30))
        add_articles(workspace, [stories.article(label, body=body) for body in bodies])
    assert learnt(workspace).boilerplate == ["Share this"]


@pytest.mark.parametrize("title", ["Prof.", "মেজর (অব.)"])
def test_a_title_is_not_a_sentence(workspace, stories, title):
    for label in ("fake", "authentic"):
        add_articles(workspace, [stories.article(label, body=f"{title} {stories.body()}") for _ in range(9)])
    assert learnt(workspace).boilerplate == []


def test_declared_names_and_domains_go_but_never_an_import_s_name(workspace, stories):
    workspace.create()
    (workspace.root / "curate.toml").write_text('outlet_names = ["Daily Example"]', "utf-8")
    said = "told Daily Example, ইত্তেফাক and ittefaq.com.bd of covid at covid.org"
    row = stories.article(
        "authentic", "covid.org", outlet="www.ittefaq.com.bd", body=f"{said} {stories.body()}"
    )
    add_articles(workspace, [row, *stories.articles(5, "authentic"), *stories.articles(5, "fake", "covid")])
    assert "told, and of covid at covid.org" in build(workspace)[1].set_index("id")["text"][row.id]
