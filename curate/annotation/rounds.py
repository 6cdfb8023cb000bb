"""Finding rounds and people by the names that a command gives."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import count

from filelock import FileLock

from curate.annotation.forms import spelling_key
from curate.console.terminal import printable
from curate.schemas.annotation import Round
from curate.schemas.errors import UsageError
from curate.store.rounds import read_rounds, read_seats, read_waiting
from curate.store.workspace import Workspace

LEAD = "lead"
LONGEST_ANNOTATOR_NAME = 100
NO_ARTICLES = "This workspace has no articles yet. Run `curate crawl` or `curate import` first."


@contextmanager
def one_at_a_time(workspace: Workspace) -> Iterator[None]:
    """Commands that change rounds or their projects take turns. A block may hold another."""
    if not workspace.exists:
        raise UsageError(NO_ARTICLES)
    with FileLock(workspace.root / ".annotation.lock", is_singleton=True):
        yield


def find_round(workspace: Workspace, name: str) -> Round | None:
    key = spelling_key(name)
    return next((round_ for round_ in read_rounds(workspace) if spelling_key(round_.name) == key), None)


def read_round(workspace: Workspace, name: str) -> Round:
    if round_ := find_round(workspace, name):
        return round_
    known = ", ".join(round_.name for round_ in read_rounds(workspace))
    next_step = f"Choose from: {known}." if known else "Run `curate annotate start` first."
    raise UsageError(f"This workspace has no round named {name!r}. {next_step}")


def open_rounds(workspace: Workspace, name: str | None = None) -> list[Round]:
    """The named round, which must be open, or all that are."""
    if name is None:
        return [round_ for round_ in read_rounds(workspace) if round_.is_open]
    round_ = read_round(workspace, name)
    if not round_.is_open:
        raise UsageError(f"{round_.name} is closed. Run `curate annotate start` for a new round.")
    return [round_]


def round_after_lists(
    workspace: Workspace, name: str | None, *lists: Sequence[str]
) -> tuple[str | None, list[list[str]]]:
    """A list option takes every word after it, so a round's name may have ended up among people's."""
    people = {spelling_key(seat.annotator) for seat in read_seats(workspace)}
    rounds = {spelling_key(round_.name) for round_ in read_rounds(workspace)} - people
    named = [word for words in lists for word in words if spelling_key(word) in rounds]
    if name or len(named) != 1:
        return name, list(map(list, lists))
    return named[0], [[word for word in words if word not in named] for words in lists]


def next_name(workspace: Workspace, stem: str) -> str:
    taken = {round_.name.casefold() for round_ in read_rounds(workspace)}
    return next(name for number in count(1) if (name := f"{stem}-{number}") not in taken)


def count_waiting(workspace: Workspace, round_: Round) -> dict[str, int]:
    """How many answers each person who owes any still owes."""
    owed = {seat.annotator: len(read_waiting(workspace, seat)) for seat in read_seats(workspace, round_)}
    return {name: answers for name, answers in owed.items() if answers}


def known_spellings(workspace: Workspace, names: Iterable[str]) -> dict[str, str]:
    """Each name as this workspace first wrote it, so that another letter case is the same person."""
    known = {spelling_key(seat.annotator): seat.annotator for seat in read_seats(workspace)}
    spellings = {}
    for name in names:
        if not 0 < len(name.strip()) <= LONGEST_ANNOTATOR_NAME or printable(name) != name or "\n" in name:
            raise UsageError(
                f"{name!r} cannot be an annotator's name. Use an e-mail address or a short name, "
                f"of up to {LONGEST_ANNOTATOR_NAME} characters."
            )
        spellings[name] = known.setdefault(spelling_key(name), name.strip())
    return spellings


def annotator_names(workspace: Workspace, names: Sequence[str]) -> list[str]:
    """The people whom a command names, each once."""
    spellings = known_spellings(workspace, names)
    people = [spellings[name] for name in names]
    for name in people:
        if people.count(name) > 1:
            raise UsageError(f"{name} is named twice. Name each annotator once.")
        if find_round(workspace, name) and name not in {seat.annotator for seat in read_seats(workspace)}:
            raise UsageError(f"{name} is the name of a round, so it cannot be an annotator's.")
        if spelling_key(name) == LEAD:
            raise UsageError(
                f"The name {LEAD!r} is kept for the account that adjudicates and sees everything. "
                "To label blind as well, take part under another name."
            )
    return people
