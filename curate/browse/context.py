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
from curate.store.runs import read_runs
from curate.store.versions import latest_versions
from curate.store.workspace import Workspace
from curate.text.model_text import TextMaker

_ERRORS_AT_ONCE = 1000
_RUNS_PREPARED = 5


class Memory:
    """Making it does the slow work, so that no page has to."""

    def __init__(self, workspace: Workspace) -> None:
        if not workspace.read_only and dedup_is_due(workspace):
            dedup(workspace)
        prepare_search(workspace)
        self._errors: dict[tuple[str, str, int], pd.DataFrame] = {}
        # A run that is damaged says so on its own page.
        with suppress(CurateError):
            for run in [run for run in read_runs(workspace) if not run.floor][-_RUNS_PREPARED:]:
                self.errors(workspace, run, 0)
        self.facets = Facets()
        self.facets.refresh(workspace)
        rules = None if latest_versions(workspace) else default_rules(workspace, unlabelled_too=True)
        self._makers = {"": TextMaker(rules)}

    def errors(self, workspace: Workspace, run: Run, start: int) -> pd.DataFrame:
        """Errors from `start` on. Finding any reads all the test texts, so many are found at once."""
        block, within = divmod(start, _ERRORS_AT_ONCE)
        if (key := (run.name, run.finished, block)) not in self._errors:
            found = run_errors(workspace, run.name, limit=_ERRORS_AT_ONCE, offset=start - within)
            self._errors[key] = found.drop(columns="text")
        return self._errors[key].iloc[within:]

    def text_maker(self, manifest: Manifest | None) -> TextMaker:
        """With the rules of these splits. Without splits, with those that all the rows give."""
        name = manifest.version_name if manifest else ""
        if manifest and name not in self._makers:
            self._makers[name] = TextMaker(manifest.text)
        return self._makers[name]


def current_workspace() -> Workspace:
    workspace: Workspace = g.workspace
    return workspace


def memory() -> Memory:
    remembered: Memory = g.memory
    return remembered
