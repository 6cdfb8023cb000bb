"""Starting and stopping the workspace's own guarded server."""

import json
import shutil
import socket
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

import httpx
import psutil
from filelock import FileLock

from curate.annotation.studio.database import database_file
from curate.annotation.studio.environment import VERSION, installed, server_variables
from curate.annotation.studio.pages import write_default_page
from curate.annotation.studio.vault import (
    ManagedSecrets,
    changing_vault,
    make_studio_folder,
    read_vault,
    studio_folder,
)
from curate.console.terminal import say
from curate.schemas.annotation_results import StudioStatus
from curate.schemas.errors import CurateError, UsageError
from curate.store.workspace import Workspace
from curate.tables.files import staged

USUAL_PORT = 8080
PORTS_TO_TRY = 50
START_SECONDS = 300
STOP_SECONDS = 15
# The exit codes of curate_server.
PORTS_BUSY, ALREADY_SERVING = 3, 4


class Serving(NamedTuple):
    process: psutil.Process
    port: int

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"


def serving(workspace: Workspace) -> Serving | None:
    """The process that serves this workspace. Another that has come to have its id is not it."""
    folder = studio_folder(workspace)
    with suppress(FileNotFoundError, psutil.Error):
        state = json.loads((folder / "process.json").read_bytes())
        process = psutil.Process(state["pid"])
        if {"curate_server", str(folder)} <= set(process.cmdline()):
            return Serving(process, state["port"])
    return None


def up(workspace: Workspace, port: int | None = None, public_url: str | None = None) -> StudioStatus:
    """Install and start the server, unless it runs as asked. New rounds then go to it.

    `public_url` is where a TLS proxy offers it, and is remembered; "" makes it local again.
    """
    public_url = public_url and _checked_public_url(public_url)
    with FileLock(make_studio_folder(workspace) / "starting.lock"):
        write_default_page(workspace)
        running = serving(workspace)
        with changing_vault(workspace) as vault:
            secrets = vault.managed = vault.managed or ManagedSecrets()
            wanted_url = secrets.public_url if public_url is None else public_url or None
            if running and (wanted_url != secrets.public_url or (port and _is_free(port))):
                _stop(running)
                running = None
            secrets.public_url = wanted_url
        running = _wait_until_ready(workspace, secrets, None if running else _start(workspace, secrets, port))
        with changing_vault(workspace) as vault:
            assert vault.managed
            vault.managed.port, vault.in_use = running.port, None
    return status(workspace)


def down(workspace: Workspace) -> bool:
    """Stop this workspace's server, and return whether it was running. Its data stays."""
    running = serving(workspace)
    if running:
        _stop(running)
    return running is not None


def status(workspace: Workspace) -> StudioStatus:
    secrets, running = read_vault(workspace).managed, serving(workspace)
    if secrets is None:
        return StudioStatus(running=False)
    answers = running is not None and _answers_with_guard(running, secrets)
    return StudioStatus(
        running=answers,
        url=running.url if running and answers else None,
        public_url=secrets.public_url,
        version=VERSION,
        login=secrets.login,
        password=secrets.password,
        log_file=str(_log_file(workspace)),
    )


def _checked_public_url(url: str) -> str:
    parts = urlsplit(url)
    is_bare = url.rstrip("/").lower() == f"https://{parts.netloc}".lower()
    if not (parts.hostname and is_bare):
        raise UsageError(
            f"{url!r} cannot be the public URL. Passwords travel to it, so it must be an https address "
            "without a path, such as https://label.example.org."
        )
    return f"https://{parts.netloc.lower().removesuffix(':443')}"


def _is_free(port: int) -> bool:
    with suppress(OSError), socket.create_server(("127.0.0.1", port)):
        return True
    return False


def _log_file(workspace: Workspace) -> Path:
    return studio_folder(workspace) / "server.log"


def _ports(secrets: ManagedSecrets, asked: int | None) -> list[int]:
    first = asked if asked is not None else secrets.port or USUAL_PORT
    # Were the server to move, its proxy would hand passwords to whatever has the port now.
    if secrets.public_url:
        return [first]
    return [*range(first, min(first + PORTS_TO_TRY, 2**16)), 0]


def _start(workspace: Workspace, secrets: ManagedSecrets, port: int | None) -> "subprocess.Popen[bytes]":
    environment, folder = installed(), studio_folder(workspace)
    database = database_file(workspace)
    if not database.exists():
        with staged(database) as draft:
            draft.touch(0o600)
            shutil.copyfile(environment.empty_database, draft)
    say("Starting Label Studio.")
    _log_file(workspace).touch(0o600)
    with _log_file(workspace).open("ab") as log:
        return subprocess.Popen(
            environment.command("serve", folder, *_ports(secrets, port)),
            cwd=folder,
            env=server_variables(folder / "data", database, secrets.id, secrets.public_url),
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0)
            | getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )


def _wait_until_ready(
    workspace: Workspace, secrets: ManagedSecrets, child: "subprocess.Popen[bytes] | None"
) -> Serving:
    deadline = time.monotonic() + START_SECONDS
    while time.monotonic() < deadline:
        if running := serving(workspace):
            if _answers_with_guard(running, secrets):
                return running
        elif child is None or child.poll() is not None:
            raise _failure(workspace, child and child.returncode)
        time.sleep(0.1)
    down(workspace)
    raise _failure(workspace, None)


def _failure(workspace: Workspace, exit_code: object) -> CurateError:
    if exit_code == PORTS_BUSY:
        return UsageError(
            "The server's port is busy, and its proxy expects it there. Free the port, or run "
            "`curate studio up --port N` and point the proxy at N."
        )
    if exit_code == ALREADY_SERVING:
        return UsageError(
            "A server that was started before this workspace was moved still has its data open. "
            f"End the process named in {studio_folder(workspace) / 'process.json'} and try again."
        )
    log = _log_file(workspace)
    last_line = log.read_text("utf-8", errors="replace").strip().rpartition("\n")[2]
    return CurateError(
        f"Label Studio did not start: {last_line}\nSee {log}, then run `curate studio up` again."
    )


def _answers_with_guard(running: Serving, secrets: ManagedSecrets) -> bool:
    try:
        reply = httpx.get(f"{running.url}/health/", timeout=10, trust_env=False)
    except httpx.TransportError:
        return False
    return reply.is_success and reply.headers.get("X-Curate-Guard") == secrets.id


def _stop(running: Serving) -> None:
    for end in (running.process.terminate, running.process.kill):
        with suppress(psutil.NoSuchProcess):
            end()
        deadline = time.monotonic() + STOP_SECONDS
        while time.monotonic() < deadline:
            if _has_ended(running.process):
                return
            time.sleep(0.05)


def _has_ended(process: psutil.Process) -> bool:
    # Waiting for it would never end where no parent collects orphans, as in many containers.
    try:
        return bool(process.status() == psutil.STATUS_ZOMBIE and process.num_threads() <= 1)
    except psutil.NoSuchProcess:
        return True
