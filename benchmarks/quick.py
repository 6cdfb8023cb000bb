"""The preset `quick` beside a tuned `Trainer` on all layers: real XLM-R on real data, in float32 on a CPU.

Both are timed from texts and a checkpoint on disk to a trained model. Both score the validation rows after
each epoch, and keep the best. The scores are of other rows, on which nothing was chosen.
"""

import argparse
import copy
import time
from dataclasses import replace

import numpy as np
import pandas as pd
import torch
import transformers

from benchmarks.finetune import DEVICE, trainer_loop
from benchmarks.finetune_learning import predictions
from benchmarks.validation_sets import balanced, data, read
from curate.baselines.corpus import group_folds, take
from curate.baselines.registry import build_model
from curate.modelling.metrics import macro_f1
from curate.text.pretrained.batches import tokenise
from curate.text.pretrained.loading import load_model, load_tokenizer

PRECISION = {"precision": "fp32" if DEVICE.type == "cpu" else "auto"}


def training_and_test(name):
    if name == "constraint":
        train, val, test = (
            read(f"constraint/{part}.csv", "tweet", fake="fake") for part in ("train", "val", "test")
        )
        return data(train, val), data(train, test).val
    if name == "multiban":
        files = ("multiban/Validation.csv", "multiban/Test.csv")
        whole = data(pd.concat(read(file, "description", "headline", fake="1") for file in files))
    else:
        fakes = read("banfakenews/LabeledFake-1K.csv", "content", "headline", fake="0")
        whole = data(balanced(fakes, read("inqilab/articles.csv.gz", "body", "title")))
    train, val = (take(whole.train, rows) for rows in next(group_folds(whole.train, 5, seed=0)))
    return replace(whole, train=train, val=val), whole.val


class BestEpoch(transformers.TrainerCallback):
    def __init__(self, rows, labels):
        self.rows, self.labels, self.score = rows, labels, -1.0

    def on_epoch_end(self, *_, model, **__):
        if (score := macro_f1(self.labels, predictions(model, self.rows))) >= self.score:
            self.score, self.weights = score, copy.deepcopy(model.state_dict())


def with_trainer(training, changes):
    settings = build_model("finetune", changes).settings
    torch.manual_seed(training.seed)
    model = load_model(settings.checkpoint, transformers.AutoModelForSequenceClassification, new_head=True)
    tokenizer = load_tokenizer(settings.checkpoint)

    def tokens(texts):
        return tokenise(tokenizer, texts, settings.max_tokens)

    best = BestEpoch(tokens(training.val.texts), training.val.labels)
    rows, labels = tokens(training.train.texts), training.train.labels
    trainer_loop(model.to(DEVICE), rows, labels, settings, training.seed, [best])
    model.load_state_dict(best.weights)
    return lambda texts: predictions(model, tokens(texts))


def with_quick(training, changes):
    model = build_model("quick", changes)
    model.fit(training)
    return lambda texts: model.probabilities(texts).argmax(1)


def first_rows(examples, count):
    return take(examples, np.random.default_rng(0).permutation(len(examples))[:count])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="+", choices=["constraint", "banfakenews", "multiban"])
    parser.add_argument("--peer-rate", type=float, default=2e-5, help="the Trainer's learning rate")
    parser.add_argument("--rows", type=int, help="to train on, for a CPU")
    parser.add_argument("--seeds", type=int, default=1)
    arguments = parser.parse_args()
    for name in arguments.sets:
        training, test = training_and_test(name)
        if rows := arguments.rows:
            val, test = first_rows(training.val, rows // 3), first_rows(test, 2 * rows)
            training = replace(training, train=first_rows(training.train, rows), val=val)
        ways = {with_quick: {"epochs": 4}, with_trainer: {"epochs": 4, "learning_rate": arguments.peer_rate}}
        for seed in range(arguments.seeds):
            for way, changes in ways.items():
                started, used = time.perf_counter(), time.process_time()
                predict = way(replace(training, seed=seed), changes | PRECISION)
                times = (
                    f"{time.perf_counter() - started:.0f} s, {time.process_time() - used:.0f} s of CPU time"
                )
                score = macro_f1(test.labels, predict(test.texts))
                print(f"{name}, seed {seed}, {way.__name__}: {times}, macro F1 {score:.4f}", flush=True)


if __name__ == "__main__":
    main()
