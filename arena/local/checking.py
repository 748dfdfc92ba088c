"""Whether a bot plays without a fault: on this machine as it is, or in a sandbox."""

from collections.abc import Callable

from arena.errors import InvalidInput
from arena.games.rules import Rules
from arena.local.examiner import OPPONENTS, CheckPlan, examine
from arena.local.findings import Checked
from arena.local.match_setup import DEFAULT_CONDITIONS, rules_of
from arena.local.named_bots import BotSpec, name_bots
from arena.local.processes.pool import open_pool
from arena.match import Conditions
from arena.programs.commands import PREFIXES


def check(
    bot: BotSpec,
    *,
    game: str | Rules | None = None,
    seed: int = 0,
    conditions: Conditions = DEFAULT_CONDITIONS,
    jobs: int | None = None,
    progress: Callable[[Checked], object] | None = None,
    sandbox: bool = False,
) -> Checked:
    """Try the bot in that game, or in each that it plays. `progress` follows each game.

    With `sandbox`, the bot is a path, and is packed, built and tried as an upload would be.
    """
    rules = None if game is None else rules_of(game)
    if sandbox:
        from arena.local.trial import check_in_sandbox  # It is slow to import.

        if not isinstance(bot, str) or bot.startswith(PREFIXES):
            raise InvalidInput("a sandbox takes what can be uploaded: name a file or a folder")
        return check_in_sandbox(bot, rules, seed, conditions, progress)
    with open_pool(name_bots([bot, *OPPONENTS]), conditions, jobs) as pool:
        return examine(pool, CheckPlan(conditions, seed), rules, progress)
