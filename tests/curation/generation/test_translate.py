import pytest

import curate
from curate.curation.generation.translate import translate
from curate.curation.splitting.build import build_splits
from curate.schemas import faults
from curate.schemas.articles import Article, Decision
from curate.schemas.errors import UsageError
from curate.schemas.generation import TranslateSettings
from curate.schemas.splits import SplitSettings
from curate.store.articles import add_articles
from curate.store.decisions import record_decisions
from curate.store.reading import read_articles
from curate.store.splits import read_split
from tests.curation.generation.helpers import add_rows, article_text, labelled, use_generator

TO_BENGALI_LETTERS = str.maketrans("abcdefghijklmnopqrstuvwxyz", "কখগঘচছজঝটঠডঢতথদধপফবভমযরলশস")
SETTINGS = TranslateSettings(source="news", name="news-bn", to="Bengali", contradiction_model="none")


@pytest.fixture(autouse=True)
def letter_for_letter(monkeypatch):
    """A translator that gets the number 13 wrong."""
    use_generator(monkeypatch, lambda text: text.lower().translate(TO_BENGALI_LETTERS).replace("13", "31"))


def translations(workspace):
    columns = ("id", "headline", "body", "label", "lang", "kind", "topic", "parent_id", "model", "dropped")
    return read_articles(workspace, columns, where="method = 'translate'")


def test_a_translation_has_its_originals_fields_and_follows_its_label(workspace):
    given = {"given_label": "fake", "given_basis": "verdict", "topic": "health", "kind": "claim"}
    add_articles(workspace, [Article(id="a", source="news", headline="Tea cures 12 ills.", **given)])
    assert translate(workspace, SETTINGS) == translate(workspace, SETTINGS)
    record_decisions(workspace, [Decision(article_id="a", basis="adjudicated", value="authentic")])
    assert translations(workspace).drop(columns=["id", "dropped"]).to_numpy().tolist() == [
        ["ভচক গমফচব ১২ টঢঢব।", "", "authentic", "bn", "claim", "health", "a", "csebuetnlp/banglat5_nmt_en_bn"]
    ]


def test_a_translation_is_out_of_date_once_its_original_is_corrected(workspace):
    add_rows(workspace, labelled(article_text(number) for number in range(20)))
    translate(workspace, SETTINGS)
    build_splits(workspace, SplitSettings())
    first, second = translations(workspace)["parent_id"].iloc[:2]
    curate.edit(workspace, second, topic="health")
    curate.edit(workspace, first, body="Tea cures 12 ills.")
    status = curate.status(workspace)
    assert status.dropped == {faults.ORIGINAL_CHANGED: 1}
    assert status.out_of_date == {"default": "1 row dropped, 1 text corrected"}
    assert "run translate again" in repr(status)
    translate(workspace, SETTINGS)
    assert curate.status(workspace).dropped == {}
    assert translations(workspace)["body"].iloc[0] == "ভচক গমফচব ১২ টঢঢব।"


def test_a_text_and_its_translation_are_one_group(workspace):
    add_rows(workspace, labelled(article_text(number) for number in range(20)))
    assert translate(workspace, SETTINGS).labels == {"authentic": 10, "fake": 10}
    build_splits(workspace, SplitSettings())
    for part in ("train", "val", "test"):
        rows = read_split(workspace, "default", part).set_index("id")
        translated = rows[rows["method"] == "translate"]
        assert len(translated) == len(rows) / 2
        assert translated["group"].tolist() == rows.loc[translated["parent_id"], "group"].tolist()


def test_a_failed_sentence_drops_a_short_text_and_leaves_a_long_one(workspace):
    add_rows(workspace, labelled(["It cost 13 taka.", f"{article_text(1)} It cost 13 taka."]))
    report = translate(workspace, SETTINGS)
    assert (report.translated, report.dropped) == (1, {faults.CHANGES_NUMBER: 1})
    assert translations(workspace)["body"].str.contains("৩১").tolist() == [True, False]
    assert "1 sentences failed" in report.notes[0]


def test_a_language_whose_negations_are_not_known_is_named(workspace):
    add_rows(workspace, labelled(["Mvua haikunyesha jana."]), lang="sw")
    assert translate(workspace, SETTINGS).notes == ["Negations and number words are not counted in Swahili."]


def test_one_class_can_be_chosen_and_rows_in_the_target_language_are_passed_over(workspace):
    add_rows(workspace, labelled(["It rained.", "It snowed.", "বৃষ্টি হলো।"]), lang=None)
    report = translate(workspace, SETTINGS.model_copy(update={"only": "fake"}))
    assert (report.rows, report.labels, len(report.notes)) == (1, {"fake": 1}, 1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"source": "nope"}, "Choose from"),
        ({"name": "news"}, "name of their own"),
        ({"to": "en"}, "other than en"),
    ],
)
def test_a_wrong_request_is_explained_and_stores_nothing(workspace, options, message):
    add_rows(workspace, [("It rained.", "fake")])
    with pytest.raises(UsageError, match=message):
        translate(workspace, SETTINGS.model_copy(update=options))
    assert translations(workspace).empty
