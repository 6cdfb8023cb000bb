"""`dedup` and `build-splits` on many articles, whole process, beside the first release.

python -m benchmarks.building [ROWS] [--only-dedup]
"""

import argparse
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from benchmarks.released import FIRST_RELEASE, released
from benchmarks.workload import measured, write_articles

WARM_UP_SIZE = 1000
"""A first round that is not shown fills numba's cache."""


def both_releases(folder: Path, rows: int) -> Iterator[tuple[str, Callable[..., tuple[float, float, str]]]]:
    """Each side's name, and a way to measure a command in its own workspace of the same articles."""
    if not (articles := folder.resolve() / "articles.csv").exists():
        folder.mkdir(parents=True, exist_ok=True)
        write_articles(articles, rows)
    for name, code in ((FIRST_RELEASE, released()), ("now", Path(__file__).parents[1])):
        run = partial(measured, "-m", "curate", "-C", articles.with_name(name), folder=code)
        if not articles.with_name(name).exists():
            run("import", articles, "--as", "articles")
        yield name, run


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="?", type=int, default=200_000)
    parser.add_argument("--only-dedup", action="store_true")
    options = parser.parse_args()
    for turn, size in enumerate([WARM_UP_SIZE, options.rows]):
        with tempfile.TemporaryDirectory() as scratch:
            for name, run in both_releases(Path(scratch), size):
                for command in ["dedup"] if options.only_dedup else ["dedup", "build-splits"]:
                    seconds, peak, _ = run(command)
                    if turn:
                        print(f"{name:<8} {command:<12} {seconds:6.1f} s {peak:5.2f} GB", flush=True)


if __name__ == "__main__":
    main()
