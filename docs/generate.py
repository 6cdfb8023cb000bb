"""Write the generated pages: `make docs`. A test fails when they are stale."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from curate.cli import app
from curate.crawlers.sources import sources_markdown

FOLDER = Path(__file__).parent
_OPENING = """# Commands

Generated from `curate --help` by `make docs`.

`curate -C DIR COMMAND` works in another folder than the current one. Results go to standard output,
and progress and messages to standard error. A mistake in the input exits 2, and any other failure 1.
`CURATE_DEBUG=1` shows the traceback.
"""


def pages() -> dict[Path, str]:
    commands = "\n".join([_OPENING, *_sections(app(), None)])
    return {FOLDER / "commands.md": commands, FOLDER / "sources.md": sources_markdown()}


def _sections(command: Any, parent: Any) -> Iterator[str]:
    context = command.context_class(command, info_name=command.name if parent else "curate", parent=parent)
    is_group = hasattr(command, "list_commands")
    if not is_group or command.invoke_without_command:
        yield _section(command, context)
    for name in command.list_commands(context) if is_group else ():
        yield from _sections(command.get_command(context, name), context)


def _section(command: Any, context: Any) -> str:
    records = filter(None, (parameter.get_help_record(context) for parameter in command.params))
    rows = [f"| `{_cell(name)}` | {_cell(text)} |" for name, text in records]
    table = ["", "| Argument or option | Meaning |", "|---|---|", *rows] if rows else []
    return "\n".join([f"## {context.command_path}", "", " ".join(command.help.split()), *table, ""])


def _cell(text: str) -> str:
    return " ".join(text.split()).replace("|", "\\|")


if __name__ == "__main__":
    for path, content in pages().items():
        path.write_text(content, "utf-8", newline="\n")
