"""The seven steps of an action turn.

Wherever an NPC could act, play waits for the GM, and so does a secret fight. To everyone outside they look the same.
"""

from collections.abc import Callable

from teban.core import Repeat, Text, Window
from teban.plugins.grail import fog
from teban.plugins.grail.actions import ACTIONS
from teban.plugins.grail.closing import CLOSING
from teban.plugins.grail.events import EVENT, roll_event, still_deciding, time_of_day
from teban.plugins.grail.factions import faction_of, factions_of
from teban.plugins.grail.field import Fight, names
from teban.plugins.grail.fight import FIGHT, quarry_of
from teban.plugins.grail.overview import review
from teban.plugins.grail.reports import deliver
from teban.plugins.grail.sheets import Character
from teban.plugins.grail.war import Phase, Table, View, rules


def _forget_the_turn(t: Table, *, before: float) -> None:
    war = t.state
    war.factions = {faction.id: faction for faction in factions_of(t, t.actors)}
    war.event, war.leads = None, []
    for faction in war.factions.values():
        faction.watched, faction.talks = [], []
        trails = faction.trails.items()
        faction.trails = {side: trail for side, trail in trails if trail.through >= before and side in war.factions}
    for faction in war.factions.values():
        faction.feels_tracked = bool(fog.trackers(t, faction))
    for character in t.actors:
        character.rest()


def dawn(t: Table) -> None:
    _forget_the_turn(t, before=t.round)
    t.state.phase = Phase.EVENT
    t.say(f"turn.{time_of_day(t)}")
    roll_event(t)


@rules.on_end
def stand_down(t: Table) -> None:
    """A later game counts its turns from 1 again, so no sighting may seem fresh in it."""
    deliver(t, *factions_of(t, t.actors))
    _forget_the_turn(t, before=float("inf"))
    t.state.phase = Phase.IDLE
    for faction in t.state.factions.values():
        for sighting in faction.seen.values():
            sighting.place, sighting.turn = None, 0


def _could_ambush(t: Table) -> list[Character]:
    ready = [c for c in t.actors if c.owner is not None and c.concealment > 0 and c.order is None and c.can_act()]
    return [character for character in ready if quarry_of(t, character)]


def take_stock(t: Table) -> None:
    """The chance to ambush is in the report. As a prompt, its going would show that someone else's fight had begun."""
    t.state.phase = Phase.AMBUSH
    review(t)
    for character in _could_ambush(t):
        t.tell(character, "turn.may_ambush", name=character.name, place=character.at)


def _gm_step(name: str, words: Callable[[Table], Text]) -> Window:
    return Window(name, among=lambda t: [], gm=True, prompt=lambda t, view, waiting: words(t))


def early_ambushes(t: Table) -> None:
    ambushers: dict[str, list[int]] = {}
    for character in t.actors:
        order, at = character.order, character.at
        if not (order and at and order.kind == "ambush" and order.place in (None, at) and character.can_act()):
            continue
        fog.survey(t, faction_of(t, character), at)
        if quarry_of(t, character):
            ambushers.setdefault(at, []).append(character.id)
    for place, ids in ambushers.items():
        t.begin(FIGHT, Fight(place, ids))


def notice(t: Table) -> None:
    t.state.phase = Phase.ORDERS
    deliver(t, *fog.look_around(t))


def _order_words(t: Table, view: View, waiting: list[Character]) -> Text:
    if not view.gm:
        return Text("turn.your_orders", names=names(waiting))
    return Text("turn.gm_orders", waiting=still_deciding(waiting))


def pc_actions(t: Table) -> None:
    t.state.phase = Phase.PC_ACTIONS
    # A 千里眼 query tells where someone was as the turn began, and not whether they then leave.
    for faction in t.state.factions.values():
        faction.watched = []
    t.begin(ACTIONS)


def call_npcs(t: Table) -> None:
    t.state.phase = Phase.NPC_ORDERS


def npc_actions(t: Table) -> None:
    t.state.phase = Phase.NPC_ACTIONS
    t.begin(ACTIONS)


rules.flow = Repeat(
    "turn",
    dawn,
    EVENT,
    take_stock,
    _gm_step("lurking", lambda t: Text("turn.gm_ambush", waiting=still_deciding(_could_ambush(t)))),
    early_ambushes,
    Window(
        "regrouping",
        among=lambda t: [character for character in t.actors if character.shaken],
        sealed=True,
        prompt=lambda t, view, waiting: Text("turn.regroup", names=names(waiting)),
    ),
    notice,
    Window(
        "orders",
        who=lambda t, character: not character.is_npc,
        waits=lambda t, character: character.owner is not None and character.order is None,
        gm=lambda t: not any(character.owner and character.can_act() for character in t.actors),
        sealed=True,
        counted=True,
        quiet=True,
        prompt=_order_words,
    ),
    pc_actions,
    call_npcs,
    _gm_step("npcs", lambda t: Text("turn.gm_npcs")),
    npc_actions,
    CLOSING,
)
