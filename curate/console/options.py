"""Command-line options that several areas share."""

from typing import Annotated, Any

import typer

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]
Seed = Annotated[int, typer.Option("--seed", min=0, max=2**31 - 1, help="Same seed, same result.")]
SplitsName = Annotated[str, typer.Option("--splits", metavar="NAME", help="The splits to use.")]
Cluster = Annotated[
    str | None, typer.Option("--cluster", metavar="ADDRESS", help="Do the heavy work on this Dask scheduler.")
]


def workspace_of(context: typer.Context) -> Any:
    """The workspace that `-C` names, or the current folder."""
    return context.obj
