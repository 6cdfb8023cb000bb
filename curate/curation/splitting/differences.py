"""How one version of splits differs from another."""

from dataclasses import dataclass

import pandas as pd
from xxhash import xxh3_64_intdigest

from curate.console.wording import tallied
from curate.schemas.splits import Manifest
from curate.store.changes import read_by_id, same_class
from curate.store.splits import iter_split
from curate.store.versions import read_manifest
from curate.store.workspace import Workspace

COLUMNS = ["id", "change", "part", "before", "after"]


@dataclass(frozen=True)
class Difference:
    """Ids of rows. A row that is in both versions can have changed in several ways."""

    old: str
    new: str
    added: list[str]
    removed: list[str]
    relabelled: list[str]
    reworded: list[str]
    moved: list[str]
    rows: pd.DataFrame
    """A line for each change, in `COLUMNS`. `before` and `after` are labels, texts or parts."""

    @property
    def ids(self) -> dict[str, list[str]]:
        return {name: getattr(self, name) for name in ("added", "removed", "relabelled", "reworded", "moved")}

    @property
    def counts(self) -> dict[str, int]:
        return {change: len(ids) for change, ids in self.ids.items()}

    def __str__(self) -> str:
        return tallied(self.counts.items())


def diff_versions(workspace: Workspace, old: str, new: str) -> Difference:
    """Any two splits can be compared, also those of different names."""
    first, second = read_manifest(workspace, old), read_manifest(workspace, new)
    before, after = _read(workspace, first), _read(workspace, second)
    added, removed = after.drop(before.index, errors="ignore"), before.drop(after.index, errors="ignore")
    both = after.join(before.add_suffix("_before"), how="inner")
    relabelled = both[both["label"] != both["label_before"]]
    relabelled = relabelled.loc[
        [not same_class(*pair) for pair in relabelled[["label", "label_before"]].to_numpy()]
    ]
    reworded = both[both["text"] != both["text_before"]]
    moved = both[both["part"] != both["part_before"]]
    old_texts, new_texts = (
        reworded.index.map(
            read_by_id(workspace, each, "text", ids=list(reworded.index)) if len(reworded) else {}
        )
        for each in (first, second)
    )
    changes = {
        "added": added.assign(after=added["label"]),
        "removed": removed.assign(before=removed["label"]),
        "relabelled": relabelled.assign(before=relabelled["label_before"], after=relabelled["label"]),
        "reworded": reworded.assign(before=old_texts, after=new_texts),
        "moved": moved.assign(before=moved["part_before"], after=moved["part"]),
    }
    lines = [
        rows.reset_index().assign(change=change).reindex(columns=COLUMNS).astype("str")
        for change, rows in changes.items()
    ]
    return Difference(
        first.version_name,
        second.version_name,
        **{change: rows.index.tolist() for change, rows in changes.items()},
        rows=pd.concat(lines, ignore_index=True),
    )


def _read(workspace: Workspace, manifest: Manifest) -> pd.DataFrame:
    """By id: the part, the label and a hash of the text. A row in several test sets counts in the first."""
    batches = [
        rows[["id", "label"]].assign(
            part=part, text=[xxh3_64_intdigest(text.encode()) >> 1 for text in rows["text"]]
        )
        for part in manifest.files
        for rows in iter_split(workspace, manifest.version_name, part)
    ]
    return pd.concat(batches).drop_duplicates("id").set_index("id").sort_index()
