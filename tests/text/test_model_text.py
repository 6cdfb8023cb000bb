import pandas as pd
import pytest

from curate.text import model_text as module
from curate.text.model_text import TextMaker, model_texts
from curate.text.normalise import normalise

HEADLINES = {"field": "headline", "drop_questions": True}


def model_text(headline, body, rules=None):
    return TextMaker(rules).make([headline], [body], [None])[0]


@pytest.mark.parametrize(
    ("headline", "body", "expected"),
    [
        ("বড় খবর", " প্রথম  কথা। ", "বড় খবর। প্রথম কথা।"),
        ("Is it so?", "It is.", "Is it so? It is."),
        ("خبر", "متن", "خبر. متن"),
        ("খবর !", "এক , দুই । তিন ।চার", "খবর! এক, দুই। তিন।চার"),
        ("خبر ؟", "یک ، دو . .5 of .com .", "خبر؟ یک، دو. .5 of .com."),
        ("Only a headline", "", "Only a headline"),
        ("", "Only a body", "Only a body"),
    ],
)
def test_headline_and_body_are_joined(headline, body, expected):
    assert model_text(headline, body) == normalise(expected)


@pytest.mark.parametrize(
    ("headline", "expected"),
    [
        ("ঢাকায় কি সত্যিই বরফ পড়েছে?", "ঢাকায় বরফ পড়েছে"),
        ("ঢাকায় বরফ পড়েছে।", "ঢাকায় বরফ পড়েছে"),
        ("কিশোর কি কিছু জানে ?", "কিশোর কিছু জানে"),
        ("آیا درست است که تهران برفی شد؟", "تهران برفی شد"),
        ("Is it true that garlic cures flu?", "Garlic cures flu"),
        ("Did NASA find water?", "NASA find water"),
        ("Will Smith wins a prize!", "Will Smith wins a prize"),
        ("?", "?"),
    ],
)
def test_question_framing_goes(headline, expected):
    assert model_text(headline, "A body.", rules=HEADLINES) == normalise(expected)


def test_a_row_without_a_headline_gives_its_opening():
    assert model_text("", "A claim. With more.", rules=HEADLINES) == "A claim. With more"
    assert model_text("", "The opening. " + "More of it. " * 50, rules=HEADLINES) == "The opening"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("Share this\nOne.\nShare this\nTwo.\nShare this!", "One.\nTwo."),
        ("Share this. One. Share this. Two. Share this. Share this", "One. Share this. Two."),
        ("এক।শেয়ার করুন।", "এক।"),
        ("নিজস্ব সংবাদঢাকায় বৃষ্টি।", "ঢাকায় বৃষ্টি।"),
        ("নিজস্ব সংবাদে বলা হয়।", "নিজস্ব সংবাদে বলা হয়।"),
        ("He told DAILY EXAMPLE so.", "He told so."),
        ("তিনি উদাহরণপত্রকে বলেন, উদাহরণপত্রিকা নয়।", "তিনি বলেন, উদাহরণপত্রিকা নয়।"),
        ("See https://m.Example.org/a?b or example.org, not myexample.org.", "See or, not myexample.org."),
        ("Share this", "Share this"),
    ],
)
def test_the_rules_of_format_1_take_names_out_of_every_row(body, expected):
    rules = {
        "boilerplate": ["Share this", normalise("শেয়ার করুন")],
        "openings": ["নিজস্ব সংবাদ"],
        "names": ["Daily Example", "উদাহরণপত্র"],
        "domains": ["example.org"],
    }
    assert model_text("", body, rules=rules) == normalise(expected)


def test_a_large_batch_gives_the_same_texts(monkeypatch):
    rows = pd.DataFrame({"headline": ["“\u09df”", None], "body": [" a\n\nb", "\u0643"], "lang": [None, "ar"]})
    small = model_texts(rows)
    monkeypatch.setattr(module, "WORTH_PACKING", 0)
    assert model_texts(rows) == small == ['"\u09af\u09bc"। a\nb', "\u0643"]
