"""The lead can give or change a ruling on the server at any time, also after `close`."""

from curate.console.terminal import say
from curate.console.wording import counted
from curate.schemas.errors import CurateError
from curate.store.rounds import rounds_of_the_lead
from curate.store.workspace import Workspace


def apply_late_rulings(workspace: Workspace) -> None:
    """For commands that use the labels. It loads nothing unless the lead has had a project."""
    if workspace.read_only or not (rounds := rounds_of_the_lead(workspace)):
        return
    from curate.annotation.studio.vault import read_vault
    from curate.annotation.syncing import sync

    try:
        servers = read_vault(workspace).servers()
        synced = [sync(workspace, name) for name, server in rounds.items() if server in servers]
    except (CurateError, PermissionError) as error:
        say(f"Rulings since the last sync could not be fetched. {error}")
        return
    if late := sum(each.new + each.changed for each in synced):
        say(f"Applied {counted(late, 'ruling')} that you gave in Label Studio since the last sync.")
