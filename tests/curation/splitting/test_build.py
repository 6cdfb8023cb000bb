import subprocess
import sys
from datetime import date

import pandas as pd
import pytest

from curate.curation.dedup.run import dedup
from curate.curation.splitting.build import build_splits
from curate.curation.splitting.reuse import unused_rows
from curate.schemas import left_out, stages
from curate.schemas.articles import Decision, Lineage
from curate.schemas.errors import UsageError
from curate.schemas.reasons import OPPOSITE_COPIES
from curate.store.articles import add_articles
from curate.store.decisions import open_referrals, record_decisions
from curate.store.versions import read_manifest, splits_names
from curate.store.workspace import Workspace
from tests.curation.dedup.stories import REPOSTS
from tests.curation.splitting.built import build, counts, ids


@pytest.fixture
def corpus(workspace, stories):
    rows = [*stories.articles(40, "fake"), *stories.articles(100, "authentic")]
    add_articles(workspace, rows)
    return rows


def test_stratified_by_default_and_equal_when_balanced(workspace, corpus):
    assert counts(build(workspace)[1]) == {"train": (28, 70), "val": (6, 15), "test": (6, 15)}
    manifest, rows = build(workspace, balanced=True)
    assert counts(rows) == {"train": (28, 28), "val": (6, 6), "test": (6, 6)}
    assert manifest.left_out == {left_out.SURPLUS_CLASS: 60}
    listed = pd.read_csv(workspace.root / "splits/default/left-out.csv", dtype="str")
    assert sorted([*listed["id"], *rows["id"]]) == sorted(row.id for row in corpus)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"test_size": 21, "val_size": 7}, {"train": (32, 80), "val": (2, 5), "test": (6, 15)}),
        ({"train_size": 0.8}, {"train": (32, 80), "val": (4, 10), "test": (4, 10)}),
        ({"val_size": 0, "test_size": 0.25}, {"train": (30, 75), "test": (10, 25)}),
        (
            {"train_size": 0.5, "val_size": 0.1, "test_size": 0.1},
            {"train": (20, 50), "val": (4, 10), "test": (4, 10)},
        ),
        (
            {"balanced": True, "train_size": 20, "val_size": 8, "test_size": 30},
            {"train": (10, 10), "val": (4, 4), "test": (15, 15)},
        ),
    ],
)
def test_sizes(workspace, corpus, options, expected):
    assert counts(build(workspace, **options)[1]) == expected


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"balanced": True, "test_size": 90}, "test needs 90 rows in equal classes.* 100 authentic, 40 fake"),
        ({"balanced": True, "test_size": 11}, "Ask for 12"),
        ({"train_size": 500}, "train needs 500 rows"),
        ({"test_size": 0.6, "val_size": 0.5}, "add up to 1.1"),
        ({"test_size": 1.5}, "cannot be 1.5"),
        ({"by": "source"}, "3 publishers of each class.* 1 authentic, 1 fake"),
        ({"train_from": ["fake"]}, "0 authentic, 40 fake.*a newspaper.*--all authentic"),
        ({"test_from": ["fake"]}, "0 fake besides the test rows.*a fact-checker"),
        ({"test_from": ["fake=50"]}, "asks for 50 rows, and it has 40 fake"),
        ({"test_from": ["nowhere"]}, "Choose from: authentic, fake"),
        ({"match": ["colour"]}, "length, topic, date, style"),
        ({"match": ["topic"]}, "needs a topic in each class"),
        ({"target": "mood"}, "No row has a column named 'mood'"),
        ({"keep_test": True}, "no splits named 'default'"),
        ({"name": "../up"}, "cannot be used"),
    ],
)
def test_a_request_that_cannot_be_met_says_why(workspace, corpus, options, message):
    with pytest.raises(UsageError, match=message):
        build(workspace, **options)
    assert not splits_names(workspace)


def test_the_smallest_set(workspace, stories):
    add_articles(workspace, [*stories.articles(2, "fake"), *stories.articles(3, "authentic")])
    with pytest.raises(UsageError, match=r"at least 3 different stories.* 2 fake"):
        build(workspace)
    add_articles(workspace, stories.articles(1, "fake"))
    assert set(counts(build(workspace, balanced=True)[1]).values()) == {(1, 1)}


def filled_in(stories, words):
    """Ten texts of each class that differ only in their last word, a number."""
    patterns = {label: stories.words(words) for label in ("fake", "authentic")}
    return [
        stories.article(label, headline=f"{pattern} {number}", body="")
        for label, pattern in patterns.items()
        for number in range(10)
    ]


def test_a_pattern_under_the_threshold_is_not_one_story(workspace, stories):
    add_articles(workspace, filled_in(stories, 6))
    assert build(workspace)[1]["group"].nunique() == 20


def test_near_copies_are_named_as_the_cause_and_the_threshold_parts_them(workspace, stories):
    add_articles(workspace, filled_in(stories, 9))
    with pytest.raises(UsageError, match=r"1 authentic, 1 fake.*10 fake\) are near-copies.*--threshold"):
        build(workspace)
    dedup(workspace, 0.9)
    assert build(workspace)[1]["group"].nunique() == 20


def test_published_training_rows_bring_their_test_rows(workspace, stories, corpus):
    for label in ("fake", "authentic"):
        add_articles(workspace, stories.articles(5, label, "train", pinned_split="train"))
    with pytest.raises(UsageError, match="Import rows with --split test"):
        build(workspace, train_from=["train"])
    for label in ("fake", "authentic"):
        add_articles(workspace, stories.articles(2, label, "test", pinned_split="test"))
    assert counts(build(workspace, train_from=["train"])[1]) == {"train": (5, 5), "test": (2, 2)}
    assert "test" not in set(build(workspace, train_from=["fake", "authentic"])[1]["source"])


def test_same_rows_whatever_the_order_of_import(workspace, tmp_path, stories, corpus):
    copies = [stories.copy(row, change) for row in corpus[::9] for change in REPOSTS.values()]
    add_articles(workspace, copies)
    options = {"balanced": True, "match": ["length,date,style"]}
    first = build(workspace, **options)[0]
    with Workspace(tmp_path / "other") as other:
        add_articles(other, copies[::-1])
        build(other)
        add_articles(other, corpus[::-1])
        assert build(other, **options)[0].files == first.files
        assert build(other, seed=1, **options)[0].digest != first.digest


def test_balancing_spreads_over_sources_and_outlets(workspace, stories):
    add_articles(workspace, [*stories.articles(40, "fake"), *stories.articles(200, "authentic", "large")])
    add_articles(workspace, stories.articles(100, "authentic", "mixed", outlet="a.example"))
    add_articles(workspace, stories.articles(20, "authentic", "mixed", outlet="b.example"))
    train = build(workspace, balanced=True)[1].query("part == 'train' and label == 'authentic'")
    taken = train["outlet"].fillna("large").value_counts().to_dict()
    assert taken == {"large": 14, "a.example": 7, "b.example": 7}


def test_one_story_with_many_copies_stays_in_training(workspace, stories, corpus):
    add_articles(workspace, [stories.copy(corpus[0], lambda body, n=n: f"{body} {n}") for n in range(300)])
    rows = build(workspace)[1]
    assert counts(rows) == {"train": (328, 70), "val": (6, 15), "test": (6, 15)}
    assert rows["text"].str.len().min() > 500


def test_opposite_copies_wait_for_the_lead(workspace, stories, corpus):
    opposite = stories.copy(corpus[0], label="authentic")
    add_articles(workspace, [opposite])
    manifest, rows = build(workspace)
    assert manifest.left_out == {OPPOSITE_COPIES: 2}
    assert set(open_referrals(workspace, OPPOSITE_COPIES)) == {corpus[0].id, opposite.id}
    record_decisions(workspace, [Decision(article_id=opposite.id, basis="adjudicated", value="fake")])
    manifest, rows = build(workspace)
    assert manifest.left_out == {left_out.REPEATED_TEXT: 1}
    assert rows["text"].is_unique


def test_rows_that_are_not_ready_are_counted(workspace, stories, corpus):
    presumed = stories.articles(4, "authentic", given_basis="presumed")
    copy = stories.article("fake", kind="copy", lineage=Lineage(parent_id=corpus[0].id, method="replace"))
    waiting = stories.article("fake", hold="a debunking headline"), stories.article("fake", dropped="no text")
    add_articles(workspace, [*presumed, copy, *waiting, stories.article(None, "new")])
    record_decisions(workspace, [Decision(article_id=presumed[0].id, basis="annotators", value="fake")])
    manifest, rows = build(workspace, human_labels=True)
    assert set(rows["id"]) == {row.id for row in corpus}
    assert manifest.left_out == {
        left_out.PRESUMED: 3,
        stages.DROPPED: 1,
        stages.HELD: 1,
        left_out.NO_CLASS: 1,
        stages.DISPUTED: 1,
    }


def test_published_splits_stay_as_published(workspace, stories):
    published = {
        part: [
            *stories.articles(size, "fake", "paper", pinned_split=part),
            *stories.articles(size + 3, "authentic", "paper", pinned_split=part),
        ]
        for part, size in (("train", 20), ("val", 4), ("test", 5))
    }
    tested = published["test"][0]
    published["test"] += [
        stories.copy(tested, source="paper", pinned_split="test", label=label)
        for label in ("fake", "authentic")
    ]
    leaks = [
        stories.copy(published["test"][1], source="paper", pinned_split="train"),
        stories.copy(published["test"][2], source="paper", pinned_split="val"),
        stories.copy(published["val"][0], source="paper", pinned_split="train"),
    ]
    add_articles(workspace, [*leaks, *(row for rows in published.values() for row in rows)])
    expected = {part: {row.id for row in rows} for part, rows in published.items()}
    for options in ({}, {"test_from": ["paper"]}):
        manifest, rows = build(workspace, **options)
        assert ids(rows) == expected
        assert manifest.left_out == {left_out.NEAR_TEST: 2, left_out.NEAR_VALIDATION: 1}
    manifest, rows = build(workspace, balanced=True)
    assert counts(rows) == {"train": (20, 20), "val": (4, 4), "test": (6, 9)}
    assert "unequal classes" in manifest.notes[0]


def test_named_tests_are_filled_and_do_not_depend_on_the_pool(workspace, stories, corpus):
    custom = stories.articles(8, "fake", "custom")
    add_articles(workspace, [*custom, stories.copy(custom[0]), *stories.articles(30, "fake", "translated")])
    add_articles(workspace, stories.articles(30, "authentic", "english", lang="en"))
    tests = {"test_from": ["custom", "fake=10"], "balanced": True}
    wide = build(workspace, **tests)[1]
    narrow = build(workspace, train_from=["fake", "authentic"], **tests)[1]
    for part, size in (("test-custom", 8), ("test-fake", 10)):
        assert ids(wide)[part] == ids(narrow)[part]
        assert counts(wide)[part] == (size, size)
    assert set(wide.query("part.str.startswith('test')")["lang"]) == {"bn"}
    assert "translated" in set(wide["source"]) - set(narrow["source"])
    assert wide["id"].is_unique
    assert set(ids(build(workspace, test_from=["custom"])[1])) == {"train", "val", "test"}
    assert set(ids(build(workspace, test_from=["custom"], test_size=0.1)[1])) >= {"test", "test-custom"}


def test_filling_a_test_set_spares_large_groups(workspace, stories, corpus):
    story = stories.article("authentic", "channel")
    reposts = [stories.copy(story, lambda body, n=n: f"{body} {n}", source="channel") for n in range(9)]
    add_articles(workspace, [*reposts, *stories.articles(8, "fake", "custom")])
    assert build(workspace, test_from=["custom"])[0].left_out == {}


def test_rebuilding_keeps_versions_and_can_keep_the_test_rows(workspace, stories, corpus):
    tested = ids(build(workspace, balanced=True)[1])["test"]
    build(workspace, balanced=True)
    assert splits_names(workspace) == ["default"]
    repost = stories.copy(next(row for row in corpus if row.id in tested), REPOSTS["an added source line"])
    add_articles(workspace, [repost, *stories.articles(30, "fake")])
    rows = build(workspace, balanced=True, keep_test=True, seed=5)[1]
    assert splits_names(workspace) == ["default", "default.v1"]
    assert read_manifest(workspace, "default.v1").name == "default.v1"
    assert ids(rows)["test"] == tested
    assert repost.id not in set(rows["id"])
    assert ids(build(workspace, name="other", tests_of="default.v1")[1])["test"] == tested


@pytest.mark.parametrize("column", ["source", "outlet"])
def test_by_source(workspace, stories, column):
    for label in ("fake", "authentic"):
        for number, size in enumerate((40, 12, 10, 8)):
            add_articles(workspace, stories.articles(size, label, **{column: f"{label}{number}.example"}))
    manifest, rows = build(workspace, by="source", balanced=True)
    assert manifest.tests_without_publisher == (manifest.files["test"].rows if column == "source" else 0)
    assert rows.groupby(column)["part"].nunique().max() == 1
    assert counts(rows)["train"][0] >= 40
    assert len(counts(rows)) == 3


def test_by_source_keeps_a_publisher_whole_under_all_its_addresses(workspace, stories):
    for label in ("fake", "authentic"):
        for number in range(3):
            for outlet in (f"{label}{number}.com", f"www.{label}{number}.co"):
                add_articles(workspace, stories.articles(5, label, outlet, outlet=outlet))
    manifest, rows = build(workspace, by="source")
    publisher = rows["outlet"].str.removeprefix("www.").str.partition(".")[0]
    assert rows.groupby(publisher)["part"].nunique().max() == 1
    assert manifest.tests_without_publisher == 0


def test_by_time(workspace, stories, corpus):
    add_articles(workspace, [stories.article("fake", published=None)])
    manifest, rows = build(workspace, by="time", balanced=True)
    days = rows.groupby("part")["published"]
    assert days.max()["train"] < days.min()["val"] <= days.max()["val"] < days.min()["test"]
    assert manifest.left_out[left_out.NO_DATE] == 1
    add_articles(workspace, stories.articles(50, "fake", published=date(2024, 1, 1)))
    with pytest.raises(UsageError, match=r"0 authentic, 50 fake.*100 authentic from 2020"):
        build(workspace, by="time")


def test_any_column_can_be_the_target(workspace, stories):
    for written, count in (("Health", 15), (" health", 5), ("Politics", 20), ("Rare", 1), ("", 2)):
        add_articles(
            workspace, stories.articles(count, None, "posts", topic=written, extra={"Main Theme": written})
        )
    for target in ("topic", "main_theme"):
        manifest, _ = build(workspace, target=target)
        assert manifest.files["train"].labels == {"Health": 14, "Politics": 14, "Rare": 1}
        assert manifest.left_out == {left_out.NO_CLASS: 2}


def test_matching_picks_rows_that_resemble_the_fakes(workspace, stories):
    alike = {"topic": "Health", "published": date(2018, 5, 1)}

    def article(label, source=None, sentences=3, mark="!", **fields):
        return stories.article(
            label, source, body=stories.body(sentences).replace("।", mark), **{**alike, **fields}
        )

    unlike = {
        "length": {"sentences": 12},
        "topic": {"topic": "sport"},
        "date": {"published": date(2022, 1, 1)},
        "style": {"mark": ";"},
    }
    add_articles(workspace, [article("fake") for _ in range(20)])
    for source, fields in {**unlike, "alike": {}}.items():
        add_articles(workspace, [article("authentic", source, **fields) for _ in range(40)])
    for name in unlike:
        assert name not in set(build(workspace, match=[name])[1]["source"])
    rows = build(workspace, match=["length,topic,date"])[1]
    assert set(rows["source"]) <= {"fake", "alike", "style"}
    assert counts(rows) == {"train": (14, 14), "val": (3, 3), "test": (3, 3)}


def test_unused_rows_bring_no_leak(workspace, stories, corpus):
    rows = build(workspace, balanced=True)[1]
    tested = next(row for row in corpus[40:] if row.id in ids(rows)["test"])
    add_articles(workspace, [stories.copy(tested, REPOSTS["an added source line"])])
    spare = unused_rows(workspace, "default", "authentic")
    assert set(spare["id"]) == {row.id for row in corpus} - set(rows["id"])
    assert len(unused_rows(workspace, "default", "authentic", 7)) == 7
    assert unused_rows(workspace, "default", "fake").empty


def test_a_killed_build_leaves_no_splits_and_no_litter(workspace, tmp_path, corpus):
    setup = "import os, curate.store.splits as splits, curate.cli as cli"
    killed = f"{setup}; splits.file_sha256 = lambda _: os._exit(9); cli.main()"
    assert subprocess.run([sys.executable, "-c", killed, "build-splits"], cwd=workspace.root).returncode == 9
    assert not splits_names(workspace)
    with Workspace(tmp_path / "clean") as clean:
        add_articles(clean, corpus)
        assert build_splits(workspace) == build_splits(clean)
    assert [path.name for path in (workspace.root / "splits").iterdir() if path.is_dir()] == ["default"]


def test_the_command(curate, corpus):
    printed = curate("build-splits", "--balanced").stdout
    assert "not needed for equal classes" in printed
    assert max(len(line.rstrip()) for line in printed.splitlines()) <= 80
    result = curate.json("build-splits", "--name", "নতুন", "--test-from", "fake=10", "--match", "length")
    assert result["files"]["test"]["labels"] == {"authentic": 10, "fake": 10}
    assert isinstance(result["findings"], list)
    assert "--match cannot use" in curate("build-splits", "--match", "x", expect=2).stderr
