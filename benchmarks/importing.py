"""Import beside pandas' `read_csv` and `to_sql`, on the real Bengali articles."""

import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import pandas as pd

import curate
from benchmarks import real_data
from benchmarks.released import released

PEER = (
    "import sqlite3, sys, pandas; pandas.read_csv(sys.argv[1]).to_sql('rows', sqlite3.connect(sys.argv[2]))"
)
REPEATS = 3


def run(*arguments, code=None):
    subprocess.run([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL, check=True, cwd=code)


def curate_command(file, folder, code=None):
    return run("-m", "curate", "-C", folder, "import", file, "--as", "news", "--all", "authentic", code=code)


def released_command(file, folder):
    return curate_command(file, folder, released())


def pandas_command(file, folder):
    return run("-c", PEER, file, folder / "rows.sqlite")


def curate_function(file, folder):
    curate.import_rows(folder, file, name="news", all="authentic")


def pandas_function(file, folder):
    with closing(sqlite3.connect(folder / "rows.sqlite")) as db:
        pd.read_csv(file).to_sql("rows", db)


def seconds(work, file):
    with tempfile.TemporaryDirectory() as folder:
        started = time.perf_counter()
        work(file, Path(folder))
        return time.perf_counter() - started


def compare(file):
    for way, name, *sides in (
        ("command", "pandas", curate_command, pandas_command),
        ("Python", "pandas", curate_function, pandas_function),
        ("command", "the first release", curate_command, released_command),
    ):
        times = [[seconds(side, file) for side in sides] for _ in range(REPEATS)]
        ours, peer = map(min, zip(*times, strict=True))
        print(f"{way:8} curate {ours:.2f} s, {name} {peer:.2f} s: {ours / peer:.2f} times its time")


if __name__ == "__main__":
    compare(real_data() / "data/inqilab/articles.csv.gz")
