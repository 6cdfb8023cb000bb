"""Faults while a command talks to the real Label Studio, and several commands at once."""

import random
import shutil
import threading
import time
from functools import partial

import pytest

from curate.annotation.judgments import read_judgments
from curate.annotation.studio import managed
from curate.annotation.studio.servers import current_server
from curate.store.workspace import DATABASE_FILE, Workspace
from tests.annotation.annotator import Annotator
from tests.annotation.corpus import add_rows, rightly
from tests.crawlers.sites import serve
from tests.system.forked import POINTS, Trap, ctrl_c, fill_disk, kill, run, start
from tests.system.material import declare_paper, posts
from tests.system.snapshots import differences, tables

ITEMS, ANNOTATORS = 4, ("a", "b")


def kill_server(folder):
    server = managed.serving(Workspace(folder)).process
    server.kill()
    while not managed._has_ended(server):
        time.sleep(0.01)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Its server is what a killed `studio up` left running, which the next one must take up."""
    made = tmp_path_factory.mktemp("served")
    run(made, "studio", "up", "--port", "0", trap=Trap("reply to GET health", 1, kill), expect=-9)
    left_running = managed.serving(Workspace(made))
    run(made, "studio", "up")
    assert managed.serving(Workspace(made)) == left_running
    yield made
    managed.down(Workspace(made))


class Round:
    """A new round in an emptied workspace, whose server is up."""

    def __init__(self, folder, name):
        self.folder, self.name = folder, name
        for file in folder.glob(f"{DATABASE_FILE}*"):
            file.unlink()
        with Workspace(folder) as workspace:
            self.bodies = sorted(row.body for row in add_rows(workspace, "blog", ITEMS))
            managed.up(workspace, port=0)
        self.start = "annotate", "start", "--name", name, "--annotators", *ANNOTATORS

    def answer(self):
        """Start the round, or finish starting it. Each person then has one project with each item once."""
        started = run(self.folder, *self.start, "--json").json()
        with Workspace(self.folder) as workspace, current_server(workspace) as server:
            assert len(server.sdk.projects.list(title=f"{self.name}:").items) == len(ANNOTATORS)
        for access in started["annotators"]:
            annotator = Annotator(access)
            tasks = annotator.tasks()
            assert sorted(task["data"]["body"] for task in tasks) == self.bodies
            for task in tasks:
                annotator.answer(task, rightly({"headline": "", **task["data"]}))

    def assert_whole(self):
        with Workspace(self.folder) as workspace:
            judgments = read_judgments(workspace, self.name)
            assert workspace.db.execute("SELECT count(*) FROM judgments").fetchone() == (len(judgments),)
            assert not workspace.db.execute("SELECT * FROM incidents").fetchall()
        assert judgments.groupby("worker")["item"].nunique().to_dict() == dict.fromkeys(ANNOTATORS, ITEMS)
        assert len(judgments) == ITEMS * len(ANNOTATORS)


@pytest.fixture(scope="module")
def clean_steps(folder):
    # The first round also makes the accounts.
    run(folder, *Round(folder, "first").start)
    clean = Round(folder, "clean")
    steps = {"start": run(folder, *clean.start).steps}
    clean.answer()
    return steps | {command: run(folder, "annotate", command).steps for command in ("sync", "close")}


@pytest.mark.parametrize(("fault", "codes"), [(kill, [-9]), (ctrl_c, [130]), (partial(fill_disk, 0), [0, 1])])
def test_a_round_whose_commands_are_stopped(folder, clean_steps, fault, codes):
    for point in range(POINTS):
        round_ = Round(folder, f"stopped-{codes[0]}-{point}")
        chance = random.Random(round_.name)
        for command in (round_.start, ("annotate", "sync"), ("annotate", "close", round_.name)):
            steps = clean_steps[command[1]]
            step = chance.choice(sorted(steps))
            trap = Trap(step, chance.randint(1, steps[step]), fault)
            assert run(folder, *command, trap=trap, expect=None).code in codes, trap
            round_.answer() if command == round_.start else run(folder, *command)
        round_.assert_whole()
        with Workspace(folder) as workspace:
            assert workspace.db.execute("SELECT count(*) FROM decisions").fetchone() == (ITEMS,)


def test_a_crawl_a_sync_and_an_import_at_once(folder, tmp_path):
    round_ = Round(folder, "at-once")
    round_.answer()
    posts(3000).to_csv(tmp_path / "posts.csv", index=False)
    pages, asked, others_done = declare_paper(folder, 200), threading.Event(), threading.Event()
    empty = shutil.copy(folder / DATABASE_FILE, tmp_path)

    def site(path):
        """The crawl is under way before the others start, and cannot end before they have."""
        if path == "/news/100":
            asked.set()
        elif path == "/news/199":
            others_done.wait()
        return pages.get(path)

    with serve(site) as url:
        commands = (
            ("crawl", "paper", "--base-url", url, "--delay", "0", "--timeout", "600"),
            ("annotate", "sync"),
            ("import", tmp_path / "posts.csv", "--as", "posts"),
        )
        crawling = start(folder, *commands[0])
        try:
            assert asked.wait(300)
            for running in [start(folder, *command) for command in commands[1:]]:
                running.wait()
            assert crawling.process.is_alive()
        finally:
            others_done.set()
        crawling.wait()
        at_once = tables(folder)
        round_.assert_whole()
        shutil.copy(empty, folder)
        for command in commands:
            run(folder, *command)
    assert differences(at_once, tables(folder)) == []
    assert len(at_once["table articles"]) == ITEMS + 200 + 3000


# This comes last, since it leaves the server down and a start is slow.
def test_the_server_dies_during_start_and_before_sync(folder, clean_steps):
    for point in range(POINTS):
        chance, round_ = random.Random(point), Round(folder, f"dying-{point}")
        replies = sorted(step for step in clean_steps["start"] if step.startswith("reply"))
        # Each kind of call is made for every annotator, so more calls follow the first.
        trap = Trap(chance.choice(replies), 1, partial(kill_server, folder))
        stopped = run(folder, *round_.start, trap=trap, expect=None)
        assert stopped.code in (1, 2) and "curate studio up" in stopped.output, trap
        run(folder, "studio", "up")
        round_.answer()
        # A sync reads the managed server's own database, so it needs no running server.
        kill_server(folder)
        run(folder, "annotate", "sync")
        round_.assert_whole()
