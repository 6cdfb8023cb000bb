"""Pages a second on declared sources, all fields, beside trafilatura with metadata."""

import time
from functools import partial

import trafilatura

from benchmarks import real_data
from curate.crawlers.extraction.page import Extractor
from curate.crawlers.ratings import Ratings
from curate.crawlers.sources import declared_sources
from curate.schemas.crawls import Lead

ROUNDS = 40
# The saved pages that a declaration's selectors describe. Those of its sister sites share its markup.
WHOLE_PAGES = {
    "jugantor/article-1138370.html": "jugantor",
    "jugantor/article-1137912-raw-newline-jsonld.html": "jugantor",
    "claimreview-pages/news_checker.html": "newschecker-in",
    "claimreview-pages/bangla_boom_live.html": "boombd",
}
TRIMMED_PAGES = {
    "prothomalo/article-6suuafru01.html": "prothomalo",
    "ittefaq/article-804943.html": "ittefaq",
    "thedailystar-en/article.html": "dailystar",
    "dhakatribune-en/article-417636.html": "dhakatribune",
}


def seconds(work):
    work()
    started = time.process_time()
    for _ in range(ROUNDS):
        work()
    return (time.process_time() - started) / ROUNDS


def time_page(html, source):
    extract, lead = Extractor(source, Ratings(source.ratings)), Lead(url=f"{source.url}/news/1")
    page = extract(html, lead)
    assert page.headline and page.body and page.published
    peer = partial(trafilatura.bare_extraction, url=lead.url, with_metadata=True, include_comments=False)
    return seconds(lambda: extract(html, lead)), seconds(lambda: peer(html))


def main():
    folder = real_data() / "pages"
    sources = {source.name: source for source in declared_sources()}
    times = {}
    for file, name in {**WHOLE_PAGES, **TRIMMED_PAGES}.items():
        html = (folder / file).read_bytes()
        times[file] = ours, theirs = time_page(html, sources[name])
        print(
            f"{file:50}{len(html) >> 10:4} KB {ours * 1000:6.2f} ms  "
            f"trafilatura {theirs * 1000:6.2f} ms  {theirs / ours:4.1f}x"
        )
    for title, files in {"whole pages": WHOLE_PAGES, "trimmed pages": TRIMMED_PAGES, "all": times}.items():
        ours, theirs = (len(files) / sum(times[file][side] for file in files) for side in (0, 1))
        print(f"{title}: {ours:,.0f} pages/s, trafilatura {theirs:,.0f}, {ours / theirs:.1f}x (target 5x)")


if __name__ == "__main__":
    main()
