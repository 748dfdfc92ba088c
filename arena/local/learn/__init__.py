"""For learning: views and moves as numbers, a PettingZoo environment, and a bot for a policy.

Only `env` needs PettingZoo. The rest needs numpy alone, so that a trained bot runs where it is
uploaded.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Literal, get_args

from arena.errors import ArenaError, InvalidInput, quoted
from arena.games.registry import DEFAULT_GAME
from arena.rules import Ruleset

if TYPE_CHECKING:
    from pettingzoo import AECEnv  # type: ignore[import-untyped]

__all__ = ["Encoding", "Mask", "Observation", "PolicyBot", "env"]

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
        raise MissingExtra(
            f"{package} is not installed: it comes with the extra 'learn', "
            'as in pip install ".[learn]" in the repository'
        ) from None


with _needing_the_extra():
    from arena.local.learn.encoding import Encoding, Mask, PolicyBot
    from arena.local.learn.observing import Observation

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
    with _needing_the_extra():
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
