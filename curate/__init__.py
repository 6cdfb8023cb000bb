"""Build fake-news data sets in languages that have few.

Each command is a function here, with the command's options as keywords:

    with curate.Workspace("study") as workspace:
        curate.import_rows(workspace, frame, name="posts")
        curate.build_splits(workspace, balanced=True)
        curate.evaluate(workspace).to_frame()

A name is loaded when it is first used, so that `import curate` takes no time.
"""

from importlib import import_module
from typing import Any

from curate.catalogue import COMMANDS, OTHER_NAMES

__version__ = "0.2.0"
_FUNCTIONS = {command.function: command for command in COMMANDS.values()}
__all__ = [*_FUNCTIONS, *OTHER_NAMES]


def __getattr__(name: str) -> Any:
    if name in _FUNCTIONS:
        globals()[name] = import_module("curate.api").public(_FUNCTIONS[name].load())
    elif name in OTHER_NAMES:
        found = getattr(import_module(OTHER_NAMES[name]), name)
        is_class = isinstance(found, type)
        globals()[name] = found if is_class else import_module("curate.api").public_reader(found)
    else:
        raise AttributeError(f"module 'curate' has no attribute {name!r}")
    return globals()[name]


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
