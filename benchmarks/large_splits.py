"""`evaluate` on splits that do not fit in memory: its peak memory, and what that costs in macro F1.

`python -m benchmarks.large_splits memory --size 1000000`, and `python -m benchmarks.large_splits quality`.
"""

import argparse
import json
import shutil
import tempfile
from itertools import islice
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd

import curate
from benchmarks.validation_sets import SAME, data_sets
from benchmarks.workload import COLUMNS, articles, measured
from curate.baselines import dataset, stored_texts, working_set
from curate.baselines.registry import build_model
from curate.schemas.splits import Manifest
from curate.store.splits import write_splits

MANIFEST = Manifest(name="default", curate_version=curate.__version__, settings={})
SHARES = {"train": 0.7, "val": 0.15, "test": 0.15}
ROWS_A_BATCH = 5000
ROOM = 0.2
"""The share of the training rows that fits in memory at a million articles."""


def generated_parts(size):
    made = articles(size)
    for part, share in SHARES.items():
        for start in range(0, round(size * share), ROWS_A_BATCH):
            rows = pd.DataFrame(islice(made, min(ROWS_A_BATCH, round(size * share) - start)), columns=COLUMNS)
            ids = [f"{part}-{start + row}" for row in rows.index]
            text = rows["headline"] + " " + rows["body"]
            yield (
                part,
                rows.assign(
                    id=ids, group=ids, text=text, outlet=rows["domain"], source="generated", lang="bn"
                ),
            )


def memory(folder, size):
    """The splits are written directly, with no import or dedup. `evaluate` runs as one process."""
    with curate.Workspace(folder / f"splits-{size}") as workspace:
        if not (workspace.root / "splits/default").exists():
            write_splits(workspace, MANIFEST, generated_parts(size))
    shutil.rmtree(workspace.root / "runs", ignore_errors=True)
    seconds, peak, output = measured("-m", "curate", "-C", workspace.root, "evaluate", "--json")
    result = json.loads(output)["results"][0]
    scores = f"macro F1 {result['macro_f1']:.4f}, on unseen publishers {result['unseen_macro_f1']:.4f}"
    print(f"evaluate, {size:,} articles: {seconds:.0f} s, {peak:.2f} GB, {scores}")


def quality(folder):
    """Real rows, trained in memory and then with room for only some. The validation rows are scored."""
    for kind, name, data in data_sets():
        if kind != SAME:
            break
        counts = build_model("default", {}).space.counts(data.train.texts)
        train, val = (_shuffled(examples, data.classes) for examples in (data.train, data.val))
        parts = {"train": train, "val": val, "test": val}
        in_memory = _score(folder, parts)
        with (
            patch.object(dataset, "MOST_CHARACTERS_HELD", 0),
            patch.object(stored_texts, "ROWS_A_BATCH", len(counts) // 10),
            patch.object(working_set, "MOST_ENTRIES", int(ROOM * counts.sizes().sum())),
        ):
            from_files = _score(folder, parts)
        print(
            f"{name}, {len(val):,} rows: in memory {in_memory:.4f}, from the files {from_files:.4f}",
            flush=True,
        )


def _shuffled(examples, classes):
    columns = {
        "text": list(examples.texts),
        "label": np.array(classes)[examples.labels],
        "group": examples.groups,
    }
    return pd.DataFrame(columns).sample(frac=1, random_state=0).reset_index(names="id")


def _score(folder, parts):
    with tempfile.TemporaryDirectory(dir=folder) as scratch, curate.Workspace(scratch) as workspace:
        write_splits(workspace, MANIFEST, parts.items())
        return curate.evaluate(workspace, unseen=False).results[0].macro_f1


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["memory", "quality"])
    parser.add_argument("--size", type=int, default=1_000_000)
    parser.add_argument("--keep", type=Path, help="a folder that keeps the splits for the next run")
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = asked.keep or Path(scratch)
        memory(folder, asked.size) if asked.what == "memory" else quality(folder)


if __name__ == "__main__":
    main()
