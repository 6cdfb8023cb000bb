from curate.curation.audit.run import audit
from curate.curation.splitting.build import build_splits
from curate.schemas.splits import SplitSettings
from tests.curation.audit.invented import check, fakes, ids, invented_rows


def test_a_giveaway_word_is_named_whole(workspace):
    rows = invented_rows(400)
    for row in fakes(rows)[:40]:
        row["body"] = row["body"].replace(" ", " মুরগির ", 1)
    found = check(workspace, rows, "giveaway_words")
    assert (found.severity, found.examples) == ("warn", ["মুরগির: 20% of fake rows, 0% of the others"])
    assert ids(found.rows) == ids(fakes(rows)[:40])
    assert "মুরগির" not in found.finding + found.advice


def test_a_word_that_the_other_class_sometimes_has_still_gives_the_label_away(workspace):
    rows = invented_rows(200)
    for row in [*fakes(rows)[:90], *rows[1:20:2]]:
        row["body"] = row["body"].replace(" ", " চমক ", 1)
    found = check(workspace, rows, "giveaway_words")
    assert (found.severity, found.examples) == ("fail", ["চমক: 90% of fake rows, 10% of the others"])


def test_a_giveaway_word_that_repair_takes_out_is_still_named(workspace):
    rows = invented_rows(200)
    for row in fakes(rows):
        row["body"] += "\nগুজব"
    found = check(workspace, rows, "giveaway_words")
    assert (found.severity, ids(found.rows)) == ("warn", ids(fakes(rows)))
    assert "গুজব (stored text only)" in found.message


def test_boilerplate_is_worse_while_the_models_text_holds_it(workspace):
    rows = invented_rows(200)
    for row in fakes(rows):
        row["body"] += "\nআমাদের পাতা শেয়ার করুন"
    assert check(workspace, rows, "boilerplate").severity == "warn"
    build_splits(workspace, SplitSettings(repair=False))
    found = audit(workspace, "default", checks=["boilerplate"]).check("boilerplate")
    assert found.severity == "fail"
    assert "শেয়ার করুন (still in" in found.examples[0]


def test_a_repeated_sentence_is_found_after_any_mark_and_a_short_remark_is_not(workspace):
    rows = invented_rows(40)
    for row, mark in zip(fakes(rows), ["।", ". ", "\u1362", " : ", "\n"] * 4, strict=True):
        row["outlet"] = "satire.example"
        row["body"] += f"{mark}See page 3.5 for more. Thank you."
    found = check(workspace, rows, "boilerplate")
    assert {row.id: row.detail for row in found.rows} == dict.fromkeys(
        ids(fakes(rows)), "See page 3.5 for more."
    )
    assert "repeat 1 line across" in found.finding
