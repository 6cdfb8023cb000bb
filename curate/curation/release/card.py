"""The data set card: Markdown under the header that the Hugging Face Hub and `datasets` read."""

import json
import re
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from curate.console.terminal import printable
from curate.curation.release.contents import Contents
from curate.curation.release.method import BASES, describe_splits, without_folders

_MARKUP = re.compile(r"[\\`*\[\]<>|&~$#]|(?<![^\W_])_|_(?![^\W_])")
_SIZES = {1_000: "n<1K", 10_000: "1K<n<10K", 100_000: "10K<n<100K", 1_000_000: "100K<n<1M"}


class _Written(str):
    """Already Markdown or YAML."""


def card(contents: Contents) -> str:
    environment = Environment(
        loader=PackageLoader(__package__, "."),
        undefined=StrictUndefined,
        finalize=_as_text,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"yaml": _yaml, "prose": _prose, "written": _Written, "public": without_folders}
    return environment.get_template("card.md.jinja").render(
        release=contents,
        method=describe_splits(contents.manifest),
        bases=BASES,
        size=next((name for most, name in _SIZES.items() if contents.rows < most), "1M<n<10M"),
    )


def _as_text(value: Any) -> str:
    if isinstance(value, _Written):
        return value
    if value is None:
        return "-"
    if isinstance(value, int | float):
        return f"{value:,}" if isinstance(value, int) else f"{value:.3f}"
    return _MARKUP.sub(r"\\\g<0>", _one_line(str(value)))


def _prose(sentence: str) -> _Written:
    """One of curate's own sentences, with its `code` kept as code."""
    pieces = re.split("(`[^`]+`)", _one_line(sentence).replace("``", "` `"))
    return _Written("".join(piece if index % 2 else _as_text(piece) for index, piece in enumerate(pieces)))


def _yaml(value: Any) -> _Written:
    # The header ends at the first `---`, even inside a quoted string.
    return _Written(json.dumps(value, ensure_ascii=False).replace("---", r"\u002d--"))


def _one_line(text: str) -> str:
    return re.sub(r"\s+", " ", printable(text))
