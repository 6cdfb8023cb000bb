"""How far a row has come. The column `stage` of the view `resolved` holds one of these."""

DROPPED = "dropped"
AUGMENTED = "augmented"
HELD = "held"
DISPUTED = "disputed"
UNLABELLED = "unlabelled"
READY = "ready"

WORDING = {
    READY: "ready",
    UNLABELLED: "unlabelled",
    DISPUTED: "disputed",
    HELD: "waiting for a claim",
    AUGMENTED: "augmented",
    DROPPED: "dropped",
}
