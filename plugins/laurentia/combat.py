"""Attacks, damage and falling."""

from typing import Any, Literal

from teban.core import GM, Dice, Refusal, Text, fold
from teban.plugins.laurentia.checks import DEFAULT_CHECK, make_check
from teban.plugins.laurentia.fighter import Fighter, Table, rules


@rules.command("攻撃", during="main", spends="major", example="!attack Orc1 2d6+3")
def attack(t: Table, me: Fighter, target: Fighter, dice: Dice = DEFAULT_CHECK) -> None:
    """Spend the major action on an attack. The target rolls to defend, and after a hit you roll damage."""
    if target.outside:
        raise Refusal("fight.outside", name=target.name)
    score = make_check(t, me, dice, Text("fight.attack", target=target))
    # A pause would give two hidden fighters away, unless the room is waiting for the GM already.
    aside = not (t.room.sees(me) or t.room.sees(target)) and t.wait is not None and t.wait.is_known(t.room)
    if target.can_act():
        t.ask(target, defend_aside if aside else defend, by=me, score=score)
    else:
        t.ask(me, damage_aside if aside else damage, target=target)


def _is_hit(t: Table, me: Fighter, defence: str, score: int) -> bool:
    typed = DEFAULT_CHECK + defence if fold(defence).startswith("+") else defence
    is_hit = t.roll(typed, by=me, label=Text("fight.defence")) < score
    t.say("fight.hit" if is_hit else "fight.miss", who=me)
    return is_hit


@rules.question(default=DEFAULT_CHECK)
def defend(t: Table, me: Fighter, answer: Dice, /, *, by: Fighter, score: int) -> None:
    """Defend against {by}: you need {score}."""
    if _is_hit(t, me, answer, score):
        t.ask(by, damage, target=me)


@rules.question(default=DEFAULT_CHECK, aside=True)
def defend_aside(t: Table, me: Fighter, answer: Dice, /, *, by: Fighter, score: int) -> None:
    """Defend against {by}: you need {score}. The table is not waiting."""
    if _is_hit(t, me, answer, score):
        t.ask(by, damage_aside, target=me)


@rules.command("防御", "回避", "dodge", name="defend", during=("defend", "defend_aside"), example="!defend 2d6+1")
def answer_attack(t: Table, dice: Dice = DEFAULT_CHECK) -> None:
    """Roll the defence that is asked for: 2D6 if no dice are given. Dice or a number alone do the same."""
    t.do("answer", dice)


@rules.question(default="0")
def damage(t: Table, me: Fighter, answer: Dice, /, *, target: Fighter) -> None:
    """How much damage to {target}?"""
    amount = max(0, t.roll(answer, by=me, label=Text("fight.damage")))
    if amount and target.has_gauge("hp"):
        t.change(target, "hp", target.hp - amount)
    else:
        t.say("fight.takes", who=target, amount=amount)


@rules.question(default="0", aside=True)
def damage_aside(t: Table, me: Fighter, answer: Dice, /, *, target: Fighter) -> None:
    """How much damage to {target}? The table is not waiting."""
    damage(t, me, answer, target=target)


@rules.command("ダメージ", name="damage", during=("damage", "damage_aside"), example="!damage 1d6+2")
def answer_hit(t: Table, dice: Dice) -> None:
    """Give the damage that is asked for. Dice or a number alone do the same."""
    t.do("answer", dice)


@rules.question(default="no", needed=lambda t, who: who.state == "ok" and who.hp <= 0)
def fall(t: Table, answer: Literal["yes", "no", "dead"], /, *, who: Fighter) -> None:
    """{who} has no HP left. Are they down?"""
    if answer == "no":
        t.say("fight.stands", who=who)
    else:
        t.change(who, "state", "dead" if answer == "dead" else "down")


@rules.command("戦闘不能", gm=True, during="fall", example="!down")
def down(t: Table) -> None:
    """Say that someone with no HP left is down, as !yes does."""
    t.do("yes")


@rules.on_change
def react(t: Table, fighter: Fighter, field: str, old: Any) -> None:
    if field == "outside":
        fighter.entering &= fighter.outside
    if not t.started:
        return
    if field == "hp" and fighter.hp < old and fighter.hp <= 0 and fighter.state == "ok":
        if t.room.sees(fighter):
            t.ask(GM, fall, who=fighter)
        else:
            # A question would stop the table, and so give the fighter away.
            t.tell(GM, "fight.hidden_falls", who=fighter)
    if field in ("state", "outside") and not fighter.can_act():
        fighter.acted, fighter.passed = True, False
        if field == "state" and old == "ok":
            suggest_end(t, fighter)


@rules.on_remove
def suggest_end(t: Table, fallen: Fighter) -> None:
    """Judged from the room's view, or staying silent would give a hidden enemy away."""
    side = [fighter for fighter in t.room.actors if fighter.is_enemy == fallen.is_enemy]
    if t.started and t.room.sees(fallen) and not any(fighter.can_act() for fighter in side):
        t.say("fight.enemies_down" if fallen.is_enemy else "fight.party_down")
