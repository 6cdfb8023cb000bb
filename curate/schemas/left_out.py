"""Why a row is in no split. Manifests hold these codes, so the wording can change freely."""

from curate.schemas import stages

NO_CLASS = "no_class"
PRESUMED = "presumed"
FILTERED = "filtered"
OPPOSITE_COPIES = "opposite_copies"
OTHER_SOURCE = "other_source"
NO_DATE = "no_date"
REPEATED_TEXT = "repeated_text"
NEAR_TEST = "near_test"
NEAR_VALIDATION = "near_validation"
NEAR_HELD_OUT = "near_held_out"
FORMER_TEST = "former_test"
OTHER_PART = "other_part"
HELD_OUT = "held_out"
SURPLUS_CLASS = "surplus_class"
SURPLUS_SIZE = "surplus_size"

NOT_READY = frozenset({stages.DROPPED, stages.HELD, stages.DISPUTED, NO_CLASS, PRESUMED, FILTERED})
"""A row that was left out for one of these counts as added once it is ready."""

_WORDING = {
    stages.DROPPED: "dropped",
    stages.HELD: "waiting for its claim to be worded",
    stages.DISPUTED: "the {target} is disputed",
    NO_CLASS: "no {target}",
    PRESUMED: "label presumed from the source",
    FILTERED: "not chosen by the filter",
    OPPOSITE_COPIES: "duplicates that differ in {target}",
    OTHER_SOURCE: "not among the sources of --from",
    NO_DATE: "no date",
    REPEATED_TEXT: "exact duplicate of another row",
    NEAR_TEST: "duplicate of a test row",
    NEAR_VALIDATION: "duplicate of a validation row",
    NEAR_HELD_OUT: "duplicate of a validation or test row",
    FORMER_TEST: "a test row in an earlier version",
    OTHER_PART: "its story is in another split since an earlier version",
    HELD_OUT: "of a publisher or a day that is kept for testing",
    SURPLUS_CLASS: "not needed for equal classes",
    SURPLUS_SIZE: "beyond the sizes asked for",
}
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
