"""The evidence for joint fits, and the fits that have been published."""

from typing import Literal, NamedTuple

import msgspec
from msgspec.structs import replace

from arena.league.evidence import Evidence, PlayedVersion, Sums
from arena.league.fitted import Fitted
from arena.store.database import key
from arena.store.part import StorePart

PUBLISHED = "tables"
"""The name, in keys, of the projections that readers see."""
FIT_SECONDS = 5
"""How long new evidence waits for more, before a fit is due."""
_RETRY_SECONDS = 60

read_version = msgspec.json.Decoder(PlayedVersion).decode
read_sums = msgspec.json.Decoder(Sums).decode
_read_fit = msgspec.json.Decoder(tuple[str, list[Fitted]]).decode


class FitScope(NamedTuple):
    """The matches that are fitted together."""

    kind: Literal["league", "season"]
    id: str

    @property
    def name(self) -> str:
        return ":".join(self)

    @property
    def name_of_points(self) -> str:
        """That of its evidence of points, which is fitted and published with the other."""
        return f"{self.name}:points"


class PublishedFit(NamedTuple):
    ratings: list[Fitted]
    behind: bool
    """Whether evidence has come since."""
    versions: int
    sums: int
    """How much evidence there is now."""


class Fits(StorePart):
    """Of the published projections, whose `advance` writes the evidence and makes a fit due."""

    transient = ("fits", "fits:*")
    """A worker fits them again."""

    async def published(self, scope: FitScope) -> PublishedFit:
        fit, stamp, versions, sums = await self._read(scope)
        made_from, ratings = _read_fit(fit) if fit else ("", [])
        return PublishedFit(ratings, bool(versions) and made_from != stamp, versions, sums)

    async def any_due(self) -> bool:
        return bool(await self._database.run("fit_due", PUBLISHED))

    async def take_due(self) -> FitScope | None:
        """It is put off meanwhile, so that one that fails does not hold up the others."""
        if not (name := await self._database.run("fit_due", PUBLISHED)):
            return None
        later = await self._database.now() + _RETRY_SECONDS
        await self._database.call("ZADD", key(PUBLISHED, "due"), "XX", later, name)
        return FitScope(*name.split(":"))

    async def evidence(self, scope: FitScope) -> tuple[str, Evidence]:
        """With a stamp, for `publish`. If a fold lands during the reading, the stamp is old."""
        _, stamp, *_ = await self._read(scope)
        return stamp, await self._evidence(scope.name)

    async def points(self, scope: FitScope) -> Evidence:
        """Read it after `evidence`, whose stamp covers it."""
        return await self._evidence(scope.name_of_points)

    async def publish(self, scope: FitScope, stamp: str, ratings: list[Fitted]) -> None:
        """Their versions are kept apart, since every reader of a ladder would pay for them."""
        fit = msgspec.json.encode((stamp, list(map(_without_versions, ratings))))
        several = [each for each in ratings if each.versions and scope.kind == "league"]
        whole = msgspec.json.encode(
            {each.bot: msgspec.json.encode(each).decode() for each in several}
        )
        arguments = scope.name, stamp, fit, FIT_SECONDS, whole
        await self._database.run("fit_publish", PUBLISHED, *arguments)

    async def with_versions(self, scope: FitScope, bot: str) -> Fitted | None:
        """As last published, if the bot has several in that league."""
        stored = await self._database.call("HGET", key("fits", scope.name), bot)
        return msgspec.json.decode(stored, type=Fitted) if stored else None

    async def _read(self, scope: FitScope) -> tuple[str | None, str, int, int]:
        """Its published fit, and the stamp and the size of its evidence."""
        fit, rebuilds, position, versions, sums = await self._database.read(
            ("HGET", key("fits"), scope.name),
            ("GET", key("rebuilds")),
            ("HGET", key(PUBLISHED, "stamps"), scope.name),
            ("HLEN", key(PUBLISHED, "versions", scope.name)),
            ("HLEN", key(PUBLISHED, "sums", scope.name)),
        )
        return fit, f"{rebuilds or 0} {position or ''}", versions, sums

    async def _evidence(self, name: str) -> Evidence:
        before = await self._versions(name)
        sums = await self._database.scan(key(PUBLISHED, "sums", name))
        # Sums must find their versions, even one that has been added or voided meanwhile.
        versions = before | {id: v for id, v in (await self._versions(name)).items() if v.games}
        return Evidence(versions, {pairing: read_sums(each) for pairing, each in sums.items()})

    async def _versions(self, name: str) -> dict[str, PlayedVersion]:
        stored = await self._database.scan(key(PUBLISHED, "versions", name))
        return {id: read_version(each) for id, each in stored.items()}


def _without_versions(rating: Fitted) -> Fitted:
    points = rating.points and replace(rating.points, versions=())
    return replace(rating, versions=(), points=points)
