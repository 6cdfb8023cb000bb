"""Every command that writes is stopped at seeded steps of its work. Run again, it equals a clean run.

CURATE_FAULT_POINTS sets how many steps of each command get each fault.
"""

import random
import shutil
import signal
import time
from dataclasses import dataclass
from functools import partial

import pytest

from curate.curation.generation.seq2seq import Seq2Seq
from curate.demo import flow
from curate.tables.reader import read_table
from curate.tables.writer import write_table
from tests.annotation.corpus import with_mistakes
from tests.crawlers.sites import serve
from tests.curation.generation.helpers import chat_server
from tests.curation.generation.test_translate import TO_BENGALI_LETTERS
from tests.system import forked
from tests.system.forked import POINTS, Trap, ctrl_c, fill_disk, kill
from tests.system.material import write_inputs
from tests.system.snapshots import differences, files, snapshot

OFFLINE = "--offline --allow-unscreened"
# Each command starts from what those before it left.
STORY = {
    "first import": "import posts.csv --as posts",
    "second import": "import unlabelled.csv --as blog",
    "mistaken import": "import mistake.csv --as mistake --all fake",
    "withdraw": "withdraw mistake",
    "dropped": "dropped -o dropped.csv",
    "dedup": "dedup -o copies.csv",
    "screen": "annotate screen --annotators e --gold posts --authentic 4 --fake 4 --offline",
    "start": f"annotate start --name blog --annotators a b c --answers 2 --n 20 --from blog {OFFLINE}",
    "reassign": "annotate reassign blog --leaving c --allow-unscreened",
    "sheets": "annotate sheets blog -o handed-out",
    "answers": "annotate import a.csv b.csv",
    "agreement": "agreement blog",
    "aggregate": "aggregate blog -o labels.csv",
    "close": "annotate close blog",
    "adjudicate": "annotate adjudicate --offline",
    "crawl": "crawl paper --base-url {site} --delay 0",
    "replay": "crawl paper --replay",
    "translate": "translate paper --to bn --contradiction-model none",
    "edit": "edit --source paper --topic local",
    "drop by hand": "drop --source blog --reason unsure",
    "restore": "restore --source blog",
    "drop": "audit --drop contact_details",
    "build-splits": "build-splits --balanced --from posts",
    "other splits": "build-splits --balanced --from posts --seed 1 --fresh",
    "diff": "diff default.v1 default -o changes.csv",
    "audit": "audit --splits default -o flagged.csv",
    "augment": "augment --name more --limit 8 {chat}",
    "summarize": "summarize --name short --max-tokens 64",
    "evaluate": "evaluate --model nb-word --table results.tex",
    "predict": "predict --unlabelled -o scores.csv",
    "report": "report --splits default",
    "workbook": "export all.xlsx",
    "parquet": "export all.parquet",
    "release": "export release --licence cc-by-4.0",
}
IN_A_NEW_FOLDER = {"recipe": "run study.toml", "demo": "demo ."}


@dataclass
class CleanRun:
    arguments: list
    before: object
    """A copy of the folder that it started from."""
    after: dict
    steps: dict


def without_a_translation_model():
    """Loading one takes seconds, and what is stored does not depend on where the words come from."""
    Seq2Seq.batch_rows, Seq2Seq.batch_characters = 128, 24_000
    Seq2Seq.__call__ = lambda _, batch: [
        {"texts": [text.lower().translate(TO_BENGALI_LETTERS)]} for (text,) in batch
    ]


run = partial(forked.run, before=without_a_translation_model)


def answer_workbooks(folder):
    for annotator in "ab":
        table = read_table(folder / f"handed-out/blog-{annotator}.xlsx").sort_values("headline")
        decide = with_mistakes(5 if annotator == "b" else 0)
        write_table(
            table.assign(answer=list(map(decide, table.to_dict("records")))), folder / f"{annotator}.csv"
        )


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Every run takes place at this path, since some results name it."""
    return tmp_path_factory.mktemp("faults") / "কাজের জায়গা"


@pytest.fixture(scope="module")
def clean_runs(folder, tmp_path_factory):
    copies, runs = tmp_path_factory.mktemp("before"), {}
    pages = write_inputs(folder)
    with serve(pages) as site, chat_server() as chat:
        for name, line in (STORY | IN_A_NEW_FOLDER).items():
            if name == "answers":
                answer_workbooks(folder)
            elif name == "recipe":
                restore(folder, copies / "first import")
            elif name == "demo":
                shutil.rmtree(folder)
                folder.mkdir()
            arguments = line.format(site=site, chat=" ".join(chat.arguments)).split()
            before = shutil.copytree(folder, copies / name)
            steps = run(folder, *arguments).steps
            runs[name] = CleanRun(arguments, before, snapshot(folder), steps)
        yield runs


def restore(folder, copy):
    shutil.rmtree(folder)
    shutil.copytree(copy, folder)


def stopped_runs(folder, clean, seed, faults):
    """Yield runs that met a fault. Then check what each left, and that a rerun mends it."""
    chance = random.Random(seed)
    kinds = chance.sample(sorted(clean.steps), len(clean.steps))
    known = files(clean.before)
    for step in (kinds * POINTS)[:POINTS]:
        trap = Trap(step, chance.randint(1, clean.steps[step]), chance.choice(faults))
        print(trap)
        restore(folder, clean.before)
        stopped = run(folder, *clean.arguments, trap=trap, expect=None)
        print(stopped.output)
        # The size of a crawl's batches varies, so it may end before the step.
        if stopped.code or stopped.steps[step] >= trap.nth:
            yield stopped
        assert_nothing_in_sight_is_a_part(files(folder), known, clean.after)
        # Where the fault left no trace, a rerun would be the clean run once more.
        if traces(folder) != traces(clean.before):
            run(folder, *clean.arguments)
            assert differences(snapshot(folder), clean.after) == []


def traces(folder):
    """Every path with its bytes, but for the index of SQLite's log, and the log itself if it is empty."""
    found = {str(path.relative_to(folder)): path.is_dir() or path.read_bytes() for path in folder.rglob("*")}
    return {
        name: held
        for name, held in found.items()
        if name[-4:] != "-shm" and (name[-4:], held) != ("-wal", b"")
    }


def assert_nothing_in_sight_is_a_part(left, before, after):
    in_sight = {name: content for name, content in left.items() if "/." not in f"/{name}"}
    assert [
        name for name, content in in_sight.items() if content not in (before.get(name), after.get(name))
    ] == []
    wholes = {_whole(name) for name in in_sight} - {None}
    assert [name for name in after if _whole(name) in wholes and name not in in_sight] == []


def _whole(name):
    """The folder of splits, of a run or of a release, which is there with all its files or not at all."""
    first, *rest = name.split("/")
    return (first, rest[0]) if first in ("splits", "runs") else first if first == "release" else None


def slow_sites():
    """The demo's pages arrive in another order."""
    chance, at_once = random.Random(0), flow.serve
    flow.serve = lambda reply_to: at_once(lambda path: time.sleep(chance.random() / 20) or reply_to(path))


def test_results_do_not_depend_on_the_order_in_which_pages_arrive(folder, clean_runs):
    restore(folder, clean_runs["demo"].before)
    run(folder, "demo", ".", before=slow_sites)
    assert differences(snapshot(folder), clean_runs["demo"].after) == []


every_command = pytest.mark.parametrize("name", STORY | IN_A_NEW_FOLDER)


@every_command
def test_sigkill(folder, clean_runs, name):
    for stopped in stopped_runs(folder, clean_runs[name], f"kill {name}", [kill]):
        assert stopped.code == -signal.SIGKILL


@every_command
def test_ctrl_c(folder, clean_runs, name):
    for stopped in stopped_runs(folder, clean_runs[name], f"Ctrl-C {name}", [ctrl_c]):
        assert stopped.code == 130
        assert stopped.output.splitlines()[-1].startswith("Stopped.")


@every_command
def test_a_full_disk(folder, clean_runs, name):
    faults = [partial(fill_disk, room) for room in (0, 50, 3000)]
    for stopped in stopped_runs(folder, clean_runs[name], f"disk {name}", faults):
        # After its last large write, a command may well succeed.
        assert stopped.code == 0 or (stopped.code == 1 and "free space" in stopped.output)
