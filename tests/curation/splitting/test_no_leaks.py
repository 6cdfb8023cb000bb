"""No group is ever split: under any mix of options, and on real articles by brute force."""

import random
from collections import Counter

import pandas as pd
import pytest

from curate.curation.dedup.run import dedup, list_duplicates
from curate.curation.splitting.grouping import default_rules
from curate.curation.transfer.importing import import_files
from curate.curation.transfer.options import ImportOptions
from curate.schemas.articles import Lineage
from curate.schemas.errors import UsageError
from curate.store.articles import add_articles
from curate.store.reading import read_articles
from curate.text.model_text import model_texts
from curate.text.normalise import normalise
from tests.curation.dedup.brute_force import contained_pairs, plain_words, similar_pairs
from tests.curation.dedup.stories import REPOSTS, Stories
from tests.curation.splitting.built import build, counts, grow, ids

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
MIXES_A_CORPUS = 20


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
                assert {id_ for id_ in before[part] & usable.keys() if not usable[id_].lineage} <= ids(rows)[
                    part
                ]
        for part in ("train", "val") if options["fresh"] else ():
            file, size = manifest.files[part], options[f"{part}_size"]
            assert not (options["balanced"] and len(set(file.labels.values())) > 1), options
            assert not size or size < 1 or file.rows == size, options
        before, named_before = ids(rows), manifest.settings.named_tests
    assert built >= MIXES_A_CORPUS / 3


def imported(workspace, path, name, **options):
    import_files(workspace, [path], ImportOptions(name=name, **options))


def crossing(rows, split=plain_words):
    parts = rows["part"].tolist()
    return [pair for pair in similar_pairs(rows["text"], 0.7, split) if parts[pair[0]] != parts[pair[1]]]


def test_real_articles_with_planted_reposts(workspace, real_data, tmp_path):
    news = pd.read_csv(real_data / "data/inqilab/articles.csv.gz", nrows=3000)
    news.to_csv(tmp_path / "news.csv", index=False)
    imported(workspace, real_data / "data/banfakenews/LabeledFake-1K.csv", "banfake", fake="0")
    imported(workspace, tmp_path / "news.csv", "news", all="authentic")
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


def test_the_copies_in_banfakenews_and_its_human_baseline(workspace, real_data):
    imported(workspace, real_data / "data/banfakenews/LabeledFake-1K.csv", "banfake", fake="0")
    report = dedup(workspace)
    assert report.duplicates >= 111
    bodies = read_articles(workspace).groupby(
        read_articles(workspace)["body"].map(plain_words).map(" ".join)
    )["id"]
    copied = {id_ for _, members in bodies if len(members) > 1 for id_ in members}
    assert len(copied) >= 2 * 30 - 5
    assert copied <= set(list_duplicates(workspace)[["id", "match_id"]].stack())
    imported(workspace, real_data / "data/human-baseline/articles.csv", "baseline", fake="0")
    dedup(workspace)
    opposite = list_duplicates(workspace).query("label != match_label")[["id", "match_id"]].stack()
    numbers = read_articles(workspace, ["extra"], ids=opposite)["extra"].str.extract(r'"articleID": "(\d+)"')[
        0
    ]
    assert {"32", "52", "522", "398"} <= set(numbers)


def test_headlines_with_both_labels_in_multiban(workspace, real_data):
    for name in ("Test", "Validation"):
        imported(workspace, real_data / f"data/multiban/{name}.csv", name, fake="1")
    rows = build(workspace)[1]
    stored = read_articles(workspace)
    both = stored[stored.groupby("headline")["label"].transform("nunique") > 1]
    assert both["headline"].nunique() == 8
    assert not both["id"].isin(rows["id"]).any()
    in_both_files = stored[stored.groupby("body")["source"].transform("nunique") > 1]
    assert in_both_files["body"].nunique() == 3
    assert in_both_files["id"].isin(list_duplicates(workspace)[["id", "match_id"]].stack()).all()


def test_copies_across_the_published_splits_of_constraint(workspace, real_data):
    for part in ("train", "val", "test"):
        imported(workspace, real_data / f"data/constraint/{part}.csv", part, split=part)
    stored = read_articles(workspace)
    keys = stored["body"].map(plain_words).map(" ".join)
    assert (stored.groupby(keys)["source"].nunique() > 1).sum() >= 190
    manifest, rows = build(workspace)
    assert Counter(rows["part"])["test"] == 2140
    assert rows["part"].equals(rows["source"])
    assert manifest.text.field == "full"
    assert rows.groupby(rows["id"].map(keys.set_axis(stored["id"])))["part"].nunique().max() == 1
    assert not crossing(rows)


def test_no_post_of_constraint_lies_in_a_post_of_another_split(workspace, real_data):
    imported(workspace, real_data / "data/constraint/train.csv", "posts")
    rows = build(workspace)[1]
    pairs, parts = contained_pairs(rows["text"], 0.8), rows["part"].tolist()
    assert len(pairs) > 100
    assert not [(inner, outer) for inner, outer in pairs if parts[inner] != parts[outer]]
    assert rows["group"].value_counts().max() < 0.03 * len(rows)


def test_satire_sites_lose_their_stamps_and_other_names_stay(workspace, real_data):
    imported(workspace, real_data / "data/banfakenews/LabeledFake-1K.csv", "banfake", fake="0")
    stored = read_articles(workspace)
    dedup(workspace)
    texts = pd.Series(model_texts(stored, default_rules(workspace)))
    assert not texts.str.contains("মতিবেদক|মতিকণ্ঠ|Bengal Beats").any()
    mentions = (stored["headline"] + stored["body"]).map(normalise).str.contains("প্রথম আলো")
    assert mentions.sum() > 10 and texts[mentions].str.contains("প্রথম আলো").all()
