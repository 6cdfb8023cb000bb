"""Starting a round: who takes part, which items they get, and who gets which."""

import math
import random
from collections.abc import Sequence

from curate.annotation.candidates import admit, screening_results
from curate.annotation.delivery import check_server, deliver
from curate.annotation.forms import PARAPHRASE_FORM, form_for, worded
from curate.annotation.guidelines import guidelines_for
from curate.annotation.items import direction_for, is_claim_only, language_of, layout_for
from curate.annotation.rounds import (
    annotator_names,
    find_round,
    next_name,
    one_at_a_time,
    open_rounds,
)
from curate.annotation.selection import SeenTexts, first_distinct, gold_rows, pick_items
from curate.annotation.syncing import sync
from curate.annotation.wording import form_language
from curate.schemas.annotation import Form, Layout, OpenRound, Round, RoundRequest
from curate.schemas.errors import UsageError
from curate.schemas.names import checked_name
from curate.store.round_rows import Row, RowText, seen_by
from curate.store.rounds import (
    Item,
    add_items,
    add_seats,
    assign,
    read_rounds,
    save_round,
)
from curate.store.workspace import Workspace

USUAL_ANSWERS_PER_ITEM = 3


def start_round(workspace: Workspace, request: RoundRequest) -> OpenRound:
    """Start a round. While it is open, the same request, or its name alone, only finishes delivering it."""
    with one_at_a_time(workspace):
        if round_ := _already_started(workspace, request):
            return deliver(workspace, round_, [f"{round_.name} was open already, so nothing new was drawn."])
        for screening in open_rounds(workspace):
            if screening.kind == "screening" and not request.offline:
                sync(workspace, screening.name)
        return deliver(workspace, *_plan(workspace, request))


def _already_started(workspace: Workspace, request: RoundRequest) -> Round | None:
    if request.name is None:
        return next((round_ for round_ in open_rounds(workspace) if _asks_for(request, round_)), None)
    round_ = find_round(workspace, request.name)
    if round_ and not (
        round_.is_open and (request == RoundRequest(name=request.name) or _asks_for(request, round_))
    ):
        state = "is open with other settings" if round_.is_open else "is closed"
        raise UsageError(f"A round named {round_.name} {state}. Give the new round another --name.")
    return round_


def _asks_for(request: RoundRequest, round_: Round) -> bool:
    def essence(asked: RoundRequest) -> RoundRequest:
        people = sorted(name.casefold() for name in asked.annotators)
        same = {
            "annotators": people,
            "source": sorted(asked.source),
            "name": None,
            "allow_unscreened": False,
        }
        return asked.model_copy(update=same)

    return round_.request is not None and essence(round_.request) == essence(request)


def _plan(workspace: Workspace, request: RoundRequest) -> tuple[Round, list[str]]:
    form = form_for(request)
    name = checked_name(request.name, "name of a round") if request.name else next_name(workspace, "round")
    people = _people(workspace, request)
    per_item = request.answers or min(USUAL_ANSWERS_PER_ITEM, len(people))
    if per_item > len(people):
        raise UsageError(
            f"{per_item} answers an item need as many annotators, and the round has {len(people)}. "
            "Name more, or lower --answers."
        )
    waivers, notes = admit(workspace, people, form, request.allow_unscreened)
    check_server(workspace, offline=request.offline)
    picked, available = pick_items(workspace, request, form)
    texts = [text for _, text in picked]
    gold_sources = _gold_sources(workspace, request, form)
    wanted_gold = math.ceil(request.gold_share * len(picked)) if gold_sources is not None else 0
    gold = _hidden_gold(workspace, request, people, texts, gold_sources or [], wanted_gold)
    texts += [text for _, text in gold]
    language, about_language = form_language(request.language, map(language_of, texts))
    notes += about_language
    round_ = Round(
        name=name,
        kind="labelling",
        form=worded(form, language, request, request.question),
        language=language,
        layout=_layout(request, form, texts),
        direction=direction_for(texts),
        guidelines=guidelines_for(workspace, form, language, request.guidelines),
        answers_per_item=per_item,
        offline=request.offline,
        request=request,
    )
    _store(workspace, round_, waivers, [row for row, _ in picked], [row for row, _ in gold])
    if len(picked) == request.n < available:
        notes.append(
            f"The round has {len(picked):,} of the {available:,} rows that are left. --n sets how many."
        )
    if len(gold) < wanted_gold:
        notes.append(
            f"Only {len(gold)} of {wanted_gold} hidden gold items could be drawn from unseen rows that are "
            "like the round's in language and form. Name more sources with --gold."
        )
    if per_item == 1 and not request.answers:
        notes.append("With one annotator, each label rests on one answer, and agreement cannot be measured.")
    if round_.layout == "headline" and request.show == "auto":
        notes.append("Some items are bare claims, so every item shows its headline alone.")
    return round_, notes


def _people(workspace: Workspace, request: RoundRequest) -> list[str]:
    if people := annotator_names(workspace, request.annotators) or screening_results(workspace).selected:
        return people
    raise UsageError(
        "Name the annotators, as in --annotators a b c, or find them with `curate annotate screen`."
    )


def _layout(request: RoundRequest, form: Form, texts: Sequence[RowText]) -> Layout:
    if form.field == PARAPHRASE_FORM.field:
        return "joined"
    if request.show != "auto":
        return request.show
    # Only in judging fake or authentic can an item's shape give the answer away.
    return layout_for(texts) if form.field == "label" else "full"


def _gold_sources(workspace: Workspace, request: RoundRequest, form: Form) -> list[str] | None:
    """None: the round has no hidden gold. No names: any row with a known label may serve."""
    if form.field != "label":
        if request.gold:
            raise UsageError("Gold items have the answer fake or authentic, so --gold needs --task label.")
        return None
    screenings = [round_ for round_ in read_rounds(workspace) if round_.kind == "screening"]
    return request.gold or (screenings[-1].gold if screenings else None)


def _hidden_gold(
    workspace: Workspace,
    request: RoundRequest,
    people: Sequence[str],
    texts: Sequence[RowText],
    sources: Sequence[str],
    wanted: int,
) -> list[tuple[Row, RowText]]:
    if not wanted:
        return []
    used = seen_by(workspace, people) | {text.seq for text in texts}
    rows = gold_rows(workspace, sources, used, request.seed)
    bare_too = request.show == "headline" or layout_for(texts) == "headline"
    languages = {language_of(text) for text in texts}

    def blends_in(text: RowText) -> bool:
        return language_of(text) in languages and (bare_too or not is_claim_only(text))

    return first_distinct(workspace, rows, wanted, SeenTexts(workspace, list(used)), blends_in)


def _store(
    workspace: Workspace, round_: Round, waivers: dict[str, str | None], rows: list[Row], gold: list[Row]
) -> None:
    with workspace.transaction():
        save_round(workspace, round_)
        add_items(workspace, round_, (Item(row.seq, False, row.truth) for row in rows))
        add_items(workspace, round_, (Item(row.seq, True, row.truth) for row in gold))
        seats = list(add_seats(workspace, round_, waivers).values())
        shares = spread([row.seq for row in rows], len(seats), round_.answers_per_item or 1)
        for seat, share in zip(seats, shares, strict=True):
            assign(workspace, seat, share + [row.seq for row in gold])


def spread(items: Sequence[int], people: int, per_item: int) -> list[list[int]]:
    """Each person's share. Shares differ by one item at most, and who meets whom varies from item to item."""
    shares: list[list[int]] = [[] for _ in range(people)]
    chance = random.Random(0)
    for item in items:
        for share in sorted(shares, key=lambda share: (len(share), chance.random()))[:per_item]:
            share.append(item)
    return shares
