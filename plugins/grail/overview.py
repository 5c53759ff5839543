"""Each faction's report at the start of a turn, the GM's overview, and what `!status` and `!map` add."""

from collections.abc import Iterator

from teban.core import GM, Sight, Text, quoted
from teban.plugins.grail import fog
from teban.plugins.grail.events import time_of_day
from teban.plugins.grail.factions import factions_of, knows, members, players, stance
from teban.plugins.grail.orders import describe
from teban.plugins.grail.reports import deliver, queue
from teban.plugins.grail.sheets import Area, Character
from teban.plugins.grail.war import Faction, Table, View, rules

rules.status_order = lambda t, character: (character.faction, character.role != "servant", character.name)


def _whereabouts(t: Table, character: Character) -> Text:
    if character.can_act():
        key = "report.hidden_at" if fog.is_concealed(t, character) else "report.at"
    else:
        key = "report.dead" if character.state == "dead" else "report.down_at"
    return Text(key, name=character.name, place=character.at or "?")


def _roll_call(t: Table, faction: Faction) -> Text:
    return Text("report.faction", faction=faction.name, members=[_whereabouts(t, c) for c in members(t, faction)])


def _trails(t: Table, faction: Faction) -> list[Text]:
    known = t.state.factions
    return [
        Text("report.trail", faction=faction.name, quarry=known[side].name, turn=trail.through)
        for side, trail in faction.trails.items()
    ]


def review(t: Table) -> None:
    """Step 2①: one message for each player, with all that has happened since their last decision."""
    factions = factions_of(t, t.actors)
    heading = t.render(Text("report.heading", turn=t.round, time=Text(f"value.{time_of_day(t)}")))
    readers = players(t, *factions)
    if behind := [reader for reader in readers if reader in t.state.unread]:
        t.tell(behind, "report.earlier")
    deliver(t, *factions)
    t.tell([GM, readers], "{words}", words=heading)
    for faction in factions:
        faction.feels_tracked = bool(fog.trackers(t, faction))
        for line in map(t.render, [_roll_call(t, faction), *_trails(t, faction)]):
            t.tell(GM, "{words}", words=line)
            queue(t, faction, line)
        if faction.feels_tracked:
            queue(t, faction, t.render(Text("report.tracked", faction=faction.name)))
    fog.look_around(t)
    deliver(t, *factions)
    for reader in readers:
        _call_for_orders(t, reader)


def _call_for_orders(t: Table, player: str) -> None:
    mine = [character for character in t.actors if character.owner == player and character.can_act()]
    if t.round == 1:
        sides = [character.side for character in mine]
        for fellow in t.actors:
            if fellow.side in sides and fellow.owner is None and not (fellow.npc or fellow.hidden):
                t.tell(player, "report.unclaimed", name=fellow.name, typed=quoted(fellow.name))
    if unordered := [character for character in mine if character.order is None]:
        first = "report.how_first" if len(mine) > 1 else "report.how_first_alone"
        t.tell(player, first if t.round == 1 else "report.how", name=quoted(unordered[0].name))


@rules.actor_notes
def about_character(t: Table, view: View, character: Character) -> Iterator[Text]:
    sight = view.sight(character)
    if sight >= Sight.ALLY:
        if fog.is_concealed(t, character):
            yield Text("status.concealed")
        if character.order:
            yield Text("status.order", order=describe(character.order))
        if view.gm and character.applying in t.state.factions:
            yield Text("status.applying", faction=t.state.factions[character.applying or 0].name)
    elif sight == Sight.NAME and (seen := fog.last_seen(fog.viewed_by(t, view), character)) and seen.place:
        yield Text("status.last_seen", place=seen.place, turn=seen.turn)


@rules.status
def about_the_war(t: Table, view: View) -> Iterator[Text]:
    everyone = factions_of(t, t.actors)
    own = everyone if view.gm else fog.viewed_by(t, view)
    if t.started:
        yield Text(f"status.{time_of_day(t)}")
    for faction in own:
        yield from _trails(t, faction)
        if faction.feels_tracked and not view.gm:
            yield Text("report.tracked", faction=faction.name)
        for other in everyone:
            once = other not in own or faction.id < other.id
            if once and (now := stance(t, faction, other)) != "hostile" and (view.gm or knows(t, faction, other)):
                yield Text(f"talks.{now}", one=faction.name, other=other.name)
    if view.gm:
        for area in t.map.places:
            if area.unreported:
                yield Text("status.unreported", place=area.name, loss=area.unreported)


@rules.place_notes
def about_area(t: Table, view: View, area: Area) -> Iterator[Text]:
    own = factions_of(t, t.actors) if view.gm else fog.viewed_by(t, view)
    for faction in own:
        first = members(t, faction)[0]
        if first.home == area.name:
            yield Text("status.home", faction=faction.name)
        if first.territory == area.name:
            yield Text("status.territory", faction=faction.name)
    if view.gm:
        return
    if area.reported is not None:
        yield Text("status.population", count=area.reported)
    for character in sorted(t.actors, key=lambda each: each.name) if own else ():
        seen = fog.last_seen(own, character)
        if seen and seen.place == area.name and view.sight(character) == Sight.NAME:
            yield Text("status.was_here", name=character.name, turn=seen.turn)
