"""Write the generated pages: `make docs`. A test fails when they are stale."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from curate.catalogue import COMMANDS
from curate.cli import app
from curate.crawlers.sources import declared_sources
from curate.crawlers.urls import page_key

FOLDER = Path(__file__).parent
_OF_EVERY_COMMAND = ("as_json", "quiet", "elsewhere")
_OPENING = """# Commands

Generated from `curate --help` by `make docs`.

| Option of every command | Meaning |
|---|---|
| `-C DIR` | Work in this folder, and not in the current one. |
| `--json` | Print one JSON object and nothing else. |
| `-q`, `--quiet` | Print no progress. |

Results go to standard output, and progress and messages go to standard error. A mistake in the input
exits with 2, and any other failure with 1. `CURATE_DEBUG=1` shows the traceback.
"""
_SOURCES = """# Shipped sources

This page is generated from `curate/crawlers/declarations`. No declaration was checked against a
live site: run `curate sources check NAME` before a long crawl.
[Adding a source](new-source.md) shows how to mend one.

| Name | Site | Kind | Language | Ways in | Checked against | Notes |
|---|---|---|---|---|---|---|
"""


def pages() -> dict[Path, str]:
    commands = "\n".join([_OPENING, *_sections(app(), None)])
    sources = "".join(
        f"| `{one.name}` | {page_key(one.url)} | {one.kind} | {one.language or 'any'} "
        f"| {one.ways_in} | {one.checked} | {one.note} |\n"
        for one in declared_sources()
    )
    return {FOLDER / "commands.md": commands, FOLDER / "sources.md": _SOURCES + sources}


def _sections(command: Any, parent: Any) -> Iterator[str]:
    context = command.context_class(command, info_name=command.name if parent else "curate", parent=parent)
    is_group = hasattr(command, "list_commands")
    if not is_group or command.invoke_without_command:
        yield _section(command, context)
    for name in command.list_commands(context) if is_group else ():
        yield from _sections(command.get_command(context, name), context)


def _section(command: Any, context: Any) -> str:
    function = COMMANDS[context.command_path.removeprefix("curate ")].function
    records = {each.name: each.get_help_record(context) for each in command.params}
    rows = [
        f"| `{_cell(record[0])}` | `{keyword}` | {_cell(record[1])} |"
        for keyword, record in records.items()
        if record and keyword not in _OF_EVERY_COMMAND
    ]
    table = ["", "| Argument or option | In Python | Meaning |", "|---|---|---|", *rows] if rows else []
    about = f"{' '.join(command.help.split())} In Python: `curate.{function}`."
    return "\n".join([f"## {context.command_path}", "", about, *table, ""])


def _cell(text: str) -> str:
    return " ".join(text.split()).replace("|", "\\|")


if __name__ == "__main__":
    for path, content in pages().items():
        path.write_text(content, "utf-8", newline="\n")
