"""For learning: views and moves as numbers, environments, and a bot for a policy.

Only the environments need PettingZoo and Gymnasium. The rest needs numpy alone, so that a trained
bot runs where it is uploaded.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, get_args

from arena.errors import ArenaError, InvalidInput, quoted
from arena.games.registry import DEFAULT_GAME
from arena.rules import Ruleset

if TYPE_CHECKING:
    from pettingzoo import AECEnv  # type: ignore[import-untyped]

    from arena.local.learn.against_bots import BotTableEnv, BotTablesEnv
    from arena.local.learn.episode import Task
    from arena.local.named_bots import BotSpec

__all__ = [
    "CompactEncoding",
    "Encoding",
    "Mask",
    "Observation",
    "PolicyBot",
    "env",
    "gym_env",
    "vector_env",
]

_PACKAGES = ("gymnasium", "numpy", "pettingzoo")


class MissingExtra(ArenaError, ImportError):
    """A package of the `learn` extra is not installed."""


@contextmanager
def _needing_the_extra() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        package = (error.name or "").partition(".")[0]
        if package not in _PACKAGES:
            raise
        # The hint names the packages, which works however the project itself was installed.
        raise MissingExtra(
            f"{package} is not installed: it comes with the extra 'learn', "
            "which you can add with `pip install gymnasium pettingzoo`"
        ) from None


with _needing_the_extra():
    from arena.local.learn.encoding import CompactEncoding, Encoding, Mask, PolicyBot, new_encoding
    from arena.local.learn.layout import Observation

EpisodeKind = Literal["game", "deal"]
Reward = Literal["wins", "points"]
RenderMode = Literal["ansi", None]


def env(
    game: Ruleset | str | Path = DEFAULT_GAME,
    *,
    episode: EpisodeKind = "game",
    reward: Reward = "wins",
    compact: bool = False,
    render_mode: RenderMode = None,
) -> "AECEnv":
    """A PettingZoo AEC environment for a game's name, a file of house rules or a `Ruleset`."""
    with _needing_the_extra():
        from arena.local.learn.environment import PinochleEnv, wrapped

    _check("render_mode", render_mode, get_args(RenderMode))
    return wrapped(PinochleEnv(_task(game, episode, reward, compact), render_mode))


def gym_env(
    game: Ruleset | str | Path = DEFAULT_GAME,
    *,
    opponent: "BotSpec" = "greedy",
    partner: "BotSpec | None" = None,
    episode: EpisodeKind = "game",
    reward: Reward = "wins",
    compact: bool = False,
    render_mode: RenderMode = None,
) -> "BotTableEnv":
    """A Gymnasium environment with a bot in each other seat. Close it when you have done.

    The partner is by default the same bot as the opponent. With "you", the learner has both seats.
    """
    with _needing_the_extra():
        from gymnasium.envs.registration import EnvSpec

        from arena.local.learn.against_bots import BotTableEnv

    _check("render_mode", render_mode, get_args(RenderMode))
    table = BotTableEnv(_task(game, episode, reward, compact), opponent, partner, render_mode)
    # Gymnasium's tools make another like it from this.
    options = {
        "game": game,
        "opponent": opponent,
        "partner": partner,
        "episode": episode,
        "reward": reward,
        "compact": compact,
        "render_mode": render_mode,
    }
    table.spec = EnvSpec("Pinochle-v0", f"{__name__}:gym_env", kwargs=options)
    return table


def vector_env(
    game: Ruleset | str | Path = DEFAULT_GAME,
    *,
    num_envs: int,
    processes: bool = False,
    **options: Any,
) -> "BotTablesEnv":
    """So many of `gym_env(game, **options)`, in this process or each in one of its own.

    A table whose episode ends begins the next in the same step, so every row always has a move.
    """
    with _needing_the_extra():
        from gymnasium.vector import AsyncVectorEnv, AutoresetMode, SyncVectorEnv

        from arena.local.learn.against_bots import BotTablesEnv

    if num_envs < 1:
        raise InvalidInput(f"num_envs must be at least 1, not {num_envs}")
    tables = [partial(gym_env, game, **options)] * num_envs
    vector = AsyncVectorEnv if processes else SyncVectorEnv
    return BotTablesEnv(vector(tables, autoreset_mode=AutoresetMode.SAME_STEP))


def _task(
    game: Ruleset | str | Path, episode: EpisodeKind, reward: Reward, compact: bool
) -> "Task":
    from arena.local.learn.episode import Task

    _check("episode", episode, get_args(EpisodeKind))
    _check("reward", reward, get_args(Reward))
    _check("compact", compact, (False, True))
    return Task(new_encoding(game, compact), episode == "deal", reward == "points")


def _check(option: str, value: object, choices: tuple[object, ...]) -> None:
    if value not in choices:
        allowed = " or ".join(map(repr, choices))
        raise InvalidInput(f"{option} must be {allowed}, not {quoted(str(value))}")
