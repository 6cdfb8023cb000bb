import pytest

from curate.curation.dedup import copies, linking
from curate.curation.dedup.copies import copies_among, copy_groups, family_leaders, find_copies
from tests.curation.dedup.brute_force import similar_pairs
from tests.curation.dedup.stories import REPOSTS

CLAIM = "আগামী সোমবার থেকে দেশের সব স্কুল বন্ধ থাকবে বলে জানা গেছে"


def edited(stories, text, changes):
    words = text.split()
    for position in stories.random.sample(range(len(words)), changes):
        words[position] = stories.words(1)
    return " ".join(words)


@pytest.mark.parametrize("threshold", [0.4, 0.7, 0.9])
def test_pairs_are_those_of_brute_force(stories, threshold, monkeypatch):
    monkeypatch.setattr(copies, "VIEWS_VERIFIED_TOGETHER", 50)
    originals = [stories.body() for _ in range(150)]
    texts = originals + [edited(stories, text, stories.random.randint(1, 9)) for text in originals * 2]
    stories.random.shuffle(texts)
    truth = similar_pairs(texts, threshold)
    assert len(truth) > 20
    near = find_copies(texts, threshold).query("kind == 'near'")
    assert set(zip(near["first"], near["second"], strict=True)) == truth


@pytest.mark.parametrize(
    ("other", "kind"),
    [
        (REPOSTS["another Unicode form"](CLAIM), "exact"),
        (f"“{CLAIM}!” https://example.org/a1", "exact"),
        (CLAIM.replace("সোমবার", "সোম বার"), "claim"),
        (CLAIM.replace("স্কুল", "স্কুলই"), "claim"),
        (f"{CLAIM} সূত্র ফেসবুক", "near"),
    ],
)
def test_short_claims(other, kind):
    assert find_copies([CLAIM, "অন্য কথা", other])["kind"].tolist() == [kind]


@pytest.mark.parametrize(
    "texts",
    [
        ["৫ জন নিহত", "৫০ জন নিহত"],
        ["ঢাকার সড়ক দুর্ঘটনায় আজ ৫ জন নিহত হয়েছেন", "ঢাকার সড়ক দুর্ঘটনায় আজ ৫০ জন নিহত হয়েছেন"],
        ["কুল", "কল"],
        ["😀", "😢", ""],
        ["https://example.org/a", "https://example.org/b"],
        [],
    ],
)
def test_different_texts_are_not_copies(texts):
    assert find_copies(texts).empty


def test_case_digits_and_persian_letters_do_not_matter():
    assert copy_groups(["COVID ১৯", "\u0643\u064a ٥", "covid 19", "\u06a9\u06cc 5"]).tolist() == [0, 1, 0, 1]


def test_ten_thousand_copies_give_few_pairs(stories):
    text = stories.body()
    texts = [text] * 10_000 + [f"{text} {number}" for number in range(10_000)]
    found = find_copies(texts)
    assert len(found) < 3 * len(texts)
    assert not family_leaders(found, len(texts)).any()


@pytest.mark.parametrize(("words_around", "groups"), [(30, 1), (7, 299)])
def test_copies_and_templates_take_few_comparisons(stories, monkeypatch, words_around, groups):
    before, after = stories.words(words_around), stories.words(words_around)
    texts = [f"{before} {number} {after}" for number in range(299)] + [f"{before} 0 {after} আরও"]
    # Uncompiled, the kernel's comparisons can be counted.
    compared, compare = [], linking._is_new
    monkeypatch.setattr(linking, "_link_band", linking._link_band.py_func)
    monkeypatch.setattr(linking, "_is_new", lambda *pair: compared.append(1) or compare(*pair))
    assert len(set(copy_groups(texts, 0.7))) == groups
    assert len(texts) < len(compared) < 25 * len(texts)


def test_copies_among_other_texts(stories):
    held, other = stories.body(), stories.body()
    assert copies_among([other, edited(stories, held, 2), other], [held]).tolist() == [False, True, False]
