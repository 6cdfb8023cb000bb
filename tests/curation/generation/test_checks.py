from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from curate.curation.generation import checks, facts
from curate.curation.generation.pieces import (
    LONGEST_SENTENCE,
    Pieces,
    as_whole_sentences,
    in_form_of,
    in_form_of_language,
)
from curate.schemas import faults
from curate.text.normalise import normalise

EN = "The ferry carried 50 passengers and did not sink near the harbour."
BN = normalise("নদীতে নৌকা ডুবে ৫ জন যাত্রী নিখোঁজ হয়েছেন বলে পুলিশ জানিয়েছে।")
FA = normalise("دولت قیمت بنزین را ۲۰ درصد افزایش می‌دهد.")


@pytest.mark.parametrize(
    ("original", "text", "reason"),
    [
        (EN, "Near the harbour, the ferry with fifty passengers didn't sink.", None),
        (EN, EN.upper().replace(".", "!"), faults.EQUALS_PARENT),
        (EN, " ... ", faults.EMPTY),
        (EN, EN.replace("ferry", "<unk>"), faults.SPECIAL_TOKENS),
        (EN, EN.replace("ferry", "<extra_id_0>"), faults.SPECIAL_TOKENS),
        (EN, EN.replace("ferry", "[MASK]"), faults.SPECIAL_TOKENS),
        (EN, EN.replace("ferry", "boat ##s"), faults.SPECIAL_TOKENS),
        (EN, EN.replace("ferry", "**boat**"), faults.SPECIAL_TOKENS),
        (EN, EN.replace("50", "500"), faults.CHANGES_NUMBER),
        (EN, EN.replace("50", "50 thousand"), faults.CHANGES_NUMBER),
        (EN, EN.replace("50", "many"), faults.CHANGES_NUMBER),
        (EN, EN.replace("harbour", "two harbours"), faults.CHANGES_NUMBER),
        (EN, EN.replace("did not sink", "sank"), faults.CHANGES_NEGATION),
        (EN, "A recipe for lentil soup needs 50 grams of salt but no onions.", faults.DRIFTS),
        (EN, EN + " Officials later blamed the captain, who had fled the country by then.", faults.DRIFTS),
        (BN, "পুলিশ জানিয়েছে, নদীতে নৌকাডুবিতে পাঁচজন যাত্রী নিখোঁজ রয়েছেন।", None),
        ("He lost the third race.", "He lost the fourth race.", faults.CHANGES_NUMBER),
        ("He lost the third race.", "The 3rd race was lost by him.", None),
        ("The ferry sank near Dhaka.", "The ferry sank near Khulna.", faults.DRIFTS),
        ("The ferry sank near Dhaka.", "Dhaka saw the ferry sink.", None),
        ("Ferry Sinks Near The Harbour", "Ferry Founders Near The Port", None),
        (f"শুক্রবার {BN}", f"সোমবার {BN}", faults.DRIFTS),
        (f"চীন থেকে আসা {BN}", f"চীনের {BN}", None),
        (f"জুন মাসে {BN}", f"মার্চ মাসে {BN}", faults.DRIFTS),
        (BN.replace("৫", "বাইশ"), BN.replace("৫", "তেইশ"), faults.CHANGES_NUMBER),
        ("3 died and 10 were hurt.", "10 died and 3 were hurt.", faults.SWAPS_NUMBERS),
        ("3 died and 10 were hurt.", "Ten were hurt, and three died.", None),
        ("Fares rose from 20 to 30 taka.", "Fares went from 30 to 20 taka.", faults.SWAPS_NUMBERS),
        ("Fares rose from 20 to 30 taka.", "Fares rose to 30 taka from 20.", None),
        ("৩ জন নিহত, ১০ জন আহত।", "১০ জন নিহত ও ৩ জন আহত।", faults.SWAPS_NUMBERS),
        ("৩ জন নিহত, ১০ জন আহত।", "আহত ১০ জন, নিহত ৩ জন।", None),
        (BN, BN.replace("৫", "৫০"), faults.CHANGES_NUMBER),
        (BN, BN.replace(normalise("হয়েছেন"), "হননি"), faults.CHANGES_NEGATION),
        (BN, BN.replace("পুলিশ", "তিনি"), None),
        (BN, BN.replace("পুলিশ", "police"), faults.CHANGES_SCRIPT),
        (BN, BN.replace("পুলিশ", "पुलिस"), faults.CHANGES_SCRIPT),
        (FA, "قیمت بنزین توسط دولت بیست درصد بالا می‌رود.", None),
        (FA, FA.replace("می‌دهد", "نمی‌دهد"), faults.CHANGES_NEGATION),
        (FA, FA.replace("می‌دهد", "نداد"), faults.CHANGES_NEGATION),
        (FA, "The government raises petrol prices by 20 percent.", faults.CHANGES_SCRIPT),
    ],
)
def test_a_rewording_is_dropped_with_its_reason(original, text, reason):
    assert checks.fault(original, normalise(text)) == reason


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("1,200 and 2.5 million, of 1,00,000", [1200, 2_500_000, 100_000]),
        ("twenty-five, or 3, 4", [25, 3, 4]),
        ("one of a hundred", [100]),
        ("৫০ লাখ টাকা ও দুটি গরু", [5_000_000, 2]),
        ("۲٫۵ هزار", [2500]),
        ("بیست و پنج نفر و سه کودک", [25, 3]),
        ("দেড় লাখ টাকা তিনজনের", [150_000, 3]),
    ],
)
def test_numbers_are_read_by_value(text, values):
    assert facts.numbers(normalise(text)) == set(map(Decimal, values))


@pytest.mark.parametrize(
    ("target", "text", "reason"),
    [
        ("bn", "বন্যায় ৫০ লাখ মানুষ ঘর ছাড়েননি।", None),
        ("bn", "বন্যায় ৫ লাখ মানুষ ঘর ছাড়েননি।", faults.CHANGES_NUMBER),
        ("bn", "বন্যায় ৫০ লাখ মানুষ ঘর ছেড়েছেন।", faults.CHANGES_NEGATION),
        ("bn", "Some 5 million people did not leave home.", faults.UNTRANSLATED),
        ("de", "5 Millionen Menschen blieben bei der Flut zu Hause.", None),
        ("de", "6 Millionen Menschen blieben bei der Flut zu Hause.", faults.CHANGES_NUMBER),
    ],
)
def test_a_translation_is_checked_across_languages(target, text, reason):
    original = "5 million people did not leave home in the flood."
    assert checks.translation_fault(original, normalise(text), "en", target) == reason


@pytest.mark.parametrize(
    ("original", "output", "expected"),
    [
        ("৫ জন আহত হয়েছেন।", "আহত  হ\u09dfেছেন 5 জন .", "আহত হয়েছেন ৫ জন।"),
        ("A headline with no stop", "a title without one.", "A title without one"),
        ('He said "go home."', "“Go home,” he said", '"Go home," he said.'),
        ("او به خانه‌ها می‌رود !", "او می آید به خانه ها.", "او می‌آید به خانه‌ها !"),
    ],
)
def test_an_answer_is_typed_as_its_original_is(original, output, expected):
    assert in_form_of(normalise(original), output, None) == normalise(expected)


def test_a_translation_is_typed_as_its_language_is():
    assert in_form_of_language("5 were hurt.", "5 জন আহত.", "bn") == "৫ জন আহত।"


def test_a_summary_that_was_cut_off_ends_with_a_whole_sentence():
    assert as_whole_sentences("Some text.", "it rained . the riv", "en", cut=True) == "It rained."
    assert as_whole_sentences("Some text.", "it rained on the riv", "en", cut=True) == "It rained on the."


def test_links_are_never_given_to_a_model():
    pieces = Pieces.by_sentence("It rained. See https://example.org/a.b?c=1 today.\n12. Done")
    assert pieces.texts == ["It rained.", "See", "today.", "Done"]


@given(st.text("ab ক।.\n,5", max_size=60), st.integers(1, 40))
def test_pieces_hold_every_letter_and_put_the_text_back_as_it_was(part, times):
    text = normalise(part * times)
    for pieces in (Pieces.by_sentence(text), Pieces.by_passage(text, LONGEST_SENTENCE)):
        assert pieces.filled(pieces.texts) == text
        assert not any(map(str.isalpha, pieces.filled([""] * len(pieces.spans))))
        assert all(len(piece) <= LONGEST_SENTENCE for piece in pieces.texts)


@pytest.mark.parametrize(
    ("lang", "original", "text", "reason"),
    [
        ("bn", "অভিনেতা রমজান মিয়া মারা গেছেন।", "অভিনেতা রমজান আলী মারা গেছেন।", faults.DRIFTS),
        ("hi", "हादसे में 45 लोग घायल हुए।", "हादसे में पैंतालीस लोग घायल हो गए।", None),
        ("hi", "हादसे में लोग घायल हुए।", "हादसे में लोग घायल नहीं हुए।", faults.CHANGES_NEGATION),
        ("ur", "حادثے میں تین افراد زخمی ہوئے۔", "حادثے میں چار افراد زخمی ہوئے۔", faults.CHANGES_NUMBER),
        ("fa", "ساختمان نو فردا افتتاح می‌شود.", "ساختمان تازه فردا افتتاح می‌شود.", None),
        ("es", "El barco llevaba 12 personas.", "El barco llevaba a doce personas.", None),
    ],
)
def test_each_language_is_checked_with_its_own_words(lang, original, text, reason):
    assert checks.fault(normalise(original, lang), normalise(text, lang), lang) == reason
