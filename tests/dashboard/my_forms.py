"""For the table of rights: the forms under /my, each with what its world needs first."""

from arena.service import leagues
from arena.service.people import teams
from tests.files.uploads.samples import BOT
from tests.referee.pretend_runner import RUNTIME
from tests.service.stage import upload


async def earlier_version(world):
    """Gives `mine` two uploads, and returns the label of the first."""
    bot = await world.store.bots.named("mine")
    first = await upload(world.store, bot.id, "1")
    await upload(world.store, bot.id, "2")
    return first.label


def _of_mine(action, fields, address=""):
    async def sound(world):
        label = await earlier_version(world)
        await world.stage.runner(**RUNTIME)
        await leagues.create(world.store, "second", (await leagues.find(world.store, "")).rules)
        return address or f"/my/bots/mine/{action}", fields(label)

    return address or f"/my/bots/{{bot:name}}/{action}", sound


async def _join_team(world):
    team = await teams.show(world.store, await world.room.caller("Bo"))
    return "/my/team/join", {"team": team.code}


OF_A_BOT = dict(
    [
        _of_mine("", lambda _: {"bot": "mine", "file": ("bot.py", BOT)}, "/my/upload"),
        _of_mine("upload", lambda _: {"file": ("bot.py", BOT)}),
        _of_mine("roll-back", lambda label: {"version": label}),
        _of_mine("join", lambda _: {"league": "second"}),
        _of_mine("leave", lambda _: {"league": "main"}),
        _of_mine("retire", lambda _: {"sure": "on"}),
        _of_mine("challenge", lambda label: {"seat1": f"version:{label}"}),
    ]
)
OF_A_TEAM = {"/my/team/join": _join_team, "/my/team/leave": lambda _: ("/my/team/leave", {})}
