"""Why a generated text fails its checks."""

from curate.schemas.codes import Wordings

WORDS = Wordings()

EQUALS_PARENT = WORDS.code("equals_parent", "equals its parent")
SPECIAL_TOKENS = WORDS.code("special_tokens", "holds special tokens")
CHANGES_SCRIPT = WORDS.code("changes_script", "changes script")
CHANGES_NUMBER = WORDS.code("changes_number", "changes or invents a number")
CHANGES_NEGATION = WORDS.code("changes_negation", "gains or loses a negation")
SWAPS_NUMBERS = WORDS.code("swaps_numbers", "two numbers change places")
CONTRADICTS = WORDS.code("contradicts", "contradicts its original")
DRIFTS = WORDS.code("drifts", "drifts in meaning")
EMPTY = WORDS.code("empty_output", "empty output")
CUT_OFF = WORDS.code("cut_off", "cut off")
REFUSED = WORDS.code("refused", "refused by the model")
UNREADABLE = WORDS.code("unreadable", "the model cannot read it")
TOO_LONG = WORDS.code("too_long", "too long for the model")
NO_ANSWER = WORDS.code("no_answer", "no answer from the endpoint")
UNTRANSLATED = WORDS.code("untranslated", "not in the target language")
NOT_REVIEWED = WORDS.code("not_reviewed", "not yet accepted in review")
ORIGINAL_CHANGED = WORDS.code("original_changed", "its original was corrected: run translate again")
"""A trigger in the database gives this to a translation."""
