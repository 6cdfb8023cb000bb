"""How an option is declared, once, for both the command and its Python function."""

from dataclasses import dataclass
from typing import Annotated, Any


@dataclass(frozen=True)
class Option:
    """Goes in `Annotated`, on a parameter of a command's function or on a field of its settings record."""

    help: str
    metavar: str | None = None
    flags: tuple[str, ...] = ()
    """By default, the Python name with dashes."""
    positional: bool = False
    """For a record's field. A function's parameter is positional unless it is keyword-only."""
    min: float | None = None
    max: float | None = None
    takes_words: bool = False
    """A list option that takes all the words after it, as in `--annotators a b c`."""
    shell_type: Any = None
    """The type on the command line, where Python takes more, such as a frame in place of a path."""


Seed = Annotated[int, Option("Same seed, same result.", min=0, max=2**31 - 1)]
SplitsName = Annotated[str, Option("The splits to use, or one version of them, such as default.v1.", "NAME")]
Cluster = Annotated[str | None, Option("Do the heavy work on this Dask scheduler.", "ADDRESS")]
