"""Why rows wait for the lead's ruling, and in which order they are asked about."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from pydantic import TypeAdapter

from curate.schemas import reasons
from curate.schemas.annotation import Form
from curate.schemas.merging import Conflict
from curate.store import disputes
from curate.store.conflicts import open_conflicts
from curate.store.lookup import read_rows
from curate.store.workspace import Workspace

KINDS = {
    "contradicted": "annotators contradict the row's label",
    "disagreement": "annotators disagree",
    "merged": "merged workspaces differ",
    "opposite_copies": "copies have opposite labels",
    "unread": "a fact-check's claim or verdict could not be read",
    "guess": "the audit guesses that the label is wrong",
}
"""In the order that the lead gets them: what is certainly in dispute comes before guesses."""
LONGEST_QUOTED_COPY = 1500
CONFLICTS = TypeAdapter(list[Conflict])
"""The note of an item of `MERGE_FORM`. A ruling gives the values that the lead saw, in any workspace."""
_KIND_OF_REFERRAL = {
    **dict.fromkeys((reasons.OPPOSITE_COPIES, reasons.OPPOSITE_MODEL_TEXTS), "opposite_copies"),
    **dict.fromkeys((reasons.RULINGS_DIFFER, reasons.GIVEN_LABELS_DIFFER), "merged"),
}
_GIVEN_BY = {
    "verdict": "The fact-checker's verdict",
    "imported": "The imported label",
    "presumed": "The source's label",
}


class Question(NamedTuple):
    kind: str
    note: str


def questions_for_the_lead(workspace: Workspace, form: Form, only: str | None = None) -> dict[int, Question]:
    """Why each waiting row needs a ruling, with its votes, by `seq` and in the order of `KINDS`."""
    if form.is_merge:
        return _merged_values(workspace)
    votes = disputes.unruled_votes(workspace, form, only)
    found: dict[int, list[Question]] = defaultdict(list)
    for seq, cast in votes.items():
        given, basis, rating = disputes.given_label(workspace, seq)
        labels = [vote.label for vote in cast]
        if len(set(labels)) > 1:
            found[seq].append(Question("disagreement", "The annotators disagree."))
        if form.is_label and given and set(labels) != {given}:
            as_written = f" ({rating})" if rating and rating != given else ""
            kind = "contradicted" if 2 * labels.count(given) <= len(labels) else "disagreement"
            found[seq].append(Question(kind, f"{_GIVEN_BY[basis]} is {given}{as_written}."))
    if only is None:
        unread = _unread(workspace) if form.is_label else ()
        for seq, question in (*unread, *_referred(workspace, form.field)):
            found[seq].append(question)
    rank, questions = list(KINDS).index, {}
    for seq, why in found.items():
        lines = [question.note for question in why]
        lines += [
            f"{who}: {label}{f' ({reason})' if reason else ''}" for who, label, reason in votes.get(seq, ())
        ]
        questions[seq] = Question(min((question.kind for question in why), key=rank), "\n".join(lines))
    return dict(sorted(questions.items(), key=lambda entry: rank(entry[1].kind)))


def _merged_values(workspace: Workspace) -> dict[int, Question]:
    seqs, by_row = disputes.rows_in_conflict(workspace), defaultdict(list)
    for conflict in open_conflicts(workspace, seqs):
        by_row[seqs[conflict.id]].append(conflict)
    return {seq: Question("merged", CONFLICTS.dump_json(own).decode()) for seq, own in by_row.items()}


def _unread(workspace: Workspace) -> Iterator[tuple[int, Question]]:
    for seq, hold in disputes.held_rows(workspace).items():
        note = f"The row waits: {reasons.explain(hold)}. Write the claim in the box to use the row."
        yield seq, Question("unread", note)
    for seq, rating in disputes.unread_ratings(workspace).items():
        note = f"The verdict {rating!r} is neither fake nor authentic." if rating else "It has no verdict."
        yield seq, Question("unread", note)


def _referred(workspace: Workspace, field: str) -> Iterator[tuple[int, Question]]:
    for seq, reason, detail in disputes.unruled_referrals(workspace, field):
        lines = [f"{reasons.explain(reason).capitalize()}: {detail}"]
        for row in read_rows(workspace, (word.strip("().,;:") for word in detail.split())).values():
            headline, body = row["headline"], row["body"]
            rest = " …" * (len(body) > LONGEST_QUOTED_COPY)
            lines += filter(None, ["The other row reads:", headline, body[:LONGEST_QUOTED_COPY] + rest])
        yield seq, Question(_KIND_OF_REFERRAL.get(reason.partition(":")[0], "guess"), "\n".join(lines))
