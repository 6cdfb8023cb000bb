"""How splits were made and how models did, in sentences for the card and the report.

They quote no row's text, and name no imported column, folder or endpoint of the user's.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from curate.console.wording import counted
from curate.schemas import left_out as left_out_reasons
from curate.schemas.runs import CROSS_VALIDATION, DEFAULT_DESCRIPTION, DEFAULT_MODEL, Scores, floor_verdict
from curate.schemas.splits import Manifest
from curate.store import claims
from curate.store.changes import Changes
from curate.text.profiles import profile

BASES = {
    "adjudicated": "The lead's ruling",
    "verdict": "A fact-checker's verdict",
    "imported": "A label in an imported file",
    "annotators": "Annotators' answers",
    "presumed": "Presumed from the source",
}
TASKS = {
    "label": "fake or authentic",
    "topic": "topic",
    "fake_kind": "kind of fake",
    "source": "source",
    "outlet": "publisher",
    "lang": "language",
    "rating": "rating",
}
_OTHER_TASK = "the makers' own classes"
_WORDED_BY = {
    claims.FACT_CHECKER: "The fact-checker",
    claims.RULES: "Rules: quoted from the fact-check, or confirmed by a person",
    claims.PERSON: "A person, from the fact-check",
}
_DESCRIPTIONS = {DEFAULT_MODEL: DEFAULT_DESCRIPTION}
"""Runs of format 1 do not describe their model."""
_GROUPS_OF_FORMAT_1 = (
    "Duplicates and rows generated from one another form a group, and no group is split. "
    "Excerpts were not looked for."
)
_DIVIDED = {"random": "at random, class by class", "source": "by publisher", "time": "by date"}
_FOLDERS = re.compile(r"(?<![\w.-])(?:[A-Za-z]:|~|\.\.?)?[\\/](?:[^\\/,=()]+[\\/])+")


def task_of(manifest: Manifest) -> str:
    return TASKS.get(manifest.settings.target, _OTHER_TASK)


def class_sizes(manifest: Manifest) -> Counter[str]:
    return sum((Counter(file.labels) for file in manifest.files.values()), Counter())


def left_out(manifest: Manifest) -> dict[str, int]:
    noun = manifest.settings.target if manifest.settings.target in ("label", "topic") else "class"
    return {left_out_reasons.explain(code, noun): rows for code, rows in manifest.left_out.items() if rows}


def describe_changes(changes: Changes) -> str:
    return str(changes if changes.target == "topic" else replace(changes, target="label"))


def describe_splits(manifest: Manifest) -> list[str]:
    settings, rules = manifest.settings, manifest.text
    fields = "the headline or claim alone" if rules.field == "headline" else "the headline and the body"
    drawn = manifest.pinned < class_sizes(manifest).total()
    equal = "equal" if len(set(class_sizes(manifest).values())) == 1 else "more alike in size"
    divided = "The other rows" if manifest.pinned else "Rows"
    days = " and ".join(
        f"{'validation' if part == 'val' else part} rows on {day}"
        for part, day in manifest.first_days.items()
    )
    sentences = {
        "Only the rows that met a filter were used.": settings.narrows,
        f"{manifest.pinned:,} rows are in the split that they were published in.": manifest.pinned,
        f"{divided} were divided {_DIVIDED[settings.by]} (seed {settings.seed}).": drawn,
        _unseen_publishers(manifest): drawn and settings.by == "source",
        f"The periods begin with {days}.": days,
        f"This continues {manifest.continues}, and trains on none of its test rows.": manifest.continues,
        manifest.matching.sentence() if manifest.matching else _GROUPS_OF_FORMAT_1: True,
        f"Classes were made {equal} by leaving out rows of the larger ones.": settings.equal_classes,
        f"Rows were matched across the classes on {', '.join(settings.match)}.": settings.match,
        f"Training and validation rows come from {', '.join(settings.train_from)}.": settings.train_from,
        f"Test rows come from {', '.join(settings.named_tests)}.": settings.test_from,
        "The test texts are those of the version before, apart from corrections.": settings.keep_test,
        f"The test rows are those of the splits {settings.tests_of}.": settings.tests_of,
        "Labels that are only presumed from the source were not used.": settings.human_labels,
        f"The model's text is {fields}, normalised.": True,
        "Question framing was taken out of every headline and claim.": rules.drop_questions,
        "Lines that a source repeats, and publishers' names, were taken out of it.": rules.format == 1
        and (rules.boilerplate or rules.openings or rules.names or rules.domains),
        **dict.fromkeys(manifest.repairs.sentences(quoting=False), True),
    }
    described = [sentence for sentence, applies in sentences.items() if applies]
    return described + [_treatment(step) for step in manifest.treatments]


def default_title(languages: Counter[str], target: str | None) -> str:
    main = [code for code, rows in languages.most_common(3) if rows * 10 >= languages.total()]
    names = " and ".join(profile(code).name for code in main if code != "und")
    kind = {"label": "fake-news", "topic": "news topic"}.get(target or "", "news classification")
    title = f"{names} {kind} data set".strip()
    return title[0].upper() + title[1:]


def label_bases(counts: Counter[str]) -> dict[str, int]:
    return {BASES[basis]: rows for basis, rows in counts.most_common()}


def claim_wordings(counts: dict[str, int]) -> dict[str, int]:
    """`claims.worded_by` in words."""
    return {
        _WORDED_BY.get(way) or f"The {without_folders(way)}, confirmed by a person": rows
        for way, rows in counts.items()
    }


def name_of_test(test: str) -> str:
    return "cross-validation" if test == CROSS_VALIDATION else test


def losses(results: Sequence[Scores]) -> list[str]:
    """A sentence for each model that does not beat a floor."""
    verdicts = ((scores, floor_verdict(scores, results)) for scores in results if not scores.floor)
    return [
        f"On {name_of_test(scores.test)}, the model {without_folders(verdict)}"
        for scores, verdict in verdicts
        if verdict
    ]


def model_notes(results: Sequence[Scores]) -> list[str]:
    """What each model is, and why a score on unseen publishers is missing or too low."""
    models = [scores for scores in results if not scores.floor]
    described = {each.model: each.description or _DESCRIPTIONS.get(each.model) for each in models}
    notes = [
        *(f"The model `{model}`: {text.rstrip('.')}." for model, text in described.items() if text),
        *(each.unseen_note for each in models if each.unseen),
        *(f"{each.title}: {each.curve_note}" for each in models if each.curve_note),
    ]
    return list(dict.fromkeys(map(without_folders, filter(None, notes))))


def interval(ends: tuple[float | None, float | None] | None) -> str | None:
    return f"{ends[0]:.3f} to {ends[1]:.3f}" if ends and None not in ends else None


def without_folders(name: str) -> str:
    """A model's name with a local path cut down to its last part, since a path can name its owner."""
    return _FOLDERS.sub("", name)


def _unseen_publishers(manifest: Manifest) -> str:
    unknown, settings = manifest.tests_without_publisher, manifest.settings
    if unknown is None or manifest.pinned or settings.keep_test or settings.tests_of:
        return "Whether a publisher of test rows also has training rows was not measured."
    if unknown:
        return f"The publisher of {counted(unknown, 'test row')} is not known, and may be seen in training."
    return "No test row comes from a publisher seen in training."


def _treatment(step: dict[str, Any]) -> str:
    methods = ", ".join(step.get("methods") or [step.get("method", "")])
    models = step.get("models") or [step.get("model")]
    names = ", ".join(filter(None, models.values() if isinstance(models, dict) else models))
    how = f"{methods}; {without_folders(names)}" if names else methods
    if step.get("step") == "summarize":
        return f"Long texts of every class were summarised ({how})."
    whose = f"the class {step['only']}" if step.get("only") else "every class"
    return f"Training rows of {whose} were augmented ({how})."
