"""What `curate build-splits` prints."""

from curate.console.terminal import show, show_paragraph, show_table
from curate.schemas.splits import Manifest, TextRules
from curate.store.changes import LEFT_OUT_FILE

MOST_CLASS_COLUMNS = 5


def show_splits(manifest: Manifest) -> None:
    files, folder = manifest.files, f"splits/{manifest.name}"
    classes = sorted({name for file in files.values() for name in file.labels})
    table = [["rows", *(file.rows for file in files.values())]]
    table += [[name, *(file.labels.get(name, 0) for file in files.values())] for name in classes]
    if len(classes) <= MOST_CLASS_COLUMNS:
        headers, *rows = zip(["split", *files], *table, strict=True)
        show_table(list(map(str, headers)), rows, f"Wrote {folder}")
    else:
        show_table([manifest.settings.target, *files], table, f"Wrote {folder}")
    if manifest.left_out:
        show_table([f"left out (see {LEFT_OUT_FILE})", "rows"], manifest.left_out_in_words.items())
    notes = [*manifest.notes, *_repairs(manifest.text)]
    for note in notes:
        show_paragraph(note, hanging="")
    if notes:
        show()


def _repairs(rules: TextRules) -> list[str]:
    counts = {
        "repeated lines": len(rules.boilerplate) + len(rules.openings),
        "outlets' names": len(rules.names),
        "domains": len(rules.domains),
    }
    listed = ", ".join(f"{what} ({count:,})" for what, count in counts.items() if count)
    return [f"Taken out of the model's text: {listed}. manifest.json lists them."] if listed else []
