"""Why a row is dropped, held or referred to the lead. Codes are stored and matched; words are only shown."""

from typing import Final

from curate.schemas import faults

NO_TEXT: Final = "no_text"
MISALIGNED: Final = "misaligned"
REPLACED: Final = "replaced"
LEFT_THE_FILE: Final = "left_the_file"
WITHDRAWN: Final = "withdrawn"
UNFINISHED: Final = "unfinished"
VACATED = (REPLACED, LEFT_THE_FILE, WITHDRAWN, UNFINISHED)
"""Such a row is no longer part of its import. It comes back when it is imported again."""
OF_AN_IMPORT = (NO_TEXT, MISALIGNED, *VACATED)
"""An import changes only these reasons. A row that was dropped for any other stays dropped."""

BY_HAND: Final = "by_hand"
"""The person's own words are in the row's history, and are never published."""
CLAIM_REJECTED: Final = "proposal_rejected"
NOT_ON_PAGE: Final = "not_on_page"
SITE_TEMPLATE: Final = "site_template"

REJECTED: Final = "rejected_in_review"
SAME_AS_ANOTHER: Final = "same_as_another"
NEAR_HELD_OUT: Final = "near_held_out"
NEAR_ANOTHER_GROUP: Final = "near_another_group"
OVER_THE_RATE: Final = "over_the_rate"
SUPERSEDED: Final = "superseded"

NO_CLAIM_FOUND: Final = "no_claim"
PROPOSAL: Final = "proposed"

OPPOSITE_COPIES: Final = "opposite_copies"
OPPOSITE_MODEL_TEXTS: Final = "opposite_model_texts"
SIMILAR_ROWS_DIFFER: Final = "similar_rows_differ"
LIKELY_LABEL_ERROR: Final = "likely_label_error"
RULINGS_DIFFER: Final = "rulings_differ"
GIVEN_LABELS_DIFFER: Final = "given_labels_differ"

_FLAGGED = "audit:"
_WORDS = {
    **faults.WORDS,
    NO_TEXT: "no text",
    MISALIGNED: "more cells than the header has names",
    REPLACED: "replaced by a later import of its file",
    LEFT_THE_FILE: "no longer in its file",
    WITHDRAWN: "import withdrawn",
    UNFINISHED: "import not finished: run it again",
    BY_HAND: "dropped by hand",
    CLAIM_REJECTED: "proposed claim rejected",
    NOT_ON_PAGE: "no longer extracted from its page",
    SITE_TEMPLATE: "only the site's template",
    REJECTED: "rejected in review",
    SAME_AS_ANOTHER: "equals another generated row",
    NEAR_HELD_OUT: "near-copy of a validation or test row",
    NEAR_ANOTHER_GROUP: "near-copy of another group's row",
    OVER_THE_RATE: "over the other classes' rate",
    SUPERSEDED: "left behind by a later run of augment",
    NO_CLAIM_FOUND: "no claim was found in the fact-check",
    PROPOSAL: "the wording of the claim is not confirmed",
    OPPOSITE_COPIES: "copies with opposite labels",
    OPPOSITE_MODEL_TEXTS: "copies in the model's text with opposite labels",
    SIMILAR_ROWS_DIFFER: "similar rows with different labels",
    LIKELY_LABEL_ERROR: "likely label error",
    RULINGS_DIFFER: "the merged workspaces ruled differently",
    GIVEN_LABELS_DIFFER: "the merged workspaces were given different labels",
}


def flagged_by(check: str) -> str:
    """The code of a row that was dropped because this check of the audit flagged it."""
    return _FLAGGED + check


def explain(code: str) -> str:
    """The reason in words. A program may store words of its own, and they are returned as they are."""
    if code.startswith(_FLAGGED):
        return f"flagged by the audit's {code.removeprefix(_FLAGGED)} check"
    if code.startswith(f"{RULINGS_DIFFER}:"):
        return f"{_WORDS[RULINGS_DIFFER]} on the {code.partition(':')[2]}"
    return _WORDS.get(code, code)
