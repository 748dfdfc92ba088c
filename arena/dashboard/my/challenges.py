"""Asking for an unrated match: against other bots of a league, or an earlier upload of its own."""

from arena.dashboard.forms import Done, Sent, form
from arena.dashboard.my.bot import PATH, managed
from arena.dashboard.pages import page
from arena.dashboard.rendering import Data
from arena.dashboard.visits import Visit
from arena.limits import limits
from arena.names import fold
from arena.service import leagues
from arena.service.access import require_token
from arena.service.play import availability, challenges
from arena.service.uploading import uploads


@page(PATH + "/challenge", "my/challenge.html", personal=True)
async def challenge_page(visit: Visit) -> Data:
    store, bot = visit.store, await managed(visit)
    league = await leagues.find(store, visit.query.get("league", ""))
    others = await challenges.opponents_for(store, league, bot)
    passed = [each for each in await store.uploads.versions(bot.id) if each.state == "passed"]
    current = await store.uploads.current_of(bot.id)
    return {
        "bot": bot.name,
        "league": league.name,
        "seats": league.entrants_in_a_match - 1,
        "opponents": sorted((each.name for each in others), key=fold),
        "versions": [uploads.report(bot, x, current) for x in passed[::-1] if x.hash != current],
        "games": availability.casual_terms(league, rated=False).games,
        "games_in_a_set": league.games_in_a_set,
        "most_games": limits().challenge_games,
    }


@form(PATH + "/challenge", challenge_page, call="CreateChallenge", by=require_token)
async def challenge(sent: Sent) -> Done:
    """Each field `seatN` is `bot:NAME`, or for one of them `version:LABEL`."""
    seats = [sent.text(name).partition(":") for name in sent.fields if name.startswith("seat")]
    opponents = [name for kind, _, name in seats if kind == "bot"]
    version = next((label for kind, _, label in seats if kind == "version"), "")
    games = sent.number("games") if sent.text("games") else 0
    league, bot = sent.visit.query.get("league", ""), sent.path["bot"]
    fixture = await challenges.create(
        sent.store, sent.caller, league, bot, opponents, games, version
    )
    notice = "The challenge is made. It begins as soon as its bots are free."
    return Done(notice, to=f"/matches/{fixture.match}/live")


FORMS = [challenge]
ROUTES = challenge_page.routes()
