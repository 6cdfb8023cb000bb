"""The words for labels and for what a label rests on."""

from typing import Final, Literal

Label = Literal["fake", "authentic"]
FAKE: Final = "fake"
AUTHENTIC: Final = "authentic"
UNLABELLED: Final = "unlabelled"
LABELS: Final[tuple[Label, Label]] = (FAKE, AUTHENTIC)
Meaning = Literal["fake", "authentic", "mixed", "unproven"]
"""What a rating says of its claim. Only the first two give a label."""

GivenBasis = Literal["verdict", "imported", "presumed"]
DecidedBasis = Literal["adjudicated", "annotators"]
SplitPart = Literal["train", "val", "test"]
