"""A language that no library knows goes from import to evaluation with one file and no code."""

import random

import pandas as pd
import pytest

import curate

FILE = """
[language]
name = "Tolvish"
script = "Latn"
full_stop = "።"

[identification]
common_words = ["zu", "kwe", "ptah"]

[spelling.letters]
"ſ" = "s"

[dates]
months.gregorian = ["Ek", "Dov", "Trill", "Kwar", "Pem", "Suk", "Sab", "Ut", "Nuv", "Duk", "Ulm", "Zom"]

[columns]
headline = ["tovil"]
body = ["marrek"]
label = ["sennu"]
published = ["dagu"]

[labels]
fake = ["grolsh"]
authentic = ["vennik"]

[debunking]
patterns = ["grolshik "]
"""


def invented_rows(count=120):
    chance = random.Random(0)
    syllables = [
        first + second for first in ("br", "zv", "kl", "tx", "mq", "pf", "gw") for second in "aeiouy"
    ]
    vocabulary = ["".join(chance.sample(syllables, 3)) for _ in range(600)]
    for number in range(count):
        is_fake = number % 2
        typical = vocabulary[:30] if is_fake else vocabulary[30:60]
        words = [*chance.sample(vocabulary[60:], 12), *chance.sample(typical, 4), "zu", "kwe", "ptah", "moſk"]
        yield {
            "tovil": ("Grolshik " if number % 4 == 1 else "") + " ".join(chance.sample(vocabulary[60:], 5)),
            "marrek": " ".join(chance.sample(words, len(words))) + "።",
            "sennu": "Grolsh" if is_fake else "Vennik",
            "dagu": f"{1 + number % 28} Trill 2021",
        }


def test_an_invented_language_goes_from_import_to_evaluation(tmp_path):
    root, rows = tmp_path / "study", pd.DataFrame(invented_rows())
    with pytest.raises(curate.UsageError):
        curate.import_rows(root, rows, name="posts")
    (root / "languages").mkdir(parents=True)
    (root / "languages" / "qtv.toml").write_text(FILE, "utf-8")

    with curate.Workspace(root) as workspace:
        curate.import_rows(workspace, rows, name="posts")
        stored = curate.read_articles(workspace)
        assert set(stored["lang"]) == {"qtv"}
        assert stored["label"].value_counts().to_dict() == {"authentic": 60, "fake": 60}
        assert stored["published"].iloc[0] == "2021-03-01"

        checks = {check["name"]: check for check in curate.audit(workspace).to_dict()["checks"]}
        assert (checks["debunking"]["severity"], checks["debunking"]["score"]) == ("fail", 0.5)
        assert checks["language"]["severity"] == "ok"

        curate.build_splits(workspace, balanced=True)
        train = curate.read_split(workspace, "default", "train")
        assert train["text"].str.count("።").eq(2).all()
        assert train["text"].str.contains("mosk").all()

        scores = curate.evaluate(workspace).to_frame()
        assert scores["macro_f1"].iloc[0] > 0.9
        new = list(invented_rows(122))[-1]
        predicted = curate.predict(workspace, [f"{new['tovil']}። {new['marrek']}"])
        assert predicted["predicted"].tolist() == ["fake"]
