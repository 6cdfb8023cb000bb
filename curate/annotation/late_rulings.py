"""The lead can give or change a ruling on the server at any time, also after `close`."""

from curate.console.terminal import say
from curate.console.wording import counted
from curate.schemas.errors import CurateError
from curate.store.rounds import read_seats, rounds_of_the_lead
from curate.store.workspace import Workspace

WAIT_SECONDS = 10
"""The command can do without the server, and the lead's project is small."""


def apply_late_rulings(workspace: Workspace) -> None:
    """For commands that use the labels. It loads nothing unless the lead has had a project."""
    if workspace.read_only or not (rounds := rounds_of_the_lead(workspace)):
        return
    late, failed = 0, set()
    for name, server in rounds.items():
        if server in failed:
            continue
        try:
            late += _apply(workspace, name, server)
        except (CurateError, PermissionError) as error:
            failed.add(server)
            say(f"Going on with the rulings of the last sync, since later ones cannot be fetched. {error}")
    if late:
        say(f"Applied {counted(late, 'ruling')} that you gave in Label Studio since the last sync.")


def _apply(workspace: Workspace, name: str, server: str) -> int:
    from curate.annotation.rounds import one_at_a_time, read_round
    from curate.annotation.rulings import apply_rulings
    from curate.annotation.studio.vault import read_vault
    from curate.annotation.syncing import fetch

    if server not in read_vault(workspace).servers():
        return 0
    with one_at_a_time(workspace):
        round_ = read_round(workspace, name)
        (seat,) = read_seats(workspace, round_)
        if late := sum(fetch(workspace, round_, seat, WAIT_SECONDS)):
            apply_rulings(workspace, round_)
    return late
