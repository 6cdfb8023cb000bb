import pandas as pd

from curate.curation.splitting.build import build_splits
from curate.curation.transfer.importing import import_files
from curate.curation.transfer.options import ImportOptions
from curate.schemas.splits import SplitSettings
from curate.store.splits import read_split


def imported(workspace, path, **options):
    import_files(workspace, [path], ImportOptions(**options))
    return workspace


def build(workspace, **options):
    """A fresh draw, unless the test rows are kept."""
    return grow(workspace, **{"fresh": not options.get("keep_test"), **options})


def grow(workspace, **options):
    """The manifest of the next version, and the rows of all its parts with their `part`."""
    manifest = build_splits(workspace, SplitSettings(**options))
    parts = [read_split(workspace, manifest.name, part).assign(part=part) for part in manifest.files]
    return manifest, pd.concat(parts, ignore_index=True)


def counts(rows):
    """By part: (fake, authentic)."""
    table = pd.crosstab(rows["part"], rows["label"])
    return {part: (line["fake"], line["authentic"]) for part, line in table.iterrows()}


def ids(rows):
    return {part: set(members) for part, members in rows.groupby("part")["id"]}
