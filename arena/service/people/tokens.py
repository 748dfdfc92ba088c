"""Making and revoking the tokens of a bot, an owner, a person, an assistant or the organiser."""

from arena.errors import Forbidden, InvalidInput, Refused, quoted
from arena.names import check_name, fold
from arena.service.access import (
    ORGANISER,
    new_token,
    require_manager,
    require_organiser,
    require_staff,
)
from arena.service.people import owners, roster
from arena.store import Caller, Store
from arena.v1 import owners_pb2


async def describe(store: Store, caller: Caller) -> owners_pb2.GetCallerResponse:
    owner = None
    if caller.owner:
        owner = await owners.report(store, await store.owners.get(caller.owner))
    return owners_pb2.GetCallerResponse(holder=await _to_wire(store, caller), owner=owner)


async def create(
    store: Store, caller: Caller, named: owners_pb2.Holder, by: str, label: str = ""
) -> owners_pb2.CreateTokenResponse:
    """`by` is the caller's own token or session."""
    holder, label = await _managed(store, caller, named), label and check_name(label, "label")
    await store.tokens.grant(token := new_token(), holder, by, label)
    return owners_pb2.CreateTokenResponse(holder=await _to_wire(store, holder), token=token)


async def revoke(store: Store, caller: Caller, request: owners_pb2.RevokeTokensRequest) -> int:
    holder = await _managed(store, caller, request.holder)
    if request.with_bots and not holder.owner:
        raise InvalidInput("only an owner has bots whose tokens can be revoked with theirs")
    if request.in_data_folder and not (holder == ORGANISER and request.keep):
        raise InvalidInput("only a token that the organiser keeps can be the data folder's")
    # The owner's go first, so that they cannot make a new bot or token meanwhile.
    count = await store.tokens.revoke([holder], keep=request.keep)
    if request.holder.owner and caller == ORGANISER:
        count += await store.tokens.revoke(
            Caller("owner", person=person.id)
            for person in await store.roster.all()
            if person.owner == holder.owner
        )
    if request.with_bots:
        bots = await store.bots.of_owner(holder.owner)
        count += await store.tokens.revoke(Caller("bot", bot.id) for bot in bots)
    if request.in_data_folder:
        await store.tokens.keep(request.keep, holder)
    return count


async def _managed(store: Store, caller: Caller, named: owners_pb2.Holder) -> Caller:
    """The holder that is named, if the caller may manage its tokens."""
    match named.WhichOneof("who"):
        case "bot":
            bot = await store.bots.named(named.bot)
            require_manager(caller, bot)
            return Caller("bot", bot.id)
        case "owner" if caller.role == "owner":
            # Without looking the name up, which would tell who else is an owner.
            if fold(named.owner) != fold(await store.owners.name(caller.owner)):
                raise Forbidden("an owner's token cannot act for another owner")
        case "owner":
            require_organiser(caller)
            return Caller("owner", owner=(await store.owners.named(named.owner)).id)
        case "person":
            require_staff(caller)
            person = await roster.find(store, named.person, named.course)
            if person.dropped:
                raise Refused(f"{quoted(person.name)} has been dropped: import them again first")
            return Caller("owner", owner=person.owner, person=person.id)
        case "assistant":
            raise InvalidInput("for an assistant's token, see `arena course add-assistant`")
        case "organiser":
            require_organiser(caller)
    return caller


async def _to_wire(store: Store, holder: Caller) -> owners_pb2.Holder:
    if holder.bot:
        return owners_pb2.Holder(bot=await store.bots.name(holder.bot))
    if person := holder.person and await store.roster.get(holder.person):
        course = await store.courses.get(person.course)
        name = "" if course.is_default else course.name
        return owners_pb2.Holder(person=person.name, course=name)
    if holder.assistant:
        course = await store.courses.get(holder.course)
        name = course.assistants.get(holder.assistant, "")
        return owners_pb2.Holder(assistant=name, course=course.name)
    if holder.owner:
        return owners_pb2.Holder(owner=await store.owners.name(holder.owner))
    return owners_pb2.Holder(organiser=True)
