"""What each faction knows of the others: concealment, sightings and trails."""

from teban.core import Sight
from teban.plugins.grail.factions import circle, faction_of, factions_of, members
from teban.plugins.grail.reports import note
from teban.plugins.grail.sheets import Character
from teban.plugins.grail.war import Faction, Sighting, Table, View, rules


def is_concealed(t: Table, character: Character) -> bool:
    """気配遮断 covers those of a faction who are together."""
    side, at = character.side, character.at
    return any(other.hides for other in t.actors if other.side == side and other.at == at)


def unmask(t: Table, attacker: Character) -> None:
    for member in members(t, faction_of(t, attacker)):
        if member.at == attacker.at:
            member.unmasked, member.hidden = True, False


def tracks(t: Table, faction: Faction, side: int) -> bool:
    return any(side in each.trails for each in circle(t, faction))


def follows(faction: Faction, character: Character) -> bool:
    return character.side in faction.trails and character.leaves_a_trail


def trackers(t: Table, faction: Faction) -> list[Faction]:
    return [other for other in t.state.factions.values() if faction.id in other.trails and members(t, other)]


def last_seen(factions: list[Faction], character: Character) -> Sighting | None:
    sightings = [faction.seen[character.id] for faction in factions if character.id in faction.seen]
    return max(sightings, key=lambda sighting: sighting.turn, default=None)


def whereabouts(t: Table, faction: Faction, character: Character) -> str | None:
    """Where a faction believes someone to be this turn. They may have left since."""
    sharers = circle(t, faction)
    if any(follows(each, character) for each in sharers):
        return character.at
    sighting = last_seen(sharers, character)
    return sighting.place if sighting and sighting.turn == t.round else None


def _in_view(t: Table, faction: Faction, character: Character) -> bool:
    if follows(faction, character):
        return True
    sighting, at = faction.seen.get(character.id), character.at
    if sighting is None or sighting.turn != t.round or sighting.place != at:
        return False
    return at in faction.watched or any(other.side == faction.id and other.at == at for other in t.actors)


@rules.sight
def sight(t: Table, view: View, character: Character) -> Sight:
    # Whoever is to claim a character must be able to name it.
    least = Sight.NAME if character.owner is None and not character.npc else Sight.NONE
    if view.user is None:
        return least
    for faction in viewed_by(t, view):
        if faction.id == character.side:
            return Sight.ALLY
        if character.id in faction.seen:
            least = max(least, Sight.OUTSIDE if _in_view(t, faction, character) else Sight.NAME)
    return least


def viewed_by(t: Table, view: View) -> list[Faction]:
    """The factions whose knowledge a player has."""
    return circle(t, *factions_of(t, view.own))


def introduce(faction: Faction, characters: list[Character]) -> None:
    """Make names known, and nothing else."""
    for character in characters:
        character.hidden = False
        faction.seen.setdefault(character.id, Sighting())


def see(t: Table, faction: Faction, characters: list[Character]) -> list[Character]:
    """Record where these characters are now. Gives those of whom that is news."""
    news = []
    for character in characters:
        sighting = Sighting(character.at, t.round)
        if character.side != faction.id and faction.seen.get(character.id) != sighting:
            character.hidden, faction.seen[character.id] = False, sighting
            news.append(character)
    return news


def report(t: Table, faction: Faction, characters: list[Character], key: str = "fog.seen") -> None:
    """One line for each faction in each area, in an order that says nothing of when they were made."""
    groups: dict[tuple[str, str, int], list[str]] = {}
    for character in characters:
        groups.setdefault((character.at or "?", character.faction, character.side), []).append(character.name)
    for (place, name, _), names in sorted(groups.items()):
        note(t, faction, key, place=place, names=names, faction=name)


def strangers_at(t: Table, faction: Faction, place: str | None) -> list[Character]:
    own = [each.id for each in circle(t, faction)]
    return [c for c in t.actors if place is not None and c.at == place and c.side not in own and c.state != "dead"]


def survey(t: Table, faction: Faction, place: str) -> None:
    """Those who come looking for a fight see everyone in the open, Masters too."""
    report(t, faction, see(t, faction, [c for c in strangers_at(t, faction, place) if not is_concealed(t, c)]))


def look_around(t: Table) -> list[Faction]:
    """Trackers follow their quarry, and Servants in the open are noticed. Gives the factions that learned something."""
    nearby, informed = _servants_near(t), []
    for faction in factions_of(t, t.actors):
        if not (faction.trails or faction.id in nearby):
            continue
        followed = see(t, faction, [c for c in t.actors if follows(faction, c)] if faction.trails else [])
        noticed = see(t, faction, nearby.get(faction.id, []))
        report(t, faction, followed, "fog.followed")
        report(t, faction, noticed)
        informed += [faction] * bool(followed or noticed)
    return informed


def _servants_near(t: Table) -> dict[int, list[Character]]:
    """By faction id, the other factions' Servants who are in the open where it has someone standing."""
    areas: dict[str | None, list[Character]] = {}
    for character in t.actors:
        areas.setdefault(character.at, []).append(character)
    nearby: dict[int, list[Character]] = {}
    for place, there in areas.items():
        if place is None or len({character.side for character in there}) < 2:
            continue
        covered = {character.side for character in there if character.hides}
        shown = [c for c in there if c.role == "servant" and c.side not in covered and c.state != "dead"]
        for side in {character.side for character in there if character.can_act()}:
            nearby.setdefault(side, []).extend(shown)
    return nearby
