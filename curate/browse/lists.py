"""The pages that list rows: by search and filter, by an audit's check, and by a run's errors."""

import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any
from urllib.parse import quote, urlencode

import numpy as np
from flask import Blueprint, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from markupsafe import Markup

from curate.browse.context import current_workspace, memory, read_errors
from curate.browse.facets import FACETS, Mask
from curate.curation.search.finding import Ranking, Searcher, current_index
from curate.reports.html.rendering import prose
from curate.schemas.errors import UsageError
from curate.schemas.filters import RowFilter
from curate.schemas.runs import floor_verdict
from curate.store.audits import read_flagged, saved_audits
from curate.store.browsing import read_listed
from curate.store.lookup import find_ids
from curate.store.runs import read_results, read_run, run_names
from curate.store.versions import read_versions

ROWS_A_PAGE = 25
FIRST_MATCHES, MOST_MATCHES = 50, 1000
MOST_READ = 3 * FIRST_MATCHES
"""Search scores the whole text of each candidate. Further down a long list, the engine's order will do."""
NARROW_SHARE = 0.1
_ID = re.compile(r"\b[0-9a-f]{20}\b")

pages = Blueprint("lists", __name__)


@pages.get("/")
def rows() -> ResponseReturnValue:
    workspace, facets = current_workspace(), memory().facets
    query = request.args.get("q", "").strip()
    if re.fullmatch("[0-9a-f]{6,}", query):
        with suppress(UsageError):
            return redirect(url_for("row.show", id_=find_ids(workspace, [query])[0]))
    chosen = {facet: request.args[facet] for facet in FACETS if facet in request.args}
    typed = RowFilter(
        since=request.args.get("since") or None,
        until=request.args.get("until") or None,
        where=[each for each in request.args.getlist("where") if each.strip()],
    )
    facets.refresh(workspace)
    most = MOST_MATCHES if "more" in request.args else FIRST_MATCHES
    found = facets.meeting(workspace, typed)
    if query:
        ranking = _search(query, facets.having(found, chosen), most)
        seqs = list(ranking.scores)
        found = facets.among(seqs)
    else:
        seqs = np.flatnonzero(facets.having(found, chosen))[::-1].tolist()
    shown = seqs[_start() : _start() + ROWS_A_PAGE]
    return render_template(
        "rows.html",
        query=query,
        typed=typed,
        chosen=chosen,
        counts=facets.counts(found, chosen),
        is_cut=query and len(seqs) == most,
        most_matches=MOST_MATCHES,
        excerpts={hit.id: hit.excerpt for hit in ranking.hits(workspace, shown)} if query else {},
        **_listing(facets.ids[shown], len(seqs)),
    )


@pages.get("/audit")
def audits() -> str:
    return render_template("audits.html", audits=saved_audits(current_workspace()))


@pages.get("/audit/<name>/<check>")
def flagged(name: str, check: str) -> str:
    audit = saved_audits(current_workspace()).get(name)
    if audit is None or check not in (each.name for each in audit.checks):
        abort(404)
    details = read_flagged(current_workspace(), name, check, _start(), ROWS_A_PAGE)
    found = audit.check(check)
    return render_template(
        "flagged.html",
        audited=audit.splits and name,
        check=found,
        details=details,
        **_listing(details, found.flagged),
    )


@pages.get("/runs")
def runs() -> str:
    workspace = current_workspace()
    results = {
        each.version_name: read_results(workspace, each.version_name) for each in read_versions(workspace)
    }
    return render_template("runs.html", results=results, floor_verdict=floor_verdict)


@pages.get("/runs/<name>")
def errors(name: str) -> str:
    workspace = current_workspace()
    if name not in run_names(workspace):
        abort(404)
    run = read_run(workspace, name)
    wrong = read_errors(workspace, run, _start(), ROWS_A_PAGE)
    return render_template(
        "errors.html",
        run=run,
        mistakes={each["id"]: each for each in wrong.to_dict("records")},
        **_listing(wrong["id"], wrong.attrs["total"]),
    )


@pages.app_template_global()
def address(**changes: Any) -> str:
    """This list with some arguments changed, from its first page. None takes an argument away."""
    arguments = {**request.args.to_dict(flat=False), "token": None, "page": None, **changes}
    kept = {name: value for name, value in arguments.items() if value is not None}
    return f"{quote(request.path)}?{urlencode(kept, doseq=True)}"


@pages.app_template_filter()
def with_links(detail: str) -> Markup:
    """The ids in a sentence become links to their rows."""
    link = Markup('<a href="{}">{}</a>')
    return Markup(
        _ID.sub(lambda id_: link.format(url_for("row.show", id_=id_[0]), id_[0][:8]), str(prose(detail)))
    )


def _search(query: str, wanted: Mask, most: int) -> Ranking:
    def kept(seqs: list[int]) -> list[int]:
        return [seq for seq in seqs if seq < len(wanted) and wanted[seq]]

    with current_index(current_workspace()) as index:
        if wanted.mean() < NARROW_SHARE:
            index.restrict(np.flatnonzero(wanted).tolist())
        return Searcher(current_workspace(), index, kept, most).rank(query, most_read=MOST_READ)


def _start() -> int:
    page = request.args.get("page", 1, type=int)
    return (min(max(page, 1), 10**9) - 1) * ROWS_A_PAGE


def _listing(ids: Iterable[str], total: int) -> dict[str, Any]:
    """One page of rows as they are now, in the order given."""
    workspace, wanted = current_workspace(), list(dict.fromkeys(ids))
    stored = {each["id"]: each for each in read_listed(workspace, wanted)}
    return {
        "rows": [stored[id_] for id_ in wanted if id_ in stored],
        "total": total,
        "page_size": ROWS_A_PAGE,
        "page": _start() // ROWS_A_PAGE + 1,
        "pages": max(1, -(-total // ROWS_A_PAGE)),
    }
