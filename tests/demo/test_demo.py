import curate as api
from tests.annotation.annotator import answer_all


def test_the_demo_runs_says_it_is_invented_and_can_be_run_again(curate):
    assert "invented" in curate("demo").stdout
    folder = curate.folder / "curate-demo"
    before = api.status(folder).to_dict()
    again = api.run_demo(folder).to_dict()
    assert api.status(folder).to_dict() == before
    assert before["articles"] == again["articles"] == 98
    assert before["labels"]["unlabelled"] == 0
    default, majority, _ = again["results"]
    assert default["macro_f1"] > majority["macro_f1"]


def test_the_demo_keeps_out_of_a_folder_with_other_files(curate):
    curate.folder.mkdir()
    (curate.folder / "mine.csv").write_text("text\nmine\n")
    assert "not empty" in curate("demo", ".", expect=2).stderr
    assert [path.name for path in curate.folder.iterdir()] == ["mine.csv"]


def test_the_demo_leaves_a_real_round_open(curate):
    try:
        [you] = curate.json("demo", ".", "--studio")["open_round"]["annotators"]
        assert answer_all(you, lambda data: "fake") == you["items"] > 0
        assert curate.json("annotate", "sync")["new"] == you["items"]
    finally:
        curate("studio", "down")
