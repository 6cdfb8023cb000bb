"""An earlier release of curate, as a peer."""

import subprocess
import tempfile
from pathlib import Path

FIRST_RELEASE = "6316a80"


def released(commit: str = FIRST_RELEASE) -> Path:
    """A folder in which `python -m curate` runs that commit. It is kept, with its compiled kernels."""
    folder = Path(tempfile.gettempdir()) / f"curate-{commit}"
    if not (folder / "curate").exists():
        folder.mkdir(exist_ok=True)
        archive = subprocess.check_output(["git", "archive", commit, "curate"], cwd=Path(__file__).parents[1])
        subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)
    return folder
