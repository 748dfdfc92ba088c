"""What an import is to do: who shares a bot, and what it is called. No I/O."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from arena.errors import AlreadyExists, InvalidInput, quoted
from arena.files.lms.matching import id_key, team_key
from arena.names import fold
from arena.service.people.aliases import alias, gives_away
from arena.service.people.roster_people import ListedPerson, recognise
from arena.store import Bot, Course
from arena.store.courses import DEFAULT
from arena.store.roster import Census, Person
from arena.v1 import roster_pb2


@dataclass
class PlannedOwner:
    """A team, or a person who is in none: one owner, with one bot."""

    members: list[ListedPerson] = field(default_factory=list)
    owner: str = ""
    """Empty if it is new."""
    bot: Bot | None = None
    name: str = ""
    """What the bot is to be called."""


@dataclass
class Plan:
    entries: list[PlannedOwner]
    deserted: list[Bot]
    """The bots whose last person moves to another."""
    unlisted: list[Person]
    """Those who were imported before, and are not on this list."""

    def report(self) -> roster_pb2.RosterReport:
        entries = (
            roster_pb2.RosterEntry(
                row=member.number,
                person=person_to_wire(member.after, entry.name),
                change=_change(member, entry),
            )
            for entry in self.entries
            for member in entry.members
        )
        return roster_pb2.RosterReport(
            entries=sorted(entries, key=lambda each: each.row), notes=self._notes()
        )

    def _notes(self) -> Iterable[str]:
        unlisted = {fold(person.name) for person in self.unlisted}
        for entry in self.entries:
            people = [member.after for member in entry.members]
            if entry.bot and entry.bot.name != entry.name:
                yield f"The bot {quoted(entry.bot.name)} becomes {quoted(entry.name)}."
            if gives_away(entry.name, people):
                yield f"Bots' names are public, and {quoted(entry.name)} may tell whose it is."
            if len({fold(person.section) for person in people} - {""}) > 1:
                yield (
                    f"The team {quoted(people[0].team)} spans sections, and has one bot. "
                    "If it is several teams, give each a name of its own."
                )
            for _, row, before, after in entry.members:
                if not before and fold(row.name) in unlisted:
                    yield f"Took {row.place} for another {quoted(row.name)} than the one before."
                if before and before.dropped:
                    yield f"{quoted(after.name)} had been dropped, and is back, with a new token."
                if entry.bot and entry.bot.version and not (before and before.owner == entry.owner):
                    yield (
                        f"{quoted(after.name)} joins {quoted(after.team)}, whose bot "
                        f"{quoted(entry.name)} has already played, and can replace it. For a new "
                        "term, import into a new course: see `arena course create`."
                    )
                if before and before.email and fold(before.email) != fold(after.email):
                    yield (
                        f"Took {row.place} for the person who was {quoted(before.email)}. Their "
                        "token stays: if it went astray, use `arena token rotate --person`."
                    )
        for bot in self.deserted:
            fate = "It has been used, so it stays in play" if bot.version else "It is retired"
            yield f"Nobody is left with the bot {quoted(bot.name)}. {fate}."


def plan(
    rows: Sequence[roster_pb2.RosterRow], census: Census, secret: str, course: Course = DEFAULT
) -> Plan:
    """`secret` is what aliases are drawn from."""
    census = census.within(course.id)
    for row in rows:
        # The list's source knows nothing of the teams that students have formed.
        if course.students_form_teams and not row.team:
            row.ClearField("team")
    members = recognise(rows, census.people)
    entries: dict[str | int, PlannedOwner] = defaultdict(PlannedOwner)
    for member in members:
        entries[team_key(member.after.team) or member.number].members.append(member)
    bots = by_owner(census.bots)
    for entry in entries.values():
        entry.name = _wanted_name(entry)
    listed = {member.before for member in members}
    unlisted = [person for person in census.people if person not in listed]
    kept = _keep_owners(entries, unlisted, census)
    _name_bots(list(entries.values()), census, secret)
    left = {person.owner for person in census.people} - kept
    deserted = [bot for owner in sorted(left) for bot in bots[owner] if not bot.retired]
    return Plan(list(entries.values()), deserted, unlisted)


def by_owner(bots: Iterable[Bot]) -> dict[str, list[Bot]]:
    owned = defaultdict(list)
    for bot in bots:
        owned[bot.owner].append(bot)
    return owned


def main_bot(owned: Sequence[Bot]) -> Bot:
    """Of an owner's bots, oldest first, the one by which their people are listed."""
    return next((bot for bot in owned if not bot.retired), owned[-1])


def person_to_wire(person: Person, bot: str) -> roster_pb2.Person:
    return roster_pb2.Person(
        name=person.name,
        email=person.email,
        bot=bot,
        student_id=person.student_id,
        section=person.section,
        team=person.team,
        dropped=bool(person.dropped),
    )


def _wanted_name(entry: PlannedOwner) -> str:
    rows = [member.row for member in entry.members if member.row.bot]
    for row in rows:
        if fold(row.bot) != fold(rows[0].bot):
            raise InvalidInput(
                f"{row.place} names the bot {quoted(row.bot)}, but their teammate in "
                f"{rows[0].place} names {quoted(rows[0].bot)}: a team has one bot"
            )
    return rows[0].bot if rows else ""


def _keep_owners(
    entries: dict[str | int, PlannedOwner], unlisted: Sequence[Person], census: Census
) -> set[str]:
    """Give each entry an owner that it has already, if any. Returns all that still have people."""
    teams = {team_key(person.team): person.owner for person in census.people if person.team}
    bots, kept = by_owner(census.bots), {person.owner for person in unlisted}
    for team, entry in entries.items():
        if isinstance(team, str) and team in teams:
            entry.owner = teams[team]
            kept.add(entry.owner)
    for entry in entries.values():
        had = [each.before.owner for each in entry.members if each.before]
        if not entry.owner and (free := [owner for owner in had if owner not in kept]):
            choices = [main_bot(bots[owner]) for owner in free]
            named = [bot for bot in choices if fold(bot.name) == fold(entry.name)]
            entry.owner = (named or [bot for bot in choices if bot.version] or choices)[0].owner
            kept.add(entry.owner)
        if entry.owner:
            entry.bot = main_bot(bots[entry.owner])
    return kept


def _name_bots(entries: Sequence[PlannedOwner], census: Census, secret: str) -> None:
    stored = {fold(bot.name): bot for bot in census.bots}
    places: dict[str, str] = {}
    for entry in entries:
        holder = stored.get(name := fold(entry.name))
        if entry.bot and (not name or (holder and holder.owner == entry.owner)):
            entry.name = entry.bot.name
        elif name:
            place = next(member.row.place for member in entry.members if member.row.bot)
            if holder:
                raise AlreadyExists(
                    f"{place}: somebody else has a bot named {quoted(entry.name)}, perhaps in "
                    "another course: choose another name, or leave it empty for an alias"
                )
            if places.setdefault(name, place) != place:
                raise InvalidInput(
                    f"{place} names the same bot as {places[name]}, {quoted(entry.name)}: "
                    "to share it, they need the same team"
                )
    taken = {*stored, *places}
    for entry in sorted((each for each in entries if not each.name), key=_seed_of):
        entry.name = alias(secret, _seed_of(entry), taken, (each.after for each in entry.members))
        taken.add(entry.name)


def _seed_of(entry: PlannedOwner) -> str:
    person = entry.members[0].after
    return team_key(person.team) or fold(
        f"{id_key(person.student_id)} {person.email} {person.name}"
    )


def _change(member: ListedPerson, entry: PlannedOwner) -> roster_pb2.RosterChange.ValueType:
    if member.is_new:
        return roster_pb2.ROSTER_CHANGE_ADDED
    if member.before == member.after and entry.bot and entry.bot.name == entry.name:
        return roster_pb2.ROSTER_CHANGE_UNCHANGED
    return roster_pb2.ROSTER_CHANGE_CORRECTED
