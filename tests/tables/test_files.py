import os
from concurrent.futures import ThreadPoolExecutor

from curate.tables import files
from curate.tables.files import SCRATCH_PREFIX, staged, write_text


def test_a_write_removes_abandoned_drafts_but_not_those_in_use(tmp_path):
    abandoned = tmp_path / f"{SCRATCH_PREFIX}killed"
    with staged(tmp_path / "slow.txt") as draft:
        draft.write_text("slow")
        abandoned.mkdir()
        (abandoned / "half.csv").touch()
        write_text(tmp_path / "quick.txt", "quick")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {
        "slow.txt": "slow",
        "quick.txt": "quick",
    }


def test_many_writers_can_share_a_folder(tmp_path):
    names = [str(number) for number in range(400)]
    with ThreadPoolExecutor(8) as threads:
        list(threads.map(lambda name: write_text(tmp_path / name, name), names))
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {name: name for name in names}


def test_files_reach_the_disk_before_the_move_and_their_folder_after_it(tmp_path, monkeypatch):
    target = tmp_path / "new" / "release"
    forced = []
    monkeypatch.setattr(
        files.os, "fsync", lambda file: forced.append((os.fstat(file).st_ino, target.exists()))
    )
    with staged(target) as draft:
        (draft / "data").mkdir(parents=True)
        (draft / "data" / "rows.csv").write_text("rows")
    before = (tmp_path, target / "data", target / "data" / "rows.csv", target)
    assert forced == [*((path.stat().st_ino, False) for path in before), (target.parent.stat().st_ino, True)]
