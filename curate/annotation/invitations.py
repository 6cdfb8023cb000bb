"""A message for each person who has items to answer, in the language of their form."""

from collections.abc import Sequence
from pathlib import Path

from curate.annotation.delivery import deliver
from curate.annotation.rounds import (
    annotator_names,
    count_waiting,
    one_at_a_time,
    open_rounds,
    round_after_lists,
)
from curate.annotation.wording import filled, in_digits, wording
from curate.schemas.annotation import Round
from curate.schemas.annotation_results import Access, Invitation
from curate.schemas.errors import UsageError
from curate.store.workspace import Workspace


def invitations(
    workspace: Workspace, round: str | None = None, names: Sequence[str] = ()
) -> list[Invitation]:
    round, (names,) = round_after_lists(workspace, round, names)
    people, written = annotator_names(workspace, names), []
    with one_at_a_time(workspace):
        for round_ in open_rounds(workspace, round):
            owed = count_waiting(workspace, round_)
            invited = owed.keys() & people if people else owed.keys()
            if invited and round_.kind != "adjudication":
                written += [
                    _invitation(round_, access, access.items if access.sheet else owed[access.name])
                    for access in deliver(workspace, round_).annotators
                    if access.name in invited
                ]
    if idle := [name for name in people if name not in {each.name for each in written}]:
        raise UsageError(f"{idle[0]} has no items to answer. `curate annotate status` shows who has.")
    return written


def _invitation(round_: Round, access: Access, items: int) -> Invitation:
    words = wording(round_.language).messages
    # Each value has a line of its own, where a phone can copy it and right-to-left text cannot reorder it.
    lines = [filled(words["greeting"], name=access.name, items=in_digits(round_.language, items)), ""]
    if access.sheet:
        lines += [words["open_workbook"], Path(access.sheet).name]
    else:
        lines += [words["open_link"], str(access.url), "", f"{words['login']}:", str(access.login)]
        lines += [f"{words['password']}:", access.password] if access.password else []
    return Invitation(**dict(access) | {"items": items}, round=round_.name, message="\n".join(lines))
