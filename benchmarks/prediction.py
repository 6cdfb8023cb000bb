"""`predict FILE` beside the first release, and what the score on unseen publishers adds to `evaluate`.

`python -m benchmarks.prediction predict unseen`. Each is timed as a whole process.
"""

import argparse
import shutil
import tempfile
from pathlib import Path

from benchmarks.released import released
from benchmarks.workload import measured, write_articles

TRAINING_SIZE = 20_000


def run(workspace: Path, *words: object, release: Path | None = None) -> float:
    return measured("-m", "curate", "-C", workspace, *words, folder=release)[0]


def articles_file(folder: Path, size: int) -> Path:
    path = folder / f"articles-{size}" / "articles.csv"
    if not path.exists():
        path.parent.mkdir(exist_ok=True)
        write_articles(path, size)
    return path


def with_splits(folder: Path, size: int, release: Path | None = None) -> Path:
    workspace = folder / f"{'released' if release else 'current'}-{size}"
    if not (workspace / "splits").exists():
        run(workspace, "import", articles_file(folder, size), "--as", "articles", release=release)
        run(workspace, "build-splits", release=release)
    return workspace


def predict(folder: Path, size: int) -> None:
    """Each side trains its own default model on 20,000 rows. A small file first loads its kernels."""
    seconds = []
    for release in (released(), None):
        workspace = with_splits(folder, TRAINING_SIZE, release)
        run(workspace, "evaluate", release=release)
        for each in (3000, size):
            words = ("predict", articles_file(folder, each), "-o", folder / "predicted.parquet")
            took = run(workspace, *words, release=release)
        seconds.append(took)
    print(f"predict, {size:,} articles: first release {seconds[0]:.1f} s, now {seconds[1]:.1f} s")


def unseen(folder: Path, size: int) -> None:
    workspace, seconds = with_splits(folder, size), {}
    for option in ("--no-unseen", "--unseen") * 2:
        shutil.rmtree(workspace / "runs", ignore_errors=True)
        seconds[option] = run(workspace, "evaluate", option)
    without, with_it = seconds.values()
    print(f"evaluate, {size:,} articles: {without:.1f} s, and {with_it:.1f} s with unseen publishers")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", nargs="+", choices=["predict", "unseen"])
    parser.add_argument("--size", type=int, help="default: 200,000 for predict, 20,000 for unseen")
    parser.add_argument("--keep", type=Path, help="a folder that keeps the workspaces for the next run")
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (asked.keep or Path(scratch)).resolve()
        if "predict" in asked.what:
            predict(folder, asked.size or 200_000)
        if "unseen" in asked.what:
            unseen(folder, asked.size or TRAINING_SIZE)


if __name__ == "__main__":
    main()
