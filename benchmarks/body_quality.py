"""Body F1 with no declaration, beside trafilatura, on the saved pages of the article extraction benchmark.

The general rules were checked against all of these pages.
`benchmarks.publishers` has pages that were held out.
"""

import gzip
import json
import re
from collections import Counter
from statistics import harmonic_mean, mean

import trafilatura

from benchmarks import real_data
from curate.crawlers.extraction.page import Extractor
from curate.crawlers.ratings import Ratings
from curate.schemas.crawls import Lead
from curate.schemas.sources import Source

SHINGLE = 4


def benchmark_pages(folder):
    """(url, HTML, true body) for each page."""
    folder = folder / "pages/article-extraction-benchmark"
    truth = json.loads((folder / "ground-truth.json").read_text("utf-8"))
    return [
        (page["url"], gzip.decompress((folder / f"html/{key}.html.gz").read_bytes()), page["articleBody"])
        for key, page in sorted(truth.items())
    ]


def our_bodies(pages):
    extract = Extractor(Source(name="any", url="https://example.org"), Ratings())
    return [extract(html, Lead(url=url)).body for url, html, _ in pages]


def trafilatura_bodies(pages):
    return [trafilatura.extract(html, include_comments=False) or "" for _, html, _ in pages]


def shingles(text):
    tokens = re.findall(r"\w+", text)
    return Counter(
        tuple(tokens[at : at + SHINGLE]) for at in range(max(len(tokens) - SHINGLE + 1, bool(tokens)))
    )


def scores(bodies, pages):
    """Precision, recall and F1, as the benchmark defines them."""
    precisions, recalls = [], []
    for body, (*_, truth) in zip(bodies, pages, strict=True):
        found, true = shingles(body), shingles(truth)
        shared = (found & true).total()
        precisions += [shared / found.total()] if found else []
        recalls += [shared / true.total()] if true else []
    precision, recall = mean(precisions or [0]), mean(recalls or [0])
    return precision, recall, harmonic_mean([precision, recall])


def main():
    pages = benchmark_pages(real_data())
    systems = {"curate": our_bodies(pages), "trafilatura": trafilatura_bodies(pages)}
    for name, bodies in systems.items():
        precision, recall, f1 = scores(bodies, pages)
        print(f"{len(pages):4}  {name:12} P {precision:.3f}  R {recall:.3f}  F1 {f1:.3f}")


if __name__ == "__main__":
    main()
