"""Crawl, annotate, split and evaluate: real input, the installed command and the real server."""

import pandas as pd
import pytest

from curate.demo.markup import Post, jachai_site, newspaper_site
from curate.text.normalise import normalise
from curate.text.tokens import words
from tests.annotation.annotator import answer_all
from tests.crawlers.sites import ITTEFAQ, real_jachai_posts, serve


@pytest.fixture(scope="module")
def inqilab(real_data):
    return pd.read_csv(real_data / "data/inqilab/articles.csv.gz").dropna().sample(3000, random_state=0)


@pytest.fixture
def with_studio(curate):
    curate("studio", "up", "--port", "0")
    yield
    curate("studio", "down")


def parts_of(curate):
    return {
        part: pd.read_parquet(curate.folder / f"splits/default/{part}.parquet")
        for part in ("train", "val", "test")
    }


def assert_balanced_and_apart(parts):
    for rows in parts.values():
        assert (rows["label"] == "fake").sum() == (rows["label"] == "authentic").sum() > 0
    for column in ("group", "text"):
        distinct = pd.concat(rows[column].drop_duplicates() for rows in parts.values())
        assert distinct.is_unique


def test_from_a_fact_checker_to_scores(curate, with_studio, real_data, inqilab):
    posts = real_jachai_posts(real_data)
    with serve(jachai_site(posts)) as url:
        curate("crawl", "jachai", "--base-url", url, "--delay", "0")
        stored = curate.json("status")["articles"]
        curate("crawl", "jachai", "--base-url", url, "--delay", "0")
    assert curate.json("status")["articles"] == stored
    curate("export", "claims.jsonl")
    claims = pd.read_json(curate.folder / "claims.jsonl", lines=True)
    numbers = claims["url"].str.extract(r"post-(\d+)")[0].astype(int)
    assert set(numbers) == {post.number for post in posts}
    assert "fake" not in set(claims["label"][numbers.isin([663, 1066])])
    assert normalise("সম্পর্কিত অন্যান্য পোস্ট") not in normalise(claims.to_json(force_ascii=False))

    news = inqilab.head(100)
    with serve(newspaper_site(list(map(Post, news["title"], news["body"])), ITTEFAQ)) as url:
        curate("crawl", "ittefaq", "--base-url", url, "--delay", "0")
    news_words = {word for title in news["title"] for word in words(normalise(title))}
    started = curate.json("annotate", "start", "--annotators", "a", "b", "c", "--n", "60")
    for access in started["annotators"]:
        answered = answer_all(
            access, lambda data: "authentic" if news_words >= set(words(data["headline"])) else "fake"
        )
        assert answered == 60
    assert "annotate sync" in curate.json("status")["next_step"]
    assert curate.json("annotate", "sync")["new"] == 180
    assert curate.json("agreement", started["round"])["fleiss_kappa"]["value"] == pytest.approx(1)
    curate("annotate", "close")
    assert curate.json("status")["bases"]["annotators"] >= 30

    curate("build-splits", "--balanced")
    assert_balanced_and_apart(parts_of(curate))
    results = curate.json("evaluate")["results"]
    assert [result["model"] for result in results] == ["default", "majority", "content-blind"]
    assert results[0]["n"] == len(parts_of(curate)["test"])


def test_from_published_files_to_scores(curate, real_data, inqilab, tmp_path):
    inqilab.to_csv(tmp_path / "news.csv", index=False)
    fakes = real_data / "data/banfakenews/LabeledFake-1K.csv"
    assert "--fake" in curate("import", fakes, "--as", "banfakenews", expect=2).stderr
    curate("import", fakes, "--as", "banfakenews", "--fake", "0")
    assert "Crawl a newspaper" in curate("build-splits", "--balanced", expect=2).stderr
    curate("import", tmp_path / "news.csv", "--as", "inqilab", "--all", "authentic")
    curate("build-splits", "--balanced")
    parts = parts_of(curate)
    assert_balanced_and_apart(parts)
    assert sum((rows["label"] == "fake").sum() for rows in parts.values()) >= 1000
    default = curate.json("evaluate")["results"][0]
    assert default["macro_f1"] >= 0.94
    assert default["roc_auc"] >= 0.97
