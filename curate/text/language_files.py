"""Reads the language files: those that come with curate, and a workspace's own, laid over them.

Most code that needs a language has no workspace at hand. A workspace therefore puts its files in use for
the length of a command, with `using`, and everything that is derived from a file is `cached` for each set.
"""

import re
import tomllib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from difflib import get_close_matches
from functools import cache, lru_cache, partial, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar

from curate.schemas.errors import UsageError

if TYPE_CHECKING:
    from curate.schemas.languages import LanguageTable

T = TypeVar("T", bound="LanguageTable")
Arguments = ParamSpec("Arguments")
Returned = TypeVar("Returned")
_Files = tuple[tuple[str, str], ...]

FOLDER = "languages"
SHIPPED = Path(__file__).with_name(FOLDER)
CODE = re.compile("[a-z]{2,3}")
_MOST_CACHED = 65536
_BEFORE_A_HEADING = re.compile(r"^(?=\[+[a-z_.]+\]+ *(?:#|$))", re.MULTILINE)

_in_this_thread: ContextVar[_Files | None] = ContextVar("language_files", default=None)
# A new thread inherits no context, so it takes the files that were last put in use in the process.
_in_this_process: list[_Files] = [()]


def read_own_files(root: Path) -> dict[str, str]:
    """The text of each of a workspace's language files, by language code."""
    files = {}
    for path in sorted((root / FOLDER).glob("[!.]*.toml")):
        if not CODE.fullmatch(path.stem):
            raise UsageError(f"{path} must be named after a language code, as in sw.toml. Rename it.")
        try:
            files[path.stem] = path.read_text("utf-8-sig")
        except UnicodeDecodeError as error:
            raise UsageError(f"{path} is not in UTF-8. Save it as UTF-8 and try again.") from error
    return files


@contextmanager
def using(files: Mapping[str, str]) -> Iterator[None]:
    """Lay these files over the shipped ones inside the block. A wrong file is a UsageError at once."""
    frozen = tuple(sorted(files.items()))
    token = _in_this_thread.set(frozen)
    _in_this_process.append(frozen)
    try:
        if frozen:
            _check_own_files()
        yield
    finally:
        del _in_this_process[-1 - _in_this_process[::-1].index(frozen)]
        _in_this_thread.reset(token)


def own_files() -> dict[str, str]:
    """The files in use, as plain data that can be saved with a model and given to `using` later."""
    return dict(_in_use())


def carried(function: Callable[..., Returned]) -> Callable[..., Returned]:
    """The function with the files in use, to be called in another process."""
    return partial(_call_using, own_files(), function)


def cached(function: Callable[Arguments, Returned]) -> Callable[Arguments, Returned]:
    """`functools.cache` for a function whose result depends on the language files."""

    @lru_cache(_MOST_CACHED)
    def remembered(_: _Files, *arguments: Any, **keywords: Any) -> Returned:
        return function(*arguments, **keywords)

    @wraps(function)
    def call(*arguments: Any, **keywords: Any) -> Returned:
        return remembered(_in_use(), *arguments, **keywords)

    return call


@cached
def codes() -> tuple[str, ...]:
    """The languages that have a file. Those that the workspace adds or extends come last."""
    shipped = {path.stem for path in SHIPPED.glob("*.toml")}
    return (*sorted(shipped - own_files().keys()), *own_files())


@cached
def table(kind: type[T], lang: str | None) -> T | None:
    """One language's table, or None if the language has no file or its file has no such table."""
    from pydantic import ValidationError

    from curate.text.normalise import normalise

    if lang is None or lang not in codes():
        return None
    written, own = _shipped(lang, kind.key), _own(lang).get(kind.key)
    if (written := written if own is None else _merged(written, own)) is None:
        return None
    try:
        return kind.model_validate(written, context={"normalise": partial(normalise, lang=lang)})
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(part for part in (kind.key, *first["loc"]) if isinstance(part, str))
        if first["type"] == "extra_forbidden" and len(first["loc"]) == 1:
            raise _unknown(lang, place, [f"{kind.key}.{field}" for field in kind.model_fields]) from error
        reason = first["msg"].removeprefix("Value error, ").replace("valid tuple", "list in square brackets")
        raise _wrong(lang, f"{place} is wrong: {reason}") from error


@cached
def tables(kind: type[T]) -> dict[str, T]:
    """The table of every language that has it, by language code."""
    return {code: found for code in codes() if (found := table(kind, code)) is not None}


def entries(kind: type[T], field: str, lang: str | None = None) -> list[str]:
    """One list of words or patterns, from one language's file or, with no `lang`, from every file."""
    used = (each for code, each in tables(kind).items() if lang in (None, code))
    return [entry for each in used for entry in getattr(each, field)]


def any_of(kind: type[T], field: str, lang: str | None = None) -> str:
    """The `entries` as the alternatives of one pattern. With none, it matches nothing."""
    return "|".join(entries(kind, field, lang)) or "(?!)"


def _in_use() -> _Files:
    files = _in_this_thread.get()
    return _in_this_process[-1] if files is None else files


def _call_using(
    files: dict[str, str], function: Callable[..., Returned], *given: Any, **named: Any
) -> Returned:
    with using(files):
        return function(*given, **named)


@cached
def _check_own_files() -> None:
    from curate.schemas.languages import table_types

    kinds = table_types()
    for code in own_files():
        for key in _own(code):
            if key not in kinds:
                raise _unknown(code, key, sorted(kinds))
            table(kinds[key], code)


@cached
def _own(code: str) -> dict[str, Any]:
    try:
        return tomllib.loads(own_files().get(code, ""))
    except tomllib.TOMLDecodeError as error:
        raise _wrong(code, f"this is not valid TOML: {error}") from error


def _shipped(code: str, key: str) -> Any:
    """Only the table that is asked for is parsed: parsing every file whole would slow each command."""
    headings = (f"[{key}]", f"[{key}.", f"[[{key}.")
    return tomllib.loads("".join(part for part in _sections(code) if part.startswith(headings))).get(key)


@cache
def _sections(code: str) -> list[str]:
    path = SHIPPED / f"{code}.toml"
    return _BEFORE_A_HEADING.split(path.read_text("utf-8")) if path.exists() else []


def _merged(shipped: Any, own: Any) -> Any:
    if isinstance(shipped, dict) and isinstance(own, dict):
        return shipped | {key: _merged(shipped.get(key), value) for key, value in own.items()}
    return shipped + own if isinstance(shipped, list) and isinstance(own, list) else own


def _unknown(code: str, key: str, known: list[str]) -> UsageError:
    return _wrong(
        code, f"{key} is not known. Choose from: {', '.join(get_close_matches(key, known) or known)}"
    )


def _wrong(code: str, reason: str) -> UsageError:
    return UsageError(f"In {FOLDER}/{code}.toml, {reason}. Mend the file and try again.")
