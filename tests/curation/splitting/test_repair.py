"""Repair takes stamps, not words."""

import pandas as pd
import pytest

from curate.curation.splitting.grouping import default_rules
from curate.curation.splitting.rules import extended_rules
from curate.publishers.aliases import publishers
from curate.publishers.boilerplate import repeated_stamps
from curate.schemas.errors import UsageError
from curate.store.articles import add_articles
from curate.store.duplicates import read_groups
from curate.store.reading import read_articles
from curate.text.model_text import TextMaker, model_texts
from curate.text.normalise import normalise
from tests.curation.splitting.built import build

OUTLETS = ["www.prothomalo.com", "dailyinqilab.com", "motikontho.wordpress.com", "isna.ir", "other.example"]
ALO, INQILAB, SATIRE, ISNA, OTHER = OUTLETS


def write_settings(workspace, text):
    workspace.create()
    (workspace.root / "curate.toml").write_text(text, "utf-8")


@pytest.fixture
def maker(workspace, stories):
    add_articles(workspace, [stories.article("fake", outlet=outlet) for outlet in OUTLETS])
    return TextMaker(default_rules(workspace))


def test_a_name_goes_only_where_its_outlet_speaks_of_itself(maker):
    for outlet, written, expected in [
        (OTHER, "মহাবিশ্বের প্রথম আলোর খোঁজে", None),
        (ALO, "মহাবিশ্বের প্রথম আলোর খোঁজে", None),
        (INQILAB, "স্লোগান ওঠে, ইনকিলাব জিন্দাবাদ।", None),
        (OTHER, "তিনি প্রথম আলোকে বলেন, prothomalo.com দেখুন।", None),
        (None, "দৈনিক মতিকণ্ঠ একটি ওয়েবসাইট।", None),
        (ALO, "তিনি প্রথম আলোকে বলেন, prothomalo.com দেখুন।", "তিনি বলেন, দেখুন।"),
        (ALO, "খবর।\n\nপ্রথম আলো\n\n“আরও” খবর…", "খবর।\n\n“আরও” খবর…"),
        (INQILAB, "ঘটনাটি ইনকিলাবের প্রতিনিধি দেখেন।", "ঘটনাটি প্রতিনিধি দেখেন।"),
        (INQILAB, "তিনি ইনকিলাবকে তা জানা\u09df।", "তিনি তা জানা\u09df।"),
        (SATIRE, "আজ দৈনিক মতিকণ্ঠ তা ছাপে।", "আজ তা ছাপে।"),
        (SATIRE, "ক্রীড়া মতিবেদকচলমান খেলা\u09df তিনি মতিনিধিকে বলেন।", "চলমান খেলা\u09df তিনি বলেন।"),
        (ISNA, "تهران (ا\u064aسنا) باران آمد.", "تهران باران آمد."),
    ]:
        assert maker.shown("খবর", written, None, outlet) == ("খবর", expected or written)
        assert maker.make(["খবর!"], [written], [None], [outlet]) == [normalise(f"খবর! {expected or written}")]


@pytest.mark.parametrize("outlet", [SATIRE, OTHER, None])
def test_a_stamp_goes_from_any_headline(maker, outlet):
    assert maker.shown("‘বড়’ খবর | দৈনিক মতিকণ্ঠ ", "এক।", "bn", outlet) == ("‘বড়’ খবর", "এক।")
    assert maker.shown("", "বড় খবর – প্রথম আলো", "bn", outlet) == ("", "বড় খবর")
    assert maker.removals("বড় খবর - প্রধানমন্ত্রী", "এক।", "bn", outlet) == ([], [])


def test_removals_are_spans_of_the_stored_text():
    maker = TextMaker({"boilerplate": ["Share this"], "openings": [normalise("ঢাকা\u09df প্রতিনিধি")]})
    body = " ঢাকা\u09df\u200b  প্রতিনিধিএক।\r\n\r\nShare  this!\r\n\r\nদুই। Share this "
    removed = [(body[start:end], kind) for start, end, kind, _ in maker.removals("", body)[1]]
    assert removed == [
        (" ঢাকা\u09df\u200b  প্রতিনিধি", "byline"),
        ("Share  this!\r\n\r\n", "boilerplate"),
        (" Share this ", "boilerplate"),
    ]


def test_an_undeclared_stamp_is_learnt_and_counted_but_a_speaker_stays(workspace, stories):
    endings = {"fake": [" - Comic Times"] * 30, "authentic": [" - প্রধানমন্ত্রী"] * 6 + [""] * 54}
    for label, own in endings.items():
        add_articles(workspace, [stories.article(label, headline=stories.words(6) + end) for end in own])
    manifest, rows = build(workspace)
    assert not rows["text"].str.contains("Comic").any()
    assert rows["text"].str.contains("প্রধানমন্ত্রী").sum() == 6
    assert (manifest.repairs.rows, manifest.repairs.rules) == ({"stamp": 30}, {"stamp": {"Comic Times": 30}})
    assert "Comic" in manifest.repairs.sentences()[0]
    assert "Comic" not in manifest.repairs.sentences(quoting=False)[0]


def test_a_listed_name_leaves_the_rows_of_those_who_use_it_most(workspace, stories):
    for label, mentions in (("fake", 20), ("authentic", 1)):
        bodies = [stories.body().replace(" ", " Daily Example ", n < mentions) for n in range(30)]
        add_articles(workspace, [stories.article(label, body=body) for body in bodies])
    assert build(workspace)[1]["text"].str.contains("Daily Example").sum() == 21
    write_settings(workspace, 'outlet_names = ["Daily Example"]')
    rows = build(workspace)[1]
    assert rows["label"][rows["text"].str.contains("Daily Example")].tolist() == ["authentic"]


def test_kept_rules_change_no_known_outlet_and_still_repair_a_new_one(workspace, stories):
    add_articles(workspace, [stories.article("fake", body=f"{stories.body()}\nThe end")])
    kept = default_rules(workspace)
    add_articles(
        workspace, [stories.article("fake", "new", body=f"{stories.body()}\nThe end") for _ in range(9)]
    )
    rows = read_articles(workspace, ["seq", "source", "outlet", "headline", "body"])
    extended = extended_rules(workspace, rows.assign(group=rows["seq"]), kept)
    assert [text.endswith("The end") for text in model_texts(rows, extended)] == [True] + [False] * 9


@pytest.mark.parametrize("separator", ["\n", " "])
def test_posts_under_a_long_footer_are_not_one_group(workspace, stories, separator):
    footer = stories.body(10)
    for label in ("fake", "authentic"):
        bodies = [footer, *(f"{stories.body(1)}{separator}{footer}" for _ in range(40))]
        add_articles(workspace, [stories.article(label, "channel", body=body) for body in bodies])
    rows = build(workspace)[1]
    assert len(read_groups(workspace)) <= 2
    assert len(rows) == rows["group"].nunique() == 82
    assert not rows["text"].str.contains(normalise(footer[:30])).any()


@pytest.mark.parametrize(("source", "comment"), [("fake", 3), ("fake", 10), ("reposts", 10), ("fake", 80)])
def test_a_much_reposted_story_keeps_its_text_and_its_group(workspace, stories, source, comment):
    story = stories.article("fake")
    bodies = [f"{stories.words(comment)}\n{story.body}" for _ in range(40)]
    family = [story, *(stories.article("fake", source, body=body) for body in bodies)]
    add_articles(workspace, [*family, *stories.articles(60, "fake"), *stories.articles(20, "authentic")])
    rows = build(workspace)[1].set_index("id").loc[[row.id for row in family]]
    assert rows["text"].str.endswith(normalise(story.body)).all()
    assert rows["group"].nunique() == 1


@pytest.mark.parametrize(
    ("outlets", "count"),
    [
        (["earki.com", "www.earki.co", "eআরকি", "Earki"], 1),
        (["paper.com", "WWW.Paper.com.bd", "m.paper.net", "bangla.paper.com", "paper"], 1),
        (["Prothom Alo", "প্রথম আলো", "en.prothomalo.com", "trust.prothomalo.com"], 1),
        (["jugantor.com", "Daily Jugantor", "ittefaq.com.bd", "Daily Ittefaq"], 2),
        (["one.wordpress.com", "two.wordpress.com", "one.blogspot.com", "two.blogspot.com"], 4),
        (["paper1.example", "paper2.example", "127.0.0.1", "127.0.0.2"], 4),
    ],
)
def test_obvious_aliases_need_no_setting(workspace, outlets, count):
    found = publishers(workspace, pd.Series([*outlets, None], dtype="str"))
    assert found.nunique() == count and found.isna().tolist() == [False] * len(outlets) + [True]


def test_a_listed_host_takes_in_its_subdomains_unless_they_are_listed(workspace):
    write_settings(workspace, '[publishers]\n"star.com" = ["moon.org"]\n"satire.star.com" = []')
    outlets = pd.Series(["sport.star.com", "sport.moon.org", "www.satire.star.com"])
    assert publishers(workspace, outlets).tolist() == ["star.com", "star.com", "satire.star.com"]


def test_a_topic_tag_that_ends_a_few_headlines_is_no_stamp(stories):
    endings = ["| Election"] * 6 + ["| Election | Channel Nine"] * 12
    assert repeated_stamps([f"{stories.words(6)} {ending}" for ending in endings]) == {"Channel Nine"}


def test_listed_publishers_join_and_part_outlets(workspace):
    write_settings(workspace, '[publishers]\n"star.co.uk" = []\n"star.com" = ["moon.org", "The Star"]')
    outlets = pd.Series(["www.star.co.uk", "star.com", "moon.org", "m.moon.org", "the star"])
    assert publishers(workspace, outlets).tolist() == ["star.co.uk", *["star.com"] * 4]
    write_settings(workspace, '[publishers]\nstar.com = ["moon.org"]')
    with pytest.raises(UsageError, match="in quotes"):
        publishers(workspace, outlets)
