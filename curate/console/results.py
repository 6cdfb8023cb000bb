"""What a command's function returns: its record, with the ways to print and tabulate it."""

import io
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import asdict, is_dataclass
from typing import TYPE_CHECKING, Any, Generic, TypeVar

if TYPE_CHECKING:
    import pandas as pd

T = TypeVar("T")
LINES_IN_A_NOTEBOOK = 40


class Result(Generic[T]):
    """Has the attributes of its `record`. In a notebook it reads as the command's output does."""

    def __init__(
        self,
        record: T,
        show: Callable[[T], None],
        frame: Callable[[T], Any] | None = None,
        *,
        json: Callable[[T], dict[str, Any]] | None = None,
        exit_code: int = 0,
        then: Callable[[], None] | None = None,
    ) -> None:
        """`frame` gives a frame or a list of dicts. Without it, the frame has the record as its one row.

        `then` is what the command goes on to do after printing, such as serving a page.
        """
        self.record = record
        self.exit_code = exit_code
        self.then = then
        self._show = show
        self._frame = frame
        self._json = json or _fields

    def show(self) -> None:
        """Print what the command prints."""
        self._show(self.record)

    def to_dict(self) -> dict[str, Any]:
        """What the command prints with `--json`."""
        return self._json(self.record)

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(self._frame(self.record)) if self._frame else pd.json_normalize(self.to_dict())

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name == "record":
            raise AttributeError(name)
        return getattr(self.record, name)

    def __repr__(self) -> str:
        with redirect_stdout(io.StringIO()) as printed, redirect_stderr(printed):
            self.show()
        lines = printed.getvalue().rstrip().splitlines()
        if (more := len(lines) - LINES_IN_A_NOTEBOOK) > 1:
            lines[LINES_IN_A_NOTEBOOK:] = [f"... and {more:,} more lines. `.show()` prints them all."]
        return "\n".join(lines)


class FrameResult(Result[T]):
    """A result that a Python caller receives as its frame."""


def _fields(record: Any) -> dict[str, Any]:
    if isinstance(record, dict):
        return record
    if is_dataclass(record) and not isinstance(record, type):
        return asdict(record)
    fields: dict[str, Any] = record.model_dump(mode="json")
    return fields
