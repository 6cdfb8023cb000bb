"""A loopback crawl of real-size pages, archive on, beside a plain Scrapy spider that calls trafilatura.

Each crawler is a whole process, start-up included. The pages are two saved ones of Jugantor (109 and 132 KB).
"""

import argparse
import json
import tempfile
from pathlib import Path

from benchmarks import real_data
from benchmarks.released import released
from benchmarks.workload import measured
from tests.crawlers.sites import Reply, serve

PLAIN_SPIDER = """
import sys, scrapy, trafilatura
from scrapy.crawler import CrawlerProcess

class Plain(scrapy.spiders.SitemapSpider):
    name = "plain"
    sitemap_urls = [sys.argv[1] + "/news_sitemap.xml"]

    def parse(self, response):
        found = trafilatura.bare_extraction(
            response.text, url=response.url, with_metadata=True, include_comments=False
        )
        yield {"url": response.url, "headline": found.title, "body": found.text, "published": found.date}

process = CrawlerProcess({
    "LOG_LEVEL": "ERROR", "TELNETCONSOLE_ENABLED": False, "REMOTE_CONTROL_ENABLED": False,
    "CONCURRENT_REQUESTS_PER_DOMAIN": 16,
    "FEEDS": {"items.jsonl": {"format": "jsonlines", "encoding": "utf-8"}},
})
process.crawl(Plain)
process.start()
"""


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--pages", type=int, default=5000)
    count = parser.parse_args().pages
    saved = [path.read_bytes() for path in real_data().glob("pages/jugantor/article*.html")]
    routes = {f"/national/{1_000_000 + number}": saved[number % len(saved)] for number in range(count)}
    with serve(routes) as url, tempfile.TemporaryDirectory() as folder:
        entries = "".join(f"<url><loc>{url}{path}</loc></url>" for path in routes)
        sitemap = f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</urlset>'
        routes["/news_sitemap.xml"] = Reply(sitemap, headers={"Content-Type": "application/xml"})
        routes["/robots.txt"] = f"Sitemap: {url}/news_sitemap.xml"
        Path(folder, "plain.py").write_text(PLAIN_SPIDER)
        plain, *_ = measured("plain.py", url, folder=folder)
        assert Path(folder, "items.jsonl").read_bytes().count(b"\n") == count
        print(f"plain Scrapy and trafilatura: {plain:.1f} s, {count / plain:.0f} pages/s")
        for title, source in {"declared": ["jugantor", "--base-url", url], "undeclared": [url]}.items():
            command = ["crawl", *source, "--delay", "0", "--json"]
            elsewhere = Path(folder, f"released-{title}")
            before, *_ = measured("-m", "curate", "-C", elsewhere, *command, folder=released())
            ours, _, report = measured("-m", "curate", "-C", title, *command, folder=folder)
            assert json.loads(report)["sources"][0]["stored"] == count
            print(
                f"curate, {title}: {ours:.1f} s, {count / ours:.0f} pages/s, {plain / ours:.1f}x; "
                f"the first release: {before:.1f} s"
            )
        again, *_ = measured("-m", "curate", "-C", "declared", "crawl", "--replay", folder=folder)
        print(f"curate --replay: {again:.1f} s, {count / again:.0f} pages/s")


if __name__ == "__main__":
    main()
