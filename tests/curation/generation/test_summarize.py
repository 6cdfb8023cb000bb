import subprocess

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from curate.curation.generation.augment import augment
from curate.curation.generation.extracts import chunks, estimate_tokens, extract
from curate.curation.generation.summaries import unsupported
from curate.curation.generation.summarize import apply_treatments, summarize
from curate.schemas import left_out
from curate.schemas.errors import UsageError
from curate.schemas.generation import SummarizeSettings
from curate.store.splits import read_split
from curate.store.versions import read_manifest
from curate.text.normalise import normalise
from curate.text.tokens import sentences
from tests.curation.generation.helpers import (
    CURATE_WITHOUT_TORCH,
    article_text,
    chat_server,
    sentence,
    store_splits,
    use_generator,
)

LONG = [article_text(number, 40) for number in range(8)]
SHORT = [article_text(number) for number in range(10, 14)]
texts = st.builds(
    lambda part, times: normalise(part * times), st.text("ab কি।.\n", max_size=80), st.integers(1, 30)
)


def texts_of(workspace, part, name="short"):
    return read_split(workspace, name, part)["text"].tolist()


@given(texts.filter(bool), st.integers(8, 100))
def test_study_a_mistake_6_chunking_drops_no_word(text, limit):
    parts = chunks(text, limit, estimate_tokens)
    assert "".join("".join(parts).split()) == "".join(text.split())
    assert max(estimate_tokens(parts)) <= limit


def test_chunks_end_with_sentences_and_are_even():
    parts = chunks(LONG[0], 450, estimate_tokens)
    assert [each for part in parts for each in sentences(part)] == sentences(LONG[0])
    assert len(parts) == 3
    assert max(map(len, parts)) < 1.3 * min(map(len, parts))


@pytest.mark.parametrize(
    ("invention", "flag"),
    [
        ("The storm closed 17 schools.", "numbers that the article lacks: 17"),
        ("The council praised Atlantis.", "names that the article lacks: Atlantis"),
        ("Penguins escaped during an eclipse yesterday.", "mostly words that the article lacks"),
    ],
)
def test_study_a_mistake_6_a_story_that_the_article_lacks_is_flagged_and_kept_out(
    workspace, monkeypatch, invention, flag
):
    store_splits(workspace, LONG[:2], test=SHORT)
    asked = use_generator(monkeypatch, lambda chunk: invention if chunk in LONG[0] else sentences(chunk)[0])
    report = summarize(
        workspace, SummarizeSettings(name="short", method="chunked", contradiction_model="none")
    )
    assert [example.reason for example in report.flagged] == [flag]
    assert set(sentences(texts_of(workspace, "train")[0])) <= set(sentences(LONG[0]))
    assert sorted(" ".join(chunk for chunk, _ in asked).split()) == sorted(" ".join(LONG[:2]).split())
    assert {limit for _, limit in asked} == {"150"}

    kept = summarize(
        workspace,
        SummarizeSettings(name="raw", method="chunked", contradiction_model="none", keep_flagged=True),
    )
    assert len(kept.flagged) == 1
    assert invention in texts_of(workspace, "train", "raw")[0]


@pytest.mark.parametrize(
    ("summary", "flag"),
    [
        ("ঢাকার বাজারে চালের দাম পাঁচ টাকা বেড়েছে।", None),
        ("খুলনার বাজারে চালের দাম বেড়েছে।", "names that the article lacks: খুলনার"),
        ("নমুনাপুর উপজেলার বাজারে চালের দাম বেড়েছে।", "names that the article lacks: নমুনাপুর"),
        ("ঢাকায় চালের দাম ৫০ টাকা বেড়েছে।", "numbers that the article lacks: 50"),
    ],
)
def test_names_are_found_in_a_script_without_capitals(summary, flag):
    article = normalise("ঢাকায় চালের দাম কেজিতে ৫ টাকা বেড়েছে। বাজারে ক্রেতা কম।")
    assert unsupported(article, normalise(summary)) == flag


def test_a_summary_whose_numbers_changed_places_is_flagged():
    article = f"{LONG[0]} The storm left 3 dead and 10 hurt."
    assert unsupported(article, "The storm left 10 dead and 3 hurt.") == "two numbers change places"
    assert unsupported(article, "The storm left 10 hurt and 3 dead.") is None


@given(texts.filter(bool), st.integers(8, 100))
def test_an_extract_fits_and_invents_nothing(text, budget):
    summary = extract(text, budget, estimate_tokens)
    assert summary
    assert estimate_tokens([summary])[0] <= budget
    remaining = iter(text)
    assert all(char in remaining for char in summary)


def test_an_extract_keeps_the_headline_and_prefers_the_main_story_to_an_aside():
    story = "Floods closed the river ferry. Buy our calendar. The ferry waits until the river floods end."
    assert extract(story, 23, estimate_tokens) == (
        "Floods closed the river ferry. The ferry waits until the river floods end."
    )


def test_every_part_and_class_is_treated_alike_and_predict_can_do_the_same(workspace):
    given_texts = {"train": LONG[:4] + SHORT[:2], "val": LONG[4:6], "test": LONG[6:] + SHORT[2:]}
    store_splits(workspace, **given_texts)
    report = summarize(workspace, SummarizeSettings(name="short"))
    assert [(count.part, count.summarized) for count in report.counts] == [
        *[("train", 2)] * 2,
        *[("val", 1)] * 2,
        *[("test", 1)] * 2,
    ]
    treatments = read_manifest(workspace, "short").treatments
    for part, originals in given_texts.items():
        before, after = (read_split(workspace, name, part) for name in ("default", "short"))
        pd.testing.assert_frame_equal(before.drop(columns="text"), after.drop(columns="text"))
        assert after["text"].tolist() == apply_treatments(originals, treatments)
        for original, summary in zip(originals, after["text"], strict=True):
            assert (summary == original) == (original in SHORT)
            assert set(sentences(summary)) <= set(sentences(original))


def test_articles_that_become_copies_do_not_stay_in_two_splits_or_two_groups(workspace, monkeypatch):
    store_splits(workspace, LONG[:4], test=LONG[4:6])
    alike = {LONG[0]: sentence(1), LONG[4]: sentence(1), LONG[1]: sentence(2), LONG[2]: sentence(2)}
    use_generator(
        monkeypatch, lambda chunk: next((alike[text] for text in alike if chunk in text), sentences(chunk)[0])
    )
    report = summarize(
        workspace, SummarizeSettings(name="short", method="chunked", contradiction_model="none")
    )
    assert report.left_out == {left_out.NEAR_HELD_OUT: 1}
    assert len(texts_of(workspace, "test")) == 2
    assert read_split(workspace, "short", "train")["group"].factorize()[0].tolist() == [0, 0, 1]


def test_augmented_splits_can_be_summarised(workspace):
    store_splits(workspace, [text.replace(". ", ".\n") for text in LONG[:2]], test=SHORT)
    with chat_server() as chat:
        augment(workspace, chat.settings())
    summarize(workspace, SummarizeSettings(name="short", splits="more"))
    train = read_split(workspace, "short", "train")
    assert train["method"].fillna("").tolist() == ["", "", "llm", "llm"]
    assert train["group"].nunique() == 2
    assert max(estimate_tokens(train["text"].tolist())) <= 450
    assert [step["step"] for step in read_manifest(workspace, "short").treatments] == ["augment", "summarize"]


@pytest.mark.parametrize(
    ("options", "message"),
    [({"model": "some/model"}, "uses no model"), ({"chunk_tokens": 600}, "must be under")],
)
def test_a_wrong_request_is_explained(workspace, options, message):
    store_splits(workspace, LONG)
    with pytest.raises(UsageError, match=message):
        summarize(workspace, SummarizeSettings(name="short", **options))


def test_the_command_extracts_without_torch(workspace):
    store_splits(workspace, LONG[:2], test=SHORT)
    command = [*CURATE_WITHOUT_TORCH, "-C", workspace.root, "summarize"]
    printed = subprocess.run(command, check=True, capture_output=True, encoding="utf-8").stdout
    assert "Summarised 2 texts as default-summaries" in printed


def test_the_estimate_keeps_real_bengali_extracts_within_mbert(real_data):
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer

    mbert = Tokenizer.from_file(hf_hub_download("google-bert/bert-base-multilingual-cased", "tokenizer.json"))
    bodies = pd.read_csv(real_data / "data/banfakenews/LabeledFake-1K.csv")["content"][-200:]
    summaries = apply_treatments(list(map(normalise, bodies)), [{"step": "summarize"}])
    assert sum(len(encoded.ids) > 512 for encoded in mbert.encode_batch(summaries)) <= 2


@pytest.mark.parametrize("limit", [16, 17, 24, 512])
def test_any_allowed_limit_is_met_with_room_for_the_special_tokens(workspace, limit):
    store_splits(workspace, LONG[:1])
    summarize(workspace, SummarizeSettings(name="short", max_tokens=limit))
    assert estimate_tokens(texts_of(workspace, "train"))[0] + 2 < limit
