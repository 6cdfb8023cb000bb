"""`dedup` and `build-splits` on many articles, whole process, beside the first release.

python -m benchmarks.building [ROWS]
"""

import argparse
import tempfile
from pathlib import Path

from benchmarks.released import FIRST_RELEASE, released
from benchmarks.workload import measured, write_articles

WARM_UP_SIZE = 1000
"""A first round that is not shown fills numba's cache."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="?", type=int, default=200_000)
    for turn, size in enumerate([WARM_UP_SIZE, parser.parse_args().rows]):
        with tempfile.TemporaryDirectory() as scratch:
            write_articles(articles := Path(scratch, "articles.csv"), size)
            for name, code in ((FIRST_RELEASE, released()), ("now", Path(__file__).parents[1])):
                start = "-m", "curate", "-C", Path(scratch, name)
                measured(*start, "import", articles, "--as", "articles", folder=code)
                for command in ("dedup", "build-splits"):
                    seconds, peak, _ = measured(*start, command, folder=code)
                    if turn:
                        print(f"{name:<8} {command:<12} {seconds:6.1f} s {peak:5.2f} GB", flush=True)


if __name__ == "__main__":
    main()
