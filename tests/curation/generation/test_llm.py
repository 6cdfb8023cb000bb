import threading
from collections import Counter

import pytest

from curate import web
from curate.curation.generation import llm
from curate.curation.generation.augment import augment
from curate.curation.generation.llm import KEY_VARIABLE, Chat
from curate.schemas import faults
from curate.schemas.errors import CurateError, UsageError
from curate.store.versions import splits_names
from tests.curation.generation.helpers import article_text, chat_server, completion, reworded, store_splits

KEY = "made-up-key-for-a-test"
PASSAGE = ("The bridge opened.", "7")


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(web, "FIRST_WAIT_SECONDS", 0.001)


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("<think>hm</think>\nSure, here it is:\n\n“It opened.”", {"texts": ["It opened."]}),
        ("Here is the paraphrase: It opened.", {"texts": ["It opened."]}),
        ("It opened.\n\nNote: I kept the tone and all names as asked.", {"texts": ["It opened."]}),
        ("The bridge: it opened.", {"texts": ["The bridge: it opened."]}),
        ((200, {}, {"choices": []}), {"fault": faults.EMPTY}),
        ((200, {}, {"choices": [{"finish_reason": "content_filter: SAFETY"}]}), {"fault": faults.REFUSED}),
        (completion(None), {"fault": faults.EMPTY}),
        (completion("The bri", "length"), {"fault": faults.CUT_OFF}),
        (completion(None, refusal="No."), {"fault": faults.REFUSED}),
        (completion("", "content_filter"), {"fault": faults.REFUSED}),
        ("I'm sorry, but I can't help with that.", {"fault": faults.REFUSED}),
        ("I’m sorry, but the bridge is not something I can reword.", {"fault": faults.REFUSED}),
        ("দুঃখিত, এটি করা সম্ভব নয়।", {"fault": faults.REFUSED}),
        ((400, {}, {"error": {"code": "content_filter"}}), {"fault": faults.REFUSED}),
        ((400, {}, {"error": {"code": "invalid_prompt"}}), {"fault": faults.REFUSED}),
        ((400, {}, {"error": {"code": "context_length_exceeded"}}), {"fault": faults.TOO_LONG}),
        ((400, {}, {"error": {"message": "prompt is too long: 9 tokens"}}), {"fault": faults.TOO_LONG}),
        ((500, {}, {"error": "the request exceeds the available context size"}), {"fault": faults.TOO_LONG}),
        ((413, {}, {}), {"fault": faults.TOO_LONG}),
        (completion([{"type": "refusal", "refusal": "No."}]), {"fault": faults.REFUSED}),
        (
            completion([{"type": "reasoning", "text": "Hm."}, {"type": "text", "text": "It "}, "opened."]),
            {"texts": ["It opened."]},
        ),
    ],
)
def test_each_kind_of_reply_is_understood(reply, expected):
    with chat_server(lambda *_: reply) as chat:
        assert Chat(chat.url + "/", "mock")([PASSAGE]) == [expected]
    assert [request["path"] for request in chat.requests] == ["/v1/chat/completions"]


def test_an_objection_in_unknown_words_drops_only_the_passage_that_it_is_about():
    with chat_server(lambda text, _: (400, {}, {"error": "E17"}) if "bridge" in text else "Fine.") as chat:
        assert Chat(chat.url, "mock")([PASSAGE, ("Good.", "7")]) == [
            {"fault": faults.REFUSED},
            {"texts": ["Fine."]},
        ]


def test_an_empty_account_is_told_at_once_in_the_server_s_words():
    error = {"message": "You exceeded your current quota.", "code": "insufficient_quota"}
    with chat_server(lambda *_: (429, {}, {"error": error})) as chat, pytest.raises(UsageError) as raised:
        Chat(chat.url, "mock")([PASSAGE])
    assert "You exceeded your current quota. The replies" in str(raised.value)
    assert len(chat.requests) == 1


def test_rate_limits_server_errors_time_outs_and_refused_options_are_tried_again(monkeypatch):
    waits, over = [], threading.Event()

    class NoWaiting(threading.Event):
        def wait(self, timeout=None):
            waits.append(timeout)

    def answer(_, request):
        match len(chat.requests):
            case 1:
                return 429, {"Retry-After": "17"}, {}
            case 2:
                return 503, {}, {}
            case 3:
                over.wait(30)
        return (400, {}, {"error": "temperature is not supported"}) if "temperature" in request else "Done."

    monkeypatch.setattr(llm, "Event", NoWaiting)
    with chat_server(answer) as chat:
        assert Chat(chat.url, "mock", timeout=1)([PASSAGE]) == [{"texts": ["Done."]}]
        over.set()
    assert waits[:3] == [17, 0.002, 0.004]


def test_a_text_without_an_answer_is_asked_for_again_by_the_next_run(workspace):
    texts = [article_text(number) for number in range(6)]
    store_splits(workspace, texts)
    with chat_server(lambda text, _: (500, {}, {}) if text == texts[0] else reworded(text)) as chat:
        assert augment(workspace, chat.settings()).dropped[faults.NO_ANSWER] == 1
        chat.answer = lambda text, _: reworded(text)
        assert augment(workspace, chat.settings()).copies == 6
    asked = Counter(request["messages"][-1]["content"] for request in chat.requests)
    assert asked == {**dict.fromkeys(texts, 1), texts[0]: llm.RETRIES + 2}


@pytest.mark.parametrize(
    ("reply", "error", "message"),
    [
        ((401, {}, {"error": f"bad key {KEY}"}), UsageError, KEY_VARIABLE),
        ((404, {}, {"error": f"no such model for {KEY}"}), UsageError, "no such model"),
        ((400, {}, {"error": "unknown model"}), UsageError, "unknown model"),
        ((200, {}, ["not", "a", "completion"]), UsageError, "OpenAI-compatible"),
        ((429, {}, {}), CurateError, "keeps failing"),
    ],
)
def test_an_endpoint_that_cannot_work_ends_the_run_without_showing_the_key(
    workspace, monkeypatch, reply, error, message
):
    monkeypatch.setenv(KEY_VARIABLE, KEY)
    store_splits(workspace, [article_text(number) for number in range(6)])
    with chat_server(lambda *_: reply) as chat, pytest.raises(error, match=message) as raised:
        augment(workspace, chat.settings())
    assert KEY not in str(raised.value)
    assert splits_names(workspace) == ["default"]


def test_a_stopped_server_is_named():
    with chat_server() as chat:
        pass
    with pytest.raises(CurateError, match="keeps failing"):
        Chat(chat.url, "mock")([PASSAGE])


@pytest.mark.parametrize(
    "address", ["localhost:8000", f"http://me:{KEY}@localhost/v1", f"http://localhost?k={KEY}"]
)
def test_an_address_that_is_malformed_or_holds_a_key_is_refused(address):
    with pytest.raises(UsageError) as raised:
        Chat(address, "mock")
    assert KEY not in str(raised.value)


def test_the_key_is_sent_and_is_never_stored_or_printed(workspace, curate):
    store_splits(workspace, [article_text(number) for number in range(4)])
    with chat_server() as chat:
        environment = {KEY_VARIABLE: KEY, "OPENAI_API_KEY": "meant-for-another-server"}
        done = curate("augment", "--name", "more", *chat.arguments, "--json", env=environment)
    assert {request["key"] for request in chat.requests} == {f"Bearer {KEY}"}
    assert '"copies": 4' in done.stdout
    assert KEY not in done.stdout + done.stderr
    assert not any(KEY.encode() in path.read_bytes() for path in workspace.root.rglob("*") if path.is_file())
