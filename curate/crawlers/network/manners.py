"""What every client of curate does: it names itself, and waits when it is asked to."""

import math
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from importlib.metadata import version

from curate.schemas.errors import UsageError
from curate.store.workspace import SETTINGS_FILE, Workspace

ROBOT_NAME = "curate"
RETRIES = 2
RETRIES_WHEN_ASKED_TO_WAIT = 5


def user_agent(workspace: Workspace) -> str:
    settings = workspace.settings.get("crawl", {})
    contact = settings.get("contact", "") if isinstance(settings, dict) else None
    if not (isinstance(contact, str) and contact.isascii() and contact.isprintable()):
        raise UsageError(
            f'Under [crawl] in {SETTINGS_FILE}, write contact = "an email address or URL", in ASCII.'
        )
    purpose = "research crawler for fake-news data sets" + (f"; {contact}" if contact else "")
    return f"{ROBOT_NAME}/{version('news-curate')} ({purpose})"


def pause_asked(status: int, retry_after: str | None, attempt: int) -> float | None:
    """The seconds to leave the site alone after this reply, if it asks for that."""
    if status in (429, 503) and retry_after:
        with suppress(ValueError):
            if math.isfinite(seconds := float(retry_after)):
                return max(seconds, 0)
        with suppress(ValueError):
            moment = parsedate_to_datetime(retry_after)
            return max((moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.now(UTC)).total_seconds(), 0)
    return 2.0**attempt if status == 429 else None
