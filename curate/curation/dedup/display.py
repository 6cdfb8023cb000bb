"""What `curate dedup` prints."""

import pandas as pd

from curate.console.terminal import show, show_paragraph, show_table
from curate.console.wording import shortened
from curate.curation.advice import NextStep, show_step
from curate.schemas.duplicates import DedupReport, containment_at

MEANINGS = {
    "exact": "the same words, after normalising",
    "near": "word trigrams, Jaccard {threshold:g} or more",
    "body": "the same, for a short body under another headline",
    "claim": "a short claim, respaced or slightly reworded",
    "headline": "the same headline over another body",
    "excerpt": "{containment:.0%} of its word trigrams are in the other text",
    "reworded": "a claim or headline with nearly the same words",
    "semantic": "embeddings, cosine {semantic_threshold:g} or more",
}
OPENING_WIDTH = 40


def show_dedup(report: DedupReport, matches: pd.DataFrame, step: NextStep) -> None:
    show(f"Compared {report.rows:,} rows ({report.hashed:,} newly hashed).")
    if not report.duplicates:
        show(f"No duplicates at Jaccard {report.threshold:g}.")
        show_step(step)
        return
    show(
        f"Duplicates: {report.duplicates:,}. Groups: {report.groups:,}, "
        f"the largest of {report.largest_group:,} rows.\n"
    )
    limits = report.model_dump() | {"containment": containment_at(report.threshold)}
    show_table(
        ["kind", "rows", "matched by"],
        [(kind, n, MEANINGS[kind].format(**limits)) for kind, n in report.by_kind.items() if n],
    )
    for match in matches.fillna("unlabelled").to_dict("records"):
        show(f"{match['kind']} {match['similarity']:.2f}")
        for side in ("", "match_"):
            opening = shortened(match[f"{side}text"], OPENING_WIDTH)
            show(f"  {match[f'{side}id']} {match[f'{side}label']:<10} {opening}")
    if len(matches) < report.duplicates:
        show("See them all with --list, or save them with -o FILE.")
    show()
    if report.opposite_labels:
        show_paragraph(
            f"{report.opposite_labels:,} rows are copies with opposite labels. "
            "They stay out of the splits until you settle them with `curate annotate adjudicate`."
        )
    show_step(step)
