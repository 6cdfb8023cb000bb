"""Weighted F1 of a fine-tuned encoder on Constraint's published splits. It takes half an hour on one core.

The epoch is chosen on the validation split. The test split is read only with --test.
"""

import argparse
import re
import time
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import f1_score

from benchmarks import real_data
from curate.baselines.model import Examples, TrainingData
from curate.baselines.neural.fine_tuning import FineTuned
from curate.baselines.neural.specs import FineTuningSettings
from curate.text.tokens import match_key

SETTINGS = FineTuningSettings(
    checkpoint="FacebookAI/roberta-base", max_tokens=128, batch_size=32, learning_rate=4e-5, warmup=0.06
)
TARGET = 0.98


def split(name):
    rows = pd.read_csv(real_data() / f"data/constraint/{name}.csv")
    return Examples(rows["tweet"].tolist(), (rows["label"] == "fake").to_numpy(np.intp), np.arange(len(rows)))


def without_links(text):
    return match_key(re.sub(r"https?://\S+", "", text))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="for the model; a killed run resumes from it")
    parser.add_argument("--test", action="store_true", help="score the test split too")
    arguments = parser.parse_args()
    model, saved, train = FineTuned(SETTINGS), arguments.folder / "model", split("train")
    if saved.exists():
        model.load(saved)
    else:
        started = time.process_time()
        model.fit(TrainingData(("authentic", "fake"), train, split("val"), checkpoints=arguments.folder))
        model.save(saved)
        print(model.history, f"in {time.process_time() - started:.0f} s of CPU time")
    seen = set(map(without_links, train.texts))
    for name in ("val", "test") if arguments.test else ("val",):
        rows = split(name)
        predicted = model.probabilities(rows.texts).argmax(1)
        new = np.array([without_links(text) not in seen for text in rows.texts])
        print(
            f"{name}: weighted F1 {f1_score(rows.labels, predicted, average='weighted'):.4f} "
            f"(target {TARGET}); {f1_score(rows.labels[new], predicted[new], average='weighted'):.4f} "
            f"on the {new.sum():,} of {len(new):,} rows with no copy in the training split"
        )


if __name__ == "__main__":
    main()
