"""Opening a file, gzipped or not, within the limits on its decompressed size."""

import codecs
import io
import shutil
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from isal import igzip, isal_zlib

from curate.schemas.errors import UsageError
from curate.schemas.limits import ALWAYS_DECOMPRESSED, HIGHEST_COMPRESSION, LARGEST_DECOMPRESSED

CHUNK = 2**20
_ENCODING_SAMPLE = 2**16
_DECODED_AT_A_TIME = 2**16
_DAMAGED: Any = (igzip.BadGzipFile, EOFError, isal_zlib.error, zlib.error)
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
        while ahead.read(CHUNK) and ahead.size * 2 > HIGHEST_COMPRESSION * (
            file.tell() - igzip.READ_BUFFER_SIZE
        ):
            pass
        file.seek(0)
        yield io.BufferedReader(_Decompressed(file), CHUNK)


@contextmanager
def open_seekable(path: Path) -> Iterator[IO[bytes]]:
    with open_bytes(path) as file:
        if not is_gzipped(path):
            yield file
            return
        with tempfile.TemporaryFile() as copy:
            shutil.copyfileobj(file, copy, CHUNK)
            copy.seek(0)
            yield copy


@contextmanager
def open_text(path: Path, encoding: str | None = None) -> Iterator[io.TextIOWrapper]:
    """UTF-8, unless a byte-order mark or `encoding` says otherwise. Line ends are left as they are."""
    with open_bytes(path) as file:
        start = file.peek(4)
        marked = next((name for marks, name in _BYTE_ORDER_MARKS if start.startswith(marks)), None)
        if encoding and not marked:
            _check_encoding(encoding, file.read(_ENCODING_SAMPLE))
    with open_bytes(path) as file, io.TextIOWrapper(file, marked or encoding or "utf-8", newline="") as text:
        text._CHUNK_SIZE = _DECODED_AT_A_TIME  # type: ignore[attr-defined]
        yield text


def read_text(path: Path, encoding: str | None = None, name: object = None) -> str:
    """A user's text file, whole."""
    with unreadable_explained(name or path, encoding), open_text(path, encoding) as file:
        if "\0" in (text := file.read()):
            raise UnicodeError
        return text


@contextmanager
def unreadable_explained(name: object, encoding: str | None) -> Iterator[None]:
    """Turn whatever is wrong with a file into a UsageError that names it."""
    try:
        yield
    except UsageError as error:
        raise UsageError(f"Cannot read {name}: {error}") from error
    except UnicodeError as error:
        raise UsageError(
            f"Cannot read {name}: it is not {encoding or 'UTF-8'} text. Name its encoding with --encoding: "
            "Excel's plain CSV is windows-1256 on a Persian, Arabic or Urdu Windows, and windows-1252 on an "
            "English one. Or save it again as UTF-8 (in Excel, 'CSV UTF-8')."
        ) from error
    except _DAMAGED as error:
        raise UsageError(
            f"Cannot read {name}: it is damaged or cut short ({error}). Get it again."
        ) from error


def _check_encoding(encoding: str, start: bytes) -> None:
    try:
        "".encode(encoding)
    except LookupError as error:
        raise UsageError(f"{encoding!r} is not an encoding. Use a name such as windows-1256.") from error
    # A code page accepts any bytes, so it would turn UTF-8 into nonsense with no error.
    if not codecs.lookup(encoding).name.startswith("utf") and not start.isascii():
        with suppress(UnicodeError):
            codecs.getincrementaldecoder("utf-8")().decode(start, final=len(start) < _ENCODING_SAMPLE)
            raise UsageError(f"it is UTF-8 text, not {encoding}. Leave --encoding out.")


class _Decompressed(io.RawIOBase):
    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._gzip = igzip.GzipFile(fileobj=file)  # type: ignore[no-untyped-call]
        self.size = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count = self._gzip.readinto(buffer)
        self.size += count
        check_expansion(self.size, self._file.tell())
        return count
