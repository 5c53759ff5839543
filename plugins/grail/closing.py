"""Step 7: what completes, ongoing damage, and the return."""

from teban.core import GM, Procedure, Refusal, Text, Window, tick_effects
from teban.plugins.grail import fog
from teban.plugins.grail.factions import faction_of, factions_of, members
from teban.plugins.grail.field import fight_of
from teban.plugins.grail.orders import describe
from teban.plugins.grail.reports import deliver, note, queue
from teban.plugins.grail.sheets import Character, Kind
from teban.plugins.grail.war import Phase, Table, View, rules

_LABOURS: tuple[Kind, ...] = ("sleep", "craft", "fortify")


def _refuge(t: Table, character: Character) -> str | None:
    return t.map.lookup(character.territory or "") or t.map.lookup(character.home or "")


def _may_return(t: Table, character: Character) -> bool:
    return character.may_return and character.can_act() and _refuge(t, character) not in (None, character.at)


def _travellers(t: Table) -> list[Character]:
    return [character for character in t.actors if character.may_return]


def _undecided(t: Table, character: Character) -> bool:
    return character.returning is None and _may_return(t, character)


def _reward(t: Table, character: Character) -> None:
    faction = faction_of(t, character)
    if character.ordered("fortify"):
        for member in members(t, faction):
            member.territory = character.at
    elif character.ordered("sleep") and character.recovery:
        old, rested = character.hp, character.hp + character.recovery
        character.hp = max(old, min(rested, character.maxima.get("hp", rested)))
        if character.hp != old:
            note(t, faction, "closing.recovers", name=character.name, old=old, new=character.hp)


def complete(t: Table) -> None:
    t.state.phase = Phase.CLOSE
    for kind in _LABOURS:
        for character in t.actors:
            if character.order is None or character.order.kind != kind:
                continue
            done = character.can_act() and not character.disturbed
            key, order = f"closing.{kind}" if done else "closing.disturbed", describe(character.order)
            note(t, faction_of(t, character), key, name=character.name, order=order, place=character.at)
            if done:
                _reward(t, character)
    for faction in factions_of(t, t.actors):
        if not faction.feels_tracked and fog.trackers(t, faction):
            faction.feels_tracked = True
            queue(t, faction, t.render(Text("closing.tracked", faction=faction.name)))
    deliver(t, *factions_of(t, [character for character in _travellers(t) if _undecided(t, character)]))


def _go_back(t: Table, character: Character) -> None:
    character.at, character.may_return = _refuge(t, character), False
    note(t, faction_of(t, character), "closing.returns", name=character.name, place=character.at)


def _deciding(t: Table, me: list[Character]) -> list[Character]:
    deciding = [character for character in me if _offered(t, character)]
    if not deciding:
        raise Refusal("closing.no_return")
    return deciding


def _offered(t: Table, me: Character) -> bool:
    """The choice is taken from the end of the fight, so that nobody has to be there for step 7."""
    return _may_return(t, me) and not fight_of(t, me)


@rules.command("帰還", private=True, example="!return", offered=_offered)
def return_(t: Table, me: list[Character]) -> None:
    """After moving and fighting, go back at the end of the turn to your 陣地, or else your base."""
    for character in _deciding(t, me):
        character.returning = True
        if t.state.phase == Phase.CLOSE:
            _go_back(t, character)
            deliver(t, faction_of(t, character))
        else:
            t.tell(t.user or character, "closing.will_return", name=character.name, place=_refuge(t, character))


@rules.command("残留", "留まる", private=True, example="!stay", offered=_offered)
def stay(t: Table, me: list[Character]) -> None:
    """After moving and fighting, stay where you are when the turn ends."""
    for character in _deciding(t, me):
        character.returning = False
        t.tell([GM, character], "travel.stays", name=character.name, place=character.at)


def before_damage(t: Table) -> None:
    """An effect speaks at once, and must not overtake the news of the sleep that came before it."""
    deliver(t, *factions_of(t, [character for character in t.actors if character.effects]))


def go_home(t: Table) -> None:
    for character in _travellers(t):
        if _may_return(t, character) and character.returning is not False:
            _go_back(t, character)


def _words(t: Table, view: View, waiting: list[Character]) -> Text:
    choices = [Text("closing.choice", name=each.name, place=_refuge(t, each)) for each in waiting]
    if not view.gm:
        return Text("closing.prompt", choices=choices)
    return Text("turn.gm_closing", waiting=Text("closing.pending", choices=choices) if choices else "")


CLOSING = Procedure(
    "closing",
    complete,
    Window("homeward", among=_travellers, who=_undecided, gm=True, sealed=True, prompt=_words),
    before_damage,
    tick_effects,
    go_home,
)
