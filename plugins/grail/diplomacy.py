"""Talks, stances, messages between factions, and what the GM lets one know of another."""

from typing import Annotated, Literal

from teban.core import GM, Field, Refusal, Rest, Text, as_boolean, as_integer
from teban.plugins.grail import fog
from teban.plugins.grail.checks import roll
from teban.plugins.grail.factions import (
    faction_of,
    factions_of,
    knows,
    members,
    named,
    pick,
    players,
    shown_members,
    stance,
)
from teban.plugins.grail.reports import deliver, note, queue
from teban.plugins.grail.searching import lay_trail
from teban.plugins.grail.sheets import Character, Order
from teban.plugins.grail.war import Faction, Phase, Stance, Table, Trail, rules

Outcome = Literal["ally", "neutral", "hostile", "no"]


def open_talks(t: Table, me: Character, order: Order) -> None:
    mine, other = faction_of(t, me), t.state.factions.get(order.faction or 0)
    note(t, mine, "talks.opened", name=me.name, faction=order.what)
    if other is None or not members(t, other):
        deliver(t, mine)
        return
    mine.talks.append(other.id)
    other.talks.append(mine.id)
    fog.introduce(other, [me])
    note(t, other, "talks.approached", name=me.name, faction=mine.name)
    if order.text:
        note(t, other, "talks.says", faction=mine.name, to=other.name, text=order.text)
    deliver(t, mine, other)
    sides, now = [mine.id, other.id], stance(t, mine, other)
    t.ask(GM, outcome, one=mine.name, other=other.name, sides=sides, before=now)


def _undecided(t: Table, sides: list[int], before: Stance, **_: str) -> bool:
    return stance(t, *[t.state.factions[side] for side in sides]) == before


@rules.question(default="no", private=True, needed=_undecided)
def outcome(t: Table, answer: Outcome, /, *, one: str, other: str, sides: list[int], before: Stance) -> None:
    """{one} and {other} are in talks. What do they become? !no changes nothing."""
    if answer != "no":
        _settle(t, t.state.factions[sides[0]], t.state.factions[sides[1]], answer)


def _settle(t: Table, one: Faction, other: Faction, new: Stance) -> None:
    """Allies are introduced. Otherwise only a faction that knows the other is told."""
    if one is other:
        raise Refusal("talks.same")
    t.tell(GM, f"talks.{new}", one=one.name, other=other.name)
    for faction, partner in ((one, other), (other, one)):
        faction.stances[partner.id] = new
        if new == "ally":
            fog.introduce(faction, shown_members(t, partner))
        if knows(t, faction, partner):
            queue(t, faction, t.render(Text(f"talks.{new}", one=faction.name, other=partner.name)))
            deliver(t, faction)


def _any(t: Table, typed: str) -> Faction:
    return pick(t, typed, factions_of(t, t.actors), "faction.none")


@rules.command("友好", "同盟", gm=True, private=True, example="!ally Blue Red")
def ally(t: Table, faction: str, other: str, stance: Stance = "ally") -> None:
    """Make two factions allies, who can !whisper and do not fight on meeting."""
    _settle(t, _any(t, faction), _any(t, other), stance)


@rules.command("中立", gm=True, private=True, example="!neutral Blue Red")
def neutral(t: Table, faction: str, other: str) -> None:
    """Make two factions neutral, so that they do not fight on meeting."""
    ally(t, faction, other, "neutral")


@rules.command("敵対", gm=True, private=True, example="!hostile Blue Red")
def hostile(t: Table, faction: str, other: str) -> None:
    """Make two factions hostile again."""
    ally(t, faction, other, "hostile")


@rules.command("周知", "教える", gm=True, private=True, example="!know Blue Red")
def know(t: Table, faction: str, other: str, found: Literal["found"] | None = None) -> None:
    """Let a faction know another, or one character, by name. "found" adds where they are this turn."""
    learner = _any(t, faction)
    subjects = t.view.named(other) or shown_members(t, _any(t, other))
    if subjects[0].side == learner.id:
        raise Refusal("talks.same")
    fog.introduce(learner, subjects)
    if found:
        fog.see(t, learner, subjects)
        learner.watched += [subject.at for subject in subjects if subject.at]
        fog.report(t, learner, subjects)
    else:
        note(t, learner, "fog.learned", names=[subject.name for subject in subjects], faction=subjects[0].faction)
    deliver(t, learner)


def _last_turn(t: Table, text: str) -> int:
    """0 for "off"."""
    turn, now = as_integer(text), max(t.round, 1)
    if turn is None and as_boolean(text) is False:
        return 0
    if turn is None or turn < now:
        raise Refusal("search.bad_turn", text=text, turn=now)
    return turn


@rules.command("追跡設定", gm=True, private=True, example="!trail Blue Red 5")
def trail(
    t: Table, faction: str, other: str, turn: Annotated[int, Field(parse=_last_turn)], value: int | None = None
) -> None:
    """Have a faction track another through a turn, or with "off" no longer. A value is what !shake must beat."""
    tracker, quarry = _any(t, faction), _any(t, other)
    if tracker is quarry:
        raise Refusal("talks.same")
    old = tracker.trails.pop(quarry.id, None)
    if turn:
        if value is None:
            value = old.result if old else _best_search(t, tracker)
        fog.introduce(tracker, shown_members(t, quarry))
        lay_trail(t, tracker, quarry, Trail(turn, value))
    elif old:
        note(t, tracker, "search.lost", faction=quarry.name)
        quarry.feels_tracked &= bool(fog.trackers(t, quarry))
    else:
        raise Refusal("search.no_trail", faction=tracker.name, quarry=quarry.name)
    deliver(t, tracker)


def _best_search(t: Table, faction: Faction) -> int:
    result = roll(t, max(members(t, faction), key=lambda member: member.base("search")), "search")
    t.tell(GM, result.working)
    return result.total


def _in_reach(t: Table, me: Character) -> list[Faction]:
    mine = faction_of(t, me)
    free = Phase.IDLE < t.state.phase <= Phase.ORDERS or me.is_npc
    allies = [other for other in factions_of(t, t.actors) if free and stance(t, mine, other) == "ally"]
    return list(dict.fromkeys([mine, *allies, *[t.state.factions[side] for side in mine.talks]]))


@rules.command(
    "通話",
    "相談",
    private=True,
    example="!whisper Red Meet at the bridge",
    offered=lambda t, me: len(_in_reach(t, me)) > 1,
)
def whisper(t: Table, me: list[Character], faction: str, text: Rest) -> None:
    """Send a message to an ally while orders are open, or to a faction that you are in talks with. The GM reads it."""
    sender = next((each for each in me if named(t, faction, _in_reach(t, each))), me[0])
    mine, other = faction_of(t, sender), pick(t, faction, _in_reach(t, sender), "talks.out_of_reach")
    t.tell([GM, players(t, mine, other)], "talks.says", faction=mine.name, to=other.name, text=text)
