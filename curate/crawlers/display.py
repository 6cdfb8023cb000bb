"""Crawls, sources and extracted pages in the terminal."""

from curate.console.terminal import show, show_paragraph, show_table
from curate.console.wording import tallied
from curate.schemas.crawls import CrawlReport, Page, PageList, SourceReport
from curate.schemas.sources import SourceList
from curate.store.command_lines import command_line
from curate.store.workspace import Workspace

MOST_NOTES = 6
BODY_SHOWN = 300


def show_sources(listed: SourceList) -> None:
    rows = [(one.name, one.kind, one.language or "any", one.ways_in, one.checked) for one in listed.sources]
    show_table(("Source", "Kind", "Lang", "Ways in", "Checked against"), rows)
    show("Next: `curate sources check NAME` tries one, and `curate crawl NAME` crawls it.")


def show_crawl(report: CrawlReport, *, workspace: Workspace, is_check: bool = False) -> None:
    rows = [
        (one.source, one.found, one.stored, one.known, sum(one.dropped.values()), one.waiting, one.rows)
        for one in report.sources
    ]
    stored = "Read" if is_check else "Stored"
    show_table(("Source", "Found", stored, "Known", "Dropped", "Left", "New rows"), rows)
    if not is_check:
        funnels = [
            (one.source, *one.funnel.model_dump(exclude={"proposals"}).values()) for one in report.sources
        ]
        show_table(("Source", "Posts", "Claims", "Labelled", "Waiting"), funnels, "In the workspace now")
    for one in report.sources:
        if details := _details(one, is_check):
            show(one.source)
            for line in details:
                show_paragraph(line, "  ")
    if is_check:
        show("Nothing was stored.")
    elif not all(one.broke for one in report.sources):
        show(_next_step(report, workspace))


def show_pages(listed: PageList) -> None:
    for page in listed.pages:
        _show_page(page)


def _show_page(page: Page) -> None:
    show(f"{page.file} ({page.source or 'no source'})")
    body, half = page.body, BODY_SHOWN // 2
    if len(body) > BODY_SHOWN:
        body = f"{body[:half]} [...] {body[-half:]}"
    values = {"headline": page.headline, "published": page.published, "topic": page.topic, "body": body}
    rows = [(field, page.found_by.get(field), value or None) for field, value in values.items()]
    for claim in page.claims:
        field, wording = ("proposal", claim.proposal) if claim.proposal else ("claim", claim.claim or None)
        rating = claim.rating and f"{claim.rating} ({claim.label or 'no label'})"
        rows.append((field, claim.found_by.get("claim"), wording))
        rows.append(("rating", claim.found_by.get("rating"), rating))
    show_table(("Field", "Found by", "Value"), rows)
    if page.dropped:
        show(f"A crawl would drop this page: {page.dropped}.\n")
    elif page.is_fact_check and not any(claim.claim for claim in page.claims):
        show("The row would wait for a person to confirm or to word its claim.\n")


def _details(report: SourceReport, is_check: bool) -> list[str]:
    walked = set(report.ways) - {"archive", "address", "API"}
    details = {
        "Way in": ", ".join(report.ways),
        "Broke at": report.broke,
        "Archive": "" if report.complete or is_check or not walked else "not read to its end",
        "Changed": f"{report.changed:,} rows" if report.changed or report.ways == ["archive"] else "",
        "Rows": tallied(report.labels.items()),
        "Dropped": tallied(report.dropped.items()),
        "Fields": ", ".join(f"{field} by {way}" for field, way in report.found_by.items()),
    }
    lines = [f"{title}: {text}" for title, text in details.items() if text]
    notes = report.notes
    if len(notes) > MOST_NOTES:
        notes = [*notes[: MOST_NOTES - 2], f"{len(notes) - MOST_NOTES + 1} more, listed by --json", notes[-1]]
    return lines + [f"Note: {note}" for note in notes]


def _next_step(report: CrawlReport, workspace: Workspace) -> str:
    if any(one.funnel.proposals for one in report.sources):
        return f"Next: `{confirming_command(workspace)}`, to confirm the proposals."
    return f"Next: `{command_line(workspace, 'status')}`"


def confirming_command(workspace: Workspace) -> str:
    return command_line(workspace, "annotate", "start", "--task", "claim", "--annotators", "me", "--offline")
