"""Gathering what the lead must settle into a project of their own."""

from collections import Counter

from curate.annotation.delivery import check_server, deliver
from curate.annotation.disputes import KINDS, questions_for_the_lead
from curate.annotation.forms import LABEL_FORM, MERGE_FORM, TOPICS, adjudication_form
from curate.annotation.items import direction_for, language_of
from curate.annotation.rounds import LEAD, count_waiting, next_name, one_at_a_time, open_rounds, read_round
from curate.annotation.syncing import sync
from curate.annotation.wording import form_language
from curate.schemas.annotation import Choice, Form, Round
from curate.schemas.annotation_results import OpenRound
from curate.schemas.filters import RowFilter
from curate.store.disputes import unruled_referrals
from curate.store.round_rows import read_pool, read_texts
from curate.store.rounds import Item, deal, read_items, read_rounds
from curate.store.workspace import Workspace


def adjudicate(
    workspace: Workspace,
    round: str | None = None,
    *,
    n: int | None = None,
    offline: bool = False,
    language: str | None = None,
) -> list[OpenRound]:
    """Send the lead the disputes of one round, or all that waits, and return a project for each task.

    An open project takes further items, up to `n` unanswered ones. Rulings take effect at each sync.
    """
    with one_at_a_time(workspace):
        rounds = [read_round(workspace, round)] if round else read_rounds(workspace)
        forms = {} if round else {form.field: form for form in (LABEL_FORM, MERGE_FORM)}
        if not round and unruled_referrals(workspace, "topic"):
            forms["topic"] = _form_of_the_rows_topics(workspace)
        forms |= {each.form.field: each.form for each in rounds if each.kind == "labelling"}
        sync(workspace)
        only, projects = rounds[0].name if round else None, []
        for form in forms.values():
            questions = {} if form.is_review else questions_for_the_lead(workspace, form, only)
            notes = {seq: question.note for seq, question in questions.items()}
            if project := _gather(workspace, form, notes, n, offline, language):
                counts = Counter(question.kind for question in questions.values())
                opened = deliver(workspace, project, [_tally(counts)] if counts else [])
                projects.append(opened.model_copy(update={"waiting": dict(counts)}))
        return projects


def _form_of_the_rows_topics(workspace: Workspace) -> Form:
    """Merged workspaces can differ on a topic although no round has asked about topics."""
    topics = sorted({row.topic for row in read_pool(workspace, "all", RowFilter()) if row.topic})
    choices = topics if len(topics) > 1 else dict.fromkeys([*topics, *TOPICS])
    return Form(task="topic", field="topic", choices=tuple(Choice(value=topic) for topic in choices))


def _tally(counts: Counter[str]) -> str:
    each = "; ".join(f"{KINDS[kind]}: {count:,}" for kind, count in counts.items())
    return f"Waiting for a ruling, in this order: {each}."


def _gather(
    workspace: Workspace,
    form: Form,
    notes: dict[int, str],
    n: int | None,
    offline: bool,
    language: str | None,
) -> Round | None:
    ruled_on = (each for each in open_rounds(workspace) if each.kind == "adjudication")
    round_ = next((each for each in ruled_on if each.form.field == form.field), None)
    asked = read_items(workspace, round_) if round_ else {}
    unanswered = sum(count_waiting(workspace, round_).values()) if round_ else 0
    seqs = [seq for seq in notes if seq not in asked][: n and max(0, n - unanswered)]
    if not seqs:
        return round_ if unanswered else None
    if round_ is None:
        check_server(workspace, offline=offline)
        texts = list(read_texts(workspace, seqs))
        language, _ = form_language(language, map(language_of, texts))
        round_ = Round(
            name=next_name(workspace, "adjudication"),
            kind="adjudication",
            form=adjudication_form(form, language),
            language=language,
            # Later items may be in another language.
            direction="rtl" if direction_for(texts) == "rtl" else "mixed",
            offline=offline,
        )
    deal(workspace, round_, [Item(seq, note=notes[seq]) for seq in seqs], {LEAD: None}, {LEAD: seqs})
    return round_
