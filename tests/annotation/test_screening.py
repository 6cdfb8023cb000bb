import pytest
from scipy.stats import fisher_exact

from curate.annotation.candidates import change_screening_rule, screening_results
from curate.annotation.closing import close_rounds
from curate.annotation.judgments import read_judgments
from curate.annotation.monitoring import chance_of_such_a_fall, round_status
from curate.annotation.screening import screen
from curate.annotation.starting import start_round
from curate.schemas.annotation import RoundRequest, ScreeningRequest
from curate.schemas.errors import UsageError
from curate.store.decisions import decided_values
from curate.store.judgments import Answer, store_answers
from curate.tables.reader import read_table
from tests.annotation.corpus import (
    add_gold,
    add_rows,
    contents,
    fill,
    items_of,
    rightly,
    start,
    with_mistakes,
)


def take_test(workspace, mistakes, **settings):
    (opened,) = screen(workspace, ScreeningRequest(annotators=list(mistakes), offline=True, **settings))
    for access in opened.annotators:
        if mistakes[access.name] is not None:
            fill(workspace, access, with_mistakes(mistakes[access.name]))
    return opened


def test_the_best_three_above_the_mark_are_selected(workspace, command):
    add_gold(workspace)
    opened = take_test(workspace, {"a": 4, "b": 0, "c": 5, "d": 2, "e": 1})
    truths = read_judgments(workspace, opened.round).query("worker == 'b'")["truth"]
    assert truths.value_counts().to_dict() == {"authentic": 20, "fake": 10}
    results = screening_results(workspace)
    assert [(score.name, score.passed) for score in results.candidates] == [
        *zip("beda", [True] * 4, strict=True),
        ("c", False),
    ]
    assert results.selected == ["b", "e", "d"]
    best, fourth = results.candidates[0], results.candidates[3]
    assert (best.accuracy, best.fake_f1) == (1, 1)
    assert (fourth.accuracy, fourth.low, fourth.high) == pytest.approx((26 / 30, 0.7032, 0.9469), abs=1e-4)
    shown = command("annotate", "screen").out
    assert "70% to 95%" in shown and "Next: curate annotate start" in shown


def test_the_four_numbers_are_settings_and_the_mark_must_be_beaten(workspace):
    add_gold(workspace)
    take_test(workspace, {"a": 3, "b": 2, "c": 1}, authentic=12, fake=8)
    assert screening_results(workspace).selected == ["c", "b"]
    assert "--retake --annotators a" in "\n".join(screening_results(workspace).advice)
    assert change_screening_rule(workspace, pass_mark=80).selected == ["c", "b", "a"]
    assert change_screening_rule(workspace, select=1).selected == ["c"]
    assert screening_results(workspace).pass_mark == 0.8


def test_practice_shows_answers_and_a_retake_has_fresh_items(workspace):
    add_gold(workspace)
    first = take_test(workspace, {"a": 9})
    before = contents(workspace)
    assert screen(workspace, ScreeningRequest(annotators=["a"], offline=True)) == []
    assert contents(workspace) == before
    practice = take_test(workspace, {"a": 0}, practice=True, language="en")
    assert all(
        rightly(row) in row["solution"].lower()
        for _, row in read_table(practice.annotators[0].sheet).iterrows()
    )
    assert screening_results(workspace).candidates[0].accuracy == pytest.approx(0.7)
    retake = take_test(workspace, {"a": 1}, retake=True)
    items = [items_of(workspace, each.round, gold=True) for each in (first, practice, retake)]
    assert len(set().union(*items)) == 90
    (score,) = screening_results(workspace).candidates
    assert (score.attempts, score.passed) == (2, True)
    with pytest.raises(UsageError, match="20 authentic items are needed, and there are 0"):
        take_test(workspace, {"a": 0}, retake=True)


def test_a_score_cannot_be_bettered_by_sending_the_sheet_again_or_by_skipping(workspace):
    add_gold(workspace)
    a, b = take_test(workspace, {"a": 10, "b": None}).annotators
    assert fill(workspace, a, rightly).changed == 0
    fill(workspace, b, lambda shown: "authentic" if rightly(shown) == "authentic" else "skip")
    assert [score.accuracy for score in screening_results(workspace).candidates] == pytest.approx([2 / 3] * 2)


def test_presumed_labels_are_gold_only_when_the_lead_names_their_source(workspace):
    add_rows(workspace, "paper", 20, "authentic")
    add_rows(workspace, "checker", 10, "fake", "verdict")
    with pytest.raises(UsageError, match="--gold"):
        take_test(workspace, {"a": None})
    assert take_test(workspace, {"a": None}, gold=["paper", "checker"]).items == 30


def test_a_round_takes_only_those_who_passed_unless_the_lead_says_otherwise(workspace):
    add_gold(workspace)
    add_rows(workspace, "blog", 20)
    take_test(workspace, {"a": 0, "b": 9})
    request = RoundRequest(annotators=["a", "b", "c"], source=["blog"], n=10, offline=True)
    with pytest.raises(
        UsageError, match=r"b scored 70%, not above 85%; c was not screened.*--allow-unscreened"
    ):
        start_round(workspace, request)
    start_round(workspace, request.model_copy(update={"allow_unscreened": True}))
    (summary,) = close_rounds(workspace, unfinished=True)
    assert [waiver.annotator for waiver in summary.waivers] == ["b", "c"]
    assert [score.name for score in summary.screening] == ["a", "b"]
    assert [access.name for access in start_round(workspace, RoundRequest(offline=True)).annotators] == ["a"]


def test_hidden_gold_shows_drift_and_decides_nothing(workspace):
    add_gold(workspace)
    add_rows(workspace, "blog", 40)
    test = take_test(workspace, {"steady": 1, "tired": 1})
    opened = start_round(workspace, RoundRequest(source=["blog"], gold_share=0.5, offline=True))
    gold = items_of(workspace, opened.round, gold=True)
    assert len(gold) == opened.hidden_gold == 20 and not gold & items_of(workspace, test.round, gold=True)
    deciders = {"steady": rightly, "tired": with_mistakes(30, after=30)}
    for access in opened.annotators:
        fill(workspace, access, deciders[access.name])
    people = {person.name: person for person in round_status(workspace)[0].annotators}
    assert (people["steady"].drifting, people["steady"].gold_later) == (False, 1)
    assert people["tired"].drifting and people["tired"].gold_later < people["tired"].gold_earlier
    close_rounds(workspace)
    decided = decided_values(workspace, "label")
    assert len(decided) == 40 and not gold & set(decided)


@pytest.mark.parametrize(("before", "after"), [((28, 2), (4, 6)), ((5, 0), (4, 1)), ((3, 7), (9, 1))])
def test_the_drift_test_equals_scipys(before, after):
    lists = ([1] * right + [0] * wrong for right, wrong in (before, after))
    assert chance_of_such_a_fall(*lists) == pytest.approx(fisher_exact([after, before], "less").pvalue)


def test_answers_quicker_than_reading_are_flagged(workspace):
    add_rows(workspace, "blog", 4)
    start(workspace, "a")
    workspace.db.execute("UPDATE assignments SET characters = CASE WHEN seq < 3 THEN 60 ELSE 3000 END")
    seconds = {1: 0.8, 2: 3, 3: 3, 4: 9}
    store_answers(workspace, [Answer(1, seq, "fake", seconds=taken) for seq, taken in seconds.items()])
    (person,) = round_status(workspace)[0].annotators
    assert (person.too_quick, person.median_seconds) == (2, 3)
