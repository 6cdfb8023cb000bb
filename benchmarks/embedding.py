"""LaBSE's vectors of real texts on a CPU, beside sentence-transformers in float32 with its defaults.

Both get the same normalised texts. Loading is not timed.
"""

import argparse
import os
import time
from functools import partial

import numpy as np
import pandas as pd
from sentence_transformers import SentenceTransformer

from benchmarks import real_data
from curate.text.normalise import normalise
from curate.text.pretrained.embedding import MULTILINGUAL_MODEL, embed
from curate.text.profiles import GENERIC

TEXTS_A_LONG_TEXT = 16


def samples(count):
    """Short texts as they are published. Persian and English have no articles, so theirs are joined."""
    data = real_data() / "data"
    news = pd.read_csv(data / "inqilab/articles.csv.gz").dropna()
    short = {
        "Bengali": news["title"],
        "Persian": pd.read_csv(data / "persian/HeadlineToClaim.csv")["headline"],
        "English": pd.read_csv(data / "constraint/test.csv")["tweet"],
    }
    for language, texts in short.items():
        texts = texts.dropna().drop_duplicates().sample(count, random_state=0)
        yield f"{language}, short", texts
        joined = texts.groupby(np.arange(count) // TEXTS_A_LONG_TEXT).agg(" ".join)
        long = news["body"].sample(len(joined), random_state=0) if language == "Bengali" else joined
        yield f"{language}, long", long


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default=MULTILINGUAL_MODEL)
    parser.add_argument("--texts", type=int, default=256, help="short texts in each language")
    parser.add_argument("--cpu-time", action="store_true", help="for a busy machine, with one thread")
    options = parser.parse_args()
    os.environ["CURATE_DEVICE"] = "cpu"
    clock = time.process_time if options.cpu_time else time.perf_counter
    ways = {
        "curate": partial(embed, model=options.model),
        "peer": partial(SentenceTransformer(options.model, device="cpu").encode, normalize_embeddings=True),
    }
    for way in ways.values():
        way(["A text to warm up with."])
    table = {}
    for name, sample in samples(options.texts):
        texts, seconds, vectors = [normalise(text, GENERIC.code) for text in sample], {}, []
        for who, way in ways.items():
            started = clock()
            vectors.append(way(texts))
            seconds[who] = clock() - started
        cosines = np.multiply(*vectors).sum(1)
        table[name] = {"texts": len(texts), **seconds, "mean cosine": cosines.mean(), "least": cosines.min()}
    rows = pd.DataFrame(table).T
    print(rows.assign(ratio=rows["peer"] / rows["curate"]).round(4).to_string())
    print(
        f"All texts: {rows['peer'].sum() / rows['curate'].sum():.2f}x. Targets: 2.5x, and a cosine of 0.99."
    )


if __name__ == "__main__":
    main()
