"""Putting characters in factions, with consent, and keeping what a faction's members have in common."""

from typing import Any

from teban.core import GM, Refusal, fold
from teban.plugins.grail.factions import faction_of, factions_of, members, of_players
from teban.plugins.grail.field import Fight, fight_of
from teban.plugins.grail.sheets import Character
from teban.plugins.grail.war import Faction, Table, rules


def _others(t: Table, character: Character) -> list[Character]:
    return [other for other in t.actors if other is not character]


def _found(t: Table, character: Character, name: str) -> None:
    """Someone who is alone in their faction renames it, and keeps what it knows."""
    war = t.state
    if character.side not in war.factions or len(members(t, faction_of(t, character))) > 1:
        if character.side:
            character.home = character.territory = None
        war.last_faction = character.side = war.last_faction + 1
        war.factions[character.side] = Faction(character.side, name, settled=character.home is not None)
    faction = faction_of(t, character)
    faction.name, faction.part_of = name, None
    character.home = character.home or character.at


def _admit(t: Table, character: Character, faction: Faction) -> None:
    first = next(member for member in members(t, faction) if member is not character)
    given = {field: getattr(character, field) for field in ("home", "territory") if not character.side}
    character.side, character.faction, character.applying = faction.id, faction.name, first.applying
    character.home, character.territory = first.home, first.territory
    character.at = character.at or first.at
    for field, place in given.items():
        if place is not None and (t.is_gm or not t.started):
            _share(t, character, field, place)


def _share(t: Table, character: Character, field: str, place: str | None) -> None:
    faction = faction_of(t, character)
    faction.settled |= field == "home"
    for member in members(t, faction):
        setattr(member, field, place)


@rules.on_add
def enlist(t: Table, character: Character) -> None:
    others, character.applying = _others(t, character), None
    own = factions_of(t, [other for other in others if character.owner and other.owner == character.owner])
    namesakes = [faction for faction in factions_of(t, others) if fold(faction.name) == fold(character.faction)]
    # Of two with one name, an NPC belongs with NPCs and a PC with PCs.
    namesakes.sort(key=lambda faction: members(t, faction)[0].npc != character.npc)
    open_to_it = [faction for faction in namesakes if faction in own] or (namesakes if t.is_gm else [])
    if not character.faction and own:
        _admit(t, character, own[0])
    elif open_to_it:
        _admit(t, character, open_to_it[0])
    elif namesakes:
        _apply(t, character, namesakes[0])
    else:
        _found(t, character, character.faction or character.name)
        character.faction = character.faction or character.name


def _apply(t: Table, character: Character, faction: Faction) -> None:
    """Until it is let in, it has a faction of its own. Asking for one of NPCs reads like founding a new one."""
    if all(member.is_npc for member in members(t, faction)):
        _found(t, character, character.faction)
    else:
        _found(t, character, character.name)
        character.faction = character.name
        t.tell(character, "join.asked", name=character.name, faction=faction.name)
    character.applying = faction.id
    _ask(t, character, faction)


def _ask(t: Table, applicant: Character, faction: Faction) -> None:
    context = {"player": str(t.player_of(applicant)), "faction": faction.name, "applicant": applicant.id}
    if host := next((member for member in members(t, faction) if member.owner), None):
        t.ask(host, welcome, **context)
    t.ask(GM, admit, **context)


def _applying(t: Table, *_: Character, applicant: int, **__: str) -> bool:
    wanted = next((character.applying for character in t.actors if character.id == applicant), None)
    return any(character.side == wanted for character in t.actors)


@rules.question(default="no", private=True, aside=True, needed=_applying)
def welcome(t: Table, me: Character, answer: bool, /, *, player: str, faction: str, applicant: int) -> None:
    """{player} asks to join {faction}, and would see its secrets. Let them in?"""
    admit(t, answer, player=player, faction=faction, applicant=applicant)


@rules.question(default="no", private=True, aside=True, needed=_applying)
def admit(t: Table, answer: bool, /, *, player: str, faction: str, applicant: int) -> None:
    """{player} asks to join {faction}, and would see its secrets. Let them in?"""
    first = t.actor(applicant)
    wanted = t.state.factions[first.applying or 0]
    hosts = [member for member in members(t, wanted) if member.owner]
    for character in [c for c in t.actors if c.applying == wanted.id and c.owner == first.owner]:
        character.applying = None
        if answer:
            _admit(t, character, wanted)
            t.tell([GM, character, hosts], "join.admitted", name=character.name, faction=faction)
        else:
            t.tell([GM, hosts, [character] * bool(hosts)], "join.declined", name=character.name, faction=faction)
    for character in t.actors:
        if _applying(t, applicant=character.id):
            _ask(t, character, t.state.factions[character.applying or 0])
            break


@rules.on_claim
def guard_faction(t: Table, character: Character) -> None:
    """A claim would be a way into someone else's faction."""
    owners = {member.owner for member in members(t, faction_of(t, character))} - {None}
    if owners and t.user not in owners and not t.is_gm:
        raise Refusal("join.claimed", name=character.name)


@rules.on_change
def keep_in_step(t: Table, character: Character, field: str, old: Any) -> None:
    faction = faction_of(t, character)
    if field == "faction" and character.faction != old:
        enlist(t, character)
    elif field == "faction" and t.is_gm and _applying(t, applicant=character.id):
        # It has the same name as the faction of NPCs that it asked for, so the field has not changed.
        _admit(t, character, t.state.factions[character.applying or 0])
    elif field in ("home", "territory"):
        _share(t, character, field, getattr(character, field))
    elif field == "at" and not faction.settled:
        fellows = members(t, faction)
        if character.home is None or (fellows[0] is character and not t.started):
            for member in fellows:
                member.home = character.at


def _apart_from(t: Table, faction: Faction) -> Faction:
    """Where a faction's hidden members are kept. It has no allies, since !whisper would list it to them."""
    war = t.state
    if kept := next((other for other in war.factions.values() if other.part_of == faction.id), None):
        return kept
    war.last_faction += 1
    kept = war.factions[war.last_faction] = Faction(war.last_faction, faction.name, settled=True, part_of=faction.id)
    for other in war.factions.values():
        if other is faction or faction.stances.get(other.id, "hostile") != "hostile":
            kept.stances[other.id] = other.stances[kept.id] = "neutral"
    return kept


@rules.after
def keep_the_hidden_apart(t: Table) -> None:
    """A faction's players read all that its members do and see, so a hidden NPC joins it only once it is shown."""
    apart = {faction.id for faction in t.state.factions.values() if faction.part_of}
    for character in [c for c in t.actors if c.hidden or c.side in apart]:
        faction = faction_of(t, character)
        if character.is_secret:
            if of_players(t, faction) and not fight_of(t, character):
                character.side = _apart_from(t, faction).id
        elif (whole := t.state.factions.get(faction.part_of or 0)) and members(t, whole) and not t.locals(Fight):
            _admit(t, character, whole)
