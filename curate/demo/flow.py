"""`curate demo`: the main job on the invented corpus."""

from pathlib import Path

from curate.annotation.agreement.report import AgreementReport
from curate.annotation.agreement.rounds import round_agreement
from curate.annotation.closing import close_rounds
from curate.annotation.importing import import_answers
from curate.annotation.starting import start_round
from curate.annotation.studio.managed import up
from curate.baselines.evaluation import evaluate
from curate.console.terminal import say
from curate.crawlers.crawl import crawl
from curate.curation.audit.run import audit
from curate.curation.splitting.build import build_splits
from curate.demo import site
from curate.demo.mirror import Reply, serve
from curate.reports.html.page import write_report
from curate.reports.status import status
from curate.schemas.annotation import ImportRequest, RoundRequest
from curate.schemas.annotation_results import OpenRound
from curate.schemas.articles import Record
from curate.schemas.errors import UsageError
from curate.schemas.runs import Scores
from curate.schemas.splits import Manifest, SplitSettings
from curate.store.workspace import Workspace
from curate.tables.files import write_text
from curate.tables.writer import write_table

NOTICE = "The demo's claims, news, verdicts and answers are all invented. Its scores mean nothing."
NOTICE_FILE = "INVENTED.txt"
RECORDED_ROUND, OPEN_ROUND = "recorded", "yours"


class Demo(Record):
    notice: str
    workspace: str
    articles: int
    agreement: AgreementReport
    splits: Manifest
    results: list[Scores]
    report: str
    open_round: OpenRound | None


def run_demo(workspace: Workspace, *, studio: bool = False) -> Demo:
    """Crawl two sites on loopback, replay a round, build splits and evaluate, all offline.

    `studio` also starts Label Studio, which is downloaded the first time, and leaves a round open in it.
    """
    _claim_folder(workspace)
    for source, pages in site.pages().items():
        say(f"> curate crawl {source}")
        with serve({path: Reply(page) for path, page in pages.items()}.get) as address:
            crawl(workspace, source, base_url=address, delay=0)

    say("> curate annotate import answers.csv, then agreement and annotate close")
    answers = workspace.root / "answers.csv"
    write_table(site.recorded_answers(), answers)
    import_answers(workspace, [answers], ImportRequest(round=RECORDED_ROUND))
    agreement = round_agreement(workspace, RECORDED_ROUND)
    close_rounds(workspace, RECORDED_ROUND)

    say("> curate build-splits --balanced")
    manifest = build_splits(workspace, SplitSettings(balanced=True, test_size=0.25))
    say("> curate evaluate")
    results = evaluate(workspace).results
    say("> curate audit, then report")
    audit(workspace, manifest.name)
    report = write_report(workspace, title="Demo on invented text and answers")

    open_round = None
    if studio:
        say("> curate studio up, then annotate start")
        up(workspace)
        open_round = start_round(workspace, RoundRequest(name=OPEN_ROUND, annotators=["you"]))
    return Demo(
        notice=NOTICE,
        workspace=str(workspace.root),
        articles=status(workspace).articles,
        agreement=agreement,
        splits=manifest,
        results=results,
        report=report.path,
        open_round=open_round,
    )


def _claim_folder(workspace: Workspace) -> None:
    """Invented rows must never mix with a team's own."""
    notice = workspace.root / NOTICE_FILE
    if not notice.exists() and any(workspace.root.glob("[!.]*")):
        raise UsageError(f"{workspace.root} is not empty. Give the demo a new folder: `curate demo DIR`.")
    write_text(notice, NOTICE + "\n")
    for declaration in Path(__file__).with_name("sources").iterdir():
        write_text(workspace.root / "sources" / declaration.name, declaration.read_text("utf-8"))
