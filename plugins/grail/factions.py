"""Who belongs together, who shares what they know, and how factions stand to each other."""

from teban.core import Refusal, fold, suggestion, unquoted
from teban.plugins.grail.sheets import Character, Options
from teban.plugins.grail.war import Faction, Stance, Table


def faction_of(t: Table, character: Character) -> Faction:
    return t.state.factions[character.side]


def factions_of(t: Table, characters: list[Character]) -> list[Faction]:
    known = t.state.factions
    return [known[side] for side in dict.fromkeys([character.side for character in characters]) if side in known]


def members(t: Table, faction: Faction) -> list[Character]:
    return [character for character in t.actors if character.side == faction.id]


def of_players(t: Table, faction: Faction) -> bool:
    return any(not (member.is_npc or member.is_secret) for member in members(t, faction))


def shown_members(t: Table, faction: Faction) -> list[Character]:
    """Whom the GM means by a faction's name: not its hidden members, unless it has no others."""
    everyone = members(t, faction)
    return [member for member in everyone if not member.hidden] or everyone


def _party(t: Table, one: Faction, other: Faction) -> bool:
    return t.options(Options).allies and of_players(t, one) and of_players(t, other)


def stance(t: Table, one: Faction, other: Faction) -> Stance:
    if one is other:
        return "ally"
    return one.stances.get(other.id) or ("ally" if _party(t, one, other) else "hostile")


def circle(t: Table, *factions: Faction) -> list[Faction]:
    """These factions, and those that share their reports with any of them."""
    if not t.options(Options).allies:
        return list(factions)
    party = [faction for faction in factions_of(t, t.actors) if of_players(t, faction)]
    allies = [other for one in factions if one in party for other in party if stance(t, one, other) == "ally"]
    return list(dict.fromkeys([*factions, *allies]))


def players(t: Table, *factions: Faction) -> list[str]:
    """Everyone who reads these factions' reports."""
    sides = {faction.id for faction in circle(t, *factions)}
    return list({c.owner: None for c in t.actors if c.side in sides and c.owner is not None})


def knows(t: Table, faction: Faction, other: Faction) -> bool:
    sharers = circle(t, faction)
    return other in sharers or any(member.id in each.seen for member in members(t, other) for each in sharers)


def known_to(t: Table, me: Character) -> list[Faction]:
    """The other factions that a character may name. An NPC knows whatever the GM does."""
    mine = faction_of(t, me)
    return [other for other in factions_of(t, t.actors) if other is not mine and (me.is_npc or knows(t, mine, other))]


def named(t: Table, typed: str, among: list[Faction]) -> list[Faction]:
    """By the faction's name, or else by that of a member whom the sender knows."""
    wanted = fold(unquoted(typed))
    found = [faction for faction in among if fold(faction.name) == wanted]
    return found or [faction for faction in factions_of(t, t.view.named(wanted)) if faction in among]


def pick(t: Table, typed: str, among: list[Faction], otherwise: str = "faction.unknown") -> Faction:
    """A faction that is not among these gets the same refusal whether or not it exists."""
    found = named(t, typed, among)
    if len(found) > 1:
        raise Refusal("faction.namesakes", text=typed)
    if not found:
        raise Refusal(otherwise, text=typed, hint=suggestion(typed, [faction.name for faction in among]))
    return found[0]
