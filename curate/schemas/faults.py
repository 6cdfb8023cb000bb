"""Why a generated text fails its checks. Codes are stored and matched; words are only shown."""

from typing import Final

EQUALS_PARENT: Final = "equals_parent"
SPECIAL_TOKENS: Final = "special_tokens"
CHANGES_SCRIPT: Final = "changes_script"
CHANGES_NUMBER: Final = "changes_number"
CHANGES_NEGATION: Final = "changes_negation"
SWAPS_NUMBERS: Final = "swaps_numbers"
CONTRADICTS: Final = "contradicts"
DRIFTS: Final = "drifts"
EMPTY: Final = "empty_output"
CUT_OFF: Final = "cut_off"
REFUSED: Final = "refused"
UNREADABLE: Final = "unreadable"
TOO_LONG: Final = "too_long"
NO_ANSWER: Final = "no_answer"
UNTRANSLATED: Final = "untranslated"
NOT_REVIEWED: Final = "not_reviewed"
ORIGINAL_CHANGED: Final = "original_changed"
"""A trigger in the database gives this to a translation."""

WORDS = {
    EQUALS_PARENT: "equals its parent",
    SPECIAL_TOKENS: "holds special tokens",
    CHANGES_SCRIPT: "changes script",
    CHANGES_NUMBER: "changes or invents a number",
    CHANGES_NEGATION: "gains or loses a negation",
    SWAPS_NUMBERS: "two numbers change places",
    CONTRADICTS: "contradicts its original",
    DRIFTS: "drifts in meaning",
    EMPTY: "empty output",
    CUT_OFF: "cut off",
    REFUSED: "refused by the model",
    UNREADABLE: "the model cannot read it",
    TOO_LONG: "too long for the model",
    NO_ANSWER: "no answer from the endpoint",
    UNTRANSLATED: "not in the target language",
    NOT_REVIEWED: "not yet accepted in review",
    ORIGINAL_CHANGED: "its original was corrected: run translate again",
}
