"""Why a row is in no split. Manifests hold these codes."""

from curate.schemas import stages
from curate.schemas.codes import Wordings

_WORDING = Wordings()
_WORDING[stages.DROPPED] = "dropped"
_WORDING[stages.HELD] = "waiting for its claim to be worded"
_WORDING[stages.DISPUTED] = "disputed, until the lead decides"

NO_CLASS = _WORDING.code("no_class", "no {target}")
PRESUMED = _WORDING.code("presumed", "label presumed from the source")
FILTERED = _WORDING.code("filtered", "not chosen by the filter")
OPPOSITE_COPIES = _WORDING.code("opposite_copies", "duplicates that differ in {target}")
OTHER_SOURCE = _WORDING.code("other_source", "not among the sources of --from")
NO_DATE = _WORDING.code("no_date", "no date")
REPEATED_TEXT = _WORDING.code("repeated_text", "exact duplicate of another row")
NEAR_TEST = _WORDING.code("near_test", "duplicate of a test row")
NEAR_VALIDATION = _WORDING.code("near_validation", "duplicate of a validation row")
NEAR_HELD_OUT = _WORDING.code("near_held_out", "duplicate of a validation or test row")
FORMER_TEST = _WORDING.code("former_test", "a test row in an earlier version")
OTHER_PART = _WORDING.code("other_part", "its story is in another split since an earlier version")
HELD_OUT = _WORDING.code("held_out", "of a publisher or a day that is kept for testing")
SURPLUS_CLASS = _WORDING.code("surplus_class", "not needed for equal classes")
SURPLUS_SIZE = _WORDING.code("surplus_size", "beyond the sizes asked for")

NOT_READY = frozenset({stages.DROPPED, stages.HELD, stages.DISPUTED, NO_CLASS, PRESUMED, FILTERED})
"""A row that was left out for one of these counts as added once it is ready."""

# Format 1 stored sentences. Each is known by how it begins, and the first match counts.
_FORMAT_1 = {
    "dropped: ": stages.DROPPED,
    "waiting for its claim": stages.HELD,
    "annotators dispute": stages.DISPUTED,
    "no date": NO_DATE,
    "no ": NO_CLASS,
    "label presumed": PRESUMED,
    "copies ": OPPOSITE_COPIES,
    "not among the sources": OTHER_SOURCE,
    "exact copy of": REPEATED_TEXT,
    "copy of a test row": NEAR_TEST,
    "copy of a validation row": NEAR_VALIDATION,
    "copy of a validation or": NEAR_HELD_OUT,
    "not needed for": SURPLUS_CLASS,
    "beyond the sizes": SURPLUS_SIZE,
}


def explain(code: str, target: str = "label") -> str:
    return _WORDING.get(code, code).replace("{target}", target)


def code_of(stored: str) -> str:
    if stored in _WORDING:
        return stored
    return next((code for start, code in _FORMAT_1.items() if stored.startswith(start)), stored)
