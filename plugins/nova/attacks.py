"""Attacks by range, 社会戦, and the reaction to either. Damage is the RL's."""

import re
from typing import Annotated

from teban.core import Field, Refusal, Rest, Text, as_boolean, match_word
from teban.core.cards import playing_cards
from teban.plugins.nova.cast import Cast, Table, must_not_pause, rules, say_between
from teban.plugins.nova.checks import INTERRUPT, REACTION, attempt, must_react, new_check, outcome
from teban.plugins.nova.plays import Bonus, Play, is_known, require_play
from teban.plugins.nova.records import Check
from teban.plugins.nova.skills import FARTHEST, as_range, read_range
from teban.plugins.nova.turn import BACKSTAGE, EVENT, TURNS, has_major, major_action, require_action


def _is_everyone(t: Table, typed: str) -> bool:
    return not t.view.named(typed) and match_word(t, typed, ("scene", "all"), "range") is not None


def _named(t: Table, me: Cast, typed: str) -> list[Cast]:
    names = [typed] if t.view.named(typed) else typed.replace("、", ",").split(",")
    targets = list(dict.fromkeys([t.view.find(name) for name in names]))
    if me in targets:
        raise Refusal("attack.self")
    return targets


def _split_range(t: Table, me: Cast, typed: str) -> tuple[str, int | None]:
    """A range may follow the card without its `range=`."""
    *words, last = typed.split()
    reach = None if is_known(me, last) else as_range(t, last)
    if reach is not None and any(map(playing_cards.read, re.split("[=＝]", words[-1]) if words else [])):
        return " ".join(words), reach
    return typed, None


def _out_of_reach(t: Table, me: Cast, target: Cast, reach: int) -> Refusal | None:
    if target.backstage:
        return Refusal("backstage.out_of_reach", name=target.name)
    if not t.map:
        return None
    if me.at is None or target.at is None:
        return Refusal("move.nowhere", name=target.name if me.at else me.name)
    distance = t.map.distance(me.at, target.at)
    if reach >= FARTHEST or (distance is not None and distance <= reach):
        return None
    return Refusal("attack.too_far", name=target.name, distance=FARTHEST if distance is None else distance, range=reach)


@rules.command(
    "攻撃",
    during=(*TURNS, EVENT),
    example="!attack Jin shooting S7 range=2",
    offered=lambda t, me: has_major(t, me) and not me.backstage,
)
def attack(
    t: Table,
    me: Cast,
    target: str,
    play: Rest,
    *,
    range: Annotated[int | None, Field(parse=read_range)] = None,
    bonus: Bonus = 0,
) -> None:
    """Attack with the major. The range is 0 unless given or on record. Name several with commas, or "scene" for all."""
    if me.backstage or t.during(BACKSTAGE):
        raise Refusal("backstage.no_attack", name=me.name)
    if major_action(t):
        require_action(t, me, major_action(t))
    if range is None:
        play, range = _split_range(t, me, play)
    everyone = _is_everyone(t, target)
    targets = [cast for cast in t.room.actors if not me.is_with(cast)] if everyone else _named(t, me, target)
    check = new_check("attack", me, require_play(me, play), action=major_action(t), bonus=bonus)
    on_record = [known for name in check.skills if (known := me.technique(name).range) is not None]
    reach = max(on_record, default=FARTHEST if everyone else 0) if range is None else range
    for cast in targets:
        refusal = _out_of_reach(t, me, cast, reach)
        if refusal is None:
            check.defenders.append(cast.id)
        elif not everyone:
            raise refusal
    if not check.defenders:
        raise Refusal("attack.nobody")
    _launch(t, me, check)


def _launch(t: Table, me: Cast, check: Check) -> None:
    check.aside = must_not_pause(t, me, *map(t.actor, check.defenders))
    attempt(t, me, check, "major")


@rules.command("社会戦", during=(*TURNS, EVENT), example="!social Jin rumour D9", offered=has_major)
def social(t: Table, me: Cast, target: str, play: Rest, *, bonus: Bonus = 0) -> None:
    """Wage social combat on anyone, at any range, on stage or off. It takes the major, or the backstage check."""
    defenders = [cast.id for cast in _named(t, me, target)]
    check = new_check("social", me, require_play(me, play), action=major_action(t), bonus=bonus)
    check.defenders = defenders
    _launch(t, me, check)


@rules.command(
    "リアクション",
    "回避",
    "dodge",
    during=(REACTION, INTERRUPT, "reaction_aside"),
    example="!react dodge H9",
    offered=must_react,
)
def react(t: Table, me: Cast, play: Rest, *, bonus: Bonus = 0) -> None:
    """Answer an attack on me. It costs no action, and wins a tie. !done takes the hit."""
    if not t.during(REACTION, INTERRUPT):
        t.do("answer", f"{play} {bonus:+}" if bonus else play)
    elif must_react(t, me):
        react_with(t, me, require_play(me, play), bonus)
    else:
        raise Refusal("attack.not_attacked", name=me.name)


def react_with(t: Table, me: Cast, play: Play, bonus: int) -> None:
    attempt(t, me, new_check(REACTION, me, play, bonus=bonus), REACTION, INTERRUPT)


@rules.question(default="no", aside=True)
def reaction_aside(t: Table, me: Cast, play: Rest, /, *, by: Cast, total: int, attack: Check) -> None:
    """{by} attacks with {total}. The table is not waiting. !no takes the hit. To react:"""
    if as_boolean(play) is False:
        _settle_aside(t, me, attack, None)
        return
    reaction = new_check(REACTION, me, require_play(me, play))
    reaction.against = attack
    attempt(t, me, reaction, REACTION, INTERRUPT)


def _ask_next(t: Table, attack: Check) -> None:
    """One at a time, since answering one aside lets the others go."""
    for defender in t.actors:
        if defender.id in attack.defenders:
            t.ask(defender, reaction_aside, by=t.actor(attack.cast), total=attack.total, attack=attack)
            return


def _settle_aside(t: Table, me: Cast, attack: Check, reaction: int | None) -> None:
    attack.defenders.remove(me.id)
    _give_verdict(t, attack, me, reaction)
    _ask_next(t, attack)


@outcome(REACTION)
def defend(t: Table, me: Cast, reaction: Check) -> None:
    if reaction.against is None:
        t.locals(Check)[1].reactions[me.id] = reaction.total
    else:
        _settle_aside(t, me, reaction.against, reaction.total if reaction.stands else None)


@outcome("attack", "social")
def strike(t: Table, me: Cast, check: Check) -> None:
    if check.aside:
        _ask_next(t, check)
        return
    for defender in map(t.actor, check.defenders):
        if defender in t.actors:
            _give_verdict(t, check, defender, check.reactions.get(defender.id))


def _give_verdict(t: Table, check: Check, defender: Cast, reaction: int | None) -> None:
    me = t.actor(check.cast)
    scores = Text("attack.unopposed" if reaction is None else "attack.opposed", attack=check.total, reaction=reaction)
    verdict = "hits" if reaction is None or check.total > reaction else "tied" if check.total == reaction else "misses"
    say_between(
        t,
        [me, defender],
        lambda view: Text(f"attack.{verdict}", who=view.name(me), target=view.name(defender), scores=scores),
    )
