"""Giving candidates items with known answers: to be scored on, or to practise on."""

from curate.annotation.blinding import Checks
from curate.annotation.delivery import check_server, deliver
from curate.annotation.forms import LABEL_FORM, worded
from curate.annotation.guidelines import guidelines_for
from curate.annotation.items import direction_for, language_of, layout_for
from curate.annotation.rounds import annotator_names, next_name, one_at_a_time
from curate.annotation.selection import SeenTexts, first_distinct, gold_rows
from curate.annotation.wording import form_language
from curate.publishers.repairs import stamp_rules
from curate.schemas.annotation import Round, RoundKind, ScreeningRequest
from curate.schemas.annotation_results import OpenRound
from curate.schemas.errors import UsageError
from curate.schemas.labels import AUTHENTIC, FAKE
from curate.store.round_rows import PoolRow, RowText, seen_by
from curate.store.rounds import Item, deal, read_items, read_rounds, seats_in
from curate.store.workspace import Workspace


def screen(workspace: Workspace, request: ScreeningRequest, checks: Checks | None = None) -> list[OpenRound]:
    """Give items to those candidates who need them, and return the rounds that any of them is still in.

    Someone who has been scored is given new items only for practice or a retake.
    """
    if request.practice and request.retake:
        raise UsageError("Practice is not scored, so give either --practice or --retake.")
    if not request.authentic + request.fake:
        raise UsageError("Screening needs some items. Raise --authentic or --fake.")
    kind: RoundKind = "practice" if request.practice else "screening"
    with one_at_a_time(workspace):
        people = annotator_names(workspace, request.annotators)
        earlier = seats_in(workspace, read_rounds(workspace, kind))
        seats = [(round_, seat) for round_, seat in earlier if seat.annotator in people]
        rounds = {round_.name: round_ for round_, seat in seats if seat.is_active}
        again = request.practice or request.retake
        served = {seat.annotator for _, seat in seats if seat.is_active or not again}
        notes = {}
        if newcomers := [name for name in people if name not in served]:
            check_server(workspace, offline=request.offline)
            round_, about = _plan(workspace, request, kind, newcomers, checks)
            rounds[round_.name], notes[round_.name] = round_, about
        return [deliver(workspace, round_, notes.get(name, ())) for name, round_ in rounds.items()]


def _plan(
    workspace: Workspace, request: ScreeningRequest, kind: RoundKind, people: list[str], checks: Checks | None
) -> tuple[Round, list[str]]:
    earlier = read_rounds(workspace, "screening", "practice")
    sources = request.gold or (earlier[-1].gold if earlier else [])
    if checks:
        checks.prepare()
    picked = _draw(workspace, request, sources, people)
    texts = [text for _, text in picked]
    language, notes = form_language(request.language, map(language_of, texts))
    round_ = Round(
        name=next_name(workspace, kind),
        kind=kind,
        form=worded(LABEL_FORM, language, request),
        language=language,
        layout=layout_for(texts),
        direction=direction_for(texts),
        text_rules=stamp_rules(workspace),
        guidelines=guidelines_for(workspace, LABEL_FORM, language, request.guidelines),
        gold=sources,
        offline=request.offline,
    )
    items = [Item(row.seq, True, row.truth) for row, _ in picked]
    shares = {name: [item.seq for item in items] for name in people}
    deal(workspace, round_, items, dict.fromkeys(people), shares)
    if checks:
        notes += checks.on_items(round_, picked)
    return round_, notes


def _draw(
    workspace: Workspace, request: ScreeningRequest, sources: list[str], people: list[str]
) -> list[tuple[PoolRow, RowText]]:
    used = seen_by(workspace, people)
    if request.practice:
        # Practice shows the answers, so it must not use what anyone is tested or asked on.
        for round_ in read_rounds(workspace):
            used |= {
                seq for seq, item in read_items(workspace, round_).items() if item.is_gold or round_.is_open
            }
    rows, seen = gold_rows(workspace, sources, used, request.seed), SeenTexts(workspace, list(used))
    picked = []
    for label, wanted in ((AUTHENTIC, request.authentic), (FAKE, request.fake)):
        found = first_distinct(workspace, [row for row in rows if row.truth == label], wanted, seen)
        if len(found) < wanted:
            where = f"in {', '.join(sources)}" if sources else "with a verdict or an imported label"
            raise UsageError(
                f"{wanted} {label} items are needed, and there are {len(found)} {where} that these "
                "candidates have not seen. Name more sources with --gold, import labelled rows, "
                f"or lower --{label}."
            )
        picked += found
    return picked
