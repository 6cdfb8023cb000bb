"""One row's page, and its corrections. They go through the functions of `edit`, `drop` and `restore`."""

import re

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import BadRequest

from curate.browse.context import current_workspace, memory
from curate.browse.cuts import marked
from curate.curation.transfer.correcting import by_hand, drop_rows, edit_rows, restore_rows
from curate.curation.transfer.showing import RowDetails, change_text, describe_row
from curate.schemas.errors import UsageError
from curate.store.browsing import read_listed
from curate.store.conflicts import settle_conflicts
from curate.store.runs import row_predictions
from curate.store.versions import latest_versions

MOST_COPIES = 20
_TYPED_FIELDS = ("headline", "body", "topic")

pages = Blueprint("row", __name__)


@pages.get("/row/<path:id_>")
def show(id_: str, problem: str | None = None) -> str:
    workspace = current_workspace()
    row, latest = describe_row(workspace, id_), latest_versions(workspace)
    preferred = sorted(latest, key=lambda each: (each.name not in row.splits, each.name != "default"))
    manifest = next(iter(preferred), None)
    maker, outlet = memory().text_maker(manifest), row.outlet or row.source
    headline, body = marked(maker, row.headline, row.body, row.lang, outlet)
    copies = row.copies[:MOST_COPIES]
    return render_template(
        "row.html",
        row=row,
        problem=problem,
        manifest=manifest,
        headline=headline,
        body=body,
        uses_body=maker.rules.field != "headline" or not row.headline,
        model_text=maker.make([row.headline], [row.body], [row.lang], [outlet])[0],
        copies=copies,
        listed={each["id"]: each for each in read_listed(workspace, (copy.id for copy in copies))},
        predictions=row_predictions(workspace, row.id),
        history=[change_text(change) for change in reversed(row.history) if change.field != "given_basis"],
    )


@pages.post("/row/<path:id_>")
def correct(id_: str) -> ResponseReturnValue:
    row = describe_row(current_workspace(), id_)
    try:
        saved, notes = _correct(row)
    except UsageError as error:
        return show(id_, str(error)), 400
    return redirect(url_for("row.show", id_=row.id, saved=saved, note=notes), 303)


def _correct(row: RowDetails) -> tuple[int, list[str]]:
    """How much was saved, and the notes on it."""
    workspace, form = current_workspace(), request.form
    ids, reason = [row.id], form.get("reason", "").strip() or None
    if form.get("seen", len(row.history), type=int) != len(row.history):
        raise UsageError("This row was changed after you opened it, so nothing was saved. Check it again.")
    match next((name for name in ("label", "ours", "theirs") if name in form), form.get("action")):
        case "label":
            done = edit_rows(workspace, ids, {**_changed_fields(row), "label": form["label"]}, reason=reason)
        case "edit":
            # Saving a proposed claim confirms it, even unchanged.
            confirmed = {"headline": row.headline} if row.hold and row.headline else {}
            done = edit_rows(workspace, ids, {**confirmed, **_changed_fields(row)}, reason=reason)
        case "drop":
            done = drop_rows(workspace, ids, reason=reason)
        case "restore":
            done = restore_rows(workspace, ids, reason=reason)
        case "ours" | "theirs" as side:
            chosen = [each for each in row.conflicts if each.field == form[side]]
            return len(settle_conflicts(workspace, chosen, side, by_hand("edit", reason))), []
        case _:
            raise BadRequest
    return done.rows, done.notes


def _changed_fields(row: RowDetails) -> dict[str, str | None]:
    typed = {name: _as_typed(request.form[name]) for name in _TYPED_FIELDS if name in request.form}
    return {name: value for name, value in typed.items() if value != _as_typed(getattr(row, name) or "")}


def _as_typed(text: str) -> str:
    """A browser changes line ends and NUL in a field that nobody touched."""
    return re.sub("\r\n?", "\n", text).replace("\0", "\N{REPLACEMENT CHARACTER}")
