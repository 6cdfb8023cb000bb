"""What a request works with: the workspace, and what is remembered between requests."""

from contextlib import suppress

import pandas as pd
from flask import g

from curate.baselines.mistakes import run_errors
from curate.browse.facets import Facets
from curate.curation.dedup.run import dedup
from curate.curation.search.finding import prepare_search
from curate.curation.splitting.grouping import default_rules
from curate.schemas.errors import CurateError
from curate.schemas.runs import Run
from curate.schemas.splits import Manifest
from curate.store.duplicates import dedup_is_due
from curate.store.reading import WITH_DROPPED, read_articles
from curate.store.runs import read_runs
from curate.store.versions import latest_versions
from curate.store.workspace import Workspace
from curate.text.model_text import TextMaker, model_texts


class Memory:
    """Making it does the slow work, so that no page has to."""

    def __init__(self, workspace: Workspace) -> None:
        if not workspace.read_only and dedup_is_due(workspace):
            dedup(workspace)
        prepare_search(workspace)
        # The first words that are named load a model's code. A run that is damaged says so on its own page.
        with suppress(CurateError):
            for run in [run for run in read_runs(workspace) if not run.floor][-1:]:
                read_errors(workspace, run, 0, 1)
        self.facets = Facets()
        self.facets.refresh(workspace)
        rules = None if latest_versions(workspace) else default_rules(workspace, unlabelled_too=True)
        self._makers = {"": TextMaker(rules)}

    def text_maker(self, manifest: Manifest | None) -> TextMaker:
        """With the rules of these splits. Without splits, with those that all the rows give."""
        name = manifest.version_name if manifest else ""
        if manifest and name not in self._makers:
            self._makers[name] = TextMaker(manifest.text)
        return self._makers[name]


def read_errors(workspace: Workspace, run: Run, start: int, count: int) -> pd.DataFrame:
    """A few texts are made from their rows sooner than they are found in the splits. Summaries cannot be."""

    def texts_of(ids: list[str]) -> dict[str, str]:
        columns = ["id", "headline", "body", "lang", "outlet", "source"]
        rows = read_articles(workspace, columns, where=WITH_DROPPED, ids=ids)
        return dict(zip(rows["id"], model_texts(rows, run.manifest.text), strict=True))

    is_summarised = any(step["step"] == "summarize" for step in run.manifest.treatments)
    return run_errors(
        workspace, run.name, limit=count, offset=start, texts_of=None if is_summarised else texts_of
    )


def current_workspace() -> Workspace:
    workspace: Workspace = g.workspace
    return workspace


def memory() -> Memory:
    remembered: Memory = g.memory
    return remembered
