"""The demo's two invented sites, and its invented answers."""

from datetime import date, timedelta
from pathlib import Path
from typing import Any

import pandas as pd

from curate.demo.mirror import Post, jachai_site, newspaper_site
from curate.schemas.labels import AUTHENTIC, FAKE
from curate.store.workspace import read_toml

FIRST_DAY = date(2024, 1, 1)
ANNOTATORS = ("pretend-a", "pretend-b", "pretend-c")
_INVENTED = "এই লেখাটি একটি নমুনা। এর সব তথ্য কাল্পনিক, কোনো বাস্তব ঘটনা বা ব্যক্তির সঙ্গে এর সম্পর্ক নেই।"
_CHECKED = "সামাজিক যোগাযোগমাধ্যমে কথাটি ছড়িয়েছে। আমরা এর উৎস খুঁজে দেখেছি।"


def pages() -> dict[str, dict[str, str]]:
    """Each demo source's pages, by path."""
    corpus = _corpus()
    claims = [
        _post(day, claim, [_CHECKED, f"রায়: {claim['rating']}" if claim["rating"] else ""])
        for day, claim in enumerate(corpus["claims"])
    ]
    news = [_post(day, article, [article["detail"]]) for day, article in enumerate(corpus["news"])]
    newspaper = newspaper_site(news, "https://newspaper.example")
    return {"demo-fact-checker": jachai_site(claims), "demo-newspaper": newspaper}


def recorded_answers() -> pd.DataFrame:
    rows = [
        (entry["headline"], annotator, FAKE if letter == "F" else AUTHENTIC)
        for entries in _corpus().values()
        for entry in entries
        for annotator, letter in zip(ANNOTATORS, entry["answers"], strict=False)
    ]
    return pd.DataFrame(rows, columns=["item", "worker", "label"])


def _corpus() -> dict[str, Any]:
    return read_toml(Path(__file__).with_name("corpus.toml"))


def _post(day: int, entry: dict[str, str], lines: list[str]) -> Post:
    body = "\n".join([*lines, _INVENTED])
    return Post(entry["headline"], body, FIRST_DAY + timedelta(days=day), entry["topic"])
