"""What annotators read before they begin. It is written in Markdown."""

from pathlib import Path
from typing import TYPE_CHECKING

from curate.annotation.wording import wording
from curate.schemas.annotation import Form
from curate.schemas.errors import UsageError
from curate.store.workspace import Workspace
from curate.tables.streams import read_text

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

GUIDELINES_FILE = "guidelines.md"
LONGEST_GUIDELINES = 30_000
_ENDINGS = {"td_close": " | ", "th_close": " | ", "tr_close": "\n", "heading_close": "\n\n"}


def read_guidelines(path: Path) -> str:
    text = read_text(path)
    if len(text) > LONGEST_GUIDELINES:
        raise UsageError(f"{path} has over {LONGEST_GUIDELINES:,} characters. Shorten it for the annotators.")
    return text


def guidelines_for(workspace: Workspace, form: Form, language: str, given: str | None) -> str:
    """Those given; or, on fake and authentic, the workspace's guidelines.md; or the usual few lines."""
    if given is not None:
        return given
    path = workspace.root / GUIDELINES_FILE
    if form.is_label and path.exists():
        return read_guidelines(path)
    return wording(language).guidelines.get(form.task, "")


def as_html(guidelines: str) -> str:
    markdown = _markdown()
    tokens = markdown.parse(guidelines)
    for token in tokens:
        if token.nesting == 1 and token.level == 0:
            token.attrSet("dir", "auto")
    html: str = markdown.renderer.render(tokens, markdown.options, {})
    return html


def as_plain_text(guidelines: str) -> str:
    parts = []
    for block in _markdown().parse(guidelines):
        address = ""
        for token in block.children or [block]:
            if token.type == "link_open":
                address = f" ({token.attrs['href']})"
            elif token.type == "link_close":
                parts.append(address)
            elif token.type == "list_item_open":
                parts.append(f"{token.info}. " if token.info else "• ")
            elif token.type in ("paragraph_close", "softbreak", "hardbreak"):
                parts.append("\n")
            else:
                parts.append(_ENDINGS.get(token.type, token.content))
    return "".join(parts).strip()


def _markdown() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # HTML stays text, and an image would make annotators' browsers call another host.
    return MarkdownIt("commonmark", {"html": False, "breaks": True}).enable("table").disable("image")
