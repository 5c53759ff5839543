"""Carrying orders out, kind by kind: the PCs' in step 5, and the NPCs' in step 6."""

from teban.core import Locals, Procedure, Text
from teban.plugins.grail import fog, searching
from teban.plugins.grail.attacks import strike
from teban.plugins.grail.checks import roll
from teban.plugins.grail.diplomacy import open_talks
from teban.plugins.grail.factions import faction_of
from teban.plugins.grail.field import Exchange
from teban.plugins.grail.fight import travel
from teban.plugins.grail.orders import describe
from teban.plugins.grail.reports import deliver, note
from teban.plugins.grail.sheets import Character, Kind, Order
from teban.plugins.grail.war import Phase, Table, rules


class Deed(Locals):
    """One order that may have to wait for someone, and so must not begin until the one before it is over."""

    actor: int = 0


def _ordered(t: Table, *kinds: Kind) -> list[tuple[Character, Order]]:
    npcs = t.state.phase == Phase.NPC_ACTIONS
    return [
        (character, character.order)
        for character in t.actors
        if character.order and character.order.kind in kinds and character.is_npc == npcs
        if character.can_act() and not character.spent
    ]


def searches(t: Table) -> None:
    for character, order in _ordered(t, "shake"):
        searching.shake(t, character, order)
    searching.search(t, [character for character, _ in _ordered(t, "search", "track")])


def spells(t: Table) -> None:
    for lead in t.state.leads:
        lead.passed = True
    for character, order in _ordered(t, "cast", "other"):
        note(t, faction_of(t, character), Text("order.carried_out", name=character.name, order=describe(order)))
        if order.kind == "cast":
            note(t, faction_of(t, character), roll(t, character, "cast", order.roll).working)


def shots_and_talks(t: Table) -> None:
    for character, _ in _ordered(t, "snipe") + _ordered(t, "parley"):
        t.begin(DEED, Deed(character.id))


def _shoot(t: Table, sniper: Character, order: Order) -> None:
    mine = faction_of(t, sniper)
    target = next((c for c in t.actors if c.id == order.target and c.can_act()), None)
    named_by_gm = sniper.is_npc and not order.if_found
    if target is None or target.at is None or not (named_by_gm or fog.whereabouts(t, mine, target) == target.at):
        note(t, mine, "order.not_found", name=sniper.name, what=order.what)
    elif target.at == sniper.at:
        note(t, mine, "order.too_close", name=target.name)
    else:
        deliver(t, mine, faction_of(t, target))
        flat = sniper.damage if order.damage is None else order.damage
        strike(t, Exchange(sniper.id, target.id, "snipe", flat=flat), order.roll)


def do_deed(t: Table) -> None:
    for character, order in _ordered(t, "snipe", "parley"):
        if character.id == t.local(Deed).actor:
            (_shoot if order.kind == "snipe" else open_talks)(t, character, order)


def journeys(t: Table) -> None:
    travel(t, [character for character, _ in _ordered(t, "move", "ambush")])


def aftermath(t: Table) -> None:
    fog.look_around(t)


DEED = rules.procedure(Procedure("deed", do_deed, locals=Deed))
ACTIONS = rules.procedure(Procedure("actions", searches, searching.LEADS, spells, shots_and_talks, journeys, aftermath))
