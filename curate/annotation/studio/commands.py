from typing import TYPE_CHECKING, Annotated

import typer

from curate.console.options import AsJson, workspace_of
from curate.console.terminal import show, show_json

if TYPE_CHECKING:
    from curate.schemas.annotation import StudioStatus

app = typer.Typer(no_args_is_help=True, help="Run the Label Studio server that annotators use.")

_NEXT = "Next: curate annotate start --annotators a b c (or annotate screen first)"


@app.command()
def up(
    context: typer.Context,
    port: Annotated[
        int | None,
        typer.Option(
            min=0, max=65535, help="Try this port first. By default the last one, or 8080; 0 is any."
        ),
    ] = None,
    public_url: Annotated[
        str | None,
        typer.Option(metavar="URL", help="Where your TLS proxy offers the server. It is remembered."),
    ] = None,
    local: Annotated[bool, typer.Option("--local", help="Forget the public URL.")] = False,
    as_json: AsJson = False,
) -> None:
    """Start the guarded server on this machine. The first time, install it."""
    from curate.annotation.studio import managed

    _report(managed.up(workspace_of(context), port, "" if local else public_url), as_json, _NEXT)


@app.command()
def down(context: typer.Context, as_json: AsJson = False) -> None:
    """Stop this workspace's server. Its projects and answers stay."""
    from curate.annotation.studio import managed

    stopped = managed.down(workspace_of(context))
    if as_json:
        show_json({"running": False, "stopped": stopped})
    else:
        show("Label Studio has stopped." if stopped else "Label Studio was not running.")


@app.command()
def status(context: typer.Context, as_json: AsJson = False) -> None:
    """Say whether the server runs, and where."""
    from curate.annotation.studio.servers import studio_status

    _report(studio_status(workspace_of(context)), as_json)


@app.command()
def connect(
    context: typer.Context,
    url: Annotated[str, typer.Argument(metavar="URL", help="The address of your own Label Studio.")],
    token: Annotated[
        str,
        typer.Option(
            envvar="LABEL_STUDIO_API_KEY",
            prompt=True,
            hide_input=True,
            help="A personal access or legacy token.",
        ),
    ],
    as_json: AsJson = False,
) -> None:
    """Use your team's own server for new rounds. It cannot keep annotators blind."""
    from curate.annotation.studio import servers

    _report(servers.connect(workspace_of(context), url, token), as_json, _NEXT)


@app.command("reset-password")
def reset_password(
    context: typer.Context,
    name: Annotated[str, typer.Argument(metavar="NAME", help="An annotator, or lead.")],
    as_json: AsJson = False,
) -> None:
    """Give someone a new password, and log them out everywhere."""
    from curate.annotation.studio import servers

    account = servers.reset_password(workspace_of(context), name)
    if as_json:
        show_json(account.model_dump(include={"login", "password"}))
    else:
        show(f"{account.login} now has the password {account.password}")


def _report(status: "StudioStatus", as_json: bool, next_step: str | None = None) -> None:
    from curate.annotation.display import show_studio

    if as_json:
        show_json(status)
        return
    show_studio(status)
    if next_step:
        show(next_step)
