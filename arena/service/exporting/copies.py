"""Which teams have handed in the same code, or bots that choose the same moves.

Runners take the fingerprints, since only they may run an upload. Nothing here opens one.
"""

import asyncio
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from arena.league.copies import groups_of, positions_agreed, same_moves, why_incomparable
from arena.service.exporting.sources import ClassWork
from arena.store import Store
from arena.store.upload_values import Fingerprint, fingerprint_key
from arena.v1.exports_pb2 import CopyGroup, CopyReport, Source

CAUTION = (
    "This is a lead for a person to follow up, and never a verdict. Simple or perfect strategies "
    "can agree by chance, a disguised copy can be missed, and nothing here says who copied whom."
)
_NOT_EXAMINED = "no runner has examined it: check again, and then see the runners' logs"


class _Compared(NamedTuple):
    source: Source
    team: str
    fingerprint: Fingerprint


async def check(store: Store, work: ClassWork) -> CopyReport:
    """Have runners take the fingerprints that a report lacks. Each is then kept."""
    key = fingerprint_key(work.rules)
    lacking = [h.upload for h in work.handed_in if h.upload and key not in h.upload.fingerprints]
    await store.trials.ask_for_fingerprints(lacking, work.rules)
    return await report(store, work)


async def report(store: Store, work: ClassWork) -> CopyReport:
    """Of the uploads whose fingerprints have been taken so far. It only reads."""
    found = CopyReport(name=work.name, game=work.rules.name, caution=CAUTION)
    uploaded = [(each, each.upload) for each in work.handed_in if each.upload]
    # In this order, so that a fingerprint that has just come is not taken to be missing.
    queued = await store.trials.unfinished()
    stored = await store.uploads.versions_of_many([upload.bot for _, upload in uploaded])
    key, compared = fingerprint_key(work.rules), []
    taken = {u.trial: u.fingerprints.get(key) for uploads in stored.values() for u in uploads}
    for (source, team, _), upload in uploaded:
        if (fingerprint := taken.get(upload.trial)) and fingerprint.trivial:
            found.left_out.append(source)
        elif fingerprint:
            compared.append(_Compared(source, team, fingerprint))
            for note in filter(None, (fingerprint.problem, _note_on_moves(fingerprint))):
                found.notes.add(upload=source, note=note)
        elif upload.trial in queued:
            found.waiting += 1
        else:
            found.notes.add(upload=source, note=_NOT_EXAMINED)
    found.compared = len(compared)
    found.groups.extend(await asyncio.to_thread(lambda: list(_groups(compared))))
    found.needs_runner = bool(found.waiting) and not await store.runners.slots()
    return found


def _note_on_moves(fingerprint: Fingerprint) -> str:
    like = fingerprint.plays_like and f"they are those of {fingerprint.plays_like}"
    why = why_incomparable(fingerprint.choices) or like
    return why and f"its moves are not compared, as {why}"


def _groups(compared: list[_Compared]) -> Iterator[CopyGroup]:
    """Those with the same code come first. A team's own versions alone make no group."""
    by_code: defaultdict[str, list[int]] = defaultdict(list)
    for at, each in enumerate(compared):
        by_code[each.fingerprint.code].append(at)
    same_code = [group for code, group in by_code.items() if code]
    choices = {
        at: each.fingerprint.choices
        for at, each in enumerate(compared)
        if not _note_on_moves(each.fingerprint)
    }
    alike = groups_of(choices, lambda one, other: same_moves(choices[one], choices[other]))
    same_play = sorted(map(sorted, alike))
    for group in (*same_code, *(each for each in same_play if each not in same_code)):
        if len({compared[at].team for at in group}) > 1:
            plays_alike = group in same_play
            yield CopyGroup(
                same_code=group in same_code,
                same_moves=plays_alike,
                positions=positions_agreed(choices[at] for at in group) if plays_alike else 0,
                uploads=sorted((compared[at].source for at in group), key=lambda s: s.received),
            )
