import pickle
import tomllib
from concurrent.futures import ThreadPoolExecutor

import pytest

from curate.schemas.errors import UsageError
from curate.schemas.languages import table_types
from curate.store.workspace import Workspace
from curate.tables.columns import find_column
from curate.text import language_files
from curate.text.debunking import debunking_words
from curate.text.labels import meaning_of
from curate.text.language_files import carried, codes, table, using
from curate.text.negations import count_negations
from curate.text.normalise import normalise
from curate.text.packed import normalise_many
from curate.text.questions import without_question_framing

WHOLE = ("bn", "fa", "en", "hi", "ur", "ar")


def with_file(folder, text, name="sw.toml", encoding="utf-8"):
    (folder / "languages").mkdir(parents=True, exist_ok=True)
    (folder / "languages" / name).write_text(text, encoding)
    return Workspace(folder)


@pytest.mark.parametrize("code", codes())
def test_a_shipped_file_passes_the_checks_of_a_user_s_file(code):
    text = (language_files.SHIPPED / f"{code}.toml").read_text("utf-8")
    with using({"qaa": text}):
        assert [key for key, kind in table_types().items() if table(kind, "qaa")] == [
            key for key, kind in table_types().items() if table(kind, code)
        ]
    whole = tomllib.loads(text)
    assert {key: language_files._shipped(code, key) for key in whole} == whole
    assert "native speaker" in text


@pytest.mark.parametrize(
    "key", ["language", "labels", "ratings", "questions", "debunking", "negations", "numbers"]
)
def test_six_languages_are_whole(key):
    assert all(table(table_types()[key], code) for code in WHOLE)


def test_label_words():
    assert {meaning_of(word) for word in ("ভুয়া", "جعلی", "جعلي", " Fake. ", "फ़र्ज़ी", "مزيف")} == {"fake"}
    assert {meaning_of(word) for word in ("আসল", "واقعی", "non-fake", "असली")} == {"authentic"}
    assert [meaning_of(word) for word in ("true", "false", "fake?", "")] == [None] * 4
    ratings = ("অসত্য", "نادرست", "True", "نیمه درست")
    assert [meaning_of(word, rating=True) for word in ratings] == ["fake", "fake", "authentic", "mixed"]


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("फ़ैक्ट चेक: वायरल वीडियो", True),
        ("فیکٹ چیک: وائرل ویڈیو", True),
        ("هذه الصورة مفبركة", True),
        ("غير صحيح أن الرئيس استقال", True),
        ("Fact-check: garlic", True),
        ("सरकार ने नई योजना की घोषणा की", False),
    ],
)
def test_debunking_words(text, found):
    assert bool(debunking_words(text)) == found


@pytest.mark.parametrize(
    ("pattern", "text"),
    [
        ("辟谣", "官方辟谣假消息"),
        ("ข่าวปลอม", "ข่าวปลอม อย่าแชร์"),
        ("iddiası yanlış", "LİMON İDDİASI YANLIŞ"),
        ("ψευδής ισχυρισμός", "ΨΕΥΔΗΣ ΙΣΧΥΡΙΣΜΟΣ: το λεμόνι"),
        (r"Gro(?:ßer|ße) \p{L}*[Ll]üge ", "Große Impflüge!"),
        ("n'est-ce pas", "N’est-ce pas faux ?"),
    ],
)
def test_a_debunking_pattern_matches_as_people_write_it(pattern, text):
    with using({"qaa": f"[debunking]\npatterns = ['''{pattern}''']"}):
        assert debunking_words(text, "qaa")


@pytest.mark.parametrize(("listed", "written"), [("yanlış iddia", "YANLIŞ İDDİA"), ("ψευδές", "ΨΕΥΔΕΣ")])
def test_capitals_that_lose_a_dot_or_an_accent_are_the_same_word(listed, written):
    assert find_column([written], listed) == written
    with using({"qaa": f'[labels]\nfake = ["{listed}"]'}):
        assert meaning_of(written) == "fake"


def test_question_words_of_a_script_without_spaces():
    with using({"zh": '[questions]\nopenings = ["难道"]\nclosings = ["吗"]'}):
        assert without_question_framing("难道柠檬能治癌吗?", "zh") == "柠檬能治癌"


def test_questions_and_negations_of_hindi_urdu_and_arabic():
    assert without_question_framing("क्या सरकार गिर गई?") == "सरकार गिर गई"
    assert without_question_framing("کیا واقعی حکومت گر گئی؟") == "حکومت گر گئی"
    assert without_question_framing("هل استقال الرئيس؟") == "استقال الرئيس"
    assert [count_negations(text) for text in ("वह नहीं आया", "وہ نہیں آیا", "ولم يستقل", "वह आया")] == [
        1,
        1,
        1,
        0,
    ]


def test_two_workspaces_keep_their_own_words(tmp_path):
    one = with_file(tmp_path / "one", '[labels]\nfake = ["uongo"]', encoding="utf-8-sig")
    other = with_file(tmp_path / "other", '[labels]\nauthentic = ["uongo"]', "bn.toml")
    with one:
        assert meaning_of("Uongo") == "fake"
        with other:
            assert (meaning_of("uongo"), meaning_of("আসল")) == ("authentic", "authentic")
        with ThreadPoolExecutor(1) as threads:
            assert threads.submit(meaning_of, "uongo").result() == "fake"
        for_a_worker = pickle.dumps(carried(meaning_of))
    assert meaning_of("uongo") is None
    assert pickle.loads(for_a_worker)("uongo") == "fake"


def test_an_edited_file_is_read_again(tmp_path):
    for label in ("fake", "authentic"):
        with with_file(tmp_path, f'[labels]\n{label} = ["uongo"]'):
            assert meaning_of("uongo") == label


def test_a_workspace_s_spelling_applies_to_one_text_and_to_a_batch(tmp_path):
    with with_file(tmp_path, '[spelling]\nletters = { "ph" = "f" }\neverywhere = { "vv" = "w" }'):
        texts, langs = ["phupi vvatu"] * 2, ["sw", "en"]
        assert (
            normalise_many(texts, langs) == list(map(normalise, texts, langs)) == ["fupi watu", "phupi watu"]
        )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[label]\nfake = []", "label is not known. Choose from: labels"),
        ("[labels]\nfaek = []", "labels.faek is not known. Choose from: labels.fake"),
        ('[labels]\nfake = "uongo"', "labels.fake is wrong: Input should be a list"),
        ('[debunking]\npatterns = ["(uongo"]', "is not a regular expression"),
        ('[debunking]\npatterns = ["a|"]', "would match everywhere"),
        ('[language]\nscript = "Latin"', "four-letter"),
        ('[numbers]\nvalues = ["mbili"]', "two=2"),
        ('[dates.months]\ngregorian = ["Januari"]', "all 12"),
        ("[labels", "not valid TOML"),
    ],
)
def test_a_wrong_file_is_explained(tmp_path, text, message):
    with pytest.raises(UsageError, match=f"languages/sw.toml.*{message}"), with_file(tmp_path, text):
        pass
    assert meaning_of("fake") == "fake"


@pytest.mark.parametrize(
    ("name", "encoding", "message"),
    [("Swahili.toml", "utf-8", "language code"), ("sw.toml", "utf-16", "UTF-8")],
)
def test_a_wrongly_saved_file_is_explained(tmp_path, name, encoding, message):
    with pytest.raises(UsageError, match=message), with_file(tmp_path, "[labels]", name, encoding):
        pass
