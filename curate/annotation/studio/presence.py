"""Whether a command that is advised can count on a server. It loads no client, so `status` stays quick."""

from curate.annotation.studio.vault import read_vault
from curate.store.workspace import Workspace


def _has_a_server(workspace: Workspace) -> bool:
    try:
        vault = read_vault(workspace)
    except PermissionError:
        # Only the workspace's owner may read its keys.
        return False
    if vault.in_use or not vault.managed:
        return bool(vault.in_use)
    from curate.annotation.studio.managed import serving

    return serving(workspace) is not None


def offline_option(workspace: Workspace) -> list[str]:
    return [] if _has_a_server(workspace) else ["--offline"]
