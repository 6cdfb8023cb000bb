"""Every command, and its Python function, on a small and a large input: `make bench`.

A command is timed as a whole process. A function is timed in a new process, after pandas is imported.
Each way has a workspace of its own, and goes through the steps in order.
"""

import argparse
import shutil
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pandas as pd

from benchmarks import real_data
from benchmarks.workload import articles, measured, write_articles
from curate.annotation.studio import managed
from curate.annotation.studio.vault import read_vault
from curate.demo.markup import Post, newspaper_site
from curate.store.runs import run_names
from curate.store.workspace import Workspace, read_toml
from tests.crawlers.sites import ITTEFAQ, serve

_CALL = """
import time
from pathlib import Path
import curate, pandas
ws = curate.Workspace()
started = time.perf_counter()
curate.{call}
print(time.perf_counter() - started)
"""
_NOT_WAITING = """
from curate.browse.server import Server
from curate.cli import main
Server.wait = Server.stop
main()
"""
_RECIPE = """
inputs.articles.files = ["articles.csv"]
inputs.english.files = ["english.csv"]
splits.study = { train_from = ["articles"], balanced = true }
experiments.plain.splits = "study"
"""
STEPS = [
    {"command": command, "call": call}
    for command, call in read_toml(Path(__file__).with_suffix(".toml"))["steps"]
]


def write_inputs(folder: Path, size: int) -> dict[str, str]:
    """The files that the steps read. Returns the newspaper's pages, a tenth as many as the articles."""
    write_articles(folder / "articles.csv", size, seed=1)
    (folder / "study.toml").write_text(_RECIPE, "utf-8")
    shutil.copyfile(real_data() / "data/constraint/val.csv", folder / "english.csv")
    shutil.copyfile(real_data() / "data/topics/rumours.xlsx", folder / "debunks.xlsx")
    judged = pd.read_csv(folder / "articles.csv", nrows=size // 10).drop_duplicates("headline", keep=False)
    answers = pd.concat(judged.assign(worker=worker) for worker in "pqr").reset_index(drop=True)
    wrong = answers.sample(frac=0.2, random_state=0).index
    answers.loc[wrong, "label"] = answers["label"].map({"fake": "authentic", "authentic": "fake"})
    answers.rename(columns={"headline": "item"}).to_csv(
        folder / "answers.csv", columns=["item", "worker", "label"], index=False
    )
    posts = [Post(headline, body) for headline, body, *_ in articles(size // 10, seed=2)]
    pages = newspaper_site(posts, ITTEFAQ)
    (folder / "page.html").write_text(next(iter(pages.values())), "utf-8")
    return pages


def by_command(step: dict, folder: Path, values: dict) -> tuple[float, float]:
    start = ("-c", _NOT_WAITING) if step["command"] == "browse" else ("-m", "curate")
    seconds, peak, _ = measured(*start, *step["command"].format(**values).split(), folder=folder)
    return seconds, peak


def by_function(step: dict, folder: Path, values: dict) -> tuple[float, float]:
    script = _CALL.format(call=step["call"].format(**values))
    _, peak, output = measured("-c", script, folder=folder)
    return float(output.split()[-1]), peak


def own_values(workspace: Workspace) -> dict:
    """What the steps name of one workspace, as it now stands."""
    row = workspace.db.execute("SELECT id FROM articles LIMIT 1").fetchone()
    values = {"runs": run_names(workspace), "row": row and row[0]}
    if server := managed.serving(workspace):
        values |= {"server": server.url, "token": read_vault(workspace).managed.token}
    return values


def time_steps(size: int) -> None:
    print(
        f"\n{size:,} articles\n\n| Command | Command, s | GB | Function, s | GB |\n|---|---:|---:|---:|---:|"
    )
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        site = stack.enter_context(serve(write_inputs(scratch, size)))
        values = {"site": site, "tenth": size // 10, "hundredth": size // 100}
        values["few"] = max(4, size // 500)
        workspaces = {way: stack.enter_context(Workspace(scratch / way.__name__)) for way in WAYS}
        for workspace in workspaces.values():
            workspace.root.mkdir()
            stack.callback(managed.down, workspace)
        for step in STEPS:
            figures = [way(step, each.root, values | own_values(each)) for way, each in workspaces.items()]
            cells = " | ".join(f"{seconds:.2f} | {peak:.2f}" for seconds, peak in figures)
            print(f"| `{step['command']}` | {cells} |", flush=True)


def time_start() -> None:
    starts = {
        "import pandas": ("-c", "import pandas"),
        "curate --help": ("-m", "curate", "--help"),
        "curate status": ("-m", "curate", "status"),
    }
    for name, arguments in starts.items():
        print(f"{name}: {min(measured(*arguments)[0] for _ in range(5)):.3f} s")


WAYS = (by_command, by_function)

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=[500, 20_000])
    time_start()
    for size in parser.parse_args().sizes:
        time_steps(size)
