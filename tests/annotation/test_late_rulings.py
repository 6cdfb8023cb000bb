"""Commands that use the labels go on when the server of the lead's projects does not work."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

import curate
from curate.annotation import late_rulings
from curate.annotation.studio.vault import ServerSecrets, changing_vault
from curate.schemas.reasons import LIKELY_LABEL_ERROR
from curate.store.decisions import refer
from curate.store.rounds import read_seats, save_project
from curate.store.workspace import Workspace
from tests.annotation.corpus import add_rows, fill


class BrokenServer(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        if self.server.status is None:
            self.server.may_hang_up.wait()
            return
        self.send_response(self.server.status)
        self.end_headers()
        self.wfile.write(b"<html>Log in to this network</html>")


@pytest.fixture
def server(workspace):
    """It holds two closed adjudications of the workspace."""
    for row in add_rows(workspace, "set", 2, "fake", "imported"):
        refer(workspace, LIKELY_LABEL_ERROR, {row.id: "A model disagrees."})
        (project,) = curate.annotate_adjudicate(workspace, offline=True).record
        fill(workspace, project.annotators[0], lambda _: "authentic")
        curate.annotate_close(workspace)
    with ThreadingHTTPServer(("127.0.0.1", 0), BrokenServer) as broken:
        broken.requests, broken.may_hang_up = 0, threading.Event()
        with changing_vault(workspace) as vault:
            secrets = vault.own[f"http://127.0.0.1:{broken.server_port}"] = ServerSecrets()
        for seat in read_seats(workspace):
            save_project(workspace, seat, secrets.id, seat.id)
        threading.Thread(target=broken.serve_forever, args=[0.01]).start()
        yield broken
        broken.may_hang_up.set()
        broken.shutdown()


@pytest.mark.parametrize(
    ("status", "cause"), [(None, "did not answer"), (502, "HTTP 502"), (200, "other than Label Studio")]
)
def test_a_broken_server_is_asked_once_and_named(server, command, monkeypatch, tmp_path, status, cause):
    monkeypatch.setattr(late_rulings, "WAIT_SECONDS", 2 if status else 0.2)
    server.status = status
    said = command("export", tmp_path / "rows.csv").err
    assert said.count("rulings of the last sync") == server.requests == 1 and cause in said
    assert (tmp_path / "rows.csv").read_text("utf-8").count("adjudicated") == 2


def test_a_read_only_workspace_asks_no_server(workspace, server, tmp_path):
    with Workspace(workspace.root, read_only=True) as archive:
        curate.export(archive, tmp_path / "rows.csv")
    assert not server.requests
