"""The next step: one command that can be pasted, and that works on the workspace as it stands."""

from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from curate.console.terminal import show, show_paragraph
from curate.console.wording import counted
from curate.schemas import stages
from curate.schemas.labels import FAKE, LABELS, UNLABELLED
from curate.schemas.reasons import PROPOSAL
from curate.store.command_lines import command_line
from curate.store.counts import Count, count_rows, tally
from curate.store.rounds import read_seats, round_progress
from curate.store.workspace import Workspace

if TYPE_CHECKING:
    from curate.schemas.splits import Manifest
    from curate.store.changes import Changes

FEWEST_ROWS_A_CLASS = 3
"""One for each of training, validation and test."""
STAND_IN_NAMES = ("annotator-1", "annotator-2", "annotator-3")
IN_A_COPY = "This workspace can only be read. To go on, copy its folder, and run the command on the copy."


class NextStep(NamedTuple):
    command: str
    reason: str = ""

    def __str__(self) -> str:
        return f"`{self.command}`. {self.reason}".strip()


def next_step(workspace: Workspace) -> NextStep:
    return Adviser(workspace).next_step()


def show_next_step(workspace: Workspace) -> None:
    show_step(next_step(workspace))


def show_step(step: NextStep) -> None:
    if step.reason:
        show_paragraph(step.reason, hanging="")
    show(f"Next: `{step.command}`")


class Adviser:
    """Reads what it needs once, so that `status` can show the same facts."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.counts = count_rows(workspace)
        self.in_use = [each for each in self.counts if each.stage not in (stages.DROPPED, stages.AUGMENTED)]
        self.stages = tally(self.counts, "stage")
        self.ready = tally(self.at(stages.READY), "label")
        self.rounds = round_progress(workspace)
        self._changes: dict[str, Changes] = {}

    @cached_property
    def versions(self) -> list["Manifest"]:
        """The latest version of each name, the most recently built first."""
        from curate.store.versions import latest_versions

        return latest_versions(self.workspace)

    def changes(self, manifest: "Manifest") -> "Changes | None":
        """None if nothing was written since it was built. `status` then need not load what compares rows."""
        from curate.store.touched import built_at, this_moment

        is_behind = built_at(self.workspace, manifest) != this_moment(self.workspace)
        if is_behind and manifest.name not in self._changes:
            from curate.store.changes import changes_since

            self._changes[manifest.name] = changes_since(self.workspace, manifest)
        return self._changes.get(manifest.name)

    def at(self, stage: str) -> list[Count]:
        return [each for each in self.counts if each.stage == stage]

    def next_step(self) -> NextStep:
        step = self._for_open_rounds() or self._for_splits() or self._for_rows()
        if not self.workspace.read_only:
            return step
        return step._replace(reason=f"{step.reason} {IN_A_COPY}".strip())

    def _step(self, *words: str, because: str = "") -> NextStep:
        return NextStep(command_line(self.workspace, *words), because)

    def _for_open_rounds(self) -> NextStep | None:
        for each in reversed([each for each in self.rounds if each.is_open]):
            missing = f"{each.name} waits for {counted(each.waiting, 'answer')}."
            seats = [seat for seat in read_seats(self.workspace) if seat.round == each.name]
            is_online = any(seat.project for seat in seats)
            if each.waiting and not is_online:
                hint = "Hand out its workbooks, and give those that come back to curate annotate import."
                return self._step("annotate", "sheets", each.name, because=f"{missing} {hint}")
            if each.waiting and self._offline:
                return self._step("studio", "up", because=f"{missing} Label Studio is not running.")
            if each.waiting:
                return self._step("annotate", "sync", each.name, because=missing)
            if each.kind in ("labelling", "adjudication"):
                from curate.annotation.monitoring import round_status

                (progress,) = round_status(self.workspace, each.name)
                return NextStep(str(progress.next_step), f"Nobody owes {each.name} an answer.")
        return None

    def _for_splits(self) -> NextStep | None:
        if not self.versions:
            return None
        from curate.store.runs import read_results

        manifest = self.versions[0]
        changes, is_of_labels = self.changes(manifest), manifest.settings.target == "label"
        if changes and is_of_labels and self._lacking:
            return None
        if changes and changes.disputed:
            reason = f"The next version would lose {counted(len(changes.disputed), 'disputed row')}."
            return self._step("annotate", "adjudicate", *self._offline, because=reason)
        if is_of_labels and not (changes and changes.affected) and (step := self._for_the_lead()):
            return step
        if changes:
            from curate.store.changes import rebuild_command

            since = f"Since {manifest.version_name} was built: {changes}."
            return NextStep(rebuild_command(self.workspace, manifest), since)
        option = () if manifest.name == "default" else ("--splits", manifest.name)
        if not read_results(self.workspace, manifest.name):
            return self._step("evaluate", *option)
        return self._for_claims() or self._step(
            "report", because="After the report, curate export writes a release to a folder that you name."
        )

    def _for_rows(self) -> NextStep:
        if not self.in_use:
            return self._step(
                "sources",
                because="Crawl one of the sites that curate knows, or bring your own file to curate import. "
                "curate demo shows the whole flow.",
            )
        if step := self._for_the_lead() or self._for_claims():
            return step
        if not self._lacking:
            is_published = all(each.is_pinned for each in self.at(stages.READY))
            return self._step("build-splits", *["--balanced"] * (not is_published))
        with_topic = sum(each.rows for each in self.in_use if each.has_topic)
        if not self.ready and 2 * with_topic > sum(each.rows for each in self.in_use):
            return self._step(
                "build-splits", "--target", "topic", because="The rows have topics, not labels."
            )
        return self._for_unlabelled() or self._for_a_missing_class()

    def _for_the_lead(self) -> NextStep | None:
        if not (disputed := self.stages[stages.DISPUTED]):
            return None
        reason = f"Until the lead decides, the splits lack {counted(disputed, 'disputed row')}."
        return self._step("annotate", "adjudicate", *self._offline, because=reason)

    def _for_claims(self) -> NextStep | None:
        held = tally(self.at(stages.HELD), "reason")
        if held[PROPOSAL]:
            reason = f"Somebody must confirm the wording of {counted(held[PROPOSAL], 'claim')}."
            return self._start_a_round(reason, "--task", "claim")
        if held and FAKE in self._lacking:
            reason = f"The lead must word the claims of {counted(held.total(), 'fact-check')}."
            return self._step("annotate", "adjudicate", *self._offline, because=reason)
        return None

    def _for_unlabelled(self) -> NextStep | None:
        if not (unasked := sum(each.rows for each in self.at(stages.UNLABELLED) if not each.basis)):
            return None
        only_those = ["--label", UNLABELLED] if self.ready else []
        return self._start_a_round(f"{counted(unasked, 'row')} can be labelled.", *only_those)

    def _for_a_missing_class(self) -> NextStep:
        from curate.crawlers.sources import declared_sources

        label = self._lacking[0]
        reason = f"Splits need more {label} rows. Crawl some, or bring your own file to curate import."
        wanted = ("fact-checker" if label == FAKE else "news", next(iter(tally(self.in_use, "lang")), ""))
        used = {each.source for each in self.counts}
        sites = [
            site
            for site in declared_sources(self.workspace)
            if (site.kind, site.language) == wanted and not site.is_api and site.name not in used
        ]
        if not sites:
            return self._step("sources", because=reason)
        return self._step(
            "crawl", max(sites, key=lambda site: site.checked == "saved page").name, because=reason
        )

    def _start_a_round(self, reason: str, *options: str) -> NextStep:
        from curate.annotation.candidates import screening_results

        words = ["annotate", "start", *options, *self._offline]
        if screening_results(self.workspace).selected:
            return self._step(*words, because=reason)
        rounds = [each.name for each in self.rounds if each.kind == "labelling"]
        team = [seat.annotator for seat in read_seats(self.workspace) if seat.round in rounds[-1:]]
        reason += " Put your annotators' names in place of these." * (not team)
        return self._step(
            *words, "--allow-unscreened", "--annotators", *team or STAND_IN_NAMES, because=reason
        )

    @property
    def _lacking(self) -> list[str]:
        return sorted(
            (each for each in LABELS if self.ready[each] < FEWEST_ROWS_A_CLASS), key=self.ready.__getitem__
        )

    @property
    def _offline(self) -> list[str]:
        from curate.annotation.studio.presence import offline_option

        return offline_option(self.workspace)
