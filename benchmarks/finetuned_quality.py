"""Fine-tuned encoders on Constraint's published splits, through `curate evaluate`. It needs a GPU, or hours.

The epoch is chosen on the validation split. So was the learning rate of RoBERTa large.
"""

import argparse
import tempfile

import curate
from benchmarks import real_data

MODELS = {
    "xlmr-cnn": {},
    "finetune:FacebookAI/roberta-base": {"max_tokens": 128, "batch_size": 32, "learning_rate": 4e-5},
    "finetune:FacebookAI/roberta-large": {"max_tokens": 128, "batch_size": 32, "epochs": 6},
}


def constraint_splits(folder):
    for part in ("train", "val", "test"):
        curate.import_rows(folder, real_data() / f"data/constraint/{part}.csv", name=part, split=part)
    curate.build_splits(folder)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", choices=list(MODELS), action="append")
    parser.add_argument("--seeds", type=int, default=3)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        constraint_splits(folder)
        for model in arguments.model or MODELS:
            found = curate.evaluate(folder, model=model, set=MODELS[model], seeds=arguments.seeds)
            result = found.to_dict()["results"][0]
            print(f"{model}, {result['n']:,} test rows: weighted F1 {result['weighted_f1']:.4f}")
            print({key: result[key] for key in ("per_class", "seed_sd")}, result["intervals"]["weighted_f1"])


if __name__ == "__main__":
    main()
