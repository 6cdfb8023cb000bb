"""What `curate edit` is asked to change: the same values, a mapping of values, or a table's own cells."""

from collections.abc import Mapping, Sequence

from curate.curation.transfer.choosing import Chosen
from curate.curation.transfer.correcting import apply_edits, by_hand
from curate.curation.transfer.edited import EditedTable
from curate.curation.transfer.fields import field_named
from curate.curation.transfer.options import Corrected
from curate.curation.transfer.values import EDITABLE, Edits, checked_value, editable_field
from curate.schemas.errors import UsageError
from curate.schemas.history import EXTRA
from curate.store.lookup import extra_columns, read_rows
from curate.store.workspace import Workspace
from curate.tables.cells import cell_text
from curate.tables.columns import listed, value_key

_MAPPED_BY_DEFAULT = ("fake_kind", "topic", "outlet")


def edit_chosen(
    workspace: Workspace,
    chosen: Chosen,
    named: Mapping[str, str],
    assignments: Sequence[str],
    mappings: Sequence[str],
    reason: str | None,
) -> Corrected:
    cause = by_hand("edit", reason)
    imported = extra_columns(workspace) if assignments or mappings else []
    written = {**named, **dict(_read_assignment(each, imported) for each in assignments)}
    values = {field: checked_value(field, value) for field, value in written.items()}
    if values and mappings:
        raise UsageError("--map changes only the rows that have its value. Give it in a command of its own.")
    if mappings:
        return apply_edits(workspace, _mapped_values(workspace, chosen.ids, mappings, imported), cause)
    if values:
        if len(chosen.ids) > 1 and any(values.get(field) for field in ("headline", "body")):
            raise UsageError("Several rows would get the same text. Edit one row, or give a table of texts.")
        return apply_edits(workspace, dict.fromkeys(chosen.ids, values), cause)
    if not any(cells.keys() & EDITABLE for cells in chosen.cells.values()):
        raise UsageError("Say what to change, with --label, --headline, --body, --topic, --set or --map.")
    table = _edits_in_table(workspace, chosen)
    reasons = {article_id: cells["reason"] for article_id, cells in chosen.cells.items() if "reason" in cells}
    result = apply_edits(workspace, table.edits, cause._replace(who=table.name), reasons)
    notes = [*result.notes, *table.notes]
    if chosen.other_columns:
        editable = ", ".join(EDITABLE)
        notes.append(f"Columns that were not read: {listed(chosen.other_columns)}. A table edits {editable}.")
    return result.model_copy(update={"notes": notes, "unchanged": len(chosen.ids) - result.rows})


def _edits_in_table(workspace: Workspace, chosen: Chosen) -> EditedTable:
    """An empty cell leaves its field as it is. A label settles a dispute, unless the table is an export."""
    table = EditedTable(workspace, chosen.table_name)
    for article_id, stored in read_rows(workspace, chosen.ids).items():
        cells = chosen.cells.get(article_id, {})
        try:
            values = {
                name: checked_value(name, cells[name], stored["lang"]) for name in EDITABLE if name in cells
            }
        except UsageError as error:
            raise UsageError(f"In {chosen.table_name}, at the id {article_id}: {error}") from error
        table.compare(stored, values, cells.get("changes", ""))
        if stored["conflict"] and "label" in values and "changes" not in cells:
            table.edits.setdefault(article_id, {})["label"] = values["label"]
    return table


def _read_assignment(written: str, imported: Sequence[str]) -> tuple[str, str]:
    column, equals, value = written.partition("=")
    if not equals:
        raise UsageError(f"--set cannot read {written!r}. Write it as COL=VALUE.")
    return editable_field(column, imported), value


def _mapped_values(
    workspace: Workspace, ids: Sequence[str], mappings: Sequence[str], imported: Sequence[str]
) -> Edits:
    """The edits that mappings such as `fake_kind:Clickbaits=clickbait` make in these rows."""
    rows = dict(sorted(read_rows(workspace, ids, with_text=False).items(), key=lambda each: each[1]["seq"]))
    edits: Edits = {}
    for mapping in mappings:
        fields, old, new = _read_mapping(mapping, imported)
        key = value_key(old)
        found = [
            (id_, field) for id_, row in rows.items() for field in fields if value_key(row.get(field)) == key
        ]
        if not found:
            present = {cell_text(row.get(field)) for row in rows.values() for field in fields} - {""}
            raise UsageError(
                f"No row has the value {old!r} there. The values are: {listed(sorted(present))}."
            )
        for article_id, field in found:
            edits.setdefault(article_id, {})[field] = checked_value(field, new)
    return edits


def _read_mapping(mapping: str, imported: Sequence[str]) -> tuple[list[str], str, str]:
    """A field and the imported column that it was read from are mapped together."""
    left, equals, new = mapping.partition("=")
    if not equals:
        raise UsageError(f"--map cannot read {mapping!r}. Write it as OLD=NEW, or as COL:OLD=NEW.")
    column, colon, old = left.partition(":")
    named = [editable_field(column, imported)] if colon else list(_MAPPED_BY_DEFAULT)
    if {"headline", "body"} & set(named):
        raise UsageError("--map changes categories, not texts. Use --headline or --body for one row.")
    own = {field_named(field.removeprefix(EXTRA)) for field in named} & set(_MAPPED_BY_DEFAULT)
    twins = [EXTRA + name for name in imported if field_named(name) in own]
    return list(dict.fromkeys([*named, *filter(None, own), *twins])), old if colon else left, new
