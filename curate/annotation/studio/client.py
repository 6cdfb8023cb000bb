"""Talking to a Label Studio server: a team's own, or the managed one with its further calls."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import httpx

from curate.annotation.studio import database
from curate.annotation.studio.vault import (
    LOGIN_DOMAIN,
    Account,
    ManagedSecrets,
    ServerSecrets,
    changing_vault,
    new_password,
)
from curate.schemas.articles import stable_id
from curate.schemas.errors import CurateError, UsageError
from curate.store.workspace import Workspace
from curate.web import client_for

if TYPE_CHECKING:
    from label_studio_sdk.base_client import LabelStudioBase
    from label_studio_sdk.core.client_wrapper import SyncClientWrapper

StudioTask = dict[str, Any]
"""As in an export: `id`, `data` and `annotations`."""

TIMEOUT = httpx.Timeout(600, connect=15)
_HANDLE = r"[a-z0-9]+([._+-][a-z0-9]+)*"
_ADDRESS = re.compile(rf"{_HANDLE}@([a-z0-9]+(-+[a-z0-9]+)*\.)+[a-z]{{2,}}")


def login_of(name: str) -> str:
    """Label Studio knows people by e-mail address, but sends no mail."""
    name = name.lower()
    if _ADDRESS.fullmatch(name) and not name.endswith(f"@{LOGIN_DOMAIN}"):
        return name
    handle = name if re.fullmatch(_HANDLE, name) and len(name) < 60 else f"annotator-{stable_id(name)[:8]}"
    return f"{handle}@{LOGIN_DOMAIN}"


class StudioServer:
    """Any Label Studio, through its public API. It has no way to keep members out of a project."""

    is_guarded = False
    when_unreachable = "Check that it is running, then run the command again."

    def __init__(self, workspace: Workspace, url: str, secrets: ServerSecrets) -> None:
        self.workspace = workspace
        self.url = self.public_url = url
        self.secrets = secrets
        self.http = client_for(url, timeout=TIMEOUT)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.http.close()

    @cached_property
    def sdk(self) -> "LabelStudioBase":
        # The full client only adds helpers, and loads pandas for them.
        from label_studio_sdk.base_client import LabelStudioBase

        # A repeated POST would make a second project.
        return LabelStudioBase(
            base_url=self.url, api_key=self.secrets.token, httpx_client=self.http, max_retries=0
        )

    def lead(self) -> Account:
        with self._explained():
            user = self.sdk.users.whoami()
        return Account(login=str(user.email), password=None, user=user.id)

    def account(self, name: str) -> Account:
        """The person's account, which is made first if need be."""
        account = self.secrets.accounts.get(name)
        if account is None:
            login = login_of(name)
            # The password is on disk before the server has it, so a crash cannot lose it.
            account = self._keep(name, Account(login=login, password=self._first_password(login)))
        if account.user is None:
            account = self._keep(name, account.model_copy(update={"user": self._register(account)}))
        return account

    def reset_password(self, name: str) -> Account:
        raise UsageError(
            f"Passwords on your own server are reset on its machine: label-studio reset_password "
            f"--username {login_of(name)}"
        )

    def find_project(self, marker: str, title: str) -> int | None:
        with self._explained():
            # The newest come first, so one page is enough.
            found = self.sdk.projects.list(title=title, page_size=100).items or []
        return next((project.id for project in found if marker in (project.description or "")), None)

    def create_project(self, marker: str, title: str, settings: Mapping[str, Any]) -> int:
        with self._explained():
            project = self.sdk.projects.create(title=title, description=f"Reference {marker}", **settings)
        return int(project.id)

    def tasks(self, project: int) -> list[StudioTask] | None:
        """Every task with its annotations, or None if the project is gone."""
        with suppress(NotFound):
            path = f"api/projects/{project}/export?exportType=JSON&download_all_tasks=true"
            return list(self._request("GET", path))
        return None

    def add_tasks(self, project: int, tasks: Mapping[int, Mapping[str, str]]) -> None:
        """Append tasks, which are given by their position."""
        self._post(f"api/projects/{project}/import", [{"data": data} for data in tasks.values()])

    def delete_task(self, task: int) -> None:
        with self._explained():
            self.sdk.tasks.delete(str(task))

    def delete_project(self, project: int, marker: str) -> None:
        with self._explained():
            if marker in (self.sdk.projects.get(project).description or ""):
                self.sdk.projects.delete(project)

    def admit(self, project: int, login: str) -> None:
        """Let this person alone into the project, where the server can."""

    def lock_out(self, project: int) -> None:
        """Let nobody into the project, where the server can."""

    def _first_password(self, login: str) -> str | None:
        return None if self._user_id(login) else new_password()

    def _user_id(self, login: str) -> int | None:
        with self._explained():
            return next((user.id for user in self.sdk.users.list() if user.email == login), None)

    def _register(self, account: Account) -> int:
        if user := self._user_id(account.login):
            return user
        # The users API ignores passwords, so the account is made as a browser would make it.
        with self._explained(), client_for(self.url, timeout=TIMEOUT) as browser:
            invitation = httpx.URL(self._request("GET", "api/invite")["invite_url"])
            form_url = f"{self.url}/user/signup/?{invitation.query.decode()}"
            page = browser.get(form_url).raise_for_status()
            csrf = page.cookies.get("csrftoken")
            browser.post(
                form_url,
                data={"email": account.login, "password": account.password, "csrfmiddlewaretoken": csrf},
                headers={"Referer": form_url, "Cookie": f"csrftoken={csrf}"},
            )
        if user := self._user_id(account.login):
            return user
        raise CurateError(
            f"{self.url} would not sign up {account.login}. Have the person make an account there, "
            "and name them by its e-mail address."
        )

    def _keep(self, name: str, account: Account) -> Account:
        self.secrets.accounts[name] = account
        with changing_vault(self.workspace) as vault:
            vault.servers()[self.secrets.id].accounts[name] = account
        return account

    def _post(self, path: str, body: object) -> Any:
        # The SDK would first copy the whole body in Python, which costs more than sending it.
        return self._request("POST", path, json.dumps(body, ensure_ascii=False).encode())

    def _request(self, method: str, path: str, body: bytes | None = None) -> Any:
        with self._explained():
            headers = {**self._authorisation(), "Content-Type": "application/json"}
            reply = self.http.request(method, f"{self.url}/{path}", content=body, headers=headers)
            return reply.raise_for_status().json()

    def _authorisation(self) -> dict[str, str]:
        return self._signer.get_headers()

    @cached_property
    def _signer(self) -> "SyncClientWrapper":
        """Knows both kinds of token, and renews the short-lived one that a personal token stands for."""
        from label_studio_sdk.core.client_wrapper import SyncClientWrapper

        return SyncClientWrapper(base_url=self.url, api_key=self.secrets.token, httpx_client=self.http)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except httpx.TransportError as error:
            raise Unreachable(
                f"Label Studio at {self.url} did not answer ({error or type(error).__name__}). "
                f"Nothing is lost. {self.when_unreachable}"
            ) from error
        except json.JSONDecodeError as error:
            raise Unreachable(
                f"Something other than Label Studio answered at {self.url}, such as a network's login page. "
                f"Nothing is lost. {self.when_unreachable}"
            ) from error
        except Exception as error:
            # The SDK's errors have a status, and httpx's have a response that has one.
            if status := getattr(getattr(error, "response", error), "status_code", None):
                raise self._refusal(status) from error
            raise

    def _refusal(self, status: int) -> CurateError:
        if status in (401, 403):
            return UsageError(
                f"{self.url} refused the token (HTTP {status}). Copy a new one from its Account & Settings "
                f"page, and run `curate studio connect {self.url}`."
            )
        failure = NotFound if status == 404 else CurateError
        return failure(f"{self.url} answered HTTP {status}. Check its address and its log, then try again.")


class NotFound(CurateError):
    pass


class Unreachable(CurateError):
    pass


class ManagedServer(StudioServer):
    is_guarded = True
    when_unreachable = "Run `curate studio up`, then this command again."
    secrets: ManagedSecrets

    def __init__(self, workspace: Workspace, url: str, secrets: ManagedSecrets) -> None:
        super().__init__(workspace, url, secrets)
        self.public_url = secrets.public_url or url

    def lead(self) -> Account:
        return Account(login=self.secrets.login, password=self.secrets.password)

    def reset_password(self, name: str) -> Account:
        self._keep(name, Account(login=login_of(name), password=new_password()))
        return self.account(name)

    def reset_lead_password(self) -> Account:
        with changing_vault(self.workspace) as vault:
            assert vault.managed
            self.secrets.password = vault.managed.password = new_password()
        self._register(self.lead())
        return self.lead()

    def tasks(self, project: int) -> list[StudioTask] | None:
        return database.read_tasks(self.workspace, project)

    def add_tasks(self, project: int, tasks: Mapping[int, Mapping[str, str]]) -> None:
        self._post(f"curate/projects/{project}/tasks", tasks)

    def admit(self, project: int, login: str) -> None:
        self._post(f"curate/projects/{project}/member", {"login": login})

    def lock_out(self, project: int) -> None:
        database.remove_member(self.workspace, project)

    def _first_password(self, login: str) -> str:
        return new_password()

    def _register(self, account: Account) -> int:
        return int(self._post("curate/account", account.model_dump())["id"])

    def _authorisation(self) -> dict[str, str]:
        return {"Authorization": f"Token {self.secrets.token}"}
