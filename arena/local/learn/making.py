"""Making an environment, which is when PettingZoo is first needed."""

from pathlib import Path
from typing import TYPE_CHECKING, Literal, get_args

from arena.errors import InvalidInput, quoted
from arena.local.learn.encoding import Encoding
from arena.local.learn.extra import needing_the_extra
from arena.local.setting import DEFAULT_GAME
from arena.rules import Ruleset

if TYPE_CHECKING:
    from pettingzoo import AECEnv  # type: ignore[import-untyped]

Episode = Literal["game", "deal"]
Reward = Literal["wins", "points"]
RenderMode = Literal["ansi", None]


def env(
    game: Ruleset | str | Path = DEFAULT_GAME,
    *,
    episode: Episode = "game",
    reward: Reward = "wins",
    render_mode: RenderMode = None,
) -> "AECEnv":
    """A PettingZoo AEC environment for a game's name, a file of house rules or a `Ruleset`."""
    _check("episode", episode, get_args(Episode))
    _check("reward", reward, get_args(Reward))
    _check("render_mode", render_mode, get_args(RenderMode))
    with needing_the_extra():
        from arena.local.learn.environment import PinochleEnv, wrapped

    return wrapped(
        PinochleEnv(
            Encoding(game),
            one_deal=episode == "deal",
            by_points=reward == "points",
            render_mode=render_mode,
        )
    )


def _check(option: str, value: object, choices: tuple[object, ...]) -> None:
    if value not in choices:
        allowed = " or ".join(map(repr, choices))
        raise InvalidInput(f"{option} must be {allowed}, not {quoted(str(value))}")
