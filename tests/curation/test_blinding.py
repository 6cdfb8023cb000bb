from curate.curation.rounds.giveaways import giveaways
from curate.publishers.repairs import stamp_rules
from curate.text.model_text import TextMaker
from tests.curation.audit.invented import invented_rows, store


def test_rules_for_a_round_come_from_unlabelled_rows_too(workspace):
    rows = [row | {"given_label": None, "given_basis": None, "outlet": None} for row in invented_rows(20)]
    store(workspace, [row | {"headline": row["headline"] + " | Comic Times"} for row in rows])
    maker = TextMaker(stamp_rules(workspace))
    assert maker.shown("A story | Comic Times", "Its body.") == ("A story", "Its body.")
    assert "not measured" in giveaways(workspace, {row["id"]: row["body"] for row in rows})[0]


def test_a_word_of_one_class_is_named_before_a_round(workspace):
    rows = invented_rows(80)
    store(workspace, rows)
    assert giveaways(workspace, {row["id"]: row["body"] for row in rows})[0].startswith("Neither")
    marked = {row["id"]: "চমক " * (row["given_label"] == "fake") + row["body"] for row in rows}
    assert "চমক" in giveaways(workspace, marked)[0]
