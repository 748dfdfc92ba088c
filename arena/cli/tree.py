"""Which commands there are, and who uses them. A command's module is loaded when it is called."""

from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

import typer
from typer.core import TyperGroup

from arena.cli.help import Command, Sections, write_help
from arena.errors import did_you_mean, quoted

if TYPE_CHECKING:
    from typer import _click
    from typer._click import Context, HelpFormatter
    from typer._click.shell_completion import CompletionItem


class Entry(NamedTuple):
    summary: str
    modules: str
    """In `arena.cli`, apart by spaces. Each has its commands in a Typer called `app`."""
    example: str = ""
    """Only a group of commands has one here. A command's own are in its docstring."""


AUDIENCES = {
    "For authors of bots": {
        "new": Entry("Write a working bot and its test into a new folder.", "local.new"),
        "rules": Entry("Read the rules, and score a hand.", "local.rules", "show partnership"),
        "check": Entry("Try a bot in every kind of decision.", "local.check"),
        "play": Entry("Play a match on this machine, with no server.", "local.play"),
        "compare": Entry("Find out whether one bot is better than another.", "local.compare"),
        "replay": Entry("Step through a match, or look into its faults.", "records.replay"),
        "export": Entry("Write matches' decisions as JSON Lines, to learn from.", "records.export"),
        "login": Entry("Keep an arena's address and your token.", "people.login"),
        "logout": Entry("Forget the login.", "people.login"),
        "whoami": Entry("Say which arena the commands reach, and as whom.", "people.login"),
        "bot": Entry(
            "Register bots, run them, and upload them.",
            "bots.registry bots.run bots.uploads",
            "register ada",
        ),
        "runtime": Entry("Show what an uploaded bot gets to run on.", "bots.runtime"),
        "ladder": Entry("Show a league's ratings.", "leagues.ladder"),
    },
    "For organisers": {
        "league": Entry(
            "Create leagues, and say who plays in them.", "leagues.league", "show main"
        ),
        "season": Entry(
            "Start seasons, follow them, and export their results.",
            "seasons.create seasons.season seasons.export",
            "create spring --bots random,greedy --wait",
        ),
        "match": Entry(
            "Look at matches, fetch their records, void them.", "matches.match", "list opening"
        ),
        "roster": Entry(
            "Import a class list, and erase a person.", "people.roster", "import class.csv"
        ),
        "owner": Entry("Say who may enter bots.", "people.owner", "registration invitation"),
        "token": Entry("Make, rotate and revoke tokens.", "people.token", "rotate --bot ada"),
        "verify": Entry("Check a match's record or a season's archive, offline.", "records.verify"),
    },
    "For operators": {
        "up": Entry("Run a whole arena on this machine.", "operating.up"),
        "status": Entry("Say what is up, what is queued, and why it waits.", "operating.status"),
        "doctor": Entry("Check the set-up, and print each fix.", "operating.doctor"),
        "backup": Entry("Save the whole arena in one file.", "operating.backup"),
        "restore": Entry("Fill a new arena from a backup.", "operating.backup"),
    },
}
ENTRIES = {name: entry for entries in AUDIENCES.values() for name, entry in entries.items()}


def commands_in(module: str) -> dict[str, "_click.Command"]:
    app: typer.Typer = import_module(f"arena.cli.{module}").app
    app.rich_markup_mode = None
    for command in app.registered_commands:
        command.cls = Command
    return dict(typer.main.get_group(app).commands)


class _Branch(TyperGroup):
    """What the root and the groups share."""

    def sections(self, ctx: "Context") -> Sections:
        raise NotImplementedError

    def collect_usage_pieces(self, ctx: "Context") -> list[str]:
        return ["COMMAND ..."]

    def format_help(self, ctx: "Context", formatter: "HelpFormatter") -> None:
        write_help(self, ctx, formatter, self.sections(ctx))

    def resolve_command(
        self, ctx: "Context", args: list[str]
    ) -> tuple[str | None, "_click.Command | None", list[str]]:
        name = args[0]
        if (command := self.get_command(ctx, name)) is None and not ctx.resilient_parsing:
            ctx.fail(f"no command {quoted(name)}{did_you_mean(name, self.list_commands(ctx))}")
        return name, command, args[1:]

    def shell_complete(self, ctx: "Context", incomplete: str) -> list["CompletionItem"]:
        from typer._click.shell_completion import CompletionItem

        if incomplete.startswith("-"):
            return super().shell_complete(ctx, incomplete)
        rows = [row for rows in self.sections(ctx).values() for row in rows]
        return [CompletionItem(name, help=of) for name, of in rows if name.startswith(incomplete)]


class Root(_Branch):
    def get_params(self, ctx: "Context") -> list["_click.Parameter"]:
        # What it installs for zsh loses to zsh's own completion of an old browser named arena.
        return [each for each in super().get_params(ctx) if each.name != "install_completion"]

    def list_commands(self, ctx: "Context") -> list[str]:
        return list(ENTRIES)

    def get_command(self, ctx: "Context", cmd_name: str) -> "_click.Command | None":
        if (entry := ENTRIES.get(cmd_name)) is None:
            return None
        return Group(cmd_name, entry) if entry.example else commands_in(entry.modules)[cmd_name]

    def sections(self, ctx: "Context") -> Sections:
        return {
            audience: [(name, entry.summary) for name, entry in entries.items()]
            for audience, entries in AUDIENCES.items()
        }


class Group(_Branch):
    def __init__(self, name: str, entry: Entry) -> None:
        help = f"{entry.summary}\n\nExample: arena {name} {entry.example}"
        super().__init__(name=name, help=help, no_args_is_help=True, rich_markup_mode=None)
        self._modules = entry.modules.split()

    def list_commands(self, ctx: "Context") -> list[str]:
        return list(self._commands())

    def get_command(self, ctx: "Context", cmd_name: str) -> "_click.Command | None":
        # A command with a module to itself, such as `bots.run`, need not wait for the others.
        own = next((each for each in self._modules if each.endswith(f".{cmd_name}")), None)
        return (commands_in(own) if own else self._commands()).get(cmd_name)

    def sections(self, ctx: "Context") -> Sections:
        commands = self._commands().items()
        return {"Commands": [(name, each.get_short_help_str(200)) for name, each in commands]}

    def _commands(self) -> dict[str, "_click.Command"]:
        return {name: each for own in self._modules for name, each in commands_in(own).items()}
