"""Putting timed effects on characters."""

import re
from collections.abc import Iterable
from typing import Annotated

from teban.core import acting, dice, effects, limits
from teban.core.command import Fields, Rest
from teban.core.editing import require_editable
from teban.core.errors import Refusal
from teban.core.fields import Field, Sight
from teban.core.flow.turns import Turns
from teban.core.names import clean_name, unquoted
from teban.core.plugin import Extension
from teban.core.sheets import find_cell
from teban.core.speech import GM
from teban.core.state import Actor, Effect
from teban.core.table import Table
from teban.core.text import Text
from teban.grammar.commands import Assignment, fold

extension = Extension("effects")
#: `until=A` and `through=A` as people say them. Where `end` matches, it lasts through that turn.
_SPOKEN_TIMINGS = (
    re.compile(
        r"(?:until (?:the )?start of|(?P<end>through|until (?:the )?end of)|until) "
        r"(?P<name>.+?)(?:['’]s(?: next)? turn)?"
    ),
    re.compile(r"(?P<name>.+?)の(?:次の)?(?:手番|ターン)の?(?:開始|(?P<end>終了))?時?まで"),
)
_SPOKEN_ROUNDS = re.compile(r"(?:for )?([0-9]{1,9}) ?(?:rounds?|r|ラウンド)(?:の?間)?")


def _change(t: Table, actor: Actor, assignment: Assignment) -> tuple[str, str]:
    cell = find_cell(t, actor, assignment.field)
    if cell is None:
        raise Refusal("edit.no_field", name=actor.name, field=assignment.field)
    if type(cell.value) is not int:
        raise Refusal("edit.not_number", field=cell.label(t))
    if not t.is_gm:
        require_editable(t, cell)
    amount = fold(assignment.value)
    negative = amount.startswith("-") != (assignment.operator == "-=")
    amount = amount.lstrip("+-")
    dice.parse(amount, strict=True)
    return cell.name, "+-"[negative] + amount


def add_effect(t: Table, actor: Actor, effect: Effect, fields: Iterable[Assignment] = ()) -> None:
    """Do what `!effect` does, with the sender's rights. `fields` are the changes at each tick, as typed."""
    fields, old = list(fields), effects.find(actor, effect.name)
    if old or fields or not acting.own(t, t.actors) or t.view.sight(actor) < Sight.OUTSIDE:
        t.require_control(actor)
    if old is not None:
        actor.effects.remove(old)
    limits.check(len(actor.effects) + 1, limits.EFFECTS, "effects")
    limits.check(len(effect.note), limits.VALUE_LENGTH, "value")
    effect.name = old.name if old else clean_name(effect.name)
    effect.changes |= dict(_change(t, actor, field) for field in fields)
    actor.effects.append(effect)
    sight = t.room.sight(actor)
    public = Text("effect.added", who=actor, effect=effects.describe(t.room, effect, exact=sight >= Sight.SHEET))
    if sight >= Sight.OUTSIDE:
        # The room did not see it typed, and would take it for the GM's ruling.
        is_unsigned = t.private and not t.controls(actor)
        t.say(Text("effect.signed", added=public, name=t.name_of(t.user or GM)) if is_unsigned else public)
    view = t.view_of(t.user)
    private = Text("effect.added", who=actor, effect=effects.describe(view, effect, exact=True))
    if sight < Sight.OUTSIDE or (t.private and t.render(private) != t.render(public)):
        t.tell([GM, t.user or GM], private)
        if actor.owner not in (None, t.user) and sight < Sight.SHEET:
            theirs = effects.describe(t.view_of(actor.owner), effect, exact=True)
            t.tell(actor, "effect.added", who=actor, effect=theirs)


def remove_effect(t: Table, actor: Actor, name: str) -> None:
    """Do what `!effect … rounds=0` does, with the sender's rights."""
    t.require_control(actor)
    found = effects.find(actor, name)
    if found is None:
        raise Refusal("effect.absent", name=actor.name, effect=name)
    effects.end(t, actor, found)


def _plain(typed: str) -> str:
    return " ".join(fold(typed).split()).strip('"“”')


def _spoken_timing(t: Table, typed: str) -> tuple[Actor | None, Actor | None]:
    """Whose next turn it lasts until, or else through."""
    for pattern in _SPOKEN_TIMINGS:
        if match := pattern.fullmatch(_plain(typed)):
            keeper = t.view.find(unquoted(match["name"]))
            return (None, keeper) if match["end"] else (keeper, None)
    raise t.rulebook.commands["effect"].misuse(t, "usage.leftover", text=typed)


@extension.command("効果", example="!effect Aria Poison rounds=2 hp=-3", more_help=lambda t: t.reply("timed.help"))
def effect(
    t: Table,
    name: Actor,
    effect: str,
    fields: Fields,
    how_long: Rest = "",
    *,
    rounds: Annotated[int | None, Field(minimum=0)] = None,
    until: Actor | None = None,
    through: Actor | None = None,
    start: Actor | None = None,
    end: Actor | None = None,
) -> None:
    """Put a timed effect on someone, with an optional change each round. rounds=0 takes it off."""
    if rounds is None and (spoken := _SPOKEN_ROUNDS.fullmatch(_plain(how_long))):
        rounds, how_long = int(spoken[1]), ""
    if rounds == 0:
        remove_effect(t, name, effect)
        return
    added = Effect(name=effect, rounds=rounds)
    if sum(map(bool, (how_long, until, through, start, end))) > 1:
        raise Refusal("timed.one_only")
    if how_long:
        until, through = _spoken_timing(t, how_long)
    keepers = [actor for actor in (until, through, start, end) if actor]
    if keepers:
        if not any(isinstance(node, Turns) for node in t.rulebook.nodes.values()):
            raise Refusal("timed.no_turns")
        added.turn, added.edge = keepers[0].id, "end" if through or end else "start"
        if until or through or not fields:
            # The turn that is running is not their next.
            added.rounds = (rounds or 1) + (through in t.view_of(t.user).current)
    add_effect(t, name, added, fields)
