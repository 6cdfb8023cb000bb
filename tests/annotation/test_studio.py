import json
import re
import shutil
import socket
import subprocess
import sys

import httpx
import psutil
import pytest

from curate import studio_down, studio_reset_password, studio_status, studio_up
from curate.annotation.starting import start_round
from curate.annotation.studio import environment, managed
from curate.annotation.studio.client import login_of
from curate.annotation.studio.servers import reset_password
from curate.schemas.annotation import RoundRequest
from curate.schemas.errors import CurateError, UsageError
from tests.annotation.annotator import Annotator
from tests.annotation.corpus import add_rows


def test_up_copes_with_a_busy_port_is_repeatable_and_keeps_its_secrets(workspace, curate):
    assert not studio_status(workspace).running and not workspace.exists
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = busy.getsockname()[1]
        try:
            # Label Studio itself would obey these.
            first = curate.json("studio", "up", "--port", port, env={"DJANGO_DB": "mysql", "DEBUG": "1"})
            assert first["running"] and first["url"] != f"http://127.0.0.1:{port}"
            process = managed.serving(workspace).process
            assert studio_up(workspace, port=port).to_dict() == studio_status(workspace).to_dict() == first
            assert managed.serving(workspace).process == process
            page = httpx.get(f"{first['url']}/user/login/", trust_env=False).text
            assert (
                "set-cookie" not in httpx.get(f"{first['url']}/react-app/runtime.js", trust_env=False).headers
            )
            assert "googletagmanager" not in page and "sentry" not in page.lower()
            assert {link.laddr.ip for link in process.net_connections()} == {"127.0.0.1"}
            assert first["password"] not in " ".join([*process.cmdline(), *process.environ().values()])
            private = [workspace.root / "studio", *(workspace.root / "studio").rglob("*")]
            assert [path for path in private if path.stat().st_mode & 0o077 and path.suffix != ".lock"] == []
        finally:
            assert curate.json("studio", "down")["stopped"]
    assert not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    assert studio_down(workspace).to_dict() == {"running": False, "stopped": False}


def test_down_leaves_alone_a_process_that_has_the_servers_old_id(workspace):
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as bystander:
        (workspace.root / "studio").mkdir(parents=True)
        (workspace.root / "studio" / "process.json").write_text(json.dumps({"pid": bystander.pid, "port": 0}))
        assert managed.down(workspace) is False
        assert bystander.poll() is None
        bystander.communicate(b"\n")


def test_the_server_does_not_start_without_its_guard(workspace, tmp_path, monkeypatch):
    environment.installed()
    hosted = shutil.copytree(environment.HOSTED, tmp_path / "hosted")
    with (hosted / "curate_server" / "settings.py").open("a") as settings:
        settings.write("MIDDLEWARE.pop()\n")
    monkeypatch.setattr(environment, "HOSTED", hosted)
    with pytest.raises(CurateError, match="does not start without its guard"):
        managed.up(workspace, port=0)
    assert managed.serving(workspace) is None


def test_an_install_that_was_cut_short_is_done_again(tmp_path, monkeypatch):
    attempts = []

    def install(into):
        attempts.append(into)
        into.python.parent.mkdir()
        into.python.touch()
        if len(attempts) == 1:
            raise KeyboardInterrupt

    monkeypatch.setenv("CURATE_CACHE", str(tmp_path))
    monkeypatch.setattr(environment, "_install", install)
    with pytest.raises(KeyboardInterrupt):
        environment.installed()
    assert environment.installed() == environment.installed() == attempts[-1]
    assert len(attempts) == 2 and not attempts[0].folder.exists()


def test_a_lost_password_is_reset_and_old_logins_end(served):
    add_rows(served, "blog", 1)
    request = RoundRequest(annotators=["আনা"])
    (old,) = start_round(served, request).annotators
    browser = Annotator(old)
    account = studio_reset_password(served, "আনা").to_dict()
    assert browser.http.get("/api/current-user/whoami").status_code == 401
    assert not Annotator(old).is_logged_in
    (new,) = start_round(served, request).annotators
    assert new.password == account["password"] and Annotator(new).is_logged_in
    lead = reset_password(served, "lead")
    assert (
        Annotator({**dict(new), **dict(lead)}).is_logged_in
        and managed.status(served).password == lead.password
    )
    with pytest.raises(UsageError, match="Nobody named"):
        reset_password(served, "stranger")


def test_names_give_distinct_logins_that_the_server_accepts():
    names = ["a", "A.b", "a b", "আনা", "x@Example.org", "a@curate.local", "lead@curate.local", "x@y", "<b>"]
    logins = {login_of(name) for name in names}
    assert len(logins) == len(names) and {"a@curate.local", "x@example.org"} <= logins
    assert "lead@curate.local" not in logins
    assert all(re.fullmatch(r"[a-z0-9.-]+@[a-z.]+", login) for login in logins)


@pytest.mark.parametrize(
    "url", ["http://label.example.org", "https://example.org/studio", "label.example.org"]
)
def test_a_public_url_is_https_and_has_no_path(workspace, url):
    with pytest.raises(UsageError, match="https address"):
        managed.up(workspace, public_url=url)
    assert not workspace.exists
