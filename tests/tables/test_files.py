from concurrent.futures import ThreadPoolExecutor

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
