import random
from datetime import date

import pandas as pd
import pytest

from curate.curation.audit.run import CHECKS, audit
from curate.curation.dedup.run import dedup
from curate.curation.splitting.build import build_splits
from curate.schemas.articles import Lineage
from curate.schemas.reasons import LIKELY_LABEL_ERROR
from curate.schemas.splits import Manifest, SplitSettings
from curate.store.decisions import open_referrals
from curate.store.splits import write_splits
from curate.store.workspace import Workspace
from tests.curation.audit.invented import fakes, invented_rows, store


def check(workspace, rows, name):
    return audit(store(workspace, rows), checks=[name]).check(name)


def ids(rows):
    return {row["id"] if isinstance(row, dict) else row.id for row in rows}


def by_hand(workspace, **parts):
    """Splits that no rule of `build-splits` has touched."""
    frames = (
        (part, pd.DataFrame(rows).assign(text=lambda f: f["body"], label=lambda f: f["given_label"]))
        for part, rows in parts.items()
    )
    manifest = Manifest(name="by-hand", curate_version="0", settings={})
    write_splits(
        workspace,
        manifest,
        ((part, rows.assign(group=rows.get("group", rows["id"]))) for part, rows in frames),
    )


@pytest.mark.parametrize("lang", ["bn", "fa"])
def test_sound_data_passes_every_check(workspace, lang):
    store(workspace, invented_rows(300, lang=lang, signal=True))
    build_splits(workspace, SplitSettings())
    for splits in (None, "default"):
        result = audit(workspace, splits)
        assert [check.name for check in result.checks] == list(CHECKS)
        assert result.findings == []
        assert result.check("label_errors").score is not None


@pytest.mark.parametrize("count", [2, 11, 24, 60, 200])
def test_shuffled_labels_raise_nothing_however_few_the_rows(tmp_path, count):
    for seed in range(3):
        rows = invented_rows(count, seed=seed, signal=True)
        for row in fakes(rows):
            row |= {"source": "satire", "headline": "ভুয়া দাবি " + row["headline"], "extra": {"file": "f_1"}}
            row |= {
                "body": row["body"] * 2 + " ন\u09df (!)\nআমাদের পাতা শেয়ার করুন",
                "published": date(2011, 1, 1),
            }
        labels = random.Random(seed).sample([row["given_label"] for row in rows], count)
        with Workspace(tmp_path / str(seed)) as workspace:
            store(workspace, [row | {"given_label": label} for row, label in zip(rows, labels, strict=True)])
            found = {check.name for check in audit(workspace).findings}
        assert found <= ({"class_sizes", "few_outlets"} if count < 20 else set())


def test_many_copies_of_one_text_are_one_piece_of_evidence(workspace):
    rows = invented_rows(60)
    rows += [rows[0] | {"id": f"copy{number}"} for number in range(200)]
    assert [check.name for check in audit(store(workspace, rows)).findings] == ["duplicates", "few_outlets"]


def test_encoding_that_only_the_stored_text_has_still_fails(workspace):
    rows = invented_rows(200)
    for row in rows:
        row["body"] += " ন\u09df" if row["given_label"] == "fake" else " ন\u09af\u09bc"
    result = audit(store(workspace, rows), checks=["content_blind", "encoding"])
    blind = result.check("content_blind")
    assert (blind.severity, blind.score) == ("fail", 1)
    assert blind.scores["model's text"] < 0.62
    assert "nukta" in blind.examples[0]
    assert result.check("encoding").severity == "warn"
    assert ids(result.check("encoding").rows) == ids(fakes(rows))


@pytest.mark.parametrize(
    ("name", "fault"),
    [
        ("content_blind", lambda row: {"body": f"['{row['body']}']"}),
        ("length", lambda row: {"body": ""}),
        ("source", lambda row: {"outlet": "satire.example"}),
        ("source", lambda row: {"source": "second import", "outlet": None}),
        ("date", lambda row: {"published": date(2012, 5, 1)}),
        ("date", lambda row: {"published": None}),
        ("metadata", lambda row: {"topic": "politics"}),
        ("metadata", lambda row: {"extra": {"image": f"img_fake_{row['id']}.png"}}),
        ("metadata", lambda row: {"extra": {"number": str(5000 + int(row["id"][:3], 16))}}),
        ("metadata", lambda row: {"extra": row["extra"] | {"lang": "Bangla"}}),
        ("metadata", lambda row: {"extra": row["extra"] | {"score": f"-0.{int(row['id'][:6], 16)}"}}),
        ("metadata", lambda row: {"extra": row["extra"] | {"saved": f"2024-1-2 {int(row['id'][:6], 16)}"}}),
        ("giveaway_words", lambda row: {"body": row["body"].replace(" ", " রসবার্তা ", 1)}),
        ("debunking", lambda row: {"headline": row["headline"] + " দাবিতে পুরোনো ভিডিও প্রচার"}),
        ("debunking", lambda row: {"headline": "راستی‌آزمایی: " + row["headline"]}),
        ("debunking", lambda row: {"headline": "", "body": "Fact-check: " + row["body"]}),
    ],
)
def test_a_trait_of_one_class_fails(workspace, name, fault):
    rows = invented_rows(200)
    for number, row in enumerate(rows):
        row["extra"] = {"image": f"img_real_{row['id']}.png", "number": str(number)}
        row["extra"] |= {"score": f"0.{number}", "saved": f"2024-1-10 {number}"}
    for row in fakes(rows):
        row |= fault(row)
    found = check(workspace, rows, name)
    assert found.severity == "fail"
    assert found.flagged == len(found.rows) > 0
    assert found.advice and found.message.endswith(found.advice)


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


@pytest.mark.parametrize(("count", "patterns"), [(24, 2), (100, 10)])
@pytest.mark.parametrize("shuffled", [False, True])
def test_texts_written_to_a_pattern_are_still_compared(workspace, count, patterns, shuffled):
    rows = invented_rows(count)
    bodies = [row["body"].replace("!", "") for row in rows[:patterns]]
    for number, row in enumerate(rows):
        row |= {"headline": "", "body": f"{bodies[number % patterns]} {number}{'।!'[number % 2]}"}
    if shuffled:
        labels = random.Random(0).sample([row["given_label"] for row in rows], count)
        rows = [row | {"given_label": label} for row, label in zip(rows, labels, strict=True)]
    assert check(workspace, rows, "content_blind").severity == ("ok" if shuffled else "fail")


def test_a_shared_title_or_pattern_is_no_conflict_of_labels(workspace):
    rows = [row | {"headline": "আজকের প্রধান খবর"} for row in invented_rows(60)]
    for number, row in enumerate(rows[1:30]):
        row["body"] = f"{rows[0]['body']} {number}"
    assert check(workspace, rows, "conflicting_labels").severity == "ok"


def test_splits_are_held_to_the_threshold_that_they_were_built_with(workspace):
    rows = invented_rows(60)
    for row, other in zip(rows[:30], rows[30:], strict=True):
        other["body"] = f"{row['body']} {other['headline']}"
    dedup(store(workspace, rows), threshold=0.98)
    build_splits(workspace, SplitSettings())
    assert audit(workspace, "default", checks=["copies_across_splits"]).findings == []


def test_boilerplate_is_worse_while_the_models_text_holds_it(workspace):
    rows = invented_rows(200)
    for row in fakes(rows):
        row["body"] += "\nআমাদের পাতা শেয়ার করুন"
    assert check(workspace, rows, "boilerplate").severity == "warn"
    build_splits(workspace, SplitSettings(repair=False))
    found = audit(workspace, "default", checks=["boilerplate"]).check("boilerplate")
    assert found.severity == "fail"
    assert "শেয়ার করুন (still in" in found.examples[0]


def test_a_source_shortcut_only_warns_when_the_test_has_other_publishers(workspace):
    rows = invented_rows(200)
    for number, row in enumerate(rows):
        row["outlet"] = f"{row['given_label']}{number // 50}.example"
    by_hand(store(workspace, rows), train=rows[:150], test=rows[150:])
    assert audit(workspace, "by-hand", checks=["source"]).check("source").severity == "warn"


def test_copies_across_splits_are_found_without_trusting_the_groups(workspace):
    rows = invented_rows(60)
    exact, near = rows[0] | {"id": "exact"}, rows[1] | {"id": "near", "body": rows[1]["body"] + " শেষ কথা"}
    by_hand(workspace, train=rows[:40], test=[*rows[40:], exact, near])
    found = audit(workspace, "by-hand").check("copies_across_splits")
    assert found.severity == "fail"
    assert ids(found.rows) == ids([*rows[:2], exact, near])


def test_excerpts_and_rewordings_across_splits_are_found_without_trusting_the_groups(workspace):
    rows = invented_rows(60)
    rows[2]["body"] = "পদ্মা সেতু নির্মাণে মানুষের মাথা লাগবে"
    bodies = [
        rows[0]["body"][:150],
        f"{rows[59]['body']} {rows[1]['body']}",
        "পদ্মা সেতুর জন্য মানুষের মাথা লাগবে বলে দাবি",
    ]
    parts = [rows[0] | {"id": f"part{number}", "body": body} for number, body in enumerate(bodies)]
    by_hand(workspace, train=rows[:40], test=[*rows[40:59], *parts])
    found = audit(workspace, "by-hand", checks=["copies_across_splits"]).checks[0]
    assert (found.severity, ids(found.rows)) == ("fail", ids([*rows[:3], *parts]))


def test_stock_wording_is_no_leak_when_the_splits_hold_little_of_it(workspace):
    rows = invented_rows(200)
    rows[0] |= {"headline": "", "body": rows[0]["headline"]}
    for row in rows[1::2]:
        row["body"] = row["body"].replace(" ", f" {rows[0]['body']} ", 1)
    for row in rows[9::2]:
        row["source"] = "not used"
    rows[0]["pinned_split"], rows[1]["pinned_split"] = "test", "train"
    store(workspace, rows)
    manifest = build_splits(workspace, SplitSettings(train_size=4, val_size=0, test_size=6, balanced=True))
    assert manifest.matching.stock_rows == [rows[0]["id"]]
    assert audit(workspace, "default", checks=["copies_across_splits"]).findings == []


def test_a_check_that_could_not_be_made_is_never_ok(workspace):
    rows = [row | {"lang": "sw", "published": None} for row in invented_rows(40, lang="en")]
    result = audit(store(workspace, rows), checks=["debunking", "date", "length"])
    assert [check.severity for check in result.checks] == ["not measured", "ok", "not measured"]
    written = result.as_dict()
    assert {check["name"]: check["severity"] for check in written["checks"]} == {
        "length": "ok",
        "debunking": "warn",
    }
    assert [check["name"] for check in written["not_measured"]] == ["date", "debunking"]
    assert all(check["message"].startswith("Not measured: ") for check in written["not_measured"])


def test_thousands_of_classes_meet_a_stated_limit(workspace):
    rows = [row | {"topic": f"topic {number // 6}"} for number, row in enumerate(invented_rows(720))]
    build_splits(store(workspace, rows), SplitSettings(target="topic"))
    assert (
        "at most 100 classes, and there are 120" in audit(workspace, "default").check("content_blind").message
    )


def test_no_finding_names_an_imported_column(workspace):
    rows = invented_rows(200)
    for number, row in enumerate(rows):
        row["extra"] = {"Reader One": f"{row['given_label']} {number}", "reader id": str(number % 100)}
    result = audit(store(workspace, rows), checks=["metadata", "repeated_ids"])
    assert len(result.findings) == 2
    for check in result.findings:
        assert "reader" in check.advice.lower() and "reader" not in check.finding.lower()


def test_urdu_is_not_taken_for_a_stray_language(workspace):
    headlines = [
        "حکومت کا نیا اعلان",
        "کراچی میں بارش سے سڑکیں بند",
        "وزیر اعظم کا دورہ چین",
        "ڈالر مہنگا ہو گیا",
    ]
    rows = [
        row | {"lang": "ur", "headline": f"{headlines[number % 4]} {number}", "body": ""}
        for number, row in enumerate(invented_rows(20))
    ]
    assert check(workspace, rows, "language").severity == "ok"


@pytest.mark.parametrize(("test_outlet", "advice"), [("www.fake0.net", "unseen ones"), (None, "not known")])
def test_an_alias_or_a_missing_outlet_is_no_unseen_publisher(workspace, test_outlet, advice):
    rows = invented_rows(200)
    for number, row in enumerate(rows):
        row["outlet"] = f"{row['given_label']}0.com" if number < 150 else test_outlet
    by_hand(store(workspace, rows), train=rows[:150], test=rows[150:])
    assert advice in audit(workspace, "by-hand", checks=["source"]).check("source").advice


def test_exact_copies_across_splits_are_found_outside_the_sample(workspace):
    rows = invented_rows(400)
    by_hand(
        workspace, train=rows[:300], test=[*rows[300:], *(row | {"id": row["id"] + "x"} for row in rows[:9])]
    )
    result = audit(workspace, "by-hand", checks=["copies_across_splits"], most_rows=10)
    assert result.check("copies_across_splits").flagged == 18
    assert "sample of 10 of the 409 rows" in result.sampling_note


def test_published_splits_that_leak_fail_until_they_are_built(workspace):
    rows = [row | {"pinned_split": "train" if n < 80 else "test"} for n, row in enumerate(invented_rows(100))]
    repost = rows[0] | {"id": "repost", "pinned_split": "test", "body": rows[0]["body"].replace(" ", "  ")}
    assert ids(check(workspace, [*rows, repost], "copies_across_splits").rows) == {rows[0]["id"], "repost"}
    build_splits(workspace, SplitSettings())
    assert audit(workspace, "default").check("copies_across_splits").severity == "ok"


def test_a_text_or_a_headline_with_both_labels(workspace):
    rows = invented_rows(40)
    rows[1] |= {"headline": "", "body": rows[0]["headline"] + " " + rows[0]["body"]}
    rows[3]["headline"] = rows[2]["headline"] + "!"
    rows[4]["headline"] = rows[5]["headline"] = "চিঠিপত্র"
    assert ids(check(workspace, rows, "conflicting_labels").rows) == ids(rows[:4])
    referred = workspace.db.execute("SELECT id FROM referrals JOIN articles USING (seq)")
    assert sorted(id_ for (id_,) in referred) == sorted(ids(rows[:4]))


def test_study_a_mistake_8_debunks_years_and_encoding_are_found(workspace):
    rows = invented_rows(200)
    for row in fakes(rows):
        row |= {"published": row["published"].replace(year=2012), "body": row["body"] + " ন\u09df"}
    for row in fakes(rows)[:30]:
        row["headline"] += " দাবিটি মিথ্যা"
    found = {check.name for check in audit(store(workspace, rows)).findings}
    assert {"debunking", "date", "encoding", "content_blind"} <= found


@pytest.mark.parametrize(("copied", "severity"), [({"fake"}, "fail"), ({"fake", "authentic"}, "ok")])
def test_being_generated_predicts_the_label(workspace, copied, severity):
    rows = invented_rows(200)
    made = [
        row | {"lineage": Lineage(parent_id=parent["id"], method="translate")}
        for seed in (1, 2)
        for parent, row in zip(rows, invented_rows(200, seed=seed), strict=True)
        if row["given_label"] in copied
    ]
    assert check(workspace, rows + made, "generated").severity == severity


def test_study_a_mistake_5_copies_saved_as_lists_are_found(workspace):
    rows = [row | {"group": row["id"]} for row in invented_rows(200)]
    copies = [
        row | {"id": f"{row['id']}-{number}", "body": f"['{row['body']}']", "method": "replace"}
        for row in fakes(rows[:160])
        for number in range(2)
    ]
    by_hand(workspace, train=rows[:160] + copies, test=rows[160:])
    result = audit(workspace, "by-hand", checks=["generated", "content_blind", "garbled"])
    assert result.check("generated").score == pytest.approx(5 / 6)
    assert len(result.findings) == 3
    assert ids(result.check("generated").rows) == ids(result.check("garbled").rows) == ids(copies)


def test_flipped_labels_are_flagged_and_referred(workspace):
    rows = invented_rows(400, signal=True)
    flipped = rows[:12]
    for row in flipped:
        row["given_label"] = "authentic" if row["given_label"] == "fake" else "fake"
    found = check(workspace, rows, "label_errors")
    assert found.severity == "warn"
    assert len(ids(found.rows) & ids(flipped)) >= 11 and found.flagged <= 13
    assert set(open_referrals(workspace, LIKELY_LABEL_ERROR)) == ids(found.rows)


@pytest.mark.parametrize(
    ("name", "lang", "body"),
    [
        ("language", "bn", "This page could not be found on the server. " * 9),
        ("language", "fa", "یہ خبر اردو میں ہے اور بڑے لوگ اسے پڑھتے ہیں " * 5),
        ("language", "fa", "هذه مقالة باللغة العربية عن المدينة " * 9),
        ("garbled", "bn", "খবর".encode().decode("cp1252")),
        ("garbled", "fa", "خبر مهم".encode().decode("cp1252")),
        ("garbled", "bn", "খবর \ufffd"),
        ("garbled", "bn", "???? ??? ?????"),
        ("garbled", "bn", "<p>খবর</p>"),
        ("contact_details", "bn", "ফোন: ০১৭০০-০০০০০০।"),
        ("contact_details", "fa", "تماس با ۰۹۱۲ ۰۰۰ ۰۰۰۰"),
        ("contact_details", "en", "Write to desk@example.org."),
    ],
)
def test_one_faulty_row_is_flagged(workspace, name, lang, body):
    rows = invented_rows(30, lang=lang)
    rows[7] |= {"headline": "", "body": body}
    found = check(workspace, rows, name)
    assert (found.severity, ids(found.rows)) == ("warn", {rows[7]["id"]})


def test_unreadable_dates_and_ids_that_restart(workspace):
    rows = invented_rows(40)
    for number, row in enumerate(rows):
        row["extra"] = {"Date": str(row["published"]), "id": str(number % 30), "category_id": str(number % 3)}
    rows[0] |= {"published": None, "extra": rows[0]["extra"] | {"Date": "ম্বর ২০, ২০১৮"}}
    result = audit(store(workspace, rows), checks=["date_formats", "repeated_ids"])
    assert ids(result.check("date_formats").rows) == {rows[0]["id"]}
    assert ids(result.check("repeated_ids").rows) == ids(rows[:10] + rows[30:])


def test_topics_are_judged_against_their_own_chance(workspace):
    rows = invented_rows(200, signal=True)
    for number, row in enumerate(rows):
        row["topic"] = ["politics", "health", "religion", "sport"][number % 4]
        row["extra"] = {"Category": row["topic"].title()}
    build_splits(store(workspace, rows), SplitSettings(target="topic"))
    result = audit(workspace, "default")
    assert result.check("content_blind").chance == 0.25
    assert {check.name for check in result.findings} <= {"label_errors"}
    assert open_referrals(workspace, LIKELY_LABEL_ERROR) == {}


@pytest.mark.parametrize("text", ["!!!", "ক", "a b c"])
def test_rows_with_next_to_no_text(workspace, text):
    rows = [row | {"headline": text * (n + 1), "body": ""} for n, row in enumerate(invented_rows(30))]
    assert len(audit(store(workspace, rows)).checks) == len(CHECKS)
