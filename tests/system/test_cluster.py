"""`--cluster` on a real scheduler with two worker processes, which cannot reach any workspace."""

import json
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from contextlib import ExitStack
from functools import partial

import pytest
from distributed import Client

from curate import cluster as clustering
from curate.baselines.evaluation import evaluate
from curate.baselines.prediction import predict_text
from curate.cluster import WAIT_VARIABLE, map_batches
from curate.crawlers import replay as replaying
from curate.crawlers.crawl import replay
from curate.curation.dedup import semantic
from curate.curation.dedup.run import dedup
from curate.curation.generation.augment import augment
from curate.curation.generation.summarize import summarize
from curate.curation.generation.translate import translate
from curate.curation.splitting.build import build_splits
from curate.schemas.errors import CurateError, UsageError
from curate.schemas.evaluation import EvaluateSettings
from curate.schemas.generation import AugmentSettings, SummarizeSettings, TranslateSettings
from curate.store.articles import add_articles
from curate.store.workspace import Workspace
from tests.baselines import corpora
from tests.crawlers.sites import crawl_mirror
from tests.curation.dedup.stories import Stories
from tests.curation.generation.helpers import add_rows, article_text, chat_server, labelled, store_splits
from tests.curation.generation.test_seq2seq import tiny_translator
from tests.system.forked import POINTS
from tests.system.material import declare_paper
from tests.system.snapshots import differences, snapshot
from tests.tiny_models import tiny_checkpoint

OUT_OF_REACH = "out-of-reach"
# Tests run as one user, often root, so permissions cannot keep the workers out.
WORKER = f"""
import sys
from distributed.cli.dask_worker import main

def refuse(event, arguments):
    if event in ("open", "sqlite3.connect", "os.mkdir") and {OUT_OF_REACH!r} in str(arguments[0]):
        raise RuntimeError(f"A worker reached for {{arguments[0]}}")

sys.addaudithook(refuse)
main()
"""


class Cluster(ExitStack):
    def __init__(self, folder):
        super().__init__()
        self.folder, self.workers = folder, []
        described = folder / "scheduler.json"
        self.scheduler = self._start(
            *("-m", "distributed.cli.dask_scheduler", "--port", "0", "--scheduler-file", described),
            *("--no-dashboard", "--dashboard-address", "127.0.0.1:0"),
        )
        wait_until(lambda: described.exists() and described.read_text().endswith("}"))
        self.address = json.loads(described.read_text())["address"]

    def _start(self, *arguments):
        log = self.enter_context((self.folder / "log").open("ab"))
        command = [sys.executable, *arguments, "--host", "127.0.0.1"]
        process = self.enter_context(subprocess.Popen(command, cwd=self.folder, stdout=log, stderr=log))
        self.callback(process.kill)
        return process

    def add_worker(self):
        options = "--no-nanny", "--nthreads", "1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
        self.workers.append(self._start("-c", WORKER, self.address, *options))

    def with_two_workers(self):
        self.workers = [worker for worker in self.workers if worker.poll() is None]
        while len(self.workers) < 2:
            self.add_worker()
        with Client(self.address, set_as_default=False) as client:
            wait_until(lambda: len(client.nthreads()) == 2)
        return self


def wait_until(holds):
    while not holds():
        time.sleep(0.05)


@pytest.fixture(scope="module")
def shared_cluster(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HF_ASSETS_CACHE", str(tmp_path_factory.mktemp("workers-cache")))
        with Cluster(tmp_path_factory.mktemp("cluster")) as started:
            yield started


@pytest.fixture
def cluster(shared_cluster):
    return shared_cluster.with_two_workers()


@pytest.fixture
def workspace(tmp_path):
    with Workspace(tmp_path / OUT_OF_REACH / "workspace") as opened:
        yield opened


def assert_as_on_one_machine(workspace, work, cluster):
    """Do the work in a copy of the workspace here, and in the workspace on the cluster."""
    workspace.close()
    with Workspace(shutil.copytree(workspace.root, workspace.root.with_name("alone"))) as alone:
        expected = work(alone, None)
    with Client(cluster.address, set_as_default=False) as client:
        tasks_so_far = partial(client.run_on_scheduler, lambda dask_scheduler: dask_scheduler.n_tasks)
        before = tasks_so_far()
        assert work(workspace, cluster.address) == expected
        assert tasks_so_far() > before
    assert differences(snapshot(workspace.root), snapshot(alone.root)) == []
    return expected


def replayed(workspace, monkeypatch):
    monkeypatch.setattr(replaying, "PAGES_A_BATCH", 3)
    crawl_mirror(workspace, declare_paper(workspace.root, 30))
    with workspace.transaction() as db:
        db.execute("UPDATE texts SET body = 'As an older release read it.'")

    def work(each, address):
        assert replay(each, cluster=address).sources[0].changed == 30

    return work


def split(workspace, _):
    stories = Stories()
    rows = [*stories.articles(40, "fake"), *stories.articles(60, "authentic")]
    add_articles(workspace, [*rows, *(stories.copy(row, lambda text: text + " সূত্র") for row in rows[:9])])

    def work(each, address):
        assert dedup(each, cluster=address).duplicates == 9
        return build_splits(each, cluster=address)

    return work


def embedded(workspace, monkeypatch):
    monkeypatch.setattr(semantic, "ROWS_EMBEDDED_TOGETHER", 3)
    texts = [article_text(number) for number in range(30)]
    add_rows(workspace, labelled(texts))
    monkeypatch.chdir(workspace.root.parents[1])
    model = tiny_checkpoint("encoder", texts, initializer_range=0.5)

    def work(each, address):
        report = dedup(each, model=model, cluster=address)
        assert each.db.execute("SELECT count(*) FROM dedup_embeddings").fetchone() == (30,)
        return report

    return work


def generated(workspace, monkeypatch):
    texts, models = [article_text(number) for number in range(20)], workspace.root.parents[1]
    monkeypatch.setattr("huggingface_hub.constants.HF_ASSETS_CACHE", str(models / "cache"))
    store_splits(workspace, texts)
    masked = tiny_checkpoint(models / "masked", texts, initializer_range=0.5)
    translator = tiny_translator(models, "mt5")

    def work(each, address):
        augment(
            each,
            AugmentSettings(
                name="more", models={"replace": masked}, meaning_model=masked, contradiction_model="none"
            ),
            address,
        )
        summarize(each, SummarizeSettings(name="short", splits="more", max_tokens=24), address)
        translate(
            each,
            TranslateSettings(
                source="news", name="bn", to="bn", model=translator, limit=4, contradiction_model="none"
            ),
            address,
        )
        assert each.db.execute("SELECT count(*) FROM generated").fetchone()[0] > len(texts)

    return work


def grid(workspace, _):
    corpora.store_splits(workspace, noise=0.4)

    def work(each, address):
        folds = evaluate(each, EvaluateSettings(models=["nb-word", "svm-char"], cv=3), address)
        held_out = evaluate(each, EvaluateSettings(), address)
        return folds, held_out, predict_text(each, "অলৌকিক গুজব ভাইরাল জাদু")

    return work


def test_the_workers_cannot_reach_a_workspace(workspace, cluster):
    workspace.create()
    with pytest.raises(RuntimeError, match="A worker reached for"):
        list(map_batches(lambda path: path.read_bytes(), [workspace.root / "curate.toml"], cluster.address))


@pytest.mark.parametrize("prepare", [embedded, generated, split])
def test_results_equal_one_machines(workspace, cluster, monkeypatch, prepare):
    assert_as_on_one_machine(workspace, prepare(workspace, monkeypatch), cluster)


def test_a_chat_model_is_asked_from_the_workers(workspace, cluster):
    store_splits(workspace, [article_text(number) for number in range(20)])
    with chat_server() as chat:
        assert_as_on_one_machine(workspace, lambda each, at: augment(each, chat.settings(), at), cluster)
    assert len(chat.requests) == 40


# At the usual number of points, only the kinds of work whose new worker need not load torch.
@pytest.mark.parametrize("prepare", [replayed, grid, *([embedded, generated, split] if POINTS > 1 else [])])
def test_results_equal_one_machines_when_a_worker_is_killed(workspace, cluster, monkeypatch, prepare):
    run_batch, submit, submitted = clustering._run_batch, clustering._submit, []
    mark = cluster.folder / f"killed-{prepare.__name__}"

    def dying_once(*arguments):
        result = run_batch(*arguments)
        if not mark.exists():
            mark.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return result

    def submit_or_doom(client, work):
        submitted.append(work)
        is_doomed = len(submitted) == {replayed: 5, grid: 8, embedded: 6}.get(prepare, 2)
        return submit(client, partial(dying_once, *work.args) if is_doomed else work)

    monkeypatch.setattr(clustering, "_submit", submit_or_doom)
    assert_as_on_one_machine(workspace, prepare(workspace, monkeypatch), cluster)
    assert sorted(worker.poll() or 0 for worker in cluster.workers) == [-signal.SIGKILL, 0]


def test_a_workers_failure_is_explained(cluster, monkeypatch):
    with pytest.raises(CurateError, match="every worker need curate, with the same extras"):
        list(map_batches(__import__, ["a_library_that_it_lacks"], cluster.address))
    monkeypatch.setattr(clustering, "__version__", "0.0.1")
    with pytest.raises(CurateError, match="Install the same release"):
        list(map_batches(len, ["text"], cluster.address))


def test_a_scheduler_without_workers_and_one_that_goes_away(curate, tmp_path, monkeypatch, capsys):
    add_rows(Workspace(curate.folder), labelled(map(article_text, range(4))))
    with Cluster(tmp_path) as empty:
        refused = curate("dedup", "--cluster", empty.address, expect=1, env={WAIT_VARIABLE: "0"}).stderr
        assert "has no workers" in refused and f"dask worker {empty.address}" in refused

        monkeypatch.setattr(clustering, "say", lambda _: empty.add_worker())
        results = map_batches(time.sleep, [0, 600], empty.address)
        assert next(results) is None
        monkeypatch.setattr(clustering, "say", lambda message: (print(message), empty.scheduler.kill()))
        threading.Timer(0.1, empty.workers[0].kill).start()
        monkeypatch.setattr(clustering, "CONNECT_SECONDS", 1)
        with pytest.raises(CurateError, match="went away"):
            next(results)
        assert "has no workers" in capsys.readouterr().out
        with pytest.raises(CurateError, match="No Dask scheduler answered"):
            next(map_batches(len, ["text"], empty.address))


def test_what_is_no_address_is_the_users_mistake():
    with pytest.raises(UsageError, match="tcp://HOST:8786"):
        next(map_batches(len, ["text"], "carrier-pigeon://127.0.0.1:1"))
