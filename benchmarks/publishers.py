"""Bodies, headlines and dates with no declaration, beside trafilatura, on saved pages of many publishers.

A hash of its host puts each publisher in one half. The rules were tuned on the first half alone.
The true headline is often the one in a page's metadata, where curate takes the one that readers see.
"""

import gzip
import json
import zlib
from statistics import mean

import trafilatura

from benchmarks import real_data
from benchmarks.body_quality import scores
from curate.crawlers.extraction.page import Extractor
from curate.crawlers.ratings import Ratings
from curate.crawlers.urls import endpoint
from curate.schemas.crawls import Lead
from curate.schemas.sources import Source
from curate.text.tokens import match_key

HALVES = ("tuned on", "held out")


def publisher_pages(folder, half):
    """(url, HTML, the true headline, date and body) for each page of that half."""
    folder = folder / "pages/publishers"
    return [
        (
            page["url"],
            gzip.decompress((folder / f"html/{key}.html.gz").read_bytes()),
            page["headline"],
            (page["published"] or "")[:10],
            "\n".join(_lines(page["standfirst"]) + page["paragraphs"]),
        )
        for key, page in sorted(json.loads((folder / "ground-truth.json").read_text("utf-8")).items())
        if HALVES[zlib.crc32(endpoint(page["url"]).encode()) % 2] == half
    ]


def _lines(text):
    return [text] if isinstance(text, str) else text or []


def by_curate(url, html):
    page = Extractor(Source(name="any", url=url), Ratings())(html, Lead(url=url))
    return page.headline, str(page.published), page.body


def by_trafilatura(url, html):
    found = trafilatura.bare_extraction(html, url=url, with_metadata=True, include_comments=False)
    body = trafilatura.extract(html, include_comments=False) or ""
    return (found.title or "", found.date, body) if found else ("", None, body)


def quality(read, pages):
    """Body F1, and the shares of right headlines and dates."""
    headlines, dates, bodies = zip(*(read(url, html) for url, html, *_ in pages), strict=True)
    return (
        scores(bodies, pages)[2],
        mean(
            match_key(one) == match_key(page[2])
            for one, page in zip(headlines, pages, strict=True)
            if page[2]
        ),
        mean(one == page[3] for one, page in zip(dates, pages, strict=True) if page[3]),
    )


def main():
    for half in HALVES:
        pages = publisher_pages(real_data(), half)
        for name, read in {"curate": by_curate, "trafilatura": by_trafilatura}.items():
            body, headlines, dates = quality(read, pages)
            print(
                f"{half:9}{len(pages):4}  {name:12} "
                f"body F1 {body:.3f}  headlines {headlines:.3f}  dates {dates:.3f}"
            )


if __name__ == "__main__":
    main()
