"""Responses kept as WARC: one file for each crawl of a source, and one gzip member for each record."""

import gzip
import zlib
from collections.abc import Iterable
from contextlib import ExitStack
from datetime import UTC, datetime
from http import HTTPStatus
from io import BytesIO
from pathlib import Path
from typing import BinaryIO, NamedTuple
from uuid import uuid4

from warcio.archiveiterator import ArchiveIterator
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from curate.schemas.crawls import ArchivePlace
from curate.tables.files import force_to_disk, make_folder

FOLDER = "archive"
# warcio's own level, 9, takes longer than parsing and extracting the page.
GZIP_LEVEL = 2
_NOT_KEPT = frozenset({"content-encoding", "content-length", "transfer-encoding", "set-cookie"})
_PHRASES = {status.value: status.phrase for status in HTTPStatus}


class Archived(NamedTuple):
    url: str
    content: bytes
    content_type: str | None


class Archive(ExitStack):
    """The file is made by the first record."""

    def __init__(self, root: Path, source: str) -> None:
        super().__init__()
        self._root = root
        self._name = f"{FOLDER}/{source}/{datetime.now(UTC):%Y%m%d-%H%M%S}-{uuid4().hex[:6]}.warc.gz"
        self._file: BinaryIO | None = None

    def add_response(
        self, url: str, status: int, headers: Iterable[tuple[str, str]], body: bytes
    ) -> ArchivePlace:
        kept = [(name, value) for name, value in headers if name.lower() not in _NOT_KEPT]
        kept.append(("Content-Length", str(len(body))))
        http = StatusAndHeaders(f"{status} {_PHRASES.get(status, 'Unknown')}", kept, protocol="HTTP/1.1")
        return self._add(url, "response", body, http_headers=http)

    def add_resource(self, url: str, body: bytes) -> ArchivePlace:
        """A page that came inside an API's reply."""
        return self._add(url, "resource", body, warc_content_type="text/html; charset=utf-8")

    def force_to_disk(self) -> None:
        """Call it before the store refers to new records, so that a power cut cannot part the two."""
        if self._file:
            force_to_disk(self._root / self._name)

    def _add(self, url: str, kind: str, body: bytes, **details: object) -> ArchivePlace:
        plain = BytesIO()
        writer = WARCWriter(plain, gzip=False)
        writer.write_record(writer.create_warc_record(url, kind, BytesIO(body), len(body), **details))
        if self._file is None:
            path = self._root / self._name
            make_folder(path.parent)
            self._file = self.enter_context(path.open("xb"))
            force_to_disk(path.parent)
        offset = self._file.tell()
        length = self._file.write(gzip.compress(plain.getvalue(), GZIP_LEVEL))
        self._file.flush()
        return ArchivePlace(self._name, offset, length)


def read_member(root: Path, place: ArchivePlace) -> bytes:
    """Empty if the file is gone."""
    try:
        with (root / place.file).open("rb") as file:
            file.seek(place.offset)
            return file.read(place.length)
    except FileNotFoundError:
        return b""


def unpack(member: bytes) -> Archived | None:
    """None if the record is missing or damaged."""
    try:
        record = next(ArchiveIterator(BytesIO(gzip.decompress(member))))
    except (OSError, EOFError, StopIteration, zlib.error):
        return None
    headers = record.http_headers or record.rec_headers
    url = record.rec_headers.get_header("WARC-Target-URI")
    return Archived(url, record.raw_stream.read(), headers.get_header("Content-Type"))
