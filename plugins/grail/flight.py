"""逃走: who blocks it, the teams' means, excluding and swapping, and where those who escape end up."""

from typing import Literal

from teban.core import GM, Procedure, Refusal, Text, Window
from teban.core.contest import Contest, Score
from teban.plugins.grail.checks import roll, show
from teban.plugins.grail.factions import faction_of, players
from teban.plugins.grail.field import (
    Fight,
    Flight,
    announce,
    fight_of,
    fighting,
    is_in,
    may_flee,
    names,
    one_faction,
    present,
    witnesses,
)
from teban.plugins.grail.sheets import Character, Options
from teban.plugins.grail.war import Table, View, rules

Change = Literal["swap", "exclude"]


def _may_flee(t: Table, me: Character) -> bool:
    return (fight := fight_of(t, me)) is not None and may_flee(fight, me)


@rules.command("逃走", "逃げる", during=("combat", "defence"), private=True, example="!flee", offered=_may_flee)
def flee(t: Table, me: list[Character]) -> None:
    """Try to get your whole faction out of the fight, before it attacks or defends in this combat turn."""
    leader = one_faction(me)
    if not _may_flee(t, leader):
        raise Refusal("flight.too_late")
    t.local(Fight).committed.append(leader.side)
    announce(t, "flight.begins", faction=leader.faction)
    t.begin(FLIGHT, Flight(leader.side))


def _may_block(t: Table, character: Character) -> bool:
    return character.side != t.local(Flight).fleeing


@rules.command("阻止", "逃走阻止", during="blocking", private=True, example="!block")
def block(t: Table, me: list[Character]) -> None:
    """Have your whole faction try to stop a flight. !done lets them go."""
    leader, flight = one_faction(me), t.local(Flight)
    t.finish(leader)
    if leader.side not in flight.blocking:
        flight.blocking.append(leader.side)
        announce(t, "flight.blocks", faction=leader.faction)


def roll_flight(t: Table) -> None:
    fight, flight = t.local(Fight), t.local(Flight)
    teams = [[c for c in present(t, fight) if c.side in sides] for sides in ([flight.fleeing], flight.blocking)]
    if not all(teams):
        return
    flight.rolls = Contest(rounding=t.options(Options).rounding)
    for team, scores in zip(teams, (flight.rolls.challengers, flight.rolls.opponents), strict=True):
        for character in team:
            result = roll(t, character, "flee")
            show(t, character, result, witnesses(t, fight))
            scores.append(Score(character.id, result.total))
    announce(t, "flight.standing", standing=_standing(flight.rolls))


def _standing(rolls: Contest) -> Text:
    fleeing, blocking = rolls.shown
    return Text("flight.ahead" if rolls.won else "flight.behind", fleeing=fleeing, blocking=blocking)


def reopen(t: Table, rolls: Contest) -> None:
    """After any change, whichever side is losing has its say afresh."""
    announce(t, "flight.standing", standing=_standing(rolls))
    for character in fighting(t):
        t.withdraw(character)


def _team(t: Table, scores: list[Score]) -> list[Character]:
    counted = [score.actor for score in scores if not score.excluded]
    return [character for character in fighting(t) if character.id in counted]


def _is_losing(t: Table, character: Character) -> bool:
    rolls = t.local(Flight).rolls
    return is_in(t.local(Fight), character) and rolls is not None and rolls.score(character) in rolls.losing


def _changed(rolls: Contest, change: Change, who: list[Character]) -> Contest:
    trial = rolls.copy()
    if change == "swap":
        trial.swap(*who)
    else:
        trial.exclude(*who)
    return trial


def _propose(t: Table, me: list[Character], change: Change, who: list[Character]) -> None:
    rolls = t.local(Flight).rolls
    if rolls is None or not any(_is_losing(t, character) for character in me):
        raise Refusal("flight.not_losing")
    for character in who:
        if not _is_losing(t, character):
            raise Refusal("flight.not_in_team", name=character.name, names=names(_team(t, rolls.losing)))
    _changed(rolls, change, who)
    strangers = {character.owner: character for character in who if not t.controls(character)}
    _seek_consent(t, change, who, list(strangers.values()))


def _seek_consent(t: Table, change: Change, who: list[Character], to_ask: list[Character]) -> None:
    if to_ask:
        deed = t.render(Text(f"flight.to_{change}", one=who[0].name, other=who[-1].name))
        t.ask(to_ask[0], consent, deed=deed, change=change, who=who, others=to_ask[1:])
        return
    flight = t.local(Flight)
    assert flight.rolls is not None
    flight.rolls = _changed(flight.rolls, change, who)
    announce(t, f"flight.{change}", one=who[0].name, other=who[-1].name)
    reopen(t, flight.rolls)


@rules.question(default="no", needed=lambda t, me, who, **_: all(_is_losing(t, character) for character in who))
def consent(
    t: Table,
    me: Character,
    answer: bool,
    /,
    *,
    deed: str,
    change: Change,
    who: list[Character],
    others: list[Character],
) -> None:
    """Do you agree to {deed}?"""
    if answer:
        _seek_consent(t, change, who, others)
    else:
        announce(t, "flight.declined", name=me.name)


@rules.command("入替", "入れ替え", during="adjusting", private=True, example="!swap Keeper Mira", offered=_is_losing)
def swap(t: Table, me: list[Character], one: Character, other: Character) -> None:
    """On the losing side of a flight, exchange two members' rolls."""
    _propose(t, me, "swap", [one, other])


@rules.command("除外", during="adjusting", private=True, example="!exclude Mira", offered=_is_losing)
def exclude(t: Table, me: list[Character], name: Character) -> None:
    """On the losing side of a flight, leave someone out of the mean. A fleer stays; a blocker quits the fight."""
    _propose(t, me, "exclude", [name])


def _previews(t: Table, rolls: Contest) -> list[Text]:
    team = _team(t, rolls.losing)
    if len(team) < 2:
        return []
    values = {character: score.value for character in team if (score := rolls.score(character))}
    slowest = min(team, key=values.__getitem__)
    without = {character: _standing(_changed(rolls, "exclude", [character])) for character in team}
    lines = [Text("flight.if_excluded", name=c.name, value=values[c], standing=without[c]) for c in team]
    if _changed(rolls, "exclude", [slowest]).won == rolls.won:
        return lines  # A swap only chooses who stays, so it is no help while leaving one out is none.
    return lines + [
        Text("flight.if_swapped", one=c.name, other=slowest.name, value=values[c], standing=without[slowest])
        for c in team
        if values[c] > values[slowest]
    ]


def _adjusting_words(t: Table, view: View, waiting: list[Character]) -> Text:
    rolls = t.local(Flight).rolls
    if rolls is None or not (view.gm or any(character.owner == view.user for character in waiting)):
        return Text("fight.waiting", names=names(waiting))
    choices = "".join([t.render(line) + "\n" for line in _previews(t, rolls)])
    return Text("flight.adjust" if choices else "flight.alone", choices=choices, names=names(waiting))


def _blocking_words(t: Table, view: View, waiting: list[Character]) -> Text:
    mine = [character for character in waiting if view.gm or character.owner == view.user]
    return Text("flight.block_prompt" if mine else "fight.waiting", names=names(mine or waiting))


def _refuge(t: Table, fight: Fight, home: str | None) -> str:
    if home is not None and home != fight.place and t.map.lookup(home):
        return home
    near = t.map.neighbours(fight.place) or [place.name for place in t.map.places if place.name != fight.place]
    return near[t.face(len(near)) - 1] if len(near) > 1 else next(iter(near), fight.place)


def settle_flight(t: Table) -> None:
    fight, flight = t.local(Fight), t.local(Flight)
    rolls, leaving = flight.rolls, list[Character]()
    fleers = [character for character in present(t, fight) if character.side == flight.fleeing]
    if rolls is not None:
        leaving = [c for c in present(t, fight) if c.id in [s.actor for s in rolls.opponents if s.excluded]]
        fleers = _team(t, rolls.challengers) if rolls.won else []
    announce(t, "flight.escape" if fleers else "flight.fails", names=names(fleers))
    if leaving:
        announce(t, "flight.sidelined", names=names(leaving))
    if fleers:
        home = fleers[0].home
        refuge, routed = _refuge(t, fight, home), home == fight.place
        readers = [GM, *players(t, faction_of(t, fleers[0]))]
        t.tell(readers, "flight.routed" if routed else "flight.home", names=names(fleers), place=refuge)
        for fleer in fleers:
            fleer.at = refuge
            fleer.may_return &= not routed
    fight.fighters = [each for each in fight.fighters if t.actor(each) not in fleers + leaving]


FLIGHT = rules.procedure(
    Procedure(
        "flight",
        Window(
            "blocking",
            among=fighting,
            who=_may_block,
            group=lambda t, character: character.side,
            prompt=_blocking_words,
        ),
        roll_flight,
        Window(
            "adjusting",
            among=fighting,
            waits=_is_losing,
            group=lambda t, character: character.side,
            named_hold=True,
            prompt=_adjusting_words,
        ),
        settle_flight,
        locals=Flight,
    )
)
