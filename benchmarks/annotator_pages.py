"""An annotator's waits on a slow line, on the managed server beside stock Label Studio with the same project.

Chromium starts with an empty cache, and logs in without a pause for typing. Every byte passes a relay that
limits the line to 1.6 Mbit/s and adds 150 ms to each round trip. Usage: python -m benchmarks.annotator_pages
"""

import asyncio
import shutil
import tempfile
import threading
import time
from pathlib import Path
from statistics import median

import httpx
from playwright.sync_api import sync_playwright

import curate
from benchmarks import timed
from benchmarks.annotation import real_articles
from curate.console.terminal import show_table
from curate.store.articles import add_articles
from tests.annotation.network import LEGACY_TOKEN, stock_server

BYTES_A_SECOND, ONE_WAY_SECONDS, PACKET = 200_000, 0.075, 4096
ITEMS, SUBMITS = 100, 5
TEXT = ".lsf-htx-richtext"


class SlowLine:
    """A relay to one port of this machine. All of its connections share the line."""

    def __init__(self, port: int) -> None:
        self.upstream, self.received, self._free_at = port, 0, {True: 0.0, False: 0.0}
        loop = asyncio.new_event_loop()
        threading.Thread(target=loop.run_forever, daemon=True).start()
        listening = asyncio.run_coroutine_threadsafe(asyncio.start_server(self._relay, "127.0.0.1", 0), loop)
        self.port = listening.result().sockets[0].getsockname()[1]

    async def _relay(self, from_browser, to_browser) -> None:
        from_server, to_server = await asyncio.open_connection("127.0.0.1", self.upstream)
        ways = self._carry(from_browser, to_server, False), self._carry(from_server, to_browser, True)
        await asyncio.gather(*ways, return_exceptions=True)

    async def _carry(self, reader, writer, is_download: bool) -> None:
        later = asyncio.get_running_loop().call_later
        try:
            while not writer.is_closing() and (packet := await reader.read(PACKET)):
                sent_at = max(self._free_at[is_download], time.monotonic()) + len(packet) / BYTES_A_SECOND
                self._free_at[is_download] = sent_at
                self.received += len(packet) * is_download
                later(sent_at - time.monotonic() + ONE_WAY_SECONDS, writer.write, packet)
                # Reading one packet ahead keeps the line busy although sleeping is not exact.
                await asyncio.sleep(sent_at - time.monotonic() - PACKET / BYTES_A_SECOND)
        finally:
            later(ONE_WAY_SECONDS + 2 * PACKET / BYTES_A_SECOND, writer.close)


def visit(browser, access) -> tuple[float, ...]:
    line = SlowLine(httpx.URL(access.url).port)
    link = str(httpx.URL(access.url).copy_with(port=line.port))
    with browser.new_context(viewport={"width": 1280, "height": 800}) as context:
        context.set_default_timeout(180_000)
        page = context.new_page()

        def first_visit() -> None:
            page.goto(link, wait_until="domcontentloaded")
            page.fill("#email", access.login)
            page.fill("#password", access.password)
            page.click("button[type=submit]", no_wait_after=True)
            page.wait_for_selector(TEXT)

        def second_visit() -> None:
            page.goto(link, wait_until="commit")
            page.wait_for_selector(TEXT)

        def submit() -> None:
            before = page.inner_text(TEXT)
            page.keyboard.press("Control+Enter")
            page.wait_for_function(
                "([text, before]) => (document.querySelector(text)?.innerText ?? before) != before",
                arg=[TEXT, before],
            )

        first, downloaded = timed(first_visit)[0], line.received
        page.keyboard.press("Escape")
        submits = []
        for _ in range(SUBMITS):
            for key in "1q":
                page.wait_for_timeout(700)
                page.keyboard.press(key)
            page.wait_for_timeout(1500)
            submits.append(timed(submit)[0])
        page.goto("about:blank")
        return first, downloaded / 1e6, timed(second_visit)[0], median(submits)


def main() -> None:
    articles, results = real_articles(ITEMS), {}
    with (
        tempfile.TemporaryDirectory() as scratch,
        stock_server(Path(scratch)) as url,
        sync_playwright() as playwright,
    ):
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for server in ("stock Label Studio", "the managed server"):
            with curate.Workspace(Path(scratch, server)) as workspace:
                add_articles(workspace, articles)
                try:
                    curate.studio_up(workspace, port=0) if results else curate.studio_connect(
                        workspace, url, token=LEGACY_TOKEN
                    )
                    results[server] = visit(
                        browser, curate.annotate_start(workspace, annotators="a").annotators[0]
                    )
                finally:
                    curate.studio_down(workspace)
        browser.close()
    ratios = [peer / ours for peer, ours in zip(*results.values(), strict=True)]
    show_table(
        ("", "Link to first item, s", "Downloaded, MB", "A later visit, s", "Submit to next item, s"),
        [*((name, *figures) for name, figures in results.items()), ("stock over managed", *ratios)],
        "At 1.6 Mbit/s. Targets: the first item 2 x as fast, and the next item no slower",
    )


if __name__ == "__main__":
    main()
