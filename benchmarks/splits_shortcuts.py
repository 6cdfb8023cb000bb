"""What the choice of text and `--match` do to the content-blind balanced accuracy. Chance is 0.5."""

import json
import tempfile

import numpy as np
import pandas as pd

from benchmarks import real_data
from curate.modelling import content_blind
from curate.modelling.folds import fold_numbers
from curate.modelling.logistic import out_of_fold
from curate.schemas.articles import Article
from curate.store.articles import add_articles
from curate.store.reading import read_articles
from curate.store.workspace import Workspace
from curate.text.model_text import model_texts
from tests.curation.splitting.built import build, imported


def report(name: str, texts: list[str], rows: pd.DataFrame) -> None:
    features, codes = content_blind.features(texts), pd.factorize(rows["label"])[0]
    folds = (fold_numbers(codes, rows["group"].to_numpy(), 5, seed) for seed in range(5))
    score = np.mean([out_of_fold(features, codes, each).argmax(axis=1) == codes for each in folds])
    print(f"  {name:<44} {score:.2f}  ({len(rows):,} rows)")


def report_built(workspace: Workspace, name: str, **options: object) -> pd.DataFrame:
    rows = build(workspace, balanced=True, **options)[1]
    report(name, rows["text"].tolist(), rows)
    return rows


def jachai_claims() -> list[Article]:
    """Every post counts as fake here, so that all 99 claims are compared."""
    lines = (real_data() / "pages/jachai/scraped-text.jsonl").read_text("utf-8").strip().split("\n")
    fields = {"kind": "claim", "lang": "bn", "given_label": "fake", "given_basis": "verdict"}
    return [
        Article(id=str(number), source="jachai", headline=json.loads(line)["headline"], **fields)
        for number, line in enumerate(lines)
    ]


def main() -> None:
    data = real_data() / "data"
    with tempfile.TemporaryDirectory() as folder, Workspace(folder) as workspace:
        imported(workspace, data / "inqilab/articles.csv.gz", name="news", all="authentic")
        add_articles(workspace, jachai_claims())
        print("jachai's claims against Daily Inqilab")
        rows = report_built(workspace, "the default: headlines, no question framing")
        stored = read_articles(workspace, ids=rows["id"]).set_index("id").loc[rows["id"]]
        report("the same rows, headlines as written", model_texts(stored.assign(body="")), rows)
        report("the same rows, whole texts", model_texts(stored), rows)
        report_built(workspace, "--match length", match=["length"])
        print("BanFakeNews' fakes against Daily Inqilab")
        imported(workspace, data / "banfakenews/LabeledFake-1K.csv", name="fakes", fake="0")
        report_built(workspace, "the default", train_from=["fakes", "news"])
        report_built(workspace, "--match style", train_from=["fakes", "news"], match=["style"])


if __name__ == "__main__":
    main()
