"""Building again under a name continues its last version."""

from datetime import date

import pytest

import curate
from curate.curation.splitting.differences import diff_versions
from curate.curation.splitting.reuse import unused_rows
from curate.schemas import left_out
from curate.schemas.articles import Decision
from curate.schemas.errors import UsageError
from curate.store.articles import add_articles, drop_articles
from curate.store.changes import changes_since
from curate.store.corrections import correct_text
from curate.store.decisions import record_decisions
from curate.store.splits import read_split
from curate.store.versions import latest_versions, read_manifest, splits_names
from tests.curation.dedup.stories import REPOSTS
from tests.curation.splitting.built import counts, grow, ids


@pytest.fixture
def corpus(workspace, stories):
    rows = [
        stories.article(label, outlet=f"{label}{number % 5}.example")
        for label, size in (("fake", 40), ("authentic", 100))
        for number in range(size)
    ]
    add_articles(workspace, rows)
    return {row.id: row for row in rows}


def first(rows, part, label="fake"):
    return rows.query("part == @part and label == @label")["id"].iloc[0]


def relabel(workspace, id_, label):
    record_decisions(workspace, [Decision(article_id=id_, basis="adjudicated", value=label)])


def keeps_its_rows(old, new):
    return all(members <= ids(new)[part] for part, members in ids(old).items())


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"balanced": True},
        {"match": ["length"]},
        {"balanced": True, "test_size": 10, "val_size": 6},
        {"balanced": True, "by": "source"},
        {"balanced": True, "by": "time"},
        {"balanced": True, "test_from": ["fake=10"]},
        {"target": "outlet"},
    ],
    ids=str,
)
def test_old_rows_stay_and_an_unchanged_build_adds_no_version(workspace, stories, corpus, options):
    manifest, old = grow(workspace, **options)
    files = {path: path.read_bytes() for path in workspace.root.glob("splits/*/*")}
    assert grow(workspace, **options)[0] == manifest
    assert {path: path.read_bytes() for path in workspace.root.glob("splits/*/*")} == files
    for label in ("fake", "authentic"):
        add_articles(workspace, stories.articles(20, label, outlet=f"new-{label}.example"))
    manifest, new = grow(workspace, **options)
    assert (manifest.version_name, manifest.continues) == ("default.v2", "default.v1")
    assert keeps_its_rows(old, new)
    assert len(new) > len(old)
    if manifest.settings.balanced:
        assert all(fake == authentic for fake, authentic in counts(new).values())
    assert not changes_since(workspace, manifest)
    assert grow(workspace, **options)[0] == manifest


def test_new_rows_fill_each_part_to_its_share(workspace, stories, corpus):
    grow(workspace, balanced=True)
    add_articles(workspace, stories.articles(20, "fake"))
    assert counts(grow(workspace, balanced=True)[1]) == {"train": (42, 42), "val": (9, 9), "test": (9, 9)}


def test_a_corrected_label_keeps_its_part_and_spare_rows_restore_the_balance(workspace, corpus):
    old = grow(workspace, balanced=True)[1]
    relabel(workspace, first(old, "test", "authentic"), "fake")
    relabel(workspace, first(old, "val"), "authentic")
    manifest, new = grow(workspace, balanced=True)
    assert keeps_its_rows(old, new)
    assert counts(new) == {"train": (28, 28), "val": (5, 7), "test": (7, 7)}
    assert any(note.startswith("val has unequal classes") for note in manifest.notes)


def test_classes_are_cut_to_equal_when_much_of_one_is_gone(workspace, corpus):
    old = grow(workspace, balanced=True)[1]
    drop_articles(workspace, old.query("label == 'fake'")["id"][::2], "mistake")
    new = grow(workspace, balanced=True)[1]
    assert all(fake == authentic for fake, authentic in counts(new).values())
    assert keeps_its_rows(new, old)


def test_matching_that_is_asked_for_later_replaces_rows_and_moves_none(workspace, stories):
    add_articles(workspace, [*stories.articles(20, "fake"), *stories.articles(60, "authentic", "alike")])
    add_articles(workspace, [stories.article("authentic", "long", body=stories.body(30)) for _ in range(30)])
    assert "long" in set(grow(workspace, balanced=True)[1]["source"])
    assert "long" not in set(grow(workspace, match=["length"])[1]["source"])
    assert not diff_versions(workspace, "default.v1", "default.v2").moved


def test_a_row_that_left_comes_back_to_its_part(workspace, stories, corpus):
    old = grow(workspace, balanced=True)[1]
    away = [first(old, part, label) for part in ("train", "val", "test") for label in ("fake", "authentic")]
    drop_articles(workspace, away, "mistake")
    add_articles(workspace, stories.articles(9, "fake"))
    between = grow(workspace, balanced=True)[1]
    drop_articles(workspace, away, None)
    new = grow(workspace, balanced=True)[1]
    assert keeps_its_rows(old, new)
    assert keeps_its_rows(between, new)


def test_a_part_that_lost_a_class_is_filled_from_training(workspace, corpus):
    old = grow(workspace)[1]
    drop_articles(workspace, old.query("part == 'test' and label == 'fake'")["id"], "mistake")
    manifest, new = grow(workspace)
    assert counts(new)["test"] == (5, 15)
    assert "5 rows of default.v1 had to go to another split" in manifest.notes[0]


def test_stories_that_become_one_keep_only_their_held_out_rows(workspace, stories, corpus):
    old = grow(workspace)[1]
    tested, trained, validated = (corpus[first(old, part)] for part in ("test", "train", "val"))
    correct_text(workspace, trained.id, body=f"{tested.body} {stories.words(3)}")
    repost = stories.copy(validated, REPOSTS["an added source line"])
    add_articles(workspace, [repost])
    manifest, new = grow(workspace)
    assert manifest.left_out == {left_out.NEAR_TEST: 1}
    assert keeps_its_rows(old[old["id"] != trained.id], new)
    assert repost.id in ids(new)["val"]


@pytest.mark.parametrize(
    "options",
    [{"by": "source"}, {"by": "time"}, {"test_from": ["fake=10"]}, {"test_size": 0.3}, {"test_size": 8}],
    ids=str,
)
def test_other_settings_never_train_on_a_test_row_until_a_fresh_draw(workspace, corpus, options):
    tested = ids(grow(workspace)[1])["test"]
    for settings in (options, {}):
        parts = ids(grow(workspace, **settings)[1])
        assert not tested & (parts["train"] | parts["val"])
        assert not tested & set(unused_rows(workspace, "default", "authentic")["id"])
        tested |= parts["test"]
    manifest, rows = grow(workspace, fresh=True, seed=3)
    assert (manifest.continues, manifest.left_out) == (None, {})
    assert tested & ids(rows)["train"]


def test_keep_test_keeps_the_texts_and_the_other_rows(workspace, stories, corpus):
    old = grow(workspace, balanced=True)[1]
    add_articles(workspace, stories.articles(150, "fake", "claims", body=""))
    corrected = first(old, "test")
    correct_text(workspace, corrected, headline=stories.words(7))
    new = grow(workspace, balanced=True, keep_test=True)[1]
    assert keeps_its_rows(old, new)
    assert ids(new)["test"] == ids(old)["test"]
    assert diff_versions(workspace, "default.v1", "default").reworded == [corrected]
    with pytest.raises(UsageError, match="--field headline would change them"):
        grow(workspace, keep_test=True, field="headline")
    assert "cannot be compared" in " ".join(grow(workspace, balanced=True)[0].notes)


def test_kept_test_texts_outlast_a_change_of_the_language_file(workspace, corpus):
    old = grow(workspace)[1]
    (workspace.root / "languages").mkdir()
    (workspace.root / "languages/bn.toml").write_text('[language]\nfull_stop = "."', "utf-8")
    curate.build_splits(workspace, keep_test=True)
    assert (
        set(diff_versions(workspace, "default.v1", "default").reworded) == set(old["id"]) - ids(old)["test"]
    )


@pytest.mark.parametrize("keep_test", [False, True])
def test_new_rows_follow_their_publisher_or_their_day(workspace, stories, corpus, keep_test):
    for by in ("source", "time"):
        grow(workspace, name=by, by=by)
    for row in list(corpus.values()):
        add_articles(workspace, [stories.article(row.given_label, outlet=row.outlet)])
    rows = grow(workspace, name="source", by="source", keep_test=keep_test)[1]
    assert rows.groupby("outlet")["part"].nunique().max() == 1
    manifest, rows = grow(workspace, name="time", by="time", keep_test=keep_test)
    assert manifest.first_days == read_manifest(workspace, "time.v1").first_days
    days = rows.groupby("part")["published"]
    assert days.max()["train"] < days.min()["val"] <= days.max()["val"] < days.min()["test"]


@pytest.mark.parametrize("options", [{"by": "source"}, {"by": "time"}, {"test_from": ["paper"]}])
@pytest.mark.parametrize("keep_test", [False, True])
def test_a_bare_build_chooses_test_rows_as_the_last_one_did(workspace, stories, corpus, options, keep_test):
    def add_to_the_paper():
        for label in ("fake", "authentic"):
            add_articles(workspace, stories.articles(4, label, "paper", outlet="paper.example"))

    add_to_the_paper()
    before, old = grow(workspace, **options)
    add_to_the_paper()
    manifest = curate.build_splits(workspace, keep_test=keep_test)
    assert manifest.settings.by == before.settings.by
    assert manifest.settings.test_from == before.settings.test_from
    found = diff_versions(workspace, "default.v1", "default")
    assert not found.moved + found.removed
    if "test_from" in options:
        assert "paper" not in set(read_split(workspace, "default", "train")["source"])
    elif keep_test:
        assert set(read_split(workspace, "default", "test")["id"]) == ids(old)["test"]
    settings = curate.build_splits(workspace, by="random").settings
    assert (settings.by, settings.test_from) == ("random", [])


def test_keep_test_takes_over_the_options_that_are_not_given(workspace, stories, corpus, capsys):
    grow(workspace, balanced=True, since="2020-02-01", seed=3)
    settings = curate.build_splits(workspace, keep_test=True, seed=4).settings
    assert (settings.balanced, settings.since, settings.seed) == (True, "2020-02-01", 4)
    assert "As in default.v1: --since 2020-02-01 --balanced\n" in capsys.readouterr().err
    assert "built without --balanced" in " ".join(curate.build_splits(workspace).notes)


@pytest.mark.parametrize("ending", ["", " Shared from another site."])
def test_a_text_keeps_its_part_when_it_comes_back_as_another_row(workspace, stories, corpus, ending):
    old = grow(workspace)[1].set_index("id")["part"]
    drop_articles(workspace, corpus, "withdrawn")
    again = {
        id_: stories.article(row.given_label, "again", headline=row.headline, body=row.body + ending)
        for id_, row in corpus.items()
    }
    add_articles(workspace, again.values())
    new = grow(workspace)[1].set_index("id")["part"]
    assert {id_: new[row.id] for id_, row in again.items()} == old.to_dict()


def test_derived_splits_cannot_take_the_name_of_drawn_ones(workspace, corpus):
    grow(workspace)
    grow(workspace, name="other", seed=1)
    with pytest.raises(UsageError, match="another --name"):
        curate.summarize(workspace, splits="other", name="default")


@pytest.mark.parametrize("by", ["source", "time"])
def test_a_story_on_both_sides_makes_no_version_out_of_no_change(workspace, stories, corpus, by):
    for row in list(corpus.values())[::3]:
        add_articles(workspace, [stories.copy(row, lambda body: f"{body} More.", outlet="other.example")])
    assert [grow(workspace, by=by)[0].version for _ in range(2)] == [1, 1]


def test_a_cutoff_day_begins_the_test_rows(workspace, corpus):
    manifest, rows = grow(workspace, by="time", cutoff="1 October 2020")
    assert ids(rows)["test"] == {id_ for id_, row in corpus.items() if row.published >= date(2020, 10, 1)}
    assert manifest.first_days["test"] == manifest.settings.cutoff == "2020-10-01"
    with pytest.raises(UsageError, match="--cutoff 2030-01-01 does not fall"):
        grow(workspace, by="time", cutoff=date(2030, 1, 1))


def test_published_test_rows_stand_beside_the_drawn_ones(workspace, stories, corpus):
    old = grow(workspace)[1]
    for label in ("fake", "authentic"):
        add_articles(workspace, stories.articles(4, label, "paper", pinned_split="test"))
    new = grow(workspace)[1]
    assert keeps_its_rows(old, new)
    assert counts(new)["test-paper"] == (4, 4)


def test_a_name_of_ones_own_is_not_a_version(workspace, stories, corpus):
    grow(workspace, name="corpus.v2")
    for _ in range(3):
        add_articles(workspace, stories.articles(2, "fake"))
        grow(workspace, name="corpus")
    assert splits_names(workspace) == ["corpus", "corpus.v1", "corpus.v2", "corpus.v3"]
    assert [each.version_name for each in latest_versions(workspace)] == ["corpus.v4", "corpus.v2.v1"]
    assert not read_manifest(workspace, "corpus.v2").names_a_version
    assert read_manifest(workspace, "corpus.v4").digest == read_manifest(workspace, "corpus").digest
    for taken in ("corpus.v1", "corpus.v4"):
        with pytest.raises(UsageError, match="is a version of the splits 'corpus'"):
            grow(workspace, name=taken)


def test_the_filter_chooses_the_rows(workspace, corpus):
    manifest, rows = grow(workspace, where=["outlet!=fake0.example"], since="2020-02-01")
    chosen = [r for r in corpus.values() if r.outlet != "fake0.example" and r.published >= date(2020, 2, 1)]
    assert set(rows["id"]) == {row.id for row in chosen}
    assert manifest.left_out == {left_out.FILTERED: len(corpus) - len(chosen)}
    assert not changes_since(workspace, manifest)


def test_diff_lists_each_kind_of_change(workspace, stories, corpus, tmp_path):
    old = grow(workspace)[1]
    dropped, relabelled, reworded = old.query("part == 'train' and label == 'fake'")["id"][:3]
    drop_articles(workspace, [dropped], "mistake")
    relabel(workspace, relabelled, "authentic")
    correct_text(workspace, reworded, headline="Another headline")
    add_articles(workspace, [added := stories.article("fake")])
    assert "Wrote default.v2" in repr(curate.build_splits(workspace))
    assert "default.v2 stands" in repr(curate.build_splits(workspace))
    found = curate.diff(workspace, "default.v1", "default", output=tmp_path / "changes.csv")
    assert found.ids == {
        "added": [added.id],
        "removed": [dropped],
        "relabelled": [relabelled],
        "reworded": [reworded],
        "moved": [],
    }
    assert found.to_frame().set_index("change").loc["reworded", "after"].startswith("Another headline")
    assert "Wrote 4 changes" in repr(found)
    new = grow(workspace, fresh=True, seed=1)[1]
    parts = old.merge(new, on="id")
    moved = parts["id"][parts["part_x"] != parts["part_y"]]
    assert curate.diff(workspace, "default.v1", "default.v3").to_dict()["moved"] == sorted(moved)
