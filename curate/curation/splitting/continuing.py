"""What a new version takes over from the earlier versions of its name."""

import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import pandas as pd

from curate.console.terminal import say
from curate.console.wording import counted
from curate.curation.splitting.grouping import Grouped, story_numbers
from curate.curation.splitting.rows import Parts
from curate.schemas import left_out
from curate.schemas.errors import UsageError
from curate.schemas.names import checked_name
from curate.schemas.splits import Manifest, SplitSettings
from curate.schemas.text_rules import TextRules
from curate.store.changes import corrected_texts, read_by_id, read_left_out, without_lost_tests
from curate.store.command_lines import options_of
from curate.store.reading import WITH_DROPPED, read_articles
from curate.store.versions import earlier_versions, latest_version, read_manifest
from curate.store.workspace import Workspace

_CHOICE_OF_TEST_ROWS = frozenset({"by", "cutoff", "test_from", "tests_of"})
_SURPLUS = (left_out.SURPLUS_CLASS, left_out.SURPLUS_SIZE)


@dataclass(frozen=True)
class Earlier:
    """With no `last` version, it is empty and every row is new."""

    last: Manifest | None = None
    parts: dict[str, str] = field(default_factory=dict)
    """By id, the part that a row was last in. That may be before the last version."""
    tested: frozenset[str] = frozenset()
    """Every row that has been a test row since the last fresh draw."""
    surplus: dict[str, str] = field(default_factory=dict)
    """By id, the class of each row that the last version had no room for."""
    released: frozenset[str] = frozenset()
    """Those of `train`, `val` and `test` whose rows may go to another part, because the request needs it."""
    is_rebalanced: bool = False
    """Equal classes or other sizes are newly asked for, so rows may have to make room."""
    is_rematched: bool = False
    """Another `--match` is asked for, so old rows have no advantage over rows that match better."""

    def marked(self, rows: pd.DataFrame) -> pd.DataFrame:
        """The rows with four more columns.

        home        the part that the row must be in, if it is in any
        stays       it has a home, and was not surplus there: it is kept even if the classes are unequal
        seniority   0 if it stays, 1 if it has been in a part before, and otherwise 2
        was_tested  it must never be trained or validated on
        """
        part = rows["id"].map(self.parts).astype("str")
        is_released = _kind_of(part).isin(self.released)
        home = part.mask(
            is_released | (rows["pinned_split"].notna() & (rows["pinned_split"] != _kind_of(part)))
        )
        had_room = part.notna() & ~rows["id"].isin(self.surplus.keys()) & (not self.is_rematched)
        return rows.assign(
            home=home,
            stays=had_room & home.notna(),
            seniority=1 if self.is_rematched else 2 - part.notna().astype(int) - had_room,
            was_tested=rows["id"].isin(self.tested),
        )

    def releasing(self, *kinds: str) -> Self:
        return replace(self, released=self.released.union(kinds))

    def was_surplus(self, rows: pd.DataFrame) -> "pd.Series[bool]":
        return rows["id"].map(self.surplus).astype("str") == rows["target"]

    def notes(self, parts: Parts, settings: SplitSettings, rules: TextRules) -> Iterator[str]:
        """What somebody who compares this version with the last one must know."""
        if self.last is None:
            return
        name, before = self.last.version_name, self.last.settings
        moved = sum(
            (_kind_of(rows["id"].map(self.parts).astype("str")).dropna() != part.split("-")[0]).sum()
            for part, rows in parts.items()
        )
        if moved:
            yield (
                f"{counted(moved, 'row')} of {name} had to go to another split to meet this request. "
                "No earlier test row is in training or validation."
            )
        elif settings.seed != before.seed or (self.is_rebalanced and settings.sizes != before.sizes):
            yield f"Rows keep their split from {name}, whatever the seed and sizes. --fresh draws anew."
        if settings.target != before.target:
            yield f"{name} had another --target, so scores on the two cannot be compared."
        if before.narrows and not settings.narrows:
            yield f"{name} held only the rows that met a filter, and this version was built without one."
        if before.equal_classes and not settings.equal_classes:
            yield f"{name} had equal classes, and this version was built without --balanced."
        ways = {"format", "field", "drop_questions"}
        if rules.model_dump(include=ways) != self.last.text.model_dump(include=ways):
            yield (
                f"The texts are made in another way than in {name}, so scores on the two cannot be "
                "compared. --keep-test keeps the texts."
            )


class KeptTests(NamedTuple):
    """The test sets of `--keep-test` or `--tests-of`."""

    manifest: Manifest
    ids: dict[str, list[str]]
    rules: TextRules | None
    """The rules that gave their texts, unless the user asks for other texts."""


def read_kept_tests(workspace: Workspace, settings: SplitSettings) -> KeptTests | None:
    if not (name := settings.name if settings.keep_test else settings.tests_of):
        return None
    manifest = read_manifest(workspace, name)
    ids = {part: list(read_by_id(workspace, manifest, "id", [part])) for part in manifest.test_parts}
    other_field = settings.field not in ("auto", manifest.text.field)
    if not other_field and (settings.repair or not manifest.settings.repair):
        return KeptTests(manifest, ids, manifest.text)
    if settings.keep_test:
        option = f"--field {settings.field}" if other_field else "--no-repair"
        raise UsageError(
            f"--keep-test keeps the test texts of {manifest.version_name}, and {option} would change them. "
            "Leave one of the two out. Without --keep-test, every row still keeps its part."
        )
    return KeptTests(manifest, ids, None)


def kept_texts(workspace: Workspace, kept: KeptTests | None) -> dict[str, str]:
    """By id, the kept test texts that nobody has corrected.

    They are copied, because the same rules give another text once a language's spelling rules have changed.
    """
    if not (kept and kept.rules) or kept.manifest.treatments:
        return {}
    texts = read_by_id(workspace, kept.manifest, "text", kept.ids)
    for id_ in corrected_texts(workspace, kept.manifest, texts):
        del texts[id_]
    return texts


def with_earlier_options(workspace: Workspace, asked: SplitSettings) -> SplitSettings:
    """Takes options that were not given from the last version, where a default would undo that version.

    Rows keep their split only while test rows are chosen in the same way. `--keep-test` asks for scores
    that can be compared, so it takes over the other options too.
    """
    given, last = asked.model_fields_set, latest_version(workspace, checked_name(asked.name))
    if asked.fresh or last is None:
        return asked
    if asked.target != last.settings.target and ("target" in given or not asked.keep_test):
        return asked
    taken = set(_CHOICE_OF_TEST_ROWS)
    if asked.keep_test:
        taken = SplitSettings.model_fields.keys() - {"name", "fresh", "tests_of"}
    if given & _CHOICE_OF_TEST_ROWS:
        taken -= _CHOICE_OF_TEST_ROWS
    before = without_lost_tests(workspace, last).settings
    earlier = {name: getattr(before, name) for name in taken - given}
    settings = SplitSettings(**dict(asked) | earlier)
    if words := list(options_of(settings, only=earlier)):
        say(f"As in {last.version_name}: {shlex.join(words)}")
    return settings


def read_earlier(workspace: Workspace, settings: SplitSettings) -> Earlier:
    if settings.fresh or (last := latest_version(workspace, settings.name)) is None:
        return Earlier()
    return earlier_up_to(workspace, last, settings)


def earlier_up_to(workspace: Workspace, last: Manifest, settings: SplitSettings) -> Earlier:
    parts: dict[str, str] = {}
    tested: set[str] = set()
    is_divided_alike = True
    for version in (last, *earlier_versions(workspace, last)):
        is_divided_alike &= version.settings.by == last.settings.by
        for part in version.files:
            ids = read_by_id(workspace, version, "id", [part])
            if part in version.test_parts:
                tested.update(ids)
            if is_divided_alike:
                parts = dict.fromkeys(ids, part) | parts
    surplus = {row.id: row.label or "" for row in read_left_out(workspace, last) if row.reason in _SURPLUS}
    resized = {part for part, size in settings.sizes.items() if size != last.settings.sizes.get(part)}
    newly_equal = settings.equal_classes and not last.settings.equal_classes
    return Earlier(
        last,
        parts,
        frozenset(tested),
        surplus,
        frozenset(_released(settings, last, resized)),
        is_rebalanced=bool(resized) or newly_equal,
        is_rematched=settings.match not in ([], last.settings.match),
    )


def with_successors(workspace: Workspace, earlier: Earlier, grouped: Grouped) -> Earlier:
    """A new row takes the place of a held-out row that is gone, if the two are one story.

    Without this, a file that is withdrawn and imported under another name would put test texts in training.
    """
    rows = grouped.rows
    held_out = earlier.tested | {id_ for id_, part in earlier.parts.items() if part != "train"}
    if not (gone_ids := held_out.difference(rows["id"].tolist())):
        return earlier
    is_placed = rows["id"].isin(earlier.parts.keys()).groupby(rows["group"]).transform("any")
    new = rows.loc[~is_placed & ~rows["id"].isin(earlier.surplus.keys()), ["seq", "id"]]
    gone = read_articles(workspace, ["seq", "id"], where=WITH_DROPPED, ids=gone_ids).sort_values("id")
    if new.empty or gone.empty:
        return earlier
    stories = story_numbers(workspace, pd.concat([gone, new]), grouped).tolist()
    # Where a story has several such rows, a test row comes last, and so wins.
    gone_stories = sorted(zip(stories, gone["id"], strict=False), key=lambda pair: pair[1] in earlier.tested)
    of_story = dict(gone_stories)
    new_stories = zip(new["id"], stories[len(gone) :], strict=True)
    replaced = {id_: of_story[story] for id_, story in new_stories if story in of_story}
    parts = {id_: earlier.parts[old] for id_, old in replaced.items() if old in earlier.parts}
    tested = {id_ for id_, old in replaced.items() if old in earlier.tested}
    return replace(earlier, parts=earlier.parts | parts, tested=earlier.tested | tested)


def _kind_of(parts: "pd.Series[str]") -> "pd.Series[str]":
    """`test` for each of `test-NAME`."""
    return parts.mask(parts.str.startswith("test", na=False), "test")


def _released(settings: SplitSettings, last: Manifest, resized: set[str]) -> set[str]:
    before = last.settings
    is_divided_anew = settings.by != before.by and not (settings.keep_test and settings.by == "random")
    is_cut_anew = settings.cutoff not in (None, before.cutoff, last.first_days.get("test"))
    if is_divided_anew or is_cut_anew or (resized and settings.by == "time"):
        return {"train", "val", "test"}
    released = {"train", *resized & {"val"}} if resized else set()
    if settings.keep_test or settings.tests_of:
        # The test rows are exactly those that the user named, so no other comes back to them.
        return released | {"test"}
    if settings.named_tests != before.named_tests and not (before.keep_test and not settings.test_from):
        return released | ({"test"} if settings.test_from else {"test", "train"})
    return released
