"""Dice in any room, with or without the prefix: open, secret and blind rolls, and odds."""

from pathlib import Path

from msgspec import Struct

from teban.core import GM, Actor, Extension, Member, Refusal, Rest, Rolled, Table
from teban.core import dice as engine

# Characters in one message. A long formula is slow even if it throws no dice.
_MOST_READ = 10_000
_MOST_REPEATED = 200_000


class Options(Struct):
    bare_dice: bool = True


class Withheld(Struct):
    """A roll that the room has not seen."""

    name: str
    line: str


extension = Extension("dice", folder=Path(__file__).parent, options=Options)


def _withheld(t: Table, kind: str) -> dict[str, Withheld]:
    """Each user's last "secret" or "blind" roll, oldest first."""
    return t.shelf("dice", dict[str, Withheld]).get(kind) or {}


def _withhold(t: Table, kind: str, user: str, roll: Withheld | None) -> None:
    rolls = _withheld(t, kind)
    rolls.pop(user, None)
    t.shelf("dice", dict[str, Withheld]).set(kind, rolls | {user: roll} if roll else rolls)


def _sender(t: Table) -> str:
    assert t.user is not None
    return t.user


def _roller(t: Table) -> Actor | str:
    return t.acting_as or t.name_of(_sender(t))


def _roll(t: Table, text: str, *, strict: bool) -> Rolled | None:
    try:
        rolled = t.free_roll(text, strict=strict)
    except Refusal as refusal:
        if refusal.text.key != "dice.unreadable":
            raise
        raise type(refusal)("nothing_to_roll.unreadable", reason=refusal.text) from None
    if rolled is not None:
        effort = len(text) / _MOST_READ
        if isinstance(rolled, engine.Roll):
            effort += rolled.effort + sum(len(each.text) for each in rolled.repeats) / _MOST_REPEATED
        t.exert(effort)
    return rolled


def _line(rolled: Rolled) -> str:
    text = str(rolled)
    return f"{rolled.comment}\n{text}" if "\n" in text else f"{text} {rolled.comment}".rstrip()


def _show(t: Table, rolled: Rolled) -> None:
    user, line = _sender(t), _line(rolled)
    if rolled.secret:
        t.say("secret_roll.made", who=_roller(t))
        t.tell([user, GM], "secret_roll.result", who=_roller(t), roll=line)
        _withhold(t, "secret", user, Withheld(t.name_of(user), line))
    elif t.secret_working:
        t.tell(user, "roll.by", who=_roller(t), roll=line)
        t.whisper("secret_roll.private_numbers")
        _withhold(t, "secret", user, Withheld(t.name_of(user), line))
    elif t.private:
        t.tell(user, "roll.by", who=_roller(t), roll=line)
    else:
        t.say("roll.by", who=_roller(t), roll=line)


@extension.listen
def unprefixed(t: Table, text: str) -> bool:
    if text == t.line and not t.private and not t.options(Options).bare_dice:
        return False
    rolled = _roll(t, text, strict=False)
    if rolled is not None:
        _show(t, rolled)
    return rolled is not None


@extension.command("r", "ロール", anywhere=True, example="!roll 2d6+3>=9 Strike")
def roll(t: Table, dice: Rest) -> None:
    """Roll dice: 2d6+3, 4d6kh3, 1d20+5 adv, 5b6>=4, choice[a,b], x3 1d6. S2d6 is secret. No prefix is needed."""
    if not t.answer(dice) and (rolled := _roll(t, dice, strict=True)):
        _show(t, rolled)


@extension.command("ブラインド", example="!blind 1d20+3 Perception")
def blind(t: Table, dice: Rest) -> None:
    """Roll for the GM's eyes alone. Not even you see the result."""
    if not t.gms:
        raise Refusal("blind_roll.no_gm")
    rolled = _roll(t, dice, strict=True)
    assert rolled is not None
    user, line = _sender(t), _line(rolled)
    t.say("blind_roll.made", who=_roller(t))
    t.tell(GM, "blind_roll.result", who=_roller(t), roll=line)
    _withhold(t, "blind", user, Withheld(t.name_of(user), line))
    _withhold(t, "secret", user, None)  # no longer their last roll, so `!reveal` must not take it for this one


@extension.command("ダイス公開", "オープンダイス", example="!reveal")
def reveal(t: Table, user: Member | None = None) -> None:
    """Show the room your last secret roll. A GM who has none shows the last blind roll, or that of the user named."""
    sender, secrets, blinds = _sender(t), _withheld(t, "secret"), _withheld(t, "blind")
    owner = user.user if user else sender
    if owner == sender and sender in secrets:
        kind, roll = "secret", secrets[sender]
    elif not t.is_gm:
        raise Refusal("blind_roll.gm_only" if owner != sender or sender in blinds else "secret_roll.none")
    else:
        owner = owner if user else next(reversed(blinds), sender)
        if owner not in blinds:
            raise Refusal("blind_roll.none", who=user.name) if user else Refusal("secret_roll.none")
        kind, roll = "blind", blinds[owner]
    t.say(f"{kind}_roll.revealed", who=roll.name, roll=roll.line)
    _withhold(t, kind, owner, None)


@extension.command("確率", anywhere=True, example="!odds 3d6>=11")
def odds(t: Table, dice: Rest) -> None:
    """The exact chance of meeting a target or, with no target, the mean and a histogram."""
    worked = engine.odds(t.expand(dice))
    t.exert(worked.effort + len(dice) / _MOST_READ)
    t.reply(worked.describe())
