"""Whether curate's loop learns as study A's plain one: the same start, batches and settings, dropout on.

Real mBERT learns to tell Bengali fakes from authentic articles. The default size suits a CPU.
"""

import argparse
import copy
from pathlib import Path

import numpy as np
import torch
import transformers

from benchmarks.finetune import DEVICE, MBERT, MBERT_VOCABULARY, article_tokens, curate_loop, plain_loop
from curate.baselines.neural.specs import FineTuningSettings
from curate.text.pretrained.batches import length_batches, pad
from curate.text.pretrained.loading import load_model

LOOPS = {"plain": plain_loop, "curate": curate_loop}


@torch.no_grad()
def predictions(model, rows):
    model.eval()
    found = np.empty(len(rows), int)
    for chosen in length_batches(list(map(len, rows)), 2048):
        ids, mask = pad([rows[index] for index in chosen], 0)
        found[chosen] = model(ids.to(DEVICE), mask.to(DEVICE)).logits.argmax(1).cpu()
    return found


def starting_model(random_weights):
    if random_weights:
        return transformers.BertForSequenceClassification(
            transformers.BertConfig(vocab_size=MBERT_VOCABULARY)
        )
    return load_model(MBERT, transformers.AutoModelForSequenceClassification, new_head=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=320, help="to train on; as many others are held out")
    parser.add_argument("--max-tokens", type=int, default=24)
    parser.add_argument("--epochs", type=int, default=2)
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--random-weights", action="store_true", help="for an offline machine")
    parser.add_argument("--tokens", type=Path, help="as in benchmarks.finetune")
    arguments = parser.parse_args()
    articles = article_tokens(arguments.tokens)
    chosen = np.random.default_rng(0).permutation(len(articles))[: 2 * arguments.rows]
    rows = [articles[index][: arguments.max_tokens] for index in chosen]
    labels, cut = (chosen < len(articles) // 2).astype(np.int64), arguments.rows
    settings = FineTuningSettings(max_tokens=arguments.max_tokens, epochs=arguments.epochs, balanced=False)
    for seed in range(arguments.seeds):
        torch.manual_seed(seed)
        start, answers = starting_model(arguments.random_weights), []
        for name, loop in LOOPS.items():
            model = copy.deepcopy(start).to(DEVICE)
            losses = loop(model, rows[:cut], labels[:cut], settings)
            answers.append(predictions(model, rows[cut:]))
            accuracy = np.mean(answers[-1] == labels[cut:])
            print(f"seed {seed} {name:6}: loss {np.round(losses, 3)}, held-out accuracy {accuracy:.3f}")
        print(f"seed {seed}: the two agree on {np.mean(answers[0] == answers[1]):.1%} of held-out rows")


if __name__ == "__main__":
    main()
