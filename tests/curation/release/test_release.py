import hashlib
import json
import shutil
from pathlib import Path
from xml.etree import ElementTree

import datasets
import mlcroissant
import pandas as pd
import pytest

import curate
from curate.annotation.agreement.rounds import round_agreement
from curate.annotation.importing import import_answers
from curate.baselines.evaluation import evaluate
from curate.curation.release.latex import Latex
from curate.curation.release.licences import parse_licence
from curate.curation.release.write import write_release
from curate.curation.splitting.build import build_splits
from curate.schemas.annotation import ImportRequest
from curate.schemas.articles import Decision, Evidence
from curate.schemas.errors import UsageError
from curate.schemas.history import Cause
from curate.schemas.splits import SplitSettings
from curate.store.articles import update_articles
from curate.store.decisions import record_decisions
from curate.store.runs import read_results
from curate.store.splits import read_split
from curate.store.workspace import Workspace
from tests.curation.audit.invented import ANNOTATORS, fakes, hold_round, invented_rows, store

GIVEAWAY, SIGN_OFF, EVIDENCE = "রসবার্তা", "আমাদের পাতা শেয়ার করুন", "যাচাইয়ের ফল"


@pytest.fixture(scope="module")
def studied(tmp_path_factory):
    """A workspace in which names, evidence and text stand in every place that a release draws on."""
    folder = tmp_path_factory.mktemp("studied")
    rows = invented_rows(160, signal=True)
    for row in fakes(rows):
        row["body"] = row["body"].replace(" ", f" {GIVEAWAY} ", 1) + f"\n{SIGN_OFF}"
        row["evidence"] = Evidence(url=row["url"], headline=EVIDENCE, body=EVIDENCE)
        row["extra"] = {"checked by": ANNOTATORS[0], "why": EVIDENCE, "Fourth.reader": "fake"}
    for number, row in enumerate(rows):
        many_values = {"Fifth.reader": f"{row['given_label']} {number % 20}", "Sixth.reader id": number // 2}
        row |= {"extra": row.get("extra", {}) | many_values, "topic": "health"}
    rows[0]["outlet"], rows[1]["outlet"] = "www.paper1.example", "paper1.org"
    with Workspace(folder / "workspace") as workspace:
        hold_round(store(workspace, rows), rows[:40], folder)
        build_splits(workspace, SplitSettings())
        evaluate(workspace)
        yield workspace


@pytest.fixture(scope="module")
def released(studied):
    """By `without_text`."""
    folders = {False: studied.root.parent / "প্রকাশ 1", True: studied.root.parent / "hashes"}
    return {
        without_text: write_release(studied, folder, without_text=without_text, licence="CC BY 4.0")
        for without_text, folder in folders.items()
    }


def built(workspace, rows, **settings):
    build_splits(store(workspace, rows), SplitSettings(**settings))
    return workspace


@pytest.fixture(scope="module")
def audited(tmp_path_factory):
    with Workspace(tmp_path_factory.mktemp("audited")) as workspace:
        curate.audit(built(workspace, invented_rows(60)), splits="default")
    return workspace.root


@pytest.fixture
def small(audited, workspace):
    shutil.copytree(audited, workspace.root)
    return workspace


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def overrule(workspace, row):
    curate.edit(workspace, row.id, label="fake" if row.label == "authentic" else "authentic")


def everything_in(folder):
    read = {
        ".parquet": lambda path: pd.read_parquet(path).to_csv(),
        ".json": lambda path: json.dumps(json.loads(path.read_bytes()), ensure_ascii=False),
    }
    files = (path for path in folder.rglob("*") if path.is_file())
    return "\n".join(path.name + read.get(path.suffix, text_of)(path) for path in files)


def text_of(path):
    return path.read_text("utf-8")


def card_of(workspace, folder, **options):
    write_release(workspace, folder, **options)
    return text_of(folder / "README.md")


def load(folder, *configuration):
    return datasets.load_dataset(str(folder), *configuration, cache_dir=str(folder.parent / "cache"))


@pytest.fixture(autouse=True)
def offline(monkeypatch):
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)


@pytest.mark.parametrize("without_text", [False, True])
def test_a_release_opens_in_datasets_and_in_mlcroissant(studied, released, without_text):
    folder = Path(released[without_text].folder)
    loaded, test = load(folder), read_split(studied, "default", "test")
    assert list(loaded) == ["train", "validation", "test"]
    classes = loaded["test"].features["label"]
    assert classes == datasets.ClassLabel(names=["authentic", "fake"])
    assert classes.int2str(list(loaded["test"]["label"])) == test["label"].tolist()
    described = mlcroissant.Dataset(folder / "croissant.json")
    assert not described.metadata.ctx.issues.errors and not described.metadata.ctx.issues.warnings
    assert [record["test/id"].decode() for record in described.records("test")] == test["id"].tolist()
    if without_text:
        hashes = [hashlib.sha256(text.encode()).hexdigest() for text in test["text"]]
        assert list(loaded["test"]["text_sha256"]) == hashes
        assert all(url.startswith("https://") for url in loaded["test"]["url"])
    else:
        assert list(loaded["test"]["text"]) == test["text"].tolist()
        stored = curate.read_articles(studied).set_index("id").loc[test["id"]]
        for column in ("headline", "body", "topic"):
            assert list(loaded["test"][column]) == stored[column].tolist()


def test_the_card_gives_sources_counts_method_agreement_audit_and_licence(released):
    release = released[False]
    card = text_of(Path(release.folder, "README.md"))
    for expected in (
        *("# Bengali fake-news data set", "| invented | 80 | 80 |", f"| test | {release.rows['test']} |"),
        *("at random, class by class (seed 0)", "| Fleiss' kappa | 0.733 |", "**fail: Giveaway words.**"),
        *("Publishers: 12.", "no duplicate or excerpt"),
        *(GIVEAWAY, 'license: "cc-by-4.0"', "https://creativecommons.org/licenses/by/4.0/"),
    ):
        assert expected in card
    assert "giveaway_words" in release.notes[0]


@pytest.mark.parametrize("without_text", [False, True])
def test_no_annotator_and_no_evidence_is_published(studied, released, without_text):
    published = everything_in(folder := Path(released[without_text].folder))
    assert any("\u0980" <= char <= "\u09ff" for char in published) != without_text
    for private in (".reader", "example.org", EVIDENCE, str(studied.root)):
        assert private not in published
    answers = load(folder, "judgments")["judgments"].to_pandas()
    assert answers["annotator"].value_counts().to_dict() == {f"annotator-0{n}": 40 for n in (1, 2, 3)}
    assert set(answers["reason"].dropna()) == {"satire or a joke", "reliable source"}


def test_files_in_the_way_are_never_overwritten(small, tmp_path, out):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/README.md").write_text("my notes")
    for taken in (tmp_path / "mine", tmp_path / "mine/README.md", small.root):
        with pytest.raises(UsageError, match="new or empty folder"):
            write_release(small, taken)
    assert everything_in(tmp_path / "mine") == "README.mdmy notes"

    (out).mkdir()
    assert write_release(small, out) == write_release(small, out)
    with (out / "README.md").open("a") as card:
        card.write("Our names")
    before = everything_in(out)
    with pytest.raises(UsageError, match="nothing there was changed"):
        write_release(small, out)
    assert everything_in(out) == before
    assert {path.name for path in tmp_path.iterdir()} == {"mine", "out", "workspace"}


def test_an_overruled_label_or_a_dropped_row_stops_the_release(small, out):
    first, second = read_split(small, "default", "train")[["id", "label"]].head(2).itertuples()
    overrule(small, first)
    with pytest.raises(UsageError, match=r"(?s)1 label changed.*curate build-splits"):
        write_release(small, out)
    curate.drop(small, second.id)
    with pytest.raises(UsageError, match="1 row dropped"):
        write_release(small, out)
    assert not (out).exists()
    assert "1 label changed, 1 row dropped" in card_of(small, out, splits="default.v1")
    as_built = pd.read_parquet(out / "data/train.parquet").set_index("id").loc[first.id]
    assert (as_built["label"], as_built["basis"]) == (first.label, "imported")


def test_the_second_version_says_what_changed_and_keeps_the_first_ones_results(small, out):
    first_scores = evaluate(small).results[0]
    relabelled, dropped, reworded = read_split(small, "default", "train").head(3).itertuples()
    overrule(small, relabelled)
    curate.drop(small, dropped.id)
    curate.edit(small, reworded.id, headline="নতুন শিরোনাম")
    built(small, invented_rows(10, seed=1))
    release = write_release(small, out)
    assert release.version == 2
    assert release.changes == {"added": 10, "removed": 1, "relabelled": 1, "reworded": 1, "moved": 0}
    card = text_of(out / "README.md")
    assert "Version 2." in card and "| 1 | 60 | 10 | 1 | 1 | 1 | 0 |" in card
    assert f"{first_scores.macro_f1:.3f}" in card.split("### On version 1")[1]
    assert json.loads(text_of(out / "croissant.json"))["version"] == "2.0.0"
    changes = pd.read_csv(out / "changes.csv").set_index("id")
    assert changes.loc[relabelled.id, ["change", "before"]].tolist() == ["relabelled", relabelled.label]
    assert reworded.text[:20] not in everything_in(out)


def test_contacts_are_masked_unless_the_user_asks_for_them(workspace, tmp_path):
    rows = invented_rows(60)
    rows[0] |= {"headline": "ফোন ০১৭০০০০০০০০ করুন", "body": rows[0]["body"] + " a.b@example.org"}
    built(workspace, rows)
    assert write_release(workspace, tmp_path / "masked").masked == 1
    masked = everything_in(tmp_path / "masked")
    assert "ফোন [phone] করুন" in masked and "০১৭০০" not in masked and "a.b@" not in masked
    assert write_release(workspace, tmp_path / "whole", keep_contacts=True).masked == 0
    assert "ফোন ০১৭০০০০০০০০ করুন" in everything_in(tmp_path / "whole")


def test_a_contact_that_many_rows_repeat_is_not_published_in_pieces(workspace, out):
    rows = invented_rows(160)
    for row in fakes(rows):
        row |= {
            "body": row["body"].replace(" ", " ০১৭১১-২৩৪৫৬৭ tipline@example.org ", 1),
            "outlet": "+8801811765432",
        }
    built(workspace, rows)
    write_release(workspace, out)
    curate.report(workspace, output=out)
    published = everything_in(out)
    assert not [piece for piece in ("২৩৪৫৬৭", "tipline", "765432") if piece in published]


def test_what_was_corrected_beside_the_label_is_published_as_it_is_now(small, out):
    first = read_split(small, "default", "train").iloc[0]
    record_decisions(small, [Decision(article_id=first["id"], basis="adjudicated", value=first["label"])])
    update_articles(small, {first["id"]: {"published": "2001-02-03"}}, Cause("import"))
    write_release(small, out)
    row = pd.read_parquet(out / "data/train.parquet").set_index("id").loc[first["id"]]
    assert (row["basis"], row["published"]) == ("adjudicated", "2001-02-03")


def test_agreement_is_that_of_todays_answers_about_the_released_rows(workspace, tmp_path, out):
    rows = invented_rows(60)
    others = [row | {"source": "others"} for row in invented_rows(20, seed=1)]
    store(workspace, rows + others)

    def answer(round_, items, errs_every):
        lines = [
            f"{row['id']},{person},{'fake' if person == 'b' and n % errs_every == 0 else row['given_label']}"
            for n, row in enumerate(items, 1)
            for person in "ab"
        ]
        (tmp_path / "answers.csv").write_text("\n".join(["item,worker,label", *lines]))
        import_answers(workspace, [tmp_path / "answers.csv"], ImportRequest(round=round_))
        return f"{round_agreement(workspace, round_).fleiss_kappa.value:.3f}"

    early, whole, elsewhere = answer("one", rows[:10], 4), answer("one", rows, 6), answer("two", others, 4)
    assert len({early, whole, elsewhere}) == 3
    build_splits(workspace, SplitSettings(train_from=["invented"]))
    agreement = card_of(workspace, out).split("## Annotators")[1].split("## Audit")[0]
    assert f"| Fleiss' kappa | {whole} |" in agreement and "120 answers" in agreement
    assert "round-2" not in agreement


def test_a_read_only_workspace_is_released_without_a_write(workspace, out, monkeypatch):
    built(workspace, invented_rows(60)).close()
    monkeypatch.setattr(Workspace, "read_only", True)
    before = {path: path.read_bytes() for path in workspace.root.rglob("*.*") if path.is_file()}
    assert "## Audit" in card_of(workspace, out)
    assert all(path.read_bytes() == content for path, content in before.items())


def test_the_card_claims_only_what_was_measured(workspace, out):
    rows = [
        row | {"outlet": None, "published": None, "source": f"file{n % 12 // 2}"}
        for n, row in enumerate(invented_rows(120))
    ]
    built(workspace, rows, by="source")
    card = card_of(workspace, out)
    assert "is not known" in card and "No test row comes from a publisher" not in card
    assert "agreement was not measured" in card and "ok: Date as a shortcut" not in card
    audit = json.loads(text_of(out / "audit.json"))
    assert "date" in [check["name"] for check in audit["not_measured"]]
    assert all(check["score"] is not None for check in audit["checks"] if check["severity"] == "ok")


def test_an_imported_column_is_not_named_even_as_the_target(workspace, out):
    rows = [
        row | {"extra": {"Seventh.reader": "ab"[n % 2] if n else "", "Eighth.reader": "x"}}
        for n, row in enumerate(invented_rows(60))
    ]
    built(workspace, rows, target="Seventh.reader", where=["Eighth.reader=x"])
    write_release(workspace, out)
    curate.report(workspace, output=out / "report.html")
    assert ".reader" not in everything_in(out)


def test_the_files_for_a_paper_hold_the_cards_figures(studied, released):
    model, *_ = read_results(studied)
    card, paper = text_of(Path(released[False].folder, "README.md")), Path(released[False].folder, "paper")
    assert model.description and model.description.rstrip(".") in card.replace("\\", "")
    assert f"| {model.unseen_macro_f1:.3f} |" in card
    assert "All & 112 & 24 & 24 & 160" in text_of(paper / "corpus.tex")
    assert "Fleiss' kappa & 0.733 &" in text_of(paper / "agreement.tex")
    assert r"95\% interval" in text_of(paper / "results.tex")
    for name in ("results.tex", "charts/results.tex"):
        assert f"{model.macro_f1:.3f}" in text_of(paper / name)
    _, first_bar, *_ = ElementTree.parse(paper / "charts/results.svg").iterfind(".//{*}rect")
    assert float(first_bar.get("width")) == pytest.approx(340 * model.macro_f1, abs=0.01)


def test_names_in_any_script_and_markup_stay_text(workspace, out):
    rows = invented_rows(150)
    for number, row in enumerate(rows):
        row |= {"source": ["আগের", "পরের", "new one", "rest", "rest"][number % 5], "outlet": "<b>a|b</b>"}
    built(workspace, rows, test_from=["আগের", "পরের", "new one"], val_size=0)
    title = 'خبر: "x" --- <script>\n# [a](b)'
    write_release(workspace, out, title=title, licence="https://example.org/terms")
    assert set(load(out)) == {"train", "test_new_one", "test_1", "test_2"}
    assert mlcroissant.Dataset(out / "croissant.json").metadata.name == "x-script-a-b"
    body = text_of(out / "README.md").split("\n---\n")[1].split("```bibtex")[0]
    paper = out / "paper"
    assert r"{\curateBeng আগের}" in text_of(paper / "charts/sources.tex")
    assert r"\newfontfamily\curateBeng{Noto Sans Bengali}" in text_of(paper / "preamble.tex")
    assert Latex()("خبر ۲۴ & ২০") == r"{\curateArab \textdir TRT خبر {\textdir TLT ۲۴}} \& 20"
    assert r"\<script\> \# \[a\](b)" in body and r"\<b\>a\|b\</b\>" in body and "<b>" not in body


def test_the_card_does_not_call_published_splits_random(workspace, out):
    parts = ["train"] * 40 + ["val"] * 10 + ["test"] * 10
    rows = [row | {"pinned_split": part} for row, part in zip(invented_rows(60), parts, strict=True)]
    built(workspace, rows)
    card = card_of(workspace, out)
    assert "60 rows are in the split that they were published in" in card and "at random" not in card


def test_an_unknown_licence_is_refused():
    assert parse_licence("CC0").id == "cc0-1.0"
    for unlisted in ("free", "cc-by-9.0", "cc-by-nd-3.0"):
        with pytest.raises(UsageError, match=r"cc-by-4\.0"):
            parse_licence(unlisted)


def test_a_table_takes_the_filter_and_a_release_its_own_options(small, tmp_path, out):
    assert curate.export(small, tmp_path / "fakes.csv", label="fake").rows == 30
    with pytest.raises(UsageError, match="--licence is for a release"):
        curate.export(small, tmp_path / "rows.csv", licence="mit")
    with pytest.raises(UsageError, match="build-splits"):
        curate.export(small, out, label="fake")


def test_the_command_names_the_next_step(small, out):
    assert "Next: read README.md in that folder" in repr(curate.export(small, out, without_text=True))
    assert "text" not in pd.read_parquet(out / "data/train.parquet")
