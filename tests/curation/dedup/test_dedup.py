import shutil
from pathlib import Path

import pandas as pd
import pytest

from curate.curation.dedup import stored
from curate.curation.dedup.run import dedup, list_duplicates
from curate.schemas.articles import Decision, Lineage
from curate.schemas.errors import UsageError
from curate.schemas.reasons import OPPOSITE_COPIES
from curate.store.articles import add_articles, drop_articles
from curate.store.corrections import correct_text
from curate.store.decisions import open_referrals, record_decisions
from curate.store.duplicates import dedup_is_due, dedup_settings, read_groups, read_matches
from curate.store.workspace import Workspace
from tests.curation.dedup.stories import REPOSTS

SMALL_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def test_each_duplicate_says_what_it_matched(workspace, stories):
    originals = [*stories.articles(3, "fake"), stories.article("fake", body=stories.body(2))]
    copies = {
        "exact": stories.copy(originals[0], REPOSTS["other spacing"]),
        "near": stories.copy(originals[1], REPOSTS["an added source line"]),
        "headline": stories.copy(originals[2], body=stories.body()),
        "body": stories.copy(originals[3], headline=stories.words(7)),
    }
    add_articles(workspace, [*originals, *copies.values(), *stories.articles(5, "fake")])
    report = dedup(workspace)
    assert (report.rows, report.duplicates, report.groups, report.largest_group) == (13, 4, 4, 2)
    listed = list_duplicates(workspace).set_index("kind")
    for original, (kind, copy) in zip(originals, copies.items(), strict=True):
        assert set(listed.loc[kind, ["id", "match_id"]]) == {original.id, copy.id}
    assert listed["similarity"]["near"] == 85 / 89


def test_a_column_title_is_not_a_story(workspace, stories):
    add_articles(workspace, stories.articles(6, "fake", headline=stories.words(6)))
    assert dedup(workspace).duplicates == 0


def test_a_rerun_hashes_only_what_changed(workspace, stories):
    first, second, third = stories.articles(3, "fake")
    add_articles(workspace, [first, second, third])
    assert [dedup(workspace).hashed, dedup(workspace).hashed, dedup_is_due(workspace)] == [3, 0, False]
    copy = stories.copy(first)
    add_articles(workspace, [copy])
    correct_text(workspace, second.id, body=third.body)
    assert dedup_is_due(workspace)
    report = dedup(workspace)
    assert (report.hashed, report.duplicates) == (2, 2)
    drop_articles(workspace, [copy.id], "withdrawn")
    assert dedup(workspace).duplicates == 1
    assert dedup(workspace, 0.95).duplicates == 1  # The bodies are equal.
    assert (dedup(workspace).threshold, dedup(workspace).hashed) == (0.95, 0)


def test_an_interrupted_run_goes_on(workspace, stories, monkeypatch):
    originals = stories.articles(600, "fake", body="")
    add_articles(workspace, [*originals, *map(stories.copy, originals)])
    save = stored.save_fingerprints

    def save_and_stop(*arguments):
        save(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(stored, "save_fingerprints", save_and_stop)
        dedup(workspace)
    report = dedup(workspace)
    assert (report.hashed, report.duplicates) == (200, 600)


def test_opposite_labels_are_referred_until_adjudicated(workspace, stories):
    fake = stories.article("fake")
    same = stories.copy(fake)
    opposite = stories.copy(fake, REPOSTS["an added source line"], label="authentic")
    add_articles(workspace, [fake, same, opposite, stories.copy(fake, label=None, source="new")])
    assert dedup(workspace).opposite_labels == 3
    assert opposite.id in open_referrals(workspace, OPPOSITE_COPIES)[fake.id]
    record_decisions(workspace, [Decision(article_id=opposite.id, basis="adjudicated", value="fake")])
    assert dedup(workspace).opposite_labels == 0
    assert not open_referrals(workspace, OPPOSITE_COPIES)


CLOSED = "আগামীকাল থেকে দেশের সব শিক্ষাপ্রতিষ্ঠান বন্ধ থাকবে"
POLLUTED = "مدارس تهران فردا به دلیل آلودگی هوا تعطیل"
ADMITTED = "The ministry said on Monday that the number of new patients in the hospitals of the capital was"


@pytest.mark.parametrize(
    ("lang", "one", "other", "held"),
    [
        ("bn", CLOSED, f"{CLOSED} না", 0),
        ("fa", f"{POLLUTED} است", f"{POLLUTED} نیست", 0),
        ("en", f"{ADMITTED} 12", f"{ADMITTED} 900", 0),
        ("en", f"{ADMITTED} 12", f"{ADMITTED} 12 (2021)", 2),
        ("en", f"{ADMITTED} 12 https://a.example/34", f"So: {ADMITTED} 12 https://a.example/56", 2),
    ],
)
def test_claims_that_contradict_each_other_may_have_opposite_labels(
    workspace, stories, lang, one, other, held
):
    claims = {"fake": one, "authentic": other}
    rows = [stories.article(label, headline=text, body="", lang=lang) for label, text in claims.items()]
    add_articles(workspace, rows)
    report = dedup(workspace)
    assert (report.groups, report.opposite_labels) == (1, held)


def test_short_headlines_and_claims_match_their_rewordings(workspace, stories):
    headline = "শেষ ওভারে জিতল খুলনা"
    rows = [stories.article("fake", headline=text) for text in (headline, f"{headline} (ভিডিও)")]
    claims = "মেট্রোরেল নির্মাণে শিশুদের রক্ত লাগবে", "মেট্রোরেলের জন্য শিশুদের রক্ত লাগবে বলে দাবি"
    rows += [stories.article("fake", headline=text, body="") for text in claims]
    add_articles(workspace, rows)
    report = dedup(workspace)
    assert (report.groups, report.by_kind["reworded"]) == (2, 2)


def test_groups_join_copies_and_lineage(workspace, stories):
    first = stories.article("fake")
    copy = stories.copy(first)
    child = stories.article("fake", lineage=Lineage(parent_id=copy.id, method="translate"))
    add_articles(workspace, [first, copy, child, stories.article("fake")])
    dedup(workspace)
    ids = [first.id, copy.id, child.id]
    assert read_groups(workspace) == dict.fromkeys(ids, min(ids))


def test_meaning_joins_paraphrases_and_translations(workspace, stories):
    texts = [
        "The government will close all schools next week because of the heat.",
        "Because of the hot weather, the government is shutting every school next week.",
        "دولت هفته آینده همه مدارس را به دلیل گرما تعطیل می\u200cکند.",
        "The cricket team won its match by seven wickets.",
    ]
    rows = [stories.article("fake", headline=text, body="", lang=None) for text in texts]
    add_articles(workspace, rows)
    assert dedup(workspace).duplicates == 0
    assert dedup(workspace, model=SMALL_MODEL).by_kind["semantic"] == 2
    assert set(read_groups(workspace)) == {row.id for row in rows[:3]}
    assert read_matches(workspace)["similarity"].between(0.85, 1).all()
    assert dedup(workspace).duplicates == 2
    assert dedup(workspace, semantic=False).duplicates == 0


def test_a_model_that_does_not_know_the_language_is_refused(workspace, stories):
    add_articles(workspace, stories.articles(40, "fake", body=""))
    with pytest.raises(UsageError, match="cannot tell them apart"):
        dedup(workspace, model=SMALL_MODEL)
    assert dedup(workspace).model is None


def test_bad_requests_change_nothing(workspace):
    with pytest.raises(UsageError, match="curate import"):
        dedup(workspace)
    with pytest.raises(UsageError, match="--threshold cannot be 70"):
        dedup(workspace, 70)
    assert not workspace.exists


def test_the_command(curate, workspace, stories):
    fake = stories.article("fake", headline="=1+1 \x1b[31m")
    add_articles(workspace, [fake, stories.copy(fake, label="authentic")])
    printed = curate("dedup", "-o", "copies.jsonl").stdout
    assert fake.id in printed
    assert "annotate adjudicate" in printed
    assert "\x1b" not in printed
    listed = curate.json("dedup", "--list")
    assert (listed["hashed"], listed["matches"][0]["kind"]) == (0, "exact")
    assert pd.read_json(workspace.root / "copies.jsonl", lines=True)["similarity"].tolist() == [1]


def test_matches_stored_by_format_1_are_due(tmp_path):
    shutil.unpack_archive(Path(__file__).parents[2] / "store/formats/1.zip", tmp_path)
    with Workspace(next(tmp_path.rglob("curate.sqlite")).parent) as workspace:
        assert dedup_settings(workspace) and dedup_is_due(workspace)
        report = dedup(workspace)
        assert report.hashed == report.rows and not dedup_is_due(workspace)
