"""What a turn allows: its actions, and its squares."""

from teban.core import Refusal, Text, word_for
from teban.plugins.nova.cast import Cast, Table
from teban.plugins.nova.records import Check
from teban.plugins.nova.skills import is_moving

CHOICE, ON_STAGE, BACKSTAGE, EVENT = "choice", "main", "offstage", "event"
TURNS = (ON_STAGE, BACKSTAGE)


def require_stage(t: Table, me: Cast, rule: str) -> None:
    """For 表舞台行動. `rule` says why it cannot be done backstage."""
    if me.backstage or t.during(BACKSTAGE):
        raise Refusal(rule, name=me.name)
    if me.turn.stopped:
        raise Refusal("turn.stopped", name=me.name)


def can_still_act(t: Table, me: Cast) -> bool:
    return t.during(ON_STAGE) and not me.turn.stopped


def major_action(t: Table) -> str:
    """What a check costs now: the major, the one backstage check or, in an event, nothing."""
    return "major" if t.during(ON_STAGE) else "check" if t.during(BACKSTAGE) else ""


def has_major(t: Table, me: Cast) -> bool:
    return t.during(EVENT) or (major_action(t) in t.left(me) and not me.turn.stopped)


def require_action(t: Table, me: Cast, action: str) -> None:
    turn = me.turn
    if turn.stopped:
        raise Refusal("turn.stopped", name=me.name)
    if action not in t.left(me):
        key = "turn.dashed" if turn.dashed else "turn.one_check" if action == "check" else "turn.spent"
        raise Refusal(key, name=me.name, action=word_for(t, action, "action"))


def spend(t: Table, me: Cast, action: str) -> None:
    require_action(t, me, action)
    t.spend(me, action)
    me.turn.begun = True


def take_minor(t: Table, me: Cast) -> None:
    """Before the major, it also buys an exchange on the spot."""
    spend(t, me, "minor")
    if me.at and "major" in t.left(me):
        me.turn.minors_at.append(me.at)


def take_major(t: Table, me: Cast, action: str = "major") -> None:
    """Once 地点移動 has begun, what is left of it lapses."""
    spend(t, me, action)
    turn = me.turn
    if turn.walked:
        turn.lapsed = squares_left(t, me)


def earn_squares(t: Table, me: Cast, check: Check) -> None:
    """〈運動〉 or 〈操縦〉 in the major: 1 square in a combo, the tens digit alone, and 1 more for any ２段階移動."""
    skills = [me.technique(name) for name in check.skills]
    if check.action != "major" or not any(map(is_moving, skills)):
        return
    alone = all(is_moving(skill) or skill.twostep for skill in skills)
    me.turn.earned = {"check": check.total // 10 if alone else 1}
    if any(skill.twostep for skill in skills):
        me.turn.earned["twostep"] = 1
    say_squares(t, me)


def _sources(t: Table, me: Cast) -> dict[str, int]:
    turn = me.turn
    return {"base": 1} | ({"kaze": 1} if me.is_kaze else {}) | ({"dash": 1} if turn.dashed else {}) | turn.earned


def squares_left(t: Table, me: Cast) -> int:
    turn = me.turn
    return 0 if turn.stopped else max(0, sum(_sources(t, me).values()) - turn.walked - turn.lapsed)


def squares(t: Table, me: Cast) -> Text:
    """What is left and, unless the turn has only its one square, the working."""
    sources, lapsed = _sources(t, me), me.turn.lapsed
    terms = " + ".join([t.render(Text(f"squares.{source}", count=count)) for source, count in sources.items()])
    if lapsed:
        terms += t.render(Text("squares.lapsed", count=lapsed))
    total = sum(sources.values()) - lapsed
    key = "squares.plain" if terms == str(total) else "squares.sum"
    return Text(key, terms=terms, total=total, left=squares_left(t, me))


def say_squares(t: Table, me: Cast) -> None:
    t.say("squares.now", who=me, squares=squares(t, me))
