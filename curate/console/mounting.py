"""Makes a command of a function, and a group that imports a command only when it is run."""

import inspect
from collections.abc import Callable, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, get_origin

import typer
from typer.core import TyperCommand, TyperGroup

from curate.console.signatures import REQUIRED, Declaration, Declared, without_none
from curate.console.terminal import show_json, silenced
from curate.schemas.errors import wrong_paths_explained
from curate.schemas.options import Option

_OF_EVERY_COMMAND = (
    Declared(
        "as_json", bool, False, Option("Print one JSON object and nothing else.", flags=("--json",)), False
    ),
    Declared("quiet", bool, False, Option("Print no progress.", flags=("--quiet", "-q")), False),
    Declared("elsewhere", Path, None, Option("The workspace's folder.", "DIR", flags=("-C",)), False),
)


class LazyGroup(TyperGroup):
    summaries: Mapping[str, str]
    load: Callable[[str], Any]

    def list_commands(self, ctx: Any) -> list[str]:
        return list(self.summaries)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name in self.summaries:
            return self.load(cmd_name)
        if similar := get_close_matches(cmd_name, self.summaries):
            ctx.fail(f"No such command {cmd_name!r}. Did you mean {' or '.join(similar)}?")
        return None

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(self.summaries.items()))


class _Command(TyperCommand):
    word_lists: frozenset[str] = frozenset()

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Repeat the flag of a list option before each of its words, which is how Click takes a list."""
        flags = {flag for option in self.params if option.name in self.word_lists for flag in option.opts}
        spelled_out: list[str] = []
        taking = None
        for word in args:
            if word.startswith("--") or word in ("-h", "-o", "-q", "-C"):
                taking = word.partition("=")[0]
            elif taking in flags and spelled_out[-1] != taking:
                spelled_out.append(taking)
            spelled_out.append(word)
        return super().parse_args(ctx, spelled_out)


def group(
    name: str,
    callback: Callable[..., None],
    summaries: Mapping[str, str],
    load: Callable[[str], Any],
    **settings: Any,
) -> Any:
    """`callback` has the group's own options, and runs before the subcommand."""
    app = _app()
    app.callback(cls=LazyGroup, **settings)(callback)
    made: Any = typer.main.get_group(app)
    made.name, made.summaries, made.load = name, summaries, load
    return made


def command(name: str, function: Callable[..., Any]) -> Any:
    app = _app()
    app.command(name, cls=_Command)(callback_of(function))
    made: Any = typer.main.get_command(app)
    options = Declaration(function).options
    made.word_lists = frozenset(name for name, each in options.items() if each.option.takes_words)
    return made


def callback_of(function: Callable[..., Any]) -> Callable[..., None]:
    """A function that Typer can read, which calls `function` and prints its result."""
    declaration = Declaration(function)

    def run(
        context: typer.Context, as_json: bool, quiet: bool, elsewhere: Path | None, **values: Any
    ) -> None:
        if context.invoked_subcommand:
            return
        workspace = context.with_resource(type(context.obj)(elsewhere)) if elsewhere else context.obj
        sources = {name: context.get_parameter_source(name) for name in values}
        given = {
            name: values[name] for name, source in sources.items() if source and source.name != "DEFAULT"
        }
        with silenced(quiet), wrong_paths_explained(), workspace.languages():
            result = declaration.call(workspace, given)
            show_json(result.to_dict()) if as_json else result.show()
            if result.then:
                result.then()
        if result.exit_code:
            raise typer.Exit(result.exit_code)

    context = inspect.Parameter("context", inspect.Parameter.KEYWORD_ONLY, annotation=typer.Context)
    parameters = [context, *map(_parameter, [*declaration.options.values(), *_OF_EVERY_COMMAND])]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    run.__doc__ = function.__doc__
    return run


def _app() -> typer.Typer:
    return typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)


def _parameter(declared: Declared) -> inspect.Parameter:
    option, default = declared.option, declared.default
    kind = option.shell_type or without_none(declared.type)
    if get_origin(kind) is list and default is not REQUIRED:
        default = list(default or ()) or None
    shared: dict[str, Any] = {"help": option.help, "metavar": option.metavar, "case_sensitive": False}
    shared |= {"min": option.min, "max": option.max}
    if declared.positional:
        info = typer.Argument(**shared)
    else:
        flag, *others = declared.flags
        if kind is bool and default is not False:
            flag += f"/--no-{flag[2:]}"
        info = typer.Option(flag, *others, **shared)
    annotation = Annotated[kind if default is not None else kind | None, info]  # type: ignore[valid-type]
    return inspect.Parameter(
        declared.name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation
    )
