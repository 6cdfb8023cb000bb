"""The command in a fork of a process that has its libraries loaded, with a fault at a chosen step.

A step is an SQL statement, a change to a file, or a reply from Label Studio.
"""

import json
import multiprocessing
import os
import resource
import signal
import sqlite3
import sys
import traceback
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import httpx
import psutil

from curate import cli

POINTS = int(os.environ.get("CURATE_FAULT_POINTS", "1"))
FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload(["tests.system.preloaded"])
PACKAGE = str(Path(cli.__file__).parent)
FILE_CHANGES = {"os.mkdir", "os.remove", "os.rename", "os.rmdir"}
STEPS_MARK = "\0steps:"


def kill():
    os.kill(os.getpid(), signal.SIGKILL)


def ctrl_c():
    os.kill(os.getpid(), signal.SIGINT)


def fill_disk(room):
    """From now on, no file can be written past its first `room` bytes."""
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))


def cap():
    """From now on, there is one more gigabyte of memory, and 20 seconds of processor time."""
    memory = psutil.Process().memory_info().data + 2**30
    resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))


@dataclass
class Trap:
    """Calls `fault` before the nth step of one kind, in whichever thread takes it."""

    step: str = ""
    nth: int = 0
    fault: object = None
    steps: Counter = field(default_factory=Counter)

    def reach(self, step):
        self.steps[step] += 1
        if (step, self.steps[step]) == (self.step, self.nth):
            self.fault()

    def on_audit_event(self, event, arguments):
        if event in FILE_CHANGES or (event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)):
            frames = traceback.walk_stack(sys._getframe())
            places = [
                f"{frame.f_code.co_name}:{line}"
                for frame, line in frames
                if frame.f_code.co_filename.startswith(PACKAGE)
            ]
            self.reach(f"{event} in {' < '.join(places[:3])}")

    def arm(self):
        trap, send = self, httpx.Client.send

        class Connection(sqlite3.Connection):
            def execute(self, statement, *values):
                trap.reach(_kind_of(statement))
                return super().execute(statement, *values)

            def executemany(self, statement, rows):
                return super().executemany(
                    statement, (trap.reach(_kind_of(statement)) or row for row in rows)
                )

            def __exit__(self, error, *rest):
                if error is None:
                    trap.reach("COMMIT")
                return super().__exit__(error, *rest)

        def sent(client, request, **options):
            reply = send(client, request, **options)
            trap.reach(f"reply to {request.method} {''.join(filter(str.isalpha, request.url.path))}")
            return reply

        sqlite3.connect = partial(sqlite3.connect, factory=Connection)
        httpx.Client.send = sent
        sys.addaudithook(self.on_audit_event)


def _kind_of(statement):
    words = statement.split()
    if words[0] in ("INSERT", "UPDATE", "DELETE", "REPLACE"):
        return " ".join(words[:5])
    return "SELECT" if words[0] in ("PRAGMA", "WITH") else words[0]


@dataclass
class Running:
    process: multiprocessing.Process
    pipe: object

    def wait(self, expect=0):
        """Sets `output`, `code`, and `steps` unless it was killed. `expect=None` allows any exit code."""
        with self.pipe, os.fdopen(self.pipe.fileno(), encoding="utf-8", closefd=False) as printed:
            self.output, _, steps = printed.read().partition(STEPS_MARK)
        self.process.join()
        self.code = self.process.exitcode
        self.steps = Counter(json.JSONDecoder().raw_decode(steps or "{}")[0])
        assert "Traceback" not in self.output + steps, self.output + steps
        assert expect in (None, self.code), f"exit code {self.code}: {self.output}"
        return self

    def json(self):
        """What was printed with `--json`, after any messages."""
        return json.JSONDecoder().raw_decode(self.output, self.output.index("{"))[0]


def start(folder, *arguments, trap=None, before=None):
    reading, writing = FORKS.Pipe(duplex=False)
    given = (folder, list(map(str, arguments)), trap or Trap(), before, dict(os.environ), writing)
    process = FORKS.Process(target=_command, args=given)
    process.start()
    writing.close()
    return Running(process, reading)


def run(folder, *arguments, expect=0, **options):
    return start(folder, *arguments, **options).wait(expect)


def _command(folder, arguments, trap, before, variables, pipe):
    # Under a limit on file size, Python would leave truncated bytecode.
    sys.dont_write_bytecode = True
    os.environ.update(variables)
    os.chdir(folder)
    for descriptor in (1, 2):
        os.dup2(pipe.fileno(), descriptor)
    sys.stdout = sys.stderr = os.fdopen(1, "w", buffering=1, encoding="utf-8")
    signal.signal(signal.SIGINT, signal.default_int_handler)
    sys.argv = ["curate", *arguments]
    if before:
        before()
    trap.arm()
    try:
        cli.main()
    finally:
        with suppress(OSError):
            print(STEPS_MARK + json.dumps(trap.steps), flush=True)
