"""What every client of curate does: it names itself."""

from importlib.metadata import version

from curate.schemas.errors import UsageError
from curate.store.workspace import SETTINGS_FILE, Workspace

ROBOT_NAME = "curate"
RETRIES = 2


def user_agent(workspace: Workspace) -> str:
    settings = workspace.settings.get("crawl", {})
    contact = settings.get("contact", "") if isinstance(settings, dict) else None
    if not (isinstance(contact, str) and contact.isascii() and contact.isprintable()):
        raise UsageError(
            f'Under [crawl] in {SETTINGS_FILE}, write contact = "an email address or URL", in ASCII.'
        )
    purpose = "research crawler for fake-news data sets" + (f"; {contact}" if contact else "")
    return f"{ROBOT_NAME}/{version('news-curate')} ({purpose})"
