import json
import shlex

import pytest

import curate
from curate.annotation.agreement.rounds import round_agreement
from curate.annotation.closing import close_rounds
from curate.annotation.judgments import read_judgments
from curate.annotation.monitoring import round_status
from curate.annotation.reassignment import reassign
from curate.annotation.sheets import write_sheets
from curate.annotation.starting import start_round
from curate.schemas.annotation import RoundRequest
from curate.schemas.articles import Article, Lineage
from curate.schemas.errors import UsageError
from curate.store.articles import add_articles
from curate.store.decisions import decided_values
from curate.store.rounds import round_progress
from curate.tables.reader import read_table
from curate.tables.writer import write_table
from tests.annotation.corpus import add_rows, contents, fill, rightly, rows_by_id, start, wrongly


def test_starting_twice_stores_one_round(workspace):
    add_rows(workspace, "paper", 10)
    first = start(workspace, n=4)
    before = contents(workspace)
    assert start(workspace, "CBA", n=4).annotators == first.annotators
    assert start_round(workspace, RoundRequest(name="ROUND-1")).annotators == first.annotators
    assert contents(workspace) == before


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"annotators": []}, "Name the annotators"),
        ({"annotators": ["a", "A"]}, "named twice"),
        ({"annotators": ["Lead"]}, "kept for the account"),
        ({"annotators": ["a\x1b[0m"]}, "cannot be an annotator's name"),
        ({"answers": 4}, "4 answers an item"),
        ({"source": ["nope"]}, "Choose from: paper"),
        ({"name": "../up"}, "cannot be used"),
        ({"task": "stance"}, "two or more different choices"),
        ({"choices": ["x", "y"]}, "has its own choices"),
        ({"task": "topic", "gold": ["paper"]}, "--gold needs"),
        ({"pick": "uncertain"}, "curate predict"),
        ({"pick": "suspect"}, "curate audit"),
        ({"task": "paraphrase"}, "curate augment"),
        ({"offline": False}, "curate studio up"),
    ],
)
def test_a_bad_request_changes_nothing(workspace, settings, message):
    add_rows(workspace, "paper", 3)
    before = contents(workspace)
    with pytest.raises(UsageError, match=message):
        start(workspace, **settings)
    assert contents(workspace) == before


def test_a_workbook_holds_a_text_too_long_for_a_cell_and_is_never_overwritten(workspace):
    (row,) = add_rows(workspace, "paper", 1, headline="=1+1", body="ক" * 40_000)
    (access,) = start(workspace, ["../আনা"]).annotators
    (sheet,) = (workspace.root / "sheets").iterdir()
    cells = read_table(sheet).iloc[0]
    assert cells["headline"] == "=1+1" and cells["body"] + cells["body 2"] + cells["body 3"] == row.body
    written = sheet.stat().st_mtime_ns
    assert write_sheets(workspace) == [access] and sheet.stat().st_mtime_ns == written


def test_closing_resolves_labels_by_the_one_rule(workspace):
    (confirmed,) = add_rows(workspace, "satire", 1, "fake")
    (doubted,) = add_rows(workspace, "paper", 1, "authentic", headline="চাঁদে বাড়ি")
    (checked,) = add_rows(workspace, "checker", 1, "fake", "verdict", headline="সেতু খুলেছে")
    (unknown,) = add_rows(workspace, "blog", 1)
    for access in start(workspace).annotators:
        fill(workspace, access, rightly)
    (summary,) = close_rounds(workspace)
    rows = rows_by_id(workspace)[["label", "basis", "settled"]]
    assert rows.loc[confirmed.id].tolist() == ["fake", "annotators", True]
    assert rows.loc[doubted.id].tolist() == ["fake", "annotators", False]
    assert rows.loc[checked.id].tolist() == ["fake", "verdict", True]
    assert rows.loc[unknown.id].tolist() == ["authentic", "annotators", True]
    assert (summary.answers, summary.conflicts, summary.labels) == (12, 2, {"fake": 2, "authentic": 2})
    assert [waiver.annotator for waiver in summary.waivers] == ["a", "b", "c"]
    assert round_agreement(workspace, "round-1").fleiss_kappa.value == 1
    before = contents(workspace)
    assert close_rounds(workspace) == [summary] and contents(workspace) == before


def test_an_unfinished_round_closes_only_when_asked_and_decides_nothing_on_one_answer(workspace):
    rows = add_rows(workspace, "blog", 4)
    a, b, _ = start(workspace).annotators
    fill(workspace, a, rightly)
    fill(workspace, b, lambda shown: "authentic" if shown["body"] == rows[0].body else None)
    with pytest.raises(UsageError, match="3 from b, 4 from c"):
        close_rounds(workspace)
    (summary,) = close_rounds(workspace, unfinished=True)
    assert (summary.labels, summary.unfinished) == ({"authentic": 1}, 3)
    assert start(workspace).items == 3


def test_a_tie_leaves_the_row_unsettled(workspace):
    row, *_ = add_rows(workspace, "paper", 5, "authentic") + add_rows(workspace, "satire", 2, "fake")
    a, b = start(workspace, "ab").annotators
    fill(workspace, a, rightly)
    fill(workspace, b, lambda shown: wrongly(shown) if shown["body"] == row.body else rightly(shown))
    assert close_rounds(workspace)[0].ties == 1
    assert rows_by_id(workspace).loc[row.id, ["conflict", "settled"]].tolist() == ["tie", False]


def test_skipped_items_and_a_leavers_work_go_to_others(workspace):
    rows = add_rows(workspace, "blog", 6)
    a, b, c = start(workspace).annotators
    fill(workspace, a, lambda shown: "skip" if shown["body"] == rows[0].body else "fake")
    fill(workspace, b, lambda shown: "fake" if shown["body"] in (rows[0].body, rows[1].body) else None)
    stuck = reassign(workspace, leaving=["b"])
    assert (stuck.moved, stuck.stranded) == (0, 5)
    moved = reassign(workspace, to=["d"])
    assert (moved.moved, moved.stranded) == (5, 0)
    assert reassign(workspace, to=["d"]).moved == 0
    for access in (c, moved.annotators[-1]):
        fill(workspace, access, lambda shown: "fake")
    assert read_judgments(workspace, "round-1").groupby("item").size().tolist() == [3] * 6
    (status,) = round_status(workspace)
    done = [(person.answered, person.skipped) for person in status.annotators]
    assert done == [(5, 1), (2, 0), (6, 0), (5, 0)]
    assert round_progress(workspace)[0].waiting == 0


def test_topics_and_a_teams_own_choices(workspace):
    (row,) = add_rows(workspace, "blog", 1)
    fill(workspace, start(workspace, "a", task="topic").annotators[0], lambda shown: " Health")
    fill(
        workspace, start(workspace, "a", task="tone", choices=["শান্ত", "ক্ষুব্ধ"]).annotators[0], lambda _: "শান্ত"
    )
    assert len(close_rounds(workspace)) == 2
    assert rows_by_id(workspace).loc[row.id, "topic"] == "health"
    assert decided_values(workspace, "tone") == {row.id: "শান্ত"}
    assert decided_values(workspace, "label") == {}


def test_copies_are_accepted_edited_or_rejected_beside_their_originals(workspace):
    (parent,) = add_rows(workspace, "satire", 1, "fake")
    common = {"source": "augmented", "kind": "copy", "extra": {"original": "মূল লেখা"}}
    lineage = Lineage(parent_id=parent.id, method="paraphrase")
    answers = {
        "good": {"answer": "accept"},
        "bad": {"answer": "reject"},
        "mended": {"answer": "edit", "wording": "ঠিক করা লেখা"},
        "unmended": {"answer": "edit"},
        "overwritten": {"answer": "accept", "body": "নিজের ঘরে লেখা"},
    }
    add_articles(workspace, [Article(id=name, body=name, lineage=lineage, **common) for name in answers])
    add_articles(workspace, [Article(id="filtered", body="x", lineage=lineage, dropped="drift", **common)])
    (access,) = start(workspace, "a", task="paraphrase", source=["augmented"]).annotators
    assert set(read_table(access.sheet)["original"]) == {"মূল লেখা"}
    fill(workspace, access, lambda shown: answers[shown["body"]])
    close_rounds(workspace)
    reviews = {"good": "accept", "bad": "reject", "mended": "accept", "unmended": "reject"}
    assert decided_values(workspace, "review") == reviews | {"overwritten": "accept"}
    assert rows_by_id(workspace).loc["overwritten", "body"] == "নিজের ঘরে লেখা"
    assert rows_by_id(workspace).loc["mended", "body"] == "ঠিক করা লেখা"


def test_the_commands_take_lists_and_say_what_comes_next(workspace, command):
    add_rows(workspace, "one", 2, "fake")
    add_rows(workspace, "two", 2, "authentic")
    add_rows(workspace, "three", 2)
    done = command("annotate", "start", "--from", "one", "two", "--annotators=a,b", "c", "--offline")
    assert "round-1: 4 items" in done.out and "annotate import" in done.out
    assert "Nobody has been screened" in done.err
    sheets, status = (json.loads(command("annotate", each, "--json").out) for each in ("sheets", "status"))
    assert [sheet["name"] for sheet in sheets["annotators"]] == ["a", "b", "c"]
    assert status["rounds"][0]["waiting"] == 12
    with pytest.raises(UsageError, match="--unfinished"):
        command("annotate", "close")


def test_only_one_round_is_cut_short_at_a_time(workspace):
    add_rows(workspace, "blog", 4)
    start(workspace, "a", n=2)
    start(workspace, "b", n=2)
    with pytest.raises(UsageError, match=r"round-1, round-2\. Name the one"):
        close_rounds(workspace, unfinished=True)
    close_rounds(workspace, "round-1", unfinished=True)
    assert [round_.is_open for round_ in round_progress(workspace)] == [False, True]


def test_a_list_of_names_does_not_swallow_the_rounds(workspace):
    add_rows(workspace, "blog", 4)
    start(workspace, "ab", n=2)
    start(workspace, "ab", name="pilot")
    moved = curate.annotate_reassign(workspace, leaving=["b"], to=["c", "Pilot"])
    assert (moved.round, [person.name for person in moved.annotators]) == ("pilot", ["a", "c"])
    (message,) = curate.annotate_invite(workspace, annotators=["a", "pilot"]).to_frame()["message"]
    assert "২টি" in message and message.endswith("\npilot-a.xlsx")
    with pytest.raises(UsageError, match="name of a round"):
        start(workspace, ["a", "pilot"])


def test_a_text_that_an_annotator_changed_is_refused_but_one_that_the_lead_corrected_is_not(workspace):
    (row,) = add_rows(workspace, "blog", 1, body="প্রথম লাইন।\nদ্বিতীয় লাইন।")
    (access,) = start(workspace, "a").annotators
    with pytest.raises(
        UsageError, match=f"row 2: the body is not the one that was sent.*curate edit {row.id}"
    ):
        fill(workspace, access, lambda _: {"answer": "fake", "body": "অন্য লেখা"})
    curate.edit(workspace, row.id, body="ঠিক করা লেখা")
    assert (
        fill(workspace, access, lambda _: {"answer": "fake", "body": row.body.replace("\n", "\r\n ")}).new
        == 1
    )


def test_each_next_step_can_be_pasted(workspace, command):
    add_rows(workspace, "blog", 2)
    printed = command("annotate", "start", "--annotators", "আনা b", "--offline", "--name", "first round").out
    (sheet,) = (workspace.root / "sheets").iterdir()
    write_table(read_table(sheet).assign(answer="fake"), sheet)
    for expected in ("annotate import", "annotate close", "status"):
        line = printed.splitlines()[-1]
        assert line.startswith(f"Next: curate {expected}")
        printed = command(*shlex.split(line)[2:]).out
