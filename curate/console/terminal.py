"""What commands print. Results go to standard output; messages and progress to standard error.

Strings are always shown as text: never as rich markup, and never with their control characters.
"""

import json
import re
import sys
import textwrap
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import TYPE_CHECKING, Any, TextIO

if TYPE_CHECKING:
    from rich.console import Console

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_NUMBER = re.compile(r"[-+<]?[\d,.]+%?( .*)?|-|")
LOG_PROGRESS_EVERY_SECONDS = 15
WIDTH_WHEN_PIPED = 140
PARAGRAPH_WIDTH = 100
_silenced_blocks: list[bool] = []


def printable(text: str) -> str:
    return _CONTROL.sub("\ufffd", text.replace("\r\n", "\n"))


@contextmanager
def silenced(quiet: bool = True) -> Iterator[None]:
    """Print no messages or progress inside the block, from any thread."""
    _silenced_blocks.append(quiet)
    try:
        yield
    finally:
        _silenced_blocks.remove(quiet)


def say(message: str) -> None:
    """Tell the user something that is not the command's result."""
    if not any(_silenced_blocks):
        print(printable(message), file=sys.stderr, flush=True)


def show(text: str = "") -> None:
    print(printable(text), flush=True)


def show_paragraph(text: str, indent: str = "", hanging: str = "  ") -> None:
    """Print wrapped text. A command in backticks stays on one line, so that it can be pasted."""
    unbroken = re.sub("`[^`]*`", lambda command: command[0].replace(" ", "\0"), text)
    wrapped = textwrap.fill(
        unbroken,
        PARAGRAPH_WIDTH,
        initial_indent=indent,
        subsequent_indent=indent + hanging,
        break_long_words=False,
        break_on_hyphens=False,
    )
    show(wrapped.replace("\0", " "))


def show_json(result: dict[str, Any]) -> None:
    """Print one JSON object, with null for what is undefined."""
    finite = json.loads(json.dumps(result, default=str), parse_constant=lambda _: None)
    utf8 = (sys.stdout.encoding or "").lower() == "utf-8"
    written = json.dumps(finite, ensure_ascii=not utf8, indent=2)
    print(_CONTROL.sub(lambda control: f"\\u{ord(control[0]):04x}", written), flush=True)


def show_table(headers: Sequence[str], rows: Iterable[Sequence[object]], title: str | None = None) -> None:
    from rich import box
    from rich.table import Table
    from rich.text import Text

    cells = [[_cell(value) for value in row] for row in rows]
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for index, header in enumerate(headers):
        numeric = all(_NUMBER.fullmatch(row[index]) for row in cells)
        table.add_column(Text(printable(header)), justify="right" if numeric else "left", overflow="fold")
    for row in cells:
        table.add_row(*map(Text, row))
    console = _console(sys.stdout)
    if title:
        console.print(Text(printable(title), style="bold"))
    console.print(table)
    console.print()


@contextmanager
def progress(description: str, total: int | None = None) -> Iterator[Callable[[int], None]]:
    """Yield `advance(n)`. A terminal gets a bar with the time left; a log gets a line now and then."""
    if any(_silenced_blocks) or not sys.stderr.isatty():
        yield _logged_progress(description, total)
        return
    from rich import progress as bars

    columns = (
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
        bars.TimeElapsedColumn() if total is None else bars.TimeRemainingColumn(),
    )
    with bars.Progress(*columns, console=_console(sys.stderr), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(printable(description), total=total)
        yield lambda steps: bar.advance(task, steps)


def _logged_progress(description: str, total: int | None) -> Callable[[int], None]:
    started = last_logged = time.monotonic()
    done = 0

    def advance(steps: int) -> None:
        nonlocal done, last_logged
        done += steps
        now = time.monotonic()
        if now - last_logged >= LOG_PROGRESS_EVERY_SECONDS:
            last_logged = now
            pace = (now - started) / max(done, 1)
            left = f" of {total:,}, {pace * (total - done):.0f} s left" if total and done else ""
            say(f"{description}: {done:,}{left}")

    return advance


@lru_cache(maxsize=2)
def _console(stream: TextIO) -> "Console":
    """One for each stream, so that nested bars stack."""
    from rich.console import Console

    width = None if stream.isatty() else WIDTH_WHEN_PIPED
    return Console(file=stream, highlight=False, markup=False, force_jupyter=False, width=width)


def _cell(value: object) -> str:
    if value is None or value != value:
        return "-"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.3f}"
    return f"{value:,}" if isinstance(value, int) else printable(str(value))
