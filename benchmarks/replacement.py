"""Token replacement in Bengali articles, beside one fill-mask call a word.

The peer fills the same gaps in the same sentences, with the same checkpoint and device. Loading is not timed.
"""

import argparse
import tempfile

import pandas as pd
from transformers import AutoModelForMaskedLM, pipeline

from benchmarks import real_data, timed
from curate.curation.generation import catalogue
from curate.curation.generation.checks import script_shares
from curate.curation.generation.engine import Engine
from curate.curation.generation.replacement import FillGaps
from curate.curation.generation.rewriting import Rewriter
from curate.schemas.generation import AugmentSettings
from curate.store.workspace import Workspace
from curate.text.normalise import normalise
from curate.text.pretrained.devices import best_device
from curate.text.pretrained.loading import load_model, load_tokenizer


class RecordingEngine(Engine):
    def __init__(self, workspace):
        super().__init__(workspace)
        self.outputs = {}

    def run(self, task, inputs, description):
        outputs = super().run(task, inputs, description)
        if isinstance(task, FillGaps):
            self.outputs.update(outputs)
        return outputs


def rewrite(rewriter, engine, texts):
    return rewriter.judged(engine, rewriter.attempt(engine, texts))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default=catalogue.MASKED)
    parser.add_argument("--articles", type=int, default=10)
    parser.add_argument("--meaning-model", default="auto")
    parser.add_argument("--contradiction-model", default="auto")
    options = parser.parse_args()
    rows = pd.read_csv(real_data() / "data/banfakenews/LabeledFake-1K.csv")
    rows = rows.sample(options.articles + 1, random_state=1)
    first, *texts = map(normalise, rows["headline"] + "\n" + rows["content"])
    settings = AugmentSettings(
        name="more",
        models={"replace": options.model},
        meaning_model=options.meaning_model,
        contradiction_model=options.contradiction_model,
    )
    with_all_checks = Rewriter("replace", "bn", settings)
    rewriter = Rewriter("replace", "bn", settings.model_copy(update={"contradiction_model": "none"}))
    rewrite(with_all_checks, Engine(), [first])
    with tempfile.TemporaryDirectory() as folder, Workspace(folder) as workspace:
        engine = RecordingEngine(workspace)
        ours, drafts = timed(lambda: rewrite(rewriter, engine, texts))
        added, _ = timed(lambda: rewrite(with_all_checks, Engine(workspace), texts))
        print(f"Looking for contradictions, which the peer does not, adds {added:.1f} s.")
    changed = sum(
        old != new
        for text, draft in zip(texts, drafts, strict=True)
        for old, new in zip(text.split(), draft.text.split(), strict=True)
    )

    tokenizer = load_tokenizer(options.model)
    fill = pipeline(
        "fill-mask",
        load_model(options.model, AutoModelForMaskedLM),
        tokenizer=tokenizer,
        device=best_device(),
    )
    fill(tokenizer.mask_token)
    peer, theirs = timed(
        lambda: {gap: fill(gap[0] + tokenizer.mask_token + gap[2], top_k=8) for gap in engine.outputs}
    )

    def best_word(answers):
        tokens = tokenizer.convert_ids_to_tokens([answer["token"] for answer in answers])
        whole = (token[1:] for token in tokens if token.startswith("▁") and len(token) > 2)
        return next((word for word in whole if script_shares(word).keys() == {"Beng"}), None)

    agreed = [
        best_word(answers) == engine.outputs[gap][0][0]
        for gap, answers in theirs.items()
        if best_word(answers)
    ]
    print(f"{options.model}, {len(texts)} articles, {len(theirs)} gaps scored, {changed} words changed")
    print(f"curate, with its checks   {ours:6.1f} s")
    print(f"one fill-mask call a word {peer:6.1f} s  {peer / ours:.1f}x curate's time (target 5x)")
    print(f"Counting only the calls for words that were changed: {peer * changed / len(theirs) / ours:.1f}x")
    print(f"The same best whole word in {sum(agreed) / len(agreed):.0%} of the gaps.")


if __name__ == "__main__":
    main()
