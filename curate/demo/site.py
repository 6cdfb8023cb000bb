"""The demo's two invented sites, and its invented answers."""

from datetime import date, timedelta
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd

from curate.demo.markup import Post, jachai_site, newspaper_site
from curate.schemas.labels import AUTHENTIC, FAKE
from curate.store.workspace import read_toml

FIRST_DAY = date(2024, 1, 1)
ANNOTATORS = ("pretend-a", "pretend-b", "pretend-c")


def pages() -> dict[str, dict[str, str]]:
    """Each demo source's pages, by path."""
    corpus = _corpus()
    claims = [
        _post(day, claim, [corpus["checked"], claim["rating"] and corpus["verdict"] + claim["rating"]])
        for day, claim in enumerate(corpus["claims"])
    ]
    news = [_post(day, article, [article["detail"]]) for day, article in enumerate(corpus["news"])]
    newspaper = newspaper_site(news, "https://newspaper.example")
    return {"demo-fact-checker": jachai_site(claims), "demo-newspaper": newspaper}


def recorded_answers() -> pd.DataFrame:
    rows = [
        (entry["headline"], annotator, FAKE if letter == "F" else AUTHENTIC)
        for entry in _corpus()["claims"] + _corpus()["news"]
        for annotator, letter in zip(ANNOTATORS, entry["answers"], strict=False)
    ]
    return pd.DataFrame(rows, columns=["item", "worker", "label"])


@cache
def _corpus() -> dict[str, Any]:
    return read_toml(Path(__file__).with_name("corpus.toml"))


def _post(day: int, entry: dict[str, str], lines: list[str]) -> Post:
    body = "\n".join([*lines, _corpus()["invented"]])
    return Post(entry["headline"], body, FIRST_DAY + timedelta(days=day), entry["topic"])
