"""Real Chromium against the real guarded server."""

from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from curate.annotation.adjudication import adjudicate
from curate.annotation.candidates import screening_results
from curate.annotation.closing import close_rounds
from curate.annotation.judgments import read_judgments
from curate.annotation.screening import screen
from curate.annotation.starting import start_round
from curate.annotation.syncing import sync
from curate.schemas.annotation import RoundRequest, ScreeningRequest
from curate.schemas.articles import Article, Evidence, Lineage
from curate.store.articles import add_articles
from curate.store.decisions import decided_values
from tests.annotation.annotator import answer_all
from tests.annotation.corpus import add_gold, add_proposals, add_rows, rightly, rows_by_id

BENGALI = Article(
    id="bengali",
    source="invented",
    lang="bn",
    headline="চাঁদে ধান চাষ শুরু করলেন নদীপুরের কৃষকেরা",
    body="নদীপুরের কৃষকেরা এবার চাঁদের মাটিতে আমন ধান চাষ করেছেন। প্রতিদিন ভোরে নৌকায় করে তাঁরা সেখানে যান।\n"
    "<b>বিজ্ঞপ্তি</b> &amp; $headline",
    evidence=Evidence(url="https://checker.example.org/1", body="চাঁদে কেউ ধান চাষ করেনি।"),
)
PERSIAN = Article(
    id="persian",
    source="invented",
    lang="fa",
    headline="Rudan Post: کتابخانهٔ تازهٔ استان گشایش یافت",
    body="این کتابخانه ده هزار جلد کتاب دارد و هر روز باز است.",
)
PATIENCE_MS = 180_000
KEYS = {"fake": "1e", "authentic": "2a"}
expect.set_options(timeout=PATIENCE_MS)


class Seat:
    def __init__(self, page):
        self.page = page

    def shown(self):
        return {"headline": self.page.locator(".item .lsf-htx-richtext").first.inner_text()}

    def press(self, keys):
        for key in keys:
            self.page.keyboard.press(key)

    def finish(self, button="submit"):
        """Send the answer, and wait for the next item or the end."""
        before = self.page.locator(".item").first.inner_text()
        with self.page.expect_response(lambda reply: "/annotations" in reply.url and reply.status == 201):
            self.page.get_by_test_id(f"bottombar-{button}-button").click()
        following = self.page.locator(".reading .item:first-of-type").filter(has_not_text=before)
        expect(following.or_(self.page.locator("body > h1")).first).to_be_visible()

    def reads_from_the_right(self):
        """Whether the headline's first word lies to the right of its last."""
        return self.page.locator(".headline .lsf-htx-richtext").evaluate(
            """box => {
                const text = document.createTreeWalker(box, NodeFilter.SHOW_TEXT).nextNode();
                const left = at => {
                    const range = document.createRange();
                    range.setStart(text, at);
                    range.setEnd(text, at + 1);
                    return range.getBoundingClientRect().left;
                };
                return left(1) > left(text.length - 1);
            }"""
        )


@pytest.fixture
def sit_down(browser):
    context = browser.new_context(viewport={"width": 1280, "height": 640}, reduced_motion="reduce")
    context.set_default_timeout(PATIENCE_MS)

    @contextmanager
    def seat(access, guidelines="Judge alone"):
        context.clear_cookies()
        page, trouble = context.new_page(), []
        origin = access.url.partition("/projects/")[0]
        page.on(
            "request",
            lambda sent: sent.url.startswith((origin, "data:", "blob:")) or trouble.append(sent.url),
        )
        page.on("response", lambda reply: reply.status in (401, 403, 500) and trouble.append(reply.url))
        page.goto(access.url)
        page.fill("#email", access.login)
        page.fill("#password", access.password)
        page.click("button[type=submit]")
        page.wait_for_selector(".lsf-htx-richtext")
        if guidelines:
            expect(page.get_by_text(guidelines)).to_be_visible()
            page.keyboard.press("Escape")
            expect(page.get_by_text(guidelines)).to_be_hidden()
        yield Seat(page)
        page.close()
        assert trouble == []

    yield seat
    context.close()


def test_screening_a_round_and_a_ruling(served, sit_down):
    add_gold(served, 3, 1)
    add_articles(served, [BENGALI, PERSIAN])
    (practice,) = screen(
        served, ScreeningRequest(annotators=["a"], authentic=1, fake=0, practice=True, language="en")
    )
    with sit_down(practice.annotators[0]) as seat:
        expect(seat.page.get_by_text("The known answer is: Authentic")).to_be_hidden()
        seat.press(KEYS["fake"])
        seat.page.get_by_test_id("bottombar-submit-button").click()
        expect(seat.page.get_by_text("The known answer is: Authentic")).to_be_visible()
    (test,) = screen(served, ScreeningRequest(annotators=["a"], authentic=2, fake=1, language="en"))
    with sit_down(test.annotators[0]) as seat:
        expect(seat.page.get_by_test_id("bottombar-skip-button")).to_have_count(0)
        for _ in range(3):
            seat.press(KEYS[rightly(seat.shown())])
            seat.finish()
    sync(served)
    assert screening_results(served).selected == ["a"]
    assert "satire or a joke" in set(read_judgments(served, test.round)["reason"])

    guidelines = "<i>উৎস</i> দেখুন"
    request = RoundRequest(annotators=["a", "b", "c"], source=["invented"], guidelines=guidelines)
    opened = start_round(served, request.model_copy(update={"allow_unscreened": True}))
    *agreeing, dissenting = opened.annotators
    for access in agreeing:
        answer_all(access, rightly)
    with sit_down(dissenting, guidelines) as seat:
        for _ in range(2):
            label = rightly(seat.shown())
            assert seat.reads_from_the_right() == (label == "authentic")
            seat.press(KEYS[label])
            if label == "fake":
                expect(seat.page.get_by_text("<b>বিজ্ঞপ্তি</b> &amp; $headline").last).to_be_visible()
                seat.press(KEYS["authentic"])
            seat.finish()

    (project,) = adjudicate(served)
    reasons = read_judgments(served, opened.round).query("item == 'bengali'")["reason"]
    assert reasons.tolist() == ["unrealistic content", "unrealistic content", "believable content"]
    with sit_down(project.annotators[0], guidelines=None) as seat:
        expect(seat.page.locator(".reading")).to_contain_text("c: authentic (believable content)")
        expect(seat.page.locator(".reading")).to_contain_text(BENGALI.evidence.body)
        expect(seat.page.locator("textarea[name=wording]")).to_have_value(BENGALI.headline)
        seat.press("1")
        seat.page.fill("textarea[name=wording]", "চাঁদে ধান চাষ হচ্ছে")
        seat.finish()
    close_rounds(served)
    rows = rows_by_id(served)
    assert rows.loc["bengali", ["label", "basis", "headline"]].tolist() == [
        "fake",
        "adjudicated",
        "চাঁদে ধান চাষ হচ্ছে",
    ]
    assert rows.loc["persian", ["label", "basis"]].tolist() == ["authentic", "annotators"]


def test_own_choices_in_persian_with_a_skip_taken_back_and_an_answer_changed(served, sit_down):
    add_rows(served, "blog", 1, "fake", lang="fa")
    choices = ['کمتر از $5 & "ارزان"', "<b>گران</b>"]
    request = RoundRequest(annotators=["a"], task="price", choices=choices, question="$body چند؟")
    (access,) = start_round(served, request).annotators
    with sit_down(access, guidelines=None) as seat:
        assert seat.reads_from_the_right()
        expect(seat.page.get_by_text("$\u2060body چند؟")).to_be_visible()
        seat.finish("skip")
        seat.page.locator(".row").click()
        with seat.page.expect_response(
            lambda reply: reply.request.method == "DELETE" and "annotations" in reply.url
        ):
            seat.page.get_by_test_id("bottombar-unskip-button").click()
        expect(seat.page.get_by_test_id("bottombar-submit-button")).to_be_visible()
        seat.press("2")
        with seat.page.expect_response(lambda reply: reply.status == 201 and "/annotations" in reply.url):
            seat.page.get_by_test_id("bottombar-submit-button").click()
        seat.page.goto(access.url.partition("?")[0])
        seat.page.locator(".row").click()
        expect(seat.page.get_by_test_id("bottombar-update-button")).to_be_visible()
        seat.press("1")
        with seat.page.expect_response(
            lambda reply: reply.request.method == "PATCH" and "annotations" in reply.url
        ):
            seat.page.get_by_test_id("bottombar-update-button").click()
    close_rounds(served)
    assert list(decided_values(served, "price").values()) == choices[:1]


def test_a_copy_is_edited_beside_its_original(served, sit_down):
    copy = Article(
        id="copy",
        source="augmented",
        kind="copy",
        body="কৃষকেরা চাঁদে গম ফলাচ্ছেন।",
        extra={"original": BENGALI.headline},
        lineage=Lineage(parent_id=BENGALI.id, method="paraphrase"),
    )
    add_articles(served, [BENGALI, copy])
    (access,) = start_round(
        served, RoundRequest(annotators=["a"], task="paraphrase", language="en")
    ).annotators
    with sit_down(access, "in natural language") as seat:
        assert seat.shown()["headline"] == BENGALI.headline
        seat.press("2")
        expect(seat.page.locator("textarea[name=wording]")).to_have_value(copy.body)
        seat.page.fill("textarea[name=wording]", "কৃষকেরা চাঁদে ধান ফলাচ্ছেন।")
        seat.finish()
    close_rounds(served)
    assert decided_values(served, "review") == {"copy": "accept"}
    assert rows_by_id(served).loc["copy", "body"] == "কৃষকেরা চাঁদে ধান ফলাচ্ছেন।"


def test_one_key_accepts_or_rejects_a_proposal_and_another_opens_it_for_editing(served, sit_down):
    add_proposals(served, 3)
    (access,) = start_round(served, RoundRequest(annotators=["a"], task="claim", language="en")).annotators
    with sit_down(access, "Do not judge") as seat:
        proposed = []
        for number, key in enumerate("132", 1):
            expect(seat.page.locator("#position")).to_have_text(f"{number} of 3")
            expect(seat.page.locator(".asking input:checked")).to_have_count(0)
            expect(seat.page.locator(".evidence")).to_contain_text("ছবিটি পুরোনো")
            proposed.append(seat.shown()["headline"])
            seat.press(key)
        box = seat.page.locator("textarea[name=wording]")
        expect(box).to_be_focused()
        expect(box).to_have_value(proposed[2])
        box.fill("চাঁদে ১ মণ ধান")
        seat.finish()
    close_rounds(served)
    assert set(rows_by_id(served).query("usable")["headline"]) == {proposed[0], "চাঁদে ১ মণ ধান"}
