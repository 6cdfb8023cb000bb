"""`start` in a process of its own, which loads no more than it needs, and is killed part of the way."""

import multiprocessing
import os
import signal
from contextlib import contextmanager
from itertools import count

from curate.annotation import delivery
from curate.annotation.starting import start_round
from curate.annotation.studio.client import ManagedServer
from curate.schemas.annotation import RoundRequest
from curate.store.workspace import Workspace


def start_for_two(workspace):
    return start_round(workspace, RoundRequest(annotators=["killed-1", "killed-2"], name="killed"))


def run_until_killed(root, calls):
    made, send = count(1), ManagedServer._explained

    def explained(server):
        yield from send.__wrapped__(server)
        if next(made) == calls:
            os.kill(os.getpid(), signal.SIGKILL)

    ManagedServer._explained = contextmanager(explained)
    delivery.BATCH = 3
    start_for_two(Workspace(root))


def is_killed(workspace, calls):
    """SIGKILL comes right after the server has carried out this many calls."""
    process = multiprocessing.get_context("spawn").Process(
        target=run_until_killed, args=(workspace.root, calls)
    )
    process.start()
    process.join()
    return process.exitcode == -signal.SIGKILL
