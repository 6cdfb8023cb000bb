"""Reading that other commands' writes do not disturb."""

from collections.abc import Iterator
from contextlib import contextmanager

from curate.store.workspace import Workspace


@contextmanager
def snapshot(workspace: Workspace) -> Iterator[None]:
    """Read one state of the workspace throughout, whatever a crawl or an import writes meanwhile."""
    workspace.db.execute("SAVEPOINT snapshot")
    try:
        yield
    finally:
        workspace.db.execute("RELEASE snapshot")
