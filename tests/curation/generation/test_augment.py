import subprocess
import threading

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import curate
from curate.baselines.evaluation import evaluate
from curate.curation.generation.augment import augment
from curate.curation.generation.derived import equal_rate_quotas
from curate.curation.generation.summarize import summarize
from curate.curation.splitting.build import build_splits
from curate.schemas import faults, reasons
from curate.schemas.articles import Decision
from curate.schemas.errors import EXTRA_MODULES, UsageError
from curate.schemas.evaluation import EvaluateSettings
from curate.schemas.generation import AugmentSettings, SummarizeSettings
from curate.schemas.history import Cause
from curate.schemas.splits import SplitSettings
from curate.store.articles import drop_articles
from curate.store.changes import changes_since
from curate.store.corrections import correct_text
from curate.store.decisions import record_decisions
from curate.store.reading import read_articles
from curate.store.splits import read_split
from curate.store.versions import read_manifest, splits_names
from curate.store.workspace import Workspace
from curate.text.normalise import normalise
from tests.curation.generation.helpers import (
    CURATE_WITHOUT_TORCH,
    add_rows,
    article_text,
    chat_server,
    reworded,
    store_splits,
)

TEXTS = [article_text(number) for number in range(12)]


def copies_in(workspace, name="more"):
    train = read_split(workspace, name, "train")
    return train[train["parent_id"].notna()]


def stored_copies(workspace):
    columns = ("id", "body", "dropped", "label", "parent_id", "method", "model", "seed", "usable")
    return read_articles(workspace, columns, where="kind = 'copy'")


def build(workspace, fakes, authentic):
    add_rows(
        workspace, [(article_text(n), "fake" if n < fakes else "authentic") for n in range(fakes + authentic)]
    )
    build_splits(workspace, SplitSettings(balanced=True))


def test_study_a_mistake_1_validation_and_test_rows_get_no_copies_and_stay_as_they_were(workspace):
    build(workspace, 20, 20)
    with chat_server() as chat:
        report = augment(workspace, chat.settings(copies=2))
    train, made = read_split(workspace, "default", "train").set_index("id"), copies_in(workspace)
    assert len(made) == report.copies == 2 * len(train)
    for column in ("label", "group", "source"):
        assert made[column].tolist() == train.loc[made["parent_id"], column].tolist()
    for part in ("val", "test"):
        held_out = read_split(workspace, "default", part)
        pd.testing.assert_frame_equal(read_split(workspace, "more", part), held_out)
        assert set(held_out["text"]).isdisjoint(
            request["messages"][-1]["content"] for request in chat.requests
        )

    build_splits(workspace, SplitSettings(name="again", balanced=True, seed=1))
    assert all(
        read_split(workspace, "again", part)["parent_id"].isna().all() for part in ("train", "val", "test")
    )
    folds = evaluate(workspace, EvaluateSettings(splits="more", models=["majority"], cv=2)).results[0]
    assert folds.n == len(train) + len(read_split(workspace, "default", "val"))


def test_study_a_mistake_1_a_copy_that_resembles_a_test_row_or_another_group_is_dropped(workspace):
    twin_of_test, twin_of_train = reworded(TEXTS[0]).capitalize(), reworded(TEXTS[1]).capitalize()
    store_splits(workspace, [*TEXTS, twin_of_train], test=[twin_of_test + " More."])
    with chat_server(lambda text, _: reworded(text)) as chat:
        report = augment(workspace, chat.settings())
    assert {reasons.NEAR_HELD_OUT, reasons.NEAR_ANOTHER_GROUP} <= report.dropped.keys()
    assert not {twin_of_test, twin_of_train} & set(copies_in(workspace)["text"])


@pytest.mark.parametrize("dress", ["['{}']", '["{}"]', "```{}```", "<s>{}</s>"])
def test_study_a_mistake_5_a_copy_saved_as_a_python_list_or_in_markup_cannot_enter(workspace, dress):
    store_splits(workspace, TEXTS[:4])
    with chat_server(lambda text, _: dress.format(reworded(text))) as chat:
        report = augment(workspace, chat.settings())
    assert report.dropped == {faults.SPECIAL_TOKENS: 4}
    assert read_split(workspace, "more", "train")["text"].tolist() == TEXTS[:4]


def test_study_a_mistake_5_a_copy_has_the_form_of_any_other_text(workspace):
    text = normalise("বন্যায় গ্রামের ১২ টি স্কুল বন্ধ হয়েছে বলে শিক্ষকেরা জানান।")
    store_splits(workspace, [text], lang="bn", text_rules={"names": ["দৈনিক নমুনা"]})
    reply = "Here it is:\n“দৈনিক নমুনা শিক্ষকেরা জানান,  বন্যা\u09df গ্রামের 12 টি স্কুল বন্ধ .”"
    with chat_server(lambda *_: reply) as chat:
        augment(workspace, chat.settings())
    assert copies_in(workspace)["text"].tolist() == [normalise("শিক্ষকেরা জানান, বন্যায় গ্রামের ১২ টি স্কুল বন্ধ।")]


def test_classes_keep_the_same_rate_when_the_checks_drop_more_of_one(workspace):
    store_splits(workspace, TEXTS)
    spoiled = TEXTS[0:4:2]
    with chat_server(lambda text, _: ("Never " if text in spoiled else "") + reworded(text)) as chat:
        report = augment(workspace, chat.settings(seed=3))
    assert report.by_label == {"authentic": 4, "fake": 4}
    assert report.dropped == {faults.CHANGES_NEGATION: 2, reasons.OVER_THE_RATE: 2}
    stored = stored_copies(workspace)
    assert stored["dropped"].value_counts().to_dict() == report.dropped
    assert stored[["method", "model", "seed", "usable"]].drop_duplicates().to_numpy().tolist() == [
        ["llm", "mock", 3, False]
    ]


@given(st.lists(st.tuples(st.integers(1, 50), st.floats(0, 3)), min_size=1, max_size=4))
def test_quotas_are_within_one_copy_of_one_rate(classes):
    rows = {str(index): size for index, (size, _) in enumerate(classes)}
    passed = {str(index): int(size * rate) for index, (size, rate) in enumerate(classes)}
    quotas = equal_rate_quotas(passed, rows)
    assert all(0 <= quotas[label] <= passed[label] for label in rows)
    assert any(quotas[label] == passed[label] for label in rows)
    assert max(quotas[label] / rows[label] for label in rows) < min((quotas[c] + 1) / rows[c] for c in rows)


def test_a_passage_that_fails_stays_as_it_was_in_a_copy_that_mostly_passes(workspace):
    store_splits(workspace, [f"{TEXTS[0]}\nIt cost 40 taka."])
    with chat_server(lambda text, _: reworded(text).replace("40", "90")) as chat:
        augment(workspace, chat.settings())
    assert copies_in(workspace)["text"].tolist() == [f"{reworded(TEXTS[0]).capitalize()}\nIt cost 40 taka."]


def test_only_fake_restores_the_balance_from_unused_rows(workspace):
    build(workspace, 14, 50)
    with chat_server() as chat:
        report = augment(workspace, chat.settings(only="fake", copies=2))
    before = read_manifest(workspace).files["train"].labels["fake"]
    assert report.train == {"authentic": 3 * before, "fake": 3 * before}
    assert set(copies_in(workspace)["label"]) == {"fake"}
    every = pd.concat(read_split(workspace, "more", part) for part in ("train", "val", "test"))
    assert every["id"].is_unique


def test_only_fake_refuses_before_any_work_when_too_few_rows_are_unused(workspace):
    build(workspace, 14, 16)
    with chat_server() as chat, pytest.raises(UsageError, match="only 2 are unused"):
        augment(workspace, chat.settings(only="fake"))
    assert not chat.requests
    assert splits_names(workspace) == ["default"]


def test_reviews_are_honoured_under_any_name_without_asking_again(workspace):
    store_splits(workspace, TEXTS)
    with chat_server() as chat:
        augment(workspace, chat.settings())
        fake, authentic = (rows["id"].tolist() for _, rows in copies_in(workspace).groupby("label"))
        verdicts = {fake[0]: "reject", fake[1]: "accept", authentic[0]: "accept"}
        record_decisions(
            workspace,
            [
                Decision(article_id=id_, field="review", basis="annotators", value=v)
                for id_, v in verdicts.items()
            ],
        )
        correct_text(workspace, fake[1], body="An  edited “wording”.")
        asked = len(chat.requests)
        report = augment(workspace, chat.settings())
        strict = augment(workspace, chat.settings("strict", reviewed_only=True))
    assert len(chat.requests) == asked
    assert report.dropped == {reasons.REJECTED: 1, reasons.OVER_THE_RATE: 1}
    assert fake[0] not in set(copies_in(workspace)["id"])
    assert strict.copies == 2
    for name in ("more", "strict"):
        assert 'An edited "wording".' in set(copies_in(workspace, name)["text"])


def test_a_second_run_stores_nothing_twice_and_a_changed_one_retires_its_copies(workspace):
    store_splits(workspace, TEXTS)
    with chat_server() as chat:
        assert augment(workspace, chat.settings()) == augment(workspace, chat.settings())
        assert (len(chat.requests), len(stored_copies(workspace))) == (12, 12)
        assert splits_names(workspace) == ["default", "more"]
        augment(workspace, chat.settings(seed=1, limit=4))
    assert stored_copies(workspace)["dropped"].value_counts().to_dict() == {reasons.SUPERSEDED: 12}
    assert copies_in(workspace)["label"].value_counts().tolist() == [2, 2]


def test_augmenting_again_copies_no_copy_and_repeats_none(workspace):
    store_splits(workspace, TEXTS)
    with chat_server() as chat:
        augment(workspace, chat.settings())
        report = augment(workspace, chat.settings("most", splits="more", copies=2))
    assert (report.parents, report.copies, report.dropped) == (12, 12, {reasons.SAME_AS_ANOTHER: 12})
    assert [step["from"] for step in read_manifest(workspace, "most").treatments] == ["default", "more"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"name": "default"}, "which they come from"),
        ({"name": "news"}, "other rows under the name"),
        ({"name": "../out"}, "cannot be used"),
        ({"only": "satire"}, "authentic, fake"),
        ({"methods": ["llm"]}, "--endpoint"),
        ({"endpoint": "http://localhost/v1"}, "--method llm"),
        ({"models": {"paraphrase": "some/model"}}, "not in use"),
        ({"methods": ["paraphrase"]}, "no default paraphraser for Persian"),
        ({"methods": ["backtranslate"], "via": "Farsi"}, "--via"),
        ({"methods": ["backtranslate"], "copies": 5}, "--beams 5"),
    ],
)
def test_a_wrong_request_is_explained_and_changes_nothing(workspace, options, message):
    store_splits(workspace, ["باران بارید.", "برف آمد."], lang="fa")
    with pytest.raises(UsageError, match=message):
        augment(workspace, AugmentSettings(**{"name": "more"} | options))
    assert splits_names(workspace) == ["default"]


def test_a_killed_run_resumes_to_the_result_of_a_clean_one_without_torch(workspace, tmp_path):
    texts = [article_text(number) for number in range(20)]
    halfway, killed = threading.Event(), threading.Event()

    def answer(text, request):
        if len(chat.requests) == 10:
            halfway.set()
            killed.wait(60)
        return reworded(text, request["seed"])

    store_splits(workspace, texts)
    with chat_server(answer) as chat, Workspace(tmp_path / "clean") as clean:
        command = [*CURATE_WITHOUT_TORCH, "-C", workspace.root, "augment", "--name", "more"]
        command += [*chat.arguments, "--concurrency", "1"]
        with subprocess.Popen(command) as running:
            assert halfway.wait(60)
            running.kill()
        killed.set()
        assert splits_names(workspace) == ["default"]
        printed = subprocess.run(command, check=True, capture_output=True, text=True).stdout
        assert len(chat.requests) == 10 + 12
        store_splits(clean, texts)
        augment(clean, chat.settings())
        assert read_manifest(clean, "more") == read_manifest(workspace, "more")
    assert "Kept 20 rewordings" in printed


def test_rows_that_the_splits_judged_distinct_keep_their_copies_and_their_place(workspace):
    raised = {"dedup": {"threshold": 0.95}}
    template = article_text(99, sentences=4)
    texts = [f"{template} {article_text(number, sentences=1)}" for number in range(8)]
    store_splits(workspace, texts[:6], test=texts[6:], settings=raised)
    with chat_server(lambda text, _: f"{text[:-1]} again.") as chat:
        assert augment(workspace, chat.settings()).copies == 6
    store_splits(workspace, [*texts[:6], article_text(50, 40)], test=texts[6:], settings=raised)
    report = summarize(workspace, SummarizeSettings(name="short"))
    assert (report.summarized, report.left_out) == (1, {})


def test_splits_with_a_mended_label_are_refused_and_the_printed_commands_bring_them_up_to_date(workspace):
    build(workspace, 20, 20)
    with chat_server() as chat:
        options = {"method": "llm", "model": "mock", "endpoint": chat.url, "meaning_model": "none"}
        made = curate.augment(workspace, name="more", copies=2, **options).to_frame()
        mended = made.iloc[0]
        other = "fake" if mended["label"] == "authentic" else "authentic"
        record_decisions(
            workspace, [Decision(article_id=mended["parent_id"], basis="adjudicated", value=other)]
        )
        assert str(changes_since(workspace, read_manifest(workspace, "more"))) == "3 labels changed"
        with pytest.raises(UsageError, match=r"out of date.*\n  curate build-splits --balanced"):
            curate.augment(workspace, name="most", **options)
        with pytest.raises(
            UsageError, match="&& curate augment --name more --method llm --model llm=mock --copies 2"
        ):
            curate.summarize(workspace, splits="more")
        assert curate.summarize(workspace, splits="more.v1").name == "more-summaries"
        with pytest.raises(UsageError, match="which they come from"):
            curate.augment(workspace, splits="default.v1", name="default", **options)
        curate.build_splits(workspace, balanced=True)
        curate.augment(workspace, name="more", copies=2, **options)
    latest = read_manifest(workspace, "more")
    assert (latest.version_name, changes_since(workspace, latest).affected) == ("more.v2", 0)


@pytest.mark.parametrize(
    ("reason", "action"), [(reasons.BY_HAND, "drop"), (reasons.flagged_by("garbled"), "audit")]
)
def test_an_augmented_row_that_somebody_dropped_stays_out_of_the_next_version(workspace, reason, action):
    store_splits(workspace, TEXTS)
    with chat_server() as chat:
        augment(workspace, chat.settings())
        unwanted = copies_in(workspace)["id"].iloc[0]
        drop_articles(workspace, [unwanted], reason, Cause(action))
        assert augment(workspace, chat.settings()).dropped[reason] == 1
    assert unwanted not in set(copies_in(workspace)["id"])
    assert changes_since(workspace, read_manifest(workspace, "more")).affected == 0


def test_drift_is_never_judged_otherwise_for_want_of_torch(workspace, monkeypatch):
    monkeypatch.setitem(EXTRA_MODULES, "neural", ("a_module_that_is_not_installed",))
    store_splits(workspace, TEXTS)
    with chat_server() as chat, pytest.raises(UsageError, match="--meaning-model none"):
        augment(workspace, chat.settings(meaning_model="auto"))
    assert not chat.requests
