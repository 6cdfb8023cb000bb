import os
import sys
from functools import partial
from getpass import getpass
from typing import Annotated

from curate.annotation.display import show_studio
from curate.console.results import Result
from curate.console.terminal import show
from curate.schemas.annotation_results import StudioStatus
from curate.schemas.options import Option
from curate.store.command_lines import command_line
from curate.store.rounds import read_rounds
from curate.store.workspace import Workspace

TOKEN_VARIABLE = "LABEL_STUDIO_API_KEY"


def studio_up(
    workspace: Workspace,
    *,
    port: Annotated[
        int | None,
        Option("Try this port first. By default the last one, or 8080; 0 is any.", min=0, max=65535),
    ] = None,
    public_url: Annotated[
        str | None, Option("Where your TLS proxy offers it. It is remembered.", "URL")
    ] = None,
    local: Annotated[bool, Option("Forget the public URL.")] = False,
) -> Result[StudioStatus]:
    """Start the guarded server on this machine. The first time, install it."""
    from curate.annotation.studio import managed

    return Result(managed.up(workspace, port, "" if local else public_url), partial(_show_ready, workspace))


def studio_down(workspace: Workspace) -> Result[dict[str, bool]]:
    """Stop this workspace's server. Its projects and answers stay."""
    from curate.annotation.studio import managed

    stopped = managed.down(workspace)
    message = "Label Studio has stopped." if stopped else "Label Studio was not running."
    return Result({"running": False, "stopped": stopped}, lambda _: show(message))


def studio_status(workspace: Workspace) -> Result[StudioStatus]:
    """Say whether the server runs, and where."""
    from curate.annotation.studio.servers import server_status

    return Result(server_status(workspace), partial(show_studio, workspace))


def studio_connect(
    workspace: Workspace,
    url: Annotated[str, Option("The address of your own Label Studio.", "URL")],
    *,
    token: Annotated[
        str | None,
        Option(f"A personal access or legacy token. By default {TOKEN_VARIABLE}, or it is asked for."),
    ] = None,
) -> Result[StudioStatus]:
    """Use your team's own server for new rounds. It cannot keep annotators blind."""
    from curate.annotation.studio.servers import connect

    token = token or os.environ.get(TOKEN_VARIABLE)
    token = token or (getpass("Token: ") if sys.stdin.isatty() else sys.stdin.readline())
    return Result(connect(workspace, url, token), partial(_show_ready, workspace))


def studio_reset_password(
    workspace: Workspace, name: Annotated[str, Option("An annotator, or lead.", "NAME")]
) -> Result[dict[str, str]]:
    """Give someone a new password, and log them out everywhere."""
    from curate.annotation.studio.servers import reset_password

    account = reset_password(workspace, name).model_dump(include={"login", "password"})
    return Result(account, lambda _: show("{login} now has the password {password}".format(**account)))


def _show_ready(workspace: Workspace, status: StudioStatus) -> None:
    show_studio(workspace, status)
    is_asking = any(round_.is_open and not round_.offline for round_ in read_rounds(workspace))
    if not is_asking:
        show("`curate annotate screen` tests candidates, and `curate annotate start` begins a round.")
    show(f"Next: {command_line(workspace, *(['annotate', 'status'] if is_asking else ['status']))}")
