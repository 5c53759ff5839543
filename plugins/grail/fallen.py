"""What follows when the GM takes a character out of the war."""

from typing import Any

from teban.core import GM
from teban.plugins.grail.factions import factions_of
from teban.plugins.grail.field import running_fight, witnesses
from teban.plugins.grail.sheets import Character
from teban.plugins.grail.war import Table, rules


@rules.on_change
def fall(t: Table, character: Character, field: str, old: Any) -> None:
    if field != "state" or old != "ok" or character.can_act():
        return
    fight = running_fight(t)
    if fight and character.id in fight.fighters and character.at == fight.place:
        t.tell(witnesses(t, fight), "fight.falls", name=character.name)
    _name_the_last(t, character)


@rules.on_remove
def leave_the_war(t: Table, character: Character) -> None:
    if character.can_act():
        _name_the_last(t, character)


def _name_the_last(t: Table, lost: Character) -> None:
    """The rules name no winner, and the last faction may be a secret, so this is only a hint to the GM."""
    if lost.role != "servant" or not t.started:
        return
    standing = factions_of(t, [c for c in t.actors if c.role == "servant" and c.can_act()])
    if len({faction.part_of or faction.id for faction in standing}) == 1:
        t.tell(GM, "turn.last_standing", faction=standing[0].name)
