"""The `curate` command: mounts each area's commands and turns failures into messages."""

import atexit
import gc
import io
import os
import signal
import sqlite3
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from curate import __version__
from curate.catalogue import COMMANDS, GROUPS
from curate.console import mounting
from curate.console.terminal import say, show
from curate.schemas.errors import CurateError, wrong_paths_explained

INTERRUPTED = 130


def _show_version(asked: bool) -> None:
    if asked:
        show(__version__)
        raise typer.Exit


def _choose_workspace(
    context: typer.Context,
    folder: Annotated[Path, typer.Option("-C", metavar="DIR", help="The workspace's folder.")] = Path(),
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Build a fake-news data set: crawl, annotate, split and evaluate. Try `curate demo` first."""
    from curate.store.workspace import Workspace

    context.obj = context.with_resource(Workspace(folder))


def app() -> Any:
    names = dict.fromkeys(name.split()[0] for name in COMMANDS)
    summaries = {name: GROUPS.get(name) or COMMANDS[name].summary for name in names}
    settings = {"help_option_names": ["-h", "--help"], "max_content_width": 110}
    return mounting.group(
        "curate", _choose_workspace, summaries, _mount, no_args_is_help=True, context_settings=settings
    )


def _mount(name: str) -> Any:
    below = {key.split()[1]: each.summary for key, each in COMMANDS.items() if key.startswith(f"{name} ")}
    if not below:
        return mounting.command(name.split()[-1], COMMANDS[name].load())
    if name in COMMANDS:
        callback = mounting.callback_of(COMMANDS[name].load())
        settings: dict[str, Any] = {"invoke_without_command": True}
    else:
        callback, settings = lambda: None, {"help": GROUPS[name], "no_args_is_help": True}
    return mounting.group(name, callback, below, lambda last: _mount(f"{name} {last}"), **settings)


def main() -> None:
    if sys.getfilesystemencoding() == "ascii":
        _restart_in_utf8()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, _interrupt)
    # At its end, Python would search all loaded libraries for cycles, several times over.
    atexit.register(gc.freeze)
    try:
        with wrong_paths_explained():
            app()(prog_name="curate")
    except (Exception, SystemExit, KeyboardInterrupt) as error:
        # Compiled code turns a KeyboardInterrupt into errors of its own, so the handler is what tells.
        if signal.getsignal(signal.SIGINT) is signal.SIG_DFL:
            say("Stopped. Nothing is half-written: run the command again to go on.")
            sys.exit(INTERRUPTED)
        if not isinstance(error, Exception) or os.environ.get("CURATE_DEBUG"):
            raise
        failure = _explained(error)
        say(f"Error: {failure}")
        sys.exit(failure.exit_code)


def _restart_in_utf8() -> None:
    """Under LC_ALL=C, Python can decode no Bengali argument or path, and that is fixed at its start."""
    os.environ.setdefault("PYTHONIOENCODING", "ascii")
    os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])


def _interrupt(*_: object) -> None:
    """The first Ctrl-C unwinds the command. A second ends it at once, which is as safe."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    raise KeyboardInterrupt


def _explained(error: Exception) -> CurateError:
    if isinstance(error, CurateError):
        return error
    if isinstance(error, MemoryError):
        return CurateError("Out of memory. What was stored before is safe. Free some and try again.")
    if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
        return CurateError("Another command keeps the workspace locked. Try again when it has ended.")
    if isinstance(error, OSError | sqlite3.OperationalError):
        return CurateError(
            f"{error}. What was stored before is safe. Check the disk's free space and permissions, "
            "then run the command again."
        )
    return CurateError(f"{type(error).__name__}: {error}. Run again with CURATE_DEBUG=1 for the traceback.")
