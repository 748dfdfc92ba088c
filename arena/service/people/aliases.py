"""Names for bots that say nothing of their owners."""

import hmac
import re
import unicodedata
from collections.abc import Container, Iterable
from itertools import count

from arena.names import fold
from arena.store.roster import Person

_QUALITIES = """
    agile airy alert amiable artful balmy bold brave breezy bright brisk calm candid cheery civil
    clever cosmic crisp dapper daring deft eager earnest fabled fair fleet gallant gentle glad
    golden hearty humble jaunty jolly keen kindly lively lucid lucky mellow merry mighty nimble
    patient plucky polar proud quick quiet radiant rapid ready serene sharp silver snowy spry
    steady sunny swift tidy valiant vivid witty
""".split()  # noqa: SIM905
_CREATURES = """
    alpaca auk avocet badger bison bittern caribou cheetah condor crane curlew dolphin dunlin eagle
    egret eider elk falcon finch gannet gazelle gecko grebe hare hedgehog heron ibex ibis impala
    jaguar kestrel kite koala lapwing lark lemur linnet llama lynx marmot marten meerkat narwhal
    ocelot okapi oriole osprey otter owl panda pelican penguin petrel pika plover puffin puma quail
    quokka raven seal tern toucan wombat
""".split()  # noqa: SIM905
_ALIAS = re.compile(rf"({'|'.join(_QUALITIES)})-({'|'.join(_CREATURES)})(-\d+)?")
_PLAIN_TRIES = 8


def alias(secret: str, seed: str, taken: Container[str], people: Iterable[Person]) -> str:
    """One seed gives one alias, so a dry run can show it. It is unguessable without `secret`."""
    people = list(people)
    for attempt in count():
        first, second, *rest = hmac.digest(secret.encode(), f"{attempt} {seed}".encode(), "sha256")
        name = f"{_QUALITIES[first % len(_QUALITIES)]}-{_CREATURES[second % len(_CREATURES)]}"
        if attempt >= _PLAIN_TRIES:
            name += f"-{rest[0] + 2}"
        # A large team's names could hold every word, so in the end any will do.
        if name not in taken and (attempt > 100 or not gives_away(name, people)):
            break
    return name


def is_alias(name: str) -> bool:
    return bool(_ALIAS.fullmatch(name))


def gives_away(name: str, people: Iterable[Person]) -> bool:
    """Whether a bot's name holds a part of somebody's name or e-mail address, or their id."""
    own = words(name)
    for person in people:
        for word in words(f"{person.name} {person.email.partition('@')[0]} {person.student_id}"):
            if word.isdecimal() and len(word := word.lstrip("0")) < 3:
                continue
            # A short word turns up by chance inside others, but not in a script with no spaces.
            if word in own or ((len(word) > 3 or not word.isascii()) and word in "".join(own)):
                return True
    return False


def words(text: str) -> list[str]:
    """Without case or accents."""
    letters = unicodedata.normalize("NFKD", fold(text))
    plain = "".join(each for each in letters if not unicodedata.combining(each))
    return re.findall(r"\d+|[^\W\d_]+", plain)
