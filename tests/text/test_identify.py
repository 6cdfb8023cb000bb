import pytest

from curate.schemas.errors import UsageError
from curate.text.identify import identify_languages, other_language
from curate.text.profiles import guess_language, language_code, profile

HEADLINES = {
    "sw": [
        "Rais atangaza mpango mpya wa elimu kwa watoto",
        "Bei ya mafuta yapanda tena nchini",
        "Mvua kubwa",
    ],
    "en": ["The minister said that schools will open", "Vaccine causes autism", "Fuel prices rise again"],
    "ur": ["وزیراعظم کا دورہ چین", "کراچی میں شدید بارش سے نظام زندگی درہم برہم", "پٹرول مزید مہنگا"],
    "fa": ["قیمت بنزین از فردا افزایش می‌یابد", "سفر رئیس جمهور به چین", "زلزله در تهران"],
    "ar": ["ارتفاع أسعار الوقود في الأسواق", "الرئيس يزور الصين الأسبوع المقبل"],
    "hi": ["सरकार ने नई योजना की घोषणा की है", "पेट्रोल के दाम फिर बढ़े"],
    "mr": ["राज्यात उद्यापासून शाळा सुरू होणार आहेत", "मुंबईत मुसळधार पावसामुळे वाहतूक ठप्प झाली"],
    "bn": ["BTV থেকে খবর", "তেলের দাম আবার বাড়ল"],
    "as": ["অসমত বানপানীৰ পৰিস্থিতি ভয়াৱহ হৈ পৰিছে"],
    "th": ["รัฐบาลประกาศมาตรการใหม่"],
    "pt": ["Governo anuncia novas medidas para a educação", "Preço da gasolina volta a subir no país"],
}


@pytest.mark.parametrize("lang", HEADLINES)
def test_a_collection_in_one_language(lang):
    texts = HEADLINES[lang]
    assert identify_languages(texts) == [lang] * len(texts)
    assert [other_language(text, lang) for text in texts] == [None] * len(texts)


def test_a_mixed_collection_is_told_apart_row_by_row():
    pairs = [(texts[0], lang) for lang, texts in HEADLINES.items()]
    texts, langs = zip(*pairs, strict=True)
    assert identify_languages(texts) == list(langs)


def test_a_large_collection_keeps_its_second_language():
    texts = [HEADLINES["en"][0]] * 850 + [HEADLINES["sw"][0]] * 50
    assert identify_languages(texts) == ["en"] * 850 + ["sw"] * 50


def test_a_small_collection_keeps_a_single_stray_text():
    assert identify_languages([HEADLINES["en"][0]] * 300 + [HEADLINES["sw"][0]])[-2:] == ["en", "sw"]


def test_a_text_without_letters_has_no_language():
    assert identify_languages(["12", "", "।।"]) == [None] * 3
    assert guess_language("خبر") == "fa"


@pytest.mark.parametrize(
    ("written_in", "stated"), [("ur", "fa"), ("fa", "ur"), ("sw", "en"), ("as", "bn"), ("en", "bn")]
)
def test_another_language_is_named(written_in, stated):
    assert other_language(max(HEADLINES[written_in], key=len), stated) == written_in


def test_codes_names_and_directions_are_known_without_a_file():
    assert {language_code(written) for written in (" BN-bd", "Bangla", "ben", "Bengali")} == {"bn"}
    assert {language_code(written) for written in ("Swahili", "swa", "sw_KE")} == {"sw"}
    assert [profile(code).name for code in ("sw", "bn", "qqq")] == ["Swahili", "Bengali", "qqq"]
    assert [profile(code).right_to_left for code in ("ur", "ps", "he", "sw")] == [True, True, True, False]
    with pytest.raises(UsageError, match="not a language code"):
        language_code("no such tongue")


@pytest.mark.parametrize(
    ("lang", "texts"),
    [
        ("ti", ["ሓረስቶት ዋጋ ድኹዒ ስለ ዝወሰኸ ጥርዓን ኣቕሪቦም", "ፖሊስ ሓሙሽተ ሰባት ኣብ ቀይዲ ኣእትዩ"]),
        ("sd", ["ڀاڻ جي قيمت وڌڻ سبب هاري پريشان آهن", "ڪراچي ۾ برسات"]),
        ("ny", ["Apolisi amanga anthu asanu powaganizira kuti anaba", "Madzi a mandimu amachiza khansa"]),
        ("ne", ["कागती पानीले तीन दिनमै क्यान्सर निको पार्छ", "संसद बैठक आज"]),
        ("as", ["সাৰৰ দাম বৃদ্ধি পোৱাত কৃষকসকল চিন্তিত", "বানত দহজন নিহত"]),
        ("zh", ["政府宣布将在所有省份建设新学校", "台灣發生地震", "北京大雨", "警方拘捕五人"]),
        ("ckb", ["جووتیاران نیگەرانن لە بەرزبوونەوەی نرخی پەین"]),
        ("sat", ["ᱥᱚᱨᱠᱟᱨ ᱱᱟᱣᱟ ᱟᱥᱲᱟ ᱵᱮᱱᱟᱣ"]),
        # Maithili, Manipuri, Hindi in Latin letters, and too few words.
        (None, ["खादक दाम बढ़लासँ किसान सभ चिन्तित छथि", "पुलिस चोरिक आरोपमे पाँच गोटेकेँ पकड़लक अछि"]),
        (None, ["হারগী মমল হেনগৎলকপদগী লৌমীশিংনা ৱাখল ৱারি", "পুলিসনা মীওই মঙা ফাখ্রে হায়না পাউ ফংলে"]),
        (None, ["Nimbu pani se teen din mein cancer theek ho jata hai", "Police ne paanch logon ko pakda"]),
        (None, ["Biden visits Kenya"]),
    ],
)
def test_a_language_is_not_taken_for_a_larger_neighbour(lang, texts):
    assert identify_languages(texts) == [lang] * len(texts)


def test_any_characters_can_be_identified():
    assert identify_languages(["The minister \x00\x85\ufffe\ud800 said that schools will open"]) == ["en"]
