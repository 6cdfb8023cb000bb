"""The two kinds of failure that a command explains instead of showing a traceback."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Literal

EXTRA_MODULES = {
    "neural": ("torch", "transformers", "ctranslate2"),
    "cluster": ("distributed",),
    "browser": ("scrapy_playwright",),
}


class CurateError(Exception):
    """Something outside the user's input failed. The message gives the cause and the next step."""

    exit_code = 1


class UsageError(CurateError):
    """The user's input or request is wrong. The message gives the cause and the next step."""

    exit_code = 2


def require_extra(extra: Literal["neural", "cluster", "browser"], needed_for: str) -> None:
    if not all(find_spec(module) for module in EXTRA_MODULES[extra]):
        raise UsageError(
            f"{needed_for} needs the '{extra}' extra. In curate's checkout, run: pip install \".[{extra}]\""
        )


@contextmanager
def wrong_paths_explained() -> Iterator[None]:
    try:
        yield
    except (FileNotFoundError, IsADirectoryError, NotADirectoryError, PermissionError) as error:
        if not (path := error.filename2 or error.filename):
            raise
        also = ", and that no other program has it open," if isinstance(error, PermissionError) else ""
        raise UsageError(f"{path}: {error.strerror}. Check the path{also} and try again.") from error
