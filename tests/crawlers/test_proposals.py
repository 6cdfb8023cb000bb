"""The headlines here are invented, in the patterns that fact-checkers use."""

import pandas as pd
import pytest

from curate.crawlers.proposals import about_media, propose
from curate.schemas.errors import UsageError
from curate.text.language_files import using
from curate.text.normalise import normalise

REWORDED = {
    "bn": {
        "নদীপুরে সেতু ধসের দাবিটি মিথ্যা": "নদীপুরে সেতু ধস",
        "নদীপুরে বাজারে আগুন লাগার দাবিতে পুরোনো ভিডিও প্রচার": "নদীপুরে বাজারে আগুন",
        "জেলা প্রশাসক গ্রেফতার দাবিতে ভুয়া ফটোকার্ড প্রচার": "জেলা প্রশাসক গ্রেফতার",
        "দুই তারকার গোপন বিয়ের খবরটি ভুয়া": "দুই তারকার গোপন বিয়ে",
        "সব স্কুল বন্ধের নির্দেশ দেননি শিক্ষামন্ত্রী": "সব স্কুল বন্ধের নির্দেশ দিয়েছেন শিক্ষামন্ত্রী",
        "খামেনি দেশে ফেরেননি, এটি পুরোনো ভিডিও": "খামেনি দেশে ফিরেছেন",
        "‘চাল এখন থেকে বিনামূল্যে মিলবে’ শীর্ষক মন্তব্য করেননি খাদ্যমন্ত্রী": "চাল এখন থেকে বিনামূল্যে মিলবে: খাদ্যমন্ত্রী",
        "নাটকের ভিডিওকে নদীপুরে শিশু অপহরণের দৃশ্য বলে প্রচার": "নদীপুরে শিশু অপহরণ",
        "নেপালে বাস দুর্ঘটনার ভিডিওকে ঢাকার বলে প্রচার": "ঢাকায় বাস দুর্ঘটনা",
        "নদীপুরে শত বছর পুরোনো মুদ্রা উদ্ধারের গুজব": "নদীপুরে শত বছর পুরোনো মুদ্রা উদ্ধার",
        "বেতনের দাবিতে শ্রমিকদের মিছিল দাবিতে এআই ছবি প্রচার": "বেতনের দাবিতে শ্রমিকদের মিছিল",
        "নদীপুরে কৃষকের ঘর জ্বালিয়ে দেওয়ার দাবিটি মিথ্যা": "নদীপুরে কৃষকের ঘর জ্বালিয়ে দেওয়া হয়েছে",
        "নদীপুরে স্রোতে ট্রাক ভেসে যাওয়ার দাবিতে পুরোনো ভিডিও প্রচার": "নদীপুরে স্রোতে ট্রাক ভেসে গেছে",
        "চালের দাম কমবে না বলে খাদ্যমন্ত্রী কোনো মন্তব্য করেননি": "চালের দাম কমবে না: খাদ্যমন্ত্রী",
    },
    "fa": {
        "این ادعا که آب شهر سمی شده است نادرست است": "آب شهر سمی شده است",
        "تکذیب خبر تعطیلی مدارس در هفته آینده": "تعطیلی مدارس در هفته آینده",
        "شایعه ریزش پل قدیمی شهر صحت ندارد + عکس": "ریزش پل قدیمی شهر",
        "نه، قیمت نان دو برابر نشده است": "قیمت نان دو برابر شده است",
        "وزیر نفت نگفته «بنزین رایگان خواهد شد»": "وزیر نفت: بنزین رایگان خواهد شد",
        "ویدیوی یک رزمایش به عنوان حمله به بندر منتشر شده است": "حمله به بندر",
    },
    "en": {
        "Fact Check: The claim that garlic cures flu is false": "Garlic cures flu",
        "No, the mayor didn't ban bicycles": "The mayor banned bicycles",
        "Lemon peel does not cure diabetes": "Lemon peel cures diabetes",
        "The minister did not say that rice will be free": "The minister said rice will be free",
        "Old video of a drill shared as an attack on the harbour": "An attack on the harbour",
        "Posts falsely claim the river bridge has collapsed": "The river bridge has collapsed",
    },
    "hi": {"फ़ैक्ट चेक: शहर का पुल गिरने का दावा झूठा है": "शहर का पुल गिरने"},
    "ur": {"یہ دعویٰ غلط ہے کہ شہر کا پل گر گیا": "شہر کا پل گر گیا"},
    "ar": {"لا صحة لخبر انهيار جسر المدينة": "انهيار جسر المدينة"},
}


@pytest.mark.parametrize(
    ("lang", "headline", "wording"),
    [(lang, *pair) for lang, each in REWORDED.items() for pair in each.items()],
)
def test_a_debunk_gives_the_rumour_to_confirm(lang, headline, wording):
    found = propose(headline, "", lang)
    assert (found.wording, found.label, found.is_quoted) == (normalise(wording, lang), "fake", False)


@pytest.mark.parametrize(
    ("lang", "headline", "body", "wording"),
    [
        ("bn", "‘আগামী মাসে সব ব্যাংক বন্ধ থাকবে’- দাবিটি মিথ্যা", "", "আগামী মাসে সব ব্যাংক বন্ধ থাকবে"),
        ("bn", "ব্যাংক নিয়ে গুজব", "“আগামী মাসে ব্যাংক বন্ধ থাকবে” দাবিতে একটি পোস্ট ভাইরাল।", "আগামী মাসে ব্যাংক বন্ধ থাকবে"),
        ("fa", "ادعای «آب شهر سمی شده است» نادرست است", "", "آب شهر سمی شده است"),
        (
            "en",
            "A hoax about banks",
            "A post claims “all banks close next month.”",
            "All banks close next month",
        ),
    ],
)
def test_a_quotation_is_taken_word_for_word(lang, headline, body, wording):
    found = propose(headline, body, lang)
    assert (found.wording, found.label, found.is_quoted) == (normalise(wording, lang), "fake", True)


@pytest.mark.parametrize(
    ("lang", "headline", "label"),
    [
        ("bn", "নদীপুরে সেতু ধসের দাবিটি সত্য", "authentic"),
        ("bn", "নদীপুরে সেতু ধসের দাবিটি সত্য নয়", "fake"),
        ("bn", "নদীপুরে সেতু ধসের দাবিটি বিভ্রান্তিকর", None),
        ("bn", "নদীপুরে সেতু ধসের দাবিটি আংশিক মিথ্যা", None),
        ("bn", "নদীপুরে সেতু ধসের ছবিটি সম্পাদিত নয়", "authentic"),
        ("bn", "নদীপুরে সেতু ধসের খবরটি গুজব নয়", "authentic"),
        ("bn", "না, নদীপুরে সেতু ভেঙে পড়েনি", "fake"),
        ("hi", "शहर का पुल गिरने का दावा गलत नहीं है", "authentic"),
        ("en", "False: Schools will close in March", "fake"),
        ("bn", "লেবুর খোসা কি ডায়াবেটিস সারায়?", None),
        ("en", "The claim that the bridge has collapsed is mostly false", None),
        ("en", "The claim that the bridge has collapsed is true", "authentic"),
        ("en", "Yes, the mayor banned all bicycles", "authentic"),
        ("fa", "آیا آب شهر سمی شده است؟", None),
    ],
)
def test_the_verdict_is_what_the_headline_says(lang, headline, label):
    assert propose(headline, "", lang).label == label


@pytest.mark.parametrize(
    ("lang", "headline"),
    [
        ("bn", "নির্বাচন প্রসঙ্গে মন্ত্রীর নামে ভুয়া মন্তব্য প্রচার"),
        ("bn", "নির্বাচন নিয়ে মন্ত্রীর মন্তব্য দাবিতে সম্পাদিত ফটোকার্ড প্রচার"),
        ("bn", "বকেয়া বেতনের দাবিতে বিক্ষোভের ভিডিও ভাইরাল"),
        ("bn", "নদীপুরে নতুন সেতু উদ্বোধন"),
        ("en", "This video is doctored"),
        ("sw", "Madai kwamba daraja limeanguka ni uongo"),
        (None, "The claim that garlic cures flu is false"),
    ],
)
def test_nothing_is_proposed_where_no_rumour_is_stated(lang, headline):
    assert propose(headline, "", lang) is None


@pytest.mark.parametrize(
    ("lang", "headline", "expected"),
    [
        ("bn", "নদীপুরে আগুনের দাবিতে পুরোনো ভিডিও প্রচার", True),
        ("bn", "নদীপুরে সেতু ধসের দাবিটি মিথ্যা", False),
        ("en", "Old photo shared as a flood in the capital", True),
        ("en", "The claim that the council banned all public photos is false", False),
    ],
)
def test_a_check_on_a_picture_is_told_apart(lang, headline, expected):
    assert about_media(headline, "", lang) is expected


def test_a_workspace_gives_a_language_its_rules():
    rules = "[claims.terms]\nlie = ['uongo']\n[[claims.headline]]\nwording = '{claim}'\n"
    with using({"sw": rules + "pattern = 'Madai kwamba (?P<claim>.+) ni <lie>'"}):
        assert propose("Madai kwamba daraja limeanguka ni uongo", "", "sw").wording == "Daraja limeanguka"
    with pytest.raises(UsageError, match="lies"), using({"sw": rules + "pattern = '(?P<claim>.+) <lies>'"}):
        pass


def test_most_real_headlines_of_debunks_give_a_wording(real_data):
    headlines = pd.read_excel(real_data / "data/topics/rumours.xlsx", engine="calamine")["text"]
    assert sum(bool(propose(headline, "", "bn")) for headline in headlines) >= 0.7 * 700
