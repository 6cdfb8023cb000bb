from pathlib import Path

from curate.catalogue import COMMANDS
from curate.store.workspace import read_toml


def test_make_bench_times_every_command():
    steps = read_toml(Path(__file__).parents[1] / "benchmarks/commands.toml")["steps"]
    timed = {" ".join(command.split()[:words]) for command, _ in steps for words in (1, 2)}
    assert not COMMANDS.keys() - timed
