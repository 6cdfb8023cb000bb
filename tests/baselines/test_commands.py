import io
import json

import pandas as pd
import pytest

from curate.baselines.tables import latex, markdown
from curate.cli import app
from curate.schemas.errors import UsageError
from curate.store.command_lines import command_line
from tests.baselines.corpora import FAKE, store_splits


@pytest.fixture
def printed(workspace, monkeypatch, capsys):
    def run(*arguments, input=""):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(input.encode())))
        app().main(["-C", str(workspace.root), *map(str, arguments)], standalone_mode=False)
        return capsys.readouterr().out

    return run


def test_evaluate_prints_the_fixed_fields_and_writes_tables(workspace, printed, monkeypatch):
    store_splits(workspace, noise=0.4)
    monkeypatch.chdir(workspace.root)
    files = ["--table", "t.md", "--table", "t.tex", "--table", "t.csv", "--errors", "missed.csv"]
    found = json.loads(printed("evaluate", "--model", "svm-char", "--set", "min_df=2", *files, "--json"))
    results = found["results"]
    score = f"{results[0]['accuracy']:.3f}"

    assert [result["model"] for result in results] == ["svm-char", "majority", "content-blind"]
    assert {"test", "n", "accuracy", "macro_f1", "weighted_f1", "mcc", "roc_auc"} < set(results[0])
    assert f"| svm-char (min\\_df=2) | test | 30 | {score} |" in (workspace.root / "t.md").read_text("utf-8")
    assert f"& svm-char (min\\_df=2) & test & 30 & {score} &" in (workspace.root / "t.tex").read_text("utf-8")
    assert pd.read_csv(workspace.root / "t.csv")["mcc"].tolist() == pytest.approx([r["mcc"] for r in results])
    assert sorted(pd.read_csv(workspace.root / "missed.csv")["id"]) == found["missed_by_all"]["test"]


def test_the_terminal_tables_fit_80_columns(workspace, printed):
    store_splits(workspace, noise=0.4)
    shown = printed("evaluate", "--model", "svm-char", "--model", "svm-word", "--seeds", "2", "--details")
    first, second = (result["run"] for result in json.loads(printed("runs", "--json"))["results"][:2])
    for command in (["runs"], ["compare", first, second], ["models"], ["models", "svm-char"]):
        shown += printed(*command)

    expected = ["content-blind", "95% interval", "as fake", "satire", "McNemar", "xgboost-char", "min_df"]
    assert [text for text in [*expected, first] if text not in shown] == []
    assert max(len(line) for line in shown.splitlines() if "─" in line) <= 80


def test_evaluate_tells_what_search_chose_and_how_to_use_this_model(workspace, printed):
    store_splits(workspace, name="other")
    shown = printed("evaluate", "--splits", "other", "--model", "svm-word", "--search", "2")
    assert "svm-word (search=2) chose C=1.0, words=1,1." in shown
    assert f"`{command_line(workspace, 'predict', 'TEXT', '--splits', 'other')}`" in shown
    assert "trained on the splits other" in printed("predict", FAKE)


def test_models_as_json(printed):
    listed = {model["name"]: model for model in json.loads(printed("models", "--json"))["models"]}
    assert listed["svm-char"]["settings"]["chars"] == [3, 5]
    assert listed["xlmr-cnn"]["needs_torch"]


def test_predict_tells_a_text_from_a_file(run, printed, tmp_path):
    (tmp_path / "article.txt").write_text(f"{FAKE}\n{FAKE}", "utf-8-sig")
    (tmp_path / "notepad.txt").write_text(f"\t{FAKE}\r\n{FAKE}", "utf-16")
    (tmp_path / "excel.txt").write_text(f"id\ttext\n1\t{FAKE}\n2\t{FAKE}\n", "utf-16")

    files = [tmp_path / "article.txt", tmp_path / "notepad.txt"]
    for given in (FAKE, FAKE * 100, f"{FAKE} robots.txt", *files, "-"):
        assert printed("predict", given, "--anyway", input=FAKE).startswith("fake (probability 0.9")
    assert "2 rows: 2 fake." in printed("predict", tmp_path / "excel.txt")
    assert "no rows" in printed("predict", "--unlabelled")
    for wrong, message in (
        ([], "Give one of these"),
        ([tmp_path / "my posts.csv"], "no such file"),
        (["posts.cvs"], "no such file"),
        (["https://example.org/story"], "fetches no pages"),
        (["--unlabelled", "--text", "body"], "Leave out"),
    ):
        with pytest.raises(UsageError, match=message):
            printed("predict", *wrong)


@pytest.mark.parametrize(
    ("options", "message"), [(["--set", "C"], "key=value"), (["--table", "t.doc"], "t.doc")]
)
def test_a_wrong_option_is_refused_before_training(workspace, printed, options, message):
    store_splits(workspace)
    with pytest.raises(UsageError, match=message):
        printed("evaluate", *options)
    assert not (workspace.root / "runs").exists()


def test_text_stays_text_in_latex_and_markdown():
    table = pd.DataFrame({"name": ["[a] \\input{x} & 5% | <b>\nc"], "score": [0.5]})
    assert (
        r"{[}a{]} \textbackslash{}input\{x\} \& 5\% \textbar{} \textless{}b\textgreater{} c & 0.500 \\"
        in latex(table)
    )
    assert markdown(table).splitlines()[1:] == [
        "| --- | ---: |",
        r"| \[a\] \\input{x} \& 5% \| \<b\> c | 0.500 |",
    ]
