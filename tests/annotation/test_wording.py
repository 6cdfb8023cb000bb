import re

import pandas as pd
import pytest
from openpyxl import load_workbook

import curate
from curate.annotation.guidelines import as_html, as_plain_text
from curate.annotation.items import direction_for
from curate.schemas.languages.form import FormWording
from curate.store.round_rows import RowText
from curate.store.rounds import read_rounds
from curate.text.language_files import table
from tests.annotation.corpus import add_rows, fill


def start(workspace, **options):
    return curate.annotate_start(workspace, annotators="a", offline=True, **options)


def drop_downs(path):
    """The text of a workbook outside its items."""
    book = load_workbook(path)
    lists = [rule.formula1 for rule in book.worksheets[0].data_validations.dataValidation]
    return " ".join(
        [*lists, *(str(cell) for sheet in book.worksheets[1:] for row in sheet.values for cell in row)]
    )


@pytest.mark.parametrize("code", ["bn", "fa", "hi", "ur", "ar"])
def test_each_language_words_all_that_english_does(code):
    for name in ("questions", "titles", "guidelines", "messages"):
        own, english = (getattr(table(FormWording, each), name) for each in (code, "en"))
        assert own.keys() == english.keys() and not set(own.values()) & set(english.values())
        assert all(
            set(re.findall(r"\{\w+\}", own[key])) == set(re.findall(r"\{\w+\}", english[key])) for key in own
        )


@pytest.mark.parametrize(
    ("lang", "answer", "reason"), [("bn", "ভুয়া", "ভুয়া: ব্যঙ্গ বা রসিকতা"), ("fa", "جعلی", "جعلی: طنز یا شوخی است")]
)
def test_a_workbook_is_in_the_items_language_and_stores_the_same_values(workspace, lang, answer, reason):
    add_rows(workspace, "blog", 2, "fake", lang=lang)
    (access,) = start(workspace).annotators
    shown = drop_downs(access.sheet)
    assert reason in shown and table(FormWording, lang).questions["label"] in shown
    assert "satire" not in shown and "**" not in shown
    cells = iter([{"answer": answer, "reason": reason}, table(FormWording, lang).titles["skip"]])
    assert fill(workspace, access, lambda _: next(cells)).waiting == 0
    stored = curate.read_judgments(workspace, "round-1")
    assert stored[["label", "reason"]].to_numpy().tolist() == [["fake", "satire or a joke"]]


def test_a_language_without_a_wording_gets_english_until_the_workspace_adds_one(workspace):
    add_rows(workspace, "blog", 2)
    workspace.db.execute("UPDATE articles SET lang = 'sw'")
    assert any("languages/sw.toml" in note for note in start(workspace, n=1).notes)
    with pytest.raises(curate.UsageError, match="no wording in Swahili"):
        start(workspace, language="sw")
    (workspace.root / "languages").mkdir()
    (workspace.root / "languages" / "sw.toml").write_text('[form.titles]\nfake = "Uongo"\n')
    start(workspace)
    assert [choice.title for choice in read_rounds(workspace)[1].form.choices] == ["Uongo", "Authentic"]


def test_the_lead_rewords_and_replaces_reasons(workspace):
    add_rows(workspace, "blog", 2)
    with pytest.raises(curate.UsageError, match="words of its own"):
        start(workspace, fake_reasons=["old", "Old"])
    opened = start(workspace, fake_reasons=["satire or a joke=ঠাট্টা", "পুরোনো ছবি"], authentic_reasons=[""])
    assert [len(choice.reasons) for choice in read_rounds(workspace)[0].form.choices] == [2, 0]
    reasons = iter(["ভুয়া: ঠাট্টা", "পুরোনো ছবি"])
    fill(workspace, opened.annotators[0], lambda _: {"answer": "fake", "reason": next(reasons)})
    assert set(curate.read_judgments(workspace, "round-1")["reason"]) == {"satire or a joke", "পুরোনো ছবি"}


def test_guidelines_are_formatted_and_their_html_stays_text():
    written = (
        "# Rules\n\n1. **Read** [this](https://example.org)\n2. <b>x</b> ![a](https://example.org/a.png)"
    )
    html = as_html(written + " [b](javascript:alert(1))")
    assert '<h1 dir="auto">Rules</h1>' in html and "<strong>Read</strong>" in html
    assert "<b>" not in html and "<img" not in html and 'href="javascript' not in html
    assert as_plain_text(written).startswith("Rules\n\n1. Read this (https://example.org)\n2. <b>x</b>")


def test_frames_go_in_and_label_words_of_any_language_are_understood(workspace):
    one, two = (row.id for row in add_rows(workspace, "blog", 2))
    answers = pd.DataFrame(
        {"item": [one, one, two], "worker": ["a", "b", "a"], "label": ["ভুয়া", "جعلی", "Real"]}
    )
    assert curate.annotate_import(workspace, answers, round="old").new == 3
    assert curate.agreement(workspace, "old").labels == {"fake": 2, "authentic": 1}
    codes = pd.DataFrame({"item": [7, 7, 8, 8], "worker": list("abab"), "label": [0, 0, 1, 1]})
    assert curate.agreement(workspace, codes).to_frame()["value"].tolist() == [1] * 5
    assert curate.aggregate(workspace, codes).to_frame()[["item", "label"]].to_numpy().tolist() == [
        [7, 0],
        [8, 1],
    ]


def test_a_text_of_no_clear_language_takes_the_direction_of_its_letters():
    texts = [RowText(1, "id", "set", "set", "article", None, headline, "") for headline in ("پل", "ok")]
    assert [direction_for([text]) for text in texts] == ["rtl", "ltr"]
