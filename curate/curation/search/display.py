"""What `curate search` prints."""

from curate.console.terminal import show, show_paragraph
from curate.console.wording import counted
from curate.schemas.search import Found, RankedHit, SearchSettings
from curate.store.command_lines import command_line
from curate.store.searched_rows import has_checked_claims
from curate.store.workspace import Workspace

QUERIES_SHOWN = 10
_INDENT = "    "


def show_found(workspace: Workspace, found: Found, settings: SearchSettings) -> None:
    answered = list(dict.fromkeys(hit.query for hit in found.results))
    for hit in [] if found.output else found.results:
        if hit.query in answered[:QUERIES_SHOWN]:
            if found.queries > 1 and hit.rank == 1:
                show_paragraph(f"Post {hit.query}: {hit.post}")
                show()
            _show_hit(hit)
    if found.queries > 1:
        show(f"Rows were found for {len(answered):,} of {counted(found.queries, 'post')}.")
    if found.output:
        show(f"Wrote {counted(len(found.results), 'row')} to {found.output}.")
    elif len(answered) > QUERIES_SHOWN:
        show(f"These are the first {QUERIES_SHOWN}. -o FILE.csv writes them all.")
    elif found.results:
        show(f"Next: `{command_line(workspace, 'show', found.results[0].id)}`.")
    if found.results:
        return
    if settings.checked and not has_checked_claims(workspace):
        show_paragraph(
            "This workspace has no checked claims. Crawl a fact-checker, or import a table with the columns "
            "`claim` and `verdict`. Without --checked, every row is searched."
        )
    else:
        show("No checked claim matches." if settings.checked else "No row matches.")
        if not settings.semantic:
            show("--semantic also matches other wordings and other languages.")


def _show_hit(hit: RankedHit) -> None:
    verdict = f"{hit.label or 'no label'}" + (f", rated {hit.rating}" if hit.rating else "")
    about = [hit.id, verdict, hit.source, hit.published, f"score {hit.score:.2f}"]
    show(f"{hit.rank:>2}. {' | '.join(filter(None, about))}")
    for line in filter(None, (hit.headline, hit.excerpt, hit.url)):
        show_paragraph(line, _INDENT, "")
    show()
