"""Fine-tuning mBERT: curate's loop beside study A's plain loop and a well-configured Trainer.

The weights are random, and the tokens are those of real Bengali articles, half of them fake. Each loop is
timed from a model on the device to its last step, with the optimiser's set-up and any graph capture. Before
that, each runs one small batch untimed, which loads the libraries. A CPU runs 3 steps, and a GPU one of study
A's epochs.
"""

import argparse
import contextlib
import copy
import gc
import io
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import torch
import transformers

from benchmarks import real_data
from curate.baselines.model import Examples, TrainingData
from curate.baselines.neural.encoder_networks import EncoderNetwork
from curate.baselines.neural.specs import FineTuningSettings
from curate.baselines.neural.training import epoch_batches, train
from curate.baselines.neural.used_rows import only_used_rows
from curate.text.pretrained.batches import pad, tokenise
from curate.text.pretrained.devices import best_device, compute_dtype
from curate.text.pretrained.encoder import Encoder
from curate.text.pretrained.loading import load_tokenizer

MBERT = "google-bert/bert-base-multilingual-cased"
MBERT_VOCABULARY = 119_547
STUDY_A_STEPS_AN_EPOCH = 532
DEVICE = best_device()
DTYPE = compute_dtype(DEVICE)
# cuDNN's attention compiles anew for every shape of batch, which would slow the Trainer down.
torch.backends.cuda.enable_cudnn_sdp(False)


def article_tokens(cache):
    """The fakes, and then as many authentic articles."""
    if cache and cache.exists():
        return [row[row > 0] for row in np.load(cache)["ids"]]
    fakes = pd.read_csv(real_data() / "data/banfakenews/LabeledFake-1K.csv")
    news = (
        pd.read_csv(real_data() / "data/inqilab/articles.csv.gz").dropna().sample(len(fakes), random_state=0)
    )
    texts = [*(fakes["headline"] + "। " + fakes["content"]), *(news["title"] + "। " + news["body"])]
    rows = tokenise(load_tokenizer(MBERT), texts, 512)
    if cache:
        np.savez_compressed(cache, ids=pad(rows, 0)[0].numpy().astype(np.int32))
    return rows


def sample(articles, steps, batch_size, max_tokens):
    """Batches of like length from evenly spread ranks, so that a few steps stand for a whole grouped run."""
    ranked = sorted((row[:max_tokens] for row in articles), key=len)
    starts = ((np.arange(steps) + 0.5) / steps * (len(ranked) - batch_size)).astype(int)
    return [row for start in starts for row in ranked[start : start + batch_size]]


def plain_loop(model, rows, labels, settings):
    """Float32, and every row padded to the limit. Takes curate's batches; returns each epoch's loss."""
    padded = [tensor[:-1] for tensor in pad([*rows, np.ones(settings.max_tokens, np.int32)], 0)]
    epochs = [
        epoch_batches(labels, settings.batch_size, (0, epoch), by_length=False)
        for epoch in range(settings.epochs)
    ]
    optimiser = torch.optim.AdamW(model.parameters(), settings.learning_rate)
    schedule = transformers.get_linear_schedule_with_warmup(optimiser, 0, sum(map(len, epochs)))
    model.train()
    losses = [0.0] * len(epochs)
    for epoch, batches in enumerate(epochs):
        for batch in batches:
            ids, mask, truth = (tensor[batch].to(DEVICE) for tensor in (*padded, torch.from_numpy(labels)))
            optimiser.zero_grad()
            loss = model(input_ids=ids, attention_mask=mask, labels=truth).loss
            losses[epoch] += loss.item() / len(batches)
            loss.backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimiser.step()
            schedule.step()
    return losses


def trainer_loop(model, rows, labels, settings, seed=0, callbacks=None):
    def collate(examples):
        ids, mask = pad([example["input_ids"] for example in examples], 0)
        extra = (0, -ids.shape[1] % 8)
        return {
            "input_ids": torch.nn.functional.pad(ids, extra),
            "attention_mask": torch.nn.functional.pad(mask, extra),
            "labels": torch.tensor([example["labels"] for example in examples]),
        }

    data = [{"input_ids": row, "labels": label} for row, label in zip(rows, labels.tolist(), strict=True)]
    # The Trainer's sampler groups well only from 200 batches on. Fewer come to it grouped already.
    grouping = "group_by_length" if len(rows) >= 200 * settings.batch_size else "sequential"
    if grouping == "sequential":
        batches = epoch_batches(np.array(list(map(len, rows))), settings.batch_size, [seed], by_length=True)
        data = [data[index] for batch in sorted(batches, key=len, reverse=True) for index in batch]
    with tempfile.TemporaryDirectory() as scratch, contextlib.redirect_stdout(io.StringIO()):
        arguments = transformers.TrainingArguments(
            scratch,
            per_device_train_batch_size=settings.batch_size,
            num_train_epochs=settings.epochs,
            learning_rate=settings.learning_rate,
            weight_decay=settings.weight_decay,
            warmup_steps=settings.warmup,
            seed=seed,
            bf16=torch.bfloat16 == DTYPE and settings.precision != "fp32",
            optim="adamw_torch_fused",
            train_sampling_strategy=grouping,
            use_cpu=DEVICE.type == "cpu",
            save_strategy="no",
            logging_strategy="no",
            logging_nan_inf_filter=False,
            report_to="none",
            disable_tqdm=True,
        )
        transformers.Trainer(model, arguments, collate, data, callbacks=callbacks).train()


def curate_loop(model, rows, labels, settings):
    examples = Examples([], labels, np.arange(len(rows)))
    network = EncoderNetwork(Encoder(model, transformers.BertTokenizer(), settings.max_tokens, DEVICE, DTYPE))
    with only_used_rows(model, rows, 0):
        return train(
            network, rows, [], TrainingData(("authentic", "fake"), examples, examples), settings
        ).losses


def seconds(loop, template, rows, settings):
    for part, epochs in (([row[:32] for row in rows[:2]], 1), (rows, settings.epochs)):
        model = copy.deepcopy(template).to(DEVICE)
        gc.collect()
        torch.get_device_module(DEVICE).synchronize()
        started = time.perf_counter()
        loop(model, part, np.arange(len(part)) % 2, settings.model_copy(update={"epochs": epochs}))
        torch.get_device_module(DEVICE).synchronize()
    return time.perf_counter() - started


def main():
    on_cpu = DEVICE.type == "cpu"
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--max-tokens", type=int, nargs="+", default=[512] if on_cpu else [512, 64])
    parser.add_argument("--batch-size", type=int, default=16)
    parser.add_argument("--steps", type=int, default=3 if on_cpu else STUDY_A_STEPS_AN_EPOCH, help="an epoch")
    parser.add_argument("--epochs", type=int, default=1)
    parser.add_argument(
        "--tokens", type=Path, help="an .npz file to keep the tokens in, for an offline machine"
    )
    arguments = parser.parse_args()
    articles = article_tokens(arguments.tokens)
    template = transformers.BertForSequenceClassification(
        transformers.BertConfig(vocab_size=MBERT_VOCABULARY)
    )
    print(
        f"{torch.get_num_threads()} CPU threads" if DEVICE.type != "cuda" else torch.cuda.get_device_name(),
        DTYPE,
    )
    for max_tokens in arguments.max_tokens:
        settings = FineTuningSettings(
            max_tokens=max_tokens, batch_size=arguments.batch_size, epochs=arguments.epochs
        )
        rows = sample(articles, arguments.steps, settings.batch_size, max_tokens)
        print(
            f"{arguments.steps * settings.epochs} steps of {settings.batch_size} x {max_tokens} tokens; "
            f"mean length {np.mean([len(row) for row in rows]):.0f}, "
            f"and {np.mean([min(len(row), max_tokens) for row in articles]):.0f} over all the articles"
        )
        ours = seconds(curate_loop, template, rows, settings)
        print(f"  curate     {ours:7.2f} s", flush=True)
        for name, loop in (("plain loop", plain_loop), ("Trainer", trainer_loop)):
            theirs = seconds(loop, template, rows, settings)
            print(f"  {name:10} {theirs:7.2f} s  {theirs / ours:.2f}x", flush=True)


if __name__ == "__main__":
    main()
