"""How long each kind of page of `curate browse` takes, over HTTP.

`python -m benchmarks.browse [ARTICLES]`. With `--workspace DIR`, what the folder already holds is used again.
"""

import argparse
import re
import tempfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from statistics import median

import httpx
import pandas as pd

import curate
from benchmarks import timed
from benchmarks.workload import COLUMNS, articles
from curate.store.audits import saved_audits
from curate.store.runs import read_results
from curate.store.versions import latest_versions

REQUESTS = 15


def prepare(workspace: curate.Workspace, size: int) -> None:
    if not workspace.exists:
        curate.import_rows(workspace, pd.DataFrame(articles(size), columns=COLUMNS), name="articles")
    if not latest_versions(workspace):
        curate.build_splits(workspace)
    if not read_results(workspace, "default"):
        curate.evaluate(workspace)


def measure(workspace: curate.Workspace, client: httpx.Client) -> None:
    ids = re.findall('href="/row/([^"]+)"', client.get("/?page=500").text)
    headlines = curate.read_articles(workspace, ["headline"], ids=ids)["headline"].tolist()
    bodies = curate.read_articles(workspace, ["body"], ids=ids)["body"]
    commonest = Counter(" ".join(bodies).split()).most_common()
    name, audit = next(iter(saved_audits(workspace).items()))
    check = max(audit.checks, key=lambda each: each.flagged).name
    model, *_, floor = (scores.run for scores in read_results(workspace, "default"))

    def relabel(number: int) -> httpx.Response:
        return client.post(f"/row/{ids[number]}", data={"label": ("fake", "authentic")[number % 2]})

    pages: dict[str, Callable[[int], httpx.Response]] = {
        "all rows": lambda number: client.get(f"/?page={1 + 40 * number}"),
        "two filters": lambda number: client.get(f"/?label=fake&outlet=outlet{number % 12}.example"),
        "a date filter": lambda number: client.get(f"/?since=2021-03-{number + 1:02}"),
        "an imported column": lambda number: client.get(f"/?where=date=2021-03-{number + 1:02}"),
        "search, one word": lambda number: client.get("/", params={"q": headlines[number].split()[0]}),
        "search, a commonest word": lambda number: client.get("/", params={"q": commonest[number][0]}),
        "search, a headline": lambda number: client.get("/", params={"q": headlines[number]}),
        "search with a filter": lambda number: client.get(
            "/", params={"q": headlines[-number], "label": "fake"}
        ),
        "search, 1,000 matches": lambda number: client.get(
            "/", params={"q": headlines[number].split()[1], "more": 1}
        ),
        "a row": lambda number: client.get(f"/row/{ids[number]}"),
        "the audit": lambda _: client.get("/audit"),
        "a check's rows": lambda number: client.get(f"/audit/{name}/{check}?page={number + 1}"),
        "the runs": lambda _: client.get("/runs"),
        "the latest model's errors": lambda _: client.get(f"/runs/{model}"),
        "another run's errors": lambda number: client.get(f"/runs/{floor}?page={number + 1}"),
        "relabel, and show the row": relabel,
        "undo, then list all rows": lambda number: (curate.restore(workspace, ids[number]), client.get("/"))[
            1
        ],
        "search after a correction": lambda number: (
            curate.edit(workspace, ids[-1], topic=f"topic {number}"),
            client.get("/", params={"q": headlines[number].split()[-1]}),
        )[1],
    }
    print(f"{'page':<28}{'first':>8}{'median':>8}{'slowest':>8}")
    for title, fetch in pages.items():
        seconds = [timed(lambda: fetch(number).raise_for_status())[0] for number in range(REQUESTS)]  # noqa: B023
        print(f"{title:<28}{seconds[0]:8.3f}{median(seconds):8.3f}{max(seconds):8.3f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("articles", nargs="?", type=int, default=200_000)
    parser.add_argument("--workspace", type=Path)
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, curate.Workspace(asked.workspace or scratch) as workspace:
        prepare(workspace, asked.articles)
        seconds, served = timed(lambda: curate.browse_rows(workspace))
        print(f"Started in {seconds:.1f} s")
        with httpx.Client(
            base_url=served.url.partition("?")[0], follow_redirects=True, trust_env=False
        ) as client:
            client.get(served.url)
            measure(workspace, client)
        served.stop()


if __name__ == "__main__":
    main()
