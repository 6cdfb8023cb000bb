"""Why a row is dropped, held or referred to the lead."""

from curate.schemas import faults
from curate.schemas.codes import Wordings

_WORDS = Wordings(faults.WORDS)

NO_TEXT = _WORDS.code("no_text", "no text")
MISALIGNED = _WORDS.code("misaligned", "more cells than the header has names")
REPLACED = _WORDS.code("replaced", "replaced by a later import of its file")
LEFT_THE_FILE = _WORDS.code("left_the_file", "no longer in its file")
WITHDRAWN = _WORDS.code("withdrawn", "import withdrawn")
UNFINISHED = _WORDS.code("unfinished", "import not finished: run it again")
VACATED = (REPLACED, LEFT_THE_FILE, WITHDRAWN, UNFINISHED)
"""Such a row is no longer part of its import. It comes back when it is imported again."""
OF_AN_IMPORT = (NO_TEXT, MISALIGNED, *VACATED)
"""An import changes only these reasons. A row that was dropped for any other stays dropped."""

BY_HAND = _WORDS.code("by_hand", "dropped by hand")
"""The person's own words are in the row's history, and are never published."""
CLAIM_REJECTED = _WORDS.code("proposal_rejected", "proposed claim rejected")
NOT_ON_PAGE = _WORDS.code("not_on_page", "no longer extracted from its page")
SITE_TEMPLATE = _WORDS.code("site_template", "only the site's template")

REJECTED = _WORDS.code("rejected_in_review", "rejected in review")
SAME_AS_ANOTHER = _WORDS.code("same_as_another", "equals another generated row")
NEAR_HELD_OUT = _WORDS.code("near_held_out", "near-copy of a validation or test row")
NEAR_ANOTHER_GROUP = _WORDS.code("near_another_group", "near-copy of another group's row")
OVER_THE_RATE = _WORDS.code("over_the_rate", "over the other classes' rate")
SUPERSEDED = _WORDS.code("superseded", "left behind by a later run of augment")

NO_CLAIM_FOUND = _WORDS.code("no_claim", "no claim was found in the fact-check")
PROPOSAL = _WORDS.code("proposed", "the wording of the claim is not confirmed")

OPPOSITE_COPIES = _WORDS.code("opposite_copies", "copies with opposite labels")
OPPOSITE_MODEL_TEXTS = _WORDS.code("opposite_model_texts", "copies in the model's text with opposite labels")
SIMILAR_ROWS_DIFFER = _WORDS.code("similar_rows_differ", "similar rows with different labels")
LIKELY_LABEL_ERROR = _WORDS.code("likely_label_error", "likely label error")
RULINGS_DIFFER = _WORDS.code("rulings_differ", "the merged workspaces ruled differently")
GIVEN_LABELS_DIFFER = _WORDS.code("given_labels_differ", "the merged workspaces were given different labels")

_FLAGGED = "audit:"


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
