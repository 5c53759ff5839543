"""Travel, who meets whom at the end of it, and the course of a fight."""

from typing import Any

from teban.core import GM, Procedure, Repeat, Text, Window
from teban.plugins.grail import ambush, fog
from teban.plugins.grail.factions import faction_of, factions_of, members, stance
from teban.plugins.grail.field import Fight, announce, fighting, is_in, is_over, may_flee, names, witnesses
from teban.plugins.grail.reports import deliver, note
from teban.plugins.grail.sheets import CHECKED, Character, Order
from teban.plugins.grail.town import count_the_cost
from teban.plugins.grail.war import Phase, Table, View, rules

COMBAT_TURNS = 3


def _destination(t: Table, mover: Character, order: Order) -> str | None:
    """An order that names a faction leads to where it was found this turn, its Servant before its Master."""
    if order.faction is None:
        return t.map.lookup(order.place or "")
    living = [c for c in t.actors if c.side == order.faction and c.state != "dead"]
    for quarry in sorted(living, key=lambda c: (not c.can_act(), c.role != "servant")):
        place = fog.whereabouts(t, faction_of(t, mover), quarry)
        if place is None and mover.is_npc and not fog.is_concealed(t, quarry):
            place = quarry.at
        if place is not None and t.map.lookup(place):
            return place
    return None


def travel(t: Table, movers: list[Character]) -> None:
    routes = [(mover, mover.order, _destination(t, mover, mover.order)) for mover in movers if mover.order]
    arrivals: dict[str, list[Character]] = {}
    for mover, order, place in routes:
        if place is None:
            note(t, faction_of(t, mover), "order.not_found", name=mover.name, what=order.what)
            continue
        key = "travel.stays" if mover.at == place else "travel.arrives"
        note(t, faction_of(t, mover), key, name=mover.name, place=place)
        mover.travelled, mover.at = mover.at != place, place
        arrivals.setdefault(place, []).append(mover)
    for place, arrived in arrivals.items():
        for faction in factions_of(t, arrived):
            fog.survey(t, faction, place)
    fog.look_around(t)
    for place, arrived in arrivals.items():
        t.begin(FIGHT, Fight(place, [mover.id for mover in arrived]))


def quarry_of(t: Table, opener: Character) -> list[int]:
    """The hostile factions that a character knows to be in its area, and that its order does not rule out."""
    mine, wanted = faction_of(t, opener), opener.order.faction if opener.order else None
    near = [c for c in fog.strangers_at(t, mine, opener.at) if c.can_act() and wanted in (None, c.side)]
    seen = factions_of(t, [c for c in near if fog.whereabouts(t, mine, c) == opener.at])
    return [faction.id for faction in seen if stance(t, mine, faction) == "hostile"]


def _openers(t: Table, fight: Fight) -> dict[Character, list[int]]:
    there = [c for c in t.actors if c.id in fight.openers and c.at == fight.place and c.can_act()]
    return {opener: quarry for opener in there if (quarry := quarry_of(t, opener))}


def _drawn_in(t: Table, fight: Fight) -> list[Character]:
    """All who are attacked, and of the attackers' factions those who came for it or have nothing else to do."""
    openers = _openers(t, fight)
    attacked = {side for quarry in openers.values() for side in quarry}
    attacking = {opener.side for opener in openers} if t.state.phase > Phase.AMBUSH else set()
    return [
        c
        for c in t.actors
        if c.at == fight.place
        and c.can_act()
        and (c in openers or c.side in attacked or (c.side in attacking and (not c.order or c.ordered("idle", "move"))))
    ]


def meet(t: Table) -> None:
    fight = t.local(Fight)
    sides = factions_of(t, _drawn_in(t, fight))
    if weary := [faction.name for faction in sides if any(member.fought for member in members(t, faction))]:
        t.ask(GM, second_fight, place=fight.place, factions=weary)


@rules.question(default="no", private=True)
def second_fight(t: Table, answer: bool, /, *, place: str, factions: list[str]) -> None:
    """A fight at {place} would be the second this turn for {factions}. Allow it?"""
    t.local(Fight).allowed = answer


def open_fight(t: Table) -> None:
    fight = t.local(Fight)
    openers, fighters = _openers(t, fight), _drawn_in(t, fight)
    if not (fighters and fight.allowed):
        eager = [c for c in t.actors if c in openers or (c.id in fight.openers and c.ordered("ambush"))]
        for faction in factions_of(t, eager):
            note(t, faction, "fight.none", place=fight.place)
        t.leave("fight")
        return
    fight.fighters, sides = [fighter.id for fighter in fighters], factions_of(t, fighters)
    for faction in sides:
        fog.see(t, faction, fighters)
    deliver(t, *sides)
    teams = [Text("fight.team", faction=f.name, names=names([c for c in fighters if c.side == f.id])) for f in sides]
    announce(t, "fight.opens", place=fight.place, teams=teams)
    ambushers = [opener for opener in openers if opener.ordered("ambush") and opener.concealment]
    if ambusher := max(ambushers, key=lambda character: character.agility, default=None):
        ambush.spring(t, fight, ambusher, [fighter for fighter in fighters if fighter.side in openers[ambusher]])
    for fighter in fighters:
        _engage(t, fighter, opener=fighter in openers)


def _engage(t: Table, fighter: Character, *, opener: bool) -> None:
    fighter.fought = True
    if t.state.phase > Phase.AMBUSH:
        fighter.disturbed, fighter.may_return, fighter.returning = True, fighter.travelled, None
    else:
        fighter.spent |= opener
        fighter.shaken = fighter.order is not None and not fighter.spent and fighter.owner is not None
    still_to_act = t.state.phase < (Phase.NPC_ACTIONS if fighter.is_npc else Phase.PC_ACTIONS)
    if still_to_act and fighter.ordered(*CHECKED):
        t.tell([GM, fighter], "fight.order_lost", name=fighter.name)
        fighter.order = Order("idle")


def new_combat_turn(t: Table) -> None:
    t.local(Fight).committed = []
    for character in t.actors:
        character.attacked = False


@rules.migration(1)
def mark_attackers(game: dict[str, Any]) -> None:
    """In version 1, only a window's list of those who were done kept anyone from attacking twice."""
    windows = [frame for frame in game.get("stack", []) if frame["node"] in ("ambush", "combat")]
    for character in game.get("actors", []):
        if any(character["id"] in window.get("done", []) for window in windows):
            character["attacked"] = True


def part(t: Table) -> None:
    fight = t.local(Fight)
    announce(t, "fight.ends" if is_over(t) else "fight.parts", place=fight.place)
    count_the_cost(t, fight)


def _words(t: Table, view: View, waiting: list[Character]) -> Text:
    fight = t.local(Fight)
    mine = [character for character in waiting if view.gm or character.owner == view.user]
    if not mine:
        passed = any(is_in(fight, character) and not character.attacked for character in view.own)
        return Text("fight.passed" if passed else "fight.waiting", names=names(waiting))
    more = [Text("fight.or_flee")] * any(may_flee(fight, character) for character in mine)
    more += [Text("fight.or_clear")] * any(not fight.joined and c.side not in fight.ambushed for c in mine)
    return Text("fight.prompt", names=names(mine), commands=[Text("fight.or_attack"), *more])


FIGHT = rules.procedure(
    Procedure(
        "fight",
        meet,
        open_fight,
        ambush.SURPRISE,
        Repeat(
            "combat_turn",
            new_combat_turn,
            Window(
                "combat",
                among=fighting,
                waits=lambda t, character: not character.attacked and not is_over(t),
                named_hold=True,
                prompt=_words,
            ),
            times=COMBAT_TURNS,
            until=is_over,
        ),
        part,
        locals=Fight,
        audience=witnesses,
    )
)
