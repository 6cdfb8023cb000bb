"""The data set card: Markdown under the header that the Hugging Face Hub and `datasets` read."""

import json
import re
from typing import Any

from curate.curation.release import figures, method, rounds
from curate.curation.release.contents import Contents
from curate.curation.release.rendering import RIGHT_TO_LEFT, as_cell, plain_environment

_MARKUP = re.compile(r"[\\`*\[\]<>|&~$#]|(?<![^\W_])_|_(?![^\W_])")
_SIZES = {1_000: "n<1K", 10_000: "1K<n<10K", 100_000: "10K<n<100K", 1_000_000: "100K<n<1M"}


class _Written(str):
    """Already Markdown or YAML."""


def card(contents: Contents) -> str:
    environment = plain_environment(_as_text)
    environment.filters |= {"yaml": _yaml, "prose": _prose, "written": _Written}
    return environment.get_template("card.md.jinja").render(
        release=contents,
        method=method,
        rounds=rounds,
        figures=figures,
        size=next((name for most, name in _SIZES.items() if contents.rows < most), "1M<n<10M"),
    )


def _as_text(value: Any) -> str:
    return value if isinstance(value, _Written) else _escaped(as_cell(value))


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text)


def _prose(sentence: str) -> _Written:
    """One of curate's own sentences, with its `code` kept as code, and its words in order around a name."""
    marked = RIGHT_TO_LEFT.sub("\\g<0>\N{LEFT-TO-RIGHT MARK}", as_cell(sentence))
    pieces = re.split("(`[^`]+`)", marked.replace("``", "` `"))
    return _Written("".join(piece if index % 2 else _escaped(piece) for index, piece in enumerate(pieces)))


def _yaml(value: Any) -> _Written:
    # The header ends at the first `---`, even inside a quoted string.
    return _Written(json.dumps(value, ensure_ascii=False).replace("---", r"\u002d--"))
