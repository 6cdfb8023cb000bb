import os
import socket
import socketserver
import threading
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

import pytest

from curate.curation.generation.llm import KEY_VARIABLE, Chat
from curate.schemas.errors import UsageError
from curate.web import client_for, proxy_for
from tests.curation.generation.helpers import chat_server

PASSAGE = ("The bridge opened.", "7")


@pytest.fixture(autouse=True)
def no_proxy_of_this_machine(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


@contextmanager
def socks_proxy_to(port):
    """A SOCKS 5 server that notes each host asked for, and leads every connection to one local port."""
    asked = []

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            self.request.recv(64)
            self.request.sendall(b"\5\0")
            asked.append(self.request.recv(512)[5:-2].decode())
            self.request.sendall(b"\5\0\0\1" + bytes(6))
            with socket.create_connection(("127.0.0.1", port)) as server:
                threading.Thread(target=relay, args=(self.request, server), daemon=True).start()
                relay(server, self.request)

    def relay(source, target):
        with suppress(OSError):
            while data := source.recv(65536):
                target.sendall(data)

    with socketserver.TCPServer(("127.0.0.1", 0), Handler) as proxy:
        threading.Thread(target=proxy.serve_forever, args=[0.01], daemon=True).start()
        yield f"socks5h://127.0.0.1:{proxy.server_address[1]}", asked
        proxy.shutdown()


@pytest.mark.parametrize("variable", ["http_proxy", "ALL_PROXY"])
@pytest.mark.parametrize("host", ["localhost", "127.0.0.1"])
def test_a_key_for_this_machine_never_goes_to_a_proxy(monkeypatch, variable, host):
    with chat_server() as chat, chat_server() as proxy:
        monkeypatch.setenv(KEY_VARIABLE, "made-up-key")
        monkeypatch.setenv(variable, proxy.url.removesuffix("/v1"))
        Chat(chat.url.replace("127.0.0.1", host), "mock")([PASSAGE])
    assert (len(chat.requests), proxy.requests) == (1, [])


def test_a_socks_proxy_is_used(monkeypatch):
    with chat_server(lambda *_: "Done.") as chat, socks_proxy_to(urlsplit(chat.url).port) as (proxy, asked):
        monkeypatch.setenv("ALL_PROXY", proxy)
        assert Chat("http://models.test/v1", "mock")([PASSAGE]) == [{"texts": ["Done."]}]
    assert asked == ["models.test"]


def test_the_scheme_s_own_proxy_and_the_exceptions_come_first(monkeypatch):
    monkeypatch.setenv("ALL_PROXY", "socks5://all.test:1080")
    monkeypatch.setenv("HTTPS_PROXY", "secure.test:3128")
    monkeypatch.setenv("NO_PROXY", "inside.test")
    addresses = ("http://a.test", "https://a.test", "https://x.inside.test", "http://[::1]:8000")
    assert list(map(proxy_for, addresses)) == [
        "socks5://all.test:1080",
        "http://secure.test:3128",
        None,
        None,
    ]


def test_a_proxy_that_cannot_be_used_is_refused_without_its_password(monkeypatch):
    monkeypatch.setenv("ALL_PROXY", "socks4://me:made-up-password@proxy.test:1080")
    with pytest.raises(UsageError, match="ALL_PROXY") as raised:
        client_for("https://a.test")
    assert "made-up-password" not in str(raised.value)
