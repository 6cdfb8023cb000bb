"""`curate search` beside bm25s for quality, and beside pandas for speed.

`python -m benchmarks.search posts headlines speed`. Settings are chosen on `posts --part train` alone.
"""

import argparse
import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from statistics import fmean

import bm25s
import pandas as pd
import Stemmer

import curate
from benchmarks import real_data
from benchmarks.workload import measured, write_articles
from curate.schemas.articles import Article
from curate.store.articles import add_articles
from curate.text.tokens import match_key

DEPTH = 5
BENGALI_HEADLINES = 500
_PANDAS = """
import sys, pandas as pd
rows = pd.read_parquet(sys.argv[1]) if sys.argv[1].endswith("parquet") else pd.read_csv(sys.argv[1])
has = lambda column: rows[column].str.contains(sys.argv[2], regex=False, na=False)
print(rows[has("headline") | has("body")].head(10))
"""


def mean_average_precision(rankings: Sequence[Sequence[int]], answers: Sequence[set[int]]) -> float:
    def of_one(ranking: Sequence[int], right: set[int]) -> float:
        ranks = [rank for rank, row in enumerate(ranking, 1) if row in right]
        return sum(found / rank for found, rank in enumerate(ranks, 1)) / min(len(right), DEPTH)

    return fmean(map(of_one, rankings, answers))


def by_curate(folder: Path, rows: pd.DataFrame, queries: list[str], **options: object) -> list[list[int]]:
    with curate.Workspace(folder) as workspace:
        add_articles(workspace, (Article(id=str(id_), source="rows", **row) for id_, row in rows.iterrows()))
        found = curate.search(workspace, queries=queries, n=DEPTH, **options).to_frame()
    ids = found["id"].astype(int).groupby(found["query"]).agg(list)
    return [ids.get(number, []) for number in range(1, len(queries) + 1)]


def by_bm25s(texts: list[str], queries: list[str], **tokenising: object) -> list[list[int]]:
    engine = bm25s.BM25()
    engine.index(bm25s.tokenize(texts, show_progress=False, **tokenising), show_progress=False)
    asked = bm25s.tokenize(queries, show_progress=False, **tokenising)
    return engine.retrieve(asked, k=DEPTH, show_progress=False).documents.tolist()


def compare(task: str, peer: list, ours: Callable, answers: pd.Series, *, semantic: bool) -> None:
    rankings = {"bm25s": peer, "curate": ours()}
    if semantic:
        rankings["curate --semantic"] = ours(semantic=True)
    for name, ranking in rankings.items():
        print(f"{task}, {name}: MAP@5 {mean_average_precision(ranking, answers):.3f}", flush=True)


def posts(folder: Path, part: str, *, semantic: bool) -> None:
    data = real_data() / "data/checked-claims"
    claims = pd.read_csv(data / "claims.tsv.gz", sep="\t", index_col=0).set_axis(["body", "headline"], axis=1)
    texts = pd.read_csv(data / f"{part}-posts.tsv", sep="\t", index_col=0).iloc[:, 0]
    answers = pd.read_csv(data / f"{part}-matches.tsv", sep="\t", header=None).groupby(0)[2].agg(set)
    queries, joined = texts[answers.index].tolist(), (claims["headline"] + " " + claims["body"]).tolist()
    claims["lang"] = "en"
    peer = by_bm25s(joined, queries, stemmer=Stemmer.Stemmer("english"))
    ours = partial(by_curate, folder / "claims", claims, queries)
    compare(f"{len(queries)} {part} posts", peer, ours, answers, semantic=semantic)


def headlines(folder: Path, languages: list[str], *, semantic: bool) -> None:
    """bm25s gets curate's normalised words, since its own tokeniser cuts Bengali words apart."""
    pairs = pd.read_csv(real_data() / "data/persian/HeadlineToClaim.csv")
    pairs = pairs[pairs["stance"].isin(["Agree", "Disagree", "Discuss"])].dropna(subset=["claim", "headline"])
    news = pd.read_csv(real_data() / "data/inqilab/articles.csv.gz").dropna(subset=["title", "body"])
    tasks = {"fa": (pairs["claim"], pairs["headline"]), "bn": (news["title"], news["body"])}
    for lang in languages:
        queries, texts = tasks[lang]
        numbers, distinct = pd.factorize(texts)
        answers = pd.Series(numbers).groupby(queries.to_numpy()).agg(set)
        answers = answers.sample(BENGALI_HEADLINES, random_state=0) if lang == "bn" else answers
        asked = answers.index.tolist()
        words = ([match_key(text) for text in each] for each in (distinct, asked))
        peer = by_bm25s(*words, token_pattern=r"\S+", stopwords=None)
        rows = pd.DataFrame({"body": distinct, "lang": lang})
        task = f"{lang}, {len(asked)} queries in {len(distinct):,} rows"
        compare(task, peer, partial(by_curate, folder / lang, rows, asked), answers, semantic=semantic)


def speed(folder: Path, size: int) -> None:
    folder = folder / f"articles-{size}"
    if not (folder / "all.parquet").exists():
        folder.mkdir(exist_ok=True)
        write_articles(folder / "articles.csv", size)
        for command in (
            "import articles.csv --as articles",
            "search first",
            "export all.csv",
            "export all.parquet",
        ):
            seconds, peak, _ = measured("-m", "curate", *command.split(), folder=folder)
            print(f"{command}: {seconds:.1f} s, {peak:.2f} GB", flush=True)
    word, post = "টিকা", pd.read_csv(folder / "articles.csv", nrows=1)["body"][0][:280]
    ways = {
        "pandas, CSV": ("-c", _PANDAS, "all.csv", word),
        "pandas, Parquet": ("-c", _PANDAS, "all.parquet", word),
        "curate, a word": ("-m", "curate", "search", word),
        "curate, a post": ("-m", "curate", "search", post),
    }
    for name, arguments in ways.items():
        seconds = min(measured(*arguments, folder=folder)[0] for _ in range(2))
        print(f"{size:,} articles, {name}: {seconds:.2f} s", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", nargs="+", choices=["posts", "headlines", "speed"])
    parser.add_argument("--part", choices=["train", "dev"], default="train")
    parser.add_argument("--semantic", action="store_true")
    parser.add_argument("--lang", nargs="+", choices=["fa", "bn"], default=["fa", "bn"])
    parser.add_argument("--size", type=int, default=200_000)
    parser.add_argument("--keep", type=Path, help="a folder that keeps the workspaces for the next run")
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = asked.keep or Path(scratch)
        if "posts" in asked.what:
            posts(folder, asked.part, semantic=asked.semantic)
        if "headlines" in asked.what:
            headlines(folder, asked.lang, semantic=asked.semantic)
        if "speed" in asked.what:
            speed(folder, asked.size)


if __name__ == "__main__":
    main()
