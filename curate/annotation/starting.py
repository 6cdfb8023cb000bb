"""Starting a round: who takes part, which items they get, and who gets which."""

import math
import random
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from curate.annotation.blinding import Checks
from curate.annotation.candidates import admit, screening_results
from curate.annotation.claims import Blindness
from curate.annotation.delivery import check_server, deliver, described
from curate.annotation.forms import form_for, worded
from curate.annotation.guidelines import guidelines_for
from curate.annotation.items import direction_for, is_claim_only, language_of, layout_for
from curate.annotation.rounds import annotator_names, find_round, next_name, one_at_a_time, open_rounds
from curate.annotation.selection import SeenTexts, first_distinct, gold_rows, pick_items, rows_left
from curate.annotation.syncing import sync
from curate.annotation.wording import checked_language, form_language
from curate.publishers.repairs import stamp_rules
from curate.schemas.annotation import Form, Layout, Round, RoundRequest
from curate.schemas.annotation_results import Access, OpenRound
from curate.schemas.errors import UsageError
from curate.schemas.names import checked_name
from curate.schemas.text_rules import TextRules
from curate.store.round_rows import PoolRow, RowText, seen_by
from curate.store.rounds import Item, deal, read_rounds
from curate.store.workspace import Workspace

USUAL_ANSWERS_PER_ITEM = 3


class RoundPlan(NamedTuple):
    round: Round
    items: list[Item]
    waivers: dict[str, str | None]
    shares: dict[str, list[int]]
    notes: list[str]


def start_round(
    workspace: Workspace, request: RoundRequest, *, dry_run: bool = False, checks: Checks | None = None
) -> OpenRound:
    """Start a round. While it is open, the same request, or its name alone, only finishes delivering it."""
    with one_at_a_time(workspace):
        if round_ := _already_started(workspace, request):
            return deliver(workspace, round_, [f"{round_.name} was open already, so nothing new was drawn."])
        for screening in open_rounds(workspace):
            if screening.kind == "screening" and not request.offline:
                sync(workspace, screening.name)
        round_, items, waivers, shares, notes = _plan(workspace, request, checks, dry_run=dry_run)
        if dry_run:
            notes.append("Nothing was started. To start it, run the command again without --dry-run.")
            people = [Access(name=name, items=len(share)) for name, share in shares.items()]
            return described(round_, items, people, notes)
        deal(workspace, round_, items, waivers, shares)
        return deliver(workspace, round_, notes)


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
    def essence(asked: RoundRequest) -> dict[str, object]:
        people = sorted(name.casefold() for name in asked.annotators)
        settings = asked.model_dump(mode="json", exclude={"name", "allow_unscreened"})
        return settings | {"annotators": people, "source": sorted(asked.source)}

    return round_.request is not None and essence(round_.request) == essence(request)


def _plan(workspace: Workspace, request: RoundRequest, checks: Checks | None, *, dry_run: bool) -> RoundPlan:
    form = form_for(request)
    if request.gold and not form.is_label:
        raise UsageError("Gold items have the answer fake or authentic, so --gold needs --task label.")
    checked_language(request.language)
    name = checked_name(request.name, "name of a round") if request.name else next_name(workspace, "round")
    people = _people(workspace, request)
    per_item = _answers_per_item(request, form, people)
    waivers, notes = admit(workspace, people, form, request.allow_unscreened)
    check_server(workspace, offline=request.offline or dry_run)
    if checks:
        checks.prepare()
    left, taken = rows_left(workspace, request, form)
    blindness = Blindness(workspace, form, people)
    picked, about_items = pick_items(
        workspace, request, form, left, taken, lambda row: 2 * len(blindness.allowed(row.id)) > per_item
    )
    gold, about_gold = _hidden_gold(workspace, request, form, people, [text for _, text in picked], blindness)
    texts = [text for _, text in picked + gold]
    language, about_language = form_language(request.language, map(language_of, texts))
    round_ = Round(
        name=name,
        kind="labelling",
        form=worded(form, language, request, request.question),
        language=language,
        layout=_layout(request, form, texts),
        direction=direction_for(texts),
        text_rules=TextRules() if form.is_review else stamp_rules(workspace),
        guidelines=guidelines_for(workspace, form, language, request.guidelines),
        answers_per_item=per_item,
        offline=request.offline,
        request=request,
    )
    allowed = {row.seq: blindness.allowed(row.id) for row, _ in picked}
    shares = spread(allowed, people, per_item)
    for share in shares.values():
        share += [row.seq for row, _ in gold]
    items = [
        Item(row.seq, False, row.truth, text.headline if form.is_claim else None) for row, text in picked
    ]
    items += [Item(row.seq, True, row.truth) for row, _ in gold]
    notes += [*about_items, *about_gold, *about_language, *_about_answers(round_, request, allowed)]
    has_articles = form.is_label and not all(map(is_claim_only, texts))
    if has_articles and round_.layout == "headline" and request.show == "auto":
        notes.append(
            "Many rows are bare claims, so every item shows its headline alone. "
            "To have whole articles read, start the round with --kind article, or with --show full."
        )
    if checks:
        notes += checks.on_items(round_, picked + gold)
    return RoundPlan(round_, items, waivers, shares, notes)


def _people(workspace: Workspace, request: RoundRequest) -> list[str]:
    if people := annotator_names(workspace, request.annotators) or screening_results(workspace).selected:
        return people
    raise UsageError(
        "Name the annotators, as in --annotators a b c, or find them with `curate annotate screen`."
    )


def _answers_per_item(request: RoundRequest, form: Form, people: Sequence[str]) -> int:
    usual = 1 if form.is_claim else min(USUAL_ANSWERS_PER_ITEM, len(people))
    if (per_item := request.answers or usual) > len(people):
        raise UsageError(
            f"{per_item} answers an item need as many annotators, and the round has {len(people)}. "
            "Name more, or lower --answers."
        )
    return per_item


def _about_answers(round_: Round, request: RoundRequest, allowed: Mapping[int, list[str]]) -> list[str]:
    notes, per_item = [], round_.answers_per_item or 1
    if per_item == 1 and not request.answers and not round_.form.is_claim:
        notes.append("With one annotator, each label rests on one answer, and agreement cannot be measured.")
    if fewer := sum(len(people) < per_item for people in allowed.values()):
        notes.append(f"Items with fewer answers, since someone has seen their fact-check: {fewer:,}.")
    return notes


def _layout(request: RoundRequest, form: Form, texts: Sequence[RowText]) -> Layout:
    if form.is_review:
        return "joined" if form.is_paraphrase else "headline"
    if request.show != "auto":
        return request.show
    # Only in judging fake or authentic can an item's shape give the answer away.
    return layout_for(texts) if form.is_label else "full"


def _hidden_gold(
    workspace: Workspace,
    request: RoundRequest,
    form: Form,
    people: Sequence[str],
    texts: Sequence[RowText],
    blindness: Blindness,
) -> tuple[list[tuple[PoolRow, RowText]], list[str]]:
    screenings = read_rounds(workspace, "screening")
    wanted = math.ceil(request.gold_share * len(texts))
    if not form.is_label or not wanted or not (request.gold or screenings):
        return [], []
    used = seen_by(workspace, people) | {text.seq for text in texts}
    rows = gold_rows(workspace, request.gold or screenings[-1].gold, used, request.seed)
    bare_too = _layout(request, form, texts) == "headline"
    languages = {language_of(text) for text in texts}

    def blends_in(text: RowText) -> bool:
        is_unseen = len(blindness.allowed(text.id)) == len(people)
        return is_unseen and language_of(text) in languages and (bare_too or not is_claim_only(text))

    gold = first_distinct(workspace, rows, wanted, SeenTexts(workspace, list(used)), blends_in)
    drawn = f"Only {len(gold)} of {wanted}" if gold else "No"
    too_few = (
        f"{drawn} hidden gold items could be drawn from unseen rows that are "
        "like the round's in language and form. Name more sources with --gold."
    )
    return gold, [too_few] if len(gold) < wanted else []


def spread(
    allowed: Mapping[int, Sequence[str]], people: Sequence[str], per_item: int
) -> dict[str, list[int]]:
    """Each person's share of the items that they may have. Who meets whom varies from item to item.

    Where everyone may have every item, the shares differ by one item at most.
    """
    shares: dict[str, list[int]] = {name: [] for name in people}
    chance = random.Random(0)
    for item in sorted(allowed, key=lambda item: len(allowed[item])):
        for name in sorted(allowed[item], key=lambda name: (len(shares[name]), chance.random()))[:per_item]:
            shares[name].append(item)
    return shares
