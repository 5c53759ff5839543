"""Cutting in on someone else: interrupts, support and 神業."""

from teban.core import Refusal, Rest, Text, fold
from teban.plugins.nova.cast import Cast, Table, rules
from teban.plugins.nova.checks import INTERRUPT, REACTION, apply, attempt, new_check, open_check, outcome
from teban.plugins.nova.exchanges import consent
from teban.plugins.nova.movement import Walk
from teban.plugins.nova.plays import Bonus, Play, require_play
from teban.plugins.nova.records import Check
from teban.plugins.nova.skills import BRACKETS
from teban.plugins.nova.turn import CHOICE


def _speaker(t: Table, besides: Cast | None = None) -> Cast | None:
    """The sender's cast, preferring one that is waited for. None is the RL in person."""
    if t.wait is None:
        raise Refusal("scene.not_started")
    if t.acting_as is not None:
        return t.acting_as
    own = [cast for cast in t.actors if cast.owner == t.user]
    own = [cast for cast in own if cast is not besides] or own
    own = [cast for cast in own if cast in t.wait.actors] or own
    if t.is_gm and len(own) != 1:
        return None
    if len(own) != 1:
        raise Refusal("interrupt.which" if own else "act.no_character")
    return own[0]


def _named(t: Table, me: Cast | None) -> str | Text:
    return t.room.name(me) if me else Text("prompt.the_gm")


def _require_same_side(me: Cast | None, other: Cast | None) -> None:
    if me is not None and other is not None and me.backstage and not other.backstage:
        raise Refusal("backstage.no_interrupt", name=me.name)


def _in_the_act(t: Table) -> Cast | None:
    """Whose check, walk or turn is running."""
    check = open_check(t)
    return t.actor(check.cast) if check else t.current if not t.during(CHOICE) else None


def _is_asked(t: Table, me: Cast) -> bool:
    return t.during(INTERRUPT) and t.wait is not None and me in t.wait.actors


def cut_in(t: Table, me: Cast, play: Play, bonus: int) -> None:
    check = open_check(t)
    _require_same_side(me, _in_the_act(t))
    if check is None or not t.room.sees(t.actor(check.cast)):
        up = t.current
        just_moved = up is not None and t.room.sees(up) and up.turn.walked and "major" in t.left(up)
        raise Refusal("interrupt.only_miracles" if t.locals(Walk) or just_moved else "interrupt.nothing_open")
    if check.cast == me.id:
        raise Refusal("interrupt.own_check")
    if me.id in check.interrupters:
        raise Refusal("interrupt.once", name=me.name)
    attempt(t, me, new_check(INTERRUPT, me, play, bonus=bonus), INTERRUPT, REACTION)


@rules.command("割り込み", "割込", "割込み", example="!interrupt Jamming D9", offered=_is_asked)
def interrupt(t: Table, me: Cast, play: Rest, *, bonus: Bonus = 0) -> None:
    """Cut into another's check, or into an interrupt. Meeting its result cancels it."""
    cut_in(t, me, require_play(me, play), bonus)


@outcome(INTERRUPT)
def contest(t: Table, me: Cast, check: Check) -> None:
    answered = t.locals(Check)[1]
    answered.cancelled |= check.total >= answered.total
    key = "interrupt.cancels" if check.total >= answered.total else "interrupt.falls_short"
    t.say(key, who=t.room.name(me), other=t.actor(answered.cast), total=check.total, against=answered.total)


@rules.command("支援", "サポート", example="!support Rei 3", offered=_is_asked)
def support(t: Table, name: Cast, amount: int) -> None:
    """Add to another's result, above the cap: the check that is open, the major just made, or else their next."""
    me, turn = _speaker(t, besides=name), name.turn
    if me is name:
        raise Refusal("support.self")
    if amount < 1 and not t.is_gm:
        raise Refusal("support.positive")
    _require_same_side(me, name)
    values = {"who": _named(t, me), "other": name, "amount": f"{amount:+}"}
    running = next((check for check in t.locals(Check) if check.cast == name.id and check.stands), None)
    made = None if turn.stopped or open_check(t) else turn.major
    if check := running or made:
        check.support += amount
        t.say("support.given", total=check.total, **values)
        if check is made:
            apply(t, name, check)
    else:
        name.support += amount
        t.say("support.kept", **values)
    if me is not None and running is not None and running is open_check(t) and t.during(INTERRUPT):
        t.finish(me)


@rules.command("神業", example="!miracle Exodus")
def miracle(t: Table, name: Rest) -> None:
    """Use a miracle (神業), at any time. Nothing else cuts into movement. The RL settles what it does."""
    work_miracle(t, _speaker(t), name.strip(BRACKETS) or name)


def work_miracle(t: Table, me: Cast | None, name: str) -> None:
    check, walks = open_check(t), t.locals(Walk)
    if not (me and check and me.id in check.defenders):
        _require_same_side(me, _in_the_act(t))
    if walks or check:
        t.say("miracle.cuts_in", who=_named(t, me), name=name)
    else:
        t.say("miracle.used", who=me or _named(t, me), name=name)
    if me is None:
        return
    me.miracles.append(me.technique(name).name)
    if (count := [fold(used) for used in me.miracles].count(fold(name))) > 1:
        t.say("miracle.again", who=me, name=name, count=count)
    for walk in walks:
        walk.cut_into_by.append(me.id)


@rules.command("打ち消し", "取り下げ", "withdraw", example="!cancel")
def cancel(t: Table) -> None:
    """Take back my offer of an exchange. The RL also cancels the check or movement that is open, as a miracle may."""
    up, act = t.current, open_check(t) or next(iter(t.locals(Walk)), None)
    if t.during(consent.__name__) and up is not None and t.controls(up):
        t.finish(None)
        t.say("exchange.withdrawn", who=up)
    elif act is not None and t.is_gm:
        act.cancelled = True
        t.say("miracle.cancelled", who=t.actor(act.cast))
    else:
        raise Refusal("miracle.nothing_to_cancel")
