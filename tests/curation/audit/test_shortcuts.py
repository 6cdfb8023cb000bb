import random
from datetime import date

import pytest

from curate.curation.audit.run import audit
from curate.schemas.articles import Lineage
from curate.schemas.reasons import LIKELY_LABEL_ERROR
from curate.store.decisions import open_referrals
from tests.curation.audit.invented import by_hand, check, fakes, ids, invented_rows, store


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


def test_a_source_shortcut_only_warns_when_the_test_has_other_publishers(workspace):
    rows = invented_rows(200)
    for number, row in enumerate(rows):
        row["outlet"] = f"{row['given_label']}{number // 50}.example"
    by_hand(store(workspace, rows), train=rows[:150], test=rows[150:])
    assert audit(workspace, "by-hand", checks=["source"]).check("source").severity == "warn"


@pytest.mark.parametrize(("test_outlet", "advice"), [("www.fake0.net", "unseen ones"), (None, "not known")])
def test_an_alias_or_a_missing_outlet_is_no_unseen_publisher(workspace, test_outlet, advice):
    rows = invented_rows(200)
    for number, row in enumerate(rows):
        row["outlet"] = f"{row['given_label']}0.com" if number < 150 else test_outlet
    by_hand(store(workspace, rows), train=rows[:150], test=rows[150:])
    assert advice in audit(workspace, "by-hand", checks=["source"]).check("source").advice


def test_no_finding_names_an_imported_column(workspace):
    rows = invented_rows(200)
    for number, row in enumerate(rows):
        row["extra"] = {"Reader One": f"{row['given_label']} {number}", "reader id": str(number % 100)}
    result = audit(store(workspace, rows), checks=["metadata", "repeated_ids"])
    assert len(result.findings) == 2
    for found in result.findings:
        assert "reader" in found.advice.lower() and "reader" not in found.finding.lower()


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
