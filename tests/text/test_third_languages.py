"""Languages other than Bengali and Persian, through the public functions."""

import random

import pandas as pd

import curate
from curate.text.model_text import model_texts

WORDS = {
    "sw": "rais serikali watoto elimu mpango mpya bei mafuta mvua kubwa wananchi shule maji barabara afya",
    "hi": "सरकार योजना घोषणा बारिश किसान बाजार स्कूल सड़क मंत्री चुनाव अदालत पानी बिजली शहर गांव",
    "ur": "حکومت منصوبہ اعلان بارش کسان بازار اسکول سڑک وزیر انتخابات عدالت پانی بجلی شہر گاؤں",
    "th": "รัฐบาล ประกาศ มาตรการ ประชาชน โรงเรียน ตลาด ถนน น้ำมัน ราคา เกษตรกร ตำรวจ ศาล ไฟฟ้า เมือง ฝน",
}


def imported(workspace, lang, /, fakes_open_with="", **options):
    chance, space = random.Random(0), "" if lang == "th" else " "
    rows = [
        {"headline": opening + space.join(chance.sample(WORDS[lang].split(), 8)), "label": label}
        for label, opening in [("fake", fakes_open_with), ("real", "")] * 40
    ]
    curate.import_rows(workspace, pd.DataFrame(rows), name="news", **options)


def checks(workspace):
    return {check.name: check for check in curate.audit(workspace).checks}


def test_swahili_is_named_and_a_check_that_lacks_its_words_says_so(workspace):
    imported(workspace, "sw")
    assert set(curate.read_articles(workspace)["lang"]) == {"sw"}
    debunking = checks(workspace)["debunking"]
    assert debunking.severity == "not measured"
    assert "Swahili" in debunking.message


def test_hindi_fakes_that_open_as_fact_checks_are_flagged(workspace):
    imported(workspace, "hi", "फ़ैक्ट चेक: ")
    debunking = checks(workspace)["debunking"]
    assert (debunking.severity, debunking.score) == ("fail", 1)


def test_urdu_is_not_taken_for_persian(workspace):
    imported(workspace, "ur", lang="ur")
    assert checks(workspace)["language"].score == 0


def test_a_word_model_learns_one_word_inside_thai_phrases(workspace):
    imported(workspace, "th", "ผี")
    curate.build_splits(workspace)
    assert curate.evaluate(workspace, model="nb-word").to_frame()["macro_f1"].iloc[0] > 0.9


def test_a_headline_is_closed_with_the_full_stop_of_its_body():
    rows = pd.DataFrame({"headline": ["水价上涨"], "body": ["市政府今天宣布。"], "lang": ["zh"]})
    assert model_texts(rows) == ["水价上涨。 市政府今天宣布。"]
