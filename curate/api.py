"""Makes a command's function public: its options become checked keywords, and wrong ones a UsageError."""

import inspect
import os
import re
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from difflib import get_close_matches
from functools import wraps
from pathlib import Path
from typing import Any, get_args, get_origin

from curate.console.results import FrameResult, Result
from curate.console.signatures import Declaration, Declared, validated, without_none
from curate.console.terminal import silenced
from curate.schemas.errors import CurateError, UsageError, wrong_paths_explained
from curate.store.workspace import Workspace

_Parameter = inspect.Parameter
_LISTS_OF_TEXTS = ("texts", "columns", "ids")
_COMMAND = re.compile(r"(?:`|^ *)curate [^`\n]*", re.MULTILINE)
_FLAG = re.compile(r"(?<![\w'-])--?[a-z][a-z-]*")


def public(function: Callable[..., Any]) -> Callable[..., Any]:
    declaration = Declaration(function)
    signature = _signature(declaration)

    def call(*arguments: Any, quiet: bool = False, **keywords: Any) -> Any:
        given = _bound(function.__name__, signature, arguments, keywords)
        with ExitStack() as stack, silenced(quiet), wrong_paths_explained(), _in_keywords(declaration):
            workspace = _opened(given.pop("workspace"), stack) if declaration.takes_workspace else None
            checked = {name: _checked(declaration.options[name], value) for name, value in given.items()}
            result = declaration.call(workspace, checked)
            return result.to_frame() if isinstance(result, FrameResult) else result

    helps = [f"{name}: {each.option.help}" for name, each in declaration.options.items()]
    call.__doc__ = "\n".join([inspect.getdoc(function) or "", "", *helps, "quiet: Print no progress."])
    call.__name__ = call.__qualname__ = function.__name__
    call.__module__ = "curate"
    call.__signature__ = signature  # type: ignore[attr-defined]
    return call


def public_reader(function: Callable[..., Any]) -> Callable[..., Any]:
    """The same checks for a function that has no command."""
    signature = inspect.signature(function)

    @wraps(function)
    def call(*arguments: Any, **keywords: Any) -> Any:
        given = _bound(function.__name__, signature, arguments, keywords)
        with ExitStack() as stack, wrong_paths_explained():
            for name, value in given.items():
                if name == "workspace":
                    given[name] = _opened(value, stack)
                elif name in _LISTS_OF_TEXTS:
                    given[name] = validated(list[str], _as_list(value), name)
                else:
                    given[name] = validated(signature.parameters[name].annotation, value, name)
            try:
                return function(**given)
            except (sqlite3.OperationalError, sqlite3.ProgrammingError) as error:
                if getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR) != sqlite3.SQLITE_ERROR:
                    raise
                raise UsageError(f"curate.{function.__name__}: {error}. Check columns and where.") from error

    return call


@contextmanager
def _in_keywords(declaration: Declaration) -> Iterator[None]:
    """Add the keywords for the flags that a message names. It may quote users' text, so none is replaced."""
    try:
        yield
    except CurateError as error:
        keywords: dict[str, str] = {}
        for name, each in declaration.options.items():
            is_switch = without_none(each.type) is bool
            keywords |= dict.fromkeys(each.flags, f"{name}=True" if is_switch else f"{name}=...")
            if is_switch:
                keywords[f"--no-{each.flags[0][2:]}"] = f"{name}=False"
        flags = dict.fromkeys(_FLAG.findall(_COMMAND.sub("", str(error))))
        if named := [f"{flag} is {keywords[flag]}" for flag in flags if flag in keywords]:
            error.args = (f"{error}\nIn Python: {', '.join(named)}",)
        raise


def _signature(declaration: Declaration) -> inspect.Signature:
    workspace = _Parameter("workspace", _Parameter.POSITIONAL_OR_KEYWORD, annotation=Workspace)
    options = [
        _Parameter(
            name,
            _Parameter.POSITIONAL_OR_KEYWORD if each.positional else _Parameter.KEYWORD_ONLY,
            default=each.default,
            annotation=each.type,
        )
        for name, each in declaration.options.items()
    ]
    quiet = _Parameter("quiet", _Parameter.KEYWORD_ONLY, default=False, annotation=bool)
    first = [workspace] if declaration.takes_workspace else []
    return inspect.Signature([*first, *options, quiet], return_annotation=Result)


def _bound(
    name: str, signature: inspect.Signature, arguments: tuple[Any, ...], keywords: dict[str, Any]
) -> dict[str, Any]:
    for keyword in keywords.keys() - signature.parameters.keys():
        choices = get_close_matches(keyword, signature.parameters) or signature.parameters
        raise UsageError(f"curate.{name} has no option {keyword!r}. Choose from: {', '.join(choices)}.")
    try:
        given = signature.bind(*arguments, **keywords).arguments
    except TypeError as error:
        raise UsageError(f"curate.{name}: {error}. `help(curate.{name})` shows how to call it.") from error
    # As on the command line, an option that is left empty keeps its default.
    return {
        key: value
        for key, value in given.items()
        if value is not None or signature.parameters[key].default is _Parameter.empty
    }


def _opened(workspace: Any, stack: ExitStack) -> Workspace:
    if isinstance(workspace, Workspace):
        stack.enter_context(workspace.languages())
        return workspace
    if isinstance(workspace, str | os.PathLike):
        return stack.enter_context(Workspace(os.fspath(workspace)))
    raise UsageError(f"The first argument must be a Workspace or its folder, not {type(workspace).__name__}.")


def _checked(declared: Declared, value: Any) -> Any:
    option, kind = declared.option, without_none(declared.type)
    if option.shell_type is not None:
        return value
    if isinstance(value, Workspace):
        value = value.root
    if isinstance(value, Mapping):
        if "=" not in (option.metavar or ""):
            raise UsageError(f"{declared.name} cannot be a dict.")
        value = [f"{key}={each}" for key, each in value.items()]
    if get_origin(kind) is list and value is not None:
        value = [_as_text(item) if get_args(kind) == (str,) else item for item in _as_list(value)]
    elif kind is str:
        value = _as_text(value)
    if declared.record is None or kind in (int, float):
        value = validated(declared.type, value, declared.name)
    if any(isinstance(each, Path) and "\0" in str(each) for each in _as_list(value)):
        raise UsageError(f"{declared.name} cannot be a path with a null character.")
    if option.min is not None and value < option.min:
        raise UsageError(f"{declared.name} cannot be {value}. It must be at least {option.min}.")
    if option.max is not None and value > option.max:
        raise UsageError(f"{declared.name} cannot be {value}. It must be at most {option.max}.")
    return value


def _as_list(value: Any) -> list[Any]:
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def _as_text(value: Any) -> Any:
    """In Python, people write a column's number, a label such as 0, or a path without quotes."""
    return str(value) if isinstance(value, int | float | os.PathLike) else value
