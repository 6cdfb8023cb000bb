"""How the default model was chosen: macro F1 on validation rows, from the same and from unseen sources.

`--test` instead runs the default once on the published splits of the Constraint data set.
"""

import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import real_data
from benchmarks.ngrams import CURATE, run
from benchmarks.validation_sets import data_sets
from curate.baselines.corpus import take
from curate.baselines.registry import build_model
from curate.modelling.metrics import macro_f1

CANDIDATES = {
    "default": ("default", {}),
    "even margins": ("default", {"rare_margin": 0}),
    "no contrast": ("default", {"contrast": False}),
    "no shapes": ("default", {"shapes": None}),
    "log tf": ("default", {"tf": "log"}),
    "lower case": ("default", {"lowercase": True}),
    "svm-char": ("svm-char", {}),
    "svm-word": ("svm-word", {}),
    "logreg-word": ("logreg-word", {}),
    "nb-word": ("nb-word", {}),
}


def validation_scores():
    scores = {}
    for kind, name, data in data_sets():
        scores[kind, name] = {}
        # The default would read the shares of the classes from the rows that are scored.
        without_val = replace(data, val=take(data.val, np.arange(0)))
        for candidate, (model_name, changes) in CANDIDATES.items():
            model = build_model(model_name, changes)
            model.fit(without_val)
            scores[kind, name][candidate] = macro_f1(
                data.val.labels, model.probabilities(data.val.texts).argmax(axis=1)
            )
    table = pd.DataFrame(scores).T
    means = table.groupby(level=0).mean()
    print(table.droplevel(0).round(3).to_string())
    print(pd.concat([means, means.mean().to_frame("mean of the two").T]).round(4).to_string())


def constraint_test():
    with tempfile.TemporaryDirectory() as scratch:
        for part in ("train", "val", "test"):
            file = real_data() / f"data/constraint/{part}.csv"
            run(Path(scratch), [*CURATE, "import", file, "--as", part, "--split", part, "--json"])
        run(Path(scratch), [*CURATE, "build-splits", "--json"])
        for result in run(Path(scratch), [*CURATE, "evaluate", "--json"])["results"]:
            low, high = result["intervals"]["weighted_f1"]
            scores = f"weighted F1 {result['weighted_f1']:.4f} ({low:.4f}-{high:.4f})"
            print(f"{result['model']}: {scores} on {result['n']:,} rows")


if __name__ == "__main__":
    constraint_test() if "--test" in sys.argv else validation_scores()
