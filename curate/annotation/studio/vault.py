"""Tokens and passwords, in a file that only the workspace's owner can read."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock
from pydantic import BaseModel, Field

from curate.store.workspace import Workspace
from curate.tables.files import write_text

LOGIN_DOMAIN = "curate.local"
_UNMISTAKABLE = "abcdefghjkmnpqrstuvwxyz23456789"


def new_password() -> str:
    return "-".join("".join(secrets.choice(_UNMISTAKABLE) for _ in range(4)) for _ in range(4))


class Account(BaseModel):
    login: str
    password: str | None
    user: int | None = None
    """The server's id of the person, once it has made the account."""


class ServerSecrets(BaseModel):
    id: str = Field(default_factory=lambda: secrets.token_hex(6))
    token: str = Field(default_factory=lambda: secrets.token_hex(20), repr=False)
    accounts: dict[str, Account] = {}
    """By annotator."""


class ManagedSecrets(ServerSecrets):
    login: str = f"lead@{LOGIN_DOMAIN}"
    password: str = Field(default_factory=new_password, repr=False)
    port: int | None = None
    public_url: str | None = None


class Vault(BaseModel):
    managed: ManagedSecrets | None = None
    own: dict[str, ServerSecrets] = {}
    """A team's own servers, by URL."""
    in_use: str | None = None
    """The URL of the one that new rounds go to. None: the managed server."""

    def servers(self) -> dict[str, ServerSecrets]:
        return {server.id: server for server in (self.managed, *self.own.values()) if server}


def studio_folder(workspace: Workspace) -> Path:
    return workspace.root / "studio"


def secrets_file(workspace: Workspace) -> Path:
    return studio_folder(workspace) / "secrets.json"


def read_vault(workspace: Workspace) -> Vault:
    path = secrets_file(workspace)
    return Vault.model_validate_json(path.read_bytes()) if path.exists() else Vault()


def make_studio_folder(workspace: Workspace) -> Path:
    workspace.create()
    folder = studio_folder(workspace)
    folder.mkdir(mode=0o700, exist_ok=True)
    folder.chmod(0o700)
    if not (folder / ".gitignore").exists():
        write_text(folder / ".gitignore", "*\n", private=True)
    return folder


@contextmanager
def changing_vault(workspace: Workspace) -> Iterator[Vault]:
    with FileLock(make_studio_folder(workspace) / "secrets.lock"):
        vault = read_vault(workspace)
        yield vault
        write_text(secrets_file(workspace), vault.model_dump_json(indent=2), private=True)
