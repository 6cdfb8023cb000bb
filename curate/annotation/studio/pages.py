"""What the managed server needs to word a project's pages. It reads these files on each request."""

import json
from collections.abc import Mapping
from pathlib import Path

from curate.annotation.forms import SKIP
from curate.annotation.studio.vault import LOGIN_DOMAIN, studio_folder
from curate.annotation.wording import ENGLISH, wording
from curate.schemas.annotation import Round
from curate.store.workspace import Workspace
from curate.tables.files import write_text
from curate.text.profiles import profile


def write_page(workspace: Workspace, project: int, round_: Round, solutions: Mapping[str, str]) -> None:
    """`solutions` are the known answers of a practice, by ticket. The server keeps them out of the tasks."""
    titles = {choice.value: choice.title for choice in round_.form.choices}
    about = {"kind": round_.kind, "task": round_.form.task, "titles": titles, "solutions": solutions}
    _write(_path(workspace, str(project)), _in(round_.language) | about)
    if round_.kind != "adjudication":
        _write(_path(workspace, "default"), _in(round_.language))


def write_default_page(workspace: Workspace) -> None:
    """The wording of the pages that belong to no project, which later follows the latest round."""
    path = _path(workspace, "default")
    _write(path, _in(json.loads(path.read_bytes())["language"] if path.exists() else ENGLISH))


def _in(language: str) -> dict[str, object]:
    return {
        "language": language,
        "direction": "rtl" if profile(language).right_to_left else "ltr",
        "words": wording(language).messages | {SKIP: wording(language).titles[SKIP]},
        "digits": wording(language).digits,
        "login_domain": LOGIN_DOMAIN,
    }


def _path(workspace: Workspace, name: str) -> Path:
    return studio_folder(workspace) / f"page-{name}.json"


def _write(path: Path, page: Mapping[str, object]) -> None:
    content = json.dumps(page, ensure_ascii=False)
    if not (path.exists() and path.read_text("utf-8") == content):
        write_text(path, content, private=True)
