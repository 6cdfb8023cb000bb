"""No group is ever split: under any mix of options, and on real articles by brute force."""

import random

import pandas as pd
import pytest

from curate.schemas.articles import Lineage
from curate.schemas.errors import UsageError
from curate.store.articles import add_articles
from curate.store.reading import read_articles
from tests.curation.dedup.brute_force import contained_pairs, crossing
from tests.curation.dedup.stories import REPOSTS, Stories
from tests.curation.splitting.built import build, counts, grow, ids, imported

OPTIONS = {
    "balanced": [True, False],
    "by": ["random", "random", "source", "time"],
    "field": ["auto", "full", "headline"],
    "target": ["label", "label", "topic"],
    "match": [[], [], [], ["length"], ["topic", "date", "style"]],
    "test_from": [[], [], ["fake0"], ["fake1=6"], ["authentic2=8", "fake0"]],
    "train_from": [[], [], [], ["fake1", "fake2", "fake3", "authentic1", "authentic2", "authentic3"]],
    "test_size": [None, None, 0.3, 8],
    "val_size": [None, None, 0, 0.1, 4],
    "train_size": [None, None, None, 20],
    "keep_test": [False, False, True],
    "human_labels": [False, True],
    "repair": [True, False],
    "seed": range(100),
}
MIXES_A_CORPUS = 15


def tangled_corpus(seed):
    """Rows, and the story of each. Copies cross sources, dates, pins and, now and then, labels."""
    stories, story_of, rows = Stories(seed), {}, []
    choice = stories.random.choice
    pins = [None] * 12 + ["train", "val", "test"] * (seed % 2)

    def fields(label):
        return {
            "source": f"{label}{choice(range(4))}",
            "pinned_split": choice(pins),
            "given_basis": choice(["imported"] * 9 + ["presumed"]),
        }

    for label in ["fake"] * 70 + ["authentic"] * 130:
        family = [stories.article(label, topic=choice("abc"), **fields(label))]
        for _ in range(choice([0, 0, 0, 1, 1, 2, 5])):
            parent, copy_label = choice(family), choice([label] * 30 + ["fake"])
            more = {"topic": parent.topic, **fields(copy_label)}
            if choice(range(5)):
                family.append(stories.copy(parent, choice(list(REPOSTS.values())), label=copy_label, **more))
            else:
                lineage = Lineage(parent_id=parent.id, method="translate")
                family.append(stories.article(label, lineage=lineage, **more))
        story_of.update({row.id: family[0].id for row in family})
        rows += family
    return rows, story_of


@pytest.mark.parametrize("seed", range(4))
def test_no_group_is_ever_split(workspace, seed):
    articles, story_of = tangled_corpus(seed)
    add_articles(workspace, articles)
    chooser, built = random.Random(seed), 0
    before, named_before = ids(build(workspace)[1]), {}
    tested = set().union(*(before[part] for part in before if part.startswith("test")))
    for _ in range(MIXES_A_CORPUS):
        options = {name: chooser.choice(values) for name, values in OPTIONS.items()}
        options["fresh"] = not options["keep_test"] and chooser.random() < 0.6
        if options["keep_test"]:
            options |= {"field": "auto", "repair": True}
        if seed % 2:
            # This corpus has pinned test rows, which a count may not leave out.
            options["test_from"] = [name.partition("=")[0] for name in options["test_from"]]
        try:
            manifest, rows = grow(workspace, **options)
        except UsageError:
            continue
        built += 1
        is_test = rows["part"].str.startswith("test")
        tested = set(rows["id"][is_test]) | (set() if options["fresh"] else tested)
        assert not tested & set(rows["id"][~is_test]), options
        for groups in (rows["id"].map(story_of), rows["group"], rows["text"]):
            assert rows["part"].mask(is_test, "test").groupby(groups).nunique().max() == 1, options
        assert rows["id"].nunique() + sum(manifest.left_out.values()) == len(articles), options
        assert not rows.duplicated(["part", "id"]).any(), options
        usable = {
            row.id: row for row in articles if not (options["human_labels"] and row.given_basis == "presumed")
        }
        for row in usable.values():
            named = row.source in options["test_from"] and row.pinned_split is None
            pinned = row.pinned_split == "test" and not options["train_from"]
            if named and options["keep_test"] and row.source in named_before:
                # A kept test set gains no rows, and the rest of its source stays out of training.
                assert row.id not in set(rows["id"][~is_test]), options
            elif (named or pinned) and row.lineage is None:
                assert row.id in set(rows["id"][is_test]), options
        if options["keep_test"]:
            for part in before.keys() - {"train", "val"}:
                kept = {id_ for id_ in before[part] & usable.keys() if not usable[id_].lineage}
                assert kept <= ids(rows)[part]
        for part in ("train", "val") if options["fresh"] else ():
            file, size = manifest.files[part], options[f"{part}_size"]
            assert not (options["balanced"] and len(set(file.labels.values())) > 1), options
            assert not size or size < 1 or file.rows == size, options
        before, named_before = ids(rows), manifest.settings.named_tests
    assert built >= MIXES_A_CORPUS / 3


def test_real_articles_with_planted_reposts(workspace, real_data, tmp_path):
    news = pd.read_csv(real_data / "data/inqilab/articles.csv.gz", nrows=1600)
    news.to_csv(tmp_path / "news.csv", index=False)
    imported(workspace, real_data / "data/banfakenews/LabeledFake-1K.csv", name="banfake", fake="0")
    imported(workspace, tmp_path / "news.csv", name="news", all="authentic")
    sizes = counts(build(workspace, balanced=True)[1]).values()
    assert all(fake == authentic for fake, authentic in sizes)
    assert sum(fake for fake, _ in sizes) >= 1000
    stories, originals = Stories(), read_articles(workspace).query("body != ''").sample(500, random_state=0)
    # A source line that every repost had would be taken out as boilerplate, and leave exact copies.
    changes = [*REPOSTS.values(), lambda body: f"{body}\nসূত্র: {stories.words(3)}"] * 125
    reposts = {
        row.id: stories.article(row.label, "reposts", headline=row.headline, body=change(row.body))
        for row, change in zip(originals.itertuples(), changes, strict=True)
    }
    add_articles(workspace, reposts.values())
    rows = build(workspace, seed=1)[1]
    stories_in = rows["id"].replace({repost.id: id_ for id_, repost in reposts.items()})
    assert stories_in.duplicated().sum() >= 100
    assert rows.groupby(stories_in)["part"].nunique().max() == 1
    assert not crossing(rows)
    assert not crossing(rows, str.split)


def test_no_post_of_constraint_lies_in_a_post_of_another_split(workspace, real_data):
    imported(workspace, real_data / "data/constraint/train.csv", name="posts")
    rows = build(workspace)[1]
    pairs, parts = contained_pairs(rows["text"], 0.8), rows["part"].tolist()
    assert len(pairs) > 100
    assert not [(inner, outer) for inner, outer in pairs if parts[inner] != parts[outer]]
    assert rows["group"].value_counts().max() < 0.03 * len(rows)
