"""Every command and public name, and where it is. `curate --help` reads this and imports no area."""

from collections.abc import Callable
from importlib import import_module
from typing import Any, NamedTuple


class Command(NamedTuple):
    area: str
    """The package whose `commands.py` has the function."""
    function: str
    summary: str
    """The command's line in `--help`."""

    def load(self) -> Callable[..., Any]:
        function: Callable[..., Any] = getattr(import_module(f"curate.{self.area}.commands"), self.function)
        return function


COMMANDS = {
    "demo": Command("demo", "run_demo", "Run the whole flow offline, on an invented corpus."),
    "status": Command("reports", "status", "Count the rows, and name the next step."),
    "sources": Command("crawlers", "sources", "List the sites that curate can crawl."),
    "sources check": Command("crawlers", "sources_check", "Try each source, and say what is broken."),
    "crawl": Command("crawlers", "crawl", "Collect claims and articles from sites."),
    "extract": Command("crawlers", "extract", "Show what a crawl would take from a saved page."),
    "import": Command("curation.transfer", "import_rows", "Import rows from files."),
    "withdraw": Command("curation.transfer", "withdraw", "Take a mistaken import out of use."),
    "merge": Command("curation", "merge", "Take in the work of another workspace."),
    "search": Command("curation.search", "search", "Find rows, or earlier fact-checks of a post."),
    "browse": Command("browse", "browse_rows", "Read and correct rows in a web browser."),
    "show": Command("curation.transfer", "show", "Show one row with its history."),
    "edit": Command("curation.transfer", "edit", "Correct the label, text or topic of rows."),
    "drop": Command("curation.transfer", "drop", "Take rows out of use."),
    "restore": Command("curation.transfer", "restore", "Bring dropped rows back, or undo corrections."),
    "dropped": Command("curation.transfer", "dropped", "List the rows that are out of use."),
    "propose": Command("curation.claims", "propose", "Find the claim in debunks that have no wording."),
    "dedup": Command("curation.dedup", "dedup", "Find duplicates, reposts and excerpts."),
    "studio up": Command("annotation.studio", "studio_up", "Start the Label Studio server."),
    "studio down": Command("annotation.studio", "studio_down", "Stop the server."),
    "studio status": Command("annotation.studio", "studio_status", "Say whether the server is running."),
    "studio connect": Command("annotation.studio", "studio_connect", "Use a server of your own."),
    "studio reset-password": Command(
        "annotation.studio", "studio_reset_password", "Give a person a new password."
    ),
    "annotate screen": Command("curation.rounds", "annotate_screen", "Test candidates on known answers."),
    "annotate start": Command("curation.rounds", "annotate_start", "Start a blind round."),
    "annotate invite": Command("annotation", "annotate_invite", "Print a message to send to each person."),
    "annotate status": Command("annotation", "annotate_status", "Show how far each person has come."),
    "annotate sync": Command("annotation", "annotate_sync", "Fetch the answers from the server."),
    "annotate reassign": Command("annotation", "annotate_reassign", "Give open items to other people."),
    "annotate adjudicate": Command("annotation", "annotate_adjudicate", "Give the disputes to the lead."),
    "annotate close": Command("annotation", "annotate_close", "End a round, and decide its labels."),
    "annotate sheets": Command("annotation", "annotate_sheets", "Write open items to workbooks."),
    "annotate import": Command("annotation", "annotate_import", "Import answers from files."),
    "agreement": Command("annotation.agreement", "agreement", "Measure how well annotators agree."),
    "aggregate": Command("annotation.agreement", "aggregate", "Turn many answers into one label an item."),
    "build-splits": Command("curation", "build_splits", "Build training, validation and test splits."),
    "diff": Command("curation", "diff", "Compare two versions of splits."),
    "audit": Command("curation.audit", "audit", "Look for leaks, shortcuts and wrong labels."),
    "augment": Command("curation.generation", "augment", "Add generated training rows."),
    "translate": Command("curation.generation", "translate", "Translate a collection of rows."),
    "summarize": Command("curation.generation", "summarize", "Summarise the long texts of some splits."),
    "evaluate": Command("baselines", "evaluate", "Train models, and score them on the test rows."),
    "predict": Command("baselines", "predict", "Label new texts with a trained model."),
    "models": Command("baselines", "models", "List the models that evaluate can train."),
    "runs": Command("baselines", "runs", "List the results of earlier runs."),
    "compare": Command("baselines", "compare", "Test whether two runs really differ."),
    "run": Command("baselines.recipes", "run", "Run a whole study from one file."),
    "report": Command("reports.html", "report", "Write the report, as one HTML page."),
    "export": Command("curation.release", "export", "Write all rows to a table, or a release to a folder."),
}
GROUPS = {
    "studio": "Run the Label Studio server that annotators use.",
    "annotate": "Screen annotators, run blind rounds and settle disputes.",
}
OTHER_NAMES = {
    "Workspace": "curate.store.workspace",
    "CurateError": "curate.schemas.errors",
    "UsageError": "curate.schemas.errors",
    "Result": "curate.console.results",
    "read_articles": "curate.store.reading",
    "read_split": "curate.store.splits",
    "read_judgments": "curate.annotation.judgments",
    "find_copies": "curate.curation.dedup.copies",
    "embed": "curate.text.pretrained.embedding",
}
