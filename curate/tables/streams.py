"""Opening a file, gzipped or not, within the limits on its decompressed size."""

import codecs
import gzip
import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from curate.schemas.errors import UsageError
from curate.schemas.limits import ALWAYS_DECOMPRESSED, HIGHEST_COMPRESSION, LARGEST_DECOMPRESSED

CHUNK = 2**20
_BYTE_ORDER_MARKS = (
    ((codecs.BOM_UTF8,), "utf-8-sig"),
    ((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE), "utf-32"),
    ((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE), "utf-16"),
)


def format_of(path: Path) -> str:
    """`.csv` for `news.csv` and for `NEWS.CSV.GZ`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def is_gzipped(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def check_expansion(decompressed: int, compressed: int, largest: int = LARGEST_DECOMPRESSED) -> None:
    if decompressed > largest:
        raise UsageError(
            f"it decompresses to more than the limit of {largest // 2**30} GB. Split it into smaller files."
        )
    if decompressed > max(ALWAYS_DECOMPRESSED, HIGHEST_COMPRESSION * compressed):
        raise UsageError(
            f"it decompresses to more than the limit of {HIGHEST_COMPRESSION} times its size, which real "
            "tables do not. If you trust it, save it uncompressed."
        )


@contextmanager
def open_bytes(path: Path) -> Iterator[io.BufferedReader]:
    with path.open("rb") as file:
        if not is_gzipped(path):
            yield file
            return
        # Reading ahead refuses a bomb before any time goes into parsing it.
        ahead = _Decompressed(file)
        while ahead.read(CHUNK) and ahead.size * 2 > HIGHEST_COMPRESSION * (file.tell() - 2**17):
            pass
        file.seek(0)
        yield io.BufferedReader(_Decompressed(file), CHUNK)


@contextmanager
def open_text(path: Path, encoding: str | None = None) -> Iterator[IO[str]]:
    """UTF-8, unless a byte-order mark or `encoding` says otherwise. Line ends are left as they are."""
    with open_bytes(path) as file:
        start = file.peek(4)
        marked = next((name for marks, name in _BYTE_ORDER_MARKS if start.startswith(marks)), None)
        with io.TextIOWrapper(file, marked or encoding or "utf-8", newline="") as text:
            yield text


class _Decompressed(io.RawIOBase):
    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._gzip = gzip.GzipFile(fileobj=file)
        self.size = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count = self._gzip.readinto(buffer)
        self.size += count
        check_expansion(self.size, self._file.tell())
        return count
