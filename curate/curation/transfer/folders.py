"""Folders and zips: their tables, their articles of one file each, and what the folders' names say."""

import os
import re
import shutil
import tempfile
import zipfile
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from statistics import mode
from typing import Any, NamedTuple

from curate.curation.transfer.fields import FOLDER_LABEL, FOLDER_SPLIT, expected_names
from curate.curation.transfer.inputs import InputTable, storable
from curate.curation.transfer.labels import class_of, label_key
from curate.curation.transfer.options import ImportOptions
from curate.schemas.errors import UsageError
from curate.tables.columns import column_key, table_words
from curate.tables.delimited import has_header
from curate.tables.json_rows import json_records
from curate.tables.reader import is_table
from curate.tables.sources import Frame, Table, each_table
from curate.tables.streams import check_expansion, format_of, read_text, unreadable_explained

_MOST_NOTES = 5
_FILES_THAT_DECIDE = 5
_NAME_IS_UTF8 = 0x800
_BETWEEN_WORDS = re.compile(r"[\s\d_.-]+")


class FoundFile(NamedTuple):
    path: Path
    shown: Path
    """Its path for the user, which goes through the zip if it lies in one."""


def gather_inputs(
    tables: Table, options: ImportOptions, stack: ExitStack
) -> tuple[list[InputTable], list[str]]:
    """What is to be read, and the names of the files in folders that are not. `stack` keeps unpacked zips."""
    named, found = [], []
    for table in each_table(tables):
        if isinstance(table, Path) and (table.is_dir() or table.suffix.lower() == ".zip"):
            inside = list(_walk(table) if table.is_dir() else _unpack(table, stack))
            if not any(is_table(each.shown) and not _is_notice(each) for each in inside):
                raise UsageError(f"{table} holds no tables, and no .txt or .json files. Check the path.")
            found += inside
        else:
            named.append(table)
    files = (each for each in named if isinstance(each, Path) and each.is_file())
    loose: dict[Path | Frame, FoundFile] = {each: FoundFile(each, each.resolve()) for each in files}
    if len(loose) == 1 and not _is_label(next(iter(loose.values())).shown.parent.name, options):
        loose = {}
    readable = [each for each in found if is_table(each.shown) and not _is_notice(each)]
    documents = _documents([*loose.values(), *readable], options)
    inputs = [InputTable(each, options) for each in named if loose.get(each) not in documents]
    tables_found = [each for each in readable if each not in documents]
    # A few texts that lie directly beside tables describe them.
    with_tables = {each.shown.parent for each in tables_found}
    texts = Counter(each.shown.parent for each in documents)
    with_notes = {folder for folder in with_tables if texts[folder] <= _MOST_NOTES}
    articles = [each for each in documents if each.path in loose or each.shown.parent not in with_notes]
    if chosen := [*tables_found, *articles]:
        root = Path(os.path.commonpath([each.shown.parent for each in chosen]))
        cells = _folder_cells(tables_found, articles, root, options)
        inputs += [
            InputTable(each.path, options, each.shown, cells[each], is_optional=True) for each in tables_found
        ]
        if articles:
            records = _Articles({each: cells[each] for each in articles}, root, options.encoding)
            inputs.append(InputTable(Frame(records), options, root))
    read = set(chosen)
    return inputs, [storable(each.shown.name) for each in found if each not in read]


@dataclass(frozen=True)
class _Articles:
    """A row for each file. The files are read anew on each pass, so that they are never all in memory."""

    cells: dict[FoundFile, dict[str, str]]
    root: Path
    encoding: str | None

    def __iter__(self) -> Iterator[dict[str, Any]]:
        for found, cells in self.cells.items():
            relative = Path(storable(found.shown.relative_to(self.root)))
            place = {"file": relative.as_posix(), "folder": storable(found.shown.parent.name), **cells}
            if format_of(found.shown) != ".json":
                yield place | {"text": read_text(found.path, self.encoding, relative)}
                continue
            with unreadable_explained(relative, self.encoding):
                records = list(json_records(found.path, self.encoding))
                if not all(isinstance(record, dict) for record in records):
                    raise UsageError("it holds no article. Move it out of the folder.")
            yield from (place | record for record in records)


def _walk(folder: Path) -> Iterator[FoundFile]:
    root = folder.resolve()
    for parent, folders, names in os.walk(root, onerror=_refuse):
        folders[:] = sorted(name for name in folders if not _is_hidden(name))
        paths = (Path(parent, name) for name in sorted(names) if not _is_hidden(name))
        yield from (FoundFile(path, path) for path in paths if path.is_file())


def _refuse(error: OSError) -> None:
    raise error


def _unpack(path: Path, stack: ExitStack) -> Iterator[FoundFile]:
    """Members are unpacked under numbers, so their own names never reach the file system."""
    scratch, root = Path(stack.enter_context(tempfile.TemporaryDirectory())), path.resolve()
    try:
        with unreadable_explained(path, None), zipfile.ZipFile(path) as archive:
            check_expansion(sum(member.file_size for member in archive.infolist()), path.stat().st_size)
            for number, member in enumerate(sorted(archive.infolist(), key=lambda each: each.filename)):
                parts = [part for part in re.split(r"[/\\]", _member_name(member)) if part.strip(".")]
                if member.is_dir() or not parts or any(map(_is_hidden, parts)):
                    continue
                shown = Path(f"{root}/{'/'.join(parts)}")
                target = scratch / f"{number}{format_of(shown)}{'.gz' * (shown.suffix.lower() == '.gz')}"
                if is_table(shown):
                    with archive.open(member) as packed, target.open("wb") as file:
                        shutil.copyfileobj(packed, file)
                yield FoundFile(target, shown)
    except (zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        raise UsageError(
            f"Cannot read {path}: it is damaged, or it needs a password or another program to open it. "
            "Unpack it, and import the folder."
        ) from error


def _member_name(member: zipfile.ZipInfo) -> str:
    # macOS writes names in UTF-8 without saying so.
    if not member.flag_bits & _NAME_IS_UTF8:
        with suppress(UnicodeError):
            return member.filename.encode("cp437").decode()
    return member.filename


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "~$", "__MACOSX"))


def _is_notice(found: FoundFile) -> bool:
    return column_key(found.shown.name.partition(".")[0]) in table_words("notices")


def _documents(files: Sequence[FoundFile], options: ImportOptions) -> dict[FoundFile, None]:
    """The files that hold one article each. The first few of each kind in a folder decide for the others."""
    alike: dict[tuple[Path, str], list[FoundFile]] = defaultdict(list)
    for found in files:
        if (ending := format_of(found.shown)) in (".txt", ".json") and not options.no_header:
            alike[found.shown.parent, ending].append(found)
    documents = set()
    for group in alike.values():
        if mode(_is_document(found, options) for found in group[:_FILES_THAT_DECIDE]):
            documents.update(group)
    return dict.fromkeys(found for found in files if found in documents)


def _is_document(found: FoundFile, options: ImportOptions) -> bool:
    with unreadable_explained(found.shown, options.encoding):
        if format_of(found.path) == ".json":
            return len(list(islice(json_records(found.path, options.encoding), 2))) == 1
        return not has_header(found.path, set(map(column_key, expected_names(options))), options.encoding)


def _folder_cells(
    tables: Sequence[FoundFile], articles: Sequence[FoundFile], root: Path, options: ImportOptions
) -> dict[FoundFile, dict[str, str]]:
    """Each file's label and split, from the names of its folders and from a table's own name."""
    names = {each: each.shown.parent.relative_to(root).parts for each in (*tables, *articles)}
    names |= {each: (*names[each], each.shown.name.partition(".")[0]) for each in tables}
    classes = {path: [name for name in path if not _split_in([name], whole=True)] for path in names.values()}
    labelled = {
        path: places[-1]
        for path, its in classes.items()
        if (places := [place for place, name in enumerate(its) if _is_label(name, options)])
    }
    # The folder that holds all the files may be named after the subject, as `fake news` is.
    is_one_class = not labelled and _is_label(root.stem, options) and not _BETWEEN_WORDS.search(root.stem)
    usual_place = min(labelled.values(), default=None)
    cells = {}
    for path, its in classes.items():
        # A folder beside a labelled one names a class too, even in a word that is not known.
        place = labelled.get(path, len(its) if usual_place is None else usual_place)
        label = root.stem if is_one_class else "".join(its[place : place + 1])
        split = _split_in(path) if len(classes) > 1 else None
        cells[path] = {
            name: storable(value) for name, value in ((FOLDER_LABEL, label), (FOLDER_SPLIT, split)) if value
        }
    return {found: cells[path] for found, path in names.items()}


def _is_label(name: str, options: ImportOptions) -> bool:
    stated = map(label_key, (*options.fake, *options.authentic))
    return bool(class_of(name, rating=True)) or label_key(name) in stated


def _split_in(names: Sequence[str], *, whole: bool = False) -> str | None:
    for name in reversed(names):
        words = set(map(column_key, [name] if whole else _BETWEEN_WORDS.split(name)))
        if len(parts := [part for part in ("train", "val", "test") if words & table_words(part)]) == 1:
            return parts[0]
    return None
