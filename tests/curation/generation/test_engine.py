import json
import sqlite3
from contextlib import closing
from dataclasses import dataclass, field

import pytest

from curate.curation.generation.engine import Engine
from curate.schemas import faults
from curate.store.generated import cached_outputs
from curate.store.workspace import Workspace
from tests.store.test_read_only import of_format_1

INPUTS = [("x" * length,) for length in (5, 1, 9, 3, 30, 7, 5, 5, 2, 8)]


@dataclass
class Measure:
    identity: str = "measure"
    batches_until_it_dies: int = 99
    batch_rows: int = 3
    batch_characters: int = 40
    seen: list = field(default_factory=list)

    def __call__(self, batch):
        if len(self.seen) == self.batches_until_it_dies:
            raise KeyboardInterrupt
        self.seen.append([len(text) for (text,) in batch])
        return self.seen[-1]


def test_each_distinct_input_is_generated_once_in_batches_of_like_length():
    task = Measure()
    assert Engine().run(task, INPUTS, "Measuring") == {item: len(item[0]) for item in INPUTS}
    assert sorted(task.seen) == [[1], [5, 3, 2], [9, 8, 7], [30]]


def test_an_interrupted_run_goes_on_with_the_batches_of_a_clean_one(workspace):
    clean, resumed, other = Measure(), Measure(), Measure("other")
    interrupted = Measure(batches_until_it_dies=2)
    expected = Engine().run(clean, INPUTS, "Measuring")
    with pytest.raises(KeyboardInterrupt):
        Engine(workspace).run(interrupted, INPUTS, "Measuring")
    assert Engine(workspace).run(resumed, INPUTS, "Measuring") == expected
    assert interrupted.seen + resumed.seen == clean.seen
    Engine(workspace).run(other, INPUTS, "Measuring")
    assert len(other.seen) == len(clean.seen)


def test_faults_that_format_1_stored_as_sentences_become_codes(tmp_path):
    root = of_format_1(tmp_path)
    with closing(sqlite3.connect(root / "curate.sqlite")) as db, db:
        db.execute("UPDATE articles SET dropped = 'drifts in meaning' WHERE seq = 1")
        outputs = {"a": {"fault": "cut off"}, "b": {"texts": ["cut off"]}}
        db.executemany(
            "INSERT INTO generated VALUES (?, ?)", [(key, json.dumps(outputs[key])) for key in outputs]
        )
    with Workspace(root) as workspace:
        assert workspace.db.execute("SELECT dropped FROM articles WHERE seq = 1").fetchone() == (
            faults.DRIFTS,
        )
        assert cached_outputs(workspace, outputs) == {**outputs, "a": {"fault": faults.CUT_OFF}}
