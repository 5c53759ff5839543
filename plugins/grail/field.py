"""The state of a fight and of the contests in it, and who is there to hear of them."""

from collections.abc import Callable
from itertools import combinations
from typing import Literal

from teban.core import GM, Locals, Refusal, Text, quoted
from teban.core.contest import Contest
from teban.plugins.grail.factions import factions_of, players, stance
from teban.plugins.grail.sheets import Character, Scale
from teban.plugins.grail.war import Table

Mode = Literal["passive", "active", "counter"]


class Fight(Locals, omit_defaults=True):
    place: str = ""
    #: The ids of those whose orders led to it, and of those who are in it still.
    openers: list[int] = []
    fighters: list[int] = []
    allowed: bool = True
    #: The ambusher's roll against each watcher's, until the ambush is over.
    ambush: Contest | None = None
    # These four hold faction ids.
    ambushed: list[int] = []
    #: They were tracking the ambusher.
    forewarned: list[int] = []
    sharing: list[int] = []
    #: They have fought or tried to flee in this combat turn, so its start is behind them.
    committed: list[int] = []
    #: Each character's 人払い.
    cleared: dict[int, int] = {}
    joined: bool = False
    #: The highest attack of 対軍 class or above.
    worst: int = 0


class Exchange(Locals, omit_defaults=True):
    """One attack and its defence."""

    attacker: int = 0
    target: int = 0
    kind: Literal["attack", "ambush", "snipe", "counter"] = "attack"
    scale: Scale = "person"
    flat: int = 0
    rolls: Contest | None = None
    mode: Mode | None = None
    doubled: bool = False
    settled: bool = False


class Flight(Locals, omit_defaults=True):
    #: Faction ids.
    fleeing: int = 0
    blocking: list[int] = []
    rolls: Contest | None = None


def present(t: Table, fight: Fight) -> list[Character]:
    """Those who are still fighting. The GM may have moved, downed or removed anyone."""
    return [character for character in _entered(t, fight) if is_in(fight, character)]


def fighting(t: Table) -> list[Character]:
    return present(t, t.local(Fight))


def _entered(t: Table, fight: Fight) -> list[Character]:
    fighters = fight.fighters
    return [character for character in t.actors if character.id in fighters]


def is_in(fight: Fight, character: Character) -> bool:
    return character.id in fight.fighters and character.at == fight.place and character.can_act()


def is_over(t: Table) -> bool:
    sides = factions_of(t, fighting(t))
    return not any(stance(t, one, other) == "hostile" for one, other in combinations(sides, 2))


def fight_of(t: Table, character: Character) -> Fight | None:
    return next((fight for fight in t.locals(Fight) if is_in(fight, character)), None)


def running_fight(t: Table) -> Fight | None:
    """Fights that are yet to begin lie beneath it, with nobody in them."""
    return next((fight for fight in t.locals(Fight) if fight.fighters), None)


def witnesses(t: Table, fight: Fight) -> list[str]:
    return players(t, *factions_of(t, _entered(t, fight)))


def announce(t: Table, key: str, /, **values: object) -> None:
    t.tell([GM, witnesses(t, t.local(Fight))], Text(key, **values))


def may_flee(fight: Fight, character: Character) -> bool:
    return fight.ambush is None and character.side not in fight.committed


def one_faction(me: list[Character]) -> Character:
    """For a command that speaks for a whole faction, any member will do."""
    if len({character.side for character in me}) > 1:
        raise Refusal("faction.which", name=quoted(me[0].name))
    return me[0]


def only_one(t: Table, me: list[Character], command: str, why_not: Callable[[Character], str | None]) -> Character:
    """`!as` is not needed when just one of the sender's characters could do it."""
    able = [character for character in me if not why_not(character)]
    if not able:
        raise Refusal(why_not(me[0]) or "", name=me[0].name)
    if len(able) > 1:
        able.sort(key=lambda character: character.order is not None)
        raise Refusal("act.which", names=names(able), name=quoted(able[0].name), command=t.title_of(command)[1:])
    return able[0]


def names(characters: list[Character]) -> list[str]:
    return [character.name for character in characters]
