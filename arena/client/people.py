"""The calls about owners, class lists, tokens and the organiser's actions."""

from collections.abc import Iterator, Sequence

from arena.client.connection import SLOW, BaseClient
from arena.errors import InvalidInput, quoted
from arena.v1 import owners_pb2, roster_pb2
from arena.v1.owners_pb2_grpc import OwnerServiceStub
from arena.v1.roster_pb2 import RosterPart, RosterReport, RosterRow
from arena.v1.roster_pb2_grpc import RosterServiceStub
from arena.wire.arguments import count, text
from arena.wire.choices import choice_to_wire

_ROWS_AT_ONCE = 100


class PeopleCalls(BaseClient):
    """Where a method takes a `bot`, an `owner` or a `person` and has none, it means the caller.

    A person needs a `course` only if they are in several. A class list's is the caller's own.
    """

    def add_owner(self, name: str, *, quota: int | None = None) -> owners_pb2.CreateOwnerResponse:
        """Its `token` is never told again."""
        request = owners_pb2.CreateOwnerRequest(name=text(name), quota=count(quota, "a quota"))
        return self._write(lambda channel: OwnerServiceStub(channel).CreateOwner, request)

    def sign_up(self, name: str, *, code: str = "") -> owners_pb2.SignUpResponse:
        request = owners_pb2.SignUpRequest(name=text(name), code=text(code))
        return self._write(lambda channel: OwnerServiceStub(channel).SignUp, request)

    def owners(self) -> list[owners_pb2.Owner]:
        request = owners_pb2.ListOwnersRequest()
        answer = self._read(lambda channel: OwnerServiceStub(channel).ListOwners, request)
        return list(answer.owners)

    def set_quota(self, owner: str, quota: int | None) -> owners_pb2.Owner:
        """With None, the owner follows the registration's quota again."""
        request = owners_pb2.UpdateOwnerRequest(name=text(owner), usual_quota=True)
        if quota is not None:
            request.quota = count(quota, "a quota")
        return self._write(lambda channel: OwnerServiceStub(channel).UpdateOwner, request).owner

    def ban(self, owner: str) -> owners_pb2.Owner:
        request = owners_pb2.BanOwnerRequest(name=text(owner))
        return self._write(lambda channel: OwnerServiceStub(channel).BanOwner, request).owner

    def unban(self, owner: str) -> owners_pb2.Owner:
        request = owners_pb2.UnbanOwnerRequest(name=text(owner))
        return self._write(lambda channel: OwnerServiceStub(channel).UnbanOwner, request).owner

    def registration(self) -> owners_pb2.Registration:
        request = owners_pb2.GetRegistrationRequest()
        answer = self._read(lambda channel: OwnerServiceStub(channel).GetRegistration, request)
        return answer.registration

    def set_registration(
        self, mode: str | None = None, *, quota: int | None = None
    ) -> owners_pb2.UpdateRegistrationResponse:
        """The mode `invitation` makes a new `code` each time, which is never told again."""
        if mode not in (None, "closed", "invitation", "open"):
            raise InvalidInput(
                f"registration is closed, invitation or open, not {quoted(str(mode))}"
            )
        request = owners_pb2.UpdateRegistrationRequest(
            mode=choice_to_wire(owners_pb2.RegistrationMode, mode), quota=count(quota, "a quota")
        )
        return self._write(lambda channel: OwnerServiceStub(channel).UpdateRegistration, request)

    def whoami(self) -> owners_pb2.GetCallerResponse:
        request = owners_pb2.GetCallerRequest()
        return self._read(lambda channel: OwnerServiceStub(channel).GetCaller, request)

    def create_token(
        self,
        *,
        bot: str | None = None,
        owner: str | None = None,
        person: str | None = None,
        organiser: bool = False,
        course: str = "",
    ) -> owners_pb2.CreateTokenResponse:
        """Another token. To rotate, save it, and then pass it to `revoke_tokens` as `keep`."""
        request = owners_pb2.CreateTokenRequest(
            holder=_holder(bot, owner, person, organiser, course)
        )
        return self._write(lambda channel: OwnerServiceStub(channel).CreateToken, request)

    def revoke_tokens(
        self,
        *,
        bot: str | None = None,
        owner: str | None = None,
        person: str | None = None,
        organiser: bool = False,
        course: str = "",
        keep: str = "",
        with_bots: bool = False,
        in_data_folder: bool = False,
    ) -> int:
        """Revoke all of a holder's tokens but `keep`, and return how many there were."""
        request = owners_pb2.RevokeTokensRequest(
            holder=_holder(bot, owner, person, organiser, course),
            keep=text(keep),
            with_bots=with_bots,
            in_data_folder=in_data_folder,
        )
        return self._write(lambda channel: OwnerServiceStub(channel).RevokeTokens, request).revoked

    def actions(self, *, page_size: int = 0) -> Iterator[owners_pb2.Action]:
        """Newest first, fetched a page at a time."""
        request = owners_pb2.ListActionsRequest(page_size=count(page_size, "the size of a page"))
        while True:
            page = self._read(lambda channel: OwnerServiceStub(channel).ListActions, request)
            yield from page.actions
            if not page.next_page_token:
                return
            request.page_token = page.next_page_token

    def plan_roster(
        self, rows: Sequence[RosterRow], *, league: str = "", course: str = ""
    ) -> RosterReport:
        """What `import_roster` would do."""
        requests = [
            roster_pb2.GetRosterPlanRequest(part=part) for part in _parts(rows, league, course)
        ]
        return self._retrying(
            lambda channel: RosterServiceStub(channel).GetRosterPlan(
                iter(requests), self._timeout * SLOW, self.endpoint.metadata
            )
        ).report

    def import_roster(
        self, rows: Sequence[RosterRow], *, league: str = "", course: str = ""
    ) -> RosterReport:
        """The row of each new person needs a `token`, which the caller has made and saved."""
        requests = [
            roster_pb2.ImportRosterRequest(part=part) for part in _parts(rows, league, course)
        ]
        return self._once(
            lambda channel: RosterServiceStub(channel).ImportRoster(
                iter(requests), self._timeout * SLOW, self.endpoint.metadata
            )
        ).report

    def people(self, course: str = "") -> list[roster_pb2.Person]:
        request = roster_pb2.ListPeopleRequest(course=text(course))
        answer = self._read(lambda channel: RosterServiceStub(channel).ListPeople, request)
        return list(answer.people)

    def drop(self, who: str, *, course: str = "") -> roster_pb2.Person:
        """`who` is an e-mail address, a student id or a name."""
        request = roster_pb2.DropPersonRequest(who=text(who), course=text(course))
        return self._write(lambda channel: RosterServiceStub(channel).DropPerson, request).person

    def correct_team(
        self, who: str, at: str, *, bot: str = "", course: str = ""
    ) -> roster_pb2.Person:
        """Grade them by `bot`, or by their present one, in the assignment or season `at`."""
        request = roster_pb2.CorrectTeamRequest(
            who=text(who), at=text(at), bot=text(bot), course=text(course)
        )
        return self._write(lambda channel: RosterServiceStub(channel).CorrectTeam, request).person

    def erase(self, who: str, *, course: str = "") -> roster_pb2.ErasePersonResponse:
        """A person, from one course or from all; or an owner, by name."""
        request = roster_pb2.ErasePersonRequest(who=text(who), course=text(course))
        return self._write(
            lambda channel: RosterServiceStub(channel).ErasePerson, request, slow=True
        )


def _holder(
    bot: str | None, owner: str | None, person: str | None, organiser: bool, course: str
) -> owners_pb2.Holder:
    if (bot is not None) + (owner is not None) + (person is not None) + organiser > 1:
        raise InvalidInput("a token has one holder: name only one")
    if course and person is None:
        raise InvalidInput("a course says only which person is meant, so name one")
    if bot is not None:
        return owners_pb2.Holder(bot=text(bot))
    if owner is not None:
        return owners_pb2.Holder(owner=text(owner))
    if person is not None:
        return owners_pb2.Holder(person=text(person), course=text(course))
    return owners_pb2.Holder(organiser=True) if organiser else owners_pb2.Holder()


def _parts(rows: Sequence[RosterRow], league: str, course: str) -> Iterator[RosterPart]:
    yield RosterPart(league=text(league), course=text(course), total=len(rows))
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        yield RosterPart(rows=rows[start : start + _ROWS_AT_ONCE])
