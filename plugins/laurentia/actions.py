"""Skills, items, equipment, checks and whatever the GM allows."""

from collections.abc import Sequence
from difflib import get_close_matches
from typing import Annotated, Literal

from teban.core import GM, Field, Refusal, Rest, Sight, Text, fold, word_for
from teban.plugins.laurentia.checks import make_check
from teban.plugins.laurentia.fighter import WINDOWS, Fighter, Table, Timing, reader_of, rules

_Action = Literal["move", "minor", "major", "cleanup"]
_LINKING_WORDS = ("on", "at", "and", "→", "->")
_DECLARING = (*WINDOWS, "carry_out")


def _can_still_act(t: Table, me: Fighter) -> bool:
    return t.current is not me or bool(t.left(me))


def _targets(t: Table, words: Sequence[str]) -> list[Fighter | str]:
    """The characters and places that some words name, refusing any that names neither."""
    found: list[Fighter | str] = []
    words = [word.rstrip(",、，") for word in words]
    while words:
        size = t.view.name_length(words)
        name, words = " ".join(words[:size]), words[size:]
        place = None if t.view.named(name) else t.map.lookup(name)
        if t.view.named(name) or place or (name and fold(name) not in _LINKING_WORDS):
            found.append(place or t.view.find(name))
    return found


def _skill_and_targets(t: Table, me: Fighter, words: Sequence[str]) -> tuple[str, list[Fighter | str]]:
    """A skill's name needs no quotes if it is on record, or if a target shows where it ends."""
    longest = max([len(skill.name.split()) for skill in me.skills], default=0)
    for size in range(min(len(words), longest), 0, -1):
        if known := me.skill(" ".join(words[:size])):
            return known.name, _targets(t, words[size:])
    for size in range(1, min(len(words), 5)):
        try:
            return " ".join(words[:size]), _targets(t, words[size:])
        except Refusal as refusal:
            unknown = refusal.text
    if len(words) > 1:
        raise Refusal("deed.no_target", reason=unknown)
    return words[0], []


def _act(t: Table, me: Fighter, timing: Timing | None, what: str, target: list[Fighter | str], verb: str) -> None:
    """In a main process it spends an action, and in a window it is declared."""
    assert t.wait is not None
    now = t.wait.name
    if timing is not None and timing != now and (timing in WINDOWS or now in WINDOWS):
        key = "deed.wrong_window" if timing in WINDOWS else "deed.wrong_turn"
        raise Refusal(key, what=what, timing=word_for(t, timing))
    deed = Text("deed.targeted" if target else "deed.plain", what=what, target=target)
    if now in WINDOWS:
        if t.declared(me) is not None:
            raise Refusal("deed.one_each", name=me.name)
        t.declare(me, come_up, what=what, unseen=me.lurks and me not in t.wait.actors)
        t.say("deed.declares", who=me, deed=deed)
    else:
        t.say(verb, who=me, deed=deed, action=word_for(t, t.spend(me, timing or "major"), "action"))


@rules.command("使用", "使う", during=("main", *WINDOWS), example="!use Haste Aria", offered=_can_still_act)
def use(t: Table, me: Fighter, skill: str, *target: str, timing: Timing | None = None) -> None:
    """Use a skill or item: it spends the action of its timing (the major, if unknown), or is declared in a window."""
    name, targets = _skill_and_targets(t, me, [skill, *target])
    known = me.skill(name)
    _act(t, me, timing or (known.timing if known else None), name, targets, "deed.uses")
    # An NPC's skills are the GM's secret.
    on_record = {fold(each.name): each.name for each in me.skills if t.view.sight(me) >= Sight.SHEET}
    if known is None and (close := get_close_matches(fold(name), on_record, n=1, cutoff=0.75)):
        t.reply("deed.near_miss", what=name, known=on_record[close[0]])


@rules.command("その他", during=("main", "cleanup"), example="!other minor Kick the door shut", offered=_can_still_act)
def other(
    t: Table, me: Fighter, action: Annotated[_Action, Field(parse=reader_of(_Action, "action"))], text: Rest
) -> None:
    """Do something else that the GM allows, with the action named."""
    _act(t, me, action, text, [], "deed.other")


@rules.declaration()
def come_up(t: Table, me: Fighter, /, *, what: str, unseen: bool = False) -> None:
    """A question would stop the table, and so give away a hidden NPC that it has not waited for."""
    if unseen and me.lurks:
        t.tell(GM, "deed.hidden_comes_up", who=me, what=what)
    else:
        t.ask(me, carry_out, what=what)


@rules.question(default="done")
def carry_out(t: Table, me: Fighter, answer: Literal["done", "withdraw"], /, *, what: str) -> None:
    """{what} comes up. Settle it with the GM, or take it back."""
    t.say("deed.resolved" if answer == "done" else "deed.withdraws", who=me, what=what)


def _declared(t: Table, me: Fighter) -> str | None:
    """What a fighter has declared that has not come up yet."""
    declaration = t.declared(me) if t.during(*_DECLARING) else None
    return declaration[1]["what"] if declaration else None


@rules.command("取り下げ", "取下げ", example="!withdraw", offered=lambda t, me: _declared(t, me) is not None)
def withdraw(t: Table, me: list[Fighter]) -> None:
    """Take back a declaration, at any time until it is resolved. It costs nothing."""
    declared = [(fighter, what) for fighter in me if t.view.sees(fighter) and (what := _declared(t, fighter))]
    if len(declared) != 1:
        raise Refusal("deed.withdraw_which" if declared else "deed.nothing_declared")
    ((fighter, what),) = declared
    t.withdraw(fighter)
    t.say("deed.withdraws", who=fighter, what=what)


@rules.command("装備", during="main", spends=("minor", "major"), example="!equip Shield")
def equip(t: Table, me: Fighter, item: Rest) -> None:
    """Equip or swap one piece of equipment. It spends the minor action, or else the major."""
    t.say("deed.equips", who=me, item=item, action=word_for(t, t.spent(me)[-1], "action"))


@rules.command("判定", during="main", spends="major", example="!check 2d6+3>=9 Disarm the trap")
def check(t: Table, me: Fighter, text: Rest = "") -> None:
    """Spend the major action on a check: the dice (2D6 if none), then what it is for."""
    make_check(t, me, text, Text("deed.check"))
