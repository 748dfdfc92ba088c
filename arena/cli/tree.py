"""Which commands there are, and who uses them. A command's module is loaded when it is called."""

from importlib import import_module
from typing import Any, NamedTuple, cast

import typer
from typer.core import TyperGroup

from arena.cli.help import AnyCommand, Command, Context, Formatter, Sections, write_help
from arena.errors import did_you_mean, quoted


class Listing(NamedTuple):
    """A command, or a group of them, as `arena --help` knows it without loading it."""

    summary: str
    modules: str
    """In `arena.cli`, separated by spaces. Each has its commands in a Typer called `app`."""
    example: str = ""
    """Only a group of commands has one here. A command's own are in its docstring."""


AUDIENCES = {
    "For authors of bots": {
        "new": Listing("Write a working bot into a new folder.", "local.new"),
        "rules": Listing(
            "List the games, read their rules, and score a hand.", "local.rules", "show partnership"
        ),
        "check": Listing("Try a bot in every kind of decision.", "local.check"),
        "play": Listing("Play a match on this machine, with no server.", "local.play"),
        "compare": Listing("Find out whether one bot is better than another.", "local.compare"),
        "tournament": Listing("Rank any number of bots on this machine.", "local.tournament"),
        "tune": Listing("Find the best values of a bot's parameters.", "local.tune"),
        "review": Listing("Find out where a bot loses its points.", "records.review"),
        "replay": Listing("Step through a match, or look into its faults.", "records.replay"),
        "export": Listing(
            "Write matches' decisions as JSON Lines, to learn from.", "records.export"
        ),
        "login": Listing("Keep an arena's address and your token.", "people.login"),
        "logout": Listing("Forget the login.", "people.login"),
        "whoami": Listing("Say which arena the commands reach, and as whom.", "people.login"),
        "bot": Listing(
            "Register bots, run them, and upload them.",
            "bots.registry bots.run bots.submit bots.uploads",
            "register ada",
        ),
        "runtime": Listing("Show what an uploaded bot gets to run on.", "bots.runtime"),
        "ladder": Listing("Show a league's ratings.", "leagues.ladder"),
        "team": Listing("See your team in a course, or join another.", "courses.team", "show"),
    },
    "For organisers": {
        "course": Listing(
            "Create courses, add assistants, and end a term.", "courses.course", "create ai-2030"
        ),
        "assignment": Listing(
            "Set and mark assignments; or, as a student, see yours.",
            "courses.setting courses.assignment courses.lms courses.copies",
            "show bidding",
        ),
        "league": Listing(
            "Create leagues, and say who plays in them.", "leagues.league", "show main"
        ),
        "season": Listing(
            "Start seasons, follow them, and export their results.",
            "seasons.create seasons.season seasons.export",
            "create spring --bots random,greedy --wait",
        ),
        "match": Listing(
            "Look at matches, void them, and challenge a bot.", "matches.match", "list opening"
        ),
        "roster": Listing(
            "Import a class list, and drop or erase a person.",
            "people.roster_import people.roster",
            "import class.csv",
        ),
        "owner": Listing(
            "Add and ban owners, and say who may sign up.",
            "people.owner",
            "registration invitation",
        ),
        "site": Listing(
            "Set the web site's title, announcement and address.", "people.site", "show"
        ),
        "token": Listing("Make, rotate and revoke tokens.", "people.token", "rotate --bot ada"),
        "verify": Listing(
            "Check a match's record or a season's archive, offline.", "records.verify"
        ),
    },
    "For operators": {
        "up": Listing("Run a whole arena on this machine.", "operating.up"),
        "status": Listing("Say what is up, what is queued, and why it waits.", "operating.status"),
        "doctor": Listing("Check the set-up, and print each fix.", "operating.doctor"),
        "backup": Listing("Save the whole arena in one file.", "operating.backup"),
        "restore": Listing("Fill a new arena from a backup.", "operating.backup"),
    },
}
LISTINGS = {name: listing for listings in AUDIENCES.values() for name, listing in listings.items()}


def commands_in(module: str) -> dict[str, AnyCommand]:
    app: typer.Typer = import_module(f"arena.cli.{module}").app
    app.rich_markup_mode = None
    for command in app.registered_commands:
        command.cls = Command
    return cast(dict[str, AnyCommand], typer.main.get_group(app).commands)


class _Branch(TyperGroup):
    """What the root and the groups share."""

    def sections(self, ctx: Context) -> Sections:
        raise NotImplementedError

    def collect_usage_pieces(self, ctx: Context) -> list[str]:
        return ["COMMAND ..."]

    def format_help(self, ctx: Context, formatter: Formatter) -> None:
        write_help(self, ctx, formatter, self.sections(ctx))

    def resolve_command(self, ctx: Context, args: list[str]) -> tuple[str, Any, list[str]]:
        name = args[0]
        if (command := self.get_command(ctx, name)) is None and not ctx.resilient_parsing:
            ctx.fail(f"no command {quoted(name)}{did_you_mean(name, self.list_commands(ctx))}")
        return name, command, args[1:]

    def shell_complete(self, ctx: Context, incomplete: str) -> list[Any]:
        if incomplete.startswith("-"):
            return super().shell_complete(ctx, incomplete)
        # Typer would load each command to describe it, so it is asked about stand-ins.
        rows = [row for rows in self.sections(ctx).values() for row in rows]
        menu = TyperGroup(commands=[Command(name, short_help=summary) for name, summary in rows])
        return menu.shell_complete(typer.Context(menu), incomplete)


class Root(_Branch):
    def get_params(self, ctx: Context) -> list[Any]:
        # What it installs for zsh loses to zsh's own completion of an old browser named arena.
        return [each for each in super().get_params(ctx) if each.name != "install_completion"]

    def list_commands(self, ctx: Context) -> list[str]:
        return list(LISTINGS)

    def get_command(self, ctx: Context, cmd_name: str) -> AnyCommand | None:
        if (listing := LISTINGS.get(cmd_name)) is None:
            return None
        return (
            CommandGroup(cmd_name, listing)
            if listing.example
            else commands_in(listing.modules)[cmd_name]
        )

    def sections(self, ctx: Context) -> Sections:
        return {
            audience: [(name, listing.summary) for name, listing in listings.items()]
            for audience, listings in AUDIENCES.items()
        }


class CommandGroup(_Branch):
    def __init__(self, name: str, listing: Listing) -> None:
        help = f"{listing.summary}\n\nExample: arena {name} {listing.example}"
        super().__init__(name=name, help=help, no_args_is_help=True, rich_markup_mode=None)
        self._modules = listing.modules.split()

    def list_commands(self, ctx: Context) -> list[str]:
        return list(self._commands())

    def get_command(self, ctx: Context, cmd_name: str) -> AnyCommand | None:
        # A command with a module to itself, such as `bots.run`, need not wait for the others.
        own = next((each for each in self._modules if each.endswith(f".{cmd_name}")), None)
        return (commands_in(own) if own else self._commands()).get(cmd_name)

    def sections(self, ctx: Context) -> Sections:
        commands = self._commands().items()
        return {"Commands": [(name, each.get_short_help_str(200)) for name, each in commands]}

    def _commands(self) -> dict[str, AnyCommand]:
        return {name: each for own in self._modules for name, each in commands_in(own).items()}
