from curate.curation.audit.run import audit
from curate.curation.dedup.run import dedup
from curate.curation.splitting.build import build_splits
from curate.schemas.splits import SplitSettings
from tests.curation.audit.invented import by_hand, check, ids, invented_rows, store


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
