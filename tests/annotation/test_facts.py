import pandas as pd
import pytest

from curate.annotation.closing import close_rounds
from curate.annotation.facts import OWN_WORDS, public_screening, round_facts
from curate.annotation.importing import import_answers
from curate.annotation.screening import screen
from curate.schemas.annotation import ImportRequest, ScreeningRequest
from curate.schemas.articles import Article
from curate.store.articles import add_articles
from tests.annotation.corpus import add_gold, add_rows, fill, with_mistakes


def imported(workspace, answers, **request):
    pd.DataFrame(answers).to_csv(workspace.root / "answers.csv", index=False)
    import_answers(workspace, [workspace.root / "answers.csv"], ImportRequest(**request))


def test_agreement_follows_the_answers_that_came_after_it_was_measured(workspace, real_data):
    answers = pd.read_csv(real_data / "data" / "human-baseline" / "judgments.csv", dtype="str")
    items = answers["item"].unique()
    add_articles(workspace, [Article(id=item, source="set", body=item) for item in items])
    imported(workspace, answers[answers["item"].isin(items[:20])], fake="0")
    close_rounds(workspace)
    first = round_facts(workspace)[0].agreement.fleiss_kappa
    imported(workspace, answers, fake="0")
    (facts,) = round_facts(workspace)
    assert (facts.agreement.answers, facts.is_open) == (750, True)
    assert facts.agreement.fleiss_kappa.value == pytest.approx(0.388397, abs=1e-6) != first.value
    assert round_facts(workspace, ids=items[:20])[0].agreement.fleiss_kappa == first


def test_facts_are_of_the_task_and_rows_asked_for_and_name_nobody(workspace):
    one, two, unasked = (row.id for row in add_rows(workspace, "paper", 3, "authentic"))
    votes = {"item": [one, one, two, two], "worker": ["rina", "omid"] * 2}
    imported(workspace, votes | {"label": ["fake"] * 3 + ["authentic"], "reason": "ask rina"}, round="rina")
    imported(workspace, votes | {"label": "health"}, round="topics", task="topic")
    close_rounds(workspace, method="majority")
    (facts,) = round_facts(workspace, "label")
    assert (facts.name, facts.method, facts.ties, facts.conflicts) == ("round-1", "majority", 1, 1)
    assert set(facts.answers["reason"]) == {OWN_WORDS} and "rina" not in facts.agreement.model_dump_json()
    assert [(each.ties, each.agreement.items) for each in round_facts(workspace, "label", [one])] == [(0, 1)]
    assert round_facts(workspace, ids=[unasked]) == [] and round_facts(workspace, "tone") == []
    assert round_facts(workspace, "topic")[0].agreement.labels == {"health": 4}


def test_a_screening_score_is_public_before_any_round(workspace):
    add_gold(workspace, 3, 1)
    (test,) = screen(workspace, ScreeningRequest(annotators=["a", "b"], authentic=3, fake=1, offline=True))
    fill(workspace, test.annotators[1], with_mistakes(1))
    (score,) = public_screening(workspace).candidates
    assert (score.name, score.accuracy) == ("annotator-02", 0.75)
