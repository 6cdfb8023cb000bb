"""Choosing the server that a command talks to."""

from urllib.parse import urlsplit

from curate.annotation.forms import spelling_key
from curate.annotation.rounds import LEAD
from curate.annotation.studio import managed
from curate.annotation.studio.client import ManagedServer, StudioServer
from curate.annotation.studio.vault import Account, ServerSecrets, changing_vault, read_vault
from curate.schemas.annotation_results import StudioStatus
from curate.schemas.errors import CurateError, UsageError
from curate.store.workspace import Workspace

_STOPPED = "http://127.0.0.1:0"
"""Nothing can listen there, so a stopped server's token goes nowhere."""


def current_server(workspace: Workspace) -> StudioServer:
    """The server that new projects go to."""
    vault = read_vault(workspace)
    if vault.in_use:
        return StudioServer(workspace, vault.in_use, vault.own[vault.in_use])
    if vault.managed and (running := managed.serving(workspace)):
        return ManagedServer(workspace, running.url, vault.managed)
    raise UsageError(
        "Label Studio is not running. Run `curate studio up` first, or add --offline to work with "
        "spreadsheets."
    )


def server_with_id(
    workspace: Workspace, server_id: str | None, *, stopped_too: bool = False
) -> StudioServer | None:
    """The server that holds some project, or None if the workspace has lost its keys.

    The managed server gives its answers, and locks people out, even while it is stopped.
    """
    vault = read_vault(workspace)
    if vault.managed and vault.managed.id == server_id:
        if (running := managed.serving(workspace)) or stopped_too:
            return ManagedServer(workspace, running.url if running else _STOPPED, vault.managed)
        raise UsageError("Label Studio holds this round, and is not running. Run `curate studio up` first.")
    return next(
        (StudioServer(workspace, url, own) for url, own in vault.own.items() if own.id == server_id), None
    )


def connect(workspace: Workspace, url: str, token: str) -> StudioStatus:
    """Send new rounds to a team's own server. The token is a personal access token or a legacy one."""
    url, token = url.strip().rstrip("/"), token.strip()
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.query or "@" in parts.netloc:
        raise UsageError("Give the server's address alone, such as https://label.example.org.")
    if not (token and token.isascii() and token.isprintable()):
        raise UsageError("That is not a token. Copy one from the server's Account & Settings page.")
    with StudioServer(workspace, url, ServerSecrets(token=token)) as server:
        lead = server.lead()
    with changing_vault(workspace) as vault:
        vault.own.setdefault(url, server.secrets).token = token
        vault.in_use = url
    return StudioStatus(running=True, managed=False, url=url, login=lead.login)


def server_status(workspace: Workspace) -> StudioStatus:
    """The state of the server that new rounds go to."""
    if read_vault(workspace).in_use is None:
        return managed.status(workspace)
    with current_server(workspace) as server:
        try:
            return StudioStatus(running=True, managed=False, url=server.url, login=server.lead().login)
        except UsageError:
            raise
        except CurateError:
            return StudioStatus(running=False, managed=False, url=server.url)


def reset_password(workspace: Workspace, name: str) -> Account:
    """Give an annotator, or `lead`, a new password. Browsers that used the old one are logged out."""
    with current_server(workspace) as server:
        key = spelling_key(name)
        if isinstance(server, ManagedServer) and key in (LEAD, server.secrets.login):
            return server.reset_lead_password()
        for known, account in server.secrets.accounts.items():
            if key in (spelling_key(known), account.login):
                return server.reset_password(known)
        names = ", ".join([*server.secrets.accounts, LEAD])
        raise UsageError(f"Nobody named {name!r} has an account. Choose from: {names}.")
