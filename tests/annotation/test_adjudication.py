import pytest

from curate.annotation.adjudication import adjudicate
from curate.annotation.closing import close_rounds
from curate.annotation.judgments import read_judgments
from curate.schemas.articles import Evidence
from curate.schemas.errors import UsageError
from curate.schemas.reasons import LIKELY_LABEL_ERROR, OPPOSITE_COPIES, RULINGS_DIFFER
from curate.store.decisions import refer
from curate.tables.reader import read_table
from tests.annotation.corpus import add_rows, contents, fill, items_of, rightly, rows_by_id, start

DEBUNKING = Evidence(url="https://checker.example.org/1", headline="যাচাই", body="ছবিটি পুরোনো")


def test_the_lead_settles_disputes_with_votes_reasons_and_evidence(workspace):
    agreed, disputed = add_rows(workspace, "paper", 2, "authentic")
    (contradicted,) = add_rows(
        workspace, "checker", 1, "fake", "verdict", headline="সেতু খুলেছে", evidence=DEBUNKING
    )
    a, b, c = start(workspace, "abc").annotators
    fill(workspace, a, rightly)
    dissent = {"answer": "fake", "reason": "satire or a joke"}
    fill(workspace, b, lambda shown: dissent if shown["body"] == disputed.body else rightly(shown))
    assert adjudicate(workspace, offline=True) == []
    fill(workspace, c, rightly)

    (project,) = adjudicate(workspace, offline=True)
    assert items_of(workspace, project.round) == {disputed.id, contradicted.id}
    sheet = read_table(project.annotators[0].sheet).set_index("body")
    assert "b: fake (satire or a joke)" in sheet.loc[disputed.body, "votes"]
    assert "The fact-checker's verdict is fake" in sheet.loc[contradicted.body, "votes"]
    assert DEBUNKING.body in sheet.loc[contradicted.body, "evidence"]
    before = contents(workspace)
    assert adjudicate(workspace, offline=True) == [project] and contents(workspace) == before

    rulings = {disputed.body: "fake", contradicted.body: "cannot be labelled"}
    fill(workspace, project.annotators[0], lambda shown: rulings[shown["body"]])
    close_rounds(workspace)
    rows = rows_by_id(workspace)
    assert rows.loc[disputed.id, ["label", "basis"]].tolist() == ["fake", "adjudicated"]
    assert rows["settled"].to_dict() == {agreed.id: True, disputed.id: True, contradicted.id: False}
    assert len(read_judgments(workspace, "round-1")) == 9
    assert workspace.db.execute("SELECT count(*) FROM corrections").fetchone() == (0,)
    assert adjudicate(workspace, offline=True) == []


def test_unreadable_fact_checks_and_referrals_reach_the_lead(workspace):
    claim = {"kind": "claim", "bare": True, "evidence": DEBUNKING}
    worded, unworded = add_rows(workspace, "held", 2, "fake", "verdict", hold="no claim found", **claim)
    (unrated,) = add_rows(workspace, "unrated", 1, rating="আংশিক", **claim)
    referred, _ = add_rows(workspace, "set", 2, "fake", "imported")
    refer(workspace, OPPOSITE_COPIES, {referred.id: "its copy is authentic"})
    assert adjudicate(workspace, n=1, offline=True)[0].items == 1
    (project,) = adjudicate(workspace, offline=True)
    assert items_of(workspace, project.round) == {worded.id, unworded.id, unrated.id, referred.id}

    wordings = {worded.headline: "চাঁদে ধান হয়", unrated.headline: "নদীতে সোনা"}
    for sheet in project.annotators:
        fill(
            workspace,
            sheet,
            lambda shown: {"answer": "fake", "wording": wordings.get(shown["headline"], shown["wording"])},
        )
    rows = rows_by_id(workspace)
    assert rows.loc[worded.id, ["headline", "usable"]].tolist() == ["চাঁদে ধান হয়", True]
    assert rows.loc[unrated.id, ["headline", "label"]].tolist() == ["নদীতে সোনা", "fake"]
    assert not rows.loc[unworded.id, "usable"]
    close_rounds(workspace)
    assert items_of(workspace, adjudicate(workspace, offline=True)[0].round) == {unworded.id}


def test_a_disputed_topic_is_asked_with_the_rounds_own_choices(workspace):
    (row,) = add_rows(workspace, "blog", 1)
    opened = start(workspace, "ab", task="topic")
    for access, topic in zip(opened.annotators, ("health", "politics"), strict=True):
        fill(workspace, access, lambda shown, topic=topic: topic)
    (project,) = adjudicate(workspace, "round-1", offline=True)
    fill(workspace, project.annotators[0], lambda shown: "religion")
    close_rounds(workspace)
    assert rows_by_id(workspace).loc[row.id, "topic"] == "religion"


@pytest.mark.parametrize(
    ("text", "column"),
    [
        ({"bare": True}, "headline"),
        ({"headline": "", "body": "চাঁদে কি ধান"}, "body"),
        ({"headline": "", "body": "চাঁদে কি ধান"}, "wording"),
    ],
)
def test_a_new_wording_replaces_the_claim_in_whichever_cell_it_is_typed(workspace, text, column):
    (row,) = add_rows(workspace, "set", 1, "fake", "imported", **text)
    (untouched,) = add_rows(
        workspace, "other", 1, "fake", "imported", lang="fa", headline="", body="پل باز شد"
    )
    refer(workspace, OPPOSITE_COPIES, dict.fromkeys((row.id, untouched.id), "its copy is authentic"))
    (project,) = adjudicate(workspace, offline=True)
    for _ in range(2):
        fill(
            workspace,
            project.annotators[0],
            lambda shown: {"answer": "fake"} | ({column: "চাঁদে ধান হয়"} if "set" in shown["evidence"] else {}),
        )
    close_rounds(workspace)
    assert rows_by_id(workspace).loc[row.id, ["headline", "body"]].tolist() == ["চাঁদে ধান হয়", ""]
    assert workspace.db.execute("SELECT count(*) FROM corrections").fetchone() == (1,)


def test_real_disputes_come_before_guesses_and_a_copy_is_quoted(workspace):
    guesses = add_rows(workspace, "set", 5, "fake", "imported")
    copy, other = add_rows(workspace, "twice", 2, "authentic", "imported")
    (disputed,) = add_rows(workspace, "blog", 1)
    refer(workspace, LIKELY_LABEL_ERROR, {row.id: "A model disagrees." for row in guesses})
    opened = start(workspace, "ab", source=["blog"])
    refer(workspace, OPPOSITE_COPIES, {copy.id: f"A copy of {other.id} (twice), which is labelled fake."})
    for access, label in zip(opened.annotators, ("fake", "authentic"), strict=True):
        fill(workspace, access, lambda _, label=label: label)
    (project,) = adjudicate(workspace, offline=True, n=3)
    assert project.waiting == {"disagreement": 1, "opposite_copies": 1, "guess": 5}
    sheet = read_table(project.annotators[0].sheet)
    assert sheet["body"].tolist()[:2] == [disputed.body, copy.body] and other.body in sheet["votes"].iloc[1]


def test_a_skipped_item_waits_and_a_ruling_and_a_body_can_be_changed_after_closing(workspace):
    (row,) = add_rows(workspace, "set", 1, "fake", "imported")
    refer(workspace, LIKELY_LABEL_ERROR, {row.id: "A model disagrees."})
    (access,) = adjudicate(workspace, offline=True)[0].annotators
    assert fill(workspace, access, lambda _: "skip").waiting == 1
    assert adjudicate(workspace, offline=True)[0].annotators == [access]
    fill(workspace, access, lambda _: "fake")
    close_rounds(workspace)
    fill(workspace, access, lambda _: {"answer": "authentic", "body": "ঠিক করা লেখা"})
    assert rows_by_id(workspace).loc[row.id, ["label", "headline", "body"]].tolist() == [
        "authentic",
        row.headline,
        "ঠিক করা লেখা",
    ]
    with pytest.raises(UsageError, match="both changed"):
        fill(workspace, access, lambda _: {"answer": "fake", "headline": "এক", "wording": "দুই"})


def test_topics_on_which_merged_workspaces_differ_reach_the_lead(workspace):
    (row,) = add_rows(workspace, "blog", 1, topic="sport")
    refer(workspace, f"{RULINGS_DIFFER}:topic", {row.id: "Here sport, and there health."})
    (project,) = adjudicate(workspace, offline=True)
    assert (project.task, project.waiting) == ("topic", {"merged": 1})
    fill(workspace, project.annotators[0], lambda _: "health")
    assert rows_by_id(workspace).loc[row.id, "topic"] == "health"
