"""What `predict` declines to label, and what it says before its own guess."""

import sys

import pandas as pd
import pytest

import curate
from curate.baselines.display import show_predictions
from curate.baselines.prediction import predict_file
from curate.baselines.scope import SCOPE_FILE, Scope
from curate.schemas.articles import Article, Evidence
from curate.store.articles import add_articles
from curate.text.normalise import normalise
from tests.baselines.corpora import AUTHENTIC, COMMON, FAKE, WORDS, parts_of, store, store_splits

PERSIAN = "دولت امروز اعلام کرد که قیمت بنزین در سال آینده افزایش پیدا نخواهد کرد"


@pytest.mark.parametrize("of_format_1", [False, True])
def test_unlike_texts_get_a_reason_and_no_label(workspace, of_format_1):
    parts = {part: rows.assign(text=(rows["text"] + " ") * 20) for part, rows in parts_of().items()}
    store(workspace, {part: rows.assign(lang="bn") for part, rows in parts.items()})
    run = curate.evaluate(workspace).results[0].run
    if of_format_1:
        (workspace.root / "runs" / run / SCOPE_FILE).unlink()
    unlike = {
        f"{PERSIAN} " * 15: "another language: the training texts are in B",
        "asdf qwer": "another language",
        "কখগ ঘঙচ ছজঝ " * 80: "Too few of its words",
        f"{COMMON[0]} " * 300: "too few different words",
        FAKE: "much shorter",
        f"{FAKE} " * 500: "much longer",
    }
    answers = curate.predict(workspace, [*unlike, f"{FAKE} " * 20])

    assert answers["predicted"].fillna("").tolist() == [""] * len(unlike) + ["fake"]
    assert answers["p_fake"].isna().sum() == len(unlike)
    assert all(part in reason for part, reason in zip(unlike.values(), answers["reason"], strict=False))
    assert curate.predict(workspace, FAKE)["predicted"].isna().all()
    assert curate.predict(workspace, FAKE, anyway=True)["predicted"][0] == "fake"


def test_real_texts_of_its_own_kind_are_answered_and_others_are_not(real_data):
    news = pd.read_csv(real_data / "data/inqilab/articles.csv.gz", nrows=1500).dropna()
    news = news.sample(frac=1, random_state=0)
    persian = pd.read_csv(real_data / "data/persian/HeadlineToClaim.csv", nrows=200)["headline"]
    articles, headlines, persian = (
        [normalise(text) for text in each] for each in (news["body"], news["title"], persian)
    )

    def answered(training, texts):
        return pd.isna(Scope.fit(training[:1000], ["bn"]).reasons(texts)).mean()

    assert min(answered(own, own[1000:]) for own in (articles, headlines)) >= 0.95
    assert answered(articles, headlines) == answered(headlines, persian) == 0
    words = [headline.split()[0] for headline in headlines[:50]]
    assert answered(articles, [f"{text} " * (2000 // len(text)) for text in [*words, *headlines[:50]]]) == 0
    assert answered(articles, [text + " !?" * 600 for text in headlines[:50]]) == 0
    assert answered(headlines, [f"{word} " * 10 for word in words]) == 0


def test_a_checked_claim_comes_before_the_models_guess(workspace, run, capsys):
    claim, link = AUTHENTIC, "https://checker.example/1"
    verdict = {"rating": "False", "given_label": "fake", "given_basis": "verdict"}
    evidence = Evidence(url=link, headline="", body="")
    checked = Article(id="c", source="checker", kind="claim", headline=claim, evidence=evidence, **verdict)
    add_articles(workspace, [checked])
    answers = curate.predict(workspace, [f"{COMMON[0]} {claim}!!", FAKE, " ".join(WORDS["authentic"][:2])])

    assert answers["checked_url"].fillna("").tolist() == [link, "", ""]
    assert answers.loc[0, ["checked_rating", "predicted"]].tolist() == ["False", "authentic"]
    assert curate.predict(workspace, claim).iloc[0, 1:5].tolist() == [claim, "fake", "False", link]
    show_predictions(predict_file(workspace, pd.DataFrame({"text": [claim]})), stored=False)
    printed = capsys.readouterr().out
    assert printed.index(link) < printed.index("probability")


def test_a_text_that_denies_a_checked_claim_or_changes_its_number_gets_a_caution(workspace, run):
    claim = f"৫ {AUTHENTIC}"
    verdict = {"rating": "False", "given_label": "fake", "given_basis": "verdict"}
    add_articles(workspace, [Article(id="c", source="checker", kind="claim", headline=claim, **verdict)])
    story = f"{' '.join(COMMON)} না।"
    alike = [claim, f"{claim}। {story}"]
    unlike = [f"{claim} না", f"৫০ {AUTHENTIC}", f"{story} {claim} না।"]
    answers = curate.predict(workspace, [*alike, *unlike])

    assert answers["checked_id"].tolist() == ["c"] * 5
    assert answers["checked_caution"].notna().tolist() == [False] * 2 + [True] * 3


def test_the_other_models_finish_when_xgboost_does_not_load(workspace, curate, tmp_path):
    store_splits(workspace)
    (tmp_path / "xgboost.py").write_text("raise ValueError('libomp.dylib was not found')")
    broken = {"PYTHONPATH": ":".join([str(tmp_path), *sys.path])}
    failed = curate("evaluate", "--model", "xgboost-word", "--model", "svm-word", expect=1, env=broken)

    assert "brew install libomp" in failed.stderr
    assert any(path.name.startswith("svm-word") for path in (workspace.root / "runs").iterdir())


def test_xgboost_is_trained_in_another_process(workspace, monkeypatch):
    store_splits(workspace)
    monkeypatch.setitem(sys.modules, "xgboost", None)
    assert curate.evaluate(workspace, model="xgboost-word", set={"trees": 8}).results[0].accuracy > 0.8
