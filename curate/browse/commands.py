from typing import TYPE_CHECKING, Annotated

from curate.console.results import Result
from curate.console.terminal import show
from curate.schemas.options import Option
from curate.store.workspace import Workspace

if TYPE_CHECKING:
    from curate.browse.server import Server


def browse_rows(
    workspace: Workspace,
    *,
    port: Annotated[int, Option("The port on this machine. 0 takes a free one.", "N", min=0, max=65535)] = 0,
) -> "Result[Server]":
    """Serve a page on this machine for searching, reading and correcting rows.

    The command serves until Ctrl-C. In Python it returns at once, and `.stop()` ends it.
    """
    from curate.browse.server import Server

    server = Server(workspace, port)
    return Result(server, _show, json=lambda _: {"url": server.url}, then=server.wait)


def _show(server: "Server") -> None:
    show(f"Open this address in a browser on this machine:\n\n  {server.url}\n")
    show("The address holds a secret: whoever has it can read and change the rows. Ctrl-C stops the page.")
