"""An attack, its defence and its damage, in a fight or from afar."""

from typing import Annotated

from teban.core import GM, Dice, Field, Procedure, Refusal, Text, Window, as_boolean, match_word
from teban.core.contest import Contest, Score
from teban.plugins.grail import ambush
from teban.plugins.grail.checks import roll, show, typed_roll
from teban.plugins.grail.factions import factions_of, players
from teban.plugins.grail.field import Exchange, Fight, Mode, is_in, may_flee, present, running_fight, witnesses
from teban.plugins.grail.fog import unmask
from teban.plugins.grail.sheets import Character, Scale, read_scale, scale_named
from teban.plugins.grail.war import Table, View, rules

_MODES: dict[str, Mode] = {"passive": "passive", "active": "active", "counter": "counter"}


def audience(t: Table, exchange: Exchange) -> list[str]:
    if fight := running_fight(t):
        return witnesses(t, fight)
    return players(t, *factions_of(t, [t.actor(exchange.attacker), t.actor(exchange.target)]))


def _tell(t: Table, exchange: Exchange, key: str, /, **values: object) -> None:
    t.tell([GM, audience(t, exchange)], key, name=t.actor(exchange.target).name, **values)


def strike(t: Table, exchange: Exchange, typed: str = "") -> None:
    """Roll the attack. Only the attacker's side sees it here: a target that may still flee must decide without it."""
    attacker, target = t.actor(exchange.attacker), t.actor(exchange.target)
    unmask(t, attacker)
    if exchange.kind == "snipe":
        _tell(t, exchange, "attack.snipe")
    else:
        scale = Text(f"value.{exchange.scale}")
        _tell(
            t,
            exchange,
            "attack.counter" if exchange.kind == "counter" else "attack.made",
            by=attacker.name,
            scale=scale,
        )
    result = roll(t, attacker, "attack", typed)
    show(t, attacker, result, [])
    exchange.rolls = Contest([Score(attacker.id, result.total)], [])
    target.disturbed |= exchange.kind == "snipe"
    t.begin(EXCHANGE, exchange)


def _must_await_ambush(fight: Fight, me: Character) -> bool:
    return fight.ambush is not None and not ambush.is_ambusher(fight, me)


def _may_attack(t: Table, me: Character) -> bool:
    """Someone who has said `!done` may think again for as long as the combat turn lasts."""
    return not me.attacked and not _must_await_ambush(t.local(Fight), me)


@rules.command(
    "攻撃", during=("ambush", "combat"), private=True, example="!attack Ferryman class=army", offered=_may_attack
)
def attack(
    t: Table,
    me: Character,
    target: Character,
    dice: Dice = "",
    *,
    class_: Annotated[Scale, Field(parse=read_scale)] = "person",
    damage: int | None = None,
) -> None:
    """Attack someone in the fight, once in each combat turn. class=army or above may cost the area lives."""
    fight = t.local(Fight)
    if not _may_attack(t, me):
        raise Refusal("attack.ambusher_first" if _must_await_ambush(fight, me) else "attack.already", name=me.name)
    targets = [other for other in present(t, fight) if other.side != me.side]
    if target not in targets:
        raise Refusal("attack.not_a_target", name=target.name, names=[other.name for other in targets])
    if scale := scale_named(t, dice):
        class_, dice = scale, ""
    if fight.ambush:
        t.finish(me)
    me.attacked = True
    fight.committed.append(me.side)
    flat = me.damage if damage is None else damage
    strike(t, Exchange(me.id, target.id, "ambush" if fight.ambush else "attack", class_, flat), typed_roll(t, dice))


def _stands(t: Table, exchange: Exchange) -> bool:
    """A flight, or the GM, may have taken either of the two away."""
    fight = running_fight(t)
    both = (t.actor(exchange.attacker), t.actor(exchange.target))
    return all(each in t.actors and each.can_act() and (fight is None or is_in(fight, each)) for each in both)


def _must_defend(t: Table, character: Character) -> bool:
    exchange = t.local(Exchange)
    return character.id == exchange.target and not exchange.mode and _stands(t, exchange)


@rules.command("防御", during="defence", private=True, example="!defend active", offered=_must_defend)
def defend(t: Table, me: list[Character], how: Dice = "") -> None:
    """Defend: plainly, "active" (能動防御), or "counter", an active defence that strikes back if it wins in a fight."""
    exchange = t.local(Exchange)
    if not any(_must_defend(t, character) for character in me):
        raise Refusal("attack.not_the_target", name=t.actor(exchange.target).name)
    word, _, rest = " ".join(how.split()).partition(" ")
    mode = _MODES.get(match_word(t, word.removesuffix("防御"), _MODES) or "")
    if mode is None and word.isalpha():
        raise Refusal("attack.no_mode", text=word)
    _roll_defence(t, exchange, mode or "passive", typed_roll(t, rest if mode else how))


def _roll_defence(t: Table, exchange: Exchange, mode: Mode, typed: str = "") -> None:
    target, fight = t.actor(exchange.target), running_fight(t)
    margin = ambush.edge(t, fight, target) if fight and exchange.kind == "ambush" else 0
    result = roll(t, target, "defend", typed)
    show(t, target, result, [])
    change = -margin if margin > 0 or mode != "passive" else 0
    if margin > 0:
        _tell(t, exchange, "attack.surprised", margin=margin)
    elif change:
        t.tell([GM, players(t, *factions_of(t, [target]))], "attack.ready", name=target.name, margin=change)
    assert exchange.rolls is not None
    exchange.rolls.opponents.append(Score(target.id, result.total + change))
    exchange.mode, exchange.doubled = mode, margin > 0
    if fight:
        fight.joined = True
        fight.committed.append(target.side)


def compare(t: Table) -> None:
    """Say how the attack stands. It is said again if a roll is amended while the GM has yet to confirm the damage."""
    exchange = t.local(Exchange)
    if exchange.rolls is None or not _stands(t, exchange):
        exchange.settled = True
        return
    if not exchange.mode:
        _roll_defence(t, exchange, "passive")
    attack, defence = exchange.rolls.shown
    margin = int(exchange.rolls.margin)
    if not exchange.rolls.won:
        exchange.settled = True
        _tell(t, exchange, "attack.miss", attack=attack, defence=defence)
        return
    _tell(t, exchange, "attack.hit", attack=attack, defence=defence, margin=margin)
    amount = max(0, margin * (2 if exchange.doubled else 1) + exchange.flat)
    working = f"{margin}{' × 2' * exchange.doubled} {'-' if exchange.flat < 0 else '+'} {abs(exchange.flat)}"
    t.ask(GM, wound, target=t.actor(exchange.target), working=working, amount=amount)


@rules.question(default="no", private=True, needed=lambda t, **_: not t.local(Exchange).settled)
def wound(t: Table, answer: Dice, /, *, target: Character, working: str, amount: int) -> None:
    """Damage to {target}: {working} = {amount}. !yes confirms it, !no deals none. Another amount?"""
    exchange = t.local(Exchange)
    exchange.settled = True
    agreed = None if answer.isdigit() else as_boolean(answer)
    if agreed is None:
        rolled = t.throw(answer)
        amount = max(0, rolled.total)
        if rolled.has_working:
            t.tell(GM, "roll.plain", roll=str(rolled))
    elif not agreed:
        amount = 0
    _tell(t, exchange, "attack.damage", amount=amount)
    if amount and target.has_gauge("hp"):
        t.change(target, "hp", target.hp - amount)
        if target.hp <= 0:
            t.tell(GM, "attack.no_hp", name=target.name)


def follow_up(t: Table) -> None:
    exchange, fight = t.local(Exchange), running_fight(t)
    if exchange.rolls is None or not exchange.mode:
        return
    if fight and exchange.scale != "person":
        fight.worst = max(fight.worst, exchange.rolls.challengers[0].value)
    if exchange.mode == "counter" and not exchange.rolls.won:
        if exchange.kind in ("snipe", "counter"):
            _tell(t, exchange, "attack.no_counter")
        elif _stands(t, exchange):
            strike(t, Exchange(exchange.target, exchange.attacker, "counter", flat=t.actor(exchange.target).damage))


def _near(t: Table) -> list[Character]:
    fight, target = running_fight(t), t.local(Exchange).target
    return present(t, fight) if fight else [character for character in t.actors if character.id == target]


def _words(t: Table, view: View, waiting: list[Character]) -> Text:
    exchange, fight = t.local(Exchange), running_fight(t)
    target = t.actor(exchange.target)
    if exchange.mode or exchange.rolls is None or not (view.gm or target.owner == view.user):
        return Text("fight.waiting", names=[character.name for character in waiting])
    if fight and may_flee(fight, target):
        return Text("attack.defend_or_flee", name=target.name)
    return Text("attack.defend", name=target.name, attack=exchange.rolls.shown[0])


EXCHANGE = rules.procedure(
    Procedure(
        "exchange",
        Window("defence", among=_near, waits=_must_defend, prompt=_words),
        compare,
        follow_up,
        locals=Exchange,
        audience=audience,
    )
)
