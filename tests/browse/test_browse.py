import json
import signal
import subprocess
from urllib.parse import urlsplit

import httpx
import lxml.html
import pytest

import curate
from curate.browse import lists
from curate.browse.app import create_app
from curate.browse.cuts import marked
from curate.schemas.articles import Evidence
from curate.schemas.text_rules import TextRules
from curate.store.workspace import Workspace
from curate.text.model_text import TextMaker
from tests.conftest import COMMAND
from tests.curation.audit.invented import fakes, hold_round, invented_rows, store

MARKUP = "</textarea><img src=x onerror=document.title='ran'><script>document.title='ran'</script>"
FOOTER = "আমাদের পাতাটি সবার সাথে শেয়ার করুন"


def client_of(workspace):
    client = create_app(workspace, "secret").test_client()
    assert client.get("/?token=secret").status_code == 200
    return client


def page_of(client, path, **arguments):
    response = client.get(path, query_string=arguments or None, follow_redirects=True)
    assert response.status_code == 200, response.text
    return lxml.html.fromstring(response.text)


def words(page, selector):
    return [" ".join(" ".join(each.itertext()).split()) for each in page.cssselect(selector)]


def listed(page):
    return [link.get("href").removeprefix("/row/") for link in page.cssselect(".rows a.headline")]


@pytest.fixture(scope="module")
def studied(tmp_path_factory):
    """The first 12 rows have the wrong label, and the last is a copy of the one before."""
    folder = tmp_path_factory.mktemp("studied")
    rows = invented_rows(400, signal=True)
    for row in fakes(rows):
        row["body"] += f"\n{FOOTER}"
        row["evidence"] = Evidence(url="javascript:alert(1)", headline=MARKUP)
    rows[-1] = rows[-2] | {"id": rows[-1]["id"]}
    for row in rows[:12]:
        row["given_label"] = "authentic" if row["given_label"] == "fake" else "fake"
    with Workspace(folder / "workspace") as workspace:
        hold_round(store(workspace, rows), rows[20:22], folder)
        curate.build_splits(workspace)
        curate.audit(workspace)
        yield workspace, rows


@pytest.fixture
def small(workspace):
    rows = invented_rows(40) + [row | {"source": "other"} for row in invented_rows(10, lang="fa")]
    rows[0] |= {"body": "\nfirst\r\n\u202bsecond\u202c", "extra": {"desk": "night"}}
    return client_of(store(workspace, rows)), rows


def test_only_the_pages_own_requests_with_the_token_are_answered(workspace):
    (row,) = rows = invented_rows(1)
    stranger, client = create_app(store(workspace, rows), "secret").test_client(), client_of(workspace)
    for path in ("/", "/?token=wrong", "/?token=গোপন", "/static/keys.js", f"/row/{row['id']}"):
        assert stranger.get(path).status_code == 403
    assert stranger.post(f"/row/{row['id']}", data={"action": "drop"}).status_code == 403
    assert stranger.get("/?token=secret", headers={"Host": "elsewhere.example"}).status_code == 400
    for headers in ({"Origin": "http://localhost:8080"}, {"Origin": "null"}, {"Sec-Fetch-Site": "same-site"}):
        assert client.post(f"/row/{row['id']}", data={"action": "drop"}, headers=headers).status_code == 403
    assert curate.show(workspace, row["id"]).dropped is None


def test_filters_count_what_they_would_give_and_follow_other_commands(small, workspace):
    client, rows = small
    page = page_of(client, "/", source="other")
    assert words(page, "#source li") == ["invented 40", "other 10"]
    assert words(page, "#label li") == ["fake 5", "authentic 5"]
    assert listed(page) == [row["id"] for row in rows[:39:-1]]
    curate.edit(workspace, rows[40]["id"], label="authentic")
    curate.drop(workspace, rows[42]["id"])
    store(workspace, [row | {"source": "other"} for row in invented_rows(2, seed=1)])
    page = page_of(client, "/", source="other")
    assert words(page, "#label li") == ["authentic 7", "fake 4"]
    assert listed(page_of(client, "/", stage="dropped")) == [rows[42]["id"]]
    assert listed(page_of(client, "/", where="desk=night")) == [rows[0]["id"]]
    curate.edit(workspace, rows[1]["id"], set=["desk=Night"])
    curate.edit(workspace, rows[0]["id"], set=["desk="])
    assert listed(page_of(client, "/", where="desk=night")) == [rows[1]["id"]]
    assert "No row has a column" in client.get("/?where=shift=night").text
    assert len({id_ for number in (1, 2, 3) for id_ in listed(page_of(client, "/", page=number))}) == 51
    assert "cannot read the date" in client.get("/?since=soon").text


def test_search_gives_the_commands_rows_and_takes_an_id(small, workspace, monkeypatch):
    client, rows = small
    for asked in ({}, {"label": "authentic"}):
        found = curate.search(workspace, rows[3]["headline"], n=50, **asked).to_frame()["id"].tolist()
        assert listed(page_of(client, "/", q=rows[3]["headline"], **asked)) == found[:25]
        assert found[0] == rows[3]["id"]
    assert listed(page_of(client, "/", q=rows[0]["headline"], where="desk=night")) == [rows[0]["id"]]
    monkeypatch.setattr(lists, "MOST_READ", 3)
    pages = [page_of(client, "/", q=rows[3]["body"], more=1, page=number) for number in (1, 2)]
    assert listed(pages[0])[0] == rows[3]["id"] and len({*listed(pages[0]), *listed(pages[1])}) == 40
    assert words(page_of(client, "/", q=rows[3]["id"][:8]), "h1") == [rows[3]["headline"]]


def test_an_edit_changes_only_what_was_typed_and_never_overwrites_a_later_one(small, workspace):
    client, (row, *_) = small
    path = f"/row/{row['id']}"
    form = {"action": "edit", "seen": "0", "headline": "new", "body": "\r\nfirst\r\n\u202bsecond\u202c"}
    assert "\u202bsecond\u202c</textarea>" in client.get(path).text
    assert client.post(path, data=form | {"reason": "typo"}).status_code == 303
    (change,) = curate.show(workspace, row["id"]).history
    assert (change.field, change.new, change.reason) == ("headline", "new", "typo")
    refused = client.post(path, data=form | {"headline": "from an old tab"})
    assert refused.status_code == 400 and "from an old tab</textarea>" in refused.text
    assert curate.show(workspace, row["id"]).headline == "new"


def test_each_merge_conflict_is_shown_and_settled_on_the_rows_page(small, workspace, tmp_path):
    client, (_, row, *_) = small
    path, middle = f"/row/{row['id']}", " ".join(f"w{number}" for number in range(100))
    with Workspace(tmp_path / "colleague") as other:
        store(other, [row])
        curate.edit(other, row["id"], headline="their words", body=f"A {middle} Z", label="fake", topic="b")
    curate.edit(
        workspace, row["id"], headline="our words", body=f"a {middle} z", label="authentic", topic="a"
    )
    curate.merge(workspace, other.root)
    assert listed(page_of(client, "/", stage="disputed")) == [row["id"]]
    page = page_of(client, path)
    assert words(page, "#conflicts mark") == ["a", "z", "A", "Z", "our", "their"]
    for shown in (words(page, "#conflicts")[0], repr(curate.show(workspace, row["id"]))):
        assert "A w0 w1 w2 w3 w4 w5 ... w94" in shown
    rulings = [
        "The merged workspaces ruled differently: authentic here, and fake in colleague.",
        "The merged workspaces ruled differently on the topic: a here, and b in colleague.",
    ]
    assert words(page, "#conflicts .detail") == rulings
    assert rulings[0] in repr(curate.show(workspace, row["id"]))
    for form in ({"theirs": "headline"}, {"ours": "body"}, {"label": "fake"}):
        client.post(path, data=form)
    assert words(page_of(client, path), "#conflicts .detail, #conflicts mark") == rulings[1:]
    client.post(path, data={"action": "edit", "topic": "b"})
    assert words(page_of(client, path), "h1, #conflicts") == ["their words"]
    assert curate.show(workspace, row["id"]).body == f"a {middle} z"


def test_a_rows_page_shows_cuts_votes_copies_and_split(studied):
    workspace, rows = studied
    client = client_of(workspace)
    page = page_of(client, f"/row/{rows[20]['id']}")
    assert words(page, "#stored .text del") == [FOOTER] and FOOTER not in words(page, "#model")[0]
    assert len(words(page, "#votes .badge")) == 3 and "in default" in words(page, "#about")[0]
    assert not page.xpath("//a[starts-with(@href, 'javascript')] | //img") and MARKUP in page.text_content()
    assert listed(page_of(client, f"/row/{rows[-1]['id']}")) == [rows[-2]["id"]]


def test_the_framing_of_a_question_is_marked_as_cut():
    maker = TextMaker(TextRules(drop_questions=True))
    headline, _ = marked(maker, "সেতু কি ভেঙে পড়েছে?", "", "bn", "site")
    assert [piece.text for piece in headline if piece.cut_as] == ["কি", "?"]


def test_a_runs_errors_come_most_confident_first_with_their_words(studied):
    workspace, _ = studied
    scores = curate.evaluate(workspace).results[0]
    client = client_of(workspace)
    errors = page_of(client, page_of(client, "/runs").cssselect(".rows a")[0].get("href"))
    confidences = [float(line.split("(")[1][:5]) for line in words(errors, ".detail")]
    assert len(confidences) == round(scores.n * (1 - scores.accuracy)) > 1
    assert confidences == sorted(confidences, reverse=True) and errors.cssselect("mark")
    assert f"{confidences[0]:.3f}" in words(page_of(client, f"/row/{listed(errors)[0]}"), "#predictions")[0]


def test_the_lead_works_through_the_audit_by_keyboard(browser, studied):
    workspace, rows = studied
    served = curate.browse_rows(workspace)
    page = browser.new_page(viewport={"width": 390, "height": 844})

    def press(key):
        with page.expect_navigation():
            page.keyboard.press(key)

    try:
        page.goto(served.url)
        assert "token" not in page.url
        page.click("text=Audit")
        page.click("text=Likely label errors")
        page.wait_for_url("**/label_errors")
        assert page.locator(".rows li").count() > 10
        page.keyboard.press("j")
        press("Enter")
        wrong = next(row for row in rows[:12] if row["id"] in page.url)
        right = "fake" if wrong["given_label"] == "authentic" else "authentic"
        page.keyboard.type("rread it")
        page.keyboard.press("Escape")
        press(right[0])
        assert "read it" in page.inner_text("#history")
        assert curate.show(workspace, wrong["id"]).label == right
        page.keyboard.press("e")
        page.keyboard.insert_text(MARKUP)
        press("Control+Enter")
        assert MARKUP in page.inner_text("h1") and page.title() != "ran"
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        press("u")
        assert curate.show(workspace, wrong["id"]).headline == wrong["headline"]
        press("j")
        press("d")
        assert curate.show(workspace, urlsplit(page.url).path.removeprefix("/row/")).dropped
        press("l")
        assert page.locator(".rows .badge", has_text="corrected").count() == 1
    finally:
        served.stop()


def test_the_command_prints_its_address_and_serves_until_ctrl_c(workspace):
    command = [COMMAND, "-C", store(workspace, invented_rows(4)).root, "browse", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as served:
        try:
            url = json.loads("".join(served.stdout.readline() for _ in range(3)))["url"]
            assert url.startswith("http://127.0.0.1:") and "4 rows" in httpx.get(url, trust_env=False).text
        finally:
            served.send_signal(signal.SIGINT)
    assert served.returncode == 130
