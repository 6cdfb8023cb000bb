"""A small invented corpus, and an OpenAI-compatible server on loopback."""

import json
import random
import sys
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pandas as pd

from curate.curation.generation.seq2seq import Seq2Seq
from curate.schemas.articles import Article, stable_id
from curate.schemas.generation import AugmentSettings
from curate.schemas.splits import Manifest
from curate.store.articles import add_articles
from curate.store.splits import write_splits

_NO_TORCH = """
import sys
from importlib.machinery import PathFinder

find = PathFinder.find_spec
PathFinder.find_spec = lambda name, *rest: None if name in ("torch", "transformers") else find(name, *rest)
from curate.cli import main

main()
"""
CURATE_WITHOUT_TORCH = (sys.executable, "-c", _NO_TORCH)
_WORDS = """
    river market council bridge farmers school harbour village doctors railway festival budget monsoon clinic
    teachers factory highway island ferry prices harvest court library stadium museum orchard workers storm
    announced repaired visited closed opened delayed funded inspected flooded praised measured painted
"""


def sentence(number, length=12):
    return " ".join(random.Random(number).sample(_WORDS.split(), length)).capitalize() + "."


def article_text(number, sentences=2):
    return " ".join(sentence(1000 * number + offset) for offset in range(sentences))


def add_rows(workspace, rows, source="news", lang="en"):
    """Store (text, label) pairs."""
    articles = [
        Article(
            id=stable_id(text), source=source, body=text, lang=lang, given_label=label, given_basis="imported"
        )
        for text, label in rows
    ]
    add_articles(workspace, articles)
    return articles


def labelled(texts):
    return [(text, ("fake", "authentic")[index % 2]) for index, text in enumerate(texts)]


def store_splits(workspace, train, val=(), test=(), lang="en", text_rules=None, settings=None):
    """The splits `default`, with exactly these texts. Labels alternate, starting with fake."""
    parts = []
    for part, texts in (("train", train), ("val", val), ("test", test)):
        articles = add_rows(workspace, labelled(texts), lang=lang)
        rows = [(row.id, row.body, row.given_label, row.source, row.id, lang) for row in articles]
        parts.append((part, pd.DataFrame(rows, columns=["id", "text", "label", "source", "group", "lang"])))
    write_splits(
        workspace,
        Manifest(name="default", curate_version="0", settings=settings or {}, text=text_rules or {}),
        parts,
    )


def reworded(text, seed=0):
    """The same words in another order, which passes every check that needs no model."""
    words = text.rstrip(".।").lower().replace(".", "").split()
    return " ".join(random.Random(seed).sample(words, len(words))) + "."


def use_generator(monkeypatch, write):
    """Put a function of one text in the place of every seq2seq model. Return the list of what it is asked."""
    asked = []

    def call(_, batch):
        asked.extend(batch)
        return [{"texts": [write(text)], "cut": False} for text, *_ in batch]

    monkeypatch.setattr(Seq2Seq, "__call__", call)
    return asked


def completion(content, finish_reason="stop", **message):
    choice = {"message": {"role": "assistant", "content": content, **message}, "finish_reason": finish_reason}
    return 200, {}, {"choices": [choice]}


@dataclass
class ChatServer:
    answer: object
    """From a passage and the request to a text, or to (status, headers, JSON body)."""
    url: str = ""
    requests: list = field(default_factory=list)

    def settings(self, name="more", **options):
        given = {"methods": ["llm"], "models": {"llm": "mock"}, "endpoint": self.url, "meaning_model": "none"}
        return AugmentSettings(name=name, **given | options)

    @property
    def arguments(self):
        return "--method", "llm", "--endpoint", self.url, "--model", "mock", "--meaning-model", "none"


@contextmanager
def chat_server(answer=lambda text, request: reworded(text, request["seed"])):
    chat = ChatServer(answer)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            chat.requests.append({**request, "path": self.path, "key": self.headers["Authorization"]})
            reply = chat.answer(request["messages"][-1]["content"], request)
            status, headers, body = completion(reply) if isinstance(reply, str) else reply
            content = json.dumps(body).encode()
            self.send_response(status)
            for name, value in {**headers, "Content-Length": len(content)}.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(content)

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.handle_error = lambda *_: None
    chat.url = f"http://127.0.0.1:{server.server_port}/v1"
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    try:
        yield chat
    finally:
        server.shutdown()
        server.server_close()
