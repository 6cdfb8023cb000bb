"""The options of a command, read from its function.

A parameter is the `workspace`, an option (`Annotated` with an `Option`), or a settings record. A record's
fields that have an `Option` become options too, so that each default is written in one place.
"""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from types import NoneType, UnionType
from typing import Annotated, Any, Union, get_args, get_origin

from curate.schemas.errors import UsageError
from curate.schemas.options import Option

REQUIRED = inspect.Parameter.empty


@dataclass(frozen=True)
class Declared:
    name: str
    type: Any
    default: Any
    option: Option
    positional: bool
    record: str | None = None
    """The function's parameter whose record has this field."""

    @property
    def flags(self) -> tuple[str, ...]:
        return self.option.flags or ("--" + self.name.replace("_", "-"),)


class Declaration:
    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function
        parameters = dict(inspect.signature(function).parameters)
        self.takes_workspace = parameters.pop("workspace", None) is not None
        self.records: dict[str, Any] = {}
        found: list[Declared] = []
        for name, parameter in parameters.items():
            if get_origin(parameter.annotation) is Annotated:
                kind, option = get_args(parameter.annotation)
                positional = parameter.kind is not parameter.KEYWORD_ONLY
                found.append(Declared(name, kind, parameter.default, option, positional))
            else:
                self.records[name] = parameter.annotation
                found.extend(_fields(name, parameter.annotation))
        self.options = {each.name: each for each in sorted(found, key=lambda each: not each.positional)}
        if len(self.options) < len(found):
            raise TypeError(f"{function.__name__} declares an option twice")

    def call(self, workspace: Any, given: dict[str, Any]) -> Any:
        """Call the function with the options that the user gave. The others keep their defaults."""
        arguments = {name: value for name, value in given.items() if self.options[name].record is None}
        for parameter, record in self.records.items():
            fields = {name: value for name, value in given.items() if self.options[name].record == parameter}
            arguments[parameter] = validated(record, fields)
        if self.takes_workspace:
            arguments["workspace"] = workspace
        return self.function(**arguments)


def validated(kind: Any, value: Any, name: str = "") -> Any:
    """The value as that type, or a UsageError that names the option."""
    from pydantic import TypeAdapter, ValidationError

    try:
        return TypeAdapter(kind).validate_python(value)
    except ValidationError as error:
        first = error.errors()[0]
        option = name or next(iter(first["loc"]), "The request")
        raise UsageError(f"{option} cannot be {first['input']!r:.80}. {first['msg']}.") from error


def without_none(kind: Any) -> Any:
    """`X` for `X | None`."""
    if get_origin(kind) in (Union, UnionType):
        others = [each for each in get_args(kind) if each is not NoneType]
        return others[0] if len(others) == 1 else kind
    return kind


def _fields(parameter: str, record: Any) -> list[Declared]:
    return [
        Declared(
            name,
            field.annotation,
            REQUIRED if field.is_required() else field.get_default(call_default_factory=True),
            option,
            option.positional,
            parameter,
        )
        for name, field in record.model_fields.items()
        for option in field.metadata
        if isinstance(option, Option)
    ]
