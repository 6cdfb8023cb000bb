"""What `curate build-splits` and `curate diff` print."""

import shlex
from pathlib import Path

from curate.console.terminal import show, show_paragraph, show_table
from curate.console.wording import counted
from curate.curation.splitting.differences import Difference
from curate.schemas.splits import Manifest
from curate.store.changes import LEFT_OUT_FILE

MOST_CLASS_COLUMNS = 5
CHANGES_SHOWN = 10


def show_splits(manifest: Manifest, *, is_new: bool = True) -> None:
    files, name = manifest.files, manifest.version_name
    title = f"Wrote {name} to splits/{manifest.name}" if is_new else f"Nothing has changed, so {name} stands"
    show_paragraph(f"{title}.")
    classes = sorted({name for file in files.values() for name in file.labels})
    table = [["rows", *(file.rows for file in files.values())]]
    table += [[name, *(file.labels.get(name, 0) for file in files.values())] for name in classes]
    if len(classes) <= MOST_CLASS_COLUMNS:
        headers, *rows = zip(["split", *files], *table, strict=True)
        show_table(list(map(str, headers)), rows)
    else:
        show_table([manifest.settings.target, *files], table)
    if manifest.left_out:
        show_table([f"left out (see {LEFT_OUT_FILE})", "rows"], manifest.left_out_in_words.items())
    notes = [*manifest.notes, *manifest.repairs.sentences()]
    if is_new and manifest.continues:
        command = shlex.join(["curate", "diff", manifest.continues, name])
        notes.insert(0, f"It continues {manifest.continues}. `{command}` lists what changed.")
    for note in notes:
        show_paragraph(note, hanging="")
    if notes:
        show()


def show_difference(found: Difference, output: Path | None) -> None:
    if found.rows.empty:
        show(f"{found.old} and {found.new} hold the same rows, labels and texts.")
        return
    show_table([f"from {found.old} to {found.new}", "rows"], found.counts.items())
    shown = found.rows.groupby("change", sort=False).head(CHANGES_SHOWN).fillna("")
    # Terminals draw many scripts badly, so texts are left to the file and to `curate show`.
    shown.loc[shown["change"] == "reworded", ["before", "after"]] = ""
    show_table(list(shown.columns), shown.to_numpy().tolist())
    if output:
        show(f"Wrote {counted(len(found.rows), 'change')} to {output}.")
    elif len(shown) < len(found.rows) or found.reworded:
        show_paragraph(
            f"This lists up to {CHANGES_SHOWN} rows of each kind. `-o FILE` writes all, with their texts."
        )
