"""Sentence-by-sentence translation, beside one `generate` call a sentence and batched transformers.

All use the same checkpoint, prefix, beams and length limit. Loading and the one-off conversion are not timed.
Where there is a GPU, all run on it.
"""

import argparse
import tempfile
from dataclasses import replace
from functools import partial

import pandas as pd
import torch
from transformers import AutoModelForSeq2SeqLM

from benchmarks import real_data, timed
from curate.curation.generation.engine import Engine
from curate.curation.generation.pieces import Pieces
from curate.curation.generation.seq2seq import Seq2Seq
from curate.schemas.generation import Decoding
from curate.store.workspace import Workspace
from curate.text.normalise import normalise
from curate.text.pretrained.devices import best_device
from curate.text.pretrained.loading import load_model, load_tokenizer, quiet

PEER_BATCH = 32
MOST_SINGLE_CALLS = 48


def real_sentences(count):
    """Distinct ones, so that generating a repeated sentence once gains nothing here."""
    posts = pd.read_csv(real_data() / "data/constraint/val.csv")["tweet"]
    found = (sentence for post in posts for sentence in Pieces.by_sentence(normalise(post)).texts)
    return list(dict.fromkeys(found))[:count]


def with_transformers(model, tokenizer, task, sentences, batch_size):
    outputs = {}
    for start in range(0, len(sentences), batch_size):
        batch = sentences[start : start + batch_size]
        inputs = tokenizer([task.prefix + text for text in batch], padding=True, return_tensors="pt")
        with torch.inference_mode(), quiet():
            ids = model.generate(
                **inputs.to(model.device),
                num_beams=task.beams,
                max_new_tokens=2 * inputs.input_ids.shape[1] + 16,
                early_stopping=True,
            )
        outputs.update(zip(batch, tokenizer.batch_decode(ids, skip_special_tokens=True), strict=True))
    return outputs


def with_curate(task, sentences):
    with tempfile.TemporaryDirectory() as folder, Workspace(folder) as workspace:
        outputs = Engine(workspace).run(task, [(text,) for text in sentences], "Generating")
    return {text: output.get("texts", [""])[0] for (text,), output in outputs.items()}


def log_likelihood(model, tokenizer, task, outputs):
    """The mean, a token, that the 32-bit model gives to these outputs: a measure of their quality."""
    inputs = tokenizer([task.prefix + text for text in outputs], padding=True, return_tensors="pt")
    labels = tokenizer(text_target=list(outputs.values()), padding=True, return_tensors="pt").input_ids
    labels = labels.masked_fill(labels == tokenizer.pad_token_id, -100).to(model.device)
    with torch.inference_mode():
        return -model(**inputs.to(model.device), labels=labels).loss.item()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="google-t5/t5-small")
    parser.add_argument("--job", default="translate", choices=["translate", "paraphrase"])
    parser.add_argument("--sentences", type=int, default=48)
    parser.add_argument("--beams", type=int, default=4)
    options = parser.parse_args()
    sentences = real_sentences(options.sentences)
    target = "de" if options.job == "translate" else "en"
    task = Seq2Seq.for_job(options.job, options.model, Decoding(beams=options.beams), "en", target)
    model = load_model(options.model, AutoModelForSeq2SeqLM).to(best_device())
    peer = model, load_tokenizer(options.model), task
    ways = {
        "curate": partial(with_curate, task),
        "one call a sentence": lambda texts: with_transformers(*peer, texts[:MOST_SINGLE_CALLS], 1),
        f"sorted batches of {PEER_BATCH}": lambda texts: with_transformers(
            *peer, sorted(texts, key=len), PEER_BATCH
        ),
        "curate --full-precision": partial(with_curate, replace(task, full_precision=True)),
    }
    rates, outputs = {}, {}
    for name, way in ways.items():
        way(["A sentence to warm up with."])
        seconds, outputs[name] = timed(partial(way, sentences))
        rates[name] = len(outputs[name]) / seconds
    print(f"{options.model} on {model.device}: {len(sentences)} sentences, {options.beams} beams")
    reference = outputs["one call a sentence"]
    for name, rate in rates.items():
        shared = {text: outputs[name][text] for text in reference}
        same = len(shared.items() & reference.items()) / len(reference)
        print(
            f"{name:26}{rate:8.1f} sentences a second {rates['curate'] / rate:6.1f}x curate's time"
            f"   same output {same:.0%}, log-likelihood {log_likelihood(*peer, shared):.3f}"
        )
    print(f"Single calls and the quality are measured on the first {len(reference)} sentences.")
    print("Targets: 5x one call a sentence, 2x batches.")


if __name__ == "__main__":
    main()
