import pytest

from curate.curation.audit.run import QUICK_CHECKS, audit, drop_flagged, quick_audit, restore_dropped
from curate.curation.splitting.build import build_splits
from curate.schemas.errors import UsageError
from curate.schemas.splits import SplitSettings
from curate.store.articles import drop_articles
from curate.store.audits import read_audit
from curate.store.reading import read_articles
from curate.tables.reader import read_table
from tests.curation.audit.invented import fakes, invented_rows, store


@pytest.fixture
def rows(workspace):
    rows = invented_rows(120)
    for row in fakes(rows)[:30]:
        row["headline"] += " দাবিটি মিথ্যা"
    store(workspace, rows)
    return rows


def test_the_command_reports_lists_and_writes_rows(curate, rows, tmp_path):
    checks = {check["name"]: check for check in curate.json("audit", "-o", tmp_path / "rows.csv")["checks"]}
    assert {"name", "severity", "score", "message"} <= set(checks["content_blind"])
    assert (checks["debunking"]["severity"], checks["debunking"]["score"]) == ("fail", 0.5)
    written = read_table(tmp_path / "rows.csv")
    assert set(written.loc[written["check"] == "debunking", "id"]) == {row["id"] for row in fakes(rows)[:30]}
    listed = curate("audit", "--drop", "debunking", "--rows", "100").stdout
    assert "FAIL  debunking" in listed and rows[0]["id"] in listed and "10 more" in listed
    assert max(map(len, listed.splitlines())) <= 100
    assert curate.json("audit", "--restore", "debunking") == {"restored": 30}


def test_wrong_requests_say_what_to_do_and_make_nothing(workspace):
    with pytest.raises(UsageError, match="curate import"):
        audit(workspace)
    with pytest.raises(UsageError, match="no splits named 'nope'"):
        audit(workspace, "nope")
    with pytest.raises(UsageError, match=r"Choose from: .*content_blind"):
        audit(workspace, checks=["blind"])
    assert not workspace.exists


def test_flagged_rows_can_be_dropped_and_put_back(workspace, rows):
    drop_articles(workspace, [rows[1]["id"]], "another reason")
    result = audit(workspace, checks=["debunking"])
    with pytest.raises(UsageError, match="can be dropped"):
        drop_flagged(workspace, result, ["label_errors"])
    assert [drop_flagged(workspace, result, ["debunking"]) for _ in range(2)] == [30, 0]
    assert audit(workspace, checks=["debunking"]).findings == []
    assert restore_dropped(workspace, ["debunking"]) == 30
    assert len(read_articles(workspace)) == 119


def test_a_saved_audit_lapses_when_the_rows_change(workspace, rows):
    build_splits(workspace, SplitSettings())
    assert [check.name for check in quick_audit(workspace).checks] == list(QUICK_CHECKS)
    audit(workspace, "default"), audit(workspace)
    assert quick_audit(workspace).complete and read_audit(workspace, None).complete
    drop_articles(workspace, [rows[0]["id"]], "a reason")
    build_splits(workspace, SplitSettings())
    assert read_audit(workspace, "default") is None and read_audit(workspace, None) is None
    assert audit(workspace, "default.v1").splits == "default.v1"
    assert read_audit(workspace, "default") is None


def test_the_same_seed_gives_the_same_audit(workspace, rows):
    assert audit(workspace, most_rows=100) == audit(workspace, most_rows=100)


def test_an_audit_claims_only_what_it_compared(workspace, rows):
    build_splits(workspace)
    result = audit(workspace, "default", checks=["copies_across_splits", "repeated_ids"], most_rows=100)
    assert "A sample of 100 rows" in result.check("copies_across_splits").finding
    assert result.check("repeated_ids").severity == "not measured"
