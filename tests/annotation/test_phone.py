"""Real Chromium with a phone's screen and touch, against the real guarded server."""

import re
import socket

import httpx
import pytest
from playwright.sync_api import expect

from curate.annotation.judgments import read_judgments
from curate.annotation.starting import start_round
from curate.annotation.studio import managed
from curate.annotation.studio.servers import reset_password
from curate.annotation.syncing import sync
from curate.annotation.wording import wording
from curate.schemas.annotation import RoundRequest
from curate.schemas.errors import UsageError
from tests.annotation.annotator import Annotator
from tests.annotation.corpus import add_rows
from tests.annotation.network import documented_proxy, free_port

WIDTH, HEIGHT, FINGER = 390, 844, 44
PATIENCE_MS = 180_000
expect.set_options(timeout=PATIENCE_MS)


class Phone:
    def __init__(self, page, screenshots):
        self.page, self.screenshots = page, screenshots

    def speak(self, language):
        self.words = wording(language).messages | wording(language).titles

    def button(self, word):
        return self.page.get_by_role("button", name=self.words[word], exact=True)

    def within_reach(self, control):
        """Its box, once it is known to be whole on the screen, uncovered, and large enough for a finger."""
        expect(control).to_be_in_viewport(ratio=0.99)
        box = control.bounding_box()
        assert min(box["width"], box["height"]) >= FINGER
        middle = [box["x"] + box["width"] / 2, box["y"] + box["height"] / 2]
        assert control.evaluate("(control, at) => control.contains(document.elementFromPoint(...at))", middle)
        return box

    def tap(self, control):
        self.within_reach(control)
        control.tap()

    def log_in(self, login, password):
        for box, text in (("login", login), ("password", password)):
            self.within_reach(self.page.get_by_label(self.words[box]))
            self.page.get_by_label(self.words[box]).fill(text)
        self.look("login")
        self.tap(self.button("log_in"))

    def choose(self, label, reason):
        choices = self.page.locator(".asking label:visible")
        choices.filter(has_text=self.words[label]).scroll_into_view_if_needed()
        choices.filter(has_text=self.words[label]).tap()
        self.within_reach(choices.nth(5))
        self.tap(choices.filter(has_text=self.words[reason]))

    def is_at(self, position):
        expect(self.page.locator("#position")).to_have_text(position)
        expect(self.button("submit")).to_be_disabled()
        expect(self.page.locator(".asking input:checked")).to_have_count(0)

    def has_finished(self):
        expect(self.page.get_by_role("heading")).to_have_text(self.words["done"])

    def look(self, name):
        assert self.page.evaluate("document.documentElement.scrollWidth") <= WIDTH
        assert not re.findall("[a-z]+", self.page.locator("body").inner_text())
        self.page.screenshot(path=self.screenshots / f"{name}.png")


@pytest.fixture
def phone(browser, tmp_path):
    screen = {"viewport": {"width": WIDTH, "height": HEIGHT}, "has_touch": True, "is_mobile": True}
    # The proxy's certificate is made by the test.
    with browser.new_context(**screen, ignore_https_errors=True, reduced_motion="reduce") as context:
        context.set_default_timeout(PATIENCE_MS)
        page, errors = context.new_page(), []
        page.on("pageerror", errors.append)
        page.on("response", lambda reply: reply.status in (403, 500) and errors.append(reply.url))
        yield Phone(page, tmp_path)
    assert errors == []


def stored(workspace):
    sync(workspace)
    return sorted(read_judgments(workspace, "round-1")["reason"])


def test_a_bengali_annotator_loses_the_network_and_their_password_and_no_answer(served, phone):
    add_rows(served, "blog", 3)
    guidelines = "# নিয়ম\n\n" + "- **মন দিয়ে** পড়ুন\n" * 40
    (access,) = start_round(served, RoundRequest(annotators=["phone"], guidelines=guidelines)).annotators
    page = phone.page
    phone.speak("bn")
    page.goto(access.url.partition("/projects/")[0])
    phone.log_in("phone", f" {access.password}\u200f")
    expect(page.locator("dialog h1")).to_have_text("নিয়ম")
    phone.is_at("৩টির মধ্যে ১")
    phone.look("guidelines")
    phone.tap(phone.button("ok"))

    assert page.locator(".item").last.bounding_box()["width"] > 0.9 * WIDTH
    submit, skip = (phone.within_reach(phone.button(word)) for word in ("submit", "skip"))
    assert submit["y"] - skip["y"] > HEIGHT / 2
    assert page.locator(".app-wrapper :is(button, a):visible").count() == 2
    phone.choose("fake", "satire or a joke")
    phone.look("choices")
    page.context.set_offline(True)
    phone.tap(phone.button("submit"))
    expect(page.get_by_role("status")).to_have_text(phone.words["offline"])
    phone.look("offline")
    page.context.set_offline(False)
    phone.is_at("৩টির মধ্যে ২")
    expect(page.locator("#left")).to_have_text("বাকি ২টি")

    phone.tap(phone.button("back"))
    phone.within_reach(phone.button("update"))
    expect(phone.button("skip")).to_be_hidden()
    phone.tap(phone.button("next"))
    phone.is_at("৩টির মধ্যে ২")
    # Without drafts, the first that the server hears of this choice is the answer.
    page.route("**/drafts*", lambda route: route.fulfill(json={}))
    phone.choose("authentic", "reliable source")
    account = reset_password(served, "phone")
    phone.tap(phone.button("submit"))
    expect(page.get_by_text(phone.words["logged_out"])).to_be_visible()
    phone.tap(phone.button("log_in"))
    phone.log_in(account.login, account.password)
    phone.is_at("৩টির মধ্যে ৩")
    phone.tap(phone.button("skip"))
    phone.has_finished()
    phone.look("done")
    assert stored(served) == ["reliable source", "satire or a joke"]


def test_a_persian_annotator_works_through_the_tls_proxy_and_changes_an_answer(workspace, phone, tmp_path):
    add_rows(workspace, "blog", 2, "fake", lang="fa")
    page, port = phone.page, free_port()
    phone.speak("fa")
    try:
        status = managed.up(workspace, port=0, public_url=f"https://127.0.0.1:{port}/")
        with documented_proxy(tmp_path, port, status.url) as trust:
            (access,) = start_round(workspace, RoundRequest(annotators=["a"])).annotators
            assert access.url.startswith(f"https://127.0.0.1:{port}/projects/")
            remote = Annotator(access, verify=trust)
            assert remote.is_logged_in and all(cookie.secure for cookie in remote.http.cookies.jar)
            home = remote.http.get("/", follow_redirects=True)
            assert home.url.scheme == "https" and status.url not in home.text
            assert remote.http.get("/api/invite").status_code == 403
            page.goto(access.url)
            phone.log_in(access.login, "wrong")
            expect(page.get_by_role("alert")).to_have_text(phone.words["wrong_login"])
            with page.expect_response("**/react-app/main.css*") as download:
                phone.log_in(access.login, access.password)
            assert download.value.headers["content-encoding"] == "gzip"
            assert "max-age" in download.value.headers["cache-control"]
            phone.tap(phone.button("ok"))
            for position in ("۱ از ۲", "۲ از ۲"):
                phone.is_at(position)
                assert page.locator(".asking .ant-radio").first.bounding_box()["x"] > WIDTH / 2
                phone.choose("fake", "unrealistic content")
                phone.look("choices")
                phone.tap(phone.button("submit"))
            phone.has_finished()
            phone.tap(page.locator(".row").last)
            expect(page.locator(".asking input:checked")).to_have_count(2)
            phone.choose("authentic", "believable content")
            phone.tap(phone.button("update"))
            expect(page.locator(".row b")).to_have_text([phone.words["fake"], phone.words["authentic"]])
            phone.look("done")
        assert stored(workspace) == ["believable content", "unrealistic content"]
    finally:
        managed.down(workspace)
    busy = socket.create_server(("127.0.0.1", httpx.URL(status.url).port))
    with busy, pytest.raises(UsageError, match="proxy"):
        managed.up(workspace)
