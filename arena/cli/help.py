"""Help and notices. They are plain text, as loading rich would take longer than all the rest."""

import inspect
import os
from collections import defaultdict
from typing import Any

import typer
from typer.core import TyperArgument, TyperCommand, TyperGroup, TyperOption

Context = Any
Formatter = Any
"""Typer gives no public name to the types that it passes as these."""
AnyCommand = TyperCommand | TyperGroup
Sections = dict[str, list[tuple[str, str]]]
"""Under each title, rows of a term and its meaning."""

_EXAMPLE = "Example: "
_WIDEST_TERM = 26


class Command(TyperCommand):
    def collect_usage_pieces(self, ctx: Context) -> list[str]:
        arguments = [each for each in self.params if isinstance(each, TyperArgument)]
        return [*map(_in_usage, arguments), "[OPTIONS]"]

    def format_help(self, ctx: Context, formatter: Formatter) -> None:
        write_help(self, ctx, formatter, {})


def write_help(command: AnyCommand, ctx: Context, page: Formatter, commands: Sections) -> None:
    """A paragraph of the command's docstring that starts with `Example: ` is set apart, whole."""
    command.format_usage(ctx, page)
    examples = []
    for paragraph in inspect.cleandoc(command.help or "").split("\n\n"):
        if paragraph.startswith(_EXAMPLE):
            examples.append(" ".join(paragraph.removeprefix(_EXAMPLE).split()))
        else:
            page.write_paragraph()
            page.write_text(paragraph)
    if examples:
        with page.section(_bold("Examples" if len(examples) > 1 else "Example")):
            page.write("".join(f"  {example}\n" for example in examples))
    for sections in (commands, _parameters(command, ctx)):
        terms = [len(term) for rows in sections.values() for term, _ in rows]
        width = max((length for length in terms if length <= _WIDEST_TERM), default=0)
        for title, rows in sections.items():
            with page.section(_bold(title)):
                page.write_dl([(term.ljust(width), text) for term, text in rows], col_max=width)


def _parameters(command: AnyCommand, ctx: Context) -> Sections:
    sections: Sections = defaultdict(list)
    for each in command.get_params(ctx):
        if isinstance(each, TyperArgument) and not each.hidden:
            sections["Arguments"].append((_value(each), _meaning(each)))
        elif isinstance(each, TyperOption) and not each.hidden:
            flags = ", ".join([*sorted(each.opts, key=len), *each.secondary_opts])
            term = flags if each.is_flag else f"{flags} {_value(each)}"
            sections[each.rich_help_panel or "Options"].append((term, _meaning(each)))
    return dict(sorted(sections.items(), key=lambda section: _place(section[0])))


def _place(title: str) -> int:
    return {"Arguments": -1, "Options": 1}.get(title, 0)


def _value(parameter: TyperArgument | TyperOption) -> str:
    choices = parameter.type_descriptor.choices or ()
    words = "|".join(str(getattr(choice, "value", choice)) for choice in choices)
    return parameter.metavar or words or parameter.name.upper()


def _in_usage(argument: TyperArgument) -> str:
    return _value(argument) if argument.required else f"[{_value(argument)}]"


def _meaning(parameter: TyperArgument | TyperOption) -> str:
    text, default = parameter.help or "", parameter.default
    if parameter.envvar:
        text += f" Or set {parameter.envvar}."
    if isinstance(parameter, TyperOption) and parameter.required:
        return f"{text} Required."
    if isinstance(parameter.show_default, str):
        return f"{text} Default: {parameter.show_default}."
    if isinstance(default, bool):
        if isinstance(parameter, TyperOption) and parameter.secondary_opts:
            flags = parameter.opts if default else parameter.secondary_opts
            return f"{text} Default: {flags[0]}."
    elif parameter.show_default and default not in (None, ""):
        return f"{text} Default: {default}."
    return text


def _bold(title: str) -> str:
    return typer.style(title, bold=True)


def notify(text: str, colour: str | None = None) -> None:
    """A line on standard error."""
    typer.secho(text, fg=None if os.environ.get("NO_COLOR") else colour, err=True)
