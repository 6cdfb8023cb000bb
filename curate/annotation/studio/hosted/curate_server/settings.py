"""Label Studio's settings, with the guard, and with nothing that calls home."""

import os
from pathlib import Path

from core.settings.base import *  # noqa: F403
from label_studio.core.settings import label_studio as stock
from label_studio.core.settings.label_studio import *  # noqa: F403

_TELEMETRY = "core.middleware.ContextLogMiddleware"
MIDDLEWARE = [
    "django.middleware.gzip.GZipMiddleware",
    "curate_server.finishing.Finishing",
    *(name for name in stock.MIDDLEWARE if name != _TELEMETRY),
    "curate_server.guard.Guard",
]
(_ENGINE,) = stock.TEMPLATES
_ENGINE["DIRS"].insert(0, Path(__file__).with_name("templates"))
_ENGINE["OPTIONS"]["context_processors"].append("curate_server.pages.login_context")
# Each project has one annotator, so a lock could only keep an item from them after the lead has looked at it.
TASK_LOCK_TTL = 0
ROOT_URLCONF = "curate_server.urls"
PASSWORD_HASHERS = ["curate_server.hashing.GeneratedPasswordHasher"]
DATA_MANAGER_GET_ALL_COLUMNS = "curate_server.columns.get_all_columns"
CORS_ALLOW_ALL_ORIGINS = False

# Under another name than the usual one, a plain `label-studio start` cannot serve it unguarded.
DATABASES = {
    "default": {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": os.environ["CURATE_DATABASE"],
        "OPTIONS": {
            "timeout": 120,
            "transaction_mode": "IMMEDIATE",
            "init_command": "PRAGMA page_size = 16384; PRAGMA journal_mode = WAL",
        },
    }
}

# Browsers share cookies among the ports of a host, and so among workspaces.
SESSION_COOKIE_NAME = f"session-{os.environ['CURATE_SERVER_ID']}"
if stock.HOSTNAME:
    CSRF_TRUSTED_ORIGINS = [stock.HOSTNAME]
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
