import os

import pandas as pd
import pytest

import curate
from curate.curation.search import finding, semantic
from curate.schemas.articles import Article, Evidence
from curate.schemas.reasons import PROPOSAL
from curate.store.articles import add_articles, drop_articles
from curate.store.corrections import correct_text
from curate.store.search_index import INDEX_FILE

TEXTS = {
    "bn": "করোনার টিকায় চিপ পাওয়া গেছে",
    "fa": "واکسن\u200cها باعث بیماری کودکان می\u200cشود",
    "ar": "اللِّقاح يسبب العقم",
    "en": "Garlic cures the coronavirus, say 500 doctors",
    "sw": "Watoto wanapata chanjo bure",
    "es": "La vacunación es obligatoria en México",
    "th": "กระเทียมรักษาโควิดได้จริง",
    "zh": "大蒜可以治疗新冠肺炎",
}


def add(workspace, bodies):
    add_articles(workspace, [Article(id=id_, source="web", body=body) for id_, body in bodies.items()])


@pytest.fixture
def stored(workspace):
    rows = [Article(id=lang, source="web", lang=lang, body=text) for lang, text in TEXTS.items()]
    add_articles(workspace, rows)
    return workspace


def found(workspace, text, **options):
    return [hit.id for hit in curate.search(workspace, text, **options).results]


def test_other_forms_and_spellings_are_found(stored):
    rows = {
        **dict.fromkeys(("টিকা", "করোনা", "চীপ পাও\u09dfা", "চিপের"), "bn"),
        **dict.fromkeys(("واكسن", "کودک", "واکسنها", "بیماریهای"), "fa"),
        **dict.fromkeys(("CURED", "garlik", "#GarlicCure", "৫০০", '"garlic" OR NEAR( *'), "en"),
    } | {"لقاح": "ar", "mtoto": "sw", "mexico": "es", "กระเทียม": "th", "大蒜": "zh"}
    assert {text: found(stored, text)[0] for text in rows} == rows


def test_the_word_itself_comes_before_its_other_forms_and_numbers_must_be_equal(workspace):
    add(
        workspace, {"other": "cures 500", "exact": "cure 50", **{f"rare{n}": f"cured {n}" for n in range(80)}}
    )
    assert found(workspace, "cure")[0] == "exact"
    assert found(workspace, "500") == ["other"]


@pytest.mark.parametrize(
    "spellings", [("COVID-19", "covid19", "#COVID19"), ("100,000", "100000", "১,০০,০০০", "۱۰۰٬۰۰۰")]
)
def test_the_ways_to_write_a_number_find_each_other(workspace, spellings):
    add(workspace, {text: text for text in spellings})
    for text in spellings:
        assert set(found(workspace, text)) == set(spellings)


def test_the_index_follows_added_edited_and_dropped_rows(stored):
    assert found(stored, "onions") == []
    add_articles(stored, [Article(id="new", source="web", headline="Onions cure it")])
    assert found(stored, "onions") == ["new"]
    correct_text(stored, "en", body="Ginger helps")
    assert (found(stored, "garlic"), found(stored, "ginger")) == ([], ["en"])
    drop_articles(stored, ["en"], "withdrawn")
    assert found(stored, "ginger") == []
    drop_articles(stored, ["en"], None)
    (stored.root / INDEX_FILE).write_bytes(b"damaged" * 100)
    assert found(stored, "ginger") == ["en"]


def test_the_index_follows_a_new_title_and_a_database_that_was_put_back(stored):
    def with_title(title):
        evidence = Evidence(headline=title)
        add_articles(stored, [Article(id="c", source="web", body="claim", evidence=evidence)], replace=True)

    for title in ("onions", "ginger"):
        with_title(title)
        assert found(stored, title) == ["c"]
    stored.close()
    (stored.root / "curate.sqlite").unlink()
    with_title("pepper")
    assert found(stored, "pepper") == ["c"]


def test_checked_gives_the_rating_and_the_link_and_filters_apply(stored, monkeypatch):
    monkeypatch.setattr(finding, "CANDIDATES", 1)
    evidence = Evidence(url="https://checker.example/1", headline="No, onions do not help", body="")
    verdict = {"rating": "False", "given_label": "fake", "given_basis": "verdict", "evidence": evidence}
    claim = Article(
        id="claim", source="checker", kind="claim", headline="Eat garlic daily and live", **verdict
    )
    add_articles(stored, [*(Article(id=str(n), source="web", body="garlic") for n in range(40)), claim])
    curate.import_rows(stored, [{"text": "garlic, garlic", "label": "real"}], name="labelled")
    [hit] = curate.search(stored, "garlic", checked=True, n=1).results

    assert (hit.id, hit.rating, hit.url) == ("claim", "False", evidence.url)
    assert found(stored, "onions") == found(stored, "garlic", label="fake") == ["claim"]
    assert found(stored, "garlic", lang="en", source="web") == ["en"]


def test_a_proposed_wording_is_no_checked_claim_until_it_is_confirmed(workspace):
    verdict = {"rating": "False", "given_label": "fake", "given_basis": "verdict", "hold": PROPOSAL}
    add_articles(workspace, [Article(id="c", source="web", kind="claim", headline="Garlic cures", **verdict)])
    assert found(workspace, "garlic", checked=True) == []
    assert curate.search(workspace, "garlic").results[0].rating is None
    correct_text(workspace, "c", headline="Garlic cures flu")
    assert found(workspace, "garlic", checked=True) == ["c"]


def test_an_imported_claim_is_found_by_the_title_of_its_fact_check(workspace):
    curate.import_rows(workspace, [{"claim": "Garlic cures flu"}], name="unchecked")
    assert found(workspace, "garlic", checked=True) == []
    for title, word in (("Do onions help?", "onions"), ("Does ginger really help?", "ginger")):
        curate.import_rows(
            workspace, [{"id": "1", "vclaim": "Garlic is a cure", "Title": title}], name="list"
        )
        [hit] = curate.search(workspace, f"{word} flu", checked=True, source="list").results
        assert (hit.headline, hit.label) == ("Garlic is a cure", None)
    named = {"name": "named", "text": "vclaim", "headline": "title"}
    curate.import_rows(workspace, [{"vclaim": "Pepper is a cure", "title": "Is it?"}], **named)
    assert len(found(workspace, "pepper", checked=True)) == 1


def test_rows_that_another_search_has_just_indexed_are_not_counted_twice(stored, monkeypatch):
    alone = curate.search(stored, "garlic onions").results
    monkeypatch.setattr(finding.SearchIndex, "stamps", lambda *_: {})
    monkeypatch.setattr(finding, "witness", lambda *_: "another database")
    assert curate.search(stored, "garlic onions").results == alone


def test_the_old_texts_of_edited_rows_hide_no_match(workspace, monkeypatch):
    monkeypatch.setattr(finding, "CANDIDATES", 1)
    add(workspace, {**dict.fromkeys(map(str, range(25)), "garlic"), "kept": "garlic is good for the soup"})
    assert found(workspace, "garlic", n=1) == ["0"]
    for id_ in map(str, range(25)):
        correct_text(workspace, id_, body="onions")
    assert found(workspace, "garlic", n=1) == ["kept"]


def test_a_table_of_posts_gives_the_fixed_columns(stored, tmp_path):
    lines = ["\ttweet_content", "7\tGarlic!! https://t.co/x", "\t", "9\tnothing alike", "10\tchanjo"]
    (tmp_path / "posts.tsv").write_text("\r\n".join(lines), "utf-16")
    curate.search(stored, queries=tmp_path / "posts.tsv", n=1, output=tmp_path / "out.csv")
    written = pd.read_csv(tmp_path / "out.csv")

    assert list(written.columns[:4]) == ["query", "rank", "id", "score"]
    assert written.iloc[:, :3].to_numpy().tolist() == [[1, 1, "en"], [4, 1, "sw"]]
    assert curate.search(stored, queries=["", "chanjo"]).to_frame()["query"].tolist() == [2]
    both = {"query": "a", "queries": ["b"]}
    for wrong in ({}, both, {"query": "?!"}, {"queries": []}, {"queries": [""]}, {"query": "a", "n": 0}):
        with pytest.raises(curate.UsageError):
            curate.search(stored, **wrong)


def test_nothing_is_written_to_an_empty_or_a_read_only_workspace(workspace, tmp_path, monkeypatch):
    assert found(workspace, "garlic") == []
    assert not workspace.root.exists()
    add(workspace, {"en": TEXTS["en"]})
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    # Permissions do not bind the superuser, who may be running this test.
    monkeypatch.setattr(os, "access", lambda path, mode: path != workspace.root)
    assert found(workspace, "garlic") == ["en"]
    assert not (workspace.root / INDEX_FILE).exists()


def test_meaning_is_matched_across_languages_and_each_row_is_embedded_once(stored, monkeypatch):
    embedded, embed = [], semantic.embed
    monkeypatch.setattr(
        semantic, "embed", lambda texts, *a, **k: (embedded.extend(texts), embed(texts, *a, **k))[1]
    )
    options = {"semantic": True, "lang": ["en", "fa", "es"]}

    assert found(stored, "Vaccines make children sick", **options)[0] == "fa"
    correct_text(stored, "es", body="El ajo cura el coronavirus")
    assert set(found(stored, "Knoblauch heilt das neue Virus", **options)[:2]) == {"en", "es"}
    assert len(embedded) == 3 + 1 + 2
    add_articles(stored, [Article(id="quoted", source="web", lang="en", body=f'"{TEXTS["en"]}"')])
    first, second = curate.search(stored, '"Garlic cures"', n=2, **options).results
    assert (first.id, second.id, first.score) == ("en", "quoted", second.score)


def test_arabic_letters_in_a_persian_text_do_not_change_its_meaning(workspace):
    typed = TEXTS["fa"].translate(str.maketrans("\u06a9\u06cc", "\u0643\u064a"))
    for source, text in {"clean": TEXTS["fa"], "typed": typed}.items():
        add_articles(workspace, [Article(id=source, source=source, lang="fa", body=text)])
    scores = []
    for source in ("clean", "typed"):
        found = curate.search(workspace, queries=[TEXTS["fa"], typed], semantic=True, source=[source])
        scores += [hit.score for hit in found.results]
    assert scores == pytest.approx([scores[0]] * 4, abs=0.001)
