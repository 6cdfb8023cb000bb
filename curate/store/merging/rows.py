"""Another workspace's rows, and what was changed in them. A change keeps its id, so it is taken once."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from curate.schemas.articles import Article, Decision, stable_id
from curate.schemas.history import EXTRA, Cause, Change
from curate.schemas.merging import Conflict
from curate.schemas.reasons import GIVEN_LABELS_DIFFER, RULINGS_DIFFER, UNFINISHED
from curate.store.articles import add_articles, stored_articles, update_articles
from curate.store.conflicts import as_text, open_conflicts
from curate.store.corrections import IN_PLACE, take_changes
from curate.store.decisions import record_decisions, refer, shown_value
from curate.store.fields import TEXT_FIELDS, seq_of
from curate.store.history import Step, read_history
from curate.store.merging.values import Compared, compare_values, keep_unseen_conflicts
from curate.store.merging.versions import MergedHistory, is_in_the_row
from curate.store.workspace import Workspace

_GIVEN_LABEL = ("given_label", "given_basis", "rating")
FieldKey = tuple[str, str, str]
"""A row's id, a field and a basis."""


class TakenHistory(NamedTuple):
    """The fields of `Merged` with these names."""

    decisions: int
    updated: int
    kept: int
    conflicts: list[Conflict]


def take_rows(workspace: Workspace, other: Workspace) -> set[str]:
    """Store their other rows as their sources gave them, and return the ids."""
    theirs = other.db.execute("SELECT id FROM articles WHERE dropped IS NOT ?", [UNFINISHED])
    new_ids = {id_ for (id_,) in theirs} - {id_ for (id_,) in workspace.db.execute("SELECT id FROM articles")}
    add_articles(workspace, stored_articles(other, new_ids))
    return new_ids


def take_history(
    workspace: Workspace, other: Workspace, new_ids: set[str], round_names: dict[str, str]
) -> TakenHistory:
    merge, waiting = _HistoryMerge(workspace, other, new_ids), open_conflicts(workspace)
    new = [
        change.model_copy(update={"round": round_names.get(change.round or "", change.round)})
        for change in merge.unknown_changes()
    ]
    updated = merge.choose_given([change for change in new if is_in_the_row(change)])
    merge.choose_decided([change for change in new if not is_in_the_row(change)])
    for change in new:
        take_changes(workspace, [change], apply=change.id in merge.applied)
    corrected = {(change.article_id, change.field) for change in new if change.id in merge.applied}
    waiting = [each for each in waiting if (each.id, each.field) in corrected]
    keep_unseen_conflicts(workspace, other, merge.theirs, waiting)
    merge.take_evidence(updated)
    merge.refer_conflicts()
    updated |= merge.compare_given_labels()
    compared = merge.compare_other_values()
    updated |= compared.updated
    # A new row that was dropped there is stored as dropped, so that change needs no applying.
    made = [
        change
        for change in new
        if change.id in merge.applied or (change.stands and change.article_id in new_ids)
    ]
    decisions = sum(change.basis != "given" for change in made)
    return TakenHistory(decisions, len(updated), len(compared.kept), merge.conflicts + compared.conflicts)


class _HistoryMerge:
    """A change of theirs is applied if it was made on top of ours. Otherwise it only enters the history."""

    def __init__(self, workspace: Workspace, other: Workspace, new_ids: set[str]) -> None:
        self.workspace, self.other, self.new_ids = workspace, other, new_ids
        self.cause = Cause("merge", who=other.root.name)
        self.ours = self._our_history()
        changes = _told_apart(read_history(other), self.ours.changes)
        self.theirs = MergedHistory(changes, other.root.name, workspace.root.name)
        self.applied: set[str] = set()
        self.conflicts: list[Conflict] = []
        self.contested: list[tuple[list[Change], Change]] = []
        """Our standing decisions on one field of a row, and the one of theirs that contradicts them."""

    def unknown_changes(self) -> list[Change]:
        stored = {id_ for (id_,) in self.workspace.db.execute("SELECT id FROM articles")}
        unknown = (change for change in self.theirs.changes if change.id not in self.ours.order)
        return [change for change in unknown if change.article_id in stored]

    def choose_given(self, changes: list[Change]) -> set[str]:
        """What a later import or crawl changed, and drops. Return the rows that the former renew."""
        by_row: dict[tuple[str, bool], set[str]] = defaultdict(set)
        for change in changes:
            if change.article_id not in self.new_ids:
                by_row[change.article_id, change.field == "dropped"].add(change.field)
        ids = {id_ for id_, _ in by_row}
        our_rows, their_rows = (
            {row.id: row for row in stored_articles(each, ids)} for each in (self.workspace, self.other)
        )
        taken: list[Change] = []
        for (id_, is_a_drop), fields in by_row.items():
            ours = [self.ours.given(id_, field, _value(our_rows[id_], field)) for field in fields]
            theirs = [self.theirs.given(id_, field, _value(their_rows[id_], field)) for field in fields]
            # A drop that changes nothing here may settle a conflict.
            pairs = [
                (one, two)
                for one, two in zip(ours, theirs, strict=True)
                if is_a_drop or one.value != two.value
            ]
            # A label goes with its basis and a headline with its body, so a row is renewed as a whole.
            if all(two.is_ahead_of(one) for one, two in pairs):
                taken += [two.changes[-1] for _, two in pairs if two.changes[-1].id not in self.ours.order]
        self.applied.update(change.id for change in taken)
        return {change.article_id for change in taken if change.basis == "given"}

    def choose_decided(self, changes: list[Change]) -> None:
        undone = {change.undoes for change in changes}
        standing = _by_field(
            change for change in self.ours.changes if change.stands and change.id not in undone
        )
        # A ruling that an earlier merge set aside for adjudication is not overruled by merging again.
        set_aside = {change.undoes for change in self.ours.changes if change.action == "merge"}
        waiting = _by_field(change for change in self.ours.changes if change.id in set_aside)
        self.applied.update(change.id for change in changes if change.undoes)
        for key, theirs in _by_field(change for change in changes if change.stands).items():
            ours, latest = standing.get(key) or waiting.get(key), theirs[-1]
            replaces = self.theirs.has_before if key in standing else self._settles
            if not ours or replaces(ours[-1], latest):
                self.applied.update(change.id for change in theirs)
            elif ours[-1].new != latest.new and not _is_a_correction(latest.field):
                self.contested.append((ours, latest))
        self._follow_their_disputes(changes, standing)

    def _follow_their_disputes(self, changes: list[Change], standing: dict[FieldKey, list[Change]]) -> None:
        """Where they found the conflict first and have not settled it, our ruling is set aside too."""
        set_aside = {change.undoes for change in changes if change.action == "merge"}
        settled = _by_field(change for change in self.theirs.changes if change.stands)
        for key, theirs in _by_field(
            change for change in self.theirs.changes if change.id in set_aside
        ).items():
            if key in settled or not (ours := standing.get(key)):
                continue
            for side in self.theirs.sides(theirs[-1]):
                if side.new != ours[-1].new and not self.ours.has_before(side, ours[-1]):
                    self.contested.append((ours, side))
                    break

    def _settles(self, set_aside: Change, theirs: Change) -> bool:
        """Their ruling ends our dispute only if they had seen each side that it contradicts."""
        sides = self.ours.sides(set_aside)
        return all(side.new == theirs.new or self.theirs.has_before(side, theirs) for side in sides)

    def take_evidence(self, ids: set[str]) -> None:
        """The history does not hold a fact-check's own text."""
        theirs = {row.id: row for row in stored_articles(self.other, ids) if row.evidence}
        renewed = [
            row.model_copy(update={"evidence": theirs[row.id].evidence, "found_by": theirs[row.id].found_by})
            for row in stored_articles(self.workspace, theirs)
        ]
        add_articles(self.workspace, renewed, replace=True, cause=self.cause)

    def refer_conflicts(self) -> None:
        """Neither of two contradicting decisions stands, so the row waits for the lead."""
        step, referred = Step(self.cause), _referrals(self.other, RULINGS_DIFFER)
        ties = []
        for ours, theirs in self.contested:
            id_, field, value = theirs.article_id, theirs.field, ours[-1].new
            if theirs.basis == "annotators":
                ties.append(
                    Decision(
                        article_id=id_, field=field, basis="annotators", value=None, round=ours[-1].round
                    )
                )
                if self._is_ruled(id_, field):
                    continue
            else:
                undoing = [
                    step.change(id_, field, "adjudicated", each.new, each.old, undoes=each.id)
                    for each in ours[::-1]
                ]
                take_changes(self.workspace, undoing, apply=True)
                reason = RULINGS_DIFFER if field == "label" else f"{RULINGS_DIFFER}:{field}"
                referred[reason][id_] = self._both(value, theirs.new)
            self._note(id_, field, value, theirs.new)
        record_decisions(self.workspace, ties, self.cause)
        waiting = _referrals(self.workspace, RULINGS_DIFFER)
        for reason, details in referred.items():
            refer(self.workspace, reason, details | waiting[reason])

    def compare_given_labels(self) -> set[str]:
        """Two people can import one row with different labels. Return the rows that had none here."""
        query = f"SELECT id, {', '.join(_GIVEN_LABEL)} FROM articles WHERE parent_id IS NULL"
        ours, theirs = (
            {row[0]: row[1:] for row in each.db.execute(query)} for each in (self.workspace, self.other)
        )
        # Where we have since changed the label that they still have, they are only behind.
        replaced = {
            (change.article_id, change.old)
            for change in self.ours.changes
            if (change.field, change.basis) == ("label", "given") and change.id not in self.theirs.order
        }
        before = _referrals(self.workspace, GIVEN_LABELS_DIFFER)[GIVEN_LABELS_DIFFER]
        differing, lacking = {id_: detail for id_, detail in before.items() if id_ not in theirs}, {}
        for id_ in sorted(ours.keys() & theirs.keys()):
            own, other = ours[id_][0], theirs[id_][0]
            if other in (None, own) or (id_, other) in replaced:
                continue
            if own is None:
                lacking[id_] = dict(zip(_GIVEN_LABEL, theirs[id_], strict=True))
                continue
            differing[id_] = self._both(own, other)
            if id_ not in before and not self._is_ruled(id_, "label"):
                self._note(id_, "label", own, other)
        refer(self.workspace, GIVEN_LABELS_DIFFER, differing)
        update_articles(self.workspace, lacking, self.cause)
        return set(lacking)

    def compare_other_values(self) -> Compared:
        return compare_values(self.workspace, self.other, self._our_history(), self.theirs)

    def _our_history(self) -> MergedHistory:
        return MergedHistory(read_history(self.workspace), self.workspace.root.name, self.other.root.name)

    def _is_ruled(self, id_: str, field: str) -> bool:
        return shown_value(self.workspace.db, seq_of(self.workspace.db, id_), field)[1]

    def _both(self, ours: str | None, theirs: str | None) -> str:
        return f"{ours or 'undecidable'} here, and {theirs or 'undecidable'} in {self.other.root.name}."

    def _note(self, id_: str, field: str, ours: str | None, theirs: str | None) -> None:
        self.conflicts.append(
            Conflict(id=id_, field=field, ours=ours, theirs=theirs, workspace=self.theirs.name)
        )


def _told_apart(theirs: list[Change], ours: list[Change]) -> list[Change]:
    """The ids of format 1's changes are not random, so two different changes can have the same one."""
    values = {change.id: change.new for change in ours}
    return [
        change
        if values.get(change.id, change.new) == change.new
        else change.model_copy(update={"id": f"{stable_id(change.new or '')}.{change.id}"})
        for change in theirs
    ]


def _is_a_correction(field: str) -> bool:
    """Nobody votes on such a field, so `compare_values` finds its conflicts."""
    return field in (*TEXT_FIELDS, *IN_PLACE) or field.startswith(EXTRA)


def _value(row: Article, field: str) -> str | None:
    """A given value, as the history writes it."""
    if field.startswith(EXTRA):
        value = row.extra.get(field.removeprefix(EXTRA))
    else:
        value = getattr(row, "given_label" if field == "label" else field, getattr(row.lineage, field, None))
    return as_text(value)


def _by_field(changes: Iterable[Change]) -> dict[FieldKey, list[Change]]:
    grouped: dict[FieldKey, list[Change]] = defaultdict(list)
    for change in changes:
        grouped[change.article_id, change.field, change.basis].append(change)
    return grouped


def _referrals(workspace: Workspace, reason: str) -> dict[str, dict[str, str]]:
    """By the whole reason, which may end in a field, and then by id."""
    found: dict[str, dict[str, str]] = defaultdict(dict)
    query = "SELECT reason, id, detail FROM referrals JOIN articles USING (seq) WHERE instr(reason, ?) = 1"
    for whole, id_, detail in workspace.db.execute(query, [reason]):
        found[whole][id_] = detail
    return found
