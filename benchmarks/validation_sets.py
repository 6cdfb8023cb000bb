"""The real data as pairs of training and validation rows. No published test split is read."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from benchmarks import real_data
from curate.baselines.corpus import as_texts, group_folds, take
from curate.baselines.model import Examples, TrainingData
from curate.curation.dedup.copies import copy_groups
from curate.tables.reader import read_table
from curate.text.model_text import model_texts
from curate.text.normalise import normalise

SAME, UNSEEN = "same sources", "unseen sources"


def read(path, body, headline=None, *, fake=None, label="label"):
    rows = read_table(real_data() / "data" / path)
    rows = rows[rows[body] != ""]
    texts = model_texts(pd.DataFrame({"headline": rows[headline] if headline else "", "body": rows[body]}))
    if fake is None:
        return rows.assign(text=texts, label=rows.get(label, "authentic"))
    return rows.assign(text=texts, label=np.where(rows[label] == fake, "fake", "authentic"))


def balanced(*frames):
    rows = pd.concat(frames, ignore_index=True)
    return rows.groupby("label").sample(rows["label"].value_counts().min(), random_state=0)


def one_in(count, rows):
    """Few fakes, as most teams have."""
    fakes, others = (rows[rows["label"] == label] for label in ("fake", "authentic"))
    return pd.concat([fakes.sample(len(others) // (count - 1), random_state=0), others])


def data(train, val=None):
    """With no validation rows, a third of the groups are held out. Copies of validation rows never train."""
    rows = pd.concat([train, val], ignore_index=True)
    texts = rows["text"].tolist()
    labels, classes = pd.factorize(rows["label"], sort=True)
    everything = Examples(as_texts(texts), labels, copy_groups(texts))
    if val is None:
        training, held_out = next(group_folds(everything, 3, seed=0))
    else:
        held_out = np.arange(len(train), len(rows))
        training = np.flatnonzero(~np.isin(everything.groups, everything.groups[held_out]))
    return TrainingData(tuple(classes), take(everything, training), take(everything, held_out))


def data_sets() -> Iterator[tuple[str, str, TrainingData]]:
    fakes = read("banfakenews/LabeledFake-1K.csv", "content", "headline", fake="0")
    inqilab = read("inqilab/articles.csv.gz", "body", "title").tail(12_000).sample(2000, random_state=0)
    multiban = read("multiban/Validation.csv", "description", "headline", fake="1")
    earki = read("nabil/earki.xlsx", "text", "title", fake="fake")
    news = read("nabil/news.xlsx", "text", "title", fake="fake")
    articles = news[news["source"].isin(["Prothom Alo", "Amar Desh"])]
    rumours = [read(f"topics/{name}.xlsx", "text", fake="1") for name in ("rumours", "non-rumours")]
    human = read("human-baseline/articles.csv", "news", fake="0")
    constraint = [read(f"constraint/{part}.csv", "tweet", fake="fake") for part in ("train", "val")]
    banfake, nabil = balanced(fakes, inqilab), balanced(earki, articles)
    without_earki = balanced(fakes[fakes["domain"] != "earki.com"], inqilab)
    is_large_site = fakes["domain"].isin(["channeldhaka.news", "motikontho.wordpress.com"])

    yield SAME, "constraint", data(*constraint)
    yield SAME, "banfakenews", data(banfake)
    yield SAME, "banfakenews, 1 in 11", data(pd.concat([fakes.sample(200, random_state=0), inqilab]))
    yield SAME, "multiban", data(multiban)
    yield SAME, "nabil", data(balanced(earki, news))
    yield SAME, "rumours", data(balanced(*rumours))
    yield SAME, "topics", data(read("topics/topics.csv", "text", label="topic"))
    yield UNSEEN, "banfakenews > multiban", data(banfake, multiban)
    yield UNSEEN, "banfakenews > nabil", data(without_earki, nabil)
    yield UNSEEN, "banfakenews > human-baseline", data(banfake, human)
    yield (
        UNSEEN,
        "two sites > other sites",
        data(balanced(fakes[is_large_site], inqilab), balanced(fakes[~is_large_site], news)),
    )
    yield UNSEEN, "multiban > banfakenews", data(multiban, banfake)
    yield UNSEEN, "nabil > banfakenews", data(nabil, without_earki)
    yield UNSEEN, "banfakenews, 1 in 11 > nabil", data(one_in(11, without_earki), nabil)
    yield UNSEEN, "nabil, 1 in 4 > banfakenews", data(one_in(4, nabil), without_earki)
    yield UNSEEN, "nabil > multiban", data(nabil, multiban)
    headlines = [
        rows.assign(text=rows[column].map(normalise))
        for rows, column in ((fakes, "headline"), (inqilab, "title"))
    ]
    yield UNSEEN, "headlines > rumours", data(balanced(*headlines), balanced(*rumours))
    yield UNSEEN, "rumours > headlines", data(balanced(*rumours), balanced(*headlines))
