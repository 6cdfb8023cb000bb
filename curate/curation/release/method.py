"""How splits were made, in sentences for a reader of the data set card or the report."""

import re
from collections import Counter
from typing import Any

from curate.schemas.splits import Manifest, SplitSettings, TextRules
from curate.text.profiles import PROFILES

BASES = {
    "adjudicated": "The lead's ruling",
    "verdict": "A fact-checker's verdict",
    "imported": "A label in an imported file",
    "annotators": "Annotators' answers",
    "presumed": "Presumed from the source",
}
_DIVIDED = {
    "random": "at random, class by class",
    "source": "by publisher, so that the test's publishers are not seen in training",
    "time": "by date, with the latest in the test set",
}
_FOLDERS = re.compile(r"(?<![\w.-])(?:[A-Za-z]:|~|\.\.?)?[\\/](?:[^\\/,=()]+[\\/])+")


def describe_splits(manifest: Manifest) -> list[str]:
    """These sentences quote no row's text, and name no folder or endpoint of the user's."""
    known = {name: value for name, value in manifest.settings.items() if name in SplitSettings.model_fields}
    settings, rules = SplitSettings.model_validate(known), TextRules.model_validate(manifest.text)
    lines = len(rules.boilerplate) + len(rules.openings)
    outlets = len(rules.names) + len(rules.domains)
    fields = "the headline or claim alone" if rules.field == "headline" else "the headline and the body"
    rows = sum(file.rows for file in manifest.files.values())
    divided = "The other rows" if manifest.pinned else "Rows"
    sentences = {
        f"The classes are the values of {settings.target}.": settings.target != "label",
        f"{manifest.pinned:,} rows are in the split that they were published in.": manifest.pinned,
        f"{divided} were divided {_DIVIDED[settings.by]} (seed {settings.seed}).": manifest.pinned < rows,
        "Copies, near-copies and rows generated from one another form a group, and no group is split.": True,
        "Classes were made equal by leaving out rows of the larger ones.": settings.equal_classes,
        f"Rows were matched across the classes on {', '.join(settings.match)}.": settings.match,
        f"Training and validation rows come from {', '.join(settings.train_from)}.": settings.train_from,
        f"Test rows come from {', '.join(settings.named_tests)}.": settings.test_from,
        "Test rows were kept from earlier splits.": settings.keep_test or settings.tests_of,
        "Only labels that people gave were used.": settings.human_labels,
        f"The model's text is {fields}, normalised.": True,
        "Question framing was taken out of every headline and claim.": rules.drop_questions,
        f"Lines and bylines that a source repeats were taken out of it ({lines:,}).": lines,
        f"Outlets' names and domains were taken out of it ({outlets:,}).": outlets,
    }
    described = [sentence for sentence, applies in sentences.items() if applies]
    return described + [_treatment(step) for step in manifest.treatments]


def default_title(languages: Counter[str], manifest: Manifest | None = None) -> str:
    target = manifest.settings.get("target", "label") if manifest else "label"
    main = [code for code, rows in languages.most_common(3) if rows * 10 >= languages.total()]
    names = " and ".join(PROFILES[code].name for code in main if code in PROFILES)
    title = f"{names} {'fake-news' if target == 'label' else f'news {target}'} data set".strip()
    return title[0].upper() + title[1:]


def without_folders(name: str) -> str:
    """A model's name with a local path cut down to its last part, since a path can name its owner."""
    return _FOLDERS.sub("", name)


def _treatment(step: dict[str, Any]) -> str:
    methods = ", ".join(step.get("methods") or [step.get("method", "")])
    models = step.get("models") or [step.get("model")]
    names = ", ".join(filter(None, models.values() if isinstance(models, dict) else models))
    how = f"{methods}; {without_folders(names)}" if names else methods
    if step.get("step") == "summarize":
        return f"Long texts of every class were summarised ({how})."
    whose = f"the class {step['only']}" if step.get("only") else "every class"
    return f"Training rows of {whose} were augmented ({how})."
