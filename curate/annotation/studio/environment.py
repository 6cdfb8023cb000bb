"""Label Studio's own Python environment: installed once for each user, and shared by workspaces."""

import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from curate.console.terminal import say
from curate.schemas.errors import CurateError
from curate.tables.files import write_text

VERSION = "1.23.2"
REQUIREMENTS = (f"label-studio=={VERSION}", "waitress==3.0.2", "filelock")
HOSTED = Path(__file__).with_name("hosted")
# Label Studio also obeys plain names such as HOST, DEBUG and DJANGO_DB, so it inherits only these.
_INHERITED = ("PATH", "HOME", "LANG", "LD_LIBRARY_PATH", "SYSTEMROOT", "TEMP", "TMP", "TMPDIR", "USERPROFILE")
_SWITCHES = {
    "COLLECT_ANALYTICS": "false",
    "SENTRY_DSN": "",
    "FRONTEND_SENTRY_DSN": "",
    "LATEST_VERSION_CHECK": "false",
    "FEATURE_FLAGS_OFFLINE": "true",
    "DISABLE_SIGNUP_WITHOUT_LINK": "true",
    "LOCAL_FILES_SERVING_ENABLED": "false",
}


@dataclass(frozen=True)
class Environment:
    folder: Path

    @property
    def python(self) -> Path:
        return self.folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")

    @property
    def empty_database(self) -> Path:
        """Copying it spares each workspace the server's migrations."""
        return self.folder / "empty.sqlite"

    def command(self, *arguments: object) -> list[str]:
        return [str(self.python), "-P", "-m", "curate_server", *map(str, arguments)]


def server_variables(data: Path, database: Path, server_id: str, public_url: str | None) -> dict[str, str]:
    settings = {**_SWITCHES, "BASE_DATA_DIR": str(data), "HOST": public_url or ""}
    return {
        **{name: os.environ[name] for name in _INHERITED if name in os.environ},
        **{f"LABEL_STUDIO_{name}": value for name, value in settings.items()},
        "CURATE_DATABASE": str(database),
        "CURATE_SERVER_ID": server_id,
        "LOG_LEVEL": "WARNING",
        "PYTHONPATH": str(HOSTED),
        "PYTHONUTF8": "1",
    }


def installed() -> Environment:
    """The environment, which is installed first if need be."""
    cache = Path(os.environ.get("CURATE_CACHE") or user_cache_path("curate")).resolve()
    home = cache / f"label-studio-{VERSION}-python{sys.version_info.major}.{sys.version_info.minor}"
    home.mkdir(parents=True, exist_ok=True)
    ready = home / "ready"
    with FileLock(home / "lock"):
        if ready.exists() and (found := Environment(home / ready.read_text("utf-8"))).python.exists():
            return found
        # A killed install may have left its installer running, so each attempt has a folder of its own.
        for unfinished in home.glob("env-*"):
            shutil.rmtree(unfinished, ignore_errors=True)
        environment = Environment(Path(tempfile.mkdtemp(prefix="env-", dir=home)))
        say(f"Installing Label Studio {VERSION} (about 1 GB) into {home}. This happens once.")
        _install(environment)
        write_text(ready, environment.folder.name)
    return environment


def _install(environment: Environment) -> None:
    from uv import find_uv_bin

    uv, folder = find_uv_bin(), environment.folder
    _run([uv, "venv", "--quiet", "--python", sys.executable, str(folder)], folder.parent)
    _run([uv, "pip", "install", "--quiet", "--python", str(environment.python), *REQUIREMENTS], folder)
    say("Preparing its database.")
    with tempfile.TemporaryDirectory(dir=folder) as data:
        variables = server_variables(Path(data), environment.empty_database, "", None)
        _run(environment.command("prepare"), folder, variables)


def _run(command: list[str], folder: Path, variables: dict[str, str] | None = None) -> None:
    done = subprocess.run(
        command, cwd=folder, env=variables, capture_output=True, encoding="utf-8", errors="replace"
    )
    if done.returncode:
        raise CurateError(
            f"Label Studio could not be installed:\n{done.stderr[-1500:].strip()}\n"
            "Check the network and the disk's free space, then run `curate studio up` again."
        )
